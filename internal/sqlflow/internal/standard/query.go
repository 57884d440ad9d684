package standard

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// startsQuery reports whether one starts at an index, and takes up all of the parentheses that it may be in.
func (p *parser) startsQuery(i int) bool {
	for ; p.keyAt(i) == "("; i++ {
		switch end := p.after(i); p.keyAt(end) {
		case "", ")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch", "with":
			if p.keyAt(end) == "" && end < len(p.keys) {
				return false
			}
		case "|":
			if p.keyAt(end+1) != ">" {
				return false
			}
		default:
			return false
		}
	}
	switch next := p.tokens.At(i + 1); p.keyAt(i) {
	case "select":
		return true
	case "with":
		return next.IsName()
	case "from":
		return p.keyAt(i-2) != "trim"
	case "values":
		return p.keyAt(i+1) == "(" || p.keyAt(i+1) == "row" || next.Kind == lex.String || next.Kind == lex.Number
	}
	return false
}

// query reads a whole one. The lambdas around it stay in sight.
func (p *parser) query() *model.Query {
	defer p.ascend()
	if !p.descend() {
		return &model.Query{}
	}
	outer := p.context
	p.context = context{bound: outer.bound}
	ctes, recursive := p.with()
	q := p.under(ctes, recursive, p.rest(p.simpleQuery()))
	p.context = outer
	return q
}

// rest reads the set operations, the ordering and the pipes that follow a query.
func (p *parser) rest(q *model.Query) *model.Query {
	for {
		switch {
		case p.seesSetOperation():
			q = p.setOperation(q)
		case p.accept("|", ">"):
			q = p.pipe(q)
		case !p.ordering(q):
			return q
		}
	}
}

func (p *parser) with() (ctes []model.CTE, recursive bool) {
	if !p.accept("with") {
		return nil, false
	}
	recursive = !p.is(1, "as") && p.accept("recursive") || p.dialect.AlwaysRecursive && p.dialect.ForwardCTEs
	for more := true; more; more = p.accept(",") && !p.sees("select") && !p.sees("|") {
		cte := model.CTE{Name: p.name()}
		if p.sees("(") && !p.startsQuery(p.at+1) {
			cte.Columns = p.names()
		}
		p.accept("as")
		p.accept("not")
		p.accept("materialized")
		p.expect("(")
		cte.Query = p.query()
		p.expect(")")
		for p.is(0, "search", "cycle") && !p.is(1, ",") {
			p.passUntil("set")
			p.skip(1)
			if cte.Added = append(cte.Added, p.name()); p.accept("to") {
				p.skip(3)
			}
		}
		ctes, recursive = append(ctes, cte), recursive || p.dialect.AlwaysRecursive && p.recurs(cte)
	}
	return ctes, recursive
}

// recurs reports whether a later branch of a CTE reads the CTE's name.
func (p *parser) recurs(cte model.CTE) (found bool) {
	var reads func(from []model.Source) bool
	reads = func(from []model.Source) bool {
		return slices.ContainsFunc(from, func(s model.Source) bool {
			return len(s.Table) == 1 && strings.EqualFold(s.Table[0], cte.Name) || reads(s.Group) || s.Query != nil && reads(s.Query.From)
		})
	}
	return len(cte.Query.Branches) > 1 && slices.ContainsFunc(cte.Query.Branches[1:], func(q *model.Query) bool { return reads(q.From) })
}

// under puts CTEs in front of a query.
func (p *parser) under(ctes []model.CTE, recursive bool, q *model.Query) *model.Query {
	if ctes == nil {
		return q
	}
	if q.With != nil {
		q = p.around([]model.Source{{Query: q}})
	}
	q.With, q.Recursive = ctes, recursive
	return q
}

func (p *parser) simpleQuery() *model.Query {
	switch {
	case p.accept("("):
		q := p.query()
		p.expect(")")
		return q
	case p.sees("values"):
		q, _ := p.rows()
		if p.sees("as") {
			return p.around([]model.Source{p.suffixes(model.Source{Query: q})})
		}
		return q
	case p.accept("table"):
		return everythingIn(p.tableName())
	case p.accept("from"):
		from := p.from()
		if p.sees("select") {
			return p.selection(from)
		}
		return p.around(from)
	}
	return p.selection(nil)
}

// rows folds those of VALUES into one select list. defaults are the places at which some row says DEFAULT.
func (p *parser) rows() (q *model.Query, defaults []int) {
	q = &model.Query{}
	p.skip(1)
	p.list(func() {
		var row []model.Expr
		value := func() {
			if p.sees("default") && !slices.Contains(defaults, len(row)) {
				defaults = append(defaults, len(row))
			}
			row = append(row, p.expr())
		}
		if p.sees("row", "(") {
			p.skip(1)
		}
		if p.sees("(") && !p.startsQuery(p.at+1) {
			p.enclosed(value)
		} else {
			value()
		}
		q.AddRow(row)
	})
	prefix := "column"
	if p.dialect.ValuesColumn != "" {
		prefix = p.dialect.ValuesColumn
	}
	for i := range q.Items {
		q.Items[i].Name = lex.Folding(p.dialect).Fold(prefix + strconv.Itoa(i+1))
	}
	slices.Sort(defaults)
	return q, defaults
}

func (p *parser) seesSetOperation() bool {
	ahead := 0
	for ahead < 2 && p.is(ahead, "inner", "left", "full", "outer") {
		ahead++
	}
	return p.is(ahead, "union", "intersect", "except", "minus")
}

func (p *parser) setOperation(left *model.Query) *model.Query {
	// These keep only some of the columns, and which is clear only from a list.
	narrows := p.is(0, "inner", "left")
	padded := p.acceptAny("inner", "left", "full")
	padded = p.accept("outer") || padded
	subtracts, intersects := p.is(0, "except", "minus"), p.sees("intersect")
	p.skip(1)
	p.acceptAny("all", "distinct")
	strict := p.accept("strict")
	corresponds := p.accept("corresponding")
	byName := corresponds || p.accept("by", "name")
	var kept []string
	if byName && p.acceptAny("on", "by") {
		kept = p.names()
	} else if narrows || corresponds && !strict && !padded {
		p.fail()
	}
	operand := func() {
		var right *model.Query
		if p.sees("with") {
			right = p.query()
		} else {
			right = p.simpleQuery()
		}
		for !intersects && p.sees("intersect") && p.dialect.Family == syntax.Standard { // It binds tighter.
			right = p.setOperation(right)
		}
		right.ByName = byName
		if left.Branches != nil && (left.With != nil || left.Shape != nil) {
			left = p.around([]model.Source{{Query: left}})
		}
		left = model.Combine(left, right, subtracts)
	}
	// Only after a pipe may there be several.
	for operand(); p.sees(",", "(") && p.key(-1) == ")" && p.piped; operand() {
		p.skip(1)
	}
	if kept != nil {
		return p.around([]model.Source{{Query: left}}, model.Map(kept, columnItem)...)
	}
	return left
}

func columnItem(name string) model.Item {
	return model.Item{Name: name, Expr: model.Expr{{Column: model.Name{name}}}}
}
