package pull

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

const defaultBatchSize = 2000

// maxRounds bounds how often a reading catches up with DDL that ran meanwhile.
const maxRounds = 4

// reading puts a source's whole structure together from several sessions.
type reading struct {
	engine                 *sources.Engine
	source                 sources.Source
	batchSize, concurrency int

	// earlier may be nil. fingerprints vouch for its namespaces, and in the end for the result's.
	earlier      *sources.Snapshot
	fingerprints map[string]string

	provedUnchanged bool
	tablesRead      int

	mu     sync.Mutex
	tables map[sources.TableID]sources.Table
	// header has no tables, and is nil until a batch has been read.
	header *sources.Structure
	// standaloneRead is set once this round has read the objects that belong to no table.
	standaloneRead bool
	// tablesDone counts those of tablesRead whose batch has come back.
	tablesDone int
}

func newReading(engine *sources.Engine, source sources.Source, plan *schedule.Plan) *reading {
	plan = cmp.Or(plan, &schedule.Plan{})
	return &reading{
		engine: engine, source: source, tables: map[sources.TableID]sources.Table{},
		batchSize: cmp.Or(plan.BatchSize, source.Config.Dialect.Traits().BatchSize, defaultBatchSize),
		// Live reads of the database need a session too.
		concurrency: min(max(plan.Concurrency, 1), sources.DefaultSessionsPerDatabase-1),
	}
}

// overview is a cheap look at a source.
type overview struct {
	// fingerprints is nil where the engine has none.
	fingerprints map[string]string
	covered      []sources.TableID
	// all counts the tables, covered or not.
	all int
}

// snapshot looks at the source, reads what it lacks, and looks again. Without that second look, a
// table renamed between two sessions would be recorded as dropped.
func (r *reading) snapshot(ctx context.Context) (*sources.Snapshot, error) {
	began := time.Now().UTC().Truncate(time.Microsecond)
	schedule.Report(ctx, "listing the tables")
	seen, err := r.look(ctx, true)
	if err != nil {
		return nil, err
	}
	if r.provedUnchanged {
		return r.earlier.At(began), nil
	}
	if r.earlier != nil {
		for _, table := range r.earlier.Tables() {
			r.tables[table.TableID] = *table
		}
	}
	for round := 1; ; round++ {
		// Namespaces that moved are read again just once, or a busy source would never be done.
		objectsMoved := round > 1 && len(r.header.Kinds) > 0 && !maps.Equal(seen.fingerprints, r.fingerprints)
		wanted := r.catchUp(seen, round <= 2)
		if round > 1 && len(wanted) == 0 && !objectsMoved {
			break
		}
		whole := len(wanted) == seen.all && seen.all <= r.batchSize
		if err := r.read(ctx, wanted, whole); err != nil {
			return nil, err
		}
		if round == maxRounds || whole && seen.fingerprints == nil {
			r.fingerprints = nil // No later look confirms them.
			break
		}
		if seen, err = r.look(ctx, false); err != nil {
			return nil, err
		}
	}
	return r.finish(ctx, began)
}

func (r *reading) finish(ctx context.Context, began time.Time) (*sources.Snapshot, error) {
	structure := *r.header
	structure.Tables = slices.Collect(maps.Values(r.tables))
	if err := structure.CheckSize(); err != nil {
		return nil, err
	}
	snapshot := sources.NewSnapshot(structure, began)
	if lockedOut(snapshot) {
		r.fingerprints = map[string]string{unvouched: unvouched} // They match none, so all is read next time.
	}
	if r.earlier == nil || slices.Equal(r.earlier.Kinds(), snapshot.Kinds()) {
		return snapshot, nil
	}
	// The tables that were skipped hold other kinds of object than are read now.
	r.earlier, r.fingerprints, r.tablesRead = nil, nil, 0
	clear(r.tables)
	return r.snapshot(ctx)
}

// lockedOut reports whether a lock kept some objects from being read.
func lockedOut(snapshot *sources.Snapshot) bool {
	locked := func(objects []sources.Object) bool {
		return slices.ContainsFunc(object.HiddenKinds.Among(objects), func(h *object.Hidden) bool { return h.Locked })
	}
	return locked(snapshot.Objects()) || slices.ContainsFunc(snapshot.Tables(), func(t *sources.Table) bool { return locked(t.Objects) })
}

func (r *reading) look(ctx context.Context, first bool) (seen overview, err error) {
	err = r.engine.Session(ctx, r.source, func(ctx context.Context, conn sources.Conn) (err error) {
		if fingerprinter, ok := conn.(sources.Fingerprinter); ok {
			if seen.fingerprints, err = fingerprinter.Fingerprints(ctx); err != nil {
				return err
			}
			r.provedUnchanged = first && r.earlier != nil && maps.Equal(seen.fingerprints, r.fingerprints)
			if r.provedUnchanged {
				return nil
			}
		}
		rules, ids, err := conn.List(ctx)
		covered := r.source.Coverage.Matcher(&rules)
		seen.all, seen.covered = len(ids), slices.DeleteFunc(ids, func(id sources.TableID) bool { return !covered(id) })
		return err
	})
	if err == nil && len(seen.covered) > sources.MaxTables {
		err = fault.New(fault.LimitExceeded, "the source has more than %d tables; narrow it with include or exclude", sources.MaxTables)
	}
	return seen, err
}

// unvouched stands in for the fingerprint of a namespace that must be read next time.
const unvouched = ""

// catchUp forgets the tables that are gone, and returns those to read: the missing ones and, with
// reread, all in the namespaces whose fingerprint has moved.
func (r *reading) catchUp(seen overview, reread bool) (wanted []sources.TableID) {
	known, inStep := r.fingerprints, map[string]bool{}
	for namespace, fingerprint := range seen.fingerprints {
		inStep[namespace] = fingerprint == known[namespace]
	}
	listed := make(map[sources.TableID]bool, len(seen.covered))
	for _, id := range seen.covered {
		listed[id] = true
		if _, inHand := r.tables[id]; !inHand {
			inStep[id.Namespace] = false
		}
	}
	for id := range r.tables {
		if !listed[id] {
			inStep[id.Namespace] = false
			delete(r.tables, id)
		}
	}
	reread = reread && seen.fingerprints != nil
	for _, id := range seen.covered {
		if _, inHand := r.tables[id]; !inHand || reread && !inStep[id.Namespace] {
			wanted = append(wanted, id)
		}
	}
	r.fingerprints = maps.Clone(seen.fingerprints)
	for namespace, steady := range inStep {
		if _, printed := r.fingerprints[namespace]; seen.fingerprints != nil && !steady && (!reread || !printed) {
			r.fingerprints[namespace] = unvouched
		}
	}
	slices.SortFunc(wanted, sources.TableID.Compare)
	return wanted
}

// read takes whole where the wanted tables are all that the source has, which engines read faster.
func (r *reading) read(ctx context.Context, wanted []sources.TableID, whole bool) error {
	r.tablesDone = r.tablesRead
	r.tablesRead += len(wanted)
	r.reportTables(ctx)
	r.standaloneRead = false
	if err := r.readTables(ctx, wanted, whole); err != nil {
		return err
	}
	// With no table to read, the header is still needed.
	if r.header == nil || len(r.header.Kinds) > 0 && !r.standaloneRead {
		return r.readBatch(ctx, sources.Selection{Standalone: true, Objects: true})
	}
	return nil
}

func (r *reading) readTables(ctx context.Context, wanted []sources.TableID, whole bool) error {
	if whole {
		clear(r.tables)
		return r.readOrSplit(ctx, wanted, sources.Selection{Objects: true})
	}
	batches, ctx := errgroup.WithContext(ctx)
	batches.SetLimit(r.concurrency)
	for batch := range slices.Chunk(wanted, r.batchSize) {
		if ctx.Err() == nil {
			batches.Go(func() error { return r.readOrSplit(ctx, batch, sources.Selection{IDs: batch, Objects: true}) })
		}
	}
	// A context that ended between two batches has failed none of them.
	cancelled := ctx.Err()
	return cmp.Or(batches.Wait(), cancelled)
}

// readOrSplit tries a batch that ran out of time once more, in eighths.
func (r *reading) readOrSplit(ctx context.Context, batch []sources.TableID, selection sources.Selection) error {
	err := r.readBatch(ctx, selection)
	if failure, ok := errors.AsType[*sources.Failure](err); !ok || failure.Reason != sources.ReasonTimeout || len(batch) < 2 {
		return err
	}
	for part := range slices.Chunk(batch, (len(batch)+7)/8) {
		if err := r.readBatch(ctx, sources.Selection{IDs: part, Objects: true}); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) readBatch(ctx context.Context, selection sources.Selection) error {
	var structure *sources.Structure
	err := r.engine.Session(ctx, r.source, func(ctx context.Context, conn sources.Conn) (err error) {
		structure, err = conn.Read(ctx, selection)
		return err
	})
	if err != nil {
		return err
	}
	r.source.Coverage.Narrow(structure)

	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.mergeHeader(*structure, selection); err != nil {
		return err
	}
	// A driver may return others too, and need not have read those in full.
	asked := make(map[sources.TableID]bool, len(selection.IDs))
	for _, id := range selection.IDs {
		asked[id] = true
		delete(r.tables, id)
	}
	for _, table := range structure.Tables {
		if selection.All() || asked[table.TableID] {
			r.tables[table.TableID] = table
		}
	}
	r.tablesDone += len(selection.IDs)
	if selection.All() {
		r.tablesDone = r.tablesRead
	}
	r.reportTables(ctx)
	return nil
}

func (r *reading) reportTables(ctx context.Context) {
	schedule.Report(ctx, "%d of %s read", r.tablesDone, countOf(r.tablesRead, "table"))
}

// mergeHeader takes all but the tables. Batches must agree on any part that it does not name.
func (r *reading) mergeHeader(batch sources.Structure, selection sources.Selection) error {
	objects, notices := batch.Objects, batch.Notices
	batch.Tables, batch.Objects, batch.Notices = nil, nil, nil
	if r.header == nil {
		r.header = &batch
	}
	batch.Rules, batch.Objects, batch.Notices = r.header.Rules, r.header.Objects, r.header.Notices
	if !reflect.DeepEqual(&batch, r.header) {
		return fault.New(fault.Conflict, "the database was restored or replaced during the pull")
	}
	if selection.All() || selection.Standalone {
		r.header.Objects, r.standaloneRead = objects, true
	}
	for _, notice := range notices {
		if !slices.Contains(r.header.Notices, notice) {
			r.header.Notices = append(r.header.Notices, notice)
		}
	}
	return nil
}
