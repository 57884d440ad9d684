//go:build trino

package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// revenueProject is the target folder of a project with one model over the view lake.marts.paid, and an exposure.
func revenueProject(t *testing.T, query string) string {
	const source, model = "source.finance.marts.paid", "model.finance.revenue"
	manifest, err := json.Marshal(vars{
		"metadata": vars{"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "finance", "adapter_type": "trino"},
		"sources": vars{source: vars{
			"resource_type": "source", "package_name": "finance", "source_name": "marts", "name": "paid",
			"database": "lake", "schema": "marts", "identifier": "paid", "relation_name": `"lake"."marts"."paid"`,
		}},
		"nodes": vars{model: vars{
			"resource_type": "model", "package_name": "finance", "name": "revenue", "original_file_path": "models/revenue.sql", "language": "sql",
			"database": "lake", "schema": "marts", "alias": "revenue", "relation_name": `"lake"."marts"."revenue"`,
			"config": vars{"materialized": "table"}, "compiled_code": query, "depends_on": vars{"nodes": []string{source}},
		}},
		"exposures": vars{"exposure.finance.board_report": vars{
			"resource_type": "exposure", "package_name": "finance", "name": "board_report", "type": "dashboard",
			"owner": vars{"name": "Finance team"}, "depends_on": vars{"nodes": []string{model}},
		}},
	})
	must(t, err)
	return filepath.Dir(gatewaytest.WriteFile(t, "manifest.json", string(manifest)))
}

func TestAnApplicationsColumnReachesAnExposureThroughTrino(t *testing.T) {
	app := testserver.Postgres(t).NewDatabase(t, "create table orders (id int primary key, amount numeric, status text, note text)")
	trino := testserver.Trino(t, "lake.raw", "lake.marts")
	const model = `select date_trunc('month', loaded) as month, sum(dollars) as total from "lake"."marts"."paid" group by 1`
	trino.Exec(t, "lake.raw",
		"create table orders (id integer, cents bigint, status varchar, loaded date) with (partitioning = array['month(loaded)'])",
		"create view marts.paid as select id, cents / 100.0 as dollars, loaded from orders where status = 'paid-s3cret'",
		"create view marts.statuses as select distinct status from raw.orders",
		"create table marts.revenue as "+model)

	config := gatewaytest.WriteFile(t, "schemagate.yaml", fmt.Sprintf(`
tenants:
  - slug: acme
    allowedNetworks: [127.0.0.1/32]
    connections:
      - {name: lake, engine: trino, host: 127.0.0.1, port: %d, database: lake, token: {file: %q}, caCertificate: {file: %q}}
`, trino.TLSPort, gatewaytest.WriteFile(t, "token", string(trino.Token("reader", time.Now().Add(time.Hour)))+"\n"), trino.Certificates.CAFile))
	server := gatewaytest.Serve(t, "--config", config)
	admin := server.In("acme").NewKey("ADMIN")
	admin.Connect("app", app.Config)
	admin.Connect("hive", trino.Config("reader", "hive"), vars{"caCertificate": trino.Certificates.CA})
	same(t, admin.Must(`mutation { testConnection(name: "hive") { ok } }`).Get("testConnection.ok").Bool(), true)
	admin.Pull("app")
	admin.Pull("hive")
	admin.Pull("lake")
	same(t, texts(admin.Must(`{ connection(name: "lake") { engine table(name: "raw.orders") { partitionKey } } }`).Get("connection.[engine,table.partitionKey]")), []string{"TRINO", "(month(loaded))"})

	producer := admin.NewKey("PRODUCER")
	input := vars{"namespace": "postgres://" + app.Config.Address(), "name": app.Config.Database + ".public.orders"}
	from := func(field string) vars {
		return vars{"inputFields": []vars{{"namespace": input["namespace"], "name": input["name"], "field": field}}}
	}
	same(t, producer.Do(http.MethodPost, "/api/v1/lineage", vars{
		"eventType": "COMPLETE", "eventTime": time.Now(), "run": vars{"runId": uuid.NewString()}, "job": vars{"namespace": "etl", "name": "load_orders"},
		"inputs": []vars{input},
		"outputs": []vars{{"namespace": fmt.Sprint("trino://localhost:", trino.TLSPort), "name": "lake.raw.orders", "facets": vars{
			"columnLineage": vars{"fields": vars{"id": from("id"), "cents": from("amount"), "status": from("status")}},
		}}},
	}).Status, http.StatusOK)
	imported := run(producer.Command("import", "dbt", revenueProject(t, model), "--connection", "lake"))
	same(t, []any{imported.Code, imported.Stderr}, []any{0, ""})

	amount := run(admin.Command("impact", "app", "orders.amount"))
	same(t, amount.Code, 1)
	contains(t, amount.Stdout, "exposure board_report (owner: Finance team")
	lacks(t, amount.Stdout, "gap:")
	found := gjson.Parse(run(admin.Command("impact", "--json", "app", "orders.amount")).Stdout)
	names := map[string]string{}
	for _, asset := range found.Get("affected.#.asset").Array() {
		names[asset.Get("urn").Str] = asset.Get("name").Str
	}
	var way []string
	for _, urn := range texts(found.Get(`affected.#(asset.name=="board_report").path.#.urn`))[1:] {
		way = append(way, names[urn])
	}
	same(t, way, []string{"load_orders", "raw.orders", "marts.paid", "marts.revenue", "board_report"})
	same(t, run(admin.Command("impact", "app", "orders.note")), gatewaytest.Outcome{Stdout: "app orders.note\nNothing would break.\n"})

	// Inside the lake, too, a column reaches only those who read it.
	cents := run(admin.Command("impact", "lake", "raw.orders.cents"))
	contains(t, cents.Stdout, "view marts.paid", "marts.revenue", "board_report")
	lacks(t, cents.Stdout, "statuses", "gap:")
	lacks(t, everythingIn(t, server.Data), "s3cret")
}

func TestTheCommandsWorkOnTrino(t *testing.T) {
	trino := testserver.Trino(t, "lake.shop", "delta.shop")
	for _, catalog := range []string{"lake", "delta"} {
		trino.Exec(t, catalog+".shop", "create table orders (id bigint, total double, note varchar)", "create table items (sku varchar, qty bigint)",
			"create view totals as select sum(total) s from "+catalog+".shop.orders", "create view all_items as select * from items")
	}
	address := func(catalog string) string {
		return (&url.URL{Scheme: "trino", User: url.UserPassword("admin", testserver.TrinoPassword), Host: trino.Config("", "").Address(), Path: catalog, RawQuery: "tls=unverified"}).String()
	}
	command := func(args ...string) gatewaytest.Outcome { return run(gatewaytest.Command(t, nil, args...)) }
	check := func(code int, says ...string) string {
		t.Helper()
		outcome := command("check", "--database", address("lake"), "--after", address("delta"))
		same(t, outcome.Code, code)
		contains(t, outcome.Stdout, says...)
		return outcome.Stdout
	}
	remake := func(table, columns string) {
		trino.Exec(t, "delta.shop", "drop table "+table, "create table "+table+" ("+columns+")")
	}

	token := string(trino.Token("reader", time.Now().Add(time.Hour)))
	inspected := command("inspect", "trino://"+trino.Config("", "").Address()+"/lake", "shop.orders", "--password", token, "--ca-certificate", trino.Certificates.CAFile)
	same(t, strings.Fields(inspected.Stdout), strings.Fields("shop.orders (table) id bigint total double note varchar 1 table"))
	same(t, command("diff", address("lake"), address("delta")).Code, 0)
	migration := command("check", "--database", address("lake"), gatewaytest.WriteFile(t, "1.sql", "alter table shop.orders drop column total"))
	same(t, migration.Code, 2)
	contains(t, migration.Stderr, "this is Trino", "--after")

	remake("orders", "id bigint, total double")
	check(0, "Nothing would break")
	remake("orders", "id bigint, note varchar")
	check(1, "view shop.totals")
	contains(t, command("diff", address("lake"), address("delta")).Stdout, "shop.orders.total")
	remake("orders", "id bigint, total double, note varchar")

	for _, columns := range []string{"sku varchar", "sku varchar, qty bigint, price double"} {
		remake("items", columns)
		if _, err := trino.Query("delta.shop", "select * from all_items"); err == nil {
			t.Fatal("the server runs a view whose star has other columns")
		}
		check(1, "view shop.all_items")
	}
	remake("items", "sku varchar, qty bigint")

	// A table that cannot be read is neither dropped nor all right.
	for _, log := range trino.Files(t, "delta/shop/orders-*/_delta_log") {
		must(t, os.RemoveAll(log))
	}
	lacks(t, check(2, "gap:", "shop.orders"), "breaks:", "Nothing would break")
	unsure := command("diff", address("lake"), address("delta"))
	contains(t, unsure.Stdout, "1 table could be read only in part")
	lacks(t, unsure.Stdout, "total")
}
