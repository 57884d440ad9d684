package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// tableKinds may stand before TABLE or VIEW.
var tableKinds = lex.NewSet(`or replace alter refresh global local private temp temporary volatile transient external dynamic iceberg hybrid event
	secure recursive materialized streaming live snapshot virtual unlogged foreign force no noforce editionable noneditionable editioning
	transactional managed`)

// kind reads the words up to and including TABLE or VIEW. It is empty, and stops at it, for any other kind of object.
func (p *parser) kind() (kind string, temporary bool) {
	for ; tableKinds[p.key(0)]; p.skip(1) {
		temporary = temporary || p.is(0, "temp", "temporary", "volatile")
	}
	if !p.is(0, "table", "view", "stream") || p.sees("table", "function") && p.token(2).IsName() {
		return "", temporary
	}
	kind = p.key(0)
	p.skip(1)
	if !p.accept("if", "not", "exists") {
		p.accept("if", "exists")
	}
	return kind, temporary
}

func (p *parser) creating(table model.Name, temporary bool) model.Statement {
	if p.created == nil {
		p.created = map[string]bool{}
	}
	p.created[strings.ToLower(table.Last())] = true
	temporary = temporary || strings.IndexAny(table.Last(), p.dialect.TemporarySigns) == 0 || len(table) == 2 && table[0] == p.dialect.TemporarySchema
	return model.Statement{Kind: model.Create, Table: table, Temporary: temporary}
}

func (p *parser) create() []model.Statement {
	kind, temporary := p.kind()
	switch {
	case kind != "":
	case p.tokens.DefinesRoutine():
		p.at = len(p.tokens)
		return nil
	case p.is(0, "task", "pipe"):
		p.passUntil("as")
		p.expect("as")
		return p.statement()
	default:
		p.ignoreRest()
		return nil
	}
	s := p.creating(p.tableName(), temporary)
	for !p.done() && s.Query == nil {
		p.tableOption(&s, kind)
	}
	if s.Query == nil && kind != "table" {
		p.fail()
	}
	p.viewOptions()
	return []model.Statement{s}
}

// tableOption reads one part of what follows a new table's name.
func (p *parser) tableOption(s *model.Statement, kind string) {
	switch {
	case p.sees("as") && !p.is(-1, "stored", "defined"):
		p.skip(1)
		s.Query = p.query()
	case p.startsQuery(p.at) && !p.is(0, "from", "values") && (!p.sees("with") || p.seesCTE()) && !p.is(-1, "template"):
		s.Query = p.query()
	case p.sees("(") && s.Columns == nil && (p.is(-1, "grants") || p.endsName(s.Table)):
		p.enclosed(func() { p.tableElement(s) })
	case p.accept("partitioned", "by", "("):
		for more := true; more; more = p.accept(",") {
			if p.token(1).IsName() { // With a type, it is a column of its own.
				s.Columns = append(s.Columns, p.name())
			}
			p.passEntry()
		}
		p.expect(")")
	case p.accept("like"):
		s.Like = append(s.Like, p.tableName())
	case p.accept("clone"), p.sees("copy") && !p.is(1, "grants", "tags") && p.accept("copy"), kind == "stream" && p.accept("on"):
		if kind == "stream" {
			p.kind()
		}
		s.Query = everythingIn(p.tableName())
		p.ignoreRest()
	default:
		p.pass()
	}
}

// endsName reports whether the token before this one is the last of a table's name.
func (p *parser) endsName(name model.Name) bool {
	before := p.token(-1)
	return before.Is(")") && p.is(-4, "identifier") || before.Kind != lex.Symbol && (p.is(-2, ".", "table", "view", "exists", "-") || strings.EqualFold(before.Text, name.Last()))
}

func (p *parser) tableElement(s *model.Statement) {
	switch {
	case p.accept("like"):
		s.Like = append(s.Like, p.tableName())
	case p.sees("constraint"), p.is(0, "primary", "foreign") && p.is(1, "key"), p.is(0, "unique", "check") && p.is(1, "("), p.sees("period", "for"):
	default:
		s.Columns = append(s.Columns, p.name())
	}
	p.passEntry()
}

// viewOptions goes over what may follow the query of a view or a table.
func (p *parser) viewOptions() {
	if p.sees("with") && p.is(1, "no", "data", "read", "check", "cascaded", "local") {
		p.ignoreRest()
	}
}

func (p *parser) drop() (statements []model.Statement) {
	if kind, _ := p.kind(); kind != "" {
		p.list(func() { statements = append(statements, model.Statement{Kind: model.Drop, Table: p.tableName()}) })
	}
	p.ignoreRest()
	return statements
}

func (p *parser) alter() (statements []model.Statement) {
	if p.accept("session", "set", "current_schema") {
		return p.searchPath()
	}
	kind, _ := p.kind()
	if kind == "" {
		p.ignoreRest()
		return nil
	}
	switch table := p.tableName(); {
	case p.accept("rename", "to"):
		statements = []model.Statement{{Kind: model.Rename, Table: table, To: p.tableName()}}
	case p.accept("swap", "with"):
		statements = p.swap(table, p.tableName())
	case p.accept("append", "from"):
		statements = model.Running(moving(p.tableName(), table))
	case p.accept("as"):
		statements = []model.Statement{p.creating(table, false)}
		statements[0].Query = p.query()
	}
	p.ignoreRest()
	return statements
}

// swap exchanges two tables' names. Unless the script made one of them, each gets the other's rows.
func (p *parser) swap(a, b model.Name) []model.Statement {
	if !p.created[strings.ToLower(a.Last())] && !p.created[strings.ToLower(b.Last())] {
		return slices.Concat(model.Running(moving(a, b)), model.Running(moving(b, a)))
	}
	between := model.Name{unnamedSource}
	return []model.Statement{{Kind: model.Rename, Table: a, To: between}, {Kind: model.Rename, Table: b, To: a}, {Kind: model.Rename, Table: between, To: b}}
}

func moving(from, to model.Name) *model.Query {
	return &model.Query{From: []model.Source{{Table: to, Target: true}}, Writes: []model.Write{{Rows: everythingIn(from), ByName: true}}}
}
