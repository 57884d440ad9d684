package impact

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/declared"
	"github.com/schemagate/schemagate/sources"
)

// assetRoots is roots for a change whose asset has been found.
func (s *spread) assetRoots(change Change) ([]*step, error) {
	table, _ := change.Asset.(*catalog.Table)
	if field, ok := change.Asset.(*catalog.Field); ok {
		table, change.Field = field.Table, field.Name
	}
	switch {
	case table == nil:
		return s.otherRoots(change)
	case table.Skeleton():
		return s.skeletonRoots(change, table)
	case table.Snapshot.TableAt(table.TableID) != table.Table && table.Parent() != nil && change.Field == "":
		return nil, fault.New(fault.BadUserInput, "nothing names this partition, only its table: ask about %q", table.Parent().Label())
	case table.Snapshot.TableAt(table.TableID) != table.Table && table.Parent() != nil:
		table = table.Snapshot.Asset(table.Parent())
	}
	return s.roots(Change{Kind: change.Kind, Connection: table.Connection.Name, Table: table.Label(), Field: change.Field})
}

func (s *spread) skeletonRoots(change Change, table *catalog.Table) ([]*step, error) {
	nodes := s.x.NodesOf(table)
	if len(nodes) == 0 {
		return nil, catalog.UnknownAsset()
	}
	n := nodes[0]
	s.databases[n.Database], s.preferred = true, cmp.Or(s.preferred, table.Connection)
	if n.Database != nil && !n.Recorded && n.Database.Members[0].Snapshot != nil {
		s.say(onlyInLineage(table.Label(), n.Database.Members[0].Name))
	}
	if change.Field != "" && !n.Recorded && !mentions(table, change.Field) {
		if n.FieldsKnown() {
			return nil, noSuchField(table, change.Field)
		}
		s.say(fmt.Sprintf("the field %.120q is not among those known of %q, whose producers have not listed them all", change.Field, table.Label()))
	}
	return s.tableRoots(change, nodes, table.Connection)
}

// mentions reports whether a skeleton lists a field, or one that it is nested in or that is nested in it.
func mentions(skeleton *catalog.Table, name string) bool {
	same, outer := relatives(skeleton, name)
	return len(same)+len(outer) > 0
}

// relatives are the skeleton's fields that go with one, and those that it is a part of.
func relatives(skeleton *catalog.Table, name string) (same, outer []string) {
	// A file's or a topic's fields have no rule, and Spark finds them in any case.
	exactly := skeleton.AnyCase && skeleton.FieldAt([]string{name}) != nil
	for _, field := range skeleton.Fields {
		switch {
		case field.Name == name, !exactly && strings.EqualFold(field.Name, name), declared.Within(field.Name, name):
			same = append(same, field.Name)
		case declared.Within(name, field.Name):
			outer = append(outer, field.Name)
		}
	}
	return same, outer
}

// otherRoots starts at anything but a table or a field.
func (s *spread) otherRoots(change Change) ([]*step, error) {
	if snapshot := catalog.SnapshotOf(change.Asset); snapshot != nil {
		db := s.x.Databases.ByConnection[snapshot.Connection.ID]
		if part, ok := change.Asset.(interface{ Ref() sources.Ref }); db == nil || ok && db.Holder(part.Ref(), nil) == nil {
			return nil, fault.New(fault.NotFound, "the latest version of connection %q no longer has %.120q", snapshot.Connection.Name, change.Asset.Title())
		}
		s.databases[db], s.preferred = true, cmp.Or(s.preferred, snapshot.Connection)
	}
	n := s.x.NodeOf(change.Asset)
	if n == nil || change.Kind == Rename && !isNamedByOthers(n) {
		return nil, nil
	}
	s.dropped[n] = true
	return []*step{{Point: lineage.Point{Node: n}, certain: true, asset: change.Asset, change: cmp.Or(change.Kind, Drop)}}, nil
}

// isNamedByOthers is false for what does its work under any name.
func isNamedByOthers(n *lineage.Node) bool {
	return n.Kind != asset.Job && n.Kind != asset.Trigger && n.Kind != asset.Policy
}

// followLostTrigger goes on to the tables that a trigger fills. Its own table can still be written.
func (s *spread) followLostTrigger(from *step) {
	fillers := []*lineage.Node{from.Node}
	for _, need := range from.Needs() {
		if need.On.Kind == asset.Routine {
			fillers = append(fillers, need.On)
		}
	}
	own := s.recordedNode(from.Database, from.Object.Table)
	for _, filler := range fillers {
		for _, l := range filler.Made {
			if l.To.Kind == asset.Table && l.To != own {
				s.take(from, lineage.Point{Node: l.To}, Follows, false, stalls)
			}
		}
	}
}
