package lex

import (
	"iter"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// Statements cuts a script as the engine's own client would. A statement keeps at most one token
// more than MaxTokens.
func Statements(dialect sources.Dialect, sql string) iter.Seq[Tokens] {
	return func(yield func(Tokens) bool) {
		l := &lexer{dialect: dialect, rest: sql, line: 1, delimiter: ";"}
		for l.rest != "" {
			if tokens := l.statement(); len(tokens) > 0 && !yield(tokens) {
				return
			}
		}
	}
}

func (l *lexer) statement() Tokens {
	tokens := make(Tokens, 0, min(len(l.rest)/4+1, 64))
	var parens, blocks int
	for {
		before := *l
		token := l.next()
		switch {
		case token.Kind == End && blocks > 0:
			return append(tokens, Token{Kind: Unclosed})
		case token.Kind == End, l.endsBatch(token, before.line):
			return tokens
		case token.Kind == Command && len(tokens) > 0:
			*l = before
			return tokens
		case token.Kind == Command:
			return Tokens{token}
		case token.Kind == delimiter && (l.delimiter != ";" || parens <= 0 && blocks <= 0):
			l.skipCopyData(tokens)
			return tokens
		case token.Kind == delimiter:
			token.Kind = Symbol
		case l.dialect == sources.MySQL && len(tokens) == 0 && token.Is("delimiter"):
			if words := strings.Fields(l.takeLine()); len(words) > 0 && len(words[0]) <= 16 {
				l.delimiter = words[0]
			}
			continue
		case token.Is("("):
			parens++
		case token.Is(")"):
			parens--
		case token.Kind == Word && parens == 0 && l.delimiter == ";" && l.dialect != sources.SQLServer:
			blocks += blockChange(tokens, token)
		}
		if len(tokens) <= MaxTokens {
			tokens = append(tokens, token)
		}
	}
}

// endsBatch recognizes SQL Server's GO, alone on its line.
func (l *lexer) endsBatch(token Token, previousLine int32) bool {
	if l.dialect != sources.SQLServer || !token.Is("go") || token.Line == previousLine {
		return false
	}
	ahead := *l
	following := ahead.next()
	return following.Kind == End || following.Line > token.Line
}

// blockChange follows BEGIN … END in the body of a routine, whose semicolons end nothing.
func blockChange(before Tokens, token Token) int {
	previous := before.At(len(before) - 1)
	switch {
	case !token.Is("begin", "case", "end", "if", "loop", "while", "repeat") || previous.Is(".") || !before.DefinesRoutine():
		return 0
	case token.Is("end"):
		return -1
	case token.Is("case") && previous.Is("end"):
		return 0
	case token.Is("begin", "case"), previous.Is("end"): // END IF closes nothing that was counted
		return 1
	}
	return 0
}

// DefinesRoutine reports whether the statement creates a function, procedure, trigger or event.
func (ts Tokens) DefinesRoutine() bool {
	if !ts.At(0).Is("create") {
		return false
	}
	head := ts[:min(len(ts), 16)]
	i := slices.IndexFunc(head, func(t Token) bool {
		return t.Is("function", "procedure", "trigger", "event", "table", "view", "index", "schema", "database", "type", "as", "on")
	})
	return head.At(i).Is("function", "procedure", "trigger", "event")
}

// skipCopyData passes over the rows that follow COPY … FROM STDIN.
func (l *lexer) skipCopyData(statement Tokens) {
	if l.dialect != sources.PostgreSQL || !statement.At(0).Is("copy") || !slices.ContainsFunc(statement, func(t Token) bool { return t.Is("stdin") }) {
		return
	}
	if length := lengthThrough(l.rest, 0, "\n\\."); length >= 0 {
		l.take(length)
	} else {
		l.skipBlanks()
	}
}
