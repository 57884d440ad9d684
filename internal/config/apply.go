package config

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/usecase"
)

type applier struct{ usecase.Services }

// Apply brings the store in line with the file, all or nothing, and writes nothing where nothing
// differs. Tenants and sources that have left the file are handed over to the API, never deleted.
func Apply(ctx context.Context, file *File, services usecase.Services) error {
	a := applier{services}
	return a.Catalog.Atomically(auth.With(ctx, auth.System("config file")), func(ctx context.Context) error {
		stored, err := a.Catalog.Tenants(ctx)
		if err != nil {
			return err
		}
		// A tenant that has left the file is nil.
		wanted := map[string]*tenant{}
		for _, known := range stored {
			if known.DeclaredBy == catalog.ByFile {
				wanted[known.Slug] = nil
			}
		}
		for i := range file.tenants {
			wanted[file.tenants[i].slug] = &file.tenants[i]
		}
		// Replicas that apply at once take the tenants' locks in one order, and so cannot deadlock.
		for _, slug := range slices.Sorted(maps.Keys(wanted)) {
			if wanted[slug] == nil {
				err = a.release(ctx, slug)
			} else {
				err = a.declare(ctx, wanted[slug])
			}
			if err != nil {
				return fmt.Errorf("tenant %s: %w", slug, err)
			}
		}
		return nil
	})
}

func (a applier) declare(ctx context.Context, wanted *tenant) error {
	stored, err := a.Catalog.DeclareTenant(ctx, wanted.slug, wanted.name, wanted.allowedNetworks)
	if fault.Is(err, fault.Conflict) { // Another replica has just created it.
		stored, err = a.Catalog.DeclareTenant(ctx, wanted.slug, wanted.name, wanted.allowedNetworks)
	}
	if err != nil {
		return err
	}
	return a.fill(ctx, stored, wanted)
}

func (a applier) release(ctx context.Context, slug string) error {
	if err := a.Catalog.ReleaseTenant(ctx, slug); err != nil {
		return err
	}
	stored, err := a.Catalog.Tenant(ctx, slug)
	if err != nil {
		return err
	}
	return a.fill(ctx, stored, &tenant{})
}

// fill makes what the file declares within a tenant exactly what is wanted.
func (a applier) fill(ctx context.Context, stored *catalog.Tenant, wanted *tenant) error {
	if err := a.Catalog.DeclareConnections(ctx, stored, wanted.connections); err != nil {
		return err
	}
	if err := a.BI.Declare(ctx, stored, wanted.biSources); err != nil {
		return err
	}
	if err := a.Lineage.DeclareProducers(ctx, stored, wanted.producers); err != nil {
		return err
	}
	if err := a.Catalog.DeclareLabelRules(ctx, stored, wanted.assignments); err != nil {
		return err
	}
	return a.Alerts.DeclareWebhooks(ctx, stored, wanted.webhooks)
}
