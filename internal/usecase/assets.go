package usecase

import (
	"context"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/search"
)

// Resolve finds the asset with a URN: in lineage, then in the recorded versions, and last in its source.
func (r Reader) Resolve(ctx context.Context, urn asset.URN) (found asset.Asset, err error) {
	view, err := r.View(ctx)
	if err != nil {
		return nil, err
	}
	if !r.bill.Compute(func() { found, err = r.resolveRecorded(ctx, view, urn) }) {
		return nil, r.bill.Err()
	}
	if fault.Is(err, fault.NotFound) {
		return r.services.Catalog.ResolveLive(ctx, view, urn)
	}
	return found, err
}

func (r Reader) resolveRecorded(ctx context.Context, view *catalog.View, urn asset.URN) (asset.Asset, error) {
	graph, err := r.Graph(ctx)
	if err != nil {
		return nil, err
	}
	if found := graph.Resolve(urn); found != nil {
		return found, nil
	}
	return r.services.Catalog.Resolve(ctx, view, urn)
}

// Search returns one page of the assets that match. Every asset matches an empty text.
func (r Reader) Search(ctx context.Context, text string, filter search.Filter, first, offset int) (none search.Page, err error) {
	view, err := r.View(ctx)
	if err != nil {
		return none, err
	}
	return r.services.Search.Search(ctx, view, text, filter, first, offset)
}

// Notes finds what people and producers wrote about an asset, also while it was a skeleton.
type Notes struct {
	view    *catalog.View
	lineage catalog.Lineage
}

// Annotation is nil where there is none.
func (n Notes) Annotation(of asset.Asset) *catalog.Annotation {
	return n.view.Annotation(of, n.lineage)
}

// Owner is empty where there is none.
func (n Notes) Owner(of asset.Asset) string { return n.view.Owner(of, n.lineage) }

// Tags are the annotation's, the patterns' and the reported ones.
func (n Notes) Tags(of asset.Asset) []string { return n.view.Tags(of, n.lineage) }

// Labels are the owner, if there is one, and then the tags, each with its origin.
func (n Notes) Labels(of asset.Asset) []label.Label {
	tags := n.view.TagLabels(of, n.lineage)
	if owner := n.view.OwnerLabel(of, n.lineage); owner.Value != "" {
		return append([]label.Label{owner}, tags...)
	}
	return tags
}

// Documentation is what a producer says of the asset, or empty.
func (n Notes) Documentation(of asset.Asset) string { return n.lineage.Documentation(of).Text }

// Notes are as of the answer's view and graph.
func (r Reader) Notes(ctx context.Context) (Notes, error) {
	view, err := r.View(ctx)
	if err != nil {
		return Notes{}, err
	}
	graph, err := r.Graph(ctx)
	if err != nil {
		return Notes{}, err
	}
	return Notes{view, graph}, nil
}

// AnnotationHistory is an asset's annotation, if it has one, and then up to limit earlier versions, newest first.
func (r Reader) AnnotationHistory(ctx context.Context, urn asset.URN, limit int) ([]*catalog.Annotation, error) {
	of, err := r.Resolve(ctx, urn)
	if err != nil {
		return nil, err
	}
	graph, err := r.Graph(ctx)
	if err != nil {
		return nil, err
	}
	return r.services.Catalog.AnnotationHistory(ctx, r.tenant, of, graph.FormerURNs(of), limit)
}

// Annotate edits an asset's annotation, and returns the asset.
func (e Editor) Annotate(ctx context.Context, urn asset.URN, edit catalog.AnnotationEdit) (asset.Asset, error) {
	target, err := e.Resolve(ctx, urn)
	if err != nil {
		return nil, err
	}
	graph, err := e.Graph(ctx)
	if err != nil {
		return nil, err
	}
	return target, e.services.Catalog.Annotate(ctx, e.tenant, target, graph.FormerURNs(target), edit)
}
