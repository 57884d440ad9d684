// Package resolvers answers GraphQL fields from the use cases, or from one service where that is all
// there is to one: arguments in, one call, result out. It also holds what every operation passes
// through: @requires and limits.
package resolvers

import (
	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/querylog"
	"github.com/schemagate/schemagate/internal/usecase"
)

type root struct {
	usecase.Services
	// withoutExport leaves every list to gqlgen, for the test that compares the two.
	withoutExport bool
}

// schemaRoot is apart from root, so that a type's name here never hides a resolver or a service there.
type schemaRoot struct{ r *root }

type (
	queryResolver         struct{ *root }
	mutationResolver      struct{ *root }
	subscriptionResolver  struct{ *root }
	tenantResolver        struct{ *root }
	connectionResolver    struct{ *root }
	snapshotResolver      struct{ *root }
	foreignKeyResolver    struct{ *root }
	pullPlanResolver      struct{ *root }
	schemaVersionResolver struct{ *root }
	schemaChangeResolver  struct{ *root }
	impactResolver        struct{ *root }
	biSourceResolver      struct{ *root }

	tableResolver   struct{ assetResolver[*catalog.Table] }
	fieldResolver   struct{ assetResolver[*catalog.Field] }
	mappingResolver struct {
		assetResolver[*catalog.Mapping]
	}
	jobResolver       struct{ assetResolver[*lineage.Job] }
	dashboardResolver struct {
		biAssetResolver[*bi.Dashboard]
	}
	chartResolver struct{ biAssetResolver[*bi.Chart] }
)

func (s schemaRoot) Query() graph.QueryResolver                 { return queryResolver{s.r} }
func (s schemaRoot) Mutation() graph.MutationResolver           { return mutationResolver{s.r} }
func (s schemaRoot) Subscription() graph.SubscriptionResolver   { return subscriptionResolver{s.r} }
func (s schemaRoot) Tenant() graph.TenantResolver               { return tenantResolver{s.r} }
func (s schemaRoot) Connection() graph.ConnectionResolver       { return connectionResolver{s.r} }
func (s schemaRoot) Snapshot() graph.SnapshotResolver           { return snapshotResolver{s.r} }
func (s schemaRoot) ForeignKey() graph.ForeignKeyResolver       { return foreignKeyResolver{s.r} }
func (s schemaRoot) PullPlan() graph.PullPlanResolver           { return pullPlanResolver{s.r} }
func (s schemaRoot) SchemaVersion() graph.SchemaVersionResolver { return schemaVersionResolver{s.r} }
func (s schemaRoot) SchemaChange() graph.SchemaChangeResolver   { return schemaChangeResolver{s.r} }
func (s schemaRoot) Impact() graph.ImpactResolver               { return impactResolver{s.r} }
func (s schemaRoot) BiSource() graph.BiSourceResolver           { return biSourceResolver{s.r} }

func (s schemaRoot) Table() graph.TableResolver {
	return tableResolver{assetResolver[*catalog.Table]{s.r}}
}
func (s schemaRoot) Field() graph.FieldResolver {
	return fieldResolver{assetResolver[*catalog.Field]{s.r}}
}
func (s schemaRoot) Mapping() graph.MappingResolver {
	return mappingResolver{assetResolver[*catalog.Mapping]{s.r}}
}
func (s schemaRoot) Job() graph.JobResolver { return jobResolver{assetResolver[*lineage.Job]{s.r}} }
func (s schemaRoot) Dashboard() graph.DashboardResolver {
	return dashboardResolver{biAssets[*bi.Dashboard](s.r)}
}
func (s schemaRoot) Chart() graph.ChartResolver {
	return chartResolver{biAssets[*bi.Chart](s.r)}
}
func (s schemaRoot) BiQuery() graph.BiQueryResolver { return biAssets[*bi.Query](s.r) }
func (s schemaRoot) BiDataset() graph.BiDatasetResolver {
	return biAssets[*bi.Dataset](s.r)
}
func (s schemaRoot) Statement() graph.StatementResolver {
	return statementResolver{assetResolver[*querylog.Statement]{s.r}}
}
func (s schemaRoot) Routine() graph.RoutineResolver { return assetResolver[*catalog.Routine]{s.r} }
func (s schemaRoot) Trigger() graph.TriggerResolver { return assetResolver[*catalog.Trigger]{s.r} }
func (s schemaRoot) Policy() graph.PolicyResolver   { return assetResolver[*catalog.Policy]{s.r} }
