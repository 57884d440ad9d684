package lineage_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

// withCode connects to a new PostgreSQL database, which events know as shop at db.internal.
func withCode(t *testing.T, script string, adjust ...func(*catalog.Settings)) (*fixture, *testserver.PostgresDatabase, *catalog.Connection) {
	f, database := onSQLite(t), testserver.Postgres(t).NewDatabase(t, script)
	settings := catalog.Settings{Config: database.Config, Aliases: []string{"db.internal:5432"}}
	for _, change := range adjust {
		change(&settings)
	}
	return f, database, f.connect(settings)
}

func tableIn(database *testserver.PostgresDatabase, name string) object {
	return dataset(shopNamespace, database.Config.Database+".public."+name)
}

func rename(table, field string) impact.Change {
	return impact.Change{Kind: impact.Rename, Connection: "shop", Table: table, Field: field}
}

func retype(table, field string) impact.Change {
	return impact.Change{Kind: impact.Retype, Connection: "shop", Table: table, Field: field}
}

// wantPaths takes each path without its start, then the reason, with a ? after what is not certain.
func (f *fixture) wantPaths(change impact.Change, want ...string) {
	f.t.Helper()
	var got []string
	for _, a := range f.impact(change).Affected {
		got = append(got, fmt.Sprint(strings.Join(titles(a.Path()[1:]), " > "), " ", a.Reason, map[bool]string{false: "?"}[a.Certain]))
	}
	same(f.t, got, want)
}

func (f *fixture) routine(connection *catalog.Connection, name string) asset.Asset {
	f.t.Helper()
	snapshot, err := f.Latest(f.Ctx, f.Reload(connection))
	must(f.t, err)
	return snapshot.RoutineAt(sources.ObjectID{Namespace: "public", Name: name})
}

func TestEveryStepHasItsReason(t *testing.T) {
	f := onSQLite(t)
	lines := table("lines", "order_id")
	lines.ForeignKeys = []sources.ForeignKey{{Fields: []string{"order_id"}, Target: sources.TableID{Namespace: "public", Name: "orders"}, TargetFields: []string{"id"}}}
	f.shop(table("orders", "id"), lines, table("totals", "id"))
	f.send(completed("load", 1).writes(pg("orders").from(file("in"), "id>id")), completed("sum", 1).writes(pg("totals").from(pg("orders"), "id>id")))
	f.wantPaths(drop("orders", "id"), "lines REFERS", "load WRITES?", "sum READS", "sum > totals FOLLOWS")
}

func TestABrokenTriggerStopsWritersAndNoReader(t *testing.T) {
	f, database, shop := withCode(t, `create extension pg_stat_statements;
		create table orders (id int, note text, fax text); create table people (id int, note text); create table staged (id int); create table audit (what text);
		create view recent as select id from orders;
		create function log() returns trigger language plpgsql as $$begin insert into audit (what) values (new.note); return new; end$$;
		create function pass() returns trigger language plpgsql as $$begin return new; end$$;
		create trigger on_orders after insert on orders for each row execute function log();
		create trigger on_people after update on people for each row execute function log();
		create trigger on_fax before update of fax on orders for each row execute function pass();
		create procedure place() language sql as 'insert into orders (id) select id from staged';
		create procedure nightly() language plpgsql as 'begin call place(); end';
		create procedure purge() language sql as 'delete from orders';
		create function how_many() returns bigint language sql as 'select count(*) from orders';
		insert into orders (id) select id from staged`, func(s *catalog.Settings) { s.Pull = &schedule.Plan{QueryLog: new(true)} })
	orders := tableIn(database, "orders")
	f.send(completed("load", 1).writes(orders).sql(`insert into orders (id) select id from staged`),
		completed("mend", 1).writes(orders).sql(`update orders set id = 1 from staged`),
		completed("export", 1).writes(file("out").from(orders, "id>id")))

	const trigger = "log > on_orders"
	writers := []string{trigger + " > place WRITES", trigger + " > place > nightly CALLS", trigger + " > load WRITES", trigger + " > INSERT orders FROM staged WRITES"}
	f.wantPaths(rename("orders", "note"), append(writers, "log READS", trigger+" CALLS")...)
	f.wantPaths(drop("audit", ""), append(writers, "log WRITES", trigger+" CALLS", "log > on_people CALLS")...)
	f.wantPaths(drop("people", ""))
	f.wantPaths(drop("orders", "fax"), "on_fax READS")
	f.wantPaths(rename("orders", "fax"))
	wantGaps(t, f.impact(rename("orders", "fax")))

	database.Exec(t, `alter table orders disable trigger on_orders`)
	f.pull(shop)
	f.wantPaths(rename("orders", "note"), "log READS", trigger+" CALLS")
}

func TestWhatBindsByIDFollowsARename(t *testing.T) {
	f, _, shop := withCode(t, `create table t (a int, b int, twice int generated always as (b * 2) stored, day date, tenant int) partition by range (day);
		create table t_2026 partition of t default;
		create function by_name() returns int language sql as 'select a from t';
		create function by_id() returns int language sql begin atomic select a from t; end;
		create view calls_by_id as select by_id();
		create view doubled as select twice from t; create view doubled_2026 as select twice from t_2026;
		create table limits (most int);
		create function most() returns int language sql immutable as 'select most from limits';
		create domain small as int check (value < most());
		create table u (n int default most(), m small, k int check (k < most())); create view of_u as select n, m, k from u;
		create procedure fill() language sql as 'insert into u default values';
		create policy own on t using (tenant < most());
		create table copies (old limits)`)
	f.wantPaths(drop("t", "a"), "by_name READS", "by_id READS", "by_id > calls_by_id CALLS")
	f.wantPaths(rename("t", "a"), "by_name READS")
	f.wantPaths(retype("t", "a"), "by_name READS?", "by_id READS", "by_id > calls_by_id CALLS")
	f.wantPaths(drop("t", "b"), "t.twice COMPUTED_FROM", "t.twice > doubled READS", "t_2026.twice > doubled_2026 READS")
	f.wantPaths(rename("t", "b"))
	f.wantPaths(drop("t", "day"), "t REFERS")
	f.wantPaths(drop("t", "tenant"), "own READS")
	f.wantPaths(rename("limits", "most"), "most READS", "most > own CALLS", "most > u CALLS", "most > u.n CALLS", "most > u.m CALLS", "most > u > fill WRITES?")
	wantGaps(t, f.impact(drop("limits", "")), "is not followed")
	same(t, edges(walk.From(f.graph(), fieldOf(f.stored(shop, "doubled"), "twice"), lineage.Upstream, 2)), []string{"t.twice → doubled.twice", "t.b → t.twice"})
}

func TestWhatIsDeclaredOnAPartitionCounts(t *testing.T) {
	f, _, _ := withCode(t, `create table people (id int primary key); create table t (day date, who int, note text, n int) partition by range (day);
		create table old partition of t default; create table recent partition of t for values from ('2026-01-01') to ('2027-01-01');
		alter table old add foreign key (who) references people;
		create function same(n int) returns int language sql immutable as 'select n'; create index on old (same(n));
		create function run() returns trigger language plpgsql as $$begin perform new.note; return new; end$$;
		create trigger tr before insert on old for each row execute function run();
		create procedure any_part() language sql as 'insert into t default values';
		create procedure other_part() language sql as 'insert into recent default values'`)
	f.wantPaths(drop("people", "id"), "t REFERS")
	f.wantPaths(drop("t", "note"), "run READS", "run > tr CALLS", "run > tr > any_part WRITES?")
	f.wantPaths(drop("t", "n"))
	f.wantPaths(drop("old", ""))
}

func TestAProcedureGivesLineageAsAJobDoes(t *testing.T) {
	f, database, shop := withCode(t, `create table orders (amount int, state text, note text); create table totals (sum int); create view shown as select sum from totals;
		create procedure fill() language plpgsql as $$begin insert into totals select sum(amount) from orders where state = 'secret-literal'; end$$;
		create function peek() returns int language sql as 'select sum from totals'`)
	f.send(completed("night", 1).writes(tableIn(database, "totals")).sql(`call fill()`), completed("bare", 1).sql(`call public.fill()`))
	f.wantNotStored("secret-literal")

	f.wantPaths(drop("orders", "amount"), "fill READS", "fill > night CALLS", "fill > bare CALLS?", "fill > totals FOLLOWS", "fill > totals > shown READS")
	f.wantPaths(drop("orders", "note"))
	upstream := walk.From(f.graph(), fieldOf(f.stored(shop, "totals"), "sum"), lineage.Upstream, 1)
	same(t, edges(upstream), []string{"orders.amount → totals.sum", "orders.state ⇢ totals.sum"})
	if edge := upstream.Edges[0]; edge.Evidence != lineage.ByCode || edge.Code.Title() != "fill" || edge.Job != nil {
		t.Errorf("the edge is %+v", edge)
	}
	fill := f.routine(shop, "fill()")
	same(t, titles(walk.From(f.graph(), fill, lineage.Downstream, 1).Nodes), []string{"totals", "night", "bare"})
	same(t, titles(walk.Dependencies(f.graph(), fill)), []string{"orders", "orders.amount", "orders.state", "totals", "totals.sum"})
	same(t, titles(f.graph().Assets()), []string{"night", "bare"})

	must(t, f.DeleteConnection(f.Ctx, f.tenant, "shop"))
	same(t, titles(walk.From(f.graph(), job("bare"), lineage.Upstream, 1).Nodes), nil)
	f.connect(catalog.Settings{Config: database.Config})
	same(t, titles(walk.From(f.graph(), job("bare"), lineage.Upstream, 1).Nodes), []string{"fill"})
}

func TestTheFilterOfAnUpdateIsUpstreamOfWhatItSets(t *testing.T) {
	const update = `update orders set state = 'paid' from payments p where p.order_id = orders.id`
	f, database, shop := withCode(t, `create table payments (order_id int); create table refunds (order_id int); create table orders (id int, state text, total int);
		create procedure settle() language plpgsql as $$begin `+update+`; end$$`)
	upstream := func(field string) []string {
		return edges(walk.From(f.graph(), fieldOf(f.stored(shop, "orders"), field), lineage.Upstream, 1))
	}
	same(t, upstream("state"), []string{"payments.order_id ⇢ orders.state"})
	same(t, upstream("total"), nil)

	// Which rows there are shapes every field.
	f.send(completed("purge", 1).writes(tableIn(database, "orders")).sql(`delete from orders using refunds r where r.order_id = 1`))
	same(t, upstream("total"), []string{"refunds.order_id ⇢ orders.total"})
}

func TestDynamicSQLIsNoGap(t *testing.T) {
	f, database, shop := withCode(t, `create table t (named int, other int);
		create function build(target text) returns void language plpgsql as $$begin execute 'select named from ' || target; end$$`)
	f.wantPaths(drop("t", "named"), "build REFERS?")
	same(t, titles(f.impact(drop("t", "named")).Unfollowed), nil)
	f.wantPaths(drop("t", "other"))
	same(t, titles(f.impact(drop("t", "other")).Unfollowed), []string{"build"})
	wantGaps(t, f.impact(drop("t", "other")))

	database.Exec(t, `create table later (named int);
		create function mixed(target text) returns void language plpgsql as $$begin execute 'select named from ' || target; insert into later (named) values (1); end$$`)
	f.pull(shop)
	f.wantPaths(drop("later", "named"), "build REFERS?", "mixed WRITES")
}

func TestCodeFollowsItsDatabase(t *testing.T) {
	f, database, shop := withCode(t, `create table t (a int, b int, c int);
		create function run() returns trigger language plpgsql as $$begin perform new.a; return new; end$$;
		create trigger tr before insert on t for each row execute function run();
		create function outer_one() returns int language plpgsql as $$begin return inner_one(); end$$`)
	f.wantPaths(drop("t", "a"), "run READS", "run > tr CALLS")
	before := f.revision()
	if f.pull(shop); f.revision() != before {
		t.Error("a pull that found nothing new wrote to the store")
	}

	database.Exec(t, `create or replace function run() returns trigger language plpgsql as $$begin perform new.b; return new; end$$;
		create function inner_one() returns int language sql as 'select c from t'`)
	f.record(shop)
	wantGaps(t, f.impact(drop("t", "b")), "has changed since a pull last read its code")
	f.pull(shop)
	for _, replica := range []*fixture{f, f.replica()} {
		wantGaps(t, replica.impact(drop("t", "b")))
		replica.wantPaths(drop("t", "a"))
		replica.wantPaths(drop("t", "b"), "run READS", "run > tr CALLS")
		replica.wantPaths(drop("t", "c"), "inner_one READS", "inner_one > outer_one CALLS")
	}
	same(t, f.alerts(), nil)

	database.Exec(t, `alter table t drop b, drop c`)
	f.pull(shop)
	same(t, f.alerts(), []string{"STALE_LINEAGE shop/routine inner_one()", "STALE_LINEAGE shop/trigger tr on t"})
	database.Exec(t, `drop function inner_one, run cascade`)
	f.record(shop)
	same(t, f.alerts(), nil)

	must(t, f.DeleteConnection(f.Ctx, f.tenant, "shop"))
	must(t, f.service.Prune(f.Ctx))
	scopes, err := f.store.LineageScopes(f.Ctx, f.tenant.ID)
	must(t, err)
	same(t, scopes, nil)
}

func TestAVersionWhoseCodeWasNotReadIsAGap(t *testing.T) {
	f, database := onSQLite(t), testserver.Postgres(t).NewDatabase(t, `create table t (a int)`)
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: database.Config})
	source, err := f.Source(shop)
	must(t, err)
	tablesOnly, _, err := f.Engine().Discover(f.Ctx, source, sources.Live)
	must(t, err)
	_, err = f.Record(f.Ctx, shop, tablesOnly, catalog.RecordOptions{})
	must(t, err)
	wantGaps(t, f.impact(drop("t", "a")), "no pull has read the routines")
	f.pull(f.Reload(shop))
	wantGaps(t, f.impact(drop("t", "a")))
}

func TestCodeOutsideTheCoverageIsAGapAndNoLeak(t *testing.T) {
	f, _, _ := withCode(t, `create table t (a int, b int, c int, d int); create table hush_table (n int);
		create function hush_reader() returns int language sql as 'select a from t';
		create function open_reader() returns int language sql as 'select b from t';
		create view hush_view as select open_reader();
		create function hush_run() returns trigger language plpgsql as $$begin perform new.c; return new; end$$;
		create trigger tr before insert on t for each row execute function hush_run();
		create trigger hush_trigger before insert on hush_table for each row execute function hush_run();
		create function joins() returns int language sql as 'select n from hush_table'`,
		func(s *catalog.Settings) { s.Exclude = []string{"hush*"} })
	wantGaps(t, f.impact(drop("t", "a")), `outside the coverage of connection "shop" depends on "t.a"`)
	wantGaps(t, f.impact(drop("t", "b")), `depends on "open_reader()"`)
	wantGaps(t, f.impact(drop("t", "c")), `depends on "t.c"`)
	wantGaps(t, f.impact(drop("t", "d")))
	for _, name := range []string{"hush_reader", "hush_view", "hush_trigger"} {
		f.wantNotStored(name)
	}
	same(t, f.alerts(), nil)
	same(t, titles(f.graph().Assets()), nil)
}

func TestMySQLCodeAndWhatItsGrantsHide(t *testing.T) {
	f := onSQLite(t)
	database := testserver.MySQL(t).NewDatabase(t, `create table orders (id int, note text, qty int, twice int as (qty * 2), unused int); create table audit (what text)`,
		`create trigger log after insert on orders for each row insert into audit (what) values (new.note)`,
		`create function Last_ID() returns int reads sql data return (select max(id) from orders)`,
		`create view latest as select last_id() as id`,
		`create procedure place() insert into orders (qty) values (1)`)
	f.connect(catalog.Settings{Config: database.NewAccount(t, "REFERENCES, SHOW VIEW, SELECT")})
	hidden := f.impact(drop("orders", "unused"))
	wantGaps(t, hidden, "the triggers of audit, orders (grant TRIGGER")

	// A second connection that sees all closes the gap, and nothing is listed twice.
	f.pull(f.AddConnection(f.tenant, "wide", catalog.Settings{Config: database.Config}))
	f.pull(f.AddConnection(f.tenant, "wider", catalog.Settings{Config: database.Config}))
	wantGaps(t, f.impact(drop("orders", "unused")))
	f.wantPaths(drop("orders", "unused"))
	f.wantPaths(rename("orders", "note"), "log READS", "log > place WRITES")
	f.wantPaths(rename("orders", "id"), "Last_ID READS", "Last_ID > latest CALLS")
	f.wantPaths(drop("orders", "qty"), "place WRITES", "orders.twice COMPUTED_FROM")
}

func TestSQLiteTriggers(t *testing.T) {
	f, path := onSQLite(t), filepath.Join(t.TempDir(), "shop.db")
	database, err := sql.Open("sqlite", path)
	must(t, err)
	defer database.Close()
	_, err = database.Exec(`create table orders (note, unused); create table audit (what);
		create trigger log after insert on orders begin insert into audit (what) values (new.note); end`)
	must(t, err)
	shop := f.connect(catalog.Settings{Config: sources.Config{Dialect: sources.SQLite, Database: path}})
	wantGaps(t, f.impact(drop("orders", "unused")))
	f.wantPaths(drop("orders", "unused"))
	f.wantPaths(drop("orders", "note"), "log READS")
	f.wantPaths(drop("audit", "what"), "log WRITES")
	f.wantPaths(rename("orders", "note"))
	same(t, edges(walk.From(f.graph(), fieldOf(f.stored(shop, "audit"), "what"), lineage.Upstream, 1)), []string{"orders.note → audit.what"})
}

func TestAFailingPolicyReachesJobs(t *testing.T) {
	f, database, shop := withCode(t, `create table limits (most int); create table t (n int); alter table t enable row level security;
		create function most() returns int language sql as 'select most from limits'; create policy own on t using (n < most())`)
	f.send(completed("export", 1).writes(file("out").from(tableIn(database, "t"), "n>n")))
	f.wantPaths(rename("limits", "most"), "most READS", "most > own CALLS", "most > own > export READS?", "most > own > export > out FOLLOWS?")

	snapshot, err := f.Latest(f.Ctx, f.Reload(shop))
	must(t, err)
	ref := sources.Ref{Table: sources.TableID{Namespace: "public", Name: "t"}, Object: sources.ObjectID{Kind: "policy", Name: "own"}}
	cause := &impact.Cause{Broken: []impact.Broken{{Affected: impact.Along([]asset.Asset{snapshot.AssetAt(ref)}, dbcode.Calls, true), Ref: ref}}}
	_, err = impact.Beyond(f.Ctx, f.graph(), impact.Checked{Connection: shop, Afford: func(int) bool { return true }}, []*impact.Cause{cause})
	must(t, err)
	var outside []string
	for _, a := range cause.Outside {
		outside = append(outside, title(a.Asset))
	}
	same(t, outside, []string{"export", "out"})
}
