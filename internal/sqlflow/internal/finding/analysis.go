package finding

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
)

// Analysis is what a script reads and writes. Temporary tables are seen through, and are not in it.
type Analysis struct {
	Reads  []Read
	Writes []Write
	Flows  []Flow
	// Calls leave out the common built-in functions.
	Calls []Call
	// Columns names, in order, the columns of the last SELECT, RETURNING or CREATE … AS. The names are
	// distinct, so that a flow's ToField gives its position: the third column is "_col3" if it has no
	// name, and "id_3" if "id" is taken. UnknownColumns stands for any number of columns.
	Columns []string
	// Problem says why the answer is incomplete, and is empty where it is whole.
	Problem string
}

// Cut reports whether part of the SQL was beyond a limit or left out, so that even the tables which it names are not all known.
func (a *Analysis) Cut() bool {
	return strings.Contains(a.Problem, "only its start was scanned") || strings.Contains(a.Problem, "statements were read") ||
		strings.Contains(a.Problem, model.TablesLeftOut)
}

// Tables lists those that are read or written, each once.
func (a *Analysis) Tables() (tables []*TableRef) {
	read := map[*TableRef]bool{}
	for _, r := range a.Reads {
		tables, read[r.TableRef] = append(tables, r.TableRef), true
	}
	for _, w := range a.Writes {
		if !read[w.TableRef] {
			tables = append(tables, w.TableRef)
		}
	}
	return tables
}

// UnknownColumns is the entry of [Analysis.Columns] for a star that could not be expanded.
const UnknownColumns = "*"

// TableRef is a table that the SQL names. An Analysis has one for each table, so pointers compare.
type TableRef struct {
	// Name is as first written, folded as the engine folds it. A part is Quoted where that matters.
	Name []sources.Identifier
	// Table is nil if the catalog does not know it.
	Table *sources.Table
}

// String is the table's label, or else its dotted name.
func (t *TableRef) String() string {
	if t.Table != nil {
		return t.Table.Label()
	}
	return sources.JoinName(model.Map(t.Name, func(part sources.Identifier) sources.Identifier { return sources.Identifier{Text: part.Text} })...)
}

// Read is a table that is read.
type Read struct {
	*TableRef
	// Certain is set where the flows show every use of its fields, and no guess.
	Certain bool
}

// Write is a table that is created, filled, changed or emptied.
type Write struct {
	*TableRef
	// Fields are those known to be written, including with constants, which leave no flow.
	Fields []string
	// Commands are INSERT, UPDATE, DELETE and TRUNCATE. It is empty where they are not known.
	Commands []string
}

// Call is a routine that the SQL calls.
type Call struct {
	Name []sources.Identifier
	// Routines are those that it may mean, where the script was resolved against a [Database].
	Routines []sources.ObjectID
}

// Flow is the use of one field. Fields are spelled as the catalog has them, or else as written.
type Flow struct {
	From      *TableRef
	FromField string
	// To is nil for the result of a bare SELECT.
	To *TableRef
	// ToField is empty where the field shapes the whole result, or is named and never used.
	ToField string
	// Direct is set where the field's values go into ToField, and unset where they only steer it.
	Direct bool
	// Star is set where only * or a whole-row reference brings the field in, and no set operation counts on its position.
	Star bool
	// Guessed is set where the text fits several tables or columns. From's Read is then not certain.
	Guessed bool
}
