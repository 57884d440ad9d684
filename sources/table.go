package sources

import (
	"cmp"
	"slices"
	"strings"
)

// TableKind tells tables from views and the like.
type TableKind string

// The kinds of table.
const (
	KindTable            TableKind = "TABLE"
	KindView             TableKind = "VIEW"
	KindMaterializedView TableKind = "MATERIALIZED_VIEW"
	KindForeignTable     TableKind = "FOREIGN_TABLE"
	KindPartition        TableKind = "PARTITION"
	KindCollection       TableKind = "COLLECTION"
	KindUnknown          TableKind = "UNKNOWN"
)

// TableID is a table's identity, spelled as the catalog has it. Namespace is empty in engines
// where a connection sees one database and no schemas.
type TableID struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Compare orders by namespace, then name.
func (id TableID) Compare(other TableID) int {
	return cmp.Or(strings.Compare(id.Namespace, other.Namespace), strings.Compare(id.Name, other.Name))
}

// Quoted is the Namespace in the [ObjectID] of an object that was declared on this partition.
func (id TableID) Quoted() string {
	return JoinName(Identifier{Text: id.Namespace, Quoted: true}, Identifier{Text: id.Name, Quoted: true})
}

// Table is a table, view or collection. Its JSON form is how versions are stored.
type Table struct {
	TableID
	Kind        TableKind    `json:"kind"`
	Comment     string       `json:"comment,omitempty"`
	Fields      []Field      `json:"fields"`
	PrimaryKey  []string     `json:"primaryKey,omitempty"`
	ForeignKeys []ForeignKey `json:"foreignKeys,omitempty"`
	// Partitions, at any depth. They share this table's fields.
	Partitions []TableID `json:"partitions,omitempty"`
	// Objects go where the table goes: through renames, batches and the coverage.
	Objects []Object `json:"objects,omitempty"`
	// Sampled is set where the fields were inferred from part of a collection.
	Sampled bool `json:"sampled,omitempty"`
	// Warning says why the table could not be read in full.
	Warning string `json:"warning,omitempty"`
	// NativeID is the engine's own id, which survives a rename; 0 where it has none.
	NativeID int64 `json:"nativeId,omitempty"`
	// Signs may be nil.
	Signs *Signs `json:"-"`

	label  string
	rules  *NameRules
	parent *Table
}

// Signs are what one read learned of a table beyond its structure. They help package compare to
// tell a change in the source from a change in what was seen, and are neither stored nor cached.
type Signs struct {
	// Dropped are columns that are known to be gone from a table that was read in part.
	Dropped []string
	// Usual is set where another read of the same data may see other documents. By [Field.Name], it
	// has each field as so many documents show it that no such read would miss that.
	Usual map[string]Field
	// Maps are the paths of nested documents whose keys are data, or may be.
	Maps [][]string
}

// Field is a column, or a leaf of a document.
type Field struct {
	// Name is the column's name, or Path joined by dots.
	Name string `json:"name"`
	// Path is set for nested fields only. A step is AnyKey where the keys are data.
	Path     []string `json:"path,omitempty"`
	Type     string   `json:"type,omitempty"`
	Comment  string   `json:"comment,omitempty"`
	Nullable bool     `json:"nullable,omitempty"`
	// NativeID is the engine's own id within the table; 0 where it has none.
	NativeID int32 `json:"nativeId,omitempty"`
}

// AnyKey is the path step that stands for keys that are data, such as ids and dates.
const AnyKey = "*"

// TypeSeparator joins the types of a field that has several, in sorted order.
const TypeSeparator = "|"

// ForeignKey pairs Fields with TargetFields, in order.
type ForeignKey struct {
	Fields       []string `json:"fields"`
	Target       TableID  `json:"target"`
	TargetFields []string `json:"targetFields"`
	// Partition is set where the key was declared on just that one. Such a key is no part of a
	// Digest, and its history is that of its constraint.
	Partition TableID `json:"partition,omitzero"`
}

// Steps is the field's identity: its path, which for a column is its name alone.
func (f *Field) Steps() []string {
	if len(f.Path) > 0 {
		return f.Path
	}
	return []string{f.Name}
}

// Label is the table's name as users see and type it. It is set once the table is in a Snapshot.
func (t *Table) Label() string { return t.label }

// Parent is the table that this one is a partition of, or nil.
func (t *Table) Parent() *Table { return t.parent }

// Complete reports whether a field that the table does not list is known to be absent.
func (t *Table) Complete() bool { return !t.Sampled && t.Warning == "" }

// FieldAt finds a field by its identity.
func (t *Table) FieldAt(steps []string) *Field {
	return t.firstField(func(f *Field) bool { return slices.Equal(f.Steps(), steps) })
}

// Field finds the field that a typed name stands for, under the engine's rules.
func (t *Table) Field(typed string) *Field {
	if field := t.firstField(func(f *Field) bool { return f.Name == typed }); field != nil {
		return field
	}
	name := strings.TrimSpace(typed)
	if t.rules.verbatim() {
		if field := t.firstField(func(f *Field) bool { return f.Name == name }); field != nil {
			return field
		}
		return t.firstField(func(f *Field) bool { return matchPath(f.Steps(), name) == wholePath })
	}
	if field := t.Column(Identifier{Text: name}); field != nil {
		return field
	}
	if parts := t.rules.split(name); len(parts) == 1 && parts[0].Quoted {
		return t.Column(parts[0])
	}
	return nil
}

// Column finds the field that one identifier stands for. An exact match wins.
func (t *Table) Column(name Identifier) *Field {
	for _, spelling := range t.rules.Fields.spellings(name) {
		if field := t.firstField(func(f *Field) bool { return f.Name == spelling }); field != nil {
			return field
		}
	}
	if t.rules.Fields != IgnoreCase {
		return nil
	}
	return t.firstField(func(f *Field) bool { return strings.EqualFold(f.Name, name.Text) })
}

// Match lists the fields that a typed name covers: the one that it names, and those nested in it.
// A path into a column's type covers that column.
func (t *Table) Match(typed string) []*Field {
	var matched []*Field
	named := t.Field(typed)
	if named != nil {
		matched = append(matched, named)
	}
	if holds := t.rules.Dialect.Traits().Holds; holds != nil && named == nil {
		name, path, _ := strings.Cut(strings.TrimSpace(typed), ".")
		if column := t.Field(name); column != nil && holds(column.Type, path) {
			return []*Field{column}
		}
	}
	if !t.rules.verbatim() {
		return matched
	}
	for i := range t.Fields {
		field := &t.Fields[i]
		if field != named && (matchPath(field.Path, typed) == pathPrefix || matchPath(field.Path, strings.TrimSpace(typed)) == pathPrefix) {
			matched = append(matched, field)
		}
	}
	return matched
}

func (t *Table) firstField(match func(*Field) bool) *Field {
	for i := range t.Fields {
		if match(&t.Fields[i]) {
			return &t.Fields[i]
		}
	}
	return nil
}

type pathMatch int

const (
	noMatch pathMatch = iota
	pathPrefix
	wholePath
)

// matchPath walks a dotted name along steps, which may themselves contain dots.
func matchPath(steps []string, name string) pathMatch {
	for i, step := range steps {
		last := i == len(steps)-1
		if step == AnyKey {
			step = leadingKey(name, steps[i+1:])
			if step == "" {
				return noMatch
			}
		}
		rest, ok := strings.CutPrefix(name, step)
		switch {
		case !ok || name == "":
			return noMatch
		case rest == "" && last:
			return wholePath
		case rest == "":
			return pathPrefix
		}
		name, ok = strings.CutPrefix(rest, ".")
		if !ok {
			return noMatch
		}
	}
	return noMatch
}

// leadingKey is the part of a name that AnyKey stands for: up to the first dot, except that an
// e-mail address or a URL runs on, dots and all, to the step that follows it.
func leadingKey(name string, following []string) string {
	key, _, _ := strings.Cut(name, ".")
	if !strings.Contains(name, "@") && !strings.Contains(key, "://") {
		return key
	}
	if len(following) == 0 {
		return name
	}
	if end := strings.LastIndex(name+".", "."+following[0]+"."); end > 0 {
		return name[:end]
	}
	return key
}
