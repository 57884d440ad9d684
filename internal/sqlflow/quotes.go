package sqlflow

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// quotesNames reports whether double quotes stand where only a name can. Otherwise they may be
// those of a string, as in BigQuery and Spark.
func quotesNames(tokens lex.Tokens) bool {
	// In each open parenthesis, whether FROM brings tables.
	queries := []bool{false}
	for i, token := range tokens {
		switch depth, previous := len(queries)-1, tokens.At(i-1); {
		case token.Is("("):
			queries = append(queries, false)
		case token.Is(")") && depth > 0:
			queries = queries[:depth]
		case token.Is("select", "delete", "update"):
			queries[depth] = true
		case !token.Double || strings.Contains(token.Text, "://"):
		case previous.Is(".", "join", "into", "update", "table", "view"),
			previous.Is("from") && queries[depth] && !tokens.At(i-2).Is("distinct"),
			tokens.At(i+1).Is(".") && !tokens.At(i+3).Is("("):
			return true
		}
	}
	return false
}

// markStrings turns into a string, in place, each word in double quotes that the test picks.
func markStrings(tokens lex.Tokens, picks func(i int) bool) {
	for i, token := range tokens {
		if token.Double && picks(i) {
			tokens[i] = lex.Token{Kind: lex.String, Text: "'" + lex.Replaced + "'", Line: token.Line, Spaced: true}
		}
	}
}

// markEvidentStrings finds a URL, "", date "2026-01-31" and "text".upper(), which a parser takes for names.
func markEvidentStrings(tokens lex.Tokens) {
	names := quotesNames(tokens)
	markStrings(tokens, func(i int) bool {
		typed := tokens.At(i-1).Is("date", "time", "timestamp", "datetime", "interval", "numeric") && strings.IndexAny(tokens[i].Text, "0123456789-") == 0
		return strings.Contains(tokens[i].Text, "://") || !names && (typed || tokens[i].Text == "" || tokens.At(i+1).Is("."))
	})
}

// maybeStrings holds the words in double quotes that are columns or else strings.
type maybeStrings map[string]bool

// A parser may cut a long name short.
func startOf(name string) string { return name[:min(len(name), 48)] }

// maskStrings keeps only a checksum of each such word that stands alone in an expression.
func maskStrings(tokens lex.Tokens, statements []model.Statement) {
	words := maybeStrings{}
	for _, token := range tokens {
		if token.Double {
			words[startOf(token.Text)] = true
		}
	}
	if len(words) == 0 {
		return
	}
	for i, token := range tokens {
		if token.Kind == lex.Word || token.Double && tokens.At(i-1).Is("as") {
			delete(words, startOf(token.Text)) // It is a name too, and so no secret.
		}
	}
	model.Walk(statements, func(node any) bool {
		if q, isQuery := node.(*model.Query); isQuery {
			words.maskItems(q.Items)
			words.maskItems(q.Windows)
			words.maskExpr(q.Shape)
			words.maskSources(q.From)
		}
		return true
	})
}

func (m maybeStrings) maskItems(items []model.Item) {
	for i, item := range items {
		m.maskExpr(item.Expr)
		m.maskItems(item.Replace)
		mask := model.Mask(item.Name)
		if m[startOf(item.Name)] && slices.ContainsFunc(item.Expr, func(term model.Term) bool { return term.Column.Last() == mask }) {
			items[i].Name = mask
		}
	}
}

func (m maybeStrings) maskSources(sources []model.Source) {
	for _, source := range sources {
		m.maskExpr(source.On)
		m.maskSources(source.Group)
		for _, call := range source.Calls {
			m.maskExpr(call.Args)
		}
	}
}

func (m maybeStrings) maskExpr(expr model.Expr) {
	for i, term := range expr {
		m.maskItems(term.Members)
		m.maskExpr(term.Inner)
		if len(term.Column) == 1 && m[startOf(term.Column[0])] {
			expr[i].Column = model.Name{model.Mask(term.Column[0])}
		}
	}
}
