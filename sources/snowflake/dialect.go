// Package snowflake registers Snowflake's dialect. It has no driver.
package snowflake

import (
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Dialect is Snowflake's.
const Dialect sources.Dialect = "SNOWFLAKE"

// account is the same for an account's name and for its host's.
func account(host string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(host), ".snowflakecomputing.com"), "_", "-")
}

func init() {
	sources.Register(sources.Traits{
		Dialect: Dialect, Title: "Snowflake", Schemes: []string{"snowflake"}, Driverless: true,
		Port: 443, PlainHost: account,
		Tables: sources.FoldUpper, Fields: sources.FoldUpper, DefaultSchema: "PUBLIC",
		DatabaseIgnoresCase: true, NamesOtherDatabases: true, EmptySchema: true,
		SQL: syntax.SQL{
			Tokens: syntax.Tokens{SlashComments: true, BackslashEscapes: true, DollarStrings: true, UserIsName: true},
			Names: syntax.Names{
				PseudoColumns: strings.Fields(`metadata$action metadata$isupdate metadata$row_id metadata$filename metadata$file_row_number
					metadata$file_content_key metadata$file_last_modified metadata$start_scan_time metadata$row_last_commit_time nextval`),
				Dual: true, UseSetsDatabase: true, RenameMoves: true, AlwaysRecursive: true,
			},
			Queries: syntax.Queries{Lambdas: true, AliasesInSelect: true, AliasesInWhere: true, DatePartsFirst: true, PivotKeepsQuotes: true, DollarNames: true},
		},
	})
}
