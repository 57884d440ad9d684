package trace

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
)

// Origin is a field of a real table and the way that it is used: an index into Ledger.fields, above
// four flags. Lists of origins are shared, and never changed in place.
type Origin uint32

// The flags.
const (
	Indirect Origin = 1 << iota
	// Starred has not been named on its way here, so only * can have brought it.
	Starred
	// InRow is part of a whole-row value.
	InRow
	Guessed

	flagBits = iota
	AllFlags = 1<<flagBits - 1
)

// Has reports whether any of the flags is set.
func (o Origin) Has(flags Origin) bool { return o&flags != 0 }

// Field has no name where it stands for all the columns of its table that are not known.
type Field struct {
	Table *Table
	Name  string
}

// FieldOf is the field that an origin stands for.
func (l *Ledger) FieldOf(o Origin) Field { return l.fields[o>>flagBits] }

// OriginOf is a table's field, without flags.
func (l *Ledger) OriginOf(t *Table, name string) Origin {
	l.Spend(lookup.ColumnWork)
	key := Field{t, l.Fold(name)}
	o, ok := l.origins[key]
	if !ok {
		o = Origin(len(l.fields)) << flagBits
		l.fields, l.origins[key] = append(l.fields, Field{t, name}), o
		l.mentioned = append(l.mentioned, 0)
	}
	return o
}

// Union may be one of the lists itself.
func (l *Ledger) Union(lists ...[]Origin) []Origin {
	var only []Origin
	total := 0
	for _, list := range lists {
		total += len(list)
		if len(list) > 0 {
			only = list
		}
	}
	if total == len(only) {
		return only
	}
	if !l.Spend(4 * total) {
		return nil
	}
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Flagged is a copy of the origins with some flags set and others cleared.
func (l *Ledger) Flagged(origins []Origin, set, unset Origin) []Origin {
	if !l.Spend(2 * len(origins)) {
		return nil
	}
	if !slices.ContainsFunc(origins, func(o Origin) bool { return o&^unset|set != o }) {
		return origins
	}
	changed := make([]Origin, len(origins))
	for i, o := range origins {
		changed[i] = o&^unset | set
	}
	return changed
}

// AllOrigins is the union of those of the columns.
func (l *Ledger) AllOrigins(columns []Column) []Origin {
	if !l.Spend(lookup.ColumnWork * len(columns)) {
		return nil
	}
	lists := make([][]Origin, len(columns))
	for i, c := range columns {
		lists[i] = c.Origins
	}
	return l.Union(lists...)
}

// WholeRow is the origins of a relation's row, taken as one value.
func (l *Ledger) WholeRow(rel *Relation) []Origin {
	return l.Flagged(l.AllOrigins(rel.Columns), InRow, 0)
}
