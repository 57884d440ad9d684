package plsql

import (
	"iter"

	"github.com/schemagate/schemagate/sources/lex"
)

// IsBlock reports whether a statement is PL/SQL, and not SQL.
func IsBlock(tokens lex.Tokens) bool {
	return tokens.At(0).Is("begin", "declare") || tokens.Match(0, "<", "<")
}

// Statements takes a script that was cut at each semicolon. It joins the parts of each block, and cuts at a slash that ends a statement.
func Statements(parts iter.Seq[lex.Tokens]) iter.Seq[lex.Tokens] {
	return func(yield func(lex.Tokens) bool) {
		var block lex.Tokens
		var open nesting
		for part := range parts {
			for block == nil && len(part) > 0 && !IsBlock(part) {
				end := slash(part)
				if end > 0 && !yield(part[:end:end]) {
					return
				}
				part = part.From(end + 1)
			}
			if len(part) == 0 {
				continue
			}
			if len(block) <= lex.MaxTokens {
				block = append(append(block, part...), symbol(";"))
			}
			if open.follow(part); open.bodies <= 0 && open.blocks <= 0 {
				if !yield(block) {
					return
				}
				block, open = nil, nesting{}
			}
		}
		if block != nil {
			yield(block)
		}
	}
}

var verbs = lex.NewSet(`select with insert update delete merge create alter drop truncate begin declare commit grant call`)

// slash is the index of the first one that no value follows, or else len(tokens).
func slash(tokens lex.Tokens) int {
	for i, token := range tokens {
		if next := tokens.At(i + 1); token.Is("/") && (i == 0 || next.Kind == lex.End || next.Line > token.Line && verbs.Has(next)) {
			return i
		}
	}
	return len(tokens)
}

// nesting counts the blocks that are open, and the declarations whose body has not ended.
type nesting struct{ blocks, bodies int }

func (n *nesting) follow(part lex.Tokens) {
	for i, token := range part {
		switch previous := part.At(i - 1); {
		case previous.Is("."):
		case token.Is("begin"), token.Is("case") && !previous.Is("end"):
			n.blocks++
		case token.Is("end") && !part.At(i+1).Is("if", "loop"):
			// Within a declaration, a CASE ends too. A body's END starts its part.
			if n.blocks--; n.blocks == 0 && i == 0 {
				n.bodies--
			}
		case n.blocks > 0:
		case token.Is("declare"), token.Is("procedure", "function") && part[i:].Find("is", "as") < len(part)-i:
			n.bodies++
		}
	}
}
