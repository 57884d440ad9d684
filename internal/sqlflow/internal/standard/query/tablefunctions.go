package query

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

func (p *Parser) seesFunction() bool {
	ahead := 0
	for p.Token(ahead).IsName() && p.Is(ahead+1, ".") {
		ahead += 2
	}
	switch {
	case !p.Token(ahead).IsName() || !p.Is(ahead+1, "(") || p.Sees("identifier"):
		return false
	case p.Sees("table"): // It may hold a table's name.
		return p.Token(2).Kind != lex.String && p.Token(2).Kind != lex.Parameter
	}
	return true
}

func (p *Parser) tableFunction() model.Source {
	if !p.Accept("table", "(") {
		return p.rowsOfFunction()
	}
	var source model.Source
	if p.seesFunction() && !p.Is(0, "cast", "table") {
		source = p.rowsOfFunction()
		if p.Accept("over") {
			source.On = p.window()
		}
	} else if p.StartsQuery(p.At) {
		source.Calls = []model.Call{{Args: model.Expr{p.subquery()}}}
	} else {
		source.Calls = []model.Call{{Args: p.Expr()}}
	}
	p.Expect(")")
	p.Accept("(", "+", ")")
	return source
}

func (p *Parser) rowsOfFunction() model.Source {
	name := p.Dotted()
	function := strings.ToLower(name.String())
	source := model.Source{Alias: name.Last()}
	if function == "json_table" || function == "xmltable" {
		source.Calls = []model.Call{p.documentTable()}
		return source
	}
	if table := p.changedTable(function); table != nil {
		return model.Source{Table: table}
	}
	p.excluding = function == "exclude_columns"
	arguments := p.Arguments(function)
	p.excluding = false
	columns, builtIn := functionColumns[function]
	call := model.Call{Args: arguments.Terms(), Columns: p.ownNames(columns)}
	switch {
	case function == "unnest":
		return p.unnest(arguments)
	case function == "exclude_columns" && len(arguments.List) == 2 && len(arguments.List[0].Expr) == 1 && arguments.List[0].Expr[0].Query != nil:
		star := model.Item{Star: true, Expr: arguments.List[1].Expr}
		return model.Source{Query: p.Around([]model.Source{{Query: arguments.List[0].Expr[0].Query}}, star)}
	case function == "generate_series" && p.namesAhead() == 0:
		source.Alias = cmp.Or(p.Alias(), source.Alias)
		call.Columns = []string{source.Alias}
	case function == "generator":
		return model.Source{Query: &model.Query{}}
	case readsFiles[function]:
		p.Gap = usesFiles
	case builtIn && columns == "":
		source.Calls = p.generatorCalls(function, arguments, p.namesAhead())
		return source
	case !builtIn:
		call.Opaque = name.String()
		call.Guessed = slices.ContainsFunc(call.Args, func(term model.Term) bool { return term.Query != nil })
		if p.hasRoutines() {
			call.Routine = &model.Invocation{Name: name, Count: len(arguments.List), Named: arguments.Named}
		}
	}
	source.Calls = []model.Call{call}
	return source
}

// changedTable reads the parentheses of a function that gives a table's changed rows. It is nil for any other.
func (p *Parser) changedTable(function string) (table model.Name) {
	end := p.After(p.At)
	switch {
	case function == "table_changes" && p.Token(1).Kind == lex.String && p.Is(2, ","):
		table = p.nameIn(p.Token(1).Value(p.Dialect))
	case (function == "appends" || function == "changes") && p.Is(1, "table"):
		p.Skip(2)
		table = p.TableName()
	}
	if table != nil && p.Err == nil {
		for p.At < end && !p.StartsQuery(p.At) {
			p.Skip(1)
		}
	}
	return table
}

// ownNames spells the names of columns that the engine makes.
func (p *Parser) ownNames(names string) []string {
	return model.Map(strings.Fields(names), lex.Folding(p.Dialect).Fold)
}

// namesAhead counts the columns in the alias that comes next.
func (p *Parser) namesAhead() (count int) {
	open := p.At + 1
	if p.Sees("as") {
		open++
	}
	if p.KeyAt(open) != "(" || !p.Tokens[open-1].IsName() || reserved[p.keys[open-1]] {
		return 0
	}
	for i := open + 1; i < p.closers[open]; i = p.After(i) {
		if p.keys[i] == "," {
			count++
		}
	}
	return count + 1
}

func (p *Parser) unnest(arguments Values) model.Source {
	if p.Dialect.ValueTables {
		return p.indexed(arguments.Terms(), p.Alias())
	}
	numbered := p.Accept("with", "ordinality")
	width := p.namesAhead()
	if numbered {
		width--
	}
	var source model.Source
	switch {
	case width <= 0 && p.Dialect.Dialect == "" && (p.Sees("as") || p.SeesName(0) && !p.endsList()):
		return p.indexed(arguments.Terms(), p.Alias())
	case width == len(arguments.List):
		source.Calls = model.Map(arguments.List, func(array model.Item) model.Call { return model.Call{Args: array.Expr, Columns: []string{""}} })
	default:
		source.Calls = []model.Call{{Args: arguments.Terms(), Columns: make([]string, max(width, 0)), Spreads: true}}
	}
	if numbered {
		source.Calls = append(source.Calls, model.Call{Columns: []string{"ordinality"}, Counts: true})
	}
	return source
}

func (p *Parser) seesIndex() bool {
	return p.Sees("with", "offset") || p.Sees("at") && p.SeesName(1) && !p.Is(1, "time")
}

// indexed is the elements of an array, and their places if WITH OFFSET or AT comes next.
func (p *Parser) indexed(array model.Expr, element string) model.Source {
	source := model.Source{Calls: []model.Call{{Args: array, Element: element, Spreads: element == ""}}}
	if p.seesIndex() {
		if !p.Accept("with", "offset") {
			p.Skip(1)
		}
		source.Calls = append(source.Calls, model.Call{Columns: []string{cmp.Or(p.Alias(), "offset")}, Counts: true})
	}
	return source
}

// attributes reads Redshift's UNPIVOT value AS name AT name.
func (p *Parser) attributes() model.Source {
	p.Skip(1)
	call := model.Call{Args: p.shapeless(p.operand())}
	p.Expect("as")
	if call.Columns = []string{p.Name()}; p.Accept("at") {
		call.Columns = append(call.Columns, p.Name())
	}
	return model.Source{Calls: []model.Call{call}}
}

// documentTable reads the parentheses of JSON_TABLE or XMLTABLE.
func (p *Parser) documentTable() (call model.Call) {
	p.Expect("(")
	for !p.Done() && !p.Is(0, "columns", ")") {
		switch {
		case p.AcceptAny("as", "xmlnamespaces"):
			p.Pass()
		case p.Sees("returning"):
			p.PassUntil("columns")
		case p.Is(0, ",", "passing", "by", "value") && !p.Is(1, ",") || options[p.Key(0)] && !p.Is(1, ",", "."):
			p.Skip(1)
		default:
			call.Args = append(call.Args, p.Expr()...)
		}
	}
	if call.Args = p.shapeless(call.Args); p.Accept("columns") {
		call.Columns = p.documentColumns()
	}
	p.PassUntil()
	p.Expect(")")
	return call
}

func (p *Parser) documentColumns() (names []string) {
	entry := func() {
		if p.Sees("nested") && (p.Is(1, "path") || p.Token(1).Kind == lex.String) {
			p.PassUntil("columns")
			if p.Expect("columns"); p.Sees("(") {
				names = append(names, p.documentColumns()...)
			}
		} else {
			names = append(names, p.Name())
		}
		p.PassUntil(",")
	}
	if p.Sees("(") {
		p.Enclosed(entry)
	} else {
		p.List(entry)
	}
	return names
}
