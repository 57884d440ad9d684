package notes

import (
	"slices"

	"github.com/schemagate/schemagate/sources"
)

// Renames are the new names of tables and of their parts. Unlike a diff, which tells what became of
// each name, they tell what became of each thing: also where it took a name that was in use.
type Renames struct {
	Tables map[sources.TableID]sources.TableID
	// Fields and Objects are under their table's new name.
	Fields  map[Field]string
	Objects map[sources.Ref]sources.ObjectID
}

// Field is a table's column.
type Field struct {
	Table sources.TableID
	Name  string
}

// FindRenames goes by the engine's own ids, between two reads of one database.
func FindRenames(before, after *sources.Snapshot, changes []sources.Change) Renames {
	r := Renames{map[sources.TableID]sources.TableID{}, map[Field]string{}, map[sources.Ref]sources.ObjectID{}}
	for _, change := range changes {
		if change.FormerObject.Kind != "" {
			r.Objects[sources.Ref{Table: change.TableID, Object: change.FormerObject}] = change.Object
		}
	}
	if before.Epoch() == "" || before.Epoch() != after.Epoch() {
		return r
	}
	byID := make(map[int64]*sources.Table, len(after.Tables()))
	for _, table := range after.Tables() {
		byID[table.NativeID] = table
	}
	for _, old := range before.Tables() {
		now := after.TableAt(old.TableID)
		if now == nil || now.NativeID != old.NativeID {
			now = byID[old.NativeID]
		}
		if old.NativeID == 0 || now == nil {
			continue
		}
		if now.TableID != old.TableID {
			r.Tables[old.TableID] = now.TableID
		}
		r.findFields(old, now)
	}
	return r
}

func (r Renames) findFields(old, now *sources.Table) {
	same := func(was, is sources.Field) bool { return was.NativeID == is.NativeID && was.Name == is.Name }
	if slices.EqualFunc(old.Fields, now.Fields, same) {
		return
	}
	names := make(map[int32]string, len(now.Fields))
	for _, field := range now.Fields {
		names[field.NativeID] = field.Name
	}
	for _, was := range old.Fields {
		if name, kept := names[was.NativeID]; kept && was.NativeID != 0 && name != was.Name {
			r.Fields[Field{now.TableID, was.Name}] = name
		}
	}
}
