// Package plsql lowers Oracle's PL/SQL to the model. It reads the blocks itself, and gives each SQL
// statement to the parser of standard SQL.
package plsql

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// program is where the reading of some PL/SQL stands.
type program struct {
	in    model.Reading
	rest  lex.Tokens
	scope *scope
	depth int
	// malformed is set where the blocks do not fit together, so that no part can be trusted.
	malformed bool
	// rows are the names that a trigger has for its rows.
	rows []string
	// lost are the parts of expressions that could not be read.
	lost []model.Statement
	// deferred read dynamic SQL, once every value that its variables are given is known.
	deferred []func()
}

func newProgram(in model.Reading, tokens lex.Tokens) *program {
	return &program{in: in, rest: withoutDirectives(tokens), scope: &scope{}}
}

// withoutDirectives keeps every branch of conditional compilation.
func withoutDirectives(tokens lex.Tokens) (kept lex.Tokens) {
	skipping := false
	for _, token := range tokens {
		switch {
		case token.Is("$if", "$elsif", "$error"):
			skipping = true
		case token.Is("$then", "$else", "$end"):
			skipping = false
		case !skipping:
			kept = append(kept, token)
		}
	}
	return kept
}

// LowerRoutine reads CREATE FUNCTION, PROCEDURE, TRIGGER or TYPE BODY, or a package's specification and
// then its body. A package is one routine, of which each member is a branch.
func LowerRoutine(in model.Reading, tokens lex.Tokens) (*model.Routine, error) {
	p, routine := newProgram(in, tokens), &model.Routine{}
	p.skipCreate()
	switch {
	case p.accept("function"), p.accept("procedure"):
		member := p.subprogram()
		routine.Name, routine.Parameters, routine.Returns, routine.Body = member.name, member.parameters, member.result, member.body
	case p.accept("trigger"):
		routine.Trigger, routine.Body = p.trigger()
	case p.rest.At(0).Is("package", "type"):
		routine.Body = p.pack()
	default:
		return nil, lex.ErrSyntax
	}
	routine.Body = p.finish(routine.Body)
	if p.malformed {
		return nil, lex.ErrSyntax
	}
	return routine, nil
}

// LowerBatch reads the text that EXECUTE IMMEDIATE runs: one statement, or a block.
func LowerBatch(in model.Reading, tokens lex.Tokens) []model.Statement {
	if len(tokens) > lex.MaxTokens {
		return []model.Statement{in.Unread(tokens, lex.ErrTooLong)}
	}
	p := newProgram(in, tokens)
	var body []model.Statement
	if IsBlock(p.rest) {
		body = p.statement()
	} else {
		body = p.command(p.until(";"))
	}
	body = p.finish(body)
	if p.malformed {
		return []model.Statement{in.Unread(tokens, lex.ErrSyntax)}
	}
	return body
}

func (p *program) finish(body []model.Statement) []model.Statement {
	p.accept(";")
	p.accept("/")
	p.malformed = p.malformed || len(p.rest) > 0
	for _, read := range p.deferred {
		read()
	}
	return append(body, p.lost...)
}

func (p *program) skipCreate() {
	p.expect("create")
	p.accept("or", "replace")
	if p.rest.At(0).Is("editionable", "noneditionable") {
		p.rest = p.rest[1:]
	}
}

// pack reads the parts of a package, which share their variables.
func (p *program) pack() []model.Statement {
	block := model.Statement{Kind: model.Block}
	for {
		// A method may name its object's attributes bare, which are not known here.
		block.Tolerant = p.rest.At(0).Is("type")
		p.rest = p.rest.From(1)
		p.accept("body")
		block.Label = p.name().Last()
		p.scope.declare(block.Label, &entry{kind: qualifier})
		p.until("is", "as")
		p.rest = p.rest.From(1)
		p.declarations(&block)
		p.body(&block)
		p.accept(";")
		p.accept("/")
		if len(p.rest) == 0 || p.malformed {
			return []model.Statement{block}
		}
		p.skipCreate()
	}
}

// trigger has no head for one on a schema or the database.
func (p *program) trigger() (*model.Trigger, []model.Statement) {
	p.name()
	head := p.until("when", "declare", "begin", "call", "compound")
	on := head.Find("on")
	trigger := &model.Trigger{Rows: []string{"NEW", "OLD", "PARENT"}}
	listing := false
	for i, token := range head[:on] {
		switch {
		case token.Is("insert", "update", "delete"):
			trigger.Events = append(trigger.Events, p.spell(token))
		case token.Is("of", "or"):
			listing = head.At(i-1).Is("update") && token.Is("of")
		case listing && token.IsName():
			trigger.Columns = append(trigger.Columns, p.spell(token))
		}
	}
	aliases := slices.DeleteFunc(slices.Clone(head.From(head.Find("referencing")+1)), func(t lex.Token) bool { return t.Is("as") })
	for ; len(aliases) > 1 && aliases[0].Is("new", "old", "parent"); aliases = aliases[2:] {
		trigger.Rows[slices.Index([]string{"NEW", "OLD", "PARENT"}, p.spell(aliases[0]))] = p.spell(aliases[1])
	}
	trigger.Rows = trigger.Rows[:2]
	p.rows = trigger.Rows
	for _, row := range p.rows {
		p.scope.declare(row, &entry{single: true})
	}
	if p.accept("when") {
		var condition lex.Tokens
		condition, p.rest = p.rest.Enclosed()
		trigger.When = p.reads(condition)
	}
	if trigger.Events == nil {
		trigger = nil
	}
	if p.accept("call") {
		return trigger, p.call(p.until(";"))
	}
	if p.accept("compound", "trigger") {
		return trigger, p.block("")
	}
	return trigger, p.statement()
}

func (p *program) accept(words ...string) bool {
	found := p.rest.Match(0, words...)
	if found {
		p.rest = p.rest[len(words):]
	}
	return found
}

func (p *program) expect(words ...string) {
	if !p.accept(words...) {
		p.giveUp()
	}
}

func (p *program) giveUp() { p.rest, p.malformed = nil, true }

// until takes the tokens before the first of the words that is outside parentheses and CASE, or before a semicolon.
func (p *program) until(words ...string) lex.Tokens {
	end := find(p.rest, words...)
	taken := p.rest[:end:end]
	p.rest = p.rest[end:]
	return taken
}

func find(tokens lex.Tokens, words ...string) int {
	depth := 0
	for i, token := range tokens {
		switch {
		case token.Is(";"), depth == 0 && token.Is(words...) && !tokens.At(i-1).Is(".", "%"):
			return i
		case token.Is("(", "case"):
			depth++
		case token.Is(")", "end") && depth > 0:
			depth--
		}
	}
	return len(tokens)
}

func (p *program) name() model.Name {
	name, next := p.nameAt(p.rest, 0)
	p.rest = p.rest.From(next)
	return name
}

// nameAt stops at the two dots of a range.
func (p *program) nameAt(tokens lex.Tokens, i int) (name model.Name, next int) {
	for ; tokens.At(i).IsName(); i += 2 {
		name = append(name, p.spell(tokens[i]))
		if !tokens.At(i+1).Is(".") || !tokens.At(i+2).IsName() {
			return name, i + 1
		}
	}
	return nil, i
}

func (p *program) spell(token lex.Token) string { return token.Spelling(p.in.Dialect()) }

func word(text string) lex.Token { return lex.Token{Kind: lex.Word, Text: text, Spaced: true} }

func symbol(text string) lex.Token { return lex.Token{Kind: lex.Symbol, Text: text} }
