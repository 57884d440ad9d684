package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

// origin is a field of a real table and the way that it is used: an index into resolver.fields, above
// four flags. Lists of origins are shared, and never changed in place.
type origin uint32

const (
	indirect origin = 1 << iota
	// starred has not been named on its way here, so only * can have brought it.
	starred
	// inRow is part of a whole-row value.
	inRow
	guessed

	flagBits = iota
	allFlags = 1<<flagBits - 1
)

func (o origin) has(flags origin) bool { return o&flags != 0 }

// field has no name where it stands for all the columns of its table that are not known.
type field struct {
	table *table
	name  string
}

// column is one column of a relation, or, if open, any number whose names are not known.
type column struct {
	name    string
	origins []origin
	open    bool
	// unnamed is set on a field or attribute that is still under its own name, and that nothing has named yet.
	unnamed bool
	// element is set on that of an unnested array, and hidden where a star brings its fields in its place.
	element, hidden bool
	// members are the fields of a struct, or of an array's structs, where they are known.
	members []column
	// nature is nil where nothing is known of the value, and outside a database's code.
	*nature
}

// relation is a table, or the result of a query or join.
type relation struct {
	columns []column
	// shape decides which rows there are.
	shape []origin
	// whole are the known tables all of whose columns are here. A name that fits no column is theirs.
	whole []*table
	// elements are the origins of unnested arrays whose fields are not known. A name that nothing else can have is theirs.
	elements []origin
}

func (r *resolver) fieldOf(o origin) field { return r.fields[o>>flagBits] }

func (r *resolver) originOf(t *table, name string) origin {
	r.Spend(columnWork)
	key := field{t, r.Fold(name)}
	o, ok := r.origins[key]
	if !ok {
		o = origin(len(r.fields)) << flagBits
		r.fields, r.origins[key] = append(r.fields, field{t, name}), o
		r.mentioned = append(r.mentioned, 0)
	}
	return o
}

func (r *resolver) union(lists ...[]origin) []origin {
	var only []origin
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
	if !r.Spend(4 * total) {
		return nil
	}
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// flagged is a copy of the origins with some flags set and others cleared.
func (r *resolver) flagged(origins []origin, set, unset origin) []origin {
	if !r.Spend(2 * len(origins)) {
		return nil
	}
	if !slices.ContainsFunc(origins, func(o origin) bool { return o&^unset|set != o }) {
		return origins
	}
	changed := make([]origin, len(origins))
	for i, o := range origins {
		changed[i] = o&^unset | set
	}
	return changed
}

func isOpen(c column) bool { return c.open }

// fit spreads columns over a number of positions. Those that open columns leave undecided get every
// origin that could be theirs.
func (r *resolver) fit(columns []column, width int) [][]origin {
	if !r.Spend(width + len(columns)) {
		return make([][]origin, width)
	}
	fitted := make([][]origin, width)
	first, last := 0, width
	for ; first < width && len(columns) > 0 && !columns[0].open; first++ {
		fitted[first], columns = columns[0].origins, columns[1:]
	}
	for ; last > first && len(columns) > 0 && !columns[len(columns)-1].open; last-- {
		fitted[last-1], columns = columns[len(columns)-1].origins, columns[:len(columns)-1]
	}
	undecided := r.allOrigins(columns)
	if len(columns) > 1 {
		undecided = r.flagged(undecided, guessed, 0)
	}
	for i := first; i < last; i++ {
		fitted[i] = undecided
	}
	return fitted
}

func (r *resolver) allOrigins(columns []column) []origin {
	if !r.Spend(columnWork * len(columns)) {
		return nil
	}
	lists := make([][]origin, len(columns))
	for i, c := range columns {
		lists[i] = c.origins
	}
	return r.union(lists...)
}

// countOn notes that the statement needs the columns in their places, even those that only a star has brought.
func (r *resolver) countOn(columns []column) {
	for _, c := range columns {
		for _, o := range c.origins {
			if r.Spend(1) && o.has(starred) && r.mentioned[o>>flagBits] != 0 && r.fieldOf(o).name != "" {
				r.mention([]origin{o | inRow})
			}
		}
	}
}

// renamed gives a relation's first columns other names.
func (r *resolver) renamed(rel *relation, names []string) *relation {
	if len(names) == 0 || !r.Spend(columnWork*(len(names)+len(rel.columns))) {
		return rel
	}
	columns := make([]column, len(names))
	open := slices.IndexFunc(rel.columns, isOpen)
	for i, origins := range r.fit(rel.columns, len(names)) {
		columns[i] = column{name: names[i], origins: origins}
		if i < len(rel.columns) && (open < 0 || i < open) {
			// An engine that binds by id sees through the new name.
			columns[i].nature, columns[i].unnamed = rel.columns[i].nature, rel.columns[i].unnamed && r.ByID
			columns[i].members = rel.columns[i].members
		}
	}
	r.countOn(rel.columns)
	r.pair(rel.columns, columns, use.Reads)
	if open < 0 || open >= len(names) {
		columns = append(columns, rel.columns[min(len(names), len(rel.columns)):]...)
	}
	return &relation{columns: columns, shape: rel.shape}
}
