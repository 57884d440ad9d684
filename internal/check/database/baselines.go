package database

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/cache"
	"github.com/schemagate/schemagate/sources/lru"
	"github.com/schemagate/schemagate/sources/object"
)

// What a baseline takes in memory, with its objects and indexes.
const (
	bytesPerTable = 3 * catalog.BytesPerTable
	bytesPerText  = 16
)

// life bounds what fingerprints cannot show, and how long a deleted connection's structure stays in memory.
const life = 24 * time.Hour

// Baselines keeps the last baseline of each source. It is safe for concurrent use.
type Baselines struct {
	engine *sources.Engine
	ttl    time.Duration
	kept   *lru.Cache[sources.Key, *kept]
}

// kept holds no literal, and is never changed.
type kept struct {
	baseline *Baseline
	// fingerprints were taken before the read. They are nil where they do not vouch for it.
	fingerprints map[string]string
	// own lacks the engine's list of unseen uses, for which no fingerprint vouches.
	own         Structure
	unseen      []sources.Ref
	confirmedAt time.Time
	bytes       int
}

// NewBaselines takes the lifetime and the size of the cache of snapshots.
func NewBaselines(engine *sources.Engine, options cache.Options) *Baselines {
	return &Baselines{engine, cmp.Or(options.TTL, cache.DefaultTTL), lru.New[sources.Key](lru.Options[*kept]{
		Capacity: cmp.Or(options.MaxBytes, cache.DefaultMaxBytes) / 2,
		Weigh:    func(k *kept) int64 { return int64(k.bytes) },
		Expires:  func(k *kept) time.Time { return k.own.Snapshot.CapturedAt.Add(life) },
	})}
}

// Get reads no more than the fingerprints, where those are what they were.
func (b *Baselines) Get(ctx context.Context, source sources.Source, policy sources.CachePolicy, bill *budget.Bill) (*Baseline, sources.Origin, error) {
	last, found := b.kept.GetIfPresent(source.Key)
	if found && policy == sources.Cached && time.Since(last.confirmedAt) < b.ttl {
		return last.baseline, sources.FromCache, nil
	}
	next := kept{confirmedAt: time.Now()}
	var reading *Reading
	err := b.engine.Session(ctx, source, func(ctx context.Context, conn sources.Conn) (err error) {
		if fingerprinter, able := conn.(sources.Fingerprinter); able {
			if next.fingerprints, err = fingerprinter.Fingerprints(ctx); err != nil {
				return err
			}
		}
		if found && last.fingerprints != nil && maps.Equal(last.fingerprints, next.fingerprints) {
			next.unseen, err = readUnseen(ctx, conn)
		} else {
			reading, err = read(ctx, conn)
		}
		return err
	})
	if err != nil {
		return nil, "", err
	}
	if reading == nil {
		next.own, next.bytes, next.baseline = last.own, last.bytes, last.baseline
	} else {
		next.unseen, next.bytes = reading.Unseen, reading.Bytes()
		if next.own, err = reading.ReduceWithin(ctx, bill, source.Coverage, nil); err != nil {
			return nil, "", err
		}
		if mayImprove(next.own) {
			next.fingerprints = nil
		}
	}
	if reading != nil || !slices.Equal(next.unseen, last.unseen) {
		next.baseline = NewBaseline(next.own, next.unseen)
	}
	b.kept.Set(source.Key, &next)
	return next.baseline, sources.FromSource, nil
}

// Baseline is the gate's, with the rest of its [Structure].
type Baseline struct {
	*gate.Baseline
	UsedOutside map[sources.Ref]bool
	Problems    []string
	// Catalog is for reading SQL that is none of the database's own.
	Catalog dbcode.Catalog
}

// NewBaseline adds the engine's own list of unseen uses to a structure.
func NewBaseline(structure Structure, unseen []sources.Ref) *Baseline {
	structure.Unseen = slices.Concat(structure.Unseen, unseen)
	bodies := sync.OnceValue(func() map[sources.ObjectID]*dbcode.Consumer {
		bodies := map[sources.ObjectID]*dbcode.Consumer{}
		for _, consumer := range structure.Code {
			if consumer.Of.Object.Kind == object.Routines.Name {
				bodies[consumer.Of.Object] = consumer
			}
		}
		return bodies
	})
	catalog := dbcode.InSnapshot(structure.Snapshot, func(routine sources.ObjectID) *dbcode.Consumer { return bodies()[routine] })
	return &Baseline{gate.NewBaseline(structure.Structure), structure.UsedOutside, structure.Problems, catalog}
}

// Bytes is about what its baseline takes in memory.
func (r *Reading) Bytes() int {
	return len(r.Structure.Tables)*bytesPerTable + r.TextBytes()*bytesPerText
}

// ReduceWithin is Reduce, charged to a bill.
func (r *Reading) ReduceWithin(ctx context.Context, bill *budget.Bill, coverage sources.Coverage, earlier *sources.Snapshot) (structure Structure, err error) {
	// One answer can reduce 64 MiB of code.
	const bytesPerCost = 16
	if !bill.Pay(len(r.Structure.Tables)+r.TextBytes()/bytesPerCost, r.Bytes()) || !bill.Compute(func() { structure, err = r.Reduce(ctx, coverage, earlier) }) {
		return structure, bill.Err()
	}
	return structure, err
}

// mayImprove reports whether another read may see more, as it does once a lock is gone.
func mayImprove(structure Structure) bool {
	locked := func(objects []sources.Object) bool {
		return slices.ContainsFunc(object.HiddenKinds.Among(objects), func(h *object.Hidden) bool { return h.Locked })
	}
	return locked(structure.Snapshot.Objects()) ||
		slices.ContainsFunc(structure.Snapshot.Tables(), func(t *sources.Table) bool { return locked(t.Objects) }) ||
		slices.ContainsFunc(structure.Code, func(c *dbcode.Consumer) bool { return c.Problem != "" })
}
