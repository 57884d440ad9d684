package usecase

import (
	"context"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
)

// Each change to a source wakes the scheduler, so that a new plan counts at once.

// CreateConnection declares a connection.
func (a Admin) CreateConnection(ctx context.Context, name string, settings catalog.Settings) (*catalog.Connection, error) {
	defer a.services.Pulls.Wake()
	return a.services.Catalog.CreateConnection(ctx, a.tenant, name, settings)
}

// UpdateConnection applies a patch.
func (a Admin) UpdateConnection(ctx context.Context, name string, patch catalog.ConnectionPatch) (*catalog.Connection, error) {
	defer a.services.Pulls.Wake()
	return a.services.Catalog.PatchConnection(ctx, a.tenant, name, patch)
}

// TestNewConnection signs in with the settings of a connection that is not saved.
func (a Admin) TestNewConnection(ctx context.Context, name string, settings catalog.Settings) (*catalog.ConnectionTest, error) {
	return a.services.Catalog.TestNewConnection(ctx, a.tenant, name, settings)
}

// TestConnectionPatch signs in with a change that is not saved.
func (a Admin) TestConnectionPatch(ctx context.Context, name string, patch catalog.ConnectionPatch) (*catalog.ConnectionTest, error) {
	return a.services.Catalog.TestConnectionPatch(ctx, a.tenant, name, patch)
}

// DeleteConnection also deletes its history and annotations.
func (a Admin) DeleteConnection(ctx context.Context, name string) error {
	defer a.services.Pulls.Wake()
	return a.services.Catalog.DeleteConnection(ctx, a.tenant, name)
}

// CreateBISource declares a BI source.
func (a Admin) CreateBISource(ctx context.Context, name string, settings bi.Settings) (*bi.Source, error) {
	defer a.services.Pulls.Wake()
	return a.services.BI.Create(ctx, a.tenant, name, settings)
}

// UpdateBISource applies a patch.
func (a Admin) UpdateBISource(ctx context.Context, name string, patch bi.Patch) (*bi.Source, error) {
	defer a.services.Pulls.Wake()
	return a.services.BI.Update(ctx, a.tenant, name, patch)
}

// TestNewBISource signs in with the settings of a BI source that is not saved.
func (a Admin) TestNewBISource(ctx context.Context, name string, settings bi.Settings) (*catalog.ConnectionTest, error) {
	return a.services.BI.TestNew(ctx, a.tenant, name, settings)
}

// TestBISourcePatch signs in with a change that is not saved.
func (a Admin) TestBISourcePatch(ctx context.Context, name string, patch bi.Patch) (*catalog.ConnectionTest, error) {
	return a.services.BI.TestPatch(ctx, a.tenant, name, patch)
}

// DeleteBISource also deletes what was pulled from it.
func (a Admin) DeleteBISource(ctx context.Context, name string) error {
	defer a.services.Pulls.Wake()
	return a.services.BI.Delete(ctx, a.tenant, name)
}
