package standard

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// expr reads operands and the operators between them. Which binds tighter makes no difference to what they read.
func (p *parser) expr() model.Expr {
	defer p.ascend()
	if !p.descend() {
		return nil
	}
	start := p.at
	p.prefixes()
	plain := p.at == start
	terms := p.operand()
	label, end := p.label, p.at
	for p.operator(&terms) {
		p.prefixes()
		terms = append(terms, p.operand()...)
	}
	if p.label = label; !plain || p.at != end {
		p.label = ""
	}
	return terms
}

// exprs reads a list, as one expression.
func (p *parser) exprs() (terms model.Expr) {
	p.list(func() { terms = append(terms, p.expr()...) })
	return terms
}

// seeing reads an expression whose names may be aliases.
func (p *parser) seeing(lookup model.Lookup) model.Expr {
	before := p.lookup
	p.lookup = lookup
	terms := p.expr()
	p.lookup = before
	return terms
}

func (p *parser) prefixes() {
	for {
		switch p.key(0) {
		case "not", "-", "+", "~", "!":
		case "prior":
			if !p.connecting && p.dialect.Family != syntax.PLSQL || !p.startsOperand(1) {
				return
			}
		case "running", "final":
			if !p.matching || !p.is(2, "(") {
				return
			}
		case "connect_by_root":
		default:
			return
		}
		p.skip(1)
	}
}

func (p *parser) startsOperand(ahead int) bool {
	switch p.token(ahead).Kind {
	case lex.End:
		return false
	case lex.Symbol:
		return p.is(ahead, "(", "[", "{", "-", "+", ":", "@", ".", "~")
	}
	return !reserved[p.key(ahead)] || p.is(ahead, "not")
}

// comparisons may follow NOT.
var comparisons = lex.NewSet(`like ilike rlike regexp glob match between in similar member`)

// operator goes over what may follow an operand, and reports whether another must come.
func (p *parser) operator(terms *model.Expr) bool {
	for {
		if p.token(0).Kind == lex.Word && p.sees("#", ">") { // Where # starts a temporary table's name, it is a word.
			p.skip(1)
		}
		if p.token(0).Kind == lex.Symbol {
			return p.sign()
		}
		if p.sees("not") && comparisons[p.key(1)] {
			p.skip(1)
		}
		switch p.key(0) {
		case "and", "or":
			p.skip(1)
			return true
		case "in":
			p.skip(1)
			if p.dialect.Family != syntax.SQLite || !p.seesName(0) || p.is(1, "(") {
				return true
			}
			*terms = append(*terms, model.Term{Query: everythingIn(p.tableName())})
		case "like", "ilike", "rlike", "regexp", "glob", "match", "between", "escape", "div", "mod", "xor", "overlaps":
			if !p.startsOperand(1) {
				return false
			}
			p.skip(1)
			p.acceptAny("symmetric", "asymmetric")
			return true
		case "is":
			if p.test() {
				return true
			}
		case "collate":
			p.skip(2)
		case "isnull", "notnull":
			p.skip(1)
		default:
			if !p.accept("not", "null") && !p.accept("at", "local") {
				return p.accept("at", "time", "zone") || p.accept("similar", "to") || p.accept("member", "of")
			}
		}
	}
}

// test reads IS and what it asks, and reports whether an operand must follow.
func (p *parser) test() bool {
	p.skip(1)
	p.accept("not")
	switch {
	case p.accept("distinct", "from"), p.dialect.Family == syntax.SQLite:
		return true
	case p.accept("json"):
		p.acceptAny("value", "array", "object", "scalar", "strict", "lax")
	case p.accept("of"):
		p.accept("type")
		p.passParentheses()
	case !p.acceptAny("null", "true", "false", "unknown", "nan", "infinite", "empty") && !p.accept("a", "set"):
		p.fail()
	}
	return false
}

// signs are the operators that some engine has. Any other run of symbols may be another engine's comment.
var signs = lex.NewSet(`+ - * / % ^ & | < > = ~ || <> != <= >= == ^= ~= <=> << >> >>> && ** -> ->> #> #>> #- @> <@ @@ ~~ ~* !~ !~* ~~* !~~ !~~* !< !>`)

// sign takes the longest operator that comes next.
func (p *parser) sign() bool {
	if p.is(0, ",", ")") || p.sees("|", ">") || p.sees("=", ">") {
		return false
	}
	text, length := "", 0
	for i := 0; i < 4 && p.token(i).Kind == lex.Symbol && (i == 0 || !p.token(i).Spaced); i++ {
		if text += p.key(i); signs[text] && (text != "<@" || p.token(2).Spaced) {
			length = i + 1
		}
	}
	p.skip(length)
	return length > 0
}

// maxPicks is how many fields in a row are told apart.
const maxPicks = 8

// operand reads a value with its casts, subscripts and paths.
func (p *parser) operand() model.Expr {
	literal := p.token(0).Kind == lex.String || p.token(0).Kind == lex.Number
	terms := p.primary()
	picks := 0
	for p.token(0).Kind == lex.Symbol {
		switch {
		case p.accept(":", ":"):
			p.dataType()
		case p.accept("(", "+", ")"):
		case p.sees("["):
			terms, p.label = append(terms, p.bracketed()...), ""
		case p.sees(".") && p.token(1).IsName():
			p.skip(1)
			field := p.name()
			if picks++; p.sees("(") { // a method
				terms, field = append(terms, p.arguments("").terms()...), ""
			} else if p.dialect.Structs && picks <= maxPicks && len(terms) > 0 {
				terms = model.Expr{{Inner: terms, Field: field}}
			}
			p.label = field
		case p.sees(":") && !literal && !p.slicing && p.dialect.Family == syntax.Standard && (p.token(1).IsName() || p.is(1, "[")):
			p.skip(1)
			if picks, p.label = maxPicks, ""; p.token(0).Kind == lex.Word && p.dialect.Structs {
				p.label = p.name()
			} else if !p.sees("[") {
				p.skip(1)
			}
			terms = p.shapeless(terms)
		default:
			return terms
		}
	}
	if p.token(0).Kind == lex.Parameter && p.is(1, ":") && p.is(2, ":") { // ?::
		p.skip(3)
		p.dataType()
	}
	return terms
}

// shapeless says that a value does not have the fields of the structs that it was made from.
func (p *parser) shapeless(terms model.Expr) model.Expr {
	if !p.dialect.Structs || len(terms) == 0 {
		return terms
	}
	return append(terms, model.Term{})
}

// bracketed reads an array, a subscript or a slice.
func (p *parser) bracketed() (terms model.Expr) {
	if p.startsQuery(p.at + 1) {
		p.skip(1)
		terms = model.Expr{p.subquery()}
		p.expect("]")
		return terms
	}
	slicing := p.slicing
	p.slicing = true
	for p.expect("["); !p.done() && !p.sees("]"); {
		if !p.acceptAny(",", ":", "*") {
			if terms = append(terms, p.expr()...); !p.is(0, ",", ":", "]") {
				p.fail()
			}
		}
	}
	p.expect("]")
	p.slicing = slicing
	return terms
}

func everythingIn(table model.Name) *model.Query {
	return &model.Query{From: []model.Source{{Table: table}}, Items: []model.Item{{Star: true}}}
}
