package resolvers

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/events"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/producers"
	"github.com/schemagate/schemagate/internal/usecase"
)

func (r queryResolver) Dataset(ctx context.Context, namespace, name string) (*catalog.Table, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) (*catalog.Table, error) {
		if table := g.Dataset(namespace, name); table != nil {
			return table, nil
		}
		return nil, fault.New(fault.NotFound, "no recorded version and no event knows this dataset")
	})
}

func (r tableResolver) WhySkeleton(ctx context.Context, table *catalog.Table) (*string, error) {
	why, err := as(ctx, r.root, asReader, func(reader usecase.Reader) (string, error) { return reader.WhySkeleton(ctx, table) })
	return textOrNil(why), err
}

func (r connectionResolver) Dependents(ctx context.Context, c *catalog.Connection, first int, after *string) (*graph.AssetPage, error) {
	all, err := as(ctx, r.root, asReader, func(reader usecase.Reader) ([]asset.Asset, error) { return reader.Dependents(ctx, c) })
	if err != nil {
		return nil, err
	}
	return assetPage(all, first, after)
}

func (r queryResolver) Impact(ctx context.Context, proposed []*impact.Change) (*impact.Impact, error) {
	changes := make([]impact.Change, len(proposed))
	for i, change := range proposed {
		changes[i] = *change
	}
	return as(ctx, r.root, asReader, func(reader usecase.Reader) (*impact.Impact, error) {
		return reader.Impact(ctx, changes, affectedLimit(ctx))
	})
}

// affectedLimit looks ahead at the limit of `affected`, which bounds the search and decides `truncated`.
func affectedLimit(ctx context.Context) int {
	limit := -1
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		if field.Name == "affected" {
			asked, _ := graphql.UnmarshalInt(field.ArgumentMap(graphql.GetOperationContext(ctx).Variables)["limit"])
			limit = max(limit, asked)
		}
	}
	if limit < 0 {
		return impact.MaxAffected
	}
	return limit
}

func (impactResolver) Affected(_ context.Context, found *impact.Impact, limit int) ([]*impact.Affected, error) {
	if err := checkCount("limit", limit, impact.MaxAffected); err != nil {
		return nil, err
	}
	return found.Affected[:min(limit, len(found.Affected))], nil
}

func (r assetResolver[T]) Problem(ctx context.Context, code T) (*string, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) (*string, error) {
		if problem := g.ProblemOf(code); problem != "" {
			return &problem, nil
		}
		return nil, nil
	})
}

func (r tenantResolver) Jobs(ctx context.Context, _ *catalog.Tenant, namespace *string, first int, after *string) (*graph.AssetPage, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) (*graph.AssetPage, error) {
		return assetPage(g.Jobs(valueOr(namespace, "")), first, after)
	})
}

func (r jobResolver) Inputs(ctx context.Context, job *lineage.Job) ([]*catalog.Table, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) ([]*catalog.Table, error) { return g.Inputs(job), nil })
}

func (r jobResolver) Outputs(ctx context.Context, job *lineage.Job) ([]*catalog.Table, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) ([]*catalog.Table, error) { return g.Outputs(job), nil })
}

func (r jobResolver) Runs(ctx context.Context, job *lineage.Job, first int, after *string) ([]*events.Run, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) ([]*events.Run, error) {
		return firstOf(first, func() ([]*events.Run, error) {
			return r.Services.Lineage.Runs(ctx, tenant.ID, job, valueOr(after, ""), first)
		})
	})
}

func (r mutationResolver) DeleteJob(ctx context.Context, urn string) (bool, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (bool, error) {
		return done(r.Lineage.DeleteJob(ctx, tenant.ID, asset.URN(urn)))
	})
}

func (r mutationResolver) ReportRunCount(ctx context.Context, namespace string, from, to time.Time, count int) (*producers.Reconciliation, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (*producers.Reconciliation, error) {
		return r.Lineage.ReportRunCount(ctx, tenant.ID, namespace, from, to, count)
	})
}

func (r connectionResolver) AnalyzeSQL(ctx context.Context, c *catalog.Connection, sql string) (*lineage.SQLAnalysis, error) {
	return as(ctx, r.root, asReader, func(reader usecase.Reader) (*lineage.SQLAnalysis, error) { return reader.AnalyzeSQL(ctx, c, sql) })
}
