package finding

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
)

// Resolution is code, read against a database.
type Resolution struct {
	Uses []use.Use
	// Faults leave out the routines and types that are not found, which may be built-in ones, and are
	// uncertain of tables, which may be temporary or hidden. [Resolution.Since] can tell.
	Faults []use.Fault
	// Analysis has the flows between tables and, for a view, into its columns.
	Analysis Analysis
	// Held has the fields whose values go into a variable or a cursor, which need leave no flow.
	Held map[sources.Ref]bool
	// Passed has those that go to a built-in function or an operator which may not take a wider type.
	Passed map[sources.Ref]bool
	// Unfollowed is set where it also runs SQL that it builds from values, or code that cannot be
	// parsed. Whatever its text names is then among Uses, as uncertain.
	Unfollowed bool
	// Problem is set where not even its text is known, so that it may use anything.
	Problem string

	evidence evidence
}

// evidence is what a resolution saw that shows a fault only beside another resolution.
type evidence struct {
	db lookup.Database
	// script and, for a trigger, body are the code.
	script *model.Script
	body   *model.Routine
	found  map[sought]bool
	absent map[sought]use.Fault
	// guesses are the uses that come of words alone.
	words    []string
	guesses  []use.Use
	pairings []pairing
}

// sought is a name, with the fault that its absence is.
type sought struct {
	kind use.FaultKind
	name string
}

// MissingTables lists, in order, the tables that the code cannot do without and that were not found.
// One that it names bare has no namespace. A trigger leaves those of its routine to that.
func (now Resolution) MissingTables() (ids []sources.TableID) {
	for name, f := range now.evidence.absent {
		if dots := strings.Count(name.name, "\x00"); f.Kind == use.MissingTable && f.Certain && !f.ByID && f.Through.Name == "" && f.Ref.Table.Name != "" && dots < 2 {
			if dots == 0 {
				f.Ref.Table.Namespace = ""
			}
			ids = append(ids, f.Ref.Table)
		}
	}
	slices.SortFunc(ids, sources.TableID.Compare)
	return ids
}

// Since lists the faults that code has now and did not have before. It knows more than Faults: a name
// that was found then is certainly missing now, and unchanged code may have come to mean something else.
func (now Resolution) Since(before Resolution) []use.Fault {
	var faults []use.Fault
	had := map[string]bool{}
	for _, f := range before.Faults {
		had[f.Message] = f.Certain
	}
	add := func(f use.Fault) {
		if certain, old := had[f.Message]; !old || f.Certain && !certain {
			had[f.Message], faults = true, append(faults, f)
		}
	}
	for name, f := range now.evidence.absent {
		// What code expects may hold in one of its statements, and never have held in another.
		_, neverHeld := before.evidence.absent[name]
		if expected := f.Kind == use.Unmet || f.Kind == use.Unfilled; before.evidence.found[name] && (!expected || !neverHeld) {
			add(f)
		}
	}
	slices.SortFunc(faults, func(a, b use.Fault) int { return strings.Compare(a.Message, b.Message) })
	for _, f := range now.Faults {
		if !slices.ContainsFunc(before.Faults, func(old use.Fault) bool { return now.evidence.renames(old, f) }) {
			add(f)
		}
	}
	if now.evidence.db == nil || before.evidence.db == nil || slices.ContainsFunc(faults, func(f use.Fault) bool { return f.Certain }) {
		return faults
	}
	if silent := slices.Concat(now.captured(before), now.displaced(before), shifted(before.evidence.pairings, now.evidence.pairings)); len(silent) > 0 && now.evidence.sameCode(before.evidence) {
		faults = append(faults, silent...)
	}
	for _, f := range now.lostWords(before) {
		add(f)
	}
	return faults
}

// renames reports whether a fault is an old one under the new name of its table or field.
func (e evidence) renames(old, f use.Fault) bool {
	if e.db == nil || old.Kind != f.Kind || old.Ref.Field == "" || old.Ref.Table.Name == "" || f.Certain && !old.Certain {
		return false
	}
	table, lacks := e.lacks(old.Ref)
	return table == nil && old.Ref.Field == f.Ref.Field || f.Kind == use.Unfilled && lacks && old.Ref.Table == f.Ref.Table
}

func (e evidence) sameCode(other evidence) bool {
	return reflect.DeepEqual(e.script, other.script) && reflect.DeepEqual(e.body, other.body)
}

// lacks reports whether a field's table is there without it.
func (e evidence) lacks(field sources.Ref) (table *sources.Table, lacks bool) {
	table = e.table(field.Table)
	return table, table != nil && table.Complete() && !slices.ContainsFunc(table.Fields, func(f sources.Field) bool { return strings.EqualFold(f.Name, field.Field) })
}

// captured finds the fields that are gone, and whose names now fall to a variable or to another table.
func (now Resolution) captured(before Resolution) (faults []use.Fault) {
	for _, u := range before.Uses {
		if u.Field == "" || u.Table.Name == "" || u.ByID || u.ByPosition || !u.Certain {
			continue
		}
		table, lacks := now.evidence.lacks(u.Ref)
		moved := func(other use.Use) bool {
			_, lacked := before.evidence.lacks(other.Ref)
			return other.Field == u.Field && lacked
		}
		if lacks && !slices.ContainsFunc(now.Uses, moved) && !slices.ContainsFunc(faults, func(f use.Fault) bool { return f.Ref == u.Ref }) {
			message := cmp.Or(table.Label(), table.Name) + " has no column " + u.Field
			faults = append(faults, use.Fault{Kind: use.MissingField, Message: message, Ref: u.Ref, Certain: true, Through: u.Through})
		}
	}
	return faults
}

// displaced finds the tables that are gone, and whose names now fall to others further down the search path.
func (now Resolution) displaced(before Resolution) (faults []use.Fault) {
	for _, u := range before.Uses {
		if u.Field != "" || u.Object.Name != "" || u.ByID || u.ByPosition || !u.Certain || now.evidence.table(u.Table) != nil {
			continue
		}
		other := func(o use.Use) bool {
			return o.Table.Name == u.Table.Name && before.evidence.table(o.Table) != nil
		}
		if slices.ContainsFunc(now.Uses, other) && !slices.ContainsFunc(faults, func(f use.Fault) bool { return f.Ref == u.Ref }) {
			faults = append(faults, use.Fault{Kind: use.MissingTable, Message: u.Table.Name + " now means a table of another schema", Ref: u.Ref})
		}
	}
	return faults
}

// lostWords finds what a string may have named, and is gone.
func (now Resolution) lostWords(before Resolution) (faults []use.Fault) {
	still := map[sources.Ref]bool{}
	for _, u := range now.Uses {
		still[u.Ref] = true
	}
	for _, u := range before.evidence.guesses {
		kind, word := use.MissingTable, u.Table.Name
		switch {
		case still[u.Ref]:
			continue
		case u.Field != "":
			if _, lacks := now.evidence.lacks(u.Ref); !lacks {
				continue
			}
			kind, word = use.MissingField, u.Field
		case u.Object.Name != "":
			kind, word = use.MissingRoutine, strings.Split(u.Object.Name, "(")[0]
			if len(now.evidence.db.Routines(u.Object.Namespace, word)) > 0 {
				continue
			}
		case now.evidence.table(u.Table) != nil:
			continue
		}
		if slices.Contains(now.evidence.words, strings.ToLower(word)) {
			faults = append(faults, use.Fault{Kind: kind, Message: "SQL that it builds, or that could not be read, may name " + word, Ref: u.Ref, Through: u.Through})
		}
	}
	return faults
}

func (e evidence) table(id sources.TableID) *sources.Table { return lookup.TableAt(e.db, id) }
