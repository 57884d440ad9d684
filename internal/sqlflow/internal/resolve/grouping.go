package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
)

// checkGrouping is for a query that selects columns which it does not group by. A key of their table must be among those that it does.
func (r *resolver) checkGrouping(q *model.Query, s *scope) {
	if !r.Active() || !slices.ContainsFunc(q.Shape, func(term model.Term) bool { return term.Groups }) {
		return
	}
	keys, selected := r.grouped(q, s)
	var expected []*sources.Table
	for _, c := range selected {
		if c.Nature == nil || c.Table == nil || !r.Spend(len(expected)+len(keys[c.Table])) {
			continue
		}
		if !slices.Contains(expected, c.Table) && !slices.Contains(keys[c.Table], c.Ref.Field) {
			expected = append(expected, c.Table)
			r.Grouped(c.Table, keys[c.Table])
		}
	}
}

// grouped gives each table's fields in GROUP BY, and the columns that are selected as they are.
func (r *resolver) grouped(q *model.Query, s *scope) (keys map[*sources.Table][]string, selected []column) {
	defer r.Muted()()
	keys = map[*sources.Table][]string{}
	for _, term := range q.Shape {
		var c column
		switch {
		case !term.Groups:
		case len(term.Column) > 0:
			c = r.reference(s, term, false)
		case term.Position > 0 && term.Position <= len(s.output):
			c = s.output[term.Position-1]
		}
		if c.Nature != nil && c.Table != nil {
			keys[c.Table] = append(keys[c.Table], c.Ref.Field)
		}
	}
	for _, item := range q.Items {
		switch {
		case item.Star && len(item.Of) > 0:
			selected = append(selected, r.qualified(s, item.Of).Columns...)
		case item.Star:
			selected = append(selected, s.Columns...)
		case item.Plain:
			selected = append(selected, r.value(item.Expr, s, true))
		}
	}
	return keys, selected
}
