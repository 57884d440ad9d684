package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/syntax"
)

// values is what the parentheses of a call hold.
type values struct {
	// list has the arguments, each under its alias or its own name.
	list []model.Item
	// named are the parameters that are passed by name.
	named []string
	// steering orders or limits the rows of an aggregate.
	steering model.Expr
}

func (v values) terms() (terms model.Expr) {
	if len(v.list) == 1 && !v.list[0].Star && v.steering == nil {
		return v.list[0].Expr
	}
	for _, item := range v.list {
		if item.Star {
			terms = append(terms, model.Term{Members: []model.Item{item}})
		} else {
			terms = append(terms, item.Expr...)
		}
	}
	return append(terms, v.steering...)
}

// call starts at the parenthesis.
func (p *parser) call(name model.Name) (terms model.Expr, label string) {
	function := strings.ToLower(name.Last())
	switch function {
	case "cast", "try_cast", "safe_cast", "treat", "xmlcast":
		return p.cast()
	case "descriptor":
		if p.excluding {
			return p.arguments("").terms(), ""
		}
		p.pass()
		return nil, ""
	case "with":
		return p.lets(), ""
	}
	arguments := p.arguments(function)
	switch {
	case function == "named_struct":
		terms = p.structOf(byPairs(arguments))
	case function == "struct" || function == "row":
		terms = p.structOf(arguments)
	case keepsFields[function]:
		terms = steer(function, arguments).terms()
	default:
		terms = p.shapeless(steer(function, arguments).terms())
	}
	if p.hasRoutines() && (len(name) > 1 || !model.IsCommon(function) && !isSyntax[function] && !keepsFields[function]) {
		terms = append(terms, model.Term{Call: &model.Invocation{Name: name, Count: len(arguments.list), Named: arguments.named}})
	}
	p.aggregated = p.aggregated || isAggregate(function)
	terms = append(terms, p.callClauses(function)...)
	if p.dialect.FunctionsNameColumns {
		label = name.Last()
	}
	return terms, label
}

// hasRoutines is false where no catalog lists any, so that calls need not be kept.
func (p *parser) hasRoutines() bool {
	return p.dialect.Family == syntax.PLSQL || p.dialect.Dialect == ""
}

// steer marks the arguments that choose among the others.
func steer(function string, arguments values) values {
	for i, argument := range arguments.list {
		last := i == len(arguments.list)-1
		switch function {
		case "if", "iff", "iif", "nvl2":
			if i == 0 {
				argument.Expr.Indirect()
			}
		case "decode": // With two arguments, it turns bytes into text.
			if len(arguments.list) > 2 && (i == 0 || i%2 == 1 && !last) {
				argument.Expr.Indirect()
			}
		case "max_by", "min_by":
			if i > 0 {
				argument.Expr.Indirect()
			}
		}
	}
	return arguments
}

// byPairs gives each second argument the name that the one before it spells.
func byPairs(arguments values) (fields values) {
	for pair := range slices.Chunk(arguments.list, 2) {
		field := pair[len(pair)-1]
		if field.Name = ""; len(pair) == 2 && len(pair[0].Expr) > 0 {
			field.Expr = append(field.Expr, pair[0].Expr...)
		} else if model.IsMask(pair[0].Name) {
			field.Name = pair[0].Name
		}
		fields.list = append(fields.list, field)
	}
	return fields
}

func (p *parser) structOf(fields values) model.Expr {
	if !p.dialect.Structs || len(fields.list) == 0 || fields.steering != nil {
		return fields.terms()
	}
	if !slices.ContainsFunc(fields.list, func(item model.Item) bool { return item.Name != "" || item.Expr != nil || item.Star }) {
		return nil
	}
	return model.Expr{{Members: fields.list}}
}

// renamed gives the structs that are built in an expression the fields of a type.
func (p *parser) renamed(terms model.Expr, fields []string) model.Expr {
	for _, term := range terms {
		if fields != nil && len(term.Members) != len(fields) {
			return p.shapeless(terms)
		}
		for i, name := range fields {
			term.Members[i].Name = name
		}
	}
	return terms
}

func (p *parser) cast() (terms model.Expr, label string) {
	p.expect("(")
	if p.accept("multiset") || p.sees("cursor", "(") && p.accept("cursor") {
		terms, _ = p.parenthesized()
	} else {
		terms = p.expr()
		label = p.label
	}
	p.expect("as")
	if !p.sees(")") {
		terms = p.renamed(terms, p.dataType())
	}
	if p.passUntil("zone", "default"); p.acceptAny("zone", "default") && !p.sees(")") {
		terms = append(terms, p.expr()...)
		p.passUntil()
	}
	p.expect(")")
	return terms, label
}

// lets reads WITH(name AS value, …, result).
func (p *parser) lets() (terms model.Expr) {
	bound := p.bound
	p.enclosed(func() {
		name := ""
		if p.is(1, "as") {
			name = p.name()
			p.skip(1)
		}
		terms = append(terms, p.expr()...)
		p.bind(name)
	})
	p.bound = bound
	return p.shapeless(terms)
}

// maxBound is how many parameters the lambdas around an expression may have.
const maxBound = 100

func (p *parser) bind(name string) {
	if p.bound = append(slices.Clip(p.bound), name); len(p.bound) > maxBound {
		p.fail()
	}
}
