package sqlite_test

import (
	"bytes"
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
	"github.com/schemagate/schemagate/sources/sqlite"
)

func reader(path string) sourcetest.Reader {
	return sourcetest.Reader{Driver: sqlite.Driver{}, Config: sources.Config{Dialect: sources.SQLite, Database: path}}
}

func exec(t *testing.T, path, script string) {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	testserver.Must(t, err)
	defer db.Close()
	_, err = db.Exec(script)
	testserver.Must(t, err)
}

func create(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	exec(t, path, script)
	return path
}

func TestSuite(t *testing.T) {
	sourcetest.Run(t, sourcetest.Subject{
		Driver: sqlite.Driver{}, TableCase: sources.IgnoreCase, FieldCase: sources.IgnoreCase, Integer: "BIGINT", Text: "TEXT", Keys: true,
		SystemTables: []string{"sqlite_schema", "sqlite_master", "sqlite_stat1"},
		Create: func(t *testing.T, tables []sourcetest.Table) sourcetest.Database {
			path := create(t, "analyze")
			for _, table := range tables {
				exec(t, path, table.SQL())
			}
			return sourcetest.Database{Config: reader(path).Config, AddColumn: func(t *testing.T, table sources.TableID, column sourcetest.Column) {
				exec(t, path, "alter table "+sourcetest.Qualified(table)+" add "+column.SQL())
			}}
		},
	})
}

func TestBrokenViewIsListedWithAWarning(t *testing.T) {
	snapshot := reader(create(t, `create table doomed (x); create view broken as select x from doomed; drop table doomed;
		create table kept (id int references broken); create view fine as select id from kept`)).Read(t)
	if warnings := snapshot.Warnings(); len(warnings) != 1 || warnings[0].Table != "broken" {
		t.Errorf("warnings: %v", warnings)
	}
	if got := sourcetest.Columns(snapshot.Table("fine")); got != "id INT" {
		t.Errorf("fine has %s", got)
	}
}

func TestForeignKeysAreSpelledAsTheirTargets(t *testing.T) {
	child := reader(create(t, `create table Parent (a int, B int, primary key (B, a));
		create table child (x, y, z references nowhere, foreign key (X, y) references PARENT, foreign key (y, x) references parent (A, b))`)).
		Select(t, sources.Selection{Names: []string{"child"}}).Table("child")
	want := []sources.ForeignKey{
		{Fields: []string{"x", "y"}, Target: sources.TableID{Name: "Parent"}, TargetFields: []string{"B", "a"}},
		{Fields: []string{"y", "x"}, Target: sources.TableID{Name: "Parent"}, TargetFields: []string{"a", "B"}},
	}
	if diff := cmp.Diff(want, child.ForeignKeys); diff != "" {
		t.Error(diff)
	}
}

func TestSpecialTablesAndColumns(t *testing.T) {
	snapshot := reader(create(t, `create table t (id integer primary key autoincrement, twice int as (id * 2));
		create virtual table docs using fts5 (body); create table json_each (x); create table pragma_table_list (x); create table sqlitex (x)`)).Read(t)
	if got := sourcetest.Labels(snapshot); !slices.Equal(got, []string{"docs", "json_each", "pragma_table_list", "sqlitex", "t"}) {
		t.Errorf("tables: %v", got)
	}
	for name, want := range map[string]string{"t": "id INTEGER not null, twice INT", "docs": "body "} {
		if got := sourcetest.Columns(snapshot.Table(name)); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
}

func TestPathIsPlainAndTheFileIsUntouched(t *testing.T) {
	before, err := os.ReadFile(create(t, "create table t (id int)"))
	testserver.Must(t, err)
	t.Chdir(t.TempDir())
	for _, name := range []string{"a b%41#c?mode=rwc", "file:x.db", ":memory:"} {
		reader(name).Fails(t, sources.ReasonUnknownDatabase)
		testserver.Must(t, os.WriteFile(name, before, 0o600))
		if reader(name).Read(t).Table("t") == nil {
			t.Errorf("%q was not read", name)
		}
		if after, _ := os.ReadFile(name); !bytes.Equal(before, after) {
			t.Errorf("%q was changed", name)
		}
	}
	if files, _ := os.ReadDir("."); len(files) != 3 {
		t.Errorf("files: %v", files)
	}
}

func TestFailures(t *testing.T) {
	reader(t.TempDir()).Fails(t, sources.ReasonUnknownDatabase)
	path := filepath.Join(t.TempDir(), "notes.txt")
	testserver.Must(t, os.WriteFile(path, []byte(strings.Repeat("not a database\n", 100)), 0o600))
	reader(path).Fails(t, sources.ReasonOther)
}

func TestSeesWhatIsStillInTheWriteAheadLog(t *testing.T) {
	path := create(t, "pragma journal_mode = wal")
	writer, err := sql.Open("sqlite", path)
	testserver.Must(t, err)
	defer writer.Close()
	_, err = writer.Exec("create table fresh (id int)")
	testserver.Must(t, err)
	if reader(path).Read(t).Table("fresh") == nil {
		t.Error("the new table is missing")
	}
}

func TestViews(t *testing.T) {
	reader(create(t, "create table t (id int); create view v as select id from t")).Use(t, func(ctx context.Context, conn sources.Conn) error {
		views, err := conn.(sources.ViewReader).Views(ctx)
		if diff := cmp.Diff([]sources.ViewDefinition{{View: sources.TableID{Name: "v"}, SQL: "CREATE VIEW v as select id from t"}}, views); diff != "" {
			t.Error(diff)
		}
		return err
	})
}
