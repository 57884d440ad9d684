// Package bigquery registers BigQuery's dialect, GoogleSQL. It has no driver.
package bigquery

import (
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Dialect is BigQuery's. A project is its database, and a dataset its schema.
const Dialect sources.Dialect = "BIGQUERY"

func init() {
	sources.Register(sources.Traits{
		Dialect: Dialect, Title: "BigQuery", Schemes: []string{"bigquery"}, Aliases: []string{"googlesql", "bigquery-cloud-sdk"}, Driverless: true,
		Serverless: true, DatabaseTitle: "Project", DatabaseIgnoresCase: true,
		Tables: sources.ExactCase, Fields: sources.IgnoreCase, NamesOtherDatabases: true, Quotes: "`",
		SQL: syntax.SQL{
			Tokens: syntax.Tokens{HashComments: true, BackslashEscapes: true, DoubleQuotedStrings: true, TripleQuotes: true, UserIsName: true},
			Names: syntax.Names{
				PseudoColumns: strings.Fields(`_partitiontime _partitiondate _table_suffix _file_name _change_type _change_timestamp
					current_datetime`),
				TemporarySchema: "_SESSION", WholeRows: true,
			},
			Queries: syntax.Queries{
				Structs: true, Lambdas: true, GroupsByAlias: true, DatePartsLast: true,
				ArraysInFrom: true, ValueTables: true, PathsInQuotes: true, PivotAggregateFirst: true,
			},
		},
	})
}
