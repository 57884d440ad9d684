package lex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

type lexer struct {
	dialect *sources.Traits
	rest    string
	line    int32
	// delimiter is what MySQL's client was told ends a statement, if not a semicolon.
	delimiter string
	// versioned is set inside MySQL's /*! … */, whose content is code.
	versioned bool
	// noCopyData is set once the rest is known to hold no rows for COPY.
	noCopyData bool
}

func (l *lexer) take(length int) string {
	text := l.rest[:length]
	l.rest = l.rest[length:]
	l.line += int32(strings.Count(text, "\n"))
	return text
}

func (l *lexer) takeLine() string { return l.take(lineLength(l.rest)) }

func (l *lexer) next() Token {
	before := len(l.rest)
	closed := l.skipBlanks()
	token := Token{Line: l.line, Spaced: len(l.rest) < before}
	if l.rest == "" {
		return token
	}
	length := -1
	if closed {
		token.Kind, length = l.measure()
	}
	if length < 0 {
		token.Kind, l.rest = Unclosed, ""
		return token
	}
	token.Text = l.take(length)
	if token.Kind == Quoted {
		closer := token.Text[length-1:]
		token.Text, token.Double = strings.ReplaceAll(token.Text[1:length-1], closer+closer, closer), closer == `"`
	}
	return token
}

// skipBlanks stops, with false, at a comment that is never closed.
func (l *lexer) skipBlanks() bool {
	for l.rest != "" {
		c, size := utf8.DecodeRuneInString(l.rest)
		switch {
		case isBlank(c):
			l.take(size)
		case l.atLineComment():
			l.takeLine()
		case l.versioned && strings.HasPrefix(l.rest, "*/"):
			l.take(2)
			l.versioned = false
		case !strings.HasPrefix(l.rest, "/*"):
			return true
		case l.dialect.Family == syntax.MySQL && (strings.HasPrefix(l.rest, "/*!") || strings.HasPrefix(l.rest, "/*M!")) && !strings.HasPrefix(l.rest, `/*M!999999\-`):
			l.rest, l.versioned = strings.TrimLeft(l.rest[strings.IndexByte(l.rest, '!')+1:], "0123456789"), true
		default:
			length := commentLength(l.rest, l.dialect.NestedComments)
			if length < 0 {
				return false
			}
			l.take(length)
		}
	}
	return true
}

// isBlank includes what editors and word processors leave behind unseen.
func isBlank(c rune) bool { return unicode.IsSpace(c) || c == '\ufeff' || c == '\u200b' || c == '\x1a' }

func (l *lexer) atLineComment() bool {
	switch l.rest[0] {
	case '#':
		return l.dialect.HashComments
	case '/':
		return l.dialect.SlashComments && strings.HasPrefix(l.rest, "//")
	}
	// MySQL wants a space after the dashes.
	return strings.HasPrefix(l.rest, "--") && (l.dialect.Family != syntax.MySQL || len(l.rest) == 2 || l.rest[2] <= ' ')
}

func commentLength(text string, nests bool) int {
	for i, depth := 2, 1; i+1 < len(text); i++ {
		switch pair := text[i : i+2]; {
		case pair == "*/" && depth == 1:
			return i + 2
		case pair == "*/":
			depth, i = depth-1, i+1
		case pair == "/*" && nests:
			depth, i = depth+1, i+1
		}
	}
	return -1
}

// measure classifies the next token. Its length is negative if it is never closed.
func (l *lexer) measure() (Kind, int) {
	text, postgres := l.rest, l.dialect.Family == syntax.Postgres
	switch c := text[0]; {
	case l.delimiter != "" && strings.HasPrefix(text, l.delimiter):
		return delimiter, len(l.delimiter)
	case l.dialect.TripleQuotes && startsTriple(text):
		return String, tripleLength(text)
	case c == '\'' || c == '"' && l.dialect.DoubleQuotedStrings:
		return String, quotedLength(text, 1, c, l.dialect.BackslashEscapes)
	case c == '"' || c == '`' && !postgres:
		return Quoted, quotedLength(text, 1, c, false)
	case c == '[' && hasBracketedNames(l.dialect):
		return Quoted, quotedLength(text, 1, ']', false)
	case c == '\\' && postgres:
		return Command, len(text) - len(strings.TrimLeftFunc(text, func(c rune) bool { return c != '\n' && c != '\r' }))
	case c == '$' && l.dialect.DollarStrings:
		return l.measureDollar()
	case c == '?' && !postgres:
		return Parameter, 1 + l.wordLength(1)
	case (c == '@' || c == '#') && strings.Contains(l.dialect.TemporarySigns, text[:1]):
		return Word, 1 + l.wordLength(1)
	}
	return l.measureWord()
}

func startsTriple(text string) bool {
	return strings.HasPrefix(text, "'''") || strings.HasPrefix(text, `"""`)
}

func hasBracketedNames(dialect *sources.Traits) bool { return strings.Contains(dialect.Quotes, "[") }

func (l *lexer) measureWord() (Kind, int) {
	text, length := l.rest, l.wordLength(0)
	switch word := text[:length]; {
	case length == 0:
		return Symbol, 1
	case '0' <= word[0] && word[0] <= '9' && strings.Trim(word, "0123456789") == "":
		return Number, length
	case l.dialect.RawStrings && strings.EqualFold(word, "r") && strings.IndexAny(text[1:min(2, len(text))], `'"`) == 0:
		return String, lengthThrough(text, 2, text[1:2])
	case !strings.HasPrefix(text[length:], "'"):
	case l.dialect.EStrings && strings.EqualFold(word, "e"):
		return String, quotedLength(text, 2, '\'', true)
	case l.dialect.QStrings && len(text) > length+1 && (strings.EqualFold(word, "q") || strings.EqualFold(word, "nq")):
		closer := text[length+1 : length+2]
		if i := strings.Index("[({<", closer); i >= 0 {
			closer = "])}>"[i : i+1]
		}
		return String, lengthThrough(text, length+2, closer+"'")
	}
	return Word, length
}

func (l *lexer) measureDollar() (Kind, int) {
	end := 1
	for end < len(l.rest) && l.rest[end] != '$' && isWordByte(l.rest[end]) {
		end++
	}
	if end < len(l.rest) && l.rest[end] == '$' && (l.rest[1] < '0' || l.rest[1] > '9') {
		return String, lengthThrough(l.rest, end+1, l.rest[:end+1])
	}
	return Parameter, end
}

func (l *lexer) wordLength(start int) int {
	for i, c := range l.rest[start:] {
		switch {
		case c >= utf8.RuneSelf && !isBlank(c):
		case (c == '#' || c == '@') && strings.ContainsRune(l.dialect.WordSigns, c):
		case c >= utf8.RuneSelf, !isWordByte(byte(c)), c == '$' && l.delimiter != "" && strings.HasPrefix(l.rest[start+i:], l.delimiter):
			return i
		}
	}
	return len(l.rest) - start
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func quotedLength(text string, start int, closer byte, backslashes bool) int {
	for i := start; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslashes, text[i] == closer && i+1 < len(text) && text[i+1] == closer:
			i++
		case text[i] == closer:
			return i + 1
		}
	}
	return -1
}

func lengthThrough(text string, start int, closer string) int {
	if i := strings.Index(text[start:], closer); i >= 0 {
		return start + i + len(closer)
	}
	return -1
}
