package query

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// generatorCalls are those of a function whose columns depend on its arguments. width is 0 where they are given no names.
func (p *Parser) generatorCalls(function string, arguments Values, width int) []model.Call {
	terms := arguments.Terms()
	switch kind := strings.TrimSuffix(function, "_outer"); {
	case kind == "stack" && width > 0 && len(arguments.List) > 0:
		calls := make([]model.Call, width)
		for i, value := range arguments.List[1:] {
			calls[i%width].Args = append(calls[i%width].Args, value.Expr...)
		}
		for i := range calls {
			calls[i].Columns = []string{""}
		}
		return calls
	case kind == "posexplode":
		return []model.Call{{Columns: []string{"pos"}, Counts: true}, {Args: terms, Columns: append([]string{"col"}, make([]string, max(width-2, 0))...)}}
	case kind == "range" && width == 0:
		return []model.Call{{Args: terms, Columns: []string{"id"}}}
	default:
		return []model.Call{{Args: terms, Columns: make([]string, width), Spreads: kind == "inline"}}
	}
}

// LateralView starts after those two words.
func (p *Parser) LateralView() model.Source {
	p.Accept("outer")
	name := p.Dotted()
	function := strings.ToLower(name.Last())
	arguments := p.Arguments(function)
	var source model.Source
	if !p.Sees("as") {
		source.Alias = p.Alias()
	}
	if p.Accept("as") || p.SeesName(0) && !p.endsList() {
		p.List(func() { source.Columns = append(source.Columns, p.Name()) })
	}
	source.Calls = p.generatorCalls(function, arguments, len(source.Columns))
	return source
}

// seesGenerator reports a function in a select list that may give several columns.
func (p *Parser) seesGenerator() bool {
	if !p.Is(1, "(") {
		return false
	}
	end := p.After(p.At + 1)
	if p.KeyAt(end) == "as" {
		return p.KeyAt(end+1) == "("
	}
	return p.Dialect.Structs && p.Is(0, "explode", "explode_outer", "posexplode", "posexplode_outer", "inline", "inline_outer", "stack", "json_tuple") &&
		(p.KeyAt(end) == "," || p.KeyAt(end) == "from")
}

func (p *Parser) generated() (items []model.Item) {
	function := p.Key(0)
	p.Skip(1)
	arguments := p.Arguments(function)
	var names []string
	if p.Accept("as") {
		names = p.Names()
	} else if strings.HasPrefix(function, "explode") {
		names = []string{"col"}
	}
	for _, call := range p.generatorCalls(function, arguments, len(names)) {
		if len(call.Columns) == 0 {
			items = append(items, model.Item{Expr: call.Args, Many: true, Spreads: call.Spreads})
		}
		for i, name := range call.Columns {
			if len(items) < len(names) {
				name = names[len(items)]
			}
			if call.Counts {
				call.Args = arguments.Terms()
			}
			if i > 0 || call.Counts {
				call.Args = p.CopyOf(call.Args)
			}
			items = append(items, model.Item{Name: name, Expr: call.Args})
		}
	}
	return items
}

// seesScript is for TRANSFORM (…) USING 'program'.
func (p *Parser) seesScript() bool {
	end := p.After(p.At + 1)
	return p.Sees("transform", "(") && (p.KeyAt(end) == "using" || p.KeyAt(end) == "row" && p.KeyAt(end+1) == "format")
}

// scripted gives the columns that a program prints, each of which may come from all that it is given.
func (p *Parser) scripted() []model.Item {
	p.Skip(1)
	given := p.shapeless(p.Arguments("").Terms())
	p.PassUntil("using")
	p.Skip(2)
	names := []string{"key", "value"}
	if p.Accept("as") {
		if p.Sees("(") {
			names = p.Names()
		} else {
			names = nil
			p.List(func() {
				names = append(names, p.Name())
				p.PassUntil(",", "row", "from")
			})
		}
	}
	p.PassUntil("from")
	return model.Map(names, func(name string) model.Item { return model.Item{Name: name, Expr: p.CopyOf(given)} })
}
