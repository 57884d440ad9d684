package lineage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/sources"
)

// Graph answers questions on a tenant's lineage. It is safe for concurrent use. It holds at least
// what was stored when it was taken, and each answer is of one moment.
type Graph struct {
	service *Service
	x       *Index
	view    *catalog.View
	now     time.Time
}

// Graph costs one small read of the store while nothing has changed, and otherwise follows the
// size of the change. Do not call it inside a transaction.
func (s *Service) Graph(ctx context.Context, view *catalog.View) (*Graph, error) {
	x, err := s.current(ctx, view)
	if err != nil {
		return nil, err
	}
	return &Graph{service: s, x: x, view: view, now: s.Journal.Now()}, nil
}

// read takes the read lock, and returns the function that gives it back.
func (g *Graph) read() func() {
	g.x.mu.RLock()
	return g.x.mu.RUnlock
}

// Read lends the index, which does not change meanwhile. Of the graph's own methods, only those that
// take a node, a link or a database may be called inside.
func (g *Graph) Read(visit func(x *Index)) {
	defer g.read()()
	visit(g.x)
}

// AssetOf shows a table as the preferred connection's, where several reach it. That may be nil.
func (x *Index) AssetOf(n *Node, preferred *catalog.Connection) asset.Asset {
	switch n.Kind {
	case asset.Table:
		return x.TableAsset(n, preferred)
	case asset.Job:
		return x.job(n)
	}
	if n.Object != nil {
		return n.Database.Holder(*n.Object, preferred).AssetAt(*n.Object)
	}
	return cmp.Or(FactsOf[asset.Asset](n), n.asset)
}

func (x *Index) TableAsset(n *Node, preferred *catalog.Connection) *catalog.Table {
	if n.Recorded {
		table, snapshot := n.Database.Find(n.ID, preferred)
		return snapshot.Asset(table)
	}
	built := n.skeleton.Load()
	if built == nil {
		built = newSkeleton(n)
		n.skeleton.Store(built)
	}
	skeleton := *built
	if n.Database != nil {
		skeleton.Connection = n.Database.Members[0].Connection
	}
	return &skeleton
}

// FieldAsset makes a field that the table does not list, since an edge may name one.
func FieldAsset(table *catalog.Table, name string) *catalog.Field {
	if field := table.Field(name); field != nil {
		return table.FieldAsset(field)
	}
	return &catalog.Field{Field: &sources.Field{Name: name}, Table: table, Dropped: !table.Skeleton() && table.Complete()}
}

// Resolve finds a feed's asset, a skeleton or a skeleton's field. The URN of a skeleton that has
// filled in gives the real table or field. It returns nil for any other URN.
func (g *Graph) Resolve(urn asset.URN) asset.Asset {
	defer g.read()()
	return g.x.resolveURN(urn)
}

func (x *Index) resolveURN(urn asset.URN) asset.Asset {
	scheme, parts := urn.Split()
	if n := x.others[urn]; n != nil && !n.inCatalog {
		return x.AssetOf(n, nil)
	}
	isField := scheme == asset.DatasetFieldScheme && len(parts) == 3
	if !isField && (scheme != asset.DatasetScheme || len(parts) != 2) {
		return nil
	}
	table := x.dataset(asset.DatasetID{Namespace: parts[0], Name: parts[1]})
	switch {
	case table == nil:
		return nil
	case !isField:
		return table
	case table.Skeleton() && table.Field(parts[2]) == nil:
		return nil
	}
	return FieldAsset(table, parts[2])
}

// Dataset finds the table that an OpenLineage namespace and name stand for, or nil.
func (g *Graph) Dataset(namespace, name string) *catalog.Table {
	defer g.read()()
	return g.x.dataset(asset.DatasetID{Namespace: namespace, Name: name})
}

func (x *Index) dataset(dataset asset.DatasetID) *catalog.Table {
	// Neither is ever a table, and both take long to scrub.
	if len(dataset.Namespace)+len(dataset.Name) > 16*sources.MaxNameBytes || openlineage.IsSubquery(dataset) {
		return nil
	}
	at := x.symlinks.Resolve(x.Databases, openlineage.Scrub(dataset), nil)
	if at.Recorded {
		return x.TableAsset(&Node{Table: at}, nil)
	}
	if n := x.NodeAt(at); n != nil && n.Named() {
		return x.TableAsset(n, nil)
	}
	return nil
}

// TableAndField returns a nil field for a table, and two nils for any other asset.
func TableAndField(of asset.Asset) (*catalog.Table, *catalog.Field) {
	if field, ok := of.(*catalog.Field); ok {
		return field.Table, field
	}
	table, _ := of.(*catalog.Table)
	return table, nil
}

// AssetsOf lists, by URN, the assets of some kinds other than tables.
func (g *Graph) AssetsOf(kinds ...asset.Kind) []asset.Asset {
	defer g.read()()
	return g.x.assets(slices.DeleteFunc(slices.Collect(maps.Values(g.x.others)), func(n *Node) bool { return !slices.Contains(kinds, n.Kind) }))
}

// Counts says how many assets there are of each kind other than tables.
func (g *Graph) Counts() map[asset.Kind]int {
	defer g.read()()
	counts := map[asset.Kind]int{}
	for _, n := range g.x.others {
		counts[n.Kind]++
	}
	return counts
}

// Neighbours lists what is one link away from anything but a table.
func (g *Graph) Neighbours(of asset.Asset, direction Direction) []asset.Asset {
	defer g.read()()
	var nodes []*Node
	if n := g.x.nodeOf(of); n != nil {
		for _, l := range direction.Links(n) {
			nodes = append(nodes, direction.FarEnd(l))
		}
	}
	return g.x.assets(nodes)
}

// assets shows each of the nodes once, in a steady order.
func (x *Index) assets(nodes []*Node) []asset.Asset {
	slices.SortFunc(nodes, CompareNodes)
	assets := make([]asset.Asset, 0, len(nodes))
	for _, n := range slices.Compact(nodes) {
		assets = append(assets, x.AssetOf(n, nil))
	}
	return assets
}
