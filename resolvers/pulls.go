package resolvers

import (
	"context"
	"time"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/usecase"
)

func (r *root) runNow(ctx context.Context, kind schedule.TaskKind, name string, wait bool) (*pull.Run, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (*pull.Run, error) { return r.Pulls.RunNow(ctx, tenant, kind, name, wait) })
}

func (r mutationResolver) RunPull(ctx context.Context, connection string, wait bool) (*pull.Run, error) {
	return r.runNow(ctx, schedule.ConnectionTask, connection, wait)
}

func (r mutationResolver) ConfirmPull(ctx context.Context, connection string) (*pull.Run, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (*pull.Run, error) { return r.Pulls.Confirm(ctx, tenant, connection) })
}

func (connectionResolver) Pull(_ context.Context, c *catalog.Connection) (*graph.PullPlan, error) {
	plan := graph.NewPullPlan(c.Pull, schedule.ConnectionTask, c.ID)
	if plan != nil {
		plan.QueryLog = c.ReadsQueryLog()
	}
	return plan, nil
}

func (r connectionResolver) PullRuns(ctx context.Context, c *catalog.Connection, first int, after *string) ([]*pull.Run, error) {
	return firstOf(first, func() ([]*pull.Run, error) {
		return r.Pulls.Runs(ctx, c.Tenant.ID, schedule.ConnectionTask, c.ID, valueOr(after, ""), first)
	})
}

func (r *root) trouble(ctx context.Context, of pull.TaskKey) (*pull.Trouble, error) {
	return as(ctx, r, asReader, func(reader usecase.Reader) (*pull.Trouble, error) { return reader.PullTrouble(ctx, of) })
}

func (r connectionResolver) Trouble(ctx context.Context, c *catalog.Connection) (*pull.Trouble, error) {
	return r.trouble(ctx, pull.TaskKey{TenantID: c.Tenant.ID, Kind: schedule.ConnectionTask, TaskID: c.ID})
}

func (r connectionResolver) Accounts(ctx context.Context, c *catalog.Connection) ([]*pull.Account, error) {
	return once(ctx, "accounts", c.ID, func() ([]*pull.Account, error) { return r.Pulls.Accounts(ctx, c) })
}

func (r pullPlanResolver) NextRunAt(ctx context.Context, plan *graph.PullPlan) (*time.Time, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (*time.Time, error) {
		next, err := r.Pulls.NextRunAt(ctx, tenant.ID, plan.TaskKind, plan.TaskID)
		return &next, err
	})
}

func (r tenantResolver) Alerts(ctx context.Context, tenant *catalog.Tenant) ([]*alert.Alert, error) {
	view, err := r.view(ctx)
	if err != nil {
		return nil, err
	}
	alerts, err := once(ctx, "alerts", tenant.ID, func() ([]alert.Alert, error) { return r.Services.Alerts.List(ctx, view) })
	return pointersTo(alerts), err
}
