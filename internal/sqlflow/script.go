// Package sqlflow finds which columns SQL reads, and where their values go.
//
// [Parse] reduces SQL to a [Script], which holds no literal and can be stored. [Script.Resolve]
// reads it against the tables that exist now.
package sqlflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/mysql"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/plsql"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/postgres"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/sqlite"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/tsql"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

// MaxSize is the most bytes of SQL that are parsed.
const MaxSize = 1 << 20

const maxStatements = 10_000

var (
	tooLong           = fmt.Sprintf("the SQL is longer than %d bytes, so only its start was scanned for table names", MaxSize)
	tooManyStatements = fmt.Sprintf("only the first %d statements were read", maxStatements)
)

// Script is the structure of some SQL: names, and no literal, comment or text. It is immutable, and
// equal structure gives equal JSON.
type Script struct{ stored model.Script }

// Clipped reports that the end of the SQL was not read, so that whole tables may be missing.
func (s *Script) Clipped() bool {
	return s.stored.Doubt == tooLong || s.stored.Doubt == tooManyStatements
}

// MarshalJSON gives the form to store.
func (s Script) MarshalJSON() ([]byte, error) { return json.Marshal(s.stored) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Script) UnmarshalJSON(data []byte) error {
	s.stored = model.Script{}
	return json.Unmarshal(data, &s.stored)
}

// Parse reads one or more statements. It never fails: what it cannot read becomes the table names
// that a scan finds, and a problem in the Analysis. An unknown dialect is tried as ordinary SQL.
func Parse(dialect sources.Dialect, sql string) *Script {
	p := newParser(dialect, sql)
	p.add(p.clip(sql), nil)
	return &Script{p.script}
}

var errRoutine = errors.New("it defines a routine, whose body is not followed")

type parser struct {
	dialect    *sources.Traits
	script     model.Script
	budget     lex.Budget
	statements int
	// guessed is set where the SQL may be in another dialect than the script's.
	guessed bool
	// session has what the earlier statements of a script have set up.
	session *standard.Session
	// code is set while a routine is read.
	code *reading
}

func newParser(dialect sources.Dialect, sql string) *parser {
	if !dialect.Known() || dialect.Traits().Documents {
		dialect = ""
	}
	return &parser{dialect: dialect.Traits(), script: model.Script{Dialect: dialect}, budget: lex.NewBudget(min(len(sql), MaxSize)), guessed: dialect == ""}
}

// clip cuts text that is too long to its start, which is then only scanned.
func (p *parser) clip(sql string) string {
	if len(sql) > MaxSize {
		sql, p.budget = sql[:MaxSize], 0
		p.script.Doubt = tooLong
	}
	return strings.ToValidUTF8(strings.ReplaceAll(sql, "\x00", "\ufffd"), "\ufffd")
}

// read lowers each statement. understood is unset where one is not in the dialect's syntax.
func (p *parser) read(sql string, prepare func(lex.Tokens) lex.Tokens) (statements []model.Statement, understood bool) {
	empty, understood := true, true
	parts := lex.Statements(p.dialect, sql)
	if p.dialect.Family == syntax.PLSQL {
		parts = plsql.Statements(parts)
	}
	p.session = nil
	for tokens := range parts {
		p.statements++
		if p.statements > maxStatements {
			p.script.Doubt = tooManyStatements
			break
		}
		empty = false
		if prepare != nil {
			tokens = prepare(tokens)
		}
		lowered, err := p.lowerWithoutStrings(tokens)
		understood = understood && !errors.Is(err, lex.ErrSyntax) && !errors.Is(err, lex.ErrUnclosed)
		if tokens.DefinesRoutine() && !p.isLocalFunction(tokens) {
			err = errRoutine
		}
		if err != nil {
			unread := p.scan(tokens)
			if p.budget > 0 || p.script.Doubt == "" {
				unread.Reason = err.Error()
			}
			lowered = []model.Statement{unread}
		}
		statements = append(statements, lowered...)
	}
	if empty {
		statements = []model.Statement{{Kind: model.Unread, Reason: "there is no SQL"}}
	}
	return statements, understood
}

func (p *parser) lower(tokens lex.Tokens) (statements []model.Statement, err error) {
	defer func() {
		// The parsers are young, and the value of a panic may quote the input.
		if recover() != nil {
			statements, err = nil, lex.ErrSyntax
		}
	}()
	if tokens[0].Kind == lex.Command {
		return psqlCommand(tokens[0]), nil
	}
	if slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Kind == lex.Quoted && t.Text == "" }) {
		return nil, lex.ErrSyntax
	}
	switch p.dialect.Family {
	case syntax.MySQL:
		return mysql.Lower(tokens, &p.budget)
	case syntax.TransactSQL:
		return tsql.Lower(tokens, &p.budget)
	case syntax.Postgres:
		if p.code != nil {
			return postgres.LowerCode(p.code, tokens)
		}
		return postgres.Lower(p.dialect, tokens, &p.budget)
	case syntax.SQLite:
		tokens = sqlite.WithoutHiddenColumns(tokens)
	case syntax.PLSQL:
		if p.code == nil && plsql.IsBlock(tokens) {
			return p.block(tokens), nil
		}
	}
	if p.session == nil {
		p.session = standard.NewSession(p.dialect, &p.budget)
	}
	return p.session.Lower(tokens)
}

// block reads PL/SQL within a script, where no catalog says which words of its strings may be kept.
func (p *parser) block(tokens lex.Tokens) []model.Statement {
	p.code = &reading{parser: p, knows: func(string) bool { return false }, inScript: true}
	defer func() { p.code = nil }()
	return plsql.LowerBatch(p.code, tokens)
}

// isLocalFunction reports a function that lasts for the script, and reads no table.
func (p *parser) isLocalFunction(tokens lex.Tokens) bool {
	at := tokens.Find("function")
	if p.dialect.Family != syntax.Standard || !tokens.At(at-1).Is("temp", "temporary") {
		return false
	}
	mayBeQuery := func(t lex.Token) bool { return t.Kind == lex.String && bringsTable.MatchString(t.Text) }
	return p.scan(tokens).Reads == nil && (tokens.Find("js") < len(tokens) || !slices.ContainsFunc(tokens, mayBeQuery))
}

var quietCommands = lex.NewSet(`set unset echo qecho warn timing pset x t a restrict unrestrict encoding g gset q quit`)

func psqlCommand(command lex.Token) []model.Statement {
	if words := strings.Fields(command.Text[1:]); len(words) > 0 && quietCommands[words[0]] && !strings.ContainsAny(command.Text[1:], "\\`") {
		return nil
	}
	return model.Unseen("a psql command")
}
