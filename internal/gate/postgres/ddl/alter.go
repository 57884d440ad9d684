package ddl

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/gate/postgres/tree"
	"github.com/schemagate/schemagate/sources/object"
)

// pass is a stage of ALTER TABLE. The server takes its commands by stage, whatever their order.
type pass int

const (
	passDrop pass = iota
	passRetype
	passAddColumn
	passNotNull
	passAdoptIndex
	passAddKey
	passAddOther
	passRest
)

func passOf(command *ast.AlterTableCmd) pass {
	switch command.Subtype {
	case ast.AlterTableType_AT_DropColumn, ast.AlterTableType_AT_DropConstraint, ast.AlterTableType_AT_DropNotNull,
		ast.AlterTableType_AT_DropExpression, ast.AlterTableType_AT_DropIdentity:
		return passDrop
	case ast.AlterTableType_AT_ColumnDefault:
		if command.Def == nil {
			return passDrop
		}
		return passAddOther
	case ast.AlterTableType_AT_AlterColumnType:
		return passRetype
	case ast.AlterTableType_AT_AddColumn:
		return passAddColumn
	case ast.AlterTableType_AT_SetNotNull, ast.AlterTableType_AT_SetExpression:
		return passNotNull
	case ast.AlterTableType_AT_AddIdentity:
		return passAddOther
	case ast.AlterTableType_AT_AddConstraint:
		return passOfConstraint(command.Def.GetConstraint())
	}
	return passRest
}

func passOfConstraint(c *ast.Constraint) pass {
	switch {
	case c.Indexname != "":
		return passAdoptIndex
	case keyKinds[c.Contype] != "":
		return passAddKey
	}
	return passAddOther
}

var notForViews = []ast.AlterTableType{
	ast.AlterTableType_AT_SetNotNull, ast.AlterTableType_AT_DropNotNull, ast.AlterTableType_AT_AddConstraint, ast.AlterTableType_AT_DropConstraint,
	ast.AlterTableType_AT_EnableRowSecurity, ast.AlterTableType_AT_ForceRowSecurity,
	ast.AlterTableType_AT_EnableTrig, ast.AlterTableType_AT_EnableAlwaysTrig, ast.AlterTableType_AT_EnableReplicaTrig, ast.AlterTableType_AT_DisableTrig,
	ast.AlterTableType_AT_EnableTrigAll, ast.AlterTableType_AT_EnableTrigUser, ast.AlterTableType_AT_DisableTrigAll, ast.AlterTableType_AT_DisableTrigUser,
}

func (s *server) alterTable(a *ast.AlterTableStmt) {
	table := s.NeedAltered(a.Objtype, a.Relation, a.MissingOk)
	if table == nil {
		if a.MissingOk {
			s.warnOffPath(tree.TableName(a.Relation))
		}
		return
	}
	commands, recurse := tree.All[ast.AlterTableCmd](a.Cmds), a.Relation.Inh || table.Kind == model.DataType
	// USING sees the columns as they were before the statement.
	for _, command := range commands {
		if command.Subtype == ast.AlterTableType_AT_AlterColumnType {
			s.ColumnsIn(table, command.Def.GetColumnDef().RawDefault)
		}
	}
	var ofNewColumns []constraint
	for stage := passDrop; stage <= passRest; stage++ {
		for _, c := range ofNewColumns {
			if passOfConstraint(c.Constraint) == stage {
				s.addConstraint(s.Last(table.ID), c, recurse)
			}
		}
		for _, command := range commands {
			switch table = s.Last(table.ID); {
			case passOf(command) != stage || table.Dropped != nil:
			case table.Kind != model.Table && table.Kind != model.DataType && command.Subtype != ast.AlterTableType_AT_AttachPartition:
			case table.IsView() && slices.Contains(notForViews, command.Subtype):
				s.RefuseInvalid(wrongKind, table, "%s is not a table")
			case table.IsView() && command.Subtype == ast.AlterTableType_AT_SetRelOptions:
				s.setViewOptions(table, command.Def.GetList().GetItems())
			case stage == passAddColumn:
				ofNewColumns = append(ofNewColumns, s.addColumn(table, command)...)
			case !s.alterColumn(table, command, recurse):
				s.alterWhole(table, command, recurse)
			}
		}
	}
	s.recheckKeys(table, commands)
}

// recheckKeys is for the foreign keys that are made again when a column's type changes.
func (s *server) recheckKeys(table *model.Thing, commands []*ast.AlterTableCmd) {
	for _, command := range commands {
		if command.Subtype != ast.AlterTableType_AT_AlterColumnType {
			continue
		}
		if column := s.Child(table, model.Column, command.Name); column != nil {
			for _, user := range s.Dependents(column) {
				if user.Is(object.ForeignKey) {
					s.checkKeyTypes(user)
				}
			}
		}
	}
}

// alterColumn reports whether the command is one for a column that exists.
func (s *server) alterColumn(table *model.Thing, command *ast.AlterTableCmd, recurse bool) bool {
	each := func(visit func(owner, column *model.Thing)) { s.eachColumn(table, command.Name, recurse, visit) }
	only := func(visit func(owner, column *model.Thing)) { s.eachColumn(table, command.Name, false, visit) }
	switch command.Subtype {
	case ast.AlterTableType_AT_DropColumn:
		s.dropColumn(table, command, recurse)
	case ast.AlterTableType_AT_AlterColumnType:
		s.retypeColumn(table, command)
	case ast.AlterTableType_AT_ColumnDefault:
		each(func(_, column *model.Thing) { s.setDefault(column, command.Def) })
	case ast.AlterTableType_AT_SetNotNull:
		each(func(owner, column *model.Thing) { s.setNotNull(owner, column, "") })
	case ast.AlterTableType_AT_DropNotNull:
		each(s.dropNotNull)
	case ast.AlterTableType_AT_SetExpression:
		each(func(owner, column *model.Thing) {
			s.dropExpression(column, false)
			s.setGenerated(owner, column, command.Def)
		})
	case ast.AlterTableType_AT_DropExpression:
		each(func(_, column *model.Thing) { s.dropExpression(column, command.MissingOk) })
	case ast.AlterTableType_AT_AddIdentity:
		only(func(owner, column *model.Thing) {
			if !column.NotNull && !column.Assumed {
				s.RefuseInvalid(notReady, column, "%s must be NOT NULL before it can be an identity")
			}
			s.addIdentity(owner, column, command.Def.GetConstraint())
		})
	case ast.AlterTableType_AT_DropIdentity:
		only(func(_, column *model.Thing) { s.dropIdentity(column, command.MissingOk) })
	case ast.AlterTableType_AT_SetIdentity:
		only(func(_, column *model.Thing) { s.setIdentity(column, command.Def.GetList().GetItems()) })
	case ast.AlterTableType_AT_SetStatistics, ast.AlterTableType_AT_SetOptions, ast.AlterTableType_AT_ResetOptions,
		ast.AlterTableType_AT_SetStorage, ast.AlterTableType_AT_SetCompression, ast.AlterTableType_AT_AlterColumnGenericOptions:
		s.NeedPart(table, model.Column, command.Name, command.Name == "")
	default:
		return false
	}
	return true
}

func (s *server) alterWhole(table *model.Thing, command *ast.AlterTableCmd, recurse bool) {
	switch kind := command.Subtype; kind {
	case ast.AlterTableType_AT_AddConstraint:
		s.addConstraint(table, constraint{Constraint: command.Def.GetConstraint()}, recurse)
	case ast.AlterTableType_AT_DropConstraint:
		s.dropConstraint(table, command, recurse)
	case ast.AlterTableType_AT_ValidateConstraint:
		s.NeedPart(table, model.Constraint, command.Name, false)
	case ast.AlterTableType_AT_AlterConstraint:
		s.NeedPart(table, model.Constraint, command.Def.GetAtalterConstraint().GetConname(), false)
	case ast.AlterTableType_AT_EnableTrig, ast.AlterTableType_AT_EnableAlwaysTrig, ast.AlterTableType_AT_EnableReplicaTrig, ast.AlterTableType_AT_DisableTrig:
		if trigger := s.NeedPart(table, model.Trigger, command.Name, false); trigger != nil {
			s.switchTriggers(kind == ast.AlterTableType_AT_EnableTrig || kind == ast.AlterTableType_AT_EnableAlwaysTrig, trigger)
		}
	case ast.AlterTableType_AT_EnableTrigAll, ast.AlterTableType_AT_EnableTrigUser:
		s.switchTriggers(true, s.Children(table, model.Trigger)...)
	case ast.AlterTableType_AT_DisableTrigAll, ast.AlterTableType_AT_DisableTrigUser:
		s.switchTriggers(false, s.Children(table, model.Trigger)...)
	case ast.AlterTableType_AT_EnableRowSecurity, ast.AlterTableType_AT_DisableRowSecurity:
		s.Update(table.ID, func(t *model.Thing) { t.Storage.RowSecurity = kind == ast.AlterTableType_AT_EnableRowSecurity })
	case ast.AlterTableType_AT_ForceRowSecurity, ast.AlterTableType_AT_NoForceRowSecurity:
		s.Update(table.ID, func(t *model.Thing) { t.Storage.ForcedRowSecurity = kind == ast.AlterTableType_AT_ForceRowSecurity })
	case ast.AlterTableType_AT_ClusterOn:
		s.NeedRelation(tree.Name{Schema: s.NamespaceOf(table).Name, Name: command.Name}, model.Index, false)
	case ast.AlterTableType_AT_AttachPartition:
		s.attach(table, command.Def.GetPartitionCmd())
	case ast.AlterTableType_AT_DetachPartition:
		s.detach(table, command.Def.GetPartitionCmd())
	case ast.AlterTableType_AT_AddInherit, ast.AlterTableType_AT_DropInherit:
		if parent := s.NeedTable(tree.TableName(command.Def.GetRangeVar()), false); parent != nil {
			s.changeParent(table, parent, kind == ast.AlterTableType_AT_AddInherit)
		}
	case ast.AlterTableType_AT_AddOf, ast.AlterTableType_AT_DropOf:
		var of model.ID
		if kind == ast.AlterTableType_AT_AddOf {
			of = s.NeedType(command.Def.GetTypeName()).Of
		}
		s.Update(table.ID, func(t *model.Thing) { retie(t, of, model.Blocks) })
	}
}

// retie gives a thing another Target.
func retie(t *model.Thing, target model.ID, tie model.Tie) {
	t.Needs = append(slices.DeleteFunc(t.Needs, func(need model.Need) bool { return need.On == t.Target }), model.Needs(tie, target)...)
	t.Target = target
}

func (s *server) switchTriggers(on bool, triggers ...*model.Thing) {
	for _, trigger := range triggers {
		s.Update(trigger.ID, func(t *model.Thing) { t.Trigger.Disabled = !on })
	}
}

func (s *server) changeParent(table, parent *model.Thing, add bool) {
	if add {
		s.NeedColumns(table, s.Names(s.Root(parent).Fields))
		s.inherit(table, parent)
		return
	}
	if !slices.Contains(table.Inherits, parent.ID) && !table.Opaque {
		s.Refuse(model.Refusal{Ground: model.Missing, Kind: model.Table, Message: s.Describe(table) + " does not inherit from " + s.Label(parent)})
	}
	table = s.Update(table.ID, func(t *model.Thing) {
		t.Inherits = slices.DeleteFunc(t.Inherits, func(id model.ID) bool { return id == parent.ID })
		t.Needs = slices.DeleteFunc(t.Needs, func(need model.Need) bool { return need.On == parent.ID })
	})
	for _, column := range s.Columns(table) {
		if column.Inherited && len(s.givers(table, model.Column, column.Name)) == 0 {
			s.Update(column.ID, func(t *model.Thing) { t.Inherited = false })
		}
	}
}
