// Package use has the words for what a database's code depends on, and for why it fails.
package use

import "github.com/schemagate/schemagate/sources"

// Reason says how something is used.
type Reason string

// The reasons.
const (
	Reads        Reason = "READS"
	Writes       Reason = "WRITES"
	Refers       Reason = "REFERS"
	Calls        Reason = "CALLS"
	ComputedFrom Reason = "COMPUTED_FROM"
)

// Use is one thing that code depends on. A table that is named has one with no field, beside those of
// its fields; a trigger's row has only the latter. An attribute of a type is an Object with a Field.
type Use struct {
	sources.Ref
	Reason Reason
	// ByID is set where the engine follows a rename, and refuses a drop without CASCADE.
	ByID    bool
	Certain bool
	// AnyField is set on a table's use where fields may be used that have none of their own.
	AnyField bool
	// ByPosition is set on what is used without being named, so that a rename is harmless and a drop
	// is not: a field whose place counts, the index that ON CONFLICT finds, or what would take a used
	// thing along, as a parent does its children and a field its sequence.
	ByPosition bool
	// Label is set on an enum's use, for each label that the code spells. Such a use does not name the enum.
	Label string
	// Commands, on a table's Writes, are INSERT, UPDATE, DELETE and TRUNCATE. It is empty where they are not known.
	Commands []string
	// Through is the routine in whose body a trigger makes this use, as of NEW or OLD.
	Through sources.ObjectID
}

// FaultKind says what is wrong.
type FaultKind string

// The kinds of fault.
const (
	MissingTable   FaultKind = "MISSING_TABLE"
	MissingField   FaultKind = "MISSING_FIELD"
	MissingRoutine FaultKind = "MISSING_ROUTINE"
	MissingType    FaultKind = "MISSING_TYPE"
	MissingLabel   FaultKind = "MISSING_LABEL"
	// MissingKey is for ON CONFLICT, or a concurrent refresh, without its unique index or constraint.
	MissingKey FaultKind = "MISSING_KEY"
	Ambiguous  FaultKind = "AMBIGUOUS"
	// Unfilled is for an INSERT that leaves out a required column.
	Unfilled FaultKind = "UNFILLED"
	// Unwritable is for a value that is given to a column which takes none.
	Unwritable FaultKind = "UNWRITABLE"
	// Misplaced is for values that no longer fit, by position, what takes them.
	Misplaced FaultKind = "MISPLACED"
	// Unmet is for something else that the code counted on, and that no longer holds. Only a comparison with before shows it.
	Unmet FaultKind = "UNMET"
)

// Fault is a reason for which code fails as it stands.
type Fault struct {
	Kind FaultKind
	// Message names the cause, and is equal for equal faults.
	Message string
	// Ref is what is missing or unfilled, as far as that is known.
	Ref sources.Ref
	// Word is a missing label or qualifier, which no Ref can name.
	Word    string
	Certain bool
	// ByID is set where the engine binds the name once, so that it is a fault only when the code is made.
	ByID bool
	// Through is as in [Use].
	Through sources.ObjectID
}
