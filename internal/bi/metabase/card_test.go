package metabase_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi/bitest"
)

// withBases adds the cards 1 to 5, which others are built on.
func withBases(t *testing.T) *fake {
	f := newFake(t)
	f.addCard("model", legacy(`"source-table": 1, "expressions": {"double": ["*", ["field", 11, null], 2]},
		"joins": [{"alias": "C", "source-table": 2, "fields": "all", "condition": ["=", ["field", 14, null], ["field", 21, {"join-alias": "C"}]]}]`),
		`"type": "model"`, `"result_metadata": [{"name": "total"}, {"name": "status"}, {"name": "region", "id": 23, "field_ref": ["field", 23, {"join-alias": "C"}]}]`)
	f.addCard("sums", legacy(`"source-table": 1, "aggregation": [["sum", ["field", 12, null]]], "breakout": [["field", 13, null]]`))
	f.addCard("raw", native("select * from orders", ""), `"result_metadata": [{"name": "id"}, {"name": "total"}]`)
	f.addCard("revenue", legacy(`"source-table": 1, "aggregation": [["sum", ["field", 12, null]]]`), `"type": "metric"`)
	f.addCard("circle", legacy(`"source-table": "card__5"`))
	f.Reply("/api/segment/1", `{"definition": {"source-table": 1, "filter": ["=", ["field", 13, null], "s3cret"]}}`)
	f.Reply("/api/segment/2", `{"definition": {"filter": ["and", ["segment", 2], ["segment", 2]]}}`)
	f.Reply("/api/measure/1", `{"definition": `+stages(`"source-table": 1, "aggregation": [["sum", {}, ["field", {}, 12]]]`)+`}`)
	f.Reply("/api/native-query-snippet/1", `{"name": "paid", "content": "status = 's3cret'"}`)
	f.Reply("/api/native-query-snippet/2", `{"name": "loop", "content": "{{snippet: loop}} and {{snippet: loop}}"}`)
	f.Reply("/api/card/90", `{"id": 90, "name": "trashed", "archived": true, "database_id": 1, "dataset_query": `+legacy(`"source-table": 2`)+`}`)
	return f
}

func TestWhatQuestionsUse(t *testing.T) {
	cases := []struct{ name, query, want string }{
		{"whole table", legacy(`"source-table": 1, "filter": ["=", ["field", 13, null], "s3cret", "field"], "order-by": [["asc", ["field", 15, {"temporal-unit": "day"}]]]`), "orders*(~placed_at ~status)"},
		{"case", legacy(`"source-table": 1, "aggregation": [["sum", ["case", [[[">", ["field", 11, null], 1], 0]], {"default": ["field", 12, null]}]]]`), "orders(id total)"},
		{"implicit join", legacy(`"source-table": 1, "breakout": [["field", 23, {"source-field": 14}]]`), "customers(region ~id) orders(~customer_id)"},
		{"JSON key", legacy(`"source-table": 1, "fields": [["field", 16, null]]`), "orders(extra)"},
		{"display value", legacy(`"source-table": 1, "fields": [["field", 17, null]]`), "customers(name ~id) orders(payer_id)"},
		{"segment and metric", legacy(`"source-table": 1, "filter": ["segment", 1], "aggregation": [["metric", 4]]`), "orders(~status) revenue"},
		{"nested", legacy(`"source-query": {"source-table": 1, "aggregation": [["sum", ["field", 12, null]]]}, "filter": [">", ["field", "sum", {"base-type": "type/Float"}], 1]`), "orders(total)"},
		{"on a model", legacy(`"source-table": "card__1", "fields": [["field", "status", {}], ["field", "C__region", {}], ["field", "double", {}]]`), "customers(region) model orders(status)"},
		{"on a model's join", legacy(`"source-table": "card__1", "fields": [["field", "region", {}]]`), "customers(region) model"},
		{"on a summary", legacy(`"source-table": "card__2", "filter": [">", ["field", "sum", {}], 1]`), "sums*"},
		{"on SQL", legacy(`"source-table": "card__3", "breakout": [["field", "total", {}]]`), "raw(total)"},
		{"on the trash", legacy(`"source-table": "card__90"`), "trashed*"},
		{"joined to SQL", legacy(`"source-table": 2, "aggregation": [["count"]], "joins": [{"alias": "R", "source-table": "card__3", "fields": "all",
			"condition": ["=", ["field", 21, null], ["field", "id", {"join-alias": "R"}]]}]`), "customers(~id) raw(~id)"},

		{"stages", stages(`"lib/type": "mbql.stage/mbql", "source-table": 1, "filters": [["=", {"lib/uuid": "a"}, ["field", {"lib/uuid": "b"}, 13], "s3cret"]],
			"expressions": [["+", {"lib/expression-name": "next"}, ["field", {}, 11], 1]]`,
			`"breakout": [["field", {"base-type": "type/Float"}, "total"], ["field", {}, "next"]]`), "orders(id total ~status)"},
		{"stages with a join", stages(`"source-card": 3, "joins": [{"alias": "C", "fields": [["field", {"join-alias": "C"}, 22]], "stages": [{"source-table": 2}],
			"conditions": [["=", {}, ["field", {}, "id"], ["field", {"join-alias": "C"}, 21]]]}]`), "customers(name ~id) raw*(~id)"},
		{"measure", stages(`"source-table": 1, "aggregation": [["measure", {}, 1]]`), "orders(total)"},
		{"native stage", stages(`"lib/type": "mbql.stage/native", "native": "select total from {{t}} where {{when}}", "template-tags": [
			{"name": "when", "type": "dimension", "field-id": 15}, {"name": "t", "type": "table", "table-id": 1}]`), "orders(~placed_at) sql[public.orders.total]"},
		{"after a native stage", stages(`"native": "select id from orders"`, `"fields": [["field", {}, "id"]]`), "sql[orders.id](id)"},

		{"variables", native("select concat({{a}}, id) from orders where {{f}} [[and total > {{ n }}]] limit {{n}}",
			`"a": {"type": "text", "default": "s3cret"}, "n": {"type": "number"}, "f": {"type": "dimension", "dimension": ["field", 13, null]}`), "orders(~status) sql[orders.id orders.total]"},
		{"snippet", native("select id from orders where {{snippet: paid}}", `"snippet: paid": {"type": "snippet", "snippet-name": "paid", "snippet-id": 1}`), "sql[orders.id orders.status]"},
		{"SQL on a model", native(`with m as {{#1-model}} select sum(total) from m where "C__region" = 's3cret'`, `"#1-model": {"type": "card", "card-id": 1}`), "customers(~region) model orders(total) sql[]"},
		{"SQL on SQL", native("select c.name, r.total from {{#3}} r join customers c on c.id = r.id", ""), "raw(total ~id) sql[customers.id customers.name]"},
		{"star on SQL", native("select * from {{#3}} r", ""), "raw* sql[]"},

		{"missing field", legacy(`"source-table": 1, "fields": [["field", 99, null]]`), "orders? !"},
		{"missing table", legacy(`"source-table": 99`), "!"},
		{"missing card", legacy(`"source-table": "card__99"`), "!"},
		{"old metric", legacy(`"source-table": 1, "aggregation": [["metric", 2]]`), "orders? !"},
		{"broken SQL on SQL", native("select total from {{#3}} r where", ""), "raw? sql[]? !"},
		{"never run", native("select 1 from {{#2}} s", ""), "sql[]? sums? !"},
		{"missing snippet", native("select id from orders where {{snippet: gone}}", ""), "sql[orders.id]? !"},
		{"snippet circle", native("select id from orders where {{snippet: loop}}", `"snippet: loop": {"snippet-name": "loop", "snippet-id": 2}`), "sql[orders.id]?"},
		{"segment circle", legacy(`"source-table": 1, "filter": ["segment", 2]`), "orders* !"},
		{"card circle", legacy(`"source-table": "card__5", "fields": [["field", "x", {}]]`), "circle !"},
		{"no query", `{}`, "!"},
	}
	f := withBases(t)
	for _, c := range cases {
		f.addCard(c.name, c.query)
	}
	harvest := f.read(t)
	for _, c := range cases {
		bitest.Want(t, harvest, c.name, c.want)
	}
	bitest.Want(t, harvest, "model", "customers*(~id) orders*(id ~customer_id)")
	bitest.Want(t, harvest, "trashed", "customers*")
	if model := bitest.Find(t, harvest, "model"); model.Kind != asset.BIDataset || model.URL != f.URL+"/model/1" || model.Owner != "Data Team" {
		t.Errorf("got %+v", model)
	}
	if stored, _ := json.Marshal(harvest.Assets); strings.Contains(string(stored), "s3cret") {
		t.Errorf("a value is kept: %s", stored)
	}
}

func TestDashboards(t *testing.T) {
	f := withBases(t)
	f.Reply("/api/dashboard", `[{"id": 1}, {"id": 2}, {"id": 3}]`)
	f.Reply("/api/dashboard/1", `{"id": 1, "name": "Sales", "dashcards": [
		{"card_id": null, "series": [], "parameter_mappings": [{"target": ["text-tag", "x"]}]},
		{"card_id": 2, "series": [{"id": 4}], "parameter_mappings": [
			{"card_id": 2, "target": ["dimension", ["field", 23, {"source-field": 14}], {"stage-number": 0}]},
			{"card_id": 2, "target": ["dimension", ["field", "sum", {}], {"stage-number": 1}]},
			{"card_id": 4, "target": ["dimension", ["field", 15, null]]}]},
		{"card_id": 3, "parameter_mappings": [{"card_id": 3, "target": ["variable", ["template-tag", "n"]]}]}
	], "parameters": [{"values_source_type": "card", "values_source_config": {"card_id": 3, "value_field": ["field", "id", {}]}}]}`)
	f.Reply("/api/dashboard/2", `{"id": 2, "name": "Private", "ordered_cards": [{"card_id": 80, "card": {"id": 80}}]}`)
	f.Refuse("/api/card/80", 403)
	harvest := f.read(t)
	bitest.Want(t, harvest, "Sales", "customers(~id ~region) orders(~customer_id ~placed_at) raw(~id) revenue sums")
	bitest.Want(t, harvest, "Private", "!")
	if len(harvest.Gaps) != 1 {
		t.Errorf("gaps: %q", harvest.Gaps)
	}
}

func TestAPipelineMayUseAnyField(t *testing.T) {
	f := newFake(t)
	f.Reply("/api/database/1", `{"name": "Events", "engine": "mongo", "details": {"host": "docs", "dbname": "events"}}`)
	f.addCard("pipeline", `{"type": "native", "native": {"query": "[{\"$limit\": 1}]", "collection": "clicks"}}`)
	bitest.Want(t, f.read(t), "pipeline", "clicks? !")
}
