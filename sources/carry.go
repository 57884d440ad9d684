package sources

import (
	"slices"
	"strings"
)

// Carry completes a fresh snapshot with what an earlier one knew and this read could not see: the
// fields of a table that was sampled, unreadable or an empty collection. A sampled table also keeps
// the types seen before, so that the luck of a sample is never a change.
//
// For a sampled table, absent may confirm that some of the missing fields are gone; it can be nil.
func Carry(earlier, fresh *Snapshot, absent func(table TableID, fields []string) []string) *Snapshot {
	var structure Structure
	for i, table := range fresh.tables {
		old := earlier.byID[table.TableID]
		if old == nil || table.Complete() && (table.Kind != KindCollection || len(table.Fields) > 0) {
			continue
		}
		if structure.Tables == nil {
			structure = fresh.Structure()
		}
		carryTable(old, &structure.Tables[i], absent)
	}
	if structure.Tables == nil {
		return fresh
	}
	return NewSnapshot(structure, fresh.CapturedAt)
}

func carryTable(old, table *Table, absent func(TableID, []string) []string) {
	if len(table.Fields) == 0 {
		table.Fields, table.PrimaryKey, table.ForeignKeys = old.Fields, old.PrimaryKey, old.ForeignKeys
		return
	}
	table.Fields = slices.Clone(table.Fields)
	var unseen []Field
	var probes []string
	for _, was := range old.Fields {
		switch is := table.FieldAt(was.Steps()); {
		case is == nil:
			unseen = append(unseen, was)
			if probeable(was) {
				probes = append(probes, was.Name)
			}
		case table.Sampled:
			is.Type, is.Nullable = unionOfTypes(was.Type, is.Type), was.Nullable || is.Nullable
		}
	}
	if table.Sampled && absent != nil && len(probes) > 0 {
		gone := absent(table.TableID, probes)
		unseen = slices.DeleteFunc(unseen, func(f Field) bool { return probeable(f) && slices.Contains(gone, f.Name) })
	}
	table.Fields = append(table.Fields, unseen...)

	// The earlier order stands, so that equal knowledge has an equal digest.
	position := make(map[string]int, len(old.Fields))
	for i, was := range old.Fields {
		position[strings.Join(was.Steps(), "\x00")] = i - len(old.Fields)
	}
	slices.SortStableFunc(table.Fields, func(a, b Field) int {
		return position[strings.Join(a.Steps(), "\x00")] - position[strings.Join(b.Steps(), "\x00")]
	})
}

// probeable reports whether the field's dotted name stands for it alone.
func probeable(field Field) bool {
	return !slices.Contains(field.Path, AnyKey) && strings.Count(field.Name, ".") == len(field.Steps())-1
}

func unionOfTypes(a, b string) string {
	types := strings.Split(a+TypeSeparator+b, TypeSeparator)
	slices.Sort(types)
	types = slices.Compact(types)
	if len(types) > 1 {
		// A field that held only nulls has no other type to show.
		types = slices.DeleteFunc(types, func(name string) bool { return name == "null" || name == "" })
	}
	return strings.Join(types, TypeSeparator)
}
