package lookup

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Extra is what a field has beyond its type, or nil.
func (f *Finder) Extra(t *sources.Table, field string) *object.Column {
	return objectOf(f, t, object.Columns, field)
}

// Invisible lists the fields that a star leaves out.
func (f *Finder) Invisible(t *sources.Table) (fields []string) {
	f.Spend(len(objectsOf(t)))
	for _, o := range objectsOf(t) {
		// Few are, and decoding takes long.
		if o.Kind == object.Columns.Name && strings.Contains(o.Body, `"invisible":true`) {
			fields = append(fields, o.Name)
		}
	}
	return fields
}

// CheckedNotNull lists the fields that a check keeps from being null.
func (f *Finder) CheckedNotNull(t *sources.Table) (fields []string) {
	f.Spend(len(objectsOf(t)))
	for _, o := range objectsOf(t) {
		if o.Kind != object.Constraints.Name || !strings.Contains(strings.ToUpper(o.Body), "IS NOT NULL") {
			continue
		}
		if c := f.Constraint(t, o.Name); c != nil && len(c.Fields) == 1 && use.ForbidsNull(c) {
			fields = append(fields, c.Fields[0])
		}
	}
	return fields
}

// Constraint returns nil where the table has none of the name.
func (f *Finder) Constraint(t *sources.Table, name string) *object.Constraint {
	return objectOf(f, t, object.Constraints, name)
}

// Indexes lists all of a table's.
func (f *Finder) Indexes(t *sources.Table) []*object.Index { return allOf(f, t, object.Indexes) }

// UniqueIndexes lists those on just some columns.
func (f *Finder) UniqueIndexes(t *sources.Table, columns []string) []*object.Index {
	return slices.DeleteFunc(allOf(f, t, object.Indexes), func(index *object.Index) bool { return !f.serves(index, columns) })
}

// serves reports whether an index is unique on just those columns.
func (f *Finder) serves(index *object.Index, columns []string) bool {
	keyed := func(key object.Expression) bool {
		return slices.ContainsFunc(columns, func(name string) bool {
			// A key may be quoted, and followed by its order or class.
			return f.Same(key.Text, name) || strings.HasPrefix(key.Text+" ", name+" ") || strings.HasPrefix(key.Text, `"`+name+`"`)
		})
	}
	return index.Unique && len(index.Keys) == len(columns) && !slices.ContainsFunc(index.Keys, func(key object.Expression) bool { return !keyed(key) })
}

// Ancestors lists the tables whose fields a table shares: what it is a partition of, or inherits from.
func (f *Finder) Ancestors(id sources.TableID) []*sources.Table {
	ancestors, known := f.ancestors[id]
	if !known {
		if f.ancestors == nil {
			f.ancestors = map[sources.TableID][]*sources.Table{}
		}
		ancestors = f.findAncestors(TableAt(f.DB, id))
		f.ancestors[id] = ancestors
	}
	return ancestors
}

func (f *Finder) findAncestors(t *sources.Table) []*sources.Table {
	if t == nil || !f.Spend(EntryWork) {
		return nil
	}
	if t.Parent() != nil {
		return []*sources.Table{t.Parent()}
	}
	family := []*sources.Table{t}
	for i := 0; i < len(family); i++ {
		storage := objectOf(f, family[i], object.Storages, "")
		if storage == nil {
			continue
		}
		for _, id := range storage.Inherits {
			if parent := TableAt(f.DB, id); parent != nil && f.Spend(len(family)) && !slices.Contains(family, parent) {
				family = append(family, parent)
			}
		}
	}
	return family[1:]
}

// FillsItself reports whether a field has a value where an INSERT gives none.
func (f *Finder) FillsItself(t *sources.Table, field string) bool {
	extra := objectOf(f, t, object.Columns, field)
	if extra == nil {
		return false
	}
	domain := f.DB.DataType(extra.DataType.Namespace, extra.DataType.Name)
	return extra.Identity || extra.Default.Text != "" || extra.Generated.Text != "" || domain != nil && domain.Default.Text != ""
}

// TriggerMayFill reports whether a trigger may give a field a value before its row is inserted.
func (f *Finder) TriggerMayFill(t *sources.Table, field string) bool {
	if !f.DB.Lists(object.Triggers.Name) {
		return true
	}
	return slices.ContainsFunc(allOf(f, t, object.Triggers), func(trigger *object.Trigger) bool {
		if trigger.Timing == "AFTER" || trigger.Disabled || !slices.Contains(trigger.Events, "INSERT") {
			return false
		}
		body := f.DB.Body(trigger.Routine)
		return body == nil || f.maySet(body, field)
	})
}

// maySet reports whether a trigger's function may give a field of its row a value.
func (f *Finder) maySet(body *model.Routine, field string) (may bool) {
	model.Each(body.Body, func(s *model.Statement) {
		sets := slices.ContainsFunc(s.Into, func(into model.Name) bool {
			return f.Same(into.Last(), "new") || len(into) > 1 && f.Same(into.Last(), field)
		})
		// It may also return another row, or none.
		other := s.Kind == model.Return && s.Query != nil && !s.ReturnsOwnRow()
		may = may || !f.Spend(1) || sets || other || s.Kind == model.Unread
	})
	return may
}
