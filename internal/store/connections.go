package store

import (
	"context"
	"database/sql"

	"github.com/schemagate/schemagate/internal/catalog"
)

const selectConnections = `select id, name, revision, declared_by, created_at, settings, sealed, head, edits from connections where tenant_id = $1 `

// storedSettings adds to what was declared the defaults that held when the connection was made.
type storedSettings struct {
	*catalog.Settings
	LogsByDefault *bool `json:"logsByDefault"`
}

func settingsOf(c *catalog.Connection) *storedSettings {
	return &storedSettings{&c.Settings, &c.LogsByDefault}
}

func connectionScanner(tenant *catalog.Tenant) func(*sql.Rows) (*catalog.Connection, error) {
	return func(rows *sql.Rows) (*catalog.Connection, error) {
		c := &catalog.Connection{Tenant: tenant}
		return c, rows.Scan(&c.ID, &c.Name, &c.Revision, &c.DeclaredBy, asMicros{&c.CreatedAt}, asJSON{settingsOf(c)}, &c.SealedSecret, asJSON{&c.Head}, asJSON{&c.Edits})
	}
}

// PutConnection implements [catalog.Store].
func (s *Store) PutConnection(ctx context.Context, c *catalog.Connection) error {
	_, err := s.write(ctx, raiseRevision, `insert into connections (tenant_id, id, name, revision, declared_by, created_at, settings, sealed, edits)
		values ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		on conflict (tenant_id, name) do update set revision = $4, declared_by = $5, settings = $7, sealed = $8, edits = $9`,
		c.Tenant.ID, c.ID, c.Name, c.Revision, c.DeclaredBy, asMicros{&c.CreatedAt}, asJSON{settingsOf(c)}, c.SealedSecret, asJSON{c.Edits})
	return err
}

// DeleteConnection implements [catalog.Store].
func (s *Store) DeleteConnection(ctx context.Context, c *catalog.Connection) error {
	_, err := s.write(ctx, raiseRevision+", "+raiseNotesRevision, `delete from connections where tenant_id = $1 and id = $2`, c.Tenant.ID, c.ID)
	return err
}

// Connection implements [catalog.Store].
func (s *Store) Connection(ctx context.Context, tenant *catalog.Tenant, name string) (*catalog.Connection, error) {
	return queryOne(ctx, s, connectionScanner(tenant), selectConnections+`and name = $2`, tenant.ID, name)
}

// Connections implements [catalog.Store].
func (s *Store) Connections(ctx context.Context, tenant *catalog.Tenant) ([]*catalog.Connection, error) {
	return queryAll(ctx, s, connectionScanner(tenant), selectConnections, tenant.ID)
}

// SetHead implements [catalog.Store].
func (s *Store) SetHead(ctx context.Context, c *catalog.Connection) error {
	_, err := s.write(ctx, raiseRevision, `update connections set head = $3 where tenant_id = $1 and id = $2`, c.Tenant.ID, c.ID, asJSON{c.Head})
	return err
}
