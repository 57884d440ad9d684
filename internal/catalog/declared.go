package catalog

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/fault"
)

// DeclareTenant creates a tenant of the config file, or brings it in line.
func (s *Service) DeclareTenant(ctx context.Context, slug, name string, allowedNetworks []string) (*Tenant, error) {
	settings := TenantSettings{Name: &name, AllowedNetworks: append([]string{}, allowedNetworks...)}
	tenant, err := s.editTenant(ctx, slug, func(tenant *Tenant) error {
		tenant.DeclaredBy = ByFile
		return tenant.apply(settings)
	})
	if fault.Is(err, fault.NotFound) {
		return s.createTenant(ctx, slug, settings, ByFile)
	}
	return tenant, err
}

// ReleaseTenant hands a tenant that has left the config file over to the API.
func (s *Service) ReleaseTenant(ctx context.Context, slug string) error {
	_, err := s.editTenant(ctx, slug, func(tenant *Tenant) error {
		tenant.DeclaredBy = ByOperator
		return nil
	})
	return err
}

// DeclareConnection creates a connection of the config file, or brings the one of that name in
// line, keeping its history. It writes nothing where nothing differs, and leaves `after` unchecked.
func (s *Service) DeclareConnection(ctx context.Context, tenant *Tenant, name string, settings Settings) error {
	if err := CheckName(name); err != nil {
		return err
	}
	return s.withConnection(ctx, tenant, name, func(ctx context.Context, connection *Connection) error {
		if connection == nil {
			connection = &Connection{Tenant: tenant, ID: auth.NewID(), Name: name, DeclaredBy: ByFile, CreatedAt: now()}
			return s.saveConnection(ctx, "connection.create", connection, settings)
		}
		source, err := s.Source(connection)
		if err != nil || connection.DeclaredBy == ByFile && source.Config == settings.Config && sameJSON(connection.Settings, settings) {
			return err
		}
		connection.DeclaredBy = ByFile
		return s.saveConnection(ctx, "connection.update", connection, settings)
	})
}

// ReleaseConnection hands a connection that has left the config file over to the API. It keeps its
// history and notes, and loses its plan and its password.
func (s *Service) ReleaseConnection(ctx context.Context, tenant *Tenant, name string) error {
	return s.withConnection(ctx, tenant, name, func(ctx context.Context, connection *Connection) error {
		if connection == nil || connection.DeclaredBy != ByFile {
			return nil
		}
		connection.DeclaredBy, connection.Pull, connection.SealedPassword = ByOperator, nil, nil
		return s.putConnection(ctx, "connection.release", connection)
	})
}

// sameJSON compares as the store would, to which a nil list and an empty one are the same.
func sameJSON(a, b Settings) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
