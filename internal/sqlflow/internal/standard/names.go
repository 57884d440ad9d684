package standard

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

const (
	computedTable = "it computes a table's name"
	usesFiles     = "it reads or writes files, whose columns are not followed"
)

// reserved words are never a bare name.
var reserved = lex.NewSet(`select from where having union intersect on join and or not as when then else in is into using #`)

func (p *parser) spell(token lex.Token) string { return token.Spelling(p.dialect) }

// seesName reports whether a name that is no reserved word lies some way ahead.
func (p *parser) seesName(ahead int) bool {
	token := p.token(ahead)
	return token.Kind == lex.Quoted || token.Kind == lex.Word && !reserved[p.key(ahead)]
}

// name reads one part, which may be any word.
func (p *parser) name() string {
	switch token := p.next(); {
	case token.IsName():
		return p.spell(token)
	case token.Kind == lex.String && p.dialect.Family == syntax.SQLite:
		return token.Value(p.dialect)
	}
	p.fail()
	return ""
}

// names reads a list of them in parentheses, and passes over what follows each, such as a type.
func (p *parser) names() (names []string) {
	p.enclosed(func() {
		names = append(names, p.name())
		p.passEntry()
	})
	return names
}

// passEntry goes to the comma that ends a column's definition, past those in STRUCT<…>.
func (p *parser) passEntry() {
	for p.passUntil(",", "<"); p.sees("<"); p.passUntil(",", "<") {
		p.passAngles()
	}
}

// dotted reads a name of several parts. It stops before ".*".
func (p *parser) dotted() model.Name {
	name := p.part(make(model.Name, 0, 2))
	for p.sees(".") && p.token(1).IsName() {
		p.skip(1)
		name = p.part(name)
	}
	return name
}

func (p *parser) part(name model.Name) model.Name {
	if p.dialect.PathsInQuotes && p.token(0).Kind == lex.Quoted {
		parts := strings.Split(p.next().Text, ".")
		if slices.Contains(parts, "") {
			p.fail()
		}
		return append(name, parts...)
	}
	return append(name, p.name())
}

// tableName gives a [model.Hole] for one that is not in the text.
func (p *parser) tableName() model.Name {
	switch {
	case p.is(0, "identifier", "table") && p.is(1, "("):
		p.skip(1)
		if name := p.constantName(); name != nil {
			return name
		}
		p.gap = computedTable
		return model.Name{model.Hole}
	case p.seesFiles():
		p.skip(3)
		p.gap = usesFiles
		return model.Name{model.Hole}
	case !p.seesName(0) && p.dialect.Family != syntax.SQLite:
		p.fail()
	}
	name := p.pathPart(nil)
	for p.accept(".") {
		if p.accept(".") {
			name = append(name, "")
		}
		name = p.pathPart(name)
	}
	if p.dialect.PathsInQuotes { // A partition or a time may follow the name.
		last := &name[len(name)-1]
		if at := strings.IndexAny(*last, "$@"); at > 0 {
			*last = (*last)[:at]
		}
	}
	if strings.Contains(name.Last(), substituted) {
		p.gap = computedTable
	}
	return name
}

// seesFiles is for parquet.`/a/b`.
func (p *parser) seesFiles() bool {
	return p.dialect.FilesInFrom && p.is(1, ".") && p.token(2).Kind == lex.Quoted && strings.Contains(p.token(2).Text, "/")
}

// pathPart is part, where my-project and events_* need no quotes.
func (p *parser) pathPart(name model.Name) model.Name {
	if !p.dialect.PathsInQuotes || p.token(0).Kind == lex.Quoted {
		return p.part(name)
	}
	var text strings.Builder
	for first := true; first || !p.token(0).Spaced; first = false {
		if kind := p.token(0).Kind; kind != lex.Word && kind != lex.Number && !p.is(0, "-", "*") {
			break
		}
		text.WriteString(p.next().Text)
	}
	if text.Len() == 0 {
		p.fail()
	}
	return append(name, text.String())
}

// constantName reads the parentheses of IDENTIFIER('a.b'). It is nil unless they hold a name that is known.
func (p *parser) constantName() model.Name {
	text, known := "", p.is(2, ")")
	if token := p.token(1); token.Kind == lex.String {
		text = token.Value(p.dialect)
	} else {
		text = p.constants[strings.ToLower(token.Text)]
	}
	p.pass()
	if !known || !p.budget.Afford(len(text)) {
		return nil
	}
	inner := newParser(p.Session, lex.All(p.dialect, text))
	if !inner.seesName(0) || inner.is(1, "(") {
		return nil
	}
	if name := inner.tableName(); inner.err == nil && inner.done() && inner.gap == "" {
		return name
	}
	return nil
}

// substituted marks the hole that ${name} leaves.
const substituted = model.Hole + "$"

// withHoles makes one word of ${name} and the words that touch it, which the engine's client fills in.
func withHoles(tokens lex.Tokens) lex.Tokens {
	starts := func(i int) bool {
		return tokens[i].Text == "$" && tokens[i].Kind != lex.Quoted && tokens.At(i+1).Is("{")
	}
	var kept lex.Tokens
	from := 0
	for i := 0; i < len(tokens); i++ {
		if !starts(i) && (tokens[i].Kind != lex.Word || !strings.HasSuffix(tokens[i].Text, "$") || !tokens.At(i+1).Is("{")) {
			continue
		}
		kept = append(append(kept, tokens[from:i]...), lex.Token{Kind: lex.Word, Text: substituted, Spaced: true})
		for i < len(tokens) && !tokens[i].Is("}") {
			i++
		}
		if after := tokens.At(i + 1); after.Kind == lex.Word && !after.Spaced {
			i++
		}
		from = i + 1
	}
	if kept == nil {
		return tokens
	}
	return append(kept, tokens.From(from)...)
}

var (
	// followers start a clause, whatever comes after them.
	followers = lex.NewSet(`except inner cross natural set with values`)
	// mayFollow start one unless the list or the query ends there.
	mayFollow = lex.NewSet(`limit offset fetch qualify window minus for returning return insert log`)
)

// endsList reports whether the next word starts a clause, and so is no alias.
func (p *parser) endsList() bool {
	switch key := p.key(0); key {
	case "group", "order", "cluster", "distribute", "sort", "connect", "indexed":
		return p.is(1, "by", "siblings", "and")
	case "start":
		return p.is(1, "with")
	case "lateral":
		return p.is(1, "view")
	case "left", "right", "full", "outer", "semi", "anti", "asof":
		return p.is(1, "join", "outer", "semi", "anti", "apply", "union", "intersect", "except")
	case "match_condition":
		return p.is(1, "(")
	case "log":
		return p.is(1, "errors")
	case "values":
		return !p.is(1, ",", "from")
	default:
		return reserved[key] || followers[key] || mayFollow[key] && p.token(1).Kind != lex.End && !p.is(1, ",", ")", "from", "on", "where", "join")
	}
}

// alias is empty where there is none.
func (p *parser) alias() string {
	switch token := p.token(0); {
	case p.sees("as") && !p.is(1, "("):
		p.skip(1)
		if token = p.token(0); token.Kind == lex.String && p.dialect.Family != syntax.SQLite {
			return p.next().Value(p.dialect)
		}
		return p.name()
	case token.Kind == lex.Quoted, token.Kind == lex.Word && !p.endsList():
		return p.name()
	}
	return ""
}
