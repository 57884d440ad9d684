package postgres_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/dbcode/dbcodetest"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

var seed = flag.Uint64("seed", 1, "the first seed of TestRandomMigrations")

// tally counts migrations by what the server made of them.
type tally struct{ refused, cascading, breaking, retyping, harmless, falseAlarms int }

func TestRandomMigrations(t *testing.T) {
	schemas, migrations := uint64(1), 60
	if *long {
		schemas, migrations = 20, 100
	}
	var count tally
	for n := *seed; n < *seed+schemas; n++ {
		t.Log("seed", n)
		d := newDatabase(t, "create schema other; create table t0 (id serial primary key, a int, b text)").withChecker()
		g := &generator{Rand: rand.New(rand.NewPCG(n, 0))}
		before := read(t, d.Config)
		for i := range migrations {
			g.snapshot = before.Snapshot
			before = try(t, d, before, g.migration(i < 12 || len(before.Snapshot.Tables()) < 6), &count)
		}
	}
	t.Logf("%+v", count)
	if 50*count.falseAlarms > count.harmless || min(count.refused, count.breaking, count.harmless) == 0 {
		t.Errorf("too many harmless migrations fail, or a kind was never tried: %+v", count)
	}
}

// unmodelled are the refusals that the check does not know: of a view that reads itself and, from
// PostgreSQL 18 on, for an heir to drop its parent's NOT NULL.
var unmodelled = regexp.MustCompile(`infinite recursion|cannot drop inherited constraint "\w+_not_null`)

// try checks a migration, and then runs it. It leaves a database in which nothing fails.
func try(t *testing.T, d *database, before *reading, sql string, count *tally) (after *reading) {
	result := before.check(sql)
	wrong := func(format string, more ...any) {
		t.Errorf("%s\n%s%s\n ", fmt.Sprintf(format, more...), sql, strings.Join(told(result), "\n"))
	}
	err := d.run(sql)
	if (err != nil) != has(result, gate.Refused) && !unmodelled.MatchString(fmt.Sprint(err)) {
		wrong("the server says %v", err)
	}
	if err != nil {
		count.refused++
		return before
	}
	cascaded := strings.Join(slices.DeleteFunc(d.notices, func(n string) bool { return !strings.HasPrefix(n, "drop cascades") }), "\n")
	after = read(t, d.Config)
	if lines := differences(result.After(), after.Snapshot); len(lines) > 0 && !onlyCopiesDiffer(sql, lines) {
		wrong("%s", strings.Join(lines, "\n"))
	}
	lost := lostTo(cascaded, before.Snapshot, after.Snapshot)
	for _, name := range lost {
		if !slices.Contains(affected(result, gate.Cascades), name) && !strings.Contains(sql, "if exists "+name+" ") {
			wrong("CASCADE took %s", name)
		}
	}
	if cascaded == "" && has(result, gate.Cascades) {
		wrong("CASCADE took nothing")
	}
	failed := d.failingAnew(t)
	for _, name := range failed {
		if !slices.Contains(affected(result, gate.Breaks), name) && d.checker || !has(result, gate.Breaks) {
			wrong("%s now fails: %s", name, d.texts(t, "select prosrc from pg_proc where proname = '"+name+"'"))
		}
	}
	lostTies := func(f gate.Finding) bool {
		return strings.Contains(f.Message, "is swapped") && dbcodetest.LostTies(before.Snapshot, after.Snapshot, f.Subject.Table)
	}
	switch {
	case len(failed) > 0 || slices.ContainsFunc(result.Findings, lostTies):
		count.breaking++
	case cascaded != "":
		count.cascading++
	case slices.ContainsFunc(result.Changes, func(c gate.Change) bool { return c.Kind == gate.Retyped }):
		count.retyping++
	default:
		count.harmless++
		if len(told(result)) > 0 && d.checker {
			count.falseAlarms++
			t.Logf("harmless:\n%s%s", sql, strings.Join(told(result), "\n"))
		}
	}
	if len(failed) == 0 {
		return after
	}
	for ; len(failed) > 0; failed = d.failingAnew(t) {
		for _, drop := range d.texts(t, fmt.Sprintf(`select format('drop function if exists %%s cascade', oid::regprocedure) from pg_proc where proname = any ('{%s}')
			union all select format('drop view if exists %%s cascade', oid::regclass) from pg_class where relname = any ('{%[1]s}')`, strings.Join(failed, ","))) {
			testserver.Must(t, d.run(drop))
		}
	}
	return read(t, d.Config)
}

var cascadeNotice = regexp.MustCompile(`drop cascades to (?:table|view|materialized view|function|trigger|policy) (?:\w+\.)?(\w+)`)

// lostTo lists what the server says it dropped, that was there before and is not there after.
func lostTo(notices string, before, after *sources.Snapshot) (names []string) {
	holds := func(snapshot *sources.Snapshot, name string) bool {
		for ref := range sourcetest.AllObjects(snapshot) {
			if model.BareName(ref.Object) == name && (ref.Table.Name == "" || after.TableAt(ref.Table) != nil) {
				return true
			}
		}
		return slices.ContainsFunc(snapshot.Tables(), func(t *sources.Table) bool { return t.Name == name })
	}
	for _, match := range cascadeNotice.FindAllStringSubmatch(notices, -1) {
		if holds(before, match[1]) && !holds(after, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

// onlyCopiesDiffer allows for LIKE, which names the copies of indexes in the order in which those were made,
// and after their columns as they were called then. No snapshot has either.
func onlyCopiesDiffer(sql string, lines []string) bool {
	count := func(part string) int { return strings.Count(strings.Join(lines, "\n"), part) }
	ofOther := func(line string) bool {
		return !strings.Contains(line, "index ") && !strings.Contains(line, "constraint ")
	}
	return strings.Contains(sql, "including all") && !slices.ContainsFunc(lines, ofOther) && count("only the model") == count("only the server")
}
