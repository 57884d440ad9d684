package sqlflow_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// dbtModel is a query that was written for PostgreSQL, by others.
type dbtModel struct {
	name, sql string
	// columns are those of the table that it made, if any.
	columns []string
}

// dbtTables has the columns of each schema.table.
type dbtTables map[string][]string

func readDbtProjects(t testing.TB) (models []dbtModel, tables dbtTables) {
	type relation struct {
		Metadata struct{ Schema, Name string }
		Columns  map[string]struct{ Index int }
	}
	tables = dbtTables{}
	for _, project := range []string{"jaffle-shop", "zendesk"} {
		var catalog struct{ Nodes, Sources map[string]relation }
		var manifest struct {
			Nodes map[string]struct {
				SQL string `json:"compiled_code"`
			}
		}
		testserver.Must(t, json.Unmarshal([]byte(publicData(t, "dbt/"+project+"/catalog.json")), &catalog))
		testserver.Must(t, json.Unmarshal([]byte(publicData(t, "dbt/"+project+"/manifest.json")), &manifest))
		columnsOf := func(r relation) []string {
			return slices.SortedFunc(maps.Keys(r.Columns), func(a, b string) int { return cmp.Compare(r.Columns[a].Index, r.Columns[b].Index) })
		}
		maps.Copy(catalog.Nodes, catalog.Sources)
		for _, r := range catalog.Nodes {
			tables[r.Metadata.Schema+"."+r.Metadata.Name] = columnsOf(r)
		}
		for _, id := range slices.Sorted(maps.Keys(manifest.Nodes)) {
			if strings.HasPrefix(id, "model.") {
				models = append(models, dbtModel{id, manifest.Nodes[id].SQL, columnsOf(catalog.Nodes[id])})
			}
		}
	}
	return models, tables
}

// dbtCatalog finds a table by the last two parts of its name.
type dbtCatalog map[string]*sources.Table

func (c dbtCatalog) Table(name []sources.Identifier) *sources.Table {
	if len(name) < 2 {
		return nil
	}
	return c[strings.ToLower(name[len(name)-2].Text+"."+name[len(name)-1].Text)]
}

func (tables dbtTables) in(dialect sources.Dialect) dbtCatalog {
	var structure sources.Structure
	for name, columns := range tables {
		var table sources.Table
		table.Namespace, table.Name, _ = strings.Cut(name, ".")
		for _, column := range columns {
			table.Fields = append(table.Fields, sources.Field{Name: lex.Folding(dialect.Traits()).Fold(column)})
		}
		structure.Tables = append(structure.Tables, table)
	}
	catalog := dbtCatalog{}
	for i, table := range structure.Tables {
		catalog[table.Namespace+"."+table.Name] = &structure.Tables[i]
	}
	return catalog
}

// dbtFlows lists a model's columns and flows in lower case.
func dbtFlows(analysis sqlflow.Analysis) []string {
	var flows []string
	for _, flow := range analysis.Flows {
		text := strings.ToLower(flow.From.Name[len(flow.From.Name)-1].Text + "." + flow.FromField + " > " + flow.ToField)
		if !flow.Direct {
			text += " (indirect)"
		}
		flows = append(flows, text)
	}
	slices.Sort(flows)
	return append(flows, strings.ToLower(strings.Join(analysis.Columns, " ")), analysis.Problem)
}

// PostgreSQL's own grammar is the reference for the flows, and the server's catalog for the columns.
func TestDbtModelsReadAlikeInBothGrammars(t *testing.T) {
	models, tables := readDbtProjects(t)
	catalog := tables.in(sources.PostgreSQL)
	for _, model := range models {
		want := sqlflow.Parse(sources.PostgreSQL, model.sql).Resolve(catalog)
		if strings.HasSuffix(model.name, "field_history_pivot") {
			model.columns = nil // It was compiled without the rows that give it its columns.
		}
		if want.Problem != "" || model.columns != nil && !slices.Equal(want.Columns, model.columns) {
			t.Errorf("%s has the columns %v, want %v; %s", model.name, want.Columns, model.columns, want.Problem)
		}
		got := sqlflow.Parse("", model.sql).Resolve(catalog)
		if diff := gocmp.Diff(dbtFlows(want), dbtFlows(got)); diff != "" {
			t.Errorf("%s: %s", model.name, diff)
		}
	}
}

// Each model, as sqlglot writes it for each dialect, must have the flows of the original.
func BenchmarkDbtModelsAgainstSqlglot(b *testing.B) {
	models, tables := readDbtProjects(b)
	names := []string{"snowflake", "bigquery", "spark", "databricks", "trino", "redshift", "hive", "athena", "duckdb"}
	var originals []string
	for _, model := range models {
		originals = append(originals, model.sql)
	}
	schema := map[string]map[string]map[string]string{}
	for name, columns := range tables {
		namespace, table, _ := strings.Cut(name, ".")
		if schema[namespace] == nil {
			schema[namespace] = map[string]map[string]string{}
		}
		schema[namespace][table] = map[string]string{}
		for _, column := range columns {
			schema[namespace][table][column] = "unknown"
		}
	}
	var peer struct {
		Texts   map[string][]string
		Seconds float64
	}
	askSqlglot(b, "transpile.py", map[string]any{"dialects": names, "models": originals, "schema": schema}, &peer)

	exact, original := 0, tables.in(sources.PostgreSQL)
	for _, name := range names {
		dialect, _ := sources.AnyDialectOf(name)
		catalog := tables.in(dialect)
		for i, sql := range peer.Texts[name] {
			want := dbtFlows(sqlflow.Parse(sources.PostgreSQL, originals[i]).Resolve(original))
			if diff := gocmp.Diff(want, dbtFlows(sqlflow.Parse(dialect, sql).Resolve(catalog))); diff != "" {
				b.Errorf("%s in %s: %s", models[i].name, name, diff)
			} else {
				exact++
			}
		}
	}
	timed := dialects[names[0]]
	catalog := tables.in(timed)
	start := cpuTime(b)
	for b.Loop() {
		for _, sql := range peer.Texts[names[0]] {
			sqlflow.Parse(timed, sql).Resolve(catalog)
		}
	}
	b.ReportMetric(float64(len(names)*len(models)), "statements")
	b.ReportMetric(float64(exact), "exact")
	b.ReportMetric(peer.Seconds/((cpuTime(b)-start).Seconds()/float64(b.N)), "×-sqlglot")
}
