package query

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// Selection reads a SELECT, whose FROM may have come first.
func (p *Parser) Selection(from []model.Source) *model.Query {
	q := &model.Query{From: from}
	p.Expect("select")
	isValue := p.quantifiers(q)
	aggregates := p.SelectList(q)
	if isValue && len(q.Items) == 1 && !q.Items[0].Star { // Its fields are the columns.
		q.Items[0] = model.Item{Expr: q.Items[0].Expr, Many: true, Spreads: true}
	}
	if p.Accept("into") {
		start := p.At
		p.PassUntil("from")
		p.Into = p.Tokens[start:p.At]
	}
	if from == nil && p.Accept("from") {
		q.From = p.From()
	}
	if p.Dialect.AliasesInWhere {
		p.liftAliases(q, q.From)
	}
	for p.clause(q, aggregates) {
	}
	return q
}

// quantifiers reads what stands before the select list, and reports AS VALUE.
func (p *Parser) quantifiers(q *model.Query) (isValue bool) {
	switch {
	case p.Accept("distinct", "on"):
		p.Enclosed(func() { q.Shape = append(q.Shape, p.orderKey(q)...) })
	case p.Sees("distinct"), p.Is(0, "all", "unique") && (p.startsOperand(1) || p.Is(1, "*")) && !p.Is(1, "."):
		p.Skip(1)
	}
	if p.Sees("as") && p.Is(1, "struct", "value") {
		isValue = p.Is(1, "value")
		p.Skip(2)
	}
	if p.Sees("top") && (p.Token(1).Kind == lex.Number || p.Is(1, "(")) {
		p.Skip(1)
		p.Pass()
		p.Accept("distinct")
	}
	return isValue
}

// SelectList reports, for each entry, whether it has an aggregate in it.
func (p *Parser) SelectList(q *model.Query) (aggregates []bool) {
	lookup := model.InputOnly
	for more := true; more; more = p.Accept(",") && !p.endsSelectList() {
		p.aggregated = false
		before := len(q.Items)
		q.Items = p.items(q.Items, lookup)
		for _, item := range q.Items[before:] {
			aggregates = append(aggregates, p.aggregated)
			if p.Dialect.AliasesInSelect && (len(item.Expr) != 1 || item.Expr[0].Column.Last() != item.Name) {
				lookup = model.Reused
			}
		}
	}
	return aggregates
}

// endsSelectList is for the comma after a last entry.
func (p *Parser) endsSelectList() bool {
	return p.Done() || p.Is(0, "from", ")", "union", "|") || p.Is(0, "group", "order") && p.Is(1, "by")
}

// items appends what one entry of a select list gives.
func (p *Parser) items(items []model.Item, lookup model.Lookup) []model.Item {
	if p.seesStar() {
		return append(items, p.Star())
	}
	if p.seesScript() {
		return append(items, p.scripted()...)
	}
	if p.seesGenerator() {
		return append(items, p.generated()...)
	}
	item := model.Item{Expr: p.seeing(lookup)}
	item.Name = p.label
	if p.Accept(".", "*") {
		item.Name, item.Many, item.Spreads = "", true, true
		value := item.Expr
		item.Expr = nil
		p.starModifiers(&item)
		item.Except, item.Expr = model.Map(item.Expr, func(term model.Term) string { return term.Column.Last() }), value
	} else if alias := p.Alias(); alias != "" {
		item.Name = alias
	}
	return append(items, item)
}

func (p *Parser) seesStar() bool {
	ahead := 0
	for p.Token(ahead).IsName() && p.Is(ahead+1, ".") {
		ahead += 2
	}
	return p.Is(ahead, "*") && (ahead == 0 || !reserved[p.Key(0)])
}

// Star reads one with its qualifier and modifiers.
func (p *Parser) Star() model.Item {
	item := model.Item{Star: true}
	if !p.Accept("*") {
		item.Of = p.Dotted()
		p.Expect(".", "*")
	}
	p.starModifiers(&item)
	return item
}

func (p *Parser) starModifiers(item *model.Item) {
	for {
		switch {
		case p.Sees("exclude") && p.startsOperand(1), p.Sees("except", "(") && !p.StartsQuery(p.At+2):
			p.Skip(1)
			p.OneOrEnclosed(func() { item.Expr = append(item.Expr, model.Term{Column: p.Dotted()}) })
		case p.Sees("replace", "("):
			p.Skip(1)
			p.Enclosed(func() {
				value := p.Expr()
				p.Accept("as")
				item.Replace = append(item.Replace, model.Item{Expr: value, Name: p.Name()})
			})
		case p.Accept("rename"):
			p.OneOrEnclosed(func() { item.Renames = append(item.Renames, p.renaming()) })
		case p.Accept("ilike"):
			p.Skip(1)
			item.Many = true
		default:
			return
		}
	}
}

func (p *Parser) renaming() model.Renaming {
	from := p.Dotted().Last()
	p.Accept("as")
	return model.Renaming{From: from, To: p.Name()}
}

// liftAliases moves, from the conditions of joins to the query's own, the names that may be aliases.
func (p *Parser) liftAliases(q *model.Query, from []model.Source) {
	for i := range from {
		if len(from[i].On) == 0 || !p.Budget.Afford(len(from[i].On)*len(q.Items)/16) {
			continue
		}
		from[i].On = slices.DeleteFunc(from[i].On, func(term model.Term) bool {
			isAlias := len(term.Column) == 1 && slices.ContainsFunc(q.Items, func(item model.Item) bool {
				return item.Name == term.Column[0] && (len(item.Expr) != 1 || item.Expr[0].Column.Last() != item.Name)
			})
			if term.Lookup = model.InputFirst; isAlias {
				q.Shape = append(q.Shape, term)
			}
			return isAlias
		})
	}
}

// clause reads one of those after FROM, if one comes next.
func (p *Parser) clause(q *model.Query, aggregates []bool) bool {
	switch {
	case p.AcceptAny("where", "prewhere"):
		q.Shape = append(q.Shape, p.condition()...)
	case p.Accept("start", "with"):
		q.Shape = append(q.Shape, p.Expr()...)
	case p.Accept("connect", "by"):
		p.hierarchy(q)
	case p.Accept("group", "by", "all"):
		if p.startsOperand(0) && !p.endsList() {
			q.Shape = append(q.Shape, p.grouping(q)...)
		} else {
			q.Shape = append(q.Shape, p.keysFor(q, withReused(q.Items, aggregates))...)
		}
	case p.Accept("group", "by"):
		p.Accept("distinct")
		q.Shape = append(q.Shape, p.grouping(q)...)
	case p.AcceptAny("having", "qualify"):
		lookup := model.InputFirst
		if p.Dialect.GroupsByAlias {
			lookup = model.AliasFirst
		}
		q.Shape = append(q.Shape, p.seeing(lookup)...)
	case p.Sees("window"):
		p.windows(q)
	default:
		return false
	}
	return true
}

// condition reads that of WHERE.
func (p *Parser) condition() model.Expr {
	switch {
	case p.Accept("current", "of"):
		p.Dotted()
		return nil
	case p.Dialect.AliasesInWhere && p.Dialect.AliasesInSelect:
		return p.seeing(model.Reused)
	case p.Dialect.AliasesInWhere:
		return p.seeing(model.InputFirst)
	}
	return p.Expr()
}

// withReused also marks the entries that use the alias of an aggregate.
func withReused(items []model.Item, aggregates []bool) []bool {
	aliases := map[string]bool{}
	for i, item := range items {
		aggregates[i] = aggregates[i] || slices.ContainsFunc(item.Expr, func(term model.Term) bool {
			return term.Lookup == model.Reused && aliases[strings.ToLower(term.Column.String())]
		})
		if aggregates[i] && !slices.ContainsFunc(item.Expr, func(term model.Term) bool { return term.Column.Last() == item.Name }) {
			aliases[strings.ToLower(item.Name)] = true
		}
	}
	return aggregates
}

func (p *Parser) grouping(q *model.Query) (keys model.Expr) {
	defer p.Ascend()
	if !p.Descend() {
		return nil
	}
	for more := true; more; more = p.Accept(",") && !p.endsSelectList() || p.Sees("grouping", "sets") {
		if p.Accept("grouping", "sets") || p.Is(0, "rollup", "cube") && p.Is(1, "(") && p.AcceptAny("rollup", "cube") || p.seesKeyList() {
			if p.Expect("("); !p.Sees(")") {
				keys = append(keys, p.grouping(q)...)
			}
			p.Expect(")")
		} else if name := p.Key(0); p.Is(0, "window", "session_window") && p.Is(1, "(") && p.Dialect.Structs {
			// The span of time becomes a column, under the function's name.
			span := &model.Query{Items: []model.Item{{Name: name, Expr: p.Expr()}}}
			q.From, keys = append(q.From, model.Source{Query: span, Lateral: true, Hidden: true}), append(keys, p.CopyOf(span.Items[0].Expr)...)
		} else {
			keys = append(keys, p.groupKey()...)
		}
	}
	if p.Sees("with") && p.Is(1, "rollup", "cube", "totals") {
		p.Skip(2)
	}
	return keys
}

func (p *Parser) seesKeyList() bool {
	return p.Sees("(") && !p.StartsQuery(p.At+1) && p.endsKey(p.After(p.At)-p.At)
}

func (p *Parser) windows(q *model.Query) {
	p.Skip(1)
	p.List(func() {
		name := p.Name()
		p.Expect("as")
		q.Windows = append(q.Windows, model.Item{Name: name, Expr: p.window()})
	})
}

func (p *Parser) hierarchy(q *model.Query) {
	p.Accept("nocycle")
	p.connecting = true
	q.Shape = append(q.Shape, p.exprs()...)
	p.connecting = false
	// It adds columns that only their names bring in.
	own := &model.Query{}
	for _, name := range []string{"level", "connect_by_isleaf", "connect_by_iscycle"} {
		own.Items = append(own.Items, model.Item{Name: lex.Folding(p.Dialect).Fold(name)})
	}
	q.From = append(q.From, model.Source{Query: own, Hidden: true})
}
