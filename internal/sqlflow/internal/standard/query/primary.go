package query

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
func (p *Parser) primary() (terms model.Expr) {
	label := ""
	switch token := p.Token(0); token.Kind {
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

func (p *Parser) strings() {
	for p.Skip(1); p.Token(0).Kind == lex.String && p.Dialect.Family != syntax.SQLite; {
		p.Skip(1)
	}
}

func (p *Parser) number() {
	if !p.Sees(".") {
		p.Skip(1)
	}
	if !p.Token(0).Spaced || p.Token(-1).Kind != lex.Number {
		if p.Accept(".") && !p.Token(0).Spaced && (p.Token(0).Kind == lex.Number || p.Token(0).Kind == lex.Word) {
			p.Skip(1)
		}
	}
}

// parameter reads ?, $1 or $name.
func (p *Parser) parameter() model.Expr {
	text := p.Next().Text
	if place := p.place(text); place > 0 {
		return model.Expr{{Place: place}}
	}
	return p.Variable(text[1:])
}

// place is the number in $2, where that is a column.
func (p *Parser) place(text string) int {
	if !p.Dialect.DollarNames || !strings.HasPrefix(text, "$") {
		return 0
	}
	place, _ := strconv.Atoi(text[1:])
	return place
}

// signed reads a value that starts with a symbol.
func (p *Parser) signed() (terms model.Expr, label string) {
	switch {
	case p.Sees("("):
		return p.parenthesized()
	case p.Sees("["):
		return p.bracketed(), ""
	case p.Sees("{"):
		return p.object(), ""
	case p.Sees(".") && p.Token(1).Kind != lex.End && '0' <= p.Token(1).Text[0] && p.Token(1).Text[0] <= '9':
		p.number()
	case p.Accept("@", "@"):
		p.Dotted()
	case p.Is(0, ":", "@", "&") && (p.Token(1).IsName() || p.Token(1).Kind == lex.Number):
		p.Skip(1)
		return p.Variable(p.Next().Text), ""
	case p.Accept("%", "s"):
	case p.Sees("%", "(") && p.Is(3, ")") && p.Is(4, "s"):
		p.Skip(5)
	default:
		p.Fail()
	}
	return nil, ""
}

func (p *Parser) parenthesized() (terms model.Expr, label string) {
	if p.StartsQuery(p.At + 1) {
		p.Skip(1)
		terms = model.Expr{p.subquery()}
		p.Expect(")")
		return terms, ""
	}
	values := p.Arguments("")
	if p.Is(0, "day", "year") && (p.Is(1, "to") || p.Is(1, "(") && p.Is(4, "to")) { // The difference of two times, as an interval.
		p.intervalUnits()
	}
	if len(values.List) == 1 {
		return values.Terms(), values.List[0].Name
	}
	return p.structOf(values), ""
}

// subquery reads a query that is a value.
func (p *Parser) subquery() model.Term {
	isStruct := p.Sees("select", "as") || p.Sees("select", "distinct", "as")
	return model.Term{Query: p.Query(), Outer: isStruct}
}

// object reads {'key': value, …}.
func (p *Parser) object() (terms model.Expr) {
	for p.Skip(1); !p.Done() && !p.Sees("}"); {
		if p.seesStar() {
			terms = append(terms, model.Term{Members: []model.Item{p.Star()}})
		} else {
			p.Skip(1)
			p.Expect(":")
			terms = append(terms, p.Expr()...)
		}
		if !p.Accept(",") {
			break
		}
	}
	p.Expect("}")
	return p.shapeless(terms)
}

// named reads a value that starts with a word or a quoted name.
func (p *Parser) named() (terms model.Expr, label string) {
	if terms, is := p.keyword(); is {
		return terms, ""
	}
	if !p.SeesName(0) {
		p.Fail()
		return nil, ""
	}
	if p.Sees("approximate") && p.Is(1, "count", "percentile_disc") && p.Is(2, "(") {
		p.Skip(1)
	}
	if p.Sees("identifier", "(") {
		p.Skip(1)
		name := p.constantName()
		if name == nil {
			p.failWith(errComputedColumn)
			return nil, ""
		}
		return model.Expr{{Column: name, Lookup: p.lookup}}, name.Last()
	}
	name := p.Dotted()
	switch {
	case p.Sees("(") && !p.Sees("(", "+", ")"):
		return p.call(name)
	case p.Sees("!") && p.Is(2, "(") && p.SeesName(1): // a model's method
		p.Skip(2)
		return p.shapeless(p.Arguments("").Terms()), ""
	case p.Sees(".") && p.place(p.Token(1).Text) > 0:
		p.Skip(1)
		return model.Expr{{Row: name, Place: p.place(p.Next().Text)}}, ""
	case slices.ContainsFunc(p.bound, func(own string) bool { return strings.EqualFold(own, name[0]) }):
		return nil, ""
	}
	return model.Expr{{Column: name, Lookup: p.lookup}}, name.Last()
}

// keyword reads a value that has a syntax of its own, if one comes next.
func (p *Parser) keyword() (terms model.Expr, is bool) {
	key, sqlite := p.Key(0), p.Dialect.Family == syntax.SQLite
	switch {
	case key == "":
		return nil, false
	case key[0] <= '9' && number.MatchString(key):
		p.number()
	case p.Is(1, "."):
		return nil, false
	case key == "case":
		return p.choice(), true
	case key == "exists" && p.Is(1, "(") && p.StartsQuery(p.At+2):
		p.Skip(1)
		terms, _ = p.parenthesized()
		terms[0].Exists = true
		return terms.Indirect(), true
	case constants[key], sessionValues[key] && !sqlite, key == "user" && !p.Dialect.UserIsName && p.Dialect.Dialect != "":
		p.Skip(1)
		if key != "null" && key != "default" && !p.Sees("(", "+") {
			p.passParentheses()
		}
	case key == "interval" && !sqlite && p.startsInterval():
		return p.interval(), true
	case sqlite:
		if is = key == "x" && p.Token(1).Kind == lex.String && !p.Token(1).Spaced; is {
			p.Skip(2)
		}
		return nil, is
	default:
		return p.typed()
	}
	return nil, true
}

// typed reads a literal, an array or a struct that starts with its type, if one comes next.
func (p *Parser) typed() (terms model.Expr, is bool) {
	switch {
	case reserved[p.Key(0)]:
		return nil, false
	case p.Token(1).Kind == lex.String && p.startsLiteral(), p.Is(0, "date", "time", "timestamp") && p.Token(1).Kind == lex.Parameter:
		p.Skip(1)
		p.strings()
	case p.Is(0, "time", "timestamp") && p.Is(1, "with", "without") && p.Is(2, "time", "local"), p.Sees("double", "precision"):
		p.dataType()
		p.primary()
	case p.Sees("u", "&") && p.Token(2).Kind == lex.String && !p.Token(1).Spaced:
		p.Skip(2)
		if p.strings(); p.Accept("uescape") {
			p.Skip(1)
		}
	case p.Sees("next", "value", "for"):
		p.Skip(3)
		p.Dotted()
	case p.Sees("array", "["):
		p.Skip(1)
		return p.bracketed(), true
	case p.Is(0, "array", "struct", "range") && p.Is(1, "<") && p.Dialect.Structs && p.startsType():
		fields := p.bareType()
		if p.Sees("(") && !p.StartsQuery(p.At+1) { // One value in parentheses is a struct too.
			return p.renamed(p.structOf(p.Arguments("")), fields), true
		}
		return p.renamed(p.primary(), fields), true
	default:
		return nil, false
	}
	return nil, true
}

// startsLiteral tells a string's type or prefix from a column that has the string for an alias.
func (p *Parser) startsLiteral() bool {
	key := p.Key(0)
	return typeWords[key] || strings.HasPrefix(key, "timestamp") || key == "x" && p.Dialect.Dialect != "" || len(key) <= 2 && !p.Token(1).Spaced
}

// startsType tells RANGE<DATE> from a comparison with a column called range.
func (p *Parser) startsType() bool { return !p.Sees("range") || p.Is(3, ">") }

// choice reads CASE.
func (p *Parser) choice() (terms model.Expr) {
	if p.Skip(1); !p.Sees("when") {
		terms = p.Expr().Indirect()
	}
	for p.Accept("when") {
		terms = append(terms, p.exprs().Indirect()...)
		p.Expect("then")
		terms = append(terms, p.Expr()...)
	}
	if p.Accept("else") {
		terms = append(terms, p.Expr()...)
	}
	p.Expect("end")
	return terms
}

// startsInterval tells the keyword from a column of that name.
func (p *Parser) startsInterval() bool {
	if kind := p.Token(1).Kind; kind == lex.String || kind == lex.Number || kind == lex.Parameter {
		return true
	}
	// Otherwise only a unit after the amount shows it.
	const reach = 40
	for i, steps := p.At+1, 0; steps < reach && i < len(p.keys); i, steps = p.After(i), steps+1 {
		switch key := p.keys[i]; {
		case i > p.At+1 && units[key] && (p.Tokens[i-1].Kind != lex.Symbol || p.keys[i-1] == ")" || p.keys[i-1] == "]"):
			return true
		case key == "case":
			return true
		case key == "," || key == ")" || key == "=" || reserved[key]:
			return false
		}
	}
	return false
}

func (p *Parser) interval() (terms model.Expr) {
	if p.Skip(1); p.Token(0).Kind == lex.String {
		p.Skip(1)
	} else {
		terms = p.Expr()
	}
	p.intervalUnits()
	return terms
}

func (p *Parser) intervalUnits() {
	for units[p.Key(0)] {
		p.Skip(1)
		p.passParentheses()
		if kind := p.Token(0).Kind; p.Sees("to") || (kind == lex.Number || kind == lex.String) && units[p.Key(1)] {
			p.Skip(1)
		}
	}
}
