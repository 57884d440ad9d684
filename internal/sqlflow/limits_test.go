package sqlflow_test

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func nested(opener, core, closer string, depth int) string {
	return strings.Repeat(opener, depth) + core + strings.Repeat(closer, depth)
}

func chain(length int, link func(i int) string) string {
	var sql strings.Builder
	for i := 1; i <= length; i++ {
		sql.WriteString(link(i))
	}
	return sql.String()
}

// Without its limit, each of these would overflow the stack or run for years.
func TestLimits(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	all := []sources.Dialect{sources.PostgreSQL, sources.MySQL, sources.SQLServer, sources.SQLite, ""}
	selecting := func(expr string) string { return "select " + expr + " from orders" }
	for _, c := range []struct {
		dialects     []sources.Dialect
		sql, problem string
	}{
		{all, selecting(nested("(", "id", ")", 40_000)), "nests more than"},
		{all, selecting(nested("case when 1=1 then ", "id", " end", 5_000)), "nests more than"},
		{all, selecting(nested("-+", "id", "", 40_000)), "chains more than"},
		{all, selecting(nested("not ", "id", "", 40_000)), "chains more than"},
		{all, selecting("id") + strings.Repeat(" union select 1", 20_000), "chains more than"},
		{all, selecting("1") + strings.Repeat(", orders", 2_000), "chains more than"},
		{all[:3], selecting(nested("((select ", "id", ")+1)", 60)), "too long to parse"},
		{all[:1], selecting(nested("substring(", "id", ", 1)", 60)), "too long to parse"},
		{all[:1], selecting(nested("json_object(", "id", ", 1)", 60)), "too long to parse"},
		{all[1:2], selecting(nested("id + interval ", "id", "", 60)), "too long to parse"},
		{all[1:2], selecting(nested("json_value(", "id id", ")", 60)), "too long to parse"},
		{all[:1], selecting("id") + " where id in (" + strings.Repeat("1,", 60_000) + "1)", "more than 100000 tokens"},
		{all[:1], selecting("id") + strings.Repeat(" ", sqlflow.MaxSize), "longer than"},
		{all[:1], selecting("id") + strings.Repeat(";commit", 10_000), "only the first 10000"},
	} {
		for _, dialect := range c.dialects {
			analysis := sqlflow.Parse(dialect, c.sql).Resolve(shopIn(dialect))
			if got := facts(analysis); !strings.Contains(analysis.Problem, c.problem) || !slices.Contains(got, "uncertain: orders") {
				t.Errorf("%s %.50s: want %q, got %q, %q", dialect, c.sql, c.problem, analysis.Problem, got)
			}
		}
	}
}

func TestLargeStatementsWithinTheLimits(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	for _, sql := range []string{
		"select " + nested("(", "id", ")", 190) + " as id from orders",
		"select id" + strings.Repeat(" + 1", 4_900) + " as id from orders",
		"select id from " + nested("(select id from ", "orders", ") t", 190),
		"select id from orders" + strings.Repeat(" union all select id from orders", 2_000),
		"select o.id from orders o" + chain(800, func(i int) string { return fmt.Sprintf(" cross join orders o%d", i) }),
		// Each CTE doubles the paths to the table.
		"with c0 as (select id from orders)" + chain(200, func(i int) string {
			return fmt.Sprintf(", c%d as (select a.id + b.id as id from c%d a, c%[2]d b)", i, i-1)
		}) + " select id from c200",
	} {
		for _, dialect := range []sources.Dialect{sources.PostgreSQL, sources.MySQL, sources.SQLServer, ""} {
			script, _ := stored(t, sqlflow.Parse(dialect, sql))
			sourcetest.Equal(t, fmt.Sprintf("%s %.50s", dialect, sql), facts(script.Resolve(shopIn(dialect))), []string{"id: orders.id"})
		}
	}
}

// The text is flat, and the model would be deep or large.
func TestWarehouseSyntaxIsBounded(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	for name, c := range map[string]struct{ dialect, sql string }{
		"pipes":      {"bigquery", "from orders" + strings.Repeat(" |> select id", 2_000)},
		"unpivots":   {"snowflake", "select * from orders" + strings.Repeat(" unpivot (id for k in (id))", 5_000)},
		"lambdas":    {"spark", "select " + nested("f(x -> ", "id", ")", 150) + " from orders"},
		"intervals":  {"bigquery", "select " + nested("interval 1 + ", "id", " day", 2_000) + " from orders"},
		"types":      {"bigquery", "select cast(id as " + nested("struct<a ", "int64", ">", 2_000) + ") from orders"},
		"branches":   {"bigquery", strings.Repeat("else ", 50_000) + "select id from orders"},
		"pivot":      {"spark", "select * from orders pivot (" + strings.Repeat("sum(id), ", 3_000) + "sum(id) for status in (" + strings.Repeat("1, ", 9_000) + "1))"},
		"insert all": {"snowflake", "insert all " + strings.Repeat("into t ", 9_000) + "select " + strings.Repeat("id, ", 9_000) + "id from orders"},
	} {
		script, _ := stored(t, sqlflow.Parse(dialects[c.dialect], c.sql))
		got := facts(script.Resolve(shopIn(dialects[c.dialect])))
		if !slices.ContainsFunc(got, func(fact string) bool { return strings.EqualFold(fact, "uncertain: orders") }) {
			t.Errorf("%s: got %.200q", name, got)
		}
	}
}

func TestResolvingIsBounded(t *testing.T) {
	recursive := "select id from orders"
	for range 40 {
		recursive = "with recursive r as (select id from (" + recursive + ") t union select id from r) select id from r"
	}
	for name, sql := range map[string]string{
		"stars that double": "with c0 as (select * from orders)" + chain(100, func(i int) string {
			return fmt.Sprintf(", c%d as (select * from c%d a, c%[2]d b)", i, i-1)
		}) + " select * from c100",
		"nested recursion": recursive,
	} {
		analysis := sqlflow.Parse(sources.PostgreSQL, sql+"; insert into report select 1 from items").Resolve(shopIn(sources.PostgreSQL))
		sourcetest.Equal(t, name, analysis.Problem, "the SQL is too large to follow every column")
		for _, want := range []string{"uncertain: orders", "uncertain: items", "writes: report"} {
			if !slices.Contains(facts(analysis), want) {
				t.Errorf("%s: no %q", name, want)
			}
		}
	}
}

func TestColumnsThatAllFlowIntoEachOtherAreReadButNotPaired(t *testing.T) {
	const width = 440
	sql := "insert into o with c as (select a0" + chain(width-1, func(i int) string { return fmt.Sprint("+a", i) }) +
		" as s from i) select s b0" + chain(width-1, func(i int) string { return fmt.Sprint(", s b", i) }) + " from c"
	analysis := sqlflow.Parse(sources.PostgreSQL, sql).Resolve(nil)
	sourcetest.Equal(t, "flows", len(analysis.Flows), width)
	sourcetest.Equal(t, "fields written", len(analysis.Writes[0].Fields), width)
	if !analysis.Reads[0].Certain || !strings.Contains(analysis.Problem, "pairs of columns") {
		t.Errorf("got %+v, %q", analysis.Reads, analysis.Problem)
	}
}

func TestWorkThatIsRefusedLeavesTheTables(t *testing.T) {
	asked := 0
	script := sqlflow.Parse(sources.PostgreSQL, "insert into report select id from orders")
	analysis := script.ResolveWithin(shopIn(sources.PostgreSQL), func(int) bool { asked++; return false })
	sourcetest.Equal(t, "times asked", asked, 1)
	sourcetest.Equal(t, "facts", facts(analysis), []string{"problem", "uncertain: orders", "writes: report"})
}

func TestTemplateWithMoreBranchesThanVariants(t *testing.T) {
	sql := "select id from {% if a %}t0" + chain(50, func(i int) string { return fmt.Sprintf("{%% elif a %%}t%d", i) }) + "{% endif %}"
	analysis := sqlflow.ParseTemplate(sources.PostgreSQL, sql).Resolve(nil)
	if len(analysis.Reads) != 51 || analysis.Reads[0].Certain || analysis.Problem == "" {
		t.Errorf("got %q", facts(analysis))
	}
}

func FuzzParse(f *testing.F) {
	names := []string{"postgres", "mysql", "tsql", "sqlite", "oracle", "ordinary", "snowflake", "bigquery", "spark", "trino", "redshift"}
	for _, e := range readCorpus(f) {
		f.Add(uint8(slices.Index(names, strings.TrimSuffix(e.file, "-templates"))), e.sql)
	}
	catalogs := map[sources.Dialect]sqlflow.Catalog{}
	for _, dialect := range dialects {
		catalogs[dialect] = shopIn(dialect)
	}
	f.Fuzz(func(t *testing.T, pick uint8, sql string) {
		dialect := dialects[names[int(pick)%len(names)]]
		for _, script := range []*sqlflow.Script{sqlflow.Parse(dialect, sql), sqlflow.ParseTemplate(dialect, sql)} {
			analysis := script.Resolve(catalogs[dialect])
			loaded, _ := stored(t, script)
			sourcetest.Equal(t, "after storing", facts(loaded.Resolve(catalogs[dialect])), facts(analysis))
			for _, flow := range analysis.Flows {
				if flow.FromField == "" || !slices.ContainsFunc(analysis.Reads, func(read sqlflow.Read) bool { return read.TableRef == flow.From }) {
					t.Errorf("a flow from nothing that is read: %+v", flow)
				}
			}
			if analysis.Problem == "" && slices.ContainsFunc(analysis.Reads, func(read sqlflow.Read) bool { return !read.Certain }) {
				t.Error("uncertain without a problem")
			}
		}
	})
}
