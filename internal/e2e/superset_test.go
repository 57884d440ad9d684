//go:build bi

package e2e_test

import (
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestCheckNamesAllThatAColumnFeedsInSuperset(t *testing.T) {
	shop, superset := dbtShop(t), testserver.Superset(t)
	orders := superset.AddDataset(t, superset.AddDatabase(t, shop), "orders", "")
	sales := superset.AddDashboard(t, "Sales")
	superset.AddChart(t, "Largest orders", orders, vars{"viz_type": "table", "query_mode": "raw", "all_columns": []string{"id", "amount"}}, sales)
	superset.AddChart(t, "Statuses", orders, vars{"viz_type": "table", "query_mode": "raw", "all_columns": []string{"status"}})
	superset.AddUser(t, "gateway", testserver.SupersetLeastRights...)

	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("shop", shop.Config, dbtAlias)
	admin.Pull("shop")
	replay(t, admin, "dbt")
	admin.Must(`mutation ($input: BiSourceInput!) { createBiSource(input: $input) { name } }`,
		vars{"input": vars{"name": "superset", "tool": "SUPERSET", "url": superset.URL, "user": "gateway", "secret": testserver.SupersetPassword}})
	drop := func(column string) gatewaytest.Outcome {
		return run(admin.Command("check", "--connection", "shop", gatewaytest.WriteFile(t, "migration.sql", "alter table orders drop column "+column+";")))
	}
	same(t, drop("note").Code, 2) // Superset has not been pulled yet.
	same(t, admin.Must(`mutation { runBiPull(name: "superset", wait: true) { status } }`).Get("runBiPull.status").Str, "CHANGED")

	used := drop("amount")
	same(t, used.Code, 1)
	contains(t, used.Stdout, "view big_orders", "job shop.analytics.shop.stg_orders", "chart Largest orders", "dashboard Sales")
	lacks(t, used.Stdout, "Statuses")
	unused := drop("note")
	same(t, unused.Code, 0)
	contains(t, unused.Stdout, "Nothing would break")

	url := admin.Must(`{ tenant { biSources { dashboards { nodes { ... on Dashboard { url } } } } } }`).Get("@dig:url|0").Str
	reads := admin.Must(`query ($url: String!) { biAsset(url: $url) { ... on Dashboard { dependencies { name } } } }`, vars{"url": url})
	sameSet(t, texts(reads.Get("biAsset.dependencies.#.name")), "orders", "id", "amount")
}
