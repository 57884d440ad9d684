package plsql

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// command lowers one SQL statement.
func (p *program) command(tokens lex.Tokens) []model.Statement {
	switch first := tokens.At(0); {
	case tokens.Match(0, "lock", "table"):
		table, _ := p.nameAt(tokens, 2)
		return []model.Statement{{Kind: model.Refer, Table: table}}
	case tokens.Match(0, "truncate", "table"):
		table, _ := p.nameAt(tokens, 2)
		return []model.Statement{model.Emptying(table)}
	case tokens.Match(0, "alter", "session") && tokens.Find("current_schema") == len(tokens):
		return nil
	case first.Is("call"):
		return p.call(tokens[1:])
	case !first.Is("select", "with", "insert", "update", "delete", "merge", "("):
		return []model.Statement{p.in.Unread(tokens, lex.ErrSyntax)}
	}
	query, targets := cutInto(tokens)
	statements := p.lower(query)
	if len(targets) > 0 && len(statements) == 1 && statements[0].Kind == model.Run {
		statements[0].Kind, statements[0].Into = model.Set, p.targets(targets)
	}
	return statements
}

// rowsOf reads a query that is part of something else. One that cannot be read has unknown columns.
func (p *program) rowsOf(tokens lex.Tokens) *model.Query {
	statements := p.lower(tokens)
	if len(statements) == 1 && statements[0].Kind == model.Run {
		return statements[0].Query
	}
	p.lost = append(p.lost, statements...)
	return &model.Query{Items: []model.Item{{Many: true}}}
}

func (p *program) lower(tokens lex.Tokens) []model.Statement {
	tokens, uses := p.cutPackages(p.plain(tokens))
	statements := p.in.Statement(tokens)
	if len(statements) > 0 && statements[0].Kind == model.Run {
		statements[0].Query.Shape = append(statements[0].Query.Shape, uses...)
	}
	return statements
}

// cutInto takes off the targets of SELECT … INTO or RETURNING … INTO.
func cutInto(tokens lex.Tokens) (query, targets lex.Tokens) {
	start := tokens.Find("returning", "return")
	if tokens.At(0).Is("select", "with") {
		start = 0
	}
	into := start + tokens[start:].Find("into")
	if into == len(tokens) {
		return tokens, nil
	}
	end := into + tokens[into:].Find("from")
	targets = tokens[into+1 : end]
	if tokens.Match(into-2, "bulk", "collect") {
		into -= 2
	}
	query = slices.Concat(tokens[:into], tokens[end:])
	if start > 0 {
		query[start] = word("returning")
	}
	return query, targets
}

// cutPackages puts NULL for each qualified name that is a sequence's or a package's, and gives what those use.
// Such a name starts with none of the statement's tables, aliases and variables.
func (p *program) cutPackages(tokens lex.Tokens) (kept lex.Tokens, uses model.Expr) {
	ranges, tables := map[string]bool{}, tablePlaces(tokens)
	for i := range tokens {
		if tokens.At(i - 1).Is(".") {
			continue
		}
		if name, _ := p.nameAt(tokens, i); len(name) == 1 || tables[i] {
			ranges[name.Last()] = true
		}
	}
	for i := 0; i < len(tokens); {
		name, next := p.nameAt(tokens, i)
		if len(name) > 2 && !tables[i] && ranges[name[0]] && !ranges[name[1]] { // an attribute or a method of a column
			kept = append(kept, tokens[i:i+3]...)
			if tokens.At(next).Is("(") {
				kept = append(kept, symbol("+"), word("method_of"))
			}
			i = next
			continue
		}
		if len(name) < 2 || tables[i] || tokens.At(next).Is("(", ".") || ranges[name[0]] || ranges[name.Qualifier().Last()] || p.scope.find(name[0]) != nil {
			next = max(next, i+1)
			kept, i = append(kept, tokens[i:next]...), next
			continue
		}
		if term, counts := p.termFor(name, false); counts {
			uses = append(uses, term)
		}
		kept, i = append(kept, word("null")), next
	}
	return kept, uses
}

// tablePlaces marks where a table's name may start.
func tablePlaces(tokens lex.Tokens) []bool {
	places := make([]bool, len(tokens))
	// For each open parenthesis, whether a comma brings another table.
	listing := []bool{false}
	for i, token := range tokens {
		top, previous := len(listing)-1, tokens.At(i-1)
		places[i] = previous.Is("join", "into", "update", "using", "delete") || listing[top] && previous.Is("from", ",", "(")
		switch {
		case token.Is("("):
			listing = append(listing, places[i])
		case token.Is(")") && top > 0:
			listing = listing[:top]
		case token.Is("from", "select", "where", "group", "order", "start", "connect"):
			listing[top] = token.Is("from")
		}
	}
	return places
}
