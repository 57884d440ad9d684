package resolve

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/sources/syntax"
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
			r.GeneralProblem("cannot tell which table is written")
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
			r.Command(target.table, write)
			placed := r.place(target.table, write, rows)
			changes = append(changes, change{target.table, *placed})
			if write.Proposed != "" {
				// A column that the insert leaves out is proposed with its default.
				proposed := r.renamed(placed, write.ProposedColumns)
				s.ranges = append(s.ranges, rangeEntry{name: model.Name{write.Proposed}, aliased: true, relation: r.WithDefaults(proposed, target.table)})
				if len(write.ProposedColumns) > 0 {
					s.Columns = append(s.Columns, proposed.Columns...)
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
	inSubquery := func(entry rangeEntry) bool { return entry.table == nil && r.Has(entry.Columns, write.Columns[0]) }
	if r.Active() && r.Dialect.Family == syntax.MySQL && !slices.ContainsFunc(s.ranges, inSubquery) {
		unmute := r.Muted()
		_, matches := r.Listed(s.Columns, write.Columns[0])
		unmute()
		r.checkUnique(write.Columns[0], matches)
	}
	var possible []rangeEntry
	for _, entry := range s.ranges {
		if r.Has(entry.Columns, write.Columns[0]) && entry.table != nil {
			return []rangeEntry{entry}
		} else if entry.table != nil && slices.ContainsFunc(entry.Columns, trace.IsOpen) {
			possible = append(possible, entry)
		}
	}
	if len(possible) != 1 {
		r.Problem("cannot tell which table has the column " + write.Columns[0])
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
		if r.Spend(columnWork*(1+len(entry.Columns))) && !slices.Equal(entry.name, target.name) {
			rest.ranges = append(rest.ranges, entry)
			rest.Columns, rest.Whole = append(rest.Columns, entry.Columns...), append(rest.Whole, entry.Whole...)
		}
	}
	return rest
}

// place gives a write's rows the names of the columns that they go to.
func (r *resolver) place(target *table, write model.Write, rows *relation) *relation {
	if !r.Spend(columnWork * (len(rows.Columns) + len(write.Columns))) {
		return &relation{}
	}
	columns := r.ColumnsOf(target).Columns
	if write.ByName {
		return r.PlaceByName(columns, rows)
	}
	if len(write.Fixed) > 0 {
		return r.placeBeside(target, write, rows)
	}
	return r.placeAmong(target, columns, write, rows)
}

// placeBeside fills the columns that PARTITION has given no constant.
func (r *resolver) placeBeside(target *table, write model.Write, rows *relation) *relation {
	columns := r.ColumnsOf(target).Columns
	fixed := model.Map(write.Fixed, func(name string) column { return column{Name: r.FieldName(target, columns, name)} })
	others := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !c.Open && r.Has(fixed, c.Name) })
	placed := r.placeAmong(target, others, write, rows)
	placed.Columns = append(placed.Columns, fixed...)
	return placed
}

func (r *resolver) placeAmong(target *table, columns []column, write model.Write, rows *relation) *relation {
	names, open := write.Columns, slices.ContainsFunc(rows.Columns, trace.IsOpen)
	if len(names) == 0 && slices.ContainsFunc(columns, trace.IsInvisible) {
		columns = slices.DeleteFunc(slices.Clone(columns), trace.IsInvisible)
	}
	if len(names) == 0 && write.Action == model.Insert && !open {
		columns = r.Fillable(target, columns, len(rows.Columns))
	}
	r.checkWrite(target, write, columns, rows)
	switch {
	case len(names) > 0:
	case write.Action != model.Insert:
		return &relation{}
	case slices.ContainsFunc(columns, trace.IsOpen) && write.Rows != nil && write.Rows.From == nil && write.Rows.Branches == nil:
		// VALUES has no names to lend to a target that is not known.
		return &relation{Shape: r.Union(rows.Shape, r.Flagged(r.AllOrigins(rows.Columns), trace.Guessed, 0))}
	case slices.ContainsFunc(columns, trace.IsOpen):
		return r.byOwnNames(rows)
	case open:
		names = model.Map(columns, func(c column) string { return c.Name })
	case len(rows.Columns) < len(columns) && len(rows.Columns) > 0 && !r.Dialect.FillsFirstColumns && !target.Temporary:
		return r.PlaceAround(columns, rows)
	default:
		names = model.Map(columns[:min(len(columns), len(rows.Columns))], func(c column) string { return c.Name })
	}
	if !open && len(rows.Columns) > len(names) {
		r.Problem(fmt.Sprintf("%d values are written to %d columns of %s", len(rows.Columns), len(names), target.Ref))
	}
	placed := &relation{Columns: make([]column, len(names)), Shape: rows.Shape}
	for i, origins := range r.Fit(rows.Columns, len(names)) {
		placed.Columns[i] = column{Name: r.FieldName(target, columns, names[i]), Origins: origins}
	}
	return placed
}

// byOwnNames is for a target whose columns are not known. A value that has no name to lend goes to the whole.
func (r *resolver) byOwnNames(rows *relation) *relation {
	placed := &relation{Shape: rows.Shape}
	for i, c := range r.Distinctly(rows.Columns) {
		if c.Name != rows.Columns[i].Name {
			c.Name, c.Open = "", true
		}
		placed.Columns = append(placed.Columns, c)
	}
	return placed
}

// through follows a write to a CTE or subquery down to the tables that it selects from.
func (r *resolver) through(target rangeEntry, write model.Write, rows *relation) []change {
	var changes []change
	add := func(origins []origin, values []origin) {
		for _, o := range origins {
			if f := r.FieldOf(o); !o.Has(trace.Indirect) && r.Spend(lookup.EntryWork) {
				r.Command(f.Table, write)
				c := change{f.Table, relation{Shape: rows.Shape}}
				if len(write.Columns) > 0 {
					c.Columns = []column{{Name: f.Name, Origins: values, Open: f.Name == ""}}
				}
				changes = append(changes, c)
			}
		}
	}
	if len(write.Columns) == 0 {
		add(r.AllOrigins(target.Columns), nil)
	}
	for i, values := range r.Fit(rows.Columns, len(write.Columns)) {
		add(r.within(target.relation, write.Columns[i]).Origins, values)
	}
	if len(changes) == 0 || write.Action == model.Insert && len(write.Columns) == 0 {
		r.GeneralProblem("cannot tell what is written through " + target.name.Last())
	}
	return changes
}
