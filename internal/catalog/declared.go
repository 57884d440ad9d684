package catalog

import (
	"context"

	"github.com/schemagate/schemagate/internal/fault"
)

// DeclareTenant creates a tenant of the config file, or brings it in line.
func (s *Service) DeclareTenant(ctx context.Context, slug, name string, allowedNetworks []string) (*Tenant, error) {
	settings := TenantSettings{Name: &name, AllowedNetworks: append([]string{}, allowedNetworks...)}
	tenant, err := s.editTenant(ctx, slug, nil, func(tenant *Tenant) error {
		tenant.DeclaredBy = ByFile
		return settings.applyTo(tenant)
	})
	if fault.Is(err, fault.NotFound) {
		return s.createTenant(ctx, slug, settings, ByFile)
	}
	return tenant, err
}

// ReleaseTenant hands a tenant that has left the config file over to the API.
func (s *Service) ReleaseTenant(ctx context.Context, slug string) error {
	_, err := s.editTenant(ctx, slug, nil, func(tenant *Tenant) error {
		tenant.DeclaredBy = ByOperator
		return nil
	})
	return err
}
