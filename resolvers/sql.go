package resolvers

import (
	"context"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/joinpath"
	"github.com/schemagate/schemagate/internal/sqlcheck"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/sources"
)

func (r connectionResolver) CheckSQL(ctx context.Context, c *catalog.Connection, sql string, policy sources.CachePolicy) (*sqlcheck.Result, error) {
	return as(ctx, r.root, asReader, func(reader usecase.Reader) (*sqlcheck.Result, error) { return reader.CheckSQL(ctx, c, policy, sql) })
}

func (r snapshotResolver) JoinPaths(ctx context.Context, snapshot *catalog.Snapshot, tables []string) ([]*joinpath.Path, error) {
	return as(ctx, r.root, asReader, func(reader usecase.Reader) ([]*joinpath.Path, error) { return reader.JoinPaths(snapshot, tables) })
}

func (snapshotResolver) SimilarTables(ctx context.Context, snapshot *catalog.Snapshot, name string) ([]string, error) {
	if bill := stateOf(ctx).bill; !bill.Pay(len(snapshot.Tables()), 0) {
		return nil, bill.Err()
	}
	return snapshot.SuggestTables(name), nil
}
