package trino

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/sources"
)

// One table can fail a query about many, or hold it up: the server tries for a minute and a half to
// read an Iceberg table's damaged file. The others are then asked for in ever smaller groups.
const (
	// sideBySide bounds the queries that one search has running.
	sideBySide = 6
	// maxSearchQueries ends a search that narrows nothing down.
	maxSearchQueries = 1000

	// These are shares of the time that is left when a gathering begins.
	searchAfter   = 0.2
	groupPatience = 0.1
	tablePatience = 0.2
	giveUpAfter   = 0.8
)

var errTooSlow = &sources.Failure{Reason: sources.ReasonTimeout}

// timeLeft is until the session's end.
func timeLeft(ctx context.Context) time.Duration {
	if deadline, limited := ctx.Deadline(); limited {
		return time.Until(deadline)
	}
	return sources.DefaultTimeout
}

func share(whole time.Duration, part float64) time.Duration {
	return time.Duration(float64(whole) * part)
}

// gather is ask, except that a table which fails or holds up the query is marked as failed.
// Where all is well it sends one query.
func (c *conn) gather(ctx context.Context, about scope, topics ...*topic) (relations, error) {
	left := timeLeft(ctx)
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	var atOnce, inParts relations
	var atOnceErr, inPartsErr error
	asked, searched := make(chan struct{}), make(chan struct{})
	giveUp := time.After(share(left, giveUpAfter))
	running.Go(func() {
		defer close(asked)
		atOnceErr = recovered(func() (err error) {
			atOnce, err = c.ask(ctx, about, topics...)
			return err
		})
	})
	select {
	case <-asked:
		if !mayBeOneTables(atOnceErr) {
			return atOnce, atOnceErr
		}
	case <-time.After(share(left, searchAfter)):
	}

	// The first query runs on, since it may only be large.
	s := &search{conn: c, left: left, places: make(chan struct{}, sideBySide)}
	running.Go(func() {
		defer close(searched)
		inPartsErr = recovered(func() (err error) {
			inParts, err = s.run(ctx, about, topics)
			return err
		})
	})
	for {
		select {
		case <-asked:
			if !mayBeOneTables(atOnceErr) {
				return atOnce, atOnceErr
			}
			asked = nil
		case <-searched:
			if inPartsErr == nil && !s.outOfPatience {
				return inParts, nil
			}
			searched = nil
		case <-giveUp:
			giveUp = nil
		}
		if searched == nil && (asked == nil || giveUp == nil && inPartsErr == nil) {
			return inParts, inPartsErr
		}
	}
}

// recovered is for goroutines, whose panics the engine cannot catch.
func recovered(run func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = &sources.Failure{Reason: sources.ReasonOther, Detail: "the driver failed"}
		}
	}()
	return run()
}

// search finds the tables that cannot be read, and reads the rest.
type search struct {
	*conn
	topics []*topic
	left   time.Duration
	places chan struct{}
	group  *errgroup.Group

	mu      sync.Mutex
	found   relations
	queries int
	// outOfPatience is set where a table was given up that may only be slow.
	outOfPatience bool
}

func (s *search) run(ctx context.Context, about scope, topics []*topic) (_ relations, err error) {
	if s.found, err = s.ask(ctx, about, listing); err != nil {
		return nil, err
	}
	s.topics = slices.DeleteFunc(slices.Clone(topics), func(t *topic) bool { return t == listing })
	s.group, ctx = errgroup.WithContext(ctx)
	s.split(ctx, about.among(s.found))
	return s.found, s.group.Wait()
}

// split makes groups that the server reads without touching any other table.
func (s *search) split(ctx context.Context, ids []sources.TableID) {
	groups := scope{tables: ids}.bySchema()
	if len(groups) == 1 || len(ids) <= maxBranches {
		size := min(len(ids)/sideBySide+1, maxBranches)
		groups = slices.Collect(slices.Chunk(ids, size))
	}
	for _, group := range groups {
		s.group.Go(func() error { return recovered(func() error { return s.read(ctx, group) }) })
	}
}

func (s *search) read(ctx context.Context, ids []sources.TableID) error {
	found, err := s.try(ctx, ids)
	slow := errors.Is(err, errTooSlow)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queries++
	switch {
	case err == nil:
		s.keep(ids, found)
	case !slow && !mayBeOneTables(err), s.queries > maxSearchQueries:
		return err
	case len(ids) == 1:
		s.found[ids[0]].failed = true
		s.outOfPatience = s.outOfPatience || slow
	default:
		s.split(ctx, ids)
	}
	return nil
}

func (s *search) try(ctx context.Context, ids []sources.TableID) (relations, error) {
	select {
	case s.places <- struct{}{}:
		defer func() { <-s.places }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	patience := groupPatience
	if len(ids) == 1 {
		patience = tablePatience
	}
	ctx, stop := context.WithTimeoutCause(ctx, share(s.left, patience), errTooSlow)
	defer stop()
	return s.ask(ctx, scope{tables: ids}, s.topics...)
}

func (s *search) keep(ids []sources.TableID, found relations) {
	for _, id := range ids {
		if r := found[id]; r != nil {
			if r.kind == sources.KindTable {
				r.kind = s.found[id].kind
			}
			r.listed, s.found[id] = true, r
		}
	}
}

// among lists the scope's tables that exist.
func (s scope) among(found relations) []sources.TableID {
	if s.whole {
		return found.names()
	}
	return slices.DeleteFunc(slices.Clone(s.tables), func(id sources.TableID) bool { return found[id] == nil || !found[id].listed })
}

// eachInTime asks the server about single items, for as many as it can in half of the time that is left.
// The errors of ask are its own to note.
func eachInTime[T any](ctx context.Context, items []T, ask func(context.Context, T)) error {
	limited, stop := context.WithTimeout(ctx, timeLeft(ctx)/2)
	defer stop()
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for _, item := range items[:min(len(items), maxSingleQueries)] {
		group.Go(func() error {
			return recovered(func() error {
				ask(limited, item)
				return ctx.Err()
			})
		})
	}
	return group.Wait()
}

// maxSingleQueries bounds the questions that cannot be asked of many tables at once.
const maxSingleQueries = 100
