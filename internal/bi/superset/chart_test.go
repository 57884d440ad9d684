package superset_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/bi/bitest"
)

func TestColumnsThatChartsUse(t *testing.T) {
	cases := []struct{ name, chartType, params, want string }{
		{"saved metric", "pie", `{"groupby": ["status"], "metric": "revenue", "x_axis_label": "region"}`, "orders(status total)"},
		{"no column", "big_number_total", `{"metric": "count", "adhoc_filters": []}`, "orders"},
		{"calculated column", "pie", `{"groupby": ["gross", "Net (EUR)"]}`, "orders(Net (EUR) tax total)"},
		{"simple metric", "pie", `{"metric": {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "tax"}, "sqlExpression": "sum(id)"}}`, "orders(tax)"},
		{"SQL metric", "pie", `{"metric": {"expressionType": "SQL", "sqlExpression": "sum(Orders.TOTAL) filter (where status = 's3cret') -- paid", "column": {"column_name": "id"}}}`, "orders(total ~status)"},
		{"SQL column", "echarts_timeseries_bar", `{"x_axis": {"expressionType": "SQL", "label": "Month", "sqlExpression": "date_trunc('month', shipped_at)"}}`, "orders(shipped_at)"},
		{"free-form column", "dist_bar", `{"groupby": ["upper(region)"]}`, "orders(region)"},
		{"filters", "table", `{"adhoc_filters": [
			{"expressionType": "SIMPLE", "clause": "WHERE", "subject": "region", "operator": "==", "comparator": "s3cret"},
			{"expressionType": "SIMPLE", "clause": "HAVING", "subject": "revenue", "operator": ">", "comparator": 1},
			{"expressionType": "SQL", "clause": "WHERE", "subject": "id", "sqlExpression": "tax > 0 or status = '{{ current_username() }}'"}]}`, "orders(~region ~status ~tax ~total)"},
		{"old filters", "line", `{"filters": [{"col": "region", "op": "in", "val": ["s3cret"]}], "extra_filters": [{"col": "__time_range"}], "where": "id > 1"}`, "orders(~id ~region)"},
		{"subquery", "table", `{"adhoc_filters": [{"expressionType": "SQL", "sqlExpression": "region in (select r.code from geo.regions r)"}]}`, "orders(~region) regions(~code)"},
		{"raw table", "table", `{"query_mode": "raw", "all_columns": ["id"], "order_by_cols": ["[\"tax\", false]"], "groupby": ["status"]}`, "orders(id ~tax)"},
		{"summary table", "table", `{"query_mode": "aggregate", "all_columns": ["id"], "groupby": ["status"], "timeseries_limit_metric": "revenue", "temporal_columns_lookup": {"placed_at": true}}`, "orders(status ~total)"},
		{"time column", "line", `{"granularity_sqla": "shipped_at"}`, "orders(shipped_at)"},
		{"main time column", "line", `{"granularity_sqla": "gone"}`, "orders(placed_at)"},
		{"second query", "mixed_timeseries", `{"metrics_b": ["revenue"], "groupby_b": ["region"], "adhoc_filters_b": [{"expressionType": "SIMPLE", "subject": "id"}]}`, "orders(region total ~id)"},
		{"pivot", "pivot_table_v2", `{"groupbyRows": ["region"], "groupbyColumns": ["status"]}`, "orders(region status)"},
		{"map", "deck_scatter", `{"spatial": {"type": "latlong", "latCol": "tax", "lonCol": "id", "geohashCol": "region"}, "point_radius_fixed": {"type": "metric", "value": "revenue"}}`, "orders(id tax total)"},
		{"metric macro", "pie", `{"metric": {"expressionType": "SQL", "sqlExpression": "{{ metric('revenue') }} / count(id)"}}`, "orders(id total)"},
		{"layers", "line", `{"annotation_layers": [{"sourceType": "line", "value": 1}, {"sourceType": "NATIVE", "value": 2}, {"sourceType": "", "value": "x"}]}`, "orders saved metric"},

		{"plug-in", "acme_globe", `{"cols": ["region", "blue"], "measure": {"expressionType": "SQL", "sqlExpression": "max(tax)"}}`, "orders(region tax)? !"},
		{"missing metric", "pie", `{"metric": "gone"}`, "orders? !"},
		{"broken SQL", "pie", `{"metric": {"expressionType": "SQL", "sqlExpression": "sum('s3cret' total"}}`, "orders? !"},
		{"computed column", "pie", `{"groupby": [{"expressionType": "SQL", "sqlExpression": "{{ url_param('s3cret') }}"}]}`, "orders? !"},
		{"broken form", "pie", `{"metric":`, "orders? !"},
	}
	f := newFake(t)
	for _, c := range cases {
		f.addChart(c.name, c.chartType, 1, c.params)
	}
	f.addChart("orphan", "pie", 99, `{"metric": "count"}`)
	harvest := f.read(t)
	for _, c := range cases {
		bitest.Want(t, harvest, c.name, c.want)
	}
	bitest.Want(t, harvest, "orphan", "!")
	if stored, _ := json.Marshal(harvest.Assets); strings.Contains(string(stored), "s3cret") {
		t.Errorf("a value is kept: %s", stored)
	}
	if f.logins < 2 {
		t.Error("the token was never renewed")
	}
}

func TestExpressionsInEachDialect(t *testing.T) {
	for backend, quoted := range map[string]string{"mysql": "`Net`", "mssql": "[Net]", "sqlite": `"Net"`, "oracle": `"Net"`, "trino": `"Net"`} {
		f := newFake(t)
		params, _ := json.Marshal(object{"adhoc_filters": []object{{"expressionType": "SQL", "sqlExpression": quoted + " > 1 and " + quoted + " in (2, 3)"}}})
		f.addChart(backend, "pie", f.addDataset(`"table_name": "Sales", "columns": [{"column_name": "Net"}], "database": {"id": 2, "backend": "`+backend+`"}`), string(params))
		if got := bitest.Find(t, f.read(t), backend); got.Problem != "" || len(got.Reads) != 1 || !strings.EqualFold(got.Reads[0].Columns[0].Name, "Net") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestExpressionsInAWarehousesGrammar(t *testing.T) {
	for backend, sql := range map[string]string{
		"snowflake": "dateadd(day, 1, sales.net:secret) > 1", "bigquery": `date_trunc(net, day) = "secret"`,
		"redshift": "datediff(day, net, sysdate) > 1", "databricks": `exists(net, x -> x = "secret")`,
	} {
		f := newFake(t)
		params, _ := json.Marshal(object{"adhoc_filters": []object{{"expressionType": "SQL", "sqlExpression": sql}}})
		f.addChart(backend, "pie", f.addDataset(`"table_name": "sales", "columns": [{"column_name": "net"}], "database": {"id": 2, "backend": "`+backend+`"}`), string(params))
		got := bitest.Find(t, f.read(t), backend)
		if got.Problem != "" || len(got.Reads) != 1 || len(got.Reads[0].Columns) != 1 || !strings.EqualFold(got.Reads[0].Columns[0].Name, "net") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestDatasets(t *testing.T) {
	f := newFake(t)
	f.addDataset(`"table_name": "jinja", "sql": "select id from orders where status = '{{ url_param('s3cret') }}' {% if filter_values('r') %} and region in {{ filter_values('r') | where_in }} {% endif %}"`)
	f.addDataset(`"table_name": "macro", "sql": "select id from {{ dataset(1) }}"`)
	circle := f.addDataset(`"table_name": "circle", "metrics": [{"metric_name": "a", "expression": "{{ metric('a') }} + {{ metric('a') }}"}]`)
	f.addChart("on circle", "pie", circle, `{"metric": "a"}`)
	f.add("dataset", object{}) // listed, and deleted before it is read
	harvest := f.read(t)
	bitest.Want(t, harvest, "orders", "orders*(tax>gross total>gross total>metric revenue)")
	bitest.Want(t, harvest, "jinja", "sql[orders.id orders.region orders.status]")
	bitest.Want(t, harvest, "macro", "orders? sql[]? !")
	bitest.Want(t, harvest, "circle", "circle* !")
	bitest.Want(t, harvest, "on circle", "circle? !")
}

func TestDashboards(t *testing.T) {
	f := newFake(t)
	stores := f.addDataset(`"table_name": "stores", "fetch_values_predicate": "open", "columns": [{"column_name": "region"}]`)
	targets := f.addDataset(`"table_name": "targets", "columns": [{"column_name": "region"}]`)
	sales := object{"id": f.add("dashboard", object{"dashboard_title": "Sales\n2025", "slug": "../x", "url": "javascript:alert(1)",
		"owners": []object{{"first_name": "Data", "last_name": "Team"}},
		"json_metadata": `{"native_filter_configuration": [{"type": "DIVIDER"}, {"targets": [{}]}, {
			"targets": [{"datasetId": 2, "column": {"name": "region"}}], "scope": {"excluded": [2]},
			"adhoc_filters": [{"expressionType": "SIMPLE", "subject": "country"}]}]}`})}
	broken := object{"id": f.add("dashboard", object{"dashboard_title": "Broken", "json_metadata": "{"})}
	f.addChart("Count", "pie", 1, `{"metric": "count"}`, sales, broken, object{"id": 9, "dashboard_title": "Draft"})
	f.addChart("Excluded", "pie", targets, `{"groupby": []}`, sales)
	f.addChart("Elsewhere", "pie", stores, `{"groupby": []}`)
	harvest := f.read(t)
	bitest.Want(t, harvest, "Sales 2025", "Count Excluded orders(~region) stores(~country ~open ~region)")
	bitest.Want(t, harvest, "Broken", "Count orders? !")
	bitest.Want(t, harvest, "Draft", "Count orders? !")
	got := bitest.Find(t, harvest, "Sales 2025")
	if got.URL != f.URL+"/superset/dashboard/1/" || got.OtherURLs[0] != f.URL+"/superset/dashboard/..%2Fx/" || got.Owner != "Data Team" {
		t.Errorf("got %+v", got)
	}
}
