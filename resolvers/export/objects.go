package export

import (
	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/detail"
	"github.com/schemagate/schemagate/sources/object"
)

// What export knows of objects. Each case repeats a resolver of resolvers/objects.go, or a binding of gqlgen.yml.

func (e *exporter) flagOrNull(set *bool) {
	if set == nil {
		e.null()
	} else {
		e.flag(*set)
	}
}

// planValues is planObject for a type whose fields, but for those that more plans, need no planning.
func planValues[T any](e *exporter, selections ast.SelectionSet, types []string, values map[string]writer[*T], more func(graphql.CollectedField) writer[*T]) writer[*T] {
	return planObject(e, selections, types, func(field graphql.CollectedField) writer[*T] {
		if write := values[field.Name]; write != nil || more == nil {
			return write
		}
		return more(field)
	})
}

func ofTable[T any](e *exporter, table *catalog.Table, get func(*catalog.Table) T) T {
	e.UseObjects(table.Snapshot, detail.Count(table))
	return get(table)
}

func planObjects[T any](e *exporter, get func(*catalog.Table) []T, write writer[T]) writer[*catalog.Table] {
	return func(t *catalog.Table) { writeList(e, ofTable(e, t, get), write) }
}

func (e *exporter) tableObjects(field graphql.CollectedField) writer[*catalog.Table] {
	storage := func(t *catalog.Table) *detail.Storage {
		return e.decoded.storage.of(t, func(t *catalog.Table) detail.Storage { return ofTable(e, t, detail.StorageOf) })
	}
	switch field.Name {
	case "objectsRead":
		return func(t *catalog.Table) { e.flag(detail.Read(t)) }
	case "indexes":
		return planObjects(e, detail.Indexes, e.index(field.Selections))
	case "constraints":
		return planObjects(e, detail.Constraints, e.constraint(field.Selections))
	case "triggers":
		return planObjects(e, detail.Triggers, e.trigger(field.Selections))
	case "policies":
		return planObjects(e, detail.Policies, e.policy(field.Selections))
	case "rowSecurity":
		return func(t *catalog.Table) { e.flagOrNull(storage(t).RowSecurity) }
	case "partitionKey":
		return func(t *catalog.Table) { e.textOrNull(storage(t).PartitionKey) }
	case "estimatedRows":
		return func(t *catalog.Table) {
			if rows := storage(t).EstimatedRows; rows != nil {
				_ = graphql.MarshalFloatContext(*rows).MarshalGQLContext(e.ctx, &e.out) // It is finite.
			} else {
				e.null()
			}
		}
	}
	return planAsset[*catalog.Table](e, field)
}

// last keeps what was decoded of one thing, for the next field that is selected of it.
type last[K comparable, V any] struct {
	key   K
	value V
}

func (l *last[K, V]) of(key K, decode func(K) V) *V {
	if l.key != key {
		l.key, l.value = key, decode(key)
	}
	return &l.value
}

// decoded is what an exporter keeps of objects.
type decoded struct {
	storage    last[*catalog.Table, detail.Storage]
	columns    last[*catalog.Table, detail.Columns]
	constraint last[*catalog.ForeignKey, *object.Constraint]
	types      map[typeKey]*detail.DataType
}

func (e *exporter) column(f *catalog.Field) *detail.Column {
	return e.decoded.columns.of(f.Table, func(t *catalog.Table) detail.Columns { return ofTable(e, t, detail.ColumnsOf) }).Of(f.Name)
}

func (e *exporter) fieldObjects(field graphql.CollectedField) writer[*catalog.Field] {
	switch field.Name {
	case "default":
		return func(f *catalog.Field) { e.textOrNull(e.column(f).Default) }
	case "generated":
		return func(f *catalog.Field) { e.textOrNull(e.column(f).Generated) }
	case "identity":
		return func(f *catalog.Field) { e.flagOrNull(e.column(f).Identity) }
	case "dataType":
		write := e.dataType(field.Selections)
		return func(f *catalog.Field) { write(e.typeOf(f)) }
	}
	return planAsset[*catalog.Field](e, field)
}

type typeKey struct {
	snapshot        *catalog.Snapshot
	namespace, name string
}

// typeOf decodes each type once, however many fields have it.
func (e *exporter) typeOf(f *catalog.Field) *detail.DataType {
	id := &e.column(f).DataType
	if id.Name == "" {
		return nil
	}
	key := typeKey{f.Table.Snapshot, id.Namespace, id.Name}
	if e.decoded.types == nil {
		e.decoded.types = map[typeKey]*detail.DataType{}
	}
	if e.decoded.types[key] == nil {
		e.decoded.types[key] = detail.DataTypeAt(key.snapshot, *id)
	}
	return e.decoded.types[key]
}

func (e *exporter) keyObjects(field graphql.CollectedField) writer[*catalog.ForeignKey] {
	constraint := func(k *catalog.ForeignKey) *object.Constraint {
		return *e.decoded.constraint.of(k, func(k *catalog.ForeignKey) *object.Constraint {
			e.UseObjects(k.Table.Snapshot, detail.CountForKey(k))
			return detail.KeyConstraint(k)
		})
	}
	switch field.Name {
	case "partition":
		return func(k *catalog.ForeignKey) { e.textOrNull(k.PartitionLabel()) }
	case "name":
		return func(k *catalog.ForeignKey) { e.textOrNull(constraint(k).Name) }
	case "onDelete":
		return func(k *catalog.ForeignKey) { e.textOrNull(constraint(k).OnDelete) }
	case "onUpdate":
		return func(k *catalog.ForeignKey) { e.textOrNull(constraint(k).OnUpdate) }
	}
	return nil
}

func (e *exporter) index(selections ast.SelectionSet) writer[*detail.Index] {
	return planValues(e, selections, []string{"Index"}, map[string]writer[*detail.Index]{
		"name":      func(i *detail.Index) { e.text(i.Name) },
		"partition": func(i *detail.Index) { e.textOrNull(i.Partition) },
		"keys":      func(i *detail.Index) { e.texts(i.Keys) },
		"unique":    func(i *detail.Index) { e.flag(i.Unique) },
		"method":    func(i *detail.Index) { e.textOrNull(i.Method) },
		"predicate": func(i *detail.Index) { e.textOrNull(i.Predicate) },
		"valid":     func(i *detail.Index) { e.flag(i.Valid) },
	}, nil)
}

func (e *exporter) constraint(selections ast.SelectionSet) writer[*detail.Constraint] {
	return planValues(e, selections, []string{"Constraint"}, map[string]writer[*detail.Constraint]{
		"name":       func(c *detail.Constraint) { e.text(c.Name) },
		"partition":  func(c *detail.Constraint) { e.textOrNull(c.Partition) },
		"kind":       func(c *detail.Constraint) { e.text(string(c.Kind)) },
		"fields":     func(c *detail.Constraint) { e.texts(c.Fields) },
		"expression": func(c *detail.Constraint) { e.textOrNull(c.Expression) },
		"enabled":    func(c *detail.Constraint) { e.flag(c.Enabled) },
	}, nil)
}

func (e *exporter) dataType(selections ast.SelectionSet) writer[*detail.DataType] {
	return planValues(e, selections, []string{"DataType"}, map[string]writer[*detail.DataType]{
		"name":       func(t *detail.DataType) { e.text(t.Name) },
		"namespace":  func(t *detail.DataType) { e.textOrNull(t.Namespace) },
		"kind":       func(t *detail.DataType) { e.text(string(t.Kind)) },
		"labels":     func(t *detail.DataType) { e.texts(t.Labels) },
		"baseType":   func(t *detail.DataType) { e.textOrNull(t.BaseType) },
		"attributes": func(t *detail.DataType) { e.texts(t.Attributes) },
		"comment":    func(t *detail.DataType) { e.textOrNull(t.Comment) },
	}, nil)
}

func (e *exporter) routine(selections ast.SelectionSet) writer[*catalog.Routine] {
	return planValues(e, selections, []string{"Routine", "Asset"}, map[string]writer[*catalog.Routine]{
		"namespace":   func(r *catalog.Routine) { e.textOrNull(r.Namespace) },
		"signature":   func(r *catalog.Routine) { e.text(r.Signature()) },
		"returns":     func(r *catalog.Routine) { e.textOrNull(r.Returns) },
		"routineKind": func(r *catalog.Routine) { e.text(string(r.Kind)) },
		"language":    func(r *catalog.Routine) { e.text(r.Language) },
		"comment":     func(r *catalog.Routine) { e.textOrNull(r.Comment) },
		"dropped":     func(r *catalog.Routine) { e.flag(r.Dropped) },
	}, func(field graphql.CollectedField) writer[*catalog.Routine] {
		return planAsset[*catalog.Routine](e, field)
	})
}

func (e *exporter) trigger(selections ast.SelectionSet) writer[*catalog.Trigger] {
	return planValues(e, selections, []string{"Trigger", "Asset"}, map[string]writer[*catalog.Trigger]{
		"partition":  func(t *catalog.Trigger) { e.textOrNull(t.PartitionLabel()) },
		"timing":     func(t *catalog.Trigger) { e.text(t.Timing) },
		"events":     func(t *catalog.Trigger) { e.texts(t.Events) },
		"forEachRow": func(t *catalog.Trigger) { e.flag(t.ForEachRow) },
		"condition":  func(t *catalog.Trigger) { e.textOrNull(t.Condition()) },
		"enabled":    func(t *catalog.Trigger) { e.flag(t.Enabled()) },
		"dropped":    func(t *catalog.Trigger) { e.flag(t.Dropped) },
	}, func(field graphql.CollectedField) writer[*catalog.Trigger] {
		switch field.Name {
		case "table":
			write := e.table(field.Selections)
			return func(t *catalog.Trigger) { write(t.Table) }
		case "routine":
			write := e.routine(field.Selections)
			return func(t *catalog.Trigger) { write(t.Runs()) }
		}
		return planAsset[*catalog.Trigger](e, field)
	})
}

func (e *exporter) policy(selections ast.SelectionSet) writer[*catalog.Policy] {
	return planValues(e, selections, []string{"Policy", "Asset"}, map[string]writer[*catalog.Policy]{
		"partition":   func(p *catalog.Policy) { e.textOrNull(p.PartitionLabel()) },
		"command":     func(p *catalog.Policy) { e.text(p.Command) },
		"restrictive": func(p *catalog.Policy) { e.flag(p.Restrictive) },
		"roles":       func(p *catalog.Policy) { e.texts(p.Roles) },
		"expression":  func(p *catalog.Policy) { e.textOrNull(p.Expression()) },
		"check":       func(p *catalog.Policy) { e.textOrNull(p.CheckText()) },
		"enabled":     func(p *catalog.Policy) { e.flag(p.Enabled()) },
		"dropped":     func(p *catalog.Policy) { e.flag(p.Dropped) },
	}, func(field graphql.CollectedField) writer[*catalog.Policy] {
		if field.Name == "table" {
			write := e.table(field.Selections)
			return func(p *catalog.Policy) { write(p.Table) }
		}
		return planAsset[*catalog.Policy](e, field)
	})
}
