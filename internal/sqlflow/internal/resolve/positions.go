package resolve

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
)

// pair notes that values go to targets by position. The fields that no name brought there depend on their places.
func (r *resolver) pair(values, targets []column, reason use.Reason) {
	if !r.Active() || !r.Spend(columnWork*(len(values)+len(targets))) {
		return
	}
	for i := range min(len(values), len(targets)) {
		if values[i].Open || targets[i].Open {
			break
		}
		if values[i].Nature != nil {
			r.compared(targets[i], values[i].Labels)
		}
		switch {
		case r.ByID && reason == use.Writes:
			r.UseColumn(targets[i], reason, false)
		case r.ByID, r.oneField(values[i], targets[i]): // The engine has matched them once, or a change is on both sides.
		case i == len(values)-1 && reason == use.Writes && targets[i].Unnamed && r.Dialect.FillsFirstColumns:
			// Without its last value the INSERT still runs, unless that column is required.
			end := r.Unsurely()
			r.UseColumn(values[i], use.Reads, true)
			end()
			r.UseColumn(targets[i], reason, true)
		default:
			r.UseColumn(values[i], use.Reads, true)
			r.UseColumn(targets[i], reason, true)
		}
	}
	if slices.ContainsFunc(values, trace.IsOpen) || slices.ContainsFunc(targets, trace.IsOpen) {
		values, targets = nil, nil
	}
	r.Paired(places(values), places(targets), reason != use.Writes)
}

// oneField reports whether two columns are the same field, as a child's is its parent's.
func (r *resolver) oneField(a, b column) bool {
	if !a.Unnamed || !b.Unnamed || a.Ref.Field != b.Ref.Field {
		return false
	}
	descends := func(child, parent column) bool {
		return slices.ContainsFunc(r.Ancestors(child.Ref.Table), func(t *sources.Table) bool { return t.TableID == parent.Ref.Table })
	}
	return a.Ref == b.Ref || a.Table != nil && b.Table != nil && (descends(a, b) || descends(b, a))
}

// pairAll is pair where the numbers must agree.
func (r *resolver) pairAll(values, targets []column, reason use.Reason, what string) {
	r.pair(values, targets, reason)
	if r.Active() && len(values) != len(targets) && !slices.ContainsFunc(values, trace.IsOpen) && !slices.ContainsFunc(targets, trace.IsOpen) {
		r.Fault(use.Fault{Kind: use.Misplaced, Message: fmt.Sprintf("%s do not agree: %d columns against %d", what, len(values), len(targets)), Certain: true})
	}
}

func places(columns []column) []sources.Ref {
	others := 0
	return model.Map(columns, func(c column) sources.Ref {
		if c.Unnamed {
			return c.Ref
		}
		others++
		return sources.Ref{Field: strconv.Itoa(others)}
	})
}

// valueOf is a value of some nature. width is that of the ROW(…) which it is made from, if any.
func (r *resolver) valueOf(n *nature, width int) column {
	if n == nil || n.Shape == nil {
		return column{Nature: n}
	}
	for _, t := range n.Shape.Whole {
		r.HasRowOf(t.Ref.Table)
	}
	if width > 0 {
		r.pairAll(make([]column, width), n.Shape.Columns, use.Refers, "a row and its type")
	} else if width == model.AnyCount {
		r.ForgetPlaces(n.Shape)
	}
	return column{Nature: n}
}

// renamed gives a relation's first columns other names.
func (r *resolver) renamed(rel *relation, names []string) *relation {
	if len(names) == 0 || !r.Spend(columnWork*(len(names)+len(rel.Columns))) {
		return rel
	}
	columns := make([]column, len(names))
	open := slices.IndexFunc(rel.Columns, trace.IsOpen)
	for i, origins := range r.Fit(rel.Columns, len(names)) {
		columns[i] = column{Name: names[i], Origins: origins}
		if i < len(rel.Columns) && (open < 0 || i < open) {
			// An engine that binds by id sees through the new name.
			columns[i].Nature, columns[i].Unnamed = rel.Columns[i].Nature, rel.Columns[i].Unnamed && r.ByID
			columns[i].Members = rel.Columns[i].Members
		}
	}
	r.CountOn(rel.Columns)
	r.pair(rel.Columns, columns, use.Reads)
	if open < 0 || open >= len(names) {
		columns = append(columns, rel.Columns[min(len(names), len(rel.Columns)):]...)
	}
	return &relation{Columns: columns, Shape: rel.Shape}
}
