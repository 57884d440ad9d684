package sqlflow_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

var mutations = flag.Int("mutations", 30, "how many times each statement of the corpus is mutated")

// makesNames are the words near which a string is a name.
var makesNames = lex.NewSet(`pivot identifier use catalog search_path current_schema`)

// mutated has some tokens dropped, repeated, swapped, taken from another statement, or turned into a string.
func mutated(random *rand.Rand, tokens, other lex.Tokens) lex.Tokens {
	tokens = slices.Clone(tokens)
	for range 1 + random.IntN(3) {
		i, j := random.IntN(len(tokens)), random.IntN(len(other))
		switch random.IntN(7) {
		case 0:
			tokens = tokens[:i+1]
		case 1:
			tokens = slices.Insert(tokens, i, other[j:min(j+1+random.IntN(6), len(other))]...)
		case 2:
			tokens[i] = other[j]
		case 3:
			k := random.IntN(len(tokens))
			tokens[i], tokens[k] = tokens[k], tokens[i]
		case 4:
			tokens = slices.Delete(tokens, i, min(i+1, len(tokens)-1))
		default:
			tokens[i] = lex.Token{Kind: lex.String, Text: "'hunter2'", Spaced: true}
		}
	}
	return tokens
}

func TestNoMutationPanicsLoopsOrKeepsALiteral(t *testing.T) {
	examples := slices.DeleteFunc(readCorpus(t), func(e example) bool {
		family := e.dialect.Traits().Family
		return family != syntax.Standard && family != syntax.PLSQL && family != syntax.SQLite
	})
	catalogs, random := map[sources.Dialect]sqlflow.Catalog{}, rand.New(rand.NewPCG(15, 1))
	read := 0
	for _, e := range examples {
		catalogs[e.dialect] = shopIn(e.dialect)
		for range *mutations {
			other := examples[random.IntN(len(examples))]
			dialect := []sources.Dialect{e.dialect, e.dialect, other.dialect}[random.IntN(3)]
			tokens := mutated(random, lex.All(e.dialect.Traits(), e.sql), lex.All(other.dialect.Traits(), other.sql))
			sql := tokens.Written()
			if lowerUnguarded(t, dialect, sql) {
				read++
			}
			script, data := stored(t, sqlflow.Parse(dialect, sql))
			analysis := script.Resolve(catalogs[e.dialect])
			if strings.Contains(data+analysis.Problem, "hunter2") && !mayBeName(dialect, tokens) {
				t.Errorf("as %q, %s\nis stored as %s", dialect, sql, data)
			}
			if analysis.Problem == "" && slices.ContainsFunc(analysis.Reads, func(read sqlflow.Read) bool { return !read.Certain }) {
				t.Errorf("as %q, %s\nis uncertain without a problem", dialect, sql)
			}
		}
	}
	if total := len(examples) * *mutations; read < total/20 {
		t.Errorf("only %d of %d were read", read, total)
	}
}

// lowerUnguarded runs the parser without the recovery that Parse puts around it.
func lowerUnguarded(t *testing.T, dialect sources.Dialect, sql string) (read bool) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("as %q, %s\npanics: %v", dialect, sql, cause)
		}
	}()
	budget := lex.NewBudget(len(sql))
	session := standard.NewSession(dialect.Traits(), &budget)
	read = true
	for tokens := range lex.Statements(dialect.Traits(), sql) {
		_, err := session.Lower(tokens)
		read = read && err == nil
	}
	return read
}

// mayBeName reports whether the engine would take the string for one.
func mayBeName(dialect sources.Dialect, tokens lex.Tokens) bool {
	for i, token := range tokens {
		if makesNames.Has(token) || tokens.Match(i, "table", "(") || token.Text == "'hunter2'" && tokens.At(i-1).Is("as") {
			return true
		}
	}
	return dialect.Traits().Family == syntax.SQLite // It takes one wherever only a name can stand.
}
