package pull_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func TestMain(m *testing.M) {
	if os.Getenv(victimStore) != "" {
		os.Exit(m.Run())
	}
	testserver.Main(m)
}

var must = testserver.Must

// fixture is a running scheduler on a fake clock, with one tenant.
type fixture struct {
	*storetest.Catalog
	t      testing.TB
	store  *store.Store
	pulls  *pull.Service
	tenant *catalog.Tenant
	clock  atomic.Pointer[time.Time]

	mu    sync.Mutex
	tasks map[string][]schedule.Task
	// began has the name of each BI task that has begun, in order.
	began []string
}

func newFixture(t testing.TB, s *store.Store, options pull.Options, drivers ...sources.Driver) *fixture {
	f := &fixture{Catalog: storetest.NewCatalog(t, s, drivers...), t: t, store: s, tasks: map[string][]schedule.Task{}}
	if f.tenant, _ = f.Tenant(f.Ctx, "acme"); f.tenant == nil {
		f.tenant = f.AddTenant("acme")
	}
	f.clock.Store(new(at(t, "2021-01-01 12:00")))
	f.pulls = f.replica(options)
	return f
}

func at(t testing.TB, utc string) time.Time {
	parsed, err := time.Parse("2006-01-02 15:04", utc)
	must(t, err)
	return parsed
}

func (f *fixture) now() time.Time { return *f.clock.Load() }

func (f *fixture) replica(options pull.Options) *pull.Service {
	options.Store, options.Catalog, options.Logger, options.Now = f.store, f.Service, storetest.Quiet, f.now
	options.Tasks = []schedule.Tasks{func(_ context.Context, tenantID string) ([]schedule.Task, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		return slices.Clone(f.tasks[tenantID]), nil
	}}
	service, err := pull.New(f.Ctx, options)
	must(f.t, err)
	must(f.t, service.Start(f.Ctx))
	f.t.Cleanup(func() { must(f.t, service.Stop(f.Ctx)) })
	return service
}

// declare adds or replaces a BI task of the first tenant, whose id is its name. work may be nil.
func (f *fixture) declare(name string, plan *schedule.Plan, work func(context.Context) error) {
	f.declareIn(f.tenant, schedule.Task{Name: name, Plan: plan}, work)
}

func (f *fixture) declareIn(tenant *catalog.Tenant, task schedule.Task, work func(context.Context) error) {
	task.Kind, task.ID, task.Owner, task.FreshAt = schedule.BITask, task.Name, "bi-team", f.now()
	task.Run = func(ctx context.Context) (_ schedule.Result, err error) {
		defer func() {
			if err == nil {
				f.refresh(tenant, task.Name)
			}
		}()
		f.mu.Lock()
		f.began = append(f.began, task.Name)
		f.mu.Unlock()
		if work == nil {
			return schedule.Result{Changed: true, Message: "done"}, nil
		}
		return schedule.Result{}, work(ctx)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tasks[tenant.ID] = append(slices.DeleteFunc(f.tasks[tenant.ID], func(t schedule.Task) bool { return t.Name == task.Name }), task)
}

// refresh notes that a task has read its source.
func (f *fixture) refresh(tenant *catalog.Tenant, name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, task := range f.tasks[tenant.ID] {
		if task.Name == name {
			f.tasks[tenant.ID][i].FreshAt = f.now()
		}
	}
}

func (f *fixture) begun() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.began)
}

// step starts what is due, and returns how many runs are open.
func (f *fixture) step() int {
	f.t.Helper()
	must(f.t, f.pulls.Step(f.Ctx))
	open, err := f.store.OpenPullRuns(f.Ctx)
	must(f.t, err)
	return len(open)
}

// advance sets the clock, and waits for all that is due by then to end.
func (f *fixture) advance(to time.Time) {
	f.t.Helper()
	f.clock.Store(&to)
	testserver.Eventually(f.t, "the due runs end", func() bool {
		if f.step() > 0 {
			return false
		}
		pending, err := f.store.PendingPullTasks(f.Ctx, to)
		must(f.t, err)
		return !slices.ContainsFunc(pending, func(task *pull.TaskState) bool {
			return task.Plan == nil || !task.Due.After(to) && len(task.Plan.After) == 0
		}) && f.step() == 0
	})
}

func (f *fixture) settle() { f.t.Helper(); f.advance(f.now()) }

func (f *fixture) runs(kind schedule.TaskKind, id string) []*pull.Run {
	f.t.Helper()
	runs, err := f.pulls.Runs(f.Ctx, f.tenant.ID, kind, id, "", 2000)
	must(f.t, err)
	return runs
}

func (f *fixture) next(name string) time.Time {
	f.t.Helper()
	next, err := f.pulls.NextRunAt(f.Ctx, f.tenant.ID, schedule.BITask, name)
	must(f.t, err)
	return next
}

func (f *fixture) wantRuns(name string, want int) {
	f.t.Helper()
	if got := len(f.runs(schedule.BITask, name)); got != want {
		f.t.Fatalf("at %v, %s has %d runs, want %d", f.now(), name, got, want)
	}
}

// pull runs a connection's pull to its end.
func (f *fixture) pull(name string, want pull.Status) *pull.Run {
	f.t.Helper()
	run, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.ConnectionTask, name, true)
	must(f.t, err)
	if want != "" && run.Status != want {
		f.t.Fatalf("got %s (%s), want %s", run.Status, run.Message, want)
	}
	return run
}

// wantAlerts takes "KIND subject owner" for each.
func (f *fixture) wantAlerts(now time.Time, want ...string) {
	f.t.Helper()
	alerts, err := f.pulls.Alerts(f.Ctx, f.CurrentView(f.tenant), now)
	must(f.t, err)
	var got []string
	for _, alert := range alerts {
		got = append(got, strings.Join([]string{string(alert.Kind), alert.Subject, alert.Owner}, " "))
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("got the alerts %q, want %q", got, want)
	}
}

// gate holds tasks until it is opened.
type gate chan struct{}

func (g gate) wait(ctx context.Context) error {
	select {
	case <-g:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
