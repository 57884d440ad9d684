package ddl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/gate/postgres/lookup"
	"github.com/schemagate/schemagate/internal/gate/postgres/tree"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

func (s *server) signature(types []model.Type) string {
	return "(" + strings.Join(s.SpellAll(types), ", ") + ")"
}

func (s *server) overloadIn(namespace *model.Thing, name, signature string) *model.Thing {
	for _, t := range s.Within(namespace, model.Routine, name) {
		if !t.Assumed && s.Overload(t) == signature {
			return t
		}
	}
	return nil
}

func isInput(p *ast.FunctionParameter) bool {
	return p.Mode != ast.FunctionParameterMode_FUNC_PARAM_OUT && p.Mode != ast.FunctionParameterMode_FUNC_PARAM_TABLE
}

func isOutput(p *ast.FunctionParameter) bool {
	return !isInput(p) || p.Mode == ast.FunctionParameterMode_FUNC_PARAM_INOUT
}

// Passed lists the parameters that a caller gives.
func Passed(c *ast.CreateFunctionStmt) []*ast.FunctionParameter {
	return slices.DeleteFunc(tree.All[ast.FunctionParameter](c.Parameters), func(p *ast.FunctionParameter) bool { return !isInput(p) && !c.IsProcedure })
}

// Language is that of a routine.
func Language(c *ast.CreateFunctionStmt) string {
	return strings.ToLower(cmp.Or(tree.Option(c.Options, "language").GetString_().GetSval(), "sql"))
}

// header is a routine without its body.
func (s *server) header(c *ast.CreateFunctionStmt) (t model.Thing, signature string) {
	t = model.Thing{Kind: model.Routine, Routine: &object.Routine{Kind: object.Function, Language: Language(c)}}
	var inputs, outputs []model.Type
	var listed []string
	for _, p := range tree.All[ast.FunctionParameter](c.Parameters) {
		of := lookup.Unmodified(s.NeedType(p.ArgType))
		if isInput(p) {
			inputs = append(inputs, of)
		}
		if isInput(p) || c.IsProcedure {
			t.Arguments = append(t.Arguments, of)
		}
		if isOutput(p) {
			outputs, t.Needs = append(outputs, of), append(t.Needs, model.Needs(model.Blocks, of.Of)...)
		}
		if p.Mode == ast.FunctionParameterMode_FUNC_PARAM_TABLE {
			listed = append(listed, tree.Quote(p.Name)+" "+s.Spell(of))
		}
		if p.Defexpr != nil {
			t.Routine.Optional, t.Needs = t.Routine.Optional+1, append(t.Needs, s.ObjectsIn(p.Defexpr)...)
		}
		t.Routine.Variadic = t.Routine.Variadic || p.Mode == ast.FunctionParameterMode_FUNC_PARAM_VARIADIC
	}
	switch {
	case c.IsProcedure:
		t.Routine.Kind = object.Procedure
	case listed != nil:
		t.Type.Text = "TABLE(" + strings.Join(listed, ", ") + ")"
	case c.ReturnType != nil:
		t.Type = lookup.Unmodified(s.NeedType(c.ReturnType))
		if c.ReturnType.Setof {
			t.Type.Text = "SETOF " + t.Type.Text
		}
	case len(outputs) == 1:
		t.Type = outputs[0]
	default:
		t.Type.Text = "record"
	}
	t.Routine.Overload = s.signature(inputs)
	return t, t.Routine.Overload
}

func (s *server) createRoutine(c *ast.CreateFunctionStmt) {
	name := tree.NameOf(c.Funcname)
	namespace := s.Home(name.Schema)
	made, signature := s.header(c)
	made.Parent, made.Name, made.Text, made.Routine.Body = namespace.ID, name.Name, s.Text, object.Digest(s.Text)
	if s.fixPath(c.Options) {
		made.Text = tree.Deparse(s.Node)
	}
	t := s.overloadIn(namespace, name.Name, signature)
	switch {
	case t == nil:
		t = s.Create(made)
	case !c.Replace:
		s.RefuseTaken(t)
	default:
		s.checkReplacement(t, &made, c)
	}
	t = s.Update(t.ID, func(t *model.Thing) {
		t.Routine, t.Arguments, t.Type, t.Text, t.Needs = made.Routine, made.Arguments, made.Type, made.Text, made.Needs
	})
	code := s.Reduce(t, t.Text)
	needs, resolved := t.Needs, code.Resolve(s.Catalog(s.Path), s.SpendOnCode)
	checks, _ := s.Value(lookup.Setting + "check_function_bodies")
	polymorphic := slices.ContainsFunc(t.Arguments, func(a model.Type) bool { return strings.HasPrefix(a.Text, "any") })
	switch {
	case c.SqlBody != nil:
		needs = slices.Concat(needs, s.Bind(code, c.SqlBody))
	case Language(c) == "sql" && !Off(checks) && !polymorphic:
		s.checkBody(c)
		s.RefuseFaults(resolved, false)
	}
	s.Update(t.ID, func(t *model.Thing) { t.Code, t.Needs, t.WhenMade, t.Rights = code, needs, &resolved, 0 })
}

// checkBody needs what the queries in an SQL routine's text name, on the routine's own path.
func (s *server) checkBody(c *ast.CreateFunctionStmt) {
	path := s.Path
	defer func() { s.Path = path }()
	for _, set := range tree.All[ast.VariableSetStmt](c.Options) {
		if strings.EqualFold(set.Name, "search_path") {
			s.Path = s.pathOf(set)
		}
	}
	for _, body := range tree.Words(tree.Option(c.Options, "as").GetList().GetItems()) {
		for tokens := range lex.Statements(tree.Traits(), body) {
			if statement, err := tree.Parse(tokens, s.Spend); err == nil && tokens[0].Is("select", "with", "insert", "update", "delete", "merge") {
				s.RelationsIn(statement.Node)
				s.ObjectsIn(statement.Node)
			}
		}
	}
}

// fixPath spells out SET search_path FROM CURRENT, and reports whether there is one.
func (s *server) fixPath(options []*ast.Node) (fixed bool) {
	for _, set := range tree.All[ast.VariableSetStmt](options) {
		if set.Kind == ast.VariableSetKind_VAR_SET_CURRENT && strings.EqualFold(set.Name, "search_path") {
			set.Kind, fixed = ast.VariableSetKind_VAR_SET_VALUE, true
			for _, schema := range append([]string{"pg_catalog"}, s.Path...) {
				set.Args = append(set.Args, oliphant.MakeAConstStrNode(schema, 0))
			}
		}
	}
	return fixed
}

// checkReplacement refuses what CREATE OR REPLACE may not change.
func (s *server) checkReplacement(old, now *model.Thing, c *ast.CreateFunctionStmt) {
	was, is := s.Spell(old.Type), s.Spell(now.Type)
	// A table of one column is a set of its type, and one of several a set of records.
	alike := !strings.HasPrefix(was, "TABLE(") && !strings.HasPrefix(is, "TABLE(") || strings.HasPrefix(was, "TABLE(") && strings.HasPrefix(is, "TABLE(") &&
		strings.Contains(was+is, ",") && !strings.Contains(was, ".")
	isSet := func(text string) bool { return strings.HasPrefix(text, "TABLE(") || strings.HasPrefix(text, "SETOF ") }
	switch {
	case old.Routine.Kind != now.Routine.Kind:
		s.RefuseInvalid(wrongKind, old, "%s cannot be replaced by a routine of another kind")
	case alike && was != is, isSet(was) != isSet(is):
		s.RefuseInvalid(badFunction, old, "%s returns %s, and cannot be replaced by one that returns %s: drop it first", was, is)
	case now.Routine.Optional < old.Routine.Optional:
		s.RefuseInvalid(badFunction, old, "%s cannot lose the default of a parameter: drop it first")
	}
	before := lookup.Definition(s.Database, old)
	if before == nil {
		return
	}
	names := func(c *ast.CreateFunctionStmt, wanted func(*ast.FunctionParameter) bool) (names []string) {
		for _, p := range tree.All[ast.FunctionParameter](c.Parameters) {
			if wanted(p) {
				names = append(names, p.Name)
			}
		}
		return names
	}
	former := before.Node.GetCreateFunctionStmt()
	if !slices.EqualFunc(names(former, isInput), names(c, isInput), func(was, is string) bool { return was == "" || was == is }) {
		s.RefuseInvalid(badFunction, old, "a parameter of %s cannot be renamed: drop it first")
	}
	if was, is := names(former, isOutput), names(c, isOutput); max(len(was), len(is)) > 1 && !slices.Equal(was, is) {
		s.RefuseInvalid(badFunction, old, "the results of %s cannot be changed: drop it first")
	}
}

// alterRoutine matters only where it changes the routine's search path.
func (s *server) alterRoutine(a *ast.AlterFunctionStmt) {
	t := s.NeedRoutine(a.Objtype, a.Func, false)
	if security := tree.Option(a.Actions, "security"); t != nil && security != nil {
		rights := model.OfCaller
		if security.GetBoolean().GetBoolval() {
			rights = model.OfOwner
		}
		t = s.Update(t.ID, func(t *model.Thing) { t.Rights = rights })
	}
	setsPath := func(option *ast.Node) bool {
		set := option.GetDefElem().GetArg().GetVariableSetStmt()
		return strings.EqualFold(set.GetName(), "search_path") || set.GetKind() == ast.VariableSetKind_VAR_RESET_ALL
	}
	if t == nil || t.Assumed || t.Code == nil || !slices.ContainsFunc(a.Actions, setsPath) {
		return
	}
	definition := lookup.Definition(s.Database, t)
	if definition == nil {
		s.AddGap(s.At, "the search path of "+s.Describe(t)+" changes, and its text is not known")
		return
	}
	c := definition.Node.GetCreateFunctionStmt()
	c.Options = slices.DeleteFunc(c.Options, setsPath)
	s.fixPath(a.Actions)
	for _, action := range a.Actions {
		if kind := action.GetDefElem().GetArg().GetVariableSetStmt().GetKind(); setsPath(action) && kind == ast.VariableSetKind_VAR_SET_VALUE {
			c.Options = append(c.Options, action)
		}
	}
	if text := tree.Deparse(definition.Node); c.SqlBody == nil {
		code := s.Reduce(t, text)
		s.Update(t.ID, func(t *model.Thing) { t.Code, t.Text = code, text })
	}
}

// define makes an aggregate, or a type that is written in another language.
func (s *server) define(d *ast.DefineStmt) {
	name := tree.NameOf(d.Defnames)
	if d.Kind == ast.ObjectType_OBJECT_TYPE && s.Find(model.DataType, s.Home(name.Schema).Name, name.Name) == nil {
		s.newType(name, object.DataType{Kind: object.OtherType}, model.Type{})
	}
	if d.Kind == ast.ObjectType_OBJECT_OPERATOR && comparisons[name.Name] {
		s.SetValue(lookup.OwnCasts, "on")
	}
	if d.Kind != ast.ObjectType_OBJECT_AGGREGATE {
		return
	}
	t := model.Thing{Kind: model.Routine, Parent: s.Home(name.Schema).ID, Name: name.Name, Routine: &object.Routine{Kind: object.Aggregate, Language: "internal"}}
	for _, p := range tree.All[ast.FunctionParameter](d.Args) {
		t.Arguments = append(t.Arguments, lookup.Unmodified(s.NeedType(p.ArgType)))
	}
	for _, option := range tree.All[ast.DefElem](d.Definition) {
		written := option.Arg.GetTypeName()
		switch {
		case written == nil:
		case option.Defname == "basetype":
			t.Arguments = append(t.Arguments, lookup.Unmodified(s.NeedType(written)))
		case option.Defname == "stype" && tree.Option(d.Definition, "finalfunc") == nil:
			t.Type = lookup.Unmodified(s.NeedType(written))
		case strings.HasSuffix(option.Defname, "func"):
			t.Needs = append(t.Needs, lookup.NeedsOfCall(lookup.Overloads(s.Database, tree.NameOf(written.Names)))...)
		}
	}
	t.Routine.Overload = s.signature(t.Arguments)
	if old := s.overloadIn(s.Get(t.Parent), name.Name, t.Routine.Overload); old == nil {
		s.Create(t)
	} else if d.Replace {
		s.Update(old.ID, func(old *model.Thing) { old.Needs = t.Needs })
	} else {
		s.RefuseTaken(old)
	}
}
