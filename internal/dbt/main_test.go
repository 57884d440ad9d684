package dbt_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/cli"
	_ "github.com/schemagate/schemagate/internal/engines" // their dialects
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

type object = map[string]any

var (
	must     = testserver.Must
	contains = gatewaytest.Contains
	lacks    = gatewaytest.Lacks
)

func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	gatewaytest.Same(t, strings.Join(got, "\n"), strings.Join(want, "\n"))
}

const warehouse = "postgres://warehouse.example:5432"

// draft is a project that is written as dbt would write it for one target.
type draft struct {
	name, adapter, database, schema, quote string
	version                                int
	// nodes are by name. Their SQL has {name} for a ref or a source.
	nodes map[string]object
	// columns are the catalog's, as "name" or "name type".
	columns map[string][]string
	// more goes into the manifest.
	more object
}

func newDraft() *draft {
	return &draft{name: "shop", adapter: "postgres", database: "dw", schema: "marts", quote: `"`, version: 12, nodes: map[string]object{}, columns: map[string][]string{}}
}

// shop has a source, a model that passes its columns on, one that names them, and an exposure.
func shop() *draft {
	return newDraft().source("raw", "id integer", "amount numeric", "note text").
		model("staged", "select * from {raw}").
		model("totals", "select id, sum(amount) as total from {staged} group by id").
		exposure("board", "totals")
}

// add takes keys of the node, and of its config after "config.".
func (d *draft) add(kind, name string, settings ...any) *draft {
	d.nodes[name] = object{"resource_type": kind, "name": name, "package_name": d.name, "config": object{"enabled": true}}
	return d.set(name, settings...)
}

func (d *draft) set(name string, settings ...any) *draft {
	for i := 0; i < len(settings); i += 2 {
		if key, inConfig := strings.CutPrefix(settings[i].(string), "config."); inConfig {
			d.nodes[name]["config"].(object)[key] = settings[i+1]
		} else {
			d.nodes[name][key] = settings[i+1]
		}
	}
	return d
}

func (d *draft) source(name string, columns ...string) *draft {
	d.columns[name] = columns
	return d.add("source", name, "schema", "raw", "identifier", name)
}

func (d *draft) model(name, sql string, settings ...any) *draft {
	return d.add("model", name, "raw_code", sql, "original_file_path", "models/"+name+".sql", "config.materialized", "view").set(name, settings...)
}

func (d *draft) exposure(name string, parents ...string) *draft {
	return d.add("exposure", name, "raw_code", "{"+strings.Join(parents, "}{")+"}", "type", "dashboard", "url", "https://bi.example/"+name, "owner", object{"name": "Finance", "email": "fin@example.com"})
}

func (d *draft) without(name string) *draft {
	delete(d.nodes, name)
	return d
}

// inCI compiles it for another database and schema.
func (d *draft) inCI() *draft {
	d.database, d.schema = "ci", "pr_17"
	return d
}

func (d *draft) id(name string) string {
	n := d.nodes[name]
	if id, given := n["unique_id"].(string); given {
		return id
	}
	return fmt.Sprint(n["resource_type"], ".", n["package_name"], ".", name)
}

func (d *draft) table(name string) (database, schema, table string) {
	text := func(key string) string {
		value, _ := d.nodes[name][key].(string)
		return value
	}
	database = d.database
	if d.nodes[name]["resource_type"] == "source" && database == "ci" {
		database = "dw"
	}
	return cmp.Or(text("database"), database), cmp.Or(text("schema"), d.schema), cmp.Or(text("identifier"), text("alias"), name)
}

func (d *draft) relation(name string) string {
	database, schema, table := d.table(name)
	return d.quote + strings.Join(slices.DeleteFunc([]string{database, schema, table}, func(part string) bool { return part == "" }), d.quote+"."+d.quote) + d.quote
}

var reference = regexp.MustCompile(`\{\w+\}`)

// branch is left out, as dbt does where the model's table does not exist.
var branch = regexp.MustCompile(`\{% if .*\{% endif %\}`)

// compile inlines ephemeral models as subqueries.
func (d *draft) compile(name string) (sql string, parents []string) {
	raw, _ := d.nodes[name]["raw_code"].(string)
	return reference.ReplaceAllStringFunc(raw, func(ref string) string {
		parent := strings.Trim(ref, "{}")
		if parent == "this" {
			return d.relation(name)
		}
		parents = append(parents, d.id(parent))
		if d.nodes[parent]["config"].(object)["materialized"] == "ephemeral" {
			inner, _ := d.compile(parent)
			return "(" + inner + ") as __dbt__cte__" + parent
		}
		return d.relation(parent)
	}), parents
}

var groups = map[any]string{"source": "sources", "exposure": "exposures", "metric": "metrics", "semantic_model": "semantic_models", "group": "groups", "unit_test": "unit_tests"}

// files gives a nil catalog where no node has columns.
func (d *draft) files() (manifest, catalog object) {
	metadata := func(kind string, version int) object {
		return object{
			"dbt_schema_version": fmt.Sprintf("https://schemas.getdbt.com/dbt/%s/v%d.json", kind, version),
			"project_name":       d.name, "adapter_type": d.adapter, "invocation_id": "1",
		}
	}
	manifest, listed := object{"metadata": metadata("manifest", d.version), "nodes": object{}}, object{}
	for name, written := range d.nodes {
		n := object{"checksum": object{"checksum": fmt.Sprintf("%x", written["raw_code"])}, "relation_name": d.relation(name)}
		n["database"], n["schema"], n["alias"] = d.table(name)
		sql, parents := d.compile(name)
		n["compiled_code"], n["depends_on"] = branch.ReplaceAllString(sql, ""), object{"nodes": parents, "macros": written["macros"]}
		maps.Copy(n, written)
		group := cmp.Or(groups[n["resource_type"]], "nodes")
		if manifest[group] == nil {
			manifest[group] = object{}
		}
		manifest[group].(object)[d.id(name)] = n
		if columns := (object{}); len(d.columns[name]) > 0 {
			for i, column := range d.columns[name] {
				column, dataType, _ := strings.Cut(column, " ")
				columns[column] = object{"name": column, "type": dataType, "index": i + 1}
			}
			if listed[group] == nil {
				listed[group] = object{}
			}
			listed[group].(object)[d.id(name)] = object{"metadata": object{"name": n["alias"]}, "columns": columns}
		}
	}
	maps.Copy(manifest, d.more)
	if len(listed) > 0 {
		listed["metadata"], catalog = metadata("catalog", 1), listed
	}
	return manifest, catalog
}

func (d *draft) folder(t testing.TB) string {
	manifest, catalog := d.files()
	return writeFolder(t, manifest, catalog)
}

func writeFolder(t testing.TB, manifest, catalog object) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string]object{"manifest.json": manifest, "catalog.json": catalog} {
		if content != nil {
			encoded, err := json.Marshal(content)
			must(t, err)
			must(t, os.WriteFile(filepath.Join(folder, name), encoded, 0o600))
		}
	}
	return folder
}

// tenant runs the commands in the test's process, each under the least role that may.
type tenant struct {
	gatewaytest.Client
	local            gatewaytest.Local
	producer, reader string
	namespace        string
}

func newTenant(t testing.TB) *tenant { return tenantOf(t, gatewaytest.Start(t), "acme") }

func tenantOf(t testing.TB, local gatewaytest.Local, slug string) *tenant {
	local.T = t
	admin := local.NewTenant(slug)
	return &tenant{admin, local, admin.NewKey("PRODUCER").Key, admin.NewKey("READER").Key, warehouse}
}

func (n *tenant) run(key string, args ...string) (code int, output string) {
	var out strings.Builder
	code = cli.Main(append(args, "--url", n.URL, "--key", key), &cli.Program{Stdout: &out, Stderr: &out})
	return code, out.String()
}

// imports takes the tenant's namespace without arguments.
func (n *tenant) imports(folder string, args ...string) string {
	n.T.Helper()
	if len(args) == 0 {
		args = []string{"--namespace", n.namespace}
	}
	code, output := n.run(n.producer, append([]string{"import", "dbt", folder}, args...)...)
	if code != 0 {
		n.T.Fatalf("the import ended with %d: %s", code, output)
	}
	return output
}

func (n *tenant) with(d *draft, args ...string) *tenant {
	n.T.Helper()
	n.imports(d.folder(n.T), args...)
	return n
}

func (n *tenant) check(folder string, args ...string) (code int, output string) {
	return n.run(n.reader, append([]string{"check", "--dbt", folder}, args...)...)
}

// ask selects from a table, which is named in full.
func (n *tenant) ask(table, selection string) gjson.Result {
	n.T.Helper()
	return n.Must(`query ($namespace: String!, $name: String!) { dataset(namespace: $namespace, name: $name) { `+selection+` } }`,
		object{"namespace": n.namespace, "name": table}).Get("dataset")
}

func (n *tenant) columns(table string) (columns []string) {
	n.T.Helper()
	for _, field := range n.ask(table, "fields { name type }").Get("fields").Array() {
		columns = append(columns, strings.TrimSpace(field.Get("name").String()+" "+field.Get("type").String()))
	}
	return columns
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func shortName(of gjson.Result) string {
	if table := of.Get("table.name"); table.Exists() {
		return lastPart(table.String()) + "." + of.Get("name").String()
	}
	return lastPart(of.Get("name").String())
}

const upstream = `lineage(direction: UPSTREAM, depth: 1) { edges { kind evidence from { name ... on Field { table { name } } } } }`

// parents takes a field's name, or none for the table. What only steers the values is in brackets.
func (n *tenant) parents(table, field string) (names []string) {
	n.T.Helper()
	edges := n.ask(table, upstream).Get("lineage.edges")
	if field != "" {
		edges = n.ask(table, fmt.Sprintf("field(name: %q) { %s }", field, upstream)).Get("field.lineage.edges")
	}
	for _, edge := range edges.Array() {
		name := shortName(edge.Get("from"))
		if field != "" && edge.Get("kind").String() == "INDIRECT" {
			name = "(" + name + ")"
		}
		names = append(names, name)
	}
	return slices.Sorted(slices.Values(names))
}

// affectedIn marks what is uncertain with "?".
func affectedIn(list gjson.Result) (names []string) {
	for _, a := range list.Array() {
		name := shortName(a.Get("asset"))
		if !a.Get("certain").Bool() {
			name += "?"
		}
		names = append(names, name)
	}
	return slices.Sorted(slices.Values(names))
}

// dropping lists what an impact has, with its gaps last.
func (n *tenant) dropping(table, field string) []string {
	n.T.Helper()
	urn := n.ask(table, fmt.Sprintf("field(name: %q) { urn }", field)).Get("field.urn").String()
	impact := n.Must(`query ($urn: ID!) { impact(changes: [{urn: $urn}]) { gaps affected { certain asset { name } } } }`, object{"urn": urn}).Get("impact")
	return append(affectedIn(impact.Get("affected")), gatewaytest.Texts(impact.Get("gaps"))...)
}
