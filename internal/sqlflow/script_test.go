package sqlflow_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func ExampleParse() {
	script := sqlflow.Parse(sources.PostgreSQL, `insert into revenue select sum(amount) as total from orders where status = 'paid'`)
	for _, flow := range script.Resolve(sqlflow.InSnapshot(nil)).Flows {
		fmt.Printf("%s.%s -> %s %q direct=%t\n", flow.From, flow.FromField, flow.To, flow.ToField, flow.Direct)
	}
	// Output:
	// orders.amount -> revenue "total" direct=true
	// orders.status -> revenue "" direct=false
}

func TestEqualStructureGivesEqualJSON(t *testing.T) {
	_, a := stored(t, sqlflow.Parse(sources.PostgreSQL, "select id from orders where status in ('a', 'b') limit 1"))
	_, b := stored(t, sqlflow.Parse(sources.PostgreSQL, "/* run 7 */\nSELECT \"id\"\nFROM Orders WHERE status = $1;"))
	sourcetest.Equal(t, "both", b, a)
	sourcetest.Equal(t, "form", a, `{"engine":"POSTGRESQL","run":[[{"q":{"from":[{"t":["orders"]}],"sel":[{"n":"id","x":[{"c":["id"]}]}],"by":[{"c":["status"]}]}}]]}`)
}

func TestColumns(t *testing.T) {
	for sql, want := range map[string][]string{
		"select id, 1, o.id, count(*) from orders o":            {"id", "_col2", "id_3", "count"},
		"select r.*, raw.*, 1 as last from regions r, raw":      {"region_id", "label", "parent_id", sqlflow.UnknownColumns, "last"},
		"create view v (a) as select id, amount from orders":    {"a", "amount"},
		"select 1 as a; delete from orders returning status":    {"status"},
		"insert into report select id, amount, id from orders":  nil,
		"select {% if a %}id{% else %}amount{% endif %} from t": {"id", "amount"},
	} {
		sourcetest.Equal(t, sql, sqlflow.ParseTemplate(sources.PostgreSQL, sql).Resolve(shopIn(sources.PostgreSQL)).Columns, want)
	}
}

func TestWrittenFields(t *testing.T) {
	analysis := sqlflow.Parse(sources.MySQL, "insert into report (K, gone) values (1, 2); update report set v = 1").Resolve(shopIn(sources.MySQL))
	sourcetest.Equal(t, "fields", analysis.Writes[0].Fields, []string{"k", "gone", "v"})
	sourcetest.Equal(t, "problem", analysis.Problem, "report has no column gone")
}

func TestNoSQLIsAProblem(t *testing.T) {
	for _, sql := range []string{"", " ; -- nothing", "{# nothing #}"} {
		if sqlflow.ParseTemplate(sources.MongoDB, sql).Resolve(nil).Problem == "" {
			t.Errorf("%q is silently empty", sql)
		}
	}
}

func TestCatalogDecidesWhatANameMeans(t *testing.T) {
	table := func(name, field, warning string) sources.Table {
		return sources.Table{TableID: sources.TableID{Namespace: "public", Name: name}, Fields: []sources.Field{{Name: field}}, Warning: warning}
	}
	catalog := sqlflow.InSnapshot(sources.NewSnapshot(sources.Structure{
		Rules:  sources.DefaultRules(sources.Config{Dialect: sources.PostgreSQL}),
		Tables: []sources.Table{table("users", "id", ""), table("Users", "ID", ""), table("hidden", "a", "not read in full")},
	}, time.Time{}))
	for sql, want := range map[string][]string{
		`select * from Users`:   {"id: users.id*"},
		`select * from "Users"`: {"ID: Users.ID*"},
		`select b from hidden`:  {"b: hidden.b"},
		`select * from hidden`:  {"a: hidden.a*", "problem", "uncertain: hidden"},
	} {
		sourcetest.Equal(t, sql, facts(sqlflow.Parse(sources.PostgreSQL, sql).Resolve(catalog)), want)
	}
}

func TestFieldsWithinAColumn(t *testing.T) {
	dialect := dialects["bigquery"]
	catalog := dbtCatalog{"s.ord": {TableID: sources.TableID{Namespace: "s", Name: "ord"}, Fields: []sources.Field{
		{Name: "lines", Type: "ARRAY<STRUCT<sku STRING>>"}, {Name: "addr"}, {Name: "addr.city", Path: []string{"addr", "city"}},
	}}}
	for sql, want := range map[string]string{
		"select l.sku from s.ord o, unnest(o.lines) l": "lines > sku",
		"select sku from s.ord, unnest(lines) l":       "lines > sku",
		"select addr.* from s.ord":                     "addr > city",
	} {
		analysis := sqlflow.Parse(dialect, sql).Resolve(catalog)
		var got []string
		for _, flow := range analysis.Flows {
			got = append(got, flow.FromField+" > "+flow.ToField)
		}
		sourcetest.Equal(t, sql, got, []string{want})
	}
	sourcetest.Equal(t, "a star", sqlflow.Parse(dialect, "select * from s.ord").Resolve(catalog).Columns, []string{"lines", "addr"})
}
