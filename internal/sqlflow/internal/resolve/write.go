package resolve

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// change is what one write puts into a table. The columns bear the target's names.
type change struct {
	target *table
	relation
}

func (r *resolver) changes(q *model.Query, s, outer *scope) []change {
	var changes []change
	var rivals []column
	for _, write := range q.Writes {
		targets := r.targets(write, s)
		if len(targets) == 0 {
			r.doubt("cannot tell which table is written")
			r.query(write.Rows, s)
			continue
		}
		visible := s
		if write.Action == model.Insert {
			visible = r.without(s, targets[0], outer)
		}
		r.checkUnrivalled(write, rivals)
		rows := r.query(write.Rows, visible)
		for _, target := range targets {
			if target.table == nil {
				changes = append(changes, r.through(target, write, rows)...)
				continue
			}
			r.command(target.table, write)
			placed := r.place(target.table, write, rows)
			changes = append(changes, change{target.table, *placed})
			if write.Proposed != "" {
				// A column that the insert leaves out is proposed with its default.
				proposed := r.renamed(placed, write.ProposedColumns)
				s.ranges = append(s.ranges, rangeEntry{name: model.Name{write.Proposed}, aliased: true, relation: r.withDefaults(proposed, target.table)})
				if len(write.ProposedColumns) > 0 {
					s.columns = append(s.columns, proposed.columns...)
				} else {
					rivals = r.rivals(write, target.table, placed)
				}
			}
		}
	}
	return changes
}

func (r *resolver) targets(write model.Write, s *scope) []rangeEntry {
	if len(write.Target) > 0 {
		if entry := r.findRange(&scope{ranges: s.ranges}, write.Target); entry != nil {
			return []rangeEntry{*entry}
		}
		return nil
	}
	if !r.Dialect.UpdatesJoins || write.Action != model.Update || len(write.Columns) == 0 || len(s.ranges) < 2 || !r.Spend(len(s.ranges)) {
		return s.ranges[:min(1, len(s.ranges))]
	}
	var possible []rangeEntry
	for _, entry := range s.ranges {
		if r.has(entry.columns, write.Columns[0]) && entry.table != nil {
			return []rangeEntry{entry}
		} else if entry.table != nil && slices.ContainsFunc(entry.columns, isOpen) {
			possible = append(possible, entry)
		}
	}
	if len(possible) != 1 {
		r.problem("cannot tell which table has the column " + write.Columns[0])
	}
	if len(possible) == 0 {
		return s.ranges[:1]
	}
	return possible
}

// without is the scope that an insert's rows see: every source but its target.
func (r *resolver) without(s *scope, target rangeEntry, outer *scope) *scope {
	rest := &scope{parent: outer}
	for _, entry := range s.ranges {
		if r.Spend(columnWork*(1+len(entry.columns))) && !slices.Equal(entry.name, target.name) {
			rest.ranges = append(rest.ranges, entry)
			rest.columns, rest.whole = append(rest.columns, entry.columns...), append(rest.whole, entry.whole...)
		}
	}
	return rest
}

// place gives a write's rows the names of the columns that they go to.
func (r *resolver) place(target *table, write model.Write, rows *relation) *relation {
	if !r.Spend(columnWork * (len(rows.columns) + len(write.Columns))) {
		return &relation{}
	}
	columns := r.columnsOf(target).columns
	if write.ByName {
		return r.placeByName(columns, rows)
	}
	if len(write.Fixed) > 0 {
		return r.placeBeside(target, write, rows)
	}
	return r.placeAmong(target, columns, write, rows)
}

// placeByName leaves out the rows' columns that the target is known to lack.
func (r *resolver) placeByName(columns []column, rows *relation) *relation {
	placed, anyName := &relation{shape: rows.shape}, slices.ContainsFunc(columns, isOpen)
	for _, c := range rows.columns {
		if i := r.indexOf(columns, c.name); i >= 0 && !c.open {
			c.name = columns[i].name
		} else if !anyName && !c.open {
			continue
		}
		placed.columns = append(placed.columns, column{name: c.name, open: c.open, origins: r.flagged(c.origins, 0, starred)})
	}
	return placed
}

// placeBeside fills the columns that PARTITION has given no constant.
func (r *resolver) placeBeside(target *table, write model.Write, rows *relation) *relation {
	columns := r.columnsOf(target).columns
	fixed := model.Map(write.Fixed, func(name string) column { return column{name: r.fieldName(target, columns, name)} })
	others := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !c.open && r.has(fixed, c.name) })
	placed := r.placeAmong(target, others, write, rows)
	placed.columns = append(placed.columns, fixed...)
	return placed
}

func (r *resolver) placeAmong(target *table, columns []column, write model.Write, rows *relation) *relation {
	names, open := write.Columns, slices.ContainsFunc(rows.columns, isOpen)
	if len(names) == 0 && slices.ContainsFunc(columns, isInvisible) {
		columns = slices.DeleteFunc(slices.Clone(columns), isInvisible)
	}
	if len(names) == 0 && write.Action == model.Insert && !open {
		columns = r.fillable(target, columns, len(rows.columns))
	}
	r.checkWrite(target, write, columns, rows)
	switch {
	case len(names) > 0:
	case write.Action != model.Insert:
		return &relation{}
	case slices.ContainsFunc(columns, isOpen) && write.Rows != nil && write.Rows.From == nil && write.Rows.Branches == nil:
		// VALUES has no names to lend to a target that is not known.
		return &relation{shape: r.union(rows.shape, r.flagged(r.allOrigins(rows.columns), guessed, 0))}
	case slices.ContainsFunc(columns, isOpen):
		return &relation{columns: r.distinctly(rows.columns), shape: rows.shape}
	case open:
		names = model.Map(columns, func(c column) string { return c.name })
	case len(rows.columns) < len(columns) && len(rows.columns) > 0 && !r.Dialect.FillsFirstColumns && !target.temporary:
		return r.placeAround(columns, rows)
	default:
		names = model.Map(columns[:min(len(columns), len(rows.columns))], func(c column) string { return c.name })
	}
	if !open && len(rows.columns) > len(names) {
		r.problem(fmt.Sprintf("%d values are written to %d columns of %s", len(rows.columns), len(names), target.ref))
	}
	placed := &relation{columns: make([]column, len(names)), shape: rows.shape}
	for i, origins := range r.fit(rows.columns, len(names)) {
		placed.columns[i] = column{name: r.fieldName(target, columns, names[i]), origins: origins}
	}
	return placed
}

// placeAround fits too few values to a table, whose identity or generated columns take none and are
// not marked in a snapshot.
func (r *resolver) placeAround(columns []column, rows *relation) *relation {
	placed, skipped := &relation{columns: slices.Clone(columns), shape: rows.shape}, len(columns)-len(rows.columns)
	for i := range placed.columns {
		placed.columns[i].origins = r.flagged(r.allOrigins(rows.columns[max(0, i-skipped):min(i+1, len(rows.columns))]), guessed, 0)
	}
	return placed
}

// fieldName spells a written column as its table does.
func (r *resolver) fieldName(target *table, columns []column, name string) string {
	if !r.Spend(len(columns)) {
		return name
	}
	if i := slices.IndexFunc(columns, func(c column) bool { return r.Same(c.name, name) }); i >= 0 {
		return columns[i].name
	}
	if !target.temporary && !target.created && !slices.ContainsFunc(columns, isOpen) {
		r.problem(target.ref.String() + " has no column " + name)
	}
	return name
}

// through follows a write to a CTE or subquery down to the tables that it selects from.
func (r *resolver) through(target rangeEntry, write model.Write, rows *relation) []change {
	var changes []change
	add := func(origins []origin, values []origin) {
		for _, o := range origins {
			if f := r.fieldOf(o); !o.has(indirect) && r.Spend(lookup.EntryWork) {
				r.command(f.table, write)
				c := change{f.table, relation{shape: rows.shape}}
				if len(write.Columns) > 0 {
					c.columns = []column{{name: f.name, origins: values, open: f.name == ""}}
				}
				changes = append(changes, c)
			}
		}
	}
	if len(write.Columns) == 0 {
		add(r.allOrigins(target.columns), nil)
	}
	for i, values := range r.fit(rows.columns, len(write.Columns)) {
		add(r.within(target.relation, write.Columns[i]).origins, values)
	}
	if len(changes) == 0 || write.Action == model.Insert && len(write.Columns) == 0 {
		r.doubt("cannot tell what is written through " + target.name.Last())
	}
	return changes
}

// store records a write: as flows, or in a temporary table for whatever reads it later.
func (r *resolver) store(target *table, columns []column, shape []origin) {
	r.target = target
	if !target.temporary {
		target.written = true
		r.emit(target, columns, shape)
		return
	}
	held := r.columnsOf(target)
	if !r.Spend((columnWork + len(columns)) * (1 + len(held.columns))) {
		return
	}
	updated := &relation{columns: slices.Clone(held.columns), shape: r.union(held.shape, shape), whole: held.whole}
	for _, c := range columns {
		if i := slices.IndexFunc(updated.columns, func(old column) bool { return old.open == c.open && r.Same(old.name, c.name) }); i >= 0 {
			updated.columns[i].origins, updated.columns[i].members = r.union(updated.columns[i].origins, c.origins), nil
		} else {
			updated.columns = append(updated.columns, c)
		}
	}
	target.contents = updated
}

// distinctly names each column, and no two alike.
func (r *resolver) distinctly(columns []column) []column {
	named, taken := slices.Clone(columns), make(map[string]bool, len(columns))
	for i := range named {
		c := &named[i]
		if c.open {
			continue
		}
		if c.name == "" {
			c.name = fmt.Sprintf("_col%d", i+1)
		}
		for taken[r.Fold(c.name)] {
			c.name = fmt.Sprintf("%s_%d", c.name, i+1)
		}
		taken[r.Fold(c.name)] = true
	}
	return named
}
