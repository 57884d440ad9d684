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

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/postgres"
)

func throughProxy(t testing.TB, config sources.Config) (*testserver.Proxy, sources.Config) {
	proxy := testserver.NewProxy(t, config.Address())
	config.Port = proxy.Port
	return proxy, config
}

// atNight is a plan that is not due at the fixture's noon.
func atNight(batchSize int) *schedule.Plan {
	return &schedule.Plan{Schedule: "@daily", Window: "01:00-02:00", BatchSize: batchSize, Concurrency: 2}
}

func (f *fixture) latest(connection *catalog.Connection) *sources.Snapshot {
	f.t.Helper()
	latest, err := f.Latest(f.Ctx, f.Reload(connection))
	must(f.t, err)
	return latest.Snapshot
}

func (f *fixture) editShop(edit func(*catalog.Settings)) {
	f.t.Helper()
	_, err := f.UpdateConnection(f.Ctx, f.tenant, "shop", nil, edit)
	must(f.t, err)
}

func wantMessage(t *testing.T, run *pull.Run, want string) {
	t.Helper()
	if run.Message != want {
		t.Fatalf("got %q, want %q", run.Message, want)
	}
}

const twoSchemas = "create table a (id int); create table b (id int); create schema sales; create table sales.c (id int)"

func TestAPullReadsOnlyWhatChanged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := newFixture(t, s, pull.Options{}, postgres.Driver{})
		db := testserver.Postgres(t).NewDatabase(t, twoSchemas)
		shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: db.Config, Pull: atNight(0)})
		wantMessage(t, f.pull("shop", pull.Changed), "version 1: 3 tables")
		checked := f.Reload(shop).Head.CheckedAt
		wantMessage(t, f.pull("shop", pull.Unchanged), "no change in 3 tables, 0 of them read")
		if !f.Reload(shop).Head.CheckedAt.After(checked) {
			t.Fatal("an unchanged pull did not confirm the version")
		}
		db.Exec(t, "alter table sales.c add total int")
		wantMessage(t, f.pull("shop", pull.Changed), "version 2: 1 change in 3 tables, 1 of them read")

		// A live read records a table that is gone by the next pull, whose fingerprints are the old ones again.
		db.Exec(t, "create table fleeting (id int)")
		_, err := f.Snapshot(f.Ctx, f.Reload(shop), sources.Live)
		must(t, err)
		testserver.Eventually(t, "the live read is recorded", func() bool { return f.Reload(shop).Head.Version == 3 })
		db.Exec(t, "drop table fleeting")
		wantMessage(t, f.pull("shop", pull.Changed), "version 4: 1 change in 3 tables")

		f.editShop(func(settings *catalog.Settings) { settings.Exclude = []string{"a", "b"} })
		wantMessage(t, f.pull("shop", pull.Changed), "version 5: 0 changes in 1 table")
		f.clock.Store(new(f.now().AddDate(0, 0, 8)))
		wantMessage(t, f.pull("shop", pull.Unchanged), "no change in 1 table")

		must(t, f.DeleteConnection(f.Ctx, f.tenant, "shop"))
		if f.settle(); len(f.runs(schedule.ConnectionTask, shop.ID)) > 0 {
			t.Fatal("a deleted connection's runs remain")
		}
	})
}

func TestAMassRemovalIsHeldUntilConfirmed(t *testing.T) {
	f := newFixture(t, storetest.SQLite(t), pull.Options{}, postgres.Driver{})
	db := testserver.Postgres(t).NewDatabase(t, twoSchemas, "create role held login password 'held'")
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: db.As("held", "held"), Owner: "dba", Pull: &schedule.Plan{MaxAge: 48 * time.Hour}})
	f.pull("shop", pull.Changed)
	if _, err := f.pulls.Confirm(f.Ctx, f.tenant, "shop"); !fault.Is(err, fault.Conflict) {
		t.Fatalf("got %v", err)
	}

	db.Exec(t, "revoke usage on schema public from public")
	head := f.Reload(shop).Head
	f.clock.Store(new(time.Now())) // Runs are compared with live reads, which go by the real clock.
	f.pull("shop", pull.Held)
	f.pull("shop", pull.Held)
	if f.Reload(shop).Head != head {
		t.Fatal("a held pull moved the head")
	}
	f.wantAlerts(time.Now(), "PULL_HELD shop dba")
	f.wantAlerts(time.Now().Add(49*time.Hour), "STALE_SNAPSHOT shop dba", "PULL_HELD shop dba")

	db.Exec(t, "grant usage on schema public to public")
	_, err := f.Snapshot(f.Ctx, shop, sources.Live)
	must(t, err)
	testserver.Eventually(t, "the live read is recorded", func() bool { return f.Reload(shop).Head != head })
	f.wantAlerts(time.Now())

	db.Exec(t, "drop table a, b")
	f.clock.Store(new(time.Now()))
	f.pull("shop", pull.Held)
	f.wantAlerts(time.Now(), "PULL_HELD shop dba")
	if run, err := f.pulls.Confirm(f.Ctx, f.tenant, "shop"); err != nil || run.Status != pull.Changed || len(f.latest(shop).Tables()) != 0 {
		t.Fatalf("got %+v, %v", run, err)
	}
	f.wantAlerts(time.Now())
	if log, err := f.store.AuditLog(f.Ctx, f.tenant.ID, time.Now().Add(time.Hour), 1); err != nil || log[0].Action != "pull.confirm" {
		t.Fatalf("the audit log ends with %+v, %v", log, err)
	}
}

func TestAFailedPullChangesNothingAndNoScheduleMeansNoContact(t *testing.T) {
	f := newFixture(t, storetest.SQLite(t), pull.Options{}, postgres.Driver{})
	proxy, config := throughProxy(t, testserver.Postgres(t).NewDatabase(t, twoSchemas).Config)
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: config, Owner: "dba"})
	if f.advance(f.now().AddDate(1, 0, 0)); proxy.Opened() > 0 {
		t.Fatal("a connection without a schedule was contacted")
	}
	f.pull("shop", pull.Changed)
	if accounts, err := f.pulls.Accounts(f.Ctx, f.Reload(shop)); err != nil || len(accounts) == 0 {
		t.Fatalf("a requested pull left the accounts %v, %v", accounts, err)
	}
	head := f.Reload(shop).Head
	proxy.Kill()
	f.pull("shop", pull.Failed)
	f.wantAlerts(time.Now(), "PULL_FAILED shop dba")
	opened := proxy.Opened()
	if f.advance(f.now().AddDate(1, 0, 0)); proxy.Opened() > opened || f.Reload(shop).Head != head {
		t.Fatal("the failed pull was retried, or moved the head")
	}

	proxy.Restore()
	f.editShop(func(settings *catalog.Settings) { settings.Pull = &schedule.Plan{Schedule: "@yearly"} })
	f.pulls.Wake()
	testserver.Eventually(t, "the new schedule's first pull", func() bool { return f.runs(schedule.ConnectionTask, shop.ID)[0].Status == pull.Unchanged })
	f.wantAlerts(time.Now())
}

func TestAfterWaitsForTheOtherPullToEnd(t *testing.T) {
	hold := make(gate)
	var held atomic.Int64
	f := newFixture(t, storetest.SQLite(t), pull.Options{AfterPull: func(ctx context.Context, _ *catalog.Connection) (string, error) {
		held.Add(1)
		return "", hold.wait(ctx)
	}}, postgres.Driver{})
	f.AddConnection(f.tenant, "shop", catalog.Settings{Config: testserver.Postgres(t).NewDatabase(t).Config, Pull: atNight(0)})
	report := atNight(0)
	report.After, report.Priority = []string{"shop"}, 10
	f.declare("report", report, nil)
	f.settle()
	f.clock.Store(new(at(t, "2021-01-02 01:30")))
	testserver.Eventually(t, "the connection's pull is under way", func() bool { return f.step() > 0 && held.Load() > 0 })
	f.step()
	f.wantRuns("report", 0)
	close(hold)
	testserver.Eventually(t, "the report follows", func() bool { return len(f.begun()) == 1 })
}

func TestAfterPullIsSkippedOnlyWhereNothingCanBeNew(t *testing.T) {
	var calls atomic.Int64
	f := newFixture(t, storetest.SQLite(t), pull.Options{AfterPull: func(_ context.Context, connection *catalog.Connection) (string, error) {
		if calls.Add(1) == 1 {
			return "", errors.New("secret")
		}
		return fmt.Sprint("views of version ", connection.Head.Version), nil
	}, AfterUnchanged: func(context.Context, *catalog.Connection) (string, error) { return "the log alone", nil }}, postgres.Driver{})
	db := testserver.Postgres(t).NewDatabase(t, "create table a (id int); create view v as select id from a")
	f.AddConnection(f.tenant, "shop", catalog.Settings{Config: db.Config, Pull: atNight(0)})
	wantMessage(t, f.pull("shop", pull.Changed), "version 1: 2 tables; lineage was not updated: internal error; the server's log has the cause")
	wantMessage(t, f.pull("shop", pull.Unchanged), "no change in 2 tables, 0 of them read; views of version 1")
	wantMessage(t, f.pull("shop", pull.Unchanged), "no change in 2 tables, 0 of them read; the log alone")
	db.Exec(t, "create or replace view v as select id from a where id > 0")
	wantMessage(t, f.pull("shop", pull.Changed), "version 2: 1 change in 2 tables; views of version 2")
}

func TestAccountsAreReadOnTheirOwnScheduleWithinCoverage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := newFixture(t, s, pull.Options{}, postgres.Driver{})
		db := testserver.Postgres(t).NewDatabase(t, twoSchemas)
		analyst := "analyst_" + db.Config.Database
		db.Exec(t, fmt.Sprintf("create role %s login; grant usage on schema sales to %[1]s; grant select on a, b, sales.c to %[1]s", analyst))
		settings := catalog.Settings{Config: db.Config, Coverage: sources.Coverage{Exclude: []string{"b"}}, Pull: &schedule.Plan{Schedule: "@hourly", Window: "13:00-12:00"}}
		shop := f.AddConnection(f.tenant, "shop", settings)
		wantReadable := func(want string) {
			t.Helper()
			accounts, err := f.pulls.Accounts(f.Ctx, f.Reload(shop))
			must(t, err)
			got := "unknown"
			if i := slices.IndexFunc(accounts, func(a *pull.Account) bool { return a.Name == analyst }); i >= 0 {
				got = strings.Join(accounts[i].ReadableTables, " ")
			}
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		f.settle()
		wantReadable("unknown")
		f.advance(at(t, "2021-01-01 13:00"))
		wantReadable("a sales.c")
		db.Exec(t, "revoke select on a from "+analyst)
		f.advance(at(t, "2021-01-01 20:30"))
		wantReadable("a sales.c")
		f.advance(at(t, "2021-01-02 00:30"))
		wantReadable("sales.c")

		f.advance(at(t, "2021-01-02 12:30"))
		f.editShop(func(settings *catalog.Settings) { settings.Exclude = []string{"sales.*"} })
		wantReadable("")
		_, err := f.UpdateConnection(f.Ctx, f.tenant, "shop", &db.Config.Password, func(settings *catalog.Settings) { settings.Database = "postgres" })
		must(t, err)
		wantReadable("unknown")
	})
}
