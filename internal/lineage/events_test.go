package lineage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/events"
	"github.com/schemagate/schemagate/internal/lineage/producers"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

func (f *fixture) wantInto(name string, want ...string) {
	f.t.Helper()
	var got []string
	if table := f.graph().Dataset("s3://lake", name); table != nil {
		got = edges(walk.From(f.graph(), table, lineage.Upstream, 1))
	}
	same(f.t, got, want)
}

func TestTheNewestCompletedRunDecides(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.send(completed("load", 1).reads(file("old")).writes(file("out")), completed("load", 2).reads(file("x")).writes(file("other")))
		f.send(completed("load", 3).reads(file("new")).writes(file("out")))
		f.wantInto("out", "new → out")
		f.wantInto("other", "x → other")

		f.send(event("FAIL", "load", "failed", 4).reads(file("bad")).writes(file("out")))
		f.send(event("START", "load", "unended", 5).reads(file("early")).writes(file("out")))
		f.send(completed("load", 6), completed("load", 7).writes(file("out")))
		f.send(completed("load", 0).reads(file("late")).writes(file("out")))
		f.wantInto("out", "new → out")
		same(t, titles(f.graph().Inputs(job("load"))), []string{"new", "x"})
		same(t, titles(f.graph().Outputs(job("load"))), []string{"out", "other"})

		f.send(event("COMPLETE", "load", "unended", 8))
		f.wantInto("out", "early → out")
		runs, err := f.service.Runs(f.Ctx, f.tenant.ID, job("load"), "", 4)
		must(t, err)
		if diff := cmp.Diff([]*events.Run{
			{ID: "load-7", State: events.Completed, EndedAt: at(7), LastEventAt: at(7)},
			{ID: "load-6", State: events.Completed, EndedAt: at(6), LastEventAt: at(6)},
			{ID: "unended", State: events.Completed, StartedAt: at(5), EndedAt: at(8), LastEventAt: at(8)},
			{ID: "failed", State: events.Failed, EndedAt: at(4), LastEventAt: at(4)},
		}, runs); diff != "" {
			t.Error(diff)
		}
		older, err := f.service.Runs(f.Ctx, f.tenant.ID, job("load"), "load-6", 2)
		must(t, err)
		if diff := cmp.Diff(runs[2:], older); diff != "" {
			t.Error(diff)
		}
	})
}

func TestARunningStreamCounts(t *testing.T) {
	f := onSQLite(t)
	stream := object{"processingType": "STREAMING"}
	f.send(completed("enrich", 1).reads(file("v1")).writes(file("out")))
	f.send(event("START", "enrich", "second", 2).jobFacet("jobType", stream).reads(file("v2")).writes(file("out")))
	f.wantInto("out", "v2 → out")
}

func TestMappedTasksAddUpUntilTheNextRunOfTheirParent(t *testing.T) {
	f := onSQLite(t)
	f.send(completed("load", 1).childOf("monday").reads(file("a")).writes(file("out")), completed("load", 2).childOf("monday").reads(file("b")).writes(file("out")))
	f.wantInto("out", "a → out", "b → out")
	f.send(completed("load", 3).childOf("tuesday").reads(file("c")).writes(file("out")))
	f.wantInto("out", "c → out")
}

func TestJobsThatOnlyReadOrOnlyWrite(t *testing.T) {
	f := onSQLite(t)
	f.send(completed("fetch", 1).writes(file("raw")), completed("check", 2).reads(file("raw")))
	same(t, edges(walk.From(f.graph(), job("fetch"), lineage.Downstream, 5)), []string{"fetch → raw", "raw → check"})
	same(t, edges(walk.From(f.graph(), job("check"), lineage.Upstream, 5)), []string{"fetch → raw", "raw → check"})
	f.send(completed("check", 3).reads(file("clean")).writes(file("report")))
	same(t, edges(walk.From(f.graph(), job("fetch"), lineage.Downstream, 5)), []string{"fetch → raw"})
}

func TestAVeryWideRunGoesThroughItsJob(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("t0"))
	var inputs, outputs []object
	for i := range 150 {
		inputs, outputs = append(inputs, pg(fmt.Sprint("t", i))), append(outputs, file(fmt.Sprint("f", i)))
	}
	f.send(completed("export", 1).reads(inputs...).writes(outputs...))
	same(t, edges(walk.From(f.graph(), f.graph().Dataset(shopNamespace, "shop.public.t0"), lineage.Downstream, 1)), []string{"t0 → export"})
	if got := len(f.impact(drop("t0", "")).Affected); got != 151 {
		t.Errorf("%d assets break, want the job and its 150 outputs", got)
	}
}

func TestJobAndDatasetEvents(t *testing.T) {
	f := onSQLite(t)
	f.send(object{"eventTime": at(1), "job": dataset("etl", "declared")}.reads(file("in")).writes(file("out")),
		object{"eventTime": at(2), "dataset": file("alone").schema("a", "b")}, object{"eventTime": at(1), "dataset": file("alone").schema("older")})
	f.wantInto("out", "in → out")
	same(t, titles(f.graph().Dataset("s3://lake", "alone").FieldAssets()), []string{"alone.a", "alone.b"})
	if got := f.count(); got.Jobs != 1 || got.Runs != 0 {
		t.Errorf("got %+v, want a job without runs", got)
	}
}

func TestSymlinksJoinNames(t *testing.T) {
	f := onSQLite(t)
	hive := dataset("hive://metastore", "sales.orders")
	f.send(completed("write", 1).reads(file("raw")).writes(file("orders/")), completed("read", 2).reads(hive).writes(file("report")))
	byPath := f.graph().Dataset("s3://lake", "orders/").URN()
	f.send(object{"eventTime": at(3), "dataset": file("orders/").facet("symlinks", object{"identifiers": []object{hive.with("type", "TABLE")}})})
	g := f.graph()
	same(t, edges(walk.From(g, g.Dataset("s3://lake", "raw"), lineage.Downstream, 5)), []string{"raw → sales.orders", "sales.orders → report"})
	if got := g.Resolve(byPath); got == nil || got.Title() != "sales.orders" {
		t.Errorf("the path's URN gives %v", got)
	}
}

func TestLifecycle(t *testing.T) {
	f := onSQLite(t)
	change := func(d object, to string) object {
		return d.facet("lifecycleStateChange", object{"lifecycleStateChange": to, "previousIdentifier": file("before")})
	}
	f.send(completed("make", 1).reads(file("a")).writes(file("scratch")), completed("clean", 3).writes(change(file("scratch"), "DROP")))
	f.wantInto("scratch")
	if !f.graph().Dataset("s3://lake", "scratch").Dropped {
		t.Error("the dataset is not shown as dropped")
	}
	f.send(completed("use", 2).reads(file("scratch")).writes(file("b")))
	same(t, titles(walk.From(f.graph(), f.graph().Dataset("s3://lake", "a"), lineage.Downstream, 5).Nodes), []string{"scratch", "b"})

	f.send(completed("move", 4).writes(change(file("after"), "RENAME")))
	f.wantInto("after", "before → after")
}

func TestSQLFacet(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id", "amount", "state", "note"), table("totals", "sum"), table("audit", "id"), table("users", "id", "name"))
	f.send(completed("script", 1).reads(pg("orders"), pg("users")).writes(pg("totals"), pg("audit")).
		sql(`insert into totals select sum(amount) from orders where state = 'secret-literal'; insert into audit select id from users`))
	same(t, edges(walk.From(f.graph(), f.graph().Dataset(shopNamespace, "shop.public.audit"), lineage.Upstream, 1)), []string{"users → audit"})
	f.wantBroken(drop("orders", "state"), "1 script", "2 totals", "2 audit")
	f.wantBroken(drop("orders", "note"))
	f.wantNotStored("secret-literal")

	// Column lineage that lists only the values which flow is completed from the SQL.
	f.send(completed("script", 2).reads(pg("orders")).writes(pg("totals").from(pg("orders"), "amount>sum")).sql(`insert into totals select amount from orders where note <> ''`))
	f.wantBroken(drop("orders", "note"), "1 script", "2 totals")

	// SQL that reads nothing, or that no dataset places in a database, makes an empty run.
	f.send(completed("script", 3).writes(pg("totals")).sql(`truncate totals`), completed("check", 1).reads(pg("audit")), completed("check", 2).sql(`select 1 from audit`))
	f.wantBroken(drop("orders", "note"), "1 script", "2 totals")
	f.wantBroken(drop("audit", "id"), "1 check?", "1 script?")

	f.send(completed("spark", 1).reads(pg("users")).writes(file("out")).sql(`select * from a_temporary_view`))
	same(t, titles(f.graph().Inputs(job("spark"))), []string{"users"})

	f.send(completed("script", 4).reads(pg("orders")).writes(pg("totals")).sql(`call refresh_totals(((`))
	f.wantBroken(drop("orders", "id"), "1 script?", "2 totals?")
}

func TestWritersAndUnreadSQLAreUncertain(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("source", "a", "b"), table("plain", "x"), table("filled", "a", "zero", "other"), table("called", "a"))
	f.send(
		completed("bare", 1).writes(pg("plain")),
		completed("fill", 1).reads(pg("source")).writes(pg("filled")).sql(`insert into filled (a, zero) select a, 0 from source`),
		completed("call", 1).reads(pg("source")).writes(pg("called")).sql(`insert into called select a from source; call finish()`),
	)
	f.wantBroken(drop("plain", "x"), "1 bare?")
	f.wantBroken(drop("filled", "zero"), "1 fill?")
	f.wantBroken(drop("filled", "other"))
	f.wantBroken(drop("source", "b"), "1 call?", "2 called?")
}

func TestAModelsStarBreaksOnlyThoseWhoNameTheColumn(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id", "amount", "note"), table("old", "id", "amount", "note"), table("staged", "id", "amount", "note"), table("totals", "sum"))
	stage := func(run int, sql string) {
		f.send(completed("stage", run).reads(pg("orders")).writes(pg("staged")).sql(sql))
	}
	stage(1, `select * from orders`)
	f.send(completed("sum", 1).reads(pg("staged")).writes(pg("totals")).sql(`select sum(amount) from staged`))
	f.wantBroken(drop("orders", "note"))
	f.wantBroken(drop("orders", "amount"), "1 stage", "2 staged", "3 sum", "4 totals")

	// These pair columns by position.
	for i, sql := range []string{`insert into staged select * from orders`, `select * from orders union all select * from old`} {
		stage(2+i, sql)
		f.wantBroken(drop("orders", "note"), "1 stage", "2 staged", "3 sum", "4 totals")
	}
}

func (f *fixture) wantNotStored(text string) {
	f.t.Helper()
	records, err := f.store.LineageSince(f.Ctx, f.tenant.ID, 0)
	must(f.t, err)
	if len(records) == 0 {
		f.t.Fatal("nothing is stored")
	}
	for _, record := range records {
		if strings.Contains(string(record.Body), text) {
			f.t.Errorf("%q is stored in %s", text, record.Body)
		}
	}
}

func TestPrune(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		near, far := f.replica(), f.replica()
		f.send(completed("retired", 1).reads(file("a").schema("x")).writes(file("b")), completed("daily", 1).reads(file("c")).writes(file("d")))
		near.graph()
		far.graph()
		f.wait(lineage.DefaultRetention - day)
		f.send(completed("daily", 2).reads(file("c")).writes(file("d")))
		must(t, f.service.Prune(f.Ctx))
		if got, want := f.count(), (counts{Jobs: 2, Runs: 1, Datasets: 4}); got != want {
			t.Errorf("within the retention: got %+v, want %+v", got, want)
		}

		f.wait(2 * day)
		must(t, f.service.Prune(f.Ctx))
		if got, want := near.count(), (counts{Jobs: 1, Runs: 1, Datasets: 2}); got != want {
			t.Errorf("past the retention: got %+v, want %+v", got, want)
		}

		f.wait(2 * day)
		must(t, f.service.Prune(f.Ctx))
		if head, err := f.store.LineageHead(f.Ctx, f.tenant.ID); err != nil || head.Horizon == 0 {
			t.Errorf("deletions were not forgotten: %+v, %v", head, err)
		}
		same(t, titles(far.graph().Assets()), []string{"daily", "c", "d"})
	})
}

func TestAssetsVersionFollowsOnlyWhatSearchShows(t *testing.T) {
	f := onSQLite(t)
	last := f.graph().AssetsVersion()
	want := func(changed bool, why string) {
		t.Helper()
		version := f.graph().AssetsVersion()
		if (version != last) != changed {
			t.Errorf("%s: changed is %v", why, !changed)
		}
		last = version
	}
	f.send(completed("load", 1).reads(pg("a")).writes(file("b")))
	want(true, "new assets")
	f.send(completed("load", 2).reads(pg("a")).writes(file("b")))
	want(false, "the same run again")
	f.send(completed("load", 3).reads(pg("a")).writes(file("b").from(pg("a"), "x>y")))
	want(true, "new fields")
	must(t, f.service.DeclareProducers(f.Ctx, f.tenant, []producers.Producer{{Namespace: "etl", Owner: "data"}}))
	want(true, "an owner")
	shop := f.shop(table("a", "x"))
	want(true, "a skeleton filled in")
	f.RecordTables(shop, table("a", "x", "more"))
	want(false, "a change to a recorded table")
	if _, isTable := f.graph().Assets()[0].(*catalog.Table); !isTable || len(f.graph().Assets()) != 2 {
		t.Errorf("the assets are %q", titles(f.graph().Assets()))
	}
}
