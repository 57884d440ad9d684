package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

// ending says whether statements return on every way through them, and if so, what decided that.
type ending struct {
	returns bool
	by      finding.Exclusion
}

// statements runs a list. What follows a return is read all the same, unless a trigger's facts rule it out.
func (r *resolver) statements(list []model.Statement) (end ending) {
	for i := range list {
		if !r.Spend(columnWork) && r.routine != nil {
			break
		}
		last := r.statement(&list[i])
		r.EndStatement()
		if last.returns && last.by != finding.NotExcluded {
			r.Excluded(last.by, func() { r.statements(list[i+1:]) })
			return last
		}
		end.returns = end.returns || last.returns
	}
	return end
}

func (r *resolver) statement(s *model.Statement) ending {
	if r.frame == nil && s.Kind >= model.Block { // in a script
		r.routine, r.frame = &model.Routine{}, &frame{}
	}
	if s.Kind != model.Unread && s.Reason != "" {
		r.Problem(s.Reason)
	}
	switch s.Kind {
	case model.Block:
		return r.block(s)
	case model.Branch:
		r.branches++
		defer func() { r.branches-- }()
		return r.branch(s.Arms)
	case model.Loop:
		r.loop(s.Body)
	case model.Set:
		r.into(s.Into, r.rowsFor(s), s.Single)
	case model.Open:
		r.open(s.Cursor, s.Query)
	case model.Return:
		r.giveBack(s)
		return ending{returns: !s.Continues}
	case model.Dynamic:
		r.dynamic(s)
	case model.Refer:
		r.refer(s)
	default:
		r.plain(s)
	}
	return ending{}
}

func (r *resolver) block(s *model.Statement) ending {
	r.frame = &frame{parent: r.frame, label: s.Label}
	defer func() { r.frame = r.frame.parent }()
	var cursors []*variable
	for i := range s.Variables {
		if v := r.declare(&s.Variables[i]); v.cursor != nil {
			cursors = append(cursors, v)
		}
	}
	if s.Tolerant {
		defer r.Unsurely()()
	}
	end := r.statements(s.Body)
	if len(s.Arms) > 0 {
		r.branch(s.Arms)
		end = ending{}
	}
	for _, v := range cursors {
		if !v.opened {
			r.cursorRows(v)
		}
	}
	return end
}

// undo takes back the assignments since the trail had a length, and lists what the variables held at their end.
func (r *resolver) undo(length int) (changes []assignment) {
	seen := map[*variable]bool{}
	for _, a := range slices.Backward(r.trail[length:]) {
		if r.Spend(columnWork); !seen[a.variable] {
			seen[a.variable], changes = true, append(changes, assignment{a.variable, a.contents})
		}
		a.contents = a.earlier
	}
	r.trail = r.trail[:length]
	return changes
}

// ways gathers what variables hold after the ways through a branch.
type ways struct {
	count    int
	order    []*variable
	contents map[*variable]contents
	setIn    map[*variable]int
}

func (r *resolver) addWay(w *ways, changes []assignment) {
	w.count++
	for _, change := range changes {
		if w.setIn[change.variable]++; w.setIn[change.variable] == 1 {
			w.order = append(w.order, change.variable)
		}
		w.contents[change.variable] = r.merged(w.contents[change.variable], change.earlier)
	}
}

func (r *resolver) branch(arms []model.Arm) ending {
	w := &ways{contents: map[*variable]contents{}, setIn: map[*variable]int{}}
	// rest is what rules out the arms still to come, and by the weakest fact that has ruled any out.
	var rest, by finding.Exclusion
	complete := false
	for _, arm := range arms {
		r.Excluded(rest, func() { r.query(&model.Query{Shape: arm.When}, r.row); r.EndStatement() })
		passed, taken := r.Decide(arm.Test)
		passed = max(passed, rest)
		mark := len(r.trail)
		var end ending
		r.Excluded(passed, func() { end = r.statements(arm.Body) })
		if changes := r.undo(mark); passed == finding.NotExcluded && !end.returns {
			r.addWay(w, changes)
		}
		rest, complete = max(rest, taken), complete || arm.Else || taken != finding.NotExcluded
		by = finding.Weakest(by, passed, taken, end.by)
	}
	if !complete {
		w.count++
	}
	for _, v := range w.order {
		if w.setIn[v] < w.count {
			r.set(v, r.merged(v.contents, w.contents[v]))
		} else {
			r.set(v, w.contents[v])
		}
	}
	if w.count > 0 {
		return ending{}
	}
	return ending{returns: true, by: by}
}

// loop runs the outermost loop twice, so that a round sees what the one before it has assigned.
func (r *resolver) loop(body []model.Statement) {
	round := []model.Arm{{Body: body}}
	if !r.looping {
		r.looping = true
		defer func() { r.looping = false }()
		unmute := r.Muted()
		r.branch(round)
		unmute()
	}
	r.branch(round)
}

var unknownRows = relation{Columns: []column{{Open: true}}}

// rowsFor is what a Set assigns.
func (r *resolver) rowsFor(s *model.Statement) *relation {
	if s.Query != nil {
		return r.query(s.Query, r.row)
	}
	v, _ := r.variable(s.Cursor)
	switch {
	case v == nil:
	case len(v.rows) == 1:
		return v.rows[0]
	case v.cursor != nil:
		return r.cursorRows(v)
	default:
		for _, row := range v.rows {
			r.Forget(row)
		}
	}
	return &unknownRows
}

func (r *resolver) open(name model.Name, query *model.Query) {
	v, _ := r.assigned(name)
	switch {
	case v == nil:
	case query != nil:
		r.set(v, contents{rows: []*relation{r.query(query, r.row)}})
	case v.cursor != nil:
		r.set(v, contents{rows: []*relation{r.cursorRows(v)}})
	}
}

func (r *resolver) cursorRows(v *variable) *relation {
	current := r.frame
	defer func() { r.frame = current }()
	r.frame, v.opened = &frame{parent: v.home, label: v.cursor.Name}, true
	for i := range v.cursor.Parameters {
		r.declare(&v.cursor.Parameters[i])
	}
	return r.query(v.cursor.Cursor, r.row)
}

func (r *resolver) giveBack(s *model.Statement) {
	if s.Query == nil || r.routine.ForTriggers && s.ReturnsOwnRow() {
		return
	}
	rows := r.query(s.Query, r.row)
	r.checkResult(rows, s.Single)
	r.result(rows)
}

// checkResult pairs what is returned with what the routine declares.
func (r *resolver) checkResult(rows *relation, single bool) {
	top := r.frame
	for top.parent != nil {
		top = top.parent
	}
	values, declared := rows.Columns, top.outs
	if len(declared) == 0 && top.result != nil {
		declared = []column{{Nature: top.result}}
	}
	if len(declared) == 1 && len(r.rowsOf(declared[0])) == 1 {
		declared = r.rowsOf(declared[0])[0].Columns
	}
	if len(values) == 1 && len(r.rowsOf(values[0])) == 1 && (single || len(declared) != 1) {
		values = r.rowsOf(values[0])[0].Columns
	}
	switch {
	case len(values) == 1 && len(declared) > 1: // a row whose form is not known
	case len(declared) > 1 && len(values) > 0:
		r.pairAll(values, declared, use.Refers, "its result and what it declares")
	default:
		r.pair(values, declared, use.Refers)
	}
}

func (r *resolver) dynamic(s *model.Statement) {
	outer, using := r.frame, &frame{}
	for _, declared := range s.Variables {
		v := &variable{}
		value := r.value(declared.Value, &scope{parent: r.row}, true)
		v.origins, v.nature = value.Origins, value.Nature
		using.add(r.Fold(declared.Name), v)
	}
	r.query(s.Query, r.row)
	r.EndStatement()

	if s.Likely {
		defer r.Unsurely()()
	}
	rows := &unknownRows
	routine, byID, path := r.routine, r.ByID, r.Path
	r.routine, r.frame, r.ByID, r.last = &model.Routine{OwnPath: routine.OwnPath, HomeFirst: routine.HomeFirst, ForTriggers: routine.ForTriggers}, using, false, nil
	r.statements(s.Body)
	r.routine, r.frame, r.ByID, r.Path = routine, outer, byID, path
	if r.last != nil && !s.Built && len(s.Body) == 1 && s.Body[0].Kind == model.Run {
		rows = r.last
	} else if r.last != nil && (s.Into != nil || s.Cursor != nil) {
		r.Forget(r.last)
	}
	if s.Built {
		r.Unfollowed, r.Loose = true, append(r.Loose, s.Loose...)
		r.Spend(len(s.Loose))
		r.Problem("it runs SQL that it builds from values")
	}
	if s.AllLoose {
		r.Loose = routine.Words
	}
	switch {
	case s.Into != nil:
		r.into(s.Into, rows, false)
	case s.Cursor != nil:
		if v, _ := r.assigned(s.Cursor); v != nil {
			r.set(v, contents{rows: []*relation{rows}})
		}
	case s.Continues:
		r.checkResult(rows, false)
	}
}

func (r *resolver) refer(s *model.Statement) {
	if s.Tolerant {
		defer r.Silently()()
	} else if r.branches > 0 { // Such DDL most often runs only where it is found to be needed.
		defer r.Unsurely()()
	}
	t := r.named(s.Table, use.Refers)
	row := r.ColumnsOf(t)
	for _, name := range s.Columns {
		r.within(row, name)
	}
	if !t.Created {
		r.Altered(t.Ref.Table, s.Parts)
	}
	r.query(s.Query, &scope{relation: *row, ranges: []rangeEntry{{relation: row, name: s.Table, table: t}}})
	if s.Reshapes && !slices.ContainsFunc(row.Columns, trace.IsOpen) && r.Spend(columnWork*len(row.Columns)) {
		t.Contents = &relation{Columns: append(slices.Clip(row.Columns), column{Open: true}), Shape: row.Shape, Whole: row.Whole}
	}
}
