package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// folded is text as it is compared: in lower case, without accents or punctuation, so that
// Customer_ID, customerId and customerid are alike.
type folded struct {
	bytes []byte
	// starts tells for each byte whether a word begins there.
	starts []bool
}

// plainSpellings holds the letters that Unicode does not decompose.
var plainSpellings = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ħ': "h"}

// accents are the marks that writers may leave out: Latin, Greek and Cyrillic accents, Hebrew and
// Arabic vowel points, and variation selectors. Other scripts' marks are letters in their own right.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x300, Hi: 0x36f, Stride: 1}, {Lo: 0x5b0, Hi: 0x5bd, Stride: 1}, {Lo: 0x5c1, Hi: 0x5c2, Stride: 1},
	{Lo: 0x64b, Hi: 0x655, Stride: 1}, {Lo: 0xfe00, Hi: 0xfe0f, Stride: 1},
}}

// unspaced scripts do not mark their words, so one may begin at any letter.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

type class uint8

const (
	punctuation class = iota
	lower
	upper
	digit
	wordless
)

// Nearly all text is ASCII, for which these tables spare asking Unicode's.
var asciiClasses, asciiSeparators = asciiTable(unicodeClass), asciiTable(unicodeSeparates)

func asciiTable[T any](of func(rune) T) (table [utf8.RuneSelf]T) {
	for c := range table {
		table[c] = of(rune(c))
	}
	return table
}

func classOf(c rune) class {
	if c < utf8.RuneSelf {
		return asciiClasses[c]
	}
	return unicodeClass(c)
}

func unicodeClass(c rune) class {
	switch {
	case unicode.IsLower(c):
		return lower
	case unicode.IsUpper(c):
		return upper
	case unicode.IsDigit(c):
		return digit
	case c < utf8.RuneSelf:
		return punctuation
	case unicode.In(c, unspaced...) || unicode.Is(unicode.So, c):
		return wordless
	case unicode.In(c, unicode.L, unicode.M, unicode.N):
		return lower
	}
	return punctuation
}

// add appends text, and returns where in bytes its last dotted part begins.
func (f *folded) add(text string) (tail int) {
	tail = len(f.bytes)
	if !isASCII(text) {
		text = norm.NFKD.String(text)
	}
	previous := punctuation
	for i, c := range text {
		if c >= utf8.RuneSelf && unicode.Is(accents, c) {
			continue
		}
		current := classOf(c)
		starts := current != previous && (previous != upper || current != lower) || current == wordless
		if current == upper && previous == upper {
			next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(c):])
			starts = unicode.IsLower(next) // the S of HTTPServer
		}
		previous = current
		switch {
		case c == '.':
			tail = len(f.bytes)
		case current == punctuation:
		case c < utf8.RuneSelf:
			const lowerCase = 'a' - 'A' // Digits have this bit already.
			f.bytes = append(f.bytes, byte(c)|lowerCase)
			f.starts = append(f.starts, starts)
		default:
			f.addLetter(c, starts)
		}
	}
	return tail
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func (f *folded) addLetter(c rune, starts bool) {
	// By way of upper case, ς becomes σ and ı becomes i.
	if c = unicode.ToLower(unicode.ToUpper(c)); c >= utf8.RuneSelf && plainSpellings[c] != "" {
		f.bytes = append(f.bytes, plainSpellings[c]...)
	} else {
		f.bytes = utf8.AppendRune(f.bytes, c)
	}
	for f.starts = append(f.starts, starts); len(f.starts) < len(f.bytes); {
		f.starts = append(f.starts, false)
	}
}

// separatesTerms tells where a query or a comment divides. An identifier such as order_id stays whole.
func separatesTerms(c rune) bool {
	if c < utf8.RuneSelf {
		return asciiSeparators[c]
	}
	return unicodeSeparates(c)
}

func unicodeSeparates(c rune) bool {
	return c != '_' && c != '-' && c != '\'' && (unicode.IsSpace(c) || unicode.IsPunct(c))
}

// term is one folded word of a query.
type term struct {
	key    string
	length int
	// signature is within that of any key that contains the term. opening is in those where it starts
	// a word, and whole in those where it also ends one.
	signature
	opening, whole pairs
	// repeated holds the letters that it has twice, which one slip cannot take away.
	repeated     uint64
	otherNumbers []term
}

func newTerm(text string) term {
	t := foldTerm(text)
	for _, form := range otherNumbers(t.key) {
		t.otherNumbers = append(t.otherNumbers, foldTerm(form))
	}
	return t
}

func foldTerm(text string) term {
	var f folded
	f.add(text)
	t := term{key: string(f.bytes), length: utf8.RuneCount(f.bytes), signature: signatureOf(f.bytes, nil)}
	var seen uint64
	for _, c := range t.key {
		t.repeated |= seen & letterBit(c)
		seen |= letterBit(c)
	}
	first, _ := utf8.DecodeRune(f.bytes)
	last, _ := utf8.DecodeLastRune(f.bytes)
	t.opening.add(edge, first)
	t.whole = t.pairs
	t.whole.add(edge, first)
	t.whole.add(last, edge)
	return t
}

func termsOf(text string) (terms []term) {
	for word := range strings.FieldsFuncSeq(text, separatesTerms) {
		if t := newTerm(word); t.key != "" {
			terms = append(terms, t)
		}
	}
	return terms
}
