package check

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/compare"
	"github.com/schemagate/schemagate/sources/object"
)

// Diff is what differs between two databases.
type Diff struct {
	Differences []*sources.Change
	// Gaps says what could not be compared.
	Gaps []string
}

// Comparison is a Diff of two connections.
type Comparison struct {
	*Diff
	From, To *catalog.Connection
	Policy   sources.CachePolicy
}

// NewDiff goes by names alone, since the ids of two databases say nothing of each other.
func NewDiff(from, to *sources.Snapshot) (*Diff, error) {
	if err := database.SameEngine(from.Rules(), to.Rules()); err != nil {
		return nil, err
	}
	options := compare.Options{IgnoreIDs: true}
	if one, other := from.Rules().DefaultNamespace, to.Rules().DefaultNamespace; one != other && from.Rules().Dialect.Traits().UserIsSchema {
		options.Namespaces = map[string]string{one: other}
	}
	d := &Diff{Gaps: slices.Concat(unseenIn(from, "first"), unseenIn(to, "second"))}
	if len(from.Tables())+len(to.Tables()) == 0 {
		d.Gaps = append(d.Gaps, "neither database shows a table: both are empty, or the accounts lack a grant")
	}
	for _, change := range compare.Diff(withUnread(from, to), withUnread(to, from), options) {
		d.Differences = append(d.Differences, &change)
	}
	return d, nil
}

// withUnread puts the other's table in the place of each that could not be read at all: that is a gap, and no difference.
func withUnread(snapshot, other *sources.Snapshot) *sources.Snapshot {
	var structure sources.Structure
	for i, table := range snapshot.Tables() {
		if twin := other.TableAt(table.TableID); twin != nil && table.Warning != "" && len(table.Fields) == 0 && len(twin.Fields) > 0 {
			if structure.Tables == nil {
				structure = snapshot.Structure()
			}
			structure.Tables[i] = *twin
		}
	}
	if structure.Tables == nil {
		return snapshot
	}
	return sources.NewSnapshot(structure, snapshot.CapturedAt)
}

func unseenIn(snapshot *sources.Snapshot, which string) (gaps []string) {
	add := func(format string, args ...any) {
		if gap := "in the " + which + " database, " + fmt.Sprintf(format, args...); !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	addHidden := func(objects []sources.Object) {
		for _, hidden := range object.HiddenKinds.Among(objects) {
			switch {
			case hidden.Locked:
				add("a lock hid a %s", hidden.Kind)
			case hidden.Grant == "":
				add("not every %s could be read", hidden.Kind)
			default:
				add("the account cannot see every %s: it needs %s", hidden.Kind, hidden.Grant)
			}
		}
	}
	if !snapshot.HasObjects() {
		add("only tables and fields were read")
	}
	addHidden(snapshot.Objects())
	partial := 0
	for _, table := range snapshot.Tables() {
		addHidden(table.Objects)
		if table.Warning != "" {
			partial++
		}
	}
	if partial > 0 {
		add("%s could be read only in part", Counted(partial, "table"))
	}
	return gaps
}
