package standard

import (
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// maxQuoted is how deep SQL in a string may run more SQL in a string.
const maxQuoted = 3

const partlyBuilt = "it builds a part of its SQL from values"

// immediate reads what EXECUTE IMMEDIATE runs, as far as the script spells that out.
func (p *reader) immediate() (statements []model.Statement) {
	// A later round of a loop may find another text in a variable.
	if p.branched && p.Token(0).Kind != lex.String && !p.Sees("format", "(") {
		p.Gap = partlyBuilt
	}
	text := p.textAhead()
	values := p.Expr()
	var into []string
	if p.Accept("into") {
		p.List(func() { into = append(into, p.Name()) })
	}
	if p.Accept("using") {
		p.List(func() {
			values = append(values, p.Expr()...)
			p.Alias()
		})
	}
	if values = p.OfVariables(values); len(values) > 0 {
		statements = model.Evaluating(values)
	}
	body := model.Unseen("SQL that it builds")
	if !strings.HasPrefix(strings.TrimSpace(text), model.Hole) {
		body = p.inString(text)
	}
	if into != nil && len(body) == 1 && body[0].Kind == model.Run && body[0].Reason == "" {
		body = p.assign(into, body[0].Query)
	}
	return append(statements, body...)
}

// textAhead is the string that the rest of the statement makes, up to INTO or USING, with a [model.Hole]
// for each part that is not known. It reads nothing.
func (p *reader) textAhead() string {
	end := p.At
	for end < len(p.Tokens) && p.KeyAt(end) != "into" && p.KeyAt(end) != "using" {
		end = p.After(end)
	}
	var text strings.Builder
	for start, i := p.At, p.At; i <= end; i = p.After(i) {
		if i == end || p.KeyAt(i) == "|" && p.KeyAt(i+1) == "|" {
			part := p.textOf(start, i)
			if !p.Budget.Afford(len(part) / 2) {
				return model.Hole
			}
			text.WriteString(part)
			start = i + 2
		}
	}
	return text.String()
}

var placeholder = regexp.MustCompile(`%%|%[-+#0-9.']*[a-zA-Z]`)

// textOf is that of one operand of ||.
func (p *reader) textOf(start, end int) string {
	first := p.Tokens.At(start)
	switch {
	case end == start+1 && first.Kind == lex.String:
		return first.Value(p.Dialect)
	case first.Is("format") && p.After(start+1) == end && p.Tokens.At(start+2).Kind == lex.String && p.Tokens.At(start+3).Is(",", ")"):
		return placeholder.ReplaceAllStringFunc(p.Tokens[start+2].Value(p.Dialect), func(found string) string {
			if found == "%%" {
				return "%"
			}
			return model.Hole
		})
	case end == start+1, end == start+2 && first.Is(":"):
		if text, known := p.Constants["$"+strings.TrimPrefix(strings.ToLower(p.Tokens[end-1].Text), "$")]; known {
			return text
		}
	}
	return model.Hole
}

// inString reads the SQL in a string. Nothing is kept of one that is not SQL throughout.
func (p *reader) inString(text string) (statements []model.Statement) {
	unseen := model.Unseen("SQL in a string")
	// Where the dialect is not known, neither is where the comments and strings within it are.
	if p.quoted == maxQuoted || p.Dialect.Dialect == "" || !p.Budget.Afford(len(text)/4) {
		return unseen
	}
	p.quoted++
	defer func() { p.quoted-- }()
	for tokens := range lex.Statements(p.Dialect, text) {
		for i, token := range tokens {
			// Outside a string, a hole may be any SQL.
			if token.Kind != lex.String && model.HasHole(token.Text) {
				tokens[i].Text, p.Gap = onlyHoles(token.Text), partlyBuilt
			}
		}
		lowered, err := p.Lower(tokens)
		if err != nil || tokens.DefinesRoutine() {
			return unseen
		}
		statements = append(statements, lowered...)
	}
	return statements
}

// onlyHoles drops what touches a hole in a name, since the hole may be the quote that makes it a string.
func onlyHoles(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if model.HasHole(part) {
			parts[i] = model.Hole
		}
	}
	return strings.Join(parts, ".")
}
