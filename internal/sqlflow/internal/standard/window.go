package standard

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// callClauses reads what may follow a call's parentheses.
func (p *parser) callClauses(function string) (terms model.Expr) {
	for {
		switch {
		case p.accept("within", "group", "(", "order", "by"):
			keys := p.sortKeys(p.expr)
			// These return one of the values that they order.
			if !strings.Contains(function, "percentile") && function != "mode" {
				keys.Indirect()
			}
			terms, p.aggregated = append(terms, keys...), true
			p.expect(")")
		case p.accept("filter", "(", "where"):
			terms, p.aggregated = append(terms, p.expr().Indirect()...), true
			p.expect(")")
		case p.accept("keep", "(", "dense_rank"):
			p.skip(1)
			p.expect("order", "by")
			terms = append(terms, p.sortKeys(p.expr).Indirect()...)
			p.expect(")")
		case p.accept("ignore", "nulls"), p.accept("respect", "nulls"):
		case function == "nth_value" && p.sees("from") && p.is(1, "first", "last") && p.is(2, "over", "ignore", "respect"):
			p.skip(2)
		case p.sees("over") && (p.is(1, "(") || p.seesName(1)):
			p.skip(1)
			terms, p.aggregated = append(terms, p.window()...), true
		default:
			return terms
		}
	}
}

var frameWords = lex.NewSet(`rows range groups between and unbounded preceding following current row exclude no others ties group`)

// window reads a window's name, or its definition.
func (p *parser) window() (terms model.Expr) {
	if !p.accept("(") {
		return model.Expr{{Window: p.name(), Indirect: true}}
	}
	if p.seesName(0) && !p.is(1, "by") && !p.is(0, "rows", "range", "groups") {
		terms = model.Expr{{Window: p.name()}}
	}
	for p.is(0, "partition", "order", "distribute", "sort", "cluster") && p.is(1, "by") {
		p.skip(2)
		terms = append(terms, p.sortKeys(p.expr)...)
	}
	for !p.done() && !p.sees(")") {
		if frameWords[p.key(0)] {
			p.skip(1)
		} else {
			terms = append(terms, p.expr()...)
		}
	}
	p.expect(")")
	return terms.Indirect()
}

// sortKeys reads a list, each key with its direction.
func (p *parser) sortKeys(key func() model.Expr) (terms model.Expr) {
	p.list(func() {
		terms = append(terms, key()...)
		p.acceptAny("asc", "desc")
		if p.sees("nulls") && p.is(1, "first", "last") {
			p.skip(2)
		}
	})
	return terms
}
