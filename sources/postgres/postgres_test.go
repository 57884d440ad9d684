package postgres_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var roles atomic.Int64

// database is read by an account of its own, which owns nothing and may use only the schema public.
type database struct {
	sourcetest.Reader
	admin *testserver.PostgresDatabase
}

func newDatabase(t testing.TB, scripts ...string) database {
	t.Helper()
	return withReader(t, testserver.Postgres(t).NewDatabase(t), scripts...)
}

func withReader(t testing.TB, admin *testserver.PostgresDatabase, scripts ...string) database {
	t.Helper()
	role := fmt.Sprintf("reader%d", roles.Add(1))
	db := database{reader(admin.As(role, "least-rights")), admin}
	db.exec(t, "create role :reader login password 'least-rights'; revoke create on schema public from public")
	db.exec(t, scripts...)
	return db
}

// exec runs scripts as the superuser. In them, :reader stands for the reading account.
func (d database) exec(t testing.TB, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		d.admin.Exec(t, strings.ReplaceAll(script, ":reader", d.Config.User))
	}
}

func reader(config sources.Config) sourcetest.Reader {
	return sourcetest.Reader{Driver: postgres.Driver{}, Config: config}
}

func subject(route func(*testing.T, sources.Config) sources.Config) sourcetest.Subject {
	return sourcetest.Subject{
		Driver: postgres.Driver{}, Namespace: "public", OtherNamespace: "accounting", TableCase: sources.FoldLower, FieldCase: sources.FoldLower,
		Integer: "bigint", Text: "character varying(80)", Keys: true, Comments: true,
		SystemTables: []string{"pg_class", "pg_catalog.pg_class", "information_schema.tables", "pg_stat_statements"},
		Create: func(t *testing.T, tables []sourcetest.Table) sourcetest.Database {
			script := []string{"create extension pg_stat_statements; create schema accounting; grant usage on schema accounting to :reader"}
			for _, table := range tables {
				name := sourcetest.Qualified(table.TableID)
				script = append(script, table.SQL())
				if table.Comment != "" {
					script = append(script, "comment on table "+name+" is "+sourcetest.Literal(table.Comment))
				}
				for _, column := range table.Columns {
					script = append(script, "comment on column "+name+"."+sourcetest.Quote(column.Name)+" is "+sourcetest.Literal(column.Comment))
				}
			}
			db := newDatabase(t, strings.Join(script, ";"))
			return sourcetest.Database{Config: route(t, db.Config), AddColumn: func(t *testing.T, table sources.TableID, column sourcetest.Column) {
				db.exec(t, "alter table "+sourcetest.Qualified(table)+" add "+column.SQL())
			}}
		},
	}
}

func TestSuite(t *testing.T) {
	sourcetest.Run(t, subject(func(_ *testing.T, config sources.Config) sources.Config { return config }))
}

func TestNetwork(t *testing.T) { sourcetest.RunNetwork(t, postgres.Driver{}) }
