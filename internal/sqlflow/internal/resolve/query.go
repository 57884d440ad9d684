package resolve

import (
	"slices"
	"strconv"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

func (r *resolver) query(q *model.Query, outer *scope) *relation {
	if q == nil {
		return &relation{}
	}
	if q.Numbered {
		return r.numbered(r.selection(q, outer))
	}
	return r.selection(q, outer)
}

// numbered names columns as VALUES does. A field that moves changes only the names from its own on, which may go unused.
func (r *resolver) numbered(rows *relation) *relation {
	defer r.Unsurely()()
	var names []string
	for i := 0; i < len(rows.Columns) && !rows.Columns[i].Open; i++ {
		names = append(names, "column"+strconv.Itoa(i+1))
	}
	return r.renamed(rows, names)
}

func (r *resolver) selection(q *model.Query, outer *scope) *relation {
	r.Spend(4 * columnWork)
	outer = r.with(q, outer)
	if len(q.Branches) > 0 {
		s := &scope{relation: *r.combine(q.Branches, outer), parent: outer}
		s.output = s.Columns
		s.Shape = r.Union(s.Shape, r.steering(q.Shape, s))
		return &s.relation
	}
	s := r.from(q.From, outer, outer)
	changes := r.changes(q, s, outer)
	for _, window := range q.Windows {
		s.windows = append(s.windows, column{Name: window.Name, Origins: r.steering(window.Expr, s)})
	}
	result := r.selectList(q.Items, s)
	if len(result.Columns) > maxColumns {
		r.Spend(lookup.MaxWork)
	}
	s.output = result.Columns
	result.Shape = r.Union(s.Shape, r.steering(q.Shape, s))
	r.checkGrouping(q, s)
	for _, c := range changes {
		r.Store(c.target, c.Columns, r.Union(result.Shape, c.Shape))
	}
	return result
}

func (r *resolver) steering(e model.Expr, s *scope) []origin {
	return r.Flagged(r.expr(e, s, false), trace.Indirect, 0)
}

func (r *resolver) expr(e model.Expr, s *scope, selected bool) []origin {
	return r.value(e, s, selected).Origins
}

// value is an expression as a column without a name.
func (r *resolver) value(e model.Expr, s *scope, selected bool) (value column) {
	lists := make([][]origin, 0, 4)
	var labels []string
	var fields trace.Structure
	for i := range e {
		c := r.term(&e[i], s, selected)
		r.Gather(&fields, c, e[i].Indirect)
		switch {
		case e[i].Indirect:
			c.Origins = r.Flagged(c.Origins, trace.Indirect, 0)
		case i == 0 && (len(e) == 1 || e[i].Outer):
			value.Nature = c.Nature
		case c.Nature != nil:
			labels = append(labels, c.Labels...)
		}
		lists = append(lists, c.Origins)
	}
	if value.Nature == nil && labels != nil {
		value.Nature = &nature{Labels: labels}
	} else {
		r.compared(value, labels)
	}
	value.Origins, value.Members = r.Mention(r.Union(lists...)), r.Steered(fields.Members, r.Union(fields.Steering...))
	return value
}

func (r *resolver) term(term *model.Term, s *scope, selected bool) column {
	switch {
	case term.Against != nil:
		r.pairAll(r.query(term.Query, s).Columns, r.query(term.Against, s).Columns, use.Reads, "two rows that are compared")
	case term.Query != nil:
		return r.subquery(term, s)
	case !r.Spend(1):
	case len(term.Column) > 0:
		c := r.reference(s, *term, selected)
		if term.Passed && r.Active() && r.Spend(len(c.Origins)) {
			r.PassFields(c)
		}
		if term.Searched != nil && len(c.Origins) == 1 {
			r.Searched(r.FieldOf(c.Origins[0]).Table.Ref.Table, term.Searched)
		}
		return r.compared(c, term.Labels)
	case term.Place > 0:
		return r.placed(s, term)
	case len(term.Row) > 0:
		return r.RowValue(r.qualified(s, term.Row))
	case term.Members != nil:
		return r.built(term.Members, s)
	case term.Inner != nil:
		return r.pick(r.value(term.Inner, s, selected), term.Field)
	case term.Window != "":
		window, _ := r.Listed(s.windows, term.Window)
		return window
	case term.Position > 0:
		before := s.output[:min(term.Position, len(s.output))]
		if open := slices.IndexFunc(before, trace.IsOpen); r.Spend(len(before)) && open >= 0 {
			return column{Origins: r.Flagged(r.AllOrigins(before[open:]), trace.Guessed, 0)}
		} else if len(before) == term.Position {
			for _, c := range before {
				r.UseColumn(c, use.Reads, true)
			}
			return column{Origins: before[term.Position-1].Origins}
		} else if len(before) > 0 {
			r.Fault(use.Fault{Kind: use.Misplaced, Message: "it orders or groups by a position beyond its last column", Certain: true})
		}
	case term.Call != nil:
		return r.pick(r.valueOf(r.resultOf(r.call(term.Call, s, false)), 0), term.Field)
	case term.Type != nil:
		return r.pick(r.compared(r.valueOf(r.typed(*term.Type), term.Width), term.Labels), term.Field)
	case term.Field != "":
		r.Picked(term.Field)
	case term.Object != nil:
		r.relationNamed(term.Object)
	case term.Labels != nil:
		return column{Nature: &nature{Labels: term.Labels}}
	}
	return column{}
}

func (r *resolver) subquery(term *model.Term, s *scope) column {
	result := r.query(term.Query, s)
	if term.Width > 0 {
		r.pairAll(result.Columns, make([]column, term.Width), use.Reads, "a subquery and the row that it is compared with")
	} else if term.Width == model.AnyCount {
		for _, c := range result.Columns {
			r.UseColumn(c, use.Reads, true)
		}
	}
	if term.Indirect { // EXISTS (SELECT * …) needs no column that is not known
		result.Columns = slices.DeleteFunc(slices.Clone(result.Columns), trace.IsOpen)
	}
	if term.Exists && !r.ByID {
		return column{Origins: result.Shape} // What it selects by name has been mentioned.
	}
	value := column{Origins: r.Union(r.AllOrigins(result.Columns), result.Shape)}
	if r.Dialect.Structs && term.Outer {
		value.Members = r.Steered(result.Columns, result.Shape)
		return value
	} else if len(result.Columns) == 1 {
		value.Members = r.Steered(result.Columns[0].Members, result.Shape)
	}
	if len(result.Columns) == 1 && result.Columns[0].Nature != nil && result.Columns[0].Labels == nil {
		value.Nature = result.Columns[0].Nature
	} else if term.Outer { // It stands for ROW(…).
		value.Nature = &nature{Rows: []*relation{result}, Settled: true}
	}
	return value
}

// cte is resolved once, however often it is used.
type cte struct {
	*model.CTE
	scope     *scope
	recursive bool
	started   bool
	used      bool
	// result is nil until the part that does not refer to itself is resolved.
	result *relation
}

func (r *resolver) with(q *model.Query, outer *scope) *scope {
	if len(q.With) == 0 {
		return outer
	}
	s := &scope{parent: outer, ctes: make(map[string]*cte, len(q.With))}
	ctes := make([]cte, len(q.With))
	for i := range q.With {
		ctes[i] = cte{CTE: &q.With[i], scope: s, recursive: q.Recursive}
		if q.Recursive && r.Dialect.ForwardCTEs {
			s.ctes[r.Fold(ctes[i].Name)] = &ctes[i]
		}
	}
	for i := range ctes {
		s.ctes[r.Fold(ctes[i].Name)] = &ctes[i]
		r.resolveCTE(&ctes[i])
	}
	return s
}

func (r *resolver) resolveCTE(c *cte) {
	if c.started {
		return
	}
	c.started = true
	evaluate := func(q *model.Query) (size int) {
		c.result = r.renamed(r.query(q, c.scope), c.Columns)
		for _, name := range c.Added {
			c.result.Columns = append(slices.Clip(c.result.Columns), column{Name: name})
		}
		for _, col := range c.result.Columns {
			size += len(col.Origins)
		}
		return size + len(c.result.Shape)
	}
	if !c.recursive || c.Query == nil || len(c.Query.Branches) < 2 {
		evaluate(c.Query)
		return
	}
	size := 0
	if r.Spend(1) {
		size = evaluate(&model.Query{With: c.Query.With, Recursive: c.Query.Recursive, Branches: c.Query.Branches[:1]})
	} else {
		c.result = &relation{}
	}
	// Each round carries origins one column further, until none is new.
	for {
		grown := evaluate(c.Query)
		if !c.used || grown <= size || !r.Spend(1) {
			return
		}
		size = grown
	}
}

func (r *resolver) findCTE(s *scope, name model.Name) *relation {
	if len(name) != 1 {
		return nil
	}
	for key := r.Fold(name[0]); s != nil; s = s.parent {
		if c := s.ctes[key]; c != nil {
			r.resolveCTE(c)
			if c.result != nil {
				c.used = true
				return c.result
			}
		}
	}
	return nil
}
