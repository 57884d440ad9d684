package mysql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// inert statements use no table and no routine.
var inert = lex.NewSet(`leave iterate goto null raise close deallocate commit rollback start savepoint release unlock xa kill`)

// simple lowers a statement that holds no other.
func (p *program) simple(tokens lex.Tokens) []model.Statement {
	first, rest := tokens.At(0), tokens.From(1)
	name, afterName := tokens.Name(0)
	switch {
	case tokens.Match(afterName, ":", "="):
		return p.assignment(tokens)
	case inert.Has(first), tokens.Match(0, "drop", "prepare"):
		return nil
	case first.Is("set"):
		return p.set(rest)
	case first.Is("return") && len(rest) == 0:
		return []model.Statement{{Kind: model.Return}}
	case first.Is("return"):
		return []model.Statement{{Kind: model.Return, Query: &model.Query{Items: []model.Item{{Expr: p.expr(rest)}}}, Single: true}}
	case first.Is("exit", "continue"):
		return model.Evaluating(p.expr(rest.From(rest.Find("when") + 1)))
	case first.Is("open"):
		return p.open(rest)
	case first.Is("fetch"):
		at := rest.Find("into")
		into, _ := p.targets(rest.From(at + 1))
		return p.fetch(rest.At(at-1), into)
	case first.Is("signal", "resignal"):
		return p.signal(rest.From(rest.Find("set") + 1))
	case first.Is("get"):
		p.forgetNamed(rest)
		return nil
	case first.Is("prepare", "execute"):
		return p.dynamic(tokens)
	case first.Is("call"):
		p.forgetNamed(rest)
		if arguments, _ := rest.Enclosed(); p.members[strings.ToLower(rest.At(0).Text)] {
			return model.Evaluating(p.expr(arguments))
		}
	case name != nil && !first.Is("select", "do", "values") && (afterName == len(tokens) || tokens.At(afterName).Is("(")):
		return p.simple(append(lex.Tokens{word("call")}, spaced(tokens)...)) // Oracle's way to call.
	case first.Is("select", "with", "(", "table", "values"):
		return p.selection(tokens)
	}
	return p.lower(tokens)
}

func word(text string) lex.Token { return lex.Token{Kind: lex.Word, Text: text, Spaced: true} }

// spaced makes tokens fit to follow a word.
func spaced(tokens lex.Tokens) lex.Tokens {
	tokens = slices.Clone(tokens)
	if len(tokens) > 0 {
		tokens[0].Spaced = true
	}
	return tokens
}

// parse gives a statement to the parser, without what only a routine may write.
func (p *program) parse(tokens lex.Tokens) ([]model.Statement, error) {
	plain := make(lex.Tokens, 0, len(tokens))
	for i := 0; i < len(tokens); i++ {
		token, previous := tokens[i], tokens.At(i-1)
		isCount := previous.Is("limit", "offset") || previous.Is(",") && tokens.At(i-3).Is("limit") || tokens.At(i-2).Is("fetch")
		switch {
		case tokens.At(i+1).Is("%") && tokens.At(i+2).Is("found", "notfound", "rowcount", "isopen") && (token.Is("sql") || p.cursors[strings.ToLower(token.Text)]):
			token, i = word("null"), i+2
		case p.oracle && token.Is("sqlcode", "sqlerrm", "sysdate", "rownum") && !tokens.At(i+1).Is("("):
			token = word("null")
		case isCount && token.IsName() && p.variables[strings.ToLower(token.Text)]:
			token = lex.Token{Kind: lex.Number, Text: "1", Spaced: true}
		case previous.Is("@") && tokens.Match(i+1, ":", "="):
			p.assign("@"+token.Text, nil)
		}
		plain = append(plain, token)
	}
	return (&lowerer{userVariables: p.userVariables}).lower(plain, p.in.Budget())
}

func (p *program) lower(tokens lex.Tokens) []model.Statement {
	statements, err := p.parse(tokens)
	if err != nil {
		return []model.Statement{p.in.Unread(tokens, err)}
	}
	if p.dropsIfExists && tokens.Find("drop") < len(tokens) && tokens.Find("add", "change", "modify", "rename") == len(tokens) {
		for i := range statements {
			statements[i].Columns, statements[i].Parts = nil, nil
		}
	}
	return statements
}

// query gives any number of unknown values for one that cannot be read.
func (p *program) query(tokens lex.Tokens) *model.Query {
	statements, err := p.parse(tokens)
	if err == nil && len(statements) == 1 && statements[0].Kind == model.Run {
		return statements[0].Query
	}
	p.unread = append(p.unread, p.in.Unread(tokens, cmp.Or(err, lex.ErrSyntax)))
	return &model.Query{Items: []model.Item{{Many: true}}}
}

// expr reads one expression, or several with commas between.
func (p *program) expr(tokens lex.Tokens) (terms model.Expr) {
	if !slices.ContainsFunc(tokens, lex.Token.IsName) {
		return nil
	}
	q := p.query(append(lex.Tokens{word("select")}, spaced(tokens)...))
	if q.From != nil || q.Branches != nil {
		return model.Expr{{Query: q}}
	}
	for _, item := range q.Items {
		terms = append(terms, item.Expr...)
	}
	return terms
}

// selection takes the variables out of SELECT … INTO, wherever they stand.
func (p *program) selection(tokens lex.Tokens) []model.Statement {
	at := slices.IndexFunc(tokens, func(t lex.Token) bool { return t.Is("into") })
	if at < 0 || tokens.At(at+1).Is("outfile", "dumpfile") {
		return p.lower(tokens)
	}
	into, rest := p.targets(tokens[at+1:])
	return []model.Statement{{Kind: model.Set, Into: into, Query: p.query(slices.Concat(tokens[:at], spaced(rest)))}}
}

// targets reads a list of variables, whose texts are then unknown.
func (p *program) targets(tokens lex.Tokens) (into []model.Name, rest lex.Tokens) {
	for {
		var name model.Name
		name, tokens = p.variable(tokens)
		into = append(into, name)
		p.assign(name.Last(), nil)
		if !tokens.At(0).Is(",") {
			return into, tokens
		}
		tokens = tokens[1:]
	}
}

// variable reads "total", "new.total" or "@total".
func (p *program) variable(tokens lex.Tokens) (name model.Name, rest lex.Tokens) {
	if !tokens.At(0).Is("@") {
		return dottedName(tokens)
	}
	text, end := cmp.Or(tokens.At(1).Value(p.in.Dialect()), tokens.At(1).Text), 2
	for ; tokens.At(end).Is(".") && !tokens.At(end).Spaced; end += 2 {
		text += "." + tokens.At(end+1).Text
	}
	return userVariable(p.userVariables, text), tokens.From(end)
}

func (p *program) set(tokens lex.Tokens) (statements []model.Statement) {
	if tokens.At(0).Is("statement") && !tokens.At(1).Is("=", ":") {
		return p.nested(func() []model.Statement { return p.simple(tokens.From(tokens.Find("for") + 1)) })
	}
	for _, entry := range tokens.Split(",") {
		statements = append(statements, p.assignment(entry)...)
	}
	return statements
}

// assignment reads "target = value". A target that is no variable is one of the server's settings.
func (p *program) assignment(tokens lex.Tokens) []model.Statement {
	value := tokens.From(tokens.Find("=") + 1)
	if !tokens.Match(0, "@", "@") {
		name, rest := p.variable(tokens)
		if rest.At(0).Is("=", ":") && (len(name) > 1 || tokens[0].Is("@") || p.variables[strings.ToLower(name.Last())]) {
			setting := model.Setting(name, p.expr(value))
			p.assign(strings.Join(name, "."), p.textsOf(value))
			return []model.Statement{setting}
		}
	}
	if len(value) == 1 { // A word alone, such as ON, is the value.
		return nil
	}
	return model.Evaluating(p.expr(value))
}

func (p *program) open(tokens lex.Tokens) []model.Statement {
	arguments, _ := tokens.Enclosed()
	return append(model.Evaluating(p.expr(arguments)), model.Statement{Kind: model.Open, Cursor: cursorName(tokens.At(0).Text)})
}

func (p *program) fetch(cursor lex.Token, into []model.Name) []model.Statement {
	if cursor.Is("row") { // FETCH GROUP NEXT ROW, in an aggregate
		return nil
	}
	return []model.Statement{{Kind: model.Set, Cursor: cursorName(cursor.Text), Into: into}}
}

func (p *program) signal(items lex.Tokens) (statements []model.Statement) {
	for _, item := range items.Split(",") {
		statements = append(statements, model.Evaluating(p.expr(item.From(2)))...)
	}
	return statements
}
