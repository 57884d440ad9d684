package query

import (
	"strconv"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Ordering reads one clause that orders, limits or locks the rows, if one comes next.
func (p *Parser) Ordering(q *model.Query) bool {
	switch {
	case p.Accept("order", "by"), p.Accept("order", "siblings", "by"), p.Accept("sort", "by"), p.Accept("cluster", "by"), p.Accept("distribute", "by"):
		q.Shape = append(q.Shape, p.SortKeys(func() model.Expr { return p.orderKey(q) })...)
	case p.AcceptAny("limit", "offset"):
		if !p.Accept("all") {
			q.Shape = append(q.Shape, p.exprs()...)
		}
		p.AcceptAny("row", "rows", "percent")
	case p.Accept("fetch"):
		if p.AcceptAny("first", "next"); !p.Is(0, "row", "rows") {
			q.Shape = append(q.Shape, p.Expr()...)
		}
		p.Accept("percent")
		p.AcceptAny("row", "rows")
		if !p.Accept("with", "ties") {
			p.Accept("only")
		}
	case p.Accept("for", "update"), p.Accept("for", "share"), p.Accept("for", "read", "only"):
		p.lock(q)
	case p.Sees("window"):
		p.windows(q)
	default:
		return false
	}
	return true
}

func (p *Parser) lock(q *model.Query) {
	if p.Accept("of") {
		// They are columns in Oracle, and must exist.
		if names := p.exprs(); p.Dialect.Family == syntax.PLSQL {
			q.Shape = append(q.Shape, names...)
		}
	}
	if p.AcceptAny("wait", "skip") {
		p.Skip(1)
	}
	p.Accept("nowait")
}

func (p *Parser) orderKey(q *model.Query) model.Expr {
	if p.Sees("all") && !p.Is(1, "(", ".") {
		p.Skip(1)
		return p.keysFor(q, nil)
	}
	if p.Token(0).IsName() && p.endsKey(1) {
		return p.seeing(model.AliasFirst)
	}
	return p.groupKey()
}

// groupKey reads an expression, or a place in the select list.
func (p *Parser) groupKey() model.Expr {
	if p.Token(0).Kind == lex.Number && p.endsKey(1) {
		if position, _ := strconv.Atoi(p.Next().Text); position > 0 {
			return model.Expr{{Position: position}}
		}
		return nil
	}
	if p.Dialect.GroupsByAlias && p.endsKey(1) {
		return p.seeing(model.AliasFirst)
	}
	return p.seeing(model.InputFirst)
}

func (p *Parser) endsKey(ahead int) bool {
	kind := p.Token(ahead).Kind
	return kind == lex.End || p.Is(ahead, ",", ")") || p.Is(ahead, "|") && p.Is(ahead+1, ">") ||
		kind == lex.Word && !comparisons[p.Key(ahead)] && !p.Is(ahead, "and", "or", "is", "not", "div", "mod")
}

// keysFor is what ALL stands for: each entry of the select list that is not left out.
func (p *Parser) keysFor(q *model.Query, leftOut []bool) (keys model.Expr) {
	starred := false
	for i, item := range q.Items {
		switch starred = starred || item.Star || item.Many; {
		case i < len(leftOut) && leftOut[i]:
		case !starred:
			keys = append(keys, model.Term{Position: i + 1})
		case !item.Star && item.Name != "":
			keys = append(keys, model.Term{Column: model.Name{item.Name}, Lookup: model.AliasFirst})
		}
	}
	if !p.Budget.Afford(len(keys)) {
		p.Fail()
	}
	return keys
}
