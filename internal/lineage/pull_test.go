package lineage_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func (f *fixture) connect(settings catalog.Settings) *catalog.Connection {
	f.t.Helper()
	connection := f.AddConnection(f.tenant, "shop", settings)
	f.pull(connection)
	return f.Reload(connection)
}

func (f *fixture) revision() int64 {
	head, err := f.store.LineageHead(f.Ctx, f.tenant.ID)
	must(f.t, err)
	return head.Revision
}

func TestTraps(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, testserver.PostgresTraps)
	onEachStore(t, func(t *testing.T, f *fixture) {
		shop := f.connect(catalog.Settings{Config: database.As("traps_reader", "reader")})
		wantGaps(t, f.impact(drop("accounting.invoices", "state")))
		f.wantBroken(drop("accounting.invoices", "state"), "1 open_invoices", "2 invoice_counts")
		f.wantBroken(drop("accounting.invoices", "tags"))
		f.wantBroken(drop("accounting.invoices", "year"), "1 accounting.lines")
		f.wantBroken(drop("USERS", "id"), "1 accounting.invoices", "1 open_invoices", "2 invoice_counts")
		f.wantBroken(impact.Change{Kind: impact.Rename, Connection: "shop", Table: "users", Field: "email"})
		f.wantBroken(impact.Change{Kind: impact.Retype, Connection: "shop", Table: "users", Field: "email"}, "1 open_invoices", "2 invoice_counts")
		same(t, edges(walk.From(f.graph(), fieldOf(f.stored(shop, "open_invoices"), "email"), lineage.Upstream, 1)), []string{
			"users.email → open_invoices.email", "users.id ⇢ open_invoices.email", "accounting.invoices.user_id ⇢ open_invoices.email", "accounting.invoices.state ⇢ open_invoices.email",
		})
		same(t, titles(f.graph().Assets()), nil)

		before := f.revision()
		if f.pull(shop); f.revision() != before {
			t.Error("a pull that found nothing new wrote to the store")
		}
		must(t, f.DeleteConnection(f.Ctx, f.tenant, "shop"))
		same(t, titles(f.graph().Assets()), nil)
		must(t, f.service.Prune(f.Ctx))
		if scopes, err := f.store.LineageScopes(f.Ctx, f.tenant.ID); err != nil || len(scopes) > 0 {
			t.Errorf("the deleted connection left %q, %v", scopes, err)
		}
	})
}

const viewsOfColumn = `select distinct v.relname::text from pg_depend d
	join pg_rewrite r on r.oid = d.objid and d.classid = 'pg_rewrite'::regclass and r.rulename = '_RETURN'
	join pg_class v on v.oid = r.ev_class and v.oid <> d.refobjid
	join pg_attribute a on a.attrelid = d.refobjid and a.attnum = d.refobjsubid
	where d.refobjid = format('%I.%I', $1::text, $2::text)::regclass and a.attname = $3`

func TestViewsAtDistanceOneEqualPgDepend(t *testing.T) {
	for name, script := range map[string]func(*testing.T) string{
		"traps": func(*testing.T) string { return testserver.PostgresTraps },
		"pagila": func(t *testing.T) string {
			script, err := os.ReadFile(testserver.PublicData(t, "samples/pagila-schema.sql"))
			must(t, err)
			return string(script)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, database := onSQLite(t), testserver.Postgres(t).NewDatabase(t, script(t))
			snapshot, err := f.Latest(f.Ctx, f.connect(catalog.Settings{Config: database.Config}))
			must(t, err)
			session, columns, dependencies := database.Connect(t), 0, 0
			for _, table := range snapshot.Tables() {
				for _, field := range table.Fields {
					rows, _ := session.Query(f.Ctx, viewsOfColumn, table.Namespace, table.Name, field.Name)
					want, err := pgx.CollectRows(rows, pgx.RowTo[string])
					must(t, err)
					var got []string
					for _, affected := range f.impact(drop(table.Label(), field.Name)).Affected {
						if view, ok := affected.Asset.(*catalog.Table); ok && affected.Distance == 1 && view.Kind != sources.KindTable {
							got = append(got, view.Name+map[bool]string{false: "?"}[affected.Certain])
						}
					}
					same(t, got, want)
					columns, dependencies = columns+1, dependencies+len(want)
				}
			}
			if t.Logf("%d columns, %d dependencies", columns, dependencies); dependencies == 0 {
				t.Error("nothing was compared")
			}
		})
	}
}

func TestViewsFollowTheSourceAndItsCoverage(t *testing.T) {
	f := onSQLite(t)
	database := testserver.Postgres(t).NewDatabase(t, `create table t (a int, b int, c text); create table hidden (a int);
		create view v (renamed) as select t.a from t, hidden, pg_class where c = 'secret-literal'; create view hidden_view as select b from t`)
	shop := f.connect(catalog.Settings{Config: database.Config, Coverage: sources.Coverage{Exclude: []string{"hidden*"}}})
	same(t, edges(walk.From(f.graph(), f.stored(shop, "v"), lineage.Upstream, 1)), []string{"t → v"})
	same(t, edges(walk.From(f.graph(), fieldOf(f.stored(shop, "t"), "a"), lineage.Downstream, 1)), []string{"t.a → v.renamed"})
	f.wantBroken(drop("t", "b"))
	wantGaps(t, f.impact(drop("t", "b")), "outside the coverage")
	f.wantNotStored("secret-literal")
	f.wantNotStored("hidden_view")

	database.Exec(t, `drop view v, hidden_view; create view w as select b from t`)
	f.record(shop)
	wantGaps(t, f.impact(drop("t", "a")), "no pull has read: w")
	f.pull(shop)
	wantGaps(t, f.impact(drop("t", "b")))
	f.wantBroken(drop("t", "a"))
	f.wantBroken(drop("t", "b"), "1 w")

	locker := database.Connect(t)
	_, err := locker.Exec(f.Ctx, `begin; lock table t`)
	must(t, err)
	if note, err := f.service.PullSQL(f.Ctx, shop); err != nil || !strings.Contains(note, "1 of 1 views") {
		t.Errorf("under a lock: %q, %v", note, err)
	}
	same(t, edges(walk.From(f.graph(), fieldOf(f.stored(shop, "t"), "b"), lineage.Downstream, 1)), []string{"t.b → w.b"})
	must(t, locker.Close(f.Ctx))

	refused, err := f.UpdateConnection(f.Ctx, f.tenant, "shop", new(sources.Secret("wrong")), func(*catalog.Settings) {})
	must(t, err)
	_, err = f.service.PullSQL(f.Ctx, refused)
	wantCode(t, err, fault.DataSourceDown, "")
	f.wantBroken(drop("t", "b"), "1 w")
	wantGaps(t, f.impact(drop("t", "b")), "view definitions could not be read")
}

func TestDependentsThatAreNotFollowedAreGaps(t *testing.T) {
	f := onSQLite(t)
	database := testserver.Postgres(t).NewDatabase(t, `create table t (a int, b int, late int); create view v as select a from t;
		create schema reports; create view reports.unseen as select b from t;
		create table parent (id int); create table child () inherits (parent); create role unseen_reader login password 'reader'`)
	shop := f.connect(catalog.Settings{Config: database.As("unseen_reader", "reader")})
	wantGaps(t, f.impact(drop("t", "b")), "is not followed")
	wantGaps(t, f.impact(drop("parent", "id")), "is not followed")
	wantGaps(t, f.impact(drop("t", "late")))

	database.Exec(t, `create or replace view v as select a, late from t`)
	f.record(shop)
	wantGaps(t, f.impact(drop("t", "late")), "has changed since a pull last read its views")
	f.pull(shop)
	wantGaps(t, f.impact(drop("t", "late")))
	f.wantBroken(drop("t", "late"), "1 v")
}

func TestQueryLog(t *testing.T) {
	f := onSQLite(t)
	database := testserver.Postgres(t).NewDatabase(t, `create table orders (amount int, state text, note text); create table totals (sum bigint); create table hidden (n int)`)
	settings := catalog.Settings{Config: database.Config, Pull: &schedule.Plan{QueryLog: new(true)}, Coverage: sources.Coverage{Exclude: []string{"hidden"}}}
	shop := f.AddConnection(f.tenant, "shop", settings)
	if note := f.pull(shop); !strings.Contains(note, "pg_stat_statements is not installed") {
		t.Errorf("the note is %q", note)
	}
	wantGaps(t, f.impact(drop("orders", "")), "query log could not be read")

	database.Exec(t, `create extension pg_stat_statements`, `insert into totals select sum(amount) from orders where state = 'secret-literal'`,
		`update orders set amount = 1 where note = ''`, `insert into hidden select length(note) from orders`)
	f.pull(shop)
	wantGaps(t, f.impact(drop("orders", "")), "outside the coverage")
	wantGaps(t, f.impact(drop("orders", "note")), `depends on "orders.note"`)
	wantGaps(t, f.impact(drop("orders", "state")))
	f.wantBroken(drop("orders", "state"), "1 totals", "1 INSERT totals FROM orders")
	f.wantBroken(drop("orders", "note"), "1 UPDATE orders", "1 SELECT orders")
	f.wantNotStored("hidden")
	if found := walk.From(f.graph(), fieldOf(f.stored(shop, "orders"), "amount"), lineage.Downstream, 1); len(found.Edges) != 1 || found.Edges[0].Evidence != lineage.ByQueryLog {
		t.Errorf("got %q", edges(found))
	}
	before := f.revision()
	if f.pull(shop); f.revision() != before {
		t.Error("the same statements were written again")
	}

	database.Exec(t, `select pg_stat_statements_reset(0, (select oid from pg_database where datname = current_database()), 0)`)
	f.pull(shop)
	f.wantBroken(drop("orders", "state"), "1 totals", "1 INSERT totals FROM orders")
	wantGaps(t, f.impact(drop("orders", "note")), "outside the coverage")
	for range 8 {
		f.wait(day)
		f.pullLog(shop)
	}
	f.wantBroken(drop("orders", "state"))
	wantGaps(t, f.impact(drop("orders", "note")))
	same(t, edges(walk.From(f.graph(), f.stored(shop, "totals"), lineage.Upstream, 1)), []string{"orders → totals"})
	f.wait(lineage.DefaultRetention + time.Hour)
	must(t, f.service.Prune(f.Ctx))
	same(t, edges(walk.From(f.graph(), f.stored(shop, "totals"), lineage.Upstream, 1)), nil)
}

func TestMySQLViewsAndDigests(t *testing.T) {
	f := onSQLite(t)
	database := testserver.MySQL(t).NewDatabase(t, `create table orders (Amount int, state text, note text, unused int); create table notes (body text);
		create view paid (total) as select sum(amount) from orders where state = 'paid'; insert into notes select note from orders`)
	shop := f.connect(catalog.Settings{Config: database.Config, Pull: &schedule.Plan{QueryLog: new(true)}})
	wantGaps(t, f.impact(drop("orders", "")))
	f.wantBroken(impact.Change{Kind: impact.Rename, Connection: "shop", Table: "orders", Field: "STATE"}, "1 paid")
	f.wantBroken(drop("orders", "note"), "1 notes", "1 INSERT notes FROM orders")
	f.wantBroken(drop("orders", "unused"))
	same(t, titles(walk.From(f.graph(), fieldOf(f.stored(shop, "orders"), "amount"), lineage.Downstream, 1).Nodes), []string{"paid.total"})
}

func TestSQLiteViews(t *testing.T) {
	f, path := onSQLite(t), filepath.Join(t.TempDir(), "shop.db")
	database, err := sql.Open("sqlite", path)
	must(t, err)
	defer database.Close()
	_, err = database.Exec(`create table Orders (amount, state, unused); create view Paid as select amount from orders where STATE = 'paid'`)
	must(t, err)
	f.connect(catalog.Settings{Config: sources.Config{Dialect: sources.SQLite, Database: path}})
	wantGaps(t, f.impact(drop("orders", "")))
	f.wantBroken(drop("orders", "state"), "1 Paid")
	rename := func(field string) impact.Change {
		return impact.Change{Kind: impact.Rename, Connection: "shop", Table: "orders", Field: field}
	}
	f.wantBroken(rename("amount"), "1 Paid")
	f.wantBroken(rename("state"))
	f.wantBroken(rename(""))
	f.wantBroken(drop("orders", "unused"))
}

func TestAnalyzeSQL(t *testing.T) {
	unbounded := func(int) bool { return true }
	f := onSQLite(t)
	snapshot := f.stored(f.shop(table("orders", "amount", "state"), table("totals", "sum")), "orders").Snapshot
	if diff := cmp.Diff(&lineage.SQLAnalysis{Reads: []string{"orders"}, Writes: []string{"totals"}, Flows: []*lineage.SQLFlow{
		{FromTable: "orders", FromField: "amount", ToTable: "totals", ToField: "sum", Kind: lineage.Direct},
		{FromTable: "orders", FromField: "state", ToTable: "totals", Kind: lineage.Indirect},
	}}, lineage.AnalyzeSQL(snapshot, `insert into totals select sum(amount) from orders where state = 'paid'`, unbounded)); diff != "" {
		t.Error(diff)
	}
	if got := lineage.AnalyzeSQL(snapshot, `select from from orders`, unbounded); got.Problem == "" {
		t.Errorf("got %+v, want a problem", got)
	}
}
