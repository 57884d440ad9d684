package standard

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// from reads a list of tables and their joins, as one chain.
func (p *parser) from() []model.Source {
	defer p.ascend()
	if !p.descend() {
		return []model.Source{{}}
	}
	return p.joins([]model.Source{p.source()})
}

func (p *parser) joins(from []model.Source) []model.Source {
	for {
		switch last := &from[len(from)-1]; {
		case p.accept(","):
			from = append(from, p.source())
		case p.accept("lateral", "view"):
			from = append(from, p.lateralView())
		case p.sees("on") && !p.is(1, "conflict", "duplicate") && len(from) > 1, p.sees("match_condition", "("):
			p.skip(1)
			last.On = append(last.On, p.expr()...)
		case p.sees("using", "(") && len(from) > 1:
			p.skip(1)
			last.Using = p.names()
		case p.seesReshaping():
			from = []model.Source{p.suffixes(model.Source{Query: p.reshaped(from)})}
		case p.seesJoin():
			from = append(from, p.join())
		default:
			return from
		}
	}
}

var joinWords = lex.NewSet(`natural inner left right full outer cross semi anti asof directed`)

func (p *parser) seesJoin() bool {
	ahead := 0
	for ahead < 4 && joinWords[p.key(ahead)] {
		ahead++
	}
	return p.is(ahead, "join") || ahead > 0 && p.is(ahead, "apply")
}

func (p *parser) join() model.Source {
	var kind model.Source
	for ; joinWords[p.key(0)]; p.skip(1) {
		switch p.key(0) {
		case "natural":
			kind.Natural = true
		case "left":
			kind.Outer = model.Left
		case "right":
			kind.Outer = model.Right
		case "semi", "anti":
			if kind.Filters = true; kind.Outer == model.Right {
				p.fail()
			}
		}
	}
	applies := p.sees("apply")
	p.skip(1)
	source := p.source()
	source.Natural, source.Outer, source.Filters, source.Lateral = kind.Natural, kind.Outer, kind.Filters, source.Lateral || applies
	return source
}

// source reads one table, subquery or function, with its alias.
func (p *parser) source() (source model.Source) {
	lateral := p.sees("lateral") && p.startsOperand(1) && !p.is(1, ".") && p.dialect.Family != syntax.SQLite && p.accept("lateral")
	if p.sees("stream") && p.dialect.FilesInFrom {
		if p.skip(1); !p.sees("(") && (!p.seesName(0) || p.endsList()) {
			p.at-- // It is a table's name.
		}
	}
	switch {
	case p.sees("(") && (p.startsQuery(p.at+1) || p.is(1, "table") && !p.is(2, "(")):
		p.skip(1)
		source.Query, source.Lateral = p.query(), lateral
		p.expect(")")
	case p.accept("("):
		if source.Group = p.from(); len(source.Group) == 1 {
			source = source.Group[0]
		}
		p.expect(")")
	case p.startsQuery(p.at) && p.sees("values"):
		source.Query, _ = p.rows()
	case p.sees("@"), p.token(0).Kind == lex.String && p.dialect.Family != syntax.SQLite, p.seesFiles():
		source, p.gap = p.files(), usesFiles
	case p.sees("unpivot") && p.dialect.ArraysInFrom && p.seesName(1):
		return p.attributes()
	case p.seesFunction():
		return p.suffixes(p.tableFunction())
	default:
		source.Table = p.tableName()
		source = p.link(source)
	}
	return p.suffixes(source)
}

// link reads what Oracle writes after a table in another database, and Databricks after one at another time.
func (p *parser) link(source model.Source) model.Source {
	if !p.sees("@") || p.token(0).Spaced && p.dialect.Family != syntax.PLSQL {
		return source
	}
	if p.dialect.Family == syntax.PLSQL {
		p.fail()
	}
	p.skip(2)
	return source
}

// files reads a stage or a path, which is not kept.
func (p *parser) files() model.Source {
	for p.skip(1); !p.done() && !p.token(0).Spaced && !p.is(0, ",", ")", "("); {
		p.skip(1)
	}
	if p.sees("(") && p.is(2, "=") {
		p.pass()
	}
	return model.Source{Calls: []model.Call{{}}}
}

// suffixes reads what may follow a table, in any order.
func (p *parser) suffixes(source model.Source) model.Source {
	for aliased := false; ; {
		switch {
		case p.version(&source), p.sample(), p.hint():
		case p.seesReshaping():
			name := cmp.Or(source.Alias, source.Table.Last())
			source, aliased = model.Source{Query: p.reshaped([]model.Source{source}), Alias: name, Lateral: source.Lateral}, false
		case source.Table != nil && p.dialect.ArraysInFrom && p.seesIndex():
			return p.indexed(model.Expr{{Column: source.Table}}, cmp.Or(source.Alias, source.Table.Last()))
		case aliased:
			return source
		default:
			alias := p.alias()
			if aliased = true; alias == "" {
				return source
			}
			if source.Alias = alias; p.sees("(") && !p.startsQuery(p.at+1) {
				source.Columns = p.names()
				forgetNames(source.Query, len(source.Columns))
			}
		}
	}
}

// version reads the time or the version at which a table is read, if one comes next.
func (p *parser) version(source *model.Source) bool {
	switch {
	case p.is(0, "at", "before", "changes", "end") && p.is(1, "(") && p.is(3, "="):
		p.skip(1)
		if p.is(1, "information") {
			p.pass()
		} else {
			source.On = append(source.On, p.arguments("at").terms()...)
		}
		return true
	case p.sees("for") && p.is(2, "as") && p.is(3, "of"):
		p.skip(4)
	case p.accept("for", "system", "time", "as", "of"):
	case p.is(0, "version", "timestamp", "system_time", "system_version") && p.is(1, "as") && p.is(2, "of"):
		p.skip(3)
	case p.sees("as", "of") && p.is(2, "timestamp", "scn"), p.sees("versions", "between"):
		p.skip(3)
	default:
		return false
	}
	p.expr() // It names no column.
	return true
}

func (p *parser) sample() bool {
	ahead := 1
	if p.is(1, "system", "bernoulli", "row", "block", "reservoir") {
		ahead++
	}
	if !p.is(0, "tablesample", "sample") || !p.is(ahead, "(") {
		return false
	}
	p.skip(ahead)
	p.pass()
	if p.is(0, "repeatable", "seed") && p.is(1, "(") {
		p.skip(1)
		p.pass()
	}
	return true
}

// hint goes over one that bears only on how a table is read.
func (p *parser) hint() bool {
	switch {
	case p.sees("indexed", "by"):
		p.skip(3)
	case p.accept("not", "indexed"):
	case p.sees("with", "("), p.is(0, "partition", "subpartition") && p.is(1, "(") && p.dialect.Family == syntax.PLSQL:
		p.skip(1)
		p.pass()
	default:
		return false
	}
	return true
}
