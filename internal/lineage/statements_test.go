package lineage_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/dbsql"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/querylog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

// newRole is named after the database, since a server's roles are shared.
func newRole(t *testing.T, database *testserver.PostgresDatabase) sources.Config {
	name := database.Config.Database + "_app"
	database.Exec(t, "create role "+name+" login password 'pw'; grant connect on database "+database.Config.Database+" to "+name)
	return database.As(name, "pw")
}

func (f *fixture) statements() []asset.Asset { return f.graph().AssetsOf(asset.Statement) }

func (f *fixture) pullLog(connection *catalog.Connection) {
	f.t.Helper()
	_, err := f.service.PullLog(f.Ctx, f.Reload(connection))
	must(f.t, err)
}

func TestWhatPostgreSQLsStatementsUse(t *testing.T) {
	f, database, shop := withCode(t, `create extension pg_stat_statements;
		create table orders (id int, coupon text, note text, spare int, copied int, fetched int, joined int, total int); create table notes (body text, extra int);
		create table payroll (id int, wage int); create table parts (name text, oid int, path text);
		create schema sales; create table sales.leads (score int, rank int); create schema north; create table north.stock (qty int, bin int);
		create schema south; create table south.stock (qty int);
		create view recent as select id, total from orders;
		create function first_note() returns text language plpgsql as 'begin return (select note from orders limit 1); end'`,
		func(s *catalog.Settings) { s.Exclude = []string{"payroll"} })
	app := newRole(t, database).User
	database.Exec(t, "grant usage on schema sales to "+app+"; grant select on sales.leads to "+app+"; alter role "+app+" set search_path = sales, public",
		`select coupon from orders where id = 1 /* secret-literal */`, `select * from notes`, `select total from recent`, `insert into notes values ('secret-literal')`,
		`set pg_stat_statements.track = 'all'; select first_note()`,
		`copy (select copied from orders where coupon = 'secret-literal') to '/dev/null'`,
		`begin; declare c cursor for select fetched from orders where coupon = 'secret-literal'; commit`,
		`prepare p (int) as delete from notes where body = $1::text; execute p (1)`,
		`select wage from payroll p join orders o on p.id = o.joined`,
		`set search_path = sales; set role `+app+`; select score from leads; reset role; set search_path = north; select qty from stock; reset search_path`,
		`create view gone as select spare from orders; drop view gone; create table once as select spare from orders; drop table once;
		select spare into twice from orders; drop table twice; create index on orders (spare); explain select spare from orders; analyze orders (spare)`)
	f.pull(shop)
	f.pull(shop) // which sees all of our own queries

	same(t, titles(f.statements()), []string{
		"SELECT orders", "SELECT notes", "SELECT recent", "INSERT notes", "CALL first_note", "COPY orders", "SELECT orders", "DELETE notes", "SELECT orders",
		"SELECT sales.leads", "SELECT north.stock, south.stock",
	})
	f.wantPaths(drop("orders", "coupon"), "SELECT orders READS", "COPY orders READS", "SELECT orders READS")
	f.wantPaths(drop("orders", "note"), "first_note READS", "first_note > CALL first_note CALLS")
	f.wantPaths(drop("orders", "total"), "recent READS", "recent > SELECT recent READS")
	f.wantPaths(drop("orders", "joined"), "SELECT orders READS")
	f.wantPaths(drop("orders", "spare"))
	f.wantPaths(drop("notes", "extra"))
	f.wantPaths(drop("notes", "body"), "INSERT notes WRITES", "DELETE notes READS")
	f.wantPaths(drop("sales.leads", "score"), "SELECT sales.leads READS")
	f.wantPaths(drop("north.stock", "qty"), "SELECT north.stock, south.stock REFERS?")
	f.wantPaths(drop("north.stock", "bin"))
	wantGaps(t, f.impact(drop("orders", "coupon")))
	for _, secret := range []string{"secret-literal", "payroll", "wage"} {
		f.wantNotStored(secret)
	}

	own := f.impact(drop("sales.leads", "")).Affected[0].Asset.(*querylog.Statement)
	if g := f.graph(); own.Account != app || g.Resolve(own.URN()) == nil || dbsql.ActivityOf(g, own).Calls != 1 {
		t.Errorf("got %+v", own)
	}
	same(t, titles(walk.Dependencies(f.graph(), own)), []string{"sales.leads", "sales.leads.score"})
	same(t, edges(walk.From(f.graph(), own, lineage.Upstream, 1)), []string{"sales.leads → SELECT sales.leads"})
	same(t, edges(walk.From(f.graph(), f.stored(shop, "sales.leads"), lineage.Downstream, 1)), nil)
}

func TestAStatementCountsWhileItRuns(t *testing.T) {
	f, database, shop := withCode(t, `create extension pg_stat_statements; create table orders (coupon text, note text, old text); create table archive (old text)`)
	const steady = "select note from orders"
	database.Exec(t, "select coupon from orders", steady, "insert into archive select old from orders")
	f.pull(shop)
	f.wantBroken(drop("orders", "old"), "1 INSERT archive FROM orders", "1 archive")

	before := f.revision()
	if f.pullLog(shop); f.revision() != before {
		t.Error("a pull wrote though nothing had run")
	}
	database.Exec(t, steady)
	f.pullLog(shop)
	if written, err := f.store.LineageSince(f.Ctx, f.tenant.ID, before); err != nil || len(written) != 1 {
		t.Errorf("a counter moved, and %d records were written; error %v", len(written), err)
	}

	f.wait(30 * day)
	f.wantBroken(drop("orders", "coupon"), "1 SELECT orders") // No read has shown that it stopped.
	database.Exec(t, steady)
	for range 2 {
		f.pull(shop)
		f.wantBroken(drop("orders", "coupon"))
		f.wantBroken(drop("orders", "old"))
		f.wantBroken(drop("orders", "note"), "1 SELECT orders")
	}
	same(t, edges(walk.From(f.graph(), f.stored(shop, "orders"), lineage.Downstream, 1)), []string{"orders → archive"})

	database.Exec(t, "select coupon from orders", "insert into archive select old from orders")
	f.pullLog(shop)
	f.wantBroken(drop("orders", "coupon"), "1 SELECT orders")
	f.wantBroken(drop("orders", "old"), "1 INSERT archive FROM orders", "1 archive")

	// Its count is 1 before the reset and after.
	const reset = `select pg_stat_statements_reset(0, (select oid from pg_database where datname = current_database()), 0)`
	for range 3 {
		database.Exec(t, reset, "select coupon from orders where exists (select from pg_sleep(random() / 1000))")
		f.wait(6 * day)
		f.pullLog(shop)
		if len(f.impact(drop("orders", "coupon")).Affected) == 0 {
			t.Error("a statement that still runs has stopped counting")
		}
	}

	_, err := f.UpdateConnection(f.Ctx, f.tenant, "shop", nil, func(s *catalog.Settings) { s.Pull = &schedule.Plan{QueryLog: new(false)} })
	must(t, err)
	f.pull(f.Reload(shop))
	same(t, titles(f.statements()), nil)
}

func TestAStatementKeepsItsTextAfterARename(t *testing.T) {
	f, database, shop := withCode(t, `create extension pg_stat_statements; create table orders (coupon text); select coupon from orders`)
	database.Exec(t, "alter table orders rename coupon to promo")
	f.pull(shop)
	f.wantBroken(drop("orders", "promo"))
	database.Exec(t, "select promo from orders")
	f.pull(shop)
	if len(f.impact(drop("orders", "promo")).Affected) != 1 {
		t.Error("the statement is not listed under the column's new name")
	}
}

func TestAnUnreadableLogIsNoGapByDefault(t *testing.T) {
	f, database := onSQLite(t), testserver.Postgres(t).NewDatabase(t, `create table orders (coupon text); select coupon from orders`)
	account := newRole(t, database)
	database.Exec(t, "grant select on orders to "+account.User)
	shop := f.connect(catalog.Settings{Config: account})
	for _, lacking := range []string{"pg_stat_statements is not installed", "GRANT pg_read_all_stats"} {
		if note := f.pull(shop); note != "" {
			t.Errorf("the note is %q", note)
		}
		wantGaps(t, f.impact(drop("orders", "coupon")))
		if set := f.service.StoredStatements(f.graph(), f.Reload(shop)); len(set.Gaps) > 0 || !strings.Contains(strings.Join(set.Examined, "; "), lacking) {
			t.Errorf("got %+v, want %q", set, lacking)
		}
		database.Exec(t, "create extension if not exists pg_stat_statements")
	}
	_, err := f.UpdateConnection(f.Ctx, f.tenant, "shop", nil, func(s *catalog.Settings) { s.Pull = &schedule.Plan{QueryLog: new(true)} })
	must(t, err)
	wantGaps(t, f.impact(drop("orders", "coupon")), "pg_read_all_stats")
}

func TestALoggedViewFromAnEarlierReleaseIsNoConsumer(t *testing.T) {
	f := onSQLite(t)
	shop := f.shop(table("orders", "id", "note"), table("totals", "id"))
	var records []journal.Record
	for _, sql := range []string{"create view gone as select note from orders", "create table totals as select id from orders"} {
		body := journal.Encode(object{"connection": shop.ID, "target": identity.Target(shop), "sql": sqlflow.Parse(sources.PostgreSQL, sql)})
		records = append(records, journal.Record{ID: journal.Kind('q').ID(sql), Scope: "statements:" + shop.ID, ReceivedAt: f.now(), Body: body})
	}
	must(t, f.service.Journal.Write(f.Ctx, f.tenant.ID, func(ctx context.Context, revision int64) error {
		return f.store.PutLineage(ctx, f.tenant.ID, revision, records)
	}))
	f.wantBroken(drop("orders", "note"))
	f.wantBroken(drop("orders", "id"), "1 totals")
}

func TestWhatMySQLsDigestsUse(t *testing.T) {
	var columns []string
	for i := range 90 {
		columns = append(columns, fmt.Sprintf("column_%03d", i))
	}
	f, server := onSQLite(t), testserver.MySQL(t)
	database := server.NewDatabase(t, "create table wide ("+strings.Join(columns, " int, ")+` int);
		create table orders (id int, status int, user int, far int, spare int); create table pairs (a int, b int); create table columns (table_name text);
		create procedure tally(n int) select count(*) from pairs`)
	database.Exec(t, "select 1, 2, status, user from orders where id in (1, 2) limit 1, 2", "insert into pairs values (1, 2), (3, 4)", "call tally(1)",
		"select "+strings.Join(columns, ", ")+" from wide", "select /*!40001 SQL_NO_CACHE */ * from pairs", "create view v as select spare from orders; drop view v")
	server.NewDatabase(t, "create table neighbours (near int)", "select near from neighbours, "+database.Config.Database+".orders where far = near")
	shop := f.connect(catalog.Settings{Config: database.Config})
	f.pull(shop)
	same(t, titles(f.statements()), []string{"SELECT orders", "INSERT pairs", "CALL tally", "SELECT wide", "SELECT orders"})
	for _, column := range []string{"id", "status", "user", "far"} {
		f.wantPaths(drop("orders", column), "SELECT orders READS")
	}
	f.wantPaths(drop("orders", "spare"))
	f.wantPaths(drop("pairs", "b"), "INSERT pairs WRITES")
	f.wantPaths(drop("wide", "column_089"), "SELECT wide READS?")
	f.wantNotStored("neighbours")
	if set := f.service.StoredStatements(f.graph(), f.Reload(shop)); !slices.Contains(set.Examined, "not the end of 1 logged query too long to be read whole") {
		t.Errorf("examined %q", set.Examined)
	}
}
