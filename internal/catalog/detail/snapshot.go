package detail

import (
	"maps"
	"slices"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Namespace is a schema, with or without tables.
type Namespace struct {
	Name, Comment string
	TableCount    int
}

// DataType is a type that a user made.
type DataType struct {
	Name, Namespace, BaseType, Comment string
	Kind                               object.TypeKind
	Labels, Attributes                 []string
}

var standaloneKinds = []string{object.Routines.Name, object.DataTypes.Name, object.Sequences.Name, object.Namespaces.Name}

// Routines is by namespace and name, and not decoded yet.
func Routines(s *catalog.Snapshot) []sources.Object { return ofKind(s.Objects(), object.Routines.Name) }

// RoutineAssets decodes some of [Routines].
func RoutineAssets(s *catalog.Snapshot, routines []sources.Object) []*catalog.Routine {
	assets := make([]*catalog.Routine, len(routines))
	for i := range routines {
		assets[i] = &catalog.Routine{Routine: object.Routines.Decode(&routines[i]), Snapshot: s}
	}
	return assets
}

// Namespaces is by name.
func Namespaces(s *catalog.Snapshot) (all []*Namespace) {
	byName := map[string]*Namespace{}
	for _, namespace := range object.Namespaces.Among(ofKind(s.Objects(), object.Namespaces.Name)) {
		byName[namespace.Name] = &Namespace{Name: namespace.Name, Comment: namespace.Comment}
	}
	for _, table := range s.Tables() {
		if byName[table.Namespace] == nil {
			byName[table.Namespace] = &Namespace{Name: table.Namespace}
		}
		byName[table.Namespace].TableCount++
	}
	delete(byName, "")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, byName[name])
	}
	return all
}

// DataTypes is by namespace and name.
func DataTypes(s *catalog.Snapshot) (all []*DataType) {
	for _, o := range ofKind(s.Objects(), object.DataTypes.Name) {
		all = append(all, DataTypeAt(s, o.ObjectID))
	}
	return all
}

// DataTypeAt returns nil where there is none, as for the zero id.
func DataTypeAt(s *catalog.Snapshot, id sources.ObjectID) *DataType {
	if id.Name == "" {
		return nil
	}
	t := object.DataTypes.Find(s.Objects(), id.Namespace, id.Name)
	if t == nil {
		return nil
	}
	return &DataType{
		Name: s.Rules().Label(sources.TableID{Namespace: t.Namespace, Name: t.Name}), BaseType: t.BaseType, Comment: t.Comment,
		Namespace: t.Namespace, Kind: t.Kind, Labels: t.Labels, Attributes: t.AttributeTexts(),
	}
}

// SnapshotWarnings says what could not be read of tables and of objects.
func SnapshotWarnings(s *catalog.Snapshot) []sources.Warning {
	if !s.HasObjects() {
		return s.Warnings()
	}
	return append(s.Warnings(), object.Warnings(s.Objects(), s.Tables()...)...)
}
