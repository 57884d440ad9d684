package resolvers_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

var schema = graph.NewExecutableSchema(graph.Config{}).Schema()

const (
	anyone    = "READER EDITOR PRODUCER ADMIN"
	readers   = "READER EDITOR ADMIN"
	editors   = "EDITOR ADMIN"
	producers = "PRODUCER ADMIN"
	admins    = "ADMIN"
	nobody    = "" // but the operator
)

// allowed is who may use each root field, and each other field that needs more than its root. It is
// kept apart from the schema, so that a new root field fails this test until someone has decided.
var allowed = map[string]string{
	"Query.viewer": anyone, "Query.engines": anyone, "Query.tenants": nobody, "Query.tenant": readers, "Query.connection": readers, "Query.asset": readers, "Query.dataset": readers,
	"Query.dbtProjects": readers, "Query.checkDbt": readers, "Mutation.deleteDbtProject": admins,
	"Query.biAsset": readers, "Query.assets": readers, "Query.search": readers, "Query.impact": readers, "Subscription.schemaChanged": readers,

	"Mutation.createTenant": nobody, "Mutation.updateTenant": nobody, "Mutation.deleteTenant": nobody,
	"Mutation.createApiKey": admins, "Mutation.revokeApiKey": admins, "Mutation.confirmPull": admins, "Mutation.deleteJob": admins,
	"Mutation.createConnection": admins, "Mutation.updateConnection": admins, "Mutation.deleteConnection": admins, "Mutation.testConnection": admins,
	"Mutation.createBiSource": admins, "Mutation.updateBiSource": admins, "Mutation.deleteBiSource": admins, "Mutation.testBiSource": admins,
	"Mutation.testNewConnection": admins, "Mutation.testNewBiSource": admins, "Mutation.patchBiSource": admins, "Query.annotationHistory": readers,
	"Mutation.saveMapping": editors, "Mutation.deleteMapping": editors, "Mutation.annotate": editors, "Mutation.runPull": editors, "Mutation.runBiPull": editors,
	"Mutation.validateMapping": readers, "Mutation.reportRunCount": producers,

	"Tenant.apiKeys": admins, "Tenant.auditLog": admins, "Connection.accounts": admins, "Connection.settings": admins, "BiSource.settings": admins,
}

// walk is an operation that ends in one field, and the fields on the way.
type walk struct {
	opening, closing string
	fields           []string
}

// walks finds, through each root field, a way to every field that can be reached from it.
// Arguments take their text from values, by "field.argument" or else by name.
func walks(values map[string]string) (all []walk) {
	type visit struct {
		walk
		object *ast.Definition
	}
	for operation, root := range map[string]*ast.Definition{"query": schema.Query, "mutation": schema.Mutation, "subscription": schema.Subscription} {
		for _, first := range root.Fields {
			seen := map[string]bool{}
			for queue := []visit{{walk{opening: operation}, &ast.Definition{Name: root.Name, Fields: ast.FieldList{first}}}}; len(queue) > 0; queue = queue[1:] {
				at := queue[0]
				for _, field := range at.object.Fields {
					if strings.HasPrefix(field.Name, "__") {
						continue
					}
					next := walk{
						at.opening + " { ... on " + at.object.Name + " { " + field.Name + arguments(field, values), " } }" + at.closing,
						append(slices.Clone(at.fields), at.object.Name+"."+field.Name),
					}
					result := schema.Types[field.Type.Name()]
					if result.IsLeafType() {
						all = append(all, next)
						continue
					}
					all = append(all, walk{next.opening + " { __typename }", next.closing, next.fields})
					// Below a mutation or a subscription are the same types as below a query.
					for _, object := range schema.GetPossibleTypes(result) {
						if !seen[object.Name] && (operation == "query" || len(next.fields) == 1 && len(object.Fields) < 6) {
							seen[object.Name], queue = true, append(queue, visit{next, object})
						}
					}
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b walk) int { return strings.Compare(a.opening, b.opening) })
	return all
}

func arguments(field *ast.FieldDefinition, values map[string]string) string {
	var given []string
	for _, argument := range field.Arguments {
		if value := cmp.Or(values[field.Name+"."+argument.Name], values[argument.Name]); value != "" {
			given = append(given, argument.Name+": "+value)
		}
	}
	if len(given) == 0 {
		return ""
	}
	return "(" + strings.Join(given, ", ") + ")"
}

// victim is the demo tenant with one of everything, and the arguments that name its things.
func victim(t *testing.T) (gatewaytest.Local, gatewaytest.Client, map[string]string) {
	local, admin := gatewaytest.StartDemo(t)
	biInput := fmt.Sprintf(`{name: "reports", tool: METABASE, url: "http://127.0.0.1:%d", secret: "key"}`, testserver.FreePort(t))
	admin.Must(`mutation { createBiSource(input: ` + biInput + `) { name } }`)
	tenant, err := local.Gateway.Catalog.Tenant(t.Context(), "demo")
	testserver.Must(t, err)
	var source *bi.Source
	source, err = local.Gateway.BI.Get(t.Context(), tenant, "reports")
	testserver.Must(t, err)
	shop := admin.Must(`{ connection(name: "shop") { database table(name: "orders") { urn } } tenant { apiKeys { id } } }`)
	file := shop.Get("connection.database").Str
	chart := bi.Ref{Kind: asset.Chart, ID: "1"}
	_, err = local.Gateway.BI.Publish(t.Context(), tenant.ID, source.ID, []bi.Asset{
		{Ref: chart, Name: "sales chart", Reads: []bi.Read{{Database: bi.Database{Dialect: sources.SQLite, Database: file}, Table: sources.TableID{Name: "orders"}}}},
		{Ref: bi.Ref{Kind: asset.Dashboard, ID: "1"}, Name: "sales board", URL: "http://127.0.0.1/dashboard/1", Reads: []bi.Read{{Asset: chart}}},
	})
	testserver.Must(t, err)

	project := `{"manifest": {"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "marts"},
		"sources": {"source.marts.shop.orders": {"resource_type": "source", "name": "orders"}},
		"exposures": {"exposure.marts.orders": {"resource_type": "exposure", "name": "orders", "depends_on": {"nodes": ["source.marts.shop.orders"]}}}}}`
	imported := admin.Do("POST", "/api/v1/dbt?connection=shop", project).Get("id").Str

	job := admin.Must(`{ tenant { jobs { nodes { urn } } } }`).Get("tenant.jobs.nodes.0.urn").Str
	mapping := `{mappedFields: {shop: {orders: ["id"]}}}`
	empty := `{json: "{\"structure\": {\"rules\": {\"engine\": \"SQLITE\"}}}"}`
	return local, admin, map[string]string{
		"files": `[{name: "1.sql", sql: "drop table orders"}]`, "variables": `[{name: "a", value: "b"}]`,
		"checkStructure.after": empty, "compareStructure.with": empty, "compare.with": `"warehouse"`,
		"name": `"shop"`, "connection": `"shop"`, "slug": `"demo"`, "table.name": `"orders"`, "field.name": `"id"`, "text": `"orders"`, "sql": `"select id from orders"`,
		"urn": strconv.Quote(shop.Get("connection.table.urn").Str), "id": strconv.Quote(shop.Get("tenant.apiKeys.0.id").Str), "url": `"http://127.0.0.1/dashboard/1"`,
		"dataset.namespace": strconv.Quote("sqlite://" + file), "dataset.name": `"orders"`, "direction": "DOWNSTREAM", "role": "READER",
		"changes": `[{connection: "shop", table: "orders"}]`, "from": `"2026-01-01T00:00:00Z"`, "to": `"2026-01-02T00:00:00Z"`, "count": "0", "namespace": `"nightly"`,
		"createTenant.input": `{slug: "new"}`, "updateTenant.input": `{name: "taken over"}`, "annotate.input": `{description: "taken over"}`,
		"createConnection.input": `{name: "", engine: MYSQL, database: ""}`, "updateConnection.input": `{owner: "taken over"}`,
		"validateMapping.input": mapping, "saveMapping.input": mapping, "saveMapping.name": `"new"`, "deleteMapping.name": `"crm-sync"`,
		"createBiSource.input": `{name: "", tool: METABASE, url: "", secret: ""}`, "updateBiSource.input": biInput,
		"testNewConnection.input": `{name: "", engine: MYSQL, database: ""}`, "testNewBiSource.input": `{name: "", tool: METABASE, url: "", secret: ""}`,
		"patchBiSource.name": `"reports"`, "patchBiSource.input": `{owner: "taken over"}`,
		"joinPaths.tables": `["orders", "customers"]`,
		"checkDbt.target":  "{json: " + strconv.Quote(project) + "}", "checkDbt.name": `"marts"`, "checkDbt.namespace": "null", "deleteDbtProject.id": strconv.Quote(imported),
		"testBiSource.name": `"reports"`, "deleteBiSource.name": `"reports"`, "runBiPull.name": `"reports"`, "deleteJob.urn": strconv.Quote(job),
	}
}

// ask ends a subscription at once, by naming a connection that is not the caller's.
func ask(t *testing.T, client gatewaytest.Client, w walk) string {
	query := w.opening + w.closing
	if strings.HasPrefix(query, "subscription") {
		return (<-client.Subscribe(query)).Raw
	}
	reply := client.Try(query)
	if !reply.Get("data").Exists() {
		t.Fatalf("%s\nwas not run, so victim lacks an argument for it: %s", query, reply.Body)
	}
	return reply.Body
}

func TestEveryFieldWithEveryRole(t *testing.T) {
	_, admin, values := victim(t)
	values["schemaChanged.connection"] = `"nobody"`
	// Of the mutations, only whether they are let in is of interest, so they must not destroy the rest.
	for _, name := range []string{"deleteConnection.name", "deleteMapping.name", "deleteBiSource.name", "deleteJob.urn", "deleteDbtProject.id", "revokeApiKey.id"} {
		values[name] = `"nobody"`
	}
	all, walked := walks(values), map[string]bool{}
	for role := range strings.FieldsSeq(anyone) {
		client := admin.NewKey(role)
		for _, w := range all {
			if _, decided := allowed[w.fields[0]]; !decided {
				t.Fatalf("nobody has decided who may use %s", w.fields[0])
			}
			refused := slices.IndexFunc(w.fields, func(field string) bool {
				roles, restricted := allowed[field]
				return restricted && !strings.Contains(roles, role)
			})
			last := w.fields[len(w.fields)-1]
			// Each field is tried by one way, and a restricted one by every way from a root that has data.
			_, restricted := allowed[last]
			if walked[role+last] && !restricted {
				continue
			}
			walked[role+last] = true
			reply := ask(t, client, w)
			reached := refused <= 0 || !strings.Contains(reply, `{"data":`) || strings.Contains(reply, last[strings.Index(last, ".")+1:])
			if forbidden := strings.Contains(reply, `"FORBIDDEN"`); reached && forbidden != (refused >= 0) || strings.Contains(reply, `"INTERNAL"`) {
				t.Errorf("as %s, %v answered %.300s", role, w.fields, reply)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Types)) {
		for _, field := range schema.Types[name].Fields {
			if schema.Types[name].Kind == ast.Object && !strings.HasPrefix(name+field.Name, "__") && !strings.HasPrefix(field.Name, "__") && !walked["ADMIN"+name+"."+field.Name] {
				t.Errorf("%s.%s was not walked", name, field.Name)
			}
		}
	}
}

func TestNoFieldCrossesTenants(t *testing.T) {
	local, admin, values := victim(t)
	const everything = `{ tenant { name apiKeys { id } mappings { name } biSources { name pullRuns { id } } auditLog(first: 1000) { action }
		connections { nodes { name owner pullRuns(first: 1000) { status } } } } assets(first: 1000) { nodes { urn annotation { revision } } } }`
	testserver.Eventually(t, "the demo's scheduled pulls have ended", func() bool {
		connections := admin.Must(everything).Get("tenant.connections.nodes")
		return len(connections.Get(`#.pullRuns|@flatten|#(status=="UNCHANGED")#`).Array()) == len(connections.Array())
	})
	before := admin.Must(everything).Raw
	secrets := []string{"checkout team", "analytics team", "total_cents", "crm-sync", "load_orders", "sales board", "finance-reports", "Demo shop", "completed, paid"}

	// The second stranger has a connection of the same name, and so asks the same cache.
	bare, twin := local.NewTenant("bare"), local.NewTenant("twin")
	twin.Connect("shop", testserver.Postgres(t).NewDatabase(t, `create table orders (id int)`).Config)
	admin.Must(`{ connection(name: "shop") { snapshot { digest } } }`)
	values["cachePolicy"], values["schemaChanged.connection"] = "CACHED", `"warehouse"`
	all := walks(values)
	slices.Reverse(all) // queries before the mutation that deletes the twin's connection
	for _, w := range all {
		for _, stranger := range []gatewaytest.Client{bare, twin} {
			reply := ask(t, stranger, w)
			lacks(t, strings.ReplaceAll(reply, `mapping \"crm-sync\"`, ""), secrets...)
			if byForeignID := slices.Contains([]string{"Query.asset", "Query.dataset", "Query.biAsset", "Query.annotationHistory", "Mutation.annotate", "Mutation.revokeApiKey"}, w.fields[0]); byForeignID {
				contains(t, reply, `"NOT_FOUND"`)
			}
		}
	}
	same(t, admin.Must(everything).Raw, before)
}

func TestTheOperatorSeesEachTenantsOwnThings(t *testing.T) {
	local, _ := gatewaytest.StartDemo(t)
	local.NewTenant("empty")
	tenants := local.In("empty").Must(`{ tenants { nodes { jobs { totalCount } mappings { annotation { revision } validation { status } } } } }`).Get("tenants.nodes")
	same(t, texts(tenants.Get("#.jobs.totalCount")), []string{"4", "0"})
	same(t, texts(tenants.Get("0.mappings.#.validation.status")), []string{"FAILURE", "SUCCESS"})
}

func TestTheSchemaDescribesEverything(t *testing.T) {
	check := func(description string, name ...string) {
		if description == "" && !strings.Contains(strings.Join(name, "."), "__") {
			t.Errorf("%s has no description", strings.Join(name, "."))
		}
	}
	for name, definition := range schema.Types {
		check(definition.Description, name)
		for _, value := range definition.EnumValues {
			check(value.Description, name, value.Name)
		}
		for _, field := range definition.Fields {
			check(field.Description, name, field.Name)
			for _, argument := range field.Arguments {
				check(argument.Description, name, field.Name, argument.Name)
			}
		}
	}
}
