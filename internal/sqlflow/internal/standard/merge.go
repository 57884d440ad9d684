package standard

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// The aliases of subqueries that the text gives none.
const (
	unnamedSource = "(source)"
	unnamedTarget = "(target)"
)

func (p *parser) merge() *model.Query {
	p.accept("with", "schema", "evolution")
	p.accept("into")
	target := p.target()
	p.expect("using")
	source := p.source()
	if source.Table == nil && source.Group == nil {
		source.Alias = cmp.Or(source.Alias, unnamedSource)
	}
	q := &model.Query{From: []model.Source{target, source}}
	p.expect("on")
	q.Shape = p.expr()
	if p.accept("remove", "duplicates") {
		q.Writes = []model.Write{{Rows: &model.Query{Items: []model.Item{{Star: true, Of: sourceName(q)}}}}, {Action: model.Update}}
	}
	for p.accept("when") {
		p.accept("not")
		p.expect("matched")
		if p.accept("by") {
			p.skip(1)
		}
		var condition model.Expr
		if p.accept("and") {
			condition = p.expr()
		}
		p.expect("then")
		p.mergeAction(q, condition)
	}
	if q.Writes == nil {
		p.fail()
	}
	return p.returning(q)
}

func (p *parser) mergeAction(q *model.Query, condition model.Expr) {
	switch {
	case p.accept("insert"):
		write := model.Write{Rows: p.wholeSource(q)}
		if write.ByName = write.Rows != nil; !write.ByName {
			write = p.mergeInsert(q)
		}
		write.Rows.Shape = condition
		p.filter(write.Rows)
		q.Writes = append(q.Writes, write)
		return
	case p.accept("update"):
		p.accept("set")
		if rows := p.wholeSource(q); rows != nil {
			q.Writes = append(q.Writes, model.Write{Action: model.Update, Rows: rows, ByName: true})
		} else {
			q.Writes = append(q.Writes, p.assignments(q.From[0])...)
		}
		if p.filter(q); p.accept("delete") {
			q.Writes = append(q.Writes, model.Write{Action: model.Delete})
			p.filter(q)
		}
	case p.accept("do", "nothing"):
	case p.accept("delete"):
		q.Writes = append(q.Writes, model.Write{Action: model.Delete})
	default:
		p.fail()
	}
	q.Shape = append(q.Shape, condition...)
}

// wholeSource reads * or ALL BY NAME. It is nil where neither comes next.
func (p *parser) wholeSource(q *model.Query) *model.Query {
	star := model.Item{Star: true}
	if p.sees("*") {
		star = p.star()
	} else if !p.accept("all", "by", "name") {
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

func (p *parser) mergeInsert(q *model.Query) (write model.Write) {
	if p.sees("(") {
		write.Columns = p.targetColumns(q.From[0])
	}
	if p.sees("values") {
		write.Rows, write.Defaults = p.rows()
	} else {
		p.expect("row")
		write.Rows = &model.Query{Items: []model.Item{{Star: true, Of: sourceName(q)}}}
	}
	return write
}

// insertMany reads INSERT ALL or INSERT FIRST, as one statement for each table.
func (p *parser) insertMany() (statements []model.Statement) {
	first := p.sees("first")
	p.acceptAny("all", "first")
	// earlier are the conditions that a row must have failed.
	var condition, earlier model.Expr
	var rows []*model.Query
	for p.is(0, "when", "else", "into") {
		if p.accept("else") {
			condition = earlier
		} else if p.accept("when") {
			condition = p.expr()
			if earlier = append(slices.Clip(earlier), condition...); first {
				condition = earlier
			}
			p.expect("then")
		}
		p.expect("into")
		q := &model.Query{From: []model.Source{p.target()}}
		write := model.Write{Rows: &model.Query{Items: []model.Item{{Star: true}}}}
		if p.sees("(") && !p.startsQuery(p.at+1) {
			write.Columns = p.targetColumns(q.From[0])
		}
		if p.sees("values") {
			write.Rows, _ = p.rows()
		}
		write.Rows.Shape, q.Writes = p.copyOf(condition), []model.Write{write}
		rows, statements = append(rows, write.Rows), append(statements, model.Statement{Query: q})
	}
	start := p.at
	source := p.query()
	if p.chargeRepeats(p.at-start, len(rows)); rows == nil {
		p.fail()
	}
	for _, each := range rows {
		each.From = []model.Source{{Query: source}}
	}
	return statements
}

// chargeRepeats is for a part that several statements share, and that is stored with each.
func (p *parser) chargeRepeats(tokens, times int) {
	if !p.budget.Afford(tokens * times) {
		p.fail()
	}
}

// insertsFrom reads Hive's FROM … INSERT … INSERT …, from the first INSERT.
func (p *parser) insertsFrom(from []model.Source) (statements []model.Statement) {
	length := p.at
	for p.accept("insert") {
		statements = append(statements, model.Statement{Query: p.insert(from)})
		p.chargeRepeats(length, 1)
	}
	return statements
}
