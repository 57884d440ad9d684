// Package finding has the answers of resolving, and gathers them: flows, uses and faults.
package finding

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Log gathers what one piece of code uses, and what is wrong with it.
type Log struct {
	*lookup.Finder
	// Wanted is unset where only flows are, and nothing but calls is logged.
	Wanted bool
	// Of is what the code belongs to, and Bound the engine's record of what that holds by id.
	Of    sources.Ref
	Bound []sources.Ref
	// ByID is set while names are resolved that the engine binds once.
	ByID bool
	// Events are those of a trigger, and nil in any other code.
	Events []string
	// Through is the function that runs for a trigger.
	Through sources.ObjectID
	// Unfollowed is set once there is SQL that is not read. Loose are then the words that may name any table's column.
	Unfollowed bool
	Loose      []string
	Calls      []Call

	passed map[sources.Ref]bool
	held   map[sources.Ref]bool
	uses   []use.Use
	faults []use.Fault
	// used, faulted and called index the lists.
	used            map[useKey]int
	faulted, called map[string]int
	// doubted are the tables that were found outside the search path.
	doubted map[sources.TableID]bool
	// whole are the tables whose rows are used as values, whose fields a string may then name.
	whole []*sources.Table
	// picked are the fields taken from values of unknown form. Those may be rows of whole, or of typed.
	picked []string
	typed  []*sources.Table
	// names has those in each routine that they were needed of.
	names map[*model.Routine][]string
	// unsure, silent and muted count the reasons why, for now, nothing is certain, nothing is a fault, and nothing is logged.
	unsure, silent, muted int
	// arguments is set while a trigger's own words are looked up, and not its function's.
	arguments bool
	evidence
}

// NewLog is for a script that is the code of something.
func NewLog(finder *lookup.Finder, script *model.Script, of sources.Ref, bound []sources.Ref) *Log {
	return &Log{
		Finder: finder, Wanted: true, Of: of, Bound: bound, used: map[useKey]int{}, faulted: map[string]int{}, passed: map[sources.Ref]bool{}, doubted: map[sources.TableID]bool{},
		names:    map[*model.Routine][]string{},
		evidence: evidence{db: finder.DB, script: script, found: map[sought]bool{}, absent: map[sought]use.Fault{}},
	}
}

// Runs says that the rest is a trigger's function.
func (l *Log) Runs(id sources.ObjectID, body *model.Routine) { l.Through, l.body = id, body }

// Resolution ends the log.
func (l *Log) Resolution(analysis Analysis) Resolution {
	l.bindOwners()
	resolution := Resolution{Uses: l.uses, Analysis: analysis, Held: l.held, Passed: l.passed, Unfollowed: l.Unfollowed}
	if l.Stopped() || l.script.Doubt != "" {
		resolution.Problem = analysis.Problem
	} else {
		resolution.Faults, resolution.evidence = l.faults, l.evidence
	}
	return resolution
}

// Active reports whether anything is logged now.
func (l *Log) Active() bool { return l.Wanted && l.muted == 0 }

// Muted logs nothing until its result is called.
func (l *Log) Muted() (end func()) {
	l.muted++
	return func() { l.muted-- }
}

// Unsurely makes nothing certain until its result is called.
func (l *Log) Unsurely() (end func()) {
	l.unsure++
	return func() { l.unsure-- }
}

// Silently is Unsurely, in which nothing is a fault either.
func (l *Log) Silently() (end func()) {
	l.unsure++
	l.silent++
	return func() { l.unsure, l.silent = l.unsure-1, l.silent-1 }
}

// Doubt makes nothing about a table certain.
func (l *Log) Doubt(table sources.TableID) {
	if l.Wanted {
		l.doubted[table] = true
	}
}

type useKey struct {
	sources.Ref
	reason           use.Reason
	label            string
	byID, byPosition bool
}

func keyOf(u use.Use) useKey { return useKey{u.Ref, u.Reason, u.Label, u.ByID, u.ByPosition} }

// Use notes a use, as of where the resolver stands.
func (l *Log) Use(u use.Use) {
	if !l.Active() || !l.Spend(lookup.EntryWork) {
		return
	}
	u.Certain = u.Certain && l.unsure == 0 && !l.doubted[u.Table]
	if l.ByID {
		u.ByID, u.ByPosition = true, false
	}
	if l.Of.Object.Kind == object.Columns.Name && u.Field != "" && u.Table == l.Of.Table {
		u.Reason = use.ComputedFrom
	}
	if l.Through.Name != "" {
		// The rest is the routine's, whichever table it runs for.
		if (u.Table != l.Of.Table || u.Field == "") && u.Label == "" && !u.ByPosition && !l.arguments {
			return
		}
		u.Through = l.Through
	}
	l.add(u)
	if u.Table.Name != "" && u.Object.Name == "" {
		l.addAncestors(u)
	}
}

// addAncestors notes that a parent's fields are its children's too, and that they are dropped with it.
func (l *Log) addAncestors(u use.Use) {
	for _, ancestor := range l.Ancestors(u.Table) {
		if u.Field != "" && ancestor.FieldAt([]string{u.Field}) == nil || !l.Spend(lookup.EntryWork) {
			continue
		}
		inherited := use.Use{Ref: sources.Ref{Table: ancestor.TableID, Field: u.Field}, Reason: u.Reason, Certain: u.Certain, Through: u.Through}
		inherited.ByPosition = u.ByPosition || u.ByID || u.Field == ""
		if u.Field == "" {
			inherited.Reason = use.Refers
		}
		l.add(inherited)
	}
}

// UseSequence also notes the field that the sequence would be dropped with.
func (l *Log) UseSequence(sequence *object.Sequence) {
	l.Use(use.Use{Ref: sources.Ref{Object: lookup.IDOf(object.Sequences, sequence)}, Reason: use.Refers, Certain: true})
	if owner := sequence.OwnedBy; owner.Field != "" && owner.Table != l.Of.Table {
		defer l.byName()()
		l.Use(use.Use{Ref: sources.Ref{Table: owner.Table}, Reason: use.Refers, ByPosition: true})
		l.Use(use.Use{Ref: owner, Reason: use.Refers, ByPosition: true})
	}
}

func (l *Log) add(u use.Use) {
	i, seen := l.used[keyOf(u)]
	if !seen {
		l.used[keyOf(u)], l.uses = len(l.uses), append(l.uses, u)
		return
	}
	known := &l.uses[i]
	known.Certain, known.AnyField = known.Certain || u.Certain, known.AnyField || u.AnyField
	known.Commands = u.Commands
}

// bindOwners binds the table or type of each field or attribute that is bound.
func (l *Log) bindOwners() {
	bound := map[sources.Ref]bool{}
	for _, u := range l.uses {
		bound[u.Ref] = bound[u.Ref] || u.ByID
	}
	for _, u := range l.uses {
		if owner := (sources.Ref{Table: u.Table, Object: u.Object}); u.ByID && !bound[owner] {
			bound[owner], l.uses = true, append(l.uses, use.Use{Ref: owner, Reason: use.Refers, ByID: true, Certain: u.Certain})
		}
	}
}

// placed completes a fault, as of where the resolver stands. It reports false for one that does not count.
func (l *Log) placed(f use.Fault) (use.Fault, bool) {
	f.Certain = f.Certain && l.unsure == 0 && !l.doubted[f.Ref.Table]
	f.ByID = l.ByID && f.Kind != use.Unfilled
	f.Through = l.Through
	// What the engine has bound is right, whatever the text once said.
	return f, l.silent == 0 && l.Spend(lookup.EntryWork) && (!f.ByID || len(l.Bound) == 0)
}

// Fault notes a fault, as of where the resolver stands.
func (l *Log) Fault(f use.Fault) {
	if !l.Active() {
		return
	}
	f, counts := l.placed(f)
	if i, seen := l.faulted[f.Message]; counts && seen {
		l.faults[i].Certain = l.faults[i].Certain || f.Certain
	} else if counts {
		l.faulted[f.Message], l.faults = len(l.faults), append(l.faults, f)
	}
}

// Pass notes a field for [Resolution.Passed].
func (l *Log) Pass(field sources.Ref) {
	if l.Active() {
		l.passed[field] = true
	}
}

// Found notes that a name was there, for [Resolution.Since].
func (l *Log) Found(kind use.FaultKind, name model.Name) {
	if l.Active() {
		l.found[sought{kind, l.Key(name)}] = true
	}
}

// Absent notes a name that is not there. That is certainly a fault only if it once was.
func (l *Log) Absent(name model.Name, f use.Fault) {
	if !l.Active() {
		return
	}
	f.Certain = true
	key := sought{f.Kind, l.Key(name)}
	if f, counts := l.placed(f); counts && !l.absent[key].Certain {
		l.absent[key] = f
	}
}

// Hold notes a field whose values go into a variable.
func (l *Log) Hold(field sources.Ref) {
	if l.held == nil {
		l.held = map[sources.Ref]bool{}
	}
	l.held[field] = true
}
