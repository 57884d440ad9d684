package lineage_test

import (
	"testing"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

func fedBy(target object, inputs ...object) object {
	return target.with("inputs", append([]object{}, inputs...))
}

func fieldFrom(field string, input object, from string) object {
	return object{field: fedBy(object{}, input.with("type", "DATASET").with("field", from))}
}

func (o object) entries(entries ...object) object {
	return o.jobFacet("lineage", object{"entries": entries})
}

func TestTheLineageFacetOutranksColumnLineage(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "right", "wrong", "filter"))
	facet := fedBy(object{}, pg("orders"), pg("orders").with("field", "filter")).with("fields", fieldFrom("total", pg("orders"), "right"))
	legacy := func(name string) object { return file(name).from(pg("orders"), "wrong>total") }
	f.send(
		completed("dataset", 1).reads(pg("orders")).writes(legacy("a").facet("lineage", facet)),
		event("START", "job", "r", 1).entries(facet.with("type", "DATASET").with("namespace", "s3://lake").with("name", "b")),
		event("COMPLETE", "job", "r", 2).reads(pg("orders")).writes(legacy("b")))
	f.wantBroken(drop("orders", "right"), "1 dataset", "2 a", "1 job", "2 b")
	f.wantBroken(drop("orders", "filter"), "1 dataset", "2 a", "1 job", "2 b")
	f.wantBroken(drop("orders", "wrong"))

	f.send(event("OTHER", "job", "r", 3).jobFacet("lineage", object{"_deleted": true}))
	f.wantBroken(drop("orders", "wrong"), "1 job", "2 b")
}

func TestAJobsLineageFacetPairsInputsWithOutputs(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("settings", "id"))
	f.send(completed("summarize", 1).reads(file("a"), file("b"), pg("settings")).writes(file("x"), file("y"), file("z")).
		entries(fedBy(file("x"), file("a")), fedBy(file("y"), file("b")), fedBy(file("x"), file("c"))))
	f.wantInto("x", "a → x", "c → x")
	f.wantInto("y", "b → y")
	f.wantInto("z", "summarize → z")
	f.wantBroken(drop("settings", ""), "1 summarize", "2 x", "2 y", "2 z")

	f.send(completed("summarize", 2).entries(fedBy(file("x"))))
	f.wantInto("x", "summarize → x")
}

func TestLineageBetweenJobs(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id"))
	own := object{"type": "JOB"}
	named := func(name string) object { return dataset("etl", name).with("type", "JOB") }
	f.send(
		completed("extract", 1).entries(fedBy(own, pg("orders")), fedBy(named("clean"), own)),
		completed("clean", 1).writes(file("log")),
		completed("publish", 1).entries(fedBy(file("out"), named("clean"))))
	f.wantBroken(drop("orders", ""), "1 extract", "2 clean", "3 log", "3 publish", "4 out")
}

func TestADatasetsOwnLineageNeedsNoJob(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id", "amount"))
	view := func(minute int, facet object) object {
		return object{"eventTime": at(minute), "dataset": file("view").facet("lineage", facet)}
	}
	f.send(view(2, object{"fields": fieldFrom("total", pg("orders"), "amount"), "inputs": []object{pg("orders").with("field", "gone")}}), view(1, fedBy(object{}, file("older"))))
	f.wantBroken(drop("orders", "amount"), "1 view")
	f.wantBroken(drop("orders", "id"))
	same(t, edges(walk.From(f.graph(), f.graph().Dataset("s3://lake", "view"), lineage.Upstream, 1)), []string{"orders → view (stale)"})
	if len(f.graph().Jobs(""))+len(f.alerts()) > 0 {
		t.Errorf("there are jobs or alerts: %v", f.alerts())
	}

	f.send(completed("report", 1).reads(file("alias").facet("lineage", fedBy(object{}, file("view")))))
	f.wantBroken(drop("orders", "amount"), "1 view", "2 alias", "3 report")
	f.send(view(3, object{"_deleted": true}))
	f.wantBroken(drop("orders", "amount"))
}
