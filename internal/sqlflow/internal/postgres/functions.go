package postgres

import (
	"cmp"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// The built-in functions that are common in FROM, by what they return. None reads a table.
var (
	scalarFunctions = lex.NewSet(`unnest generate_series generate_subscripts regexp_matches regexp_match regexp_split_to_table
		string_to_table string_to_array json_object_keys jsonb_object_keys jsonb_path_query now lower upper`)
	valueFunctions  = lex.NewSet(`json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text`)
	pairFunctions   = lex.NewSet(`json_each jsonb_each json_each_text jsonb_each_text each`)
	recordFunctions = lex.NewSet(`json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset aclexplode
		json_populate_record jsonb_populate_record json_populate_recordset jsonb_populate_recordset`)
)

func (l *lowerer) functions(from *ast.RangeFunction) model.Source {
	source := model.Source{}
	for _, entry := range from.Functions {
		pair := entry.GetList().GetItems()
		function, name := pair[0], columnName(pair[0])
		source.Alias = cmp.Or(source.Alias, name)
		defined := l.names(from.Coldeflist)
		if len(pair) > 1 && defined == nil {
			defined = l.names(pair[1].GetList().GetItems())
		}
		if args := function.GetFuncCall().GetArgs(); name == "unnest" && len(args) > 1 {
			for _, arg := range args {
				source.Calls = append(source.Calls, model.Call{Args: l.expr(arg), Columns: []string{name}})
			}
			continue
		}
		column := name
		if len(from.Functions) == 1 {
			column = cmp.Or(from.Alias.GetAliasname(), name)
		}
		source.Calls = append(source.Calls, l.call(function, column, defined))
	}
	if from.Ordinality {
		source.Calls = append(source.Calls, model.Call{Columns: []string{"ordinality"}})
	}
	return l.aliased(source, from.Alias)
}

func (l *lowerer) call(function *ast.Node, column string, defined []string) model.Call {
	call := model.Call{Args: l.expr(function)}
	switch name := columnName(function); {
	case recordFunctions[name]:
	case scalarFunctions[name], function.GetFuncCall() == nil:
		call.Columns = []string{column}
	case valueFunctions[name]:
		call.Columns = []string{"value"}
	case pairFunctions[name]:
		call.Columns = []string{"key", "value"}
	default:
		call.Opaque = strings.Join(l.names(function.GetFuncCall().Funcname), ".")
		if call.Routine = l.invocation(function.GetFuncCall()); call.Routine != nil {
			call.Args = call.Args[1:]
		}
	}
	if defined != nil {
		call.Columns = defined
	} else if l.code != nil {
		call.Like = l.like(function.GetFuncCall())
	}
	return call
}

// like is the argument whose rows a built-in function gives, if it may be one with rows.
func (l *lowerer) like(call *ast.FuncCall) *model.Term {
	name := lastName(call.GetFuncname())
	if len(call.GetArgs()) == 0 || name != "unnest" && !strings.Contains(name, "_populate_record") {
		return nil
	}
	first := call.Args[0]
	if typed := l.typeOf(first); typed != nil {
		return &typed[0]
	}
	if inner := lastName(first.GetFuncCall().GetFuncname()); first.GetTypeCast() != nil || inner != "" && !strings.HasPrefix(inner, "array_") {
		return nil
	}
	return &model.Term{}
}
