package resolve

import (
	"slices"
	"strconv"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// maxForms is how many forms of one record are told apart.
const maxForms = 16

// frame holds the variables of a block, or the parameters of a routine.
type frame struct {
	parent    *frame
	label     string
	variables map[string]*variable
	// result is the nature of what the routine returns, and outs are the parameters that make that up.
	result *nature
	outs   []column
}

func (f *frame) add(name string, v *variable) {
	if f.variables == nil {
		f.variables = map[string]*variable{}
	}
	f.variables[name] = v
}

type variable struct {
	// nature is nil for a record.
	*nature
	contents
	// of is the table whose row it is, in a trigger.
	of *table
	// cursor is its declaration, which sees the variables of home.
	cursor *model.Variable
	home   *frame
	opened bool
}

// contents is what a variable may hold. It is never changed in place.
type contents struct {
	origins []origin
	rows    []*relation
}

type assignment struct {
	*variable
	earlier contents
}

func (r *resolver) parameters(parameters []model.Variable) {
	passed := 0
	for i := range parameters {
		p := &parameters[i]
		if p.Mode == model.Out && r.routine.HidesOuts {
			r.frame.outs = append(r.frame.outs, column{Name: p.Name, Nature: r.typed(p.Type)})
			continue
		}
		v := r.declare(p)
		passed++
		r.frame.add("$"+strconv.Itoa(passed), v)
		if p.Mode != model.In {
			r.frame.outs = append(r.frame.outs, column{Name: p.Name, Nature: v.nature})
		}
	}
}

func (r *resolver) declare(declared *model.Variable) *variable {
	r.Spend(4 * columnWork)
	v, _ := r.variable(declared.Alias)
	if v == nil {
		v = &variable{nature: r.typed(declared.Type), home: r.frame}
	}
	if declared.Cursor != nil {
		v.cursor = declared
	}
	if declared.Value != nil {
		r.put(v, r.value(declared.Value, &scope{parent: r.row}, true))
	}
	r.frame.add(r.Fold(declared.Name), v)
	return v
}

// variable finds the one that a name starts with, and returns the fields that follow it.
func (r *resolver) variable(name model.Name) (v *variable, fields []string) {
	if len(name) == 0 {
		return nil, nil
	}
	for f := r.frame; f != nil && r.Spend(4); f = f.parent {
		v = f.variables[r.Fold(name[0])]
		if len(name) > 1 && r.Same(f.label, name[0]) && f.variables[r.Fold(name[1])] != nil && (v == nil || !r.mayBeRow(v)) {
			return f.variables[r.Fold(name[1])], name[2:]
		}
		if v != nil && (len(name) == 1 || r.mayBeRow(v)) {
			return v, name[1:]
		}
	}
	return nil, nil
}

func (r *resolver) mayBeRow(v *variable) bool {
	return v.nature == nil || len(r.rowsOf(column{Nature: v.nature})) > 0 || v.DataType == nil && !v.Scalar
}

// meansVariable decides between a variable and a column of the same name.
func (r *resolver) meansVariable(s *scope, term model.Term, v *variable, fields []string) bool {
	name, isColumn := term.Column, false
	if len(name) > 1 {
		entry := r.findRange(s, name.Qualifier())
		if entry == nil {
			return true
		}
		hasField := len(fields) == 0 || slices.ContainsFunc(r.rowsOf(v.value()), func(row *relation) bool { return r.Has(row.Columns, fields[0]) })
		if !hasField {
			return false
		}
		isColumn = r.Has(entry.Columns, name.Last())
	}
	if len(name) == 1 && term.Lookup != model.InputOnly && r.Has(s.output, name[0]) && (term.Lookup == model.AliasFirst || !r.Has(s.Columns, name[0])) {
		return false
	}
	for level := s; len(name) == 1 && level != nil && !isColumn; level = level.parent {
		isColumn = r.Has(level.Columns, name[0])
	}
	if isColumn && r.routine.Conflict == model.Ambiguous {
		r.Fault(use.Fault{Kind: use.Ambiguous, Message: name.String() + " is both a variable and a column", Ref: sources.Ref{Field: name.Last()}, Certain: true})
	}
	if r.routine.Conflict == model.ColumnWins && r.Dialect.Family == syntax.Postgres && !r.ByID {
		r.Expect(!isColumn, use.Fault{Kind: use.Unmet, Message: name.String() + " now means a column, and no longer its parameter"})
	}
	return !isColumn || r.routine.Conflict == model.VariableWins
}

// value is the variable as a column, without the origins of its fields.
func (v *variable) value() column {
	if v.rows == nil {
		return column{Origins: v.origins, Nature: v.nature}
	}
	n := nature{Settled: true}
	if v.nature != nil {
		n = *v.nature
	}
	n.Rows = v.rows
	return column{Origins: v.origins, Nature: &n}
}

// read is a variable's value, or that of a field within it.
func (r *resolver) read(v *variable, fields []string) column {
	value := v.value()
	for _, field := range fields {
		value = r.pick(value, field)
	}
	if len(fields) == 0 && len(value.Origins) == 0 {
		for _, row := range r.rowsOf(value) {
			value.Origins = r.Union(value.Origins, r.RowValue(row).Origins)
		}
	}
	return value
}

func (r *resolver) set(v *variable, now contents) {
	r.HoldFields(column{Origins: now.origins})
	for _, row := range now.rows {
		r.HoldFields(row.Columns...)
	}
	if r.Spend(columnWork) {
		r.trail, v.contents = append(r.trail, assignment{v, v.contents}), now
	}
}

// assigned finds the variable that a statement assigns. One that needs no declaring, such as a session's, is made.
func (r *resolver) assigned(name model.Name) (v *variable, fields []string) {
	if v, fields = r.variable(name); v != nil || len(name) == 0 || r.frame == nil {
		return v, fields
	}
	top := r.frame
	for top.parent != nil {
		top = top.parent
	}
	v = &variable{}
	top.add(r.Fold(name[0]), v)
	return v, name[1:]
}

// into puts a row into variables: whole into one that is a row, and otherwise by position.
func (r *resolver) into(names []model.Name, row *relation, single bool) {
	r.HoldFields(row.Columns...)
	if len(names) == 1 {
		v, fields := r.assigned(names[0])
		switch {
		case v == nil:
			return
		case len(fields) > 0:
		case single && len(row.Columns) == 1 && !row.Columns[0].Open:
			r.put(v, row.Columns[0])
			return
		case v.nature == nil || len(r.rowsOf(column{Nature: v.nature})) > 0:
			r.putRow(v, row)
			return
		}
	}
	targets := make([]column, len(names))
	steering := r.Flagged(row.Shape, trace.Indirect, 0)
	for i, origins := range r.Fit(row.Columns, len(names)) {
		origins = r.Union(r.Flagged(origins, 0, trace.Starred), steering)
		switch v, fields := r.assigned(names[i]); {
		case v == nil:
		case len(fields) > 0:
			targets[i].Nature = r.putField(v, fields, origins)
		default:
			targets[i].Nature = v.nature
			r.set(v, contents{origins: origins})
		}
	}
	if r.Dialect.Family == syntax.MySQL && len(row.Columns) > 0 && len(targets) > 1 {
		r.pairAll(row.Columns, targets, use.Reads, "a row and the variables that take it")
	} else {
		r.pair(row.Columns, targets, use.Reads)
	}
}

// put assigns one value, which may be a row.
func (r *resolver) put(v *variable, value column) {
	r.HoldFields(value)
	rows := r.rowsOf(value)
	switch {
	case len(rows) == 1:
		r.putRow(v, &relation{Columns: r.Spread(value, rows[0]), Whole: rows[0].Whole})
	case v.of != nil: // It stays the table's row.
	case len(rows) > 1 && v.nature == nil:
		r.set(v, contents{rows: rows})
	default:
		if value.Nature != nil {
			r.compared(column{Nature: v.nature}, value.Labels)
		}
		r.set(v, contents{origins: value.Origins})
	}
}

func (r *resolver) putRow(v *variable, row *relation) {
	declared := r.rowsOf(column{Nature: v.nature})
	if len(declared) == 0 {
		now := contents{rows: []*relation{row}}
		if len(row.Columns) == 1 || v.nature != nil {
			now.origins = r.Union(r.Flagged(r.AllOrigins(row.Columns), 0, trace.Starred), r.Flagged(row.Shape, trace.Indirect, 0))
		}
		r.set(v, now)
		return
	}
	shape := declared[0]
	if len(row.Columns) == 1 && len(shape.Columns) > 1 && len(r.rowsOf(row.Columns[0])) == 1 {
		row = r.starOf(row.Columns[0])
	}
	r.pair(row.Columns, shape.Columns, use.Refers)
	if v.of != nil || !r.Spend(columnWork*len(shape.Columns)) {
		return
	}
	filled := &relation{Columns: slices.Clone(shape.Columns), Shape: row.Shape, Whole: shape.Whole}
	for i, origins := range r.Fit(row.Columns, len(filled.Columns)) {
		filled.Columns[i].Origins = origins
	}
	r.set(v, contents{rows: []*relation{filled}})
}

// putField assigns a field of a row, and returns its nature.
func (r *resolver) putField(v *variable, fields []string, origins []origin) *nature {
	if v.of != nil {
		return r.putOwnField(v.of, fields, origins)
	}
	field := r.read(v, fields)
	now := contents{origins: v.origins}
	for _, row := range r.rowsOf(v.value()) {
		if !r.Spend(columnWork * len(row.Columns)) {
			break
		}
		changed := &relation{Columns: r.Spread(v.value(), row), Shape: row.Shape, Whole: row.Whole}
		if i := slices.IndexFunc(changed.Columns, func(c column) bool { return r.Same(c.Name, fields[0]) }); i >= 0 {
			changed.Columns[i].Origins = origins
		}
		now.rows = append(now.rows, changed)
	}
	if now.rows == nil {
		now.origins = r.Union(now.origins, origins)
	}
	r.set(v, now)
	return field.Nature
}

// merged is what a variable holds after either of two ways.
func (r *resolver) merged(a, b contents) contents {
	both := contents{origins: r.Union(a.origins, b.origins), rows: slices.Clip(a.rows)}
	for _, row := range b.rows {
		if slices.Contains(both.rows, row) || !r.Spend((columnWork+len(both.rows))*len(row.Columns)) {
			continue
		}
		switch i := slices.IndexFunc(both.rows, func(other *relation) bool { return slices.EqualFunc(other.Columns, row.Columns, sameField) }); {
		case i >= 0:
			joined := &relation{Columns: slices.Clone(row.Columns), Shape: r.Union(row.Shape, both.rows[i].Shape), Whole: row.Whole}
			for at := range joined.Columns {
				joined.Columns[at].Origins = r.Union(row.Columns[at].Origins, both.rows[i].Columns[at].Origins)
			}
			both.rows = slices.Clone(both.rows)
			both.rows[i] = joined
		case len(both.rows) < maxForms:
			both.rows = append(both.rows, row)
		default:
			r.Forget(row)
			both.rows = append(both.rows[:maxForms:maxForms], &relation{Columns: []column{{Open: true}}})
		}
	}
	return both
}

func sameField(a, b column) bool {
	return a.Name == b.Name && a.Open == b.Open && a.Unnamed == b.Unnamed && (!a.Unnamed || a.Ref == b.Ref)
}
