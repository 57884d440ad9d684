package search

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// rank is how well a term matches. Higher is better.
type rank uint8

const (
	noMatch rank = iota
	proseTypo
	proseSubstring
	proseOtherNumber
	proseWord
	typo
	substring
	// otherNumber is a word's plural for its singular, or the reverse.
	otherNumber
	wordPrefix
	wholeWord
	prefix
	exact
)

const (
	// A shorter term is one slip away from too much.
	minTypoLength      = 4
	minProseTypoLength = 5
	// A shorter term is inside nearly every sentence.
	minProseSubstringLength = 3
)

// dictionary holds each distinct name once, folded and end to end. Names repeat so much, and
// signatures rule so many out, that scanning it is quick enough for millions of fields.
type dictionary struct {
	keys string
	// starts has one more than keys, so that each key ends where a word starts.
	starts  []bool
	entries []entry
}

type entry struct {
	signature
	// end is where the key ends in keys, and tail where its last dotted part begins.
	tail, end uint32
}

// newDictionary keeps the names' ids.
func newDictionary(names *numbering) dictionary {
	texts := string(names.texts)
	f := folded{bytes: make([]byte, 0, len(texts)), starts: make([]bool, 0, len(texts)+1)}
	entries := make([]entry, len(names.ends))
	var from uint32
	for id, end := range names.ends {
		start := len(f.bytes)
		tail := f.add(texts[from:end])
		entries[id] = entry{signatureOf(f.bytes[start:], f.starts[start:]), uint32(tail), uint32(len(f.bytes))}
		from = end
	}
	return dictionary{string(f.bytes), append(f.starts, true), entries}
}

func (d *dictionary) footprint() int { return 2*len(d.keys) + 32*len(d.entries) }

func (d *dictionary) start(id uint32) uint32 {
	if id == 0 {
		return 0
	}
	return d.entries[id-1].end
}

func (d *dictionary) keyLength(id uint32) uint32 { return d.entries[id].end - d.start(id) }

// match ranks every name, by its id.
func (d *dictionary) match(t term, typos bool) []rank {
	ranks := make([]rank, len(d.entries))
	d.matchFrom(0, ranks, &t, typos)
	return ranks
}

// matchFrom fills ranks for as many names, from the given id on.
func (d *dictionary) matchFrom(first uint32, ranks []rank, t *term, typos bool) {
	typos = typos && t.length >= minTypoLength
	start, entries := d.start(first), d.entries[first:][:len(ranks)]
	for i := range entries {
		e := &entries[i]
		ranks[i] = noMatch
		switch {
		case t.letters&^e.letters|t.pairs[0]&^e.pairs[0]|t.pairs[1]&^e.pairs[1] != 0:
		case t.opening.missingFrom(&e.pairs) == 0:
			ranks[i] = rankKey(d.keys[start:e.end], d.keys[e.tail:e.end], d.starts[start:], t.key)
		case len(t.key) == 1 || strings.Contains(d.keys[start:e.end], t.key):
			ranks[i] = substring
		}
		// One slip spoils at most two pairs and one letter.
		if typos && t.repeated&^e.letters == 0 && t.whole.missingFrom(&e.pairs) <= 2 && bits.OnesCount64(t.letters&^e.letters) <= 1 &&
			ranks[i] == noMatch && hasTypo(d.keys[start:e.end], d.starts[start:], t.key) {
			ranks[i] = typo
		}
		start = e.end
	}
	for i := range t.otherNumbers {
		d.raiseToOtherNumber(first, ranks, &t.otherNumbers[i])
	}
}

func (d *dictionary) raiseToOtherNumber(first uint32, ranks []rank, form *term) {
	entries := d.entries[first:][:len(ranks)]
	for i := range entries {
		e := &entries[i]
		if form.letters&^e.letters|form.whole[0]&^e.pairs[0]|form.whole[1]&^e.pairs[1] != 0 || ranks[i] >= otherNumber {
			continue
		}
		if start := d.start(first + uint32(i)); hasWords(d.keys[start:e.end], d.starts[start:], form.key) {
			ranks[i] = otherNumber
		}
	}
}

// hasWords reports whether a run of the key's words is the term.
func hasWords(key string, starts []bool, term string) bool {
	for at := 0; at+len(term) <= len(key); at++ {
		if starts[at] && starts[at+len(term)] && key[at:at+len(term)] == term {
			return true
		}
	}
	return false
}

func rankKey(key, tail string, starts []bool, term string) (best rank) {
	switch {
	case key == term || tail == term:
		return exact
	case len(key) < len(term):
		return noMatch
	case key[0] == term[0] && strings.HasPrefix(key, term), strings.HasPrefix(tail, term):
		return prefix
	}
	for at := 1; at+len(term) <= len(key); at++ {
		switch {
		case key[at] != term[0] || key[at:at+len(term)] != term:
		case !starts[at]:
			best = max(best, substring)
		case !starts[at+len(term)]:
			best = wordPrefix
		default:
			return wholeWord
		}
	}
	return best
}

// hasTypo reports whether a run of the key's words is one slip from the term: a letter wrong,
// missing or added, or two swapped. The key does not contain the term.
func hasTypo(key string, starts []bool, term string) bool {
	for at := 0; at+len(term)-utf8.UTFMax <= len(key) && at < len(key); at++ {
		if !starts[at] || plainlyDiffer(key[at:], term) {
			continue
		}
		same := 0
		for same < len(term)-1 && at+same < len(key) && key[at+same] == term[same] {
			same++
		}
		for !utf8.RuneStart(term[same]) {
			same--
		}
		if slipsThenEnds(key[at+same:], starts[at+same:], term[same:]) {
			return true
		}
	}
	return false
}

// plainlyDiffer reports whether the two begin with ASCII pairs that share no letter, which takes two slips.
func plainlyDiffer(key, term string) bool {
	return len(key) >= 2 && key[0]|key[1]|term[0]|term[1] < utf8.RuneSelf &&
		key[0] != term[0] && key[1] != term[1] && key[0] != term[1] && key[1] != term[0]
}

// slipsThenEnds takes a key and a term that differ in their first letter.
func slipsThenEnds(key string, starts []bool, term string) bool {
	endsWith := func(from int, rest string) bool {
		return from+len(rest) <= len(key) && starts[from+len(rest)] && key[from:from+len(rest)] == rest
	}
	_, inKey := utf8.DecodeRuneInString(key)
	_, inTerm := utf8.DecodeRuneInString(term)
	return endsWith(inKey, term[inTerm:]) || endsWith(inKey, term) || endsWith(0, term[inTerm:]) ||
		len(term) >= inKey+inTerm && endsWith(inKey+inTerm, term[inKey+inTerm:]) &&
			key[:inKey] == term[inTerm:inTerm+inKey] && key[inKey:inKey+inTerm] == term[:inTerm]
}
