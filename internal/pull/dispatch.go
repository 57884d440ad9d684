package pull

import (
	"context"
	"time"

	"github.com/schemagate/schemagate/internal/auth"
)

// maxInterruptions ends the cycle of a pull that itself brings the process down.
const maxInterruptions = 3

// dispatch starts the runs whose turn it is. Each is marked as started and queued in one transaction.
func (s *Service) dispatch(ctx context.Context) error {
	if pending, err := s.store.AnyPullPending(ctx, s.now()); err != nil || !pending {
		return err
	}
	return s.store.Scheduling(ctx, func(ctx context.Context) error {
		now := s.now()
		entries, err := s.survey(ctx, now)
		if err != nil {
			return err
		}
		for _, entry := range admit(entries, s.caps(), now) {
			run := entry.queued
			if run == nil {
				run = &Run{TaskKey: entry.TaskKey, ID: auth.NewID(), QueuedAt: now}
			}
			run.Status, run.StartedAt, run.Lease, run.LeaseUntil = Running, now, auth.NewID(), time.Now().Add(s.lease)
			if err := s.store.PutPullRun(ctx, run); err != nil {
				return err
			}
			if _, err := s.queue.Insert(ctx, runJob{TenantID: run.TenantID, RunID: run.ID, Lease: run.Lease}, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) caps() caps {
	limits := caps{overall: s.options.Concurrency, perHost: s.options.PerHost}
	if s.severalTenants.Load() {
		limits.reserved = max(1, limits.overall/4)
	}
	return limits
}

// survey lists the pending tasks with their open runs. On the way it recovers lost runs, and puts
// off what has missed its window.
func (s *Service) survey(ctx context.Context, now time.Time) ([]*entry, error) {
	tasks, err := s.store.PendingPullTasks(ctx, now)
	if err != nil {
		return nil, err
	}
	runs, err := s.store.OpenPullRuns(ctx)
	if err != nil {
		return nil, err
	}
	entries, byKey := make([]*entry, len(tasks)), make(map[TaskKey]*entry, len(tasks))
	for i, task := range tasks {
		entries[i] = &entry{TaskState: task}
		byKey[task.TaskKey] = entries[i]
	}
	for _, run := range runs {
		entry := byKey[run.TaskKey]
		if run.Status == Running && run.LeaseUntil.Before(time.Now()) {
			if err := s.recoverRun(ctx, entry.TaskState, run); err != nil {
				return nil, err
			}
		}
		if run.Status == Running {
			entry.running, entry.slow = true, now.Sub(run.StartedAt) >= slowAfter
		} else if run.Status == Queued && entry.queued == nil {
			entry.queued = run
		}
	}
	for _, entry := range entries {
		if !entry.running && entry.slotHasCome(now) && entry.Plan.Allowed(now).After(now) {
			entry.runAt(now)
			if err := s.store.PutPullTask(ctx, entry.TaskState); err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}

// recoverRun deals with a run whose worker is gone. One that somebody may be waiting for is queued
// again. A scheduled one ends, and its task is still due.
func (s *Service) recoverRun(ctx context.Context, task *TaskState, run *Run) error {
	task.Interruptions++
	switch {
	case task.Interruptions >= maxInterruptions:
		run.end(Failed, "the gateway stopped during this pull, and during those before it", s.now())
		task.conclude(run)
	case run.Requested:
		run.Status, run.StartedAt, run.Lease, run.Message = Queued, time.Time{}, "", ""
	default:
		run.end(Failed, "the gateway stopped during this pull, which runs again", s.now())
	}
	return s.save(ctx, task, run)
}

func (r *Run) end(status Status, message string, at time.Time) {
	r.Status, r.Message, r.EndedAt, r.Lease = status, message, at, ""
}

func (s *Service) save(ctx context.Context, task *TaskState, run *Run) error {
	if err := s.store.PutPullRun(ctx, run); err != nil {
		return err
	}
	if err := s.store.PutPullTask(ctx, task); err != nil {
		return err
	}
	return s.store.TrimPullRuns(ctx, task.TaskKey, keptRuns)
}
