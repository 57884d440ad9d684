// Package trino reads the structure of a Trino catalog. It also registers the dialects of its
// relatives, Presto and Amazon Athena, which have no driver.
package trino

import (
	"errors"
	"strings"
	"unicode"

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
			Names:   syntax.Names{PseudoColumns: strings.Fields("$path $bucket $partition $file_size $file_modified_time $row_id current_catalog current_schema current_path")},
			Queries: syntax.Queries{Structs: true, Lambdas: true},
		},
	}

	trino := family
	trino.Dialect, trino.Title, trino.Schemes, trino.Aliases = Dialect, "Trino", []string{"trino"}, []string{"starburst"}
	trino.Driverless, trino.Rank, trino.Port, trino.BatchSize = false, 15, 8080, 1000
	trino.Settings, trino.UserOptional, trino.Check = []string{"token"}, true, checkConfig
	trino.DefaultSchema, trino.Holds, trino.ViewsGoStale = "default", holds, true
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

func checkConfig(c sources.Config) error {
	switch password := string(c.Password); {
	case strings.Contains(c.Database, "/"):
		return errors.New("name the catalog alone; include narrows it to some schemas")
	case c.User == "" && strings.TrimSpace(password) == "":
		return errors.New("a user or a token is required")
	case password != "" && c.EffectiveTLS() == sources.TLSDisabled && !c.OnLoopback():
		return errors.New("a password or a token needs TLS")
	case password != "" && strings.Contains(c.User, ":"):
		return errors.New("a user who has a password cannot have a colon in their name")
	case strings.ContainsFunc(c.User, unicode.IsControl), c.User == "" && strings.ContainsFunc(strings.TrimSpace(password), unicode.IsControl):
		return errors.New("a user or a token is one line of text")
	}
	return nil
}
