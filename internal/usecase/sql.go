package usecase

import (
	"context"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/joinpath"
	"github.com/schemagate/schemagate/internal/sqlcheck"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// CheckSQL tells whether the names in a query are a connection's. It is never run, stored or logged.
func (r Reader) CheckSQL(ctx context.Context, c *catalog.Connection, policy sources.CachePolicy, sql string) (result *sqlcheck.Result, err error) {
	if err := sqlcheck.Validate(c.Dialect, sql); err != nil {
		return nil, err
	}
	db, err := Once(&r.loaded, string(policy)+" database", c.ID, func() (sqlcheck.Database, error) { return r.database(ctx, c, policy) })
	if err != nil {
		return nil, err
	}
	// A few readings of the text are in memory at once.
	const readings = 8
	held := len(sql) * sqlflow.BytesPerText * readings
	if r.bill.Pay(len(sql)*sqlCostPerByte+len(db.Snapshot.Tables()), held) {
		r.bill.Compute(func() {
			result = sqlcheck.Check(db, sql, func(work int) bool {
				held += work * sqlflow.BytesPerWork
				return r.bill.Pay(work/sqlWorkPerCost, work*sqlflow.BytesPerWork)
			})
		})
	}
	r.bill.Release(held)
	return result, r.bill.Err()
}

// database shares its baseline with the checks of migrations, and reads no statement log.
func (r Reader) database(ctx context.Context, c *catalog.Connection, policy sources.CachePolicy) (db sqlcheck.Database, err error) {
	var t *check.Target
	if policy == catalog.Stored {
		t, err = r.target(ctx, c, policy)
	} else {
		var source sources.Source
		if source, err = r.source(ctx, c); err == nil {
			t = &check.Target{}
			t.Baseline, _, err = r.services.Baselines.Get(ctx, source, policy, r.bill)
		}
	}
	if err != nil {
		return db, err
	}
	return sqlcheck.Database{Snapshot: t.Baseline.Snapshot, Catalog: t.Baseline.Catalog, Coverage: t.Baseline.Coverage}, nil
}

// JoinPaths lists the shortest ways in which foreign keys join some of a snapshot's tables.
func (r Reader) JoinPaths(snapshot *catalog.Snapshot, tables []string) ([]*joinpath.Path, error) {
	if !r.bill.Pay(len(snapshot.Tables())*min(len(tables), joinpath.MaxTables), len(snapshot.Tables())*catalog.BytesPerTable/8) {
		return nil, r.bill.Err()
	}
	return joinpath.Find(snapshot.Snapshot, tables)
}
