package lineage

import (
	"cmp"
	"slices"
	"strings"
	"time"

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

// Lineage is what a walk came to.
type Lineage struct {
	// Nodes are nearest first, and leave out the asset that the walk began at.
	Nodes     []asset.Asset
	Edges     []*Edge
	Truncated bool
}

// Edge is one step of lineage.
type Edge struct {
	From, To asset.Asset
	Kind     FlowKind
	Evidence Evidence
	// Job is nil unless the evidence is a job's event.
	Job *Job
	// Code is the routine, trigger or policy that makes the step, if one does.
	Code       asset.Asset
	LastSeenAt time.Time
	Stale      bool
	// Silent is set where nothing has confirmed it for longer than runs are kept.
	Silent bool
}

// MaxEdges is the most that one walk returns.
const MaxEdges = 10_000

func kindOf(isDirect bool) FlowKind {
	if isDirect {
		return Direct
	}
	return Indirect
}

func (d Direction) links(n *Node) []*Link {
	if d == Upstream {
		return n.In
	}
	return n.Out
}

func (d Direction) farEnd(l *Link) *Node {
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

// shown is the point that users see: a BI asset's columns are no assets.
func (p Point) shown() Point {
	if p.Kind != asset.Table {
		p.Field = ""
	}
	return p
}

// looseField prefers the field that the engine would find, and settles for one in another case.
func looseField(table *sources.Table, name string) *sources.Field {
	if field := table.Field(name); field != nil {
		return field
	}
	if i := slices.IndexFunc(table.Fields, func(f sources.Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return &table.Fields[i]
	}
	return nil
}

// pointsOf finds an asset in the graph. A table of a live snapshot that is not recorded yet is
// found in the skeletons that it would fill.
func (x *Index) pointsOf(of asset.Asset) (points []Point) {
	table, field := tableAndField(of)
	if table == nil {
		if n := x.nodeOf(of); n != nil {
			points = append(points, Point{Node: n})
		}
		return points
	}
	for _, n := range x.nodesOfTable(table) {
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

func (x *Index) nodesOfTable(table *catalog.Table) (nodes []*Node) {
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

// hop is one step from a point.
type hop struct {
	link  *Link
	to    Point
	flags PairFlags
}

// wholeFlags sums up a link's pairs for an edge between whole assets.
func (l *Link) wholeFlags() PairFlags {
	flags := FlagIf(l.Uncertain || l.Passes || len(l.Pairs) == 0, FlowsDirectly)
	for _, p := range l.Pairs {
		flags |= p.Flags
	}
	return flags
}

// linksFrom begins a walk at a job or at code with all that it does, wherever the values go.
func (d Direction) linksFrom(from Point, first bool) []*Link {
	links := d.links(from.Node)
	switch {
	case first && from.Kind == asset.Job:
		return from.Made
	case first && from.Kind == asset.Statement:
		return d.linksOfStatement(from.Node)
	case first && from.Object != nil:
		return append(slices.DeleteFunc(slices.Clone(links), func(l *Link) bool { return l.Job == from.Node }), from.Made...)
	case from.Field != "":
		if computed := from.Computed(); computed != nil {
			return append(slices.Clip(links), computed)
		}
	}
	return links
}

func (d Direction) hops(from Point, first bool) (hops []hop) {
	for _, l := range d.linksFrom(from, first) {
		switch far := d.farEnd(l); {
		case l.Retired() || far == from.Node && from.Kind != asset.Table:
		case from.Field == "":
			hops = append(hops, hop{l, Point{Node: far}, l.wholeFlags()})
		case d == Downstream:
			hops = l.appendUses(hops, from.Field)
		default:
			for _, p := range l.Pairs {
				if p.To == from.Field || p.To == "" {
					hops = append(hops, hop{l, Point{far, p.From}, p.Flags})
				}
			}
		}
	}
	slices.SortFunc(hops, func(a, b hop) int {
		return cmp.Or(ComparePoints(a.to, b.to), cmp.Compare(a.link.unit.kind.Evidence, b.link.unit.kind.Evidence), cmp.Compare(a.link.unit.id, b.link.unit.id))
	})
	return withoutRepeated(hops)
}

// withoutRepeated takes hops in order, in which a project's come before others to the same point.
func withoutRepeated(hops []hop) []hop {
	kept := hops[:0]
	for i, h := range hops {
		repeated := false
		for next := i + 1; h.link.unit.kind.Evidence == ByDBT && next < len(hops) && hops[next].to == h.to && !repeated; next++ {
			evidence := hops[next].link.unit.kind.Evidence
			repeated = evidence == ByEvent || evidence == ByView
			if repeated {
				hops[next].flags |= h.flags & FlowsDirectly
			}
		}
		if !repeated {
			kept = append(kept, h)
		}
	}
	return kept
}

func (l *Link) appendUses(hops []hop, field string) []hop {
	for _, p := range l.PairsFrom(field) {
		hops = append(hops, hop{l, Point{l.To, p.To}, p.Flags})
	}
	if l.Passes {
		hops = append(hops, hop{l, Point{l.To, strings.ToLower(field)}, FlowsDirectly})
	}
	if l.From.hasColumns && (l.Uncertain || l.Shows) {
		hops = append(hops, hop{l, Point{Node: l.To}, FlowsDirectly})
	}
	return hops
}

type walk struct {
	*Graph
	direction Direction
	// preferred is the connection that the walk began in.
	preferred *catalog.Connection
	result    Lineage
	assets    map[Point]asset.Asset
	tables    map[*Node]*catalog.Table
	edges     map[edgeKey]*Edge
}

type edgeKey struct {
	near, far asset.Asset
	job       *Node
	evidence  Evidence
}

// Lineage follows up to depth edges from any asset. From a field it
// follows only edges that name the field; an impact also knows those who may be using it.
func (g *Graph) Lineage(of asset.Asset, direction Direction, depth int) *Lineage {
	defer g.read()()
	w := walk{Graph: g, direction: direction, assets: map[Point]asset.Asset{}, tables: map[*Node]*catalog.Table{}, edges: map[edgeKey]*Edge{}}
	level, seen := g.x.pointsOf(of), map[Point]bool{}
	table, _ := tableAndField(of)
	for _, p := range level {
		w.assets[p], seen[p] = of, true
		if table != nil {
			w.tables[p.Node], w.preferred = table, table.Connection
		} else if p.Object != nil {
			w.preferred = catalog.SnapshotOf(of).Connection
		}
	}
	for distance := 0; len(level) > 0; distance++ {
		var next []Point
		for _, from := range level {
			for _, h := range direction.hops(from, distance == 0) {
				if !w.add(from, h, distance < depth && len(w.result.Edges) < MaxEdges) {
					w.result.Truncated = true
					return &w.result
				}
				if !seen[h.to] {
					seen[h.to], next = true, append(next, h.to)
				}
			}
		}
		level = next
	}
	return &w.result
}

// add reports false for an edge that is new when there is no room.
func (w *walk) add(from Point, h hop, room bool) bool {
	key := edgeKey{w.assets[from.shown()], w.assets[h.to.shown()], h.link.Job, h.link.unit.kind.Evidence}
	edge := w.edges[key]
	if edge == nil {
		if !room {
			return false
		}
		key.far = w.reach(h.to.shown())
		edge = &Edge{From: key.near, To: key.far, Kind: Indirect, Evidence: key.evidence, Silent: true}
		if w.direction == Upstream {
			edge.From, edge.To = key.far, key.near
		}
		if h.link.OfCode() {
			edge.Code = w.x.AssetOf(key.job, w.preferred)
		} else if key.job != nil {
			edge.Job = w.x.job(key.job)
		}
		w.edges[key], w.result.Edges = edge, append(w.result.Edges, edge)
	}
	edge.Kind, edge.Stale = kindOf(edge.Kind == Direct || h.flags&FlowsDirectly != 0), edge.Stale || h.flags&staleField != 0
	edge.Silent = edge.Silent && w.Silent(h.link)
	if at := w.seenAt(h.link); at.After(edge.LastSeenAt) {
		edge.LastSeenAt = at
	}
	return true
}

func (w *walk) reach(p Point) asset.Asset {
	if w.assets[p] != nil {
		return w.assets[p]
	}
	if p.Kind == asset.Table && w.tables[p.Node] == nil {
		w.tables[p.Node] = w.x.TableAsset(p.Node, w.preferred)
	}
	switch {
	case p.Kind != asset.Table:
		w.assets[p] = w.x.AssetOf(p.Node, w.preferred)
	case p.Field == "":
		w.assets[p] = w.tables[p.Node]
	default:
		w.assets[p] = FieldAsset(w.tables[p.Node], p.Field)
	}
	w.result.Nodes = append(w.result.Nodes, w.assets[p])
	return w.assets[p]
}
