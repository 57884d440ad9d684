package query

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// From reads a list of tables and their joins, as one chain.
func (p *Parser) From() []model.Source {
	defer p.Ascend()
	if !p.Descend() {
		return []model.Source{{}}
	}
	return p.joins([]model.Source{p.Source()})
}

func (p *Parser) joins(from []model.Source) []model.Source {
	for {
		switch last := &from[len(from)-1]; {
		case p.Accept(","):
			if p.Dialect.DollarNames && (p.Done() || p.Is(0, "where", ")")) { // Snowflake lets a comma end the list.
				return from
			}
			from = append(from, p.Source())
		case p.Accept("lateral", "view"):
			from = append(from, p.LateralView())
		case p.Sees("on") && !p.Is(1, "conflict", "duplicate") && len(from) > 1, p.Sees("match_condition", "("):
			p.Skip(1)
			last.On = append(last.On, p.Expr()...)
		case p.Sees("using", "(") && len(from) > 1:
			p.Skip(1)
			p.Enclosed(func() { last.Using = append(last.Using, p.Dotted().Last()) })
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

func (p *Parser) seesJoin() bool {
	ahead := 0
	for ahead < 4 && joinWords[p.Key(ahead)] {
		ahead++
	}
	return p.Is(ahead, "join") || ahead > 0 && p.Is(ahead, "apply")
}

func (p *Parser) join() model.Source {
	var kind model.Source
	for ; joinWords[p.Key(0)]; p.Skip(1) {
		switch p.Key(0) {
		case "natural":
			kind.Natural = true
		case "left":
			kind.Outer = model.Left
		case "right":
			kind.Outer = model.Right
		case "semi", "anti":
			if kind.Filters = true; kind.Outer == model.Right {
				p.Fail()
			}
		}
	}
	applies := p.Sees("apply")
	p.Skip(1)
	source := p.Source()
	source.Natural, source.Outer, source.Filters, source.Lateral = kind.Natural, kind.Outer, kind.Filters, source.Lateral || applies
	return source
}

// Source reads one table, subquery or function, with its alias.
func (p *Parser) Source() (source model.Source) {
	lateral := p.Sees("lateral") && p.startsOperand(1) && !p.Is(1, ".") && p.Dialect.Family != syntax.SQLite && p.Accept("lateral")
	if p.Sees("stream") && p.Dialect.FilesInFrom {
		if p.Skip(1); !p.Sees("(") && (!p.SeesName(0) || p.endsList()) {
			p.At-- // It is a table's name.
		}
	}
	switch {
	case p.Sees("(") && (p.StartsQuery(p.At+1) || p.Is(1, "table") && !p.Is(2, "(")):
		p.Skip(1)
		source.Query, source.Lateral = p.Query(), lateral
		p.Expect(")")
	case p.Accept("("):
		if source.Group = p.From(); len(source.Group) == 1 {
			source = source.Group[0]
		}
		p.Expect(")")
	case p.StartsQuery(p.At) && p.Sees("values"):
		source.Query, _ = p.Rows()
	case p.Sees("@"), p.Token(0).Kind == lex.String && p.Dialect.Family != syntax.SQLite, p.seesFiles():
		source, p.Gap = p.Files(), usesFiles
	case p.Sees("unpivot") && p.Dialect.ArraysInFrom && p.SeesName(1):
		return p.attributes()
	case p.seesFunction():
		return p.suffixes(p.tableFunction())
	default:
		source.Table = p.TableName()
		source = p.link(source)
	}
	return p.suffixes(source)
}

// link reads what Oracle writes after a table in another database, and Databricks after one at another time.
func (p *Parser) link(source model.Source) model.Source {
	if !p.Sees("@") || p.Token(0).Spaced && p.Dialect.Family != syntax.PLSQL {
		return source
	}
	if p.Skip(1); p.Dialect.Family != syntax.PLSQL {
		p.Skip(1)
		return source
	}
	p.Dotted()
	source.Alias, source.Table, p.Gap = source.Table.Last(), model.Name{model.Hole}, usesLink
	return source
}

// Files reads a stage or a path, which is not kept.
func (p *Parser) Files() model.Source {
	for p.Skip(1); !p.Done() && !p.Token(0).Spaced && !p.Is(0, ",", ")", "("); {
		p.Skip(1)
	}
	if p.Sees("(") && p.Is(2, "=") {
		p.Pass()
	}
	return model.Source{Calls: []model.Call{{}}}
}

// suffixes reads what may follow a table, in any order.
func (p *Parser) suffixes(source model.Source) model.Source {
	for aliased := false; ; {
		switch {
		case p.version(&source), p.sample(), p.Hint():
		case p.seesReshaping():
			name := cmp.Or(source.Alias, source.Table.Last())
			source, aliased = model.Source{Query: p.reshaped([]model.Source{source}), Alias: name, Lateral: source.Lateral}, false
		case source.Table != nil && p.Dialect.ArraysInFrom && p.seesIndex():
			return p.indexed(model.Expr{{Column: source.Table}}, cmp.Or(source.Alias, source.Table.Last()))
		case aliased:
			return source
		default:
			alias := p.Alias()
			if aliased = true; alias == "" {
				return source
			}
			if source.Alias = alias; p.Sees("(") && !p.StartsQuery(p.At+1) {
				source.Columns = p.Names()
				forgetNames(source.Query, len(source.Columns))
			}
		}
	}
}

// version reads the time or the version at which a table is read, if one comes next.
func (p *Parser) version(source *model.Source) bool {
	switch {
	case p.Is(0, "at", "before", "changes", "end") && p.Is(1, "(") && p.Is(3, "="):
		p.Skip(1)
		if p.Is(1, "information") {
			p.Pass()
		} else {
			source.On = append(source.On, p.Arguments("at").Terms()...)
		}
		return true
	case p.Sees("for") && p.Is(2, "as") && p.Is(3, "of"):
		p.Skip(4)
	case p.Accept("for", "system", "time", "as", "of"):
	case p.Is(0, "version", "timestamp", "system_time", "system_version") && p.Is(1, "as") && p.Is(2, "of"):
		p.Skip(3)
	case p.Sees("as", "of") && p.Is(2, "timestamp", "scn"), p.Sees("versions", "between"):
		p.Skip(3)
	default:
		return false
	}
	// Its names are variables, or else constants.
	source.On = append(source.On, p.OfVariables(p.Expr())...)
	return true
}

func (p *Parser) sample() bool {
	ahead := 1
	if p.Is(1, "system", "bernoulli", "row", "block", "reservoir") {
		ahead++
	}
	if !p.Is(0, "tablesample", "sample") || !p.Is(ahead, "(") {
		return false
	}
	p.Skip(ahead)
	p.Pass()
	if p.Is(0, "repeatable", "seed") && p.Is(1, "(") {
		p.Skip(1)
		p.Pass()
	}
	return true
}

// Hint goes over one that bears only on how a table is read.
func (p *Parser) Hint() bool {
	switch {
	case p.Sees("indexed", "by"):
		p.Skip(3)
	case p.Accept("not", "indexed"):
	case p.Sees("with", "("), p.Is(0, "partition", "subpartition") && p.Is(1, "(") && p.Dialect.Family == syntax.PLSQL:
		p.Skip(1)
		p.Pass()
	default:
		return false
	}
	return true
}
