package sqlcheck

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

// candidate is something to write in place of a wrong name.
type candidate struct {
	text string
	// whole is set where the text replaces the name's qualifiers too.
	whole bool
	// likely is set for a slip of the hand, which can be corrected without asking. Such candidates come first.
	likely bool
	// qualifier, if set, replaces the same word wherever that qualifies a column.
	qualifier string
}

func (c candidate) edits(q *query, places []int) (edits []edit) {
	for i, token := range q.tokens {
		switch {
		case slices.Contains(places, i):
			first := i
			for c.whole && q.tokens.At(first-1).Is(".") && q.tokens.At(first-2).IsName() {
				first -= 2
			}
			edits = append(edits, edit{lex.Span{Start: q.spans[first].Start, End: q.spans[i].End}, c.text})
		case c.qualifier != "" && token.IsName() && q.tokens.At(i+1).Is(".") && strings.EqualFold(token.Text, q.tokens[places[0]].Text):
			edits = append(edits, edit{q.spans[i], c.qualifier})
		}
	}
	return edits
}

// candidates lists what may have been meant at a token, best first.
func (c *checker) candidates(q *query, f use.Fault, at int) []candidate {
	word := wordOf(f)
	switch {
	case f.Kind == use.MissingTable && f.Word != "":
		return c.otherQualifiers(q, word)
	case f.Kind == use.MissingTable:
		return c.nearTables(q, at)
	case f.Kind == use.MissingField:
		return c.nearColumns(q, word, at)
	case f.Kind == use.Ambiguous && f.Ref.Field != "":
		return c.qualified(q, at)
	case f.Kind == use.MissingLabel:
		return c.labels(f)
	case f.Kind == use.MissingRoutine:
		return c.near(word, c.routineNames())
	}
	return nil
}

// near lists the names that a word is a slip away from.
func (c *checker) near(word string, names []string) (near []candidate) {
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == word })
	for _, name := range sources.Suggest(word, slices.Values(slices.Compact(slices.Sorted(slices.Values(others))))) {
		near = append(near, candidate{text: lex.Identifier(c.dialect, name), likely: true})
	}
	return near
}

func (c *checker) nearTables(q *query, at int) (near []candidate) {
	typed := q.tokens[at].Text
	if q.tokens.At(at - 1).Is(".") {
		typed = q.tokens.At(at-2).Text + "." + typed
	}
	for _, label := range c.Snapshot.SuggestTables(typed) {
		if table := c.Snapshot.Table(label); table != nil {
			near = append(near, candidate{lex.TableName(c.Snapshot.Rules(), table.TableID), true, true, lex.Identifier(c.dialect, table.Name)})
		}
	}
	var own []string
	for i, token := range q.tokens {
		if token.IsName() && q.tokens.At(i-1).Is("with", "recursive", ",") && q.tokens.At(i+1).Is("as", "(") {
			own = append(own, token.Spelling(c.dialect))
		}
	}
	ctes := c.near(q.tokens[at].Spelling(c.dialect), own)
	for i := range ctes {
		ctes[i].qualifier = ctes[i].text
	}
	return append(ctes, near...)
}

// nearColumns has the slips, then the same column of another table, then the columns whose names hold the word.
func (c *checker) nearColumns(q *query, word string, at int) []candidate {
	known := map[string]bool{}
	for _, table := range q.resolution.Analysis.Tables() {
		for i := 0; table.Table != nil && i < len(table.Table.Fields); i++ {
			known[table.Table.Fields[i].Name] = true
		}
	}
	for i, token := range q.tokens {
		if token.IsName() && q.tokens.At(i-1).Is("as") {
			known[token.Spelling(c.dialect)] = true
		}
	}
	names := slices.Sorted(maps.Keys(known))
	candidates := c.near(word, names)
	if known[word] {
		candidates = append(candidates, c.qualified(q, at)...)
	}
	for _, name := range names {
		lower, typed := strings.ToLower(name), strings.ToLower(word)
		if name != word && min(len(lower), len(typed)) > 2 && (strings.Contains(lower, typed) || strings.Contains(typed, lower)) {
			candidates = append(candidates, candidate{text: lex.Identifier(c.dialect, name)})
		}
	}
	return candidates
}

// qualified is the name at a token, under each name that may be a table's in the query.
func (c *checker) qualified(q *query, at int) (candidates []candidate) {
	for _, name := range c.ranges(q) {
		text := lex.Identifier(c.dialect, name) + "." + q.sql[q.spans[at].Start:q.spans[at].End]
		candidates = append(candidates, candidate{text: text, whole: true})
	}
	return candidates
}

func (c *checker) otherQualifiers(q *query, word string) []candidate {
	ranges := c.ranges(q)
	var candidates []candidate
	if len(word) > 2 { // Any two short aliases are near.
		candidates = c.near(word, ranges)
	}
	for _, name := range ranges {
		candidates = append(candidates, candidate{text: lex.Identifier(c.dialect, name)})
	}
	return candidates
}

// ranges lists the names that may qualify a column: tables, and what follows one or a parenthesis.
func (c *checker) ranges(q *query) (names []string) {
	add := func(token lex.Token) {
		name := token.Spelling(c.dialect)
		isKeyword := token.Kind == lex.Word && lex.Identifier(c.dialect, name) != name
		if token.IsName() && !isKeyword && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	inFrom := false
	for i, token := range q.tokens {
		if token.Is("conflict") {
			names = append(names, "excluded")
		}
		inFrom = token.Is("from", "join") || inFrom && !token.Is("select", "where", "group", "order")
		after := i + 1
		if token.Is("from", "join", "update", "into", "using") || inFrom && token.Is(",") {
			var parts []lex.Token
			if parts, after = q.tokens.Name(i + 1); len(parts) > 0 {
				add(parts[len(parts)-1])
			}
		} else if !token.Is(")") {
			continue
		}
		if q.tokens.At(after).Is("as") {
			after++
		}
		add(q.tokens.At(after))
	}
	return names
}

func (c *checker) labels(f use.Fault) (candidates []candidate) {
	enum := c.Catalog.DataType(f.Ref.Object.Namespace, f.Ref.Object.Name)
	if enum == nil {
		return nil
	}
	near := sources.Suggest(f.Word, slices.Values(enum.Labels))
	for i, label := range slices.Concat(near, enum.Labels) {
		candidates = append(candidates, candidate{text: "'" + strings.ReplaceAll(label, "'", "''") + "'", likely: i < len(near)})
	}
	return candidates
}

func (c *checker) routineNames() (names []string) {
	for _, o := range c.Snapshot.Objects() {
		if o.Kind == object.Routines.Name {
			name, _, _ := strings.Cut(o.Name, "(")
			names = append(names, name)
		}
	}
	return names
}

// addMisspeltCalls notes a call that is a slip away from one of the database's routines. Any other that is
// not found is taken for a built-in function.
func (c *checker) addMisspeltCalls(q *query) {
	const shortestName = 6 // Short names are near by chance.
	for _, call := range q.resolution.Analysis.Calls {
		name := idOf(call.Name).Name
		known := func(f use.Fault) bool { return f.Kind == use.MissingRoutine && f.Ref.Object.Name == name }
		if len(call.Routines) > 0 || len(name) < shortestName || slices.ContainsFunc(q.faults, known) || len(c.near(name, c.routineNames())) == 0 {
			continue
		}
		q.faults = append(q.faults, use.Fault{Kind: use.MissingRoutine, Message: "the database has no routine " + name, Word: name})
	}
}
