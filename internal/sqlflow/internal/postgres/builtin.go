package postgres

import (
	"cmp"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

var (
	builtInTypes = lex.NewSet(`text name oid bool int2 int4 int8 float4 float8 numeric money varchar bpchar char bytea bit varbit date time
		timetz timestamp timestamptz interval uuid json jsonb jsonpath xml inet cidr macaddr tsvector tsquery point box circle polygon
		int4range int8range numrange daterange tsrange tstzrange regclass regtype regproc regprocedure regnamespace regrole regconfig
		xid xid8 tid txid_snapshot pg_lsn void trigger event_trigger cstring internal`)
	// shapeless types take the form of their values.
	shapeless = lex.NewSet(`record refcursor any anyelement anyarray anynonarray anyenum anycompatible anycompatiblearray`)

	typeSpellings = map[string]string{
		"int2": "smallint", "int4": "integer", "int8": "bigint", "float4": "real", "float8": "double precision", "bool": "boolean",
		"varchar": "character varying", "bpchar": "character", "varbit": "bit varying", "time": "time without time zone",
		"timetz": "time with time zone", "timestamp": "timestamp without time zone", "timestamptz": "timestamp with time zone",
	}
)

func (l *lowerer) dataType(t *ast.TypeName) model.Type {
	name, array := model.Name(l.names(t.GetNames())), len(t.GetArrayBounds()) > 0
	own := len(name) == 1 || name.Qualifier().Last() == model.BuiltIn
	switch last := name.Last(); {
	case t.GetPctType(), own && shapeless[last]: // %TYPE among parameters is replaced at once
		return model.Type{}
	case own && builtInTypes[last]:
		name = model.Name{model.BuiltIn, cmp.Or(typeSpellings[last], last)}
	case len(name) == 2 && own:
		name = name[1:] // It may be the row of a system table.
	}
	return model.Type{Name: name, Array: array}
}

func isBuiltIn(t model.Type) bool { return len(t.Name) == 0 || t.Name[0] == model.BuiltIn }
