package pull_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func onEachStore(t *testing.T, test func(*testing.T, *fixture)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) { test(t, newFixture(t, s, pull.Options{})) })
}

func TestAFirstPullIsAtOnceAndAMissedOneRunsOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.declare("daily", &schedule.Plan{Schedule: "0 3 * * *"}, nil)
		f.declare("manual", nil, nil)
		if next := f.next("daily"); !next.Equal(f.now()) || !f.next("manual").IsZero() {
			t.Fatalf("the first pull is planned for %v", next)
		}
		f.settle()
		f.advance(at(t, "2021-01-02 02:59"))
		f.wantRuns("daily", 1)
		f.advance(at(t, "2021-01-02 03:01"))
		f.wantRuns("daily", 2)

		must(t, f.pulls.Stop(f.Ctx))
		f.clock.Store(new(at(t, "2021-01-09 12:00")))
		f.pulls = f.replica(pull.Options{})
		f.settle()
		f.wantRuns("daily", 3)
		f.wantRuns("manual", 0)
		if next := f.next("daily"); !next.Truncate(time.Minute).Equal(at(t, "2021-01-10 03:00")) {
			t.Fatalf("the next run is at %v", next)
		}
	})
}

func TestRunsKeepToTheirWindow(t *testing.T) {
	f := newFixture(t, storetest.SQLite(t), pull.Options{})
	f.declare("night", &schedule.Plan{Schedule: "@hourly", Window: "23:00-01:00"}, nil)
	for _, step := range []struct {
		at   string
		runs int
	}{
		{"2021-01-01 12:00", 0}, {"2021-01-01 23:00", 1}, {"2021-01-02 00:01", 2}, {"2021-01-02 22:59", 2},
		// The whole of a window was missed, and the run waits for the next.
		{"2021-01-03 09:00", 2}, {"2021-01-03 23:01", 3},
	} {
		f.advance(at(t, step.at))
		f.wantRuns("night", step.runs)
	}
	f.advance(at(t, "2021-01-04 12:00"))
	if run, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "night", true); err != nil || run.Status != pull.Changed || run.Message != "done" {
		t.Fatalf("a requested run outside the window: %+v, %v", run, err)
	}
}

func TestDaylightSavingNeitherSkipsNorRepeatsARun(t *testing.T) {
	// In Lisbon, 01:30 does not occur on the first of these days, and occurs twice on the second.
	for _, night := range []string{"2021-03-27 23:00", "2021-10-30 23:00"} {
		f := newFixture(t, storetest.SQLite(t), pull.Options{})
		f.clock.Store(new(at(t, night)))
		f.declare("lisbon", &schedule.Plan{Schedule: "30 1 * * *", Timezone: "Europe/Lisbon"}, nil)
		f.settle()
		for range 20 {
			f.advance(f.now().Add(15 * time.Minute))
		}
		f.wantRuns("lisbon", 2)
	}
}

func TestEditsOfAPlanTakeEffect(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.declare("source", &schedule.Plan{Schedule: "@yearly"}, nil)
		f.settle()
		f.declare("source", &schedule.Plan{Schedule: "@hourly"}, nil)
		f.settle()
		f.wantRuns("source", 1)
		f.advance(at(t, "2021-01-01 13:01"))
		f.wantRuns("source", 2)

		// The scheduler is not told, and must still leave the source alone.
		f.declare("source", &schedule.Plan{}, nil)
		f.clock.Store(new(at(t, "2021-01-05 00:00")))
		testserver.Eventually(t, "nothing is due", func() bool {
			pending, err := f.store.AnyPullPending(f.Ctx, f.now())
			return err == nil && !pending
		})
		if began := f.begun(); len(began) != 2 {
			t.Fatalf("%v began", began)
		}
		f.wantAlerts(f.now())

		f.mu.Lock()
		clear(f.tasks)
		f.mu.Unlock()
		f.pulls.Wake()
		testserver.Eventually(t, "the deleted task's runs go", func() bool { return len(f.runs(schedule.BITask, "source")) == 0 })
	})
}

func TestFailuresBackOffAndRaiseAlerts(t *testing.T) {
	var failed atomic.Int64
	onRun := func(kind schedule.TaskKind, status pull.Status) {
		if kind == schedule.BITask && status == pull.Failed {
			failed.Add(1)
		}
	}
	f := newFixture(t, storetest.SQLite(t), pull.Options{OnRun: onRun})
	var cured atomic.Bool
	f.declare("flaky", &schedule.Plan{Schedule: "@weekly", MaxAge: time.Hour}, func(context.Context) error {
		if cured.Load() {
			return nil
		}
		return errors.New("password=hunter2")
	})
	f.settle()
	f.wantAlerts(f.now(), "PULL_FAILED BI source flaky bi-team")
	for retry := range 10 {
		if wait := f.next("flaky").Sub(f.now()); wait != 30*time.Second<<retry {
			t.Fatalf("retry %d comes after %v", retry, wait)
		}
		f.advance(f.next("flaky"))
	}
	if next := f.next("flaky"); !next.Truncate(time.Minute).Equal(at(t, "2021-01-03 00:00")) {
		t.Fatalf("after the last retry, the next run is at %v", next)
	}
	if message := f.runs(schedule.BITask, "flaky")[0].Message; strings.Contains(message, "hunter2") {
		t.Fatalf("the run shows %q", message)
	}
	testserver.Eventually(t, "every failure is counted", func() bool { return failed.Load() == 11 })
	f.wantAlerts(f.now(), "STALE_SNAPSHOT BI source flaky bi-team", "PULL_FAILED BI source flaky bi-team")
	cured.Store(true)
	f.advance(f.next("flaky"))
	f.wantAlerts(f.now())
}

func TestAPanicFailsOnlyItsRun(t *testing.T) {
	f := newFixture(t, storetest.SQLite(t), pull.Options{})
	f.declare("broken", nil, func(context.Context) error { panic("oops") })
	if run, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "broken", true); err != nil || run.Status != pull.Failed {
		t.Fatalf("got %+v, %v", run, err)
	}
	if next := f.next("broken"); !next.IsZero() {
		t.Fatalf("a source without a schedule is retried at %v", next)
	}
}

func TestARequestGetsARunThatBeginsAfterIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		slow := make(gate)
		f.declare("slow", nil, slow.wait)
		request := func() *pull.Run {
			run, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "slow", false)
			must(t, err)
			return run
		}
		first := request()
		testserver.Eventually(t, "the first begins", func() bool { return len(f.begun()) == 1 })
		second, third := request(), request()
		if f.step(); second.ID == first.ID || third.ID != second.ID || f.runs(schedule.BITask, "slow")[0].Status != pull.Queued {
			t.Fatalf("got %+v, %+v and %+v", first, second, third)
		}
		close(slow)
		f.settle()
		f.wantRuns("slow", 2)

		if _, err := f.pulls.RunNow(f.Ctx, f.AddTenant("other"), schedule.BITask, "slow", false); !fault.Is(err, fault.NotFound) {
			t.Fatalf("another tenant got %v", err)
		}
	})
}

func TestPriorityOrdersWhatIsDueTogether(t *testing.T) {
	f := newFixture(t, storetest.SQLite(t), pull.Options{Concurrency: 1})
	f.clock.Store(new(at(t, "2021-01-01 00:00")))
	for name, priority := range map[string]int{"low": -1, "high": 5, "usual": 0} {
		f.declare(name, &schedule.Plan{Schedule: "@daily", Window: "01:00-05:00", Priority: priority}, nil)
	}
	f.settle()
	f.advance(at(t, "2021-01-01 01:00"))
	if got := f.begun(); !slices.Equal(got, []string{"high", "usual", "low"}) {
		t.Fatalf("got %v", got)
	}
}

func TestReplicasRunEachPullOnceWithinTheCaps(t *testing.T) {
	options := pull.Options{Concurrency: 3, PerHost: 2}
	f := newFixture(t, storetest.Postgres(t), options)
	other := f.replica(options)
	hold := make(gate)
	for i := range 6 {
		// Ports do not make other hosts.
		f.declareIn(f.tenant, schedule.Task{Name: fmt.Sprint("busy", i), Host: fmt.Sprint("Busy:", 80+i), Plan: &schedule.Plan{Schedule: "@daily"}}, hold.wait)
	}
	wantOpen := func(want int) {
		t.Helper()
		must(t, other.Step(f.Ctx))
		if open := f.step(); open != want {
			t.Fatalf("%d runs are under way, want %d", open, want)
		}
	}
	wantOpen(2)
	for i := range 6 {
		f.declareIn(f.tenant, schedule.Task{Name: fmt.Sprint("apart", i), Host: fmt.Sprint("host", i), Plan: &schedule.Plan{Schedule: "@daily"}}, hold.wait)
	}
	wantOpen(3)
	close(hold)
	f.settle()
	if began := slices.Sorted(slices.Values(f.begun())); len(began) != 12 || len(slices.Compact(began)) != 12 {
		t.Fatalf("%v began", f.begun())
	}
}

func TestChoresAreNotRepeatedWithinTheHour(t *testing.T) {
	t.Parallel()
	var done atomic.Int64
	options := pull.Options{Chores: []func(context.Context) error{
		func(context.Context) error { return errors.New("this stops no other") },
		func(context.Context) error { done.Add(1); return nil },
	}}
	hour := time.Now().Truncate(time.Hour)
	f := newFixture(t, storetest.Postgres(t), options)
	testserver.Eventually(t, "the chores are done", func() bool { return done.Load() > 0 })
	must(t, f.pulls.Stop(f.Ctx))
	f.replica(options)
	time.Sleep(3 * time.Second) // A new leader queues its periodic jobs within two.
	if done.Load() != 1 && time.Since(hour) < time.Hour {
		t.Fatalf("the chores were done %d times", done.Load())
	}
}

func TestOneTenantsSlowSourcesLeaveRoomForAnother(t *testing.T) {
	f := newFixture(t, storetest.SQLite(t), pull.Options{Concurrency: 4})
	other, stuck := f.AddTenant("other"), make(gate)
	defer close(stuck)
	f.settle()
	for i := range 10 {
		f.declare(fmt.Sprint("slow", i), &schedule.Plan{Schedule: "@daily", Priority: 1000}, stuck.wait)
	}
	if open := f.step(); open != 3 {
		t.Fatalf("%d runs are under way", open)
	}
	f.declareIn(other, schedule.Task{Name: "quick", Plan: &schedule.Plan{Schedule: "@daily"}}, nil)
	f.pulls.Wake()
	testserver.Eventually(t, "the other tenant's pull runs", func() bool { return slices.Contains(f.begun(), "quick") })
}

func TestRunHistoryIsBounded(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.declare("old", nil, nil)
		f.settle()
		key := pull.TaskKey{TenantID: f.tenant.ID, Kind: schedule.BITask, TaskID: "old"}
		must(t, f.store.Scheduling(f.Ctx, func(ctx context.Context) (err error) {
			for i := 0; i < 1005 && err == nil; i++ {
				err = f.store.PutPullRun(ctx, &pull.Run{TaskKey: key, ID: fmt.Sprint(i), Status: pull.Unchanged, QueuedAt: f.now(), EndedAt: f.now()})
			}
			return err
		}))
		run, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "old", true)
		must(t, err)
		if runs := f.runs(schedule.BITask, "old"); len(runs) != 1000 || runs[0].ID != run.ID || runs[999].ID != "6" {
			t.Fatalf("%d runs are kept, from %s", len(runs), runs[len(runs)-1].ID)
		}
	})
}
