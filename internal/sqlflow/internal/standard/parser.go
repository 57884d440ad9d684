// Package standard parses standard SQL, with all that the warehouses, Oracle and SQLite add to it,
// straight into the model. It takes the union of their grammars, and asks a dialect's traits only
// where they give one text different meanings. It never backtracks.
package standard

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

// Session reads the statements of one script, in order.
type Session struct {
	dialect *sources.Traits
	budget  *lex.Budget
	scripting
}

// NewSession charges its work to the budget.
func NewSession(dialect *sources.Traits, budget *lex.Budget) *Session {
	return &Session{dialect: dialect, budget: budget}
}

// Lower parses one statement.
func (s *Session) Lower(tokens lex.Tokens) ([]model.Statement, error) {
	if err := s.budget.Admit(tokens, func(lex.Tokens, int) int { return 1 }); err != nil {
		return nil, err
	}
	p := newParser(s, withHoles(tokens))
	statements := p.statement()
	if p.at < len(p.tokens) {
		p.fail()
	}
	if p.err != nil {
		return nil, p.err
	}
	if p.gap != "" && len(statements) > 0 && statements[0].Reason == "" {
		statements[0].Reason = p.gap
	}
	return statements, nil
}

// parser is where the reading of one statement stands. After a failure it stands at the end.
type parser struct {
	*Session
	tokens lex.Tokens
	// keys has each word in lower case and each symbol, and is empty for other tokens.
	keys []string
	// closers has, at each opening bracket, the index of its partner.
	closers []int
	at      int
	err     error
	// gap says what the statement's flows leave out.
	gap          string
	depth, wraps int
	// into is what SELECT … INTO names.
	into lex.Tokens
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

func newParser(s *Session, tokens lex.Tokens) *parser {
	p := &parser{Session: s, tokens: tokens, keys: make([]string, len(tokens)), closers: make([]int, len(tokens))}
	var open []int
	for i, token := range tokens {
		if token.Kind == lex.Word {
			p.keys[i] = strings.ToLower(token.Text)
		} else if token.Kind == lex.Symbol {
			p.keys[i] = token.Text
		}
		switch p.keys[i] {
		case "(", "[", "{":
			open = append(open, i)
		case ")", "]", "}":
			if len(open) == 0 {
				p.fail()
				return p
			}
			p.closers[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		p.fail()
	}
	return p
}

func (p *parser) fail() { p.failWith(lex.ErrSyntax) }

func (p *parser) failWith(err error) {
	if p.err == nil {
		p.err = err
	}
	p.at = len(p.tokens)
}

// descend is false where the parser must go no deeper. Its caller defers ascend.
func (p *parser) descend() bool {
	if p.depth++; p.depth > maxDepth {
		p.fail()
	}
	return p.err == nil
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) done() bool { return p.at >= len(p.tokens) }

// token is the one that lies some way ahead.
func (p *parser) token(ahead int) lex.Token { return p.tokens.At(p.at + ahead) }

func (p *parser) key(ahead int) string { return p.keyAt(p.at + ahead) }

func (p *parser) keyAt(i int) string {
	if i < 0 || i >= len(p.keys) {
		return ""
	}
	return p.keys[i]
}

func (p *parser) next() lex.Token {
	token := p.token(0)
	p.skip(1)
	return token
}

func (p *parser) skip(count int) {
	if p.at += count; p.at > len(p.tokens) {
		p.fail()
	}
}

// sees reports whether the keys come next, in order.
func (p *parser) sees(keys ...string) bool {
	for i, key := range keys {
		if p.key(i) != key {
			return false
		}
	}
	return true
}

// is reports whether the token some way ahead is one of the keys.
func (p *parser) is(ahead int, keys ...string) bool {
	own := p.key(ahead)
	for _, key := range keys {
		if own == key {
			return true
		}
	}
	return false
}

func (p *parser) accept(keys ...string) bool {
	found := p.sees(keys...)
	if found {
		p.at += len(keys)
	}
	return found
}

func (p *parser) acceptAny(keys ...string) bool {
	found := p.is(0, keys...)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(keys ...string) {
	if !p.accept(keys...) {
		p.fail()
	}
}

// after is the index that follows a token, or all that its bracket encloses.
func (p *parser) after(i int) int {
	if i < len(p.closers) && p.closers[i] > i {
		return p.closers[i] + 1
	}
	return i + 1
}

// pass goes over one token, or all that its bracket encloses.
func (p *parser) pass() { p.skip(p.after(p.at) - p.at) }

// passParentheses goes over what they enclose, if they come next.
func (p *parser) passParentheses() {
	if p.sees("(") {
		p.pass()
	}
}

// passUntil stops at one of the keys, or at a closing bracket.
func (p *parser) passUntil(keys ...string) {
	for !p.done() && !p.is(0, keys...) && !p.is(0, ")", "]", "}") {
		p.pass()
	}
}

// list reads entries that commas separate.
func (p *parser) list(entry func()) {
	for entry(); p.accept(","); {
		entry()
	}
}

// enclosed reads a list in parentheses, which may be empty or end in a comma.
func (p *parser) enclosed(entry func()) {
	p.expect("(")
	for !p.done() && !p.sees(")") {
		if entry(); !p.accept(",") {
			break
		}
	}
	p.expect(")")
}

// oneOrEnclosed reads one entry, or a list of them in parentheses.
func (p *parser) oneOrEnclosed(entry func()) {
	if p.sees("(") {
		p.enclosed(entry)
	} else {
		entry()
	}
}

// around is a query over some sources, which the text does not nest and the model must.
func (p *parser) around(from []model.Source, items ...model.Item) *model.Query {
	if p.wraps++; p.wraps > maxWraps {
		p.fail()
	}
	if items == nil {
		items = []model.Item{{Star: true}}
	}
	return &model.Query{From: from, Items: items}
}

// copyOf is for an expression that the model needs more than once. Subqueries would double at each level, and are refused.
func (p *parser) copyOf(e model.Expr) model.Expr {
	if !p.budget.Afford(len(e)) {
		p.fail()
		return nil
	}
	return model.Map(e, func(term model.Term) model.Term {
		if term.Query != nil || term.Members != nil {
			p.fail()
		}
		term.Inner = p.copyOf(term.Inner)
		return term
	})
}
