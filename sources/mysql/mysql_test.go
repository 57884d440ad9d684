package mysql_test

import (
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var flavors = map[string]func(testing.TB) *testserver.MySQLServer{"MySQL": testserver.MySQL, "MariaDB": testserver.MariaDB}

func onBoth(t *testing.T, test func(*testing.T, *testserver.MySQLServer)) {
	for name, server := range flavors {
		t.Run(name, func(t *testing.T) { test(t, server(t)) })
	}
}

// database is read by an account of its own, with the least rights that work.
type database struct {
	sourcetest.Reader
	admin *testserver.MySQLDatabase
}

func newDatabase(t testing.TB, server *testserver.MySQLServer, scripts ...string) database {
	t.Helper()
	admin := server.NewDatabase(t)
	db := database{reader(admin.NewAccount(t, "references, show view")), admin}
	db.exec(t, scripts...)
	return db
}

// exec runs scripts with every right. In them, :reader stands for the reading account and :db for the database.
func (d database) exec(t testing.TB, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		d.admin.Exec(t, strings.NewReplacer(":reader", d.Config.User, ":db", d.Config.Database).Replace(script))
	}
}

func reader(config sources.Config) sourcetest.Reader {
	return sourcetest.Reader{Driver: mysql.Driver{}, Config: config}
}

func TestSuite(t *testing.T) { onBoth(t, runSuite) }

func runSuite(t *testing.T, server *testserver.MySQLServer) {
	const ansi = "set sql_mode = 'ANSI_QUOTES';"
	sourcetest.Run(t, sourcetest.Subject{
		Driver: mysql.Driver{}, TableCase: sources.ExactCase, FieldCase: sources.IgnoreCase, Integer: "decimal(10,0)", Text: "varchar(80)", Keys: true, Comments: true,
		SystemTables: []string{"user", "mysql.user", "information_schema.TABLES", "sys.sys_config"},
		Create: func(t *testing.T, tables []sourcetest.Table) sourcetest.Database {
			script := ansi
			for _, table := range tables {
				alter := "alter table " + sourcetest.Qualified(table.TableID)
				script += table.SQL() + ";"
				if table.Comment != "" {
					script += alter + " comment " + sourcetest.Literal(table.Comment) + ";"
				}
				for _, column := range table.Columns {
					if column.Comment != "" {
						script += alter + " modify " + column.SQL() + " comment " + sourcetest.Literal(column.Comment) + ";"
					}
				}
			}
			db := newDatabase(t, server, script)
			return sourcetest.Database{Config: db.Config, AddColumn: func(t *testing.T, table sources.TableID, column sourcetest.Column) {
				db.exec(t, ansi+"alter table "+sourcetest.Qualified(table)+" add "+column.SQL())
			}}
		},
	})
}

func TestNetwork(t *testing.T) { sourcetest.RunNetwork(t, mysql.Driver{}) }
