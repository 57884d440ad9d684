package lineage_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "github.com/schemagate/schemagate/internal/engines" // the warehouses' dialects
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

var jsonBlock = regexp.MustCompile("(?s)```json\n(.*?)```")

// caseEvents are those of a file in testdata/cases, moved to the fixture's database, and then changed by pairs of texts.
func caseEvents(t *testing.T, name string, replacements ...string) (events []object) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "cases", "event-"+name+".md"))
	must(t, err)
	moved := strings.NewReplacer("postgres://127.0.0.1:5432", shopNamespace, `"name":"db.`, `"name":"shop.`).Replace(string(text))
	for _, block := range jsonBlock.FindAllStringSubmatch(strings.NewReplacer(replacements...).Replace(moved), -1) {
		var event object
		must(t, json.Unmarshal([]byte(block[1]), &event))
		events = append(events, event)
	}
	return events
}

// values lists "table.field>field" for each value that flows into a dataset, by the last part of the table's name.
func (f *fixture) values(output object) (flows []string) {
	f.t.Helper()
	g := f.graph()
	for _, field := range g.Dataset(output["namespace"].(string), output["name"].(string)).FieldAssets() {
		for _, edge := range walk.From(g, field, lineage.Upstream, 1).Edges {
			if edge.Kind == lineage.Direct {
				parts := strings.Split(title(edge.From), ".")
				flows = append(flows, strings.Join(parts[len(parts)-2:], ".")+">"+field.Name)
			}
		}
	}
	return flows
}

func (f *fixture) fieldNames(of object) (names []string) {
	f.t.Helper()
	for _, field := range f.graph().Dataset(of["namespace"].(string), of["name"].(string)).Fields {
		names = append(names, field.Name)
	}
	return names
}

func facetFields(parent any, prefix string) (names []string) {
	fields, _ := parent.(map[string]any)["fields"].([]any)
	for _, field := range fields {
		name := prefix + field.(map[string]any)["name"].(string)
		names = append(append(names, name), facetFields(field, name+".")...)
	}
	return names
}

// The answers are model-labelled: none of these engines was at hand.
func TestCasesOfSQLBetweenSkeletons(t *testing.T) {
	base := onSQLite(t)
	for name, answers := range map[string][]string{
		"bigquery-names":      {"ord.id>a ord.qty>b"},
		"bigquery-unnest":     {"ord.id>a ord.lines>b"},
		"phantom-columns":     {"ORD.PLACED>A ORD.SHIPPED>A ORD.PLACED>B", "ord.id>a ord.placed>b", "ord.id>a ord.addr>b", "ord.id>a ord.tags>b"},
		"schema-facet-unused": {"ORD.QTY>A ORD.PRICE>B", "TWO.X>A TWO.Y>B", "ORD.QTY>A TWO.Y>B"},
		"tsql-merge-hint":     {"ord.id>a ord.qty>b"},
		"warehouse-syntax": {
			"ORD.ID>A ORD.QTY>B", "ORD.ID>A ORD.DOC>B", "ORD.QTY>B ORD.PRICE>B", "ORD.QTY>A ORD.PRICE>B ORD.ID>B",
			"t3.a>a t3.b>b", "ord.id>a ord.qty>b", "ord.id>a ord.tags>b", "ORD.ID>A ORD.QTY>B",
		},
	} {
		events := caseEvents(t, name)
		if len(events) != len(answers) {
			t.Fatalf("%s has %d events", name, len(events))
		}
		for i, event := range events {
			t.Run(fmt.Sprint(name, "-", i+1), func(t *testing.T) {
				f := base.forTenant(fmt.Sprint(name, "-", i))
				f.t = t
				f.send(event)
				outputs := event["outputs"].([]any)
				same(t, f.values(outputs[0].(map[string]any)), strings.Fields(answers[i]))
				for _, sent := range append(event["inputs"].([]any), outputs...) {
					sent := sent.(map[string]any)
					same(t, f.fieldNames(sent), facetFields(sent["facets"].(map[string]any)["schema"], ""))
				}
				if got := len(f.graph().Assets()); got != len(event["inputs"].([]any))+2 {
					t.Errorf("the assets are %q", titles(f.graph().Assets()))
				}
			})
		}
	}
}

func TestCasesBesideAPulledDatabase(t *testing.T) {
	base, tenants := onSQLite(t), 0
	sent := func(name string, replacements ...string) *fixture {
		tenants++
		f := base.forTenant(fmt.Sprint("case-", tenants))
		f.shop(table("ord", "id", "qty", "price"), table("rep", "a", "b"))
		f.send(caseEvents(t, name, replacements...)...)
		return f
	}

	f := sent("lineage-without-database")
	same(t, f.values(pg("rep")), []string{"ord.qty>a"})
	f.wantBroken(drop("ord", "qty"), "1 j", "2 rep")
	f.wantBroken(drop("ord", "price"))

	sent("subquery-as-name").wantBroken(drop("ord", "qty"), "1 j", "2 o1")

	for _, spelling := range []string{"dw.raw.ord", `\"DW\".\"RAW\".\"ORD\"`, `dw.Raw.\"ORD\"`} {
		found := sent("snowflake-table-case", "dw.raw.ord", spelling).impact(drop("ord", "qty"))
		same(t, broken(found), []string{"1 load", "2 DW.RAW.ORD", "3 report", "4 DW.MART.R"})
		wantGaps(t, found)
	}
}
