package mysql

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sqlc-dev/marino/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

func original(name ast.CIStr) string { return name.O }

func tableName(table *ast.TableName) model.Name { return model.NewName(table.Schema.O, table.Name.O) }

func columnName(column *ast.ColumnName) model.Name {
	return model.NewName(column.Schema.O, column.Table.O, column.Name.O)
}

func bareName(column *ast.ColumnName) string { return column.Name.O }

func (l *lowerer) query(node ast.Node) *model.Query {
	switch n := node.(type) {
	case *ast.SelectStmt:
		return l.selection(n)
	case *ast.SubqueryExpr:
		return l.query(n.Query)
	case *ast.SetOprStmt:
		return l.around(l.query(n.SelectList), n.With, n.OrderBy)
	case *ast.SetOprSelectList:
		q := l.query(n.Selects[0])
		for _, branch := range n.Selects[1:] {
			q = model.Combine(q, l.query(branch), subtracts(branch))
		}
		return l.around(q, n.With, n.OrderBy)
	}
	l.unsupported = true
	return &model.Query{}
}

func subtracts(branch ast.Node) bool {
	var operator *ast.SetOprType
	switch n := branch.(type) {
	case *ast.SelectStmt:
		operator = n.AfterSetOperator
	case *ast.SetOprSelectList:
		operator = n.AfterSetOperator
	}
	return operator != nil && (*operator == ast.Except || *operator == ast.ExceptAll)
}

// around adds the clauses that stand outside a query.
func (l *lowerer) around(q *model.Query, with *ast.WithClause, order *ast.OrderByClause) *model.Query {
	if order != nil {
		q.Shape = append(q.Shape, l.keys(order.Items, model.AliasFirst)...)
	}
	if with == nil {
		return q
	}
	if q.With != nil {
		q = &model.Query{Branches: []*model.Query{q}}
	}
	q.Recursive = with.IsRecursive
	q.With = model.Map(with.CTEs, func(cte *ast.CommonTableExpression) model.CTE {
		return model.CTE{Name: cte.Name.O, Columns: model.Map(cte.ColNameList, original), Query: l.query(cte.Query)}
	})
	return q
}

func (l *lowerer) selection(s *ast.SelectStmt) *model.Query {
	q := &model.Query{From: l.from(s.From), Shape: slices.Concat(l.expr(s.Where), l.expr(s.Having).Seeing(model.InputFirst))}
	switch s.Kind {
	case ast.SelectStmtKindValues:
		for _, row := range s.Lists {
			q.AddRow(l.values(row.Values))
		}
		for i := range q.Items {
			q.Items[i].Name = "column_" + strconv.Itoa(i)
		}
	case ast.SelectStmtKindTable:
		q.Items = []model.Item{{Star: true}}
	default:
		q.Items = model.Map(s.Fields.Fields, l.item)
		for i, field := range s.Fields.Fields {
			_, isColumn := field.Expr.(*ast.ColumnNameExpr)
			q.Items[i].Plain = isColumn && s.GroupBy != nil
		}
	}
	for i := range s.WindowSpecs {
		window := &s.WindowSpecs[i]
		q.Windows = append(q.Windows, model.Item{Name: window.Name.O, Expr: l.window(window, window.Ref.O)})
	}
	if s.GroupBy != nil {
		q.Shape = append(q.Shape, l.keys(s.GroupBy.Items, model.InputFirst).Grouping()...)
	}
	return l.around(q, s.With, s.OrderBy)
}

func (l *lowerer) values(row []ast.ExprNode) []model.Expr {
	return model.Map(row, func(value ast.ExprNode) model.Expr { return l.expr(value) })
}

func (l *lowerer) item(field *ast.SelectField) model.Item {
	if star := field.WildCard; star != nil {
		return model.Item{Star: true, Of: model.NewName(star.Schema.O, star.Table.O)}
	}
	// MySQL names any other column by its text, which may hold literals.
	item, value := model.Item{Name: field.AsName.O, Expr: l.expr(field.Expr)}, field.Expr
	for inner, ok := value.(*ast.ParenthesesExpr); ok; inner, ok = value.(*ast.ParenthesesExpr) {
		value = inner.Expr
	}
	switch n := value.(type) {
	case *ast.ColumnNameExpr:
		item.Name = cmp.Or(item.Name, n.Name.Name.O)
	case *ast.VariableExpr:
		item.Many = n.Name == moreValues
	}
	return item
}

func (l *lowerer) keys(items []*ast.ByItem, lookup model.Lookup) model.Expr {
	var keys model.Expr
	for _, item := range items {
		switch n := item.Expr.(type) {
		case *ast.PositionExpr:
			if n.N > 0 {
				keys = append(keys, model.Term{Position: n.N})
			}
		case *ast.ColumnNameExpr:
			keys = append(keys, l.expr(n).Seeing(lookup)...)
		default:
			keys = append(keys, l.expr(n).Seeing(model.InputFirst)...)
		}
	}
	return keys
}

func (l *lowerer) from(clause *ast.TableRefsClause) []model.Source {
	if clause == nil {
		return nil
	}
	return []model.Source{l.source(clause.TableRefs)}
}

func (l *lowerer) source(node ast.ResultSetNode) model.Source {
	switch n := node.(type) {
	case *ast.TableName:
		source := model.Source{Table: tableName(n)}
		for _, hint := range n.IndexHints {
			source.Indexes = append(source.Indexes, model.Map(hint.IndexNames, original)...)
		}
		return source
	case *ast.TableSource:
		source := l.source(n.Source)
		source.Alias, source.Columns, source.Lateral = n.AsName.O, model.Map(n.ColumnNames, original), n.Lateral
		return source
	case *ast.JSONTableExpr:
		call := model.Call{Args: l.expr(n.Doc)}
		model.Walk(n.Columns, func(node any) bool {
			if column, ok := node.(*ast.JSONTableColumn); ok && !column.Nested {
				call.Columns = append(call.Columns, column.Name.O)
			}
			return true
		})
		return model.Source{Calls: []model.Call{call}}
	case *ast.Join:
		return l.join(n)
	}
	return model.Source{Query: l.query(node)}
}

func (l *lowerer) join(join *ast.Join) model.Source {
	if join.Right == nil {
		return l.source(join.Left)
	}
	left, right := l.source(join.Left), l.source(join.Right)
	right.On, right.Using, right.Natural = l.expr(join.On), model.Map(join.Using, bareName), join.NaturalJoin
	switch join.Tp {
	case ast.LeftJoin:
		right.Outer = model.Left
	case ast.RightJoin:
		right.Outer = model.Right
	}
	return model.Join(left, right)
}

func (l *lowerer) expr(nodes ...any) model.Expr {
	var terms model.Expr
	var visit func(any) bool
	visit = func(node any) bool {
		switch n := node.(type) {
		case ast.ValueExpr:
		case *ast.ColumnName:
			terms = append(terms, model.Term{Column: columnName(n)})
		case *ast.MatchAgainst:
			columns := l.expr(n.ColumnNames)
			columns[0].Searched = model.Map(n.ColumnNames, bareName)
			terms = slices.Concat(terms, columns, l.expr(n.Against))
		case *ast.ValuesExpr:
			terms = append(terms, model.Term{Column: model.NewName(l.proposed, n.Column.Name.Name.O)})
		case *ast.SubqueryExpr:
			terms = append(terms, model.Term{Query: l.query(n)})
		case *ast.ExistsSubqueryExpr:
			terms = append(terms, l.expr(n.Sel).Indirect()...)
		case *ast.CaseExpr:
			terms = append(terms, l.expr(n.Value).Indirect()...)
			model.Walk([]any{n.WhenClauses, n.ElseClause}, visit)
		case *ast.WhenClause:
			terms = append(terms, l.expr(n.Expr).Indirect()...)
			model.Walk(n.Result, visit)
		case *ast.VariableExpr:
			if l.inRoutine() && !n.IsSystem && n.Value == nil {
				terms = append(terms, model.Term{Column: userVariable(l.userVariables, n.Name)})
			}
			return true
		case *ast.TableNameExpr:
			terms = append(terms, model.Term{Object: tableName(n.Name)})
		case *ast.FuncCallExpr:
			if mayBeStored(n) {
				terms = append(terms, model.Term{Call: new(invocation(n))})
			}
			if n.FnName.L != "if" || len(n.Args) == 0 {
				return true
			}
			terms = append(terms, l.expr(n.Args[0]).Indirect()...)
			model.Walk(n.Args[1:], visit)
		case *ast.OrderByClause:
			terms = append(terms, l.expr(n.Items).Indirect()...)
		case *ast.WindowFuncExpr:
			model.Walk(n.Args, visit)
			terms = append(terms, l.window(&n.Spec, cmp.Or(n.Spec.Ref.O, n.Spec.Name.O))...)
		default:
			return true
		}
		return false
	}
	model.Walk(nodes, visit)
	return terms
}

func (l *lowerer) window(window *ast.WindowSpec, base string) model.Expr {
	terms := l.expr(window.PartitionBy, window.OrderBy, window.Frame)
	if base != "" {
		terms = append(terms, model.Term{Window: base})
	}
	return terms.Indirect()
}
