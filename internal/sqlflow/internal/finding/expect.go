package finding

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Expect notes whether something holds that the code counts on. It is a fault only if it once did, since
// a server's version or mode may let code do without it. The fault's message tells it from others.
func (l *Log) Expect(holds bool, f use.Fault) {
	if !l.Active() {
		return
	}
	defer l.byName()()
	if holds {
		l.Found(f.Kind, model.Name{f.Message})
		return
	}
	if !f.Certain {
		defer l.Unsurely()()
	}
	l.Absent(model.Name{f.Message}, f)
}

func unmet(t *sources.Table, predicate string) use.Fault {
	return use.Fault{Kind: use.Unmet, Message: t.Label() + " " + predicate, Ref: sources.Ref{Table: t.TableID}, Certain: true}
}

// Hinted expects the indexes that a hint names, or gives the start of.
func (l *Log) Hinted(t *sources.Table, names []string) {
	if !l.Active() || t == nil || len(names) == 0 {
		return
	}
	indexes := l.Indexes(t)
	for _, name := range names {
		var fitting []*object.Index
		for _, index := range indexes {
			if l.Spend(1) && !index.Invalid && strings.HasPrefix(strings.ToLower(index.Name), strings.ToLower(name)) {
				fitting = append(fitting, index)
			}
		}
		exact := slices.ContainsFunc(fitting, func(index *object.Index) bool { return strings.EqualFold(index.Name, name) })
		l.Expect(exact || len(fitting) == 1, unmet(t, "has no index "+name+" for its hint"))
	}
}

var partKinds = map[model.PartKind]string{
	model.IndexPart: object.Indexes.Name, model.ConstraintPart: object.Constraints.Name, model.TriggerPart: object.Triggers.Name, model.PolicyPart: object.Policies.Name,
}

// Altered expects the objects of a table that DDL names.
func (l *Log) Altered(t *sources.Table, parts []model.Part) {
	if !l.Active() || t == nil {
		return
	}
	for _, part := range parts {
		if kind := partKinds[part.Kind]; l.DB.Lists(kind) && l.Spend(1) {
			l.Expect(l.HasObject(t, kind, part.Name), unmet(t, "has no "+kind+" "+part.Name))
		}
	}
}

// Searched expects a full-text index on just the columns of a MATCH.
func (l *Log) Searched(t *sources.Table, columns []string) {
	if !l.Active() || t == nil {
		return
	}
	serves := func(index *object.Index) bool {
		other := func(field string) bool { return !l.among(columns, field) }
		return index.Method == "FULLTEXT" && !index.Invalid && len(index.Fields) == len(columns) && !slices.ContainsFunc(index.Fields, other)
	}
	l.Expect(slices.ContainsFunc(l.Indexes(t), serves), unmet(t, "has no full-text index on just "+strings.Join(columns, ", ")))
}

func (l *Log) among(names []string, name string) bool {
	return l.Spend(len(names)) && slices.ContainsFunc(names, func(other string) bool { return l.Same(other, name) })
}

// Merged expects a unique key in which the fields that an upsert gives can meet an old row's.
func (l *Log) Merged(t *sources.Table, fields []string) {
	differs := func(field string) bool {
		extra := l.Extra(t, field)
		return !l.among(fields, field) && (!l.FillsItself(t, field) || extra.Identity)
	}
	meets := func(index *object.Index) bool { return index.Unique && !slices.ContainsFunc(index.Fields, differs) }
	f := unmet(t, "has no unique key for its upsert to meet, so that adds a row each time")
	f.Certain = false
	l.Expect(t.Kind == sources.KindView || slices.ContainsFunc(l.Indexes(t), meets), f)
}

// Grouped expects that the fields of a GROUP BY pick one row of a table whose other fields are selected.
func (l *Log) Grouped(t *sources.Table, fields []string) {
	covered := func(key []string) bool {
		return len(key) > 0 && !slices.ContainsFunc(key, func(field string) bool { return !l.among(fields, field) })
	}
	nullable := func(name string) bool {
		field := t.FieldAt([]string{name})
		return field == nil || field.Nullable
	}
	// PostgreSQL goes by the primary key alone.
	picks := func(index *object.Index) bool {
		return l.Dialect.Family == syntax.MySQL && index.Unique && covered(index.Fields) && !slices.ContainsFunc(index.Fields, nullable)
	}
	f := unmet(t, "has no key within its GROUP BY, which the other columns that it selects need")
	f.Certain = false
	l.Expect(covered(t.PrimaryKey) || slices.ContainsFunc(l.Indexes(t), picks), f)
}

// givenNull expects the fields that are given NULL to take it.
func (l *Log) givenNull(t *sources.Table, write model.Write, fields []string) {
	for _, at := range write.Nulls {
		if at >= len(fields) || t.Kind == sources.KindView {
			continue
		}
		field := t.FieldAt([]string{fields[at]})
		if field == nil {
			continue
		}
		takes := field.Nullable && !slices.Contains(l.CheckedNotNull(t), field.Name)
		if extra := l.Extra(t, field.Name); l.Dialect.Family == syntax.MySQL && extra != nil {
			takes = takes || write.Action == model.Insert && extra.Identity
		}
		l.Expect(takes, use.Fault{
			Kind: use.Unfilled, Message: "it writes NULL to " + t.Label() + "." + field.Name + ", which takes none",
			Ref: sources.Ref{Table: t.TableID, Field: field.Name}, Certain: write.Action != model.Insert || !l.TriggerMayFill(t, field.Name),
		})
	}
}

// Commanded notes the writes that a table of its kind, or in its place, cannot take.
func (l *Log) Commanded(t *sources.Table, write model.Write) {
	switch materialized := t.Kind == sources.KindMaterializedView; {
	case write.Refreshes:
		l.Expect(materialized, unmet(t, "is not a materialized view, and cannot be refreshed"))
	case write.Truncates:
		isView := t.Kind == sources.KindView || materialized && l.Dialect.Family == syntax.Postgres
		l.Expect(!isView, unmet(t, "is a view, and cannot be truncated"))
	}
	if l.Dialect.Family == syntax.MySQL && l.Events != nil && t.TableID == l.Of.Table {
		l.Fault(use.Fault{Kind: use.Unwritable, Message: "a trigger cannot write to its own table", Ref: sources.Ref{Table: t.TableID}, Certain: true})
	}
}
