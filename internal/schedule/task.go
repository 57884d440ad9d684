package schedule

import (
	"context"
	"time"
)

// TaskKind tells apart tasks that share a name.
type TaskKind string

// The kinds of task.
const (
	ConnectionTask TaskKind = "connection"
	AccountsTask   TaskKind = "accounts"
	BITask         TaskKind = "BI source"
	RunCountTask   TaskKind = "run count"
)

// Task is something of a tenant's that is pulled, on its plan or on request.
type Task struct {
	Kind TaskKind
	// ID is unique within the tenant and the kind, and is not reused after a deletion.
	ID    string
	Name  string
	Owner string
	// Host is the server that the task loads, for the cap per host.
	Host string
	// Plan is nil for a task that runs only on request.
	Plan *Plan
	// Target is what the task reads: a new one is read at once. Revision changes with every edit.
	Target   string
	Revision int64
	// Scope is how much of the target it reads. A hold says nothing of another scope.
	Scope string
	// FreshAt is when its source was last read. It is zero for a task that never goes stale.
	FreshAt time.Time
	// Run's error is shown through fault.Public.
	Run func(ctx context.Context) (Result, error)
	// Confirm takes the place of Run once an admin has accepted what a held run found.
	Confirm func(ctx context.Context) (Result, error)
	// Moot, if set, reports whether a run that failed or was held is no cause for an alert.
	Moot func(held bool, began time.Time) bool
}

// Result is what a task that did not fail came to.
type Result struct {
	Changed bool
	// Held is set where nothing was recorded, since it needs confirming.
	Held    bool
	Message string
}

// Tasks lists some of a tenant's tasks as they are now.
type Tasks func(ctx context.Context, tenantID string) ([]Task, error)
