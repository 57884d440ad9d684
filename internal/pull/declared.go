package pull

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// tasks are the tenant's as they are declared now: those of the given connections, and all others.
func (s *Service) tasks(ctx context.Context, tenantID string, connections []*catalog.Connection) (tasks []schedule.Task, err error) {
	for _, connection := range connections {
		tasks = append(tasks, s.connectionTasks(connection)...)
	}
	for _, list := range s.options.Tasks {
		others, err := list(ctx, tenantID)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, others...)
	}
	return tasks, nil
}

// declared finds one task, or nil. A tenant may have thousands of connections, so those are not listed.
func (s *Service) declared(ctx context.Context, key TaskKey) (*schedule.Task, error) {
	view, err := s.catalog.View(ctx, key.TenantID)
	if err != nil {
		return nil, err
	}
	var tasks []schedule.Task
	if connection := view.ConnectionByID(key.TaskID); connection != nil {
		tasks = s.connectionTasks(connection)
	} else {
		tasks, err = s.tasks(ctx, key.TenantID, nil)
	}
	if i := slices.IndexFunc(tasks, func(t schedule.Task) bool { return keyOf(key.TenantID, t) == key }); i >= 0 {
		return &tasks[i], nil
	}
	return nil, err
}

func (s *Service) connectionTasks(c *catalog.Connection) []schedule.Task {
	structure := schedule.Task{ID: c.ID, Name: c.Name, Owner: c.Owner, Host: c.Host, Target: c.Target(), Revision: c.Revision}
	accounts := structure

	structure.Kind, structure.Plan, structure.FreshAt = schedule.ConnectionTask, c.Pull, c.FreshAt()
	if !c.Equal(sources.Coverage{}) {
		structure.Scope = fmt.Sprintf("%q %q", c.Include, c.Exclude)
	}
	structure.Run = func(ctx context.Context) (schedule.Result, error) { return s.pullConnection(ctx, c, false) }
	structure.Confirm = func(ctx context.Context) (schedule.Result, error) { return s.pullConnection(ctx, c, true) }
	// A hold is over once a later live read was recorded, or the tables were another database's.
	structure.Moot = func(held bool, began time.Time) bool {
		return held && (!c.Recorded() || c.Head.CheckedAt.After(began) || c.Head.TablesSeenAt.After(began))
	}
	if !hasAccounts(c) {
		return []schedule.Task{structure}
	}

	accounts.Kind, accounts.Plan = schedule.AccountsTask, c.Pull.Accounts()
	if accounts.Plan != nil {
		accounts.Plan.After = []string{c.Name}
	}
	accounts.Run = func(ctx context.Context) (schedule.Result, error) { return s.pullAccounts(ctx, c) }
	// Many a reading account may not list the others, which is news only to whoever asked for the list.
	accounts.Moot = func(bool, time.Time) bool { return c.Pull == nil || c.Pull.AccountsSchedule == "" }
	return []schedule.Task{structure, accounts}
}

func hasAccounts(c *catalog.Connection) bool { return !c.Dialect.Traits().File }

func keyOf(tenantID string, task schedule.Task) TaskKey { return TaskKey{tenantID, task.Kind, task.ID} }

func definitionOf(task schedule.Task) Definition {
	return Definition{Name: task.Name, Owner: task.Owner, Host: hostName(task.Host), Plan: task.Plan, Target: task.Target, Revision: task.Revision, Scope: task.Scope}
}

// hostName drops any port: servers on one machine share its load.
func hostName(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return strings.ToLower(address)
}
