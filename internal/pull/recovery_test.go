package pull_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources/postgres"
)

// victimStore names the store of a copy of this program that is to be killed.
const victimStore = "SCHEMAGATE_TEST_VICTIM_STORE"

func openSQLite(t testing.TB, path string) *store.Store {
	s, err := store.OpenSQLite(t.Context(), path, storetest.Quiet)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func pullUntilKilled(t *testing.T, path string) {
	s := openSQLite(t, path)
	pulls, err := pull.New(t.Context(), pull.Options{
		Store: s, Catalog: storetest.NewCatalog(t, s, postgres.Driver{}).Service, Logger: storetest.Quiet,
		Now: func() time.Time { return at(t, "2021-01-02 00:05") },
	})
	must(t, err)
	pulls.SetLease(2 * time.Second)
	must(t, pulls.Start(t.Context()))
	time.Sleep(time.Minute)
}

func TestAKilledPullLeavesTheLastVersionAndRunsAgain(t *testing.T) {
	if path := os.Getenv(victimStore); path != "" {
		pullUntilKilled(t, path)
		return
	}
	path := filepath.Join(t.TempDir(), "store.db")
	f := newFixture(t, openSQLite(t, path), pull.Options{}, postgres.Driver{})
	db := testserver.Postgres(t).NewDatabase(t, "create table orders (id int)")
	proxy, config := throughProxy(t, db.Config)
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: config, Pull: &schedule.Plan{Schedule: "@daily"}})
	f.settle()
	must(t, f.pulls.Stop(f.Ctx))

	db.Exec(t, "alter table orders add total int")
	proxy.Freeze()
	opened := proxy.Opened()
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimStore+"="+path)
	must(t, victim.Start())
	t.Cleanup(func() { _ = victim.Process.Kill() })
	testserver.Eventually(t, "the pull begins", func() bool { return proxy.Opened() > opened })
	must(t, victim.Process.Kill())
	_ = victim.Wait()
	proxy.Restore()

	if latest := f.latest(shop); f.Reload(shop).Head.Version != 1 || len(latest.Table("orders").Fields) != 1 {
		t.Fatalf("the last version is now %+v", latest.Tables())
	}
	f.clock.Store(new(at(t, "2021-01-02 00:06")))
	f.pulls = f.replica(pull.Options{})
	testserver.Eventually(t, "the pull runs again", func() bool { return f.runs(schedule.ConnectionTask, shop.ID)[0].Status == pull.Changed })
	if runs := f.runs(schedule.ConnectionTask, shop.ID); f.Reload(shop).Head.Version != 2 || runs[1].Status != pull.Failed {
		t.Fatalf("the killed run is %+v", runs[1])
	}
}

// abandon stores a run as a worker that has died leaves it.
func (f *fixture) abandon(name string, requested bool) *pull.Run {
	run := &pull.Run{
		TaskKey: pull.TaskKey{TenantID: f.tenant.ID, Kind: schedule.BITask, TaskID: name}, ID: fmt.Sprint(name, len(f.runs(schedule.BITask, name))),
		Status: pull.Running, Requested: requested, QueuedAt: f.now(), StartedAt: f.now(), Lease: "dead", LeaseUntil: time.Now().Add(-time.Second),
	}
	must(f.t, f.store.Scheduling(f.Ctx, func(ctx context.Context) error { return f.store.PutPullRun(ctx, run) }))
	return run
}

func TestAbandonedRuns(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.declare("asked", nil, nil)
		f.declare("fatal", &schedule.Plan{Schedule: "@daily", Window: "01:00-02:00"}, nil)
		f.settle()
		lost := f.abandon("asked", true)
		f.settle()
		if runs := f.runs(schedule.BITask, "asked"); len(runs) != 1 || runs[0].ID != lost.ID || runs[0].Status != pull.Changed {
			t.Fatalf("the requested run came to %+v", runs[0])
		}
		for range 3 {
			f.wantAlerts(f.now())
			f.abandon("fatal", false)
			f.settle()
		}
		f.wantAlerts(f.now(), "PULL_FAILED BI source fatal bi-team")
	})
}

func TestALongRunKeepsItsLeaseAndStopsWithoutIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, storetest.SQLite(t), pull.Options{})
	stopped := make(chan struct{})
	f.declare("long", nil, func(ctx context.Context) error {
		<-ctx.Done()
		close(stopped)
		return ctx.Err()
	})
	_, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "long", false)
	must(t, err)
	testserver.Eventually(t, "it begins", func() bool { return len(f.begun()) == 1 })
	run := f.runs(schedule.BITask, "long")[0]
	testserver.Eventually(t, "the lease is renewed", func() bool { return f.runs(schedule.BITask, "long")[0].LeaseUntil.After(run.LeaseUntil) })

	run.Lease, run.LeaseUntil = "another attempt", time.Now().Add(time.Hour)
	must(t, f.store.PutPullRun(f.Ctx, run))
	<-stopped
	must(t, f.pulls.Stop(f.Ctx))
	if now := f.runs(schedule.BITask, "long")[0]; now.Status != pull.Running || now.LeaseUntil.Before(time.Now()) {
		t.Fatalf("the old attempt has made the run %+v", now)
	}
}

func TestARunCutShortByAStopRunsAgainAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, storetest.SQLite(t), pull.Options{})
	slow := make(gate)
	f.declare("slow", &schedule.Plan{Schedule: "@daily"}, slow.wait)
	f.pulls.Wake()
	testserver.Eventually(t, "it begins", func() bool { return len(f.begun()) == 1 })
	must(t, f.pulls.Stop(f.Ctx))
	if run := f.runs(schedule.BITask, "slow")[0]; run.LeaseUntil.After(time.Now()) {
		t.Fatalf("the lease stands until %v", run.LeaseUntil)
	}
	close(slow)
	f.pulls = f.replica(pull.Options{})
	f.settle()
	f.wantRuns("slow", 2)
	f.wantAlerts(f.now())
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	s := storetest.Postgres(t)
	options := pull.Options{Store: s, Catalog: storetest.NewCatalog(t, s).Service, Logger: storetest.Quiet}
	var replicas errgroup.Group
	for range 4 {
		replicas.Go(func() error {
			_, err := pull.New(t.Context(), options)
			return err
		})
	}
	must(t, replicas.Wait())
}
