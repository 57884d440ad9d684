package pull

import (
	"time"

	"github.com/schemagate/schemagate/internal/schedule"
)

// TaskKey identifies a task. A connection's two tasks have the connection's id.
type TaskKey struct {
	TenantID string
	Kind     schedule.TaskKind
	TaskID   string
}

// Definition is what the scheduler needs to know of a task.
type Definition struct {
	Name     string         `json:"name"`
	Owner    string         `json:"owner,omitempty"`
	Host     string         `json:"host,omitempty"`
	Plan     *schedule.Plan `json:"plan,omitempty"`
	Target   string         `json:"target,omitempty"`
	Revision int64          `json:"revision,omitempty"`
	Scope    string         `json:"scope,omitempty"`
}

// TaskState is where a task stands. Its JSON form is stored.
type TaskState struct {
	TaskKey `json:"-"`
	Definition
	// Slot is when the plan next wants a run, or zero. Due is Slot with the task's offset.
	Slot time.Time `json:"-"`
	Due  time.Time `json:"due,omitzero"`
	// Status, Message and LastStart are those of the last run that came to an end.
	Status    Status    `json:"-"`
	Message   string    `json:"message,omitempty"`
	LastStart time.Time `json:"lastStart,omitzero"`
	// Failures and Interruptions count those in a row.
	Failures      int `json:"failures,omitempty"`
	Interruptions int `json:"interruptions,omitempty"`
}

// runAt plans the next run for the first moment in the window from then on.
func (t *TaskState) runAt(from time.Time) {
	t.Slot = t.Plan.Allowed(from).UTC()
	t.Due = t.Slot
}

// runAfter plans the next run by the schedule, if there is one.
func (t *TaskState) runAfter(after time.Time) {
	t.Slot, t.Due = t.Plan.Next(after).UTC(), t.Plan.NextFor(t.TaskID, after).UTC()
}

// redefine takes in a new or edited definition.
func (t *TaskState) redefine(definition Definition, now time.Time) {
	before := t.Definition
	t.Definition = definition
	switch {
	case !t.Plan.Scheduled():
		t.Slot, t.Due = time.Time{}, time.Time{}
	case !before.Plan.Scheduled() || t.LastStart.IsZero() || t.Target != before.Target:
		t.runAt(now)
	case t.Status == Failed || t.Status == Held:
		t.Failures = 0
		t.runAt(now) // The edit may be the cure.
	case t.Plan.Schedule != before.Plan.Schedule || t.Plan.Timezone != before.Plan.Timezone || t.Plan.Window != before.Plan.Window:
		t.runAfter(t.LastStart)
	}
	if t.Status == Held && t.Revision != before.Revision && t.Scope != before.Scope {
		t.Status, t.Message = "", ""
	}
}

const (
	firstRetry = 30 * time.Second
	maxRetries = 10
)

// conclude takes in a run that has ended, and plans the next.
func (t *TaskState) conclude(run *Run) {
	t.Status, t.Message, t.LastStart, t.Interruptions = run.Status, run.Message, run.StartedAt, 0
	t.Failures++
	if run.Status != Failed {
		t.Failures = 0
	}
	// A pull that outlasts its interval skips a turn, so that the source gets a rest.
	if run.Requested {
		t.runAfter(run.StartedAt)
	} else {
		t.runAfter(run.EndedAt)
	}
	if t.Failures > 0 && t.Failures <= maxRetries && t.Plan.Scheduled() {
		if retry := run.EndedAt.Add(firstRetry << (t.Failures - 1)); t.Plan.Allowed(retry).Before(t.Slot) {
			t.runAt(retry)
		}
	}
}
