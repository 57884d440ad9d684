package resolve

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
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
		shapes = append(shapes, right.Shape)
		if r.Spend(columnWork * (len(right.Columns) + len(right.Whole) + len(ranges))) {
			shapes = append(shapes, r.join(s, right, source))
		}
		if len(source.On) > 0 {
			shapes = append(shapes, r.steering(source.On, &scope{relation: s.relation, ranges: s.ranges, parent: outer}))
		}
		if source.Filters {
			*s = before
		}
	}
	s.Shape = r.Union(shapes...)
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
		return r.ElementsOf(alias, r.value(model.Expr{{Column: source.Table}}, left, false)), nil
	default:
		if !source.Target || r.Dialect.WritesThroughCTEs {
			entry.relation = r.findCTE(outer, source.Table)
		}
		if entry.relation == nil {
			entry.table = r.sourceTable(source)
			entry.relation = r.Contents(entry.table, !source.Target)
			r.Hinted(entry.table.Ref.Table, source.Indexes)
		}
	}
	entry.relation = r.renamed(entry.relation, source.Columns)
	if entry.table == nil && source.Group == nil {
		r.checkDistinct(cmp.Or(source.Alias, source.Table.Last()), entry.Columns)
	}
	if source.Hidden {
		entry.relation = &relation{Columns: model.Map(entry.Columns, func(c column) column { c.Hidden = true; return c })}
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
	result, counter := &relation{}, -1
	for _, call := range source.Calls {
		if call.Counts {
			counter = len(result.Columns)
		}
		value := r.value(call.Args, left, false)
		origins := value.Origins
		if call.Guessed {
			origins = r.Flagged(origins, trace.Guessed, 0)
		}
		if call.Element != "" {
			each := r.ElementsOf(call.Element, value)
			result.Columns, result.Elements = append(result.Columns, each.Columns...), each.Elements
			continue
		}
		if call.Spreads && value.Members != nil && (len(call.Columns) == 0 || len(call.Columns) == len(value.Members)) {
			result.Columns = append(result.Columns, r.renamed(&relation{Columns: r.FieldsOf(value)}, call.Columns).Columns...)
			continue
		}
		if known := r.functionRows(source, &call, left); known != nil {
			result.Columns = append(result.Columns, r.Spread(column{Origins: origins}, known)...)
			continue
		}
		for _, name := range call.Columns {
			result.Columns = append(result.Columns, column{Name: name, Origins: origins})
			if len(call.Columns) == 1 {
				result.Columns[len(result.Columns)-1].Members = value.Members
			}
		}
		// More names than columns: the values are records.
		if len(call.Columns) == 0 || len(source.Calls) == 1 && len(source.Columns) > len(call.Columns) {
			result.Columns = append(result.Columns, column{Origins: origins, Open: true})
		}
	}
	if counter >= 0 && counter < len(result.Columns) {
		result.Columns[counter].Origins = r.AllOrigins(result.Columns)
	}
	return result
}

// join adds the right side's columns to the scope, and returns those that USING or NATURAL compares.
func (r *resolver) join(s *scope, right *relation, source *model.Source) []origin {
	shared := source.Using
	var keys [][]origin
	if source.Natural {
		shared, keys = r.Natural(&s.relation, right)
	}
	merged := make([]column, len(shared))
	for i, name := range shared {
		left := r.within(&s.relation, name)
		sides := [][]origin{left.Origins, r.within(right, name).Origins}
		keys = append(keys, sides...)
		merged[i] = column{Name: name, Origins: r.Union(sides...), Nature: left.Nature}
		if source.Outer == model.Left || source.Outer == model.Right {
			merged[i].Origins = sides[source.Outer-model.Left]
		}
	}
	s.Columns, s.Whole = append(s.Columns, right.Columns...), append(s.Whole, right.Whole...)
	if len(s.Elements) > 0 && len(right.Elements) > 0 {
		s.Elements = r.Flagged(r.Union(s.Elements, right.Elements), trace.Guessed, 0)
	} else {
		s.Elements = r.Union(s.Elements, right.Elements)
	}
	if len(shared) > 0 && r.Spend((columnWork+len(shared))*len(s.Columns)) {
		s.Columns = slices.Concat(merged, slices.DeleteFunc(slices.Clone(s.Columns), func(c column) bool {
			return slices.ContainsFunc(shared, func(name string) bool { return r.Same(c.Name, name) })
		}))
	}
	if source.UsingAlias != "" {
		s.ranges = append(s.ranges, rangeEntry{relation: &relation{Columns: merged}, name: model.Name{source.UsingAlias}, aliased: true})
	}
	return r.Mention(r.Flagged(r.Union(keys...), trace.Indirect, 0))
}
