package resolvers

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/detail"
	"github.com/schemagate/schemagate/internal/fault"
)

func (r connectionResolver) Versions(ctx context.Context, c *catalog.Connection, first int, after *string) (*graph.SchemaVersionPage, error) {
	below, err := decodeNumber(after)
	if err != nil {
		return nil, err
	}
	// Versions are numbered from 1 without gaps.
	newest := c.Head.Version
	if below > 0 {
		newest = min(newest, below-1)
	}
	versions, err := firstOf(first, func() ([]*catalog.Version, error) {
		if newest == 0 {
			return nil, nil
		}
		return r.Catalog.Versions(ctx, c, newest, first)
	})
	info := pageInfo(newest > len(versions), len(versions), func() string { return strconv.Itoa(versions[len(versions)-1].Number) })
	return &graph.SchemaVersionPage{Nodes: versions, TotalCount: c.Head.Version, PageInfo: info}, err
}

func (r *root) connectionByID(ctx context.Context, id string) (*catalog.Connection, error) {
	view, err := r.view(ctx)
	if err != nil {
		return nil, err
	}
	if connection := view.ConnectionByID(id); connection != nil {
		return connection, nil
	}
	return nil, fault.New(fault.NotFound, "the connection has just been deleted")
}

func (r schemaVersionResolver) Connection(ctx context.Context, version *catalog.Version) (*catalog.Connection, error) {
	return r.connectionByID(ctx, version.ConnectionID)
}

func (r schemaVersionResolver) Snapshot(ctx context.Context, version *catalog.Version) (*catalog.Snapshot, error) {
	connection, err := r.connectionByID(ctx, version.ConnectionID)
	if err != nil {
		return nil, err
	}
	// Each version is decoded whole, so a page of many is paid for by its size.
	return once(ctx, "snapshot", fmt.Sprint(version.ConnectionID, version.Number), func() (*catalog.Snapshot, error) {
		if bill := stateOf(ctx).bill; !bill.Pay(connection.Head.Tables*versionCostPerTable, connection.Head.Tables*catalog.BytesPerTable) {
			return nil, bill.Err()
		}
		return r.Catalog.VersionSnapshot(ctx, connection, version)
	})
}

func (r schemaVersionResolver) Changes(ctx context.Context, version *catalog.Version) ([]*catalog.Change, error) {
	return once(ctx, "changes", fmt.Sprint(version.ConnectionID, version.Number), func() ([]*catalog.Change, error) {
		return r.Catalog.Changes(ctx, version.TenantID, catalog.ChangeFilter{ConnectionID: version.ConnectionID, Version: version.Number})
	})
}

func (r schemaChangeResolver) Version(ctx context.Context, change *catalog.Change) (*catalog.Version, error) {
	connection, err := r.connectionByID(ctx, change.ConnectionID)
	if err != nil {
		return nil, err
	}
	return once(ctx, "version", fmt.Sprint(change.ConnectionID, change.VersionNumber), func() (*catalog.Version, error) {
		return r.Catalog.Version(ctx, connection, change.VersionNumber)
	})
}

func (schemaChangeResolver) Urn(_ context.Context, change *catalog.Change) (*string, error) {
	return textOrNil(string(detail.ChangedAsset(change))), nil
}

func (r tenantResolver) Changes(ctx context.Context, tenant *catalog.Tenant, since *time.Time, first int) ([]*catalog.Change, error) {
	return firstOf(first, func() ([]*catalog.Change, error) {
		return r.Catalog.Changes(ctx, tenant.ID, catalog.ChangeFilter{Since: valueOr(since, time.Time{}), Limit: first})
	})
}

// tableChanges is read once for a table and all of its fields.
func (r *root) tableChanges(ctx context.Context, table *catalog.Table, since *time.Time) ([]*catalog.Change, error) {
	from := valueOr(since, time.Time{})
	return once(ctx, "changes", fmt.Sprint(table.URN(), " ", from.UnixMicro()), func() ([]*catalog.Change, error) {
		return r.Catalog.TableChanges(ctx, table, from)
	})
}

func (r tableResolver) Changes(ctx context.Context, table *catalog.Table, since *time.Time, first int) ([]*catalog.Change, error) {
	return firstOf(first, func() ([]*catalog.Change, error) { return r.tableChanges(ctx, table, since) })
}

func (r fieldResolver) Changes(ctx context.Context, field *catalog.Field, since *time.Time, first int) ([]*catalog.Change, error) {
	return firstOf(first, func() ([]*catalog.Change, error) {
		changes, err := r.tableChanges(ctx, field.Table, since)
		return catalog.FieldChanges(changes, field), err
	})
}

func (r subscriptionResolver) SchemaChanged(ctx context.Context, name *string) (<-chan *catalog.Version, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (<-chan *catalog.Version, error) {
		if name == nil {
			return r.Catalog.Watch(ctx, tenant.ID, "")
		}
		connection, err := r.connection(ctx, *name)
		if err != nil {
			return nil, err
		}
		return r.Catalog.Watch(ctx, tenant.ID, connection.ID)
	})
}
