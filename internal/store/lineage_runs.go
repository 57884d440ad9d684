package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/events"
	"github.com/schemagate/schemagate/internal/lineage/producers"
)

func scanStoredRun(rows *sql.Rows) (r events.StoredRun, err error) {
	err = rows.Scan(&r.ID, &r.RunID, &r.Body)
	return r, err
}

// RunsByID implements [events.Store].
func (s *Store) RunsByID(ctx context.Context, tenantID string, ids []string, maxBytes int) ([]events.StoredRun, error) {
	return queryByIDs(ctx, s, scanStoredRun, func(r events.StoredRun) []byte { return r.Body },
		`select id, run_id, body from lineage_runs where tenant_id = $1 and `, tenantID, ids, maxBytes)
}

// RunsOfJob implements [events.Store].
func (s *Store) RunsOfJob(ctx context.Context, tenantID, job, after string, limit int) ([]events.StoredRun, error) {
	return queryAll(ctx, s, scanStoredRun, `select id, run_id, substr(body, 1, 200) from lineage_runs
		where tenant_id = $1 and job = $2
		and ($3 = '' or (began_at, run_id) < (select began_at, run_id from lineage_runs where tenant_id = $1 and job = $2 and run_id = $3 limit 1))
		order by began_at desc, run_id desc limit $4`, tenantID, job, after, limit)
}

// PutRuns implements [events.Store].
func (s *Store) PutRuns(ctx context.Context, tenantID string, runs []events.StoredRun) error {
	rows, ids, size := make([][]any, len(runs)), make([]string, len(runs)), int64(0)
	for i, r := range runs {
		rows[i] = []any{tenantID, r.ID, r.Job, r.Namespace, r.RunID, r.BeganAt.UnixMicro(), r.ReceivedAt.UnixMicro(), string(r.Body)}
		ids[i], size = r.ID, size+runSize(&r)
	}
	if err := s.recount(ctx, runTally, tenantID, ids, size); err != nil {
		return err
	}
	return s.insertAll(ctx, `insert into lineage_runs (tenant_id, id, job, namespace, run_id, began_at, received_at, body)`,
		`on conflict (tenant_id, id) do update set began_at = excluded.began_at, received_at = excluded.received_at, body = excluded.body`, rows)
}

// CountRuns implements [producers.Store].
func (s *Store) CountRuns(ctx context.Context, tenantID, namespace string, from, to time.Time) (int, error) {
	return queryOne(ctx, s, scanValue[int], `select count(distinct run_id) from lineage_runs
		where tenant_id = $1 and namespace = $2 and began_at >= $3 and began_at < $4`, tenantID, namespace, from.UnixMicro(), to.UnixMicro())
}

// DeleteRuns implements [events.Store].
func (s *Store) DeleteRuns(ctx context.Context, tenantID string, before time.Time) error {
	return s.deleteRunsWhere(ctx, tenantID, `received_at < $2`, before.UnixMicro())
}

// DeleteRunsOfJob implements [events.Store].
func (s *Store) DeleteRunsOfJob(ctx context.Context, tenantID, job string) error {
	return s.deleteRunsWhere(ctx, tenantID, `job = $2`, job)
}

// PutRunCount implements [producers.Store].
func (s *Store) PutRunCount(ctx context.Context, tenantID string, c producers.ReportedCount) error {
	return s.exec(ctx, `insert into run_counts (tenant_id, namespace, from_time, to_time, expected, received_at) values ($1, $2, $3, $4, $5, $6)
		on conflict (tenant_id, namespace) do update set from_time = $3, to_time = $4, expected = $5, received_at = $6`,
		tenantID, c.Namespace, c.From.UnixMicro(), c.To.UnixMicro(), c.Expected, asMicros{&c.ReceivedAt})
}

// RunCounts implements [producers.Store].
func (s *Store) RunCounts(ctx context.Context, tenantID string) ([]producers.ReportedCount, error) {
	return queryAll(ctx, s, func(rows *sql.Rows) (c producers.ReportedCount, err error) {
		err = rows.Scan(&c.Namespace, asMicros{&c.From}, asMicros{&c.To}, &c.Expected, asMicros{&c.ReceivedAt})
		return c, err
	}, `select namespace, from_time, to_time, expected, received_at from run_counts where tenant_id = $1 order by namespace`, tenantID)
}

// DeleteRunCount implements [producers.Store].
func (s *Store) DeleteRunCount(ctx context.Context, tenantID, namespace string) error {
	return s.exec(ctx, `delete from run_counts where tenant_id = $1 and namespace = $2`, tenantID, namespace)
}

// Producers implements [producers.Store].
func (s *Store) Producers(ctx context.Context, tenantID string) ([]producers.StoredProducer, error) {
	return queryAll(ctx, s, func(rows *sql.Rows) (p producers.StoredProducer, err error) {
		err = rows.Scan(&p.ID, asMicros{&p.CreatedAt}, asMicros{&p.HeardAt}, asJSON{&p.Producer}, &p.SealedPassword)
		return p, err
	}, `select id, created_at, heard_at, settings, sealed from producers where tenant_id = $1 order by namespace`, tenantID)
}

// ReplaceProducers implements [producers.Store].
func (s *Store) ReplaceProducers(ctx context.Context, tenantID string, declared []producers.StoredProducer) error {
	if err := s.exec(ctx, `delete from producers where tenant_id = $1`, tenantID); err != nil {
		return err
	}
	rows := make([][]any, len(declared))
	for i, p := range declared {
		rows[i] = []any{tenantID, p.ID, p.Namespace, asMicros{&p.CreatedAt}, asMicros{&p.HeardAt}, asJSON{p.Producer}, p.SealedPassword}
	}
	return s.insertAll(ctx, `insert into producers (tenant_id, id, namespace, created_at, heard_at, settings, sealed)`, "", rows)
}

// HearProducers implements [events.Store].
func (s *Store) HearProducers(ctx context.Context, tenantID string, namespaces []string, at time.Time) error {
	return eachChunk(namespaces, []any{tenantID, at.UnixMicro()}, func(list string, args []any) error {
		return s.exec(ctx, `update producers set heard_at = $2 where tenant_id = $1 and namespace in `+list, args...)
	})
}
