package bi

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
)

// Get finds one of the tenant's sources. Another tenant's is as unknown as any.
func (s *Service) Get(ctx context.Context, tenant *catalog.Tenant, name string) (source *Source, err error) {
	if catalog.CheckName(name) == nil {
		source, err = s.store.BISource(ctx, tenant.ID, name)
	}
	if source == nil && err == nil {
		err = fault.New(fault.NotFound, "there is no BI source %.120q", name)
	}
	return source, err
}

// List is the tenant's sources by name.
func (s *Service) List(ctx context.Context, tenant *catalog.Tenant) ([]*Source, error) {
	return s.list(ctx, tenant.ID)
}

func (s *Service) list(ctx context.Context, tenantID string) ([]*Source, error) {
	all, err := s.store.BISources(ctx, tenantID)
	slices.SortFunc(all, func(a, b *Source) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// Create declares a source in the name of the context's principal. It contacts nothing.
func (s *Service) Create(ctx context.Context, tenant *catalog.Tenant, name string, settings Settings) (*Source, error) {
	if err := catalog.CheckName(name); err != nil {
		return nil, err
	}
	source := newSource(tenant, name, catalog.DeclarerOf(ctx))
	return source, s.locked(ctx, tenant.ID, func(ctx context.Context) error {
		if existing, err := s.store.BISource(ctx, tenant.ID, name); err != nil {
			return err
		} else if existing != nil {
			return fault.New(fault.Conflict, "there is already a BI source %q", name)
		}
		if err := s.checkAfter(ctx, tenant, settings); err != nil {
			return err
		}
		return s.save(ctx, "biSource.create", source, settings)
	})
}

func newSource(tenant *catalog.Tenant, name string, by catalog.Declarer) *Source {
	return &Source{TenantID: tenant.ID, ID: auth.NewID(), Name: name, DeclaredBy: by, CreatedAt: now()}
}

// Update replaces all settings. They bring their own secret, so a stored one is never sent somewhere new.
func (s *Service) Update(ctx context.Context, tenant *catalog.Tenant, name string, settings Settings) (*Source, error) {
	return s.edit(ctx, tenant, name, func(ctx context.Context, source *Source) error {
		if source.DeclaredBy == catalog.ByOperator && catalog.DeclarerOf(ctx) != catalog.ByOperator && !source.sameAccount(settings) {
			return fault.New(fault.Forbidden, "the operator made this BI source, and only the operator may change its tool, url, user or caCertificate")
		}
		if err := s.checkAfter(ctx, tenant, settings); err != nil {
			return err
		}
		return s.save(ctx, "biSource.update", source, settings)
	})
}

// Delete also deletes the source's dashboards, charts and datasets.
func (s *Service) Delete(ctx context.Context, tenant *catalog.Tenant, name string) error {
	_, err := s.edit(ctx, tenant, name, func(ctx context.Context, source *Source) error {
		return s.store.Audited(ctx, tenant.ID, "biSource.delete", name, func(ctx context.Context) error {
			if err := s.lineage.WithdrawBI(ctx, tenant.ID, source.ID); err != nil {
				return err
			}
			return s.store.DeleteBISource(ctx, source)
		})
	})
	return err
}

// Declare brings the tenant's sources in line with the config file's, all or none, and writes nothing
// where nothing differs. One that has left the file is handed over to the API: it keeps what was
// pulled, and loses its plan and its secret. `after` is left unchecked.
func (s *Service) Declare(ctx context.Context, tenant *catalog.Tenant, declared map[string]Settings) error {
	return s.locked(ctx, tenant.ID, func(ctx context.Context) error {
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			if err := s.declare(ctx, tenant, name, declared[name]); fault.Is(err, fault.BadUserInput) || fault.Is(err, fault.LimitExceeded) {
				return fault.New(fault.Public(err).Code, "BI source %.120q: %v", name, err)
			} else if err != nil {
				return err
			}
		}
		all, err := s.List(ctx, tenant)
		for _, source := range all {
			if _, kept := declared[source.Name]; err == nil && !kept && source.DeclaredBy == catalog.ByFile {
				source.DeclaredBy, source.Pull, source.SealedSecret = catalog.ByOperator, nil, nil
				err = s.put(ctx, "biSource.release", source)
			}
		}
		return err
	})
}

func (s *Service) declare(ctx context.Context, tenant *catalog.Tenant, name string, settings Settings) error {
	if err := catalog.CheckName(name); err != nil {
		return err
	}
	source, err := s.store.BISource(ctx, tenant.ID, name)
	if err != nil {
		return err
	}
	if source == nil {
		return s.save(ctx, "biSource.create", newSource(tenant, name, catalog.ByFile), settings)
	}
	secret, err := s.vault.Unseal(source.ID, source.SealedSecret)
	settings.URL = settings.baseURL()
	stored, _ := json.Marshal(source.Settings)
	wanted, _ := json.Marshal(settings)
	if err != nil || source.DeclaredBy == catalog.ByFile && secret == settings.Secret && bytes.Equal(stored, wanted) {
		return err
	}
	source.DeclaredBy = catalog.ByFile
	return s.save(ctx, "biSource.update", source, settings)
}

// locked runs change in a transaction that holds the tenant's lock.
func (s *Service) locked(ctx context.Context, tenantID string, change func(context.Context) error) error {
	return s.store.Atomically(ctx, func(ctx context.Context) error {
		if err := s.store.LockTenant(ctx, tenantID); err != nil {
			return err
		}
		return change(ctx)
	})
}

func (s *Service) edit(ctx context.Context, tenant *catalog.Tenant, name string, edit func(context.Context, *Source) error) (source *Source, err error) {
	err = s.locked(ctx, tenant.ID, func(ctx context.Context) error {
		if source, err = s.Get(ctx, tenant, name); err != nil {
			return err
		}
		if err := source.DeclaredBy.CheckEditable("BI source " + name); err != nil {
			return err
		}
		return edit(ctx, source)
	})
	return source, err
}

func (s *Service) save(ctx context.Context, action string, source *Source, settings Settings) (err error) {
	if err := settings.Check(); err != nil {
		return err
	}
	if source.SealedSecret, err = s.vault.Seal(ctx, source.ID, settings.Secret); err != nil {
		return err
	}
	if !source.sameAccount(settings) {
		source.State = State{} // What was pulled says nothing of what this account sees there.
	}
	settings.URL, settings.Secret = settings.baseURL(), ""
	source.Settings = settings
	return s.put(ctx, action, source)
}

func (s *Service) put(ctx context.Context, action string, source *Source) error {
	return s.store.Audited(ctx, source.TenantID, action, source.Name, func(ctx context.Context) error {
		return s.store.PutBISource(ctx, source)
	})
}

// checkAfter looks for no cycle, since nothing can wait for a BI source.
func (s *Service) checkAfter(ctx context.Context, tenant *catalog.Tenant, settings Settings) error {
	if settings.Pull == nil {
		return nil
	}
	for _, name := range settings.Pull.After {
		if _, err := s.catalog.Connection(ctx, tenant, name); fault.Is(err, fault.NotFound) {
			return fault.New(fault.BadUserInput, "pull: after names %.120q, which is no connection", name)
		} else if err != nil {
			return err
		}
	}
	return nil
}
