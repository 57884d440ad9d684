package lex

import "github.com/schemagate/schemagate/sources"

// Span is where a token is in its text, in bytes.
type Span struct{ Start, End int }

// Spans is [All], with each token's place.
func Spans(dialect *sources.Traits, sql string) (tokens Tokens, spans []Span) {
	l := &lexer{dialect: dialect, rest: sql, line: 1}
	for {
		l.skipBlanks()
		start := len(sql) - len(l.rest)
		token := l.next()
		if token.Kind == End {
			return tokens, spans
		}
		tokens, spans = append(tokens, token), append(spans, Span{start, len(sql) - len(l.rest)})
	}
}
