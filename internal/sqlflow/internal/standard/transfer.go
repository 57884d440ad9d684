package standard

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// transfer reads a statement that moves rows between tables and files, or into memory.
func (p *parser) transfer() []model.Statement {
	switch {
	case p.accept("copy"):
		return p.copy()
	case p.accept("unload", "("):
		var statements []model.Statement
		if p.token(0).Kind == lex.String {
			statements = p.inString()
		} else {
			statements = model.Running(p.query())
		}
		p.expect(")")
		p.ignoreRest()
		return statements
	case p.accept("export", "data"):
		p.passUntil("as")
		p.expect("as")
		return model.Running(p.query())
	case p.accept("load", "data"):
		p.passUntil("into", "overwrite")
		for p.acceptAny("into", "overwrite", "temp", "temporary", "table") {
		}
		load := model.Loading(p.tableName(), nil)
		p.ignoreRest()
		return model.Running(load)
	case p.accept("cache"):
		if p.accept("lazy"); !p.accept("table") {
			return p.statement()
		}
		cached := p.creating(p.tableName(), true)
		if p.passOptions(); p.done() {
			return nil
		}
		cached.Query = p.query()
		return []model.Statement{cached}
	}
	p.fail()
	return nil
}

func (p *parser) copy() []model.Statement {
	defer func(gap string) { p.gap = gap }(p.gap) // Files are all that it is expected to have.
	p.accept("into")
	var q *model.Query
	switch {
	case p.sees("@"), p.token(0).Kind == lex.String:
		p.files()
		if p.expect("from"); p.sees("(") {
			q = p.simpleQuery()
		} else {
			q = everythingIn(p.tableName())
		}
		if p.accept("partition", "by") {
			q = p.around([]model.Source{{Query: q}})
			q.Shape = p.expr()
		}
	case p.sees("("):
		q = p.simpleQuery()
	default:
		q = p.load(p.tableName())
	}
	p.ignoreRest()
	return model.Running(q)
}

func (p *parser) load(table model.Name) *model.Query {
	var columns []string
	if p.sees("(") {
		columns = p.names()
	}
	if p.accept("to") {
		if columns == nil {
			return everythingIn(table)
		}
		return p.around([]model.Source{{Table: table}}, model.Map(columns, columnItem)...)
	}
	q := model.Loading(table, columns)
	if p.passUntil("from"); p.accept("from") && p.sees("(") {
		q.Writes[0].Rows = p.simpleQuery()
	}
	return q
}
