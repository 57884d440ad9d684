package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// judge compares a database before and after. It looks only at what may have changed, and at the code that mentions that.
type judge struct {
	before, after *model.Database
	// migrating is set where both have the same ids.
	migrating  bool
	changed    []*model.Thing
	statements []*dbcode.Consumer

	suspected map[model.ID]bool
	// words are the names, in lower case, whose meaning may have changed. touched are things of after.
	words     map[string]bool
	touched   []*model.Thing
	changes   []*Change
	changesOf map[sources.Ref][]*Change
	// changesIn has those to each table's fields.
	changesIn map[sources.TableID][]*Change

	consumers map[sources.Ref]*consumer
	// statementsWith goes by words.
	statementsWith map[string][]*dbcode.Consumer
}

func newJudge(before, after *model.Database, statements []*dbcode.Consumer) *judge {
	return &judge{
		before: before, after: after, statements: statements,
		suspected: map[model.ID]bool{}, words: map[string]bool{}, consumers: map[sources.Ref]*consumer{},
		changesOf: map[sources.Ref][]*Change{}, changesIn: map[sources.TableID][]*Change{},
	}
}

func judgeMigration(after *model.Database, statements []*dbcode.Consumer) *Result {
	j := newJudge(after.Before(), after, statements)
	j.migrating, j.changed = true, after.Changed()
	for _, t := range j.changed {
		if t.Kind == model.Index && t.Dropped == nil && j.before.Get(t.ID) == nil {
			continue
		}
		owner := after.Owner(t)
		if was := j.before.Get(owner.ID); was != nil {
			j.suspect(was)
		}
		if owner.Dropped == nil {
			j.touch(owner)
		}
	}
	verdict := j.verdict()
	verdict.Findings = slices.Concat(j.cascades(), verdict.Findings, j.leftBehind())
	return verdict
}

// touch is for something that stands alone afterwards, and is new or may have changed.
func (j *judge) touch(now *model.Thing) {
	if n := len(j.touched); n == 0 || j.touched[n-1] != now {
		j.touched = append(j.touched, now)
		j.mention(j.after, now)
	}
}

// touchedTables has each table or view once.
func (j *judge) touchedTables() (tables []*model.Thing) {
	seen := map[model.ID]bool{}
	for _, t := range j.touched {
		if t.Kind == model.Table && !seen[t.ID] {
			seen[t.ID], tables = true, append(tables, t)
		}
	}
	return tables
}

func (j *judge) mentionWord(word string) { j.words[strings.ToLower(word)] = true }

// mention notes each name through which code can come by a thing.
func (j *judge) mention(db *model.Database, t *model.Thing) {
	if t.Kind == model.Namespace {
		return
	}
	j.mentionWord(t.Name)
	for _, user := range append(db.Dependents(t), db.Partitions(t)...) {
		if user.TableKind == sources.KindPartition || user.Type.Of == t.ID || user.Kind == model.Routine && t.Kind != model.Routine {
			j.mentionWord(db.Owner(user).Name)
		}
	}
}

func (j *judge) verdict() *Result {
	verdict := &Result{LostWrites: j.lostWrites()}
	broken := j.breakages()
	verdict.Findings = j.findings(broken)
	for _, change := range j.changes {
		verdict.Changes = append(verdict.Changes, *change)
	}
	if len(j.changes) > 0 {
		j.blindSpots(j.changes[0].Place)
		verdict.Unfollowed = j.unfollowed(broken)
	}
	return verdict
}

// candidates are the consumers that find things by name, and may mind what has changed.
func (j *judge) candidates() (candidates []*consumer) {
	words := slices.Sorted(maps.Keys(j.words))
	things := j.after.Mentioning(words...)
	for _, t := range j.touched {
		things = append(append(things, t), j.after.Children(t, model.Trigger)...)
	}
	for _, t := range things {
		if t.Kind == model.Routine {
			things = append(things, slices.DeleteFunc(j.after.Dependents(t), func(user *model.Thing) bool { return user.Kind != model.Trigger })...)
		}
	}
	seen := map[*consumer]bool{}
	for _, c := range j.consumersOf(things, words) {
		if !seen[c] && j.findsByName(c) && !j.neverRuns(c.thing) {
			seen[c], candidates = true, append(candidates, c)
		}
	}
	return candidates
}

// neverRuns is for an old trigger function that no trigger has. Its faults are found when one is given it.
func (j *judge) neverRuns(t *model.Thing) bool {
	if t == nil || t.Kind != model.Routine || t.Type.Text != "trigger" || t.Made.Line > 0 {
		return false
	}
	return j.after.Coverage.Whole() && !j.after.UsedUnseen(t) && len(j.after.Dependents(t)) == 0
}

func (j *judge) findsByName(c *consumer) bool {
	if c.code == nil || c.thing == nil {
		return c.code != nil
	}
	return c.thing.Kind == model.Routine || c.thing.Kind == model.Trigger || !j.after.Rules().Dialect.Traits().ViewsBindByID
}

// blindSpots gives a gap for the code that may use what has changed, and could not be read.
func (j *judge) blindSpots(at Place) {
	if len(j.before.Snapshot.Kinds()) == 0 && !j.before.Rules().Dialect.Traits().Documents {
		j.after.AddGap(at, "the database's routines and triggers were not read")
	}
	for _, hidden := range j.after.Hidden() {
		if slices.Contains([]string{object.Routines.Name, object.Triggers.Name, object.Policies.Name}, hidden.Kind) {
			j.after.AddGap(at, fmt.Sprintf("the account cannot see every %s, and one may use what changes: it needs %s", hidden.Kind, hidden.Grant))
		}
	}
	unread, problems := map[string][]Affected{}, []string(nil)
	for _, code := range j.after.Code {
		if code.Problem == "" {
			continue
		}
		t := j.after.Original(code.Of)
		if t != nil {
			t = j.after.Get(t.ID)
		}
		if t != nil && t.Code == code && j.findsByName(j.consumerOf(t)) {
			problems = append(problems, code.Problem)
			unread[code.Problem] = append(unread[code.Problem], Affected{Description: j.after.Describe(t)})
		}
	}
	for _, problem := range problems {
		j.after.AddGap(at, fmt.Sprintf("%s may use what changes, and could not be read: %s", listed(unread[problem]), problem))
	}
}

func (j *judge) unfollowed(broken []breakage) (refs []sources.Ref) {
	listed := map[*consumer]bool{}
	for _, b := range broken {
		listed[b.consumer] = true
	}
	for _, t := range j.after.MayBeUnfollowed() {
		if c := j.consumerOf(t); !listed[c] && j.resolution(c).Unfollowed {
			refs = append(refs, c.ref)
		}
	}
	return refs
}
