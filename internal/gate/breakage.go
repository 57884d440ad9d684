package gate

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// breakage is one reason for which one consumer is wrong.
type breakage struct {
	consumer *consumer
	// change is nil where none is to blame.
	change  *Change
	reason  dbcode.Reason
	fault   string
	through sources.ObjectID
	certain bool
}

func (j *judge) breakages() (broken []breakage) {
	for _, c := range j.candidates() {
		if j.after.Spend(1) {
			broken = append(broken, j.examine(c)...)
		}
	}
	// A trigger has all of its routine's faults, and is reached from there.
	type told struct {
		routine sources.ObjectID
		fault   string
	}
	ofRoutines := map[told]bool{}
	for _, b := range broken {
		if b.consumer.code.Of.Table.Name == "" && b.fault != "" {
			ofRoutines[told{b.consumer.code.Of.Object, b.fault}] = true
		}
	}
	return append(slices.DeleteFunc(broken, func(b breakage) bool { return ofRoutines[told{b.through, b.fault}] }), slices.Concat(j.strandedKeys(), j.keysThatCannotSetNull(), j.insertsThroughViews(), j.writesToReadOnlyViews(), j.endlessPolicies(), j.blockedTruncations(), j.barredCalls())...)
}

// strandedKeys finds the foreign keys that are left without their target, as some engines allow.
func (j *judge) strandedKeys() (broken []breakage) {
	for _, t := range j.after.Changed() {
		if !t.Is(object.ForeignKey) || t.Dropped != nil || t.Target != 0 || t.Constraint.Target.Name == "" || j.after.Unsure {
			continue
		}
		missing := sources.Ref{Table: t.Constraint.Target}
		fault := "there is no table " + missing.Table.Name
		if target := j.after.Lookup(missing); target != nil {
			fault = j.after.Describe(target) + " lacks the key that it refers to"
			for _, field := range t.Constraint.TargetFields {
				if j.after.Child(target, model.Column, field) == nil {
					missing.Field = field
				}
			}
		}
		b := breakage{consumer: j.consumerOf(t), reason: dbcode.Refers, fault: fault, certain: true}
		if changes := j.changesOf[missing]; len(changes) > 0 {
			b.change = changes[0]
		}
		broken = append(broken, b)
	}
	return broken
}

// keysThatCannotSetNull finds the foreign keys that set to null a column which has come to take none. PostgreSQL allows
// that, and fails each time the key acts. A key of several columns may set only some, which is not known.
func (j *judge) keysThatCannotSetNull() (broken []breakage) {
	for _, column := range j.changed {
		was := j.before.Get(column.ID)
		if column.Kind != model.Column || column.Dropped != nil || was == nil || was.NotNull || !column.NotNull {
			continue
		}
		for _, key := range j.after.Dependents(column) {
			if key.Is(object.ForeignKey) && key.Constraint.OnDelete == "SET NULL" && slices.Equal(key.Fields, []model.ID{column.ID}) {
				fault := "it sets " + j.after.Label(column) + " to null, which that no longer takes"
				broken = append(broken, breakage{consumer: j.consumerOf(key), reason: dbcode.Writes, fault: fault})
			}
		}
	}
	return broken
}

func (j *judge) examine(c *consumer) (broken []breakage) {
	now, former := j.resolution(c), j.formerCode(c)
	var was dbcode.Resolution
	if former != nil {
		was = resolve(j.before, former)
	}
	if now.Problem != "" && c.code.Problem == "" && len(j.changes) > 0 {
		j.after.AddGap(j.changes[0].Place, c.description+" may use what changes, and could not be read: "+now.Problem)
	}
	var misled []breakage
	faults, uses := now.Since(was), was.Uses
	if former == nil || j.differs(former, c.code) {
		onBefore := resolve(j.before, c.code)
		faults, uses = j.faultsOfNewCode(c, &was, &onBefore), onBefore.Uses
	} else {
		faults, misled = append(faults, j.offPath(c, former)...), j.misledBy(c, &was)
	}
	for _, fault := range faults {
		b := breakage{consumer: c, reason: dbcode.Refers, fault: j.after.Reworded(c.thing, fault), through: fault.Through, certain: fault.Certain}
		j.blameChange(&b, fault, uses)
		if !j.isBound(fault.ByID) && (fault.Certain || b.change != nil || fault.Kind != use.Unfilled) {
			broken = append(broken, b)
		}
	}
	return append(broken, misled...)
}

// isBound knows that an engine which rewrites code for a rename still lets a drop break it.
func (j *judge) isBound(byID bool) bool {
	return byID && !j.after.Rules().Dialect.Traits().RewritesViews
}

// pathOnly is a catalog in which nothing is found by its name alone.
type pathOnly struct{ dbcode.Catalog }

func (pathOnly) Named(string) []sources.Ref { return nil }

// offPath finds what a routine had from the search path and no longer has. The resolver would allow for
// a caller with another path, and find it in the routine's own schema, or wherever else there is one.
func (j *judge) offPath(c *consumer, former *dbcode.Consumer) []dbcode.Fault {
	moved := len(j.changes) > 0 || !slices.Equal(j.before.OwnPath(), j.after.OwnPath())
	if !moved || !j.after.Rules().Dialect.Traits().ViewsBindByID || c.thing == nil || c.thing.Kind != model.Routine {
		return nil
	}
	strictly := func(db *model.Database, code dbcode.Consumer) dbcode.Resolution {
		path := db.CodePath(code.Of)
		code.Of.Object.Namespace = ""
		return code.Resolve(pathOnly{db.Catalog(path)}, db.SpendOnCode)
	}
	return slices.DeleteFunc(strictly(j.after, *c.code).Since(strictly(j.before, *former)), func(f dbcode.Fault) bool { return !namesNothing(f) })
}

// namesNothing is for a fault that is a name which was found, and is not.
func namesNothing(f dbcode.Fault) bool {
	return f.Certain && (f.Kind == use.MissingTable || f.Kind == use.MissingRoutine || f.Kind == use.MissingType)
}

func (j *judge) differs(was, now *dbcode.Consumer) bool {
	return was.Script != now.Script && (j.migrating || !reflect.DeepEqual(was.Script, now.Script))
}

// faultsOfNewCode leaves out those that the code which it replaces had too.
func (j *judge) faultsOfNewCode(c *consumer, former, onBefore *dbcode.Resolution) (faults []dbcode.Fault) {
	now := j.resolution(c)
	add := func(f dbcode.Fault) {
		same := func(other dbcode.Fault) bool { return other.Message == f.Message }
		if !slices.ContainsFunc(faults, same) && !slices.ContainsFunc(former.Faults, same) {
			faults = append(faults, f)
		}
	}
	// New code was written for the new structure, so only a name that is gone counts against it, and not one that means something else.
	for _, earlier := range []*dbcode.Resolution{former, onBefore, cmp.Or(c.thing.WhenMade, onBefore)} {
		for _, f := range now.Since(*earlier) {
			if namesNothing(f) || f.Kind == use.Unmet && f.Certain {
				add(f)
			}
		}
	}
	for _, f := range slices.Concat(j.offPath(c, c.code), j.unfilledBehindViews(c, former)) {
		add(f)
	}
	for _, f := range now.Faults {
		if f.Certain || f.Kind == use.MissingTable && j.lacksTable(c, f) {
			add(f)
		}
	}
	for _, f := range j.callsOfNothing(c, former) {
		if !slices.ContainsFunc(faults, func(other dbcode.Fault) bool { return other.Ref.Object.Name == f.Ref.Object.Name }) {
			add(f)
		}
	}
	return faults
}

// lacksTable reports whether a table is nowhere to be had: not on another path, nor made by other code while it runs.
func (j *judge) lacksTable(c *consumer, fault dbcode.Fault) bool {
	id := fault.Ref.Table
	if strings.HasSuffix(fault.Message, " "+id.Name) {
		id.Namespace = "" // It was written bare.
	}
	if id.Name == "" || j.after.Unsure || j.after.FromExtension(model.Table, id.Name) {
		return false
	}
	if t := j.after.Seek(model.Table, id.Namespace, id.Name); t != nil {
		return !t.Assumed // The routine's own path leaves it out.
	}
	opaque := func(t *model.Thing) bool { return t.Opaque }
	makes := func(t *model.Thing) bool {
		missing := func(f dbcode.Fault) bool { return f.Ref.Table.Name == id.Name }
		return t.ID != c.thing.ID && t.Kind == model.Routine && !slices.ContainsFunc(j.resolution(j.consumerOf(t)).Faults, missing)
	}
	return (id.Namespace != "" || len(j.after.Named(model.Table, id.Name)) == 0) && !slices.ContainsFunc(j.after.Extensions(), opaque) &&
		!slices.ContainsFunc(j.after.Mentioning(strings.ToLower(id.Name)), makes)
}

// callsOfNothing needs a front end that knows which routines are the server's own.
func (j *judge) callsOfNothing(c *consumer, former *dbcode.Resolution) (faults []dbcode.Fault) {
	builtins, able := j.after.FrontEnd.(model.Builtins)
	if !able || c.thing.Kind != model.Routine || j.after.Unsure {
		return nil
	}
	for _, call := range j.resolution(c).Analysis.Calls {
		name := sources.JoinName(call.Name...)
		old := slices.ContainsFunc(former.Analysis.Calls, func(other sqlflow.Call) bool { return sources.JoinName(other.Name...) == name })
		parts := append([]sources.Identifier{{}}, call.Name...)
		qualifier, last := parts[len(parts)-2].Text, parts[len(parts)-1].Text
		if !old && len(j.after.Named(model.Routine, last)) == 0 && builtins.LacksRoutine(j.after, qualifier, last) {
			faults = append(faults, dbcode.Fault{Kind: use.MissingRoutine, Message: "there is no routine " + name, Ref: sources.Ref{Object: sources.ObjectID{Name: last}}})
		}
	}
	return faults
}

// misledBy is for unchanged code that still resolves: it uses what has another type, or may use any field of a table that lost one.
func (j *judge) misledBy(c *consumer, was *dbcode.Resolution) (broken []breakage) {
	for _, u := range was.Uses {
		if u.ByID || j.rewritten(u.Through) {
			continue
		}
		b := breakage{consumer: c, reason: u.Reason, through: u.Through}
		for _, change := range j.changesOf[u.Ref] {
			if change.Kind != Retyped {
				continue
			}
			if minds := !widens(change.Before, change.After) || takesValues(was, u); minds || was.Passed[u.Ref] {
				b.change, b.certain = change, u.Certain && minds
				broken = append(broken, b)
			}
		}
		if fault := cmp.Or(j.otherResult(u), j.otherDirection(u)); fault != "" {
			broken = append(broken, breakage{consumer: c, reason: u.Reason, through: u.Through, fault: fault})
		}
		// A trigger whose routine is in another language finds its fields through its arguments, which are read.
		if !u.AnyField || c.thing != nil && c.thing.Kind == model.Trigger && c.thing.Trigger.Routine.Name != "" {
			continue
		}
		for _, change := range j.changesIn[u.Table] {
			if change.Kind != Required || u.Reason == dbcode.Writes {
				b.change, b.certain = change, false
				broken = append(broken, b)
			}
		}
	}
	return broken
}

// otherResult says so where a function that is called now gives another kind of value. MySQL converts any to any other.
func (j *judge) otherResult(u dbcode.Use) (fault string) {
	if u.Reason != dbcode.Calls || !j.after.Rules().Dialect.Traits().ViewsBindByID {
		return ""
	}
	was, now := j.before.Lookup(u.Ref), j.after.Lookup(u.Ref)
	if was == nil || now == nil || was.Type == now.Type {
		return ""
	}
	from, to := j.before.Spell(was.Type), j.after.Spell(now.Type)
	// The fields of a row are resolved, and nothing can have used a void.
	unjudged := func(name string) bool {
		return name == "" || name == "void" || name == "record" || strings.HasPrefix(name, "TABLE(") || strings.HasPrefix(name, "SETOF ")
	}
	if was.Type.Of != 0 || unjudged(from) || unjudged(to) || widens(from, to) || !object.RetypeBreaks(from, to) {
		return ""
	}
	return j.after.Describe(now) + " returns " + to + " in place of " + from
}

func (j *judge) rewritten(routine sources.ObjectID) bool {
	if routine.Name == "" {
		return false
	}
	was, now := j.before.Lookup(sources.Ref{Object: routine}), j.after.Lookup(sources.Ref{Object: routine})
	return was != nil && now != nil && was.Code != nil && now.Code != nil && j.differs(was.Code, now.Code)
}

// blameChange finds the change that a fault comes of, among those to what the code used before.
func (j *judge) blameChange(b *breakage, fault dbcode.Fault, uses []dbcode.Use) {
	for _, u := range append(slices.Clip(uses), dbcode.Use{Ref: fault.Ref, Reason: dbcode.Writes}) {
		changes := j.changesOf[u.Ref]
		if fault.Kind == use.Misplaced && u.Field == "" {
			changes = j.changesIn[u.Table]
		}
		for _, change := range changes {
			if explains(change, fault) && (b.change == nil || change.Ref == fault.Ref && b.change != change) {
				b.change, b.reason = change, u.Reason
			}
		}
	}
}

func explains(change *Change, fault dbcode.Fault) bool {
	vacated := change.Kind == Gone || change.Kind == Renamed
	switch fault.Kind {
	case use.Unfilled:
		return change.Kind == Required && change.Field == fault.Ref.Field
	case use.MissingLabel:
		return change.Kind == LostLabel && strings.HasSuffix(fault.Message, " "+change.Before)
	case use.Misplaced:
		return change.Kind == Gone && change.Field != ""
	case use.MissingField:
		return vacated && change.Field != "" && strings.EqualFold(change.Field, fault.Ref.Field)
	case use.MissingTable, use.MissingRoutine, use.MissingType:
		name := cmp.Or(change.Table.Name, model.BareName(change.Object))
		sought := cmp.Or(fault.Ref.Table.Name, model.BareName(fault.Ref.Object))
		return vacated && change.Field == "" && (strings.EqualFold(name, sought) || sought == "" && strings.HasSuffix(fault.Message, name))
	}
	return false
}
