package httpapi

import (
	"sync"

	"github.com/schemagate/schemagate/internal/fault"
)

// allowance bounds how much of one kind of work each tenant has under way in this process.
type allowance struct {
	what  string
	limit int

	mu       sync.Mutex
	underWay map[string]int
}

func newAllowance(what string, limit int) *allowance {
	return &allowance{what: what, limit: limit, underWay: map[string]int{}}
}

// enter refuses at once, and does not queue: a caller learns of overload while it can still act on it.
func (a *allowance) enter(tenantID string) (leave func(), err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.underWay[tenantID] >= a.limit {
		return nil, fault.New(fault.Unavailable, "the tenant already has %d %s under way; try again", a.limit, a.what)
	}
	a.underWay[tenantID]++
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.underWay[tenantID]--; a.underWay[tenantID] == 0 {
			delete(a.underWay, tenantID)
		}
	}, nil
}
