package bi

import (
	"cmp"
	"context"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/declared"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

func (s *Service) lifecycle() *declared.Lifecycle[*Source, Settings] {
	const account = "tool, url, user or caCertificate"
	moves := func(source *Source, s Settings) bool { return !source.sameAccount(s) }
	return &declared.Lifecycle[*Source, Settings]{
		Keeper: s.catalog.Keeper(), Noun: "BI source", Audit: "biSource", SecretName: declared.Secret,
		Moves: moves, Account: account, Widens: moves, Reserved: "its " + account,
		Find: func(ctx context.Context, tenant *catalog.Tenant, name string) (*Source, error) {
			return s.store.BISource(ctx, tenant.ID, name)
		},
		All: func(ctx context.Context, tenant *catalog.Tenant) ([]*Source, error) {
			return s.store.BISources(ctx, tenant.ID)
		},
		Put: s.store.PutBISource, Remove: s.remove,
		New: func(tenant *catalog.Tenant, d catalog.Declaration) *Source {
			return &Source{TenantID: tenant.ID, Declaration: d}
		},
		Settings:   func(source *Source) Settings { return source.Settings },
		Secret:     func(s *Settings) *sources.Secret { return &s.Secret },
		Plan:       func(s Settings) *schedule.Plan { return s.Pull },
		Check:      (*Settings).Check,
		Adopt:      adopt,
		Unschedule: func(source *Source) { source.Pull = nil },
	}
}

func adopt(_ context.Context, source *Source, settings Settings) error {
	if !source.sameAccount(settings) {
		// What was pulled says nothing of what this account sees there.
		source.State = State{FormerlyPulledAt: cmp.Or(source.State.PulledAt, source.State.FormerlyPulledAt)}
	}
	settings.URL = settings.baseURL()
	source.Settings = settings
	return nil
}

func (s *Service) remove(ctx context.Context, source *Source) error {
	if err := s.Withdraw(ctx, source.TenantID, source.ID); err != nil {
		return err
	}
	return s.store.DeleteBISource(ctx, source)
}

// Get finds one of the tenant's sources.
func (s *Service) Get(ctx context.Context, tenant *catalog.Tenant, name string) (*Source, error) {
	return s.lifecycle().Get(ctx, tenant, name)
}

// List is the tenant's sources by name.
func (s *Service) List(ctx context.Context, tenant *catalog.Tenant) ([]*Source, error) {
	return s.lifecycle().List(ctx, tenant)
}

// Create declares a source in the name of the context's principal. It contacts nothing.
func (s *Service) Create(ctx context.Context, tenant *catalog.Tenant, name string, settings Settings) (*Source, error) {
	return s.lifecycle().Create(ctx, tenant, name, settings)
}

// Patch is an edit of a source.
type Patch = declared.Patch[Settings]

// Replacement is the patch that replaces all settings.
func Replacement(settings Settings) Patch {
	return Patch{Change: func(s *Settings) { *s = settings }, Secret: &settings.Secret}
}

// Update applies a patch. It contacts nothing.
func (s *Service) Update(ctx context.Context, tenant *catalog.Tenant, name string, patch Patch) (*Source, error) {
	return s.lifecycle().Update(ctx, tenant, name, patch)
}

// Delete also deletes the source's dashboards, charts and datasets.
func (s *Service) Delete(ctx context.Context, tenant *catalog.Tenant, name string) error {
	return s.lifecycle().Delete(ctx, tenant, name)
}

// Declare makes the config file's sources just these: see [declared.Lifecycle.Declare].
func (s *Service) Declare(ctx context.Context, tenant *catalog.Tenant, wanted map[string]Settings) error {
	asStored := make(map[string]Settings, len(wanted))
	for name, settings := range wanted {
		settings.URL = settings.baseURL()
		asStored[name] = settings
	}
	return s.lifecycle().Declare(ctx, tenant, asStored)
}
