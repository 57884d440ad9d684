// Package syntax describes how an engine's SQL differs from ordinary SQL, for those who read it.
package syntax

// Family is a grammar, with the commands of the client that goes with it.
type Family uint8

// The families.
const (
	// Standard is standard SQL with what the warehouses add to it. [Queries] settles where they disagree.
	Standard Family = iota
	// Postgres has psql's commands and COPY's rows, and takes ? and ` for operators.
	Postgres
	// MySQL has DELIMITER, and code in /*! … */.
	MySQL
	// TransactSQL has GO, and needs no semicolons.
	TransactSQL
	// SQLite has operators of its own, and no routines but triggers.
	SQLite
	// PLSQL is ordinary SQL, within the blocks of Oracle's routines.
	PLSQL
)

// SQL is an engine's family and habits.
type SQL struct {
	Family Family
	Tokens
	Names
	Queries
	Migrations
}

// Tokens says where comments, strings and words end.
type Tokens struct {
	// HashComments start with #, and SlashComments with //.
	HashComments, SlashComments bool
	NestedComments              bool
	// BackslashEscapes hold in every string.
	BackslashEscapes bool
	// DoubleQuotedStrings is set where "a" is always a string, and StringsForUnknownNames where it is
	// one unless a column has that name.
	DoubleQuotedStrings, StringsForUnknownNames bool
	// DollarStrings are $tag$…$tag$, EStrings e'…\'…', and QStrings q'[…]'.
	DollarStrings, EStrings, QStrings bool
	// TripleQuotes may enclose a string. RawStrings are r'…', in which a backslash escapes nothing.
	TripleQuotes, RawStrings bool
	// WordSigns count as letters.
	WordSigns string
	// UserIsName is set where USER is no keyword.
	UserIsName bool
}

// Names says what a name in a statement stands for.
type Names struct {
	// PseudoColumns, in lower case, are in no catalog and depend on no column.
	PseudoColumns []string
	// Dual is set where that table needs no declaring.
	Dual bool
	// TemporarySchema may qualify a temporary table, and each of TemporarySigns starts the name of one.
	TemporarySchema, TemporarySigns string
	// UseSetsDatabase is set where USE names a database, which has schemas.
	UseSetsDatabase bool
	// RenameMoves is set where a table's bare new name is in the current namespace, not in its old one.
	RenameMoves bool
	// KeywordsInCapitals is set where the statement log spells so a name that is also a keyword.
	KeywordsInCapitals bool
	// AlwaysRecursive is set where a CTE sees itself without RECURSIVE, and ForwardCTEs where a
	// recursive one sees those after it.
	AlwaysRecursive, ForwardCTEs bool
	// WritesThroughCTEs is set where a CTE can be the target of a write.
	WritesThroughCTEs bool
	// OuterAliases is set where a subquery sees the select list around it.
	OuterAliases bool
	// WholeRows is set where a table's name is also a value.
	WholeRows bool
	// UpdatesJoins is set where an UPDATE may write any of its tables.
	UpdatesJoins bool
	// FillsFirstColumns is set where an INSERT with too few values leaves out the last columns.
	FillsFirstColumns bool
}

// Queries says what a query means, where engines give the same text different meanings.
type Queries struct {
	// Structs is set where a.b may be the field b of the column a.
	Structs bool
	// Lambdas is set where x -> … is a function, and no path into JSON.
	Lambdas bool
	// AliasesInSelect is set where the select list sees its own earlier aliases, and AliasesInWhere where
	// WHERE and ON see them. A column of that name comes first.
	AliasesInSelect, AliasesInWhere bool
	// GroupsByAlias is set where an alias comes before a column in GROUP BY, HAVING and QUALIFY.
	GroupsByAlias bool
	// DatePartsFirst is set where a bare word is the unit in DATEADD(day, …), and DatePartsLast in DATE_TRUNC(…, day).
	DatePartsFirst, DatePartsLast bool
	// ArraysInFrom is set where FROM t, t.items reads the elements of a column.
	ArraysInFrom bool
	// ValueTables is set where the alias of UNNEST stands for the element, whose fields are also bare names.
	ValueTables bool
	// PathsInQuotes is set where `a.b` is two names, a project's name may have dashes, and t_* is many tables.
	PathsInQuotes bool
	// PivotKeepsQuotes is set where the value 'a' makes a column that has the quotes in its name.
	// PivotIgnoresLoneAlias is set where that name has an aggregate's alias only if there are several.
	PivotKeepsQuotes, PivotIgnoresLoneAlias bool
	// PivotAggregateFirst is set where that alias comes before the value, and UNPIVOT's values before their names.
	PivotAggregateFirst bool
	// DollarNames is set where $1 is a column by its place, and $name a variable.
	DollarNames bool
	// FunctionsNameColumns is set where the column of count(*) is called count.
	FunctionsNameColumns bool
	// ValuesColumn, with a number, names a column of VALUES, if "column" does not.
	ValuesColumn string
	// FilesInFrom is set where FROM parquet.`/a/b` reads files.
	FilesInFrom bool
}

// Migrations says what DDL does.
type Migrations struct {
	// RewritesViews is set where a rename is written into the text of views. All that it can then change
	// is the name of a view's column that was the renamed one's.
	RewritesViews bool
}
