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
	Plan      *Plan
	CreatedAt time.Time
	// Run's error is shown through fault.Public.
	Run func(ctx context.Context) (Result, error)
}

// Result is what a task that did not fail came to.
type Result struct {
	Changed bool
	Message string
}

// Tasks lists some of a tenant's tasks as they are now.
type Tasks func(ctx context.Context, tenantID string) ([]Task, error)
