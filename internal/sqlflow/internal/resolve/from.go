package resolve

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// from joins sources into a scope. lateral is outer, plus whatever stands to the left of these sources.
func (r *resolver) from(list []model.Source, outer, lateral *scope) *scope {
	s := &scope{parent: lateral}
	var shapes [][]origin
	for i := range list {
		source := &list[i]
		right, ranges := r.source(source, outer, s)
		before := *s
		s.ranges = append(s.ranges, ranges...)
		shapes = append(shapes, right.shape)
		if r.Spend(columnWork * (len(right.columns) + len(right.whole) + len(ranges))) {
			shapes = append(shapes, r.join(s, right, source))
		}
		if len(source.On) > 0 {
			shapes = append(shapes, r.steering(source.On, &scope{relation: s.relation, ranges: s.ranges, parent: outer}))
		}
		if source.Filters {
			*s = before
		}
	}
	s.shape = r.union(shapes...)
	return s
}

func (r *resolver) source(source *model.Source, outer, left *scope) (*relation, []rangeEntry) {
	entry := rangeEntry{name: source.Table}
	switch {
	case source.Group != nil:
		group := r.from(source.Group, outer, left)
		if source.Alias == "" {
			return &group.relation, group.ranges
		}
		entry.relation = &group.relation
	case source.Query != nil && source.Lateral:
		entry.relation = r.query(source.Query, left)
	case source.Query != nil:
		entry.relation = r.query(source.Query, outer)
	case len(source.Table) == 0:
		entry.relation = r.calls(source, left)
	case r.isArray(source, left):
		alias := cmp.Or(source.Alias, source.Table.Last())
		return r.elementsOf(alias, r.value(model.Expr{{Column: source.Table}}, left, false)), nil
	default:
		if !source.Target || r.Dialect.WritesThroughCTEs {
			entry.relation = r.findCTE(outer, source.Table)
		}
		if entry.relation == nil {
			entry.table = r.sourceTable(source)
			entry.relation = r.contents(entry.table, !source.Target)
		}
	}
	entry.relation = r.renamed(entry.relation, source.Columns)
	if source.Hidden {
		entry.relation = &relation{columns: model.Map(entry.columns, func(c column) column { c.hidden = true; return c })}
	}
	if source.Alias != "" {
		entry.name, entry.aliased = model.Name{source.Alias}, true
	}
	if len(entry.name) == 0 {
		return entry.relation, nil
	}
	return entry.relation, []rangeEntry{entry}
}

func (r *resolver) calls(source *model.Source, left *scope) *relation {
	result := &relation{}
	for _, call := range source.Calls {
		value := r.value(call.Args, left, false)
		origins := value.origins
		if call.Guessed {
			origins = r.flagged(origins, guessed, 0)
		}
		if call.Element != "" {
			each := r.elementsOf(call.Element, value)
			result.columns, result.elements = append(result.columns, each.columns...), each.elements
			continue
		}
		if call.Spreads && value.members != nil && (len(call.Columns) == 0 || len(call.Columns) == len(value.members)) {
			result.columns = append(result.columns, r.renamed(&relation{columns: r.fieldsOf(value)}, call.Columns).columns...)
			continue
		}
		if known := r.functionRows(source, &call, left); known != nil {
			result.columns = append(result.columns, r.spread(column{origins: origins}, known)...)
			continue
		}
		for _, name := range call.Columns {
			result.columns = append(result.columns, column{name: name, origins: origins})
			if len(call.Columns) == 1 {
				result.columns[len(result.columns)-1].members = value.members
			}
		}
		// More names than columns: the values are records.
		if len(call.Columns) == 0 || len(source.Calls) == 1 && len(source.Columns) > len(call.Columns) {
			result.columns = append(result.columns, column{origins: origins, open: true})
		}
	}
	return result
}

// join adds the right side's columns to the scope, and returns those that USING or NATURAL compares.
func (r *resolver) join(s *scope, right *relation, source *model.Source) []origin {
	shared := source.Using
	var keys [][]origin
	if source.Natural {
		shared, keys = r.natural(&s.relation, right)
	}
	merged := make([]column, len(shared))
	for i, name := range shared {
		left := r.within(&s.relation, name)
		sides := [][]origin{left.origins, r.within(right, name).origins}
		keys = append(keys, sides...)
		merged[i] = column{name: name, origins: r.union(sides...), nature: left.nature}
		if source.Outer == model.Left || source.Outer == model.Right {
			merged[i].origins = sides[source.Outer-model.Left]
		}
	}
	s.columns, s.whole = append(s.columns, right.columns...), append(s.whole, right.whole...)
	if len(s.elements) > 0 && len(right.elements) > 0 {
		s.elements = r.flagged(r.union(s.elements, right.elements), guessed, 0)
	} else {
		s.elements = r.union(s.elements, right.elements)
	}
	if len(shared) > 0 && r.Spend((columnWork+len(shared))*len(s.columns)) {
		s.columns = slices.Concat(merged, slices.DeleteFunc(slices.Clone(s.columns), func(c column) bool {
			return slices.ContainsFunc(shared, func(name string) bool { return r.Same(c.name, name) })
		}))
	}
	if source.UsingAlias != "" {
		s.ranges = append(s.ranges, rangeEntry{relation: &relation{columns: merged}, name: model.Name{source.UsingAlias}, aliased: true})
	}
	return r.mention(r.flagged(r.union(keys...), indirect, 0))
}

// natural finds the names on both sides. Where a side is not known, any column may be a key.
func (r *resolver) natural(left, right *relation) (shared []string, possible [][]origin) {
	for _, c := range left.columns {
		if r.has(right.columns, c.name) && c.name != "" {
			shared = append(shared, c.name)
		}
	}
	if slices.ContainsFunc(left.columns, isOpen) || slices.ContainsFunc(right.columns, isOpen) {
		possible = append(possible, r.flagged(r.union(r.allOrigins(left.columns), r.allOrigins(right.columns)), guessed, 0))
	}
	return shared, possible
}
