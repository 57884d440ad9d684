package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// quiet start the statements that move no data.
var quiet = lex.NewSet(`grant revoke deny comment analyze analyse optimize vacuum reindex msck repair refresh show describe desc commit rollback
	abort start savepoint release reset unset pragma attach detach put get list ls remove rm uncache clear add lock unlock undrop restore
	reorg fsck convert checkpoint deallocate close cancel install`)

func (p *parser) statement() []model.Statement {
	defer p.ascend()
	if !p.descend() {
		return nil
	}
	if p.dialect.Family == syntax.Standard {
		if statements, is := p.procedural(); is {
			return statements
		}
	}
	switch key := p.key(0); {
	case p.accept("create"), p.sees("replace", "table") && p.accept("replace"):
		return p.create()
	case p.accept("alter"):
		return p.alter()
	case p.accept("drop"):
		return p.drop()
	case p.accept("truncate"):
		return p.truncate()
	case p.accept("use"):
		return p.use()
	case p.accept("set"):
		return p.set()
	case p.accept("explain"):
		p.passOptionsUntil("select", "with", "insert", "update", "delete", "merge", "create", "replace")
		return p.statement()
	case p.accept("call"):
		return p.callStatement()
	case key == "copy", key == "unload", key == "export", key == "load", key == "cache":
		return p.transfer()
	case p.accept("refresh", "materialized", "view"):
		refresh := model.Emptying(p.tableName())
		p.ignoreRest()
		return []model.Statement{refresh}
	case quiet[key], key == "begin", key == "end":
		p.ignoreRest()
		return nil
	}
	return p.dataStatement()
}

// dataStatement reads a query or a write, and the CTEs before it.
func (p *parser) dataStatement() []model.Statement {
	ctes, recursive := p.with()
	length := p.at
	var statements []model.Statement
	switch {
	case p.sees("insert") && (p.is(1, "all", "first", "when") && !p.is(2, "(", ".") || p.is(1, "when") || p.sees("insert", "overwrite") && p.is(2, "all", "first")):
		p.skip(1)
		p.accept("overwrite")
		statements = p.insertMany()
	case p.acceptAny("insert", "replace"):
		statements = model.Running(p.insert(nil))
	case p.accept("update"):
		statements = model.Running(p.update())
	case p.accept("delete"):
		statements = model.Running(p.delete())
	case p.accept("merge"):
		statements = model.Running(p.merge())
	case p.accept("from"):
		if from := p.from(); p.sees("insert") {
			statements = p.insertsFrom(from)
		} else if p.sees("select") {
			statements = model.Running(p.rest(p.selection(from)))
		} else {
			statements = model.Running(p.rest(p.around(from)))
		}
	default:
		statements = model.Running(p.rest(p.simpleQuery()))
		p.viewOptions()
	}
	p.chargeRepeats(length, len(statements)-1)
	for i := range statements {
		statements[i].Query = p.under(ctes, recursive, statements[i].Query)
	}
	if p.into != nil && p.err == nil {
		return p.selectInto(statements[0].Query)
	}
	return statements
}

// selectInto fills variables, or else makes a table.
func (p *parser) selectInto(q *model.Query) []model.Statement {
	inner := newParser(p.Session, p.into)
	var statements []model.Statement
	if inner.sees(":") || p.variables[inner.key(0)] {
		var names []string
		inner.list(func() {
			inner.accept(":")
			names = append(names, inner.name())
		})
		statements = p.assign(names, q)
	} else {
		temporary := inner.acceptAny("temp", "temporary")
		inner.accept("table")
		statements = []model.Statement{p.creating(inner.tableName(), temporary)}
		statements[0].Query = q
	}
	if inner.err != nil || !inner.done() {
		p.fail()
	}
	return statements
}

// ignoreRest passes over what moves no data. It fails if a statement that does may be in there.
func (p *parser) ignoreRest() {
	grants := slices.Contains([]string{"grant", "revoke", "deny", "show", "describe", "desc"}, p.keyAt(0))
	for ; !p.done() && !grants; p.skip(1) {
		if p.is(0, "select", "insert", "update", "delete", "merge") && !p.is(-1, "on", ".") {
			p.fail()
			return
		}
	}
	p.at = len(p.tokens)
}

func (p *parser) passOptionsUntil(keys ...string) {
	for !p.done() && !p.is(0, keys...) && !p.startsQuery(p.at) {
		p.pass()
	}
}

// passOptions goes to the query that follows them.
func (p *parser) passOptions() {
	for !p.done() && (!p.startsQuery(p.at) || p.sees("with") && !p.seesCTE()) {
		p.pass()
	}
}

// seesCTE tells WITH name AS ( from an option.
func (p *parser) seesCTE() bool {
	as := p.at + 2
	if p.keyAt(as) == "(" {
		as = p.after(as)
	}
	return p.is(1, "recursive") || p.keyAt(as) == "as" && p.keyAt(as+1) == "(" && p.startsQuery(as+2) && !p.is(1, "tag", "serdeproperties")
}

func (p *parser) callStatement() []model.Statement {
	procedure := model.Invocation{Name: p.tableName(), Count: model.AnyCount}
	var arguments model.Expr
	if p.sees("(") {
		given := p.arguments("call")
		arguments, procedure.Count, procedure.Named = p.ofVariables(given.terms()), len(given.list), given.named
	}
	p.ignoreRest()
	return model.Calling(procedure, arguments)
}

func (p *parser) truncate() []model.Statement {
	p.accept("materialized")
	if p.is(0, "table", "view") && !p.is(1, "(") {
		p.skip(1)
	}
	p.accept("if", "exists")
	var statements []model.Statement
	p.list(func() { statements = append(statements, model.Emptying(p.tableName())) })
	p.ignoreRest()
	return statements
}

func (p *parser) use() []model.Statement {
	if p.is(0, "role", "warehouse", "secondary") && p.token(1).IsName() {
		p.ignoreRest()
		return nil
	}
	database := p.dialect.UseSetsDatabase
	if p.is(0, "catalog", "database", "schema", "namespace") && p.token(1).Kind != lex.End && !p.is(1, ".") {
		database = p.sees("catalog") || p.sees("database") && database
		p.skip(1)
	}
	var name model.Name
	if p.token(0).Kind == lex.String {
		name = model.Name{p.next().Value(p.dialect)}
	} else {
		name = p.tableName()
	}
	switch {
	case len(name) > 2:
		p.fail()
	case len(name) == 1 && database:
		name = append(name, "")
	case len(name) == 1:
		name = model.Name{"", name[0]}
	}
	return []model.Statement{{Kind: model.Use, To: name}}
}

// searchPath reads the schemas in which bare names are looked for.
func (p *parser) searchPath() []model.Statement {
	use := model.Statement{Kind: model.Use}
	p.acceptAny("to", "=")
	p.list(func() {
		token := p.next()
		name := p.spell(token)
		if token.Kind == lex.String {
			name = token.Value(p.dialect)
		}
		if strings.ContainsAny(name, ", ?") {
			p.fail()
		} else if !strings.HasPrefix(name, "$") && !token.Is("default") {
			use.Path = append(use.Path, name)
		}
	})
	return []model.Statement{use}
}
