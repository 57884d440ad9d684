package store

import (
	"context"
	"database/sql"

	"github.com/schemagate/schemagate/internal/bi"
)

const selectBISources = `select tenant_id, id, name, declared_by, created_at, settings, sealed, state, edits from bi_sources where tenant_id = $1 `

func scanBISource(rows *sql.Rows) (*bi.Source, error) {
	b := &bi.Source{}
	return b, rows.Scan(&b.TenantID, &b.ID, &b.Name, &b.DeclaredBy, asMicros{&b.CreatedAt}, asJSON{&b.Settings}, &b.SealedSecret, asJSON{&b.State}, asJSON{&b.Edits})
}

// PutBISource implements [bi.Store].
func (s *Store) PutBISource(ctx context.Context, b *bi.Source) error {
	return s.exec(ctx, `insert into bi_sources (tenant_id, id, name, declared_by, created_at, settings, sealed, state, edits)
		values ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		on conflict (tenant_id, name) do update set declared_by = $4, settings = $6, sealed = $7, state = $8, edits = $9`,
		b.TenantID, b.ID, b.Name, b.DeclaredBy, asMicros{&b.CreatedAt}, asJSON{b.Settings}, b.SealedSecret, asJSON{b.State}, asJSON{b.Edits})
}

// SetBIState implements [bi.Store].
func (s *Store) SetBIState(ctx context.Context, b *bi.Source) error {
	return s.exec(ctx, `update bi_sources set state = $3 where tenant_id = $1 and id = $2`, b.TenantID, b.ID, asJSON{b.State})
}

// DeleteBISource implements [bi.Store].
func (s *Store) DeleteBISource(ctx context.Context, b *bi.Source) error {
	return s.exec(ctx, `delete from bi_sources where tenant_id = $1 and id = $2`, b.TenantID, b.ID)
}

// BISource implements [bi.Store].
func (s *Store) BISource(ctx context.Context, tenantID, name string) (*bi.Source, error) {
	return queryOne(ctx, s, scanBISource, selectBISources+`and name = $2`, tenantID, name)
}

// BISources implements [bi.Store].
func (s *Store) BISources(ctx context.Context, tenantID string) ([]*bi.Source, error) {
	return queryAll(ctx, s, scanBISource, selectBISources, tenantID)
}
