package lineage_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/sources"
)

func TestDatasetsResolveToTables(t *testing.T) {
	f := onSQLite(t)
	add := func(name string, config sources.Config, aliases []string, tables ...sources.Table) {
		if config.Dialect != sources.SQLite {
			config.Host, config.User, config.Password = "db.internal", "app", "secret"
		}
		f.RecordTables(f.AddConnection(f.tenant, name, catalog.Settings{Config: config, Aliases: aliases}), tables...)
	}
	add("pg", sources.Config{Dialect: sources.PostgreSQL, Database: "shop"}, []string{"Pooler:6432", "[::1]:7000"}, table("orders"), table("Users"), table("users"), table("a.b"))
	add("crm", sources.Config{Dialect: sources.PostgreSQL, Database: "crm", Port: 5433}, []string{"crm-db"}, table("orders"))
	add("my", sources.Config{Dialect: sources.MySQL, Database: "shop"}, nil, storetest.Table("", "orders"))
	add("ms", sources.Config{Dialect: sources.SQLServer, Database: "Shop"}, nil, storetest.Table("dbo", "Orders"))
	add("ora", sources.Config{Dialect: sources.Oracle, Database: "FREEPDB1"}, nil, storetest.Table("APP", "ORDERS"))
	add("mongo", sources.Config{Dialect: sources.MongoDB, Database: "shop"}, nil, storetest.Table("", "fs.files"))
	add("lite", sources.Config{Dialect: sources.SQLite, Database: "/data/shop.db"}, nil, storetest.Table("", "orders"))

	g := f.graph()
	for _, test := range [][3]string{
		{"postgres://db.internal:5432", "shop.public.orders", "pg orders"},
		{"postgresql://DB.Internal.", "shop.public.ORDERS", "pg orders"},
		{"postgres://etl:p@ss@db.internal:5432", "shop.orders", "pg orders"},
		{"jdbc:postgresql://db.internal/shop?password=x", "public.orders", "pg orders"},
		{"postgres://standby:5432,db.internal:5432", "shop.public.orders", "pg orders"},
		{"postgres://pooler:6432", "shop.public.Users", "pg Users"},
		{"postgres://localhost:7000", "shop.public.USERS", "pg users"},
		{"postgres://db.internal", "shop.public.a.b", `pg "a.b"`},
		{"postgres://db.internal", `"shop"."public"."a.b"`, `pg "a.b"`},
		{"postgres://db.internal", `shop.public."ORDERS"`, ""},
		{"postgres://db.internal:5433", "crm.public.orders", "crm orders"},
		{"postgres://crm-db", "crm.public.orders", "crm orders"},
		{"postgres://db.internal:5433", "shop.public.orders", ""},
		{"postgres://db.internal:5432", "crm.public.orders", ""},
		{"postgres://db.internal:5432/shop", "staging.public.orders", ""},
		{"postgres://db.internal:5432", "public.orders", ""},
		{"postgres://db.internal:5432", "orders", ""},
		{"postgres://pooler", "shop.public.orders", ""},
		{"postgres://elsewhere:5432", "shop.public.orders", ""},
		{"redshift://db.internal:5432", "shop.public.orders", ""},
		{"mysql://db.internal", "shop.orders", "my orders"},
		{"mysql://db.internal:3306", "shop.ORDERS", ""},
		{"mysql://db.internal:3306", "SHOP.orders", ""},
		{"mssql://db.internal:1433", "SHOP.DBO.orders", "ms Orders"},
		{"sqlserver://db.internal;user=sa;password=x", "[shop].[dbo].[Orders]", "ms Orders"},
		{"oracle://db.internal:1521", "freepdb1.app.orders", "ora ORDERS"},
		{"mongodb://db.internal:27017/shop", "fs.files", "mongo fs.files"},
		{"mongodb://db.internal", "shop.fs.files", "mongo fs.files"},
		{"sqlite:/data/shop.db", "main.Orders", "lite orders"},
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

func TestTwoConnectionsToOneTableShareItsLineage(t *testing.T) {
	f := onSQLite(t)
	shop := f.shop(table("orders", "id"), table("copy", "id"))
	settings := shopSettings()
	settings.Aliases = []string{"pooler:6432"}
	twin := f.AddConnection(f.tenant, "twin", settings)
	f.RecordTables(twin, table("orders", "id"), table("copy", "id"))
	f.send(completed("load", 1).reads(dataset("postgres://pooler:6432", "shop.public.orders")).writes(pg("copy")))
	for _, connection := range []*catalog.Connection{shop, twin} {
		reached := walk.From(f.graph(), f.stored(connection, "orders"), lineage.Downstream, 1).Nodes
		if len(reached) != 1 || reached[0].URN() != f.stored(connection, "copy").URN() {
			t.Errorf("%s reaches %v", connection.Name, reached)
		}
	}
	f.wantBroken(drop("orders", ""), "1 load", "2 copy")
}

func TestNothingCrossesTenants(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		other := f.forTenant("other")
		other.shop(table("orders"))
		f.send(completed("load", 1).reads(pg("orders")).writes(file("out")))
		other.send(event("START", "unrelated", "load-1", 1))
		other.wantBroken(drop("orders", ""))
		same(t, titles(other.graph().Assets()), []string{"unrelated"})
		if runs, err := f.service.Runs(f.Ctx, other.tenant.ID, job("load"), "", 10); err != nil || len(runs) > 0 || other.graph().Resolve(job("load").URN()) != nil {
			t.Errorf("another tenant sees the job: %v, %v", runs, err)
		}
	})
}

func TestASkeletonFillsInStepByStep(t *testing.T) {
	f := onSQLite(t)
	f.send(completed("load", 1).reads(pg("ORDERS")).writes(file("out").from(pg("ORDERS"), "ID>key")))
	skeleton := f.graph().Dataset(shopNamespace, "shop.public.ORDERS")
	must(t, f.Annotate(f.Ctx, f.tenant, skeleton, nil, catalog.AnnotationEdit{Owner: new("ana")}))

	shop := f.shop()
	thin := f.graph().Resolve(skeleton.URN()).(*catalog.Table)
	if !thin.Skeleton() || thin.Connection.Name != "shop" || thin.Title() != "ORDERS" || thin.URN() != skeleton.URN() {
		t.Errorf("with a connection and no version: %+v", thin)
	}
	impact := f.impact(drop("ORDERS", "id"))
	wantGaps(t, impact, "never been pulled")
	same(t, broken(impact), []string{"1 load", "2 out"})

	structure := sources.Structure{Rules: sources.DefaultRules(shop.Config), Tables: []sources.Table{table("orders", "id")}}
	live := &catalog.Snapshot{Snapshot: sources.NewSnapshot(structure, time.Now()), Connection: shop}
	same(t, edges(walk.From(f.graph(), fieldOf(live.Asset(live.Table("orders")), "id"), lineage.Downstream, 1)), []string{"orders.id → out.key"})

	f.RecordTables(shop, table("orders", "id"))
	filled := f.graph().Resolve(skeleton.URN())
	if filled.URN() != f.stored(shop, "orders").URN() || f.CurrentView(f.tenant).Owner(filled, f.graph()) != "ana" {
		t.Errorf("with a version: %+v", filled)
	}

	must(t, f.DeleteConnection(f.Ctx, f.tenant, "shop"))
	same(t, edges(walk.From(f.graph(), skeleton, lineage.Downstream, 1)), []string{"shop.public.ORDERS → out"})
}

func TestLineageIsSafeOnCyclesAndHonestAboutTruncation(t *testing.T) {
	f := onSQLite(t)
	for i := range 4 {
		from := file(fmt.Sprint("t", i))
		f.send(completed(fmt.Sprint("step", i), 1).reads(from).writes(file(fmt.Sprint("t", (i+1)%4)).from(from, "x>x")))
	}
	g := f.graph()
	start := g.Dataset("s3://lake", "t0")
	for depth := range 6 {
		for _, direction := range []lineage.Direction{lineage.Upstream, lineage.Downstream} {
			for _, found := range []*walk.Lineage{walk.From(g, start, direction, depth), walk.From(g, fieldOf(start, "x"), direction, depth)} {
				if len(found.Edges) != min(depth, 4) || len(found.Nodes) != min(depth, 3) || found.Truncated != (depth < 4) {
					t.Errorf("%s to depth %d: %q, truncated %v", direction, depth, edges(found), found.Truncated)
				}
			}
		}
	}
	edge := walk.From(g, start, lineage.Downstream, 1).Edges[0]
	if edge.Job.Name != "step0" || edge.Evidence != lineage.ByEvent || !edge.LastSeenAt.Equal(at(1)) {
		t.Errorf("got %+v", edge)
	}
}
