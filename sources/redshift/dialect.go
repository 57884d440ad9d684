// Package redshift registers Amazon Redshift's dialect. It has no driver.
package redshift

import (
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Dialect is Redshift's. With stock settings, it puts even quoted names in lower case.
const Dialect sources.Dialect = "REDSHIFT"

var endpoint = regexp.MustCompile(`^([^.]+)\.[^.]+\.([^.]+)\.redshift(?:-serverless)?\.amazonaws\.com$`)

// cluster keeps of an endpoint what OpenLineage's namespace does: the cluster's name and its region.
func cluster(host string) string { return endpoint.ReplaceAllString(host, "$1.$2") }

func init() {
	sources.Register(sources.Traits{
		Dialect: Dialect, Title: "Redshift", Schemes: []string{"redshift"}, Driverless: true, Port: 5439, PlainHost: cluster,
		Tables: sources.IgnoreCase, Fields: sources.IgnoreCase, DefaultSchema: "public", DatabaseIgnoresCase: true, NamesOtherDatabases: true,
		SQL: syntax.SQL{
			Tokens: syntax.Tokens{NestedComments: true, BackslashEscapes: true, DollarStrings: true, EStrings: true},
			Names: syntax.Names{
				PseudoColumns:   strings.Fields("sysdate current_user_id current_schema session_user oid insertxid deletexid $path $size $spectrum_oid"),
				TemporarySchema: "pg_temp", TemporarySigns: "#", FillsFirstColumns: true,
			},
			Queries: syntax.Queries{Structs: true, AliasesInSelect: true, AliasesInWhere: true, DatePartsFirst: true, ArraysInFrom: true, FunctionsNameColumns: true},
		},
	})
}
