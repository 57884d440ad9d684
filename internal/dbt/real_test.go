package dbt_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// realProject is one that dbt wrote, read apart from the code under test.
type realProject struct {
	folder            string
	manifest, catalog []byte
	// nodes has the sources too, and columns the catalog's in order.
	nodes   map[string]gjson.Result
	columns map[string][]gjson.Result
}

func readReal(t testing.TB, name string) *realProject {
	p := &realProject{folder: testserver.PublicData(t, "dbt/"+name), nodes: map[string]gjson.Result{}, columns: map[string][]gjson.Result{}}
	var err error
	p.manifest, err = os.ReadFile(filepath.Join(p.folder, "manifest.json"))
	must(t, err)
	p.catalog, err = os.ReadFile(filepath.Join(p.folder, "catalog.json"))
	must(t, err)
	for _, group := range []string{"nodes", "sources"} {
		maps.Copy(p.nodes, gjson.GetBytes(p.manifest, group).Map())
		for id, table := range gjson.GetBytes(p.catalog, group).Map() {
			p.columns[id] = slices.SortedFunc(maps.Values(table.Get("columns").Map()), func(a, b gjson.Result) int { return int(a.Get("index").Int() - b.Get("index").Int()) })
		}
	}
	return p
}

func (p *realProject) table(id string) string {
	return strings.ReplaceAll(p.nodes[id].Get("relation_name").String(), `"`, "")
}

// parents go through ephemeral models.
func (p *realProject) parents(id string) (ids []string) {
	for _, parent := range gatewaytest.Texts(p.nodes[id].Get("depends_on.nodes")) {
		if p.columns[parent] == nil {
			ids = append(ids, p.parents(parent)...)
		} else {
			ids = append(ids, parent)
		}
	}
	return ids
}

// models lists those that are tables, each after its parents.
func (p *realProject) models() (ordered []string) {
	var add func(id string)
	add = func(id string) {
		if strings.HasPrefix(id, "model.") && p.columns[id] != nil && !slices.Contains(ordered, id) {
			for _, parent := range p.parents(id) {
				add(parent)
			}
			ordered = append(ordered, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.nodes)) {
		add(id)
	}
	return ordered
}

func TestRealProjectsHaveEveryModelsParentsAndColumns(t *testing.T) {
	for name, count := range map[string]int{"jaffle-shop": 5, "zendesk": 86} {
		t.Run(name, func(t *testing.T) {
			p, n := readReal(t, name), newTenant(t)
			output := n.imports(p.folder)
			lacks(t, output, "inexact:", "lacks")
			gatewaytest.Same(t, len(p.models()), count)
			for _, id := range p.models() {
				var parents, columns []string
				for _, parent := range p.parents(id) {
					parents = append(parents, lastPart(p.table(parent)))
				}
				for _, column := range p.columns[id] {
					columns = append(columns, column.Get("name").String()+" "+column.Get("type").String())
				}
				same(t, n.parents(p.table(id), ""), slices.Compact(slices.Sorted(slices.Values(parents)))...)
				same(t, n.columns(p.table(id)), columns...)
			}
			same(t, n.findingsIn(p.folder))

			// With only the catalog's seeds and sources, SQL alone must give what PostgreSQL did.
			// One of Zendesk's models pivots on values that its last compile did not find.
			var manifest, catalog object
			must(t, json.Unmarshal(p.manifest, &manifest))
			must(t, json.Unmarshal(p.catalog, &catalog))
			maps.DeleteFunc(catalog["nodes"].(object), func(id string, _ any) bool { return strings.HasPrefix(id, "model.") })
			n.imports(writeFolder(t, manifest, catalog))
			for _, id := range p.models() {
				var names []string
				for _, column := range p.columns[id] {
					names = append(names, column.Get("name").String())
				}
				if !strings.Contains(output, "differ in the columns of "+lastPart(id)+",") {
					same(t, n.columns(p.table(id)), names...)
				}
			}
		})
	}
}

func TestAColumnThatOnlyPassesThroughAStarIsNoInput(t *testing.T) {
	n := newTenant(t)
	n.imports(readReal(t, "jaffle-shop").folder)
	same(t, n.parents("jaffle.public.stg_payments", "amount"), "raw_payments.amount")
	same(t, n.parents("jaffle.public.orders", "status"), "(stg_orders.order_id)", "(stg_payments.order_id)", "stg_orders.status")
	same(t, n.dropping("jaffle.public.stg_payments", "payment_id"))
	same(t, n.dropping("jaffle.public.raw_payments", "amount"), "customers", "orders", "stg_payments", "weekly_revenue")
}

// refused builds the models as views, with other SQL for one, and lists those that the server will not make.
func (p *realProject) refused(t *testing.T, conn *pgx.Conn, changed, sql string) (names []string) {
	all, err := conn.Begin(t.Context())
	must(t, err)
	defer func() { must(t, all.Rollback(t.Context())) }()
	gone := map[string]bool{}
	for _, id := range p.models() {
		gone[id] = id == changed || slices.ContainsFunc(p.parents(id), func(parent string) bool { return gone[parent] })
		if !gone[id] {
			continue
		}
		text := p.nodes[id].Get("compiled_code").String()
		if id == changed {
			text = sql
		}
		drop := p.local(conn, "drop table "+p.nodes[id].Get("relation_name").String()+" cascade")
		if !p.incremental(id) {
			_, err = all.Exec(t.Context(), strings.Replace(drop, "table", "view if exists", 1))
			must(t, err)
		}
		one, err := all.Begin(t.Context())
		must(t, err)
		if _, err := one.Exec(t.Context(), p.view(conn, id, text)); err != nil {
			names = append(names, lastPart(p.table(id)))
			must(t, one.Rollback(t.Context()))
			if p.incremental(id) {
				_, err = all.Exec(t.Context(), drop)
				must(t, err)
			}
		}
	}
	return slices.Sorted(slices.Values(names))
}

func (p *realProject) local(conn *pgx.Conn, sql string) string {
	database, _, _ := strings.Cut(p.table(p.models()[0]), ".")
	return strings.ReplaceAll(sql, `"`+database+`".`, `"`+conn.Config().Database+`".`)
}

// incremental reports a model that reads itself. It is a table, and its SQL is only planned.
func (p *realProject) incremental(id string) bool {
	return p.nodes[id].Get("config.materialized").String() == "incremental"
}

func (p *realProject) view(conn *pgx.Conn, id, sql string) string {
	if p.incremental(id) {
		return p.local(conn, "explain "+sql)
	}
	return p.local(conn, "create view "+p.nodes[id].Get("relation_name").String()+" as "+sql)
}

func (p *realProject) build(t *testing.T) *pgx.Conn {
	conn := testserver.Postgres(t).NewDatabase(t, "create schema public_zendesk_dev").Connect(t)
	for id, columns := range p.columns {
		var definitions []string
		for _, column := range columns {
			definitions = append(definitions, fmt.Sprintf("%q %s", column.Get("name").String(), column.Get("type")))
		}
		if strings.HasPrefix(id, "seed.") || p.incremental(id) {
			_, err := conn.Exec(t.Context(), p.local(conn, "create table "+p.nodes[id].Get("relation_name").String()+" ("+strings.Join(definitions, ", ")+")"))
			must(t, err)
		}
	}
	for _, id := range p.models() {
		_, err := conn.Exec(t.Context(), p.view(conn, id, p.nodes[id].Get("compiled_code").String()))
		must(t, err)
	}
	return conn
}

// TestPostgreSQLJudgesTheCheck drops or renames each column of each model. Of Zendesk's it takes
// one in SCHEMAGATE_TEST_DBT_EVERY, and none without that.
func TestPostgreSQLJudgesTheCheck(t *testing.T) {
	var every int
	_, _ = fmt.Sscan(os.Getenv("SCHEMAGATE_TEST_DBT_EVERY"), &every)
	for name, every := range map[string]int{"jaffle-shop": 1, "zendesk": every} {
		t.Run(name, func(t *testing.T) {
			if every == 0 {
				t.Skip("SCHEMAGATE_TEST_DBT_EVERY is not set")
			}
			p, n := readReal(t, name), newTenant(t)
			conn := p.build(t)
			var manifest object
			must(t, json.Unmarshal(p.manifest, &manifest))
			delete(manifest, "macros")
			for _, node := range manifest["nodes"].(object) {
				// The server's incremental tables keep their columns.
				node.(object)["config"].(object)["on_schema_change"] = "append_new_columns"
			}
			var catalog object
			must(t, json.Unmarshal(p.catalog, &catalog))
			n.imports(writeFolder(t, manifest, catalog))
			columns, tried, breaking := 0, 0, 0
			for _, id := range p.models() {
				node := manifest["nodes"].(object)[id].(object)
				original := node["compiled_code"]
				for at := range p.columns[id] {
					columns++
					if columns%every != 0 || p.incremental(id) {
						continue
					}
					tried++
					sql := p.edited(id, at, tried%2 == 0)
					node["compiled_code"] = sql
					want := p.refused(t, conn, id, sql)
					if got := n.brokenModels(writeFolder(t, manifest, nil)); !slices.Equal(got, want) {
						t.Errorf("without %s.%s the server refuses %q, and the check says %q", id, p.columns[id][at].Get("name"), want, got)
					}
					breaking += min(len(want), 1)
				}
				node["compiled_code"] = original
			}
			t.Logf("%d changes, of which %d break a model", tried, breaking)
			if breaking == 0 || breaking == tried {
				t.Error("the changes do not tell the two apart")
			}
		})
	}
}

// edited is a model's SQL without one column, or with another name for it.
func (p *realProject) edited(id string, at int, rename bool) string {
	var items []string
	for i, column := range p.columns[id] {
		if name := fmt.Sprintf("%q", column.Get("name").String()); i != at {
			items = append(items, name)
		} else if rename || len(p.columns[id]) == 1 {
			items = append(items, name+" as renamed_in_test")
		}
	}
	return "select " + strings.Join(items, ", ") + " from (" + p.nodes[id].Get("compiled_code").String() + "\n) as edited"
}

func (n *tenant) brokenModels(folder string) (names []string) {
	n.T.Helper()
	_, output := n.check(folder, "--json")
	if !gjson.Valid(output) || len(gjson.Get(output, "gaps").Array()) > 0 {
		n.T.Fatal(output)
	}
	for _, f := range gjson.Get(output, "findings").Array() {
		names = append(names, affectedIn(f.Get(`affected.#(asset.type=="Table")#`))...)
		if strings.Contains(f.Get("message").String(), " would fail: ") {
			names = append(names, lastPart(f.Get("name").String()))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestAnImportJoinsTheEventsOfItsRuns(t *testing.T) {
	events, err := filepath.Glob(filepath.Join(testserver.PublicData(t, "openlineage/dbt"), "*.json"))
	must(t, err)
	project := func(staged string) *draft {
		d := newDraft().source("orders", "customer_id integer", "amount numeric", "note text").source("customers", "id integer", "name text").
			set("orders", "schema", "public").set("customers", "schema", "public").
			model("stg_orders", staged).
			model("revenue", "select c.name, sum(o.amount) total from {stg_orders} o join {customers} c on c.id = o.customer_id group by 1").
			exposure("board", "revenue")
		d.database, d.schema, d.columns["revenue"] = "shop", "analytics", []string{"name text", "total numeric"}
		return d
	}
	n := newTenant(t)
	n.namespace = "postgres://127.0.0.1:19432"
	n.with(project("select customer_id, amount from {orders}"))
	for _, path := range events {
		event, err := os.ReadFile(path)
		must(t, err)
		gatewaytest.Same(t, n.Do(http.MethodPost, "/api/v1/lineage", event).Status, http.StatusOK)
	}
	same(t, n.tablesAndExposures(), "board", "shop.analytics.revenue", "shop.analytics.stg_orders", "shop.public.customers", "shop.public.orders")
	same(t, n.columns("shop.analytics.revenue"), "name text", "total numeric")
	same(t, gatewaytest.Texts(n.ask("shop.analytics.revenue", upstream).Get("lineage.edges.#.evidence")), "EVENT", "EVENT")
	same(t, n.parents("shop.analytics.revenue", "total"), "(customers.id)", "(customers.name)", "(stg_orders.customer_id)", "stg_orders.amount")
	same(t, n.dropping("shop.public.customers", "name"), "board", "revenue", "run", "test")

	same(t, n.findings(project("select customer_id from {orders}")), "stg_orders.amount: board revenue")
	// The last run read the column, and the next will not.
	same(t, n.findings(project("select customer_id from {orders}").model("revenue", "select name, 0 as total from {customers}")))
}
