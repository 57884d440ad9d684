package sources

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources/syntax"
)

// Dialect names a database product, as stored. What sets the product apart is in its [Traits].
type Dialect string

// The products whose packages are in this module. MySQL covers MariaDB.
const (
	PostgreSQL Dialect = "POSTGRESQL"
	MySQL      Dialect = "MYSQL"
	SQLServer  Dialect = "SQLSERVER"
	Oracle     Dialect = "ORACLE"
	MongoDB    Dialect = "MONGODB"
	SQLite     Dialect = "SQLITE"
)

// Traits are all that is known of a product without connecting to it. They need no [Driver].
type Traits struct {
	Dialect Dialect
	// Title is how people write the product's name. Lists have the highest Rank first.
	Title string
	Rank  int
	// Schemes start its URLs; the first also starts the names of its datasets, which are stored.
	// Aliases are what else other tools call it. Both are in lower case.
	Schemes, Aliases []string
	// Driverless is set where its SQL and its datasets' names are read, and no connection reaches it.
	Driverless bool

	// File is set where Config.Database is a path on this machine, and there is no server or account.
	File bool
	Port int
	// DatabaseTitle is what the product calls Config.Database.
	DatabaseTitle string
	// Settings lists which of authDatabase, replicaSet, srv and token it takes. A token is a
	// Config.Password that has no User.
	Settings     []string
	UserOptional bool
	// Check may refuse a Config that passes the common checks.
	Check func(Config) error
	// InstanceScheme is that of URLs whose path is one of a host's named instances.
	InstanceScheme, DefaultInstance string
	// PlainHost, if set, gives the one spelling of a host that datasets' namespaces write in several ways.
	PlainHost func(string) string
	// Serverless is set where a dataset's namespace has no host.
	Serverless bool
	// Lake is set where other such engines may read the same tables, under the same schema and name.
	Lake bool
	// DefaultCatalogs, in lower case, are the names of the catalog that schema.table is in.
	DefaultCatalogs []string

	// Depth is how many parts a table's full name has: 3 with schemas, 2 without.
	Depth int
	// Tables, Fields and DefaultSchema are those of a server with stock settings.
	Tables, Fields CaseRule
	DefaultSchema  string
	// UserIsSchema makes the user's name the default schema. SchemaIsDatabase makes them one word.
	UserIsSchema, SchemaIsDatabase bool
	// OwnName is what SQL calls the database, if not Config.Database.
	OwnName             string
	DatabaseIgnoresCase bool
	// NamesOwnDatabase and NamesOtherDatabases say which may start a table's name in a query.
	NamesOwnDatabase, NamesOtherDatabases bool
	// EmptySchema is set where shop..Orders is in the default schema.
	EmptySchema bool
	// Quotes are the signs that open a quoted name, the usual one first.
	Quotes string

	// Documents is set where tables are sampled collections: fields nest, names are taken as they
	// are, and there is no SQL and no foreign key.
	Documents bool
	// Holds, if set, reports whether a column's type has a field at a dotted path.
	Holds func(typ, path string) bool
	// ViewsBindByID is set where a view follows a rename of what it reads.
	ViewsBindByID bool
	// ViewsGoStale is set where a view fails once its star gives other columns than it did at first.
	ViewsGoStale bool
	// PartitionsAreTables is set where a query can name a partition as a table.
	PartitionsAreTables bool
	// InternalTable and InternalField, if set, know what the server made for its own use, though its
	// catalog lists it as a user's. No driver returns one, and its absence is no change.
	InternalTable func(TableID) bool
	InternalField func(name string) bool
	// LogsStatements is set where its sessions are a [StatementLister].
	LogsStatements bool
	// BatchSize is how many tables a pull reads in one session, if not the usual number.
	BatchSize int
	// CountParameters are how a [Counter]'s query writes its two parameters; nil without that ability.
	CountParameters []string

	syntax.SQL
}

var (
	registered []*Traits
	// ordinary stands for a product that is not known.
	ordinary = Traits{
		DatabaseTitle: "Database", Depth: 3, Tables: ExactCase, Fields: ExactCase, Quotes: `"`,
		SQL: syntax.SQL{
			Tokens: syntax.Tokens{DollarStrings: true},
			Names:  syntax.Names{TemporarySchema: "pg_temp", PseudoColumns: strings.Fields("current_catalog current_role current_schema session_user")},
			Queries: syntax.Queries{
				Structs: true, Lambdas: true, AliasesInSelect: true, AliasesInWhere: true, DatePartsFirst: true, DatePartsLast: true, FunctionsNameColumns: true,
			},
		},
	}
)

// Register makes a dialect known. A product's package calls it from init, and never later. It
// panics where a name is missing or taken.
func Register(t Traits) {
	taken := func(name string) bool { _, known := AnyDialectOf(name); return known }
	if t.Dialect == "" || len(t.Schemes) == 0 || t.Dialect.Known() || slices.ContainsFunc(slices.Concat(t.Schemes, t.Aliases), taken) {
		panic("sources: the dialect " + string(t.Dialect) + " needs a name and schemes of its own")
	}
	t.Title, t.DatabaseTitle = cmp.Or(t.Title, string(t.Dialect)), cmp.Or(t.DatabaseTitle, ordinary.DatabaseTitle)
	t.Depth, t.Quotes = cmp.Or(t.Depth, ordinary.Depth), cmp.Or(t.Quotes, ordinary.Quotes)
	t.Tables, t.Fields = cmp.Or(t.Tables, ordinary.Tables), cmp.Or(t.Fields, ordinary.Fields)
	registered = append(registered, &t)
	slices.SortStableFunc(registered, func(a, b *Traits) int { return b.Rank - a.Rank })
}

// Traits must not be modified. For a dialect that is not registered, they are those of ordinary
// SQL, with no Dialect.
func (d Dialect) Traits() *Traits {
	for _, t := range registered {
		if t.Dialect == d {
			return t
		}
	}
	return &ordinary
}

// Known reports whether the dialect is registered.
func (d Dialect) Known() bool { return d.Traits() != &ordinary }

// DefaultPort is the port that the product listens on unless told otherwise; 0 for a file.
func (d Dialect) DefaultPort() int { return d.Traits().Port }

// InternalTable asks [Traits.InternalTable].
func (d Dialect) InternalTable(id TableID) bool {
	internal := d.Traits().InternalTable
	return internal != nil && internal(id)
}

// InternalField asks [Traits.InternalField].
func (d Dialect) InternalField(name string) bool {
	internal := d.Traits().InternalField
	return internal != nil && internal(name)
}

// DialectOf is [AnyDialectOf] for the products that a connection can reach.
func DialectOf(name string) (Dialect, bool) {
	if dialect, known := AnyDialectOf(name); known && !dialect.Traits().Driverless {
		return dialect, true
	}
	return "", false
}

// AnyDialectOf is the dialect that a URL scheme or an engine's name stands for, in any letter case.
func AnyDialectOf(name string) (Dialect, bool) {
	name = strings.ToLower(name)
	for _, t := range registered {
		if slices.Contains(t.Schemes, name) || slices.Contains(t.Aliases, name) {
			return t.Dialect, true
		}
	}
	return "", false
}

// ListDialects writes "a, b or c" for a message, from the word for each dialect that has one
// and is not [Traits.Driverless].
func ListDialects(conjunction string, word func(*Traits) (string, bool)) string {
	var words []string
	for _, t := range registered {
		if text, has := word(t); has && !t.Driverless {
			words = append(words, text)
		}
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return cmp.Or(strings.Join(words, ""), "other engines")
}
