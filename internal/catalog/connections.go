package catalog

import (
	"cmp"
	"context"

	"github.com/schemagate/schemagate/internal/catalog/declared"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/revision"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

func (s *Service) connectionLifecycle() *declared.Lifecycle[*Connection, Settings] {
	return &declared.Lifecycle[*Connection, Settings]{
		Keeper: s.Keeper(), Noun: "connection", Audit: "connection", Awaitable: true, SecretName: declared.Password,
		Moves: moves, Account: "host, port, database, user or TLS",
		Widens:   func(c *Connection, s Settings) bool { return moves(c, s) || !s.Equal(c.Coverage) },
		Reserved: "where it points, its user, TLS or coverage",
		Find:     s.store.Connection, All: s.store.Connections, Remove: s.store.DeleteConnection,
		Put: func(ctx context.Context, c *Connection) error {
			c.Revision = revision.Next(c.Revision)
			return s.store.PutConnection(ctx, c)
		},
		New: func(tenant *Tenant, d Declaration) *Connection {
			return &Connection{Tenant: tenant, Declaration: d, LogsByDefault: true}
		},
		Settings:   func(c *Connection) Settings { return c.Settings },
		Secret:     func(s *Settings) *sources.Secret { return &s.Password },
		Plan:       func(s Settings) *schedule.Plan { return s.Pull },
		Check:      (*Settings).Check,
		Adopt:      s.adopt,
		Unschedule: func(c *Connection) { c.Pull = nil },
	}
}

func (s *Service) adopt(ctx context.Context, connection *Connection, settings Settings) error {
	if err := s.completeHead(ctx, connection); err != nil {
		return err
	}
	connection.Settings = settings
	return nil
}

func moves(connection *Connection, settings Settings) bool {
	address := func(config sources.Config) sources.Config {
		config.Port, config.TLS, config.Password = config.EffectivePort(), config.EffectiveTLS(), ""
		return config
	}
	return address(settings.Config) != address(connection.Config)
}

func (s *Service) awaited(ctx context.Context, tenant *Tenant) (map[string][]string, error) {
	connections, err := s.store.Connections(ctx, tenant)
	after := map[string][]string{}
	for _, connection := range connections {
		after[connection.Name] = cmp.Or(connection.Pull, &schedule.Plan{}).After
	}
	return after, err
}

// Connection finds one of the tenant's connections. Another tenant's is as unknown as any.
func (s *Service) Connection(ctx context.Context, tenant *Tenant, name string) (*Connection, error) {
	return s.connections.Get(ctx, tenant, name)
}

// Connections lists the tenant's connections by name.
func (s *Service) Connections(ctx context.Context, tenant *Tenant) ([]*Connection, error) {
	return s.connections.List(ctx, tenant)
}

// Source is the connection as the engine reads it, password included.
func (s *Service) Source(c *Connection) (source sources.Source, err error) {
	source = sources.Source{
		Key:    sources.Key{Tenant: c.Tenant.ID, ID: c.ID, Revision: c.Revision},
		Config: c.Config, Coverage: c.Coverage, Reach: c.Tenant.Reach(c.DeclaredBy),
	}
	source.Config.Password, err = s.vault.Unseal(c.ID, c.SealedSecret)
	return source, err
}

// CreateConnection declares a connection in the name of the context's principal. It contacts nothing.
func (s *Service) CreateConnection(ctx context.Context, tenant *Tenant, name string, settings Settings) (*Connection, error) {
	if err := checkMayDeclare(ctx, settings); err != nil {
		return nil, err
	}
	return s.connections.Create(ctx, tenant, name, settings)
}

func checkMayDeclare(ctx context.Context, settings Settings) error {
	if traits := settings.Dialect.Traits(); traits.File && declared.DeclarerOf(ctx) == ByTenant {
		return fault.New(fault.Forbidden, "only the operator may declare a %s connection, which reads a file on the gateway's machine", traits.Title)
	}
	return nil
}

// ConnectionPatch is an edit of a connection.
type ConnectionPatch = declared.Patch[Settings]

// PatchConnection contacts nothing.
func (s *Service) PatchConnection(ctx context.Context, tenant *Tenant, name string, patch ConnectionPatch) (*Connection, error) {
	return s.connections.Update(ctx, tenant, name, patch)
}

// UpdateConnection is PatchConnection for a caller that expects no revision.
func (s *Service) UpdateConnection(ctx context.Context, tenant *Tenant, name string, newPassword *sources.Secret, edit func(*Settings)) (*Connection, error) {
	return s.PatchConnection(ctx, tenant, name, ConnectionPatch{Change: edit, Secret: newPassword})
}

// TestNewConnection is TestConnection for one that is not saved yet.
func (s *Service) TestNewConnection(ctx context.Context, tenant *Tenant, name string, settings Settings) (*ConnectionTest, error) {
	if err := checkMayDeclare(ctx, settings); err != nil {
		return nil, err
	}
	trial, err := s.connections.TryNew(ctx, tenant, name, settings)
	if err != nil {
		return nil, err
	}
	return s.testTrial(ctx, tenant, trial)
}

// TestConnectionPatch is TestConnection with a change that is not saved yet.
func (s *Service) TestConnectionPatch(ctx context.Context, tenant *Tenant, name string, patch ConnectionPatch) (*ConnectionTest, error) {
	trial, err := s.connections.TryPatch(ctx, tenant, name, patch)
	if err != nil {
		return nil, err
	}
	return s.testTrial(ctx, tenant, trial)
}

func (s *Service) testTrial(ctx context.Context, tenant *Tenant, trial declared.Trial[Settings]) (*ConnectionTest, error) {
	return NewConnectionTest(s.engine.Test(ctx, sources.Source{
		Key: sources.Key{Tenant: tenant.ID}, Config: trial.Settings.Config, Coverage: trial.Settings.Coverage, Reach: tenant.Reach(trial.DeclaredBy),
	}))
}

// DeleteConnection also deletes its history and annotations.
func (s *Service) DeleteConnection(ctx context.Context, tenant *Tenant, name string) error {
	return s.connections.Delete(ctx, tenant, name)
}

// DeclareConnections makes the config file's connections just these: see [declared.Lifecycle.Declare].
func (s *Service) DeclareConnections(ctx context.Context, tenant *Tenant, wanted map[string]Settings) error {
	return s.connections.Declare(ctx, tenant, wanted)
}
