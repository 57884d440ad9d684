package pull

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
)

// Store keeps tasks, runs and what pulls leave beside the catalog. A lookup returns the zero value
// for what is not there.
type Store interface {
	auth.Auditor
	// OpenQueue brings River's tables up to date, once however many replicas start together.
	OpenQueue(ctx context.Context, config *river.Config) (Queue, error)
	// Scheduling runs change in a transaction that no other of its kind overlaps, on any replica.
	// Tasks and runs are written only inside it, leases and progress aside.
	Scheduling(ctx context.Context, change func(context.Context) error) error

	PullTask(ctx context.Context, key TaskKey) (*TaskState, error)
	PullTasks(ctx context.Context, tenantID string) ([]*TaskState, error)
	// TroubledPullTasks are those that are Failed or Held.
	TroubledPullTasks(ctx context.Context, tenantID string) ([]*TaskState, error)
	PutPullTask(ctx context.Context, task *TaskState) error
	// DeletePullTask also deletes its runs.
	DeletePullTask(ctx context.Context, key TaskKey) error

	PullRun(ctx context.Context, tenantID, id string) (*Run, error)
	// PullRuns is newest first. With after, it lists those that follow the run of that id.
	PullRuns(ctx context.Context, key TaskKey, after string, limit int) ([]*Run, error)
	PutPullRun(ctx context.Context, run *Run) error
	TrimPullRuns(ctx context.Context, key TaskKey, keep int) error
	// RenewPullLease is false where the run no longer has this Lease.
	RenewPullLease(ctx context.Context, run *Run, until time.Time) (bool, error)
	// PutPullProgress sets the message of a run that still has this Lease.
	PutPullProgress(ctx context.Context, run *Run, message string) error

	// The caps span tenants, and so do these three. A task is pending once its Slot has come, and
	// while it has an open run: one that has not ended. Open runs come oldest first.
	AnyPullPending(ctx context.Context, now time.Time) (bool, error)
	PendingPullTasks(ctx context.Context, now time.Time) ([]*TaskState, error)
	OpenPullRuns(ctx context.Context) ([]*Run, error)

	Bookmark(ctx context.Context, connection *catalog.Connection) (Bookmark, error)
	PutBookmark(ctx context.Context, connection *catalog.Connection, bookmark Bookmark) error
	// AccountList is nil where the list was read from another target.
	AccountList(ctx context.Context, connection *catalog.Connection, target string) ([]byte, error)
	PutAccountList(ctx context.Context, connection *catalog.Connection, target string, content []byte) error
}

// Queue is a River client, whatever its driver. Insert joins the transaction of its context.
type Queue interface {
	Start(ctx context.Context) error
	Stop(ctx context.Context) error
	Insert(ctx context.Context, args river.JobArgs, opts *river.InsertOpts) (*rivertype.JobInsertResult, error)
}
