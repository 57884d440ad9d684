package lex

import (
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// Value is what a String holds. It is data: never store or log it.
func (t Token) Value(dialect *sources.Traits) string {
	text, escapes := t.Text, dialect.BackslashEscapes
	switch opener := strings.IndexAny(text, `'"`); {
	case t.Kind != String:
		return ""
	case text[0] == '$':
		tag := strings.IndexByte(text[1:], '$') + 2
		return text[tag : len(text)-tag]
	case opener > 0 && text[opener-1]|0x20 == 'q':
		return text[opener+2 : max(opener+2, len(text)-2)]
	case dialect.RawStrings && opener > 0:
		return text[2 : len(text)-1]
	case dialect.TripleQuotes && startsTriple(text):
		text = text[2 : len(text)-2]
	case opener > 0:
		text, escapes = text[opener:], true
	}
	quote, inner := text[:1], text[1:len(text)-1]
	if !escapes || !strings.Contains(inner, `\`) {
		return strings.ReplaceAll(inner, quote+quote, quote)
	}
	return strings.NewReplacer(quote+quote, quote, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\`, "").Replace(inner)
}
