package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
)

// Direction is a way to walk lineage.
type Direction string

// The directions.
const (
	Upstream   Direction = "UPSTREAM"
	Downstream Direction = "DOWNSTREAM"
)

// FlowKind is how a source is used.
type FlowKind string

// The kinds of flow.
const (
	Direct   FlowKind = "DIRECT"
	Indirect FlowKind = "INDIRECT"
)

// Evidence is how an edge is known.
type Evidence string

// The kinds of evidence.
const (
	ByEvent    Evidence = "EVENT"
	ByView     Evidence = "VIEW"
	ByQueryLog Evidence = "QUERY_LOG"
	ByCode     Evidence = "CODE"
	ByBI       Evidence = "BI"
	ByMapping  Evidence = "MAPPING"
	// ByDBT is what a project declares. Where a run or a view shows the same step, that is given in its place.
	ByDBT Evidence = "DBT"
)

// KindOf is the kind of a flow.
func KindOf(isDirect bool) FlowKind {
	if isDirect {
		return Direct
	}
	return Indirect
}

// Links are those that lead this way from a node.
func (d Direction) Links(n *Node) []*Link {
	if d == Upstream {
		return n.In
	}
	return n.Out
}

// FarEnd is where a link leads, this way.
func (d Direction) FarEnd(l *Link) *Node {
	if d == Upstream {
		return l.From
	}
	return l.To
}

// Point is a node, or one of its fields.
type Point struct {
	*Node
	Field string
}

// ComparePoints orders points the same way on every replica.
func ComparePoints(a, b Point) int {
	return cmp.Or(CompareNodes(a.Node, b.Node), strings.Compare(a.Field, b.Field))
}

// PointsOf finds an asset in the graph. A table of a live snapshot that is not recorded yet is
// found in the skeletons that it would fill.
func (x *Index) PointsOf(of asset.Asset) (points []Point) {
	table, field := TableAndField(of)
	if table == nil {
		if n := x.nodeOf(of); n != nil {
			points = append(points, Point{Node: n})
		}
		return points
	}
	for _, n := range x.NodesOf(table) {
		if field == nil {
			points = append(points, Point{Node: n})
			continue
		}
		points = append(points, Point{n, n.FieldKey(field.Name)})
	}
	return points
}

// NodeOfDataset returns nil where no unit uses the table.
func (x *Index) NodeOfDataset(dataset asset.DatasetID) *Node {
	return x.NodeAt(x.symlinks.Resolve(x.Databases, dataset, nil))
}

// NodesOf finds a table in the graph.
func (x *Index) NodesOf(table *catalog.Table) (nodes []*Node) {
	if table.Skeleton() {
		if n := x.NodeOfDataset(table.Dataset); n != nil {
			nodes = append(nodes, n)
		}
		return nodes
	}
	s := x.Databases.ByConnection[table.Connection.ID]
	if s == nil {
		return nil
	}
	for _, n := range x.tables[identity.KeyIn(s, table.TableID)] {
		parts := []sources.Identifier{{Text: n.ID.Namespace}, {Text: n.ID.Name}}
		if n.ID.Namespace == "" {
			parts = parts[1:]
		}
		if n.ID == table.TableID || !n.Recorded && table.Snapshot.Resolve(parts...) == table.Table {
			nodes = append(nodes, n)
		}
	}
	if found, _ := s.Find(table.TableID, nil); found != nil && x.NodeAt(s.RecordedTable(table.TableID)) == nil {
		nodes = append(nodes, NewTableNode(s.RecordedTable(table.TableID))) // It may have generated columns.
	}
	slices.SortFunc(nodes, CompareNodes)
	return nodes
}
