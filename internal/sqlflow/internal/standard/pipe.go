package standard

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// pipe reads one operator of the pipe syntax, which works on all of the query before it.
func (p *parser) pipe(input *model.Query) *model.Query {
	p.piped = true
	if p.seesSetOperation() {
		return p.setOperation(input)
	}
	q := input
	// The tables' names stay in sight for as long as the query selects all their columns.
	if q.With != nil || q.Branches != nil || len(q.Items) != 1 || !isPlainStar(q.Items[0]) || q.Windows != nil {
		q = p.around([]model.Source{{Query: input}})
	} else if q.Shape != nil && (p.is(0, "select", "aggregate", "set", "drop", "rename") || p.seesJoin()) && len(q.From) == 1 {
		q = p.around([]model.Source{{Query: input, Alias: cmp.Or(q.From[0].Alias, q.From[0].Table.Last())}})
	}
	switch {
	case p.seesJoin():
		q.From = p.joins(q.From)
	case p.seesReshaping():
		q = p.around([]model.Source{p.suffixes(model.Source{Query: p.reshaped([]model.Source{{Query: q}})})})
	case p.accept("select"):
		q.Items = nil
		p.quantifiers(q)
		p.selectList(q)
	case p.acceptAny("extend", "window"):
		added := &model.Query{}
		p.selectList(added)
		q.From = append(q.From, model.Source{Query: added, Lateral: true})
	case p.accept("aggregate"):
		p.aggregate(q)
	case p.accept("as"):
		q = p.around([]model.Source{{Query: q, Alias: p.name()}})
	case p.accept("where"):
		q.Shape = append(q.Shape, p.expr()...)
	case p.accept("distinct"), p.sample(), p.ordering(q):
	default:
		q = p.pipeColumns(q)
	}
	return q
}

func isPlainStar(item model.Item) bool {
	return item.Star && !item.Many && item.Of == nil && item.Expr == nil && item.Replace == nil && item.Renames == nil
}

// pipeColumns reads SET, DROP or RENAME.
func (p *parser) pipeColumns(q *model.Query) *model.Query {
	switch star := &q.Items[0]; {
	case p.accept("set"):
		p.list(func() {
			name := p.name()
			p.expect("=")
			star.Replace = append(star.Replace, model.Item{Name: name, Expr: p.expr()})
		})
	case p.accept("drop"):
		p.list(func() { star.Expr = append(star.Expr, model.Term{Column: p.dotted()}) })
	case p.accept("rename"):
		p.list(func() { star.Renames = append(star.Renames, p.renaming()) })
	default:
		p.fail()
	}
	source := model.Source{Query: q}
	if len(q.From) == 1 {
		source.Alias = cmp.Or(q.From[0].Alias, q.From[0].Table.Last())
	}
	return p.around([]model.Source{source})
}

// aggregate has the keys, and then the aggregates.
func (p *parser) aggregate(q *model.Query) {
	entries := func() (items []model.Item) {
		for more := !p.sees("group"); more; more = p.accept(",") && !p.endsSelectList() {
			if items = p.items(items, model.InputOnly); p.is(-1, "asc", "desc") && !p.is(-2, "as") {
				last := &items[len(items)-1] // The direction was taken for an alias.
				if last.Name = ""; len(last.Expr) == 1 {
					last.Name = last.Expr[0].Column.Last()
				}
			}
			p.acceptAny("asc", "desc")
		}
		return items
	}
	aggregates := entries()
	q.Items = nil
	if p.accept("group", "by") || p.accept("group", "and", "order", "by") {
		q.Items = entries()
		q.Shape = append(q.Shape, p.keysFor(q, nil)...)
	}
	q.Items = append(q.Items, aggregates...)
}
