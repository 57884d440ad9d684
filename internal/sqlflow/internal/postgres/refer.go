package postgres

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

// maintenance lowers the DDL in a routine to the names that it needs. It returns nil for any other statement.
func (l *lowerer) maintenance(node *ast.Node) []model.Statement {
	refer := model.Statement{Kind: model.Refer}
	switch n := node.GetNode().(type) {
	case *ast.Node_AlterTableStmt:
		return l.altered(n.AlterTableStmt)
	case *ast.Node_IndexStmt:
		s := n.IndexStmt
		refer.Table, refer.Query = l.table(s.Relation), &model.Query{Shape: l.expr(s.IndexParams, s.WhereClause)}
		for _, key := range append(s.IndexParams, s.IndexIncludingParams...) {
			if name := key.GetIndexElem().GetName(); name != "" {
				refer.Columns = append(refer.Columns, name)
			}
		}
	case *ast.Node_RenameStmt:
		s := n.RenameStmt
		if s.RenameType != ast.ObjectType_OBJECT_COLUMN {
			return nil
		}
		// It is most often run only where the old name is still there.
		refer.Table, refer.Columns, refer.Reshapes, refer.Tolerant = l.table(s.Relation), []string{s.Subname}, true, true
	case *ast.Node_DropStmt:
		return l.dropped(n.DropStmt)
	case *ast.Node_AlterSeqStmt:
		return model.Evaluating(model.Expr{{Object: l.table(n.AlterSeqStmt.Sequence)}})
	case *ast.Node_GrantStmt:
		if n.GrantStmt.Objtype != ast.ObjectType_OBJECT_TABLE {
			return nil
		}
		return l.referred(node)
	case *ast.Node_VacuumStmt:
		return model.Map(n.VacuumStmt.Rels, func(node *ast.Node) model.Statement {
			of := node.GetVacuumRelation()
			return model.Statement{Kind: model.Refer, Table: l.table(of.GetRelation()), Columns: l.names(of.GetVaCols())}
		})
	case *ast.Node_LockStmt, *ast.Node_ClusterStmt, *ast.Node_CreateTrigStmt, *ast.Node_CreatePolicyStmt:
		return l.referred(node)
	default:
		return nil
	}
	return []model.Statement{refer}
}

// referred needs every table that a node names.
func (l *lowerer) referred(node any) (statements []model.Statement) {
	model.Walk(node, func(node any) bool {
		table, isTable := node.(*ast.RangeVar)
		if isTable {
			statements = append(statements, model.Statement{Kind: model.Refer, Table: l.table(table)})
		}
		_, isQuery := node.(*ast.SubLink)
		return !isQuery
	})
	return statements
}

func (l *lowerer) altered(s *ast.AlterTableStmt) []model.Statement {
	if s.Objtype != ast.ObjectType_OBJECT_TABLE {
		return nil
	}
	refer := model.Statement{Kind: model.Refer, Table: l.table(s.Relation), Tolerant: s.MissingOk}
	for _, node := range s.Cmds {
		switch command := node.GetAlterTableCmd(); command.GetSubtype() {
		case ast.AlterTableType_AT_AddColumn:
			refer.Reshapes = true
		case ast.AlterTableType_AT_DropColumn, ast.AlterTableType_AT_AlterColumnType, ast.AlterTableType_AT_ColumnDefault,
			ast.AlterTableType_AT_SetNotNull, ast.AlterTableType_AT_DropNotNull, ast.AlterTableType_AT_SetStatistics:
			if !command.MissingOk && command.Name != "" && !refer.Reshapes {
				refer.Columns = append(refer.Columns, command.Name)
			}
		case ast.AlterTableType_AT_DropConstraint, ast.AlterTableType_AT_ValidateConstraint:
			if !command.MissingOk {
				refer.Parts = append(refer.Parts, model.Part{Kind: model.ConstraintPart, Name: command.Name})
			}
		case ast.AlterTableType_AT_DisableTrig, ast.AlterTableType_AT_EnableTrig, ast.AlterTableType_AT_EnableAlwaysTrig, ast.AlterTableType_AT_EnableReplicaTrig:
			refer.Parts = append(refer.Parts, model.Part{Kind: model.TriggerPart, Name: command.Name})
		case ast.AlterTableType_AT_AddConstraint:
			if key := command.Def.GetConstraint(); !refer.Reshapes {
				refer.Columns = append(append(refer.Columns, l.names(key.GetKeys())...), l.names(key.GetFkAttrs())...)
			}
		}
	}
	return append(l.referred(s.Cmds), refer)
}

func (l *lowerer) dropped(s *ast.DropStmt) []model.Statement {
	switch s.RemoveType {
	case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_VIEW, ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_FOREIGN_TABLE:
		return model.Map(s.Objects, func(object *ast.Node) model.Statement {
			return model.Statement{Kind: model.Drop, Table: l.names(object.GetList().GetItems()), Tolerant: s.MissingOk}
		})
	case ast.ObjectType_OBJECT_TRIGGER, ast.ObjectType_OBJECT_POLICY:
		kind := model.TriggerPart
		if s.RemoveType == ast.ObjectType_OBJECT_POLICY {
			kind = model.PolicyPart
		}
		if !s.MissingOk {
			return model.Map(s.Objects, func(object *ast.Node) model.Statement {
				name := model.Name(l.names(object.GetList().GetItems()))
				return model.Statement{Kind: model.Refer, Table: name.Qualifier(), Parts: []model.Part{{Kind: kind, Name: name.Last()}}}
			})
		}
	}
	return nil
}
