package standard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// target reads the table that a statement writes, with its alias.
func (p *parser) target() model.Source {
	source := model.Source{Target: true}
	if p.accept("(") {
		source.Query, source.Alias = p.query(), unnamedTarget
		p.expect(")")
	} else {
		source.Table = p.tableName()
	}
	for p.hint() {
	}
	if !p.is(0, "partition", "by", "default", "replace", "overriding", "if", "table") {
		source.Alias = cmp.Or(p.alias(), source.Alias)
	}
	for p.hint() {
	}
	return source
}

// orAction goes over what SQLite is to do on a conflict.
func (p *parser) orAction() {
	if p.accept("or") {
		p.skip(1)
	}
}

// insert starts after its first word. from is set where FROM came first.
func (p *parser) insert(from []model.Source) *model.Query {
	p.orAction()
	p.accept("overwrite")
	p.accept("into")
	if p.accept("local", "directory") || p.sees("directory") && (p.token(1).Kind == lex.String || p.is(1, "using")) {
		p.passOptions()
		return p.insertedRows(from)
	}
	if !p.is(1, "(") {
		p.accept("table")
	}
	q := &model.Query{From: []model.Source{p.target()}}
	write := p.insertHead(q)
	switch {
	case p.accept("default", "values"):
	case p.sees("values") && p.token(1).IsName() && p.dialect.Family == syntax.PLSQL: // a record
		p.skip(1)
		write.Rows = &model.Query{Items: []model.Item{{Star: true, Of: p.dotted()}}}
	case p.is(0, "values", "value"):
		write.Rows, write.Defaults = p.rows()
		write.Rows = p.rest(write.Rows)
	default:
		write.Rows = p.insertedRows(from)
	}
	q.Writes = []model.Write{write}
	for p.accept("on", "conflict") {
		p.conflict(q)
	}
	return p.returning(q)
}

func (p *parser) insertedRows(from []model.Source) *model.Query {
	if from == nil {
		return p.query()
	}
	for p.accept("lateral", "view") {
		from = append(slices.Clip(from), p.lateralView())
	}
	return p.rest(p.selection(slices.Clone(from)))
}

// insertHead reads what lies between an insert's target and its rows.
func (p *parser) insertHead(q *model.Query) (write model.Write) {
	var dynamic []string
	for {
		switch {
		case p.sees("partition", "("):
			p.skip(1)
			p.enclosed(func() {
				if name := p.name(); p.accept("=") {
					write.Fixed = append(write.Fixed, name)
					p.expr()
				} else {
					dynamic = append(dynamic, name)
				}
			})
		case p.sees("(") && write.Columns == nil && !p.startsQuery(p.at) && !p.startsQuery(p.at+1):
			write.Columns = p.targetColumns(q.From[0])
		case p.accept("by", "name"):
			write.ByName = true
		case p.accept("replace", "where"):
			q.Shape = p.expr()
		case p.accept("replace", "using"):
			q.Shape = model.Map(p.names(), func(name string) model.Term { return model.Term{Column: model.Name{name}} })
		case p.sees("overriding"):
			p.skip(3)
			write.Overrides = true
		case p.accept("if", "not", "exists"), p.accept("by", "position"):
		default:
			write.Columns = p.withPartitions(write.Columns, dynamic)
			return write
		}
	}
}

// withPartitions adds to a list of columns those that PARTITION names, whose values come last.
func (p *parser) withPartitions(columns, partitions []string) []string {
	if columns == nil || !p.budget.Afford(len(columns)*len(partitions)) {
		return columns
	}
	for _, name := range partitions {
		if !slices.ContainsFunc(columns, func(own string) bool { return strings.EqualFold(own, name) }) {
			columns = append(columns, name)
		}
	}
	return columns
}

func (p *parser) targetColumns(target model.Source) (columns []string) {
	p.enclosed(func() { columns = append(columns, p.targetColumn(target)) })
	return columns
}

// targetColumn reads a column that is written, which may follow its table or lead to a field.
func (p *parser) targetColumn(target model.Source) string {
	name := p.dotted()
	for i, part := range name.Qualifier() {
		if strings.EqualFold(part, cmp.Or(target.Alias, target.Table.Last())) {
			return name[i+1]
		}
	}
	if p.dialect.Structs {
		return name[0]
	}
	return name.Last()
}

func (p *parser) conflict(q *model.Query) {
	q.Writes[0].Proposed = lex.Folding(p.dialect).Fold("excluded")
	if p.accept("(") {
		q.Shape = append(q.Shape, p.sortKeys(p.expr)...)
		p.expect(")")
	} else if p.accept("on", "constraint") {
		p.name()
	}
	p.filter(q)
	if p.expect("do"); !p.accept("nothing") {
		p.expect("update", "set")
		q.Writes = append(q.Writes, p.assignments(q.From[0])...)
		p.filter(q)
	}
}

// filter reads a write's WHERE, if it has one.
func (p *parser) filter(q *model.Query) {
	if !p.accept("where") {
		return
	}
	if p.accept("current", "of") {
		p.dotted()
	} else {
		q.Shape = append(q.Shape, p.expr()...)
	}
}

// returning reads the last clauses of a write.
func (p *parser) returning(q *model.Query) *model.Query {
	if p.accept("returning") || p.accept("then", "return") {
		p.selectList(q)
	}
	if p.accept("log", "errors") {
		p.passUntil()
	}
	for p.ordering(q) {
	}
	return q
}

func (p *parser) update() *model.Query {
	p.orAction()
	q := &model.Query{From: []model.Source{p.target()}}
	p.others(q, "from")
	p.expect("set")
	q.Writes = p.assignments(q.From[0])
	p.others(q, "from")
	p.filter(q)
	return p.returning(q)
}

// others reads the tables that a write also reads, if their keyword comes next.
func (p *parser) others(q *model.Query, keyword string) {
	if p.accept(keyword) {
		q.From = append(q.From, model.Source{Group: p.from()})
	}
}

func (p *parser) assignments(target model.Source) (writes []model.Write) {
	p.list(func() {
		write := model.Write{Action: model.Update, Rows: &model.Query{}}
		if p.dialect.Family == syntax.PLSQL && p.accept("row", "=") {
			write.ByName, write.Rows.Items = true, []model.Item{{Star: true, Of: p.dotted()}}
			writes = append(writes, write)
			return
		}
		several := p.sees("(")
		p.oneOrEnclosed(func() { write.Columns = append(write.Columns, p.targetColumn(target)) })
		value := func() {
			write.Overrides = write.Overrides || p.sees("default")
			write.Rows.Items = append(write.Rows.Items, model.Item{Expr: p.expr()})
		}
		switch p.expect("="); {
		case several && p.sees("(") && p.startsQuery(p.at+1):
			write.Rows = p.simpleQuery()
		case several:
			p.accept("row")
			p.oneOrEnclosed(value)
		default:
			value()
		}
		writes = append(writes, write)
	})
	return writes
}

func (p *parser) delete() *model.Query {
	p.accept("from")
	q := &model.Query{From: []model.Source{p.target()}, Writes: []model.Write{{Action: model.Delete}}}
	p.others(q, "using")
	p.filter(q)
	return p.returning(q)
}
