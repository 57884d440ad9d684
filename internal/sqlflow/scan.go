package sqlflow

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

var (
	// modifiers may stand between a keyword and its table.
	modifiers = lex.NewSet(`only lateral if not exists ignore low_priority table into`)
	// clauses end a list of tables, and are never a table's bare name.
	clauses = lex.NewSet(`select with values value set where group order having limit offset fetch union except intersect minus
		window qualify returning when connect start for option from as on join of default output insert`)
)

// tableScan looks for table names in a statement that no parser took.
type tableScan struct {
	dialect *sources.Traits
	tokens  lex.Tokens
	closers []int
	seen    map[string]bool
	found   model.Statement
}

// scanLevel is the state within one pair of parentheses.
type scanLevel struct {
	// query is unset in the arguments of a function, as in extract(year from x).
	query bool
	// listing is set within FROM, where a comma brings another table.
	listing bool
}

func scanTables(dialect *sources.Traits, tokens lex.Tokens) model.Statement {
	s := &tableScan{dialect: dialect, tokens: tokens, closers: tokens.Closers(), seen: map[string]bool{}, found: model.Statement{Kind: model.Unread}}
	levels := []scanLevel{{query: true}}
	for i, token := range tokens {
		top, previous := &levels[len(levels)-1], tokens.At(i-1)
		switch {
		case previous.Is("."):
		case token.Is("("):
			joins := top.listing && previous.Is("from", "join", ",", "(")
			if levels = append(levels, scanLevel{listing: joins}); joins {
				s.table(i+1, false)
			}
		case token.Is(")") && len(levels) > 1:
			levels = levels[:len(levels)-1]
		default:
			s.keyword(i, top)
		}
	}
	if slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Is("update", "delete", "merge", "returning") }) {
		s.found.Reads = append(s.found.Reads, s.found.Writes...) // these read their target
	}
	s.dropCTEs()
	return s.found
}

func (s *tableScan) keyword(i int, level *scanLevel) {
	switch token, previous := s.tokens[i], s.tokens.At(i-1); {
	case token.Is("select", "delete"):
		*level = scanLevel{query: true}
	case token.Is("from") && level.query && !previous.Is("distinct"):
		level.listing = true
		s.table(i+1, previous.Is("delete"))
	case token.Is("join", "straight_join"), token.Is(",") && level.listing, token.Is("using") && !s.tokens.At(i+1).Is("(") && !s.tokens[0].Is("create"):
		level.listing = true
		s.table(i+1, false)
	case token.Is("update") && !previous.Is("for", "key", "do", "on", "then"):
		*level = scanLevel{query: true, listing: true}
		s.table(i+1, true)
	case token.Is("into", "truncate"), token.Is("insert", "merge") && !s.tokens.At(i+1).Is("overwrite"),
		token.Is("table", "view") && s.tokens.At(0).Is("create", "insert", "alter") && s.found.Writes == nil && !s.tokens.At(i+1).Is("function"):
		s.table(i+1, true)
	case clauses.Has(token) && !token.Is("on", "as", "with", "for", "of"):
		level.listing = false
	}
}

func (s *tableScan) table(i int, written bool) {
	for skipped := 0; skipped < 4 && modifiers.Has(s.tokens.At(i)); skipped++ {
		i++
	}
	parts, next := s.tokens.Name(i)
	if len(parts) > 0 && strings.Contains(parts[len(parts)-1].Text, "/") && s.dialect.Lake {
		return
	}
	if len(parts) == 0 || len(parts) == 1 && clauses.Has(parts[0]) || !written && s.tokens.At(next).Is("(") {
		return
	}
	name := model.Name(model.Map(parts, func(part lex.Token) string { return part.Spelling(s.dialect) }))
	if s.dialect.PathsInQuotes {
		name = strings.Split(s.dashed(name, next), ".")
	}
	list, key := &s.found.Reads, "read\x00"
	if written {
		list, key = &s.found.Writes, "write\x00"
	}
	key += strings.Join(name, "\x00")
	if !s.seen[key] {
		s.seen[key], *list = true, append(*list, name)
	}
}

// dashed is a whole path, of which a name may be only the part before a dash.
func (s *tableScan) dashed(name model.Name, next int) string {
	const mostParts = 32
	path := name.String()
	for i := next; i < next+mostParts && !s.tokens.At(i).Spaced; i++ {
		if token := s.tokens.At(i); !token.IsName() && token.Kind != lex.Number && !token.Is("-", ".", "*") {
			break
		}
		path += s.tokens[i].Text
	}
	return path
}

// dropCTEs takes out the names that WITH defines, except where one reads the table that it hides.
func (s *tableScan) dropCTEs() {
	ctes, uses := map[string]bool{}, map[string]int{}
	for i, token := range s.tokens {
		name := strings.ToLower(token.Text)
		if _, seen := uses[name]; !seen && s.tokens.At(i-1).Is("from", "join") {
			uses[name] = i
		}
	}
	for i, token := range s.tokens {
		if !token.IsName() || !s.tokens.At(i-1).Is("with", "recursive", ",") {
			continue
		}
		as := i + 1
		if s.tokens.At(as).Is("(") {
			as = s.closers[as] + 1
		}
		name := strings.ToLower(token.Text)
		if first, used := uses[name]; s.tokens.Match(as, "as", "(") && (!used || first > s.closers[as+1] || s.tokens[i-1].Is("recursive")) {
			ctes[name] = true
		}
	}
	s.found.Reads = slices.DeleteFunc(s.found.Reads, func(name model.Name) bool { return len(name) == 1 && ctes[strings.ToLower(name[0])] })
}
