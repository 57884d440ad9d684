package resolvers

import (
	"context"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/sources"
)

func biSettings(input graph.BiSourceInput) bi.Settings {
	return bi.Settings{
		Tool: input.Tool, URL: input.URL, User: valueOr(input.User, ""), Secret: sources.Secret(input.Secret),
		CACertificate: valueOr(input.CaCertificate, ""), Owner: valueOr(input.Owner, ""), Pull: planOf(input.Pull),
	}
}

func biPatch(input graph.BiSourcePatch, expectedRevision *int) bi.Patch {
	change := func(s *bi.Settings) {
		set(&s.Tool, input.Tool)
		set(&s.URL, input.URL)
		set(&s.User, input.User)
		set(&s.CACertificate, input.CaCertificate)
		set(&s.Owner, input.Owner)
		if input.Pull != nil {
			s.Pull = planOf(input.Pull)
		}
	}
	return bi.Patch{Change: change, Secret: (*sources.Secret)(input.Secret), ExpectedRevision: expectedRevision}
}

func (r mutationResolver) CreateBiSource(ctx context.Context, input graph.BiSourceInput) (*bi.Source, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*bi.Source, error) {
		return admin.CreateBISource(ctx, input.Name, biSettings(input))
	})
}

func (r mutationResolver) UpdateBiSource(ctx context.Context, input graph.BiSourceInput) (*bi.Source, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*bi.Source, error) {
		return admin.UpdateBISource(ctx, input.Name, bi.Replacement(biSettings(input)))
	})
}

func (r mutationResolver) PatchBiSource(ctx context.Context, name string, input graph.BiSourcePatch, expectedRevision *int) (*bi.Source, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*bi.Source, error) {
		return admin.UpdateBISource(ctx, name, biPatch(input, expectedRevision))
	})
}

func (r mutationResolver) DeleteBiSource(ctx context.Context, name string) (bool, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (bool, error) { return done(admin.DeleteBISource(ctx, name)) })
}

func (r mutationResolver) TestNewBiSource(ctx context.Context, input graph.BiSourceInput) (*catalog.ConnectionTest, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*catalog.ConnectionTest, error) {
		return admin.TestNewBISource(ctx, input.Name, biSettings(input))
	})
}

func (r mutationResolver) TestBiSource(ctx context.Context, name string, input *graph.BiSourcePatch) (*catalog.ConnectionTest, error) {
	if input != nil {
		return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (*catalog.ConnectionTest, error) {
			return admin.TestBISourcePatch(ctx, name, biPatch(*input, nil))
		})
	}
	return inTenant(ctx, func(tenant *catalog.Tenant) (*catalog.ConnectionTest, error) { return r.BI.Test(ctx, tenant, name) })
}

func (r mutationResolver) RunBiPull(ctx context.Context, name string, wait bool) (*pull.Run, error) {
	return r.runNow(ctx, schedule.BITask, name, wait)
}

func (r tenantResolver) BiSources(ctx context.Context, tenant *catalog.Tenant) ([]*bi.Source, error) {
	return r.BI.List(ctx, tenant)
}

func (r impactResolver) Notes(ctx context.Context, _ *impact.Impact) ([]string, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) ([]string, error) { return r.BI.Notes(ctx, tenant) })
}

func (biSourceResolver) Settings(ctx context.Context, source *bi.Source) (*bi.Settings, error) {
	if !source.DeclaredBy.Shows(ctx) {
		return nil, nil
	}
	return &source.Settings, nil
}

func (biSourceResolver) Pull(_ context.Context, source *bi.Source) (*graph.PullPlan, error) {
	return graph.NewPullPlan(source.Pull, schedule.BITask, source.ID), nil
}

func (r biSourceResolver) PullRuns(ctx context.Context, source *bi.Source, first int, after *string) ([]*pull.Run, error) {
	return firstOf(first, func() ([]*pull.Run, error) {
		return r.Pulls.Runs(ctx, source.TenantID, schedule.BITask, source.ID, valueOr(after, ""), first)
	})
}

func (r biSourceResolver) Trouble(ctx context.Context, source *bi.Source) (*pull.Trouble, error) {
	return r.trouble(ctx, pull.TaskKey{TenantID: source.TenantID, Kind: schedule.BITask, TaskID: source.ID})
}

func (r biSourceResolver) Dashboards(ctx context.Context, source *bi.Source, first int, after *string) (*graph.AssetPage, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) (*graph.AssetPage, error) {
		return assetPage(bi.SourceDashboards(g, source.ID), first, after)
	})
}

func (r queryResolver) BiAsset(ctx context.Context, url string) (asset.Asset, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) (asset.Asset, error) {
		if found := bi.AssetAtURL(g, url); found != nil {
			return found, nil
		}
		return nil, fault.New(fault.NotFound, "no pulled dashboard or chart has this address")
	})
}

func (r assetResolver[T]) Dependencies(ctx context.Context, of T) ([]asset.Asset, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) ([]asset.Asset, error) { return walk.Dependencies(g, of), nil })
}

// biAssetResolver resolves what all of a BI tool's assets have.
type biAssetResolver[T asset.Asset] struct{ assetResolver[T] }

func biAssets[T asset.Asset](r *root) biAssetResolver[T] {
	return biAssetResolver[T]{assetResolver[T]{r}}
}

func (r biAssetResolver[T]) Problem(ctx context.Context, of T) (*string, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) (*string, error) { return textOrNil(bi.ProblemOf(g, of)), nil })
}

func (r biAssetResolver[T]) Source(ctx context.Context, of T) (*bi.Source, error) {
	return as(ctx, r.root, asReader, func(reader usecase.Reader) (*bi.Source, error) { return reader.BISourceOf(ctx, of) })
}

func (r dashboardResolver) Charts(ctx context.Context, dashboard *bi.Dashboard) ([]*bi.Chart, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) ([]*bi.Chart, error) { return bi.Charts(g, dashboard), nil })
}

func (r chartResolver) Dashboards(ctx context.Context, chart *bi.Chart) ([]*bi.Dashboard, error) {
	return inGraph(ctx, r.root, func(g *lineage.Graph) ([]*bi.Dashboard, error) { return bi.Dashboards(g, chart), nil })
}
