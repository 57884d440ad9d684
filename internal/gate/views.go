package gate

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
)

// insertsThroughViews finds the code that inserts into a view, and so leaves out what its table now requires.
func (j *judge) insertsThroughViews() (broken []breakage) {
	for _, change := range j.changes {
		if change.Kind != Required {
			continue
		}
		table := j.after.Lookup(sources.Ref{Table: change.Table})
		if column := j.after.Lookup(change.Ref); column != nil && column.LacksDefault && !column.NotNull {
			broken = append(broken, j.insertsWithout(table, change)...) // No snapshot can show the resolver that.
		}
		views := j.writableViewsOf(table)
		for i := 0; i < len(views) && j.after.Spend(1); i++ {
			broken = append(broken, j.insertsWithout(views[i], change)...)
			for _, view := range j.writableViewsOf(views[i]) {
				if !slices.Contains(views, view) {
					views = append(views, view)
				}
			}
		}
	}
	return broken
}

// writesToReadOnlyViews finds the code that writes to a view which has nothing to take the write.
func (j *judge) writesToReadOnlyViews() (broken []breakage) {
	for _, view := range j.touchedTables() {
		untaken := j.untakenCommands(view)
		if len(untaken) == 0 {
			continue
		}
		ref, word := j.after.Ref(view), strings.ToLower(view.Name)
		for _, c := range j.consumersOf(j.after.Mentioning(word), []string{word}) {
			if !j.findsByName(c) || j.neverRuns(c.thing) {
				continue
			}
			for _, u := range j.resolution(c).Uses {
				i := slices.IndexFunc(u.Commands, func(command string) bool { return slices.Contains(untaken, command) })
				if u.Ref != ref || i < 0 {
					continue
				}
				fault := j.after.Describe(view) + " loses its INSTEAD OF trigger for " + u.Commands[i]
				if view.ReadOnly {
					fault = j.after.Describe(view) + " is not updatable"
				}
				if view.ReadOnly && j.after.Rules().Dialect.Traits().ViewsBindByID {
					fault += ", and has no INSTEAD OF trigger for " + u.Commands[i]
				}
				broken = append(broken, breakage{consumer: c, reason: dbcode.Writes, fault: fault, certain: u.Certain && view.ReadOnly})
			}
		}
	}
	return broken
}

func (j *judge) lostWrites() (lost []LostWrite) {
	for _, view := range j.touchedTables() {
		for _, command := range j.untakenCommands(view) {
			was := j.before.Lookup(j.after.Ref(view))
			if was == nil || !takenByTrigger(j.before, was, command) {
				continue
			}
			change := Change{
				Place: view.Altered, Ref: j.after.Ref(view), Name: j.after.Label(view),
				Message: j.after.Describe(view) + " loses its INSTEAD OF trigger for " + command,
			}
			for _, t := range j.changed {
				if t.Parent == was.ID && t.Kind == model.Trigger && slices.Contains(t.Trigger.Events, command) && t.Dropped != nil {
					change.Place = t.Dropped.Place
				}
			}
			lost = append(lost, LostWrite{change, command})
		}
	}
	return lost
}

// untakenCommands are the writes that no trigger takes: any, for a view that is read-only, and else those that one took before.
func (j *judge) untakenCommands(view *model.Thing) []string {
	if !view.IsView() || len(j.after.Children(view, model.Rule)) > 0 {
		return nil
	}
	readOnly := view.ReadOnly && !j.after.Unsure && !j.after.UsedUnseen(view)
	was := j.before.Lookup(j.after.Ref(view))
	return slices.DeleteFunc([]string{"INSERT", "UPDATE", "DELETE", "TRUNCATE"}, func(command string) bool {
		wasTaken := was != nil && takenByTrigger(j.before, was, command)
		return takenByTrigger(j.after, view, command) || !readOnly && !wasTaken
	})
}

func takenByTrigger(db *model.Database, view *model.Thing, command string) bool {
	return slices.ContainsFunc(db.Children(view, model.Trigger), func(t *model.Thing) bool {
		return t.Trigger.Timing == "INSTEAD OF" && !t.Trigger.Disabled && slices.Contains(t.Trigger.Events, command)
	})
}

// unfilledBehindViews is the same for new code, and any column that is required.
func (j *judge) unfilledBehindViews(c *consumer, former *dbcode.Resolution) (faults []dbcode.Fault) {
	for _, u := range j.resolution(c).Uses {
		old := slices.ContainsFunc(former.Uses, func(other dbcode.Use) bool { return other.Ref == u.Ref && other.Reason == u.Reason })
		view := j.after.Lookup(u.Ref)
		if old || !slices.Contains(u.Commands, "INSERT") || view == nil || !view.IsView() {
			continue
		}
		i := slices.IndexFunc(view.Needs, func(need model.Need) bool {
			return j.after.Get(need.On) != nil && j.after.Get(need.On).Kind == model.Table
		})
		if i < 0 || !slices.Contains(j.writableViewsOf(j.after.Get(view.Needs[i].On)), view) {
			continue
		}
		table := j.after.Get(view.Needs[i].On)
		for _, column := range j.after.Columns(table) {
			if !required(j.after, column) || j.filledByTrigger(table, column) {
				continue
			}
			for _, b := range j.insertsWithout(view, &Change{Ref: j.after.Ref(column)}) {
				if b.consumer == c && b.certain {
					faults = append(faults, dbcode.Fault{Kind: use.Unfilled, Message: b.fault, Ref: j.after.Ref(column), Certain: true})
				}
			}
		}
	}
	return faults
}

// writableViewsOf lists the views that read only one table, and have no trigger to take their inserts.
func (j *judge) writableViewsOf(table *model.Thing) []*model.Thing {
	if table == nil {
		return nil
	}
	if !j.after.Rules().Dialect.Traits().ViewsBindByID {
		return j.viewsNaming(table)
	}
	another := func(need model.Need) bool {
		t := j.after.Get(need.On)
		return t != nil && t.Kind == model.Table && t.ID != table.ID
	}
	return slices.DeleteFunc(j.after.Dependents(table), func(view *model.Thing) bool {
		return view.TableKind != sources.KindView || slices.ContainsFunc(view.Needs, another) || len(j.after.Children(view, model.Trigger)) > 0
	})
}

// viewsNaming is writableViewsOf for an engine that keeps no record of what a view reads.
func (j *judge) viewsNaming(table *model.Thing) []*model.Thing {
	ref := j.after.Ref(table)
	return slices.DeleteFunc(j.after.Mentioning(strings.ToLower(table.Name)), func(view *model.Thing) bool {
		if view.TableKind != sources.KindView || view.ID == table.ID || len(j.after.Children(view, model.Trigger)) > 0 {
			return true
		}
		another := func(u dbcode.Use) bool { return u.Table.Name != "" && u.Table != ref.Table }
		return !j.uses(view, ref) || slices.ContainsFunc(j.resolution(j.consumerOf(view)).Uses, another)
	})
}

func (j *judge) uses(view *model.Thing, ref sources.Ref) bool {
	return view.Code != nil && slices.ContainsFunc(j.resolution(j.consumerOf(view)).Uses, func(u dbcode.Use) bool { return u.Ref == ref })
}

// insertsWithout is unsure where the view may have the column under another name.
func (j *judge) insertsWithout(view *model.Thing, change *Change) (broken []breakage) {
	ref, word := j.after.Ref(view), strings.ToLower(view.Name)
	if column := j.after.Child(view, model.Column, change.Field); column != nil && j.after.Child(column, model.Default, "") != nil {
		return nil
	}
	_, reads := view.TieTo(j.after.Lookup(change.Ref).ID)
	reads = reads || !j.after.Rules().Dialect.Traits().ViewsBindByID && j.uses(view, change.Ref)
	inserts := func(u dbcode.Use) bool { return u.Ref == ref && slices.Contains(u.Commands, "INSERT") }
	gives := func(u dbcode.Use) bool {
		return u.Reason == dbcode.Writes && u.Table == ref.Table && u.Field == change.Field
	}
	for _, c := range j.consumersOf(j.after.Mentioning(word), []string{word}) {
		if !j.findsByName(c) {
			continue
		}
		if uses := j.resolution(c).Uses; slices.ContainsFunc(uses, inserts) && !slices.ContainsFunc(uses, gives) {
			broken = append(broken, breakage{
				consumer: c, change: change, reason: dbcode.Writes, certain: !reads || j.after.Child(view, model.Column, change.Field) != nil,
				fault: "an INSERT into " + j.after.Label(view) + " leaves out the required column " + change.Field,
			})
		}
	}
	return broken
}
