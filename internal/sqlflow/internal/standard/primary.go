package standard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

var (
	// constants are keywords everywhere. Those that only some engines have are among their pseudo-columns.
	constants = lex.NewSet(`null true false default current_date current_time current_timestamp`)
	// sessionValues are names in SQLite.
	sessionValues = lex.NewSet(`localtime localtimestamp current_user`)
	number        = regexp.MustCompile(`^(0x[0-9a-f_]*|[0-9_]+(e[0-9]*)?(l|s|y|d|f|bd)?)$`)
)

// primary reads a value, and sets the label.
func (p *parser) primary() (terms model.Expr) {
	label := ""
	switch token := p.token(0); token.Kind {
	case lex.Word, lex.Quoted:
		terms, label = p.named()
	case lex.String:
		p.strings()
	case lex.Number:
		p.number()
	case lex.Parameter:
		terms = p.parameter()
	default:
		terms, label = p.signed()
	}
	p.label = label
	return terms
}

func (p *parser) strings() {
	for p.skip(1); p.token(0).Kind == lex.String && p.dialect.Family != syntax.SQLite; {
		p.skip(1)
	}
}

func (p *parser) number() {
	if !p.sees(".") {
		p.skip(1)
	}
	if !p.token(0).Spaced || p.token(-1).Kind != lex.Number {
		if p.accept(".") && !p.token(0).Spaced && (p.token(0).Kind == lex.Number || p.token(0).Kind == lex.Word) {
			p.skip(1)
		}
	}
}

// parameter reads ?, $1 or $name.
func (p *parser) parameter() model.Expr {
	text := p.next().Text
	if place := p.place(text); place > 0 {
		return model.Expr{{Place: place}}
	}
	return p.variable(text[1:])
}

// place is the number in $2, where that is a column.
func (p *parser) place(text string) int {
	if !p.dialect.DollarNames || !strings.HasPrefix(text, "$") {
		return 0
	}
	place, _ := strconv.Atoi(text[1:])
	return place
}

// signed reads a value that starts with a symbol.
func (p *parser) signed() (terms model.Expr, label string) {
	switch {
	case p.sees("("):
		return p.parenthesized()
	case p.sees("["):
		return p.bracketed(), ""
	case p.sees("{"):
		return p.object(), ""
	case p.sees(".") && p.token(1).Kind != lex.End && '0' <= p.token(1).Text[0] && p.token(1).Text[0] <= '9':
		p.number()
	case p.accept("@", "@"):
		p.dotted()
	case p.is(0, ":", "@", "&") && (p.token(1).IsName() || p.token(1).Kind == lex.Number):
		p.skip(1)
		return p.variable(p.next().Text), ""
	case p.accept("%", "s"):
	case p.sees("%", "(") && p.is(3, ")") && p.is(4, "s"):
		p.skip(5)
	default:
		p.fail()
	}
	return nil, ""
}

func (p *parser) parenthesized() (terms model.Expr, label string) {
	if p.startsQuery(p.at + 1) {
		p.skip(1)
		terms = model.Expr{p.subquery()}
		p.expect(")")
		return terms, ""
	}
	values := p.arguments("")
	if len(values.list) == 1 {
		return values.terms(), values.list[0].Name
	}
	return p.structOf(values), ""
}

// subquery reads a query that is a value.
func (p *parser) subquery() model.Term {
	isStruct := p.sees("select", "as", "struct") || p.sees("select", "distinct", "as", "struct")
	return model.Term{Query: p.query(), Outer: isStruct}
}

// object reads {'key': value, …}.
func (p *parser) object() (terms model.Expr) {
	for p.skip(1); !p.done() && !p.sees("}"); {
		if p.seesStar() {
			terms = append(terms, model.Term{Members: []model.Item{p.star()}})
		} else {
			p.skip(1)
			p.expect(":")
			terms = append(terms, p.expr()...)
		}
		if !p.accept(",") {
			break
		}
	}
	p.expect("}")
	return p.shapeless(terms)
}

// named reads a value that starts with a word or a quoted name.
func (p *parser) named() (terms model.Expr, label string) {
	if terms, is := p.keyword(); is {
		return terms, ""
	}
	if !p.seesName(0) {
		p.fail()
		return nil, ""
	}
	if p.sees("approximate") && p.is(1, "count", "percentile_disc") && p.is(2, "(") {
		p.skip(1)
	}
	if p.sees("identifier", "(") {
		p.skip(1)
		name := p.constantName()
		if name == nil {
			p.failWith(errComputedColumn)
			return nil, ""
		}
		return model.Expr{{Column: name, Lookup: p.lookup}}, name.Last()
	}
	name := p.dotted()
	switch {
	case p.sees("(") && !p.sees("(", "+", ")"):
		return p.call(name)
	case p.sees("!") && p.is(2, "(") && p.seesName(1): // a model's method
		p.skip(2)
		return p.shapeless(p.arguments("").terms()), ""
	case p.sees(".") && p.place(p.token(1).Text) > 0:
		p.skip(1)
		return model.Expr{{Row: name, Place: p.place(p.next().Text)}}, ""
	case slices.ContainsFunc(p.bound, func(own string) bool { return strings.EqualFold(own, name[0]) }):
		return nil, ""
	}
	return model.Expr{{Column: name, Lookup: p.lookup}}, name.Last()
}

// keyword reads a value that has a syntax of its own, if one comes next.
func (p *parser) keyword() (terms model.Expr, is bool) {
	key, sqlite := p.key(0), p.dialect.Family == syntax.SQLite
	switch {
	case key == "":
		return nil, false
	case key[0] <= '9' && number.MatchString(key):
		p.number()
	case p.is(1, "."):
		return nil, false
	case key == "case":
		return p.choice(), true
	case key == "exists" && p.is(1, "(") && p.startsQuery(p.at+2):
		p.skip(1)
		terms, _ = p.parenthesized()
		terms[0].Exists = true
		return terms.Indirect(), true
	case constants[key], sessionValues[key] && !sqlite, key == "user" && !p.dialect.UserIsName && p.dialect.Dialect != "":
		p.skip(1)
		if key != "null" && key != "default" && !p.sees("(", "+") {
			p.passParentheses()
		}
	case key == "interval" && !sqlite && p.startsInterval():
		return p.interval(), true
	case sqlite:
		if is = key == "x" && p.token(1).Kind == lex.String && !p.token(1).Spaced; is {
			p.skip(2)
		}
		return nil, is
	default:
		return p.typed()
	}
	return nil, true
}

// typed reads a literal, an array or a struct that starts with its type, if one comes next.
func (p *parser) typed() (terms model.Expr, is bool) {
	switch {
	case reserved[p.key(0)]:
		return nil, false
	case p.token(1).Kind == lex.String, p.is(0, "date", "time", "timestamp") && p.token(1).Kind == lex.Parameter:
		p.skip(1)
		p.strings()
	case p.is(0, "time", "timestamp") && p.is(1, "with", "without") && p.is(2, "time", "local"), p.sees("double", "precision"):
		p.dataType()
		p.primary()
	case p.sees("u", "&") && p.token(2).Kind == lex.String && !p.token(1).Spaced:
		p.skip(2)
		if p.strings(); p.accept("uescape") {
			p.skip(1)
		}
	case p.sees("next", "value", "for"):
		p.skip(3)
		p.dotted()
	case p.sees("array", "["):
		p.skip(1)
		return p.bracketed(), true
	case p.is(0, "array", "struct", "range") && p.is(1, "<") && p.dialect.Structs && p.startsType():
		fields := p.dataType()
		return p.renamed(p.primary(), fields), true
	default:
		return nil, false
	}
	return nil, true
}

// startsType tells RANGE<DATE> from a comparison with a column called range.
func (p *parser) startsType() bool { return !p.sees("range") || p.is(3, ">") }

// choice reads CASE.
func (p *parser) choice() (terms model.Expr) {
	if p.skip(1); !p.sees("when") {
		terms = p.expr().Indirect()
	}
	for p.accept("when") {
		terms = append(terms, p.exprs().Indirect()...)
		p.expect("then")
		terms = append(terms, p.expr()...)
	}
	if p.accept("else") {
		terms = append(terms, p.expr()...)
	}
	p.expect("end")
	return terms
}

// startsInterval tells the keyword from a column of that name.
func (p *parser) startsInterval() bool {
	if kind := p.token(1).Kind; kind == lex.String || kind == lex.Number || kind == lex.Parameter {
		return true
	}
	// Otherwise only a unit after the amount shows it.
	const reach = 40
	for i, steps := p.at+1, 0; steps < reach && i < len(p.keys); i, steps = p.after(i), steps+1 {
		switch key := p.keys[i]; {
		case i > p.at+1 && units[key] && (p.tokens[i-1].Kind != lex.Symbol || p.keys[i-1] == ")" || p.keys[i-1] == "]"):
			return true
		case key == "case":
			return true
		case key == "," || key == ")" || key == "=" || reserved[key]:
			return false
		}
	}
	return false
}

func (p *parser) interval() (terms model.Expr) {
	if p.skip(1); p.token(0).Kind == lex.String {
		p.skip(1)
	} else {
		terms = p.expr()
	}
	for units[p.key(0)] {
		p.skip(1)
		p.passParentheses()
		if kind := p.token(0).Kind; p.sees("to") || (kind == lex.Number || kind == lex.String) && units[p.key(1)] {
			p.skip(1)
		}
	}
	return terms
}
