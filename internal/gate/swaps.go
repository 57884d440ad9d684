package gate

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// leftBehind has a finding for each table that gives its name to another, and keeps triggers or foreign keys that the other lacks.
func (j *judge) leftBehind() (findings []Finding) {
	for _, old := range j.changed {
		now := j.replacement(old)
		if now == nil {
			continue
		}
		ref := j.after.Ref(now)
		var affected []Affected
		for _, t := range slices.Concat(j.triggersLeft(old, now), j.keysLeft(old)) {
			affected = append(affected, Affected{Ref: j.before.Ref(t), Description: j.before.Describe(t), Path: []sources.Ref{ref}, Reason: dbcode.Refers})
		}
		if len(affected) > 0 {
			findings = append(findings, Finding{
				Kind: Breaks, Place: cmp.Or(now.Renamed, now.Made), Subject: ref, Name: j.after.Label(now), Affected: affected,
				Message: j.after.Describe(now) + " is swapped for another, and the old one takes along " + listed(affected),
			})
		}
	}
	return findings
}

// replacement is the table that has the name of one which was renamed, or nil.
func (j *judge) replacement(old *model.Thing) *model.Thing {
	was := j.before.Get(old.ID)
	if old.Kind != model.Table || old.IsView() || old.Renamed.Line == 0 || was == nil {
		return nil
	}
	if now := j.successor(was); now != nil && now.ID != old.ID && now.Kind == model.Table && !now.IsView() {
		return now
	}
	return nil
}

// triggersLeft leaves out those that the migration drops by name, and those whose moment a trigger of the new table has.
func (j *judge) triggersLeft(old, now *model.Thing) []*model.Thing {
	return slices.DeleteFunc(j.before.Children(j.before.Get(old.ID), model.Trigger), func(t *model.Thing) bool {
		standsIn := func(other *model.Thing) bool {
			fires := func(event string) bool { return slices.Contains(t.Trigger.Events, event) }
			return other.Trigger.Timing == t.Trigger.Timing && slices.ContainsFunc(other.Trigger.Events, fires)
		}
		dropped := j.after.Last(t.ID).Dropped
		named := dropped != nil && dropped.Via != old.ID
		return named || idle(t) || slices.ContainsFunc(j.after.Children(now, model.Trigger), standsIn)
	})
}

// keysLeft lists the foreign keys that still refer to the old table, from tables that keep their names.
func (j *judge) keysLeft(old *model.Thing) []*model.Thing {
	return slices.DeleteFunc(keysTo(j.before, j.before.Get(old.ID)), func(t *model.Thing) bool {
		key := j.after.Get(t.ID)
		return key == nil || key.Target != old.ID || j.after.Owner(key).Renamed.Line > 0
	})
}

// keysTo lists the foreign keys that other tables have to a table.
func keysTo(db *model.Database, table *model.Thing) []*model.Thing {
	return slices.DeleteFunc(db.Dependents(table), func(t *model.Thing) bool {
		return !t.Is(object.ForeignKey) || t.Target != table.ID || t.Parent == table.ID
	})
}
