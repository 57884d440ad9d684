package search

import "slices"

// matches is how a query matches one part. Only the first term is matched against every name; the
// others are matched against what that one leaves, so more words cost little more.
type matches struct {
	// lead is the first term's rank in each doc or, where some will do, the best term's.
	lead   []rank
	terms  []termMatch
	phrase nameMatch
	some   bool
}

// nameMatch ranks a part's names for one term, each when it is first asked for.
type nameMatch struct {
	*segment
	term  term
	typos bool
	// ranks is by a name's id, and holds unranked for those that nobody has asked for.
	ranks []rank
}

const unranked = exact + 1

type termMatch struct {
	nameMatch
	// prose is each doc's rank by its comment and its note.
	prose []rank
}

func (p *part) matchQuery(q query) *matches {
	m := &matches{terms: make([]termMatch, len(q.terms))}
	for i, t := range q.terms {
		prose := make([]rank, len(p.nameOf))
		p.comments.raise(prose, t)
		p.objectNames.raiseByPrefix(prose, t)
		p.notes.text.raise(prose, t)
		m.terms[i] = termMatch{nameMatch{segment: p.segment, term: t, typos: true}, prose}
	}
	m.lead, m.phrase, m.some = m.terms[0].rankAll(), nameMatch{segment: p.segment, term: q.phrase}, q.some
	if q.some {
		m.lead = slices.Clone(m.lead)
		for i := 1; i < len(m.terms); i++ {
			for doc, found := range m.terms[i].rankAll() {
				m.lead[doc] = max(m.lead[doc], found)
			}
		}
	}
	return m
}

// rankAll returns each doc's own rank. Raising the prose by the names changes no maximum of the two.
func (t *termMatch) rankAll() []rank {
	names, own := t.names.match(t.term, true), t.prose
	for doc, id := range t.nameOf {
		own[doc] = max(own[doc], names[id])
	}
	t.ranks = names
	return own
}

func (n *nameMatch) rank(id uint32) rank {
	if n.ranks == nil {
		n.ranks = slices.Repeat([]rank{unranked}, len(n.names.entries))
	}
	if n.ranks[id] == unranked {
		n.names.matchFrom(id, n.ranks[id:id+1], &n.term, n.typos)
	}
	return n.ranks[id]
}

// held is the rank in what holds a doc: its connection, its namespace and, for a field, its table.
func (n *nameMatch) held(it *item, isField bool) rank {
	found := max(n.rank(it.scopes[0]), n.rank(it.scopes[1]))
	if found < prefix {
		found = noMatch
	}
	if isField {
		found = max(found, n.rank(n.nameOf[it.doc]))
	}
	return found
}

// inherited is the most that the first term can lend to one of an item's docs that lacks it.
func (m *matches) inherited(it *item) rank {
	if len(m.terms) == 1 || m.some {
		return noMatch
	}
	return m.terms[0].held(it, true)
}

// score is 0 for no match. Every term must match the doc or what holds it, and one the doc itself;
// the rank is the weakest of those.
func (m *matches) score(it *item, doc int) score {
	if len(m.terms) == 1 {
		return score(m.lead[doc]) << 24
	}
	if m.some {
		return m.scoreOfSome(it, doc)
	}
	name := m.phrase.nameOf[doc]
	worst, bestOwn, sum := exact, noMatch, score(0)
	for i := range m.terms {
		t := &m.terms[i]
		own := max(t.prose[doc], t.rank(name))
		found := max(own, t.held(it, doc != it.doc))
		if found == noMatch {
			return 0
		}
		worst, bestOwn, sum = min(worst, found), max(bestOwn, own), sum+score(found)
	}
	if bestOwn == noMatch {
		return 0
	}
	worst = min(worst, bestOwn)
	if phrase := m.phrase.rank(name); phrase > worst {
		worst, sum = phrase, score(phrase)*score(len(m.terms))
	}
	return score(worst)<<24 | sum<<8
}

// scoreOfSome counts the terms that match the doc or what holds it. The rank is the best of its own.
func (m *matches) scoreOfSome(it *item, doc int) score {
	var count, sum score
	for i := range m.terms {
		t := &m.terms[i]
		if found := max(t.prose[doc], t.held(it, doc != it.doc)); found != noMatch {
			count, sum = count+1, sum+score(found)
		}
	}
	return count<<28 | score(m.lead[doc])<<24 | sum<<8
}
