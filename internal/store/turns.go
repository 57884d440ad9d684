package store

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/schemagate/schemagate/internal/auth"
)

// transactionsPerTenant keeps one tenant's callers from taking every connection: most of their
// writes wait for the same row, and each would hold a connection meanwhile.
const transactionsPerTenant = 2

// awaitTurn lets the caller's tenant begin a transaction. Background work has its own bounds, and never waits here.
func (s *Store) awaitTurn(ctx context.Context) (leave func(), err error) {
	tenantID := auth.From(ctx).TenantID
	if tenantID == "" {
		return func() {}, nil
	}
	found, _ := s.turns.LoadOrStore(tenantID, semaphore.NewWeighted(transactionsPerTenant))
	turns := found.(*semaphore.Weighted)
	if err := turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { turns.Release(1) }, nil
}
