package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// longestName is where PostgreSQL cuts an identifier.
const longestName = 63

var errTooDeep = fmt.Errorf("its blocks nest more than %d deep", model.MaxNesting)

// plpgsql reads the blocks of a body itself, and gives the SQL in them to the parser piece by piece.
type plpgsql struct {
	in          model.Reading
	forTriggers bool
	rest        lex.Tokens
	// err ends the reading. A piece of SQL that cannot be parsed does not: it joins unread.
	err    error
	unread []model.Statement
	// lists are the lists of statements that are open, outermost first.
	lists   []*list
	cursors map[string]bool
	texts
}

// list is a list of statements. Places are counted in tokens from the end.
type list struct {
	start        int
	loop, closed bool
}

// specialVariables need no declaring. These are their types.
var specialVariables = map[string]string{
	"found": "boolean", "sqlstate": "text", "sqlerrm": "text", "tg_name": "name", "tg_when": "text", "tg_level": "text", "tg_op": "text",
	"tg_relid": "oid", "tg_relname": "name", "tg_table_name": "name", "tg_table_schema": "name", "tg_nargs": "integer", "tg_argv": "text[]",
	"tg_event": "text", "tg_tag": "text",
}

// procedural lowers a body. It sets the routine's Conflict where the body chooses one.
func procedural(in model.Reading, routine *model.Routine, body string) []model.Statement {
	tokens := lex.All(in.Dialect(), body)
	p := &plpgsql{in: in, forTriggers: routine.ForTriggers, rest: tokens, cursors: map[string]bool{}, lists: []*list{{start: len(tokens)}}}
	p.texts = newTexts(p, tokens, routine.Parameters)
	for p.rest.At(0).Is("#") {
		if p.rest.At(1).Is("variable_conflict") {
			routine.Conflict = conflicts[strings.ToLower(p.rest.At(2).Text)]
		}
		p.skip(3)
	}
	if len(tokens) > lex.MaxTokens {
		p.fail(lex.ErrTooLong)
	}
	block := p.block(p.label())
	if p.accept(";"); len(p.rest) > 0 {
		p.fail(lex.ErrSyntax)
	}
	if p.err != nil {
		return []model.Statement{in.Unread(tokens, p.err)}
	}
	outer := model.Statement{Kind: model.Block, Body: append(p.unread, block)}
	for _, token := range tokens {
		name := strings.ToLower(token.Text)
		declared := func(v model.Variable) bool { return v.Name == name }
		if specialVariables[name] != "" && token.IsName() && (routine.ForTriggers || !strings.HasPrefix(name, "tg_") || routine.Returns.Name.Last() == "event_trigger") &&
			!slices.ContainsFunc(outer.Variables, declared) && !slices.ContainsFunc(routine.Parameters, declared) {
			outer.Variables = append(outer.Variables, model.Variable{Name: name, Type: builtIn(specialVariables[name])})
		}
	}
	if outer.Variables == nil {
		return outer.Body
	}
	return []model.Statement{outer}
}

func (p *plpgsql) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.rest = nil
}

func (p *plpgsql) skip(count int) { p.rest = p.rest.From(count) }

// accept takes the words if they come next.
func (p *plpgsql) accept(words ...string) bool {
	if !p.rest.Match(0, words...) {
		return false
	}
	p.skip(len(words))
	return true
}

func (p *plpgsql) expect(words ...string) {
	if !p.accept(words...) {
		p.fail(lex.ErrSyntax)
	}
}

// through takes what comes before a word, and the word.
func (p *plpgsql) through(word string) lex.Tokens {
	end := p.rest.Find(word)
	taken := p.rest[:end:end]
	p.skip(end)
	p.expect(word)
	return taken
}

// spelled cuts a name where the parser does.
func (p *plpgsql) spelled(token lex.Token) string {
	name := token.Spelling(p.in.Dialect())
	return strings.ToValidUTF8(name[:min(len(name), longestName)], "")
}

// name reads a dotted name, which may start with $1, and returns what follows it.
func (p *plpgsql) name(tokens lex.Tokens) (name model.Name, after lex.Tokens) {
	if tokens.At(0).Kind == lex.Parameter {
		if name = (model.Name{tokens[0].Text}); !tokens.At(1).Is(".") {
			return name, tokens[1:]
		}
		tokens = tokens[2:]
	}
	parts, end := tokens.Name(0)
	return append(name, model.Map(parts, p.spelled)...), tokens.From(end)
}

func (p *plpgsql) label() (label string) {
	if p.accept("<", "<") {
		label = p.spelled(p.rest.At(0))
		p.skip(1)
		p.expect(">", ">")
	}
	return label
}

func (p *plpgsql) block(label string) model.Statement {
	block := model.Statement{Kind: model.Block, Label: label}
	for declaring := false; len(p.rest) > 0 && !p.rest[0].Is("begin"); {
		if p.accept("declare") {
			declaring = true
		} else if declaring {
			block.Variables = append(block.Variables, p.declaration(p.through(";")))
		} else {
			p.fail(lex.ErrSyntax)
		}
	}
	p.expect("begin")
	block.Body = p.statements(false)
	for handles := p.accept("exception"); handles && p.accept("when"); {
		conditions := p.through("then")
		block.Tolerant = block.Tolerant || slices.ContainsFunc(conditions, func(t lex.Token) bool { return strings.HasPrefix(strings.ToLower(t.Text), "undefined_") })
		block.Arms = append(block.Arms, model.Arm{Body: p.statements(false)})
	}
	p.end()
	return block
}

// end takes END, the words after it, and a label.
func (p *plpgsql) end(words ...string) {
	p.expect("end")
	p.expect(words...)
	if p.rest.At(0).IsName() {
		p.skip(1)
	}
}

// statements reads up to the word that ends a list.
func (p *plpgsql) statements(loop bool) (statements []model.Statement) {
	if len(p.lists) > model.MaxNesting {
		p.fail(errTooDeep)
	}
	open := &list{start: len(p.rest), loop: loop}
	p.lists = append(p.lists, open)
	for len(p.rest) > 0 && (!p.rest[0].Is("end", "else", "elsif", "elseif", "when", "exception") || p.atAssignment()) {
		statements = append(statements, p.statement()...)
	}
	p.lists, open.closed = p.lists[:len(p.lists)-1], true
	return statements
}

func (p *plpgsql) statement() []model.Statement {
	label := p.label()
	var compound model.Statement
	switch first := p.rest.At(0); {
	case first.Is("declare", "begin"):
		compound = p.block(label)
	case p.atAssignment():
		return p.assignment(p.through(";"))
	case first.Is("if"):
		compound = p.conditional()
	case first.Is("case"):
		compound = p.choice()
	case first.Is("loop", "while", "for", "foreach"):
		compound = p.loop(label)
	default:
		return p.simple(p.through(";"))
	}
	p.expect(";")
	return []model.Statement{compound}
}

func (p *plpgsql) conditional() model.Statement {
	branch := model.Statement{Kind: model.Branch}
	for p.accept("if"); len(branch.Arms) == 0 || p.accept("elsif") || p.accept("elseif"); {
		branch.Arms = append(branch.Arms, p.arm(p.through("then")))
	}
	return p.otherwise(branch, "if")
}

func (p *plpgsql) choice() model.Statement {
	branch := model.Statement{Kind: model.Branch}
	p.skip(1)
	subject := p.rest[:p.rest.Find("when")]
	for p.skip(len(subject)); p.accept("when"); {
		condition := p.through("then")
		if len(subject) > 0 {
			condition = slices.Concat(around("(", subject, ")"), around("in (", condition, ")"))
		}
		branch.Arms = append(branch.Arms, p.arm(condition))
	}
	return p.otherwise(branch, "case")
}

func (p *plpgsql) arm(condition lex.Tokens) (arm model.Arm) {
	model.NoteStrings(p.in, condition)
	if l, s := p.selection(condition); s != nil {
		arm.When = expression(l.selection(s))
		if p.forTriggers && len(s.TargetList) == 1 && s.FromClause == nil {
			arm.Test = l.test(s.TargetList[0].GetResTarget().GetVal())
		}
	}
	arm.Body = p.statements(false)
	return arm
}

func (p *plpgsql) otherwise(branch model.Statement, word string) model.Statement {
	if p.accept("else") {
		branch.Arms = append(branch.Arms, model.Arm{Else: true, Body: p.statements(false)})
	}
	p.expect("end", word)
	return branch
}

// loop gives a block, for its label and for the variable that some loops declare.
func (p *plpgsql) loop(label string) model.Statement {
	block := model.Statement{Kind: model.Block, Label: label}
	var round []model.Statement
	switch head := p.through("loop"); {
	case head.At(0).Is("while"):
		round = model.Evaluating(p.expr(head[1:]))
	case len(head) > 0:
		block.Variables, round = p.iteration(head)
	}
	block.Body = []model.Statement{{Kind: model.Loop, Body: append(round, p.statements(true)...)}}
	p.end("loop")
	if label == "" && block.Variables == nil {
		return block.Body[0]
	}
	return block
}

var errNoTarget = errors.New("a loop has no variable")

// iteration reads the head of FOR or FOREACH.
func (p *plpgsql) iteration(head lex.Tokens) (declared []model.Variable, round []model.Statement) {
	model.NoteStrings(p.in, head)
	targets, _ := p.targets(head[1:])
	source := head.From(head.Find("in") + 1)
	if len(targets) == 0 {
		p.fail(errNoTarget)
		return nil, nil
	}
	own := []model.Variable{{Name: targets[0].Last()}}
	dots := source.Find(".")
	for dots < len(source) && !source.At(dots+1).Is(".") {
		dots += 1 + source[dots+1:].Find(".")
	}
	switch cursor := p.spelled(source.At(0)); {
	case head[0].Is("foreach") && len(targets) == 1:
		return nil, []model.Statement{model.Setting(targets[0], p.expr(source.From(1)))}
	case head[0].Is("foreach"):
		return nil, []model.Statement{{Kind: model.Set, Into: targets, Query: &model.Query{Items: []model.Item{{Many: true, Expr: p.expr(source.From(1))}}}}}
	case source.At(0).Is("execute"):
		dynamic := p.execute(source[1:])
		dynamic.Into = targets
		return nil, []model.Statement{dynamic}
	case dots < len(source):
		if source[0].Is("reverse") && dots > 0 {
			source, dots = source[1:], dots-1
		}
		upper := source[dots+2:]
		by := upper.Find("by")
		own[0].Type = builtIn("integer")
		own[0].Value = slices.Concat(p.expr(source[:dots]), p.expr(upper[:by]), p.expr(upper.From(by+1))).Indirect()
		p.declare(own[0])
		return own, nil
	case p.cursors[cursor] && (len(source) == 1 || source[1].Is("(")):
		return own, append(p.arguments(source[1:]), model.Statement{Kind: model.Set, Into: targets, Cursor: model.Name{cursor}})
	}
	return nil, []model.Statement{{Kind: model.Set, Into: targets, Query: p.rows(source)}}
}
