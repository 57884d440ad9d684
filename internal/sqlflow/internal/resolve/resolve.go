// Package resolve reads the model against a catalog: queries for their flows, and routines step by step.
package resolve

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

// maxColumns is more than any engine selects. Stars that double reach it long before the work runs out.
const maxColumns = 1 << 15

const columnWork = lookup.ColumnWork

// What names resolve to.
type (
	origin   = trace.Origin
	column   = trace.Column
	relation = trace.Relation
	nature   = trace.Nature
	table    = trace.Table
)

type resolver struct {
	*trace.Ledger
	// local holds the tables that the script has created so far.
	local map[string]*table
	routineState
}

// Analyze reads a script against tables alone.
func Analyze(script *model.Script, catalog lookup.Catalog, afford func(work int) bool) finding.Analysis {
	r := newResolver(&finding.Log{Finder: lookup.NewFinder(script.Dialect.Traits(), lookup.TablesOnly(catalog), afford)})
	r.script(script)
	return r.Finish()
}

func newResolver(log *finding.Log) *resolver { return &resolver{Ledger: trace.NewLedger(log)} }

func (r *resolver) script(script *model.Script) {
	if script.Doubt != "" {
		r.GeneralProblem(script.Doubt)
	}
	for _, statements := range script.Variants {
		r.run(statements)
	}
	if script.Routine != nil {
		r.code(script.Routine)
	}
}

func (r *resolver) run(statements []model.Statement) {
	r.Restart()
	r.local, r.Path, r.Database, r.Schema = map[string]*table{}, nil, "", ""
	r.fate, r.several = r.fates(statements), len(statements) > 1
	r.statements(statements)
	r.EndScript()
}

// plain runs a statement that any script may have.
func (r *resolver) plain(s *model.Statement) {
	switch s.Kind {
	case model.Run:
		r.last = r.query(s.Query, r.row)
		r.result(r.last)
	case model.Create:
		r.create(s, r.fate[s])
	case model.Drop:
		r.drop(s)
	case model.Rename:
		r.rename(s)
	case model.Use:
		r.use(s)
	case model.Unread:
		r.unread(s)
	default:
		r.GeneralProblem("a statement was stored by a later version, and cannot be followed")
	}
}

// result shows the rows that a statement gives its caller.
func (r *resolver) result(rows *relation) {
	if r.Target == nil || len(rows.Columns) > 0 {
		columns := r.Distinctly(rows.Columns)
		r.ShowColumns(columns)
		r.Emit(nil, columns, rows.Shape)
	}
}

func (r *resolver) unread(s *model.Statement) {
	if s.Call != nil {
		r.query(s.Query, r.row)
		if called := r.call(s.Call, r.row, true); len(called) > 0 {
			// The names in its strings may be what the procedure builds its SQL from.
			r.Unfollowed = r.Unfollowed || r.routine != nil && len(r.routine.Words) > 0 && slices.ContainsFunc(called, r.BuildsSQL)
			return
		}
	}
	r.Unfollowed = true
	if subject := "the statement"; s.Reason != "" {
		if r.several {
			subject = "a statement"
		}
		r.Problem(fmt.Sprintf("%s was not read: %s", subject, s.Reason))
	}
	for _, name := range s.Reads {
		t := r.table(name)
		t.Read, t.Uncertain = true, true
		if t.Temporary {
			r.DoubtAll()
		}
		r.MayUse(t, use.Reads)
	}
	for _, name := range s.Writes {
		t := r.table(name)
		t.Written, t.OtherCommands = true, true
		r.MayUse(t, use.Writes)
	}
}
