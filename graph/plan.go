package graph

import "github.com/schemagate/schemagate/internal/schedule"

// PullPlan is a plan with the task that it schedules.
type PullPlan struct {
	*schedule.Plan
	TaskKind schedule.TaskKind
	TaskID   string
}

// NewPullPlan returns nil for a nil plan.
func NewPullPlan(plan *schedule.Plan, kind schedule.TaskKind, taskID string) *PullPlan {
	if plan == nil {
		return nil
	}
	return &PullPlan{plan, kind, taskID}
}
