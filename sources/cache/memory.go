package cache

import (
	"math"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/schemagate/schemagate/sources"
)

type shelf = otter.Cache[sources.Key, *sources.Snapshot]

// memory holds decoded snapshots, and for each key its horizon: when the latest known read began.
// Horizons are never evicted, so losing a snapshot cannot let an older one back in.
type memory struct {
	ttl      time.Duration
	maxBytes int64

	// mu makes a write to a horizon and to a shelf one step. Readers do without it.
	mu       sync.Mutex
	horizons *otter.Cache[sources.Key, time.Time]
	bounded  *shelf
	// oversized holds one snapshot beyond the bound: the largest catalog is the dearest to read again.
	oversized *shelf
}

func newMemory(ttl time.Duration, maxBytes int64) *memory {
	// otter takes a duration that is not positive to mean "leave it as it is".
	remaining := func(began time.Time) time.Duration { return max(time.Until(began.Add(ttl)), 1) }
	expiry := otter.ExpiryWritingFunc(func(e otter.Entry[sources.Key, *sources.Snapshot]) time.Duration {
		return remaining(e.Value.CapturedAt)
	})
	return &memory{
		ttl: ttl, maxBytes: maxBytes,
		horizons: otter.Must(&otter.Options[sources.Key, time.Time]{
			ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[sources.Key, time.Time]) time.Duration { return remaining(e.Value) }),
		}),
		bounded: otter.Must(&otter.Options[sources.Key, *sources.Snapshot]{
			MaximumWeight: uint64(maxBytes), ExpiryCalculator: expiry,
			Weigher: func(_ sources.Key, s *sources.Snapshot) uint32 {
				return uint32(min(uint64(s.Footprint()), math.MaxUint32))
			},
		}),
		oversized: otter.Must(&otter.Options[sources.Key, *sources.Snapshot]{MaximumSize: 1, ExpiryCalculator: expiry}),
	}
}

func (m *memory) close() {
	m.horizons.StopAllGoroutines()
	m.bounded.StopAllGoroutines()
	m.oversized.StopAllGoroutines()
}

func (m *memory) expired(began time.Time) bool { return time.Since(began) >= m.ttl }

// horizon is the zero time where no read within the lifetime is known.
func (m *memory) horizon(key sources.Key) time.Time {
	horizon, _ := m.horizons.GetIfPresent(key)
	return horizon
}

func (m *memory) current(key sources.Key, began time.Time) bool {
	return !tick(began).Before(m.horizon(key)) && !m.expired(began)
}

// tick is a time as precisely as Redis keeps it.
func tick(t time.Time) time.Time { return t.Truncate(time.Microsecond) }

func (m *memory) held(key sources.Key) *sources.Snapshot {
	snapshot, found := m.bounded.GetIfPresent(key)
	if !found {
		snapshot, _ = m.oversized.GetIfPresent(key)
	}
	return snapshot
}

func (m *memory) get(key sources.Key) *sources.Snapshot {
	if snapshot := m.held(key); snapshot != nil && m.current(key, snapshot.CapturedAt) {
		return snapshot
	}
	return nil
}

// latest is the candidate if that may still be served, and otherwise whatever may.
func (m *memory) latest(key sources.Key, candidate *sources.Snapshot) *sources.Snapshot {
	if candidate != nil && m.current(key, candidate.CapturedAt) {
		return candidate
	}
	return m.get(key)
}

// put returns the snapshot if it is the latest, and otherwise whatever is.
func (m *memory) put(key sources.Key, snapshot *sources.Snapshot) *sources.Snapshot {
	home, other := m.bounded, m.oversized
	if int64(snapshot.Footprint()) > m.maxBytes {
		home, other = other, home
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.current(key, snapshot.CapturedAt) {
		return m.get(key)
	}
	home.Set(key, snapshot)
	other.Invalidate(key)
	m.horizons.Set(key, tick(snapshot.CapturedAt))
	return snapshot
}

func (m *memory) drop(key sources.Key, before time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if tick(before).After(m.horizon(key)) && !m.expired(before) {
		m.horizons.Set(key, tick(before))
		m.bounded.Invalidate(key)
		m.oversized.Invalidate(key)
	}
}
