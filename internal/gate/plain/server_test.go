package plain_test

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/gate/plain"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/object"
	"github.com/schemagate/schemagate/sources/sourcetest"
	"github.com/schemagate/schemagate/sources/sqlite"
)

var long = flag.Bool("long", false, "compare many more migrations with the servers")

func TestMain(m *testing.M) { testserver.Main(m) }

const (
	mySQL   = "MySQL"
	mariaDB = "MariaDB"
	sqLite  = "SQLite"
)

func onEach(t *testing.T, test func(t *testing.T, product string)) {
	for _, product := range []string{mySQL, mariaDB, sqLite} {
		t.Run(product, func(t *testing.T) { test(t, product) })
	}
}

// database is a real one. In its scripts, :db stands for its name.
type database struct {
	product string
	sourcetest.Reader
	pool  *sql.DB
	admin *testserver.MySQLDatabase
}

func newDatabase(t testing.TB, product, script string) *database {
	d := &database{product: product}
	if product == sqLite {
		path := filepath.Join(t.TempDir(), "test.db")
		pool, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
		testserver.Must(t, err)
		t.Cleanup(func() { _ = pool.Close() })
		d.pool, d.Reader = pool, sourcetest.Reader{Driver: sqlite.Driver{}, Config: sources.Config{Dialect: sources.SQLite, Database: path}}
		script += ";pragma user_version = 1"
	} else {
		d.admin = map[string]func(testing.TB) *testserver.MySQLServer{mySQL: testserver.MySQL, mariaDB: testserver.MariaDB}[product](t).NewDatabase(t)
		d.pool, d.Reader = d.admin.Connect(t), sourcetest.Reader{Driver: mysql.Driver{}, Config: d.admin.Config}
	}
	d.pool.SetMaxIdleConns(0) // Each script gets a session of its own.
	testserver.Must(t, d.run(t, script))
	return d
}

func (d *database) session(t testing.TB) *sql.Conn {
	conn, err := d.pool.Conn(t.Context())
	testserver.Must(t, err)
	return conn
}

// run sends the statements one by one, as the engine's client does, up to the first error.
func (d *database) run(t testing.TB, script string) error {
	conn := d.session(t)
	defer conn.Close()
	for tokens := range lex.Statements(d.Config.Dialect.Traits(), strings.ReplaceAll(script, ":db", d.Config.Database)) {
		if _, err := conn.ExecContext(t.Context(), tokens.Written()); err != nil {
			return fmt.Errorf("line %d: %w", tokens[0].Line, err)
		}
	}
	return nil
}

// reading is all that a check takes from a database.
type reading struct {
	gate.Structure
	texts map[sources.ObjectID]string
}

func (d *database) read(t testing.TB) *reading {
	r := &reading{texts: map[sources.ObjectID]string{}}
	d.Use(t, func(ctx context.Context, conn sources.Conn) error {
		structure, err := conn.Read(ctx, sources.Selection{Objects: true})
		testserver.Must(t, err)
		r.Snapshot = sources.NewSnapshot(*structure, time.Time{})
		catalog := dbcode.InSnapshot(r.Snapshot, nil)
		views, err := conn.(sources.ViewReader).Views(ctx)
		testserver.Must(t, err)
		for _, view := range views {
			r.Code = append(r.Code, dbcode.ReduceView(catalog, view))
		}
		all, err := conn.(sources.CodeReader).Code(ctx)
		for _, code := range all {
			r.Code, r.texts[code.Of.Object] = append(r.Code, dbcode.Reduce(catalog, code)), code.SQL
		}
		return err
	})
	return r
}

func (r *reading) check(script string) *gate.Result {
	files := []gate.File{{Name: "m.sql", SQL: strings.ReplaceAll(script, ":db", r.Snapshot.Rules().Database)}}
	return gate.Check(gate.NewBaseline(r.Structure), files, gate.Options{RoutineText: func(id sources.ObjectID) string { return r.texts[id] }})
}

// told writes each finding and gap on a line. A question mark is for what is not certain.
func told(result *gate.Result) (lines []string) {
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprintf("%d: %s%s %s", f.Line, f.Kind, map[bool]string{false: "?"}[f.Certain], f.Message))
	}
	for _, gap := range result.Gaps {
		lines = append(lines, fmt.Sprintf("%d: GAP %s", gap.Line, gap.Message))
	}
	return lines
}

func has(result *gate.Result, kind gate.FindingKind) bool {
	return slices.ContainsFunc(result.Findings, func(f gate.Finding) bool { return f.Kind == kind })
}

// structural matches the errors that come of structure, and not of rows.
var structural = regexp.MustCompile(`^Error (1048|1052|1054|1060|1091|1136|1146|1176|1191|1222|1288|1305|1318|1328|1356|1364|1423|1442|1471|1906|3105) |no such|no column|ambiguous|values (were supplied|for)|NOT NULL constraint|expected \d+ col|circular`)

// failing selects from each view, calls each routine p0… and f0…, writes into each table that has a trigger, and
// looks for each foreign key's target. It gives the error for each that fails.
func (d *database) failing(t testing.TB, snapshot *sources.Snapshot) map[string]string {
	conn, failed, keys := d.session(t), map[string]string{}, 0
	defer conn.Close()
	try := func(name string, statements ...string) {
		for _, statement := range append(append([]string{"begin"}, statements...), "rollback") {
			if _, err := conn.ExecContext(t.Context(), statement); err != nil && structural.MatchString(err.Error()) {
				failed[name] = err.Error()
			}
		}
	}
	if d.product != sqLite {
		try("", "set foreign_key_checks = 0")
	}
	for _, table := range snapshot.Tables() {
		if table.Kind == sources.KindView {
			try(table.Name, "select * from "+plain.Quote(table.Name))
		}
		for _, trigger := range object.Triggers.Among(table.Objects) {
			if len(table.Fields) > 0 {
				try(trigger.Name, firing(table, trigger.Events[0])...)
			}
		}
		for _, key := range object.Constraints.Among(table.Objects) {
			target := snapshot.TableAt(key.Target)
			lacks := func(field string) bool { return target.FieldAt([]string{field}) == nil }
			if key.Kind == object.ForeignKey && (target == nil || target.Kind == sources.KindView || key.TargetFields == nil || slices.ContainsFunc(key.TargetFields, lacks)) {
				keys++ // They go by number, so that one which was broken before is not new after a rename.
				failed[fmt.Sprint("key ", keys)] = "its target is missing"
			}
		}
	}
	for _, r := range object.Routines.Among(snapshot.Objects()) {
		if len(r.Name) > 1 && r.Name[1] <= '9' {
			try(r.Name, map[byte]string{'p': "call ", 'f': "select "}[r.Name[0]]+r.Name+"()")
		}
	}
	return failed
}

func firing(table *sources.Table, event string) []string {
	var names []string
	for _, field := range table.Fields {
		if extra := object.Columns.Find(table.Objects, "", field.Name); extra == nil || extra.Generated.Text == "" {
			names = append(names, plain.Quote(field.Name))
		}
	}
	name := plain.Quote(table.Name)
	statements := []string{"insert into " + name + " (" + strings.Join(names, ",") + ") values (" + strings.Repeat(",'1'", len(names))[1:] + ")"}
	switch event {
	case "UPDATE":
		return append(statements, "update "+name+" set "+strings.Join(names, " = '1', ")+" = '1'")
	case "DELETE":
		return append(statements, "delete from "+name)
	}
	return statements
}

// outline lists all of a structure that the model keeps exactly.
func outline(snapshot *sources.Snapshot) map[string]string {
	all := map[string]string{}
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	for _, table := range snapshot.Tables() {
		var fields []string
		for _, f := range table.Fields {
			if fields = append(fields, f.Name); table.Kind != sources.KindView {
				all["type of "+table.Name+"."+f.Name] = f.Type
				all["column "+table.Name+"."+f.Name] = fmt.Sprint(f.Nullable, f.Comment)
			}
		}
		all[strings.ToLower(string(table.Kind))+" "+table.Name] = fmt.Sprint(fields, table.PrimaryKey, table.Comment)
		if table.Warning != "" {
			all[strings.ToLower(string(table.Kind))+" "+table.Name] = ""
		}
		for _, s := range object.Storages.Among(table.Objects) {
			if len(s.PartitionFields) > 0 {
				all["partitioning "+table.Name] = fmt.Sprint(s.PartitionFields)
			}
		}
		for _, c := range object.Columns.Among(table.Objects) {
			all["filling "+table.Name+"."+c.Name] = fmt.Sprint(c.Default.Text != "", c.Identity, c.Generated.Text != "", sorted(c.Inputs))
		}
		for _, i := range object.Indexes.Among(table.Objects) {
			all["index "+table.Name+"."+i.Name] = fmt.Sprint(len(i.Keys), sorted(i.Fields), i.Unique, i.Predicate.Text != "")
		}
		for _, c := range object.Constraints.Among(table.Objects) {
			name, _, _ := strings.Cut(c.Name, " (") // SQLite's go by their columns.
			key := fmt.Sprint("constraint ", table.Name, ".", name, c.Kind, sorted(c.Fields), c.Target.Name)
			all[key] = fmt.Sprint(c.TargetFields, c.OnDelete == "CASCADE")
			if c.Kind == object.ForeignKey && c.TargetFields == nil {
				all[key] = "" // SQLite cannot tell them while the target is missing.
			}
		}
		for _, g := range object.Triggers.Among(table.Objects) {
			all["trigger "+table.Name+"."+g.Name] = fmt.Sprint(g.Timing, g.Events)
		}
	}
	for _, s := range object.Sequences.Among(snapshot.Objects()) {
		all["sequence "+s.Name] = "exists"
	}
	for _, r := range object.Routines.Among(snapshot.Objects()) {
		all["routine "+r.Name+r.Overload] = fmt.Sprint(r.Arguments)
	}
	return all
}

// differences allows the model not to know the type of a query's column, and the server not to know the columns of a broken view.
func differences(modelled, actual *sources.Snapshot) (lines []string) {
	got, want := outline(modelled), outline(actual)
	for key, value := range got {
		if wanted, exists := want[key]; !exists {
			lines = append(lines, "only the model has "+key)
		} else if value != wanted && value != "" && wanted != "" {
			lines = append(lines, fmt.Sprintf("%s: the model has %s, the server %s", key, value, wanted))
		}
	}
	for key := range want {
		if _, exists := got[key]; !exists {
			lines = append(lines, "only the server has "+key)
		}
	}
	slices.Sort(lines)
	return lines
}
