// Package search finds a tenant's assets by name, comment or annotation. It indexes recorded
// versions in memory, and never contacts a source.
package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources/limit"
	"github.com/schemagate/schemagate/sources/lru"
)

// The limits on a search's text.
const (
	maxTextBytes = 1024
	maxTerms     = 12
)

// Options are a Service's parts.
type Options struct {
	Catalog *catalog.Service
	Lineage *lineage.Service
	// MemoryBytes bounds the indexes and the versions that they hold; 256 MiB by default. One index
	// that is larger is kept beside them.
	MemoryBytes int64
}

// Service searches. It is safe for concurrent use, and as current as the View that it is given.
type Service struct {
	catalog *catalog.Service
	lineage *lineage.Service
	// indexes and building are by tenant. Those who ask together take turns, and so share one build.
	indexes  *lru.Cache[string, *index]
	building limit.PerKey[string]
}

// New returns a Service.
func New(options Options) *Service {
	return &Service{
		catalog: options.Catalog, lineage: options.Lineage,
		indexes:  lru.New[string](lru.Options[*index]{Capacity: cmp.Or(options.MemoryBytes, 256<<20), Weigh: (*index).weight}),
		building: limit.PerKey[string]{Places: 1},
	}
}

// Page is some of the assets that were found.
type Page struct {
	Nodes      []asset.Asset
	TotalCount int
	// Partial is set where no asset matches all of the words, and these match some.
	Partial bool
}

// Search returns the first assets after offset, best first. A blank text lists them as Assets does.
func (s *Service) Search(ctx context.Context, view *catalog.View, text string, filter Filter, first, offset int) (Page, error) {
	if strings.TrimSpace(text) == "" {
		return s.Assets(ctx, view, filter, first, offset)
	}
	if len(text) > maxTextBytes {
		return Page{}, fault.New(fault.LimitExceeded, "a search takes at most %d bytes", maxTextBytes)
	}
	q := query{terms: termsOf(text), phrase: newTerm(text)}
	if len(q.terms) > maxTerms {
		return Page{}, fault.New(fault.LimitExceeded, "a search takes at most %d words", maxTerms)
	}
	slices.SortStableFunc(q.terms, func(a, b term) int { return cmp.Compare(b.length, a.length) })
	x, err := s.indexFor(ctx, view, filter, first, offset)
	if err != nil || len(q.terms) == 0 {
		return Page{}, err
	}
	page := x.search(q, &filter, first, offset)
	if page.TotalCount > 0 || len(q.terms) == 1 {
		return page, nil
	}
	q.terms, q.some = slices.DeleteFunc(q.terms, isFiller), true
	if len(q.terms) > 0 {
		page = x.search(q, &filter, first, offset)
		page.Partial = page.TotalCount > 0
	}
	return page, nil
}

// Assets lists by connection each table and then its fields, and then its code; after those the mappings; and lastly
// the assets that only lineage knows of.
func (s *Service) Assets(ctx context.Context, view *catalog.View, filter Filter, first, offset int) (Page, error) {
	x, err := s.indexFor(ctx, view, filter, first, offset)
	if err != nil {
		return Page{}, err
	}
	return x.list(&filter, first, offset), nil
}

func (s *Service) indexFor(ctx context.Context, view *catalog.View, filter Filter, first, offset int) (*index, error) {
	if min(first, offset) < 0 || max(first, offset) > math.MaxInt32 {
		return nil, fault.New(fault.BadUserInput, "a page's size or position is out of range")
	}
	if filter.Connection != "" && view.Connection(filter.Connection) == nil {
		return nil, fault.New(fault.NotFound, "there is no connection %.120q", filter.Connection)
	}
	leave, err := s.building.Enter(ctx, view.Tenant.ID)
	if err != nil {
		return nil, err
	}
	defer leave()
	x, known := s.indexes.GetIfPresent(view.Tenant.ID)
	if known {
		view, err = s.catalog.ViewAfter(ctx, x.view, view)
		if err != nil {
			return nil, err
		}
	}
	graph, err := s.lineage.Graph(ctx, view)
	if err != nil {
		return nil, err
	}
	if !x.covers(view, graph) {
		// Each keystroke cancels the search before it, which must not throw a long build away.
		x, err = x.next(context.WithoutCancel(ctx), view, graph)
		if err != nil {
			return nil, err
		}
		s.indexes.Set(view.Tenant.ID, x)
	}
	return x, nil
}
