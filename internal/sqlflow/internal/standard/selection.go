package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// selection reads a SELECT, whose FROM may have come first.
func (p *parser) selection(from []model.Source) *model.Query {
	q := &model.Query{From: from}
	p.expect("select")
	p.quantifiers(q)
	aggregates := p.selectList(q)
	if p.accept("into") {
		start := p.at
		p.passUntil("from")
		p.into = p.tokens[start:p.at]
	}
	if from == nil && p.accept("from") {
		q.From = p.from()
	}
	if p.dialect.AliasesInWhere {
		p.liftAliases(q, q.From)
	}
	for p.clause(q, aggregates) {
	}
	return q
}

func (p *parser) quantifiers(q *model.Query) {
	switch {
	case p.accept("distinct", "on"):
		p.enclosed(func() { q.Shape = append(q.Shape, p.orderKey(q)...) })
	case p.sees("distinct"), p.is(0, "all", "unique") && (p.startsOperand(1) || p.is(1, "*")) && !p.is(1, "."):
		p.skip(1)
	}
	if p.sees("as") && p.is(1, "struct", "value") {
		p.skip(2)
	}
	if p.sees("top") && (p.token(1).Kind == lex.Number || p.is(1, "(")) {
		p.skip(1)
		p.pass()
		p.accept("distinct")
	}
}

// selectList reports, for each entry, whether it has an aggregate in it.
func (p *parser) selectList(q *model.Query) (aggregates []bool) {
	lookup := model.InputOnly
	for more := true; more; more = p.accept(",") && !p.endsSelectList() {
		p.aggregated = false
		before := len(q.Items)
		q.Items = p.items(q.Items, lookup)
		for _, item := range q.Items[before:] {
			aggregates = append(aggregates, p.aggregated)
			if p.dialect.AliasesInSelect && (len(item.Expr) != 1 || item.Expr[0].Column.Last() != item.Name) {
				lookup = model.Reused
			}
		}
	}
	return aggregates
}

// endsSelectList is for the comma after a last entry.
func (p *parser) endsSelectList() bool {
	return p.done() || p.is(0, "from", ")", "union", "|") || p.is(0, "group", "order") && p.is(1, "by")
}

// items appends what one entry of a select list gives.
func (p *parser) items(items []model.Item, lookup model.Lookup) []model.Item {
	if p.seesStar() {
		return append(items, p.star())
	}
	if p.seesGenerator() {
		return append(items, p.generated()...)
	}
	item := model.Item{Expr: p.seeing(lookup)}
	item.Name = p.label
	if p.accept(".", "*") {
		item.Name, item.Many, item.Spreads = "", true, true
		value := item.Expr
		item.Expr = nil
		p.starModifiers(&item)
		item.Except, item.Expr = model.Map(item.Expr, func(term model.Term) string { return term.Column.Last() }), value
	} else if alias := p.alias(); alias != "" {
		item.Name = alias
	}
	return append(items, item)
}

func (p *parser) seesStar() bool {
	ahead := 0
	for p.token(ahead).IsName() && p.is(ahead+1, ".") {
		ahead += 2
	}
	return p.is(ahead, "*") && (ahead == 0 || !reserved[p.key(0)])
}

func (p *parser) star() model.Item {
	item := model.Item{Star: true}
	if !p.accept("*") {
		item.Of = p.dotted()
		p.expect(".", "*")
	}
	p.starModifiers(&item)
	return item
}

func (p *parser) starModifiers(item *model.Item) {
	for {
		switch {
		case p.sees("exclude") && p.startsOperand(1), p.sees("except", "(") && !p.startsQuery(p.at+2):
			p.skip(1)
			p.oneOrEnclosed(func() { item.Expr = append(item.Expr, model.Term{Column: p.dotted()}) })
		case p.sees("replace", "("):
			p.skip(1)
			p.enclosed(func() {
				value := p.expr()
				p.accept("as")
				item.Replace = append(item.Replace, model.Item{Expr: value, Name: p.name()})
			})
		case p.accept("rename"):
			p.oneOrEnclosed(func() { item.Renames = append(item.Renames, p.renaming()) })
		case p.accept("ilike"):
			p.skip(1)
			item.Many = true
		default:
			return
		}
	}
}

func (p *parser) renaming() model.Renaming {
	from := p.dotted().Last()
	p.accept("as")
	return model.Renaming{From: from, To: p.name()}
}

// liftAliases moves, from the conditions of joins to the query's own, the names that may be aliases.
func (p *parser) liftAliases(q *model.Query, from []model.Source) {
	for i := range from {
		if len(from[i].On) == 0 || !p.budget.Afford(len(from[i].On)*len(q.Items)/16) {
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
func (p *parser) clause(q *model.Query, aggregates []bool) bool {
	switch {
	case p.acceptAny("where", "prewhere"):
		q.Shape = append(q.Shape, p.condition()...)
	case p.accept("start", "with"):
		q.Shape = append(q.Shape, p.expr()...)
	case p.accept("connect", "by"):
		p.hierarchy(q)
	case p.accept("group", "by", "all"):
		if p.startsOperand(0) && !p.endsList() {
			q.Shape = append(q.Shape, p.grouping(q)...)
		} else {
			q.Shape = append(q.Shape, p.keysFor(q, withReused(q.Items, aggregates))...)
		}
	case p.accept("group", "by"):
		p.accept("distinct")
		q.Shape = append(q.Shape, p.grouping(q)...)
	case p.acceptAny("having", "qualify"):
		lookup := model.InputFirst
		if p.dialect.GroupsByAlias {
			lookup = model.AliasFirst
		}
		q.Shape = append(q.Shape, p.seeing(lookup)...)
	case p.sees("window"):
		p.windows(q)
	default:
		return false
	}
	return true
}

// condition reads that of WHERE.
func (p *parser) condition() model.Expr {
	switch {
	case p.accept("current", "of"):
		p.dotted()
		return nil
	case p.dialect.AliasesInWhere && p.dialect.AliasesInSelect:
		return p.seeing(model.Reused)
	case p.dialect.AliasesInWhere:
		return p.seeing(model.InputFirst)
	}
	return p.expr()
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

func (p *parser) grouping(q *model.Query) (keys model.Expr) {
	defer p.ascend()
	if !p.descend() {
		return nil
	}
	for more := true; more; more = p.accept(",") && !p.endsSelectList() || p.sees("grouping", "sets") {
		if p.accept("grouping", "sets") || p.is(0, "rollup", "cube") && p.is(1, "(") && p.acceptAny("rollup", "cube") || p.seesKeyList() {
			if p.expect("("); !p.sees(")") {
				keys = append(keys, p.grouping(q)...)
			}
			p.expect(")")
		} else if name := p.key(0); p.is(0, "window", "session_window") && p.is(1, "(") && p.dialect.Structs {
			// The span of time becomes a column, under the function's name.
			span := &model.Query{Items: []model.Item{{Name: name, Expr: p.expr()}}}
			q.From, keys = append(q.From, model.Source{Query: span, Lateral: true, Hidden: true}), append(keys, p.copyOf(span.Items[0].Expr)...)
		} else {
			keys = append(keys, p.groupKey()...)
		}
	}
	if p.sees("with") && p.is(1, "rollup", "cube", "totals") {
		p.skip(2)
	}
	return keys
}

func (p *parser) seesKeyList() bool {
	return p.sees("(") && !p.startsQuery(p.at+1) && p.endsKey(p.after(p.at)-p.at)
}

func (p *parser) windows(q *model.Query) {
	p.skip(1)
	p.list(func() {
		name := p.name()
		p.expect("as")
		q.Windows = append(q.Windows, model.Item{Name: name, Expr: p.window()})
	})
}

func (p *parser) hierarchy(q *model.Query) {
	p.accept("nocycle")
	p.connecting = true
	q.Shape = append(q.Shape, p.exprs()...)
	p.connecting = false
	// It adds columns that only their names bring in.
	own := &model.Query{}
	for _, name := range []string{"level", "connect_by_isleaf", "connect_by_iscycle"} {
		own.Items = append(own.Items, model.Item{Name: lex.Folding(p.dialect).Fold(name)})
	}
	q.From = append(q.From, model.Source{Query: own, Hidden: true})
}
