package mysql

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// program reads the compound statements of one routine from its tokens. The parser is given only
// single statements and expressions, so that one which it cannot read costs only itself.
type program struct {
	in   model.Reading
	rest lex.Tokens
	// oracle is set under MariaDB's sql_mode=ORACLE, where declarations come before BEGIN.
	oracle bool
	depth  int
	// malformed is set where the blocks themselves cannot be told apart.
	malformed bool
	// dropsIfExists is set in a block that goes on where there is nothing to drop.
	dropsIfExists bool
	// unread has the expressions that could not be read, until their statement takes them.
	unread []model.Statement
	// variables and cursors have each name that was declared so far, in lower case.
	variables, cursors map[string]bool
	// userVariables need no declaring.
	userVariables map[string]bool
	// members are the procedures of the package that is being read.
	members map[string]bool
	texts
}

// LowerRoutine reads a CREATE PROCEDURE, FUNCTION, TRIGGER, EVENT or PACKAGE.
func LowerRoutine(in model.Reading, tokens lex.Tokens) (*model.Routine, error) {
	p := &program{
		in: in, variables: map[string]bool{}, cursors: map[string]bool{}, userVariables: map[string]bool{}, members: map[string]bool{},
		texts: texts{values: values{}, prepared: map[string]bool{}},
	}
	p.rest = tokens.From(tokens.Find("procedure", "function", "trigger", "event", "package"))
	routine := &model.Routine{Conflict: model.VariableWins}
	kind := p.take()
	if kind.Is("package") {
		p.accept("body")
		for i, token := range p.rest {
			if token.Is("procedure") {
				p.members[strings.ToLower(p.rest.At(i+1).Text)] = true
			}
		}
	}
	p.accept("if", "not", "exists")
	p.skipName()
	switch {
	case kind.Is("trigger"):
		routine.Trigger = p.triggerHead()
	case kind.Is("event"):
		p.until("do")
	default:
		routine.Parameters, routine.Returns = p.signature()
	}
	body := p.routineBody()
	p.accept(";")
	if p.malformed || len(p.rest) > 0 || !tokens.At(0).Is("create") {
		return nil, lex.ErrSyntax
	}
	declare := func(name string) model.Variable { return model.Variable{Name: name, Type: plainType} }
	routine.Body = []model.Statement{{Kind: model.Block, Variables: model.Map(slices.Sorted(maps.Keys(p.userVariables)), declare), Body: body}}
	return routine, nil
}

func (p *program) take() lex.Token {
	token := p.rest.At(0)
	p.rest, p.malformed = p.rest.From(1), p.malformed || token.Kind == lex.End
	return token
}

// accept passes over the words if they come next, in that order.
func (p *program) accept(words ...string) bool {
	if !p.rest.Match(0, words...) {
		return false
	}
	p.rest = p.rest[len(words):]
	return true
}

func (p *program) expect(words ...string) {
	if !p.accept(words...) {
		p.rest, p.malformed = nil, true
	}
}

// until takes what comes before one of the words, outside parentheses and CASE, and passes over that word.
func (p *program) until(words ...string) lex.Tokens {
	for at, cases := 0, 0; ; at++ {
		at += p.rest.From(at).Find(slices.Concat(words, []string{"case", "end", ";"})...)
		switch token := p.rest.At(at); {
		case token.Kind == lex.End || token.Is(";"):
			p.rest, p.malformed = nil, true
			return nil
		case cases == 0 && token.Is(words...):
			before := p.rest[:at]
			p.rest = p.rest[at+1:]
			return before
		case token.Is("case"):
			cases++
		case token.Is("end") && cases > 0:
			cases--
		}
	}
}

// toEnd takes the rest of a statement, without its semicolon.
func (p *program) toEnd() lex.Tokens {
	end := p.rest.Find(";")
	tokens := p.rest[:end:end]
	p.rest = p.rest[end:]
	return tokens
}

func (p *program) skipName() { _, p.rest = dottedName(p.rest) }

func dottedName(tokens lex.Tokens) (name model.Name, rest lex.Tokens) {
	parts, next := tokens.Name(0)
	return model.Map(parts, func(part lex.Token) string { return part.Text }), tokens.From(next)
}

// enclosed takes a parenthesis, if one comes next.
func (p *program) enclosed() (inside lex.Tokens) {
	if p.rest.At(0).Is("(") {
		inside, p.rest = p.rest.Enclosed()
	}
	return inside
}

func (p *program) triggerHead() *model.Trigger {
	trigger := &model.Trigger{Rows: []string{"new", "old"}}
	events := p.until("on")
	for _, token := range events[:events.Find("of")] {
		if token.Is("insert", "update", "delete") {
			trigger.Events = append(trigger.Events, strings.ToUpper(token.Text))
		}
	}
	for _, column := range events.From(events.Find("of") + 1).Split(",") {
		trigger.Columns = append(trigger.Columns, column.At(0).Text)
	}
	p.until("each")
	p.expect("row")
	if p.accept("follows") || p.accept("precedes") {
		p.take()
	}
	body := make(lex.Tokens, 0, len(p.rest))
	for i, token := range p.rest {
		isRow := token.IsName() && p.rest.At(i+1).Is(".") && (strings.EqualFold(token.Text, "new") || strings.EqualFold(token.Text, "old"))
		if isRow && p.rest.At(i-1).Is(":") {
			p.oracle, body = true, body[:len(body)-1]
		}
		if isRow && !p.rest.At(i-1).Is(".") {
			token = lex.Token{Kind: lex.Word, Text: strings.ToLower(token.Text), Spaced: true}
		}
		body = append(body, token)
	}
	p.rest, p.oracle = body, p.oracle || body.At(0).Is("declare")
	return trigger
}

// characteristics may stand between a routine's signature and its body.
var characteristics = lex.NewSet(`comment language sql not deterministic contains no reads modifies data security definer invoker`)

// startsFunction has each word that may start a function's body, but for a label.
var startsFunction = lex.NewSet(`begin return if case loop while repeat for as is`)

func (p *program) signature() (parameters []model.Variable, returns model.Type) {
	parameters = model.Map(p.enclosed().Split(","), p.parameter)
	if p.accept("returns") || p.accept("return") {
		end := 0
		for end < len(p.rest) && !startsFunction.Has(p.rest[end]) && !p.rest.At(end+1).Is(":") && !p.rest[end].Is(";") {
			end++
		}
		returns, p.rest = p.typeOf(p.rest[:end]), p.rest[end:]
	}
	for (characteristics.Has(p.rest.At(0)) || p.rest.At(0).Kind == lex.String) && !p.rest.At(1).Is(":") {
		p.take()
	}
	return parameters, returns
}

// parameter takes the mode before the name, or as Oracle has it after.
func (p *program) parameter(tokens lex.Tokens) model.Variable {
	isMode := func(t lex.Token) bool { return t.Is("in", "out", "inout") }
	mode := model.In
	if slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Is("out", "inout") }) {
		mode = model.Out
	}
	if mode == model.Out && slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Is("in", "inout") }) {
		mode = model.InOut
	}
	tokens = slices.DeleteFunc(slices.Clone(tokens), isMode)
	return model.Variable{Name: p.declare(tokens.At(0)), Type: p.typeOf(tokens.From(1)), Mode: mode}
}

// routineBody also reads a package's, which is Oracle's kind of block with routines among its declarations.
func (p *program) routineBody() []model.Statement {
	if p.accept("as") || p.accept("is") {
		p.oracle = true
		return p.nested(func() []model.Statement { return p.block("") })
	}
	return p.statement()
}

// member reads a routine of a package, which may run at any time or never.
func (p *program) member() []model.Statement {
	p.skipName()
	parameters, returns := p.signature()
	block := model.Statement{Kind: model.Block, Variables: append(parameters, model.Variable{Name: "the result", Type: returns})}
	if !p.rest.At(0).Is(";") {
		p.values = values{}
		block.Body = p.routineBody()
	}
	return []model.Statement{block}
}
