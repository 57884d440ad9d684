package standard

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// generatorCalls are those of a function whose columns depend on its arguments. width is 0 where they are given no names.
func (p *parser) generatorCalls(function string, arguments values, width int) []model.Call {
	terms := arguments.terms()
	switch kind := strings.TrimSuffix(function, "_outer"); {
	case kind == "stack" && width > 0 && len(arguments.list) > 0:
		calls := make([]model.Call, width)
		for i, value := range arguments.list[1:] {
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

func (p *parser) lateralView() model.Source {
	p.accept("outer")
	name := p.dotted()
	function := strings.ToLower(name.Last())
	arguments := p.arguments(function)
	var source model.Source
	if !p.sees("as") {
		source.Alias = p.alias()
	}
	if p.accept("as") || p.seesName(0) && !p.endsList() {
		p.list(func() { source.Columns = append(source.Columns, p.name()) })
	}
	source.Calls = p.generatorCalls(function, arguments, len(source.Columns))
	return source
}

// seesGenerator reports a function in a select list that may give several columns.
func (p *parser) seesGenerator() bool {
	if !p.is(1, "(") {
		return false
	}
	end := p.after(p.at + 1)
	if p.keyAt(end) == "as" {
		return p.keyAt(end+1) == "("
	}
	return p.dialect.Structs && p.is(0, "explode", "explode_outer", "posexplode", "posexplode_outer", "inline", "inline_outer", "stack", "json_tuple") &&
		(p.keyAt(end) == "," || p.keyAt(end) == "from")
}

func (p *parser) generated() (items []model.Item) {
	function := p.key(0)
	p.skip(1)
	arguments := p.arguments(function)
	var names []string
	if p.accept("as") {
		names = p.names()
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
				call.Args = arguments.terms()
			}
			if i > 0 || call.Counts {
				call.Args = p.copyOf(call.Args)
			}
			items = append(items, model.Item{Name: name, Expr: call.Args})
		}
	}
	return items
}
