package impact

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
)

// roots finds what a change names.
func (s *spread) roots(change Change) ([]*step, error) {
	if change.Asset != nil {
		return s.assetRoots(change)
	}
	connection := s.x.View.Connection(change.Connection)
	if connection == nil {
		names := make([]string, len(s.x.View.Connections))
		for i, known := range s.x.View.Connections {
			names[i] = known.Name
		}
		return nil, fault.New(fault.NotFound, "there is no connection %.120q%s", change.Connection, sources.DidYouMean(sources.Suggest(change.Connection, slices.Values(names))))
	}
	if len(change.Table)+len(change.Field) > 2*sources.MaxNameBytes {
		return nil, fault.New(fault.LimitExceeded, "a name takes at most %d bytes", sources.MaxNameBytes)
	}
	in := s.x.Databases.ByConnection[connection.ID]
	s.databases[in], s.preferred = true, cmp.Or(s.preferred, connection)
	nodes, err := s.changedNodes(in, in.Member(connection.ID), change.Table)
	if err != nil {
		return nil, err
	}
	return s.tableRoots(change, nodes, connection)
}

// tableRoots takes a table with its partitions, or its skeletons. The connection may be nil.
func (s *spread) tableRoots(change Change, nodes []*lineage.Node, connection *catalog.Connection) ([]*step, error) {
	if change.Kind == Rename && change.Field == "" && len(nodes) > 0 && nodes[0].Recorded {
		nodes = nodes[:1] // Partitions keep their names.
	}
	var roots []*step
	for _, n := range nodes {
		table := s.x.TableAsset(n, connection)
		root := step{Point: lineage.Point{Node: n}, certain: true, asset: table, change: cmp.Or(change.Kind, Drop)}
		if change.Field == "" {
			s.dropped[n], roots = s.dropped[n] || root.change == Drop, append(roots, &root)
			continue
		}
		fields, outer, err := s.changedFields(table, change.Field)
		if err != nil {
			return nil, err
		}
		for _, field := range fields {
			root.Field, root.asset = n.FieldKey(field), asset.Asset(lineage.FieldAsset(table, field))
			roots = append(roots, new(root))
		}
		// Whoever reads the whole of a struct may use any part of it.
		root.certain, root.asset = false, lineage.FieldAsset(table, fields[0])
		for _, field := range outer {
			root.Field = n.FieldKey(field)
			roots = append(roots, new(root))
		}
	}
	return roots, nil
}

// changedNodes are a table with its partitions or, where no version has it, its skeletons.
func (s *spread) changedNodes(in *identity.Database, m identity.Member, typed string) ([]*lineage.Node, error) {
	if m.Snapshot != nil {
		if table := m.Snapshot.Table(typed); table != nil {
			return s.withPartitions(s.recordedNode(in, table.TableID)), nil
		}
	}
	nodes := s.skeletons(in, typed)
	switch {
	case m.Snapshot == nil: // The database's gap says so.
	case len(nodes) == 0:
		return nil, fault.New(fault.NotFound, "the latest version of connection %q has no table %.120q%s", m.Name, typed, sources.DidYouMean(m.Snapshot.SuggestTables(typed)))
	default:
		s.say(onlyInLineage(typed, m.Name))
	}
	return nodes, nil
}

func onlyInLineage(table, connection string) string {
	return fmt.Sprintf("only lineage knows the table %.120q: the latest version of connection %q lacks it", table, connection)
}

func (s *spread) skeletons(in *identity.Database, typed string) (nodes []*lineage.Node) {
	for _, id := range in.Rules.Candidates(typed) {
		at := s.x.Databases.Table(identity.Parse(in.Defaults.Table(id)))
		if n := s.x.NodeAt(at); n != nil && n.Named() && !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// changedFields takes the name on trust where the table's fields are not all known. The outer fields
// are those of a skeleton that it is nested in.
func (s *spread) changedFields(table *catalog.Table, typed string) (names, outer []string, err error) {
	for _, field := range table.Match(typed) {
		names = append(names, field.Name)
	}
	switch {
	case table.Skeleton():
		if len(names) > 0 {
			typed = names[0]
		}
		names, outer = relatives(table, typed)
	case len(names) > 0:
	case table.Complete():
		return nil, nil, noSuchField(table, typed)
	default:
		s.gaps = append(s.gaps, fmt.Sprintf("the field %.120q is not among those known of %q, which was only sampled or read in part", typed, table.Label()))
	}
	if len(names) == 0 {
		names = []string{typed}
	}
	return names, outer, nil
}

func noSuchField(table *catalog.Table, typed string) error {
	return fault.New(fault.NotFound, "the table %q has no field %.120q%s", table.Label(), typed, sources.DidYouMean(table.SuggestFields(typed)))
}
