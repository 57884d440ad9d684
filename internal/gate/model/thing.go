// Package model is a database that a migration can be applied to. It names no engine.
//
// A [Database] is a set of things, each with an id that survives a rename, and with needs that decide
// what a drop takes along. It lies over a [Baseline], and loads from that only what is asked for.
// An engine's [FrontEnd] turns statements into calls of Create, Update, Rename, Drop and Refuse.
package model

import (
	"slices"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// ID is a thing's identity during one check. Zero is nothing.
type ID int32

// Kind is a class of thing, as a message calls it.
type Kind string

// The kinds of thing.
const (
	Namespace Kind = "schema"
	Extension Kind = "extension"

	// These belong to a namespace. Views are tables.
	Table    Kind = "table"
	Routine  Kind = "routine"
	DataType Kind = "type"
	Sequence Kind = "sequence"

	// These belong to a table. A composite type has columns too, and a domain constraints.
	Column     Kind = "column"
	Index      Kind = "index"
	Constraint Kind = "constraint"
	Trigger    Kind = "trigger"
	Policy     Kind = "policy"
	Rule       Kind = "rule"

	// Default belongs to a column, and has no name.
	Default Kind = "default"
)

// Place is a line of a migration. The zero value is before the migration.
type Place struct {
	File string
	Line int
}

// Tie says what becomes of a thing when what it needs is dropped.
type Tie uint8

// The ties.
const (
	// Blocks has the drop refused, unless it cascades.
	Blocks Tie = iota
	// Follows has the thing go too.
	Follows
	// PartOf is Follows for a thing that cannot be dropped alone.
	PartOf
	// Loose is for a need that is only likely. It has no bearing on a drop.
	Loose
)

// Need is a dependency that the engine holds by id.
type Need struct {
	On  ID
	Tie Tie
}

// Needs ties a thing to each of ids.
func Needs(tie Tie, ids ...ID) (needs []Need) {
	for _, id := range ids {
		if id != 0 {
			needs = append(needs, Need{id, tie})
		}
	}
	return needs
}

// Type is a type in use. The zero value is one that is not known.
type Type struct {
	// Text is as the catalog prints it. Ask [Database.Spell], which follows a rename.
	Text string
	// Of is the user's type or table that it is, or is an array of.
	Of ID
}

// Thing is any part of a database. It is never modified: see [Database.Update].
type Thing struct {
	ID     ID
	Kind   Kind
	Parent ID
	Name   string
	// Needs leaves out Parent and the types below, which go without saying.
	Needs   []Need
	Comment string
	// Opaque is set where its parts are not all known.
	Opaque bool
	// Assumed is set where it is not even known to exist.
	Assumed  bool
	NativeID int64

	// Code is what it runs. Text is the statement that made a routine, and is never shown.
	Code *dbcode.Consumer
	Text string
	// WhenMade, which may be nil, is Code as it resolved when the migration made it.
	WhenMade *dbcode.Resolution
	// Rewrites are never modified.
	Rewrites []Rewrite
	// Implicit is set for an index that the engine made for a foreign key, and for a constraint that is written
	// with its column. ListsColumns is set for a view that names its columns before its query.
	Implicit, ListsColumns bool

	// Fields are the columns of a table or composite type, or those that an index, a constraint or a trigger lists.
	Fields []ID
	// Target is a foreign key's table, a trigger's routine, an index's constraint, a sequence's
	// column, a partition's parent, or the type of a typed table. A foreign key has none while it
	// waits for its table to be made, and then goes by the names in Constraint.
	Target ID
	// Keys are a foreign key's target columns, a table's partition key, or a generated column's inputs.
	// An index has one for each of its keys, and zero for an expression.
	Keys []ID
	// Inherits are the parents of a table that is no partition.
	Inherits []ID

	// Type is a column's, a domain's base, or what a routine returns.
	Type      Type
	Arguments []Type
	NotNull   bool
	// NotNullName is as in [object.Column].
	NotNullName string
	// Identity is set for a column that numbers itself, and Inherited for one that only a parent declares.
	Identity, Inherited bool
	// Always is set for an identity that takes no value.
	Always bool
	// LacksDefault is set where MySQL's DROP DEFAULT has left a column without even NULL for one.
	LacksDefault bool
	// ReadOnly is set for a new view that plainly cannot pass a write on to a table.
	ReadOnly bool
	// Rights are those that the migration has a view or a routine run with.
	Rights Rights
	// ReadsOwnTable is set for a new policy whose USING has a query of the table that it is on.
	ReadsOwnTable bool
	// Invisible is set for a column that a star leaves out.
	Invisible bool
	// Expression is a default's, or a generated column's.
	Expression object.Expression
	// Virtual is set for a generated column that is not stored.
	Virtual bool

	// TableKind is KindPartition for a table that has no Fields, and shares those of its Target.
	TableKind sources.TableKind
	// Of these, the one for its kind is set. The names in it are stale: the fields above overrule them.
	Storage    *object.Storage
	Index      *object.Index
	Constraint *object.Constraint
	Trigger    *object.Trigger
	Policy     *object.Policy
	Routine    *object.Routine
	DataType   *object.DataType
	Extension  *object.Extension

	// Made is where the migration made it, or gave it new code. Altered is its latest change of any kind.
	Made, Renamed, Retyped, Required, Altered Place
	// Dropped is set for what is gone.
	Dropped *Dropping
}

// Rights says whose a view or a routine runs with. The zero value is for where the migration does not say.
type Rights uint8

// The rights.
const (
	OfOwner Rights = iota + 1
	OfCaller
)

// Dropping is how a thing went.
type Dropping struct {
	Place
	// Via is what took it along, and zero for what the statement named.
	Via ID
	// Cascaded is set where only CASCADE allowed that.
	Cascaded bool
}

// IsView reports whether it is a view, materialized or not.
func (t *Thing) IsView() bool {
	return t.TableKind == sources.KindView || t.TableKind == sources.KindMaterializedView
}

// Is reports whether it is a constraint of one of the kinds.
func (t *Thing) Is(kinds ...object.ConstraintKind) bool {
	return t.Constraint != nil && slices.Contains(kinds, t.Constraint.Kind)
}

// Generated reports whether it is a column that is computed from others.
func (t *Thing) Generated() bool { return t.Kind == Column && t.Expression.Text != "" }

// allNeeds adds those that go without saying.
func (t *Thing) allNeeds() []Need {
	tie := Follows
	if t.Kind.standsAlone() {
		tie = Blocks
	}
	needs := slices.Concat(Needs(tie, t.Parent), Needs(Blocks, t.Type.Of), t.Needs)
	for _, argument := range t.Arguments {
		needs = append(needs, Needs(Blocks, argument.Of)...)
	}
	return needs
}

// TieTo is the strongest hold that another thing has on this one.
func (t *Thing) TieTo(on ID) (tie Tie, tied bool) {
	for _, need := range t.allNeeds() {
		if need.On == on && (!tied || tie == Loose || tie == Blocks && need.Tie != Loose) {
			tie, tied = need.Tie, true
		}
	}
	return tie, tied
}

func (k Kind) standsAlone() bool {
	return k == Table || k == Routine || k == DataType || k == Sequence || k == Extension
}

// foundByName reports whether code outside the database can name it.
func (k Kind) foundByName() bool { return k == Column || k.standsAlone() }

func (t *Thing) clone() *Thing {
	c := *t
	c.Needs, c.Fields, c.Keys, c.Inherits = slices.Clone(t.Needs), slices.Clone(t.Fields), slices.Clone(t.Keys), slices.Clone(t.Inherits)
	c.Storage, c.Index, c.Constraint, c.Trigger = copyOf(t.Storage), copyOf(t.Index), copyOf(t.Constraint), copyOf(t.Trigger)
	c.Policy, c.Routine, c.DataType = copyOf(t.Policy), copyOf(t.Routine), copyOf(t.DataType)
	return &c
}

func copyOf[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}

// IDs lists the things' ids.
func IDs(things []*Thing) []ID {
	ids := make([]ID, len(things))
	for i, t := range things {
		ids[i] = t.ID
	}
	return ids
}

// objectKinds names the kind of object that stands for each kind of thing.
var objectKinds = map[Kind]string{
	Namespace: object.Namespaces.Name, Routine: object.Routines.Name, DataType: object.DataTypes.Name, Sequence: object.Sequences.Name,
	Index: object.Indexes.Name, Constraint: object.Constraints.Name, Trigger: object.Triggers.Name, Policy: object.Policies.Name,
	Default: object.Columns.Name, Extension: object.Extensions.Name, Rule: "rule",
}
