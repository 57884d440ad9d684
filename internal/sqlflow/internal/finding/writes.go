package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Filled notes each required field that an INSERT leaves out.
func (l *Log) Filled(t *sources.Table, fills func(field string) bool) {
	if !l.DB.Lists(object.Columns.Name) || hidesDefaults(t) || t.Kind == sources.KindView || t.Kind == sources.KindForeignTable {
		return
	}
	checked := l.CheckedNotNull(t)
	for _, field := range t.Fields {
		if field.Nullable && !slices.Contains(checked, field.Name) || object.HasOwnDefault(field.Type) || fills(field.Name) || l.FillsItself(t, field.Name) {
			continue
		}
		l.Fault(use.Fault{
			Kind: use.Unfilled, Message: "an INSERT into " + t.Label() + " leaves out the required column " + field.Name,
			Ref: sources.Ref{Table: t.TableID, Field: field.Name}, Certain: !l.TriggerMayFill(t, field.Name),
		})
	}
}

// Given notes each of the fields that is given a value, and takes none.
func (l *Log) Given(t *sources.Table, write model.Write, fields []string) {
	l.givenNull(t, write, fields)
	if write.Overrides || l.Dialect.Family != syntax.Postgres && l.Dialect.Family != syntax.MySQL {
		return
	}
	defer l.byName()() // The server looks each time.
	for i, field := range fields {
		extra := l.Extra(t, field)
		generated := extra != nil && (extra.Always || extra.Generated.Text != "")
		f := use.Fault{
			Kind: use.Unwritable, Message: t.Label() + "." + field + " is always generated, and cannot be given a value",
			Ref: sources.Ref{Table: t.TableID, Field: field}, Certain: true,
		}
		switch {
		case l.Dialect.Family == syntax.Postgres && generated:
			l.Fault(f)
		case l.Dialect.Family == syntax.MySQL && field != "":
			// MariaDB takes a NULL, and outside its strict mode any value.
			f.Kind, f.Certain = use.Unmet, !slices.Contains(write.Nulls, i)
			l.Expect(!generated, f)
		}
	}
}

// Refreshed finds the index that a concurrent refresh needs: any that is unique, whole, and on columns alone.
func (l *Log) Refreshed(t *sources.Table) {
	if !l.Active() || !l.DB.Lists(object.Indexes.Name) || !t.Complete() || !l.Spend(len(t.Objects)) {
		return
	}
	indexes := slices.DeleteFunc(object.Indexes.Among(t.Objects), func(index *object.Index) bool {
		computed := func(key object.Expression) bool {
			return strings.Contains(key.Text, "(") && !slices.Contains(index.Fields, key.Text)
		}
		return !index.Unique || index.Predicate.Text != "" || slices.ContainsFunc(index.Keys, computed)
	})
	for _, index := range indexes {
		l.Use(use.Use{Ref: sources.Ref{Table: t.TableID, Object: lookup.IDOf(object.Indexes, index)}, Reason: use.Refers, Certain: len(indexes) == 1, ByPosition: true})
	}
	if len(indexes) == 0 {
		l.Fault(use.Fault{Kind: use.MissingKey, Message: t.Label() + " has no unique index, and so cannot be refreshed concurrently", Ref: sources.Ref{Table: t.TableID}, Certain: true})
	}
}

// checkImmediate notes a key that ON CONFLICT finds and cannot use.
func (l *Log) checkImmediate(t *sources.Table, constraint string, fault use.Fault) {
	if key := l.Constraint(t, constraint); key != nil && strings.HasPrefix(key.Options, "DEFERRABLE") {
		fault.Message = "ON CONFLICT cannot use " + constraint + " of " + t.Label() + ", which is deferrable"
		l.Fault(fault)
	}
}

func hidesDefaults(t *sources.Table) bool {
	return slices.ContainsFunc(object.HiddenKinds.Among(t.Objects), func(hidden *object.Hidden) bool { return hidden.Kind == object.Columns.Name })
}

// Conflict finds the key that ON CONFLICT needs.
func (l *Log) Conflict(t *sources.Table, write model.Write) {
	owner := cmp.Or(t.Parent(), t).TableID
	missing := use.Fault{Kind: use.MissingKey, Ref: sources.Ref{Table: owner}, Certain: true}
	switch {
	case t.Kind == sources.KindView:
	case write.Constraint != "" && l.DB.Lists(object.Constraints.Name):
		key := l.Constraint(t, write.Constraint)
		if key == nil {
			missing.Message = t.Label() + " has no constraint " + write.Constraint
			l.Fault(missing)
			return
		}
		l.Use(use.Use{Ref: sources.Ref{Table: owner, Object: lookup.IDOf(object.Constraints, key)}, Reason: use.Refers, Certain: true})
		defer l.byName()()
		l.checkImmediate(t, key.Name, missing)
		l.goesWith(owner, key.Fields, true)
		for _, index := range l.UniqueIndexes(t, key.Fields) {
			if index.Constraint == key.Name {
				l.goesWith(owner, index.Fields, true)
			}
		}
	case len(write.Key) > 0 && l.DB.Lists(object.Indexes.Name):
		defer l.byName()() // The index is chosen each time.
		indexes := l.UniqueIndexes(t, slices.Compact(slices.Sorted(slices.Values(write.Key))))
		hasPartial := len(indexes) > 0
		indexes = slices.DeleteFunc(indexes, func(index *object.Index) bool { return index.Predicate.Text != "" && !write.Partial })
		for _, index := range indexes {
			l.checkImmediate(t, index.Constraint, missing)
			l.Use(use.Use{Ref: sources.Ref{Table: owner, Object: lookup.IDOf(object.Indexes, index)}, Reason: use.Refers, Certain: len(indexes) == 1, ByPosition: true})
			l.goesWith(owner, index.Fields, len(indexes) == 1)
		}
		if len(indexes) == 0 && !slices.ContainsFunc(write.Key, func(name string) bool { return t.FieldAt([]string{name}) == nil }) {
			missing.Message = t.Label() + " has no unique index on " + strings.Join(write.Key, ", ")
			if hasPartial {
				missing.Message += " but a partial one, whose WHERE the ON CONFLICT lacks"
			}
			l.Fault(missing)
		}
	}
}

// goesWith notes the fields of a key, included ones too: it is dropped with any of them.
func (l *Log) goesWith(table sources.TableID, fields []string, certain bool) {
	for _, field := range fields {
		l.Use(use.Use{Ref: sources.Ref{Table: table, Field: field}, Reason: use.Refers, Certain: certain, ByPosition: true})
	}
}

func (l *Log) byName() (end func()) {
	byID := l.ByID
	l.ByID = false
	return func() { l.ByID = byID }
}

// Labels notes the labels that code spells for an enum.
func (l *Log) Labels(enum *object.DataType, labels []string) {
	if enum == nil || enum.Kind != object.Enum || !l.Spend(len(labels)*len(enum.Labels)) {
		return
	}
	ref := sources.Ref{Object: lookup.IDOf(object.DataTypes, enum)}
	for _, label := range labels {
		if !slices.Contains(enum.Labels, label) {
			l.Fault(use.Fault{Kind: use.MissingLabel, Message: enum.Name + " has no label " + label, Ref: ref, Word: label, Certain: true})
			continue
		}
		l.Use(use.Use{Ref: ref, Reason: use.Refers, Label: label, Certain: true})
		if l.ByID {
			l.Use(use.Use{Ref: ref, Reason: use.Refers, Certain: true})
		}
	}
}
