package query

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Expr reads operands and the operators between them. Which binds tighter makes no difference to what they read.
func (p *Parser) Expr() model.Expr {
	defer p.Ascend()
	if !p.Descend() {
		return nil
	}
	start := p.At
	p.prefixes()
	plain := p.At == start
	terms := p.operand()
	label, end := p.label, p.At
	for p.operator(&terms) {
		p.prefixes()
		terms = append(terms, p.operand()...)
	}
	if p.label = label; !plain || p.At != end {
		p.label = ""
	}
	return terms
}

// exprs reads a list, as one expression.
func (p *Parser) exprs() (terms model.Expr) {
	p.List(func() { terms = append(terms, p.Expr()...) })
	return terms
}

// seeing reads an expression whose names may be aliases.
func (p *Parser) seeing(lookup model.Lookup) model.Expr {
	before := p.lookup
	p.lookup = lookup
	terms := p.Expr()
	p.lookup = before
	return terms
}

func (p *Parser) prefixes() {
	for {
		switch p.Key(0) {
		case "not", "-", "+", "~", "!":
		case "prior":
			if !p.connecting && p.Dialect.Family != syntax.PLSQL || !p.startsOperand(1) {
				return
			}
		case "running", "final":
			if !p.matching || !p.Is(2, "(") {
				return
			}
		case "@": // Apart from its operand, it is the absolute value.
			if !p.Token(1).Spaced {
				return
			}
		case "connect_by_root":
		default:
			return
		}
		p.Skip(1)
	}
}

func (p *Parser) startsOperand(ahead int) bool {
	switch p.Token(ahead).Kind {
	case lex.End:
		return false
	case lex.Symbol:
		return p.Is(ahead, "(", "[", "{", "-", "+", ":", "@", ".", "~")
	}
	return !reserved[p.Key(ahead)] || p.Is(ahead, "not")
}

// comparisons may follow NOT.
var comparisons = lex.NewSet(`like ilike rlike regexp glob match between in similar member`)

// operator goes over what may follow an operand, and reports whether another must come.
func (p *Parser) operator(terms *model.Expr) bool {
	for {
		if p.Token(0).Kind == lex.Word && p.Sees("#", ">") { // Where # starts a temporary table's name, it is a word.
			p.Skip(1)
		}
		if p.Token(0).Kind == lex.Symbol {
			return p.sign()
		}
		if p.Sees("not") && comparisons[p.Key(1)] {
			p.Skip(1)
		}
		switch p.Key(0) {
		case "and", "or":
			p.Skip(1)
			return true
		case "in":
			p.Skip(1)
			if p.Dialect.Family != syntax.SQLite || !p.SeesName(0) || p.Is(1, "(") {
				return true
			}
			*terms = append(*terms, model.Term{Query: EverythingIn(p.TableName())})
		case "like", "ilike", "rlike", "regexp", "glob", "match", "between", "escape", "div", "mod", "xor", "overlaps":
			if !p.startsOperand(1) {
				return false
			}
			p.Skip(1)
			p.AcceptAny("symmetric", "asymmetric")
			return true
		case "is":
			if p.test() {
				return true
			}
		case "collate":
			p.Skip(2)
		case "isnull", "notnull":
			p.Skip(1)
		default:
			if !p.Accept("not", "null") && !p.Accept("at", "local") {
				return p.Accept("at", "time", "zone") || p.Accept("similar", "to") || p.Accept("member", "of")
			}
		}
	}
}

// test reads IS and what it asks, and reports whether an operand must follow.
func (p *Parser) test() bool {
	p.Skip(1)
	p.Accept("not")
	switch {
	case p.Accept("distinct", "from"), p.Dialect.Family == syntax.SQLite:
		return true
	case p.Accept("json"):
		p.AcceptAny("value", "array", "object", "scalar", "strict", "lax")
	case p.Accept("of"):
		p.Accept("type")
		p.passParentheses()
	case !p.AcceptAny("null", "true", "false", "unknown", "nan", "infinite", "empty") && !p.Accept("a", "set"):
		p.Fail()
	}
	return false
}

// signs are the operators that some engine has. Any other run of symbols may be another engine's comment.
var signs = lex.NewSet(`+ - * / % ^ & | < > = ~ || <> != <= >= == ^= ~= <=> << >> >>> && ** -> ->> #> #>> #- @> <@ @@ ~~ ~* !~ !~* ~~* !~~ !~~* !< !>`)

// sign takes the longest operator that comes next.
func (p *Parser) sign() bool {
	if p.Is(0, ",", ")") || p.Sees("|", ">") || p.Sees("=", ">") {
		return false
	}
	text, length := "", 0
	for i := 0; i < 4 && p.Token(i).Kind == lex.Symbol && (i == 0 || !p.Token(i).Spaced || p.Is(i, "=")); i++ {
		if text += p.Key(i); signs[text] && (text != "<@" || p.Token(2).Spaced) {
			length = i + 1
		}
	}
	p.Skip(length)
	return length > 0
}

// maxPicks is how many fields in a row are told apart.
const maxPicks = 8

// operand reads a value with its casts, subscripts and paths.
func (p *Parser) operand() model.Expr {
	literal := p.Token(0).Kind == lex.String || p.Token(0).Kind == lex.Number
	terms := p.primary()
	picks := 0
	for p.Token(0).Kind == lex.Symbol {
		switch {
		case p.Accept(":", ":"):
			p.dataType()
		case p.Accept("(", "+", ")"):
		case p.Sees("["):
			terms, p.label = append(terms, p.bracketed()...), ""
		case p.Sees(".") && p.Token(1).IsName():
			p.Skip(1)
			field := p.Name()
			if picks++; p.Sees("(") { // a method
				terms, field = append(terms, p.Arguments("").Terms()...), ""
			} else if p.Dialect.Structs && picks <= maxPicks && len(terms) > 0 {
				terms = model.Expr{{Inner: terms, Field: field}}
			}
			p.label = field
		case p.Sees(":") && !literal && !p.slicing && p.Dialect.Family == syntax.Standard && (p.Token(1).IsName() || p.Is(1, "[")):
			p.Skip(1)
			if picks, p.label = maxPicks, ""; p.Token(0).Kind == lex.Word && p.Dialect.Structs {
				p.label = p.Name()
			} else if !p.Sees("[") {
				p.Skip(1)
			}
			terms = p.shapeless(terms)
		default:
			return terms
		}
	}
	if p.Token(0).Kind == lex.Parameter && p.Is(1, ":") && p.Is(2, ":") { // ?::
		p.Skip(3)
		p.dataType()
	}
	return terms
}

// shapeless says that a value does not have the fields of the structs that it was made from.
func (p *Parser) shapeless(terms model.Expr) model.Expr {
	if !p.Dialect.Structs || len(terms) == 0 {
		return terms
	}
	return append(terms, model.Term{})
}

// bracketed reads an array, a subscript or a slice.
func (p *Parser) bracketed() (terms model.Expr) {
	if p.StartsQuery(p.At + 1) {
		p.Skip(1)
		terms = model.Expr{p.subquery()}
		p.Expect("]")
		return terms
	}
	slicing := p.slicing
	p.slicing = true
	for p.Expect("["); !p.Done() && !p.Sees("]"); {
		if !p.AcceptAny(",", ":", "*") {
			if terms = append(terms, p.Expr()...); !p.Is(0, ",", ":", "]") {
				p.Fail()
			}
		}
	}
	p.Expect("]")
	p.slicing = slicing
	return terms
}

// EverythingIn is SELECT * FROM a table.
func EverythingIn(table model.Name) *model.Query {
	return &model.Query{From: []model.Source{{Table: table}}, Items: []model.Item{{Star: true}}}
}
