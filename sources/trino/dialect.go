// Package trino registers the dialects of Trino and of its relatives, Presto and Amazon Athena.
package trino

import (
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// The dialects. They put every name in lower case, quoted or not.
const (
	Dialect sources.Dialect = "TRINO"
	Presto  sources.Dialect = "PRESTO"
	Athena  sources.Dialect = "ATHENA"
)

func init() {
	family := sources.Traits{
		Driverless: true, DatabaseTitle: "Catalog", Tables: sources.IgnoreCase, Fields: sources.IgnoreCase,
		Lake: true, DatabaseIgnoresCase: true, NamesOtherDatabases: true,
		SQL: syntax.SQL{
			Tokens:  syntax.Tokens{DollarStrings: true, UserIsName: true},
			Names:   syntax.Names{PseudoColumns: strings.Fields("$path $bucket $partition $file_size $file_modified_time $row_id")},
			Queries: syntax.Queries{Structs: true, Lambdas: true},
		},
	}

	trino := family
	trino.Dialect, trino.Title, trino.Schemes, trino.Aliases = Dialect, "Trino", []string{"trino"}, []string{"starburst"}
	sources.Register(trino)

	presto := family
	presto.Dialect, presto.Title, presto.Schemes, presto.Aliases = Presto, "Presto", []string{"presto"}, []string{"prestodb", "presto-jdbc"}
	sources.Register(presto)

	athena := family
	athena.Dialect, athena.Title, athena.Schemes, athena.Aliases = Athena, "Athena", []string{"awsathena"}, []string{"athena"}
	athena.DefaultSchema, athena.Quotes = "default", "\"`" // Its DDL is Hive's.
	athena.Port, athena.DefaultCatalogs = 443, []string{"awsdatacatalog"}
	sources.Register(athena)
}
