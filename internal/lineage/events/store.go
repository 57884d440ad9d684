package events

import (
	"context"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/journal"
)

// Store keeps runs, and finds the records that events change.
type Store interface {
	journal.Store
	// Audited is Atomically, with an entry in the audit log.
	Audited(ctx context.Context, tenantID, action, subject string, change func(context.Context) error) error

	// LineageRecords fails with ErrTooLarge where the bodies come to more than maxBytes. So does RunsByID.
	LineageRecords(ctx context.Context, tenantID string, ids []string, maxBytes int) ([]journal.Record, error)
	// LineageOfJob lists the ids of a job's records, and LineageBetween those with a position in a closed range.
	LineageOfJob(ctx context.Context, tenantID, job string) ([]string, error)
	LineageBetween(ctx context.Context, tenantID, job string, from, to []byte) ([]string, error)

	PutRuns(ctx context.Context, tenantID string, runs []StoredRun) error
	RunsByID(ctx context.Context, tenantID string, ids []string, maxBytes int) ([]StoredRun, error)
	// RunsOfJob lists the newest first, each with only the start of its body.
	RunsOfJob(ctx context.Context, tenantID, job, after string, limit int) ([]StoredRun, error)
	// DeleteRuns deletes those that were received before a time.
	DeleteRuns(ctx context.Context, tenantID string, before time.Time) error
	DeleteRunsOfJob(ctx context.Context, tenantID, job string) error
	HearProducers(ctx context.Context, tenantID string, namespaces []string, at time.Time) error
}

// StoredRun is what has been received of one run. Lookups fill in ID, RunID and Body.
type StoredRun struct {
	ID, RunID      string
	Job, Namespace string
	BeganAt        time.Time
	ReceivedAt     time.Time
	Body           []byte
}
