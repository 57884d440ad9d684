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
func (p *reader) target() model.Source {
	source := model.Source{Target: true}
	if p.Accept("(") {
		source.Query, source.Alias = p.Query(), unnamedTarget
		p.Expect(")")
	} else {
		source.Table = p.TableName()
	}
	for p.Hint() {
	}
	if !p.Is(0, "partition", "by", "default", "replace", "overriding", "if", "table") {
		source.Alias = cmp.Or(p.Alias(), source.Alias)
	}
	for p.Hint() {
	}
	return source
}

// orAction goes over what SQLite is to do on a conflict.
func (p *reader) orAction() {
	if p.Accept("or") {
		p.Skip(1)
	}
}

// insert starts after its first word. from is set where FROM came first.
func (p *reader) insert(from []model.Source) *model.Query {
	p.orAction()
	p.Accept("overwrite")
	p.Accept("into")
	if p.Accept("local", "directory") || p.Sees("directory") && (p.Token(1).Kind == lex.String || p.Is(1, "using")) {
		p.passOptions()
		return p.insertedRows(from)
	}
	if !p.Is(1, "(") {
		p.Accept("table")
	}
	q := &model.Query{From: []model.Source{p.target()}}
	write := p.insertHead(q)
	switch {
	case p.Accept("default", "values"):
	case p.Sees("values") && p.Token(1).IsName() && p.Dialect.Family == syntax.PLSQL: // a record
		p.Skip(1)
		write.Rows = &model.Query{Items: []model.Item{{Star: true, Of: p.Dotted()}}}
	case p.Is(0, "values", "value"):
		write.Rows, write.Defaults = p.Rows()
		write.Rows = p.Rest(write.Rows)
	default:
		write.Rows = p.insertedRows(from)
	}
	q.Writes = []model.Write{write}
	for p.Accept("on", "conflict") {
		p.conflict(q)
	}
	return p.returning(q)
}

func (p *reader) insertedRows(from []model.Source) *model.Query {
	if from == nil {
		return p.Query()
	}
	for p.Accept("lateral", "view") {
		from = append(slices.Clip(from), p.LateralView())
	}
	return p.Rest(p.Selection(slices.Clone(from)))
}

// insertHead reads what lies between an insert's target and its rows.
func (p *reader) insertHead(q *model.Query) (write model.Write) {
	var dynamic []string
	for {
		switch {
		case p.Sees("partition", "("):
			p.Skip(1)
			p.Enclosed(func() {
				if name := p.Name(); p.Accept("=") {
					write.Fixed = append(write.Fixed, name)
					p.Expr()
				} else {
					dynamic = append(dynamic, name)
				}
			})
		case p.Sees("(") && write.Columns == nil && !p.StartsQuery(p.At) && !p.StartsQuery(p.At+1):
			write.Columns = p.targetColumns(q.From[0])
		case p.Accept("by", "name"):
			write.ByName = true
		case p.Accept("replace", "where"):
			q.Shape = p.Expr()
		case p.Accept("replace", "using"):
			q.Shape = model.Map(p.Names(), func(name string) model.Term { return model.Term{Column: model.Name{name}} })
		case p.Sees("overriding"):
			p.Skip(3)
			write.Overrides = true
		case p.Accept("if", "not", "exists"), p.Accept("by", "position"):
		default:
			write.Columns = p.withPartitions(write.Columns, dynamic)
			return write
		}
	}
}

// withPartitions adds to a list of columns those that PARTITION names, whose values come last.
func (p *reader) withPartitions(columns, partitions []string) []string {
	if columns == nil || !p.Budget.Afford(len(columns)*len(partitions)) {
		return columns
	}
	for _, name := range partitions {
		if !slices.ContainsFunc(columns, func(own string) bool { return strings.EqualFold(own, name) }) {
			columns = append(columns, name)
		}
	}
	return columns
}

func (p *reader) targetColumns(target model.Source) (columns []string) {
	p.Enclosed(func() { columns = append(columns, p.targetColumn(target)) })
	return columns
}

// targetColumn reads a column that is written, which may follow its table or lead to a field.
func (p *reader) targetColumn(target model.Source) string {
	name := p.Dotted()
	for i, part := range name.Qualifier() {
		if strings.EqualFold(part, cmp.Or(target.Alias, target.Table.Last())) {
			return name[i+1]
		}
	}
	if p.Dialect.Structs {
		return name[0]
	}
	return name.Last()
}

func (p *reader) conflict(q *model.Query) {
	q.Writes[0].Proposed = lex.Folding(p.Dialect).Fold("excluded")
	if p.Accept("(") {
		q.Shape = append(q.Shape, p.SortKeys(p.Expr)...)
		p.Expect(")")
	} else if p.Accept("on", "constraint") {
		p.Name()
	}
	p.filter(q)
	if p.Expect("do"); !p.Accept("nothing") {
		p.Expect("update", "set")
		q.Writes = append(q.Writes, p.assignments(q.From[0])...)
		p.filter(q)
	}
}

// filter reads a write's WHERE, if it has one.
func (p *reader) filter(q *model.Query) {
	if !p.Accept("where") {
		return
	}
	if p.Accept("current", "of") {
		p.Dotted()
	} else {
		q.Shape = append(q.Shape, p.Expr()...)
	}
}

// returning reads the last clauses of a write.
func (p *reader) returning(q *model.Query) *model.Query {
	if p.Accept("returning") || p.Accept("then", "return") {
		p.SelectList(q)
	}
	if p.Accept("log", "errors") {
		p.PassUntil()
	}
	for p.Ordering(q) {
	}
	return q
}

func (p *reader) update() *model.Query {
	p.orAction()
	q := &model.Query{From: []model.Source{p.target()}}
	p.others(q, "from")
	p.Expect("set")
	q.Writes = p.assignments(q.From[0])
	p.others(q, "from")
	p.filter(q)
	return p.returning(q)
}

// others reads the tables that a write also reads, if their keyword comes next.
func (p *reader) others(q *model.Query, keyword string) {
	if p.Accept(keyword) {
		q.From = append(q.From, model.Source{Group: p.From()})
	}
}

func (p *reader) assignments(target model.Source) (writes []model.Write) {
	p.List(func() {
		write := model.Write{Action: model.Update, Rows: &model.Query{}}
		if p.Dialect.Family == syntax.PLSQL && p.Accept("row", "=") {
			write.ByName, write.Rows.Items = true, []model.Item{{Star: true, Of: p.Dotted()}}
			writes = append(writes, write)
			return
		}
		several := p.Sees("(")
		p.OneOrEnclosed(func() { write.Columns = append(write.Columns, p.targetColumn(target)) })
		value := func() {
			write.Overrides = write.Overrides || p.Sees("default")
			write.Rows.Items = append(write.Rows.Items, model.Item{Expr: p.Expr()})
		}
		switch p.Expect("="); {
		case several && p.Sees("(") && p.StartsQuery(p.At+1):
			write.Rows = p.SimpleQuery()
		case several:
			p.Accept("row")
			p.OneOrEnclosed(value)
		default:
			value()
		}
		writes = append(writes, write)
	})
	return writes
}

func (p *reader) delete() *model.Query {
	p.Accept("from")
	q := &model.Query{From: []model.Source{p.target()}, Writes: []model.Write{{Action: model.Delete}}}
	p.others(q, "using")
	p.filter(q)
	return p.returning(q)
}
