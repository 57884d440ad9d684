package pull

import (
	"context"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
)

// Trouble is a task's last run, where that failed or is held, and nothing since has made it moot.
type Trouble struct {
	Status    Status
	Message   string
	StartedAt time.Time
}

// troubleOf takes a nil state for a task that has none, and returns nil where all is well.
func troubleOf(task *schedule.Task, state *TaskState) *Trouble {
	if state == nil || state.Status != Failed && state.Status != Held {
		return nil
	}
	if task.Moot != nil && task.Moot(state.Status == Held, state.LastStart) {
		return nil
	}
	return &Trouble{state.Status, state.Message, state.LastStart}
}

// Troubles are those of all the tenant's tasks.
func (s *Service) Troubles(ctx context.Context, view *catalog.View) (map[TaskKey]*Trouble, error) {
	tasks, err := s.tasks(ctx, view.Tenant.ID, view.Connections)
	if err != nil {
		return nil, err
	}
	return s.troublesOf(ctx, view.Tenant.ID, tasks)
}

func (s *Service) troublesOf(ctx context.Context, tenantID string, tasks []schedule.Task) (map[TaskKey]*Trouble, error) {
	states, err := s.store.TroubledPullTasks(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	byKey := make(map[TaskKey]*TaskState, len(states))
	for _, state := range states {
		byKey[state.TaskKey] = state
	}
	troubles := map[TaskKey]*Trouble{}
	for _, task := range tasks {
		key := keyOf(tenantID, task)
		if trouble := troubleOf(&task, byKey[key]); trouble != nil {
			troubles[key] = trouble
		}
	}
	return troubles, nil
}

// Alerts is an [alert.Detector] of stale sources, and of failed and held pulls. A connection's
// subject is its name, and any other's begins with its kind.
func (s *Service) Alerts(ctx context.Context, view *catalog.View, now time.Time) ([]alert.Alert, error) {
	tasks, err := s.tasks(ctx, view.Tenant.ID, view.Connections)
	if err != nil {
		return nil, err
	}
	troubles, err := s.troublesOf(ctx, view.Tenant.ID, tasks)
	if err != nil {
		return nil, err
	}
	var alerts []alert.Alert
	for _, task := range tasks {
		what := string(task.Kind) + " " + task.Name
		raise := func(kind alert.Kind, message string) {
			raised := alert.Alert{Kind: kind, Subject: strings.TrimPrefix(what, string(schedule.ConnectionTask)+" "), Owner: task.Owner, Message: message}
			switch task.Kind {
			case schedule.ConnectionTask, schedule.AccountsTask:
				raised.Connection = task.Name
			case schedule.BITask:
				raised.BISource = task.Name
			}
			alerts = append(alerts, raised)
		}
		if !task.FreshAt.IsZero() && task.Plan.Stale(task.FreshAt, now) {
			raise(alert.StaleSnapshot, what+" has not been read within its maxAge of "+schedule.FormatDuration(task.Plan.EffectiveMaxAge()))
		}
		switch trouble := troubles[keyOf(view.Tenant.ID, task)]; {
		case trouble == nil:
		case trouble.Status == Held:
			raise(alert.PullHeld, "the last pull of "+what+" is held: "+trouble.Message)
		default:
			raise(alert.PullFailed, "the last pull of "+what+" failed: "+trouble.Message)
		}
	}
	return alerts, nil
}
