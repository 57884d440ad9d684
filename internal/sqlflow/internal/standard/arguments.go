package standard

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// arguments reads the parentheses of a function, which is empty for a list of values.
func (p *parser) arguments(function string) (v values) {
	if p.startsQuery(p.at + 1) {
		terms, _ := p.parenthesized()
		return values{list: []model.Item{{Expr: terms}}}
	}
	keyword, slicing := p.keywordArgument(function), p.slicing
	p.slicing = strings.HasPrefix(function, "json_object")
	p.expect("(")
	if p.is(0, "distinct", "all", "unique") && (p.startsOperand(1) || p.is(1, "*")) {
		p.skip(1)
	}
	for more := true; more && !p.done() && !p.sees(")"); more = p.separator(function, &v) {
		if len(v.list) == keyword {
			p.passUntil(",", "from")
			v.list = append(v.list, model.Item{})
			continue
		}
		p.argument(function, &v)
	}
	p.expect(")")
	p.slicing = slicing
	return v
}

func (p *parser) argument(function string, v *values) {
	if p.token(0).IsName() && (p.is(1, "=") && p.is(2, ">") || p.is(1, ":") && p.is(2, "=")) {
		v.named = append(v.named, p.name())
		p.skip(2)
	}
	p.leadingWords(function)
	var item model.Item
	switch {
	case p.sees("*") && strings.Contains(function, "count"):
		p.skip(1)
	case p.seesStar():
		item = p.star()
	case p.sees("table", "(") && p.startsQuery(p.at+2):
		p.skip(1)
		item.Expr, _ = p.parenthesized()
	case p.sees("table", "("):
		item.Expr = model.Expr{{Query: everythingIn(p.enclosedName())}}
	case p.sees("table") && p.seesName(1):
		p.skip(1)
		item.Expr = model.Expr{{Query: everythingIn(p.tableName())}}
	case p.is(0, "model", "connection") && p.seesName(1) && function != "":
		p.skip(1)
		p.tableName()
	case function == "named_struct" && len(v.list)%2 == 0 && p.token(0).Kind == lex.String && p.is(1, ","):
		item.Name = model.Mask(p.next().Value(p.dialect))
	case function != "" && p.seesLambda():
		item.Expr = p.lambda()
	default:
		item.Expr = p.expr()
		item.Name = p.label
	}
	v.list = append(v.list, item)
}

func (p *parser) enclosedName() model.Name {
	p.skip(2)
	name := p.tableName()
	p.expect(")")
	return name
}

// leadingWords goes over those that some functions take before a value.
func (p *parser) leadingWords(function string) {
	switch {
	case function == "trim":
		if p.is(0, "leading", "trailing", "both") && !p.is(1, ")", ",") {
			p.skip(1)
		}
		p.accept("from")
	case strings.HasPrefix(function, "json_object") && p.sees("key") && p.startsOperand(1) && !p.is(1, "value", ":", "."),
		strings.HasPrefix(function, "xml") && p.is(0, "content", "document") && p.startsOperand(1) && !p.is(1, "."):
		p.skip(1)
	}
}

// separator reads what follows an argument, and reports whether another comes.
func (p *parser) separator(function string, v *values) bool {
	for !p.done() && !p.sees(")") {
		switch last := &v.list[len(v.list)-1]; {
		case p.acceptAny(","), function != "" && p.acceptAny("from", "for", "placing", "value", "passing", "default", "separator", ":"):
			p.accept("by", "value")
			return true
		case p.accept("as"):
			if function == "xmlserialize" {
				p.passUntil()
			} else {
				last.Name = p.name()
			}
		case function == "":
			return false
		case p.accept("order", "by"), p.accept("partition", "by"), p.accept("group", "by"):
			v.steering = append(v.steering, p.sortKeys(p.expr).Indirect()...)
		case p.accept("having", "max"), p.accept("having", "min"), p.acceptAny("limit", "where"):
			v.steering = append(v.steering, p.expr().Indirect()...)
		case p.acceptAny("returning", "using"):
			p.dataType()
		case options[p.key(0)], p.token(0).Kind == lex.String:
			p.skip(1)
		default:
			return false
		}
	}
	return false
}

// seesLambda is for x -> …, x int -> … and (x, y) -> ….
func (p *parser) seesLambda() bool {
	end := p.after(p.at)
	if p.token(0).IsName() && p.tokens.At(end).Kind == lex.Word && !reserved[p.keyAt(end)] && p.dialect.DollarNames {
		if end++; p.keyAt(end) == "(" {
			end = p.after(end)
		}
	}
	if !p.dialect.Lambdas || p.keyAt(end) != "-" || p.keyAt(end+1) != ">" || p.keyAt(end+2) == ">" {
		return false
	}
	// Where the dialect is not known, a key may follow the arrow.
	return p.dialect.Dialect != "" || p.tokens.At(end+2).Kind != lex.String && p.tokens.At(end+2).Kind != lex.Number
}

// lambda reads what its body does, but for the parameters, whose values come from the call's other arguments.
func (p *parser) lambda() model.Expr {
	bound := p.bound
	p.oneOrEnclosed(func() {
		p.bind(p.name())
		p.passUntil(",", "-")
	})
	p.expect("-", ">")
	terms := p.expr()
	p.bound = bound
	return terms
}
