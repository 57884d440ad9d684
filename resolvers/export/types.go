package export

import (
	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
)

// What export knows of each type. Each case repeats a binding of gqlgen.yml.

var (
	tableTypes      = []string{"Table", "Asset"}
	fieldTypes      = []string{"Field", "Asset"}
	foreignKeyTypes = []string{"ForeignKey"}
	labelTypes      = []string{"Label"}
	annotationTypes = []string{"Annotation"}
)

func (e *exporter) table(selections ast.SelectionSet) writer[*catalog.Table] {
	return planObject(e, selections, tableTypes, func(field graphql.CollectedField) writer[*catalog.Table] {
		switch field.Name {
		case "namespace":
			return func(t *catalog.Table) { e.textOrNull(t.Namespace) }
		case "kind":
			return func(t *catalog.Table) { e.text(string(t.Kind)) }
		case "skeleton":
			return func(t *catalog.Table) { e.flag(t.Skeleton()) }
		case "dropped":
			return func(t *catalog.Table) { e.flag(t.Dropped) }
		case "sampled":
			return func(t *catalog.Table) { e.flag(t.Sampled) }
		case "comment":
			return func(t *catalog.Table) { e.textOrNull(t.Comment) }
		case "documentation":
			e.needsNotes = true
			return func(t *catalog.Table) { e.textOrNull(e.notes.Documentation(t)) }
		case "primaryKey":
			return func(t *catalog.Table) { e.texts(t.PrimaryKey) }
		case "foreignKeys":
			write := e.foreignKey(field.Selections)
			return func(t *catalog.Table) { writeList(e, t.References(), write) }
		case "fields":
			// One value stands for each field in turn, as nothing keeps it once it is written.
			write, current := e.field(field.Selections), &catalog.Field{}
			return func(t *catalog.Table) {
				e.list(len(t.Fields), func(i int) {
					*current = catalog.Field{Field: &t.Fields[i], Table: t}
					write(current)
				})
			}
		}
		return e.tableObjects(field)
	})
}

func (e *exporter) field(selections ast.SelectionSet) writer[*catalog.Field] {
	return planObject(e, selections, fieldTypes, func(field graphql.CollectedField) writer[*catalog.Field] {
		switch field.Name {
		case "type":
			return func(f *catalog.Field) { e.textOrNull(f.Type) }
		case "nullable":
			return func(f *catalog.Field) { e.flagOrNull(f.KnownNullable()) }
		case "dropped":
			return func(f *catalog.Field) { e.flag(f.Dropped) }
		case "comment":
			return func(f *catalog.Field) { e.textOrNull(f.Comment) }
		case "documentation":
			e.needsNotes = true
			return func(f *catalog.Field) { e.textOrNull(e.notes.Documentation(f)) }
		case "table":
			write := e.table(field.Selections)
			return func(f *catalog.Field) { write(f.Table) }
		}
		return e.fieldObjects(field)
	})
}

func (e *exporter) foreignKey(selections ast.SelectionSet) writer[*catalog.ForeignKey] {
	return planObject(e, selections, foreignKeyTypes, func(field graphql.CollectedField) writer[*catalog.ForeignKey] {
		switch field.Name {
		case "fields":
			return func(k *catalog.ForeignKey) { e.texts(k.Fields) }
		case "referencedTable":
			return func(k *catalog.ForeignKey) { e.text(k.TargetLabel()) }
		case "referencedFields":
			return func(k *catalog.ForeignKey) { e.texts(k.TargetFields) }
		}
		return e.keyObjects(field)
	})
}

func (e *exporter) annotation(selections ast.SelectionSet) writer[*catalog.Annotation] {
	return planObject(e, selections, annotationTypes, func(field graphql.CollectedField) writer[*catalog.Annotation] {
		switch field.Name {
		case "description":
			return func(a *catalog.Annotation) { e.textOrNull(a.Description) }
		case "owner":
			return func(a *catalog.Annotation) { e.textOrNull(a.Owner) }
		case "tags":
			return func(a *catalog.Annotation) { e.texts(a.Tags) }
		case "updatedAt":
			return func(a *catalog.Annotation) { graphql.MarshalTime(a.UpdatedAt).MarshalGQL(&e.out) }
		case "updatedBy":
			return func(a *catalog.Annotation) { e.textOrNull(a.UpdatedBy) }
		case "revision":
			return func(a *catalog.Annotation) { graphql.MarshalInt(a.Revision).MarshalGQL(&e.out) }
		}
		return nil
	})
}

func (e *exporter) label(selections ast.SelectionSet) writer[*label.Label] {
	return planObject(e, selections, labelTypes, func(field graphql.CollectedField) writer[*label.Label] {
		switch field.Name {
		case "kind":
			return func(l *label.Label) { e.text(string(l.Kind)) }
		case "value":
			return func(l *label.Label) { e.text(l.Value) }
		case "origin":
			return func(l *label.Label) { e.text(string(l.Origin)) }
		case "pattern":
			return func(l *label.Label) { e.textOrNull(l.Pattern) }
		case "inherited":
			return func(l *label.Label) { e.flag(l.Inherited) }
		}
		return nil
	})
}
