package sqlflow_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

var guesses = []sources.Dialect{
	"", sources.PostgreSQL, sources.MySQL, sources.SQLServer, sources.Oracle, sources.SQLite,
	dialects["snowflake"], dialects["bigquery"], dialects["spark"], dialects["trino"], dialects["redshift"],
}

// foreign has, for some engines without a parser here, their comments and their strings.
var foreign = map[string]struct{ comments, strings []string }{
	"Snowflake": {
		[]string{"// copied from secret\n", "//secret\n", "// don't join secret\n", "// old; select * from secret;\n", "-- it's from secret\n", "/* a/*.csv from secret */"},
		[]string{`'it\'s from secret'`, `'the users\' from secret'`, `'a\\'`, `'; select \'x\' from secret; '`, "$$it's from secret$$", "'two\nlines from secret'", `'http://from secret'`, `''''`},
	},
	"BigQuery": {
		[]string{"# copied from secret\n", "#secret\n", "#---- from secret\n", "# don't; delete from secret\n", `# "from secret` + "\n"},
		[]string{`'it\'s from secret'`, `"secret"`, `"say \"from secret\""`, `"it's from secret"`, `'''it's from secret'''`, "'''a 'b'\nfrom secret 'c' '''", `"""a "from secret" b"""`, `r'\d from secret'`, `'#1 from secret'`, `"` + strings.Repeat("secret ", 20) + `"`, `date "4242-01-01"`},
	},
	"DuckDB": {
		[]string{"/* a /* b */ from secret */", "--from secret\n", "/*! from secret */"},
		[]string{`'C:\'`, "'from secret'", `e'it\'s from secret'`, "$x$ $$ from secret $x$", "4 // 2 || 'two\nlines from secret'"},
	},
	"Oracle": {[]string{"-- from secret\n"}, []string{"q'[it's from secret]'", `'\'`, "' from secret '"}},
}

// checkConcealed wants no literal stored, and either the whole answer or a problem and nothing certain.
func checkConcealed(t *testing.T, script *sqlflow.Script, dialect sources.Dialect, sql string) {
	t.Helper()
	analysis := script.Resolve(shopIn(dialect))
	_, data := stored(t, script)
	if lower := strings.ToLower(data + analysis.Problem); strings.Contains(lower, "secret") || strings.Contains(lower, "4242") {
		t.Fatalf("as %q, %s\nis stored as %s", dialect, sql, data)
	}
	got := strings.ToLower(strings.Join(facts(analysis), " | "))
	if analysis.Problem == "" && got != "(): orders.status | amount: orders.amount | id: orders.id" ||
		analysis.Problem != "" && slices.ContainsFunc(analysis.Reads, func(read sqlflow.Read) bool { return read.Certain }) {
		t.Fatalf("as %q, %s\ngives %s (%s)", dialect, sql, got, analysis.Problem)
	}
}

func TestNoDialectsCommentOrStringIsStored(t *testing.T) {
	for name, engine := range foreign {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 150 {
				var sql string
				for _, part := range strings.Fields("select id , S as x , amount from orders where status = S") {
					// After FROM, #word is a temporary table where SQL Server is the guess.
					if comment := engine.comments[random.IntN(len(engine.comments))]; random.IntN(6) == 0 && comment+part != "#secret\norders" {
						sql += comment
					}
					if part == "S" {
						part = engine.strings[random.IntN(len(engine.strings))]
					}
					sql += part + " "
				}
				for _, guess := range guesses {
					checkConcealed(t, sqlflow.ParseGuessed(guess, sql), guess, sql)
				}
				checkConcealed(t, sqlflow.Parse("", sql), "", sql)
				checkConcealed(t, sqlflow.ParseTemplate("", sql), "", sql)
			}
		})
	}
}

func TestADialectThatWasNamedWrongly(t *testing.T) {
	for _, sql := range []string{
		"select id, amount // taken from secret\nfrom orders where status = 1",
		"# taken from secret; drop table secret\nselect id, amount from orders where status = 1",
		`select id, amount from orders where status = 'it\'s from secret'`,
		`select id, amount from orders where status = 'cut short: it\'s from secret`,
	} {
		for _, dialect := range guesses {
			checkConcealed(t, sqlflow.Parse(dialect, sql), dialect, sql)
		}
	}
	script := sqlflow.ParseTemplate("", "{% macro m() %} // from secret\n{% endmacro %} select id from orders")
	checkConcealed(t, script, "", "a macro")
}

func TestStringsWhereAScanExpectsATable(t *testing.T) {
	for _, sql := range []string{
		`copy into orders from "s3://bucket/secret"`, `load data into orders from "secret"`, `select transform(id) using "secret" from orders`,
		`select id from orders, "secret" qualify 1 1`, `select "secret".upper() from orders qualify 1 1`, `select extract(day from "secret"), "secret" from orders`,
	} {
		if _, data := stored(t, sqlflow.Parse("", sql)); strings.Contains(data, "secret") || !strings.Contains(data, "orders") {
			t.Errorf("%s is stored as %s", sql, data)
		}
	}
}

func TestARightGuessLosesNothing(t *testing.T) {
	for dialect, texts := range map[sources.Dialect][]string{
		sources.PostgreSQL: {
			`select attrs #>> '{a}' as a, attrs #- array['b'] as b from products where title like 'x\_%' escape '\' -- it's`,
			`select replace(name, '\', '/') as a, replace(email, '\', '') as b, '''' || id || '''' as c, 'http://x#y' as d from customers`,
			`select "Amount" from "Orders" /* in/*.csv */ */`, "\\set x 1\nselect $1, $a$'$a$, e'\\'' from orders",
		},
		sources.MySQL:     {"# it's\nselect `a#b`, \"x\\\"\" from orders where status = 'it\\'s'", "delimiter //\nselect id from orders//\nselect qty from items//"},
		sources.SQLServer: {`select id, [it's #1] into #t from orders where status = 'C:\'; insert into report (k) select #t.id from items, #t`},
		sources.Oracle:    {"select part#, q'[it's]' from orders"},
	} {
		for _, sql := range texts {
			sourcetest.Equal(t, sql, facts(sqlflow.ParseGuessed(dialect, sql).Resolve(nil)), facts(sqlflow.Parse(dialect, sql).Resolve(nil)))
		}
	}
	for _, e := range readCorpus(t) {
		// MySQL's versioned comments are plain comments elsewhere, and SQL in a string is concealed with the string.
		if strings.HasPrefix(e.sql, "execute immediate") || strings.HasPrefix(e.sql, "unload") {
			continue
		}
		if strings.HasSuffix(e.file, "-templates") || slices.Contains(e.want, "problem") || strings.Contains(e.sql, "/*!") {
			continue
		}
		if analysis := sqlflow.ParseGuessed(e.dialect, e.sql).Resolve(shopIn(e.dialect)); !slices.Equal(facts(analysis), e.want) {
			t.Errorf("%s gives %q (%s)", e.sql, facts(analysis), analysis.Problem)
		}
	}
}

func FuzzParseGuessed(f *testing.F) {
	for _, engine := range foreign {
		f.Add(uint8(len(engine.strings)), "select "+strings.Join(engine.strings, ", ")+strings.Join(engine.comments, " from [t] "))
	}
	f.Fuzz(func(t *testing.T, guess uint8, sql string) {
		script, _ := stored(t, sqlflow.ParseGuessed(guesses[int(guess)%len(guesses)], sql))
		script.Resolve(nil)
	})
}

// BenchmarkConceal gives a text on which every habit is at stake, and a plain one of the same size.
func BenchmarkConceal(b *testing.B) {
	for name, unit := range map[string]string{"ambiguous": `a#b//[c-] '''\'/*/**/` + "\n", "plain": "select a, b from c d ;\n"} {
		sql := strings.Repeat(unit, sqlflow.MaxSize/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sqlflow.ParseGuessed(sources.SQLServer, sql)
			}
		})
	}
}

func TestAnOptionCalledDelimiterIsNotMySQLsCommand(t *testing.T) {
	const sql = "create table t using csv options (\n  delimiter ','\n) // copied from secret\nas select id from orders"
	if _, data := stored(t, sqlflow.ParseGuessed(sources.MySQL, sql)); strings.Contains(data, "secret") || !strings.Contains(data, "orders") {
		t.Fatalf("it is stored as %s", data)
	}
}

func TestAPathInSparksSQLIsNotKeptWhereHiveIsGuessed(t *testing.T) {
	for _, sql := range []string{"select id from delta.`/mnt/secret`", "select id from delta.`/mnt/secret` what is this"} {
		if _, data := stored(t, sqlflow.ParseGuessed("HIVE", sql)); strings.Contains(data, "secret") {
			t.Errorf("%s is stored as %s", sql, data)
		}
	}
}
