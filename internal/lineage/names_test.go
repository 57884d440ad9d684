package lineage_test

import (
	"fmt"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/sources"
)

// declare adds a connection, and records its tables.
func (f *fixture) declare(name string, config sources.Config, tables ...sources.Table) *catalog.Connection {
	f.t.Helper()
	if config.User == "" {
		config.User = "app"
	}
	connection := f.AddConnection(f.tenant, name, catalog.Settings{Config: config})
	f.RecordTables(connection, tables...)
	return f.Reload(connection)
}

func (f *fixture) setAliases(connection *catalog.Connection, aliases ...string) {
	f.t.Helper()
	_, err := f.UpdateConnection(f.Ctx, f.tenant, connection.Name, nil, func(settings *catalog.Settings) { settings.Aliases = aliases })
	must(f.t, err)
}

func dropIn(connection string) impact.Change {
	return impact.Change{Kind: impact.Drop, Connection: connection, Table: "orders"}
}

func TestNamesThatJDBCProducersSend(t *testing.T) {
	f := onSQLite(t)
	at := func(dialect sources.Dialect, host string, port int, database string) sources.Config {
		return sources.Config{Dialect: dialect, Host: host, Port: port, Database: database}
	}
	f.declare("my", at(sources.MySQL, "db", 0, "shop"), storetest.Table("", "orders"), storetest.Table("", "crm.dotted"))
	f.declare("mycrm", at(sources.MySQL, "db", 0, "crm"), storetest.Table("", "users"))
	f.declare("pg", at(sources.PostgreSQL, "db", 0, "shop"), table("orders"), storetest.Table("shop", "orders"))
	f.declare("ms", at(sources.SQLServer, "db", 14330, "shop"), storetest.Table("dbo", "Orders"), storetest.Table("sales", "Leads"))
	f.declare("mscrm", at(sources.SQLServer, "db", 14330, "crm"), storetest.Table("dbo", "Users"))

	g := f.graph()
	for _, test := range [][3]string{
		{"mysql://db:3306", "shop.shop.orders", "my orders"},
		{"mysql://db:3306", "shop.`shop`.`orders`", "my orders"},
		{"mysql://db:3306", "shop.crm.users", "mycrm users"},
		{"mysql://db:3306", "shop.crm.dotted", `my "crm.dotted"`},
		{"mysql://db:3306", "shop.staging.orders", ""},
		{"mysql://db:3306", "shop.orders AS o", "my orders"},
		{"postgres://db:5432", "shop.shop.public.orders", "pg orders"},
		{"postgres://db:5432", "shop.shop.orders", "pg shop.orders"},
		{"postgres://db:5432", "other.shop.public.orders", ""},
		{"sqlserver://db:14330", "shop.shop.dbo.orders", "ms Orders"},
		{"sqlserver://db:14330", "shop.crm..users", "mscrm Users"},
		{"sqlserver://db/INST", "shop.dbo.orders", "ms Orders"},
		{"sqlserver://db/INST", "shop.orders", "ms Orders"},
		{"sqlserver://db:14330/INST", "shop.orders", "ms Orders"},
		{"sqlserver://db:1500/INST", "shop.dbo.orders", ""},
		{"sqlserver://db/MSSQLSERVER", "shop.dbo.orders", ""},
		{`mssql://db\INST`, "shop.dbo.orders", "ms Orders"},
		{"sqlserver://db:14330/shop", "sales.leads", "ms sales.Leads"},
		{"mssql://db:14330/shop", "sales.leads", "ms sales.Leads"},
	} {
		got := ""
		if table := g.Dataset(test[0], test[1]); table != nil {
			got = table.Connection.Name + " " + table.Title()
		}
		if got != test[2] {
			t.Errorf("%s %s is %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func TestANameWithTwoReadingsFollowsTheTables(t *testing.T) {
	f := onSQLite(t)
	f.send(completed("load", 1).reads(dataset("mysql://db", "shop.crm.users")))
	f.graph()
	shop := f.declare("shop", sources.Config{Dialect: sources.MySQL, Host: "db", Database: "shop"}, storetest.Table("", "orders"))
	f.graph()
	f.RecordTables(shop, storetest.Table("", "orders"), storetest.Table("", "crm.users"))
	f.wantBroken(drop(`"crm.users"`, ""), "1 load")
}

func TestAnInstanceAmongSeveralIsAGap(t *testing.T) {
	f := onSQLite(t)
	orders := storetest.Table("dbo", "orders")
	f.declare("shop", sources.Config{Dialect: sources.SQLServer, Host: "db", Database: "shop"}, orders)
	f.send(completed("load", 1).reads(dataset("sqlserver://db/TEST", "shop.dbo.orders")))
	f.wantBroken(drop("orders", ""), "1 load")

	f.declare("test", sources.Config{Dialect: sources.SQLServer, Host: "db", Port: 14330, Database: "shop"}, orders)
	for _, connection := range []string{"shop", "test"} {
		impact := f.impact(dropIn(connection))
		same(t, broken(impact), nil)
		wantGaps(t, impact, `db\test`)
		wantGaps(t, impact, "give its port")
	}
}

func TestAHostThatIsNoAliasIsAGap(t *testing.T) {
	f := onSQLite(t)
	shop := f.shop(table("orders", "id", "note"), table("totals", "id"), table("users", "id"), table("copy", "id"))
	at := func(host, name string) object { return dataset("postgres://"+host, name) }
	pooled := at("pooler:6432", "shop.public.orders")
	f.send(
		completed("export", 1).writes(file("out").from(pooled, "id>id")),
		completed("other database", 1).reads(at("elsewhere", "crm.public.users")),
		completed("other schema", 1).reads(at("elsewhere", "shop.audit.users")),
		completed("other engine", 1).reads(dataset("mysql://elsewhere", "shop.users")),
		completed("staging", 1).reads(at("staging", "shop.public.users")))
	f.declare("staging", sources.Config{Dialect: sources.PostgreSQL, Host: "staging", Database: "shop"}, table("users", "id"))

	for _, part := range []string{"pooler:6432", "export", `if that is connection "shop", add the address to its aliases`} {
		wantGaps(t, f.impact(drop("orders", "id")), part)
	}
	wantGaps(t, f.impact(drop("orders", "")), "pooler:6432")
	wantGaps(t, f.impact(drop("orders", "note")))
	wantGaps(t, f.impact(drop("users", "")))

	f.setAliases(shop, "pooler:6432")
	wantGaps(t, f.impact(drop("orders", "id")))
	f.wantBroken(drop("orders", "id"), "1 export", "2 out")

	t.Run("further down", func(t *testing.T) {
		f.send(completed("sum", 1).reads(pg("users")).writes(pg("totals")), completed("report", 1).reads(at("10.0.0.5", "shop.public.TOTALS")))
		wantGaps(t, f.impact(drop("users", "")), "10.0.0.5:5432")
		f.send(completed("report", 2).reads(at("10.0.0.5", "shop.public.TOTALS"), pg("totals")))
		wantGaps(t, f.impact(drop("users", "")))
	})
	t.Run("written under the other name", func(t *testing.T) {
		f.send(completed("fill", 1).reads(pg("users")).writes(at("primary", "shop.public.copy")))
		wantGaps(t, f.impact(drop("users", "")))
		wantGaps(t, f.impact(drop("copy", "id")), "primary:5432")
		f.send(completed("read copy", 1).reads(pg("copy")))
		wantGaps(t, f.impact(drop("users", "")), "primary:5432")
	})
}

func TestANameWithoutItsDatabaseIsAGap(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders"), table("users"), table("lines"))
	f.send(
		completed("qualified", 1).reads(dataset(shopNamespace, "public.orders")),
		completed("bare", 1).reads(dataset(shopNamespace, "users")),
		completed("elsewhere", 1).reads(dataset("postgres://elsewhere", "public.lines"), dataset(shopNamespace, "crm.lines")))
	wantGaps(t, f.impact(drop("orders", "")), "without its database")
	wantGaps(t, f.impact(drop("users", "")), "without its database")
	wantGaps(t, f.impact(drop("lines", "")))
}

func TestSupabaseProjectsBehindOnePooler(t *testing.T) {
	const pooler = "aws-0-eu-west-1.pooler.supabase.com"
	project := func(ref string) sources.Config {
		return sources.Config{Dialect: sources.PostgreSQL, Host: pooler, Port: 6543, Database: "postgres", User: "postgres." + ref}
	}
	orders := func(host string) object { return dataset("postgres://"+host, "postgres.public.orders") }
	f := onSQLite(t)
	production := f.declare("production", project("prodref"), table("orders"))
	f.send(completed("pooled", 1).reads(orders(pooler+":5432")), completed("direct", 1).reads(orders("db.prodref.supabase.co")),
		completed("of a third", 1).reads(orders("db.thirdref.supabase.co")))
	impact := f.impact(dropIn("production"))
	same(t, broken(impact), []string{"1 direct", "1 pooled"})
	wantGaps(t, impact)

	for _, config := range []sources.Config{project("stageref"), {Dialect: sources.PostgreSQL, Host: "db.stageref.supabase.co", Database: "postgres"}} {
		staging := f.declare("staging", config, table("orders"))
		f.wantBroken(dropIn("production"), "1 direct")
		f.wantBroken(dropIn("staging"))
		wantGaps(t, f.impact(dropIn("production")), "db.prodref.supabase.co")
		wantGaps(t, f.impact(dropIn("staging")), pooler)

		f.setAliases(production, pooler)
		f.wantBroken(dropIn("production"), "1 direct", "1 pooled")
		wantGaps(t, f.impact(dropIn("staging")))

		f.setAliases(staging, pooler)
		f.wantBroken(dropIn("staging"))
		wantGaps(t, f.impact(dropIn("staging")), pooler)

		f.setAliases(production)
		must(t, f.DeleteConnection(f.Ctx, f.tenant, "staging"))
	}
	f.wantBroken(dropIn("production"), "1 direct", "1 pooled")
}

func TestFlinksLocalTableNamesJoinNothing(t *testing.T) {
	for _, test := range [][3]string{
		{"kafka://broker:9092", "kafka://broker:9092", "default_catalog.default_database.sink"},
		{"arn:aws:kinesis:eu-west-1:1", "arn:aws:kinesis:eu-west-1:1", "my_catalog.db.sink"},
		{"kafka://broker:9092", "flink://", "default_database.sink"},
	} {
		f := onSQLite(t)
		f.shop(table("orders"), table("users"))
		topic := func(name string) object {
			return dataset(test[0], name).facet("symlinks", object{"identifiers": []object{dataset(test[1], test[2]).with("type", "TABLE")}})
		}
		for _, name := range []string{"orders", "users"} {
			f.send(completed("publish "+name, 1).reads(pg(name)).writes(topic(name+"-topic")), completed("consume "+name, 1).reads(topic(name+"-topic")))
		}
		f.wantBroken(drop("orders", ""), "1 publish orders", "2 orders-topic", "3 consume orders")
	}
}

func TestColumnLineageThatOmitsTheDatabase(t *testing.T) {
	f := onSQLite(t)
	shop := f.shop(table("ord", "id", "qty", "price"), table("rep", "a", "b"))
	short := dataset(shopNamespace, "public.ord")
	f.send(completed("j", 1).reads(pg("ord")).writes(pg("rep").from(short, "qty>a")))
	same(t, edges(walk.From(f.graph(), fieldOf(f.stored(shop, "rep"), "a"), lineage.Upstream, 1)), []string{"ord.qty → rep.a"})
	f.wantBroken(drop("ord", "qty"), "1 j", "2 rep")
	f.wantBroken(drop("ord", "price"))
	same(t, titles(f.graph().Assets()), []string{"j"})

	// Either input may be meant.
	f.send(completed("j", 2).reads(pg("ord"), dataset(shopNamespace, "archive.public.ord")).writes(pg("rep").from(short, "qty>a")))
	f.wantBroken(drop("ord", "price"), "1 j?", "2 rep?")
}

func TestDatedOutputsLeadToTheReaderOfTheirDataset(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders", "id", "note"), table("users", "id"))
	events := []object{completed("report", 1).reads(file("events/"))}
	for hour := range 48 {
		events = append(events, completed("export", hour).writes(file(fmt.Sprintf("events/region=eu/dt=2026-03-0%d/hour=%d", 1+hour/24, hour%24)).from(pg("orders"), "id>id", "note>note")))
	}
	f.send(events...)
	f.wantBroken(drop("orders", "note"), "1 export", "2 events", "3 report")

	// A later run replaces those of other dates, but not those of other regions.
	f.send(completed("export", 50).writes(file("events/region=eu/dt=2026-03-03/hour=2").from(pg("orders"), "id>id")),
		completed("export", 51).reads(pg("users")).writes(file("events/region=us/dt=2026-03-03/hour=3")))
	f.wantBroken(drop("orders", "note"))
	f.wantBroken(drop("orders", "id"), "1 export", "2 events", "3 report")

	f.send(completed("expire", 60).writes(file("events/region=eu/dt=2026-03-01").facet("lifecycleStateChange", object{"lifecycleStateChange": "DROP"})))
	if f.graph().Dataset("s3://lake", "events").Dropped {
		t.Error("dropping a partition dropped its dataset")
	}
}

func TestPartitionsOfAPathAreOneDataset(t *testing.T) {
	f := onSQLite(t)
	for name, want := range map[string]string{
		"events/dt=2026-03-01/hour=7":              "events",
		"events/dt=2026-03-01/":                    "events",
		"events/region=eu/dt=20260301/part-0.parq": "events",
		"events/dt=*/*.parquet":                    "events",
		"events/2026/03/01/07":                     "events",
		"events/2026-03-01T07:00:00":               "events",
		"events/":                                  "events",
		"dt=2026-03-01":                            "/",
		"daily/2026-03-01/orders.csv":              "daily/*/orders.csv",
		"daily/dt=2026-03-01/users":                "daily/dt=*/users",
		"env=prod/orders/day=1":                    "env=prod/orders",
		"env=test/orders":                          "env=test/orders",
		"customers/1234":                           "customers/1234",
		"customers/2026":                           "customers/2026",
		"customers/99999999":                       "customers/99999999",
	} {
		f.send(completed("write "+name, 1).writes(file(name)))
		g := f.graph()
		if got := g.Dataset("s3://lake", name); got == nil || got.Title() != want {
			t.Errorf("%s is not of the dataset %s", name, want)
		}
		urn := catalog.NewSkeleton(asset.DatasetID{Namespace: "s3://lake", Name: name}, nil, sources.TableID{Name: name}, nil).URN()
		if got := g.Resolve(urn); got == nil || got.Title() != want {
			t.Errorf("the URN of %s does not lead to %s", name, want)
		}
	}
}

func TestACutImpactKeepsWhatHasReaders(t *testing.T) {
	f := onSQLite(t)
	f.shop(table("orders"))
	events := []object{completed("export", 0).reads(pg("orders")).writes(file("zone")), completed("report", 0).reads(file("zone")).writes(file("summary"))}
	for i := range 30 {
		events = append(events, completed("export", 1+i).reads(pg("orders")).writes(file(fmt.Sprintf("dump-%02d.csv", i))))
	}
	f.send(events...)
	found, err := impact.Of(f.Ctx, f.graph(), []impact.Change{drop("orders", "")}, 4)
	must(t, err)
	if got := fmt.Sprint(broken(found), titles(found.Affected[3].Path()), found.Truncated); got != "[1 export 2 zone 2 dump-00.csv 3 report] [orders export zone report] true" {
		t.Error(got)
	}
}
