package lex

import (
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// habit is a set of the points on which dialects differ as to where a comment or a string is.
type habit uint8

const (
	backslashEscapes habit = 1 << iota
	tripleQuotes
	nestedComments
	hashComments
	slashComments
	bracketedNames
)

// class is what a stretch of text is.
type class int32

const (
	code class = iota
	quotedName
	comment
	literal
	// disputed may be code, and may be a comment or a string.
	disputed
	classes
)

// everyWord has the signs and the prefixed strings of all dialects.
var everyWord = &sources.Traits{SQL: syntax.SQL{Tokens: syntax.Tokens{WordSigns: "#@", EStrings: true, QStrings: true}}}

// reading is one pass over a text with one set of habits.
type reading struct {
	sql    string
	guess  *sources.Traits
	habits habit
	// previous is the last word, symbol or quoted text.
	previous string
	// temporary holds the #tables that have been named so far.
	temporary map[string]bool
	// unclosed and absurd say that no engine with these habits would have run the text.
	unclosed, absurd bool
}

// label marks each byte with the start and the class of its stretch, and code with 0.
func (r *reading) label(labels []class) {
	clear(labels)
	for at := 0; at < len(r.sql); {
		kind, length := r.measure(at)
		if length < 0 {
			r.unclosed, length = true, len(r.sql)-at
		}
		end := at + length
		if kind != comment && r.sql[at] > ' ' {
			r.previous = r.sql[at:end]
		}
		if kind == literal && end < len(r.sql) && isWordByte(r.sql[end]) {
			r.absurd = true
		}
		for i := at; kind != code && i < end; i++ {
			labels[i] = class(at)*classes + kind
		}
		at = end
	}
}

func (r *reading) has(h habit) bool { return r.habits&h != 0 }

// measure's length is negative for what is never closed.
func (r *reading) measure(at int) (class, int) {
	text := r.sql[at:]
	switch c := text[0]; {
	case c == '\'' || c == '"' || c == '`':
		return r.measureQuoted(text)
	case c == '[' && r.has(bracketedNames):
		return measureBracket(text)
	case c == '-' || c == '/':
		return r.measureComment(text)
	case c == '#':
		return r.measureHash(text)
	case c == '$':
		if kind, length := (&lexer{rest: text}).measureDollar(); kind == String {
			return literal, length
		}
	case c == '\\':
		forPsql := r.guess.Family == syntax.Postgres && (at == 0 || r.sql[at-1] == '\n')
		r.absurd = r.absurd || !forPsql
	case strings.HasPrefix(text, "*/") && !strings.HasPrefix(text, "*/*"):
		r.absurd = true
	case isWordByte(c):
		return r.measureWord(text)
	}
	return code, 1
}

func (r *reading) measureQuoted(text string) (class, int) {
	quote, triple := text[0], strings.Repeat(text[:1], 3)
	// Four quotes are a string of one.
	if r.has(tripleQuotes) && quote != '`' && strings.HasPrefix(text, triple) && !strings.HasPrefix(text[1:], triple) {
		return literal, tripleLength(text)
	}
	length := quotedLength(text, 1, quote, quote != '`' && r.has(backslashEscapes))
	switch {
	case quote == '\'' || length < 0:
		return literal, length
	case quote == '`' && r.guess.Family == syntax.Postgres && strings.ContainsAny(text[:length], `'"$`):
		return disputed, length // PostgreSQL's lexer would look inside.
	case quote == '`' || !strings.Contains(text[:length], `\`):
		return quotedName, length
	case r.has(backslashEscapes), r.guess.DoubleQuotedStrings && r.guess.Family == syntax.Standard:
		return literal, length
	}
	return disputed, length
}

func tripleLength(text string) int {
	for i := 3; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], text[:3]) {
			return i + 3
		}
	}
	return -1
}

// measureBracket takes [a] for code, as which it reads the same where it is a subscript.
func measureBracket(text string) (class, int) {
	length := quotedLength(text, 1, ']', false)
	if length > 0 && !strings.ContainsAny(text[:length], "'\"`#$-/\\") {
		return code, length
	}
	return quotedName, length
}

func (r *reading) measureComment(text string) (class, int) {
	switch {
	case strings.HasPrefix(text, "--") && r.guess.Family == syntax.MySQL && len(text) > 2 && text[2] > ' ':
		return disputed, lineLength(text)
	case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "//") && (r.has(slashComments) || !r.followsOperand()):
		return comment, lineLength(text)
	case strings.HasPrefix(text, "//") && r.guess.SlashComments:
		return disputed, 2 // The guess's lexer would take the rest of the line.
	case !strings.HasPrefix(text, "/*"):
		return code, 1
	}
	length := commentLength(text, r.has(nestedComments))
	if r.guess.Family == syntax.MySQL && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")) {
		return disputed, length
	}
	return comment, length
}

var (
	jsonOperator = regexp.MustCompile(`^#(>>?|-) ?(['($?:%{]|(?i:array))`)
	beforeTable  = NewSet(`from join into table update delete insert merge using exists on`)
	beforeValue  = NewSet(`select from where and or on by as having when then else`)
)

func (r *reading) measureHash(text string) (class, int) {
	switch name := text[:1+(&lexer{dialect: everyWord, rest: text}).wordLength(1)]; {
	case (r.guess.Family == syntax.Postgres || r.guess.Dialect == "") && r.followsOperand() && jsonOperator.MatchString(text):
		return code, 1
	case strings.Contains(r.guess.TemporarySigns, "#") && strings.Trim(name, "#") != "" && r.namesTemporary(name, text[len(name):]):
		return code, len(name)
	case r.has(hashComments), r.guess.HashComments, strings.Trim(name, "#") == "" && !r.followsOperand():
		return comment, lineLength(text)
	default:
		return code, len(name)
	}
}

func (r *reading) namesTemporary(name, after string) bool {
	name = strings.ToLower(name)
	if beforeTable.Has(Token{Kind: Word, Text: r.previous}) || r.previous == "." {
		r.temporary[name] = true
	}
	return r.temporary[name] || strings.HasPrefix(after, ".")
}

// followsOperand is false where no operator can stand, so that // and # can only start a comment.
func (r *reading) followsOperand() bool {
	return r.previous != "" && r.previous != "," && r.previous != ";" && r.previous != "(" && !beforeValue.Has(Token{Kind: Word, Text: r.previous})
}

// measureWord also takes the strings that have a prefix: r'…', e'…' and q'[…]'.
func (r *reading) measureWord(text string) (class, int) {
	length := max(1, (&lexer{dialect: r.guess, rest: text}).wordLength(0))
	if length < len(text) && strings.EqualFold(text[:length], "r") && (text[length] == '\'' || text[length] == '"') {
		if _, raw := r.measureQuoted(text[length:]); raw > 0 {
			return literal, length + raw
		}
	}
	if !strings.HasPrefix(text[length:], "'") {
		return code, length
	}
	if kind, length := (&lexer{dialect: everyWord, rest: text}).measureWord(); kind == String {
		return literal, length
	}
	return code, length
}

func lineLength(text string) int {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}
