// Package spark registers the dialects of Spark SQL, of Databricks and of Hive, from which they stem.
// They have no driver.
package spark

import (
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// The dialects. They differ in how their datasets are named, and hardly in their SQL.
const (
	Dialect    sources.Dialect = "SPARK"
	Databricks sources.Dialect = "DATABRICKS"
	Hive       sources.Dialect = "HIVE"
)

func init() {
	spark := sources.Traits{
		Dialect: Dialect, Title: "Spark", Schemes: []string{"spark"}, Aliases: []string{"sparksql", "spark-sql", "spark2", "glue"}, Driverless: true,
		Lake: true, DefaultCatalogs: []string{"spark_catalog", "hive_metastore"},
		DatabaseTitle: "Catalog", Tables: sources.IgnoreCase, Fields: sources.IgnoreCase, DefaultSchema: "default",
		DatabaseIgnoresCase: true, NamesOtherDatabases: true, Quotes: "`",
		SQL: syntax.SQL{
			Tokens: syntax.Tokens{NestedComments: true, BackslashEscapes: true, DoubleQuotedStrings: true, RawStrings: true, DollarStrings: true, UserIsName: true},
			Names: syntax.Names{
				PseudoColumns: strings.Fields(`_metadata _change_type _commit_version _commit_timestamp grouping__id
					input__file__name block__offset__inside__file session_user`),
				TemporarySchema: "global_temp",
			},
			Queries: syntax.Queries{Structs: true, Lambdas: true, AliasesInSelect: true, DatePartsFirst: true, FilesInFrom: true, PivotIgnoresLoneAlias: true, ValuesColumn: "col"},
		},
	}
	sources.Register(spark)

	databricks := spark
	databricks.Dialect, databricks.Title, databricks.Schemes, databricks.Aliases = Databricks, "Databricks", []string{"databricks", "unitycatalog"}, nil
	databricks.Port = 443
	sources.Register(databricks)

	hive := spark
	hive.Dialect, hive.Title, hive.Schemes, hive.Aliases = Hive, "Hive", []string{"hive"}, []string{"hive2", "hiveql"}
	hive.Depth, hive.DatabaseTitle, hive.DefaultSchema, hive.SchemaIsDatabase = 2, "", "", true
	hive.NestedComments, hive.RawStrings, hive.AliasesInSelect, hive.FilesInFrom = false, false, false, false
	hive.Port = 9083
	sources.Register(hive)
}
