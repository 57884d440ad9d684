package usecase

import (
	"context"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/search"
)

// PullTrouble is nil unless the task's last pull failed, or is held.
func (r Reader) PullTrouble(ctx context.Context, of pull.TaskKey) (*pull.Trouble, error) {
	view, err := r.View(ctx)
	if err != nil {
		return nil, err
	}
	all, err := Once(&r.loaded, "troubles", "", func() (map[pull.TaskKey]*pull.Trouble, error) { return r.services.Pulls.Troubles(ctx, view) })
	return all[of], err
}

// BISourceOf is nil for a BI asset whose source has just been deleted.
func (r Reader) BISourceOf(ctx context.Context, of asset.Asset) (*bi.Source, error) {
	all, err := Once(&r.loaded, "BI sources", "", func() ([]*bi.Source, error) { return r.services.BI.List(ctx, r.tenant) })
	if i := slices.IndexFunc(all, func(source *bi.Source) bool { return source.ID == bi.SourceIDOf(of) }); i >= 0 {
		return all[i], nil
	}
	return nil, err
}

// Dependents are what uses a connection from outside its database.
func (r Reader) Dependents(ctx context.Context, c *catalog.Connection) ([]asset.Asset, error) {
	view, err := r.View(ctx)
	if err != nil {
		return nil, err
	}
	graph, err := r.Graph(ctx)
	if err != nil {
		return nil, err
	}
	return Once(&r.loaded, "dependents", c.ID, func() ([]asset.Asset, error) { return impact.Dependents(graph, view, c), nil })
}

// WhySkeleton is empty for a table that is none.
func (r Reader) WhySkeleton(ctx context.Context, table *catalog.Table) (why string, err error) {
	if !table.Skeleton() {
		return "", nil
	}
	graph, err := r.Graph(ctx)
	if err == nil {
		graph.Read(func(x *lineage.Index) { why = x.Databases.WhyUnrecorded(table, r.services.Engines) })
	}
	return why, err
}

// LabelsInUse lists the owners and the tags that assets show.
func (r Reader) LabelsInUse(ctx context.Context) (search.Labels, error) {
	view, err := r.View(ctx)
	if err != nil {
		return search.Labels{}, err
	}
	return Once(&r.loaded, "labels", "", func() (search.Labels, error) { return r.services.Search.Labels(ctx, view) })
}
