package gate

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources/object"
)

// blockedTruncations finds the code that truncates a table to which a new foreign key refers. It is unsure, since
// the code may cascade or turn the keys off. Code that got past another table's key before is taken to do that.
func (j *judge) blockedTruncations() (broken []breakage) {
	for _, key := range j.changed {
		if !key.Is(object.ForeignKey) || key.Dropped != nil || key.Made.Line == 0 || key.Target == key.Parent {
			continue
		}
		table := j.after.Get(key.Target)
		if table == nil {
			continue
		}
		was, word := j.before.Lookup(j.after.Ref(table)), strings.ToLower(table.Name)
		if was == nil {
			continue
		}
		for _, c := range j.consumersOf(j.after.Mentioning(word), []string{word}) {
			if !j.findsByName(c) || j.neverRuns(c.thing) || !j.after.Spend(1) {
				continue
			}
			truncates := func(db *model.Database, t *model.Thing) bool {
				ref := db.Ref(t)
				return slices.ContainsFunc(j.resolution(c).Uses, func(u dbcode.Use) bool { return u.Ref == ref && slices.Contains(u.Commands, "TRUNCATE") })
			}
			gotPast := func(old *model.Thing) bool { return !truncates(j.before, j.before.Owner(old)) }
			owner := j.after.Owner(key)
			if truncates(j.after, table) && !truncates(j.after, owner) && !slices.ContainsFunc(keysTo(j.before, was), gotPast) {
				fault := "it truncates " + j.after.Label(table) + ", to which " + j.after.Label(owner) + " now refers"
				broken = append(broken, breakage{consumer: c, reason: dbcode.Writes, fault: fault})
			}
		}
	}
	return broken
}
