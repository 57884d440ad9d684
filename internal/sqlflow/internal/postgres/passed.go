package postgres

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/sources/lex"
)

// What takes a bigint or a numeric wherever it takes an integer.
var (
	takesAnyNumber = lex.NewSet(`count sum avg min max abs sign ceil ceiling floor mod div power sqrt concat concat_ws format to_char
		array_agg json_agg jsonb_agg to_json to_jsonb json_build_object jsonb_build_object json_build_array jsonb_build_array`)
	anyNumberOperators = []string{"*", "/", "%", "^", "||"}
)

// passedColumns lists those whose type a call or an operator may be particular about, as "left" and "date + n" are.
func passedColumns(node any) []*ast.ColumnRef {
	switch n := node.(type) {
	case *ast.FuncCall:
		if !takesAnyNumber[lastName(n.Funcname)] {
			return typingColumns(0, n.Args...)
		}
	case *ast.A_Expr:
		operator := lastName(n.Name)
		counts := (operator == "+" || operator == "-") && (n.Lexpr == nil || n.Lexpr.GetAConst() != nil || n.Rexpr.GetAConst() != nil)
		if !comparing[operator] && !counts && !slices.Contains(anyNumberOperators, operator) {
			return typingColumns(0, n.Lexpr, n.Rexpr)
		}
	}
	return nil
}

// maxTypingDepth keeps a long chain of operators from being walked once for each of them.
const maxTypingDepth = 8

// typingColumns lists those that the values take their types from. A cast ends that.
func typingColumns(depth int, values ...*ast.Node) (columns []*ast.ColumnRef) {
	if depth > maxTypingDepth {
		return nil
	}
	for _, value := range values {
		for _, result := range resultsOf(value) {
			var inner []*ast.Node
			switch n := result.GetNode().(type) {
			case *ast.Node_ColumnRef:
				columns = append(columns, n.ColumnRef)
			case *ast.Node_NamedArgExpr:
				inner = []*ast.Node{n.NamedArgExpr.Arg}
			case *ast.Node_AExpr:
				if !comparing[lastName(n.AExpr.Name)] {
					inner = []*ast.Node{n.AExpr.Lexpr, n.AExpr.Rexpr}
				}
			case *ast.Node_MinMaxExpr:
				inner = n.MinMaxExpr.Args
			case *ast.Node_FuncCall:
				if lastName(n.FuncCall.Funcname) != "count" {
					inner = n.FuncCall.Args
				}
			}
			columns = append(columns, typingColumns(depth+1, inner...)...)
		}
	}
	return columns
}
