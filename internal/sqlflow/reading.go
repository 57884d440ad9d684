package sqlflow

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/plsql"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/tsql"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// ParseStatements is Parse for SQL that runs in one known database, as ParseRoutine reads a routine.
func ParseStatements(dialect sources.Dialect, sql string, knows func(word string) bool) *Script {
	in, sql := newReading(dialect, sql, knows)
	return in.finish(&model.Routine{Body: in.lowerText(sql)})
}

// maxDynamicDepth is how deep SQL in a string may run more SQL in a string.
const maxDynamicDepth = 3

// reading is the [model.Reading] of one routine.
type reading struct {
	*parser
	knows func(word string) bool
	words map[string]bool
	depth int
	// inScript is set where no words are kept, so that only a scan tells what unread SQL names.
	inScript bool
}

func newReading(dialect sources.Dialect, sql string, knows func(string) bool) (*reading, string) {
	in := &reading{parser: newParser(dialect, sql), knows: knows, words: map[string]bool{}}
	in.code = in
	return in, in.clip(sql)
}

func (in *reading) finish(routine *model.Routine) *Script {
	routine.Words = slices.Sorted(maps.Keys(in.words))
	routine.HomeFirst = in.dialect.Family != syntax.Postgres
	in.script.Routine = routine
	return &Script{in.script}
}

func (in *reading) Dialect() *sources.Traits { return in.dialect }

func (in *reading) Budget() *lex.Budget { return &in.budget }

func (in *reading) Knows(word string) bool { return word != "" && in.knows(word) }

func (in *reading) lowerText(sql string) (statements []model.Statement) {
	for tokens := range lex.Statements(in.dialect, sql) {
		statements = append(statements, in.Statement(tokens)...)
	}
	return statements
}

func (in *reading) Statement(tokens lex.Tokens) []model.Statement {
	if len(tokens) == 0 {
		return nil
	}
	statements, err := in.lowerWithoutStrings(tokens)
	if err != nil {
		return []model.Statement{in.Unread(tokens, err)}
	}
	return statements
}

func (in *reading) Unread(tokens lex.Tokens, why error) model.Statement {
	if in.inScript {
		unread := in.scan(tokens)
		unread.Reason = why.Error()
		return unread
	}
	model.NoteStrings(in, tokens)
	for _, token := range tokens {
		if token.IsName() {
			in.Note(token.Text)
		}
	}
	return model.Statement{Kind: model.Unread, Reason: why.Error()}
}

func (in *reading) Note(text string) {
	for _, word := range in.known(text) {
		in.words[word] = true
	}
}

// known lists the words of a text that the catalog knows. A name with spaces or signs in it is found
// where it is the whole text, or stands between quotes.
func (in *reading) known(text string) []string {
	words := strings.FieldsFunc(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	words = append(words, strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("\"'`[]", c) })...)
	if strings.ContainsAny(text, "$#") {
		words = append(words, strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(".,;()=", c) })...)
	}
	words = model.Map(slices.DeleteFunc(words, func(word string) bool { return !in.Knows(word) }), strings.ToLower)
	slices.Sort(words)
	return slices.Compact(words)
}

func (in *reading) Dynamic(texts ...string) model.Statement {
	dynamic := model.Statement{Kind: model.Dynamic, Built: len(texts) == 0, AllLoose: len(texts) == 0}
	texts = model.Map(texts, func(text string) string {
		// A gap within a comment may end that comment.
		if bare := model.WithoutComments(in.dialect, text); strings.Contains(text, model.Gap) && strings.Count(bare, model.Gap) == strings.Count(text, model.Gap) {
			return bare
		}
		return text
	})
	var arms []model.Arm
	for _, text := range texts {
		if body, whole := in.constant(text); whole {
			arms = append(arms, model.Arm{Body: body})
			continue
		}
		in.Note(text)
		dynamic.Built = true
		dynamic.AllLoose = dynamic.AllLoose || strings.HasPrefix(strings.TrimSpace(text), model.Gap)
	}
	if dynamic.Built && slices.ContainsFunc(texts, in.computesTable) {
		dynamic.Loose = in.known(strings.Join(texts, " "))
	}
	if len(arms) == 1 {
		dynamic.Body = arms[0].Body
	} else if len(arms) > 1 {
		arms[len(arms)-1].Else = true
		dynamic.Body = []model.Statement{{Kind: model.Branch, Arms: arms}}
	}
	return dynamic
}

// constant reads a text that has no gap. Nothing is kept of one that is not SQL throughout.
func (in *reading) constant(text string) (body []model.Statement, whole bool) {
	if strings.Contains(text, model.Gap) || in.depth == maxDynamicDepth {
		return nil, false
	}
	in.depth++
	body = in.lowerBatch(text)
	in.depth--
	return body, !slices.ContainsFunc(body, func(s model.Statement) bool { return s.Kind == model.Unread && s.Call == nil })
}

// lowerBatch reads the SQL in a string, which in some families may be procedural.
func (in *reading) lowerBatch(text string) []model.Statement {
	switch in.dialect.Family {
	case syntax.TransactSQL:
		return tsql.LowerBatch(in, lex.All(in.dialect, text))
	case syntax.PLSQL:
		return plsql.LowerBatch(in, lex.All(in.dialect, text))
	}
	return in.lowerText(text)
}

var leadsToTable = lex.NewSet(`from join into update table only using truncate view exists references copy`)

// computesTable reports whether a gap stands where a table's name, or a part of one, does.
func (in *reading) computesTable(text string) bool {
	const mark = "schemagate_gap"
	tokens := lex.All(in.dialect, strings.ReplaceAll(text, model.Gap, mark))
	for i, token := range tokens {
		if token.Kind == lex.Unclosed {
			return true
		}
		if !token.IsName() || !strings.Contains(token.Text, mark) {
			continue
		}
		if tokens.At(i - 1).Is(".") {
			i -= 2
		}
		if before := tokens.At(i - 1); leadsToTable.Has(before) || before.Is("on") && tokens.At(0).Is("create", "drop") {
			return true
		}
	}
	return false
}
