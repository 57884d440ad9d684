package resolvers

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/search"
	"github.com/schemagate/schemagate/internal/usecase"
)

const maxLineageDepth = 1000

func (r *root) notes(ctx context.Context) (usecase.Notes, error) {
	return as(ctx, r, asReader, func(reader usecase.Reader) (usecase.Notes, error) { return reader.Notes(ctx) })
}

// assetResolver resolves the fields of the Asset interface for one of its types.
type assetResolver[T asset.Asset] struct{ *root }

func (r assetResolver[T]) Annotation(ctx context.Context, of T) (*catalog.Annotation, error) {
	notes, err := r.notes(ctx)
	if err != nil {
		return nil, err
	}
	return notes.Annotation(of), nil
}

func (r assetResolver[T]) Owner(ctx context.Context, of T) (*string, error) {
	notes, err := r.notes(ctx)
	if err != nil || notes.Owner(of) == "" {
		return nil, err
	}
	return new(notes.Owner(of)), nil
}

func (r assetResolver[T]) Tags(ctx context.Context, of T) ([]string, error) {
	notes, err := r.notes(ctx)
	if err != nil {
		return nil, err
	}
	return notes.Tags(of), nil
}

func (r assetResolver[T]) Labels(ctx context.Context, of T) ([]*label.Label, error) {
	notes, err := r.notes(ctx)
	if err != nil {
		return nil, err
	}
	return pointersTo(notes.Labels(of)), nil
}

func (r assetResolver[T]) Documentation(ctx context.Context, of T) (*string, error) {
	notes, err := r.notes(ctx)
	if err != nil {
		return nil, err
	}
	if text := notes.Documentation(of); text != "" {
		return &text, nil
	}
	return nil, nil
}

func (r assetResolver[T]) Lineage(ctx context.Context, of T, direction lineage.Direction, depth int) (*walk.Lineage, error) {
	if err := checkCount("depth", depth, maxLineageDepth); err != nil {
		return nil, err
	}
	return inGraph(ctx, r.root, func(g *lineage.Graph) (*walk.Lineage, error) { return walk.From(g, of, direction, depth), nil })
}

func (r queryResolver) Asset(ctx context.Context, urn string) (asset.Asset, error) {
	return once(ctx, "asset", urn, func() (asset.Asset, error) {
		return as(ctx, r.root, asReader, func(reader usecase.Reader) (asset.Asset, error) { return reader.Resolve(ctx, asset.URN(urn)) })
	})
}

func (r mutationResolver) Annotate(ctx context.Context, urn string, edit catalog.AnnotationEdit, expectedRevision *int) (asset.Asset, error) {
	edit.ExpectedRevision = expectedRevision
	return as(ctx, r.root, asEditor, func(editor usecase.Editor) (asset.Asset, error) { return editor.Annotate(ctx, asset.URN(urn), edit) })
}

func (r queryResolver) AnnotationHistory(ctx context.Context, urn string, first int) ([]*catalog.Annotation, error) {
	return as(ctx, r.root, asReader, func(reader usecase.Reader) ([]*catalog.Annotation, error) {
		return firstOf(first, func() ([]*catalog.Annotation, error) { return reader.AnnotationHistory(ctx, asset.URN(urn), first) })
	})
}

func (r queryResolver) Assets(ctx context.Context, filter *graph.AssetFilter, first int, after *string) (*graph.AssetPage, error) {
	return r.Search(ctx, "", filter, first, after)
}

func (r queryResolver) Search(ctx context.Context, text string, filter *graph.AssetFilter, first int, after *string) (*graph.AssetPage, error) {
	offset, err := decodeNumber(after)
	if err := cmp.Or(err, checkCount("first", first, maxPage)); err != nil {
		return nil, err
	}
	given := valueOr(filter, graph.AssetFilter{})
	return as(ctx, r.root, asReader, func(reader usecase.Reader) (*graph.AssetPage, error) {
		found, err := reader.Search(ctx, text, search.Filter{
			Kinds: given.Kinds, Connection: valueOr(given.Connection, ""), Owner: valueOr(given.Owner, ""), Tags: given.Tags, Skeleton: given.Skeleton,
		}, first, offset)
		end := offset + len(found.Nodes)
		info := pageInfo(end < found.TotalCount, len(found.Nodes), func() string { return strconv.Itoa(end) })
		return &graph.AssetPage{Nodes: found.Nodes, TotalCount: found.TotalCount, Partial: found.Partial, PageInfo: info}, err
	})
}

func (r *root) labelsInUse(ctx context.Context) (search.Labels, error) {
	return as(ctx, r, asReader, func(reader usecase.Reader) (search.Labels, error) { return reader.LabelsInUse(ctx) })
}

func (r tenantResolver) Owners(ctx context.Context, _ *catalog.Tenant) ([]string, error) {
	labels, err := r.labelsInUse(ctx)
	return labels.Owners, err
}

func (r tenantResolver) Tags(ctx context.Context, _ *catalog.Tenant) ([]string, error) {
	labels, err := r.labelsInUse(ctx)
	return labels.Tags, err
}

// assetPage pages through assets by name.
func assetPage[T asset.Asset](all []T, first int, after *string) (*graph.AssetPage, error) {
	key := func(a asset.Asset) string { return a.Title() + "\x00" + string(a.URN()) }
	sorted := make([]asset.Asset, len(all))
	for i, a := range all {
		sorted[i] = a
	}
	slices.SortFunc(sorted, func(a, b asset.Asset) int {
		if order := cmp.Compare(a.Title(), b.Title()); order != 0 {
			return order
		}
		return cmp.Compare(a.URN(), b.URN())
	})
	nodes, info, err := pageOf(sorted, key, first, maxPage, after)
	return &graph.AssetPage{Nodes: nodes, TotalCount: len(all), PageInfo: info}, err
}
