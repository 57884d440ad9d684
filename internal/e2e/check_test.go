package e2e_test

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/dbcode/dbcodetest"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func urlOf(c sources.Config) string {
	address := url.URL{Scheme: c.Dialect.Traits().Schemes[0], User: url.UserPassword(c.User, string(c.Password)), Host: c.Address(), Path: c.Database}
	return address.String() + "?tls=" + strings.ToLower(string(cmp.Or(c.TLS, sources.TLSDisabled)))
}

// checker runs check on one database, as connection db or by its URL.
type checker struct {
	t      *testing.T
	admin  gatewaytest.Client
	reader gatewaytest.Client
	url    string
}

func newChecker(t *testing.T, config sources.Config, more ...vars) checker {
	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("db", config, more...)
	admin.Pull("db")
	return checker{t, admin, admin.NewKey("READER"), urlOf(config)}
}

// onPostgres checks with an account that can read no row.
func onPostgres(t *testing.T, script string, more ...vars) (checker, *testserver.PostgresDatabase) {
	database := testserver.Postgres(t).NewDatabase(t, script)
	role := "least_" + database.Config.Database
	database.Exec(t, "create role "+role+" login password 'reader'")
	return newChecker(t, database.As(role, "reader"), more...), database
}

func (c checker) gateway(stdin string, args ...string) gatewaytest.Outcome {
	command := c.reader.Command(append([]string{"check", "--connection", "db"}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	return run(command)
}

func (c checker) alone(stdin string, args ...string) gatewaytest.Outcome {
	command := gatewaytest.Command(c.t, nil, append([]string{"check", "--database", c.url}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	return run(command)
}

func (c checker) save(name, mapping string) {
	c.admin.Must(`mutation ($name: String!, $fields: MappedFields!) { saveMapping(name: $name, owner: "exports", input: {mappedFields: $fields}) { name } }`,
		vars{"name": name, "fields": gjson.Parse(mapping).Value()})
}

func wantOutcome(t *testing.T, what string, got gatewaytest.Outcome, code int, says ...string) {
	t.Helper()
	ok := got.Code == code
	for _, part := range says {
		ok = ok && strings.Contains(got.Stdout+got.Stderr, part)
	}
	if !ok {
		t.Errorf("%s\ngave exit %d\n%s%s\nwant exit %d and %q", what, got.Code, got.Stdout, got.Stderr, code, says)
	}
}

// both wants the same with a gateway and without.
func (c checker) both(stdin string, args []string, code int, says ...string) {
	c.t.Helper()
	what := stdin + fmt.Sprint(args)
	wantOutcome(c.t, "through the gateway: "+what, c.gateway(stdin, args...), code, says...)
	wantOutcome(c.t, "with no gateway: "+what, c.alone(stdin, args...), code, says...)
}

func (c checker) want(sql string, code int, says ...string) {
	c.t.Helper()
	c.both(sql, []string{"-"}, code, says...)
}

func TestCheckFindsWhatBreaksInsideTheDatabase(t *testing.T) {
	c, _ := onPostgres(t, dbcodetest.App)
	c.want("\nalter table orders rename column coupon to promo", 1, "-:2: breaks: column orders.coupon is renamed to promo\n", "trigger t on orders")
	c.want("drop table audit", 1, "breaks: table audit is dropped", "trigger t on orders")
	c.want("alter table orders drop column total", 1, "routine f_total(integer)")
	c.want("alter table customers drop column region", 1, "└─ routine region_of(integer)", "\n   └─ view v_orders")
	c.want("alter table customers drop column tier cascade", 1, "cascades:", "routine tier_of(integer)", "view v_tier")
	c.want("alter table orders drop column tenant_id cascade", 1, "cascades:", "policy tenant_only on orders")
	c.want("alter table orders drop column qty cascade", 1, "cascades:", "field orders.dbl")
	c.want("alter table customers drop column note", 0, "examined: 1 statement in 1 file; 3 tables, 3 views, 4 routines, 1 trigger and 1 policy, live; not jobs", "\nNothing would break.\n")
	c.want("", 2, "the file is empty")

	// The stored structure gives the same, and needs no database.
	wantOutcome(t, "stored", c.gateway("alter table customers drop region", "-", "--cache-policy", "stored"), 1, "view v_orders", "as last pulled")
	wantOutcome(t, "stored", c.gateway("alter table customers drop name", "-", "--cache-policy", "stored"), 1, "refused", "view v_names")
	wantOutcome(t, "stored", c.gateway("alter table customers drop note", "-", "--cache-policy", "stored"), 0)
}

func TestCheckReadsEachToolsFiles(t *testing.T) {
	c, _ := onPostgres(t, dbcodetest.App+`; create function note_of() returns text language sql as 'select note from customers';
		create table "__EFMigrationsHistory" ("MigrationId" text)`)
	for name, says := range map[string]string{
		"V3__flyway.sql": ":1: refused", "V4__flyway.sql": ":1: refused", "alembic.sql": ":10: refused", "ef.sql": "view v_names", "liquibase.sql": ":3: refused",
		"mybatis.sql": ":2: breaks", "node-pg-migrate.sql": ":2: breaks", "play.sql": ":2: breaks", "tern.sql": ":1: breaks",
	} {
		c.both("", []string{"--var", "schema=public", "testdata/formats/" + name}, 1, says)
	}
	c.both("", []string{"testdata/formats/drizzle.sql", "testdata/formats/prisma_empty.sql"}, 0)
	c.both("", []string{"testdata/formats/prisma_empty.sql"}, 0, "0 statements in 1 file")
	c.both("", []string{"testdata/formats/V4__flyway.sql"}, 2, "V4__flyway.sql:1: the placeholder schema has no value")
	c.want("alter table customers rename note to memo;\n-- @@ rollback\nalter table customers rename memo to note;", 2, "-:2: this comment may start a down half")

	folder := t.TempDir()
	for name, sql := range map[string]string{
		"V2__add.sql": "alter table audit add a int", "V10__drop.sql": "alter table audit drop b", "later/V2_1__rename.sql": "alter table audit rename a to b",
		"U2__add.sql": "drop table audit", "README.md": "drop table audit",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(sql), 0o600))
	}
	c.both("", []string{folder}, 0, "3 statements in 3 files; not the way back (", "U2__add.sql")

	// It is larger than any other request may be.
	bulk := strings.Repeat("insert into audit (what) values ('"+strings.Repeat("x", 4000)+"');\n", 400)
	wantOutcome(t, "bulk", c.gateway(bulk+"drop table audit", "-"), 1, "-:401: breaks")
}

func TestCheckOnTheCasesThatItOnceGotWrong(t *testing.T) {
	c, _ := onPostgres(t, `create table cust(id int, email text, tier text, fax text, unused text);
		create function mail_of(i int) returns text language sql begin atomic select email from cust where id=i; end;
		create view v_mail as select mail_of(1) as m;
		alter table cust enable row level security;
		create policy p on cust using (tier='x');
		create function tg() returns trigger language plpgsql as 'begin return new; end';
		create trigger tr before update of fax on cust for each row execute function tg();
		create table item(id int, qty int, price numeric, total numeric generated always as (qty*price) stored);
		create view v_total as select id, total from item;
		create table stock(id int, n int); create view v_stock as select id, n from stock;
		create table c(id int, name varchar(20), memo text)`)
	c.save("export", `{"db": {"item": ["total"], "c": ["name", "memo"]}}`)
	c.want("alter table cust drop column email cascade", 1, "cascades", "view v_mail")
	c.want("alter table cust drop column tier cascade", 1, "cascades", "policy p on cust")
	c.want("alter table cust drop column tier", 1, "refused", "policy p on cust")
	c.want("alter table cust drop column fax", 1, "refused", "trigger tr on cust")
	c.want("alter table cust drop column unused", 0)

	c.want("alter table item drop column qty cascade", 1, "field item.total", "view v_total")
	wantOutcome(t, "a mapping", c.gateway("alter table item drop column qty cascade", "-"), 1, "column item.total is dropped\n└─ mapping export (owner: exports)")
	c.want("alter table item drop column qty", 1, "refused")
	c.want("alter table item alter column qty type bigint", 1, "refused")

	c.want("create or replace view v_stock as select id, 0 as n from stock; alter table stock drop column n", 0)
	c.want("drop view v_stock; alter table stock drop column n; create view v_stock as select id, n from stock", 1)

	c.want("alter table c alter column name type varchar(80)", 0)
	c.want("alter table c alter column memo type text", 0)
	wantOutcome(t, "a narrower type", c.gateway("alter table c alter column name type varchar(5)", "-"), 1, "mapping export")
}

func TestCheckOnMySQLAndMariaDB(t *testing.T) {
	const schema = "create table d(id int primary key, k int, n int); create view v as select n from d"
	for name, server := range map[string]func(testing.TB) *testserver.MySQLServer{"MySQL": testserver.MySQL, "MariaDB": testserver.MariaDB} {
		t.Run(name, func(t *testing.T) {
			c := newChecker(t, server(t).NewDatabase(t, schema).Config)
			c.want("--liquibase formatted sql\n--changeset a:1\nalter table d drop n\n--changeset a:2\nalter table d drop k", 1, "-:3: breaks", "view v")
			c.want("alter table d drop k;--> statement-breakpoint\nalter table d add z int", 0)
			// Its views name another database.
			c.both("", []string{"--after", urlOf(server(t).NewDatabase(t, schema+"; alter table d drop k").Config)}, 0)
			c.both("", []string{"--after", urlOf(server(t).NewDatabase(t, schema+"; alter table d drop n").Config)}, 1, "view v")
			twin := urlOf(server(t).NewDatabase(t, schema).Config)
			same(t, run(c.reader.Command("diff", "db", twin)), gatewaytest.Outcome{Stdout: "No differences.\n"})
			if name == "MariaDB" {
				for _, sql := range []string{"alter table d add column z uuid", "alter table d add primary key if not exists (id)",
					"alter online table d add z int", "alter table d add system versioning", "alter table d charset default collate default"} {
					c.want(sql, 0)
				}
			}
		})
	}
}

func TestCheckGoesByTheDatabaseAsItIsNow(t *testing.T) {
	c, database := onPostgres(t, `create table t (a int, b int, c int, d int); create view old as select b from t; create schema unseen;
		create procedure retire() language plpgsql as $$begin raise notice 'hunter-two'; alter table t drop c; end$$;
		create function needs_c() returns int language sql as 'select c from t'`)
	c.want("alter table t drop a", 0)
	database.Exec(t, "create view fresh as select a from t; drop view old")
	wantOutcome(t, "from the cache", c.gateway("alter table t drop a", "-", "--cache-policy", "cached"), 0, "from the cache")
	c.want("alter table t drop a", 1, "view fresh")
	c.want("alter table t drop b", 0)
	// No fingerprint covers a schema that the account cannot use.
	database.Exec(t, "create view unseen.secret as select d from t")
	c.want("alter table t drop d", 2, "cannot see")

	c.want("call retire()", 1, "routine needs_c()")
	lacks(t, c.gateway("call retire()", "-", "--json").Stdout, "hunter-two")
}

func TestCheckKeepsToTheCoverage(t *testing.T) {
	c, _ := onPostgres(t, `create table t (id int primary key, a int, b int, free int); create table secret_keys (id int references t);
		create view secret_view as select a from t; create function secret_code() returns int language sql as 'select b from t'`, vars{"exclude": []string{"secret*"}})
	for sql, code := range map[string]int{"alter table t drop a": 2, "alter table t rename b to z": 2, "alter table t drop id": 2, "alter table t drop free": 0, "alter table t rename a to z": 0} {
		outcome := c.gateway(sql, "-", "--json")
		wantOutcome(t, sql, outcome, code, "not what the connection excludes")
		lacks(t, outcome.Stdout, "secret")
	}
}

func TestCheckFollowsLineageOutOfTheDatabase(t *testing.T) {
	c, database := onPostgres(t, dbcodetest.App+`; create table report (r text)`)
	c.save("regions", `{"db": {"v_orders": ["r"]}}`)
	c.save("states", `{"db": {"orders": ["status"]}}`)
	producer := c.admin.NewKey("PRODUCER")
	for i, job := range []struct{ name, reads, writes, sql string }{
		{"load", "audit", "orders", "insert into orders (qty) select id from audit"},
		{"summarize", "v_orders", "report", "insert into report select r from v_orders"},
	} {
		dataset := func(name string) []vars {
			return []vars{{"namespace": "postgres://" + database.Config.Address(), "name": database.Config.Database + ".public." + name}}
		}
		same(t, producer.Do("POST", "/api/v1/lineage", vars{
			"eventType": "COMPLETE", "eventTime": "2026-01-01T00:00:00Z", "producer": "test", "run": vars{"runId": fmt.Sprintf("00000000-0000-4000-8000-00000000000%d", i)},
			"job": vars{"namespace": "nightly", "name": job.name, "facets": vars{"sql": vars{"query": job.sql}}}, "inputs": dataset(job.reads), "outputs": dataset(job.writes),
		}).Status/100, 2)
	}
	want := func(sql string, code int, says ...string) {
		t.Helper()
		wantOutcome(t, sql, c.gateway(sql, "-"), code, says...)
	}
	want("alter table customers drop region", 1, "view v_orders", "─ job summarize", "─ table report", "─ mapping regions (owner: exports)", "2 jobs and 2 mappings; not BI assets")
	want("alter table orders add must int not null", 1, "column orders.must is now required", "└─ job load")
	want("alter table orders add must int not null default 0", 0)
	want("alter table orders rename coupon to promo", 1, "trigger t on orders", "job load")
	want("alter type status rename value 'paid' to 'done'", 1, "may break", "mapping states (uncertain")
	// What is mended inside spares those behind it, though the last pull knows nothing of that.
	want("create or replace function region_of(c int) returns text language sql stable as 'select null'; alter table customers drop region", 0)
	want("alter table report rename to report_2; create view report as select * from report_2", 0)

	// Of one change, check lists all that impact does.
	for _, column := range []string{"customers.region", "customers.note", "orders.total", "orders.status", "orders.coupon", "audit.what", "report.r"} {
		table, field, _ := strings.Cut(column, ".")
		impact := gjson.Parse(run(c.reader.Command("impact", "--json", "db", column)).Stdout)
		checked := gjson.Parse(c.gateway("alter table "+table+" drop "+field, "-", "--json").Stdout)
		sameSet(t, texts(checked.Get("findings.#.affected|@flatten|#.asset.urn")), texts(impact.Get("affected.#.asset.urn"))...)
		same(t, texts(checked.Get("changes.0.[line,kind,connection,table,field]")), []string{"1", "DROP", "db", table, field})
		same(t, checked.Get("changes.0.affected.#").Int(), impact.Get("affected.#").Int())
	}
}

func TestWaiversAndStrict(t *testing.T) {
	c, _ := onPostgres(t, dbcodetest.App+`; create function run(s text) returns void language plpgsql as $$begin execute s; end$$`)
	const drop, dynamic = "\nalter table orders drop total;", "\ndo $$ begin execute (select what from audit); end $$;"
	c.want(drop, 1, "add: -- schemagate:allow breaks orders.total: REASON")
	c.want("-- schemagate:allow breaks orders.total: nobody calls it"+drop, 0, "-:2: waived:", "f_total", "(reason: nobody calls it)", "but what is waived (1)")
	c.want("-- schemagate:allow breaks orders.total"+drop, 1, "note: -:1: the waiver", "has no reason")
	c.want("-- schemagate:allow cascades orders.total: wrong kind"+drop, 1, "matches nothing")
	c.want("-- schemagate:allow breaks orders.total: only one"+drop+"drop table audit", 1, "1 finding.")
	c.both(drop, []string{"-", "--allow", "breaks orders.total: as agreed"}, 0, "as agreed")
	c.want(dynamic, 2, "gap: -:2:")
	c.want("-- schemagate:allow gap: it only grants"+dynamic, 0, "it only grants")
	c.want("-- schemagate:allow gap: only the first"+dynamic+dynamic, 2, "gap: -:3:")

	const harmless = "alter table customers drop note"
	c.want(harmless, 0, "unfollowed", "routine run(text)")
	c.both(harmless, []string{"-", "--strict"}, 2, "gap: routine run(text)")
	c.both(harmless+" -- schemagate:allow unfollowed run: it only vacuums", []string{"-", "--strict"}, 0, "it only vacuums")
}

func TestCheckAfterAndDiff(t *testing.T) {
	const schema = `create type mood as enum ('ok', 'bad'); create table t (id int primary key, a int, b int, m mood); create view v as select id, m from t;
		create function f(x mood) returns int language plpgsql set search_path from current as $$begin return (select a from t where m = x); end$$;`
	c, _ := onPostgres(t, "set search_path = public;"+schema)
	c.save("export", `{"db": {"t": ["b"]}}`)
	scratch := func(before, after string) string {
		return testserver.Postgres(t).NewDatabase(t, before+schema+after).URL()
	}
	const here, elsewhere = "set search_path = public;", "create schema pr_7; set search_path = pr_7;"
	twin, withoutA := scratch(here, ""), scratch(here, "alter table t drop a; create index i on t (b)")
	c.both("", []string{"--after", twin}, 0, "a migrated database of 2 tables")
	c.both("", []string{"--after", withoutA}, 1, "breaks: column t.a is gone\n└─ routine f(", "--allow 'breaks t.a: REASON'")
	withoutB := scratch(elsewhere, "alter table t drop b")
	wantOutcome(t, "another schema", c.alone("", "--after", withoutB), 0, `its schema "pr_7" as "public"`)
	wantOutcome(t, "another schema", c.gateway("", "--after", withoutB), 1, "column t.b is gone\n└─ mapping export", "1 finding.")
	c.both("", []string{"--after", scratch(elsewhere, "alter table t drop a")}, 1, "routine f(", "1 finding.")

	config, err := sources.ParseURL(withoutA)
	must(t, err)
	c.admin.Connect("staging", config)
	for _, pair := range [][2]string{{"db", "staging"}, {"db", withoutA}, {c.url, "staging"}, {c.url, withoutA}} {
		outcome := run(c.reader.Command("diff", pair[0], pair[1]))
		wantOutcome(t, "diff", outcome, 1, "- column t.a: integer (breaking)\n", "+ index i on t", "2 differences, 1 breaking.")
	}
	same(t, run(c.reader.Command("diff", "db", twin)), gatewaytest.Outcome{Stdout: "No differences.\n"})
	compared := c.reader.Must(`{ connection(name: "db") { compare(with: "staging") { differences { kind objectKind } impact { gaps affected { asset { name } } } } } }`)
	same(t, texts(compared.Get("connection.compare.impact.affected.#.asset.name")), []string{"f"})
}

func TestNoPasswordInAURLIsPrinted(t *testing.T) {
	file := gatewaytest.WriteFile(t, "1.sql", "select 1")
	down := fmt.Sprintf("postgres://u:hunter%%22two@127.0.0.1:%d/db", testserver.FreePort(t))
	for _, args := range [][]string{
		{"check", "--database", down, file}, {"check", "--connection", "db", "--after", down}, {"check", "--connection", down, file}, {"check", "--connection", "db", down},
		{"check", "--format", down}, {"check", "--database", "postgres://u:hunter#two@127.0.0.1/db", file}, {"diff", down, down}, {"diff", "a", "b", down}, {"diff", "a", "x" + down},
	} {
		outcome := run(gatewaytest.Command(t, nil, args...))
		same(t, outcome.Code, 2)
		lacks(t, outcome.Stdout+outcome.Stderr, "hunter")
	}
}

func TestCheckWorksInTheDemo(t *testing.T) {
	server := gatewaytest.Serve(t, "--demo")
	eventually(t, "it has greeted", func() bool { return strings.Contains(server.Log(), "Demo key") })
	demo := gatewaytest.Client{T: t, URL: server.URL, Key: strings.TrimSpace(readFile(t, filepath.Join(server.Data, "demo.key")))}
	file := gatewaytest.WriteFile(t, "1.sql", "alter table orders rename total_cents to total")
	wantOutcome(t, "the demo", run(demo.Command("check", "--connection", "shop", file)), 1, "job load_orders", "mapping invoice-export (owner: finance team)")
	file = gatewaytest.WriteFile(t, "2.sql", "alter table customers drop email")
	wantOutcome(t, "its file", run(gatewaytest.Command(t, nil, "check", "--database", "sqlite:"+filepath.Join(server.Data, "demo", "shop.db"), file)), 1, "view unpaid_orders")

	readme := regexp.MustCompile(`(?s)\$ echo '(.*?)' \| ./schemagate check --connection shop -\n(.*?) *…`).FindStringSubmatch(readFile(t, "../../README.md"))
	command := demo.Command("check", "--connection", "shop", "-")
	command.Stdin = strings.NewReader(readme[1])
	wantOutcome(t, "the README's finding", run(command), 1, readme[2])
}

func TestCheckFindsTheJobThatWritesThroughAViewsTrigger(t *testing.T) {
	c, database := onPostgres(t, `create table a (n int); create view sums as select sum(n) as n from a;
		create function take() returns trigger language plpgsql as 'begin return new; end';
		create trigger adds instead of insert on sums for each row execute function take();
		create trigger edits instead of update on sums for each row execute function take()`)
	same(t, c.admin.NewKey("PRODUCER").Do("POST", "/api/v1/lineage", vars{
		"eventType": "COMPLETE", "eventTime": "2026-01-01T00:00:00Z", "producer": "test", "run": vars{"runId": "00000000-0000-4000-8000-000000000000"},
		"job":     vars{"namespace": "nightly", "name": "load", "facets": vars{"sql": vars{"query": "insert into sums (n) values (1)"}}},
		"outputs": []vars{{"namespace": "postgres://" + database.Config.Address(), "name": database.Config.Database + ".public.sums"}},
	}).Status/100, 2)
	wantOutcome(t, "the trigger that it fires", c.gateway("drop trigger adds on sums", "-"), 1, "-:1: may break", "loses its INSTEAD OF trigger for INSERT", "job load")
	wantOutcome(t, "another trigger", c.gateway("drop trigger edits on sums", "-"), 0)
}
