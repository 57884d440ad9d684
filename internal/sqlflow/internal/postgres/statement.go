package postgres

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

func (l *lowerer) statement(node *ast.Node) []model.Statement {
	if l.code != nil {
		if needs := l.maintenance(node); needs != nil {
			return needs
		}
	}
	switch n := node.GetNode().(type) {
	case *ast.Node_SelectStmt:
		return l.topSelect(n.SelectStmt)
	case *ast.Node_InsertStmt, *ast.Node_UpdateStmt, *ast.Node_DeleteStmt, *ast.Node_MergeStmt:
		return model.Running(l.query(node))
	case *ast.Node_ViewStmt:
		view := l.create(n.ViewStmt.View, n.ViewStmt.Aliases)
		view.Query = l.query(n.ViewStmt.Query)
		return []model.Statement{view}
	case *ast.Node_CreateTableAsStmt:
		s := n.CreateTableAsStmt
		table := l.create(s.Into.Rel, s.Into.ColNames)
		table.Query = l.query(s.Query)
		return []model.Statement{table}
	case *ast.Node_CreateStmt:
		return l.createTable(n.CreateStmt)
	case *ast.Node_CreateForeignTableStmt:
		return l.createTable(n.CreateForeignTableStmt.BaseStmt)
	case *ast.Node_CopyStmt:
		return l.copy(n.CopyStmt)
	case *ast.Node_TruncateStmt:
		return model.Map(n.TruncateStmt.Relations, func(table *ast.Node) model.Statement { return model.Emptying(l.table(table.GetRangeVar())) })
	case *ast.Node_RefreshMatViewStmt:
		refresh := model.Emptying(l.table(n.RefreshMatViewStmt.Relation))
		write := &refresh.Query.Writes[0]
		write.Refreshes, write.Concurrent = true, n.RefreshMatViewStmt.Concurrent
		return []model.Statement{refresh}
	case *ast.Node_ExplainStmt:
		return l.statement(n.ExplainStmt.Query)
	case *ast.Node_PrepareStmt:
		return l.statement(n.PrepareStmt.Query)
	case *ast.Node_DeclareCursorStmt:
		return l.statement(n.DeclareCursorStmt.Query)
	case *ast.Node_DoStmt:
		for _, text := range l.strings {
			l.code.Note(text)
		}
		return model.Unseen("a DO block")
	case *ast.Node_ReturnStmt:
		return []model.Statement{{Kind: model.Return, Single: true, Query: &model.Query{Items: []model.Item{{Expr: l.value(n.ReturnStmt.Returnval)}}}}}
	case *ast.Node_CallStmt:
		call := n.CallStmt.Funccall
		procedure := cmp.Or(l.invocation(call), &model.Invocation{Name: l.names(call.Funcname), Count: len(call.Args)})
		return model.Calling(*procedure, l.expr(call.Args))
	case *ast.Node_ExecuteStmt:
		return model.Unseen("a prepared statement")
	case *ast.Node_VariableSetStmt:
		return l.set(n.VariableSetStmt)
	}
	return l.definition(node)
}

func (l *lowerer) create(table *ast.RangeVar, columns []*ast.Node) model.Statement {
	return model.Statement{Kind: model.Create, Table: l.table(table), Columns: l.names(columns), Temporary: table.Relpersistence == "t" || table.Schemaname == "pg_temp"}
}

func (l *lowerer) createTable(s *ast.CreateStmt) []model.Statement {
	table := l.create(s.Relation, nil)
	for _, element := range slices.Concat(s.InhRelations, s.TableElts) {
		switch {
		case element.GetColumnDef() != nil:
			table.Columns = append(table.Columns, element.GetColumnDef().Colname)
		case element.GetTableLikeClause() != nil:
			table.Like = append(table.Like, l.table(element.GetTableLikeClause().Relation))
		case element.GetRangeVar() != nil:
			table.Like = append(table.Like, l.table(element.GetRangeVar()))
		}
	}
	return []model.Statement{table}
}

func (l *lowerer) copy(s *ast.CopyStmt) []model.Statement {
	switch {
	case s.Query != nil:
		return model.Running(l.query(s.Query))
	case s.IsFrom:
		q := model.Loading(l.table(s.Relation), l.names(s.Attlist))
		q.Shape = l.expr(s.WhereClause)
		return model.Running(q)
	}
	items := model.Map(l.names(s.Attlist), func(name string) model.Item {
		return model.Item{Name: name, Expr: model.Expr{{Column: model.Name{name}}}}
	})
	if items == nil {
		items = []model.Item{{Star: true}}
	}
	return model.Running(&model.Query{From: []model.Source{{Table: l.table(s.Relation)}}, Items: items})
}

func (l *lowerer) topSelect(s *ast.SelectStmt) []model.Statement {
	first := s
	for first.Larg != nil {
		first = first.Larg
	}
	if into := first.IntoClause; into != nil {
		table := l.create(into.Rel, into.ColNames)
		table.Query = l.selection(s)
		return []model.Statement{table}
	}
	statements := model.Running(l.selection(s))
	model.Walk(s, func(node any) bool {
		call, ok := node.(*ast.FuncCall)
		if ok && lastName(call.Funcname) == "set_config" && len(call.Args) == 3 && strings.EqualFold(l.constant(call.Args[0]), "search_path") {
			statements = append(statements, l.searchPath(call.Args[1]))
		}
		return true
	})
	return statements
}

func (l *lowerer) searchPath(value *ast.Node) model.Statement {
	list := l.constant(value)
	var schemas []string
	for tokens := range lex.Statements(sources.PostgreSQL.Traits(), list) {
		for _, token := range tokens {
			if token.IsName() || token.Text == lex.Replaced {
				schemas = append(schemas, token.Spelling(sources.PostgreSQL.Traits()))
			}
		}
	}
	return l.path(schemas)
}

func (l *lowerer) path(schemas []string) model.Statement {
	if slices.Contains(schemas, lex.Replaced) {
		return model.Statement{Kind: model.Unread, Reason: "its search path is not a plain list of names"}
	}
	schemas = slices.DeleteFunc(schemas, func(schema string) bool {
		return schema == "" || schema == "$user" || schema == "pg_catalog" || schema == "pg_temp" || l.code != nil && !l.code.Knows(schema)
	})
	return model.Statement{Kind: model.Use, Path: schemas}
}

func (l *lowerer) set(s *ast.VariableSetStmt) []model.Statement {
	if !strings.EqualFold(s.Name, "search_path") && s.Kind != ast.VariableSetKind_VAR_RESET_ALL {
		return nil
	}
	return []model.Statement{l.path(model.Map(s.Args, l.constant))}
}
