package standard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard/query"
)

// The aliases of subqueries that the text gives none.
const (
	unnamedSource = "(source)"
	unnamedTarget = "(target)"
)

func (p *reader) merge() *model.Query {
	p.Accept("with", "schema", "evolution")
	p.Accept("into")
	target := p.target()
	p.Expect("using")
	source := p.Source()
	if source.Table == nil && source.Group == nil {
		source.Alias = cmp.Or(source.Alias, unnamedSource)
	}
	q := &model.Query{From: []model.Source{target, source}}
	p.Expect("on")
	q.Shape = p.Expr()
	if p.Accept("remove", "duplicates") {
		q.Writes = []model.Write{{Rows: &model.Query{Items: []model.Item{{Star: true, Of: sourceName(q)}}}}, {Action: model.Update}}
	}
	for p.Accept("when") {
		p.Accept("not")
		p.Expect("matched")
		if p.Accept("by") {
			p.Skip(1)
		}
		var condition model.Expr
		if p.Accept("and") {
			condition = p.Expr()
		}
		p.Expect("then")
		p.mergeAction(q, condition)
	}
	if q.Writes == nil {
		p.Fail()
	}
	return p.returning(q)
}

func (p *reader) mergeAction(q *model.Query, condition model.Expr) {
	switch {
	case p.Accept("insert"):
		write := model.Write{Rows: p.wholeSource(q)}
		if write.ByName = write.Rows != nil; !write.ByName {
			write = p.mergeInsert(q)
		}
		write.Rows.Shape = condition
		p.filter(write.Rows)
		q.Writes = append(q.Writes, write)
		return
	case p.Accept("update"):
		p.Accept("set")
		if rows := p.wholeSource(q); rows != nil {
			q.Writes = append(q.Writes, model.Write{Action: model.Update, Rows: rows, ByName: true})
		} else {
			q.Writes = append(q.Writes, p.assignments(q.From[0])...)
		}
		if p.filter(q); p.Accept("delete") {
			q.Writes = append(q.Writes, model.Write{Action: model.Delete})
			p.filter(q)
		}
	case p.Accept("do", "nothing"):
	case p.Accept("delete"):
		q.Writes = append(q.Writes, model.Write{Action: model.Delete})
	default:
		p.Fail()
	}
	q.Shape = append(q.Shape, condition...)
}

// wholeSource reads * or ALL BY NAME. It is nil where neither comes next.
func (p *reader) wholeSource(q *model.Query) *model.Query {
	star := model.Item{Star: true}
	if p.Sees("*") {
		star = p.Star()
	} else if !p.Accept("all", "by", "name") {
		return nil
	}
	star.Of = sourceName(q)
	return &model.Query{Items: []model.Item{star}}
}

func sourceName(merge *model.Query) model.Name {
	if source := merge.From[1]; source.Alias == "" {
		return source.Table
	}
	return model.Name{merge.From[1].Alias}
}

func (p *reader) mergeInsert(q *model.Query) (write model.Write) {
	if p.Sees("(") {
		write.Columns = p.targetColumns(q.From[0])
	}
	if p.Sees("values") {
		write.Rows, write.Defaults = p.Rows()
	} else {
		p.Expect("row")
		write.Rows = &model.Query{Items: []model.Item{{Star: true, Of: sourceName(q)}}}
	}
	return write
}

// insertMany reads INSERT ALL or INSERT FIRST, as one statement for each table.
func (p *reader) insertMany() (statements []model.Statement) {
	first := p.Sees("first")
	p.AcceptAny("all", "first")
	// earlier are the conditions that a row must have failed.
	var condition, earlier model.Expr
	var rows []*model.Query
	for p.Is(0, "when", "else", "into") {
		if p.Accept("else") {
			condition = earlier
		} else if p.Accept("when") {
			condition = p.Expr()
			if earlier = append(slices.Clip(earlier), condition...); first {
				condition = earlier
			}
			p.Expect("then")
		}
		p.Expect("into")
		q := &model.Query{From: []model.Source{p.target()}}
		write := model.Write{Rows: &model.Query{Items: []model.Item{{Star: true}}}}
		if p.Sees("(") && !p.StartsQuery(p.At+1) {
			write.Columns = p.targetColumns(q.From[0])
		}
		if p.Sees("values") {
			write.Rows, _ = p.Rows()
		}
		write.Rows.Shape, q.Writes = p.CopyOf(condition), []model.Write{write}
		rows, statements = append(rows, write.Rows), append(statements, model.Statement{Query: q})
	}
	start := p.At
	source := p.Query()
	if p.chargeRepeats(p.At-start, len(rows)); rows == nil {
		p.Fail()
	}
	for _, each := range rows {
		each.From = []model.Source{{Query: source}}
	}
	return statements
}

// chargeRepeats is for a part that several statements share, and that is stored with each.
func (p *reader) chargeRepeats(tokens, times int) {
	if !p.Budget.Afford(tokens * times) {
		p.Fail()
	}
}

// insertsFrom reads Hive's FROM … INSERT … INSERT …, from the first INSERT.
func (p *reader) insertsFrom(from []model.Source) (statements []model.Statement) {
	length := p.At
	for p.Accept("insert") {
		statements = append(statements, model.Statement{Query: p.insert(from)})
		p.chargeRepeats(length, 1)
	}
	return statements
}

// applyChanges reads what follows APPLY CHANGES INTO, which merges a feed of changes into a table by name.
func (p *reader) applyChanges() []model.Statement {
	target := model.Source{Table: p.TableName(), Target: true}
	p.Expect("from")
	rows := p.Around([]model.Source{p.Source()})
	column := func() { rows.Shape = append(rows.Shape, model.Term{Column: p.Dotted()}) }
	if p.Accept("keys"); p.Sees("(") { // Source may have taken KEYS (…) for an alias.
		p.Enclosed(column)
	} else if source := &rows.From[0]; strings.EqualFold(source.Alias, "keys") {
		rows.Shape = model.Map(source.Columns, func(name string) model.Term { return model.Term{Column: model.Name{name}} })
		source.Alias, source.Columns = "", nil
	}
	for !p.Done() {
		switch {
		case p.Accept("when"), p.Accept("where"), p.Accept("sequence", "by"):
			rows.Shape = append(rows.Shape, p.Expr()...)
		case p.Accept("columns"):
			rows.Items = nil
			p.List(func() {
				if p.Sees("*") {
					rows.Items = append(rows.Items, p.Star())
				} else {
					rows.Items = append(rows.Items, query.ColumnItem(p.Name()))
				}
			})
		default:
			p.Pass()
		}
	}
	return model.Running(&model.Query{From: []model.Source{target}, Writes: []model.Write{{Rows: rows, ByName: true}}})
}
