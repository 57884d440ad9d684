package catalog

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog/declared"
	"github.com/schemagate/schemagate/internal/fault"
)

// These are package declared's, and so much a part of the catalog that it has them too.
type (
	// Tenant is one customer or team.
	Tenant = declared.Tenant
	// Declarer is who declared something.
	Declarer = declared.Declarer
	// Declaration is what every source has.
	Declaration = declared.Declaration
)

// The declarers.
const (
	ByTenant   = declared.ByTenant
	ByOperator = declared.ByOperator
	ByFile     = declared.ByFile
)

// TenantSettings is what the operator sets. In an update, nil keeps what is there.
type TenantSettings struct {
	Name            *string
	AllowedNetworks []string
	// ExpectedRevision is the one that the editor of an update saw, or nil.
	ExpectedRevision *int
}

var slugPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// CheckSlug checks a tenant's slug.
func CheckSlug(slug string) error {
	if !slugPattern.MatchString(slug) {
		return fault.New(fault.BadUserInput, "the slug %.80q must be 1 to 63 lower-case letters, digits, _ or -, and start with a letter or a digit", slug)
	}
	return nil
}

// ParseNetwork reads a CIDR range, or one address.
func ParseNetwork(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return network, fault.New(fault.BadUserInput, "%.80q is not a CIDR range such as 10.1.0.0/16", text)
	}
	return network.Masked(), nil
}

func (settings TenantSettings) applyTo(t *Tenant) error {
	if settings.Name != nil {
		t.Name = strings.TrimSpace(*settings.Name)
	}
	t.Name = cmp.Or(t.Name, t.Slug)
	if settings.AllowedNetworks != nil {
		t.Networks = nil
	}
	for _, text := range settings.AllowedNetworks {
		network, err := ParseNetwork(text)
		if err != nil {
			return err
		}
		t.Networks = append(t.Networks, network)
	}
	return CheckLine("a tenant's name", t.Name)
}

// CreateTenant is for the operator.
func (s *Service) CreateTenant(ctx context.Context, slug string, settings TenantSettings) (*Tenant, error) {
	return s.createTenant(ctx, slug, settings, ByOperator)
}

func (s *Service) createTenant(ctx context.Context, slug string, settings TenantSettings, by Declarer) (*Tenant, error) {
	tenant := &Tenant{ID: auth.NewID(), Slug: slug, DeclaredBy: by}
	if err := cmp.Or(CheckSlug(slug), settings.applyTo(tenant)); err != nil {
		return nil, err
	}
	return tenant, s.store.Audited(ctx, tenant.ID, "tenant.create", slug, func(ctx context.Context) error {
		return s.store.CreateTenant(ctx, tenant)
	})
}

// UpdateTenant is for the operator.
func (s *Service) UpdateTenant(ctx context.Context, slug string, settings TenantSettings) (*Tenant, error) {
	return s.editTenant(ctx, slug, settings.ExpectedRevision, func(tenant *Tenant) error {
		return cmp.Or(tenant.DeclaredBy.CheckEditable("tenant "+slug), settings.applyTo(tenant))
	})
}

func (s *Service) editTenant(ctx context.Context, slug string, expected *int, edit func(*Tenant) error) (*Tenant, error) {
	tenant, err := s.Tenant(ctx, slug)
	if err != nil {
		return nil, err
	}
	err = s.Locked(ctx, tenant.ID, func(ctx context.Context) error {
		tenant, err = s.TenantByID(ctx, tenant.ID)
		if err != nil {
			return err
		}
		before := *tenant
		if err := edit(tenant); err != nil {
			return err
		}
		var parts []string
		if tenant.Name != before.Name {
			parts = append(parts, "name")
		}
		if !slices.Equal(tenant.Networks, before.Networks) {
			parts = append(parts, "allowedNetworks")
		}
		if len(parts) == 0 && tenant.DeclaredBy == before.DeclaredBy {
			return nil
		}
		if err := tenant.Edits.Check("tenant "+slug, expected, parts); err != nil {
			return err
		}
		if err := s.Keeper().LogEdit(ctx, tenant.ID, &tenant.Edits, parts...); err != nil {
			return err
		}
		return s.store.Audited(ctx, tenant.ID, "tenant.update", slug, func(ctx context.Context) error { return s.store.UpdateTenant(ctx, tenant) })
	})
	return tenant, err
}

// DeleteTenant deletes all that belongs to the tenant.
func (s *Service) DeleteTenant(ctx context.Context, slug string) error {
	tenant, err := s.Tenant(ctx, slug)
	if err != nil {
		return err
	}
	if err := tenant.DeclaredBy.CheckEditable("tenant " + slug); err != nil {
		return err
	}
	defer s.views.Invalidate(tenant.ID)
	return s.store.Audited(ctx, tenant.ID, "tenant.delete", slug, func(ctx context.Context) error { return s.store.DeleteTenant(ctx, tenant.ID) })
}

// Tenant finds a tenant by its slug.
func (s *Service) Tenant(ctx context.Context, slug string) (tenant *Tenant, err error) {
	if slugPattern.MatchString(slug) {
		tenant, err = s.store.TenantBySlug(ctx, slug)
	}
	if tenant == nil && err == nil {
		err = fault.New(fault.NotFound, "there is no tenant %.80q", slug)
	}
	return tenant, err
}

// TenantByID finds a tenant by its id.
func (s *Service) TenantByID(ctx context.Context, id string) (*Tenant, error) {
	tenant, err := s.store.TenantByID(ctx, id)
	if tenant == nil && err == nil {
		err = fault.New(fault.NotFound, "the tenant no longer exists")
	}
	return tenant, err
}

// Tenants lists every tenant by slug.
func (s *Service) Tenants(ctx context.Context) ([]*Tenant, error) {
	tenants, err := s.store.Tenants(ctx)
	slices.SortFunc(tenants, func(a, b *Tenant) int { return strings.Compare(a.Slug, b.Slug) })
	return tenants, err
}
