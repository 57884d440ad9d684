package resolvers

import (
	"context"
	"time"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
)

func (queryResolver) Viewer(ctx context.Context) (*auth.Principal, error) {
	return new(auth.From(ctx)), nil
}

func (queryResolver) Tenant(ctx context.Context) (*catalog.Tenant, error) { return tenantOf(ctx) }

func (r queryResolver) Tenants(ctx context.Context, first int, after *string) (*graph.TenantPage, error) {
	tenants, err := r.Catalog.Tenants(ctx)
	if err != nil {
		return nil, err
	}
	nodes, info, err := pageOf(tenants, func(t *catalog.Tenant) string { return t.Slug }, first, maxPage, after)
	return &graph.TenantPage{Nodes: nodes, TotalCount: len(tenants), PageInfo: info}, err
}

func (r mutationResolver) CreateTenant(ctx context.Context, input graph.TenantInput) (*catalog.Tenant, error) {
	return r.Catalog.CreateTenant(ctx, input.Slug, catalog.TenantSettings{Name: input.Name, AllowedNetworks: input.AllowedNetworks})
}

func (r mutationResolver) UpdateTenant(ctx context.Context, slug string, input catalog.TenantSettings, expectedRevision *int) (*catalog.Tenant, error) {
	input.ExpectedRevision = expectedRevision
	return r.Catalog.UpdateTenant(ctx, slug, input)
}

func (r mutationResolver) DeleteTenant(ctx context.Context, slug string) (bool, error) {
	return done(r.Catalog.DeleteTenant(ctx, slug))
}

func (r mutationResolver) CreateAPIKey(ctx context.Context, name string, role auth.Role) (*auth.NewKey, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (*auth.NewKey, error) { return r.Keys.Create(ctx, tenant.ID, name, role) })
}

func (r mutationResolver) RevokeAPIKey(ctx context.Context, id string) (bool, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (bool, error) { return done(r.Keys.Revoke(ctx, tenant.ID, id)) })
}

func (r tenantResolver) APIKeys(ctx context.Context, tenant *catalog.Tenant) ([]*auth.Key, error) {
	keys, err := r.Keys.List(ctx, tenant.ID)
	return nonNull(keys), err
}

func (r tenantResolver) AuditLog(ctx context.Context, tenant *catalog.Tenant, before *time.Time, first int) ([]*auth.AuditEntry, error) {
	entries, err := firstOf(first, func() ([]*auth.AuditEntry, error) {
		return r.Keys.AuditLog(ctx, tenant.ID, valueOr(before, time.Now().Add(time.Hour)), first)
	})
	return nonNull(entries), err
}

// nonNull keeps an empty list from showing as null in a nullable field.
func nonNull[T any](list []T) []T { return append([]T{}, list...) }
