package e2e_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// cost is what a process has used: its peak memory, and its time on a CPU. Neither grows much with
// the machine's load, as the time on the clock would.
type cost struct {
	megabytes int
	cpu       time.Duration
}

var usualCap = cost{300, 3 * time.Second}

func costSoFar(t *testing.T, server *gatewaytest.Server) cost {
	const userTicks, systemTicks, tick = 11, 12, 10 * time.Millisecond
	_, stat, _ := strings.Cut(readFile(t, fmt.Sprintf("/proc/%d/stat", server.PID())), ") ")
	used := cost{megabytes: int(numberAfter(t, "VmHWM:", readFile(t, fmt.Sprintf("/proc/%d/status", server.PID())))) >> 10}
	for _, field := range []int{userTicks, systemTicks} {
		ticks, err := strconv.Atoi(strings.Fields(stat)[field])
		must(t, err)
		used.cpu += time.Duration(ticks) * tick
	}
	return used
}

// trial is one request, and a part of the answer to it.
type trial struct {
	name    string
	request *http.Request
	want    string
}

// within gives each trial a fresh process, and ends one that passes the cap.
func within(t *testing.T, limit cost, server *gatewaytest.Server, trials []trial) {
	for _, trial := range trials {
		server.Stop(syscall.SIGKILL)
		server.Start()
		t.Run(trial.name, func(t *testing.T) {
			idle, began := costSoFar(t, server), time.Now()
			replies := sendAll(1, func(int) gatewaytest.Reply { return gatewaytest.Send(trial.request) })
			var used cost
			eventually(t, "it has answered", func() bool {
				answered := len(replies) > 0
				used = costSoFar(t, server)
				if used.cpu -= idle.cpu; used.megabytes > limit.megabytes || used.cpu > limit.cpu {
					server.Stop(syscall.SIGKILL)
					t.Fatalf("it took %d MB and %s of CPU, past the cap of %d MB and %s", used.megabytes, used.cpu, limit.megabytes, limit.cpu)
				}
				return answered
			})
			t.Logf("%d MB, %s of CPU, %s in all", used.megabytes, used.cpu, time.Since(began).Round(time.Millisecond))
			reply := <-replies
			contains(t, reply.Body, trial.want)
			lacks(t, reply.Body, "INTERNAL")
			if strings.Contains(trial.want, "the document") {
				same(t, reply.Code(), "LIMIT_EXCEEDED")
			}
		})
	}
}

func nest(opener, core, closer string, depth int) string {
	return strings.Repeat(opener, depth) + core + strings.Repeat(closer, depth)
}

// numbered repeats a text, with each # replaced by the count so far.
func numbered(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)) + " ")
	}
	return all.String()
}

// demoServer returns a way to prepare the demo tenant's operations too.
func demoServer(t *testing.T) (*gatewaytest.Server, func(query string, variables ...vars) *http.Request) {
	server := gatewaytest.Serve(t, "--demo")
	server.Args = nil
	return server, func(query string, variables ...vars) *http.Request {
		return server.In("demo").Request(http.MethodPost, "/graphql", vars{"query": query, "variables": append(variables, nil)[0]})
	}
}

func inOrders(selection string) string {
	return `{ connection(name: "shop") { table(name: "orders") { ` + selection + ` } } }`
}

func TestRequestsPastALimitAreRefusedCheaply(t *testing.T) {
	server, operation := demoServer(t)
	admin := server.In("demo")
	post := func(path string, body any, headers ...string) *http.Request {
		return admin.Request(http.MethodPost, path, body, headers...)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(bytes.Repeat([]byte(" "), 1<<20))
	must(t, err)
	must(t, packer.Close())
	doubling := `{ viewer { ...f0 } } fragment f40 on Viewer { role }`
	for i := range 40 {
		doubling += fmt.Sprintf(" fragment f%d on Viewer { ...f%d ...f%[2]d }", i, i+1)
	}
	const annotate = `mutation ($urn: ID!, $input: AnnotationInput!) { annotate(urn: $urn, input: $input) { urn } }`
	orders := admin.Must(inOrders("urn")).Get("connection.table.urn").Str
	admin.Must(annotate, vars{"urn": orders, "input": vars{"description": strings.Repeat("a", 64<<10)}})

	within(t, usualCap, server, []trial{
		{"body", operation("{ __typename }" + strings.Repeat(" ", 1<<20)), "limit of 1 MiB"},
		{"body of a sign-in", post("/session", vars{"key": strings.Repeat("a", 1<<20)}), "limit of 1 MiB"},
		{"lineage body", post("/api/v1/lineage", strings.Repeat(" ", 16<<20+1)), "limit of 16 MiB"},
		{"inflated to 100 MiB", post("/api/v1/lineage", bytes.Repeat(packed.Bytes(), 100), "Content-Encoding", "gzip"), "limit of 16 MiB"},
		{"events in a batch", post("/api/v1/lineage/batch", "["+strings.Repeat("0,", 8<<20-2)+"0]"), "at most 1000 events"},
		{"nesting of an event", post("/api/v1/lineage", strings.Repeat(`{"run":`, 2<<20)), "BAD_USER_INPUT"},
		{"tokens", operation("{" + strings.Repeat("a ", 500_000) + "}"), "the document has more than 30000 tokens"},
		{"depth", operation(nest("{a", "", "}", 900)), "the document is nested more than 20"},
		{"depth past the parser's own limit", operation(nest("{a", "", "}", 9000)), "nesting depth"},
		{"depth of a value", operation(`{ search(text: ` + nest("[", "", "]", 14_000) + `) { totalCount } }`), "the document has a value nested"},
		{"fragments", operation("{ __typename }" + numbered(200, "fragment f# on Viewer { role }")), "the document has more than 200 operations"},
		{"fragments that double", operation(doubling), "the document has more than 2000 selections"},
		{"aliases", operation("{" + numbered(2001, "a#: __typename") + "}"), "the document has more than 2000 selections"},
		{"length of an alias", operation("{" + strings.Repeat("a", 1_000_000) + ": __typename }"), "the document has a name"},
		{"mutations", operation("mutation {" + numbered(101, `a#: deleteMapping(name: "x")`) + "}"), "the document has more than 100 mutations"},
		{"first", operation(`{ assets(first: 1001) { totalCount } }`), "LIMIT_EXCEEDED"},
		{"description", operation(annotate, vars{"urn": orders, "input": vars{"description": strings.Repeat("a", 64<<10+1)}}), "LIMIT_EXCEEDED"},
		{"tags", operation(annotate, vars{"urn": orders, "input": vars{"tags": strings.Fields(numbered(100_000, "t#"))}}), "LIMIT_EXCEEDED"},
	})
	// A reply is refused only once it has been built up to its limit.
	within(t, cost{800, 15 * time.Second}, server, []trial{
		{"values in a reply", operation(inOrders(nest("fields { table {", "connection { name }", "} }", 8))), "too complex"},
		{"properties in a reply", operation(inOrders(nest("fields { table {", numbered(20, "a#: urn"), "} }", 8))), "too complex"},
		{"text in a reply", operation(inOrders(nest("fields { table {", "annotation { description }", "} }", 5))), "too complex"},
	})
}

func TestCostlyDocumentsInsideTheLimitsStayCheap(t *testing.T) {
	server, operation := demoServer(t)
	const validate = `mutation ($fields: MappedFields!) { validateMapping(input: {mappedFields: $fields}) { issues { code } } }`
	const invalid = "BAD_USER_INPUT"
	long := strings.Repeat("a", 900)
	tags := vars{"filter": vars{"tags": slices.Repeat([]string{"a"}, 200_000)}}
	within(t, usualCap, server, []trial{
		{"identical fields", operation("{" + strings.Repeat("__typename ", 2000) + "}"), `"Query"`},
		{"identical fields with large arguments", operation(inOrders(strings.Repeat(`field(name: "`+long+`") { name } `, 999))), `"field":null`},
		{"identical fields with lists", operation("{" + strings.Repeat(`assets(filter: {tags: [`+numbered(15, `"#"`)+`]}) { totalCount } `, 1000) + "}"), `"totalCount":0`},
		{"fields that conflict", operation("{" + numbered(1000, `connection(name: "`+long+`#") { name }`) + "}"), invalid},
		{"unknown fields", operation("mutation { createTenant {" + numbered(1999, long[:90]+"#") + "} }"), invalid},
		{"unknown arguments", operation("{ search(" + numbered(9000, long[:90]+"#: 1") + ") { totalCount } }"), invalid},
		{"unknown types", operation("query (" + numbered(7000, "$v#: "+long[:90]) + ") { __typename }"), invalid},
		{"a long unknown type", operation("{ ... on " + strings.Repeat("a", 1_000_000) + " { name } }"), "errors"},
		{"a long unknown value", operation(`{ assets(filter: {kinds: ["` + strings.Repeat("a", 1_000_000) + `"]}) { totalCount } }`), "errors"},
		{"many variables", operation("query (" + numbered(3000, `$v#: String = "a"`) + ") { assets(filter: {tags: [" + numbered(3000, "$v#") + "]}) { totalCount } }"), `"totalCount":0`},
		{"undefined variables in a shared fragment", operation(numbered(199, "query q# { ...f }") + "fragment f on Query { assets(filter: {tags: [" + numbered(14_000, "$v#") + "]}) { totalCount } }"), "the document comes to"},
		{"wrong values in a fragment spread often", operation("{" + numbered(600, "a#: tenant { ...f }") + "} fragment f on Tenant { jobs(first: [" + numbered(20_000, "#") + "]) { totalCount } }"), "errors"},
		{"deep variables", operation(validate, vars{"fields": json.RawMessage(nest(`{"a":`, "1", "}", 9000))}), "INVALID_MAPPING"},
		{"deeper variables", server.In("demo").Request(http.MethodPost, "/graphql", `{"variables": {"a": `+nest("[", "", "]", 500_000)+"}}"), invalid},
		{"a large variable", operation(`query ($filter: AssetFilter) { assets(filter: $filter) { totalCount } }`, tags), `"totalCount":0`},
		{"a large variable used often", operation(`query ($filter: AssetFilter) {`+numbered(1000, "a#: assets(filter: $filter) { totalCount }")+"}", tags), "the document comes to"},
		{"a large argument in a long list", operation(`query ($name: String!) `+inOrders(nest("fields { table {", "field(name: $name) { name }", "} }", 5)), vars{"name": strings.Repeat("A", 1_000_000)}), "the document has arguments"},
		{"a mapping of many sources", operation(validate, vars{"fields": json.RawMessage("{" + numbered(70_000, `"#":{},`) + `"a":{}}`)}), "LIMIT_EXCEEDED"},
		{"introspection that circles", operation(`{ __schema { types {` + nest("fields { type { ofType {", "name", "} } }", 5) + "} } }"), `"errors"`},
	})
}

func TestSQLPastALimitIsGivenUpCheaply(t *testing.T) {
	server, operation := demoServer(t)
	server.In("demo").Connect("pg", testserver.Postgres(t).NewDatabase(t, `create table orders (id int)`).Config)
	server.In("demo").Pull("pg")
	analyze := func(sql string) *http.Request {
		return operation(`query ($sql: String!) { connection(name: "pg") { analyzeSql(sql: $sql) { problem reads } } }`, vars{"sql": sql})
	}
	selecting := func(expression string) *http.Request { return analyze("select " + expression + " from orders") }
	doubling := "with c0 as (select id from orders)"
	for i := range 40 {
		doubling += fmt.Sprintf(", c%d as (select * from c%d a, c%[2]d b)", i+1, i)
	}
	within(t, usualCap, server, []trial{
		{"statements", analyze(strings.Repeat("select id from orders;", 40_000)), "only the first 10000"},
		{"tokens", selecting(strings.Repeat("1,", 500_000) + "1"), "more than 100000 tokens"},
		{"parentheses", selecting(nest("(", "id", ")", 40_000)), "nests more than 200"},
		{"CASE", selecting(nest("case when true then ", "id", " end", 10_000)), "nests more than 200"},
		{"operators", selecting(strings.Repeat("id+", 40_000) + "1"), "chains more than 5000"},
		{"backtracking", selecting(nest("((select ", "id", ")+1)", 60)), "too long to parse"},
		{"ways through a template", selecting("id " + numbered(2000, "{% if a# %} , id {% else %} , 1 {% endif %}")), `"reads":["orders"]`},
		{"resolving", analyze(doubling + " select * from c40"), `"problem":"`},
	})
}

func TestACatalogPastItsLimitIsRefused(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, numbered(6, `create table wide# (`+strings.ReplaceAll(numbered(1400, "c#"), " ", " int,")+` id int);`),
		`insert into pg_description select attrelid, 'pg_class'::regclass, attnum, repeat('a', 65536) from pg_attribute where attrelid::regclass::text like 'wide%' and attnum > 0`)
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("db", database.Config)
	within(t, cost{1200, 10 * time.Second}, server, []trial{
		{"bytes", admin.Request(http.MethodPost, "/graphql", vars{"query": `{ connection(name: "db") { snapshot { digest } } }`}), "it sent more than 512 MiB"},
	})
}
