package resolve

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/object"
)

// call notes a call, and returns the routines that it may mean.
func (r *resolver) call(call *model.Invocation, s *scope, procedure bool) []*object.Routine {
	unmute := r.Muted()
	arguments := model.Map(call.Hints, func(hint model.Term) column { return r.term(&hint, cmp.Or(s, &scope{}), false) })
	unmute()
	if r.namesField(call, arguments) {
		r.pick(arguments[0], call.Name[0])
		return nil
	}
	types := model.Map(arguments, func(c column) string { return cmp.Or(c.Nature, &nature{}).TypeName })
	routines := r.Call(call, types, procedure)
	for i, hint := range call.Hints {
		if len(routines) == 1 && !call.Common && i < len(routines[0].Arguments) {
			parameter := column{Nature: &nature{TypeName: routines[0].Arguments[i]}}
			if r.compared(parameter, hint.Labels); hint.Width != 0 && r.rowsOf(parameter) != nil {
				r.valueOf(parameter.Nature, hint.Width)
			}
		}
	}
	return routines
}

// namesField reports whether "name(t)" is the field of t's row.
func (r *resolver) namesField(call *model.Invocation, arguments []column) bool {
	return r.Dialect.WholeRows && !call.Common && len(call.Name) == 1 && call.Count == 1 && len(arguments) == 1 &&
		slices.ContainsFunc(r.rowsOf(arguments[0]), func(row *relation) bool { return r.Has(row.Columns, call.Name[0]) }) && len(r.Overloads(call.Name)) == 0
}

// takesRow reports whether "t.name" is a call of a function with t's row.
func (r *resolver) takesRow(name string) bool {
	if !r.Dialect.WholeRows {
		return false
	}
	takesTable := func(routine *object.Routine) bool {
		return len(routine.Arguments) > 0 && r.lookUp(r.TypeName(routine.Arguments[0])).Table != nil
	}
	return slices.ContainsFunc(r.Overloads(model.Name{name}), takesTable) && len(r.call(&model.Invocation{Name: model.Name{name}, Count: 1}, nil, false)) > 0
}

// resultOf is the nature of what a call gives, where that is the same for all that it may mean.
func (r *resolver) resultOf(routines []*object.Routine) *nature {
	if len(routines) == 0 || slices.ContainsFunc(routines, func(other *object.Routine) bool { return other.Returns != routines[0].Returns }) {
		return nil
	}
	body := r.DB.Body(lookup.IDOf(object.Routines, routines[0]))
	if body == nil {
		return nil
	}
	defer r.Muted()()
	frame, namespaces := r.frame, r.Namespaces
	r.frame, r.Namespaces = nil, append(slices.Clip(r.DB.SearchPath()), routines[0].Namespace)
	defer func() { r.frame, r.Namespaces = frame, namespaces }()

	var outs []column
	for _, p := range body.Parameters {
		if p.Mode != model.In && r.Spend(columnWork) {
			outs = append(outs, column{Name: p.Name, Nature: r.typed(p.Type)})
		}
	}
	switch {
	case len(outs) == 0:
		return r.typed(body.Returns)
	case len(routines) > 1:
		return nil
	case len(outs) == 1 && len(r.rowsOf(outs[0])) > 0:
		return outs[0].Nature
	}
	return &nature{Shape: &relation{Columns: outs}, Settled: true}
}

// functionRows gives the columns of a function in FROM, or nil where only its Columns can tell.
func (r *resolver) functionRows(source *model.Source, call *model.Call, left *scope) *relation {
	var result *nature
	var routines []*object.Routine
	if call.Routine != nil {
		routines = r.call(call.Routine, left, false)
		result = r.resultOf(routines)
	}
	if call.Opaque != "" && len(routines) == 0 {
		r.Problem("the function " + call.Opaque + " may read tables of its own")
	}
	if call.Like != nil && r.Wanted {
		return r.rowsLike(r.term(call.Like, left, false), call.Columns)
	}
	switch {
	case result == nil || len(call.Columns) > 0:
		return nil
	case result.Shape != nil:
		return result.Shape
	case len(source.Calls) > 1, result.DataType == nil && !result.Scalar: // It may be of a composite type that is not listed.
		return nil
	}
	return &relation{Columns: []column{{Name: cmp.Or(source.Alias, call.Routine.Name.Last()), Nature: result}}}
}

// rowsLike gives the columns of a function that returns what it is given: a row's, or else the usual ones.
func (r *resolver) rowsLike(argument column, usual []string) *relation {
	if rows := r.rowsOf(argument); len(rows) == 1 {
		return rows[0]
	}
	if len(usual) == 0 || argument.Nature != nil && argument.TypeName != "" {
		return nil
	}
	return &relation{Columns: []column{{Name: usual[0]}, {Open: true}}}
}
