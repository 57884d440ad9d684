package query

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

const (
	computedTable = "it computes a table's name"
	usesLink      = "it reads a table through a database link, which is not followed"
	usesFiles     = "it reads or writes files, whose columns are not followed"
)

// reserved words are never a bare name.
var reserved = lex.NewSet(`select from where having union intersect on join and or not as when then else in is into using #`)

// Spell is the name that the engine looks up.
func (p *Parser) Spell(token lex.Token) string { return token.Spelling(p.Dialect) }

// SeesName reports whether a name that is no reserved word lies some way ahead.
func (p *Parser) SeesName(ahead int) bool {
	token := p.Token(ahead)
	return token.Kind == lex.Quoted || token.Kind == lex.Word && !reserved[p.Key(ahead)]
}

// Name reads one part, which may be any word.
func (p *Parser) Name() string {
	switch token := p.Next(); {
	case token.IsName():
		return p.Spell(token)
	case token.Kind == lex.String && p.Dialect.Family == syntax.SQLite:
		return token.Value(p.Dialect)
	}
	p.Fail()
	return ""
}

// Names reads a list of them in parentheses, and passes over what follows each, such as a type.
func (p *Parser) Names() (names []string) {
	p.Enclosed(func() {
		names = append(names, p.Name())
		p.PassEntry()
	})
	return names
}

// PassEntry goes to the comma that ends a column's definition, past those in STRUCT<…>.
func (p *Parser) PassEntry() {
	for p.PassUntil(",", "<"); p.Sees("<"); p.PassUntil(",", "<") {
		p.passAngles()
	}
}

// Dotted reads a name of several parts. It stops before ".*".
func (p *Parser) Dotted() model.Name {
	name := p.part(make(model.Name, 0, 2))
	for p.Sees(".") && p.Token(1).IsName() {
		p.Skip(1)
		name = p.part(name)
	}
	return name
}

func (p *Parser) part(name model.Name) model.Name {
	if p.Dialect.PathsInQuotes && p.Token(0).Kind == lex.Quoted {
		parts := strings.Split(p.Next().Text, ".")
		if slices.Contains(parts, "") {
			p.Fail()
		}
		return append(name, parts...)
	}
	return append(name, p.Name())
}

// TableName gives a [model.Hole] for one that is not in the text.
func (p *Parser) TableName() model.Name {
	switch {
	case p.Is(0, "identifier", "table") && p.Is(1, "("):
		p.Skip(1)
		if name := p.constantName(); name != nil {
			return name
		}
		p.Gap = computedTable
		return model.Name{model.Hole}
	case p.seesFiles():
		p.Skip(3)
		p.Gap = usesFiles
		return model.Name{model.Hole}
	case !p.SeesName(0) && p.Dialect.Family != syntax.SQLite:
		p.Fail()
	}
	name := p.pathPart(nil)
	for p.Accept(".") {
		if p.Accept(".") {
			name = append(name, "")
		}
		name = p.pathPart(name)
	}
	if p.Dialect.PathsInQuotes { // A partition or a time may follow the name.
		last := &name[len(name)-1]
		if at := strings.IndexAny(*last, "$@"); at > 0 {
			*last = (*last)[:at]
		}
	}
	if temporary := p.Dialect.TemporarySchema; len(name) == 2 && temporary != "" && strings.EqualFold(name[0], temporary) {
		name[0] = temporary
	}
	if strings.Contains(name.Last(), substituted) {
		p.Gap = computedTable
	}
	return name
}

// seesFiles is for parquet.`/a/b`. Spark's SQL may be taken for that of another engine of its lake.
func (p *Parser) seesFiles() bool {
	return p.Dialect.Lake && p.Is(1, ".") && p.Token(2).Kind == lex.Quoted && strings.Contains(p.Token(2).Text, "/")
}

// pathPart is part, where my-project and events_* need no quotes.
func (p *Parser) pathPart(name model.Name) model.Name {
	if !p.Dialect.PathsInQuotes || p.Token(0).Kind == lex.Quoted {
		return p.part(name)
	}
	var text strings.Builder
	for first := true; first || !p.Token(0).Spaced; first = false {
		if kind := p.Token(0).Kind; kind != lex.Word && kind != lex.Number && !p.Is(0, "-", "*") {
			break
		}
		text.WriteString(p.Next().Text)
	}
	if text.Len() == 0 {
		p.Fail()
	}
	return append(name, text.String())
}

// constantName reads the parentheses of IDENTIFIER('a.b'). It is nil unless they hold a name that is known.
func (p *Parser) constantName() model.Name {
	text, known := "", p.Is(2, ")")
	switch token := p.Token(1); {
	case token.Kind == lex.String:
		text = token.Value(p.Dialect)
	case token.Is(":"):
		text, known = p.Constants["$"+p.Key(2)], p.Is(3, ")")
	default:
		text = p.Constants["$"+strings.TrimPrefix(strings.ToLower(token.Text), "$")]
	}
	if p.Pass(); !known {
		return nil
	}
	return p.nameIn(text)
}

// nameIn is nil unless the text is a name, and nothing else.
func (p *Parser) nameIn(text string) model.Name {
	if !p.Budget.Afford(len(text)) {
		return nil
	}
	inner := NewParser(p.State, lex.All(p.Dialect, text))
	if !inner.SeesName(0) || inner.Is(1, "(") {
		return nil
	}
	if name := inner.TableName(); inner.Err == nil && inner.Done() && inner.Gap == "" && !model.HasHole(text) {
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
func (p *Parser) endsList() bool {
	switch key := p.Key(0); key {
	case "group", "order", "cluster", "distribute", "sort", "connect", "indexed":
		return p.Is(1, "by", "siblings", "and")
	case "start":
		return p.Is(1, "with")
	case "lateral":
		return p.Is(1, "view")
	case "left", "right", "full", "outer", "semi", "anti", "asof":
		return p.Is(1, "join", "outer", "semi", "anti", "apply", "union", "intersect", "except")
	case "match_condition":
		return p.Is(1, "(")
	case "log":
		return p.Is(1, "errors")
	case "values":
		return !p.Is(1, ",", "from")
	default:
		return reserved[key] || followers[key] || mayFollow[key] && p.Token(1).Kind != lex.End && !p.Is(1, ",", ")", "from", "on", "where", "join")
	}
}

// Alias is empty where there is none.
func (p *Parser) Alias() string {
	switch token := p.Token(0); {
	case p.Sees("as") && !p.Is(1, "("):
		p.Skip(1)
		if token = p.Token(0); token.Kind == lex.String && p.Dialect.Family != syntax.SQLite {
			return p.Next().Value(p.Dialect)
		}
		return p.Name()
	case token.Kind == lex.Quoted, token.Kind == lex.Word && !p.endsList():
		return p.Name()
	}
	return ""
}

// Variable is :name, @name or $name, which is nothing unless the script has set it.
func (p *Parser) Variable(name string) model.Expr {
	if name = strings.ToLower(name); p.Variables[name] {
		return model.Expr{{Column: model.Name{"@" + name}}}
	}
	return nil
}

// OfVariables keeps what an expression outside any query can read. Its other names are the engine's own.
func (p *Parser) OfVariables(e model.Expr) model.Expr {
	e = slices.DeleteFunc(e, func(term model.Term) bool {
		return term.Column != nil && !p.Variables[strings.ToLower(strings.TrimPrefix(term.Column[0], "@"))]
	})
	for i, term := range e {
		if p.Dialect.DollarNames && len(term.Column) == 1 && !strings.HasPrefix(term.Column[0], "@") {
			e[i].Column = model.Name{"@" + strings.ToLower(term.Column[0])}
		}
	}
	return e
}
