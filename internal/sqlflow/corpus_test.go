package sqlflow_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/bigquery"
	"github.com/schemagate/schemagate/sources/redshift"
	"github.com/schemagate/schemagate/sources/snowflake"
	"github.com/schemagate/schemagate/sources/spark"
	"github.com/schemagate/schemagate/sources/trino"
)

func TestMain(m *testing.M) { testserver.Main(m) }

// shop is the schema that the corpus runs against. Any other table is unknown.
var shop = map[string][]string{
	"customers": {"id", "name", "email", "region_id"},
	"orders":    {"id", "customer_id", "amount", "status", "placed"},
	"items":     {"order_id", "product_id", "qty", "price"},
	"products":  {"id", "title", "tags", "attrs"},
	"regions":   {"region_id", "label", "parent_id"},
	"report":    {"k", "v", "n"},
}

var dialects = map[string]sources.Dialect{
	"postgres": sources.PostgreSQL, "mysql": sources.MySQL, "tsql": sources.SQLServer, "sqlite": sources.SQLite, "oracle": sources.Oracle, "ordinary": "",
	"snowflake": snowflake.Dialect, "bigquery": bigquery.Dialect, "spark": spark.Dialect, "trino": trino.Dialect, "redshift": redshift.Dialect,
}

func shopIn(dialect sources.Dialect) sqlflow.Catalog {
	config := sources.Config{Dialect: dialect, Database: "shop", User: "app"}
	if dialect == "" {
		config.Dialect = sources.PostgreSQL
	}
	structure := sources.Structure{Rules: sources.DefaultRules(config)}
	if structure.Rules.DefaultNamespace == "" && config.Dialect.Traits().Depth == 3 {
		structure.Rules.DefaultNamespace = "app"
	}
	for name, columns := range shop {
		table := sources.Table{TableID: sources.TableID{Namespace: structure.Rules.DefaultNamespace, Name: structure.Rules.Tables.Fold(name)}}
		for _, column := range columns {
			table.Fields = append(table.Fields, sources.Field{Name: structure.Rules.Fields.Fold(column)})
		}
		structure.Tables = append(structure.Tables, table)
	}
	return sqlflow.InSnapshot(sources.NewSnapshot(structure, time.Time{}))
}

// example is one entry of testdata/corpus, whose README gives the notation.
type example struct {
	file, name, sql string
	dialect         sources.Dialect
	want            []string
	// peerNote says why sqlglot's answer differs.
	peerNote string
}

func readCorpus(t testing.TB) []example {
	t.Helper()
	paths, err := filepath.Glob("testdata/corpus/*.txt")
	testserver.Must(t, err)
	var examples []example
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testserver.Must(t, err)
		file := strings.TrimSuffix(filepath.Base(path), ".txt")
		for _, entry := range strings.Split("\n"+string(content), "\n## ")[1:] {
			e := example{file: file, dialect: dialects[strings.TrimSuffix(file, "-templates")]}
			e.name, entry, _ = strings.Cut(entry, "\n")
			entry, e.peerNote, _ = strings.Cut(entry, "\nsqlglot: ")
			e.sql, entry, _ = strings.Cut(entry, "\n=> ")
			for fact := range strings.SplitSeq(strings.TrimSpace(entry), " | ") {
				subject, list, _ := strings.Cut(fact, ": ")
				for _, item := range strings.Fields(list) {
					e.want = append(e.want, subject+": "+item)
				}
				if list == "" {
					e.want = append(e.want, subject)
				}
			}
			slices.Sort(e.want)
			examples = append(examples, e)
		}
	}
	return examples
}

func (e example) parse() *sqlflow.Script {
	if strings.HasSuffix(e.file, "-templates") {
		return sqlflow.ParseTemplate(e.dialect, e.sql)
	}
	return sqlflow.Parse(e.dialect, e.sql)
}

// facts writes an analysis in the corpus's notation.
func facts(analysis sqlflow.Analysis) []string {
	var facts []string
	from, to := map[*sqlflow.TableRef]bool{}, map[*sqlflow.TableRef]bool{}
	mark := func(is bool, text string) string {
		if is {
			return text
		}
		return ""
	}
	for _, flow := range analysis.Flows {
		from[flow.From], to[flow.To] = true, true
		subject := flow.ToField + mark(flow.ToField == "", "()")
		if flow.To != nil {
			subject = flow.To.String() + mark(flow.ToField != "", ".") + subject
		}
		facts = append(facts, subject+": "+mark(!flow.Direct && flow.ToField != "", "~")+flow.From.String()+"."+flow.FromField+mark(flow.Star, "*")+mark(flow.Guessed, "?"))
	}
	for _, read := range analysis.Reads {
		if !read.Certain {
			facts = append(facts, "uncertain: "+read.String())
		} else if !from[read.TableRef] {
			facts = append(facts, "reads: "+read.String())
		}
	}
	for _, write := range analysis.Writes {
		if !to[write.TableRef] {
			facts = append(facts, "writes: "+write.String())
		}
	}
	if analysis.Problem != "" {
		facts = append(facts, "problem")
	}
	if facts == nil {
		return []string{"nothing"}
	}
	slices.Sort(facts)
	return facts
}

// stored is the script after a trip through its JSON, which must not change on a second trip.
func stored(t testing.TB, script *sqlflow.Script) (*sqlflow.Script, string) {
	t.Helper()
	data, err := json.Marshal(script)
	testserver.Must(t, err)
	loaded := new(sqlflow.Script)
	testserver.Must(t, json.Unmarshal(data, loaded))
	again, err := json.Marshal(loaded)
	testserver.Must(t, err)
	if string(again) != string(data) {
		t.Fatalf("JSON changed from %s to %s", data, again)
	}
	return loaded, string(data)
}

func TestCorpus(t *testing.T) {
	for _, e := range readCorpus(t) {
		t.Run(e.file+"/"+e.name, func(t *testing.T) {
			script := e.parse()
			analysis := script.Resolve(shopIn(e.dialect))
			got := facts(analysis)
			if !slices.Equal(e.want, got) {
				t.Errorf("%s\nwant %q\n got %q\nproblem: %s", e.sql, e.want, got, analysis.Problem)
			}
			loaded, data := stored(t, script)
			if diff := cmp.Diff(got, facts(loaded.Resolve(shopIn(e.dialect)))); diff != "" {
				t.Errorf("after storing: %s", diff)
			}
			// The corpus spells its literals and comments so.
			for _, literal := range []string{"secret", "4242"} {
				if strings.Contains(strings.ToLower(data+analysis.Problem), literal) {
					t.Errorf("a literal is kept: %s %s", data, analysis.Problem)
				}
			}
		})
	}
}
