package lex

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// setsDelimiter reports a command that only MySQL's client has, and that may make any sign the end
// of a statement. Within a statement, the word is just an option's name.
func setsDelimiter(guess *sources.Traits, sql string) bool {
	if guess.Family != syntax.MySQL || !delimiterLine.MatchString(sql) {
		return false
	}
	l := &lexer{dialect: guess, rest: sql}
	for l.rest != "" && l.delimiter == "" {
		l.statement()
	}
	return l.delimiter != ""
}

var delimiterLine = regexp.MustCompile(`(?im)^\s*delimiter\s`)

// Conceal is for SQL whose dialect is at best a guess. It reads the text with the habits of every
// dialect that could have run it, and blanks all that one of them takes for a comment or a string.
// What is left is cut alike by every lexer here. gaps has the blanked parts that may have been code.
func Conceal(guess *sources.Traits, sql string) (concealed string, gaps []string) {
	if setsDelimiter(guess, sql) {
		return sql, nil
	}
	// The readings that an engine would accept, with the guess's own habits if it can be, or else all of them.
	var likely, possible, all []class
	closed := false
	labels, open := make([]class, len(sql)), habitsAtStake(guess, sql)
	own := ownHabits(guess) & open
	for habits := range open + 1 {
		if habits&^open != 0 {
			continue
		}
		r := reading{sql: sql, guess: guess, habits: habits, temporary: map[string]bool{}}
		r.label(labels)
		if !r.unclosed && !r.absurd {
			possible = agree(possible, labels)
			if habits&own == own {
				likely = agree(likely, labels)
			}
		} else if possible == nil {
			all = agree(all, labels)
		}
		closed = closed || !r.unclosed
	}
	if likely != nil {
		possible = likely
	} else if possible == nil {
		possible = all
	}
	concealed, gaps = blank(sql, possible)
	if !closed {
		gaps = append(gaps, sql) // Any quote may be the stray one.
	}
	return concealed, gaps
}

// Ambiguous reports whether dialects may disagree on where the text's comments and strings are.
func Ambiguous(dialect *sources.Traits, sql string) bool {
	return habitsAtStake(dialect, sql) != 0 || strings.Contains(sql, "$") || strings.Contains(strings.ToLower(sql), "q'")
}

// habitsAtStake leaves out those that make no difference to the text.
func habitsAtStake(guess *sources.Traits, sql string) (open habit) {
	for h, atStake := range map[habit]bool{
		backslashEscapes: strings.Contains(sql, `\`),
		tripleQuotes:     strings.Contains(sql, `'''`) || strings.Contains(sql, `"""`),
		nestedComments:   strings.Count(sql, "/*") > 1,
		hashComments:     strings.Contains(sql, "#"),
		slashComments:    strings.Contains(sql, "//"),
		bracketedNames:   strings.Contains(sql, "[") && hasBracketedNames(guess),
	} {
		if atStake {
			open |= h
		}
	}
	return open
}

// ownHabits are those of a dialect that only hide more. Where the text allows them, they are taken to hold.
func ownHabits(guess *sources.Traits) (own habit) {
	if guess.TripleQuotes {
		own |= tripleQuotes
	}
	if guess.SlashComments {
		own |= slashComments
	}
	return own
}

// agree marks where one more reading differs from those so far.
func agree(agreed, labels []class) []class {
	if agreed == nil {
		return slices.Clone(labels)
	}
	for i, label := range labels {
		if agreed[i] != label {
			agreed[i] = disputed
		}
	}
	return agreed
}

func blank(sql string, labels []class) (concealed string, gaps []string) {
	var out strings.Builder
	out.Grow(len(sql))
	sure := !slices.ContainsFunc(labels, func(label class) bool { return label%classes == disputed })
	afterGap := false
	for start, end := 0, 0; start < len(sql); start = end {
		for end < len(sql) && labels[end] == labels[start] {
			end++
		}
		text, kind := sql[start:end], labels[start]%classes
		// Beside a gap, a string in double quotes could come to stand where a name does.
		if kind == quotedName && (afterGap && text[0] == '"' || end < len(sql) && labels[end] == disputed) {
			kind = disputed
		}
		if kind == literal && sure && isPlainString(text) {
			kind = code // It may be an alias.
		}
		if kind == disputed {
			gaps = append(gaps, text)
		}
		out.WriteString(standIn(kind, text))
		afterGap = kind == disputed || afterGap && (kind == comment || strings.TrimSpace(text) == "")
	}
	return out.String(), gaps
}

func standIn(kind class, text string) string {
	switch {
	case kind == code, kind == quotedName:
		return text
	case kind == literal, kind == disputed && strings.ContainsAny(text[:1], `'"`):
		return "'" + Replaced + "' "
	case strings.Contains(text, "\n"):
		return "\n" // A line's end matters to GO.
	}
	return " "
}

func isPlainString(text string) bool {
	return len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'' && !strings.ContainsAny(text[1:len(text)-1], `'\`)
}
