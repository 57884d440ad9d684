package bi

import (
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// Quote writes a name into SQL that is parsed, and never run.
func Quote(dialect sources.Dialect, name string) string {
	mark := `"`
	if dialect == sources.MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// Tables is a catalog of a tool's own things, with the columns of each, in no schema and in any letter case.
func Tables(columns map[string][]string) sqlflow.Catalog {
	structure := sources.Structure{Rules: sources.DefaultRules(sources.Config{Dialect: sources.SQLite})}
	for name, fields := range columns {
		table := sources.Table{TableID: sources.TableID{Name: name}}
		for _, field := range fields {
			table.Fields = append(table.Fields, sources.Field{Name: field})
		}
		structure.Tables = append(structure.Tables, table)
	}
	return sqlflow.InSnapshot(sources.NewSnapshot(structure, time.Time{}))
}
