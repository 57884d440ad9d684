package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard/query"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// quiet start the statements that move no data.
var quiet = lex.NewSet(`grant revoke deny comment analyze analyse optimize vacuum reindex msck repair refresh show describe desc commit rollback
	abort start savepoint release reset unset pragma attach detach put get list ls remove rm uncache clear add lock unlock undrop restore
	reorg fsck convert checkpoint deallocate close cancel install`)

func (p *reader) statement() []model.Statement {
	defer p.Ascend()
	if !p.Descend() {
		return nil
	}
	if p.Dialect.Family == syntax.Standard {
		if statements, is := p.procedural(); is {
			return statements
		}
	}
	switch key := p.Key(0); {
	case p.Accept("create"), p.Sees("replace", "table") && p.Accept("replace"):
		return p.create()
	case p.Accept("alter"):
		return p.alter()
	case p.Accept("drop"):
		return p.drop()
	case p.Accept("truncate"):
		return p.truncate()
	case p.Accept("use"):
		return p.use()
	case p.Accept("set"):
		return p.set()
	case p.Accept("explain"):
		p.passOptionsUntil("select", "with", "insert", "update", "delete", "merge", "create", "replace")
		return p.statement()
	case p.Accept("apply", "changes", "into"):
		return p.applyChanges()
	case p.Sees("prepare") && p.Is(2, "from", "as"): // It counts where it is prepared.
		p.Skip(3)
		return p.statement()
	case p.Accept("call"):
		return p.callStatement()
	case key == "copy", key == "unload", key == "export", key == "load", key == "cache":
		return p.transfer()
	case p.Accept("refresh", "materialized", "view"):
		refresh := model.Emptying(p.TableName())
		p.ignoreRest()
		return []model.Statement{refresh}
	case p.Accept("vacuum", "delete"), quiet[key], key == "begin", key == "end":
		p.ignoreRest()
		return nil
	}
	return p.dataStatement()
}

// dataStatement reads a query or a write, and the CTEs before it.
func (p *reader) dataStatement() []model.Statement {
	ctes, recursive := p.With()
	length := p.At
	var statements []model.Statement
	switch {
	case p.Sees("insert") && (p.Is(1, "all", "first", "when") && !p.Is(2, "(", ".") || p.Is(1, "when") || p.Sees("insert", "overwrite") && p.Is(2, "all", "first")):
		p.Skip(1)
		p.Accept("overwrite")
		statements = p.insertMany()
	case p.AcceptAny("insert", "replace"):
		statements = model.Running(p.insert(nil))
	case p.Accept("update"):
		statements = model.Running(p.update())
	case p.Accept("delete"):
		statements = model.Running(p.delete())
	case p.Accept("merge"):
		statements = model.Running(p.merge())
	case p.Accept("from"):
		if from := p.From(); p.Sees("insert") {
			statements = p.insertsFrom(from)
		} else if p.Sees("select") {
			statements = model.Running(p.Rest(p.Selection(from)))
		} else {
			statements = model.Running(p.Rest(p.Around(from)))
		}
	default:
		statements = model.Running(p.Rest(p.SimpleQuery()))
		p.viewOptions()
	}
	p.chargeRepeats(length, len(statements)-1)
	for i := range statements {
		statements[i].Query = p.Under(ctes, recursive, statements[i].Query)
	}
	if p.Into != nil && p.Err == nil {
		return p.selectInto(statements[0].Query)
	}
	return statements
}

// selectInto fills variables, or else makes a table.
func (p *reader) selectInto(q *model.Query) []model.Statement {
	inner := query.NewParser(&p.shared, p.Into)
	var statements []model.Statement
	if inner.Sees(":") || p.Variables[inner.Key(0)] {
		var names []string
		inner.List(func() {
			inner.Accept(":")
			names = append(names, inner.Name())
		})
		statements = p.assign(names, q)
	} else {
		temporary := inner.AcceptAny("temp", "temporary")
		inner.Accept("table")
		statements = []model.Statement{p.creating(inner.TableName(), temporary)}
		statements[0].Query = q
	}
	if inner.Err != nil || !inner.Done() {
		p.Fail()
	}
	return statements
}

// ignoreRest passes over what moves no data. It fails if a statement that does may be in there.
func (p *reader) ignoreRest() {
	namesCommands := slices.Contains([]string{"grant", "revoke", "deny", "show", "describe", "desc"}, p.KeyAt(0))
	for ; !p.Done() && !namesCommands; p.Skip(1) {
		if p.Is(0, "select", "insert", "update", "delete", "merge") && !p.Is(-1, "on", ".") {
			p.Fail()
			return
		}
	}
	p.At = len(p.Tokens)
}

func (p *reader) passOptionsUntil(keys ...string) {
	for !p.Done() && !p.Is(0, keys...) && !p.StartsQuery(p.At) {
		p.Pass()
	}
}

// passOptions goes to the query that follows them.
func (p *reader) passOptions() {
	for !p.Done() && (!p.StartsQuery(p.At) || p.Sees("with") && !p.seesCTE()) {
		p.Pass()
	}
}

// seesCTE tells WITH name AS ( from an option.
func (p *reader) seesCTE() bool {
	as := p.At + 2
	if p.KeyAt(as) == "(" {
		as = p.After(as)
	}
	return p.Is(1, "recursive") || p.KeyAt(as) == "as" && p.KeyAt(as+1) == "(" && p.StartsQuery(as+2) && !p.Is(1, "tag", "serdeproperties")
}

func (p *reader) callStatement() []model.Statement {
	procedure := model.Invocation{Name: p.TableName(), Count: model.AnyCount}
	var arguments model.Expr
	if p.Sees("(") {
		given := p.Arguments("call")
		arguments, procedure.Count, procedure.Named = p.OfVariables(given.Terms()), len(given.List), given.Named
	}
	p.ignoreRest()
	return model.Calling(procedure, arguments)
}

func (p *reader) truncate() []model.Statement {
	p.Accept("materialized")
	if p.Is(0, "table", "view") && !p.Is(1, "(") {
		p.Skip(1)
	}
	p.Accept("if", "exists")
	var statements []model.Statement
	p.List(func() { statements = append(statements, model.Emptying(p.TableName())) })
	p.ignoreRest()
	return statements
}

func (p *reader) use() []model.Statement {
	if p.Is(0, "role", "warehouse", "secondary") && p.Token(1).IsName() {
		p.ignoreRest()
		return nil
	}
	database := p.Dialect.UseSetsDatabase
	if p.Is(0, "catalog", "database", "schema", "namespace") && p.Token(1).Kind != lex.End && !p.Is(1, ".") {
		database = p.Sees("catalog") || p.Sees("database") && database
		p.Skip(1)
	}
	var name model.Name
	if p.Token(0).Kind == lex.String {
		name = model.Name{p.Next().Value(p.Dialect)}
	} else {
		name = p.TableName()
	}
	switch {
	case len(name) > 2:
		p.Fail()
	case len(name) == 1 && database:
		name = append(name, "")
	case len(name) == 1:
		name = model.Name{"", name[0]}
	}
	return []model.Statement{{Kind: model.Use, To: name}}
}

// searchPath reads the schemas in which bare names are looked for.
func (p *reader) searchPath() []model.Statement {
	use := model.Statement{Kind: model.Use}
	p.AcceptAny("to", "=")
	p.List(func() {
		token := p.Next()
		name := p.Spell(token)
		if token.Kind == lex.String {
			name = token.Value(p.Dialect)
		}
		if strings.ContainsAny(name, ", ?") {
			p.Fail()
		} else if !strings.HasPrefix(name, "$") && !token.Is("default") {
			use.Path = append(use.Path, name)
		}
	})
	return []model.Statement{use}
}
