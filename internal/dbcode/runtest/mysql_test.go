package runtest_test

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

var servers = map[string]func(testing.TB) *testserver.MySQLServer{"MySQL": testserver.MySQL, "MariaDB": testserver.MariaDB}

type mysqlSubject struct {
	t      *testing.T
	db     *testserver.MySQLDatabase
	pool   *sql.DB
	script string
}

func newMySQL(t *testing.T, server *testserver.MySQLServer, script string) *mysqlSubject {
	db := server.NewDatabase(t)
	s := &mysqlSubject{t, db, db.Connect(t), regexp.MustCompile(`\bsakila\b`).ReplaceAllString(runLine.ReplaceAllString(script, ""), db.Config.Database)}
	db.Exec(t, s.script)
	return s
}

func (s *mysqlSubject) reader() sourcetest.Reader {
	return sourcetest.Reader{Driver: mysql.Driver{}, Config: s.db.Config}
}

func (s *mysqlSubject) run(sql string) error {
	_, err := s.pool.Exec("set sql_mode = '', foreign_key_checks = 0; start transaction; " + sql + "; rollback")
	if err != nil {
		_, _ = s.pool.Exec("rollback")
	}
	return err
}

func (s *mysqlSubject) change(column sources.Ref, drop bool) (undo func()) {
	table := "alter table `" + column.Table.Name + "` "
	change, back := table+"rename column `"+column.Field+"` to renamed", table+"rename column renamed to `"+column.Field+"`"
	if drop {
		change, back = table+"drop column `"+column.Field+"`", fmt.Sprintf("drop database %[1]s; create database %[1]s; use %[1]s; %s", s.db.Config.Database, s.script)
	}
	// A session keeps temporary tables, and routines as it first read them.
	s.pool.SetMaxIdleConns(0)
	s.pool.SetMaxIdleConns(1)
	if _, err := s.pool.Exec(change); err != nil {
		return nil
	}
	return func() { s.db.Exec(s.t, back) }
}

var whole = flag.Bool("whole", false, "also try Sakila, and each drop, after which the database is made anew")

func TestTraps(t *testing.T) {
	text := script(t, "testdata/mysql.sql")
	for name, server := range servers {
		t.Run(name, func(t *testing.T) { judge(t, newMySQL(t, server(t), text), text, *whole) })
	}
}

func TestTrapsOfMariaDB(t *testing.T) {
	text := script(t, "testdata/mariadb.sql")
	judge(t, newMySQL(t, testserver.MariaDB(t), text), text, true)
}

func TestSakila(t *testing.T) {
	if !*whole {
		t.Skip("it takes -whole")
	}
	text := testserver.Sakila(t, "sakila") + script(t, "testdata/sakila.sql")
	for name, server := range servers {
		t.Run(name, func(t *testing.T) { judge(t, newMySQL(t, server(t), text), text, true) })
	}
}

// The servers' own sys schema is real code, which no connection may name, so it is asked for here.
func TestSysIsRead(t *testing.T) {
	for name, server := range servers {
		t.Run(name, func(t *testing.T) {
			db := newMySQL(t, server(t), "create table t (id int)")
			catalog := dbcode.InSnapshot(db.reader().Objects(t), nil)
			var list string
			testserver.Must(t, db.pool.QueryRow("set group_concat_max_len = 65536; select group_concat(routine_type, ' sys.', routine_name) from information_schema.routines where routine_schema = 'sys'").Scan(&list))
			routines := strings.Split(list, ",")
			for _, routine := range routines {
				code, skipped := sources.Code{Of: sources.Ref{Object: sources.ObjectID{Kind: "routine", Name: routine}}}, new(string)
				testserver.Must(t, db.pool.QueryRow("show create "+routine).Scan(skipped, skipped, &code.SQL, skipped, skipped, skipped))
				stored, err := json.Marshal(dbcode.Reduce(catalog, code))
				testserver.Must(t, err)
				// Each CALL is unread until it is resolved.
				if strings.Count(string(stored), `"why":`) > strings.Count(string(stored), `"why":"it runs a procedure`) {
					t.Errorf("%s is not read in full", routine)
				}
			}
			t.Logf("%d routines", len(routines))
		})
	}
}
