package sqlite

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources/lex"
)

var (
	searchCommands  = lex.NewSet(`'delete' 'delete-all' 'rebuild' 'optimize' 'integrity-check' 'merge' 'automerge'`)
	searchFunctions = lex.NewSet(`bm25 highlight snippet matchinfo offsets`)
)

// WithoutHiddenColumns replaces those of a full-text table, which no catalog lists: rank, and
// one that has the table's own name and takes its searches and commands.
func WithoutHiddenColumns(tokens lex.Tokens) lex.Tokens {
	tokens = slices.Clone(tokens)
	isCommand := func(t lex.Token) bool { return t.Kind == lex.String && searchCommands[t.Text] }
	open := tokens.Find("(")
	if tokens.At(0).Is("insert") && tokens.At(open+1).IsName() && strings.EqualFold(tokens.At(open-1).Text, tokens[open+1].Text) && slices.ContainsFunc(tokens, isCommand) {
		tokens[open+1] = word("_rowid_")
	}
	if !slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Is("match") }) {
		return tokens
	}
	tables := map[string]bool{}
	for i, token := range tokens {
		if tokens.At(i-1).Is("from", "join") {
			tables[strings.ToLower(token.Text)] = true
		}
	}
	for i, token := range tokens {
		takesTable := tokens.At(i+1).Is("match") || tokens.At(i-1).Is("(") && searchFunctions.Has(tokens.At(i-2)) && !tokens.At(i+1).Is(".")
		isOwnColumn := takesTable && token.IsName() && tables[strings.ToLower(token.Text)] && !tokens.At(i-1).Is(".")
		if isOwnColumn || token.Is("rank") && len(tables) == 1 && !tokens.At(i-1).Is(".", "as") && !tokens.At(i+1).Is("(") {
			tokens[i] = word("_rowid_")
		}
	}
	return tokens
}
