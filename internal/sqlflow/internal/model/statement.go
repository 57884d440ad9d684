package model

// Kind is what a Statement does.
type Kind uint8

// The kinds. Their numbers are stored: a new one takes the next.
const (
	// Run evaluates Query.
	Run Kind = 0
	// Create makes Table from Query, Like and Columns.
	Create Kind = 1
	// Drop removes Table.
	Drop Kind = 2
	// Rename gives Table the name To. For a To of one part, see syntax.Names.RenameMoves.
	Rename Kind = 3
	// Use makes Path the namespaces, or the database, in which bare names are looked up. With To, it
	// chooses a database and a schema instead, of which an empty database is the current one.
	Use Kind = 4
	// Unread could not be read or seen into, for Reason. Reads and Writes are what is known. See also [Calling].
	Unread Kind = 5

	// The rest are a [Routine]'s.

	// Block declares Variables for Body, and for the Arms that handle its exceptions. Label may qualify them.
	Block Kind = 6
	// Set puts a row of Query or of Cursor into the variables Into: by position, or whole into one record.
	Set Kind = 7
	// Branch takes at most one of Arms: IF or CASE.
	Branch Kind = 8
	// Loop runs Body any number of times. A loop over a query starts its Body with a Set.
	Loop Kind = 9
	// Open gives Cursor the rows of Query, if there is one.
	Open Kind = 10
	// Return gives the rows of Query, which may be nil, as the result. It ends the routine, unless Continues.
	Return Kind = 11
	// Dynamic runs SQL from a string: see [Reading.Dynamic]. Body, which sees only Variables, is what
	// could be read. Its rows go to Into, or else to Cursor, or else with Continues to the result.
	Dynamic Kind = 12
	// Refer needs Table and its Columns, and evaluates Query, as DDL and LOCK do.
	Refer Kind = 13
)

// Statement is one step of a script. On a kind other than Unread, Reason says what its flows leave out.
type Statement struct {
	Kind      Kind     `json:"k,omitempty"`
	Query     *Query   `json:"q,omitempty"`
	Table     Name     `json:"t,omitempty"`
	To        Name     `json:"to,omitempty"`
	Columns   []string `json:"cols,omitempty"`
	Like      []Name   `json:"like,omitempty"`
	Temporary bool     `json:"temp,omitempty"`
	// Appends is set where Query's columns are matched to Columns by name, as in MySQL.
	Appends bool     `json:"byName,omitempty"`
	Path    []string `json:"path,omitempty"`
	Reason  string   `json:"why,omitempty"`
	Reads   []Name   `json:"reads,omitempty"`
	Writes  []Name   `json:"writes,omitempty"`

	Call      *Invocation `json:"call,omitempty"`
	Label     string      `json:"label,omitempty"`
	Variables []Variable  `json:"vars,omitempty"`
	Body      []Statement `json:"do,omitempty"`
	Arms      []Arm       `json:"arms,omitempty"`
	Into      []Name      `json:"into,omitempty"`
	Cursor    Name        `json:"cursor,omitempty"`
	// Single is set on a Set or Return whose Query is one value, which may itself be a row.
	Single    bool `json:"one,omitempty"`
	Continues bool `json:"next,omitempty"`
	// Tolerant is set on a Block, Drop or Refer that survives a missing name.
	Tolerant bool `json:"tolerant,omitempty"`
	// Likely is set on a Dynamic whose Body is put together from several ways through the routine, which may not all be taken.
	Likely bool `json:"likely,omitempty"`
	// Reshapes is set on a Refer after which Table may have other columns.
	Reshapes bool `json:"reshapes,omitempty"`
	// Parts are the objects of Table that a Refer needs.
	Parts []Part `json:"parts,omitempty"`
	// Built is set on a Dynamic of which Body is not all. Where it computes a table's name, Loose are the
	// words that may be that table's columns; with AllLoose, any of [Routine.Words] may.
	Built    bool     `json:"built,omitempty"`
	Loose    []string `json:"loose,omitempty"`
	AllLoose bool     `json:"allLoose,omitempty"`
}

// Part is one of a table's objects.
type Part struct {
	Kind PartKind `json:"k,omitempty"`
	Name string   `json:"n"`
}

// PartKind is a [Part]'s.
type PartKind uint8

// The kinds of part. Their numbers are stored.
const (
	IndexPart      PartKind = 0
	ConstraintPart PartKind = 1
	TriggerPart    PartKind = 2
	PolicyPart     PartKind = 3
)

// Unseen is the statement for code whose effect is not in its text.
func Unseen(what string) []Statement {
	return []Statement{{Kind: Unread, Reason: "it runs " + what + ", which cannot be seen into"}}
}

// Running wraps a query as a statement.
func Running(query *Query) []Statement { return []Statement{{Query: query}} }

// Emptying is the statement for TRUNCATE.
func Emptying(table Name) Statement {
	return Statement{Query: &Query{From: []Source{{Table: table, Target: true}}, Writes: []Write{{Action: Delete, Truncates: true}}}}
}

// Loading is the statement that fills a table from a file.
func Loading(table Name, columns []string) *Query {
	rows := &Query{Items: []Item{{Many: true}}}
	return &Query{From: []Source{{Table: table, Target: true}}, Writes: []Write{{Columns: columns, Rows: rows}}}
}
