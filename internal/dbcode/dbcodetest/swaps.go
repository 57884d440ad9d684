package dbcodetest

import (
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// LostTies reports whether the table of a name has fewer triggers after, or fewer foreign keys that refer to it.
// No query fails for that, so only the server's catalog can bear out the finding about a swap.
func LostTies(before, after *sources.Snapshot, id sources.TableID) bool {
	ties := func(snapshot *sources.Snapshot) (triggers, keys int) {
		for _, table := range snapshot.Tables() {
			if table.TableID == id {
				triggers = len(object.Triggers.Among(table.Objects))
			}
			for _, key := range table.ForeignKeys {
				if key.Target == id {
					keys++
				}
			}
		}
		return triggers, keys
	}
	triggersBefore, keysBefore := ties(before)
	triggers, keys := ties(after)
	return triggers < triggersBefore || keys < keysBefore
}
