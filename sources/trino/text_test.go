package trino

import (
	"strings"
	"testing"

	"github.com/schemagate/schemagate/sources/lex"
)

func TestATypeIsSpelledOneWay(t *testing.T) {
	const want = `row(city varchar(9), "Zip Code" decimal(5,0), at timestamp(6) with time zone, time time(3), geo array(row("a row" map(varchar, row(double, interval day to second)))))`
	for _, written := range []string{
		want,
		`row(city varchar(9), Zip Code decimal(5,0), at timestamp(6) with time zone, time time(3), geo array(row(a row map(varchar, row(double, interval day to second)))))`,
		`row("city" varchar(9), "Zip Code" decimal(5,0), "at" timestamp(6) with time zone, "time" time(3), "geo" array(row("a row" map(varchar, row(double, interval day to second)))))`,
	} {
		if got := (canonicalTypes{}).of(written); got != want {
			t.Errorf("%s\ngives %s", written, got)
		}
	}
	for _, kept := range []string{"", "bigint", "qdigest(bigint)", `row("a""b, (c" real)`, "row(", "row()", `row("a`, "row(a)b integer)", strings.Repeat("array(", 100_000)} {
		if got := (canonicalTypes{}).of(kept); got != kept {
			t.Errorf("%.40s gives %.40s", kept, got)
		}
	}
}

func TestReferencesAreTheTablesThatAQueryNames(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT a, b FROM t x, s."U" y, c.s.v WHERE a IN (SELECT a FROM w) ORDER BY a, b`:                          "t s.u c.s.v w",
		`SELECT * FROM ((a LEFT JOIN b ON (a.x IS DISTINCT FROM y)) CROSS JOIN UNNEST(p, q) WITH ORDINALITY u), c`: "a b c",
		`SELECT EXTRACT(DAY FROM d), TRIM(BOTH FROM e), f IS DISTINCT FROM g FROM t GROUP BY d, e`:                 "t",
		`WITH t AS (SELECT * FROM t), u (a) AS (SELECT * FROM t, v) SELECT * FROM u, t`:                            "t v",
		`SELECT * FROM (WITH q AS (SELECT 1), r AS (TABLE q) SELECT * FROM r) x, q`:                                "q",
		`WITH RECURSIVE r (n) AS (SELECT n FROM seed UNION ALL SELECT n FROM r) SELECT * FROM r`:                   "seed",
		`SELECT * FROM (VALUES a, b) v (c, d), LATERAL (SELECT e, f FROM t) l, u WINDOW w AS (), x AS ()`:          "t u",
		`SELECT * FROM TABLE(exclude_columns(input => TABLE(t), columns => DESCRIPTOR(a, b))), u`:                  "t u",
		`SELECT * FROM t JOIN u ON ARRAY[a, b][1] UNION TABLE v`:                                                   "t u v",
		`) FROM , JOIN ( WITH a ( AS`: "",
	} {
		var names []string
		for _, r := range referencesIn(lex.All(Dialect.Traits(), sql)) {
			names = append(names, strings.Join(r.parts, "."))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s\ngives %q, want %q", sql, got, want)
		}
	}
}
