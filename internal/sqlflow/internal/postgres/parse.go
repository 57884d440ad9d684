// Package postgres lowers PostgreSQL to the model.
package postgres

import (
	"errors"
	"strconv"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

type lowerer struct {
	dialect     *sources.Traits
	unsupported bool

	// code is set within a database's own code, where types and known words are kept too.
	code model.Reading
	// strings are the values for which the parser is then given stand-ins.
	strings []string
	// noted is set once their words have been noted.
	noted bool
	// inTrigger is set where "new" and "old" are a trigger's rows.
	inTrigger bool
	// blanksParameters is set where $1 may stand for a string, and is no variable.
	blanksParameters bool
}

// Lower parses one statement.
func Lower(dialect *sources.Traits, tokens lex.Tokens, budget *lex.Budget) ([]model.Statement, error) {
	return (&lowerer{dialect: dialect, blanksParameters: true}).lower(tokens, budget)
}

// LowerCode is Lower within a database's own code.
func LowerCode(in model.Reading, tokens lex.Tokens) ([]model.Statement, error) {
	l := &lowerer{dialect: in.Dialect(), code: in}
	statements, err := l.lower(tokens, in.Budget())
	if errors.Is(err, lex.ErrSyntax) {
		return (&lowerer{dialect: in.Dialect(), code: in, blanksParameters: true}).lower(tokens, in.Budget())
	}
	return statements, err
}

func (l *lowerer) lower(tokens lex.Tokens, budget *lex.Budget) ([]model.Statement, error) {
	nodes, err := l.parse(tokens, budget)
	if err != nil {
		return nil, err
	}
	var statements []model.Statement
	for _, raw := range nodes {
		statements = append(statements, l.statement(raw.Stmt)...)
	}
	if l.unsupported {
		return nil, lex.ErrSyntax
	}
	return statements, nil
}

// parse gives at least one statement.
func (l *lowerer) parse(tokens lex.Tokens, budget *lex.Budget) ([]*ast.RawStmt, error) {
	if err := budget.Admit(tokens, rereads); err != nil {
		return nil, err
	}
	tree, err := oliphant.Parse(l.text(tokens))
	if err != nil || len(tree.Stmts) == 0 {
		return nil, lex.ErrSyntax
	}
	return tree.Stmts, nil
}

// rereads covers each place where the parser backtracks.
func rereads(tokens lex.Tokens, i int) int {
	if tokens[i].Is("(") && tokens.At(i-1).Is("substring", "overlay", "json_object") {
		return 2
	}
	return lex.SubqueryRereads(tokens, i)
}

func (l *lowerer) text(tokens lex.Tokens) string {
	var text lex.Text
	text.Grow(8 * len(tokens))
	for i, token := range tokens {
		switch {
		case token.Kind == lex.Parameter && !l.blanksParameters:
			text.Put(token, token.Text)
		case token.Kind == lex.Parameter && tokens.At(i+1).Is("[", "."):
			text.Put(token, "$1")
		case token.Kind == lex.Parameter:
			// pg_stat_statements also writes "interval $1", where only a string will do.
			text.Put(token, " '' ")
		case token.Kind == lex.String && tokens.At(i-1).Kind == lex.String: // one string, over several lines
			if l.code != nil {
				l.strings[len(l.strings)-1] += token.Value(l.dialect)
			}
		case token.Kind == lex.String && l.code != nil:
			text.Put(token, "'"+stringSign+strconv.Itoa(len(l.strings))+"'")
			l.strings = append(l.strings, token.Value(l.dialect))
		default:
			text.Copy(token, `"`, `"`)
		}
	}
	return text.String()
}
