package resolve

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
)

// routineState is where the resolver stands within a database's code. A plain script has the zero one.
type routineState struct {
	routine *model.Routine
	// row is the scope around every query: that of the table's row, or nil.
	row   *scope
	frame *frame
	// trail has the values that variables had before they were last set, for branches to go back to.
	trail []assignment
	fate  map[*model.Statement]fate
	// made are the tables that the routine creates, anywhere in it.
	made map[string]bool
	// firing is nil outside a trigger.
	firing *firing

	several, looping bool
	// branches counts those around the current statement.
	branches int
	// last is the result of the latest query that a Dynamic ran.
	last *relation
}

// Code reads a script as the code of something. bound is the engine's record of what that holds by id.
func Code(script *model.Script, of sources.Ref, bound []sources.Ref, db lookup.Database, afford func(work int) bool) finding.Resolution {
	r := newResolver(finding.NewLog(lookup.NewFinder(script.Dialect.Traits(), db, afford), script, of, bound))
	r.script(script)
	return r.Resolution(r.Finish())
}

func (r *resolver) code(routine *model.Routine) {
	r.local, r.several = map[string]*table{}, len(routine.Body) > 1
	home := cmp.Or(r.Of.Table.Namespace, r.Of.Object.Namespace)
	if routine.Trigger != nil {
		r.trigger(routine, home)
	} else {
		r.enter(routine, home)
		r.body(routine)
		r.Guess(routine.Words)
	}
	r.EndScript()
}

// enter starts on a routine that is in a namespace.
func (r *resolver) enter(routine *model.Routine, home string) {
	r.routine, r.frame, r.ByID = routine, &frame{label: routine.Name}, routine.ByID
	r.Enter(routine, home)
	r.made = map[string]bool{}
	model.Each(routine.Body, func(s *model.Statement) {
		if r.Spend(1) && s.Kind == model.Create {
			r.made[r.Fold(s.Table.Last())] = true
		}
	})
	if routine.OverRow {
		r.row = r.ownRow()
	}
}

func (r *resolver) body(routine *model.Routine) {
	if routine.ForTriggers && r.firing == nil {
		for _, name := range []string{"new", "old"} {
			r.frame.add(r.Fold(name), &variable{})
		}
	}
	r.ByID = routine.TypesByID
	r.parameters(routine.Parameters)
	r.frame.result = r.typed(routine.Returns)
	r.ByID = routine.ByID
	r.statements(routine.Body)
}

// ownTable is the table that the code belongs to, or nil.
func (r *resolver) ownTable() *table {
	if r.Of.Table.Name == "" {
		return nil
	}
	if known := lookup.TableAt(r.DB, r.Of.Table); known != nil {
		return r.TableAt(r.RefTo(known))
	}
	return nil
}

// ownRow is the scope of expressions over a table's row, or over a domain's value.
func (r *resolver) ownRow() *scope {
	t := r.ownTable()
	if t == nil {
		return &scope{relation: relation{Columns: []column{{Open: true}}}}
	}
	row := r.ColumnsOf(t)
	return &scope{relation: *row, ranges: []rangeEntry{{relation: row, name: model.NewName(r.Of.Table.Namespace, r.Of.Table.Name), table: t}}}
}
