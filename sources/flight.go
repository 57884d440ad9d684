package sources

import "context"

// flight is one whole read, shared by those who wait for it. It is cancelled when the last one leaves.
type flight struct {
	cancel context.CancelFunc
	done   chan struct{}

	// Guarded by Engine.mu.
	waiters int
	// open holds until the flight starts to get its answer. Up to then even a live call may join.
	open bool
	live bool

	// Set before done is closed.
	snapshot *Snapshot
	origin   Origin
	err      error
}

// join waits for a read of the source: for a cached call any that is under way, for a live call
// only one that has not begun, so that a caller always sees the migration that it just ran.
func (e *Engine) join(ctx context.Context, source Source, policy CachePolicy) (*Snapshot, Origin, error) {
	live := policy != Cached
	e.mu.Lock()
	f := e.flights[source.Key]
	if f == nil || live && (!f.live || !f.open) {
		flightCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		f = &flight{cancel: cancel, done: make(chan struct{}), open: true, live: live}
		e.flights[source.Key] = f
		go e.fly(flightCtx, source, f)
	}
	f.waiters++
	e.mu.Unlock()

	select {
	case <-f.done:
		return f.snapshot, f.origin, f.err
	case <-ctx.Done():
		e.mu.Lock()
		defer e.mu.Unlock()
		if f.waiters--; f.waiters == 0 {
			e.land(source.Key, f)
		}
		return nil, "", ctx.Err()
	}
}

func (e *Engine) fly(ctx context.Context, source Source, f *flight) {
	defer func() {
		e.mu.Lock()
		e.land(source.Key, f)
		e.mu.Unlock()
		close(f.done)
	}()
	// Another flight may have filled the cache between the caller's miss and now.
	if !f.live {
		if f.snapshot, f.origin = e.cached(ctx, source.Key), FromCache; f.snapshot != nil {
			return
		}
	}
	f.origin = FromSource
	f.snapshot, f.err = e.read(ctx, source, Selection{}, func() {
		e.mu.Lock()
		f.open = false
		e.mu.Unlock()
	})
	if f.err == nil {
		e.Remember(ctx, source, f.snapshot)
	}
}

// closeFlight keeps later callers from joining a read that has begun, and may be out of date.
func (e *Engine) closeFlight(key Key) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if f := e.flights[key]; f != nil && !f.open {
		delete(e.flights, key)
	}
}

// land needs e.mu.
func (e *Engine) land(key Key, f *flight) {
	f.cancel()
	if e.flights[key] == f {
		delete(e.flights, key)
	}
}
