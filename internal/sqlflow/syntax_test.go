package sqlflow_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestAHintOnAMergeTarget(t *testing.T) {
	const sql = `merge into dbo.out with (holdlock) as t using (select id, qty from dbo.ord) s on t.a = s.id
		when matched then update set b = s.qty when not matched by target then insert (a,b) values (s.id, s.qty);`
	sourcetest.Equal(t, "flows", facts(sqlflow.Parse(sources.SQLServer, sql).Resolve(nil)),
		[]string{"dbo.out(): dbo.ord.id", "dbo.out(): dbo.out.a", "dbo.out.a: dbo.ord.id", "dbo.out.b: dbo.ord.qty"})
}

// hintedIndexes are kept, since MySQL refuses a hint whose index is gone.
var hintedIndexes = regexp.MustCompile(`,"indexes":\[[^\]]*\]`)

func TestHintsChangeNoFlow(t *testing.T) {
	tables := []string{
		"select o.id from orders o %[1]s join items %[1]s on o.id = order_id, regions as r %[1]s where exists (select 1 from customers %[1]s)",
		"insert into report %[1]s (k, v) select id, amount from dbo.orders %[1]s",
		"insert report %[1]s select id, amount, status from orders",
		"update report %[1]s set v = amount from orders %[1]s where k = id",
		"delete from report %[1]s where k in (select id from orders %[1]s)",
		"delete top (9) r from report r %[1]s",
		"merge report %[1]s t using orders s %[1]s on k = id when matched then update set v = amount;",
		"merge top (9) into report %[1]s using orders %[1]s on k = id when not matched then insert (k) values (id);",
		"with c as (select id from orders %[1]s) select id into #copy from c %[1]s",
		"create view v as select id from orders tablesample (10 percent) %[1]s",
	}
	same := func(dialect sources.Dialect, form string, hints ...string) {
		plain := sqlflow.Parse(dialect, fmt.Sprintf(form, ""))
		sourcetest.Equal(t, "the problem of "+form, plain.Resolve(shopIn(dialect)).Problem, "")
		_, want := stored(t, plain)
		for _, hint := range hints {
			if _, got := stored(t, sqlflow.Parse(dialect, fmt.Sprintf(form, hint))); hintedIndexes.ReplaceAllString(got, "") != want {
				t.Errorf("%s gives %s", fmt.Sprintf(form, hint), got)
			}
		}
	}
	for _, form := range tables {
		same(sources.SQLServer, form, "with (holdlock)", "WITH(TABLOCKX, SERIALIZABLE)", "with (updlock rowlock)", "(nolock)", "with (snapshot)",
			"with (index(ix_a, [ix b]), readcommittedlock)", "with (index = ix_a, nowait)", "with (index = (1))", "with (forceseek(ix_a(id, amount)))",
			"with (keepidentity, ignore_triggers)", "with (spatial_window_max_cells = 512, forcescan)")
	}
	same(sources.SQLServer, "select id from orders left outer %s join items on id = order_id", "hash", "loop", "merge", "remote")
	same(sources.MySQL, "select o.id from orders o %[1]s join items %[1]s on o.id = order_id", "use index ()", "force key for join (a, primary)", "ignore index (a) use index for order by (b)")
	same(sources.MySQL, "update report %[1]s, orders %[1]s set v = amount", "force index (a)")

	const notHints = "select j.snapshot, max(nowait) as m from products cross apply openjson(attrs) with (snapshot int, nowait int) j"
	sourcetest.Equal(t, "columns named like hints", facts(sqlflow.Parse(sources.SQLServer, notHints).Resolve(shopIn(sources.SQLServer))), []string{"m: products.attrs", "snapshot: products.attrs"})
}

func TestJSONTableAsTheServersPrintIt(t *testing.T) {
	columns := []string{
		"sku varchar(9) path '$.sku'",
		"n for ordinality, sku char(3) character set latin1 collate latin1_bin path '$.c' default '\"x\"' on empty error on error",
		"e int exists path '$.e', sku text path '$.t' null on empty null on error, j json path '$.j'",
		"d decimal(5,2) unsigned path '$.d' default '1' on error, b binary(3) path '$.b', sku varbinary(9) path '$'",
		"nested path '$.n[*]' columns (m datetime(3) path '$', nested path '$.z' columns (sku double path '$')), nested path '$.o' columns (o year path '$')",
		"`nested` int path '$', `columns` longtext path '$', `path` tinyint(1) path '$', sku national char(2) path '$.\"a,b)\"'",
	}
	for name, start := range map[string]func(testing.TB) *testserver.MySQLServer{"MySQL": testserver.MySQL, "MariaDB": testserver.MariaDB} {
		db := start(t).NewDatabase(t, "create table d (id int, j json, k int); create table o (sku blob)")
		catalog, _ := mysqlCatalog(t, db)
		for _, list := range columns {
			query := "select t.sku from d, json_table(d.j, '$[*]' columns(" + list + ")) t"
			db.Exec(t, "create or replace view v as "+query, "insert into o "+query)
			printed := mysqlRows(t, db, "select table_name, view_definition from information_schema.views where table_schema = database()")["v"][0]
			sourcetest.Equal(t, query, facts(sqlflow.Parse(sources.MySQL, query).Resolve(catalog)), []string{"sku: d.j"})
			sourcetest.Equal(t, name+": "+printed, facts(sqlflow.Parse(sources.MySQL, printed).Resolve(catalog)), []string{"sku: d.j"})
		}
		digests := mysqlRows(t, db, "select '', digest_text from performance_schema.events_statements_summary_by_digest where schema_name = database() and digest_text like 'INSERT%'")[""]
		sourcetest.Equal(t, "digests", len(digests), len(columns))
		for _, digest := range digests {
			sourcetest.Equal(t, name+": "+digest, facts(sqlflow.Parse(sources.MySQL, digest).Resolve(catalog)), []string{"o.sku: d.j"})
		}
	}
}
