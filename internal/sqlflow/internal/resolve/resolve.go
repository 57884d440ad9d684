// Package resolve reads the model against a catalog: queries for their flows, and routines step by step.
package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

const (
	// maxProblems is how many problems are spelled out.
	maxProblems = 5
	// maxFlows is above what the widest table gives. A short script can name the square of its columns.
	maxFlows = 20_000
	// maxColumns is more than any engine selects. Stars that double reach it long before the work runs out.
	maxColumns = 1 << 15
	columnWork = lookup.ColumnWork
)

type resolver struct {
	*finding.Log

	tables     []*table
	identities map[any]*table
	// local holds the tables that the script has created so far.
	local   map[string]*table
	fields  []field
	origins map[field]origin

	// The current statement's last target, the fields that it names, and those that its flows show.
	target   *table
	mentions []origin
	shown    map[origin]bool
	// mentioned has, for each field, a bit for each set of flags with which it is in mentions.
	mentioned []uint16
	// held are the mentions of statements that filled temporary tables.
	held []origin
	// unused are the fields that a statement over such tables named and did not use, each with that statement's target.
	unused []flowKey

	analysis finding.Analysis
	columns  []string
	flows    map[flowKey]int
	written  map[field]bool
	problems []string
	doubtful bool

	routineState
}

type flowKey struct {
	from origin
	to   field
}

// Analyze reads a script against tables alone.
func Analyze(script *model.Script, catalog lookup.Catalog, afford func(work int) bool) finding.Analysis {
	r := newResolver(&finding.Log{Finder: lookup.NewFinder(script.Dialect.Traits(), lookup.TablesOnly(catalog), afford)})
	r.script(script)
	return r.finish()
}

func newResolver(log *finding.Log) *resolver {
	return &resolver{
		Log:        log,
		identities: map[any]*table{}, origins: make(map[field]origin, 16), flows: map[flowKey]int{}, written: map[field]bool{}, shown: map[origin]bool{},
	}
}

func (r *resolver) script(script *model.Script) {
	if script.Doubt != "" {
		r.doubt(script.Doubt)
	}
	for _, statements := range script.Variants {
		r.run(statements)
	}
	if script.Routine != nil {
		r.code(script.Routine)
	}
}

func (r *resolver) finish() finding.Analysis {
	if !r.Spend(0) {
		r.problems = nil // most of them come of having stopped
		r.doubt("the SQL is too large to follow every column")
	}
	for _, t := range r.tables {
		if t.read {
			r.analysis.Reads = append(r.analysis.Reads, finding.Read{TableRef: t.ref, Certain: !t.uncertain && !r.doubtful})
		}
		if t.written {
			r.analysis.Writes = append(r.analysis.Writes, finding.Write{TableRef: t.ref, Fields: t.fields, Commands: t.knownCommands()})
		}
	}
	r.analysis.Calls = r.Calls
	r.analysis.Problem = strings.Join(r.problems, "; ")
	return r.analysis
}

func (r *resolver) run(statements []model.Statement) {
	r.local, r.Path, r.held, r.columns = map[string]*table{}, nil, nil, nil
	r.Database, r.Schema = "", ""
	r.fate, r.several = r.fates(statements), len(statements) > 1
	r.statements(statements)
	r.endScript()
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
		r.doubt("a statement was stored by a later version, and cannot be followed")
	}
}

// result shows the rows that a statement gives its caller.
func (r *resolver) result(rows *relation) {
	if r.target == nil || len(rows.columns) > 0 {
		columns := r.distinctly(rows.columns)
		r.showColumns(columns)
		r.emit(nil, columns, rows.shape)
	}
}

func (r *resolver) endScript() {
	used := map[flowKey]bool{}
	for key, i := range r.flows {
		if len(r.unused) > 0 && !r.analysis.Flows[i].Star {
			used[flowKey{key.from, field{table: key.to.table}}] = true
		}
	}
	for _, key := range r.unused {
		if !used[flowKey{key.from &^ allFlags, key.to}] {
			r.flow(key.from|indirect, key.to.table, "")
		}
	}
	r.unused = nil
	// What went into a temporary table and no further must still exist.
	for key, i := range r.flows {
		r.show(key.from, r.analysis.Flows[i].Star)
	}
	r.mentions, r.held = r.held, nil
	r.endStatement()

	if r.analysis.Columns == nil {
		r.analysis.Columns = r.columns
		return
	}
	for _, name := range r.columns { // another branch of a template may select other columns
		if r.Spend(len(r.analysis.Columns)) && !slices.Contains(r.analysis.Columns, name) {
			r.analysis.Columns = append(r.analysis.Columns, name)
		}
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
		r.problem(fmt.Sprintf("%s was not read: %s", subject, s.Reason))
	}
	for _, name := range s.Reads {
		t := r.table(name)
		t.read, t.uncertain = true, true
		r.doubtful = r.doubtful || t.temporary
		r.mayUse(t, use.Reads)
	}
	for _, name := range s.Writes {
		t := r.table(name)
		t.written, t.otherCommands = true, true
		r.mayUse(t, use.Writes)
	}
}

func (r *resolver) showColumns(columns []column) {
	r.columns = model.Map(columns, func(c column) string {
		if c.open {
			return finding.UnknownColumns
		}
		return c.name
	})
}

// mention notes that the statement breaks without these fields, whether or not it uses them.
func (r *resolver) mention(origins []origin) []origin {
	if !r.Spend(len(origins)) {
		return origins
	}
	for _, o := range origins {
		if ways, way := &r.mentioned[o>>flagBits], uint16(1)<<(o&allFlags); *ways&way == 0 {
			*ways |= way
			r.mentions = append(r.mentions, o)
		}
	}
	return origins
}

// endStatement gives each field that was named and not used a flow to the whole result.
func (r *resolver) endStatement() {
	slices.Sort(r.mentions)
	r.mentions = slices.Compact(r.mentions)
	for _, o := range r.mentions {
		r.mentioned[o>>flagBits] = 0
	}
	if r.target != nil && r.target.temporary {
		r.target.mentions = r.union(r.target.mentions, r.mentions)
		r.held = append(r.held, r.mentions...)
	} else {
		for _, o := range r.mentions {
			named, shown := r.shown[o&^allFlags]
			// Unless the engine spells a star out, the statement does as well without what only a star brought.
			unusedStar := !o.has(inRow) && (r.fieldOf(o).name == "" || o.has(starred) && !r.ByID)
			switch {
			case unusedStar || shown && (named || o.has(starred|inRow)):
			case len(r.held) > 0 && r.Spend(columnWork): // A later statement may use it for the same target.
				r.unused = append(r.unused, flowKey{o, field{table: r.target}})
			default:
				r.flow(o|indirect, r.target, "")
			}
		}
	}
	r.target, r.mentions = nil, nil
	if len(r.shown) > 0 {
		r.shown = map[origin]bool{}
	}
}

func (r *resolver) show(o origin, star bool) {
	r.shown[o&^allFlags] = r.shown[o&^allFlags] || !star
}

func (r *resolver) emit(to *table, columns []column, shape []origin) {
	pairs := len(r.analysis.Flows)
	for _, c := range columns {
		pairs += len(c.origins)
		if key := (field{to, r.Fold(c.name)}); to != nil && !c.open && !r.written[key] {
			r.written[key], to.fields = true, append(to.fields, c.name)
		}
	}
	if pairs > maxFlows {
		// Which fields are read stays exact, and that is what decides whether the statement breaks.
		r.problem(fmt.Sprintf("more than %d pairs of columns are joined by flows, so they are given as flows to the whole result", maxFlows))
		shape, columns = r.union(shape, r.allOrigins(columns)), nil
	}
	for _, c := range columns {
		for _, o := range c.origins {
			r.flow(o, to, c.name)
		}
	}
	for _, o := range shape {
		r.flow(o, to, "")
	}
}

func (r *resolver) flow(o origin, to *table, toField string) {
	if !r.Spend(lookup.EntryWork) {
		return
	}
	from := r.fieldOf(o)
	from.table.read = true
	if from.name == "" {
		from.table.uncertain = true
		r.problem("the columns of " + from.table.ref.String() + " are not known")
		return
	}
	if o.has(guessed) {
		from.table.uncertain = true
		r.problem("cannot tell exactly where " + from.name + " comes from or goes")
	}
	flow := finding.Flow{From: from.table.ref, FromField: from.name, ToField: toField, Direct: !o.has(indirect) && toField != "", Star: o.has(starred | inRow), Guessed: o.has(guessed)}
	if to != nil && !to.imaginary {
		flow.To = to.ref
	}
	r.show(o, flow.Star)
	key := flowKey{o &^ allFlags, field{to, r.Fold(toField)}}
	if i, seen := r.flows[key]; seen {
		known := &r.analysis.Flows[i]
		known.Direct, known.Star, known.Guessed = known.Direct || flow.Direct, known.Star && flow.Star, known.Guessed && flow.Guessed
		return
	}
	r.flows[key], r.analysis.Flows = len(r.analysis.Flows), append(r.analysis.Flows, flow)
}

func (r *resolver) problem(text string) {
	switch {
	case len(r.problems) > maxProblems || slices.Contains(r.problems, text):
	case len(r.problems) == maxProblems:
		r.problems = append(r.problems, "and more")
	default:
		r.problems = append(r.problems, text)
	}
}

// doubt is a problem that could concern any table.
func (r *resolver) doubt(text string) {
	r.doubtful = true
	r.problem(text)
}
