package lineage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

func snowflake(name string) object { return dataset("snowflake://org-acct", name) }

func (o object) sqlIn(dialect, query string) object {
	return o.jobFacet("sql", object{"query": query, "dialect": dialect})
}

// dropOf takes the empty field for the whole dataset.
func (f *fixture) dropOf(of object, field string) impact.Change {
	return impact.Change{Asset: f.graph().Dataset(of["namespace"].(string), of["name"].(string)), Field: field}
}

func TestTwoNamesAreOneTableOrAGapOrTwoTables(t *testing.T) {
	const one, two = "one", "two"
	base := onSQLite(t)
	for i, test := range []struct{ written, read, want string }{
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://ORG_ACCT.snowflakecomputing.com:443 dw.raw.ord", one},
		{"snowflake://org-acct DW.PUBLIC.ORD", "snowflake://org-acct dw..ord", one},
		{"snowflake://org-acct DW.RAW.ORD", "jdbc:snowflake://org-acct/dw raw.ord", one},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://org-acct DW.DW.RAW.ORD", one},
		{"snowflake://org-acct DW.RAW.ORD", `snowflake://org-acct DW.RAW."ord"`, "spell it alike"},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://org-acct raw.ord", "whole name"},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://org-acct ord", "whole name"},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://xy123.us-east-1.aws DW.RAW.ORD", "one namespace"},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://org-test DW.RAW.ORD", "one namespace"},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://org-acct DEV.RAW.ORD", two},
		{"snowflake://org-acct DW.RAW.ORD", "snowflake://org-acct mart.ord", two},
		{"snowflake://org-acct @stage/a/ord", "snowflake://org-acct @stage/a/ord/dt=2026-03-01", one},
		{"snowflake://org-acct @stage/a/ord", "snowflake://org-acct @stage/a/ORD", two},
		{"bigquery my-proj.s.Ord", "bigquery `my-proj.s.Ord`", one},
		{"bigquery my-proj.s.Ord", "bigquery:// `my-proj`.s.`Ord`", one},
		{"bigquery my-proj.s.Ord", "bigquery my-proj:s.Ord$20260301", one},
		{"bigquery my-proj.s.Ord", "bigquery://my-proj s.Ord", one},
		{"bigquery example.com:proj.s.Ord", "bigquery example.com:proj:s.Ord", one},
		{"bigquery my-proj.s.Ord", "bigquery my-proj.s.ord", "spell it alike"},
		{"bigquery my-proj.s.events_20260301", "bigquery my-proj.s.events_2026*", "shards"},
		{"bigquery my-proj.s.events_20260301", "bigquery my-proj.s.events_2025*", two},
		{"bigquery my-proj.s.events_20260301", "bigquery my-proj.s.events_20260302", two},
		{"bigquery my-proj.s.Ord", "bigquery other.s.Ord", two},
		{"hive://meta:9083 dw.ord", "hive://meta spark_catalog.DW.Ord", one},
		{"hive://meta:9083 dw.ord", "hive://meta:10000 dw.ord", "one namespace"},
		{"hive://meta:9083 dev.dw.ord", "hive://meta:9083 prod.dw.ord", two},
		{"hive://meta:9083 dw.ord", "trino://trino:8080 iceberg.dw.ord", "symlinks"},
		{"hive://meta:9083 dw.ord", "trino://trino:8080 iceberg.mart.ord", two},
		{"hive://meta:9083 dw.ord", "snowflake://org-acct a.dw.ord", two},
		{"arn:aws:glue:eu-west-1:123 table/dw/ord", "arn:aws:glue:eu-west-1:123 table/DW/Ord", one},
		{"arn:aws:glue:eu-west-1:123 table/dw/ord", "arn:aws:glue:eu-west-1:456 table/dw/ord", "one namespace"},
		{"arn:aws:glue:eu-west-1:123 table/dw/ord", "awsathena://athena.eu-west-1.amazonaws.com AwsDataCatalog.dw.ord", "symlinks"},
		{"unitycatalog://ws.example main.dw.ord", "databricks://ws.example:443 `Main`.dw.ORD", one},
		{"trino://trino:8080 iceberg.dw.ord", `trino://trino:8080 Iceberg."DW".ORD`, one},
		{"redshift://c1.eu-west-1:5439 dw.raw.ord", `redshift://c1.eu-west-1 DW.RAW."Ord"`, one},
		{"redshift://c1.eu-west-1:5439 dw.raw.ord", "redshift://c1.abc.eu-west-1.redshift.amazonaws.com dw.raw.ord", one},
		{"mssql://wh dw.dbo.Ord", "sqlserver://wh:1433 DW.DBO.ord", one},
		{"oracle://ora svc.APP.ORD", `oracle://ora svc.app."ORD"`, one},
		{"postgres://wh dw.public.ord", "postgres://wh dw.public.Ord", "spell it alike"},
		{"postgres://wh dw.sales.ord", "postgres://wh sales.ord", "whole name"},
		{"postgres://wh dw.sales.ord", "postgres://wh ord", "whole name"},
		{"postgres://wh dw.public.ord", "postgres://wh.internal dw.public.ord", "one namespace"},
		{"postgres://prod.internal dw.public.ord", "postgres://test.internal dw.public.ord", "one namespace"},
		{"mysql://wh dw.ord", "mysql://wh DW.ORD", "spell it alike"},
		{"s3://lake ord", "s3://lake ORD", two},
	} {
		t.Run(test.written+" and "+test.read, func(t *testing.T) {
			f := base.forTenant(fmt.Sprint("pair-", i))
			f.t = t
			named := func(text string) object {
				namespace, name, _ := strings.Cut(text, " ")
				return dataset(namespace, name)
			}
			f.send(completed("load", 1).reads(file("in")).writes(named(test.written)), completed("report", 1).reads(named(test.read)))
			found := f.impact(f.dropOf(file("in"), ""))
			if listed := slices.Contains(broken(found), "3 report"); listed != (test.want == one) {
				t.Errorf("it lists %q", broken(found))
			}
			if test.want == one || test.want == two {
				wantGaps(t, found)
			} else {
				wantGaps(t, found, "may miss report")
				wantGaps(t, found, test.want)
			}
		})
	}
}

func TestLineageItselfTellsNamesakesApart(t *testing.T) {
	f := onSQLite(t)
	upper, lower := dataset("bigquery", "p.s.Ord"), dataset("bigquery", "p.s.ord")
	here, there := dataset("postgres://wh", "dw.public.t"), dataset("postgres://copy.internal", "dw.public.t")
	f.send(completed("a", 1).reads(file("a")).writes(upper), completed("b", 1).reads(file("b")).writes(lower), completed("c", 1).reads(lower),
		completed("copy", 1).reads(here).writes(there))
	wantGaps(t, f.impact(f.dropOf(file("a"), "")))
	wantGaps(t, f.impact(f.dropOf(there, "")))
}

func TestHostsOfOneFormMayShareATable(t *testing.T) {
	base := onSQLite(t)
	// gaps says, for none, one and both of the names being written, whether the other's reader is a gap.
	for scheme, gaps := range map[string][3]bool{"databricks": {true, true, false}, "trino": {true, true, false}, "snowflake": {false, true, false}} {
		f := base.forTenant(scheme)
		here, there := dataset(scheme+"://a.example", "main.dw.ord"), dataset(scheme+"://b.example", "main.dw.ord")
		f.send(completed("near", 1).reads(here), completed("far", 1).reads(there))
		for written, next := range []object{here, there, nil} {
			if found := f.impact(f.dropOf(here, "")); gaps[written] {
				wantGaps(t, found, "may miss far")
			} else {
				wantGaps(t, found)
			}
			if next != nil {
				f.send(completed(fmt.Sprint("load ", written), 1).reads(file("in")).writes(next))
			}
		}
	}
}

func TestASymlinkJoinsTheEnginesOfALake(t *testing.T) {
	f := onSQLite(t)
	hive, trino := dataset("hive://meta:9083", "dw.ord"), dataset("trino://trino:8080", "iceberg.dw.ord")
	f.send(completed("load", 1).reads(file("in")).writes(hive.facet("symlinks", object{"identifiers": []object{trino.with("type", "TABLE")}})),
		completed("report", 1).reads(trino))
	found := f.impact(f.dropOf(file("in"), ""))
	same(t, broken(found), []string{"1 load", "2 iceberg.dw.ord", "3 report"})
	wantGaps(t, found)
}

func TestASkeletonsFieldsMatchByItsEngine(t *testing.T) {
	f := onSQLite(t)
	for namespace, want := range map[string][]string{
		"snowflake://a": {"OrderId"}, "bigquery": {"OrderId"}, "hive://a": {"OrderId"}, "trino://a": {"OrderId"}, "redshift://a": {"OrderId"},
		"mssql://a": {"OrderId"}, "postgres://a": {"OrderId"}, "kafka://a": {"OrderId", "orderid"},
	} {
		middle := dataset(namespace, "d.s.t")
		f.send(completed("write "+namespace, 1).writes(middle.from(file("in"), "id>OrderId")),
			completed("read "+namespace, 1).writes(file("out "+namespace).from(middle, "orderid>id")))
		same(t, f.fieldNames(middle), want)
		walked := edges(walk.From(f.graph(), fieldOf(f.graph().Dataset("s3://lake", "out "+namespace), "id"), lineage.Upstream, 5))
		if len(walked) != 3-len(want) {
			t.Errorf("%s: %q", namespace, walked)
		}
		if f.graph().Resolve(asset.NewURN(asset.DatasetFieldScheme, namespace, "d.s.t", "orderid")) == nil {
			t.Errorf("%s: a field's URN no longer resolves", namespace)
		}
	}

	// Where the schema has both spellings, they are two fields, also for what came before it.
	twins := snowflake("D.S.TWINS")
	f.send(completed("upper", 1).writes(file("upper").from(twins, "ID>id")), completed("lower", 1).writes(file("lower").from(twins, "id>id")))
	f.wantBroken(f.dropOf(twins, "id"), "1 lower", "1 upper", "2 lower", "2 upper")
	f.send(completed("make", 1).reads(twins.schema("ID", "id")).writes(file("made").from(twins, "ID>id")))
	f.wantBroken(f.dropOf(twins, "id"), "1 lower", "2 lower")
}

func TestSchemasResolveSQLInAnyOrder(t *testing.T) {
	base := onSQLite(t)
	in, other, out := snowflake("DW.S.ORD"), snowflake("DW.S.TWO"), snowflake("DW.S.OUT")
	events := []object{
		completed("copy", 2).reads(in, other).writes(out).sqlIn("snowflake", `insert into s.out select ord.*, y, "Full Name" from ord join two on id = x`),
		// Other producers know the fields, and spell them in their own way.
		completed("first", 1).writes(snowflake("dw.s.ord").schema("id", "qty"), other.schema("X", "Y", "Full Name")),
		completed("last", 3).reads(out.schema("A", "B", "C", "D")),
	}
	for i, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		f := base.forTenant(fmt.Sprint("order-", i))
		for _, next := range order {
			f.send(events[next])
			f.graph()
		}
		same(t, f.values(out), []string{"ORD.id>A", "ORD.qty>B", "TWO.Y>C", "TWO.Full Name>D"})
		same(t, f.fieldNames(in), []string{"id", "qty"})

		f.send(completed("first", 4).writes(in.schema("QTY", "ID")))
		same(t, f.values(out), []string{"ORD.QTY>A", "ORD.ID>B", "TWO.Y>C", "TWO.Full Name>D"})
		same(t, f.dump(), f.replica().dump())
	}
}

func TestSQLAddsNoColumnToAWholeSchema(t *testing.T) {
	f := onSQLite(t)
	in, out := snowflake("DW.S.ORD"), snowflake("DW.S.OUT")
	f.send(completed("copy", 1).reads(in.schema("ID", "QTY", "NOTE")).writes(out.schema("A", "B")).sqlIn("snowflake", "insert into out (a, b, c) select id, gone, qty from ord"))
	same(t, f.fieldNames(in), []string{"ID", "QTY", "NOTE"})
	same(t, f.fieldNames(out), []string{"A", "B"})
	f.wantBroken(f.dropOf(in, "qty"), "1 copy", "2 DW.S.OUT")
	// The SQL and the schema disagree, so neither is trusted to clear a field.
	f.wantBroken(f.dropOf(in, "note"), "1 copy?", "2 DW.S.OUT?")
}

func TestDbtsDocumentedColumnsAreNotAllOfThem(t *testing.T) {
	f := onSQLite(t)
	in, out := snowflake("DW.S.ORD"), snowflake("DW.S.OUT")
	untyped := func(o object, name string) object {
		return o.facet("schema", object{"fields": []object{{"name": name}}})
	}
	model := completed("model", 2).reads(untyped(in, "id")).writes(untyped(out, "a")).sqlIn("snowflake", "select id as a, qty as b from ord")
	f.send(model.jobFacet("jobType", object{"integration": "DBT"}))
	same(t, f.values(out), []string{"ORD.id>a", "ORD.QTY>B"})
	f.send(completed("load", 1).writes(in.schema("ID", "QTY", "PRICE")))
	same(t, f.fieldNames(in), []string{"ID", "QTY", "PRICE"})

	// Any other producer's schema is whole, with types or without.
	f = f.forTenant("other")
	f.send(model)
	same(t, f.values(out), []string{"ORD.id>a"})
}

func TestSQLFindsTheDatasetsOfItsRun(t *testing.T) {
	base := onSQLite(t)
	stored := func(name string) object {
		return file("warehouse/dw.db/"+name).facet("symlinks", object{"identifiers": []object{dataset("hive://meta:9083", "dw."+name).with("type", "TABLE")}})
	}
	for i, test := range []struct {
		in, out       object
		dialect, from string
	}{
		{snowflake("DW.RAW.ORD"), snowflake("DW.MART.OUT"), "", `raw."ORD"`},
		{snowflake("RAW.ORD"), snowflake("DW.MART.OUT"), "snowflake", "dw.raw.ord"},
		{snowflake("dw.public.ord"), snowflake("DW.MART.OUT"), "snowflake", "dw..ord"},
		{dataset("bigquery", "my-proj.s.ord"), dataset("bigquery", "my-proj.m.out"), "bigquery", "`my-proj.s.ord`"},
		{dataset("bigquery", "my-proj.s.ord"), dataset("bigquery", "my-proj.m.out"), "", "`s.ord`"},
		{dataset("bigquery", "my-proj.s.ord"), dataset("bigquery", "my-proj.m.out"), "not known", "`my-proj`.s.ord"},
		{dataset("hive://meta", "dw.ord"), dataset("hive://meta", "dw.out"), "spark", "spark_catalog.DW.Ord"},
		{stored("ord"), stored("out"), "", "dw.ord"},
		{dataset("trino://t:8080", "iceberg.dw.ord"), dataset("trino://t:8080", "hive.dw.out"), "trino", `iceberg."DW".ord`},
		{dataset("redshift://c.r:5439", "dw.raw.ord"), dataset("redshift://c.r:5439", "dw.raw.out"), "redshift", "ORD"},
	} {
		t.Run(test.dialect+" "+test.from, func(t *testing.T) {
			f := base.forTenant(fmt.Sprint("run-", i))
			f.t = t
			f.send(completed("j", 1).reads(test.in.schema("x", "y")).writes(test.out.schema("a", "b")).sqlIn(test.dialect, "insert into out select * from "+test.from))
			same(t, strings.Fields(strings.ToLower(strings.Join(f.values(test.out), " "))), []string{"ord.x>a", "ord.y>b"})
			if assets := titles(f.graph().Assets()); len(assets) != 3 {
				t.Errorf("the assets are %q", assets)
			}
		})
	}
}

func TestSQLNamesTablesThatItsRunLeavesOut(t *testing.T) {
	f := onSQLite(t)
	out := snowflake("DW.MART.OUT")
	f.send(completed("j", 1).reads(snowflake("SRC.RAW.ORD")).writes(out).sqlIn("snowflake", "insert into out (a) select o.id from ord o, ref.geo.zones z where z.id = o.zone"))
	f.wantBroken(f.dropOf(snowflake("REF.GEO.ZONES"), "id"), "1 j", "2 DW.MART.OUT")

	// A Spark session's view is no table, and may read any field of the inputs.
	in := dataset("hive://meta", "dw.ord")
	f.send(completed("s", 1).reads(in.schema("id", "qty")).writes(dataset("hive://meta", "dw.out")).sqlIn("spark", "insert into dw.out (a) select o.id from dw.ord o, recent r where r.k = o.id"))
	f.wantBroken(f.dropOf(in, "qty"), "1 s?", "2 dw.out?")
	if f.graph().Dataset("hive://meta", "dw.recent") != nil {
		t.Error("the view became a table")
	}
}

func TestAStructAndItsMembersBreakEachOthersReaders(t *testing.T) {
	f := onSQLite(t)
	in := dataset("bigquery", "p.s.ord").facet("schema", object{"fields": []object{
		{"name": "addr", "type": "RECORD", "fields": []object{{"name": "city"}, {"name": "zip"}}}, {"name": "id", "type": "INT64"},
	}})
	out := dataset("bigquery", "p.s.out")
	f.send(completed("city", 1).writes(file("cities").from(in, "addr.city>city")),
		completed("star", 1).reads(in).writes(out.schema("a", "b")).sqlIn("bigquery", "insert into s.out select * from s.ord"))
	same(t, f.values(out), []string{"ord.addr>a", "ord.id>b"})
	f.wantBroken(f.dropOf(in, "addr"), "1 city", "2 cities", "1 star", "2 p.s.out")
	f.wantBroken(f.dropOf(in, "addr.city"), "1 city", "2 cities", "1 star?", "2 p.s.out?")
	f.wantBroken(f.dropOf(in, "addr.zip"), "1 star?", "2 p.s.out?")
}
