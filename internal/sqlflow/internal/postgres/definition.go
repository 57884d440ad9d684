package postgres

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// definition lowers the statements that take a table's name away. All others do nothing that matters here.
func (l *lowerer) definition(node *ast.Node) []model.Statement {
	switch n := node.GetNode().(type) {
	case *ast.Node_DropStmt:
		if s := n.DropStmt; isTable(s.RemoveType) {
			return model.Map(s.Objects, func(object *ast.Node) model.Statement {
				return model.Statement{Kind: model.Drop, Table: l.names(object.GetList().GetItems())}
			})
		}
	case *ast.Node_RenameStmt:
		if s := n.RenameStmt; isTable(s.RenameType) {
			return []model.Statement{{Kind: model.Rename, Table: l.table(s.Relation), To: model.Name{s.Newname}}}
		}
	case *ast.Node_AlterObjectSchemaStmt:
		if s := n.AlterObjectSchemaStmt; isTable(s.ObjectType) {
			table := l.table(s.Relation)
			return []model.Statement{{Kind: model.Rename, Table: table, To: model.Name{s.Newschema, table.Last()}}}
		}
	}
	return nil
}

func isTable(kind ast.ObjectType) bool {
	switch kind {
	case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_VIEW, ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_FOREIGN_TABLE:
		return true
	}
	return false
}
