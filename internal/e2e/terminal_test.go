package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestSearchAndDescribe(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, `
		create table customers (id int primary key, email text not null);
		create table orders (id int primary key, customer_id int references customers on delete cascade);
		comment on column customers.email is E'Where invoices go\x1b[2J'`)
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("shop", db.Config, vars{"owner": "checkout team"})

	same(t, run(admin.Command("search", "invoices")), gatewaytest.Outcome{Code: 1, Stdout: "0 found.\ngap: never read, and so not searched: shop\n"})
	admin.Pull("shop")
	same(t, run(admin.Command("search", "invoices")), gatewaytest.Outcome{
		Stdout: "1 found.\n" + `field customers.email in shop; text; owner "checkout team"; "Where invoices go\x1b[2J"` + "\n",
	})
	contains(t, run(admin.Command("search", "--kind", "table", "--limit", "1")).Stdout, "2 found.", "… 1 more: raise --limit.")
	same(t, gjson.Get(run(admin.Command("search", "--json", "orders")).Stdout, "nodes.0.name").String(), "orders")
	contains(t, run(admin.Command("search", "--kind", "tabel")).Stderr, "--kind takes table, field")

	described := run(admin.Command("describe", "shop", "orders"))
	contains(t, described.Stdout, `table orders in shop; owner "checkout team"`, "  id integer not null\n", "(customer_id) -> customers (id) on delete cascade", "orders_pkey unique (id)")
	same(t, gjson.Get(run(admin.Command("describe", "--json", "shop", "orders")).Stdout, "primaryKey.0").String(), "id")
	same(t, run(admin.Command("describe", "shop", "order")), gatewaytest.Outcome{Code: 2, Stderr: "schemagate: shop has no table \"order\"; did you mean \"orders\"?\n"})

	for _, args := range [][]string{{"search", "x"}, {"describe", "shop", "orders"}, {"impact", "shop", "orders"}} {
		contains(t, run(server.Command(args...)).Stderr, "add --tenant SLUG")
		lacks(t, run(admin.In("other").Command(args...)).Stderr, "X-Tenant")
	}
	contains(t, admin.Must(`{ connection(name: "shop") { analyzeSql(sql: "select id from order_s") { problem } } }`).Raw, `has no table order_s; did you mean \"orders\"?`)

	const accept = "application/json, text/event-stream"
	call := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "check_sql", "arguments": {"sql": "select 'row-secret', emial from customers"}}}`
	contains(t, admin.Do(http.MethodPost, "/mcp", call, "Accept", accept).Body, "select 'row-secret', email from customers")
	for body, status := range map[string]int{
		"[" + call + "]": http.StatusBadRequest,
		call[:60]:        http.StatusBadRequest,
		strings.Replace(call, "emial", strings.Repeat("a", 1<<20), 1):     http.StatusRequestEntityTooLarge,
		strings.Replace(call, `{"sql":`, `{"sql": "select 1", "sql":`, 1): http.StatusBadRequest,
	} {
		reply := admin.Do(http.MethodPost, "/mcp", body, "Accept", accept)
		same(t, reply.Status, status)
		lacks(t, reply.Body, "row-secret")
	}
	same(t, admin.Do(http.MethodGet, "/mcp", nil, "Accept", accept).Status, http.StatusMethodNotAllowed)
	lacks(t, server.Log()+everythingIn(t, server.Data), "row-secret")
}
