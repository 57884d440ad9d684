package store

import (
	"context"
	"database/sql"

	"github.com/schemagate/schemagate/internal/catalog"
)

// PutMapping implements [catalog.Store].
func (s *Store) PutMapping(ctx context.Context, tenantID string, m *catalog.Mapping) error {
	_, err := s.write(ctx, raiseRevision, `insert into mappings (tenant_id, name, owner, body, edits) values ($1, $2, $3, $4, $5)
		on conflict (tenant_id, name) do update set owner = $3, body = $4, edits = $5`, tenantID, m.Name, m.Owner, asJSON{m.Fields}, asJSON{m.Edits})
	return err
}

// DeleteMapping implements [catalog.Store].
func (s *Store) DeleteMapping(ctx context.Context, tenantID, name string) (bool, error) {
	deleted, err := s.write(ctx, raiseRevision, `delete from mappings where tenant_id = $1 and name = $2`, tenantID, name)
	return deleted > 0, err
}

const selectMappings = `select name, owner, body, edits from mappings where tenant_id = $1 `

func scanMapping(rows *sql.Rows) (*catalog.Mapping, error) {
	m := &catalog.Mapping{}
	return m, rows.Scan(&m.Name, &m.Owner, asJSON{&m.Fields}, asJSON{&m.Edits})
}

// Mapping implements [catalog.Store].
func (s *Store) Mapping(ctx context.Context, tenantID, name string) (*catalog.Mapping, error) {
	return queryOne(ctx, s, scanMapping, selectMappings+`and name = $2`, tenantID, name)
}

// Mappings implements [catalog.Store].
func (s *Store) Mappings(ctx context.Context, tenantID string) ([]*catalog.Mapping, error) {
	return queryAll(ctx, s, scanMapping, selectMappings, tenantID)
}

// MappingBytes implements [catalog.Store].
func (s *Store) MappingBytes(ctx context.Context, tenantID, name string) (others, named int, err error) {
	err = s.queryEach(ctx, func(rows *sql.Rows) error { return rows.Scan(&others, &named) }, `select
			coalesce(sum(octet_length(body) + octet_length(name) + octet_length(owner)) filter (where name <> $2), 0),
			coalesce(sum(octet_length(body)) filter (where name = $2), 0)
		from mappings where tenant_id = $1`, tenantID, name)
	return others, named, err
}
