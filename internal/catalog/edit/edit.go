// Package edit keeps two people's edits of one thing from undoing each other. An edit conflicts
// only where it would change a part that has changed since the revision that its editor saw. So
// edits of different parts both stand, and one that is sent twice succeeds twice.
package edit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/fault"
)

// Log says at which revision each part of a thing last changed. Its JSON form is stored, and its
// zero value is that of a thing at revision 1.
type Log struct {
	Made    int            `json:"made,omitempty"`
	Changed map[string]int `json:"changed,omitempty"`
}

// Revision is that of the last change.
func (l Log) Revision() int {
	revision := cmp.Or(l.Made, 1)
	for _, changed := range l.Changed {
		revision = max(revision, changed)
	}
	return revision
}

// RevisionOf is that at which a part got its value.
func (l Log) RevisionOf(part string) int { return cmp.Or(l.Changed[part], l.Made, 1) }

// With is the log after a change of some parts.
func (l Log) With(revision int, parts []string) Log {
	changed := map[string]int{}
	maps.Copy(changed, l.Changed)
	for _, part := range parts {
		changed[part] = revision
	}
	return Log{l.Made, changed}
}

// Check refuses a change of parts that its editor has not seen as they are. expected may be nil.
func (l Log) Check(what string, expected *int, parts []string) error {
	if expected == nil {
		return nil
	}
	// A revision that is yet to come was given out before the store was restored.
	known := *expected <= l.Revision()
	seen := func(part string) bool { return known && l.RevisionOf(part) <= *expected }
	return Conflict(what, slices.DeleteFunc(slices.Clone(parts), seen))
}

// Conflict is the error of an edit that would undo someone's change of some parts. It is nil for none.
func Conflict(what string, parts []string) error {
	if len(parts) == 0 {
		return nil
	}
	return fault.New(fault.Conflict, "someone else has changed %s since it was read: %s", what, strings.Join(parts, ", "))
}

// Differing names the parts, which are the keys of their JSON form, in which two structs differ.
func Differing[T any](before, after T) []string {
	was, is := partsOf(before), partsOf(after)
	either := maps.Clone(was)
	maps.Copy(either, is)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(part string) bool { return bytes.Equal(was[part], is[part]) })
}

func partsOf(value any) map[string]json.RawMessage {
	parts := map[string]json.RawMessage{}
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &parts)
	return parts
}
