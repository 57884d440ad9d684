package plain_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

var update = flag.Bool("update", false, "write what the check says into testdata")

// example is a migration, with what the check must say of it. A name that starts with a product is for that one alone.
type example struct {
	name, sql string
	want      []string
}

const (
	nameMark = "--- "
	wantMark = "--> "
)

// examples reads a schema and then, each after its name, the migrations.
func examples(t *testing.T, path string) (schema string, all []example) {
	content, err := os.ReadFile(path)
	testserver.Must(t, err)
	parts := strings.Split(string(content), "\n"+nameMark)
	for _, part := range parts[1:] {
		name, rest, _ := strings.Cut(part, "\n")
		e := example{name: name}
		for line := range strings.Lines(strings.TrimSpace(rest) + "\n") {
			if want, isWanted := strings.CutPrefix(line, wantMark); isWanted {
				e.want = append(e.want, strings.TrimSpace(want))
			} else {
				e.sql += line
			}
		}
		all = append(all, e)
	}
	return parts[0], all
}

func fileOf(product string) string {
	if product == sqLite {
		return "testdata/sqlite.sql"
	}
	return "testdata/mysql.sql"
}

// TestExamples also has SQLite, and with -long the servers, run each whose name does not say "unasked".
func TestExamples(t *testing.T) {
	onEach(t, func(t *testing.T, product string) {
		tryFile(t, product, fileOf(product))
		if product != sqLite {
			t.Run("expected", func(t *testing.T) { tryFile(t, product, "testdata/mysql_expected.sql") })
		}
	})
}

func tryFile(t *testing.T, product, path string) {
	schema, all := examples(t, path)
	before, rewritten := newDatabase(t, product, schema).read(t), schema
	for _, e := range all {
		if only, _, found := strings.Cut(e.name, ": "); !found || only == product {
			e.want = try(t, product, schema, before, e)
		}
		rewritten += "\n" + nameMark + e.name + "\n" + e.sql
		for _, line := range e.want {
			rewritten += wantMark + line + "\n"
		}
	}
	if *update {
		testserver.Must(t, os.WriteFile(path, []byte(rewritten), 0o644))
	}
}

func try(t *testing.T, product, schema string, before *reading, e example) []string {
	result := before.check(e.sql)
	t.Run(e.name, func(t *testing.T) {
		if !*update {
			sourcetest.Equal(t, "the answer", told(result), e.want)
		}
		if strings.Contains(strings.Join(told(result), ""), "s3cret") {
			t.Errorf("a literal is in %q", told(result))
		}
		uncertain := len(result.Gaps) > 0 || slices.ContainsFunc(result.Findings, func(f gate.Finding) bool { return !f.Certain })
		if (*long || product == sqLite) && !uncertain && !strings.Contains(e.name, "unasked") {
			askServer(t, newDatabase(t, product, schema), e.sql, result)
		}
	})
	return told(result)
}

func askServer(t *testing.T, d *database, script string, result *gate.Result) {
	err := d.run(t, script)
	if (err != nil) != has(result, gate.Refused) {
		t.Fatalf("the server says %v, and the check %q", err, told(result))
	}
	if err != nil {
		return
	}
	after := d.read(t).Snapshot
	failing, retyped := d.failing(t, after), slices.ContainsFunc(result.Changes, func(c gate.Change) bool { return c.Kind == gate.Retyped })
	if (len(failing) > 0) != has(result, gate.Breaks) && (len(failing) > 0 || !retyped) {
		t.Errorf("%q fail, and the check says %q", failing, told(result))
	}
	sourcetest.Equal(t, "differences", differences(result.After(), after), nil)
}

// TestLeastGrants has an account that sees no routine, trigger or view's text.
func TestLeastGrants(t *testing.T) {
	for _, product := range []string{mySQL, mariaDB} {
		schema, _ := examples(t, fileOf(product))
		d := newDatabase(t, product, schema)
		d.Config = d.admin.NewAccount(t, "references, show view")
		before := d.read(t)
		for script, gap := range map[string]string{
			"alter table orders add note text, add index (total); create table t (id int primary key)":                                    "",
			"drop trigger audited; create trigger audited after insert on orders for each row set @n = 1":                                 "",
			"drop procedure if exists up; create procedure up() alter table orders add n int; call up(); drop procedure if exists up":     "",
			"drop function f0; create function f0() returns int deterministic return 1; create view v as select f0() as n; alter event e": "",
			"create procedure q() call p0()":       "",
			"alter table orders drop coupon":       "cannot see every trigger",
			"alter table customers drop name":      "view short_names may use what changes",
			"drop function f0":                     "function f0 is dropped",
			"drop procedure if exists p0":          "procedure p0 is dropped",
			"call p0(); alter table t add a int":   "it calls procedure p0",
			"alter table orders modify total text": "cannot see every routine",
		} {
			result := before.check(script)
			if answer := strings.Join(told(result), "\n"); len(result.Findings) > 0 || !strings.Contains(answer, gap) || gap == "" && answer != "" {
				t.Errorf("%s, %s: want the gap %q, got %q", product, script, gap, answer)
			}
		}
	}
}

// TestCutShort gives each example with its end cut off, and input that nests or runs without end.
func TestCutShort(t *testing.T) {
	for _, product := range []string{mariaDB, sqLite} {
		schema, all := examples(t, fileOf(product))
		before := newDatabase(t, product, schema).read(t)
		scripts := []string{
			"set @a = " + strings.Repeat("(", 1_000), "set @a = " + strings.Repeat("not ", 1_000) + "1", "create view v as " + strings.Repeat("(", 1_000),
			"begin not atomic " + strings.Repeat("begin ", 300) + strings.Repeat("end; ", 300) + "end",
			"begin not atomic set @s = 'x'; loop set @s = concat(@s, @s); end loop; end",
			"create procedure r() begin call r(); call r(); end; call r()", "set @s = 'execute s'; prepare s from @s; execute s",
		}
		for _, e := range all {
			for end := 7; end < len(e.sql); end += 83 {
				scripts = append(scripts, e.sql[:end])
			}
		}
		for _, script := range scripts {
			if answer := strings.Join(told(before.check(script)), "\n"); strings.Contains(answer, "the statement could not be followed") {
				t.Errorf("%s panics on %.300s", product, script)
			}
		}
	}
}

func TestLongStringsArePaidFor(t *testing.T) {
	before, work := newDatabase(t, mariaDB, "").read(t), 0
	script := "set @s = 'x';" + strings.Repeat("set @s = concat(@s, @s);", 19) + strings.Repeat("set @t = concat(@s, 'y');", 20)
	gate.Check(gate.NewBaseline(before.Structure), []gate.File{{Name: "m.sql", SQL: script}}, gate.Options{Afford: func(more int) bool {
		work += more
		return true
	}})
	// A gateway holds 16 bytes for each unit.
	if 16*work < 10<<20 {
		t.Errorf("10 MiB of strings cost only %d", work)
	}
}

func TestBulkInsertIsNoObstacle(t *testing.T) {
	before := newDatabase(t, mariaDB, "create table t (a int, b text)").read(t)
	script := "insert into t values " + strings.Repeat("(-1, 'a'),", 30_000) + "(1, 'a');\n" + strings.Repeat("insert into t values (1, 'b');", 20_000) + "\ndrop table u"
	sourcetest.Equal(t, "long", told(before.check(script)), []string{"3: REFUSED table u does not exist"})
}
