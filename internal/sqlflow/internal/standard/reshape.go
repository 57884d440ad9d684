package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

func (p *parser) seesReshaping() bool {
	return p.is(0, "pivot", "unpivot", "match_recognize") && (p.is(1, "(") || p.is(1, "include", "exclude") && p.is(2, "nulls"))
}

// reshaped reads PIVOT, UNPIVOT or MATCH_RECOGNIZE, as a query over what came before.
func (p *parser) reshaped(from []model.Source) *model.Query {
	q, kind, outer := p.around(from), p.key(0), p.context
	p.context = context{}
	if p.skip(1); !p.sees("(") {
		p.skip(2)
	}
	p.expect("(")
	switch kind {
	case "pivot":
		p.pivot(q)
	case "unpivot":
		p.unpivot(q)
	default:
		p.matchRecognize(q)
	}
	p.expect(")")
	p.context = outer
	return q
}

// pivot has the columns that it does not use, and then one for each value and aggregate.
func (p *parser) pivot(q *model.Query) {
	var aggregates []model.Item
	p.list(func() {
		aggregate := model.Item{Expr: p.expr()}
		aggregate.Name = p.alias()
		aggregates = append(aggregates, aggregate)
	})
	p.expect("for")
	key := p.operand()
	if len(key) == 1 && key[0].Members != nil {
		key = values{list: key[0].Members}.terms()
	}
	key.Indirect()
	used := p.copyOf(key)
	for _, aggregate := range aggregates {
		used = append(used, p.copyOf(aggregate.Expr)...)
	}
	q.Items[0].Expr = slices.DeleteFunc(used, func(term model.Term) bool { return term.Column == nil })
	column := func(aggregate model.Item) model.Expr { return append(p.copyOf(aggregate.Expr), p.copyOf(key)...) }

	p.expect("in")
	if p.is(1, "any") || p.startsQuery(p.at+1) { // The values are in the data.
		if p.skip(1); p.accept("any") {
			p.passUntil()
		} else {
			q.Shape = model.Expr{p.subquery()}
		}
		p.expect(")")
		for _, aggregate := range aggregates {
			q.Items = append(q.Items, model.Item{Many: true, Expr: column(aggregate)})
		}
	} else {
		p.enclosed(func() {
			value, aliased := p.pivotValue()
			for i := 0; i < len(aggregates) && p.err == nil; i++ {
				q.Items = append(q.Items, model.Item{Name: p.pivotName(value, aliased, aggregates[i].Name, len(aggregates)), Expr: column(aggregates[i])})
			}
		})
	}
	if p.accept("default", "on", "null") {
		p.pass()
	}
}

// pivotValue reads one, and gives it as the engine writes it in a column's name. That is empty where it is not known.
func (p *parser) pivotValue() (name string, aliased bool) {
	start, token := p.at, p.token(0)
	p.expr()
	lone := p.at == start+1
	if alias := p.alias(); alias != "" {
		return alias, true
	}
	switch {
	case !lone:
		return "", false
	case token.Kind != lex.String:
		return p.spell(token), false
	case token.Value(p.dialect) == lex.Replaced:
		return "", false
	case p.dialect.PivotKeepsQuotes:
		return "'" + token.Value(p.dialect) + "'", false
	}
	return token.Value(p.dialect), false
}

func (p *parser) pivotName(value string, aliased bool, aggregate string, aggregates int) string {
	if !p.budget.Afford(1 + (len(value)+len(aggregate))/8) {
		p.fail()
	}
	switch {
	case value == "":
		return ""
	case p.dialect.PivotAggregateFirst && (aggregate != "" || !aliased && value[0] <= '9'):
		return aggregate + "_" + value
	case aggregate == "", aggregates == 1 && p.dialect.PivotIgnoresLoneAlias:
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
func (p *parser) unpivot(q *model.Query) {
	var values, labels []model.Item
	p.oneOrEnclosed(func() { values = append(values, model.Item{Name: p.name()}) })
	p.expect("for")
	p.oneOrEnclosed(func() { labels = append(labels, model.Item{Name: p.name()}) })
	p.expect("in")
	p.enclosed(func() {
		place := 0
		p.oneOrEnclosed(func() {
			term := model.Term{Column: p.dotted()}
			if q.Items[0].Expr = append(q.Items[0].Expr, term); place < len(values) {
				values[place].Expr = append(values[place].Expr, term)
			}
			place++
		})
		p.passUntil(",")
	})
	if p.dialect.PivotAggregateFirst {
		values, labels = labels, values
	}
	q.Items = slices.Concat(q.Items, labels, values)
}

func (p *parser) matchRecognize(q *model.Query) {
	p.matching = true
	var keys, measures []model.Item
	variables, allRows := map[string]bool{}, false
	for !p.done() && !p.sees(")") {
		switch {
		case p.accept("partition", "by"):
			p.list(func() {
				key := model.Item{Expr: p.expr()}
				key.Name = p.label
				keys, q.Shape = append(keys, key), append(q.Shape, p.copyOf(key.Expr)...)
			})
		case p.accept("order", "by"):
			q.Shape = append(q.Shape, p.sortKeys(p.expr)...)
		case p.accept("measures"):
			p.list(func() { measures = p.items(measures, model.InputOnly) })
		case p.acceptAny("pattern", "subset"):
			for !p.done() && !p.is(0, "define", "subset") {
				variables[strings.ToLower(p.next().Text)] = true
			}
		case p.accept("define"):
			p.list(func() {
				p.name()
				p.expect("as")
				q.Shape = append(q.Shape, p.seeing(model.InputFirst)...)
			})
		default:
			allRows = allRows || p.sees("all", "rows")
			p.pass()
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
