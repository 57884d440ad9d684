package oracle

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// undefined is the type of a column in a view that does not compile.
const undefined = "UNDEFINED"

// columnType is a column's type as ALL_TAB_COLS has it.
type columnType struct {
	name, owner, modifier, unit         sql.NullString
	bytes, characters, precision, scale sql.NullInt64
}

// String is the type as CREATE TABLE spells it. The names of timestamps and intervals already hold
// their precision.
func (t columnType) String() string {
	name := cmp.Or(t.name.String, undefined)
	if t.owner.Valid {
		if t.owner.String != "SYS" && t.owner.String != public {
			name = t.owner.String + "." + name
		}
		return strings.TrimSpace(t.modifier.String + " " + name)
	}
	switch name {
	case "NUMBER":
		return t.number()
	case "FLOAT":
		if t.precision.Valid {
			return fmt.Sprintf("FLOAT(%d)", t.precision.Int64)
		}
	case "CHAR", "VARCHAR2":
		if t.unit.String == "C" {
			return fmt.Sprintf("%s(%d CHAR)", name, t.characters.Int64)
		}
		fallthrough
	case "RAW", "UROWID":
		return fmt.Sprintf("%s(%d)", name, t.bytes.Int64)
	case "NCHAR", "NVARCHAR2":
		return fmt.Sprintf("%s(%d)", name, t.characters.Int64)
	}
	return name
}

func (t columnType) number() string {
	switch {
	case !t.precision.Valid && !t.scale.Valid:
		return "NUMBER"
	case !t.precision.Valid:
		return fmt.Sprintf("NUMBER(*,%d)", t.scale.Int64)
	case t.scale.Int64 == 0:
		return fmt.Sprintf("NUMBER(%d)", t.precision.Int64)
	}
	return fmt.Sprintf("NUMBER(%d,%d)", t.precision.Int64, t.scale.Int64)
}

// warning says why a table with these fields was not read in full, if it was not.
func warning(fields []sources.Field) string {
	switch {
	case len(fields) == 0:
		return "its columns could not be read"
	case slices.ContainsFunc(fields, func(f sources.Field) bool { return f.Type == undefined }):
		return "it does not compile, so its columns are not known for certain"
	}
	return ""
}
