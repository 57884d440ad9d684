package e2e_test

import (
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestAWarehousesColumnIsAskedAboutAndFound(t *testing.T) {
	admin := gatewaytest.Serve(t).NewTenant("acme")
	orders := vars{"namespace": "snowflake://org-acct", "name": "DW.RAW.ORD", "facets": vars{
		"schema": vars{"fields": []vars{{"name": "QTY", "type": "NUMBER"}, {"name": "NOTE", "type": "TEXT"}}},
	}}
	report := copyEvent("report", time.Now(), orders, vars{"namespace": "bigquery", "name": "p.mart.r", "facets": vars{
		"ownership":     vars{"owners": []vars{{"name": "finance"}}},
		"columnLineage": vars{"fields": vars{"q": vars{"inputFields": []vars{{"namespace": "snowflake://org-acct", "name": "DW.RAW.ORD", "field": "qty"}}}}},
	}})
	sendEvents(t, admin, report)
	impact := func(arguments ...string) gatewaytest.Outcome {
		return run(admin.Command(append([]string{"impact"}, arguments...)...))
	}
	urn := admin.Must(`{ dataset(namespace: "snowflake://org-acct", name: "dw.raw.ord") { field(name: "qty") { urn } } }`).Get("dataset.field.urn").Str

	const broken = "└─ job report: reads it\n   └─ table p.mart.r (owner: finance)"
	wantOutcome(t, "a field's URN", impact(urn), 1, broken)
	wantOutcome(t, "a field's name", impact("snowflake://org-acct", "dw.raw.ord.qty"), 1, broken)
	wantOutcome(t, "a table's name", impact("snowflake://org-acct", "DW.RAW.ORD"), 1, broken)
	wantOutcome(t, "a job", impact("urn:schemagate:job:etl:report"), 1, "└─ table p.mart.r", "1 asset would break")
	wantOutcome(t, "a job's rename", impact("urn:schemagate:job:etl:report", "--change", "rename"), 0, "Nothing would break")
	wantOutcome(t, "an unread field", impact("snowflake://org-acct", "DW.RAW.ORD.NOTE"), 0, "Nothing would break")
	wantOutcome(t, "a field of no schema", impact("bigquery", "p.mart.r.other"), 2, "have not listed them all")
	for message, arguments := range map[string][]string{
		`did you mean "QTY"?`:            {"snowflake://org-acct", "DW.RAW.ORD.QTYY"},
		"no producer knows this dataset": {"snowflake://org-acct", "DW.RAW.NONE"},
		`there is no connection "shop"`:  {"shop", "orders"},
		"no asset with this URN":         {"urn:schemagate:job:etl:none"},
		"give nothing after it":          {urn, "qty"},
		"name a table":                   {"shop"},
	} {
		outcome := impact(arguments...)
		same(t, outcome.Code, 2)
		contains(t, outcome.Stderr, message)
	}
	for _, change := range []vars{{}, {"connection": "shop"}, {"urn": urn, "connection": "shop", "table": "orders"}} {
		reply := admin.Do("POST", "/graphql", vars{"query": `query ($c: ProposedChangeInput!) { impact(changes: [$c]) { gaps } }`, "variables": vars{"c": change}})
		contains(t, reply.Body, "BAD_USER_INPUT", "a change takes a urn")
	}
}

func TestAPulledDatabaseIsDocumentedAndItsCodeIsAskedAbout(t *testing.T) {
	admin := gatewaytest.Serve(t).NewTenant("acme")
	database := testserver.Postgres(t).NewDatabase(t, `
		create table orders (id int, total int); create table audit (id int);
		create function twice(n int) returns int language sql as 'select 2 * n';
		create view doubled as select twice(total) as amount from orders;
		create function note() returns trigger language plpgsql as $$begin insert into audit values (new.id); return new; end$$;
		create trigger noted after insert on orders for each row execute function note();
		create procedure place() language sql as 'insert into orders (id) values (1)'`)
	admin.Connect("shop", database.Config, vars{"aliases": []string{"db:5432"}, "owner": "dba"})
	admin.Pull("shop")
	found := func(text string) []string {
		return texts(admin.Must(`query ($text: String!) { search(text: $text) { nodes { name } } }`, vars{"text": text}).Get("search.nodes.#.name"))
	}
	sameSet(t, found("basket"))

	sendEvents(t, admin, copyEvent("load", time.Now(), inLake("in"), vars{"namespace": "postgres://db:5432", "name": database.Config.Database + ".public.orders", "facets": vars{
		"documentation": vars{"description": "One for each basket"},
		"ownership":     vars{"owners": []vars{{"name": "checkout"}}},
		"tags":          vars{"tags": []vars{{"key": "money", "value": "true", "field": "total"}}},
		"schema":        vars{"fields": []vars{{"name": "total", "description": "With shipping"}}},
	}}))
	for _, policy := range []string{"STORED", "LIVE"} {
		orders := admin.Must(`{ connection(name: "shop") { table(name: "orders", cachePolicy: ` + policy + `) { documentation comment owner fields { documentation tags } } } }`)
		same(t, orders.Get("connection.table").Raw,
			`{"documentation":"One for each basket","comment":null,"owner":"checkout","fields":[{"documentation":null,"tags":[]},{"documentation":"With shipping","tags":["money"]}]}`)
	}
	sameSet(t, found("basket"), "orders")
	sameSet(t, found("shipping"), "total")
	same(t, texts(admin.Must(`{ assets(filter: {owner: "checkout", tags: ["money"]}) { nodes { name } } }`).Get("assets.nodes.#.name")), []string{"total"})

	assets := admin.Must(`{ assets(filter: {connection: "shop"}) { nodes { urn name } } }`).Get("assets.nodes")
	for _, test := range []struct {
		name, kind string
		want       []string
	}{
		{"total", "DROP", []string{"doubled", "load"}},
		{"twice", "DROP", []string{"doubled"}},
		{"twice", "RENAME", nil},
		{"note", "DROP", []string{"noted", "place", "load"}},
		{"noted", "DROP", []string{"audit"}},
		{"noted", "RENAME", nil},
	} {
		change := vars{"urn": assets.Get(`#(name=="` + test.name + `").urn`).Str, "kind": test.kind}
		answer := admin.Must(`query ($c: ProposedChangeInput!) { impact(changes: [$c]) { affected { asset { name } } } }`, vars{"c": change})
		t.Run(test.kind+" "+test.name, func(t *testing.T) { sameSet(t, texts(answer.Get("impact.affected.#.asset.name")), test.want...) })
	}
}
