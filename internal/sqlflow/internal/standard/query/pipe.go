package query

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// pipe reads one operator of the pipe syntax, which works on all of the query before it.
func (p *Parser) pipe(input *model.Query) *model.Query {
	p.piped = true
	if p.seesSetOperation() {
		return p.setOperation(input)
	}
	q := input
	// The tables' names stay in sight for as long as the query selects all their columns.
	if q.With != nil || q.Branches != nil || len(q.Items) != 1 || !isPlainStar(q.Items[0]) || q.Windows != nil {
		q = p.Around([]model.Source{{Query: input}})
	} else if q.Shape != nil && (p.Is(0, "select", "aggregate", "set", "drop", "rename") || p.seesJoin()) && len(q.From) == 1 {
		q = p.Around([]model.Source{{Query: input, Alias: cmp.Or(q.From[0].Alias, q.From[0].Table.Last())}})
	}
	switch {
	case p.seesJoin():
		q.From = p.joins(q.From)
	case p.seesReshaping():
		q = p.Around([]model.Source{p.suffixes(model.Source{Query: p.reshaped([]model.Source{{Query: q}})})})
	case p.Accept("select"):
		q.Items = nil
		p.quantifiers(q)
		p.SelectList(q)
	case p.AcceptAny("extend", "window"):
		added := &model.Query{}
		p.SelectList(added)
		q.From = append(q.From, model.Source{Query: added, Lateral: true})
	case p.Accept("aggregate"):
		p.aggregate(q)
	case p.Accept("as"):
		q = p.Around([]model.Source{{Query: q, Alias: p.Name()}})
	case p.Accept("where"):
		q.Shape = append(q.Shape, p.Expr()...)
	case p.Accept("distinct"), p.sample(), p.Ordering(q):
	default:
		q = p.pipeColumns(q)
	}
	return q
}

func isPlainStar(item model.Item) bool {
	return item.Star && !item.Many && item.Of == nil && item.Expr == nil && item.Replace == nil && item.Renames == nil
}

// pipeColumns reads SET, DROP or RENAME.
func (p *Parser) pipeColumns(q *model.Query) *model.Query {
	switch star := &q.Items[0]; {
	case p.Accept("set"):
		p.List(func() {
			name := p.Name()
			p.Expect("=")
			star.Replace = append(star.Replace, model.Item{Name: name, Expr: p.Expr()})
		})
	case p.Accept("drop"):
		p.List(func() { star.Expr = append(star.Expr, model.Term{Column: p.Dotted()}) })
	case p.Accept("rename"):
		p.List(func() { star.Renames = append(star.Renames, p.renaming()) })
	default:
		p.Fail()
	}
	source := model.Source{Query: q}
	if len(q.From) == 1 {
		source.Alias = cmp.Or(q.From[0].Alias, q.From[0].Table.Last())
	}
	return p.Around([]model.Source{source})
}

// aggregate has the keys, and then the aggregates.
func (p *Parser) aggregate(q *model.Query) {
	entries := func() (items []model.Item) {
		for more := !p.Sees("group"); more; more = p.Accept(",") && !p.endsSelectList() {
			if items = p.items(items, model.InputOnly); p.Is(-1, "asc", "desc") && !p.Is(-2, "as") {
				last := &items[len(items)-1] // The direction was taken for an alias.
				if last.Name = ""; len(last.Expr) == 1 {
					last.Name = last.Expr[0].Column.Last()
				}
			}
			p.AcceptAny("asc", "desc")
		}
		return items
	}
	aggregates := entries()
	q.Items = nil
	if p.Accept("group", "by") || p.Accept("group", "and", "order", "by") {
		q.Items = entries()
		q.Shape = append(q.Shape, p.keysFor(q, nil)...)
	}
	q.Items = append(q.Items, aggregates...)
}
