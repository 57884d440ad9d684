package standard

import (
	"strconv"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// ordering reads one clause that orders, limits or locks the rows, if one comes next.
func (p *parser) ordering(q *model.Query) bool {
	switch {
	case p.accept("order", "by"), p.accept("order", "siblings", "by"), p.accept("sort", "by"), p.accept("cluster", "by"), p.accept("distribute", "by"):
		q.Shape = append(q.Shape, p.sortKeys(func() model.Expr { return p.orderKey(q) })...)
	case p.acceptAny("limit", "offset"):
		if !p.accept("all") {
			q.Shape = append(q.Shape, p.exprs()...)
		}
		p.acceptAny("row", "rows", "percent")
	case p.accept("fetch"):
		if p.acceptAny("first", "next"); !p.is(0, "row", "rows") {
			q.Shape = append(q.Shape, p.expr()...)
		}
		p.accept("percent")
		p.acceptAny("row", "rows")
		if !p.accept("with", "ties") {
			p.accept("only")
		}
	case p.accept("for", "update"), p.accept("for", "share"), p.accept("for", "read", "only"):
		p.lock(q)
	case p.sees("window"):
		p.windows(q)
	default:
		return false
	}
	return true
}

func (p *parser) lock(q *model.Query) {
	if p.accept("of") {
		// They are columns in Oracle, and must exist.
		if names := p.exprs(); p.dialect.Family == syntax.PLSQL {
			q.Shape = append(q.Shape, names...)
		}
	}
	if p.acceptAny("wait", "skip") {
		p.skip(1)
	}
	p.accept("nowait")
}

func (p *parser) orderKey(q *model.Query) model.Expr {
	if p.sees("all") && !p.is(1, "(", ".") {
		p.skip(1)
		return p.keysFor(q, nil)
	}
	if p.token(0).IsName() && p.endsKey(1) {
		return p.seeing(model.AliasFirst)
	}
	return p.groupKey()
}

// groupKey reads an expression, or a place in the select list.
func (p *parser) groupKey() model.Expr {
	if p.token(0).Kind == lex.Number && p.endsKey(1) {
		if position, _ := strconv.Atoi(p.next().Text); position > 0 {
			return model.Expr{{Position: position}}
		}
		return nil
	}
	if p.dialect.GroupsByAlias && p.endsKey(1) {
		return p.seeing(model.AliasFirst)
	}
	return p.seeing(model.InputFirst)
}

func (p *parser) endsKey(ahead int) bool {
	kind := p.token(ahead).Kind
	return kind == lex.End || p.is(ahead, ",", ")") || p.is(ahead, "|") && p.is(ahead+1, ">") ||
		kind == lex.Word && !comparisons[p.key(ahead)] && !p.is(ahead, "and", "or", "is", "not", "div", "mod")
}

// keysFor is what ALL stands for: each entry of the select list that is not left out.
func (p *parser) keysFor(q *model.Query, leftOut []bool) (keys model.Expr) {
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
	if !p.budget.Afford(len(keys)) {
		p.fail()
	}
	return keys
}
