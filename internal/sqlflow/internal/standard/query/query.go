package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// StartsQuery reports whether one starts at an index, and takes up all of the parentheses that it may be in.
func (p *Parser) StartsQuery(i int) bool {
	for ; p.KeyAt(i) == "("; i++ {
		switch end := p.After(i); p.KeyAt(end) {
		case "", ")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch", "with":
			if p.KeyAt(end) == "" && end < len(p.keys) {
				return false
			}
		case "|":
			if p.KeyAt(end+1) != ">" {
				return false
			}
		default:
			return false
		}
	}
	switch next := p.Tokens.At(i + 1); p.KeyAt(i) {
	case "select":
		return true
	case "with":
		return next.IsName()
	case "from":
		return p.KeyAt(i-2) != "trim"
	case "values":
		return p.KeyAt(i+1) == "(" || p.KeyAt(i+1) == "row" || next.Kind == lex.String || next.Kind == lex.Number
	}
	return false
}

// Query reads a whole one. The lambdas around it stay in sight.
func (p *Parser) Query() *model.Query {
	defer p.Ascend()
	if !p.Descend() {
		return &model.Query{}
	}
	outer := p.context
	p.context = context{bound: outer.bound}
	ctes, recursive := p.With()
	q := p.Under(ctes, recursive, p.Rest(p.SimpleQuery()))
	p.context = outer
	return q
}

// Rest reads the set operations, the ordering and the pipes that follow a query.
func (p *Parser) Rest(q *model.Query) *model.Query {
	for {
		switch {
		case p.seesSetOperation():
			q = p.setOperation(q)
		case p.Accept("|", ">"):
			q = p.pipe(q)
		case !p.Ordering(q):
			return q
		}
	}
}

// With reads the CTEs, if any come next.
func (p *Parser) With() (ctes []model.CTE, recursive bool) {
	if p.Sees("with", "function") && p.Is(3, "(") && p.KeyAt(p.After(p.At+3)) == "returns" && p.Dialect.Family == syntax.Standard {
		p.Skip(1)
		p.PassUntil("select", "with") // Trino's inline functions can read no table.
	}
	if !p.Accept("with") {
		return nil, false
	}
	recursive = !p.Is(1, "as") && p.Accept("recursive") || p.Dialect.AlwaysRecursive && p.Dialect.ForwardCTEs
	for more := true; more; more = p.Accept(",") && !p.Sees("select") && !p.Sees("|") {
		cte := model.CTE{Name: p.Name()}
		if p.Sees("(") && !p.StartsQuery(p.At+1) {
			cte.Columns = p.Names()
		}
		p.Accept("as")
		p.Accept("not")
		p.Accept("materialized")
		p.Expect("(")
		cte.Query = p.Query()
		p.Expect(")")
		for p.Is(0, "search", "cycle") && !p.Is(1, ",") {
			p.PassUntil("set")
			p.Skip(1)
			if cte.Added = append(cte.Added, p.Name()); p.Accept("to") {
				p.Skip(3)
			}
		}
		ctes, recursive = append(ctes, cte), recursive || p.Dialect.AlwaysRecursive && p.recurs(cte)
	}
	return ctes, recursive
}

// recurs reports whether a later branch of a CTE reads the CTE's name.
func (p *Parser) recurs(cte model.CTE) (found bool) {
	var reads func(from []model.Source) bool
	reads = func(from []model.Source) bool {
		return slices.ContainsFunc(from, func(s model.Source) bool {
			return len(s.Table) == 1 && strings.EqualFold(s.Table[0], cte.Name) || reads(s.Group) || s.Query != nil && reads(s.Query.From)
		})
	}
	return len(cte.Query.Branches) > 1 && slices.ContainsFunc(cte.Query.Branches[1:], func(q *model.Query) bool { return reads(q.From) })
}

// Under puts CTEs in front of a query.
func (p *Parser) Under(ctes []model.CTE, recursive bool, q *model.Query) *model.Query {
	if ctes == nil {
		return q
	}
	if q.With != nil {
		q = p.Around([]model.Source{{Query: q}})
	}
	q.With, q.Recursive = ctes, recursive
	return q
}

// SimpleQuery reads one without its set operations and ordering.
func (p *Parser) SimpleQuery() *model.Query {
	switch {
	case p.Accept("("):
		q := p.Query()
		p.Expect(")")
		return q
	case p.Sees("values"):
		q, _ := p.Rows()
		if p.Sees("as") {
			return p.Around([]model.Source{p.suffixes(model.Source{Query: q})})
		}
		return q
	case p.Accept("table"):
		return EverythingIn(p.TableName())
	case p.Accept("from"):
		from := p.From()
		if p.Sees("select") {
			return p.Selection(from)
		}
		return p.Around(from)
	}
	return p.Selection(nil)
}

// Rows folds those of VALUES into one select list. defaults are the places at which some row says DEFAULT.
func (p *Parser) Rows() (q *model.Query, defaults []int) {
	q = &model.Query{}
	p.Skip(1)
	p.List(func() {
		var row []model.Expr
		value := func() {
			if p.Sees("default") && !slices.Contains(defaults, len(row)) {
				defaults = append(defaults, len(row))
			}
			row = append(row, p.Expr())
		}
		if p.Sees("row", "(") {
			p.Skip(1)
		}
		if p.Sees("(") && !p.StartsQuery(p.At+1) {
			p.Enclosed(value)
		} else {
			value()
		}
		q.AddRow(row)
	})
	prefix := "column"
	if p.Dialect.ValuesColumn != "" {
		prefix = p.Dialect.ValuesColumn
	}
	for i := range q.Items {
		q.Items[i].Name = lex.Folding(p.Dialect).Fold(prefix + strconv.Itoa(i+1))
	}
	slices.Sort(defaults)
	return q, defaults
}

func (p *Parser) seesSetOperation() bool {
	ahead := 0
	for ahead < 2 && p.Is(ahead, "inner", "left", "full", "outer") {
		ahead++
	}
	return p.Is(ahead, "union", "intersect", "except", "minus")
}

func (p *Parser) setOperation(left *model.Query) *model.Query {
	// These keep only some of the columns, and which is clear only from a list.
	narrows := p.Is(0, "inner", "left")
	padded := p.AcceptAny("inner", "left", "full")
	padded = p.Accept("outer") || padded
	subtracts, intersects := p.Is(0, "except", "minus"), p.Sees("intersect")
	p.Skip(1)
	p.AcceptAny("all", "distinct")
	strict := p.Accept("strict")
	corresponds := p.Accept("corresponding")
	byName := corresponds || p.Accept("by", "name")
	var kept []string
	if byName && p.AcceptAny("on", "by") {
		kept = p.Names()
	} else if narrows || corresponds && !strict && !padded {
		p.Fail()
	}
	operand := func() {
		var right *model.Query
		if p.Sees("with") {
			right = p.Query()
		} else {
			right = p.SimpleQuery()
		}
		for !intersects && p.Sees("intersect") && p.Dialect.Family == syntax.Standard { // It binds tighter.
			right = p.setOperation(right)
		}
		right.ByName = byName
		if left.Branches != nil && (left.With != nil || left.Shape != nil) {
			left = p.Around([]model.Source{{Query: left}})
		}
		left = model.Combine(left, right, subtracts)
	}
	// Only after a pipe may there be several.
	for operand(); p.Sees(",", "(") && p.Key(-1) == ")" && p.piped; operand() {
		p.Skip(1)
	}
	if kept != nil {
		return p.Around([]model.Source{{Query: left}}, model.Map(kept, ColumnItem)...)
	}
	return left
}

// ColumnItem selects a column under its own name.
func ColumnItem(name string) model.Item {
	return model.Item{Name: name, Expr: model.Expr{{Column: model.Name{name}}}}
}
