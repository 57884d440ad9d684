package search

import (
	"cmp"
	"slices"
	"sync"

	"github.com/schemagate/schemagate/internal/asset"
)

// query is a search's text, folded.
type query struct {
	terms []term
	// phrase is the terms as one, by which "order total" is exactly order_total.
	phrase term
}

// score orders hits, higher first. From its top byte down it holds the rank, the kind's standing,
// the sum of the terms' ranks, and how short the name is.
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

// matches is how a query's terms match one part.
type matches struct {
	terms []termMatch
	// phrase is by doc, and nil for a single term.
	phrase []rank
	// best is each doc's highest rank for any term.
	best []rank
}

type termMatch struct {
	docs, names []rank
	// scope is the rank in the current item's connection and namespace, and table that or in its name.
	scope, table rank
}

func (p *part) matchQuery(q query) *matches {
	m := &matches{terms: make([]termMatch, len(q.terms))}
	if len(q.terms) == 1 {
		m.terms[0] = p.matchTerm(q.terms[0])
		m.best = m.terms[0].docs
		return m
	}
	var scans sync.WaitGroup
	for i, t := range q.terms {
		scans.Go(func() { m.terms[i] = p.matchTerm(t) })
	}
	m.phrase, _ = p.match(q.phrase, false)
	scans.Wait()
	m.best = make([]rank, len(p.nameOf))
	for _, t := range m.terms {
		for doc, found := range t.docs {
			m.best[doc] = max(m.best[doc], found)
		}
	}
	return m
}

func (p *part) matchTerm(t term) termMatch {
	docs, names := p.match(t, true)
	p.comments.raise(docs, t)
	p.notes.text.raise(docs, t)
	return termMatch{docs: docs, names: names}
}

// enter makes an item the current one.
func (m *matches) enter(p *part, it *item) {
	for i := range m.terms {
		t := &m.terms[i]
		if t.scope = max(t.names[it.scopes[0]], t.names[it.scopes[1]]); t.scope < prefix {
			t.scope = noMatch
		}
		t.table = max(t.scope, t.names[p.nameOf[it.doc]])
	}
}

// score is 0 for no match. Every term must match the doc or what holds it, and one the doc itself;
// the rank is the weakest of those.
func (m *matches) score(doc int, isField bool) score {
	worst, sum := m.best[doc], score(0)
	if m.phrase == nil {
		return score(worst) << 24
	}
	for i := range m.terms {
		t := &m.terms[i]
		found := max(t.docs[doc], t.scope)
		if isField {
			found = max(found, t.table)
		}
		if found == noMatch {
			return 0
		}
		worst, sum = min(worst, found), sum+score(found)
	}
	if phrase := m.phrase[doc]; phrase > worst {
		worst, sum = phrase, score(phrase)*score(len(m.terms))
	}
	return score(worst)<<24 | sum<<8
}

func (x *index) search(q query, filter *Filter, first, offset int) Page {
	best := podium{size: offset + first}
	for i := range x.parts {
		if p := &x.parts[i]; !filter.skips(p) {
			p.search(q, filter, uint32(i), &best)
		}
	}
	best.settle()
	page := Page{TotalCount: best.total}
	for _, h := range best.hits[min(offset, len(best.hits)):] {
		page.Nodes = append(page.Nodes, x.parts[h.part].assetAt(int(h.doc)))
	}
	return page
}

func (p *part) search(q query, filter *Filter, number uint32, best *podium) {
	m, allowed := p.matchQuery(q), filter.allowed(p)
	for i := range p.items {
		it := &p.items[i]
		from, to := filter.docsOf(it)
		m.enter(p, it)
		for doc := from; doc < to; doc++ {
			if m.best[doc] == noMatch || allowed != nil && !allowed[doc] {
				continue
			}
			s := m.score(doc, doc != it.doc)
			if s == 0 {
				continue
			}
			best.total++
			if s |= standingOf(it, doc); s|shortest > best.floor {
				best.add(hit{s | (shortest - min(shortest, score(p.names.keyLength(p.nameOf[doc])))), number, uint32(doc)})
			}
		}
	}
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
