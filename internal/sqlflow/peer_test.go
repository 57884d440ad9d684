package sqlflow_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// peerExamples picks what sqlglot's lineage can answer: one query, perhaps under an INSERT or CREATE,
// that the corpus expects to resolve in full. The warehouses' dialects are compared on dbt's models.
func peerExamples(t testing.TB) (examples []example) {
	for _, e := range readCorpus(t) {
		sql := strings.ToLower(strings.TrimSuffix(e.sql, ";"))
		has := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(sql, word) })
		}
		if e.dialect.Traits().Family != syntax.Standard && !strings.HasSuffix(e.file, "-templates") && !slices.Contains(e.want, "problem") && !strings.HasPrefix(e.name, "digest") &&
			has("select") && !has(";", "\ngo", "update ", "delete ", "merge ", "report set ", "create temp", ") values (") {
			examples = append(examples, e)
		}
	}
	return examples
}

// valueSources gives, for each column that a statement's query yields, the fields that it depends on.
func valueSources(analysis sqlflow.Analysis) [][]string {
	names := analysis.Columns
	if names == nil {
		names = analysis.Writes[0].Fields
	}
	columns := make([][]string, len(names))
	for _, flow := range analysis.Flows {
		if i := slices.Index(names, flow.ToField); i >= 0 {
			columns[i] = append(columns[i], strings.ToLower(flow.From.Name[len(flow.From.Name)-1].Text+"."+flow.FromField))
			slices.Sort(columns[i])
		}
	}
	return columns
}

// cpuTime is used by both sides, so that a busy machine favours neither.
func cpuTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	testserver.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// askSqlglot runs one of the scripts in testdata.
func askSqlglot(b *testing.B, script string, request, answer any) {
	python := filepath.Join(testserver.CacheDir("sqlglot"), "bin", "python")
	if _, err := os.Stat(python); err != nil {
		b.Skipf("run: micromamba create -y -p %s -c conda-forge sqlglot", testserver.CacheDir("sqlglot"))
	}
	input, err := json.Marshal(request)
	testserver.Must(b, err)
	cmd := exec.CommandContext(b.Context(), python, "-B", filepath.Join("testdata", script))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	testserver.Must(b, err)
	testserver.Must(b, json.Unmarshal(output, answer))
}

func BenchmarkAgainstSqlglot(b *testing.B) {
	examples, catalogs := peerExamples(b), map[sources.Dialect]sqlflow.Catalog{}
	var asked []map[string]string
	for _, e := range examples {
		asked, catalogs[e.dialect] = append(asked, map[string]string{"sql": e.sql, "dialect": e.file}), shopIn(e.dialect)
	}
	var peer struct {
		Answers [][][]string
		Seconds float64
	}
	askSqlglot(b, "peer.py", map[string]any{"schema": shop, "examples": asked}, &peer)

	agreed := 0
	for i, e := range examples {
		ours := valueSources(e.parse().Resolve(catalogs[e.dialect]))
		same := peer.Answers[i] != nil && slices.EqualFunc(ours, peer.Answers[i], slices.Equal)
		if same {
			agreed++
		}
		if same != (e.peerNote == "") {
			b.Errorf("%s/%s: the note on sqlglot is missing or out of date\n%s\nours %v, sqlglot's %v", e.file, e.name, e.sql, ours, peer.Answers[i])
		}
	}
	b.ReportAllocs()
	start := cpuTime(b)
	for b.Loop() {
		for _, e := range examples {
			e.parse().Resolve(catalogs[e.dialect])
		}
	}
	seconds := (cpuTime(b) - start).Seconds() / float64(b.N)
	b.ReportMetric(float64(len(examples)), "statements")
	b.ReportMetric(100*float64(agreed)/float64(len(examples)), "%-agree")
	b.ReportMetric(float64(len(examples))/seconds, "statements/s")
	b.ReportMetric(peer.Seconds/seconds, "×-sqlglot")
}
