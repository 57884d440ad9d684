package mysql

import (
	"slices"

	"github.com/sqlc-dev/marino/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

func (l *lowerer) statement(node ast.StmtNode) []model.Statement {
	switch n := node.(type) {
	case *ast.SelectStmt, *ast.SetOprStmt:
		return model.Running(l.query(n))
	case *ast.InsertStmt:
		return model.Running(l.insert(n))
	case *ast.UpdateStmt:
		q := &model.Query{From: l.targets(n.TableRefs), Shape: l.expr(n.Where), Writes: l.assignments(n.List)}
		return model.Running(l.around(q, n.With, n.Order))
	case *ast.DeleteStmt:
		return model.Running(l.delete(n))
	case *ast.TruncateTableStmt:
		return []model.Statement{model.Emptying(tableName(n.Table))}
	case *ast.LoadDataStmt:
		q := model.Loading(tableName(n.Table), model.Map(n.Columns, bareName))
		q.Writes = append(q.Writes, l.assignments(n.ColumnAssignments)...)
		return model.Running(q)
	case *ast.ExplainStmt:
		return l.statement(n.Stmt)
	case *ast.SetStmt, *ast.DoStmt:
		return model.Evaluating(l.withoutColumns(l.expr(n)))
	case *ast.CallStmt:
		return model.Calling(invocation(n.Procedure), l.withoutColumns(l.expr(n.Procedure.Args)))
	case *ast.ExecuteStmt:
		return model.Unseen("a prepared statement")
	case *ast.UseStmt:
		return []model.Statement{{Kind: model.Use, Path: []string{n.DBName}}}
	case *ast.AlterTableStmt, *ast.CreateIndexStmt, *ast.DropIndexStmt, *ast.AnalyzeTableStmt, *ast.OptimizeTableStmt, *ast.ShowStmt:
		if l.inRoutine() {
			return references(node)
		}
	}
	return l.definition(node)
}

// targets is the table list of a statement that writes.
func (l *lowerer) targets(clause *ast.TableRefsClause) []model.Source {
	sources := l.from(clause)
	sources[0].Target = sources[0].Table != nil
	return sources
}

func (l *lowerer) assignments(list []*ast.Assignment) []model.Write {
	return model.Map(list, func(a *ast.Assignment) model.Write {
		write := model.Assign(columnName(a.Column), l.expr(a.Expr))
		write.Overrides, write.Nulls = isDefault(a.Expr), model.Places([][]ast.ExprNode{{a.Expr}}, isNull)
		return write
	})
}

func isDefault(value ast.ExprNode) bool {
	n, is := value.(*ast.DefaultExpr)
	return is && n.Name == nil
}

func isNull(value ast.ExprNode) bool {
	n, is := value.(ast.ValueExpr)
	return is && n.GetValue() == nil
}

func (l *lowerer) insert(s *ast.InsertStmt) *model.Query {
	q := &model.Query{From: l.targets(s.Table)}
	write := model.Write{Columns: model.Map(s.Columns, bareName), Rows: &model.Query{}}
	write.Merges = s.IsReplace || len(s.OnDuplicate) > 0
	if !s.IgnoreErr {
		write.Nulls = model.Places(s.Lists, isNull)
	}
	write.Defaults = model.Places(s.Lists, isDefault)
	if s.Select != nil {
		write.Rows = l.query(s.Select)
	}
	for _, row := range s.Lists {
		// A value may name a column of the row that is being built.
		write.Rows.AddRow(model.Map(l.values(row), l.withoutColumns))
	}
	if len(s.OnDuplicate) == 0 {
		q.Writes = []model.Write{write}
		return q
	}
	write.Proposed, write.ProposedColumns = "values", model.Map(s.ColumnAliases, func(name *ast.CIStr) string { return name.O })
	if s.RowAlias != nil {
		write.Proposed = s.RowAlias.O
	}
	l.proposed = write.Proposed
	updates, target := l.assignments(s.OnDuplicate), q.From[0].Table
	namesOthers := false
	for i := range updates {
		updates[i].Target = target
		namesOthers = namesOthers || slices.ContainsFunc(updates[i].Rows.Items[0].Expr, func(term model.Term) bool {
			qualifier := term.Column.Qualifier().Last()
			return term.Call == nil && qualifier != write.Proposed && qualifier != target.Last() && !slices.Equal(term.Column, updates[i].Columns)
		})
	}
	if namesOthers { // the update also sees the tables of the SELECT
		q.From, q.With, q.Recursive = append(q.From, write.Rows.From...), write.Rows.With, write.Rows.Recursive
	}
	q.Writes = append([]model.Write{write}, updates...)
	return q
}

func (l *lowerer) delete(s *ast.DeleteStmt) *model.Query {
	q := &model.Query{From: l.targets(s.TableRefs), Shape: l.expr(s.Where), Writes: []model.Write{{Action: model.Delete}}}
	if s.Tables != nil {
		q.Writes = model.Map(s.Tables.Tables, func(table *ast.TableName) model.Write {
			return model.Write{Action: model.Delete, Target: tableName(table)}
		})
	}
	return l.around(q, s.With, s.Order)
}

func (l *lowerer) definition(node ast.StmtNode) []model.Statement {
	switch n := node.(type) {
	case *ast.CreateViewStmt:
		return l.view(n.ViewName, n.Cols, n.Select)
	case *ast.AlterViewStmt:
		return l.view(n.ViewName, n.Cols, n.Select)
	case *ast.CreateTableStmt:
		table := model.Statement{Kind: model.Create, Table: tableName(n.Table), Temporary: n.TemporaryKeyword != ast.TemporaryNone}
		table.Columns = model.Map(n.Cols, func(column *ast.ColumnDef) string { return bareName(column.Name) })
		if n.Select != nil {
			table.Query, table.Appends = l.query(n.Select), true
		}
		if n.ReferTable != nil {
			table.Like = []model.Name{tableName(n.ReferTable)}
		}
		return []model.Statement{table}
	case *ast.DropTableStmt:
		return model.Map(n.Tables, func(table *ast.TableName) model.Statement {
			return model.Statement{Kind: model.Drop, Table: tableName(table), Temporary: n.TemporaryKeyword != ast.TemporaryNone}
		})
	case *ast.RenameTableStmt:
		return model.Map(n.TableToTables, func(pair *ast.TableToTable) model.Statement {
			return model.Statement{Kind: model.Rename, Table: tableName(pair.OldTable), To: tableName(pair.NewTable)}
		})
	case *ast.AlterTableStmt:
		return renames(n)
	}
	return nil
}

func (l *lowerer) view(name *ast.TableName, columns []ast.CIStr, query ast.Node) []model.Statement {
	return []model.Statement{{Kind: model.Create, Table: tableName(name), Columns: model.Map(columns, original), Query: l.query(query)}}
}

func renames(s *ast.AlterTableStmt) (rename []model.Statement) {
	for _, spec := range s.Specs {
		if spec.Tp == ast.AlterTableRenameTable {
			rename = []model.Statement{{Kind: model.Rename, Table: tableName(s.Table), To: tableName(spec.NewTable)}}
		}
	}
	return rename
}
