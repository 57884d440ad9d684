package lineage

import (
	"context"
	"fmt"

	"github.com/schemagate/schemagate/internal/fault"
)

// A small record can compile into much, as a star over a wide table does, so a graph has a quota of its
// own. It counts bytes of memory and units of SQL work alike, and so also bounds the time of a start.

// graphPerQuota is more than ordinary records grow by when they are compiled.
const graphPerQuota = 4

// A record may cost this much SQL work, which is some ten times what real SQL of its size does.
const workPerRecord, workPerRecordByte = 4_000_000, 200

// AffordSQL charges the record for some work, unless that is more than it may cost.
func (c *Compiler) AffordSQL(work int) bool {
	u := c.unit
	if u.work+work > workPerRecord+workPerRecordByte*len(u.body) {
		return false
	}
	u.work += work
	return true
}

func (x *Index) hasRoomFor(room Room) bool {
	cost := int64(x.weight + x.work)
	return cost < x.quota || room == Reserved && cost < x.quota+x.quota/8 || room == Always
}

// compileLeftOut uses the room that an update has made.
func (u *update) compileLeftOut() {
	if len(u.leftOut) > 0 && u.hasRoomFor(WithinQuota) {
		for unit := range u.leftOut {
			u.dirty[unit] = true
		}
		u.compileDirty()
	}
	u.full.Store(!u.hasRoomFor(WithinQuota))
}

func (x *Index) leftOutGap() string {
	return fmt.Sprintf("the tenant's compiled lineage has reached its quota, and %d of its records are not followed; remove jobs with deleteJob, or raise --lineage-quota-mb", len(x.leftOut))
}

// graphIsFull is as of this replica's last look at the graph, which the alerts take every few seconds.
func (s *Service) graphIsFull(tenantID string) bool {
	x, known := s.indexes.GetIfPresent(tenantID)
	return known && x.full.Load()
}

// admitUpdate keeps the first compiling of several large graphs from coinciding, as after a start.
func (s *Service) admitUpdate(ctx context.Context, tenantID string, first bool) (leave func(), err error) {
	const small = 1 << 20
	usage, err := s.Journal.LineageUsage(ctx, tenantID)
	switch {
	case err != nil:
		return nil, err
	case usage.Records > s.graphQuota/2:
		// It was stored under a larger quota, or before there was one.
		return nil, fault.New(fault.LimitExceeded,
			"the tenant's %d MiB of lineage are too much to load; remove jobs with deleteJob, or have the operator raise --lineage-quota-mb", usage.Records>>20)
	case !first || usage.Records < small:
		return func() {}, nil
	}
	size := min(graphPerQuota*usage.Records, s.graphQuota)
	return func() { s.loading.Release(size) }, s.loading.Acquire(ctx, size)
}
