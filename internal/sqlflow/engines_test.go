package sqlflow_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func publicData(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(testserver.PublicData(t, name))
	testserver.Must(t, err)
	return string(content)
}

func shopDDL(columnType string) string {
	var script strings.Builder
	for name, columns := range shop {
		fmt.Fprintf(&script, "create table %s (%s %s);", name, strings.Join(columns, " "+columnType+", "), columnType)
	}
	return script.String()
}

// used lists the tables and fields that an analysis depends on.
func used(analysis sqlflow.Analysis, stars bool) []string {
	names := map[string]bool{}
	for _, read := range analysis.Reads {
		names[read.String()] = true
	}
	for _, flow := range analysis.Flows {
		if stars || !flow.Star {
			names[flow.From.String()+"/"+flow.FromField] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func recorded(snapshot *sources.Snapshot, view sources.ViewDefinition) []string {
	names := map[string]bool{}
	for _, dependency := range view.Dependencies {
		label := snapshot.Rules().Label(dependency.Table)
		if names[label] = true; dependency.Field != "" {
			names[label+"/"+dependency.Field] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

var opaqueFunction = regexp.MustCompile(`the function \S+ may read tables of its own(; )?|and more`)

// agreeWithPgDepend compares each view's parsed definition with the server's own record.
func agreeWithPgDepend(t *testing.T, db *testserver.PostgresDatabase, atLeast int) (*sources.Snapshot, map[string]sources.ViewDefinition) {
	t.Helper()
	reader := sourcetest.Reader{Driver: postgres.Driver{}, Config: db.Config}
	snapshot, views := reader.Read(t), reader.Views(t)
	if len(views) < atLeast {
		t.Fatalf("only %d views", len(views))
	}
	pairs := 0
	for name, view := range views {
		analysis := sqlflow.Parse(sources.PostgreSQL, view.SQL).Resolve(sqlflow.InSnapshot(snapshot))
		// pg_depend lists no column behind a whole-row reference, the only star left in this text.
		sourcetest.Equal(t, name+" reads", used(analysis, false), recorded(snapshot, view))
		sourcetest.Equal(t, name+" columns", len(analysis.Columns), len(snapshot.TableAt(view.View).Fields))
		sourcetest.Equal(t, name+" problem", opaqueFunction.ReplaceAllString(analysis.Problem, ""), "")
		pairs += len(view.Dependencies)
	}
	t.Logf("%d views, %d dependencies", len(views), pairs)
	return snapshot, views
}

func TestPagilaAgreesWithPgDepend(t *testing.T) {
	script := publicData(t, "samples/pagila-schema.sql")
	agreeWithPgDepend(t, testserver.Postgres(t).NewDatabase(t, script), 8)
}

func TestTrapsAgreeWithPgDepend(t *testing.T) {
	agreeWithPgDepend(t, testserver.Postgres(t).NewDatabase(t, testserver.PostgresTraps, `
		create view odd as select u."Full Name", "ID", "x.y", z, "金额" from users u, "Users", "a.b", a.b as other, "订单";
		create view children as select body, axles, t.id from events_2026, only trucks t, no_columns`), 4)
}

// pg_depend leaves out the catalog itself, so the server's own views are made again over copies of it.
func TestSystemViewsAgreeWithPgDepend(t *testing.T) {
	agreeWithPgDepend(t, testserver.Postgres(t).NewDatabase(t, `create schema copies; create schema again;
		create temp table originals as select c.oid, c.relname, c.relkind, c.relnamespace, pg_get_viewdef(c.oid) as text,
			(select string_agg(case when atttypid in ('anyarray'::regtype, 'pg_statistic[]'::regtype) then 'null::text[] as ' else '' end
				|| quote_ident(attname), ', ' order by attnum) from pg_attribute where attrelid = c.oid and attnum > 0) as columns
		from pg_class c where relkind in ('r', 'v') and relname <> 'pg_replication_slots' -- it has a column xmin
			and relnamespace::regnamespace::text in ('pg_catalog', 'information_schema');
		do $$ declare o record; definition text; begin
			for o in select * from originals loop
				execute format('create table copies.%I as select %s from %s with no data', o.relname, o.columns, o.oid::regclass);
			end loop;
			set search_path = copies, pg_catalog;
			for o in select * from originals where relkind = 'v' and text !~ 'pg_replication_slots' loop
				-- A table named in a string is beyond the parser, so those stay with the catalog.
				definition := regexp_replace(o.text, $r$'(pg_\w+)'::regclass$r$, $r$'pg_catalog.\1'::regclass$r$, 'g');
				definition := regexp_replace(definition, 'information_schema\.(' || (select string_agg(relname, '|') from originals) || ')\M', '\1', 'g');
				begin
					execute format('create view again.%I as %s', o.relname, definition);
				exception when others then null; -- it needs the row type of an original
				end;
			end loop;
		end $$`), 100)
}

// The server checks the corpus's labels: each query that it accepts becomes a view.
func TestCorpusAgreesWithPgDepend(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, shopDDL("int"), `
		alter table orders alter placed type timestamptz using null, alter status type text;
		alter table customers alter name type text, alter email type text;
		alter table products alter title type text, alter tags type text[] using null, alter attrs type jsonb using null;
		alter table regions alter label type text; alter table report alter v type text`)
	conn, written := db.Connect(t), map[string]string{}
	for i, e := range readCorpus(t) {
		name := fmt.Sprint("v", i)
		if e.file != "postgres" || strings.Contains(e.sql, ";") {
			continue
		}
		if _, err := conn.Exec(t.Context(), "create view "+name+" as "+e.sql); err == nil {
			written[name] = e.sql
		}
	}
	snapshot, views := agreeWithPgDepend(t, db, 55)
	for name, sql := range written {
		if views[name].FieldsRecorded {
			analysis := sqlflow.ParseView(sources.PostgreSQL, sql, func(string) bool { return false }).Resolve(sqlflow.InSnapshot(snapshot))
			sourcetest.Equal(t, sql, used(analysis, true), recorded(snapshot, views[name]))
		}
	}
}

func TestStatementStatistics(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, "create extension pg_stat_statements", shopDDL("int"), `
		insert into report select id, amount * 2, extract(day from date '2026-01-01' + interval '1 day')
		from orders where status in (1, 2, 3) and to_timestamp(placed) > timestamp with time zone '2026-01-01' limit 5`)
	_, texts, err := sourcetest.Reader{Driver: postgres.Driver{}, Config: db.Config}.Statements(t, 100)
	testserver.Must(t, err)
	sourcetest.Equal(t, "flows", factsOf(t, sources.PostgreSQL, shopIn(sources.PostgreSQL), texts, "insert"),
		[]string{"report(): orders.placed", "report(): orders.status", "report.k: orders.id", "report.v: orders.amount"})
}

func factsOf(t *testing.T, dialect sources.Dialect, catalog sqlflow.Catalog, texts []string, verb string) []string {
	t.Helper()
	i := slices.IndexFunc(texts, func(text string) bool { return strings.HasPrefix(strings.ToLower(text), verb) })
	if i < 0 {
		t.Fatalf("no %s among %q", verb, texts)
	}
	t.Log(texts[i])
	return facts(sqlflow.Parse(dialect, texts[i]).Resolve(catalog))
}

// mysqlRows runs a query whose rows are pairs of strings.
func mysqlRows(t *testing.T, db *testserver.MySQLDatabase, query string) map[string][]string {
	t.Helper()
	rows, err := db.Connect(t).QueryContext(t.Context(), query)
	testserver.Must(t, err)
	defer rows.Close()
	pairs := map[string][]string{}
	for rows.Next() {
		var key, value string
		testserver.Must(t, rows.Scan(&key, &value))
		pairs[key] = append(pairs[key], value)
	}
	testserver.Must(t, rows.Err())
	return pairs
}

func mysqlCatalog(t *testing.T, db *testserver.MySQLDatabase) (sqlflow.Catalog, map[string][]string) {
	t.Helper()
	structure := sources.Structure{Rules: sources.DefaultRules(db.Config)}
	tables := mysqlRows(t, db, "select table_name, column_name from information_schema.columns where table_schema = database() order by ordinal_position")
	for name, columns := range tables {
		table := sources.Table{TableID: sources.TableID{Name: name}}
		for _, column := range columns {
			table.Fields = append(table.Fields, sources.Field{Name: column})
		}
		structure.Tables = append(structure.Tables, table)
	}
	return sqlflow.InSnapshot(sources.NewSnapshot(structure, time.Time{})), tables
}

// MySQL records no columns, so the test renames each in turn and sees which views the server then refuses.
func TestSakilaAgreesWithWhatBreaks(t *testing.T) {
	script := publicData(t, "samples/sakila-mysql-schema.sql")
	for name, start := range map[string]func(testing.TB) *testserver.MySQLServer{"MySQL": testserver.MySQL, "MariaDB": testserver.MariaDB} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			db := server.Database("sakila")
			server.Database("mysql").Exec(t, regexp.MustCompile(`(?s)DELIMITER [^;\s]+.*?DELIMITER ;|DELIMITER ;;.*?DELIMITER ;`).ReplaceAllString(script, ""))
			catalog, tables := mysqlCatalog(t, db)
			views := mysqlRows(t, db, "select table_name, view_definition from information_schema.views where table_schema = database()")
			sourcetest.Equal(t, "views", len(views), 7)
			uses := map[string][]string{}
			for view, text := range views {
				analysis := sqlflow.Parse(sources.MySQL, text[0]).Resolve(catalog)
				sourcetest.Equal(t, view+" problem", analysis.Problem, "")
				sourcetest.Equal(t, view+" columns", analysis.Columns, tables[view])
				uses[view] = used(analysis, true)
				delete(tables, view)
			}
			conn := db.Connect(t)
			for table, columns := range tables {
				for _, column := range columns {
					rename := func(from, to string) {
						_, err := conn.ExecContext(t.Context(), fmt.Sprintf("alter table `%s` rename column `%s` to `%s`", table, from, to))
						testserver.Must(t, err)
					}
					rename(column, "gone")
					for view := range views {
						_, err := conn.ExecContext(t.Context(), "select * from "+view+" limit 0")
						sourcetest.Equal(t, fmt.Sprintf("%s needs %s.%s", view, table, column), slices.Contains(uses[view], table+"/"+column), err != nil)
					}
					rename("gone", column)
				}
			}
		})
	}
}

func TestDigests(t *testing.T) {
	db := testserver.MySQL(t).NewDatabase(t, shopDDL("int"), "create table user (name int, day int, doc json); create table events (status int, value int)", `
		insert into report select distinct 1, 2, count(o.amount) from orders o join user u on u.name = o.id
		where o.status in (1, 2) and u.day > date '2026-01-01' - interval 1 day and u.doc->>'$.a' like _utf8mb4'x' escape '!' and placed is not null
		group by cast(o.customer_id as decimal(9, 2)) limit 1, 2`,
		"update events e, orders set e.value = if(amount > -1.5, 0, null) where e.status = orders.id",
		"replace into report (k, v) values (1, 2), (3, 4)")
	catalog, _ := mysqlCatalog(t, db)
	texts := mysqlRows(t, db, "select '', digest_text from performance_schema.events_statements_summary_by_digest where schema_name = database()")[""]
	sourcetest.Equal(t, "insert", factsOf(t, sources.MySQL, catalog, texts, "insert"), []string{
		"report(): orders.customer_id", "report(): orders.id", "report(): orders.placed", "report(): orders.status",
		"report(): user.day", "report(): user.doc", "report(): user.name", "report.n: orders.amount",
	})
	sourcetest.Equal(t, "update", factsOf(t, sources.MySQL, catalog, texts, "update"), []string{"events(): events.status", "events(): orders.id", "events.value: ~orders.amount"})
	sourcetest.Equal(t, "replace", factsOf(t, sources.MySQL, catalog, texts, "replace"), []string{"writes: report"})
}

func TestDbtEvents(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testserver.PublicData(t, "openlineage/dbt"), "*.json"))
	testserver.Must(t, err)
	var all []string
	for _, path := range paths {
		var event struct {
			Job struct {
				Facets struct{ SQL struct{ Query string } }
			}
		}
		testserver.Must(t, json.Unmarshal([]byte(publicData(t, "openlineage/dbt/"+filepath.Base(path))), &event))
		if sql := event.Job.Facets.SQL.Query; sql != "" {
			all = append(all, facts(sqlflow.Parse(sources.PostgreSQL, sql).Resolve(shopIn(sources.PostgreSQL)))...)
		}
	}
	for _, want := range []string{"amount: orders.amount*", "total: shop.analytics.stg_orders.amount", "name: customers.name"} {
		if !slices.Contains(all, want) || slices.Contains(all, "problem") {
			t.Errorf("want %q, and no problem, in %q", want, all)
		}
	}
}
