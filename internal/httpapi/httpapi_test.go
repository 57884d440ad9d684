package httpapi_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/httpapi"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

type vars = gatewaytest.Vars

var (
	contains = gatewaytest.Contains
	lacks    = gatewaytest.Lacks
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	gatewaytest.Same(t, got, want)
}

const (
	viewer         = `{ viewer { role } }`
	validateSchema = "/v1/management/connections/validate-schema"
)

func TestEveryRouteWithDataNeedsTheRightKey(t *testing.T) {
	local := gatewaytest.Start(t)
	admin := local.NewTenant("acme")
	reader, producer := admin.NewKey("READER"), admin.NewKey("PRODUCER")
	for route, wrongRole := range map[string]gatewaytest.Client{
		"POST " + validateSchema: producer, "GET /v1/management/connections/x/schema": producer,
		"POST /api/v1/lineage": reader, "POST /api/v1/lineage/batch": reader, "GET /metrics": admin,
	} {
		method, path, _ := strings.Cut(route, " ")
		for key, want := range map[string]int{"": 401, "sg_unknown": 401, wrongRole.Key: 403} {
			if got := (gatewaytest.Client{T: t, URL: local.URL, Key: key}).Do(method, path, "{}").Status; got != want {
				t.Errorf("%s with key %q answered %d, want %d", route, key, got, want)
			}
		}
	}
	anonymous := gatewaytest.Client{T: t, URL: local.URL}
	same(t, anonymous.Try(`{ __schema { types { name } } }`).Code(), "UNAUTHENTICATED")
	same(t, []int{anonymous.Do("GET", "/healthz", nil).Status, anonymous.Do("GET", "/readyz", nil).Status}, []int{200, 200})
	local.NewTenant("other")
	same(t, admin.In("other").Try(viewer).Code(), "FORBIDDEN")
	same(t, local.In("nobody").Try(viewer).Code(), "NOT_FOUND")
	same(t, local.Try(`{ tenant { slug } }`).Code(), "BAD_USER_INPUT")
}

func TestNoErrorRepeatsAPassword(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	create := func(input string) vars {
		return vars{"query": `mutation { createConnection(input: ` + input + `) { name } }`}
	}
	byVariable := func(input any) vars {
		return vars{"query": `mutation ($i: ConnectionInput!) { createConnection(input: $i) { name } }`, "variables": vars{"i": input}}
	}
	for _, body := range []any{
		`{"query": "{ viewer }", "variables": {"password": "271828" `,
		`{"query": {"password": "271828"}}`,
		create(`{password "271828"}`), create(`{password: 271828}`), create(`{password: ["271828"]}`), create(`[{password: "271828"}]`),
		create(`{password: "271828}`), create(`{passwrd: "271828"}`), create(`{name: "x", engine: MYSQL, database: "d", host: "mysql://u:271828@h", password: "x"}`),
		byVariable(vars{"name": "x", "engine": "MYSQL", "database": "d", "password": 271828}),
		byVariable(vars{"name": "x", "engine": "MYSQL", "database": "d", "password": []string{"271828"}}),
		byVariable(`{"password": "271828"}`),
	} {
		reply := admin.Do("POST", "/graphql", body)
		same(t, reply.Code(), "BAD_USER_INPUT")
		lacks(t, reply.Body, "271828")
	}
}

func TestGraphQLOverHTTP(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	get := func(query string) int { return admin.Do("GET", "/graphql?query="+url.QueryEscape(query), nil).Status }
	same(t, []int{get(viewer), get(`mutation { deleteMapping(name: "x") }`), get(`subscription { schemaChanged { number } }`)}, []int{200, 405, 406})
	same(t, admin.Do("POST", "/graphql", vars{"query": viewer}, "Content-Type", "text/plain").Status, 415)
	same(t, admin.Try(`{ nothing }`).Status, 200)
	same(t, admin.Do("POST", "/graphql", vars{"query": `{ nothing }`}, "Accept", "application/graphql-response+json").Status, 400)

	large := admin.Try(viewer + strings.Repeat(" ", 1<<20))
	same(t, []any{large.Status, large.Code()}, []any{413, "LIMIT_EXCEEDED"})
	same(t, admin.Do("GET", "/healthz", nil, "X-Request-Id", "trace-1").Header.Get("X-Request-Id"), "trace-1")
}

func TestOnlyListedOriginsMayCallFromABrowser(t *testing.T) {
	allowed := func(local gatewaytest.Local, origin string) string {
		return local.Do("OPTIONS", "/graphql", nil, "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization").
			Header.Get("Access-Control-Allow-Origin")
	}
	const own = "https://catalog.example"
	listed := gatewaytest.Start(t, func(o *httpapi.Options) { o.CORSOrigins = []string{own} })
	same(t, []string{allowed(gatewaytest.Start(t), own), allowed(listed, own), allowed(listed, "https://other.example")}, []string{"", own, ""})
}

func TestTheSignInCookie(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	browser := gatewaytest.Client{T: t, URL: admin.URL}
	same(t, browser.Do("POST", "/session", vars{"key": "wrong"}).Status, 401)
	same(t, browser.Do("POST", "/session", vars{"key": admin.Key}, "Sec-Fetch-Site", "cross-site").Status, 403)

	set := browser.Do("POST", "/session", vars{"key": admin.Key}).Header.Get("Set-Cookie")
	contains(t, set, "HttpOnly", "SameSite=Strict")
	lacks(t, set, admin.Key)
	cookie, _, _ := strings.Cut(set, ";")
	call := func(cookie, site string) int {
		return browser.Do("POST", "/graphql", vars{"query": viewer}, "Cookie", cookie, "Sec-Fetch-Site", site).Status
	}
	same(t, []int{call(cookie, "same-origin"), call(cookie, "same-site"), call(cookie+"AAAA", "same-origin")}, []int{200, 403, 401})

	id := admin.Must(`{ tenant { apiKeys { id } } }`).Get("tenant.apiKeys.0.id").String()
	admin.Must(`mutation ($id: ID!) { revokeApiKey(id: $id) }`, vars{"id": id})
	same(t, call(cookie, "same-origin"), 401)
}

func TestFetcherRoutes(t *testing.T) {
	local, admin := gatewaytest.StartDemo(t)
	valid := admin.Do("POST", validateSchema, `{"mappedFields": {"shop": {"orders": ["id"]}}}`)
	same(t, []any{valid.Status, valid.Get("status").Str}, []any{200, "success"})

	invalid := admin.Do("POST", validateSchema, `{"mappedFields": {"shop": {"orders": ["nope"]}}}`)
	same(t, []any{invalid.Status, invalid.Get("status").Str}, []any{422, "failure"})
	same(t, invalid.Texts("errors.0.[type,dataSourceId,table,field]"), []string{"FIELD_NOT_FOUND", "shop", "orders", "nope"})
	same(t, admin.Do("POST", validateSchema, `{"mappedFields": {"shop": ["orders"]}}`).Texts("errors.#.type"), []string{"INVALID_MAPPING"})
	same(t, admin.Do("POST", validateSchema, `{"mappedFields": `).Status, 400)

	contains(t, admin.Do("POST", validateSchema, `{"mappedFields": {"shop": {"orders": ["nope"], "orders": ["id"]}}}`).Body, "comes twice")

	const path = "/v1/management/connections/shop/schema"
	schema := admin.Do("GET", path, nil)
	same(t, schema.Texts("[configName,type]"), []string{"shop", "SQLITE"})
	contains(t, schema.Get(`tables.#(name=="orders").fields`).Raw, `"total_cents"`)
	same(t, local.NewTenant("other").Do("GET", path, nil).Status, 404)
}

func event(job string) string {
	return `{"eventType": "COMPLETE", "eventTime": "2026-01-01T00:00:00Z", "producer": "https://example.com", "schemaURL": "https://example.com",
		"run": {"runId": "0190f7a2-0000-7000-8000-000000000001"}, "job": {"namespace": "test", "name": "` + job + `"}}`
}

func gzipped(text string) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return out.Bytes()
}

func TestLineageIntake(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	producer := admin.NewKey("PRODUCER")
	const single, batch = "/api/v1/lineage", "/api/v1/lineage/batch"
	same(t, producer.Do("POST", single, event("plain")).Status, 200)
	same(t, producer.Do("POST", single, gzipped(event("zipped")), "Content-Encoding", "gzip").Status, 200)
	same(t, producer.Do("POST", batch, "["+event("whole")+"]").Status, 204)
	same(t, producer.Do("POST", batch, "[]").Status, 204)

	invalid := producer.Do("POST", single, event(""))
	same(t, invalid.Status, 400)
	contains(t, invalid.Body, "job.name")
	mixed := producer.Do("POST", batch, "["+event("")+", null,"+event("kept")+"]")
	same(t, mixed.Texts("[status,summary.received,summary.successful,failed_events.1.index]"), []string{"partial_success", "3", "1", "1"})
	same(t, gatewaytest.Texts(admin.Must(`{ tenant { jobs { nodes { name } } } }`).Get("tenant.jobs.nodes.#.name")), []string{"kept", "plain", "whole", "zipped"})

	same(t, []int{
		producer.Do("POST", single, gzipped(strings.Repeat(" ", 17<<20)), "Content-Encoding", "gzip").Status,
		producer.Do("POST", batch, "["+strings.Repeat("{},", 1000)+"{}]").Status,
		producer.Do("POST", single, event("x"), "Content-Encoding", "gzip").Status,
		producer.Do("POST", batch, event("x")).Status,
	}, []int{413, 413, 400, 400})
}

func TestASubscriptionStreamsUntilItsKeyIsRevoked(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, `create table users (id int)`)
	admin := gatewaytest.Start(t).NewTenant("acme")
	admin.Connect("db", database.Config)
	admin.Pull("db")
	events := admin.NewKey("READER").Subscribe(`subscription { schemaChanged(connection: "db") { number connection { versions { totalCount } } changes { kind field } } }`)
	migrate := func(column string) {
		database.Exec(t, "alter table users add "+column+" int")
		admin.Pull("db")
	}
	for i, column := range []string{"a", "b"} {
		migrate(column)
		same(t, (<-events).Get("data.schemaChanged").Raw,
			fmt.Sprintf(`{"number":%d,"connection":{"versions":{"totalCount":%[1]d}},"changes":[{"kind":"FIELD_ADDED","field":%q}]}`, i+2, column))
	}
	id := admin.Must(`{ tenant { apiKeys { id } } }`).Get("tenant.apiKeys.1.id").String()
	admin.Must(`mutation ($id: ID!) { revokeApiKey(id: $id) }`, vars{"id": id})
	migrate("c")
	same(t, (<-events).Get("errors.0.extensions.code").String(), "UNAUTHENTICATED")
	if last, open := <-events; open {
		t.Errorf("the stream went on with %s", last)
	}
	same(t, (<-admin.Subscribe(`subscription { schemaChanged(connection: "nobody") { number } }`)).Get("errors.0.extensions.code").String(), "NOT_FOUND")
}

func TestMetrics(t *testing.T) {
	local, admin := gatewaytest.StartDemo(t)
	admin.Try(`{ connection(name: "shop") { snapshot { digest } } }`)
	admin.Validate("CACHED", `{"shop": {"orders": ["id"]}}`)
	contains(t, local.Do("GET", "/metrics", nil).Body,
		`schemagate_snapshot_age_seconds{connection="shop",tenant="demo"}`, `schemagate_pulls_total{kind="connection",status="CHANGED"}`,
		`schemagate_discovery_seconds_count{engine="SQLITE",outcome="OK"}`, `schemagate_cache_lookups_total{result="hit"}`)
}

func TestPages(t *testing.T) {
	bare := gatewaytest.Start(t)
	contains(t, bare.Do("GET", "/", nil).Body, "without the web catalog")
	contains(t, bare.Do("GET", "/graphiql", nil).Body, "defaultQuery:", "CheckAMapping")

	built := gatewaytest.Start(t, func(o *httpapi.Options) {
		o.Pages = fstest.MapFS{"index.html": {Data: []byte("catalog")}, "graphiql.html": {Data: []byte("editor")}, "assets/app.js": {Data: []byte("script")}}
	})
	for path, want := range map[string]string{
		"/": "catalog", "/t/acme/connections/graphiql": "catalog", "/t/graphiql": "catalog",
		"/graphiql": "editor", "/t/acme/graphiql": "editor", "/assets/app.js": "script",
	} {
		page := built.Do("GET", path, nil)
		same(t, page.Body, want)
		contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
	}
	for _, path := range []string{"/assets/gone.js", "/assets/", "/api/v1/lineage"} {
		same(t, built.Do("GET", path, nil).Status, http.StatusNotFound)
	}
}
