package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// suspect finds the net changes to the name of something that stood alone, and to those of its parts.
func (j *judge) suspect(was *model.Thing) {
	if j.suspected[was.ID] || was.Kind == model.Namespace || was.Kind == model.Extension {
		return
	}
	j.suspected[was.ID] = true
	j.mention(j.before, was)
	now := j.successor(was)
	if now == nil {
		j.vacated(was, Place{})
		return
	}
	if was.Assumed && now.ID != was.ID {
		return
	}
	// Where another thing has taken the name, its arrival is what changes the parts.
	var replaced Place
	if j.migrating && now.ID != was.ID {
		replaced = cmp.Or(now.Renamed, now.Made)
	}
	if was.Kind == model.DataType {
		j.lostLabels(was, now, cmp.Or(replaced, now.Retyped))
	}
	if was.Kind == model.Table && was.TableKind != sources.KindPartition || was.Kind == model.DataType {
		j.columns(was, now, replaced)
	}
}

// survivor is the same thing after the migration, under whatever name.
func (j *judge) survivor(was *model.Thing) *model.Thing {
	if !j.migrating {
		return nil
	}
	return j.after.Get(was.ID)
}

// successor is what answers to a thing's name afterwards. An overload that takes as many arguments will do,
// if it is new, or has more with defaults.
func (j *judge) successor(was *model.Thing) *model.Thing {
	if now := j.after.Lookup(j.before.Ref(was)); now != nil || was.Kind != model.Routine {
		return now
	}
	for _, now := range j.after.Within(j.after.Namespace(j.before.NamespaceOf(was).Name), model.Routine, was.Name) {
		fits := len(now.Arguments)-now.Routine.Optional <= len(was.Arguments) && len(was.Arguments) <= len(now.Arguments)
		takesOver := len(now.Arguments) > len(was.Arguments) || j.before.Lookup(j.after.Ref(now)) == nil
		if fits && takesOver && now.Routine.Kind == was.Routine.Kind {
			return now
		}
	}
	return nil
}

func (j *judge) change(kind ChangeKind, at Place, db *model.Database, t *model.Thing, predicate string) *Change {
	c := &Change{Kind: kind, Place: at, Ref: db.Ref(t), Name: db.Label(t), Message: db.Describe(t) + " " + predicate}
	j.changes, j.changesOf[c.Ref] = append(j.changes, c), append(j.changesOf[c.Ref], c)
	if c.Field != "" && c.Table.Name != "" {
		j.changesIn[c.Table] = append(j.changesIn[c.Table], c)
	}
	return c
}

// vacated is for a name that nothing has afterwards.
func (j *judge) vacated(was *model.Thing, replaced Place) {
	switch now := j.survivor(was); {
	case replaced.Line > 0, !j.migrating:
		j.change(Gone, replaced, j.before, was, "is gone")
	case now == nil:
		j.change(Gone, j.after.Last(was.ID).Dropped.Place, j.before, was, "is dropped")
	case now.Kind == model.Column:
		j.change(Renamed, cmp.Or(now.Renamed, now.Altered), j.before, was, "is renamed to "+now.Name).After = now.Name
	default:
		j.change(Renamed, cmp.Or(now.Renamed, now.Altered), j.before, was, "is renamed to "+j.after.Label(now)).After = j.after.Label(now)
	}
}

func (j *judge) lostLabels(was, now *model.Thing, at Place) {
	for _, label := range was.DataType.Labels {
		if !slices.Contains(now.DataType.Labels, label) {
			j.change(LostLabel, at, j.before, was, fmt.Sprintf("loses the label %q", label)).Before = label
			j.mentionWord(label)
		}
	}
}

func (j *judge) columns(was, now *model.Thing, replaced Place) {
	old := j.before.Columns(was)
	if was.Opaque {
		old = j.before.Children(was, model.Column)
	}
	wasRequired := map[model.ID]bool{}
	for _, column := range old {
		heir := j.after.Child(now, model.Column, column.Name)
		for _, t := range []*model.Thing{heir, j.survivor(column)} {
			if t != nil && required(j.before, column) {
				wasRequired[t.ID] = true
			}
		}
		switch {
		case heir != nil:
			j.retyped(column, heir, cmp.Or(replaced, heir.Retyped, heir.Renamed, heir.Made))
		case !now.Opaque || now.ID == was.ID && j.migrating:
			j.vacated(column, replaced)
		default:
			j.after.AddGap(replaced, "the columns of "+j.after.Describe(now)+" are not all known, so it may lack some that it had")
		}
	}
	if behind := j.survivor(was); now.IsView() && behind != nil {
		now, replaced = behind, Place{} // A view has taken the table's name, and passes its inserts on.
	}
	if was.IsView() || now.Kind != model.Table || now.IsView() {
		return
	}
	for _, column := range j.after.Columns(now) {
		if required(j.after, column) && !wasRequired[column.ID] && !j.filledByTrigger(now, column) {
			checkedAt := cmp.Or(notNullCheck(j.after, column), &model.Thing{}).Made
			j.change(Required, cmp.Or(replaced, column.Required, checkedAt, column.Altered), j.after, column, "is now required and has no default")
		}
	}
}

func (j *judge) retyped(was, now *model.Thing, at Place) {
	from, to := j.before.Spell(was.Type), j.after.Spell(now.Type)
	if from == to {
		from, to = baseOf(j.before, was.Type), baseOf(j.after, now.Type)
	}
	onlyRenamed := j.migrating && was.Type.Of != 0 && was.Type == now.Type
	if from != "" && to != "" && !onlyRenamed && object.RetypeBreaks(from, to) {
		c := j.change(Retyped, at, j.before, was, fmt.Sprintf("changes type from %s to %s", from, to))
		c.Before, c.After = from, to
	}
}

// baseOf sees through a domain.
func baseOf(db *model.Database, t model.Type) string {
	if domain := db.Get(t.Of); domain != nil && domain.Type.Text != "" {
		t = domain.Type
	}
	return db.Spell(t)
}

// required reports whether an INSERT must give a column.
func required(db *model.Database, column *model.Thing) bool {
	domain := cmp.Or(db.Get(column.Type.Of), &model.Thing{})
	filled := object.HasOwnDefault(column.Type.Text) || column.Identity || column.Generated() || db.Child(column, model.Default, "") != nil || domain.Expression.Text != ""
	return !filled && (column.NotNull || column.LacksDefault || domain.NotNull || notNullCheck(db, column) != nil)
}

// notNullCheck is the check that keeps a column from being null, or nil.
func notNullCheck(db *model.Database, column *model.Thing) *model.Thing {
	for _, t := range db.Dependents(column) {
		if t.Is(object.Check) && t.Parent == column.Parent && use.ForbidsNull(t.Constraint) {
			return t
		}
	}
	return nil
}

// filledByTrigger reports whether a trigger that runs before each insert writes a column.
func (j *judge) filledByTrigger(table, column *model.Thing) bool {
	ref := j.after.Ref(column)
	writes := func(u dbcode.Use) bool { return u.Ref == ref && u.Reason == dbcode.Writes }
	return slices.ContainsFunc(j.after.Children(table, model.Trigger), func(t *model.Thing) bool {
		early := t.Trigger.Timing == "BEFORE" && slices.Contains(t.Trigger.Events, "INSERT") && !t.Trigger.Disabled
		return early && t.Code != nil && slices.ContainsFunc(j.resolution(j.consumerOf(t)).Uses, writes)
	})
}
