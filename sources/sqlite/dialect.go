package sqlite

import (
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

func init() {
	sources.Register(sources.Traits{
		Dialect: sources.SQLite, Title: "SQLite", Rank: 10, Schemes: []string{"sqlite"}, File: true, DatabaseTitle: "File",
		Depth: 2, Tables: sources.IgnoreCase, Fields: sources.IgnoreCase, OwnName: "main", Quotes: "\"`[",
		SQL: syntax.SQL{
			Family:     syntax.SQLite,
			Tokens:     syntax.Tokens{StringsForUnknownNames: true, DollarStrings: true, UserIsName: true},
			Names:      syntax.Names{PseudoColumns: []string{"rowid", "_rowid_", "oid", "docid"}, TemporarySchema: "temp", AlwaysRecursive: true, ForwardCTEs: true},
			Queries:    syntax.Queries{AliasesInWhere: true},
			Migrations: syntax.Migrations{RewritesViews: true},
		},
	})
}
