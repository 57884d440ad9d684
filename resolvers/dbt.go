package resolvers

import (
	"context"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/usecase"
)

func (s schemaRoot) Exposure() graph.ExposureResolver { return assetResolver[*dbt.Exposure]{s.r} }

func (r queryResolver) DbtProjects(ctx context.Context) ([]*dbt.Import, error) {
	return as(ctx, r.root, asReader, func(reader usecase.Reader) ([]*dbt.Import, error) { return reader.DBTProjects(ctx) })
}

func (r queryResolver) CheckDbt(ctx context.Context, target graph.DbtTargetInput, waivers []string, connection, namespace, name *string) (*check.Report, error) {
	place := dbt.Place{Connection: valueOr(connection, ""), Namespace: valueOr(namespace, ""), Name: valueOr(name, "")}
	return as(ctx, r.root, asReader, func(reader usecase.Reader) (*check.Report, error) {
		return reader.CheckDBT(ctx, place, target.JSON, waivers)
	})
}

func (r mutationResolver) DeleteDbtProject(ctx context.Context, id string) (bool, error) {
	return as(ctx, r.root, asAdmin, func(admin usecase.Admin) (bool, error) { return done(admin.DeleteDBTProject(ctx, id)) })
}
