package postgres

import (
	"cmp"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

func (l *lowerer) expr(nodes ...any) model.Expr {
	var terms model.Expr
	var passed map[*ast.ColumnRef]bool
	var visit func(any) bool
	visit = func(node any) bool {
		if l.code != nil {
			for _, column := range passedColumns(node) {
				if passed == nil {
					passed = map[*ast.ColumnRef]bool{}
				}
				passed[column] = true
			}
		}
		switch n := node.(type) {
		case *ast.A_Const, *ast.TypeName, *ast.Node_String_:
		case *ast.ColumnRef:
			if name, star := l.reference(n.Fields); !star {
				terms = append(terms, model.Term{Column: name, Passed: passed[n]})
			} else if len(name) > 0 {
				terms = append(terms, model.Term{Row: name})
			}
		case *ast.ParamRef:
			if !l.blanksParameters {
				terms = append(terms, model.Term{Column: parameterName(n)})
			}
		case *ast.A_Indirection:
			terms = append(terms, l.allPicked(n)...)
			if l.variableOrColumn(n.Arg) == nil {
				model.Walk(n.Arg, visit)
			}
			model.Walk(n.Indirection, visit)
		case *ast.TypeCast:
			terms = append(terms, l.heads(n)...)
			return true
		case *ast.A_Expr:
			terms = append(terms, l.compared(n)...)
			return true
		case *ast.SelectStmt:
			terms = append(terms, model.Term{Query: l.selection(n)})
		case *ast.SubLink:
			model.Walk(n.Testexpr, visit)
			term := model.Term{Query: l.query(n.Subselect), Indirect: n.SubLinkType == ast.SubLinkType_EXISTS_SUBLINK}
			if l.code != nil && !term.Indirect {
				term.Width = cmp.Or(l.width(n.Testexpr), model.AnyCount)
			}
			terms = append(terms, term)
		case *ast.CaseExpr:
			choices := model.Map(n.Args, func(when *ast.Node) *ast.Node { return when.GetCaseWhen().GetExpr() })
			terms = append(terms, append(l.expr(n.Arg), l.comparison(n.Arg, choices...)...).Indirect()...)
			model.Walk([]any{n.Args, n.Defresult}, visit)
		case *ast.CaseWhen:
			terms = append(terms, l.expr(n.Expr).Indirect()...)
			model.Walk(n.Result, visit)
		case *ast.FuncCall:
			terms = append(terms, l.heads(n)...)
			model.Walk(n.Args, visit)
			order := l.expr(n.AggOrder)
			// percentile_cont and its kin return one of the values that they order.
			if name := n.Funcname[len(n.Funcname)-1].GetString_().GetSval(); !n.AggWithinGroup || name == "listagg" {
				order.Indirect()
			}
			terms = append(append(terms, order...), l.expr(n.AggFilter, n.Over).Indirect()...)
		case *ast.JsonAggConstructor:
			terms = append(terms, l.expr(n.AggFilter, n.AggOrder, n.Over).Indirect()...)
		case *ast.WindowDef:
			terms = append(terms, l.window(n, cmp.Or(n.Refname, n.Name))...)
		default:
			return true
		}
		return false
	}
	model.Walk(nodes, visit)
	return terms
}

func (l *lowerer) window(window *ast.WindowDef, base string) model.Expr {
	terms := l.expr(window.PartitionClause, window.OrderClause, window.StartOffset, window.EndOffset)
	if base != "" {
		terms = append(terms, model.Term{Window: base})
	}
	return terms.Indirect()
}

// reference reads a dotted name, without the star that it may end in.
func (l *lowerer) reference(fields []*ast.Node) (name model.Name, star bool) {
	if last := len(fields) - 1; last >= 0 && fields[last].GetAStar() != nil {
		return l.names(fields[:last]), true
	}
	return l.names(fields), false
}

// columnName is what PostgreSQL calls a result column that has no alias; empty for "?column?".
func columnName(node *ast.Node) string {
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		return lastName(n.ColumnRef.Fields)
	case *ast.Node_AIndirection:
		return cmp.Or(lastName(n.AIndirection.Indirection), columnName(n.AIndirection.Arg))
	case *ast.Node_FuncCall:
		return lastName(n.FuncCall.Funcname)
	case *ast.Node_TypeCast:
		if name := columnName(n.TypeCast.Arg); name != "" && name != "case" {
			return name
		}
		return lastName(n.TypeCast.TypeName.GetNames())
	case *ast.Node_CollateClause:
		return columnName(n.CollateClause.Arg)
	case *ast.Node_CaseExpr:
		return cmp.Or(columnName(n.CaseExpr.Defresult), "case")
	case *ast.Node_CoalesceExpr:
		return "coalesce"
	case *ast.Node_AArrayExpr:
		return "array"
	case *ast.Node_RowExpr:
		return "row"
	case *ast.Node_GroupingFunc:
		return "grouping"
	case *ast.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"))
	case *ast.Node_SqlvalueFunction:
		return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N"))
	case *ast.Node_AExpr:
		if n.AExpr.Kind == ast.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif"
		}
	case *ast.Node_SubLink:
		return subqueryName(n.SubLink)
	}
	return ""
}

func subqueryName(link *ast.SubLink) string {
	switch targets := link.Subselect.GetSelectStmt().GetTargetList(); {
	case link.SubLinkType == ast.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case link.SubLinkType == ast.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case link.SubLinkType == ast.SubLinkType_EXPR_SUBLINK && len(targets) > 0:
		return cmp.Or(targets[0].GetResTarget().GetName(), columnName(targets[0].GetResTarget().GetVal()))
	}
	return ""
}

func lastName(nodes []*ast.Node) (name string) {
	for _, node := range nodes {
		name = cmp.Or(node.GetString_().GetSval(), name)
	}
	return name
}
