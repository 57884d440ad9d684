package alert

import (
	"context"
	"maps"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
)

// watch is what the last sweep knew of a tenant.
type watch struct {
	view   *catalog.View
	ledger Ledger
	// failure is the last error, so that one that persists is logged once.
	failure string
}

// sweep looks at every tenant. While nothing changes it makes two reads of the store in all.
func (s *Service) sweep(ctx context.Context, watches map[string]*watch) error {
	revisions, err := s.store.AlertRevisions(ctx)
	if err != nil {
		return err
	}
	tenants, err := s.catalog.Tenants(ctx)
	if err != nil {
		return err
	}
	alive := make(map[string]bool, len(tenants))
	for _, tenant := range tenants {
		if alive[tenant.ID] = true; watches[tenant.ID] == nil {
			watches[tenant.ID] = &watch{}
		}
		watch := watches[tenant.ID]
		switch err := s.look(ctx, watch, tenant, revisions[tenant.ID]); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil || fault.Is(err, fault.NotFound): // The tenant may be gone by now.
			watch.failure = ""
		case err.Error() != watch.failure:
			watch.failure = err.Error()
			s.logger.ErrorContext(ctx, "some alerts could not be checked, and stand as they were", "tenant", tenant.Slug, "error", err)
		}
	}
	maps.DeleteFunc(watches, func(id string, _ *watch) bool { return !alive[id] })
	return nil
}

func (s *Service) look(ctx context.Context, w *watch, tenant *catalog.Tenant, ledgerRevision int64) (err error) {
	if w.view == nil || w.view.Tenant.Revision != tenant.Revision || w.view.Tenant.NotesRevision != tenant.NotesRevision {
		if w.view, err = s.catalog.View(ctx, tenant.ID); err != nil {
			return err
		}
	}
	if w.ledger.Revision != ledgerRevision {
		if w.ledger, err = s.store.AlertLedger(ctx, tenant.ID); err != nil {
			return err
		}
	}
	found := s.detect(ctx, w.view, w.ledger)
	if !found.matches(w.ledger) {
		if found, err = s.reconcile(ctx, tenant.ID); err != nil {
			return err
		}
	}
	return found.err
}
