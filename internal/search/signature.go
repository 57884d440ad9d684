package search

import "math/bits"

// signature sums a key up in a few bits, by which most keys are ruled out without being read.
type signature struct {
	// letters has a bit for each letter, which those outside ASCII share.
	letters uint64
	// pairs has a hashed bit for each two neighbouring letters, and for each letter at a word's edge.
	pairs pairs
}

type pairs [2]uint64

// edge stands for the start or the end of a word.
const edge rune = 0

// add ignores the order, so that swapping two letters spoils only the pairs on either side.
func (p *pairs) add(a, b rune) {
	bit := (uint32(min(a, b))*0x9e3779b1 ^ uint32(max(a, b))) * 0x85ebca6b >> 25
	p[bit/64] |= 1 << (bit % 64)
}

// missingFrom counts the bits that other lacks.
func (p *pairs) missingFrom(other *pairs) int {
	return bits.OnesCount64(p[0]&^other[0]) + bits.OnesCount64(p[1]&^other[1])
}

// signatureOf takes nil starts to leave the edges out.
func signatureOf(key []byte, starts []bool) (s signature) {
	previous := edge
	for i, c := range string(key) {
		s.letters |= letterBit(c)
		if i > 0 {
			s.pairs.add(previous, c)
		}
		if starts != nil && starts[i] {
			s.pairs.add(previous, edge)
			s.pairs.add(edge, c)
		}
		previous = c
	}
	if starts != nil {
		s.pairs.add(previous, edge)
	}
	return s
}

func letterBit(c rune) uint64 {
	switch {
	case 'a' <= c && c <= 'z':
		return 1 << (c - 'a')
	case '0' <= c && c <= '9':
		return 1 << (26 + c - '0')
	}
	return 1 << (36 + c%28)
}
