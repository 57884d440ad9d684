package standard

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard/query"
	"github.com/schemagate/schemagate/sources/lex"
)

// transfer reads a statement that moves rows between tables and files, or into memory.
func (p *reader) transfer() []model.Statement {
	switch {
	case p.Accept("copy"):
		return p.copy()
	case p.Accept("unload", "("):
		var statements []model.Statement
		if p.Token(0).Kind == lex.String {
			statements = p.inString(p.Next().Value(p.Dialect))
		} else {
			statements = model.Running(p.Query())
		}
		p.Expect(")")
		p.ignoreRest()
		return statements
	case p.Accept("export", "data"):
		p.PassUntil("as")
		p.Expect("as")
		return model.Running(p.Query())
	case p.Accept("load", "data"):
		p.PassUntil("into", "overwrite")
		for p.AcceptAny("into", "overwrite", "temp", "temporary", "table") {
		}
		load := model.Loading(p.TableName(), nil)
		p.ignoreRest()
		return model.Running(load)
	case p.Accept("cache"):
		if p.Accept("lazy"); !p.Accept("table") {
			return p.statement()
		}
		cached := p.creating(p.TableName(), true)
		if p.passOptions(); p.Done() {
			return nil
		}
		cached.Query = p.Query()
		return []model.Statement{cached}
	}
	p.Fail()
	return nil
}

func (p *reader) copy() []model.Statement {
	defer func(gap string) { p.Gap = gap }(p.Gap) // Files are all that it is expected to have.
	p.Accept("into")
	var q *model.Query
	switch {
	case p.Sees("@"), p.Token(0).Kind == lex.String:
		p.Files()
		if p.Expect("from"); p.Sees("(") {
			q = p.SimpleQuery()
		} else {
			q = query.EverythingIn(p.TableName())
		}
		if p.Accept("partition", "by") {
			q = p.Around([]model.Source{{Query: q}})
			q.Shape = p.Expr()
		}
	case p.Sees("("):
		q = p.SimpleQuery()
	default:
		q = p.load(p.TableName())
	}
	p.ignoreRest()
	return model.Running(q)
}

func (p *reader) load(table model.Name) *model.Query {
	var columns []string
	if p.Sees("(") {
		columns = p.Names()
	}
	if p.Accept("to") {
		if columns == nil {
			return query.EverythingIn(table)
		}
		return p.Around([]model.Source{{Table: table}}, model.Map(columns, query.ColumnItem)...)
	}
	q := model.Loading(table, columns)
	if p.PassUntil("from"); p.Accept("from") && p.Sees("(") {
		q.Writes[0].Rows = p.SimpleQuery()
	}
	return q
}
