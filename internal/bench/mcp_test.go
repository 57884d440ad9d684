package bench

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/answer"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// BenchmarkMCP times each tool on Pagila, beside the very GraphQL requests that it stands for.
func BenchmarkMCP(b *testing.B) {
	_, admin := serveCatalog(b, testserver.Postgres(b).NewDatabase(b, testserver.Pagila(b)))
	admin.Pull("db")
	type question interface {
		Answer(context.Context, answer.Ask) (*answer.Answer, error)
	}
	for _, tool := range []struct {
		name, arguments, text string
		question              question
	}{
		{"list_connections", `{}`, "23 tables", &answer.Connections{}},
		{"search", `{"text": "customer"}`, "table customer in db", &answer.Search{}},
		{"describe", `{"connection": "db", "table": "film"}`, "film_pkey", &answer.Describe{}},
		{"join_path", `{"connection": "db", "tables": ["actor", "customer"]}`, "JOIN rental", &answer.JoinPath{}},
		{"check_sql", `{"connection": "db", "sql": "select emial from custmer"}`, "select email from customer", &answer.CheckSQL{}},
		{"lineage", `{"connection": "db", "table": "film", "field": "title"}`, "film_list.title", &answer.Lineage{}},
		{"impact", `{"connection": "db", "table": "film", "field": "title"}`, "view film_list", &answer.Impact{}},
		{"check_migration", `{"connection": "db", "sql": "alter table actor drop last_update"}`, "last_updated", &answer.CheckMigration{}},
		{"validate_mapping", `{"mapping": {"db": {"film": ["titel"]}}}`, "FIELD_NOT_FOUND", &answer.ValidateMapping{}},
	} {
		must(b, json.Unmarshal([]byte(tool.arguments), tool.question))
		var requests []operation
		_, err := tool.question.Answer(b.Context(), func(_ context.Context, document string, variables vars, data any) error {
			requests = append(requests, prepare(admin, document, variables, `{"data":`, 1))
			return json.Unmarshal([]byte(admin.Must(document, variables).Raw), data)
		})
		must(b, err)
		overGraphQL := func() (total figure) {
			for _, request := range requests {
				took := request.time()
				total = figure{total.value + took.value, took.unit}
			}
			return total
		}
		call := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + tool.name + `", "arguments": ` + tool.arguments + `}}`
		overMCP := func() figure {
			var reply gatewaytest.Reply
			took := timed(func() {
				reply = admin.Do(http.MethodPost, "/mcp", call, "Accept", "application/json, text/event-stream")
			})
			if !strings.Contains(reply.Get("result.content.0.text").String(), tool.text) {
				b.Fatalf("%s answered %s", tool.name, reply.Body)
			}
			return took
		}
		times := interleave(41, overGraphQL, overMCP)
		compare("the tool "+tool.name, times[1].median(), "GraphQL", times[0].median(), goal{})
		report("  what it adds", figure{times[1].median().value - times[0].median().value, " ms"}, goal{max: 5})
	}
}
