package standard

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

func (p *reader) evaluating() []model.Statement { return model.Evaluating(p.OfVariables(p.Expr())) }

// assign puts a query's columns into variables.
func (p *reader) assign(names []string, q *model.Query) []model.Statement {
	return p.assignBy(model.Statement{Kind: model.Set, Query: q}, names)
}

// assignBy sets each variable under its marked name, and under a second one, which keeps its value while a
// branch sets it. That is its bare name, except where a query takes every bare name for a column.
func (p *reader) assignBy(set model.Statement, names []string) []model.Statement {
	set.Into = model.Map(names, func(name string) model.Name { return model.Name{"@" + strings.ToLower(name)} })
	statements := []model.Statement{set}
	for i, name := range names {
		marked, second := set.Into[i], model.Name{name}
		if p.Dialect.DollarNames {
			second = model.Name{"@" + marked[0]}
		}
		if p.branched && p.Variables[strings.ToLower(name)] {
			statements = append(statements, model.Setting(marked, model.Expr{{Column: marked}, {Column: second}}))
		}
		statements = append(statements, model.Setting(second, model.Expr{{Column: marked}}))
		p.declare(name)
		delete(p.Constants, "$"+strings.ToLower(name))
	}
	return statements
}

// fetch reads what follows FETCH.
func (p *reader) fetch() []model.Statement {
	cursor := model.Name{p.Name()}
	p.Expect("into")
	var names []string
	p.List(func() {
		p.Accept(":")
		names = append(names, p.Name())
	})
	return p.assignBy(model.Statement{Kind: model.Set, Cursor: cursor}, names)
}

func (p *reader) declare(name string) {
	if p.Variables == nil {
		p.Variables, p.Constants = map[string]bool{}, map[string]string{}
	}
	p.Variables[strings.ToLower(name)] = true
}

// assignment reads the value of some variables.
func (p *reader) assignment(names []string) []model.Statement {
	text := p.textAhead()
	q := &model.Query{}
	value := func() { q.Items = append(q.Items, model.Item{Expr: p.OfVariables(p.Expr())}) }
	switch {
	case len(names) == 1 && !p.StartsQuery(p.At):
		value()
	case p.StartsQuery(p.At):
		q = p.Query()
	default:
		p.Enclosed(value)
	}
	statements := p.assign(names, q)
	if text != model.Hole && !p.branched && len(names) == 1 {
		p.Constants["$"+strings.ToLower(names[0])] = text
	}
	return statements
}

// procedural reads a statement of a script, or the words of a block that lead up to one, if such comes next.
func (p *reader) procedural() (statements []model.Statement, is bool) {
	if p.SeesName(0) && p.Is(1, ":") && p.Is(2, "begin", "loop", "while", "repeat", "for") { // a label
		p.Skip(2)
	}
	declaring := p.declaring
	p.declaring = false
	switch {
	case p.Sees("begin") && !p.Is(1, "transaction", "work", "name", "isolation", "read", "tran"):
		p.Skip(1)
		p.Accept("atomic")
	case p.AcceptAny("else", "loop", "repeat", "exception"):
		p.branched = true
	case p.AcceptAny("if", "elseif", "elsif", "while", "when"), p.Accept("case"):
		if p.branched = true; !p.Sees("when") {
			statements = p.evaluating()
			p.AcceptAny("then", "do", "loop")
		}
	case p.Accept("for"):
		statements = p.each()
	case p.Accept("until"), p.Accept("assert"), p.Accept("return"):
		if !p.Done() {
			statements = p.evaluating()
		}
		p.ignoreRest()
	case p.AcceptAny("break", "leave", "continue", "iterate", "raise", "null", "open", "signal"):
		p.ignoreRest()
	case p.Accept("execute", "immediate"):
		return p.immediate(), true
	case p.Accept("fetch"):
		return p.fetch(), true
	case p.Accept("execute"):
		p.At = len(p.Tokens)
		return model.Unseen("a prepared statement"), true
	case p.AcceptAny("declare", "let"), p.Is(1, ":") && p.Is(2, "="), declaring && p.seesDeclaration():
		p.declaring = declaring || p.Is(-1, "declare")
		return p.declaration(), true
	default:
		return nil, false
	}
	if !p.Done() {
		statements = append(statements, p.statement()...)
	}
	return statements, true
}

var verbs = lex.NewSet(`select with from values table insert update delete merge create replace alter drop truncate use set explain call copy
	unload export load cache begin end`)

func (p *reader) seesDeclaration() bool {
	return p.Dialect.DollarNames && p.SeesName(0) && !verbs[p.Key(0)] && !quiet[p.Key(0)]
}

func (p *reader) declaration() []model.Statement {
	p.Accept("or", "replace")
	if p.Is(0, "variable", "var") && p.Token(1).IsName() && !p.Is(1, "default") {
		p.Skip(1)
	}
	var names []string
	p.List(func() { names = append(names, p.Name()) })
	hasRows := p.Is(0, "cursor", "resultset")
	p.PassUntil("default", "=", "for")
	var statements []model.Statement
	switch {
	case p.Done():
		for _, name := range names {
			statements = append(statements, p.assign([]string{name}, &model.Query{Items: []model.Item{{}}})...)
		}
	case hasRows && p.StartsQuery(p.At+1):
		p.Skip(1)
		p.declare(names[0])
		statements = []model.Statement{{Kind: model.Open, Cursor: model.Name{names[0]}, Query: p.Query()}}
	case p.Is(2, "execute"):
		p.declare(names[0])
		p.At = len(p.Tokens)
		return model.Unseen("SQL that it builds")
	default:
		p.Skip(1)
		statements = p.assignment(names[:1])
		for _, name := range names[1:] {
			statements = append(statements, p.assign([]string{name}, &model.Query{Items: []model.Item{{Expr: p.Variable(names[0])}}})...)
		}
	}
	return statements
}

// each reads the head of a FOR loop.
func (p *reader) each() (statements []model.Statement) {
	p.branched = true
	name := p.Name()
	set := model.Statement{Kind: model.Set, Into: []model.Name{{name}}}
	p.AcceptAny("in", "as")
	switch {
	case p.Sees("(") && p.StartsQuery(p.At+1):
		set.Query = p.SimpleQuery()
		statements = []model.Statement{set}
	case p.Variables[p.Key(0)] && p.Is(1, "do", "loop"):
		set.Cursor = model.Name{p.Name()}
		statements = []model.Statement{set}
	default:
		p.Accept("reverse")
		q := &model.Query{Items: []model.Item{{Expr: p.Expr()}}}
		p.Expect("to")
		q.Items[0].Expr = p.OfVariables(append(q.Items[0].Expr, p.Expr()...))
		statements = p.assign([]string{name}, q)
	}
	if p.declare(name); !p.AcceptAny("do", "loop") {
		p.Fail()
	}
	return statements
}

// set reads a statement that sets variables, a search path or an option.
func (p *reader) set() []model.Statement {
	p.AcceptAny("session", "local")
	marked := p.Is(0, "var", "variable") && !p.Is(1, "=") && p.AcceptAny("var", "variable")
	switch {
	case p.Accept("search_path"):
		return p.searchPath()
	case p.Sees("catalog") && !p.Is(1, "=", "."):
		return p.use()
	case p.Sees("@", "@") && p.Is(2, "dataset_id", "dataset_project_id"):
		p.At = len(p.Tokens)
		return []model.Statement{{Kind: model.Unread, Reason: "it changes where bare names are looked for"}}
	case p.Sees("("), p.Is(1, "=") && (marked || p.Dialect.DollarNames || p.Variables[p.Key(0)]):
		var names []string
		p.OneOrEnclosed(func() { names = append(names, p.Name()) })
		p.Expect("=")
		return p.assignment(names)
	}
	p.ignoreRest()
	return nil
}
