package dbt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/bi/bitest"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
)

// findings gives "NAME: AFFECTED" for each, with "?" after what is uncertain, and then the gaps.
func (n *tenant) findings(d *draft) []string {
	n.T.Helper()
	return n.findingsIn(d.folder(n.T))
}

func (n *tenant) findingsIn(folder string, args ...string) (lines []string) {
	n.T.Helper()
	code, output := n.check(folder, append(args, "--json")...)
	if !gjson.Valid(output) {
		n.T.Fatal(output)
	}
	want := 0
	for _, f := range gjson.Get(output, "findings").Array() {
		if !f.Get("waiver").Exists() {
			want, lines = 1, append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s", f.Get("name"), strings.Join(affectedIn(f.Get("affected")), " "))))
		}
	}
	for _, gap := range gjson.Get(output, "gapDetails").Array() {
		if !gap.Get("waiver").Exists() {
			lines = append(lines, "gap: "+gap.Get("message").String())
		}
	}
	if want == 0 && len(lines) > 0 {
		want = 2
	}
	gatewaytest.Same(n.T, code, want)
	return lines
}

const withoutAmount = "select id, note from {raw}"

func TestWhatAChangedProjectBreaks(t *testing.T) {
	type change = func(*draft)
	model := func(name, sql string, settings ...any) change {
		return func(d *draft) { d.model(name, sql, settings...) }
	}
	set := func(name string, settings ...any) change { return func(d *draft) { d.set(name, settings...) } }
	both := func(changes ...change) change {
		return func(d *draft) {
			for _, apply := range changes {
				apply(d)
			}
		}
	}
	uncompiled := set("totals", "compiled_code", nil)
	macro := func(sql string) change {
		return func(d *draft) {
			d.set("totals", "macros", []string{"macro.shop.outer"}).more = object{"macros": object{
				"macro.shop.outer": object{"package_name": "shop", "macro_sql": "x", "depends_on": object{"macros": []string{"macro.shop.inner"}}},
				"macro.shop.inner": object{"package_name": "shop", "macro_sql": sql},
			}}
		}
	}
	seed := func(checksum string, columns ...string) change {
		return func(d *draft) {
			d.add("seed", "rates", "checksum", object{"checksum": checksum}).model("rated", "select rate from {rates}").columns["rates"] = columns
		}
	}
	withoutNote := model("staged", "select id, amount from {raw}")
	growing := func(sql string, settings ...any) change {
		return both(model("growing", sql, "config.materialized", "incremental"), set("growing", settings...))
	}
	const recent = "select id from {staged} {% if is_incremental() %} where note > (select max(id) from {{ this }}) {% endif %}"
	ranBefore := set("growing", "compiled_code", `select id from "dw"."marts"."staged" where note > ''`)
	inFreshSchema := func(d *draft) { delete(d.nodes["growing"], "compiled_code") }
	kept := func(settings ...any) change {
		return both(model("kept", "select * from {staged}", "config.materialized", "table"), set("kept", settings...))
	}
	promised := kept("config.contract", object{"enforced": true}, "columns", object{"id": object{}, "amount": object{}, "NOTE": object{}})
	unitTest := func(given, expected object) change {
		return func(d *draft) {
			d.add("unit_test", "sums", "raw_code", "{totals}", "given", []object{{"input": "ref('staged')", "rows": []object{given}}}, "expect", object{"rows": []object{expected}})
		}
	}
	const notCompiled = "gap: model totals has changed, and was not compiled: run `dbt compile` on it"
	local := gatewaytest.Start(t)
	for i, c := range []struct {
		name string
		// The pull request has both changes, and production the first.
		before, after change
		want          []string
	}{
		{"nothing", nil, nil, nil},
		{"an unused column", nil, model("staged", "select id, amount from {raw}"), nil},
		{"a new column", nil, model("staged", "select *, 1 as one from {raw}"), nil},
		{"a used column", nil, model("staged", withoutAmount), []string{"staged.amount: board totals"}},
		{"a reader that is mended", nil, both(model("staged", "select id, amount as cents from {raw}"), model("totals", "select id, sum(cents) as total from {staged} group by id")), nil},
		{"an exposure's column", nil, model("totals", "select id from {staged}"), []string{"totals.total: board?"}},
		{"an exposure that goes too", nil, func(d *draft) { d.model("totals", "select id from {staged}").without("board") }, nil},
		{"through a star", both(model("passes", "select * from {staged}"), model("notes", "select note from {passes}")), model("staged", "select id, amount from {raw}"), []string{"staged.note: notes"}},
		{"one side of a union", model("united", "select * from {staged} union all select * from {raw}"), model("staged", "select id, amount from {raw}"), []string{"staged.note: united"}},
		{"a new twin", model("joined", "select note, total from {staged} s join {totals} t on s.id = t.id"), model("totals", "select id, 1 as total, 2 as note from {staged}"), []string{"joined:"}},
		{"a slip in a new model", nil, model("slip", "select nothing from {staged}"), []string{"slip:"}},
		{"a new reader of what goes", nil, both(model("staged", "select id, amount from {raw}"), model("notes", "select note from {staged}")), []string{"staged.note: notes"}},
		{"through an ephemeral model", both(model("inlined", "select note from {staged}", "config.materialized", "ephemeral"), model("notes", "select * from {inlined}")),
			model("staged", "select id, amount from {raw}"), []string{"staged.note: notes"}},
		{"a deferred parent", nil, both(model("staged", withoutAmount), set("totals", "compiled_code", `select id, amount as total from "dw"."marts"."staged"`)), []string{"staged.amount: board totals"}},
		{"a reader that was not compiled", nil, both(model("staged", withoutAmount), uncompiled), []string{"staged.amount: board totals"}},
		{"an edit that was not compiled", nil, both(model("totals", "select id from {staged}"), uncompiled), []string{notCompiled}},
		{"a macro's edit that was not compiled", macro("1"), both(macro("2"), uncompiled), []string{notCompiled}},
		{"the same macro", macro("1"), uncompiled, nil},
		{"SQL that cannot be read", nil, set("totals", "compiled_code", "select from from )"),
			[]string{"gap: model totals has changed, and its SQL could not be read: the statement was not read: its syntax is not understood"}},
		{"a reader that cannot be read", model("garbled", "select from from {staged} )"), model("staged", "select id, amount from {raw}"), []string{"staged.note: garbled?"}},
		{"a Python reader", model("scored", "{staged}", "language", "python"), model("staged", "select id, amount from {raw}"), []string{"staged.note: scored?"}},
		{"a Python edit", model("scored", "{staged}", "language", "python"), set("scored", "raw_code", "{staged} "), []string{"gap: model scored has changed, and its columns cannot be read from Python"}},
		{"columns that were not known", func(d *draft) { d.columns = nil }, model("staged", "select id, amount from {raw}"),
			[]string{"gap: model staged has changed, and the columns that it had are not known: import the project with its catalog.json"}},
		{"a stale catalog", func(d *draft) { d.columns["staged"] = []string{"id", "amount", "note"} }, model("staged", withoutAmount), []string{"staged.amount: board totals"}},
		{"a type", func(d *draft) { d.columns["totals"] = []string{"id integer", "total numeric"} }, func(d *draft) { d.columns["totals"][1] = "total text" }, []string{"totals.total: board?"}},
		{"a seed's column", seed("1", "code", "rate"), seed("2", "code"), []string{"rates.rate: rated"}},
		{"a seed's new column", seed("1", "rate"), seed("2", "code", "rate"), []string{"rates: rated?"}},
		{"a seed without a catalog", seed("1", "code", "rate"), seed("2"),
			[]string{"gap: seed rates has changed, and only a new catalog.json tells its columns: run `dbt seed`, then `dbt docs generate`"}},
		{"an incremental star", model("growing", "select * from {staged}", "config.materialized", "incremental"), model("staged", "select id, amount from {raw}"), []string{"staged.note: growing"}},
		{"one that follows", model("growing", "select * from {staged}", "config.materialized", "incremental", "config.on_schema_change", "sync_all_columns"), model("staged", "select id, amount from {raw}"), nil},
		{"a contract", model("promised", "select * from {staged}", "config.contract", object{"enforced": true}, "columns", object{"note": object{}}), model("staged", "select id, amount from {raw}"), []string{"staged.note: promised"}},
		{"a snapshot's key", func(d *draft) {
			d.add("snapshot", "history", "raw_code", "select * from {staged}", "config.unique_key", []string{"note"})
		},
			model("staged", "select id, amount from {raw}"), []string{"staged.note: history"}},
		{"an incremental branch that CI does not compile", both(growing(recent), ranBefore), both(withoutNote, inFreshSchema), []string{"staged.note: growing"}},
		{"one that was never compiled", growing(recent), withoutNote, []string{"staged.note: growing?"}},
		{"one that a macro writes", both(growing("select id from {staged}"), ranBefore), both(withoutNote, inFreshSchema), []string{"staged.note: growing?"}},
		{"one that is mended", both(growing(recent), ranBefore),
			both(withoutNote, growing("select id from {staged} {% if is_incremental() %} where amount > (select max(note) from {{ this }}) -- note {% endif %}")), nil},
		{"a branch for production", model("live", "select id from {staged} {% if target.name == 'prod' %}{% if 1 %}{% endif %} where note = '' {% endif %}"), withoutNote, []string{"staged.note: live?"}},
		{"a hook", kept("config.post-hook", []object{{"sql": "create index on {{ this }} (note)"}}), withoutNote, []string{"staged.note: kept?"}},
		{"a hook on another table", kept("config.post-hook", []object{{"sql": "insert into log (note) values (1)"}}), withoutNote, nil},
		{"an index", kept("config.indexes", []object{{"columns": []string{"id", "note"}, "type": "hash"}}), withoutNote, []string{"staged.note: kept"}},
		{"a partition key", kept("config.partition_by", object{"field": "note", "data_type": "date"}), withoutNote, []string{"staged.note: kept"}},
		{"a partition key of Trino's", kept("config.properties", object{"partitioning": "ARRAY['bucket(note, 4)']"}), withoutNote, []string{"staged.note: kept"}},
		{"a key that a view ignores", kept("config.materialized", "view", "config.cluster_by", "note"), withoutNote, nil},
		{"a contract that is kept", promised, nil, nil},
		{"a column beyond a contract", promised, model("staged", "select *, 1 as one from {raw}"), []string{"kept:"}},
		{"a contract beyond the columns", promised, set("kept", "columns", object{"id": object{}, "amount": object{}, "note": object{}, "one": object{}}), []string{"kept:"}},
		{"a key that is no column", nil, growing("select id from {staged}", "config.unique_key", "order_id"), []string{"growing:"}},
		{"a key that is an expression", nil, growing("select id, note from {staged}", "config.unique_key", "id::text || '-' || note"), nil},
		{"a new incremental column", growing("select id from {staged}"), growing("select id, note from {staged}"), nil},
		{"one that is refused", growing("select id from {staged}"), growing("select id, note from {staged}", "config.on_schema_change", "fail"), []string{"growing:"}},
		{"one that is read", growing("select id from {staged}"),
			both(growing("select id, note from {staged}"), model("passes", "select * from {growing}"), model("notes", "select note from {passes}")), []string{"growing.note: notes"}},
		{"an incremental model that is always rebuilt", growing("select * from {staged}", "config.full_refresh", true), withoutNote, nil},
		{"a unit test's input", unitTest(object{"note": "a"}, object{"id": 1}), withoutNote, []string{"sums:"}},
		{"a unit test's result", unitTest(object{"id": 1}, object{"total": 1}), model("totals", "select id from {staged}"), []string{"totals.total: board?", "sums:"}},
		{"a unit test of other columns", unitTest(object{"id": 1}, object{"total": 1}), withoutNote, nil},
		{"a source's new table", model("staged", "select id, amount from {raw}"), both(set("raw", "identifier", "raw_v2"), func(d *draft) { d.columns = nil }),
			[]string{"gap: source raw is now the table raw_v2, whose columns are not known: run `dbt docs generate`"}},
		{"a test", func(d *draft) { d.add("test", "not_null", "raw_code", "select 1 from {staged} where note is null") }, model("staged", "select id, amount from {raw}"), []string{"not_null:"}},
		{"a semantic model", func(d *draft) {
			d.add("semantic_model", "facts", "raw_code", "{staged}", "dimensions", []object{{"name": "kind", "expr": "lower(note)"}})
		},
			model("staged", "select id, amount from {raw}"), []string{"facts:"}},
		{"an alias", nil, set("totals", "alias", "sums"), []string{"totals: board?"}},
		{"an alias that refs follow", nil, set("staged", "alias", "stg"), nil},
		{"a name that is spelled out", model("blunt", "select id from dw.marts.staged"), set("staged", "alias", "stg"), []string{"staged: blunt"}},
		{"a custom schema", nil, set("totals", "config.schema", "finance"), []string{"totals: board?"}},
		{"a schema that the target chooses", set("totals", "config.schema", "prod", "unrendered_config", object{"schema": "{{ target.name }}"}), set("totals", "config.schema", "ci"), nil},
		{"a first version", nil, set("totals", "unique_id", "model.shop.totals.v1"), nil},
		{"a disabled model", nil, set("staged", "config.enabled", false), []string{"staged: board totals"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := shop()
			if c.before != nil {
				c.before(d)
			}
			n := tenantOf(t, local, fmt.Sprint("t", i)).with(d)
			if c.after != nil {
				c.after(d)
			}
			same(t, n.findings(d.inCI()), c.want...)
		})
	}
}

func TestWhatBreaksOutsideTheProject(t *testing.T) {
	n, db := pulledShop(t, shop())
	db.Exec(t, `create view public.notes as select note from marts.staged`)
	n.Pull("dw")
	n.Must(`mutation ($fields: MappedFields!) { saveMapping(name: "export", input: {mappedFields: $fields}) { name } }`,
		object{"fields": object{"dw": object{"marts.totals": []string{"total"}}}})
	finance := newDraft()
	finance.name = "finance"
	n.with(finance.model("totals", "", "package_name", "shop", "original_file_path", "").model("ledger", "select id from {totals}"), "--connection", "dw")

	same(t, n.findings(shop().inCI()))
	same(t, n.findings(shop().inCI().model("staged", "select id, amount from {raw}")), "staged.note: notes")
	same(t, n.findings(shop().inCI().model("staged", withoutAmount)), "staged.amount: board export ledger totals")
	same(t, n.findings(shop().inCI().model("totals", "select id from {staged}")), "totals.total: board? export")
	same(t, n.findings(shop().inCI().without("totals").without("board")), "totals: export ledger")
	// The pulled view still reads the column, and the model that replaces it does not.
	same(t, n.findings(shop().inCI().model("staged", withoutAmount).model("totals", "select id, 0 as total from {staged}")))
}

func TestADashboardBehindAModel(t *testing.T) {
	n, db := pulledShop(t, shop())
	tool := bitest.NewServer(t)
	tool.Reply("/api/user/current", `{"id": 1}`)
	tool.Reply("/api/session/properties", `{"version": {"tag": "v0.57.2"}}`)
	tool.Reply("/api/database/1", fmt.Sprintf(`{"engine": "postgres", "details": {"host": %q, "port": %d, "dbname": %q}}`, db.Config.Host, db.Config.Port, db.Config.Database))
	tool.Reply("/api/dashboard", `[{"id": 1}]`)
	tool.Reply("/api/dashboard/1", `{"id": 1, "name": "Support", "dashcards": [{"card_id": 1}]}`)
	tool.Reply("/api/card", `[{"id": 1, "name": "Notes", "database_id": 1, "dataset_query": {"stages": [{"native": "select note from marts.staged"}]}}]`)
	n.Must(`mutation ($url: String!) { createBiSource(input: {name: "charts", tool: METABASE, url: $url, secret: "key"}) { name } }`, object{"url": tool.URL})
	n.Must(`mutation { runBiPull(name: "charts", wait: true) { status } }`)

	same(t, n.findings(shop().inCI().model("staged", "select id, amount from {raw}")), "staged.note: Notes Support")
	same(t, n.findings(shop().inCI().model("staged", withoutAmount).model("totals", "select id, 0 as total from {staged}")))
}

func TestFormatsAndWaivers(t *testing.T) {
	n := newTenant(t).with(shop())
	renamed := shop().model("staged", "select id, amount as cents, note from {raw}").folder(t)
	for format, want := range map[string]string{
		"text": `models/staged.sql:1: breaks: column staged.amount is renamed to cents
└─ view dw.marts.totals: reads it
   └─ exposure board (owner: Finance; https://bi.example/board): reads it
examined: 2 models and 1 exposure, against "shop" at ` + warehouse,
		"markdown": "- **Breaks** at `models/staged.sql:1`",
		"github":   "::error file=models/staged.sql,line=1,",
		"sarif":    `"uri": "models/staged.sql"`,
		"json":     `"kind": "RENAME"`,
	} {
		code, output := n.check(renamed, "--format", format)
		gatewaytest.Same(t, code, 1)
		contains(t, output, want)
	}
	same(t, n.findingsIn(renamed, "--allow", "breaks staged.amount: agreed"))
	same(t, n.findings(shop().model("staged", "-- schemagate:allow breaks staged.amount: agreed\r\n"+withoutAmount)))
}

func TestWhichImportIsCompared(t *testing.T) {
	n, folder := newTenant(t), shop().model("staged", withoutAmount).folder(t)
	refused := func(want string, args ...string) {
		t.Helper()
		code, output := n.check(folder, args...)
		gatewaytest.Same(t, code, 2)
		contains(t, output, want)
	}
	refused(`the dbt project "shop" has not been imported`)
	n.with(shop()).with(shop(), "--namespace", "postgres://other.example")
	refused("choose one by its connection, namespace or name")
	refused("has not been imported there", "--name", "staging")
	refused(`there is no connection "dw"`, "--connection", "dw")
	same(t, n.findingsIn(folder, "--namespace", warehouse), "staged.amount: board totals")
}
