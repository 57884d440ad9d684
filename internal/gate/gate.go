// Package gate tells what a migration breaks. It applies the migration to a model of the database,
// statement by statement, and then resolves again all that may depend on what has changed.
//
// It knows only what is inside the database, and the statements that it is given. For jobs, BI assets
// and mappings, ask the lineage graph about [Result.Changes].
package gate

import (
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources"
)

type (
	// Structure is a database as it was read: a snapshot with objects, and its code.
	Structure = model.Structure
	// Baseline is a structure with an index. Keep it for as long as its snapshot: checks can share it.
	Baseline = model.Baseline
	// Place is a file and a line. It is zero in the result of [Compare].
	Place = model.Place
	// Gap is a reason for which something may have been missed.
	Gap = model.Gap
)

// NewBaseline prepares a structure for checks.
func NewBaseline(structure Structure) *Baseline { return model.NewBaseline(structure) }

// File is one migration, as the server would get it: blank out what would not be run, so that lines keep their numbers.
type File struct {
	Name, SQL string
	// Unread gives, by its first line, why a statement cannot be known. It is a gap, and may have done anything.
	Unread map[int]string
}

// Options are all optional.
type Options struct {
	// DefaultNamespace stands in for the database's own search path.
	DefaultNamespace string
	// Statements are consumers outside the database, such as logged statements. Each has an Of of its
	// own, which messages show as its object's kind and name.
	Statements []*dbcode.Consumer
	// RoutineText gives the statement that made a routine, or "". It is asked for those that the
	// migration calls, and its answer is neither kept nor shown. Without it, such a call is a gap.
	RoutineText func(sources.ObjectID) string
	// Afford is asked before each stretch of work, in units of about a microsecond. Once it refuses, the check ends in a gap.
	Afford func(work int) bool
}

// Result is an all-clear only if it has no finding and no gap, and nothing outside depends on Changes or LostWrites.
type Result struct {
	// Findings, Gaps and Changes are in the order of the files and their lines.
	Findings []Finding
	Gaps     []Gap
	Changes  []Change
	// LostWrites are for those outside the database too.
	LostWrites []LostWrite
	// Unfollowed are the routines that build SQL from values, and whose text names nothing that
	// changes. It is empty where Changes is.
	Unfollowed []sources.Ref
	// Statements counts those that were applied.
	Statements int
	// After gives the structure after, at the cost of a pass over all tables. Where a condition could
	// not be decided, it is that of the way that did most.
	After func() *sources.Snapshot
}

// FindingKind is a class of finding.
type FindingKind string

// The kinds of finding.
const (
	// Breaks is for a consumer that was right before, or that the migration makes, and is wrong after.
	Breaks FindingKind = "BREAKS"
	// Refused is for a statement that the server will refuse.
	Refused FindingKind = "REFUSED"
	// Cascades is for what CASCADE takes, and the migration neither names nor makes again.
	Cascades FindingKind = "CASCADES"
)

// Finding is one cause, with all that it affects.
type Finding struct {
	Kind FindingKind
	Place
	// Message is a whole sentence but for its capital and full stop. It quotes no literal.
	Message string
	// Subject is what is changed, and Name how a message calls it: "orders.coupon". Both are empty
	// where a statement is refused for a name that is missing.
	Subject sources.Ref
	Name    string
	// Change is set where one of [Result.Changes] is the cause.
	Change   *Change
	Affected []Affected
	// Certain is unset where it rests on a guess, on the rows, or on a condition that could not be decided.
	Certain bool
}

// Affected is something that breaks, is dropped, or is in the way.
type Affected struct {
	// Ref is its name before the migration or, if it is new, after. So are those of Path.
	sources.Ref
	// Description is as in "trigger audit on orders".
	Description string
	// Path leads from the finding's subject to the step before this one, on which it depends for Reason.
	Path   []sources.Ref
	Reason dbcode.Reason
	// Fault, if set, says what is wrong with its code.
	Fault   string
	Certain bool
}

// ChangeKind is a way in which a name lets down those who use it.
type ChangeKind string

// The kinds of change.
const (
	Gone    ChangeKind = "GONE"
	Renamed ChangeKind = "RENAMED"
	// Retyped is only for what the history calls breaking.
	Retyped ChangeKind = "RETYPED"
	// Required is for a column that an INSERT could leave out, and no longer can.
	Required  ChangeKind = "REQUIRED"
	LostLabel ChangeKind = "LOST_LABEL"
)

// Change is the net change to one name, whatever has that name in the end. The fields of a table that
// is gone or renamed are not listed.
type Change struct {
	Kind ChangeKind
	Place
	// Ref is a table, a field, a routine, a type or a sequence. Name is how a message calls it.
	sources.Ref
	Name string
	// Before and After are the types, for Retyped. After is also a new name, and Before a lost label.
	Before, After string
	// Message is as in "column orders.coupon is renamed to promo".
	Message string
	// Certain is unset where it depends on a condition that could not be decided.
	Certain bool
}

// LostWrite is a command that a view's INSTEAD OF trigger took, and none takes after. Its Change has no Kind.
type LostWrite struct {
	Change
	Command string
}
