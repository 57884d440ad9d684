package postgres

import (
	"errors"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

var errLanguage = errors.New("its language is not one that can be read")

// LowerRoutine reads CREATE FUNCTION, PROCEDURE, AGGREGATE or TRIGGER.
func LowerRoutine(in model.Reading, tokens lex.Tokens) (*model.Routine, error) {
	l := &lowerer{dialect: in.Dialect(), code: in}
	nodes, err := l.parse(tokens, in.Budget())
	if err != nil {
		return nil, err
	}
	var routine *model.Routine
	switch node := nodes[0].Stmt; {
	case node.GetCreateFunctionStmt() != nil:
		routine = l.function(node.GetCreateFunctionStmt())
	case node.GetCreateTrigStmt() != nil:
		routine = l.trigger(node.GetCreateTrigStmt())
	case node.GetDefineStmt() != nil:
		routine = l.aggregate(node.GetDefineStmt())
	}
	if routine == nil || l.unsupported {
		return nil, lex.ErrSyntax
	}
	return routine, nil
}

var modes = map[ast.FunctionParameterMode]model.Mode{
	ast.FunctionParameterMode_FUNC_PARAM_OUT: model.Out, ast.FunctionParameterMode_FUNC_PARAM_TABLE: model.Out,
	ast.FunctionParameterMode_FUNC_PARAM_INOUT: model.InOut,
}

var conflicts = map[string]model.Conflict{"error": model.Ambiguous, "use_variable": model.VariableWins, "use_column": model.ColumnWins}

func (l *lowerer) function(s *ast.CreateFunctionStmt) *model.Routine {
	routine := &model.Routine{Name: lastName(s.Funcname), Returns: l.dataType(s.ReturnType), TypesByID: true, Conflict: model.Ambiguous}
	routine.ForTriggers = isBuiltIn(routine.Returns) && routine.Returns.Name.Last() == "trigger"
	routine.Parameters = model.Map(s.Parameters, func(node *ast.Node) model.Variable {
		p := node.GetFunctionParameter()
		return model.Variable{Name: p.Name, Type: l.dataType(p.ArgType), Mode: modes[p.Mode], Value: l.value(p.Defexpr)}
	})
	language, body := "sql", ""
	for _, node := range s.Options {
		switch option := node.GetDefElem(); option.GetDefname() {
		case "language":
			language = strings.ToLower(l.restore(option.Arg.GetString_().GetSval()))
		case "as":
			body = l.restore(option.Arg.GetList().GetItems()[0].GetString_().GetSval())
		case "security":
			routine.AsOwner = option.Arg.GetBoolean().GetBoolval()
		case "set":
			l.setting(routine, option.Arg.GetVariableSetStmt())
		}
	}
	switch language {
	case "plpgsql":
		routine.Body = procedural(l.code, routine, body)
	case "sql":
		l.sqlBody(routine, s, body)
	default:
		l.code.Note(body)
		routine.Body = []model.Statement{l.code.Unread(nil, errLanguage)}
	}
	return routine
}

func (l *lowerer) setting(routine *model.Routine, s *ast.VariableSetStmt) {
	if s.GetKind() != ast.VariableSetKind_VAR_SET_VALUE {
		return
	}
	switch strings.ToLower(s.Name) {
	case "search_path":
		routine.OwnPath, routine.Path = true, l.path(model.Map(s.Args, l.constant)).Path
		if len(routine.Path) == 0 {
			routine.Path = []string{"pg_catalog"} // With no path at all, a bare name would fall to the default schema.
		}
	case "plpgsql.variable_conflict":
		routine.Conflict = conflicts[l.constant(s.Args[0])]
	}
}

func (l *lowerer) sqlBody(routine *model.Routine, s *ast.CreateFunctionStmt, text string) {
	routine.Conflict, routine.ByID, routine.HidesOuts = model.ColumnWins, s.SqlBody != nil, true
	if s.SqlBody.GetReturnStmt() != nil {
		routine.Body = l.statement(s.SqlBody)
	}
	for _, list := range s.SqlBody.GetList().GetItems() {
		for _, node := range list.GetList().GetItems() {
			routine.Body = append(routine.Body, l.statement(node)...)
		}
	}
	for tokens := range lex.Statements(l.dialect, text) {
		model.NoteStrings(l.code, tokens)
		routine.Body = append(routine.Body, l.code.Statement(tokens)...)
	}
	if last := len(routine.Body) - 1; last >= 0 && routine.Body[last].Kind == model.Run && s.ReturnType != nil && routine.Returns.Name.Last() != "void" {
		routine.Body[last].Kind = model.Return
	}
}

// events are in the order of their bits, which start at 4.
var events = []string{"INSERT", "DELETE", "UPDATE", "TRUNCATE"}

func (l *lowerer) trigger(s *ast.CreateTrigStmt) *model.Routine {
	trigger := &model.Trigger{Columns: l.names(s.Columns), When: l.expr(s.WhenClause), Rows: []string{"new", "old"}, Runs: l.names(s.Funcname)}
	for i, event := range events {
		if s.Events&(4<<i) != 0 {
			trigger.Events = append(trigger.Events, event)
		}
	}
	trigger.Tables = model.Map(s.TransitionRels, func(node *ast.Node) string { return node.GetTriggerTransition().GetName() })
	for _, argument := range s.Args {
		l.code.Note(l.restore(argument.GetString_().GetSval()))
	}
	return &model.Routine{Trigger: trigger}
}

func (l *lowerer) aggregate(s *ast.DefineStmt) *model.Routine {
	var terms model.Expr
	for _, node := range s.Definition {
		option := node.GetDefElem()
		switch name := l.names(option.GetArg().GetTypeName().GetNames()); {
		case name == nil:
		case strings.HasSuffix(option.Defname, "func"):
			terms = append(terms, model.Term{Call: &model.Invocation{Name: name, Count: model.AnyCount, Common: len(name) == 1 && model.IsCommon(name[0])}})
		case strings.HasSuffix(option.Defname, "stype"):
			t := l.dataType(option.Arg.GetTypeName())
			terms = append(terms, model.Term{Type: &t})
		}
	}
	return &model.Routine{Body: model.Evaluating(terms), ByID: true}
}
