package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

var (
	statisticsSQL = load("statistics")
	statementsSQL = load("statements")
)

// Statements reads pg_stat_statements, in whichever schema it is installed.
func (c *conn) Statements(ctx context.Context, limit int) ([]string, error) {
	var schema string
	var seesAll bool
	err := c.begin(ctx, statement{sql: statisticsSQL, each: func(r row) { schema, seesAll = r.text(0), r.flag(1) }}, end)
	switch {
	case err != nil:
		return nil, err
	case schema == "":
		return nil, &sources.Failure{Reason: sources.ReasonOther, Detail: "the extension pg_stat_statements is not installed in this database"}
	case !seesAll:
		// The server would hide everyone else's statements, which looks as if there were none.
		return nil, &sources.Failure{Reason: sources.ReasonPermission, Detail: "the query log needs pg_read_all_stats, and USAGE on the schema of pg_stat_statements"}
	}
	var texts []string
	err = c.begin(ctx, statement{sql: fmt.Sprintf(statementsSQL, schema), args: []any{limit}, each: func(r row) { texts = append(texts, r.text(0)) }}, end)
	if stateOf(err) == notPreloaded {
		return nil, &sources.Failure{Reason: sources.ReasonOther, Detail: "pg_stat_statements is not in shared_preload_libraries"}
	}
	return texts, err
}

// Count binds $1 and $2 as timestamptz, in UTC. The query runs under the account's own search_path.
func (c *conn) Count(ctx context.Context, query string, from, to time.Time) (int64, error) {
	if err := c.send(ctx, append(beginLimited(ctx), statement{sql: "set local time zone 0"})...); err != nil {
		return 0, err
	}
	defer func() { _ = c.send(ctx, end) }()
	args := [][]byte{[]byte(from.UTC().Format(time.RFC3339Nano)), []byte(to.UTC().Format(time.RFC3339Nano))}
	rows := c.session.ExecParams(ctx, query, args, []uint32{pgtype.TimestamptzOID, pgtype.TimestamptzOID}, nil, nil)
	var count flat.Count
	for rows.NextRow() {
		count.Add(rows.Values()...)
	}
	if _, err := rows.Close(); err != nil {
		return 0, err
	}
	return count.Result()
}
