package lineage_test

import (
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

var farOff = time.Date(2199, 1, 1, 0, 0, 0, 0, time.UTC)

func TestAnEventOfTheFutureFreezesNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		load := func(minute int, input string) object {
			return completed("load", minute).reads(file(input)).writes(file("out").schema(input)).jobFacet("ownership", object{"owners": []object{{"name": input}}})
		}
		want := func(input string) {
			t.Helper()
			f.wantInto("out", input+" → out")
			same(t, titles(f.graph().Dataset("s3://lake", "out").FieldAssets()), []string{"out." + input})
			same(t, []string{f.graph().Jobs("")[0].Owner}, []string{input})
		}
		f.send(load(1, "first"))
		future := load(2, "future").with("eventTime", farOff)
		f.send(future)
		want("future")
		if seen := walk.From(f.graph(), job("load"), lineage.Downstream, 1).Edges[0].LastSeenAt; seen.After(f.now()) {
			t.Errorf("the edge was last seen at %v", seen)
		}

		// Neither a failed run nor one that it had replaced displaces it.
		f.send(event("FAIL", "load", "failed", 3).reads(file("bad")).writes(file("out")), completed("load", 0).reads(file("older")).writes(file("out")))
		want("future")

		f.send(load(4, "later"))
		want("later")
		f.send(future)
		f.wantInto("out", "later → out")

		f.send(load(5, "future").with("eventTime", farOff.Add(time.Hour)))
		f.send(load(6, "nearer").with("eventTime", f.now().Add(9*time.Hour)))
		want("nearer")

		f.wait(time.Hour)
		f.send(load(7, "now").with("eventTime", f.now()))
		want("now")
		runs, err := f.service.Runs(f.Ctx, f.tenant.ID, job("load"), "", 1)
		if err != nil || runs[0].ID != "load-7" {
			t.Errorf("the newest run is %+v, %v", runs[0], err)
		}
	})
}

func TestAFutureEventFreezesNoStreamAndNoBatch(t *testing.T) {
	f := onSQLite(t)
	beat := func(minute int, field string) object {
		return event("RUNNING", "stream", "s", minute).jobFacet("jobType", object{"processingType": "STREAMING"}).writes(file("topic").from(file("in"), field+">"+field))
	}
	f.send(beat(1, "old").with("eventTime", farOff))
	f.send(beat(2, "new"))
	same(t, titles(f.graph().Dataset("s3://lake", "topic").FieldAssets()), []string{"topic.new"})

	f.send(append(mapped("monday", 0, 3), mapped("monday", 3, 4)[0].with("eventTime", farOff))...)
	f.send(mapped("tuesday", 5, 7)...)
	f.wantInto("out", "shop.public.orders → out", "tuesday5 → out", "tuesday6 → out")
}

func TestADropOfTheFutureHidesNoLaterRun(t *testing.T) {
	f := onSQLite(t)
	f.send(completed("clean", 1).with("eventTime", farOff).writes(file("out").facet("lifecycleStateChange", object{"lifecycleStateChange": "DROP"})))
	f.send(completed("load", 2).reads(file("in")).writes(file("out")))
	same(t, titles(f.graph().Outputs(job("load"))), []string{"out"})
}

func TestASilentJobStaysUncertainWithItsAge(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.shop(table("orders", "id"), table("report", "id"))
		yearly := completed("yearly", 1).reads(pg("orders")).writes(pg("report").from(pg("orders"), "id>id"))
		daily := completed("daily", 1).reads(pg("orders")).writes(file("copy").from(pg("orders"), "id>id"))
		f.send(yearly, daily)
		received := f.now()
		f.wantBroken(drop("orders", "id"), "1 yearly", "2 report", "1 daily", "2 copy")

		f.wait(401 * day)
		f.send(daily)
		must(t, f.service.Prune(f.Ctx))
		for _, replica := range []*fixture{f, f.replica()} {
			replica.wantBroken(drop("orders", "id"), "1 yearly?", "2 report?", "1 daily", "2 copy")
			for _, affected := range append(replica.impact(drop("orders", "")).Affected, replica.impact(drop("report", "id")).Affected...) {
				if since := affected.SilentSince; affected.Certain != (since == nil) || since != nil && received.Sub(*since).Abs() > time.Minute {
					t.Errorf("%s is silent since %v", affected.Asset.Title(), since)
				}
			}
		}
		if got := f.count(); got.Jobs != 2 || got.Runs != 1 {
			t.Errorf("%+v are kept", got)
		}
		if edge := walk.From(f.graph(), job("yearly"), lineage.Downstream, 1).Edges[0]; !edge.Silent {
			t.Errorf("the edge is %+v", edge)
		}
		f.send(yearly)
		f.wantBroken(drop("orders", "id"), "1 yearly", "2 report", "1 daily", "2 copy")
	})
}

func TestARetentionThatIsSetHoldsForEdgesToo(t *testing.T) {
	f := onSQLite(t).with(lineage.Options{Retention: 200 * day})
	f.shop(table("orders", "id"))
	f.send(completed("load", 1).reads(pg("orders")))
	f.wait(199 * day)
	must(t, f.service.Prune(f.Ctx))
	f.wantBroken(drop("orders", ""), "1 load")
	f.wait(2 * day)
	must(t, f.service.Prune(f.Ctx))
	f.wantBroken(drop("orders", ""))
}
