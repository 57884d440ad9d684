// Package walk follows the lineage graph from an asset, to what it comes from or to what it feeds.
package walk

import (
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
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
	Kind     lineage.FlowKind
	Evidence lineage.Evidence
	// Job is nil unless the evidence is a job's event.
	Job *lineage.Job
	// Code is the routine, trigger or policy that makes the step, if one does.
	Code       asset.Asset
	LastSeenAt time.Time
	Stale      bool
	// Silent is set where nothing has confirmed it for longer than runs are kept.
	Silent bool
}

// MaxEdges is the most that one walk returns.
const MaxEdges = 10_000

type walker struct {
	*lineage.Graph
	x         *lineage.Index
	direction lineage.Direction
	// preferred is the connection that the walk began in.
	preferred *catalog.Connection
	result    Lineage
	assets    map[lineage.Point]asset.Asset
	tables    map[*lineage.Node]*catalog.Table
	edges     map[edgeKey]*Edge
}

type edgeKey struct {
	near, far asset.Asset
	job       *lineage.Node
	evidence  lineage.Evidence
}

// From follows up to depth edges from any asset. From a field it
// follows only edges that name the field; an impact also knows those who may be using it.
func From(g *lineage.Graph, of asset.Asset, direction lineage.Direction, depth int) *Lineage {
	w := &walker{Graph: g, direction: direction, assets: map[lineage.Point]asset.Asset{}, tables: map[*lineage.Node]*catalog.Table{}, edges: map[edgeKey]*Edge{}}
	g.Read(func(x *lineage.Index) {
		w.x = x
		w.run(of, depth)
	})
	return &w.result
}

func (w *walker) run(of asset.Asset, depth int) {
	level, seen := w.x.PointsOf(of), map[lineage.Point]bool{}
	table, _ := lineage.TableAndField(of)
	for _, p := range level {
		w.assets[p], seen[p] = of, true
		if table != nil {
			w.tables[p.Node], w.preferred = table, table.Connection
		} else if p.Object != nil {
			w.preferred = catalog.SnapshotOf(of).Connection
		}
	}
	for distance := 0; len(level) > 0; distance++ {
		var next []lineage.Point
		for _, from := range level {
			for _, h := range hopsFrom(w.direction, from, distance == 0) {
				if !w.add(from, h, distance < depth && len(w.result.Edges) < MaxEdges) {
					w.result.Truncated = true
					return
				}
				if !seen[h.to] {
					seen[h.to], next = true, append(next, h.to)
				}
			}
		}
		level = next
	}
}

// add reports false for an edge that is new when there is no room.
func (w *walker) add(from lineage.Point, h hop, room bool) bool {
	key := edgeKey{w.assets[shown(from)], w.assets[shown(h.to)], h.link.Job, h.link.Source().Evidence}
	edge := w.edges[key]
	if edge == nil {
		if !room {
			return false
		}
		key.far = w.reach(shown(h.to))
		edge = &Edge{From: key.near, To: key.far, Kind: lineage.Indirect, Evidence: key.evidence, Silent: true}
		if w.direction == lineage.Upstream {
			edge.From, edge.To = key.far, key.near
		}
		if h.link.OfCode() {
			edge.Code = w.x.AssetOf(key.job, w.preferred)
		} else if key.job != nil {
			edge.Job = w.x.AssetOf(key.job, nil).(*lineage.Job)
		}
		w.edges[key], w.result.Edges = edge, append(w.result.Edges, edge)
	}
	edge.Kind, edge.Stale = lineage.KindOf(edge.Kind == lineage.Direct || h.flags&lineage.FlowsDirectly != 0), edge.Stale || h.flags&lineage.StaleField != 0
	edge.Silent = edge.Silent && w.Silent(h.link)
	if at := w.SeenAt(h.link); at.After(edge.LastSeenAt) {
		edge.LastSeenAt = at
	}
	return true
}

func (w *walker) reach(p lineage.Point) asset.Asset {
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
		w.assets[p] = lineage.FieldAsset(w.tables[p.Node], p.Field)
	}
	w.result.Nodes = append(w.result.Nodes, w.assets[p])
	return w.assets[p]
}

// shown is the point that users see: a BI asset's columns are no assets.
func shown(p lineage.Point) lineage.Point {
	if p.Kind != asset.Table {
		p.Field = ""
	}
	return p
}
