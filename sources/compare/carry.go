package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// Carry completes a fresh snapshot with what an earlier one knew and this read could not see: objects,
// and the fields and keys of a table that was sampled, read in part or an empty collection. A sampled
// table also keeps the types seen before, and gains only those that no sample would miss, so that the
// luck of a sample is never a change. What was a map stays one while its keys may be data.
//
// For a sampled table, absent may confirm that some of the missing fields are gone; it can be nil.
func Carry(earlier, fresh *sources.Snapshot, absent func(table sources.TableID, fields []string) []string) *sources.Snapshot {
	return carryObjects(earlier, CarryTables(earlier, fresh, absent))
}

// CarryTables is Carry without the objects.
func CarryTables(earlier, fresh *sources.Snapshot, absent func(table sources.TableID, fields []string) []string) *sources.Snapshot {
	var structure sources.Structure
	for i, table := range fresh.Tables() {
		old := earlier.TableAt(table.TableID)
		if old == nil {
			continue
		}
		believed := table.Complete() && (table.Kind != sources.KindCollection || len(table.Fields) > 0)
		knownMaps := foldedIn(table.Signs, old.Fields)
		if believed && len(knownMaps) == 0 {
			continue
		}
		if structure.Tables == nil {
			structure = fresh.Structure()
		}
		if len(knownMaps) > 0 {
			structure.Tables[i].Fields = knownMaps.foldAll(table.Fields)
		}
		if !believed {
			carryFields(old, &structure.Tables[i], absent)
			carryKeys(old, &structure.Tables[i])
		}
	}
	if structure.Tables == nil {
		return fresh
	}
	return sources.NewSnapshot(structure, fresh.CapturedAt)
}

func carryFields(old, table *sources.Table, absent func(sources.TableID, []string) []string) {
	if len(table.Fields) == 0 {
		table.Fields = old.Fields
		if table.Warning != "" {
			table.Comment = cmp.Or(table.Comment, old.Comment)
		}
		if table.Kind == sources.KindUnknown {
			table.Kind = old.Kind
		}
		return
	}
	table.Fields = slices.Clone(table.Fields)
	var unseen []sources.Field
	var probes []string
	for _, was := range foldedIn(table.Signs, table.Fields).absorb(old) {
		switch is := table.FieldAt(was.Steps()); {
		case is == nil && dropped(table.Signs, was):
		case is == nil:
			unseen = append(unseen, was)
			if probeable(was) {
				probes = append(probes, was.Name)
			}
		case table.Sampled:
			seen := beyondChance(table.Signs, *is)
			is.Type, is.Nullable = unionOfTypes(was.Type, seen.Type), was.Nullable || seen.Nullable
		}
	}
	if table.Sampled && absent != nil && len(probes) > 0 {
		gone := absent(table.TableID, probes)
		unseen = slices.DeleteFunc(unseen, func(f sources.Field) bool { return probeable(f) && slices.Contains(gone, f.Name) })
	}
	table.Fields = append(table.Fields, unseen...)

	// The earlier order stands, so that equal knowledge has an equal digest.
	position := make(map[string]int, len(old.Fields))
	for i, was := range old.Fields {
		position[pathKey(was.Steps())] = i - len(old.Fields)
	}
	slices.SortStableFunc(table.Fields, func(a, b sources.Field) int {
		return position[pathKey(a.Steps())] - position[pathKey(b.Steps())]
	})
}

// carryKeys keeps each earlier key whose fields are still there. An account that sees some columns
// only is shown a part of a key, or none of it.
func carryKeys(old, table *sources.Table) {
	lost := func(name string) bool { return table.FieldAt([]string{name}) == nil }
	if isPartOf(table.PrimaryKey, old.PrimaryKey) && !slices.ContainsFunc(old.PrimaryKey, lost) {
		table.PrimaryKey = old.PrimaryKey
	}
	kept := slices.DeleteFunc(slices.Clone(old.ForeignKeys), func(key sources.ForeignKey) bool { return slices.ContainsFunc(key.Fields, lost) })
	added := slices.DeleteFunc(slices.Clone(table.ForeignKeys), func(key sources.ForeignKey) bool {
		return slices.ContainsFunc(kept, func(was sources.ForeignKey) bool { return was.Target == key.Target && isPartOf(key.Fields, was.Fields) })
	})
	table.ForeignKeys = slices.Concat(kept, added)
}

func isPartOf(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(name string) bool { return !slices.Contains(whole, name) })
}

// probeable reports whether the field's dotted name stands for it alone.
func probeable(field sources.Field) bool {
	return !slices.Contains(field.Path, sources.AnyKey) && strings.Count(field.Name, ".") == len(field.Steps())-1
}

func unionOfTypes(a, b string) string {
	types := strings.FieldsFunc(a+sources.TypeSeparator+b, func(c rune) bool { return string(c) == sources.TypeSeparator })
	slices.Sort(types)
	types = slices.Compact(types)
	if len(types) > 1 {
		types = slices.DeleteFunc(types, func(name string) bool { return name == onlyNull })
	}
	return strings.Join(types, sources.TypeSeparator)
}
