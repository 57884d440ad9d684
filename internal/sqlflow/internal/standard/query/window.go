package query

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// callClauses reads what may follow a call's parentheses.
func (p *Parser) callClauses(function string) (terms model.Expr) {
	for {
		switch {
		case p.Accept("within", "group", "(", "order", "by"):
			keys := p.SortKeys(p.Expr)
			// These return one of the values that they order.
			if !strings.Contains(function, "percentile") && function != "mode" {
				keys.Indirect()
			}
			terms, p.aggregated = append(terms, keys...), true
			p.Expect(")")
		case p.Accept("filter", "(", "where"):
			terms, p.aggregated = append(terms, p.Expr().Indirect()...), true
			p.Expect(")")
		case p.Accept("keep", "(", "dense_rank"):
			p.Skip(1)
			p.Expect("order", "by")
			terms = append(terms, p.SortKeys(p.Expr).Indirect()...)
			p.Expect(")")
		case p.Accept("ignore", "nulls"), p.Accept("respect", "nulls"):
		case function == "nth_value" && p.Sees("from") && p.Is(1, "first", "last") && p.Is(2, "over", "ignore", "respect"):
			p.Skip(2)
		case p.Sees("over") && (p.Is(1, "(") || p.SeesName(1)):
			p.Skip(1)
			terms, p.aggregated = append(terms, p.window()...), true
		default:
			return terms
		}
	}
}

var frameWords = lex.NewSet(`rows range groups between and unbounded preceding following current row exclude no others ties group`)

// window reads a window's name, or its definition.
func (p *Parser) window() (terms model.Expr) {
	if !p.Accept("(") {
		return model.Expr{{Window: p.Name(), Indirect: true}}
	}
	if p.SeesName(0) && !p.Is(1, "by") && !p.Is(0, "rows", "range", "groups") {
		terms = model.Expr{{Window: p.Name()}}
	}
	for p.Is(0, "partition", "order", "distribute", "sort", "cluster") && p.Is(1, "by") {
		p.Skip(2)
		terms = append(terms, p.SortKeys(p.Expr)...)
	}
	for !p.Done() && !p.Sees(")") {
		if frameWords[p.Key(0)] {
			p.Skip(1)
		} else {
			terms = append(terms, p.Expr()...)
		}
	}
	p.Expect(")")
	return terms.Indirect()
}

// SortKeys reads a list, each key with its direction.
func (p *Parser) SortKeys(key func() model.Expr) (terms model.Expr) {
	p.List(func() {
		terms = append(terms, key()...)
		p.AcceptAny("asc", "desc")
		if p.Sees("nulls") && p.Is(1, "first", "last") {
			p.Skip(2)
		}
	})
	return terms
}
