package query

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Values is what the parentheses of a call hold.
type Values struct {
	// List has the arguments, each under its alias or its own name.
	List []model.Item
	// Named are the parameters that are passed by name.
	Named []string
	// steering orders or limits the rows of an aggregate.
	steering model.Expr
}

// Terms is all that the arguments read.
func (v Values) Terms() (terms model.Expr) {
	if len(v.List) == 1 && !v.List[0].Star && v.steering == nil {
		return v.List[0].Expr
	}
	for _, item := range v.List {
		if item.Star {
			terms = append(terms, model.Term{Members: []model.Item{item}})
		} else {
			terms = append(terms, item.Expr...)
		}
	}
	return append(terms, v.steering...)
}

// call starts at the parenthesis.
func (p *Parser) call(name model.Name) (terms model.Expr, label string) {
	function := strings.ToLower(name.Last())
	switch function {
	case "cast", "try_cast", "safe_cast", "treat", "xmlcast":
		return p.cast()
	case "descriptor":
		if p.excluding {
			return p.Arguments("").Terms(), ""
		}
		p.Pass()
		return nil, ""
	case "with":
		return p.lets(), ""
	}
	arguments := p.Arguments(function)
	switch {
	case function == "named_struct":
		terms = p.structOf(byPairs(arguments))
	case function == "struct" || function == "row":
		terms = p.structOf(arguments)
	case keepsFields[function]:
		terms = steer(function, arguments).Terms()
	default:
		terms = p.shapeless(steer(function, arguments).Terms())
	}
	if p.hasRoutines() && (len(name) > 1 || !model.IsCommon(function) && !isSyntax[function] && !keepsFields[function]) {
		terms = append(terms, model.Term{Call: &model.Invocation{Name: name, Count: len(arguments.List), Named: arguments.Named}})
	}
	p.aggregated = p.aggregated || isAggregate(function)
	terms = append(terms, p.callClauses(function)...)
	if p.Dialect.FunctionsNameColumns {
		label = name.Last()
	}
	return terms, label
}

// hasRoutines is false where no catalog lists any, so that calls need not be kept.
func (p *Parser) hasRoutines() bool {
	return p.Dialect.Family == syntax.PLSQL || p.Dialect.Dialect == ""
}

// steer marks the arguments that choose among the others.
func steer(function string, arguments Values) Values {
	for i, argument := range arguments.List {
		last := i == len(arguments.List)-1
		switch function {
		case "if", "iff", "iif", "nvl2":
			if i == 0 {
				argument.Expr.Indirect()
			}
		case "decode": // With two arguments, it turns bytes into text.
			if len(arguments.List) > 2 && (i == 0 || i%2 == 1 && !last) {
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
func byPairs(arguments Values) (fields Values) {
	for pair := range slices.Chunk(arguments.List, 2) {
		field := pair[len(pair)-1]
		if field.Name = ""; len(pair) == 2 && len(pair[0].Expr) > 0 {
			field.Expr = append(field.Expr, pair[0].Expr...)
		} else if model.IsMask(pair[0].Name) {
			field.Name = pair[0].Name
		}
		fields.List = append(fields.List, field)
	}
	return fields
}

func (p *Parser) structOf(fields Values) model.Expr {
	if !p.Dialect.Structs || len(fields.List) == 0 || fields.steering != nil {
		return fields.Terms()
	}
	if !slices.ContainsFunc(fields.List, func(item model.Item) bool { return item.Name != "" || item.Expr != nil || item.Star }) {
		return nil
	}
	return model.Expr{{Members: fields.List}}
}

// renamed gives the structs that are built in an expression the fields of a type.
func (p *Parser) renamed(terms model.Expr, fields []string) model.Expr {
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

func (p *Parser) cast() (terms model.Expr, label string) {
	p.Expect("(")
	if p.Accept("multiset") || p.Sees("cursor", "(") && p.Accept("cursor") {
		terms, _ = p.parenthesized()
	} else {
		terms = p.Expr()
		label = p.label
	}
	p.Expect("as")
	if !p.Sees(")") {
		terms = p.renamed(terms, p.dataType())
	}
	if p.PassUntil("zone", "default"); p.AcceptAny("zone", "default") && !p.Sees(")") {
		terms = append(terms, p.Expr()...)
		p.PassUntil()
	}
	p.Expect(")")
	return terms, label
}

// lets reads WITH(name AS value, …, result).
func (p *Parser) lets() (terms model.Expr) {
	bound := p.bound
	p.Enclosed(func() {
		name := ""
		if p.Is(1, "as") {
			name = p.Name()
			p.Skip(1)
		}
		terms = append(terms, p.Expr()...)
		p.bind(name)
	})
	p.bound = bound
	return p.shapeless(terms)
}

// maxBound is how many parameters the lambdas around an expression may have.
const maxBound = 100

func (p *Parser) bind(name string) {
	if p.bound = append(slices.Clip(p.bound), name); len(p.bound) > maxBound {
		p.Fail()
	}
}
