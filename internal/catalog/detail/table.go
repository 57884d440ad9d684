// Package detail decodes the objects of a snapshot into what users are shown of them. Texts are
// masked already, and no digest leaves it.
package detail

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Index is any index, one behind a key too.
type Index struct {
	Name, Partition, Method, Predicate string
	Keys                               []string
	Unique, Valid                      bool
}

// Constraint is any but a key.
type Constraint struct {
	Name, Partition, Expression string
	Kind                        object.ConstraintKind
	Fields                      []string
	Enabled                     bool
}

// Storage is what is known of a table as a whole.
type Storage struct {
	RowSecurity   *bool
	PartitionKey  string
	EstimatedRows *float64
}

// Read reports whether the table's objects were read.
func Read(t *catalog.Table) bool { return !t.Skeleton() && t.Snapshot.HasObjects() }

// holder is the table that holds this one's objects: a partition's are with its parent.
func holder(t *catalog.Table) *catalog.Table {
	if parent := t.Parent(); parent != nil {
		return t.Snapshot.Asset(parent)
	}
	return t
}

// Count is about how many objects a question about the table looks at.
func Count(t *catalog.Table) int {
	if parent := t.Parent(); parent != nil {
		return 1 + len(parent.Objects)/len(parent.Partitions)
	}
	return len(t.Objects)
}

// CountForKey is Count for a question about one of the table's foreign keys.
func CountForKey(key *catalog.ForeignKey) int {
	return Count(key.Table) / (1 + len(key.Table.Partitions))
}

// run is the sorted objects for which order gives 0.
func run(objects []sources.Object, order func(*sources.Object) int) []sources.Object {
	from := sort.Search(len(objects), func(i int) bool { return order(&objects[i]) >= 0 })
	to := sort.Search(len(objects), func(i int) bool { return order(&objects[i]) > 0 })
	return objects[from:to]
}

func ofKind(objects []sources.Object, kind string) []sources.Object {
	return run(objects, func(o *sources.Object) int { return strings.Compare(o.Kind, kind) })
}

// declaredOn picks those of one kind that were declared on a partition or, for the zero id, on the whole table.
func declaredOn(objects []sources.Object, partition sources.TableID) []sources.Object {
	namespace := ""
	if partition.Name != "" {
		namespace = partition.Quoted()
	}
	return run(objects, func(o *sources.Object) int { return strings.Compare(o.Namespace, namespace) })
}

// declared is a table's objects of one kind. A partition has those of its parent, and its own.
func declared(t *catalog.Table, kind string) []sources.Object {
	objects := ofKind(holder(t).Objects, kind)
	if t.Parent() != nil {
		return slices.Concat(declaredOn(objects, sources.TableID{}), declaredOn(objects, t.TableID))
	}
	return objects
}

func collect[T, Shown any](t *catalog.Table, kind sources.ObjectKind[T], show func(*T) *Shown) []*Shown {
	objects := declared(t, kind.Name)
	all := make([]*Shown, len(objects))
	for i := range objects {
		all[i] = show(kind.Decode(&objects[i]))
	}
	return all
}

// known reports whether the absence of a table's object of a kind means that there is none.
func known(t *catalog.Table, kind string) bool {
	return Read(t) && slices.Contains(t.Snapshot.Kinds(), kind) && !object.Hides(holder(t).Objects, kind) && !object.Hides(t.Snapshot.Objects(), kind)
}

// Indexes is by name, as are the other lists, with those of partitions last.
func Indexes(t *catalog.Table) []*Index {
	return collect(t, object.Indexes, func(i *object.Index) *Index {
		return &Index{
			Name: i.Name, Partition: t.Snapshot.PartitionLabel(i.Partition), Method: i.Method, Predicate: i.Predicate.Text,
			Keys: orderedKeys(i), Unique: i.Unique, Valid: !i.Invalid,
		}
	})
}

// keyOrder finds a key's place and its order among an index's options. A class of operators may stand between them.
var keyOrder = regexp.MustCompile(`(?:KEY|key) (\d+) (?:[^\s,]+ )??(DESC NULLS LAST|DESC|NULLS FIRST)`)

// orderedKeys are as in "due_on DESC".
func orderedKeys(index *object.Index) []string {
	keys := index.KeyTexts()
	options, _, _ := strings.Cut(index.Options, "INCLUDE (")
	for _, match := range keyOrder.FindAllStringSubmatch(options, -1) {
		if place, _ := strconv.Atoi(match[1]); place >= 1 && place <= len(keys) {
			keys[place-1] += " " + match[2]
		}
	}
	return keys
}

// Constraints leaves out keys.
func Constraints(t *catalog.Table) (all []*Constraint) {
	for _, o := range declared(t, object.Constraints.Name) {
		if object.PrimaryKey.Is(o) || object.ForeignKey.Is(o) {
			continue
		}
		c := object.Constraints.Decode(&o)
		all = append(all, &Constraint{
			Name: c.Name, Partition: t.Snapshot.PartitionLabel(c.Partition), Expression: c.Expression.Text,
			Kind: c.Kind, Fields: c.Fields, Enabled: !c.Disabled,
		})
	}
	return all
}

// Triggers lists them as assets.
func Triggers(t *catalog.Table) []*catalog.Trigger {
	return collect(t, object.Triggers, func(trigger *object.Trigger) *catalog.Trigger {
		return &catalog.Trigger{Trigger: trigger, Table: holder(t), Dropped: t.Dropped}
	})
}

// Policies lists them as assets.
func Policies(t *catalog.Table) []*catalog.Policy {
	return collect(t, object.Policies, func(policy *object.Policy) *catalog.Policy {
		return &catalog.Policy{Policy: policy, Table: holder(t), Dropped: t.Dropped}
	})
}

// StorageOf has only the row security of a partition, and that only where it is a table.
func StorageOf(t *catalog.Table) (shown Storage) {
	if t.Parent() != nil {
		if t.Snapshot.Rules().Dialect.Traits().PartitionsAreTables {
			shown.RowSecurity = RowSecurityOf(holder(t), t.TableID)
		}
		return shown
	}
	shown.RowSecurity = RowSecurityOf(t, sources.TableID{})
	if storage := object.Storages.Find(t.Objects, "", ""); storage != nil {
		shown.PartitionKey, shown.EstimatedRows = storage.PartitionKey.Text, storage.EstimatedRows
	}
	return shown
}

// RowSecurityOf is the switch of a table or, if one is given, of its partition. It is nil where that is not known.
func RowSecurityOf(t *catalog.Table, partition sources.TableID) *bool {
	on := object.StorageOf(t.Objects, partition).RowSecurity
	if !on && !known(t, object.Storages.Name) {
		return nil
	}
	return &on
}

// Warnings says what could not be read of the table.
func Warnings(t *catalog.Table) (warnings []sources.Warning) {
	if t.Warning != "" {
		warnings = append(warnings, sources.Warning{Table: t.Label(), Message: t.Warning})
	}
	if t.Skeleton() {
		return warnings
	}
	// What is hidden of routines and the like is no matter of a table's.
	everywhere := slices.DeleteFunc(slices.Clone(ofKind(t.Snapshot.Objects(), object.HiddenKinds.Name)), func(o sources.Object) bool {
		return slices.Contains(standaloneKinds, object.HiddenKinds.Decode(&o).Kind)
	})
	return append(warnings, object.Warnings(everywhere, holder(t).Table)...)
}

// Column is what a field has beyond its type.
type Column struct {
	Default, Generated string
	Identity           *bool
	DataType           sources.ObjectID
}

// Columns finds those of one table's fields.
type Columns struct {
	objects []sources.Object
	plain   Column
	// last is that of lastField, since several of its values are asked for in a row.
	last      *Column
	lastField string
}

// ColumnsOf gives empty ones where nothing was read.
func ColumnsOf(t *catalog.Table) Columns {
	columns := Columns{objects: ofKind(holder(t).Objects, object.Columns.Name)}
	if known(t, object.Columns.Name) {
		columns.plain.Identity = new(false)
	}
	return columns
}

// Of takes a field's name. Do not modify the result.
func (c *Columns) Of(field string) *Column {
	if len(c.objects) == 0 {
		return &c.plain
	}
	if c.last == nil || c.lastField != field {
		c.last, c.lastField = &c.plain, field
		if column := object.Columns.Find(c.objects, "", field); column != nil {
			c.last = &Column{column.Default.Text, column.Generated.Text, &column.Identity, column.DataType}
		}
	}
	return c.last
}

// KeyConstraint has the name and actions of a foreign key. It is empty where they were not read.
func KeyConstraint(key *catalog.ForeignKey) *object.Constraint {
	same := func(fields []string, target sources.TableID, targetFields []string, partition sources.TableID) bool {
		return partition == key.Partition && target == key.Target && slices.Equal(fields, key.Fields) && slices.Equal(targetFields, key.TargetFields)
	}
	// Equal keys take equal constraints in turn.
	earlier := 0
	for i := 0; &key.Table.ForeignKeys[i] != key.ForeignKey; i++ {
		if other := key.Table.ForeignKeys[i]; same(other.Fields, other.Target, other.TargetFields, other.Partition) {
			earlier++
		}
	}
	objects := declaredOn(ofKind(holder(key.Table).Objects, object.Constraints.Name), key.Partition)
	for _, o := range objects {
		if !object.ForeignKey.Is(o) {
			continue
		}
		if c := object.Constraints.Decode(&o); same(c.Fields, c.Target, c.TargetFields, c.Partition) {
			if earlier == 0 {
				return c
			}
			earlier--
		}
	}
	return &object.Constraint{}
}
