package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/fault"
)

// A store that hangs costs a caller no more than these.
const (
	statementTimeout   = 10 * time.Second
	transactionTimeout = time.Minute
)

type transactionKey struct{}

func transactionOf(ctx context.Context) *sql.Tx {
	tx, _ := ctx.Value(transactionKey{}).(*sql.Tx)
	return tx
}

// Atomically runs change in a transaction, which every call made with its context joins.
// Inside another, it is part of that one. Keep slow work out of it: on SQLite it blocks all writers.
func (s *Store) Atomically(caller context.Context, change func(context.Context) error) error {
	if transactionOf(caller) != nil {
		return change(caller)
	}
	ctx, cancel := context.WithTimeout(caller, transactionTimeout)
	defer cancel()
	// Beginning and ending take no context of their own, and get the time of one statement each.
	tooSlow := time.AfterFunc(statementTimeout, cancel)
	defer tooSlow.Stop()
	// Background work has no tenant. It has its own bounds, and never waits here.
	if tenantID := auth.From(ctx).TenantID; tenantID != "" {
		leave, err := s.transactions.Enter(ctx, tenantID)
		if err != nil {
			return s.explain(caller, err)
		}
		defer leave()
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return s.explain(caller, err)
	}
	defer func() { _ = tx.Rollback() }()
	tooSlow.Stop()
	err = change(context.WithValue(ctx, transactionKey{}, tx))
	if tooSlow.Reset(statementTimeout); err != nil {
		return err
	}
	return s.explain(caller, tx.Commit())
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.execCounting(ctx, query, args...)
	return err
}

// execCounting returns the number of rows affected.
func (s *Store) execCounting(caller context.Context, query string, args ...any) (int64, error) {
	ctx, cancel := context.WithTimeout(caller, statementTimeout)
	defer cancel()
	execute := s.writer.ExecContext
	if tx := transactionOf(ctx); tx != nil {
		execute = tx.ExecContext
	}
	result, err := execute(ctx, query, args...)
	if err != nil {
		return 0, s.explain(caller, err)
	}
	return result.RowsAffected()
}

// insertAll runs `insert` with a VALUES list for each batch of rows, then `conflict`, which may be empty.
func (s *Store) insertAll(ctx context.Context, insert, conflict string, rows [][]any) error {
	// SQLite's driver looks each numbered parameter up by a scan, so long statements get slow.
	const parametersPerStatement = 250
	if len(rows) == 0 {
		return nil
	}
	width := len(rows[0])
	statementFor := func(count int) string {
		tuples := make([]string, count)
		for i := range tuples {
			tuples[i] = placeholders(i*width, width)
		}
		return insert + " values " + strings.Join(tuples, ",") + " " + conflict
	}
	perStatement := parametersPerStatement/width + 1
	// SQLite takes as long to prepare one as to run it. pgx prepares and caches by itself.
	if tx := transactionOf(ctx); tx != nil && s.pool == nil && len(rows) >= 2*perStatement {
		statement, err := tx.PrepareContext(ctx, statementFor(perStatement))
		if err != nil {
			return s.explain(ctx, err)
		}
		defer statement.Close()
		for ; len(rows) >= perStatement; rows = rows[perStatement:] {
			if err := s.execPrepared(ctx, statement, slices.Concat(rows[:perStatement]...)); err != nil {
				return err
			}
		}
	}
	for batch := range slices.Chunk(rows, perStatement) {
		if err := s.exec(ctx, statementFor(len(batch)), slices.Concat(batch...)...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) execPrepared(caller context.Context, statement *sql.Stmt, args []any) error {
	ctx, cancel := context.WithTimeout(caller, statementTimeout)
	defer cancel()
	_, err := statement.ExecContext(ctx, args...)
	return s.explain(caller, err)
}

// placeholders is a list such as ($3,$4), of parameters that come after some others.
func placeholders(after, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf("$%d", after+i+1)
	}
	return "(" + strings.Join(list, ",") + ")"
}

// eachChunk calls use for a few keys at a time, with their list for IN and the arguments: first, then those keys.
func eachChunk(keys []string, first []any, use func(list string, args []any) error) error {
	for chunk := range slices.Chunk(keys, 200) {
		args := slices.Clone(first)
		for _, key := range chunk {
			args = append(args, key)
		}
		if err := use(placeholders(len(first), len(chunk)), args); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) rows(ctx context.Context, query string, args []any) (*sql.Rows, error) {
	if tx := transactionOf(ctx); tx != nil {
		return tx.QueryContext(ctx, query, args...)
	}
	if s.pool != nil {
		return s.reader.QueryContext(ctx, query, args...) // pgx prepares and caches by itself.
	}
	statement, known := s.statements.Load(query)
	if !known {
		prepared, err := s.reader.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if statement, known = s.statements.LoadOrStore(query, prepared); known {
			_ = prepared.Close()
		}
	}
	return statement.(*sql.Stmt).QueryContext(ctx, args...)
}

// queryEach calls visit for each row. Outside a transaction the query can only read.
func (s *Store) queryEach(caller context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
	ctx, cancel := context.WithTimeout(caller, statementTimeout)
	defer cancel()
	rows, err := s.rows(ctx, query, args)
	if err != nil {
		return s.explain(caller, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return s.explain(caller, err)
		}
	}
	return s.explain(caller, rows.Err())
}

func queryAll[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := s.queryEach(ctx, func(rows *sql.Rows) error {
		value, err := scan(rows)
		all = append(all, value)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// queryOne returns the zero value where there is no row.
func queryOne[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) (one T, err error) {
	all, err := queryAll(ctx, s, scan, query, args...)
	if len(all) > 0 {
		one = all[0]
	}
	return one, err
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// conditions builds a WHERE clause from the parts of a filter that are set.
type conditions struct {
	clauses []string
	args    []any
}

// add takes a clause with one ? for the value.
func (c *conditions) add(when bool, clause string, value any) {
	if when {
		c.args = append(c.args, value)
		c.clauses = append(c.clauses, strings.Replace(clause, "?", fmt.Sprintf("$%d", len(c.args)), 1))
	}
}

// where takes 0 for no limit.
func (c *conditions) where(order string, limit int) string {
	text := " where " + strings.Join(c.clauses, " and ") + " order by " + order
	if limit > 0 {
		c.args = append(c.args, limit)
		text += fmt.Sprintf(" limit $%d", len(c.args))
	}
	return text
}

// explain turns an outage into a fault that tells callers to retry, and logs its cause.
func (s *Store) explain(caller context.Context, err error) error {
	if err == nil || errors.Is(caller.Err(), context.Canceled) {
		return err
	}
	if isReadOnly(err) {
		s.awaitWrites(err)
		return ErrReadOnly
	}
	const undefinedTable = "42P01"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == undefinedTable {
		s.logger.ErrorContext(caller, "the store lacks a table", "error", err)
		return fault.New(fault.Unavailable, "the gateway's store lacks a table: it is being restored, or is of an older release and needs a restart")
	}
	if !isOutage(err) {
		return fmt.Errorf("store: %w", err)
	}
	s.logger.ErrorContext(caller, "the store is unavailable", "error", err)
	// A server that ends one session this way is restarting, and each pooled one would fail a caller in turn.
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && strings.HasPrefix(failure.Code, "57P") {
		s.pool.Reset()
	}
	return fault.New(fault.Unavailable, "the gateway's store is out of reach or full; try again")
}

func isOutage(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff {
		case sqlitecodes.SQLITE_FULL, sqlitecodes.SQLITE_IOERR, sqlitecodes.SQLITE_BUSY, sqlitecodes.SQLITE_CANTOPEN, sqlitecodes.SQLITE_INTERRUPT:
			return true
		}
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes for connections, rollbacks, resources and operator intervention.
		return strings.Contains("08 40 53 57", failure.Code[:2])
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, context.Canceled) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, sql.ErrTxDone)
}
