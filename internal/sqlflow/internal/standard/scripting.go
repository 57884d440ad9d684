package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// scripting is what a script's earlier statements have set up. Its blocks are not nested in the model:
// the lexer cuts at each semicolon, and every branch is read as if it ran.
type scripting struct {
	// variables and created have names in lower case.
	variables, created map[string]bool
	// constants has, for each $name, the string that it holds. They are data, and only names are taken from them.
	constants map[string]string
	// branched is set once a statement may not have run, and declaring within a list of declarations.
	branched, declaring bool
	// quoted counts the strings that the current statement is in.
	quoted int
}

// maxQuoted is how deep SQL in a string may run more SQL in a string.
const maxQuoted = 3

// variable is :name, @name or $name, which is nothing unless the script has set it.
func (p *parser) variable(name string) model.Expr {
	if name = strings.ToLower(name); p.variables[name] {
		return model.Expr{{Column: model.Name{"@" + name}}}
	}
	return nil
}

// ofVariables keeps what an expression outside any query can read. Its other names are the engine's own.
func (p *parser) ofVariables(e model.Expr) model.Expr {
	return slices.DeleteFunc(e, func(term model.Term) bool {
		return term.Column != nil && !p.variables[strings.ToLower(strings.TrimPrefix(term.Column[0], "@"))]
	})
}

func (p *parser) evaluating() []model.Statement { return model.Evaluating(p.ofVariables(p.expr())) }

// assign puts a query's columns into variables, under both their bare and their marked names.
func (p *parser) assign(names []string, q *model.Query) []model.Statement {
	marked := model.Map(names, func(name string) model.Name { return model.Name{"@" + strings.ToLower(name)} })
	statements := []model.Statement{{Kind: model.Set, Query: q, Into: marked}}
	for i, name := range names {
		value := model.Expr{{Column: marked[i]}}
		if p.branched && p.variables[strings.ToLower(name)] {
			value = append(value, model.Term{Column: model.Name{name}})
			statements = append(statements, model.Setting(marked[i], value))
			value = value[:1]
		}
		statements = append(statements, model.Setting(model.Name{name}, value))
		p.declare(name)
	}
	return statements
}

func (p *parser) declare(name string) {
	if p.variables == nil {
		p.variables, p.constants = map[string]bool{}, map[string]string{}
	}
	p.variables[strings.ToLower(name)] = true
}

// assignment reads the value of some variables.
func (p *parser) assignment(names []string) []model.Statement {
	first, start := p.token(0), p.at
	q := &model.Query{}
	value := func() { q.Items = append(q.Items, model.Item{Expr: p.ofVariables(p.expr())}) }
	switch {
	case len(names) == 1 && !p.startsQuery(p.at):
		value()
	case p.startsQuery(p.at):
		q = p.query()
	default:
		p.enclosed(value)
	}
	statements := p.assign(names, q)
	for _, name := range names {
		delete(p.constants, "$"+strings.ToLower(name))
	}
	if first.Kind == lex.String && p.at == start+1 && !p.branched && len(names) == 1 {
		p.constants["$"+strings.ToLower(names[0])] = first.Value(p.dialect)
	}
	return statements
}

// procedural reads a statement of a script, or the words of a block that lead up to one, if such comes next.
func (p *parser) procedural() (statements []model.Statement, is bool) {
	if p.seesName(0) && p.is(1, ":") && p.is(2, "begin", "loop", "while", "repeat", "for") { // a label
		p.skip(2)
	}
	declaring := p.declaring
	p.declaring = false
	switch {
	case p.sees("begin") && !p.is(1, "transaction", "work", "name", "isolation", "read", "tran"):
		p.skip(1)
		p.accept("atomic")
	case p.acceptAny("else", "loop", "repeat", "exception"):
		p.branched = true
	case p.acceptAny("if", "elseif", "elsif", "while", "when"), p.accept("case"):
		if p.branched = true; !p.sees("when") {
			statements = p.evaluating()
			p.acceptAny("then", "do", "loop")
		}
	case p.accept("for"):
		statements = p.each()
	case p.accept("until"), p.accept("assert"), p.accept("return"):
		if !p.done() {
			statements = p.evaluating()
		}
		p.ignoreRest()
	case p.acceptAny("break", "leave", "continue", "iterate", "raise", "null", "open", "signal"):
		p.ignoreRest()
	case p.accept("execute", "immediate"):
		return p.immediate(), true
	case p.accept("execute"):
		p.at = len(p.tokens)
		return model.Unseen("a prepared statement"), true
	case p.acceptAny("declare", "let"), p.is(1, ":") && p.is(2, "="), declaring && p.seesDeclaration():
		p.declaring = declaring || p.is(-1, "declare")
		return p.declaration(), true
	default:
		return nil, false
	}
	if !p.done() {
		statements = append(statements, p.statement()...)
	}
	return statements, true
}

var verbs = lex.NewSet(`select with from values table insert update delete merge create replace alter drop truncate use set explain call copy
	unload export load cache begin end`)

func (p *parser) seesDeclaration() bool {
	return p.dialect.DollarNames && p.seesName(0) && !verbs[p.key(0)] && !quiet[p.key(0)]
}

func (p *parser) declaration() []model.Statement {
	p.accept("or", "replace")
	if p.is(0, "variable", "var") && p.token(1).IsName() && !p.is(1, "default") {
		p.skip(1)
	}
	var names []string
	p.list(func() { names = append(names, p.name()) })
	hasRows := p.is(0, "cursor", "resultset")
	p.passUntil("default", "=", "for")
	var statements []model.Statement
	switch {
	case p.done():
		for _, name := range names {
			statements = append(statements, p.assign([]string{name}, &model.Query{Items: []model.Item{{}}})...)
		}
	case hasRows && p.startsQuery(p.at+1):
		p.skip(1)
		p.declare(names[0])
		statements = []model.Statement{{Kind: model.Open, Cursor: model.Name{names[0]}, Query: p.query()}}
	case p.is(2, "execute"):
		p.declare(names[0])
		p.at = len(p.tokens)
		return model.Unseen("SQL that it builds")
	default:
		p.skip(1)
		statements = p.assignment(names[:1])
		for _, name := range names[1:] {
			statements = append(statements, p.assign([]string{name}, &model.Query{Items: []model.Item{{Expr: p.variable(names[0])}}})...)
		}
	}
	return statements
}

// each reads the head of a FOR loop.
func (p *parser) each() (statements []model.Statement) {
	p.branched = true
	name := p.name()
	set := model.Statement{Kind: model.Set, Into: []model.Name{{name}}}
	p.acceptAny("in", "as")
	switch {
	case p.sees("(") && p.startsQuery(p.at+1):
		set.Query = p.simpleQuery()
		statements = []model.Statement{set}
	case p.variables[p.key(0)] && p.is(1, "do", "loop"):
		set.Cursor = model.Name{p.name()}
		statements = []model.Statement{set}
	default:
		p.accept("reverse")
		q := &model.Query{Items: []model.Item{{Expr: p.expr()}}}
		p.expect("to")
		q.Items[0].Expr = p.ofVariables(append(q.Items[0].Expr, p.expr()...))
		statements = p.assign([]string{name}, q)
	}
	if p.declare(name); !p.acceptAny("do", "loop") {
		p.fail()
	}
	return statements
}

// set reads a statement that sets variables, a search path or an option.
func (p *parser) set() []model.Statement {
	p.acceptAny("session", "local")
	marked := p.is(0, "var", "variable") && !p.is(1, "=") && p.acceptAny("var", "variable")
	switch {
	case p.accept("search_path"):
		return p.searchPath()
	case p.sees("catalog") && !p.is(1, "=", "."):
		return p.use()
	case p.sees("@", "@") && p.is(2, "dataset_id", "dataset_project_id"):
		p.at = len(p.tokens)
		return []model.Statement{{Kind: model.Unread, Reason: "it changes where bare names are looked for"}}
	case p.sees("("), p.is(1, "=") && (marked || p.dialect.DollarNames || p.variables[p.key(0)]):
		var names []string
		p.oneOrEnclosed(func() { names = append(names, p.name()) })
		p.expect("=")
		return p.assignment(names)
	}
	p.ignoreRest()
	return nil
}

// immediate reads what EXECUTE IMMEDIATE runs, where that is one constant.
func (p *parser) immediate() (statements []model.Statement) {
	if p.token(0).Kind != lex.String || p.token(1).Kind != lex.End && !p.is(1, "using", "into") {
		p.at = len(p.tokens)
		return model.Unseen("SQL that it builds")
	}
	statements = p.inString()
	p.ignoreRest()
	return statements
}

// inString reads the SQL in a string. Nothing is kept of one that is not SQL throughout.
func (p *parser) inString() (statements []model.Statement) {
	text, unseen := p.next().Value(p.dialect), model.Unseen("SQL in a string")
	// Where the dialect is not known, neither is where the comments and strings within it are.
	if p.quoted == maxQuoted || p.dialect.Dialect == "" || !p.budget.Afford(len(text)/4) {
		return unseen
	}
	p.quoted++
	defer func() { p.quoted-- }()
	for tokens := range lex.Statements(p.dialect, text) {
		lowered, err := p.Lower(tokens)
		if err != nil || tokens.DefinesRoutine() {
			return unseen
		}
		statements = append(statements, lowered...)
	}
	return statements
}
