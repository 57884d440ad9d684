// Package sqlite lowers SQLite's triggers, and knows the hidden columns of its full-text tables.
package sqlite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// LowerTrigger reads a CREATE TRIGGER. SQLite rewrites one when something that it names is renamed.
func LowerTrigger(in model.Reading, tokens lex.Tokens) (*model.Routine, error) {
	tokens = slices.Clone(tokens)
	for i, token := range tokens {
		if token.IsName() && tokens.At(i+1).Is(".") && (strings.EqualFold(token.Text, "new") || strings.EqualFold(token.Text, "old")) {
			tokens[i] = word(strings.ToLower(token.Text))
		}
	}
	event := tokens.From(tokens.Find("insert", "update", "delete"))
	on := event.Find("on")
	rest := event.From(on + 2)
	begin := rest.Find("begin")
	if !tokens.DefinesRoutine() || begin == len(rest) {
		return nil, lex.ErrSyntax
	}
	routine := &model.Routine{ByID: true, Trigger: &model.Trigger{Events: []string{strings.ToUpper(event[0].Text)}, Rows: []string{"new", "old"}}}
	for _, column := range event[:on].From(2).Split(",") {
		routine.Trigger.Columns = append(routine.Trigger.Columns, cmp.Or(column.At(0).Value(in.Dialect()), column.At(0).Text))
	}
	if condition := rest[:begin].From(rest.Find("when") + 1); len(condition) > 0 {
		condition[0].Spaced = true
		routine.Body = in.Statement(append(lex.Tokens{word("select"), word("null"), word("where")}, condition...))
	}
	for _, statement := range rest[begin+1:].Split(";") {
		if !statement.At(0).Is("end") {
			routine.Body = append(routine.Body, in.Statement(statement)...)
		}
	}
	return routine, nil
}

func word(text string) lex.Token { return lex.Token{Kind: lex.Word, Text: text, Spaced: true} }
