package sqlserver

import (
	"cmp"
	"database/sql"
	"fmt"

	"github.com/schemagate/schemagate/sources"
)

// columnType is a column's type as the catalog has it.
type columnType struct {
	// schema and name are null where the account may not see a user's type. base is the system type
	// behind an alias, and null for a CLR type.
	schema, name, base      sql.NullString
	bytes, precision, scale int
}

// String is the type as CREATE TABLE spells it.
func (t columnType) String() string {
	switch {
	case t.schema.String == "dbo":
		return t.name.String
	case t.schema.Valid && t.schema.String != "sys":
		return t.schema.String + "." + t.name.String
	}
	name := cmp.Or(t.name.String, t.base.String, "unknown")
	switch name {
	case "char", "varchar", "binary", "varbinary":
		return sized(name, t.bytes, 1)
	case "nchar", "nvarchar":
		return sized(name, t.bytes, 2)
	case "decimal", "numeric":
		return fmt.Sprintf("%s(%d,%d)", name, t.precision, t.scale)
	case "time", "datetime2", "datetimeoffset":
		return fmt.Sprintf("%s(%d)", name, t.scale)
	}
	return name
}

func sized(name string, bytes, bytesPerUnit int) string {
	if bytes < 0 {
		return name + "(max)"
	}
	return fmt.Sprintf("%s(%d)", name, bytes/bytesPerUnit)
}

// settle finishes a table once all its rows have been read.
func settle(table *sources.Table) {
	if len(table.Fields) == 0 {
		table.Warning = "its columns could not be read"
	}
	// A table never reuses a column_id. A view's are positions, which ALTER VIEW deals out anew.
	for i := 0; table.Kind == sources.KindView && i < len(table.Fields); i++ {
		table.Fields[i].NativeID = 0
	}
}

// localName is the table that a bracketed name stands for, or the zero value if it is in another database.
func localName(rules sources.NameRules, name string) sources.TableID {
	candidates := rules.Candidates(name)
	if len(candidates) == 0 {
		return sources.TableID{}
	}
	// The earlier ones take the brackets for part of the name.
	return candidates[len(candidates)-1]
}
