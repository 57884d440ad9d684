package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
)

type flowKey struct {
	from Origin
	to   Field
}

// Finish gives the analysis.
func (l *Ledger) Finish() finding.Analysis {
	if !l.Spend(0) {
		l.problems = nil // most of them come of having stopped
		l.GeneralProblem("the SQL is too large to follow every column")
	}
	for _, t := range l.tables {
		if t.Read {
			l.analysis.Reads = append(l.analysis.Reads, finding.Read{TableRef: t.Ref, Certain: !t.Uncertain && !l.doubtful})
		}
		if t.Written {
			l.analysis.Writes = append(l.analysis.Writes, finding.Write{TableRef: t.Ref, Fields: t.fields, Commands: t.knownCommands()})
		}
	}
	l.analysis.Calls = l.Calls
	l.analysis.Problem = strings.Join(l.problems, "; ")
	return l.analysis
}

// EndScript settles what went into temporary tables, and the columns of the result.
func (l *Ledger) EndScript() {
	used := map[flowKey]bool{}
	for key, i := range l.flows {
		if len(l.unused) > 0 && !l.analysis.Flows[i].Star {
			used[flowKey{key.from, Field{Table: key.to.Table}}] = true
		}
	}
	for _, key := range l.unused {
		if !used[flowKey{key.from &^ AllFlags, key.to}] {
			l.flow(key.from|Indirect, key.to.Table, "")
		}
	}
	l.unused = nil
	// What went into a temporary table and no further must still exist.
	for key, i := range l.flows {
		l.show(key.from, l.analysis.Flows[i].Star)
	}
	l.mentions, l.held = l.held, nil
	l.EndStatement()

	if l.analysis.Columns == nil {
		l.analysis.Columns = l.columns
		return
	}
	for _, name := range l.columns { // another branch of a template may select other columns
		if l.Spend(len(l.analysis.Columns)) && !slices.Contains(l.analysis.Columns, name) {
			l.analysis.Columns = append(l.analysis.Columns, name)
		}
	}
}

// ShowColumns makes some columns the result's.
func (l *Ledger) ShowColumns(columns []Column) {
	l.columns = model.Map(columns, func(c Column) string {
		if c.Open {
			return finding.UnknownColumns
		}
		return c.Name
	})
}

// Mention notes that the statement breaks without these fields, whether or not it uses them.
func (l *Ledger) Mention(origins []Origin) []Origin {
	if !l.Spend(len(origins)) {
		return origins
	}
	for _, o := range origins {
		if ways, way := &l.mentioned[o>>flagBits], uint16(1)<<(o&AllFlags); *ways&way == 0 {
			*ways |= way
			l.mentions = append(l.mentions, o)
		}
	}
	return origins
}

// EndStatement gives each field that was named and not used a flow to the whole result.
func (l *Ledger) EndStatement() {
	slices.Sort(l.mentions)
	l.mentions = slices.Compact(l.mentions)
	for _, o := range l.mentions {
		l.mentioned[o>>flagBits] = 0
	}
	if l.Target != nil && l.Target.Temporary {
		l.Target.mentions = l.Union(l.Target.mentions, l.mentions)
		l.held = append(l.held, l.mentions...)
	} else {
		for _, o := range l.mentions {
			named, shown := l.shown[o&^AllFlags]
			// Unless the engine spells a star out, the statement does as well without what only a star brought.
			unusedStar := !o.Has(InRow) && (l.FieldOf(o).Name == "" || o.Has(Starred) && !l.ByID)
			switch {
			case unusedStar || shown && (named || o.Has(Starred|InRow)):
			case len(l.held) > 0 && l.Spend(lookup.ColumnWork): // A later statement may use it for the same target.
				l.unused = append(l.unused, flowKey{o, Field{Table: l.Target}})
			default:
				l.flow(o|Indirect, l.Target, "")
			}
		}
	}
	l.Target, l.mentions = nil, nil
	if len(l.shown) > 0 {
		l.shown = map[Origin]bool{}
	}
}

func (l *Ledger) show(o Origin, star bool) {
	l.shown[o&^AllFlags] = l.shown[o&^AllFlags] || !star
}

// Emit gives flows to a table, or with none to the result.
func (l *Ledger) Emit(to *Table, columns []Column, shape []Origin) {
	pairs := len(l.analysis.Flows)
	for _, c := range columns {
		pairs += len(c.Origins)
		if key := (Field{to, l.Fold(c.Name)}); to != nil && !c.Open && !l.written[key] {
			l.written[key], to.fields = true, append(to.fields, c.Name)
		}
	}
	if pairs > maxFlows {
		// Which fields are read stays exact, and that is what decides whether the statement breaks.
		l.Problem(fmt.Sprintf("more than %d pairs of columns are joined by flows, so they are given as flows to the whole result", maxFlows))
		shape, columns = l.Union(shape, l.AllOrigins(columns)), nil
	}
	for _, c := range columns {
		for _, o := range c.Origins {
			l.flow(o, to, c.Name)
		}
	}
	for _, o := range shape {
		l.flow(o, to, "")
	}
}

func (l *Ledger) flow(o Origin, to *Table, toField string) {
	if !l.Spend(lookup.EntryWork) {
		return
	}
	from := l.FieldOf(o)
	from.Table.Read = true
	if from.Name == "" {
		from.Table.Uncertain = true
		l.Problem("the columns of " + from.Table.Ref.String() + " are not known")
		return
	}
	if o.Has(Guessed) {
		from.Table.Uncertain = true
		l.Problem("cannot tell exactly where " + from.Name + " comes from or goes")
	}
	flow := finding.Flow{From: from.Table.Ref, FromField: from.Name, ToField: toField, Direct: !o.Has(Indirect) && toField != "", Star: o.Has(Starred | InRow), Guessed: o.Has(Guessed)}
	if to != nil && !to.Imaginary {
		flow.To = to.Ref
	}
	l.show(o, flow.Star)
	key := flowKey{o &^ AllFlags, Field{to, l.Fold(toField)}}
	if i, seen := l.flows[key]; seen {
		known := &l.analysis.Flows[i]
		known.Direct, known.Star, known.Guessed = known.Direct || flow.Direct, known.Star && flow.Star, known.Guessed && flow.Guessed
		return
	}
	l.flows[key], l.analysis.Flows = len(l.analysis.Flows), append(l.analysis.Flows, flow)
}

// Problem says why the answer is incomplete.
func (l *Ledger) Problem(text string) {
	switch {
	case len(l.problems) > maxProblems || slices.Contains(l.problems, text):
	case len(l.problems) == maxProblems:
		l.problems = append(l.problems, "and more")
	default:
		l.problems = append(l.problems, text)
	}
}

// doubt is a problem that could concern any table.
func (l *Ledger) GeneralProblem(text string) {
	l.doubtful = true
	l.Problem(text)
}

// MayBeColumn makes uncertain the tables that could have had a name, and were not given it.
func (l *Ledger) MayBeColumn(name string, others, chosen []Origin) {
	for _, o := range others {
		if t := l.FieldOf(o).Table; l.Spend(len(chosen)) && !slices.Contains(chosen, o) {
			t.Uncertain = true
			l.Problem("cannot tell whether " + name + " is a column of " + t.Ref.String())
		}
	}
}
