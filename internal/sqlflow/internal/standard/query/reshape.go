package query

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

func (p *Parser) seesReshaping() bool {
	return p.Is(0, "pivot", "unpivot", "match_recognize") && (p.Is(1, "(") || p.Is(1, "include", "exclude") && p.Is(2, "nulls"))
}

// reshaped reads PIVOT, UNPIVOT or MATCH_RECOGNIZE, as a query over what came before.
func (p *Parser) reshaped(from []model.Source) *model.Query {
	q, kind, outer := p.Around(from), p.Key(0), p.context
	p.context = context{}
	if p.Skip(1); !p.Sees("(") {
		p.Skip(2)
	}
	p.Expect("(")
	switch kind {
	case "pivot":
		p.pivot(q)
	case "unpivot":
		p.unpivot(q)
	default:
		p.matchRecognize(q)
	}
	p.Expect(")")
	p.context = outer
	return q
}

// pivot has the columns that it does not use, and then one for each value and aggregate.
func (p *Parser) pivot(q *model.Query) {
	var aggregates []model.Item
	p.List(func() {
		aggregate := model.Item{Expr: p.Expr()}
		aggregate.Name = p.Alias()
		aggregates = append(aggregates, aggregate)
	})
	p.Expect("for")
	key := p.operand()
	for p.Accept(",") {
		key = append(key, p.operand()...)
	}
	if len(key) == 1 && key[0].Members != nil {
		key = Values{List: key[0].Members}.Terms()
	}
	key.Indirect()
	used := p.CopyOf(key)
	for _, aggregate := range aggregates {
		used = append(used, p.CopyOf(aggregate.Expr)...)
	}
	q.Items[0].Expr = slices.DeleteFunc(used, func(term model.Term) bool { return term.Column == nil })
	column := func(aggregate model.Item) model.Expr { return append(p.CopyOf(aggregate.Expr), p.CopyOf(key)...) }

	p.Expect("in")
	if p.Is(1, "any") || p.StartsQuery(p.At+1) { // The values are in the data.
		if p.Skip(1); p.Accept("any") {
			p.PassUntil()
		} else {
			q.Shape = model.Expr{p.subquery()}
		}
		p.Expect(")")
		for _, aggregate := range aggregates {
			q.Items = append(q.Items, model.Item{Many: true, Expr: column(aggregate)})
		}
	} else {
		p.Enclosed(func() {
			value, aliased := p.pivotValue()
			for i := 0; i < len(aggregates) && p.Err == nil; i++ {
				name := p.pivotName(value, aliased, aggregates[i].Name, len(aggregates))
				if !aliased && !p.mayShow(name) {
					name = ""
				}
				q.Items = append(q.Items, model.Item{Name: name, Expr: column(aggregates[i])})
			}
		})
	}
	if p.Accept("default", "on", "null") {
		p.Pass()
	}
}

// mayShow reports whether a pivot's column may be known by its name: the statement spells it, or a star may
// bring it into a result. Any other is only a value of some rows, and is not kept.
func (p *Parser) mayShow(name string) bool {
	if !p.Budget.Afford(len(p.Tokens) / 16) {
		p.Fail()
	}
	for i, token := range p.Tokens {
		isStar := p.keys[i] == "*" && p.KeyAt(i-1) != "(" || p.keys[i] == "from" && i == 0 || p.keys[i] == "|" && p.KeyAt(i+1) == ">"
		if isStar || token.IsName() && strings.EqualFold(token.Text, name) {
			return true
		}
	}
	return false
}

// pivotValue reads one, and gives it as the engine writes it in a column's name. That is empty where it is not known.
func (p *Parser) pivotValue() (name string, aliased bool) {
	start, token := p.At, p.Token(0)
	p.Expr()
	lone := p.At == start+1
	if alias := p.Alias(); alias != "" {
		return alias, true
	}
	switch {
	case !lone:
		return "", false
	case token.Kind != lex.String:
		return p.Spell(token), false
	case token.Value(p.Dialect) == lex.Replaced:
		return "", false
	case p.Dialect.PivotKeepsQuotes:
		return "'" + token.Value(p.Dialect) + "'", false
	}
	return token.Value(p.Dialect), false
}

func (p *Parser) pivotName(value string, aliased bool, aggregate string, aggregates int) string {
	if !p.Budget.Afford(1 + (len(value)+len(aggregate))/8) {
		p.Fail()
	}
	switch {
	case value == "":
		return ""
	case p.Dialect.PivotAggregateFirst && (aggregate != "" || !aliased && value[0] <= '9'):
		return aggregate + "_" + value
	case aggregate == "", aggregates == 1 && p.Dialect.PivotIgnoresLoneAlias:
		return value
	}
	return value + "_" + aggregate
}

// forgetNames drops the last names of a query that an alias renames, since a pivot made them from values.
func forgetNames(q *model.Query, count int) {
	if q == nil || len(q.Items) == 0 || !q.Items[0].Star || q.Items[0].Expr == nil || count < len(q.Items)-1 || q.Shape != nil {
		return
	}
	for i := range q.Items {
		if slices.ContainsFunc(q.Items[i].Expr, func(term model.Term) bool { return term.Indirect }) {
			q.Items[i].Name = ""
		}
	}
}

// unpivot has the columns that it does not list, one for their names, and some for their values.
func (p *Parser) unpivot(q *model.Query) {
	var values, labels []model.Item
	p.OneOrEnclosed(func() { values = append(values, model.Item{Name: p.Name()}) })
	p.Expect("for")
	p.OneOrEnclosed(func() { labels = append(labels, model.Item{Name: p.Name()}) })
	p.Expect("in")
	p.Enclosed(func() {
		place := 0
		p.OneOrEnclosed(func() {
			term := model.Term{Column: p.Dotted()}
			if q.Items[0].Expr = append(q.Items[0].Expr, term); place < len(values) {
				values[place].Expr = append(values[place].Expr, term)
			}
			place++
		})
		p.PassUntil(",")
	})
	if p.Dialect.PivotAggregateFirst {
		values, labels = labels, values
	}
	q.Items = slices.Concat(q.Items, labels, values)
}

func (p *Parser) matchRecognize(q *model.Query) {
	p.matching = true
	var keys, measures []model.Item
	variables, allRows := map[string]bool{}, false
	for !p.Done() && !p.Sees(")") {
		switch {
		case p.Accept("partition", "by"):
			p.List(func() {
				key := model.Item{Expr: p.Expr()}
				key.Name = p.label
				keys, q.Shape = append(keys, key), append(q.Shape, p.CopyOf(key.Expr)...)
			})
		case p.Accept("order", "by"):
			q.Shape = append(q.Shape, p.SortKeys(p.Expr)...)
		case p.Accept("measures"):
			p.List(func() { measures = p.items(measures, model.InputOnly) })
		case p.AcceptAny("pattern", "subset"):
			for !p.Done() && !p.Is(0, "define", "subset") {
				variables[strings.ToLower(p.Next().Text)] = true
			}
		case p.Accept("define"):
			p.List(func() {
				p.Name()
				p.Expect("as")
				q.Shape = append(q.Shape, p.seeing(model.InputFirst)...)
			})
		default:
			allRows = allRows || p.Sees("all", "rows")
			p.Pass()
		}
	}
	q.Shape = unqualified(q.Shape, variables)
	for i := range measures {
		measures[i].Expr = unqualified(measures[i].Expr, variables)
	}
	if !allRows {
		q.Items = keys
	}
	q.Items = append(q.Items, measures...)
}

// unqualified takes a pattern's variables off the names in an expression.
func unqualified(e model.Expr, variables map[string]bool) (kept model.Expr) {
	for _, term := range e {
		term.Inner = unqualified(term.Inner, variables)
		if len(term.Members) == 1 && term.Members[0].Star {
			continue
		}
		if len(term.Column) > 1 && variables[strings.ToLower(term.Column[0])] {
			term.Column = term.Column[1:]
		}
		kept = append(kept, term)
	}
	return kept
}
