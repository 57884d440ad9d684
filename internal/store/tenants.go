package store

import (
	"context"
	"database/sql"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
)

const selectTenants = `select id, slug, name, networks, declared_by, revision, notes_revision, edits from tenants `

func scanTenant(rows *sql.Rows) (*catalog.Tenant, error) {
	t := &catalog.Tenant{}
	return t, rows.Scan(&t.ID, &t.Slug, &t.Name, asJSON{&t.Networks}, &t.DeclaredBy, &t.Revision, &t.NotesRevision, asJSON{&t.Edits})
}

// CreateTenant implements [catalog.Store].
func (s *Store) CreateTenant(ctx context.Context, t *catalog.Tenant) error {
	created, err := s.execCounting(ctx, `insert into tenants (id, slug, name, networks, declared_by) values ($1, $2, $3, $4, $5) on conflict do nothing`,
		t.ID, t.Slug, t.Name, asJSON{t.Networks}, t.DeclaredBy)
	if err == nil && created == 0 {
		return fault.New(fault.Conflict, "there is already a tenant %q", t.Slug)
	}
	return err
}

// UpdateTenant implements [catalog.Store].
func (s *Store) UpdateTenant(ctx context.Context, t *catalog.Tenant) error {
	_, err := s.write(ctx, raiseRevision, `update tenants set name = $2, networks = $3, declared_by = $4, edits = $5 where id = $1`,
		t.ID, t.Name, asJSON{t.Networks}, t.DeclaredBy, asJSON{t.Edits})
	return err
}

// DeleteTenant implements [catalog.Store].
func (s *Store) DeleteTenant(ctx context.Context, id string) error {
	return s.exec(ctx, `delete from tenants where id = $1`, id)
}

// TenantByID implements [catalog.Store].
func (s *Store) TenantByID(ctx context.Context, id string) (*catalog.Tenant, error) {
	return queryOne(ctx, s, scanTenant, selectTenants+`where id = $1`, id)
}

// TenantBySlug implements [catalog.Store].
func (s *Store) TenantBySlug(ctx context.Context, slug string) (*catalog.Tenant, error) {
	return queryOne(ctx, s, scanTenant, selectTenants+`where slug = $1`, slug)
}

// Tenants implements [catalog.Store].
func (s *Store) Tenants(ctx context.Context) ([]*catalog.Tenant, error) {
	return queryAll(ctx, s, scanTenant, selectTenants)
}

// LockTenant implements [catalog.Store]. On SQLite, a transaction has the only lock already.
func (s *Store) LockTenant(ctx context.Context, id string) error {
	query := `select id from tenants where id = $1`
	if s.pool != nil {
		query += ` for no key update`
	}
	found, err := queryOne(ctx, s, scanValue[string], query, id)
	if err == nil && found == "" {
		return fault.New(fault.NotFound, "the tenant no longer exists")
	}
	return err
}

// NextEdit implements [catalog.Store].
func (s *Store) NextEdit(ctx context.Context, tenantID string) (int, error) {
	return queryOne(ctx, s, scanValue[int], `update tenants set last_edit = last_edit + 1 where id = $1 returning last_edit`, tenantID)
}
