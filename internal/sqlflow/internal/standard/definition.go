package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard/query"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// tableKinds may stand before TABLE or VIEW.
var tableKinds = lex.NewSet(`or replace alter refresh global local private temp temporary volatile transient external dynamic iceberg hybrid event
	secure recursive materialized streaming live snapshot virtual unlogged foreign force no noforce editionable noneditionable editioning
	transactional managed`)

// kind reads the words up to and including TABLE or VIEW. It is empty, and stops at it, for any other kind of object.
func (p *reader) kind() (kind string, temporary bool) {
	for ; tableKinds[p.Key(0)]; p.Skip(1) {
		temporary = temporary || p.Is(0, "temp", "temporary", "volatile")
	}
	if !p.Is(0, "table", "view", "stream") || p.Sees("table", "function") && p.Token(2).IsName() {
		return "", temporary
	}
	kind = p.Key(0)
	p.Skip(1)
	if !p.Accept("if", "not", "exists") {
		p.Accept("if", "exists")
	}
	return kind, temporary
}

func (p *reader) creating(table model.Name, temporary bool) model.Statement {
	if p.created == nil {
		p.created = map[string]bool{}
	}
	p.created[strings.ToLower(table.Last())] = true
	temporary = temporary || strings.IndexAny(table.Last(), p.Dialect.TemporarySigns) == 0 || len(table) == 2 && table[0] == p.Dialect.TemporarySchema
	return model.Statement{Kind: model.Create, Table: table, Temporary: temporary}
}

func (p *reader) create() []model.Statement {
	kind, temporary := p.kind()
	switch {
	case kind != "":
	case p.Tokens.DefinesRoutine():
		p.At = len(p.Tokens)
		return nil
	case p.Is(0, "task", "pipe", "flow"):
		p.PassUntil("as")
		if p.Expect("as"); p.Accept("auto", "cdc", "into") {
			return p.applyChanges()
		}
		return p.statement()
	case p.Sees("model") && p.Dialect.ValueTables: // It is no table, and reads those that it is trained on.
		if p.passOptions(); p.Done() {
			return nil
		}
		return model.Running(p.Query())
	default:
		p.ignoreRest()
		return nil
	}
	s := p.creating(p.TableName(), temporary)
	if p.Sees("(") && !p.StartsQuery(p.At) {
		p.Enclosed(func() { p.tableElement(&s) })
	}
	for !p.Done() && s.Query == nil {
		p.tableOption(&s, kind)
	}
	switch {
	case s.Query != nil, kind == "table":
	case p.Dialect.FilesInFrom && p.Tokens.Find("using") < len(p.Tokens): // a view over files, or over JDBC
		s.Query, s.Reason = p.Around([]model.Source{{Calls: []model.Call{{}}}}), "it reads a source whose columns are not followed"
	default:
		p.Fail()
	}
	p.viewOptions()
	return []model.Statement{s}
}

// tableOption reads one part of what follows a new table's name.
func (p *reader) tableOption(s *model.Statement, kind string) {
	switch {
	case p.Sees("as") && !p.Is(-1, "stored", "defined"):
		p.Skip(1)
		s.Query = p.Query()
	case p.StartsQuery(p.At) && !p.Is(0, "from", "values") && (!p.Sees("with") || p.seesCTE()) && !p.Is(-1, "template"):
		s.Query = p.Query()
	case p.Sees("(") && s.Columns == nil && p.Is(-1, "grants"):
		p.Enclosed(func() { p.tableElement(s) })
	case p.Accept("partitioned", "by", "("):
		for more := true; more; more = p.Accept(",") {
			if p.Token(1).IsName() { // With a type, it is a column of its own.
				s.Columns = append(s.Columns, p.Name())
			}
			p.PassEntry()
		}
		p.Expect(")")
	case p.Accept("like"):
		s.Like = append(s.Like, p.TableName())
	case p.Accept("clone"), p.Sees("copy") && !p.Is(1, "grants", "tags") && p.Accept("copy"), kind == "stream" && p.Accept("on"):
		if kind == "stream" {
			p.kind()
		}
		s.Query = query.EverythingIn(p.TableName())
		p.ignoreRest()
	default:
		p.Pass()
	}
}

func (p *reader) tableElement(s *model.Statement) {
	switch {
	case p.Accept("like"):
		s.Like = append(s.Like, p.TableName())
	case p.Sees("constraint"), p.Is(0, "primary", "foreign") && p.Is(1, "key"), p.Is(0, "unique", "check") && p.Is(1, "("), p.Sees("period", "for"):
	default:
		s.Columns = append(s.Columns, p.Name())
	}
	p.PassEntry()
}

// viewOptions goes over what may follow the query of a view or a table.
func (p *reader) viewOptions() {
	if p.Sees("with") && p.Is(1, "no", "data", "read", "check", "cascaded", "local") {
		p.ignoreRest()
	}
}

func (p *reader) drop() (statements []model.Statement) {
	if kind, _ := p.kind(); kind != "" {
		p.List(func() { statements = append(statements, model.Statement{Kind: model.Drop, Table: p.TableName()}) })
	}
	p.ignoreRest()
	return statements
}

func (p *reader) alter() (statements []model.Statement) {
	if p.Accept("session", "set", "current_schema") {
		return p.searchPath()
	}
	kind, _ := p.kind()
	if kind == "" {
		p.ignoreRest()
		return nil
	}
	switch table := p.TableName(); {
	case p.Accept("rename", "to"):
		statements = []model.Statement{{Kind: model.Rename, Table: table, To: p.TableName()}}
	case p.Accept("swap", "with"):
		statements = p.swap(table, p.TableName())
	case p.Accept("append", "from"):
		statements = model.Running(moving(p.TableName(), table))
	case p.Accept("exchange"):
		statements = p.exchange(table)
	case p.Accept("as"):
		statements = []model.Statement{p.creating(table, false)}
		statements[0].Query = p.Query()
	}
	p.ignoreRest()
	return statements
}

// swap exchanges two tables' names. Unless the script made one of them, each gets the other's rows.
func (p *reader) swap(a, b model.Name) []model.Statement {
	if !p.created[strings.ToLower(a.Last())] && !p.created[strings.ToLower(b.Last())] {
		return slices.Concat(model.Running(moving(a, b)), model.Running(moving(b, a)))
	}
	between := model.Name{unnamedSource}
	return []model.Statement{{Kind: model.Rename, Table: a, To: between}, {Kind: model.Rename, Table: b, To: a}, {Kind: model.Rename, Table: between, To: b}}
}

// exchange reads what follows EXCHANGE. Hive moves the other table's partition in, and Oracle also moves its own out.
func (p *reader) exchange(table model.Name) []model.Statement {
	p.PassUntil("with")
	p.Expect("with", "table")
	other := p.TableName()
	if p.Dialect.Family != syntax.PLSQL {
		return model.Running(moving(other, table))
	}
	in, out := moving(other, table), moving(table, other)
	in.Writes[0].ByName, out.Writes[0].ByName = false, false
	return slices.Concat(model.Running(in), model.Running(out))
}

func moving(from, to model.Name) *model.Query {
	return &model.Query{From: []model.Source{{Table: to, Target: true}}, Writes: []model.Write{{Rows: query.EverythingIn(from), ByName: true}}}
}
