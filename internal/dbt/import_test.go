package dbt_test

import (
	"crypto/md5"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestAnImportGivesTablesLineageAndExposures(t *testing.T) {
	d := shop().add("group", "sales", "owner", object{"email": []string{"a@example.com", "b@example.com"}})
	d.set("totals", "description", "Turnover by purchase", "tags", []string{"daily"}, "config.meta", object{"owner": "@growth"},
		"columns", object{"TOTAL": object{"description": "In cents"}, "retired": object{"description": "Long gone"}})
	d.set("staged", "group", "sales").set("board", "description", "For the directors", "url", "https://user:hunter2@bi.example/7")
	n := newTenant(t)
	contains(t, n.imports(d.folder(t)), "Imported shop: 2 models, 0 seeds, 0 snapshots, 1 source and 1 exposure.", "catalog.json lacks staged, totals")

	same(t, n.columns("dw.raw.raw"), "id integer", "amount numeric", "note text")
	same(t, n.columns("dw.marts.staged"), "id", "amount", "note")
	same(t, n.columns("dw.marts.totals"), "id", "total")
	same(t, n.parents("dw.marts.totals", "total"), "(staged.id)", "staged.amount")
	gatewaytest.Same(t, n.ask("dw.marts.totals", `kind documentation owner tags field(name: "total") { documentation }`).Raw,
		`{"kind":"VIEW","documentation":"Turnover by purchase","owner":"@growth","tags":["daily"],"field":{"documentation":"In cents"}}`)
	gatewaytest.Same(t, n.ask("dw.marts.staged", "owner").Get("owner").String(), "a@example.com, b@example.com")
	same(t, n.dropping("dw.raw.raw", "amount"), "board", "staged", "totals")
	same(t, n.dropping("dw.raw.raw", "note"))
	same(t, n.dropping("dw.marts.totals", "total"), "board?")

	found := n.Must(`{ search(text: "directors") { nodes { name owner ... on Exposure { url exposureType project ownerEmail documentation dependencies { name } } } } }`)
	gatewaytest.Same(t, found.Get("search.nodes").Raw, `[{"name":"board","owner":"Finance","url":"https://bi.example/7","exposureType":"dashboard","project":"shop",`+
		`"ownerEmail":"fin@example.com","documentation":"For the directors","dependencies":[{"name":"dw.marts.totals"}]}]`)
	same(t, gatewaytest.Texts(n.Must(`{ search(text: "turnover") { nodes { name } } }`).Get("search.nodes.#.name")), "dw.marts.totals")
	seen := n.ask("dw.marts.totals", "lineage(direction: DOWNSTREAM) { edges { evidence lastSeenAt } }").Get("lineage.edges.0")
	gatewaytest.Same(t, seen.Raw, `{"evidence":"DBT","lastSeenAt":`+n.Must(`{ dbtProjects { importedAt } }`).Get("dbtProjects.0.importedAt").Raw+`}`)

	gatewaytest.Same(t, tenantOf(t, n.local, "other").Must(`{ dbtProjects { id } assets { totalCount } }`).Raw, `{"dbtProjects":[],"assets":{"totalCount":0}}`)
}

func TestEachKindOfNode(t *testing.T) {
	d := shop().
		model("inlined", "select id, amount * 2 as doubled from {staged}", "config.materialized", "ephemeral").
		model("through", "with all_rows as (select * from {inlined}) select doubled from all_rows", "alias", "Aliased", "schema", "other", "database", "lake").
		model("growing", "select * from {staged} where id > (select max(id) from {this})", "config.materialized", "incremental").
		model("scored", "{totals}", "language", "python", "compiled_code", "def model(dbt, session): pass").
		model("garbled", "select from from {totals} ) ,").
		model("hinted", "-- depends_on: {totals}\nselect day from dw.raw.calendar").
		model("off", "select id from {raw}", "config.enabled", false).
		model("sales", "select id from {totals}", "unique_id", "model.shop.sales.v2", "alias", "sales_v2").
		add("snapshot", "history", "raw_code", "select * from {raw}", "config.unique_key", "id", "config.snapshot_meta_column_names", object{"dbt_valid_to": "until", "dbt_scd_id": nil}).
		add("test", "unique_id", "raw_code", "select id from {totals}").
		add("semantic_model", "measures", "raw_code", "{sales}").add("metric", "turnover", "raw_code", "{measures}").exposure("kpis", "turnover")
	n := newTenant(t)
	output := n.imports(d.folder(t))
	contains(t, output, "inexact: model scored: it is written in Python", "inexact: model garbled: the statement was not read", "inexact: model hinted: it depends on a table")
	lacks(t, output, "inexact: model growing", "inexact: model through")

	same(t, n.parents("lake.other.Aliased", "doubled"), "(staged.id)", "staged.amount")
	same(t, n.parents("dw.marts.growing", ""), "staged")
	same(t, n.parents("dw.marts.hinted", ""), "calendar", "totals")
	same(t, n.columns("dw.marts.history"), "id", "amount", "note", "dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "until")
	same(t, n.dropping("dw.marts.totals", "total"), "board?", "garbled?", "hinted?", "scored?")
	same(t, n.dropping("dw.marts.sales_v2", "id"), "kpis?")
	same(t, n.dropping("dw.raw.raw", "note"), "growing", "staged")
	for _, none := range []string{"inlined", "off", "unique_id"} {
		gatewaytest.Same(t, n.Try(`{ dataset(namespace: "`+warehouse+`", name: "dw.marts.`+none+`") { name } }`).Code(), "NOT_FOUND")
	}
}

func TestAColumnThatOnlyABranchOrAHookNames(t *testing.T) {
	n := newTenant(t).with(shop().
		model("growing", "select id from {staged} {% if is_incremental() %} where note > '' {% endif %}", "config.materialized", "incremental").
		model("indexed", "select * from {staged}", "config.post-hook", []object{{"sql": "create index on {{ this }} (note)"}}))
	same(t, n.dropping("dw.marts.staged", "note"), "growing?", "indexed")
}

func TestEachAdaptersNames(t *testing.T) {
	local := gatewaytest.Start(t)
	for _, adapter := range []struct{ name, namespace, database, quote, amount, asked, want string }{
		{"snowflake", "snowflake://acme-prod", "dw", "", "AMOUNT", "DW.RAW.RAW", "STAGED.AMOUNT"},
		{"bigquery", "bigquery", "acme-prod", "`", "Amount", "acme-prod.raw.raw", "staged.Amount"},
		{"databricks", "databricks://dbc.example", "main", "`", "Amount", "main.raw.raw", "staged.Amount"},
		{"spark", "spark://thrift.example:10000", "", "", "amount", "raw.raw", "staged.amount"},
		{"redshift", "redshift://cluster.example:5439", "dw", `"`, "amount", "dw.raw.raw", "staged.amount"},
		{"trino", "trino://trino.example:8080", "lake", `"`, "amount", "lake.raw.raw", "staged.amount"},
		{"sqlserver", "mssql://sql.example:1433", "dw", `"`, "Amount", "dw.raw.raw", "staged.Amount"},
		{"duckdb", "duckdb://dw.duckdb", "dw", `"`, "Amount", "dw.raw.raw", "staged.Amount"},
	} {
		t.Run(adapter.name, func(t *testing.T) {
			d, n := shop(), tenantOf(t, local, adapter.name)
			d.adapter, d.database, d.quote, n.namespace = adapter.name, adapter.database, adapter.quote, adapter.namespace
			d.columns["raw"] = []string{"ID", adapter.amount, "NOTE"}
			if adapter.amount == "amount" {
				d.columns["raw"] = []string{"id", "amount", "note"}
			}
			lacks(t, n.imports(d.folder(t)), "inexact")
			same(t, lower(n.dropping(adapter.asked, adapter.amount)), "board", "staged", "totals")
			totals := strings.TrimPrefix(adapter.database+".marts.totals", ".")
			same(t, lower(n.parents(totals, n.columns(totals)[1])), "(staged.id)", strings.ToLower(adapter.want))

			d.model("staged", "select id, note from {raw}").schema = "pr_17"
			same(t, lower(n.findings(d)), "staged.amount: board totals")
		})
	}
}

func lower(texts []string) []string {
	return strings.Split(strings.ToLower(strings.Join(texts, "\n")), "\n")
}

func TestAManifestV9HasNoProjectNameAndOtherMetrics(t *testing.T) {
	d := shop().set("staged", "package_name", "utils").set("raw", "package_name", "utils")
	d.add("metric", "turnover", "raw_code", "{totals}", "dimensions", []string{"id"}).exposure("board", "turnover").version = 9
	manifest, catalog := d.files()
	manifest["metadata"].(object)["project_name"], manifest["metadata"].(object)["project_id"] = nil, fmt.Sprintf("%x", md5.Sum([]byte("shop")))
	n := newTenant(t)
	contains(t, n.imports(writeFolder(t, manifest, catalog)), "Imported shop: 2 models")
	same(t, n.dropping("dw.marts.totals", "total"), "board?")
}

func TestAStaleCatalogHidesNoColumn(t *testing.T) {
	d := shop()
	d.columns["totals"] = []string{"id integer", "former text"}
	n := newTenant(t)
	contains(t, n.imports(d.folder(t)), "differ in the columns of totals")
	same(t, n.columns("dw.marts.totals"), "id integer", "former text", "total")
	same(t, n.dropping("dw.raw.raw", "amount"), "board", "staged", "totals")
}

func TestAPartlyCompiledManifest(t *testing.T) {
	partly := func(sql string) *draft {
		return shop().model("totals", sql, "compiled_code", nil)
	}
	n := newTenant(t).with(shop()).with(partly("select id, sum(amount) as total from {staged} group by id"))
	same(t, n.dropping("dw.raw.raw", "note"))

	contains(t, n.imports(partly("select note from {staged}").folder(t)), "inexact: model totals: it was not compiled")
	same(t, n.dropping("dw.raw.raw", "note"), "board?", "staged?", "totals?",
		`dbt project "shop": the SQL of totals is missing or was cut short, so any table that it names without ref or source is not followed`)
}

func (n *tenant) tablesAndExposures() []string {
	n.T.Helper()
	found := n.Must(`{ assets(filter: {kinds: [TABLE, EXPOSURE]}) { nodes { name } } }`)
	return slices.Sorted(slices.Values(gatewaytest.Texts(found.Get("assets.nodes.#.name"))))
}

func TestAnImportReplacesItsOwnProjectAlone(t *testing.T) {
	finance := newDraft()
	finance.name = "finance"
	finance.model("staged", "", "package_name", "shop", "original_file_path", "").model("ledger", "select * from {staged}")
	n := newTenant(t).with(finance).with(shop())
	same(t, n.parents("dw.marts.ledger", "note"), "staged.note")

	staging := shop()
	staging.schema = "staging"
	contains(t, n.imports(staging.folder(t), "--namespace", warehouse+"/", "--name", "staging"), `also imported as "shop" at `+warehouse)
	n.with(shop().without("board").without("totals").model("sums", "select id from {staged}"))
	same(t, n.tablesAndExposures(), "board", "dw.marts.ledger", "dw.marts.staged", "dw.marts.sums", "dw.raw.raw", "dw.staging.staged", "dw.staging.totals")

	_, output := n.run(n.producer, "import", "dbt", finance.folder(t), "--namespace", warehouse, "--name", "staging")
	contains(t, output, `is the project "shop", and this is "finance"`)
	for _, id := range gatewaytest.Texts(n.Must(`{ dbtProjects { id } }`).Get("dbtProjects.#.id")) {
		n.Must(`mutation ($id: ID!) { deleteDbtProject(id: $id) }`, object{"id": id})
		gatewaytest.Same(t, n.Try(`mutation ($id: ID!) { deleteDbtProject(id: $id) }`, object{"id": id}).Code(), "NOT_FOUND")
	}
	same(t, n.tablesAndExposures())
	gatewaytest.Same(t, n.stored(), "")
}

// stored is all of the tenant's lineage records.
func (n *tenant) stored() string {
	n.T.Helper()
	g := n.local.Gateway
	found, err := g.Catalog.Tenant(n.T.Context(), "acme")
	must(n.T, err)
	records, err := g.Lineage.Journal.LineageSince(n.T.Context(), found.ID, 0)
	must(n.T, err)
	var bodies strings.Builder
	for _, record := range records {
		bodies.Write(record.Body)
	}
	return bodies.String()
}

func TestImportsAtOnceAreEachWhole(t *testing.T) {
	n := newTenant(t)
	var imports sync.WaitGroup
	for version := range 4 {
		d := newDraft()
		for i := range 10 {
			d.model(fmt.Sprintf("v%d_%d", version, i), "select 1 as one")
		}
		folder := d.folder(t)
		imports.Go(func() {
			if code, output := n.run(n.producer, "import", "dbt", folder, "--namespace", warehouse); code != 0 {
				t.Error(output)
			}
			if seen := n.tablesAndExposures(); len(seen) != 10 || seen[0][:11] != seen[9][:11] {
				t.Errorf("the tables are %q", seen)
			}
		})
	}
	imports.Wait()
}

func TestAnImportPastTheQuotaChangesNothing(t *testing.T) {
	n := newTenant(t).with(shop())
	before := n.stored()
	n.local.Gateway.Lineage.Journal.Quota = int64(2 * len(before))
	_, output := n.run(n.producer, "import", "dbt", shop().without("board").set("totals", "description", strings.Repeat("long ", 10_000)).folder(t), "--namespace", warehouse)
	contains(t, output, "quota")
	gatewaytest.Same(t, n.stored(), before)
}

func TestNoTextButDescriptionsIsStored(t *testing.T) {
	d := shop().
		model("literal", "select id, 'secret_1' as kind, 987654321 as n from {raw} /* secret_2 */ where note = $$secret_3$$ -- secret_4", "macros", []string{"macro.shop.m"},
			"config.meta", object{"token": "secret_5"}, "config.post-hook", []object{{"sql": "grant secret_6 on {{ this }}"}}, "unrendered_config", object{"schema": "{{ env_var('secret_7') }}"}).
		model("branching", "select id from {raw} {% if is_incremental() %} where secret_14 {% endif %}").
		model("garbled", "select from 'secret_8' from {raw} )").
		model("scored", "{raw}", "language", "python", "compiled_code", "secret_9 = 1").
		add("test", "accepted", "raw_code", "select 1 from {raw} where note = 'secret_10'")
	d.more = object{"macros": object{"macro.shop.m": object{"package_name": "shop", "macro_sql": "secret_11"}}}
	manifest, catalog := d.files()
	manifest["metadata"].(object)["env"] = object{"TOKEN": "secret_12"}

	n := newTenant(t)
	n.Key = n.producer
	reply := n.Do(http.MethodPost, "/api/v1/dbt?namespace=postgres://user:secret_13@warehouse.example:5432", object{"manifest": manifest, "catalog": catalog})
	gatewaytest.Same(t, reply.Status, http.StatusOK)
	whole := n.stored()
	contains(t, whole, "literal", "garbled")
	lacks(t, strings.ToLower(whole+reply.Body), "secret", "987654321", "select ")

	// The command sends less than the whole files, and that must come to the same.
	code, output := n.check(writeFolder(t, manifest, catalog))
	gatewaytest.Same(t, code, 0)
	contains(t, output, "Nothing would break.")
}

func TestOnlyAProducerImports(t *testing.T) {
	n := newTenant(t)
	code, output := n.run(n.reader, "import", "dbt", shop().folder(t), "--namespace", warehouse)
	gatewaytest.Same(t, code, 2)
	contains(t, output, "this needs the role PRODUCER")
}

// pulledShop is the shop, built in a real database whose name is not the manifest's.
func pulledShop(t *testing.T, d *draft) (*tenant, *testserver.PostgresDatabase) {
	db := testserver.Postgres(t).NewDatabase(t, `create schema raw; create schema marts;
		create table raw.raw (id int, amount numeric, note text);
		create view marts.staged as select * from raw.raw;
		create view marts.totals as select id, sum(amount) as total from marts.staged group by id`)
	n := newTenant(t)
	n.Connect("dw", db.Config)
	contains(t, n.imports(d.folder(t), "--connection", "dw"), `the project's database "dw" is taken for the connection's`)
	n.Pull("dw")
	n.namespace = fmt.Sprintf("postgres://%s:%d/%s", db.Config.Host, db.Config.Port, db.Config.Database)
	return n, db
}

func TestAProjectInAPulledDatabase(t *testing.T) {
	d := shop().set("totals", "description", "Turnover").set("staged", "config.materialized", "table")
	d.columns = nil
	n, db := pulledShop(t, d)
	gatewaytest.Same(t, n.ask("marts.totals", "skeleton documentation").Raw, `{"skeleton":false,"documentation":"Turnover"}`)
	same(t, n.parents("marts.totals", ""), "staged")

	code, output := n.run(n.reader, "impact", "dw", "raw.raw.amount")
	gatewaytest.Same(t, code, 1)
	contains(t, output, "exposure board (owner: Finance; https://bi.example/board): reads it")

	// PostgreSQL's views follow a rename, and the models that make them do not.
	_, output = n.run(n.reader, "check", "--connection", "dw", gatewaytest.WriteFile(t, "1.sql", "alter table raw.raw rename column amount to cents"))
	contains(t, output, "view marts.totals", "exposure board", "1 dbt exposure")

	n.with(d, "--connection", "dw")
	db.Exec(t, `drop schema marts cascade; alter table raw.raw add column later text; create schema marts; create table marts.staged as select * from raw.raw`)
	n.Pull("dw")
	n.Try(`mutation { confirmPull(connection: "dw") { status } }`)
	same(t, n.parents("marts.staged", "later"), "raw.later")

	n.Must(`mutation { deleteConnection(name: "dw") }`)
	gatewaytest.Same(t, n.Must(`{ dbtProjects { id } }`).Raw, `{"dbtProjects":[]}`)
	same(t, n.tablesAndExposures())
	must(t, n.local.Gateway.Lineage.Prune(t.Context()))
	lacks(t, n.stored(), "board")
}
