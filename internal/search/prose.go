package search

import (
	"slices"
	"strings"
)

// prose is an inverted index of comments or notes.
type prose struct {
	words dictionary
	// docs lists, by a word's id, those that hold it.
	docs [][]uint32
}

type proseBuilder struct {
	words numbering
	docs  [][]uint32
}

func (b *proseBuilder) add(doc int, text string) {
	for word := range strings.FieldsFuncSeq(text, separatesTerms) {
		id := b.words.id(word)
		if int(id) == len(b.docs) {
			b.docs = append(b.docs, nil)
		}
		if docs := b.docs[id]; len(docs) == 0 || docs[len(docs)-1] != uint32(doc) {
			b.docs[id] = append(docs, uint32(doc))
		}
	}
}

func (b *proseBuilder) build() prose {
	// One array for all lists sheds the room that each had to grow.
	all := slices.Concat(b.docs...)
	for id, docs := range b.docs {
		b.docs[id], all = all[:len(docs)], all[len(docs):]
	}
	return prose{newDictionary(&b.words), b.docs}
}

func (p *prose) footprint() int {
	size := p.words.footprint()
	for _, docs := range p.docs {
		size += 24 + 4*len(docs)
	}
	return size
}

// raise lifts the ranks of the docs that hold the term.
func (p *prose) raise(ranks []rank, t term) {
	for id, found := range p.words.match(t, t.length >= minProseTypoLength) {
		if found = inProse(found, &t); found != noMatch {
			p.lift(ranks, id, found)
		}
	}
}

// inProse is what a match counts for where it is in a word of a sentence, and not in a name.
func inProse(found rank, t *term) rank {
	switch {
	case found >= wordPrefix:
		return proseWord
	case found == otherNumber:
		return proseOtherNumber
	case found == substring && t.length >= minProseSubstringLength:
		return proseSubstring
	case found == typo:
		return proseTypo
	}
	return noMatch
}

// raiseByPrefix is raise for names that count only from their start.
func (p *prose) raiseByPrefix(ranks []rank, t term) {
	for id, found := range p.words.match(t, false) {
		if found == exact || found == prefix && t.length >= minObjectPrefixLength {
			p.lift(ranks, id, proseWord)
		}
	}
}

func (p *prose) lift(ranks []rank, word int, to rank) {
	for _, doc := range p.docs[word] {
		ranks[doc] = max(ranks[doc], to)
	}
}
