package resolve

import (
	"slices"
	"strconv"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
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
	for i := 0; i < len(rows.columns) && !rows.columns[i].open; i++ {
		names = append(names, "column"+strconv.Itoa(i+1))
	}
	return r.renamed(rows, names)
}

func (r *resolver) selection(q *model.Query, outer *scope) *relation {
	r.Spend(4 * columnWork)
	outer = r.with(q, outer)
	if len(q.Branches) > 0 {
		s := &scope{relation: *r.combine(q.Branches, outer), parent: outer}
		s.output = s.columns
		s.shape = r.union(s.shape, r.steering(q.Shape, s))
		return &s.relation
	}
	s := r.from(q.From, outer, outer)
	changes := r.changes(q, s, outer)
	for _, window := range q.Windows {
		s.windows = append(s.windows, column{name: window.Name, origins: r.steering(window.Expr, s)})
	}
	result := r.selectList(q.Items, s)
	if len(result.columns) > maxColumns {
		r.Spend(lookup.MaxWork)
	}
	s.output = result.columns
	result.shape = r.union(s.shape, r.steering(q.Shape, s))
	for _, c := range changes {
		r.store(c.target, c.columns, r.union(result.shape, c.shape))
	}
	return result
}

func (r *resolver) steering(e model.Expr, s *scope) []origin {
	return r.flagged(r.expr(e, s, false), indirect, 0)
}

func (r *resolver) expr(e model.Expr, s *scope, selected bool) []origin {
	return r.value(e, s, selected).origins
}

// value is an expression as a column without a name.
func (r *resolver) value(e model.Expr, s *scope, selected bool) (value column) {
	lists := make([][]origin, 0, 4)
	var labels []string
	var fields structure
	for i := range e {
		c := r.term(&e[i], s, selected)
		r.gather(&fields, c, e[i].Indirect)
		switch {
		case e[i].Indirect:
			c.origins = r.flagged(c.origins, indirect, 0)
		case i == 0 && (len(e) == 1 || e[i].Outer):
			value.nature = c.nature
		case c.nature != nil:
			labels = append(labels, c.labels...)
		}
		lists = append(lists, c.origins)
	}
	if value.nature == nil && labels != nil {
		value.nature = &nature{labels: labels}
	} else {
		r.compared(value, labels)
	}
	value.origins, value.members = r.mention(r.union(lists...)), r.steered(fields.members, r.union(fields.steering...))
	return value
}

func (r *resolver) term(term *model.Term, s *scope, selected bool) column {
	switch {
	case term.Against != nil:
		r.pairAll(r.query(term.Query, s).columns, r.query(term.Against, s).columns, use.Reads, "two rows that are compared")
	case term.Query != nil:
		return r.subquery(term, s)
	case !r.Spend(1):
	case len(term.Column) > 0:
		return r.compared(r.reference(s, *term, selected), term.Labels)
	case term.Place > 0:
		return r.placed(s, term)
	case len(term.Row) > 0:
		return r.rowValue(r.qualified(s, term.Row))
	case term.Members != nil:
		return r.built(term.Members, s)
	case term.Inner != nil:
		return r.pick(r.value(term.Inner, s, selected), term.Field)
	case term.Window != "":
		window, _ := r.listed(s.windows, term.Window)
		return window
	case term.Position > 0:
		before := s.output[:min(term.Position, len(s.output))]
		if open := slices.IndexFunc(before, isOpen); r.Spend(len(before)) && open >= 0 {
			return column{origins: r.flagged(r.allOrigins(before[open:]), guessed, 0)}
		} else if len(before) == term.Position {
			for _, c := range before {
				r.useColumn(c, use.Reads, true)
			}
			return column{origins: before[term.Position-1].origins}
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
		return column{nature: &nature{labels: term.Labels}}
	}
	return column{}
}

func (r *resolver) subquery(term *model.Term, s *scope) column {
	result := r.query(term.Query, s)
	if term.Width > 0 {
		r.pairAll(result.columns, make([]column, term.Width), use.Reads, "a subquery and the row that it is compared with")
	} else if term.Width == model.AnyCount {
		for _, c := range result.columns {
			r.useColumn(c, use.Reads, true)
		}
	}
	if term.Indirect { // EXISTS (SELECT * …) needs no column that is not known
		result.columns = slices.DeleteFunc(slices.Clone(result.columns), isOpen)
	}
	value := column{origins: r.union(r.allOrigins(result.columns), result.shape)}
	if r.Dialect.Structs && term.Outer {
		value.members = r.steered(result.columns, result.shape)
		return value
	} else if len(result.columns) == 1 {
		value.members = r.steered(result.columns[0].members, result.shape)
	}
	if len(result.columns) == 1 && result.columns[0].nature != nil && result.columns[0].labels == nil {
		value.nature = result.columns[0].nature
	} else if term.Outer { // It stands for ROW(…).
		value.nature = &nature{rows: []*relation{result}, settled: true}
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
			c.result.columns = append(slices.Clip(c.result.columns), column{name: name})
		}
		for _, col := range c.result.columns {
			size += len(col.origins)
		}
		return size + len(c.result.shape)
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
