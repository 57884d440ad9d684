package resolvers

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/sources"
)

func (r queryResolver) Connection(ctx context.Context, name string) (*catalog.Connection, error) {
	return r.connection(ctx, name)
}

func (r tenantResolver) Connections(ctx context.Context, tenant *catalog.Tenant, first int, after *string) (*graph.ConnectionPage, error) {
	connections, err := once(ctx, "connections", tenant.ID, func() ([]*catalog.Connection, error) { return r.Catalog.Connections(ctx, tenant) })
	if err != nil {
		return nil, err
	}
	nodes, info, err := pageOf(connections, func(c *catalog.Connection) string { return c.Name }, first, maxPage, after)
	return &graph.ConnectionPage{Nodes: nodes, TotalCount: len(connections), PageInfo: info}, err
}

func connectionSettings(input graph.ConnectionInput) catalog.Settings {
	settings := catalog.Settings{Config: sources.Config{Dialect: input.Engine, Password: sources.Secret(valueOr(input.Password, ""))}}
	applyPatch(&settings, graph.ConnectionPatch{
		Host: input.Host, Port: input.Port, Database: &input.Database, User: input.User, TLS: input.TLS, CaCertificate: input.CaCertificate,
		AuthDatabase: input.AuthDatabase, ReplicaSet: input.ReplicaSet, Srv: input.Srv,
		Include: input.Include, Exclude: input.Exclude, Aliases: input.Aliases, Owner: input.Owner, Pull: input.Pull,
	})
	return settings
}

func connectionPatch(input graph.ConnectionPatch, expectedRevision *int) catalog.ConnectionPatch {
	return catalog.ConnectionPatch{
		Change: func(s *catalog.Settings) { applyPatch(s, input) }, Secret: (*sources.Secret)(input.Password), ExpectedRevision: expectedRevision,
	}
}

func (r mutationResolver) CreateConnection(ctx context.Context, input graph.ConnectionInput) (*catalog.Connection, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*catalog.Connection, error) {
		return admin.CreateConnection(ctx, input.Name, connectionSettings(input))
	})
}

func (r mutationResolver) UpdateConnection(ctx context.Context, name string, input graph.ConnectionPatch, expectedRevision *int) (*catalog.Connection, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*catalog.Connection, error) {
		return admin.UpdateConnection(ctx, name, connectionPatch(input, expectedRevision))
	})
}

// applyPatch sets all but the password.
func applyPatch(s *catalog.Settings, patch graph.ConnectionPatch) {
	set(&s.Host, patch.Host)
	set(&s.Port, patch.Port)
	set(&s.Database, patch.Database)
	set(&s.User, patch.User)
	set(&s.TLS, patch.TLS)
	set(&s.CACertificate, patch.CaCertificate)
	set(&s.AuthDatabase, patch.AuthDatabase)
	set(&s.ReplicaSet, patch.ReplicaSet)
	set(&s.SRV, patch.Srv)
	set(&s.Owner, patch.Owner)
	s.Host, s.Owner = strings.TrimSpace(s.Host), strings.TrimSpace(s.Owner)
	for setting, given := range map[*[]string][]string{&s.Include: patch.Include, &s.Exclude: patch.Exclude, &s.Aliases: patch.Aliases} {
		if given != nil {
			*setting = given
		}
	}
	if patch.Pull != nil {
		s.Pull = planOf(patch.Pull)
	}
}

func (r mutationResolver) DeleteConnection(ctx context.Context, name string) (bool, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (bool, error) { return done(admin.DeleteConnection(ctx, name)) })
}

func (r mutationResolver) TestNewConnection(ctx context.Context, input graph.ConnectionInput) (*catalog.ConnectionTest, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*catalog.ConnectionTest, error) {
		return admin.TestNewConnection(ctx, input.Name, connectionSettings(input))
	})
}

func (r mutationResolver) TestConnection(ctx context.Context, name string, input *graph.ConnectionPatch) (*catalog.ConnectionTest, error) {
	if input != nil {
		return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*catalog.ConnectionTest, error) {
			return admin.TestConnectionPatch(ctx, name, connectionPatch(*input, nil))
		})
	}
	connection, err := r.connection(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.Catalog.TestConnection(ctx, connection)
}

func (connectionResolver) Settings(ctx context.Context, c *catalog.Connection) (*sources.Config, error) {
	if !c.DeclaredBy.Shows(ctx) {
		return nil, nil
	}
	return &c.Config, nil
}

func (connectionResolver) Port(_ context.Context, c *catalog.Connection) (*int, error) {
	if c.SRV || c.EffectivePort() == 0 {
		return nil, nil
	}
	return new(c.EffectivePort()), nil
}

func (r *root) current(ctx context.Context, c *catalog.Connection) (*catalog.Connection, error) {
	return as(ctx, r, asReader, func(reader usecase.Reader) (*catalog.Connection, error) { return reader.Current(ctx, c) })
}

func (r connectionResolver) LastCheckedAt(ctx context.Context, c *catalog.Connection) (*time.Time, error) {
	c, err := r.current(ctx, c)
	if err != nil || !c.Recorded() {
		return nil, err
	}
	return &c.Head.CheckedAt, nil
}

func (r connectionResolver) Stale(ctx context.Context, c *catalog.Connection) (bool, error) {
	c, err := r.current(ctx, c)
	return err == nil && c.Stale(time.Now()), err
}

// planOf takes an empty plan for none.
func planOf(plan *schedule.Plan) *schedule.Plan {
	if plan == nil || reflect.ValueOf(*plan).IsZero() {
		return nil
	}
	return plan
}
