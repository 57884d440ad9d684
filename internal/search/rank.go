package search

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/internal/asset"
)

// query is a search's text, folded.
type query struct {
	// terms has the longest first, as the likeliest to be rare.
	terms []term
	// phrase is the terms as one, by which "order total" is exactly order_total.
	phrase term
	// some is set where an asset need not match every term.
	some bool
}

// score orders hits, higher first. From the top down it holds how many terms match (where some will do)
// and the rank in half a byte each, then the kind's standing, the sum of the terms' ranks, and how short the name is.
type score uint32

const (
	fieldStanding score = iota << 16
	otherStanding
	tableStanding

	shortest score = 0xff
)

type hit struct {
	score     score
	part, doc uint32
}

// podium keeps the best hits, and counts all. Of equals, the first that is offered wins.
type podium struct {
	size, total int
	hits        []hit
	// floor is the score to beat.
	floor score
}

func (p *podium) add(h hit) {
	if h.score <= p.floor {
		return
	}
	if p.hits = append(p.hits, h); len(p.hits) > 2*p.size+64 {
		p.settle()
	}
}

func (p *podium) settle() {
	slices.SortFunc(p.hits, func(a, b hit) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.doc, b.doc))
	})
	if len(p.hits) > p.size {
		p.hits, p.floor = p.hits[:p.size], p.hits[p.size].score
	}
}

func (x *index) search(q query, filter *Filter, first, offset int) Page {
	best := podium{size: offset + first}
	byPart := make([]podium, len(x.parts))
	var searches errgroup.Group
	searches.SetLimit(runtime.GOMAXPROCS(0))
	for i := range x.parts {
		if p := &x.parts[i]; !filter.skips(p) {
			searches.Go(func() error {
				byPart[i] = p.search(q, filter, uint32(i), best.size)
				return nil
			})
		}
	}
	_ = searches.Wait()
	for _, found := range byPart {
		best.total, best.hits = best.total+found.total, append(best.hits, found.hits...)
	}
	best.settle()
	page := Page{TotalCount: best.total}
	for _, h := range best.hits[min(offset, len(best.hits)):] {
		page.Nodes = append(page.Nodes, x.parts[h.part].assetAt(int(h.doc)))
	}
	return page
}

func (p *part) search(q query, filter *Filter, number uint32, size int) podium {
	best := podium{size: size}
	m, allowed := p.matchQuery(q), filter.allowed(p)
	for i := range p.items {
		it := &p.items[i]
		from, to := filter.docsOf(it)
		inherited := m.inherited(it)
		for doc := from; doc < to; doc++ {
			if max(m.lead[doc], inherited) == noMatch || allowed != nil && !allowed[doc] {
				continue
			}
			s := m.score(it, doc)
			if s == 0 {
				continue
			}
			best.total++
			if s |= standingOf(it, doc); s|shortest > best.floor {
				best.add(hit{s | (shortest - min(shortest, score(p.names.keyLength(p.nameOf[doc])))), number, uint32(doc)})
			}
		}
	}
	return best
}

func standingOf(it *item, doc int) score {
	switch {
	case doc != it.doc:
		return fieldStanding
	case it.asset.AssetKind() == asset.Table:
		return tableStanding
	}
	return otherStanding
}

func (x *index) list(filter *Filter, first, offset int) (page Page) {
	for i := range x.parts {
		p := &x.parts[i]
		if filter.skips(p) {
			continue
		}
		allowed := filter.allowed(p)
		for j := range p.items {
			from, to := filter.docsOf(&p.items[j])
			for doc := from; doc < to; doc++ {
				if allowed != nil && !allowed[doc] {
					continue
				}
				if page.TotalCount++; page.TotalCount > offset && len(page.Nodes) < first {
					page.Nodes = append(page.Nodes, p.assetAt(doc))
				}
			}
		}
	}
	return page
}
