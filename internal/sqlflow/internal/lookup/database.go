package lookup

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Catalog finds tables by the names that SQL gives them.
type Catalog interface {
	// Table returns nil for a table that is not known.
	Table(name []sources.Identifier) *sources.Table
}

// Structure is all of a database but its code. Lookups ignore letter case where the engine does.
type Structure interface {
	// Catalog gives tables with their objects.
	Catalog
	// SearchPath is where a bare name is looked for by code that has no path of its own.
	SearchPath() []string
	// Routines lists the overloads of a name.
	Routines(namespace, name string) []*object.Routine
	DataType(namespace, name string) *object.DataType
	Sequence(namespace, name string) *object.Sequence
	// Named lists the tables, fields and routines whose name is the word, in any letter case.
	Named(word string) []sources.Ref
	// Lists reports whether objects of a kind were read, so that one which is not listed is absent.
	Lists(kind string) bool
}

// Database is a Structure with its code.
type Database interface {
	Structure
	// Body returns nil for a routine whose code is not known.
	Body(routine sources.ObjectID) *model.Routine
}

// TablesOnly is a Database in which nothing else is known.
func TablesOnly(catalog Catalog) Database { return tablesOnly{catalog} }

type tablesOnly struct{ Catalog }

func (tablesOnly) SearchPath() []string                   { return nil }
func (tablesOnly) Routines(_, _ string) []*object.Routine { return nil }
func (tablesOnly) DataType(_, _ string) *object.DataType  { return nil }
func (tablesOnly) Sequence(_, _ string) *object.Sequence  { return nil }
func (tablesOnly) Named(string) []sources.Ref             { return nil }
func (tablesOnly) Lists(string) bool                      { return false }
func (tablesOnly) Body(sources.ObjectID) *model.Routine   { return nil }

// IDOf is an object's identity.
func IDOf[T any](kind sources.ObjectKind[T], value *T) sources.ObjectID {
	namespace, name := kind.Identity(value)
	return sources.ObjectID{Kind: kind.Name, Namespace: namespace, Name: name}
}

// objectsOf are a table's, or for a partition its parent's.
func objectsOf(t *sources.Table) []sources.Object {
	if parent := t.Parent(); parent != nil {
		return parent.Objects
	}
	return t.Objects
}

// placeOf is -1 where no object has the kind and the name.
func (f *Finder) placeOf(objects []sources.Object, kind, name string) int {
	return slices.IndexFunc(objects, func(o sources.Object) bool { return o.Kind == kind && f.Same(o.Name, name) })
}

// HasObject reports whether a table has one of a kind and a name.
func (f *Finder) HasObject(t *sources.Table, kind, name string) bool {
	objects := objectsOf(t)
	f.Spend(len(objects))
	return f.placeOf(objects, kind, name) >= 0
}

// objectOf decodes one of a table's objects. It returns nil where there is none of the name.
func objectOf[T any](f *Finder, t *sources.Table, kind sources.ObjectKind[T], name string) *T {
	objects := objectsOf(t)
	i := f.placeOf(objects, kind.Name, name)
	if i < 0 || !f.Spend(len(objects)+decodeWork) {
		return nil
	}
	return kind.Among(objects[i : i+1])[0]
}

// allOf decodes a table's objects of one kind.
func allOf[T any](f *Finder, t *sources.Table, kind sources.ObjectKind[T]) []*T {
	values := kind.Among(objectsOf(t))
	f.Spend(len(objectsOf(t)) + decodeWork*len(values))
	return values
}

// TableAt finds a table by its identity, or returns nil.
func TableAt(catalog Catalog, id sources.TableID) *sources.Table { return catalog.Table(quoted(id)) }

func quoted(id sources.TableID) []sources.Identifier {
	return model.Map(model.NewName(id.Namespace, id.Name), func(part string) sources.Identifier { return sources.Identifier{Text: part, Quoted: true} })
}
