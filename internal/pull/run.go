package pull

import (
	"context"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
)

// Status is how far a run has come.
type Status string

// The statuses. A run ends with one of the last four.
const (
	Queued    Status = "QUEUED"
	Running   Status = "RUNNING"
	Changed   Status = "CHANGED"
	Unchanged Status = "UNCHANGED"
	Held      Status = "HELD"
	Failed    Status = "FAILED"
)

func statusOf(result schedule.Result) Status {
	switch {
	case result.Held:
		return Held
	case result.Changed:
		return Changed
	}
	return Unchanged
}

// keptRuns is how many runs of each task are kept.
const keptRuns = 1000

// Run is one pull.
type Run struct {
	TaskKey
	ID                           string
	Status                       Status
	QueuedAt, StartedAt, EndedAt time.Time
	// Message is its progress until it has ended, and then its outcome.
	Message string
	// Requested is set where someone asked for the run, and Confirmed where it may record a mass removal.
	Requested, Confirmed bool
	// Lease names the one attempt that may end the run, which is given up for lost at LeaseUntil.
	Lease      string
	LeaseUntil time.Time
}

// RunNow queues a run that begins after this call, whatever the task's window and `after` say.
// Callers share a run that has not begun yet. With wait, it returns once the run has ended.
func (s *Service) RunNow(ctx context.Context, tenant *catalog.Tenant, kind schedule.TaskKind, name string, wait bool) (run *Run, err error) {
	key, err := s.find(ctx, tenant, kind, name)
	if err != nil {
		return nil, err
	}
	err = s.store.Scheduling(ctx, func(ctx context.Context) error {
		run, err = s.enqueue(ctx, key, false)
		return err
	})
	signal(s.dispatchNow)
	if err != nil || !wait {
		return run, err
	}
	return s.await(ctx, run)
}

// Confirm accepts that the tables of a connection's held pull are gone: it pulls again, records
// what it finds, and returns once that run has ended.
func (s *Service) Confirm(ctx context.Context, tenant *catalog.Tenant, connectionName string) (run *Run, err error) {
	key, err := s.find(ctx, tenant, schedule.ConnectionTask, connectionName)
	if err != nil {
		return nil, err
	}
	task, err := s.declared(ctx, key)
	if err != nil {
		return nil, err
	}
	err = s.store.Scheduling(ctx, func(ctx context.Context) error {
		state, err := s.store.PullTask(ctx, key)
		if err != nil {
			return err
		}
		if task == nil || troubleOf(task, state) == nil || state.Status != Held {
			return fault.New(fault.Conflict, "the last pull of connection %q is not held, so there is nothing to confirm", connectionName)
		}
		return s.store.Audited(ctx, tenant.ID, "pull.confirm", connectionName, func(ctx context.Context) error {
			run, err = s.enqueue(ctx, key, true)
			return err
		})
	})
	signal(s.dispatchNow)
	if err != nil {
		return nil, err
	}
	return s.await(ctx, run)
}

func (s *Service) find(ctx context.Context, tenant *catalog.Tenant, kind schedule.TaskKind, name string) (TaskKey, error) {
	tasks, err := s.sync(ctx, tenant)
	if err != nil {
		return TaskKey{}, err
	}
	i := slices.IndexFunc(tasks, func(t schedule.Task) bool { return t.Kind == kind && t.Name == name })
	if i < 0 {
		return TaskKey{}, fault.New(fault.NotFound, "there is no %s %.120q", kind, name)
	}
	return keyOf(tenant.ID, tasks[i]), nil
}

func (s *Service) enqueue(ctx context.Context, key TaskKey, confirmed bool) (*Run, error) {
	latest, err := s.store.PullRuns(ctx, key, "", 1)
	if err != nil {
		return nil, err
	}
	run := &Run{TaskKey: key, ID: auth.NewID(), Status: Queued, QueuedAt: s.now(), Requested: true}
	if len(latest) > 0 && latest[0].Status == Queued {
		run = latest[0]
	}
	run.Confirmed = run.Confirmed || confirmed
	return run, s.store.PutPullRun(ctx, run)
}

func (s *Service) await(ctx context.Context, queued *Run) (*Run, error) {
	const otherReplicaPoll = 250 * time.Millisecond
	for ticks := time.Tick(otherReplicaPoll); ; {
		ended := *s.runEnded.Load()
		run, err := s.store.PullRun(ctx, queued.TenantID, queued.ID)
		if run == nil && err == nil {
			err = fault.New(fault.NotFound, "the %s was deleted before its pull ended", queued.Kind)
		}
		if err != nil || !run.EndedAt.IsZero() {
			return run, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ended:
		case <-ticks:
		}
	}
}

// Runs lists a task's runs, newest first: all, or those that follow the one whose id is after.
func (s *Service) Runs(ctx context.Context, tenantID string, kind schedule.TaskKind, taskID, after string, limit int) ([]*Run, error) {
	return s.store.PullRuns(ctx, TaskKey{tenantID, kind, taskID}, after, max(limit, 0))
}

// NextRunAt is when a task is next due, or the zero time without a schedule. It lies in the past
// while that run waits for its turn or is under way.
func (s *Service) NextRunAt(ctx context.Context, tenantID string, kind schedule.TaskKind, taskID string) (time.Time, error) {
	// The reply to an edit asks before the scheduler has seen it.
	key := TaskKey{tenantID, kind, taskID}
	declared, err := s.declared(ctx, key)
	if err != nil || declared == nil {
		return time.Time{}, err
	}
	state, err := s.store.PullTask(ctx, key)
	if err != nil {
		return time.Time{}, err
	}
	if state == nil {
		state = &TaskState{TaskKey: key}
	}
	if definition := definitionOf(*declared); !catalog.SameJSON(state.Definition, definition) {
		state.redefine(definition, s.now())
	}
	return state.Due, nil
}
