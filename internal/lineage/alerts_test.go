package lineage_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/producers"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func (f *fixture) alerts() (lines []string) {
	f.t.Helper()
	alerts, err := f.service.Alerts(f.Ctx, f.CurrentView(f.tenant), f.now())
	must(f.t, err)
	for _, a := range alerts {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(a.Kind, " ", a.Subject, " ", a.Owner)))
	}
	return lines
}

func TestStaleLineage(t *testing.T) {
	f := onSQLite(t)
	shop := f.shop(table("orders", "id", "amount"))
	run := func(minute int, pair string) {
		f.send(completed("sum", minute).jobFacet("ownership", object{"owners": []object{{"name": "ana"}}}).writes(file("out").from(pg("orders"), pair)))
	}
	run(1, "amount>total")
	same(t, f.alerts(), nil)

	f.RecordTables(shop, table("orders", "id", "cents"))
	same(t, f.alerts(), []string{"STALE_LINEAGE etl/sum ana"})
	same(t, edges(walk.From(f.graph(), fieldOf(f.graph().Dataset("s3://lake", "out"), "total"), lineage.Upstream, 1)), []string{"orders.amount → out.total (stale)"})
	same(t, edges(walk.From(f.graph(), f.stored(shop, "orders"), lineage.Downstream, 1)), []string{"orders → out (stale)"})

	run(2, "cents>total")
	same(t, f.alerts(), nil)

	f.RecordTables(shop, table("orders", "id", "cents"), table("copy", "key"))
	f.send(completed("model", 1).reads(pg("orders")).writes(pg("copy")).sql(`select id from orders`))
	same(t, f.alerts(), nil)
	f.send(completed("model", 2).reads(pg("orders")).writes(pg("copy")).sql(`select amount as key from orders`))
	same(t, f.alerts(), []string{"STALE_LINEAGE etl/model"})
}

func TestMissingRuns(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.shop(table("orders"))
		for minute := range 20 {
			run := fmt.Sprint("run", minute)
			f.send(event("START", "load", run, minute), event("COMPLETE", "load", run, minute+60), event("START", "load", run, minute))
		}
		report := func(count int, want producers.Reconciliation) {
			t.Helper()
			if got, err := f.service.ReportRunCount(f.Ctx, f.tenant.ID, "etl", at(0), at(19), count); err != nil || *got != want {
				t.Errorf("got %+v, %v, want %+v", got, err, want)
			}
		}
		report(20, producers.Reconciliation{Expected: 20, Received: 19, WithinThreshold: true})
		same(t, f.alerts(), nil)
		report(21, producers.Reconciliation{Expected: 21, Received: 19})
		same(t, f.replica().alerts(), []string{"MISSING_RUNS etl"})
		wantGaps(t, f.impact(drop("orders", "")), "had 21 runs")
		f.send(event("COMPLETE", "load", "late", 5))
		same(t, f.alerts(), nil)

		must(t, f.service.DeclareProducers(f.Ctx, f.tenant, []producers.Producer{{Namespace: "etl", Owner: "data", Threshold: new(0.0)}}))
		same(t, f.alerts(), []string{"MISSING_RUNS etl data"})
		report(0, producers.Reconciliation{Received: 20, WithinThreshold: true})
		same(t, f.alerts(), nil)

		_, err := f.service.ReportRunCount(f.Ctx, f.tenant.ID, "etl", at(1), at(1), 1)
		wantCode(t, err, fault.BadUserInput, "from must be before to")
	})
}

func TestSilentProducer(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		declared := []producers.Producer{{Namespace: "etl", Owner: "data", MaxSilence: time.Hour}, {Namespace: "patient"}}
		must(t, f.service.DeclareProducers(f.Ctx, f.tenant, declared))
		same(t, f.alerts(), nil)
		f.wait(2 * time.Hour)
		must(t, f.service.DeclareProducers(f.Ctx, f.tenant, declared))
		same(t, f.alerts(), []string{"SILENT_PRODUCER etl data"})
		f.replica().send(completed("load", 1))
		same(t, f.alerts(), nil)
		if owner := f.graph().Jobs("etl")[0].Owner; owner != "data" {
			t.Errorf("the job's owner is %q", owner)
		}

		f.wait(2 * time.Hour)
		undone := errors.New("undone")
		if err := f.Atomically(f.Ctx, func(ctx context.Context) error {
			return errors.Join(f.service.DeclareProducers(ctx, f.tenant, nil), undone)
		}); !errors.Is(err, undone) {
			t.Fatal(err)
		}
		same(t, f.alerts(), []string{"SILENT_PRODUCER etl data"})
		must(t, f.service.DeclareProducers(f.Ctx, f.tenant, nil))
		same(t, f.alerts(), nil)
	})
}

func TestScheduledCountOfAirflowsRuns(t *testing.T) {
	airflow := testserver.Postgres(t).NewDatabase(t, `
		create table dag_run (start_date timestamptz);
		create table task_instance (start_date timestamptz, hostname text, state text);
		insert into dag_run values (now() - interval '2 hours'), (now() - interval '2 days'), (now()), (null);
		insert into task_instance select now() - interval '1 hour', * from (values ('worker', 'success'), ('worker', 'failed'), ('', 'success'), ('', 'skipped')) v;
		do $$ begin create role run_counter login password 'counter'; exception when duplicate_object then null; end $$;
		grant select (start_date) on dag_run to run_counter;
		grant select (start_date, hostname, state) on task_instance to run_counter`)
	onEachStore(t, func(t *testing.T, f *fixture) {
		count := &producers.RunCount{Database: airflow.As("run_counter", "counter"), Airflow: true, Schedule: "@hourly"}
		must(t, f.service.DeclareProducers(f.Ctx, f.tenant, []producers.Producer{{Namespace: "etl", Owner: "data", Count: count}, {Namespace: "uncounted"}}))
		f.send(completed("dag", 0).with("eventTime", time.Now().Add(-2*time.Hour)))
		tasks, err := f.replica().service.Tasks(f.Ctx, f.tenant.ID)
		if must(t, err); len(tasks) != 1 {
			t.Fatalf("got %d tasks", len(tasks))
		}
		result, err := tasks[0].Run(f.Ctx)
		if must(t, err); !strings.Contains(result.Message, "had 3 runs") || !strings.Contains(result.Message, "1 were received") {
			t.Error(result.Message)
		}
		same(t, f.alerts(), []string{"MISSING_RUNS etl data"})
	})
}

func TestProducerCheck(t *testing.T) {
	database := sources.Config{Dialect: sources.SQLServer, Host: "db", Database: "airflow", User: "counter"}
	for want, producer := range map[string]producers.Producer{
		"namespace is required": {},
		"no user, password":     {Namespace: "spark://me:secret@host"},
		"between 0 and 1":       {Namespace: "n", Threshold: new(5.0)},
		"schedule is required":  {Namespace: "n", Count: &producers.RunCount{Database: database, Query: "select 1"}},
		"not a cron":            {Namespace: "n", Count: &producers.RunCount{Database: database, Query: "select 1", Schedule: "often"}},
		"either a query":        {Namespace: "n", Count: &producers.RunCount{Database: database, Schedule: "@daily"}},
		"PostgreSQL or MySQL":   {Namespace: "n", Count: &producers.RunCount{Database: database, Airflow: true, Schedule: "@daily"}},
	} {
		wantCode(t, producer.Check(), fault.BadUserInput, want)
	}
}
