// Package impact finds what a change would break, by spreading it along the lineage graph.
package impact

import (
	"context"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// ChangeKind is what a migration does to a table or field.
type ChangeKind string

// The kinds of change.
const (
	Drop   ChangeKind = "DROP"
	Rename ChangeKind = "RENAME"
	Retype ChangeKind = "RETYPE"
)

// Change is one change that someone is about to make.
type Change struct {
	// Kind is Drop if empty.
	Kind       ChangeKind
	Connection string
	Table      string
	// Field is empty for the whole table.
	Field string
	// URN names any asset, in place of those three.
	URN asset.URN
	// Asset is what the caller found under the URN. With a table, Field counts too.
	Asset asset.Asset
}

// The limits on one impact.
const (
	MaxAffected = 10_000
	MaxChanges  = 1000
)

// ErrTooManyChanges is past MaxChanges.
var ErrTooManyChanges = fault.New(fault.LimitExceeded, "impact takes at most %d changes", MaxChanges)

// Impact is what would break.
type Impact struct {
	// Affected is nearest first.
	Affected  []*Affected
	Truncated bool
	// Gaps says why the answer may be short.
	Gaps []string
	// Unfollowed is code that builds SQL from values, and whose text names nothing that changes.
	Unfollowed []asset.Asset
}

// Follows is the reason of an output, of a job that runs after another, and of what shows or sends a chart.
const Follows dbcode.Reason = "FOLLOWS"

// Affected is one asset that would break.
type Affected struct {
	Asset    asset.Asset
	Distance int
	// Reason is how it depends on the step before it.
	Reason dbcode.Reason
	// Certain is unset where the asset may not depend on what changes after all.
	Certain bool
	// SilentSince is set where every way to the asset has an edge that nothing has confirmed for long. It is when that was last received.
	SilentSince *time.Time
	// Fault says what is wrong with its code, where a check has found that.
	Fault string
	step  *step
	// deadEnd is set for a statement, and for an output that nothing reads, which says little more than its job does.
	deadEnd bool
}

// Path leads from what changes to the asset, and has both.
func (a *Affected) Path() []asset.Asset {
	path := make([]asset.Asset, a.Distance+1)
	for s := a.step; s != nil; s = s.parent {
		path[s.distance] = s.asset
	}
	return path
}

// spread is the search for what breaks, level by level.
type spread struct {
	graph     *lineage.Graph
	x         *lineage.Index
	preferred *catalog.Connection
	// dropped are the tables that go anyway.
	dropped map[*lineage.Node]bool
	// seen says of each step taken whether it was certain. refused has the writes that lead to a refused one.
	seen    map[stepKey]bool
	refused map[writeKey]bool
	next    []*step
	listed  map[lineage.Point]*Affected
	// deadEnds counts those of the listed that are.
	deadEnds int
	followed []*step
	// loose holds the tables that no unit names, which foreign keys may still lead to.
	loose     map[identity.Table]*lineage.Node
	made      map[lineage.Point][]*lineage.Link
	databases map[*identity.Database]bool
	gaps      []string
	said      map[string]bool
	// checked is set in [Beyond].
	checked     *identity.Database
	checkedLive bool
}

// Of lists what the changes, taken together, would break: at most limit assets, and never
// more than MaxAffected.
func Of(ctx context.Context, g *lineage.Graph, changes []Change, limit int) (*Impact, error) {
	if len(changes) > MaxChanges {
		return nil, ErrTooManyChanges
	}
	var impact *Impact
	var err error
	g.Read(func(x *lineage.Index) { impact, err = newSpread(g, x).run(changes, min(max(limit, 0), MaxAffected)) })
	if err != nil {
		return nil, err
	}
	gaps, err := g.TenantGaps(ctx)
	if err != nil {
		return nil, err
	}
	impact.Gaps = append(impact.Gaps, gaps...)
	return impact, nil
}

func newSpread(g *lineage.Graph, x *lineage.Index) *spread {
	return &spread{
		graph: g, x: x, said: map[string]bool{}, refused: map[writeKey]bool{}, made: map[lineage.Point][]*lineage.Link{},
		dropped: map[*lineage.Node]bool{}, seen: map[stepKey]bool{}, listed: map[lineage.Point]*Affected{}, loose: map[identity.Table]*lineage.Node{}, databases: map[*identity.Database]bool{},
	}
}

func (s *spread) run(changes []Change, limit int) (*Impact, error) {
	var level []*step
	for _, change := range changes {
		roots, err := s.roots(change)
		if err != nil {
			return nil, err
		}
		level = append(level, roots...)
	}
	for _, root := range level {
		if root.Kind == asset.Table {
			s.followChange(root)
		}
	}
	s.search(level, limit)
	gaps := slices.Concat(s.graph.DatabaseGaps(s.databases), s.gaps, s.lookalikeGaps())
	return &Impact{Affected: s.best(limit), Truncated: len(s.listed) > limit, Gaps: gaps, Unfollowed: s.unfollowed()}, nil
}

func (s *spread) search(level []*step, limit int) {
	for len(level)+len(s.next) > 0 && len(s.listed)-s.deadEnds <= limit {
		for _, from := range level {
			s.follow(from)
		}
		s.followed = append(s.followed, level...)
		level, s.next = s.next, nil
		slices.SortFunc(level, compareSteps)
		for _, reached := range level {
			if reached.effect != vanishes {
				s.list(reached)
			}
		}
	}
	for n := range s.listed {
		s.databases[n.Database] = true
	}
}

// followChange finds what only the loss of a table or column concerns, and not its breaking.
func (s *spread) followChange(from *step) {
	s.followKeys(from)
	s.followWriters(from)
	s.noteUnseenUses(from)
}

func (s *spread) follow(from *step) {
	switch {
	case from.effect == listedOnly:
	case from.effect == refusesWrites:
		// Which columns a write sets is not known.
		s.followRefusedWrites(from, s.withPartitions(from.Node), []string{"INSERT", "UPDATE"}, nil, false)
	case from.judged:
		s.followJudged(from)
	case from.Kind == asset.Job:
		s.followJob(from)
	case from.Object != nil:
		s.noteUnseenUses(from)
		s.followCode(from)
	case from.Kind == asset.Table:
		if from.parent != nil && from.shown().Field != "" {
			s.followLostColumn(from)
		}
		s.followTable(from)
	default:
		s.followLinks(from)
	}
}

func (s *spread) followTable(from *step) {
	s.followLinks(from)
	if from.effect == stalls {
		return
	}
	s.followDependents(from)
	if from.Field != "" {
		s.followComputed(from)
	}
}

func (s *spread) noteUnseenUses(from *step) {
	for _, gap := range s.graph.ChangeGaps(from.Point) {
		s.say(gap)
	}
}

func (s *spread) say(gap string) {
	if !s.said[gap] {
		s.said[gap], s.gaps = true, append(s.gaps, gap)
	}
}
