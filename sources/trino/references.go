package trino

import (
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// reference is a table's name in a view's text. It has up to three parts, in lower case.
type reference struct {
	parts []string
	// at is the index of its first token.
	at int
}

// level is what lies between two parentheses or brackets.
type level struct {
	selects, inFrom, recursive bool
	// queries are the names that its WITH has given so far.
	queries []string
}

var endsFrom = lex.NewSet("select values where group having order union intersect except")

// referenceFinder walks a query as the server prints it.
type referenceFinder struct {
	tokens  lex.Tokens
	closers []int
	levels  []*level
	// inScope counts the WITH queries of each name. One comes into scope at the index that coming has it under.
	inScope map[string]int
	coming  map[int]string
	found   []reference
}

func referencesIn(tokens lex.Tokens) []reference {
	f := referenceFinder{tokens: tokens, closers: tokens.Closers(), levels: []*level{{}}, inScope: map[string]int{}, coming: map[int]string{}}
	expectsTable := false
	for i := range tokens {
		expectsTable = f.step(i, expectsTable)
	}
	return f.found
}

// step reports whether a table may come after the token.
func (f *referenceFinder) step(i int, expectsTable bool) bool {
	tokens, token, here := f.tokens, f.tokens[i], f.levels[len(f.levels)-1]
	if name, comes := f.coming[i]; comes {
		here.queries = append(here.queries, name)
		f.inScope[name]++
	}
	switch {
	case token.Is("(", "["):
		f.levels = append(f.levels, &level{inFrom: expectsTable})
		return expectsTable
	case token.Is(")", "]") && len(f.levels) > 1:
		for _, name := range here.queries {
			f.inScope[name]--
		}
		f.levels = f.levels[:len(f.levels)-1]
	case token.Is("with"):
		here.inFrom = here.inFrom && !expectsTable
	case token.Is("recursive"):
		here.recursive = true
	case endsFrom.Has(token), token.Is("window") && tokens.At(i+2).Is("as"):
		here.inFrom, here.selects = false, here.selects || token.Is("select")
	case token.Is("from"):
		// EXTRACT and its like have no SELECT at their level.
		starts := here.selects && !tokens.At(i-1).Is("distinct")
		here.inFrom = here.inFrom || starts
		return starts
	case token.Is("join", "table"):
		return true
	case token.Is(","):
		return here.inFrom
	case token.IsName() && expectsTable:
		f.addTable(i)
	case token.IsName() && tokens.At(i-1).Is("with", "recursive", ","):
		f.addQuery(i, here.recursive)
	}
	return false
}

func (f *referenceFinder) addTable(at int) {
	name, next := f.tokens.Name(at)
	if f.tokens.At(next).Is("(") { // UNNEST, LATERAL or a table function.
		f.levels[len(f.levels)-1].inFrom = !f.tokens.Match(at-2, "table", "(")
		return
	}
	found := reference{at: at}
	for _, part := range name {
		found.parts = append(found.parts, strings.ToLower(part.Text))
	}
	if len(name) > 1 || f.inScope[found.parts[0]] == 0 {
		f.found = append(f.found, found)
	}
}

// addQuery notes a name if a WITH gives it. Inside its own query it means a table, unless that is recursive.
func (f *referenceFinder) addQuery(at int, recursive bool) {
	next := at + 1
	if f.tokens.At(next).Is("(") {
		next = f.closers[next] + 1
	}
	if !f.tokens.Match(next, "as", "(") {
		return
	}
	if !recursive {
		next = f.closers[next+1] + 1
	}
	f.coming[next] = strings.ToLower(f.tokens[at].Text)
}

// respelled is the query with another name for each table.
func respelled(tokens lex.Tokens, references []reference, rename func(reference) []string) string {
	var text strings.Builder
	copied := 0
	copyUpTo := func(end int) {
		for _, token := range tokens[copied:end] {
			if token.Spaced {
				text.WriteByte(' ')
			}
			if token.Kind == lex.Quoted {
				token.Text = sources.Quote(token.Text)
			}
			text.WriteString(token.Text)
		}
	}
	for _, r := range references {
		if r.at < copied {
			continue
		}
		copyUpTo(r.at)
		_, copied = tokens.Name(r.at)
		separator := " "
		for _, part := range rename(r) {
			text.WriteString(separator + sources.Quote(part))
			separator = "."
		}
	}
	copyUpTo(len(tokens))
	return text.String()
}
