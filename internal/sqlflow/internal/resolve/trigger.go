package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// firing is the trigger that code runs for.
type firing struct {
	*model.Trigger
	// table is nil where it is not known.
	table *table
}

// trigger reads a trigger's head, and then its body or its function's, with the rows of its table.
func (r *resolver) trigger(trigger *model.Routine, home string) {
	r.firing = &firing{Trigger: trigger.Trigger, table: r.ownTable()}
	r.Events = trigger.Trigger.Events
	r.enter(trigger, home)
	r.ByID = r.Dialect.ViewsBindByID
	r.head()
	r.ByID = false
	if trigger.Trigger.Runs == nil {
		r.body(trigger)
		r.Guess(trigger.Words)
		return
	}
	id, body := r.function(trigger.Trigger.Runs)
	if body == nil {
		r.Unfollowed = true
	} else {
		r.Runs(id, body)
		r.enter(body, id.Namespace)
		r.declareRows()
		r.body(body)
		r.Guess(body.Words)
	}
	r.GuessArguments(trigger.Words)
}

func (r *resolver) head() {
	r.declareRows()
	if t := r.firing.table; t != nil {
		r.Use(use.Use{Ref: sources.Ref{Table: r.Of.Table}, Reason: use.Refers, Certain: true, ByID: true})
		for _, name := range r.firing.Columns {
			r.within(r.ColumnsOf(t), name)
		}
	}
	r.query(&model.Query{Shape: r.firing.When}, nil)
	r.EndStatement()
}

func (r *resolver) declareRows() {
	t := r.firing.table
	for _, name := range r.firing.Rows {
		v := &variable{}
		if t != nil {
			row := r.ColumnsOf(t)
			v = &variable{nature: &nature{TypeName: r.Of.Table.Name, Shape: row, Settled: true}, contents: contents{rows: []*relation{row}}, of: t}
		}
		r.frame.add(r.Fold(name), v)
	}
	if t == nil {
		t = &table{Ref: &finding.TableRef{}, Imaginary: true, Contents: &relation{Columns: []column{{Open: true}}}}
	}
	for _, name := range r.firing.Tables {
		r.local[r.Key(model.Name{name})] = t
	}
}

func (r *resolver) isTransition(name model.Name) bool {
	return r.firing != nil && len(name) == 1 && slices.ContainsFunc(r.firing.Tables, func(own string) bool { return r.Same(own, name[0]) })
}

// function finds what a trigger runs: by the engine's record, which follows a rename, or else by name.
func (r *resolver) function(name model.Name) (sources.ObjectID, *model.Routine) {
	r.ByID = true
	defer func() { r.ByID = false }()
	for _, ref := range r.Bound {
		if body := r.DB.Body(ref.Object); ref.Object.Kind == object.Routines.Name && body != nil && body.ForTriggers {
			r.Use(use.Use{Ref: ref, Reason: use.Calls, Certain: true})
			return ref.Object, body
		}
	}
	routines := r.call(&model.Invocation{Name: name}, nil, false)
	if len(routines) == 0 {
		return sources.ObjectID{}, nil
	}
	id := lookup.IDOf(object.Routines, routines[0])
	body := r.DB.Body(id)
	if body == nil {
		r.ByID = false
		r.Use(use.Use{Ref: sources.Ref{Table: r.Of.Table}, Reason: use.Reads, AnyField: true})
	}
	return id, body
}

// putOwnField assigns a field of the row that is being written.
func (r *resolver) putOwnField(t *table, fields []string, origins []origin) *nature {
	var field column
	if targets, _ := r.namedTargets(t, r.ColumnsOf(t).Columns, fields[:1]); len(targets) > 0 {
		field = targets[0]
	}
	field.Origins = origins
	r.Store(t, []column{field}, nil)
	for _, name := range fields[1:] {
		field = r.pick(field, name)
	}
	return field.Nature
}
