package resolvers_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// inputsOf makes a field's arguments and an input object's fields look alike.
func inputsOf(field *ast.FieldDefinition) (inputs ast.FieldList) {
	for _, argument := range field.Arguments {
		inputs = append(inputs, &ast.FieldDefinition{Name: argument.Name, Type: argument.Type, DefaultValue: argument.DefaultValue})
	}
	return inputs
}

// optionalPaths lists every input that may be left out, at any depth.
func optionalPaths(inputs ast.FieldList) (paths [][]string) {
	for _, input := range inputs {
		if !input.Type.NonNull || input.DefaultValue != nil {
			paths = append(paths, []string{input.Name})
		}
		for _, below := range optionalPaths(schema.Types[input.Type.Name()].Fields) {
			paths = append(paths, append([]string{input.Name}, below...))
		}
	}
	return paths
}

// with copies a value with something else at the path, which may be leftOut.
func with(value any, path []string, put any) any {
	if list, ok := value.([]any); ok {
		return []any{with(list[0], path, put)}
	}
	object, _ := value.(vars)
	changed := vars{}
	maps.Copy(changed, object)
	switch name := path[0]; {
	case len(path) > 1:
		changed[name] = with(object[name], path[1:], put)
	case put == leftOut:
		delete(changed, name)
	default:
		changed[name] = put
	}
	return changed
}

type rawText string

const leftOut rawText = ""

func literal(value any, of *ast.Definition) string {
	var parts []string
	switch value := value.(type) {
	case rawText:
		return string(value)
	case []any:
		for _, item := range value {
			parts = append(parts, literal(item, of))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case vars:
		for name, item := range value {
			inner := of
			if field := of.Fields.ForName(name); field != nil {
				inner = schema.Types[field.Type.Name()]
			}
			parts = append(parts, name+": "+literal(item, inner))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case string:
		if of.Kind == ast.Enum {
			return value
		}
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// steadyFields selects what is the same each time, to the given depth.
func steadyFields(of *ast.Definition, depth int) string {
	if of.IsLeafType() {
		return ""
	}
	selected := []string{"__typename"}
	for _, field := range of.Fields {
		result := schema.Types[field.Type.Name()]
		varies := result.Name == "Time" || result.Name == "ID" || strings.HasSuffix(strings.ToLower(field.Name), "revision") || of.Name == "PullRun"
		descends := depth > 0 && slices.Contains([]string{"nodes", "pull", "annotation", "issues", "affected", "asset"}, field.Name)
		needsArgument := slices.ContainsFunc(field.Arguments, func(a *ast.ArgumentDefinition) bool { return a.Type.NonNull && a.DefaultValue == nil })
		if !varies && !needsArgument && (result.IsLeafType() || descends) {
			selected = append(selected, field.Name+steadyFields(result, depth-1))
		}
	}
	return " { " + strings.Join(selected, " ") + " }"
}

// probe calls one field at the end of a walk.
type probe struct {
	client                  gatewaytest.Client
	field                   *ast.FieldDefinition
	operation, way, closing string
	// undo follows each call.
	undo string
}

func (p probe) call(given any, declared string, variables vars) gatewaytest.Reply {
	arguments := strings.TrimSuffix(literal(given, &ast.Definition{Fields: inputsOf(p.field)})[1:], "}")
	if arguments != "" {
		arguments = "(" + arguments + ")"
	}
	selection := steadyFields(schema.Types[p.field.Type.Name()], 2)
	reply := p.client.Try(p.operation+declared+p.way+"probe: "+p.field.Name+arguments+selection+p.closing, variables)
	if p.undo != "" {
		p.client.Try("mutation { " + p.undo + " }")
	}
	return reply
}

// nullings sends null at the path in each way that a client can.
func (p probe) nullings(given vars, path []string) map[string]gatewaytest.Reply {
	inputs, types := inputsOf(p.field), []*ast.Type{}
	oneOf := false
	for _, name := range path {
		types = append(types, inputs.ForName(name).Type)
		inputs = schema.Types[inputs.ForName(name).Type.Name()].Fields
	}
	nulled := with(given, path, nil).(vars)
	replies := map[string]gatewaytest.Reply{"a literal": p.call(nulled, "", nil)}
	if len(path) > 1 {
		oneOf = schema.Types[types[len(types)-2].Name()].Directives.ForName("oneOf") != nil
		replies["part of a variable"] = p.call(with(given, path[:1], rawText("$v")), fmt.Sprintf("($v: %s)", types[0]), vars{"v": nulled[path[0]]})
	}
	if !oneOf { // There, GraphQL takes no variable that could be null.
		nullable := strings.TrimSuffix(types[len(types)-1].String(), "!")
		replies["a variable"] = p.call(with(given, path, rawText("$v")), "($v: "+nullable+")", vars{"v": nil})
	}
	return replies
}

func givenArguments(t *testing.T, field *ast.FieldDefinition, values map[string]string) vars {
	document, err := parser.ParseQuery(&ast.Source{Input: "{ f" + arguments(field, values) + " }"})
	testserver.Must(t, err)
	given := vars{}
	for _, argument := range document.Operations[0].SelectionSet[0].(*ast.Field).Arguments {
		given[argument.Name], err = argument.Value.Value(nil)
		testserver.Must(t, err)
	}
	return given
}

func TestNullIsTakenAsLeftOutForEveryOptionalInput(t *testing.T) {
	local, admin, values := victim(t)
	const connection = `engine: POSTGRESQL, host: "db.invalid", database: "d", user: "u"`
	admin.Must(`mutation { createConnection(input: {name: "patched", ` + connection + `}) { name } }`)
	admin.Must(`mutation { createBiSource(input: {name: "more", tool: METABASE, url: "http://127.0.0.1:1", secret: "key"}) { name } }`)
	tenant, err := local.Gateway.Catalog.Tenant(t.Context(), "demo")
	testserver.Must(t, err)
	source, err := local.Gateway.BI.Get(t.Context(), tenant, "more")
	testserver.Must(t, err)
	_, err = local.Gateway.BI.Publish(t.Context(), tenant.ID, source.ID, []bi.Asset{
		{Ref: bi.Ref{Kind: asset.BIDataset, ID: "1"}, Name: "dataset"}, {Ref: bi.Ref{Kind: asset.BIQuery, ID: "1"}, Name: "query"},
	})
	testserver.Must(t, err)
	own := object.Own{Name: "own"}
	recordTables(t, local, "code", []sources.Table{{TableID: sources.TableID{Name: "t"}, Kind: sources.KindTable, Objects: []sources.Object{
		object.Triggers.Object(object.Trigger{Own: own}), object.Policies.Object(object.Policy{Own: own}),
	}}}, object.Routines.Object(object.Routine{Name: "f", Kind: object.Function}))
	admin.Connect("logged", testserver.Postgres(t).NewDatabase(t, "create extension pg_stat_statements; create table t (a int); select a from t").Config)
	admin.Pull("logged")
	maps.Copy(values, map[string]string{
		"createTenant.input": `{slug: "new"}`, "createConnection.input": `{name: "new", ` + connection + `}`, "updateConnection.name": `"patched"`,
		"createBiSource.input": `{name: "new", tool: METABASE, url: "http://127.0.0.1:1", secret: "key"}`, "updateConnection.input": `{}`,
		"testNewConnection.input": `{name: "new", engine: SQLITE, database: ` + admin.Must(`{ connection(name: "shop") { database } }`).Get("connection.database").Raw + `}`,
		"testNewBiSource.input":   strings.Replace(values["updateBiSource.input"], "reports", "new", 1),
	})
	undo := map[string]string{"createTenant": `deleteTenant(slug: "new")`, "createConnection": `deleteConnection(name: "new")`, "createBiSource": `deleteBiSource(name: "new")`}

	// Each kind of asset is reached by the first walk that finds one.
	tried := map[string]bool{"Subscription.schemaChanged": true}
	for _, urn := range append([]string{values["urn"]}, firstOfEachKind(admin)...) {
		values["asset.urn"] = urn
		for _, walk := range walks(values) {
			last := walk.fields[len(walk.fields)-1]
			object, name, _ := strings.Cut(last, ".")
			field := schema.Types[object].Fields.ForName(name)
			paths := optionalPaths(inputsOf(field))
			operation, way, _ := strings.Cut(walk.opening[:strings.LastIndex(walk.opening, "... on ")], " ")
			if tried[last] || len(paths) == 0 || operation != "query" && len(walk.fields) > 1 {
				continue
			}
			p := probe{local.In("demo"), field, operation, way + "... on " + object + " { ", walk.closing, undo[name]}
			given := givenArguments(t, field, values)
			if valid := p.call(given, "", nil); valid.Code() != "" || !strings.Contains(valid.Body, `"probe"`) {
				continue
			}
			tried[last] = true
			for _, path := range paths {
				given := given
				if slices.Contains(path, "mappedFields") { // One of the two is needed.
					given = with(given, []string{"input", "sources"}, []any{vars{"source": "shop", "tables": vars{"table": "orders", "fields": "id"}}}).(vars)
				}
				want := p.call(with(given, path, leftOut), "", nil)
				for way, got := range p.nullings(given, path) {
					if got.Code() != want.Code() || got.Get("data").Raw != want.Get("data").Raw {
						t.Errorf("%s with null for %v as %s:\n%.500s\nleft out:\n%.500s", last, path, way, got.Body, want.Body)
					}
				}
			}
		}
	}
	for _, object := range schema.Types {
		for _, field := range object.Fields {
			if name := object.Name + "." + field.Name; object.Kind == ast.Object && !object.BuiltIn && len(optionalPaths(inputsOf(field))) > 0 && !tried[name] {
				t.Errorf("no valid call reached %s", name)
			}
		}
	}
}

func firstOfEachKind(client gatewaytest.Client) (urns []string) {
	for _, kind := range schema.Types["AssetKind"].EnumValues {
		found := client.Must(`{ assets(filter: {kinds: [` + kind.Name + `]}, first: 1) { nodes { urn } } }`)
		urns = append(urns, cmp.Or(found.Get("assets.nodes.0.urn").Raw, `""`))
	}
	return urns
}

func TestNullInAPatchKeepsTheSetting(t *testing.T) {
	local, admin := gatewaytest.StartDemo(t)
	admin.Must(`mutation { createConnection(input: {name: "db", engine: MONGODB, host: "db.invalid", port: 1, database: "d", user: "u", password: "p",
		tls: UNVERIFIED, include: ["a*"], exclude: ["b*"], aliases: ["alias"], owner: "dba", pull: {maxAge: "1h"}}) { name } }`)
	urn := admin.Must(`{ connection(name: "shop") { table(name: "orders") { urn } } }`).Get("connection.table.urn").Raw
	for name, c := range map[string]struct{ target, kept string }{
		"updateConnection": {`name: "db"`, `"maxAge":"1h"`}, "updateTenant": {`slug: "demo"`, "127.0.0.0/8"}, "annotate": {"urn: " + urn, `"core"`},
	} {
		field := schema.Mutation.Fields.ForName(name)
		patch, nulls := field.Arguments.ForName("input").Type, vars{}
		for _, setting := range schema.Types[patch.Name()].Fields {
			nulls[setting.Name] = nil
		}
		query := fmt.Sprintf(`mutation ($patch: %s) { %s(%s, input: $patch)%s }`, patch, name, c.target, steadyFields(schema.Types[field.Type.Name()], 1))
		before := local.In("demo").Must(query, vars{"patch": vars{}}).Raw
		contains(t, before, c.kept)
		same(t, local.In("demo").Must(query, vars{"patch": nulls}).Raw, before)
	}
}

func TestNullElsewhere(t *testing.T) {
	_, admin := gatewaytest.StartDemo(t)
	events := admin.Subscribe(`subscription { schemaChanged(connection: null) { connection { name } } }`)
	connectCounted(t, admin, "db")
	admin.Pull("db")
	same(t, (<-events).Get("data.schemaChanged.connection.name").Str, "db")

	// Text is not taken for null, and what comes before it does not shift it.
	for text, owner := range map[string]string{
		`"é null 订单"`: "é null 订单", `"\u00e9\"😀"`: `é"😀`, `"""订 \""" null"""`: `订 """ null`, "\"\"\"\r\n订\r\n\"\"\" # 单 null\r\n\ufeff": "订",
	} {
		saved := admin.Must(`mutation { saveMapping(name: "m", owner: ` + text + `, input: {sources: null, mappedFields: {shop: {orders: []}}}) { owner } }`)
		same(t, saved.Get("saveMapping.owner").Str, owner)
	}
	// A null inside a scalar is its content, and one that is required stays an error.
	contains(t, admin.Validate("STORED", `{"shop": {"orders": ["id"]}, "warehouse": null}`)[0], "INVALID_MAPPING")
	same(t, admin.Try(`{ search(text: null) { totalCount } }`).Code(), "BAD_USER_INPUT")
	same(t, admin.Try(`query ($text: String!) { search(text: $text) { totalCount } }`, vars{"text": nil}).Code(), "BAD_USER_INPUT")
}

func TestAnArgumentThatGqlgenCannotReadIsTheCallersFault(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	for _, query := range []string{`{ tenant { changes(since: "null") { kind } } }`, `{ tenant { changes(since: {a: "null"}) { kind } } }`} {
		same(t, admin.Try(query).Code(), "BAD_USER_INPUT")
	}
}
