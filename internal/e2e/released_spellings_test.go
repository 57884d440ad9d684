package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
)

// TestWriteSpellingsFolder made testdata/spellings-1, with the first release as SCHEMAGATE_TEST_BINARY.
// That took each spelling of a warehouse's table or field for an asset of its own.
func TestWriteSpellingsFolder(t *testing.T) {
	if *newDataFolder == "" {
		t.Skip("only with -data-folder")
	}
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	with := func(namespace, name string, fields ...vars) vars {
		return vars{"namespace": namespace, "name": name, "facets": vars{"schema": vars{"fields": fields}}}
	}
	copied := copyEvent("copy", time.Now(), with("bigquery", "p.s.ord", vars{"name": "Id", "type": "INT64"}), with("bigquery", "p.s.out", vars{"name": "a", "type": "INT64"}))
	copied["job"].(vars)["facets"] = vars{"sql": vars{"query": "insert into `p.s.out` select * from `p.s.ord`", "dialect": "bigquery"}}
	for _, event := range []vars{
		copyEvent("load", time.Now(), inLake("in"), with("snowflake://org-acct", "DW.RAW.ORD", vars{"name": "QTY", "type": "NUMBER", "description": "In boxes"})),
		copyEvent("report", time.Now(), with("snowflake://org-acct", "dw.raw.ord", vars{"name": "qty"}), inLake("report")),
		copied,
	} {
		same(t, admin.Do(http.MethodPost, "/api/v1/lineage", event).Status, http.StatusOK)
	}
	const query = `{ assets(filter: {kinds: [TABLE, FIELD]}) { nodes { urn name annotation { description owner tags } } } }`
	for _, node := range admin.Must(query).Get("assets.nodes").Array() {
		name := node.Get("name").Str
		side := map[bool]string{true: "upper", false: "lower"}[name == strings.ToUpper(name)]
		admin.Must(`mutation ($urn: ID!, $input: AnnotationInput!) { annotate(urn: $urn, input: $input) { urn } }`,
			vars{"urn": node.Get("urn").Str, "input": vars{"description": "About " + name + ".", "owner": side + " team", "tags": []string{side}}})
	}
	saveDataFolder(t, server, admin, query)
}

func TestReleasedSpellingsOfOneTableKeepTheirAnnotations(t *testing.T) {
	admin, _ := openDataFolder(t, "testdata/spellings-1")
	shown := func(urn string) gjson.Result {
		return admin.Must(`query ($urn: ID!) { asset(urn: $urn) { urn annotation { description owner tags revision } ... on Field { documentation } } }`, vars{"urn": urn}).Get("asset")
	}
	urns := map[string]bool{}
	given := gjson.Get(readFile(t, "testdata/spellings-1/reply.json"), "assets.nodes").Array()
	for _, was := range given {
		now := shown(was.Get("urn").Str)
		urns[now.Get("urn").Str] = true
		contains(t, now.Get("annotation").Raw, was.Get("annotation.description").Str, was.Get("annotation.owner").Str, was.Get("annotation.tags.0").Raw)
	}
	same(t, len(urns), len(given)-2)

	const lower = "urn:schemagate:dataset:snowflake%3A//org-acct:dw.raw.ord"
	same(t, shown("urn:schemagate:dataset-field:snowflake%3A//org-acct:dw.raw.ord:qty").Get("documentation").Str, "In boxes")
	same(t, texts(admin.Must(`{ assets(filter: {kinds: [TABLE], tags: ["upper", "lower"]}) { nodes { name } } }`).Get("assets.nodes.#.name")), []string{"DW.RAW.ORD"})
	wantOutcome(t, "through both spellings", run(admin.Command("impact", "s3://lake", "in")), 1, "job report")
	wantOutcome(t, "a stored script", run(admin.Command("impact", "bigquery", "p.s.ord.id")), 1, "job copy: reads it")

	// An edit takes both over, so what it leaves out stays out.
	admin.Must(`mutation ($urn: ID!, $seen: Int) { annotate(urn: $urn, expectedRevision: $seen, input: {description: "One text.", tags: []}) { urn } }`,
		vars{"urn": lower, "seen": shown(lower).Get("annotation.revision").Int()})
	edited := shown(lower).Get("annotation")
	same(t, edited.Get("[description,tags]").Raw, `["One text.",[]]`)
	contains(t, edited.Get("owner").Str, "upper team", "lower team")
}
