package postgres

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

func (l *lowerer) names(nodes []*ast.Node) []string {
	return model.Map(nodes, func(node *ast.Node) string {
		return cmp.Or(node.GetString_().GetSval(), node.GetColumnDef().GetColname(), node.GetRangeTableFuncCol().GetColname())
	})
}

func (l *lowerer) table(table *ast.RangeVar) model.Name {
	return model.NewName(table.GetCatalogname(), table.GetSchemaname(), table.GetRelname())
}

func (l *lowerer) query(node *ast.Node) *model.Query {
	switch n := node.GetNode().(type) {
	case *ast.Node_SelectStmt:
		return l.selection(n.SelectStmt)
	case *ast.Node_InsertStmt:
		return l.insert(n.InsertStmt)
	case *ast.Node_UpdateStmt:
		return l.update(n.UpdateStmt)
	case *ast.Node_DeleteStmt:
		return l.delete(n.DeleteStmt)
	case *ast.Node_MergeStmt:
		return l.merge(n.MergeStmt)
	}
	l.unsupported = true
	return &model.Query{}
}

func (l *lowerer) selection(s *ast.SelectStmt) *model.Query {
	q := &model.Query{From: l.sources(s.FromClause), Items: l.items(s.TargetList)}
	for i, target := range s.TargetList {
		q.Items[i].Plain = s.GroupClause != nil && target.GetResTarget().GetVal().GetColumnRef() != nil
	}
	if s.Larg != nil {
		q = model.Combine(l.selection(s.Larg), l.selection(s.Rarg), s.Op == ast.SetOperation_SETOP_EXCEPT)
	}
	if s.ValuesLists != nil {
		q = l.values(s.ValuesLists)
	}
	for _, node := range s.WindowClause {
		window := node.GetWindowDef()
		q.Windows = append(q.Windows, model.Item{Name: window.GetName(), Expr: l.window(window, window.GetRefname())})
	}
	q.Shape = slices.Concat(l.expr(s.WhereClause, s.HavingClause), l.keys(s.GroupClause, model.InputFirst).Grouping(), l.keys(s.DistinctClause, model.AliasFirst),
		l.keys(s.SortClause, model.AliasFirst), l.expr(s.LimitCount, s.LimitOffset))
	return l.with(s.WithClause, q)
}

// values folds rows into one select list, unless a star leaves their values' places open.
func (l *lowerer) values(rows []*ast.Node) *model.Query {
	q, starred := l.row(rows[0].GetList().GetItems()), slices.ContainsFunc(rows, hasStar)
	for _, row := range rows[1:] {
		if values := row.GetList().GetItems(); starred {
			q = model.Combine(q, l.row(values), false)
		} else {
			q.AddRow(model.Map(values, l.value))
		}
	}
	for i := range q.Items {
		q.Items[i].Name = "column" + strconv.Itoa(i+1)
	}
	return q
}

func hasStar(row *ast.Node) bool { return slices.ContainsFunc(row.GetList().GetItems(), spreads) }

// derived is a query whose columns are found by name.
func (l *lowerer) derived(node *ast.Node) *model.Query {
	first := node.GetSelectStmt()
	for first.GetLarg() != nil {
		first = first.Larg
	}
	q := l.query(node)
	q.Numbered = slices.ContainsFunc(first.GetValuesLists(), hasStar)
	return q
}

// keys lowers GROUP BY and ORDER BY, where a number or a bare name may point into the select list.
func (l *lowerer) keys(nodes []*ast.Node, lookup model.Lookup) model.Expr {
	var keys model.Expr
	for _, node := range nodes {
		node = cmp.Or(node.GetSortBy().GetNode(), node)
		switch position := node.GetAConst().GetIval().GetIval(); {
		case position > 0:
			keys = append(keys, model.Term{Position: int(position)})
		case node.GetGroupingSet() != nil || node.GetRowExpr() != nil && lookup == model.InputFirst:
			keys = append(keys, l.keys(slices.Concat(node.GetGroupingSet().GetContent(), node.GetRowExpr().GetArgs()), lookup)...)
		case node.GetColumnRef() != nil:
			keys = append(keys, l.expr(node).Seeing(lookup)...)
		default:
			keys = append(keys, l.expr(node)...)
		}
	}
	return keys
}

func (l *lowerer) with(clause *ast.WithClause, q *model.Query) *model.Query {
	q.Recursive = clause.GetRecursive()
	q.With = model.Map(clause.GetCtes(), func(node *ast.Node) model.CTE {
		cte := node.GetCommonTableExpr()
		added := []string{cte.SearchClause.GetSearchSeqColumn(), cte.CycleClause.GetCycleMarkColumn(), cte.CycleClause.GetCyclePathColumn()}
		added = slices.DeleteFunc(added, func(name string) bool { return name == "" })
		return model.CTE{Name: cte.Ctename, Columns: l.names(cte.Aliascolnames), Query: l.derived(cte.Ctequery), Added: added}
	})
	return q
}

func (l *lowerer) items(targets []*ast.Node) []model.Item {
	return model.Map(targets, func(node *ast.Node) model.Item {
		target := node.GetResTarget()
		item := l.item(target.GetVal())
		if !item.Star && !item.Many {
			item.Name = cmp.Or(target.GetName(), columnName(target.GetVal()))
		}
		return item
	})
}

func (l *lowerer) item(value *ast.Node) model.Item {
	if name, star := l.reference(value.GetColumnRef().GetFields()); star {
		return model.Item{Star: true, Of: name}
	}
	_, many := l.reference(value.GetAIndirection().GetIndirection())
	return model.Item{Many: many, Expr: l.value(value)}
}

func (l *lowerer) sources(nodes []*ast.Node) []model.Source { return model.Map(nodes, l.source) }

func (l *lowerer) source(node *ast.Node) model.Source {
	switch n := node.GetNode().(type) {
	case *ast.Node_RangeVar:
		return l.aliased(model.Source{Table: l.table(n.RangeVar)}, n.RangeVar.Alias)
	case *ast.Node_RangeSubselect:
		return l.aliased(model.Source{Query: l.derived(n.RangeSubselect.Subquery), Lateral: n.RangeSubselect.Lateral}, n.RangeSubselect.Alias)
	case *ast.Node_JoinExpr:
		return l.join(n.JoinExpr)
	case *ast.Node_RangeFunction:
		return l.functions(n.RangeFunction)
	case *ast.Node_RangeTableSample:
		sample := n.RangeTableSample
		return model.Join(l.source(sample.Relation), model.Source{Query: &model.Query{}, On: l.expr(sample.Args, sample.Repeatable)})
	case *ast.Node_RangeTableFunc:
		call := model.Call{Args: l.expr(n.RangeTableFunc), Columns: l.names(n.RangeTableFunc.Columns)}
		return l.aliased(model.Source{Calls: []model.Call{call}, Alias: "xmltable"}, n.RangeTableFunc.Alias)
	case *ast.Node_JsonTable:
		call := model.Call{Args: l.expr(n.JsonTable)}
		model.Walk(n.JsonTable.Columns, func(node any) bool {
			if column, ok := node.(*ast.JsonTableColumn); ok && column.Name != "" {
				call.Columns = append(call.Columns, column.Name)
			}
			return true
		})
		return l.aliased(model.Source{Calls: []model.Call{call}, Alias: "json_table"}, n.JsonTable.Alias)
	}
	l.unsupported = true
	return model.Source{}
}

func (l *lowerer) aliased(source model.Source, alias *ast.Alias) model.Source {
	if alias != nil {
		source.Alias, source.Columns = alias.Aliasname, l.names(alias.Colnames)
	}
	return source
}

func (l *lowerer) join(join *ast.JoinExpr) model.Source {
	left, right := l.source(join.Larg), l.source(join.Rarg)
	right.On, right.Natural = l.expr(join.Quals), join.IsNatural
	right.Using, right.UsingAlias = l.names(join.UsingClause), join.JoinUsingAlias.GetAliasname()
	switch join.Jointype {
	case ast.JoinType_JOIN_LEFT:
		right.Outer = model.Left
	case ast.JoinType_JOIN_RIGHT:
		right.Outer = model.Right
	}
	return l.aliased(model.Join(left, right), join.Alias)
}
