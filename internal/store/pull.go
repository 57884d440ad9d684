package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/schemagate/schemagate/internal/pull"
)

const (
	selectTasks = `select tenant_id, kind, task_id, slot_at, status, body from pull_tasks `
	selectRuns  = `select tenant_id, kind, task_id, id, status, requested, confirmed, queued_at, started_at, ended_at, message, lease, lease_until from pull_runs `
	ofTask      = `where tenant_id = $1 and kind = $2 and task_id = $3 `
)

func scanTask(rows *sql.Rows) (*pull.TaskState, error) {
	t := &pull.TaskState{}
	return t, rows.Scan(&t.TenantID, &t.Kind, &t.TaskID, asMicros{&t.Slot}, &t.Status, asJSON{t})
}

func scanPullRun(rows *sql.Rows) (*pull.Run, error) {
	r := &pull.Run{}
	return r, rows.Scan(&r.TenantID, &r.Kind, &r.TaskID, &r.ID, &r.Status, &r.Requested, &r.Confirmed,
		asMicros{&r.QueuedAt}, asMicros{&r.StartedAt}, asMicros{&r.EndedAt}, &r.Message, &r.Lease, asMicros{&r.LeaseUntil})
}

// PullTask implements [pull.Store].
func (s *Store) PullTask(ctx context.Context, key pull.TaskKey) (*pull.TaskState, error) {
	return queryOne(ctx, s, scanTask, selectTasks+ofTask, key.TenantID, key.Kind, key.TaskID)
}

// PullTasks implements [pull.Store].
func (s *Store) PullTasks(ctx context.Context, tenantID string) ([]*pull.TaskState, error) {
	return queryAll(ctx, s, scanTask, selectTasks+`where tenant_id = $1`, tenantID)
}

// TroubledPullTasks implements [pull.Store].
func (s *Store) TroubledPullTasks(ctx context.Context, tenantID string) ([]*pull.TaskState, error) {
	return queryAll(ctx, s, scanTask, selectTasks+`where tenant_id = $1 and status in ($2, $3)`, tenantID, pull.Failed, pull.Held)
}

// PendingPullTasks implements [pull.Store].
func (s *Store) PendingPullTasks(ctx context.Context, now time.Time) ([]*pull.TaskState, error) {
	return queryAll(ctx, s, scanTask, selectTasks+`where slot_at <= $1 union `+
		selectTasks+`where (tenant_id, kind, task_id) in (select tenant_id, kind, task_id from pull_runs where ended_at is null)`, asMicros{&now})
}

// AnyPullPending implements [pull.Store].
func (s *Store) AnyPullPending(ctx context.Context, now time.Time) (bool, error) {
	return queryOne(ctx, s, scanValue[bool],
		`select exists (select 1 from pull_tasks where slot_at <= $1) or exists (select 1 from pull_runs where ended_at is null)`, asMicros{&now})
}

// PutPullTask implements [pull.Store].
func (s *Store) PutPullTask(ctx context.Context, t *pull.TaskState) error {
	return s.exec(ctx, `insert into pull_tasks (tenant_id, kind, task_id, slot_at, status, body) values ($1, $2, $3, $4, $5, $6)
		on conflict (tenant_id, kind, task_id) do update set slot_at = $4, status = $5, body = $6`,
		t.TenantID, t.Kind, t.TaskID, asMicros{&t.Slot}, t.Status, asJSON{t})
}

// DeletePullTask implements [pull.Store].
func (s *Store) DeletePullTask(ctx context.Context, key pull.TaskKey) error {
	return s.exec(ctx, `delete from pull_tasks `+ofTask, key.TenantID, key.Kind, key.TaskID)
}

// PullRun implements [pull.Store].
func (s *Store) PullRun(ctx context.Context, tenantID, id string) (*pull.Run, error) {
	return queryOne(ctx, s, scanPullRun, selectRuns+`where tenant_id = $1 and id = $2`, tenantID, id)
}

// PullRuns implements [pull.Store].
func (s *Store) PullRuns(ctx context.Context, key pull.TaskKey, after string, limit int) ([]*pull.Run, error) {
	return queryAll(ctx, s, scanPullRun, selectRuns+ofTask+`and ($4 = '' or number < (select number from pull_runs `+ofTask+`and id = $4))
		order by number desc limit $5`, key.TenantID, key.Kind, key.TaskID, after, limit)
}

// OpenPullRuns implements [pull.Store].
func (s *Store) OpenPullRuns(ctx context.Context) ([]*pull.Run, error) {
	return queryAll(ctx, s, scanPullRun, selectRuns+`where ended_at is null order by queued_at`)
}

// PutPullRun implements [pull.Store].
func (s *Store) PutPullRun(ctx context.Context, r *pull.Run) error {
	return s.exec(ctx, `insert into pull_runs (tenant_id, kind, task_id, number, id, status, requested, confirmed, queued_at, started_at, ended_at, message, lease, lease_until)
		values ($1, $2, $3, (select coalesce(max(number), 0) + 1 from pull_runs `+ofTask+`), $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		on conflict (id) do update set status = $5, confirmed = $7, started_at = $9, ended_at = $10, message = $11, lease = $12, lease_until = $13`,
		r.TenantID, r.Kind, r.TaskID, r.ID, r.Status, r.Requested, r.Confirmed,
		asMicros{&r.QueuedAt}, asMicros{&r.StartedAt}, asMicros{&r.EndedAt}, r.Message, r.Lease, asMicros{&r.LeaseUntil})
}

// TrimPullRuns implements [pull.Store].
func (s *Store) TrimPullRuns(ctx context.Context, key pull.TaskKey, keep int) error {
	return s.exec(ctx, `delete from pull_runs `+ofTask+`and ended_at is not null and number <= (select max(number) from pull_runs `+ofTask+`) - $4`,
		key.TenantID, key.Kind, key.TaskID, keep)
}

// PutPullProgress implements [pull.Store].
func (s *Store) PutPullProgress(ctx context.Context, r *pull.Run, message string) error {
	return s.exec(ctx, `update pull_runs set message = $4 where tenant_id = $1 and id = $2 and lease = $3`, r.TenantID, r.ID, r.Lease, message)
}

// RenewPullLease implements [pull.Store].
func (s *Store) RenewPullLease(ctx context.Context, r *pull.Run, until time.Time) (bool, error) {
	renewed, err := s.execCounting(ctx, `update pull_runs set lease_until = $4 where tenant_id = $1 and id = $2 and lease = $3`, r.TenantID, r.ID, r.Lease, asMicros{&until})
	return renewed > 0, err
}
