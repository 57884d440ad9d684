// Package query parses the queries and expressions of standard SQL, with all that the warehouses, Oracle
// and SQLite add to them, straight into the model. It takes the union of their grammars, and asks a dialect's
// traits only where they give one text different meanings. It never backtracks.
package query

import (
	"errors"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// maxDepth bounds the parser's recursion, and maxWraps the queries that it puts around others.
const (
	maxDepth = 500
	maxWraps = 500
)

var errComputedColumn = errors.New("it computes a column's name")

// State is what the statements of one script share.
type State struct {
	Dialect *sources.Traits
	Budget  *lex.Budget
	// Variables has their names in lower case.
	Variables map[string]bool
	// Constants has, for each $name, the string that it holds. They are data, and only names are taken from them.
	Constants map[string]string
}

// Parser is where the reading of one statement stands. After a failure it stands at the end.
type Parser struct {
	*State
	Tokens lex.Tokens
	// keys has each word in lower case and each symbol, and is empty for other tokens.
	keys []string
	// closers has, at each opening bracket, the index of its partner.
	closers []int
	At      int
	Err     error
	// Gap says what the statement's flows leave out.
	Gap          string
	depth, wraps int
	// Into is what SELECT … INTO names.
	Into lex.Tokens
	context
}

// context is what a subquery sets aside.
type context struct {
	// lookup says whether a name here may be an alias.
	lookup model.Lookup
	// bound are the parameters of the lambdas around here.
	bound []string
	// label is what the latest expression would be called in a select list.
	label string
	// aggregated is set once an aggregate or a window has been read.
	aggregated bool
	// connecting is set within CONNECT BY, and matching within MATCH_RECOGNIZE.
	connecting, matching bool
	// excluding is set where a DESCRIPTOR lists columns of a function's input.
	excluding bool
	// piped is set once a pipe has been read.
	piped bool
	// slicing is set where a colon separates two values, and starts no path.
	slicing bool
}

// NewParser fails at once where brackets do not pair.
func NewParser(s *State, tokens lex.Tokens) *Parser {
	tokens = withHoles(tokens)
	p := &Parser{State: s, Tokens: tokens, keys: make([]string, len(tokens)), closers: make([]int, len(tokens))}
	var open []int
	for i, token := range tokens {
		if token.Kind == lex.Word || token.Kind == lex.Symbol {
			p.keys[i] = strings.ToLower(token.Text)
		}
		switch p.keys[i] {
		case "(", "[", "{":
			open = append(open, i)
		case ")", "]", "}":
			if len(open) == 0 {
				p.Fail()
				return p
			}
			p.closers[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		p.Fail()
	}
	return p
}

// Fail says that the syntax is not understood.
func (p *Parser) Fail() { p.failWith(lex.ErrSyntax) }

func (p *Parser) failWith(err error) {
	if p.Err == nil {
		p.Err = err
	}
	p.At = len(p.Tokens)
}

// Descend is false where the parser must go no deeper. Its caller defers Ascend.
func (p *Parser) Descend() bool {
	if p.depth++; p.depth > maxDepth {
		p.Fail()
	}
	return p.Err == nil
}

// Ascend undoes Descend.
func (p *Parser) Ascend() { p.depth-- }

// Done reports whether no token is left.
func (p *Parser) Done() bool { return p.At >= len(p.Tokens) }

// Token is the one that lies some way ahead.
func (p *Parser) Token(ahead int) lex.Token { return p.Tokens.At(p.At + ahead) }

// Key is that of the token some way ahead.
func (p *Parser) Key(ahead int) string { return p.KeyAt(p.At + ahead) }

// KeyAt is empty outside the statement.
func (p *Parser) KeyAt(i int) string {
	if i < 0 || i >= len(p.keys) {
		return ""
	}
	return p.keys[i]
}

// Next takes a token.
func (p *Parser) Next() lex.Token {
	token := p.Token(0)
	p.Skip(1)
	return token
}

// Skip fails if there are fewer tokens.
func (p *Parser) Skip(count int) {
	if p.At += count; p.At > len(p.Tokens) {
		p.Fail()
	}
}

// Sees reports whether the keys come next, in order.
func (p *Parser) Sees(keys ...string) bool {
	for i, key := range keys {
		if p.Key(i) != key {
			return false
		}
	}
	return true
}

// Is reports whether the token some way ahead is one of the keys.
func (p *Parser) Is(ahead int, keys ...string) bool {
	own := p.Key(ahead)
	for _, key := range keys {
		if own == key {
			return true
		}
	}
	return false
}

// Accept takes the keys if they come next, in order.
func (p *Parser) Accept(keys ...string) bool {
	found := p.Sees(keys...)
	if found {
		p.At += len(keys)
	}
	return found
}

// AcceptAny takes one of the keys.
func (p *Parser) AcceptAny(keys ...string) bool {
	found := p.Is(0, keys...)
	if found {
		p.At++
	}
	return found
}

// Expect fails unless the keys come next.
func (p *Parser) Expect(keys ...string) {
	if !p.Accept(keys...) {
		p.Fail()
	}
}

// After is the index that follows a token, or all that its bracket encloses.
func (p *Parser) After(i int) int {
	if i < len(p.closers) && p.closers[i] > i {
		return p.closers[i] + 1
	}
	return i + 1
}

// Pass goes over one token, or all that its bracket encloses.
func (p *Parser) Pass() { p.Skip(p.After(p.At) - p.At) }

// passParentheses goes over what they enclose, if they come next.
func (p *Parser) passParentheses() {
	if p.Sees("(") {
		p.Pass()
	}
}

// PassUntil stops at one of the keys, or at a closing bracket.
func (p *Parser) PassUntil(keys ...string) {
	for !p.Done() && !p.Is(0, keys...) && !p.Is(0, ")", "]", "}") {
		p.Pass()
	}
}

// List reads entries that commas separate.
func (p *Parser) List(entry func()) {
	for entry(); p.Accept(","); {
		entry()
	}
}

// Enclosed reads a list in parentheses, which may be empty or end in a comma.
func (p *Parser) Enclosed(entry func()) {
	p.Expect("(")
	for !p.Done() && !p.Sees(")") {
		if entry(); !p.Accept(",") {
			break
		}
	}
	p.Expect(")")
}

// OneOrEnclosed reads one entry, or a list of them in parentheses.
func (p *Parser) OneOrEnclosed(entry func()) {
	if p.Sees("(") {
		p.Enclosed(entry)
	} else {
		entry()
	}
}

// Around is a query over some sources, which the text does not nest and the model must.
func (p *Parser) Around(from []model.Source, items ...model.Item) *model.Query {
	if p.wraps++; p.wraps > maxWraps {
		p.Fail()
	}
	if items == nil {
		items = []model.Item{{Star: true}}
	}
	return &model.Query{From: from, Items: items}
}

// CopyOf is for an expression that the model needs more than once. Subqueries would double at each level, and are refused.
func (p *Parser) CopyOf(e model.Expr) model.Expr {
	if !p.Budget.Afford(len(e)) {
		p.Fail()
		return nil
	}
	return model.Map(e, func(term model.Term) model.Term {
		if term.Query != nil || term.Members != nil {
			p.Fail()
		}
		term.Inner = p.CopyOf(term.Inner)
		return term
	})
}
