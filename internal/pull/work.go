package pull

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
)

const runTimeout = time.Hour

var errLeaseLost = errors.New("the run's lease is lost")

type runJob struct {
	TenantID string `json:"tenantId"`
	RunID    string `json:"runId"`
	Lease    string `json:"lease"`
}

func (runJob) Kind() string { return "pull" }

// work makes one attempt at a run. If it cannot store the outcome, the lease runs out and the run is made again.
func (s *Service) work(ctx context.Context, job *river.Job[runJob]) error {
	run, err := s.store.PullRun(ctx, job.Args.TenantID, job.Args.RunID)
	if err != nil || run == nil || run.Lease != job.Args.Lease {
		return err
	}
	leased, stop := context.WithCancel(auth.With(ctx, auth.System("scheduler")))
	var progress schedule.Progress
	var upkeep sync.WaitGroup
	upkeep.Go(func() {
		s.keepLease(leased, run)
		stop()
	})
	upkeep.Go(func() { s.publishProgress(leased, run, &progress) })
	status, message, err := s.perform(progress.Follow(leased), run)
	if fault.Is(err, fault.Conflict) {
		status, message, err = s.perform(progress.Follow(leased), run) // An edit during the read is no cause for an alert.
	}
	interrupted := err != nil && leased.Err() != nil
	stop()
	upkeep.Wait()

	ctx = context.WithoutCancel(ctx)
	if interrupted {
		_, err := s.store.RenewPullLease(ctx, run, time.Now()) // Nobody need wait for it to run out.
		return err
	}
	if err != nil {
		status, message = Failed, fault.Public(err).Message
		s.logger.Warn("a pull failed", "tenant", run.TenantID, "kind", run.Kind, "task", run.TaskID, "error", err)
	}
	return s.finish(ctx, run, status, message)
}

// keepLease returns when the context ends, or once another attempt may have begun.
func (s *Service) keepLease(ctx context.Context, run *Run) {
	for until := run.LeaseUntil; sleep(ctx, min(s.lease/4, time.Until(until)/2)); {
		next := time.Now().Add(s.lease)
		attempt, cancel := context.WithTimeout(ctx, s.lease/4)
		held, err := s.store.RenewPullLease(attempt, run, next)
		cancel()
		if held {
			until = next
		} else if err == nil || time.Until(until) < s.lease/10 {
			return
		}
	}
}

// publishProgress returns when the context ends. A quick run is over before its first write.
func (s *Service) publishProgress(ctx context.Context, run *Run, progress *schedule.Progress) {
	for published := ""; sleep(ctx, time.Second); {
		if latest := progress.Latest(); latest != published && s.store.PutPullProgress(ctx, run, latest) == nil {
			published = latest
		}
	}
}

func (s *Service) perform(ctx context.Context, run *Run) (status Status, message string, err error) {
	defer func() {
		// The panic's value may hold what a source sent, so only its type is logged.
		if value := recover(); value != nil {
			err = fmt.Errorf("panic of type %T: %s", value, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	task, err := s.declared(ctx, run.TaskKey)
	if err != nil {
		return "", "", err
	}
	if task == nil || !run.Requested && !task.Plan.Scheduled() {
		return withdrawn, "the source, or its schedule, was removed as this pull was about to begin", nil
	}
	pull := task.Run
	if run.Confirmed {
		pull = task.Confirm
	}
	result, err := pull(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fault.New(fault.LimitExceeded, "the pull took over an hour; narrow the source with include or exclude")
	}
	return statusOf(result), result.Message, err
}

// withdrawn is shown as Failed, but says nothing of the source and raises no alert.
const withdrawn Status = "WITHDRAWN"

func (s *Service) finish(ctx context.Context, attempt *Run, status Status, message string) error {
	const maxMessage = 2000
	message = strings.ReplaceAll(strings.ToValidUTF8(message[:min(len(message), maxMessage)], ""), "\x00", "")
	var run *Run
	err := s.store.Scheduling(ctx, func(ctx context.Context) (err error) {
		run, err = s.store.PullRun(ctx, attempt.TenantID, attempt.ID)
		if err != nil {
			return err
		}
		task, err := s.store.PullTask(ctx, attempt.TaskKey)
		if err != nil {
			return err
		}
		if run == nil || task == nil || run.Lease != attempt.Lease {
			return errLeaseLost
		}
		if status == withdrawn {
			run.end(Failed, message, s.now())
			task.Plan = nil
			task.runAfter(run.EndedAt)
		} else {
			run.end(status, message, s.now())
			task.conclude(run)
		}
		return s.save(ctx, task, run)
	})
	signal(s.dispatchNow)
	if errors.Is(err, errLeaseLost) {
		return nil
	} else if err != nil {
		return err
	}
	if status == withdrawn {
		s.Wake()
	}
	if s.options.OnRun != nil {
		s.options.OnRun(run.Kind, run.Status)
	}
	close(*s.runEnded.Swap(new(make(chan struct{}))))
	return nil
}

type choresJob struct{}

func (choresJob) Kind() string { return "chores" }

// hourlyChores is unique within its hour, so that restarts and new leaders do not repeat it.
func hourlyChores() *river.PeriodicJob {
	return river.NewPeriodicJob(river.PeriodicInterval(time.Hour), func() (river.JobArgs, *river.InsertOpts) {
		return choresJob{}, &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByPeriod: time.Hour}}
	}, &river.PeriodicJobOpts{RunOnStart: true})
}

func (s *Service) doChores(ctx context.Context, _ *river.Job[choresJob]) error {
	for _, chore := range s.options.Chores {
		if err := chore(ctx); err != nil && ctx.Err() == nil {
			s.logger.Error("an hourly chore failed", "error", err)
		}
	}
	return nil
}
