package query

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// Arguments reads the parentheses of a function, which is empty for a list of values.
func (p *Parser) Arguments(function string) (v Values) {
	if p.StartsQuery(p.At + 1) {
		terms, _ := p.parenthesized()
		return Values{List: []model.Item{{Expr: terms}}}
	}
	keyword, slicing := p.keywordArgument(function), p.slicing
	p.slicing = strings.HasPrefix(function, "json_object")
	p.Expect("(")
	if p.Is(0, "distinct", "all", "unique") && (p.startsOperand(1) || p.Is(1, "*")) {
		p.Skip(1)
	}
	for more := true; more && !p.Done() && !p.Sees(")"); more = p.separator(function, &v) {
		if len(v.List) == keyword {
			p.PassUntil(",", "from")
			v.List = append(v.List, model.Item{})
			continue
		}
		p.argument(function, &v)
	}
	p.Expect(")")
	p.slicing = slicing
	return v
}

func (p *Parser) argument(function string, v *Values) {
	if p.Token(0).IsName() && (p.Is(1, "=") && p.Is(2, ">") || p.Is(1, ":") && p.Is(2, "=")) {
		v.Named = append(v.Named, p.Name())
		p.Skip(2)
	}
	p.leadingWords(function)
	var item model.Item
	switch {
	case p.Sees("*") && strings.Contains(function, "count"):
		p.Skip(1)
	case p.seesStar():
		item = p.Star()
	case p.Sees("table", "(") && p.StartsQuery(p.At+2):
		p.Skip(1)
		item.Expr, _ = p.parenthesized()
	case p.Sees("table", "("):
		item.Expr = model.Expr{{Query: EverythingIn(p.enclosedName())}}
	case p.Sees("table") && p.SeesName(1):
		p.Skip(1)
		item.Expr = model.Expr{{Query: EverythingIn(p.TableName())}}
	case p.Is(0, "model", "connection") && p.SeesName(1) && function != "":
		p.Skip(1)
		p.TableName()
	case function == "named_struct" && len(v.List)%2 == 0 && p.Token(0).Kind == lex.String && p.Is(1, ","):
		item.Name = model.Mask(p.Next().Value(p.Dialect))
	case strings.HasPrefix(function, "json_object") && p.Token(0).Kind == lex.String && p.Is(1, "is"):
		p.Skip(2)
		item.Expr = p.Expr()
	case function != "" && p.seesLambda():
		item.Expr = p.lambda()
	default:
		item.Expr = p.Expr()
		item.Name = p.label
	}
	v.List = append(v.List, item)
}

func (p *Parser) enclosedName() model.Name {
	p.Skip(2)
	name := p.TableName()
	p.Expect(")")
	return name
}

// leadingWords goes over those that some functions take before a value.
func (p *Parser) leadingWords(function string) {
	switch {
	case function == "trim":
		if p.Is(0, "leading", "trailing", "both") && !p.Is(1, ")", ",") {
			p.Skip(1)
		}
		p.Accept("from")
	case strings.HasPrefix(function, "json_object") && p.Sees("key") && p.startsOperand(1) && !p.Is(1, "value", ":", "."),
		strings.HasPrefix(function, "xml") && p.Is(0, "content", "document") && p.startsOperand(1) && !p.Is(1, "."):
		p.Skip(1)
	}
}

// separator reads what follows an argument, and reports whether another comes.
func (p *Parser) separator(function string, v *Values) bool {
	for !p.Done() && !p.Sees(")") {
		switch last := &v.List[len(v.List)-1]; {
		case p.AcceptAny(","), function != "" && p.AcceptAny("from", "for", "placing", "value", "passing", "default", "separator", ":"):
			p.Accept("by", "value")
			return true
		case p.Accept("as"):
			if function == "xmlserialize" {
				p.PassUntil()
			} else {
				last.Name = p.Name()
			}
		case function == "":
			return false
		case p.Accept("order", "by"), p.Accept("partition", "by"), p.Accept("group", "by"):
			v.steering = append(v.steering, p.SortKeys(p.Expr).Indirect()...)
		case p.Accept("having", "max"), p.Accept("having", "min"), p.AcceptAny("limit", "where"):
			v.steering = append(v.steering, p.Expr().Indirect()...)
		case p.AcceptAny("returning", "using"):
			p.dataType()
		case options[p.Key(0)], p.Token(0).Kind == lex.String:
			p.Skip(1)
		default:
			return false
		}
	}
	return false
}

// seesLambda is for x -> …, x int -> … and (x, y) -> ….
func (p *Parser) seesLambda() bool {
	end := p.After(p.At)
	if p.Token(0).IsName() && p.Tokens.At(end).Kind == lex.Word && !reserved[p.KeyAt(end)] && p.Dialect.DollarNames {
		if end++; p.KeyAt(end) == "(" {
			end = p.After(end)
		}
	}
	if !p.Dialect.Lambdas || p.KeyAt(end) != "-" || p.KeyAt(end+1) != ">" || p.KeyAt(end+2) == ">" {
		return false
	}
	// Where the dialect is not known, a key may follow the arrow.
	return p.Dialect.Dialect != "" || p.Tokens.At(end+2).Kind != lex.String && p.Tokens.At(end+2).Kind != lex.Number
}

// lambda reads what its body does, but for the parameters, whose values come from the call's other arguments.
func (p *Parser) lambda() model.Expr {
	bound := p.bound
	p.OneOrEnclosed(func() {
		p.bind(p.Name())
		p.PassUntil(",", "-")
	})
	p.Expect("-", ">")
	terms := p.Expr()
	p.bound = bound
	return terms
}
