package search

import (
	"container/list"
	"sync"
)

// shelf keeps the indexes of the tenants that searched last. Unlike a cache that admits by
// frequency, it never turns away the one in use, which would be built again at every keystroke.
type shelf struct {
	capacity int64

	mu     sync.Mutex
	slots  map[string]*slot
	recent list.List
	used   int64
}

// slot is one tenant's place.
type slot struct {
	// turn guards index, so that those who ask together share one build.
	turn  chan struct{}
	index *index

	tenantID string
	place    *list.Element
	weight   int64
}

func (s *shelf) take(tenantID string) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.slots[tenantID]
	if taken == nil {
		taken = &slot{turn: make(chan struct{}, 1), tenantID: tenantID}
		taken.place, s.slots[tenantID] = s.recent.PushFront(taken), taken
	}
	s.recent.MoveToFront(taken.place)
	return taken
}

// weigh records a slot's new size, and makes room for it.
func (s *shelf) weigh(filled *slot, bytes int64) {
	const emptyIndexBytes = 2 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots[filled.tenantID] != filled {
		return // It was put out during its build.
	}
	bytes += emptyIndexBytes
	s.used, filled.weight = s.used+bytes-filled.weight, bytes
	s.recent.MoveToFront(filled.place)
	for s.used > s.capacity && s.recent.Len() > 1 {
		oldest := s.recent.Remove(s.recent.Back()).(*slot)
		s.used -= oldest.weight
		delete(s.slots, oldest.tenantID)
	}
}
