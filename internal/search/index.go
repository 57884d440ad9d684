package search

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// index is all that is searched of one tenant at one moment. It never changes; the next one shares
// the segments and notes that still hold.
type index struct {
	view                 *catalog.View
	assetsVersion        uint64
	documentationVersion uint64
	// parts has one for each connection that is recorded, by name, and lastly one for the
	// mappings and one for the assets of lineage.
	parts []part
}

type part struct {
	*segment
	notes *notes
	// snapshot is nil but for a connection's. Its Connection is current, unlike that of the items.
	snapshot *catalog.Snapshot
}

// covers reports whether the index, which may be nil, is that of a view and a graph.
func (x *index) covers(view *catalog.View, graph *lineage.Graph) bool {
	return x != nil && x.assetsVersion == graph.AssetsVersion() && x.documentationVersion == graph.DocumentationVersion() &&
		x.view.Tenant.Revision == view.Tenant.Revision && x.view.Tenant.NotesRevision == view.Tenant.NotesRevision
}

func (x *index) weight() int64 {
	const bytesPerNote = 56
	bytes := 2 << 10 // Even an empty one takes this much.
	for _, p := range x.parts {
		bytes += p.footprint + p.notes.text.footprint() + bytesPerNote*cap(p.notes.entries)
	}
	return int64(bytes)
}

// next indexes what differs from x, which may be nil.
func (x *index) next(ctx context.Context, view *catalog.View, graph *lineage.Graph) (*index, error) {
	next := &index{view: view, assetsVersion: graph.AssetsVersion(), documentationVersion: graph.DocumentationVersion()}
	known := map[string]part{}
	var mappings, others part
	if x != nil {
		last := len(x.parts) - 1
		for _, p := range x.parts[:last-1] {
			known[p.snapshot.Connection.ID] = p
		}
		if x.view.Shape == view.Shape {
			mappings = x.parts[last-1]
			if x.assetsVersion == next.assetsVersion {
				others = x.parts[last]
			}
		}
	}
	var err error
	if next.parts, err = connectionParts(ctx, view, graph, known); err != nil {
		return nil, err
	}
	survey := newSurvey(view, graph)
	for i, p := range next.parts {
		next.parts[i].notes = survey.notesOn(p)
	}
	if mappings.segment == nil {
		mappings.segment = newSegment(asAssets(view.Mappings))
	}
	if others.segment == nil {
		others.segment = newSegment(graph.Assets())
	}
	for _, p := range []part{mappings, others} {
		p.notes = survey.notesOn(p)
		next.parts = append(next.parts, p)
	}
	return next, nil
}

// connectionParts builds, on all cores, those that are not known by their connection's id.
func connectionParts(ctx context.Context, view *catalog.View, graph *lineage.Graph, known map[string]part) ([]part, error) {
	recorded := slices.DeleteFunc(slices.Clone(view.Connections), func(c *catalog.Connection) bool { return !c.Recorded() })
	parts := make([]part, len(recorded))
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for i, connection := range recorded {
		builds.Go(func() (err error) {
			parts[i], err = known[connection.ID].of(ctx, graph, connection)
			return err
		})
	}
	return parts, builds.Wait()
}

// of is the connection's part, for which p, if it indexes the same tables, is reused.
func (p part) of(ctx context.Context, graph *lineage.Graph, connection *catalog.Connection) (part, error) {
	if p.snapshot != nil && p.snapshot.Connection.SameLatest(connection) {
		p.snapshot = &catalog.Snapshot{Snapshot: p.snapshot.At(connection.Head.CheckedAt), Connection: connection, Origin: catalog.FromStore}
		return p, nil
	}
	snapshot, err := graph.Latest(ctx, connection)
	if err != nil {
		return part{}, err
	}
	p = part{segment: newSegment(assetsOf(snapshot)), snapshot: snapshot}
	p.footprint += snapshot.Footprint()
	return p, nil
}

func asAssets[T asset.Asset](values []T) []asset.Asset {
	assets := make([]asset.Asset, len(values))
	for i, value := range values {
		assets[i] = value
	}
	return assets
}

// assetAt makes the asset of one doc.
func (p *part) assetAt(doc int) asset.Asset {
	at, _ := slices.BinarySearchFunc(p.items, doc, func(it item, doc int) int { return cmp.Compare(it.end-1, doc) })
	it := p.items[at]
	if code, ok := it.asset.(interface{ Ref() sources.Ref }); ok && p.snapshot != nil {
		return p.snapshot.AssetAt(code.Ref())
	}
	table, ok := it.asset.(*catalog.Table)
	if !ok {
		return it.asset
	}
	if p.snapshot != nil {
		table = p.snapshot.Asset(table.Table)
	}
	if doc == it.doc {
		return table
	}
	return table.FieldAsset(&table.Fields[doc-it.doc-1])
}
