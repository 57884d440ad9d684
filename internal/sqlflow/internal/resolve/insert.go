package resolve

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// checkWrite notes the columns that a write fills, and whether it fits its table.
func (r *resolver) checkWrite(target *table, write model.Write, columns []column, rows *relation) {
	if !r.Active() || write.Action == model.Delete {
		return
	}
	filled, whole := columns, true
	if len(write.Columns) > 0 {
		filled, whole = r.namedTargets(target, columns, write.Columns)
	}
	if write.Action == model.Update && len(filled) > 1 && r.Dialect.WholeRows {
		r.pairAll(rows.Columns, filled, use.Writes, "the columns that it sets and their values")
	} else {
		r.pair(rows.Columns, filled, use.Writes)
	}
	known := target.Ref.Table
	if known == nil || target.Created || !known.Complete() || !whole {
		return
	}
	if write.Action != model.Insert {
		r.Given(known, write, write.Columns)
		return
	}
	r.Conflict(known, write)
	values, unknown := len(rows.Columns), slices.ContainsFunc(rows.Columns, trace.IsOpen)
	mayStopShort := len(write.Columns) == 0 && (values == 0 || r.Dialect.FillsFirstColumns || !r.DB.Lists(object.Columns.Name))
	switch {
	case unknown && len(write.Columns) == 0:
		defer r.Unsurely()()
		for _, c := range columns {
			r.UseColumn(c, use.Writes, true)
		}
	case !unknown && (values > len(filled) || values < len(filled) && !mayStopShort):
		message := fmt.Sprintf("%d values are written to %d columns of %s", values, len(filled), target.Ref)
		r.Fault(use.Fault{Kind: use.Misplaced, Message: message, Ref: sources.Ref{Table: known.TableID}, Certain: true})
	default:
		if len(write.Columns) == 0 {
			filled = filled[:values]
		}
		filled = slices.Clone(filled)
		for _, at := range write.Defaults {
			if at < len(filled) && !unknown {
				filled[at].Name = ""
			}
		}
		names := model.Map(filled, func(c column) string { return c.Name })
		if !unknown {
			r.Given(known, write, names)
		}
		if write.Merges {
			r.Merged(known, names)
		}
		r.Filled(known, func(field string) bool { return r.Has(filled, field) })
	}
}

// namedTargets finds the columns that a write lists. whole is unset if one is missing.
func (r *resolver) namedTargets(target *table, columns []column, names []string) (targets []column, whole bool) {
	if !r.Spend(len(names) * len(columns)) {
		return nil, false
	}
	whole = true
	for _, name := range names {
		i := slices.IndexFunc(columns, func(c column) bool { return !c.Open && r.Same(c.Name, name) })
		if i >= 0 {
			r.UseColumn(columns[i], use.Writes, false)
			targets = append(targets, column{Name: columns[i].Name, Nature: columns[i].Nature})
			continue
		}
		if !slices.ContainsFunc(columns, trace.IsOpen) && !r.isPseudo(name) && !target.Created {
			r.noColumn(&relation{Whole: []*table{target}}, name)
		}
		targets, whole = append(targets, column{Name: name}), false
	}
	return targets, whole
}
