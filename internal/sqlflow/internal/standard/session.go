// Package standard parses the statements of standard SQL, with all that the warehouses, Oracle and SQLite
// add to them. Package query reads the queries and expressions within.
package standard

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/standard/query"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// Session reads the statements of one script, in order. Its blocks are not nested in the model:
// the lexer cuts at each semicolon, and every branch is read as if it ran.
type Session struct {
	shared query.State
	// created has the names of the tables made so far, in lower case.
	created map[string]bool
	// branched is set once a statement may not have run, and declaring within a list of declarations.
	branched, declaring bool
	// quoted counts the strings that the current statement is in.
	quoted int
}

// reader is where the reading of one statement stands.
type reader struct {
	*query.Parser
	*Session
}

// NewSession charges its work to the budget.
func NewSession(dialect *sources.Traits, budget *lex.Budget) *Session {
	return &Session{shared: query.State{Dialect: dialect, Budget: budget}}
}

// Lower parses one statement.
func (s *Session) Lower(tokens lex.Tokens) ([]model.Statement, error) {
	if err := s.shared.Budget.Admit(tokens, func(lex.Tokens, int) int { return 1 }); err != nil {
		return nil, err
	}
	p := &reader{query.NewParser(&s.shared, tokens), s}
	statements := p.statement()
	if p.At < len(p.Tokens) {
		p.Fail()
	}
	if p.Err != nil {
		return nil, p.Err
	}
	if p.Gap != "" && len(statements) > 0 && statements[0].Reason == "" {
		statements[0].Reason = p.Gap
	}
	return statements, nil
}
