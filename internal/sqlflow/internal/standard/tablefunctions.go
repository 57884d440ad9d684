package standard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// functionColumns has those of the built-in functions that give rows. Where it has none, they depend on the argument.
var functionColumns = map[string]string{
	"flatten": "seq key path index value this", "split_to_table": "seq index value", "strtok_split_to_table": "seq index value",
	"json_each": "key value type atom id parent fullkey path", "json_tree": "key value type atom id parent fullkey path",
	"variant_explode": "pos key value", "variant_explode_outer": "pos key value",
	"json_array_elements": "", "jsonb_array_elements": "", "json_array_elements_text": "", "jsonb_array_elements_text": "",
	"explode": "", "explode_outer": "", "posexplode": "", "posexplode_outer": "", "inline": "", "inline_outer": "",
	"json_tuple": "", "parse_url_tuple": "", "stack": "", "range": "", "sequence": "", "generate_series": "",
}

var readsFiles = lex.NewSet(`read_files read_parquet read_csv read_csv_auto read_json read_json_auto cloud_files`)

func (p *parser) seesFunction() bool {
	ahead := 0
	for p.token(ahead).IsName() && p.is(ahead+1, ".") {
		ahead += 2
	}
	switch {
	case !p.token(ahead).IsName() || !p.is(ahead+1, "(") || p.sees("identifier"):
		return false
	case p.sees("table"): // It may hold a table's name.
		return p.token(2).Kind != lex.String && p.token(2).Kind != lex.Parameter
	}
	return true
}

func (p *parser) tableFunction() model.Source {
	if !p.accept("table", "(") {
		return p.rowsOfFunction()
	}
	var source model.Source
	if p.seesFunction() && !p.is(0, "cast", "table") {
		source = p.rowsOfFunction()
		if p.accept("over") {
			source.On = p.window()
		}
	} else if p.startsQuery(p.at) {
		source.Calls = []model.Call{{Args: model.Expr{p.subquery()}}}
	} else {
		source.Calls = []model.Call{{Args: p.expr()}}
	}
	p.expect(")")
	p.accept("(", "+", ")")
	return source
}

func (p *parser) rowsOfFunction() model.Source {
	name := p.dotted()
	function := strings.ToLower(name.String())
	source := model.Source{Alias: name.Last()}
	if function == "json_table" || function == "xmltable" {
		source.Calls = []model.Call{p.documentTable()}
		return source
	}
	p.excluding = function == "exclude_columns"
	arguments := p.arguments(function)
	p.excluding = false
	columns, builtIn := functionColumns[function]
	call := model.Call{Args: arguments.terms(), Columns: p.ownNames(columns)}
	switch {
	case function == "unnest":
		return p.unnest(arguments)
	case function == "exclude_columns" && len(arguments.list) == 2 && len(arguments.list[0].Expr) == 1 && arguments.list[0].Expr[0].Query != nil:
		star := model.Item{Star: true, Expr: arguments.list[1].Expr}
		return model.Source{Query: p.around([]model.Source{{Query: arguments.list[0].Expr[0].Query}}, star)}
	case function == "generate_series" && p.namesAhead() == 0:
		source.Alias = cmp.Or(p.alias(), source.Alias)
		call.Columns = []string{source.Alias}
	case function == "generator":
		return model.Source{Query: &model.Query{}}
	case readsFiles[function]:
		p.gap = usesFiles
	case builtIn && columns == "":
		source.Calls = p.generatorCalls(function, arguments, p.namesAhead())
		return source
	case !builtIn:
		call.Opaque = name.String()
		call.Guessed = slices.ContainsFunc(call.Args, func(term model.Term) bool { return term.Query != nil })
		if p.hasRoutines() {
			call.Routine = &model.Invocation{Name: name, Count: len(arguments.list), Named: arguments.named}
		}
	}
	source.Calls = []model.Call{call}
	return source
}

// ownNames spells the names of columns that the engine makes.
func (p *parser) ownNames(names string) []string {
	return model.Map(strings.Fields(names), lex.Folding(p.dialect).Fold)
}

// namesAhead counts the columns in the alias that comes next.
func (p *parser) namesAhead() (count int) {
	open := p.at + 1
	if p.sees("as") {
		open++
	}
	if p.keyAt(open) != "(" || !p.tokens[open-1].IsName() || reserved[p.keys[open-1]] {
		return 0
	}
	for i := open + 1; i < p.closers[open]; i = p.after(i) {
		if p.keys[i] == "," {
			count++
		}
	}
	return count + 1
}

func (p *parser) unnest(arguments values) model.Source {
	if p.dialect.ValueTables {
		return p.indexed(arguments.terms(), p.alias())
	}
	numbered := p.accept("with", "ordinality")
	width := p.namesAhead()
	if numbered {
		width--
	}
	var source model.Source
	switch {
	case width <= 0 && p.dialect.Dialect == "" && (p.sees("as") || p.seesName(0) && !p.endsList()):
		return p.indexed(arguments.terms(), p.alias())
	case width == len(arguments.list):
		source.Calls = model.Map(arguments.list, func(array model.Item) model.Call { return model.Call{Args: array.Expr, Columns: []string{""}} })
	default:
		source.Calls = []model.Call{{Args: arguments.terms(), Columns: make([]string, max(width, 0)), Spreads: true}}
	}
	if numbered {
		source.Calls = append(source.Calls, model.Call{Columns: []string{"ordinality"}, Counts: true})
	}
	return source
}

func (p *parser) seesIndex() bool {
	return p.sees("with", "offset") || p.sees("at") && p.seesName(1) && !p.is(1, "time")
}

// indexed is the elements of an array, and their places if WITH OFFSET or AT comes next.
func (p *parser) indexed(array model.Expr, element string) model.Source {
	source := model.Source{Calls: []model.Call{{Args: array, Element: element, Spreads: element == ""}}}
	if p.seesIndex() {
		if !p.accept("with", "offset") {
			p.skip(1)
		}
		source.Calls = append(source.Calls, model.Call{Columns: []string{cmp.Or(p.alias(), "offset")}, Counts: true})
	}
	return source
}

// attributes reads Redshift's UNPIVOT value AS name AT name.
func (p *parser) attributes() model.Source {
	p.skip(1)
	call := model.Call{Args: p.shapeless(p.operand())}
	p.expect("as")
	if call.Columns = []string{p.name()}; p.accept("at") {
		call.Columns = append(call.Columns, p.name())
	}
	return model.Source{Calls: []model.Call{call}}
}

// documentTable reads the parentheses of JSON_TABLE or XMLTABLE.
func (p *parser) documentTable() (call model.Call) {
	p.expect("(")
	for !p.done() && !p.is(0, "columns", ")") {
		switch {
		case p.acceptAny("as", "xmlnamespaces"):
			p.pass()
		case p.sees("returning"):
			p.passUntil("columns")
		case p.is(0, ",", "passing", "by", "value") && !p.is(1, ",") || options[p.key(0)] && !p.is(1, ",", "."):
			p.skip(1)
		default:
			call.Args = append(call.Args, p.expr()...)
		}
	}
	if call.Args = p.shapeless(call.Args); p.accept("columns") {
		call.Columns = p.documentColumns()
	}
	p.passUntil()
	p.expect(")")
	return call
}

func (p *parser) documentColumns() (names []string) {
	entry := func() {
		if p.sees("nested") && (p.is(1, "path") || p.token(1).Kind == lex.String) {
			p.passUntil("columns")
			if p.expect("columns"); p.sees("(") {
				names = append(names, p.documentColumns()...)
			}
		} else {
			names = append(names, p.name())
		}
		p.passUntil(",")
	}
	if p.sees("(") {
		p.enclosed(entry)
	} else {
		p.list(entry)
	}
	return names
}
