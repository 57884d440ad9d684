// Package sqlcheck tells whether the names in a query are a database's, and mends those that are misspelt.
// It never runs the query, and keeps nothing of it.
package sqlcheck

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// MaxSize is the most bytes of SQL that are checked.
const MaxSize = 256 << 10

const maxIssues = 50

// Database is what a query is checked against.
type Database struct {
	Snapshot *sources.Snapshot
	Catalog  dbcode.Catalog
	Coverage sources.Coverage
}

// Result is an all-clear only if it has no issue and no gap.
type Result struct {
	Issues []*Issue
	// Gaps say what could not be checked.
	Gaps []string
	// Corrected is the query with each issue's first suggestion. It is empty unless that mends them all.
	Corrected string
}

// Issue is one reason for which the server would refuse the query.
type Issue struct {
	Kind    use.FaultKind
	Message string
	// Line is 0 where it is not known.
	Line int
	// Suggestions are written as SQL, best first.
	Suggestions []string
	Certain     bool
}

// Validate refuses what cannot be checked, before anything is read for it.
func Validate(dialect sources.Dialect, sql string) error {
	switch traits := dialect.Traits(); {
	case traits.Documents:
		return fault.New(fault.BadUserInput, "%s has no SQL", traits.Title)
	case strings.TrimSpace(sql) == "":
		return fault.New(fault.BadUserInput, "there is no SQL to check")
	case len(sql) > MaxSize:
		return fault.New(fault.LimitExceeded, "at most %d KiB of SQL can be checked at once", MaxSize>>10)
	}
	return nil
}

// Check mends one name at a time and reads the query again, since a misspelt table hides what is wrong with its
// columns. afford is asked before each stretch of work, as in [dbcode.Consumer.Resolve].
func Check(db Database, sql string, afford func(work int) bool) *Result {
	c := &checker{Database: db, dialect: db.Snapshot.Rules().Dialect.Traits(), afford: afford, allowance: trialBytes}
	result, q := &Result{}, c.read(sql)
	seen, mended := map[string]bool{}, true
	for len(result.Issues) < maxIssues {
		i := slices.IndexFunc(q.faults, func(f use.Fault) bool { return !seen[f.Message] })
		if i < 0 {
			break
		}
		f := q.faults[i]
		seen[f.Message] = true
		issue, corrected := c.explain(q, f)
		result.Issues = append(result.Issues, issue)
		if corrected == nil {
			mended = false
		} else {
			q = corrected
		}
	}
	if mended && len(result.Issues) > 0 && len(q.faults) == 0 {
		result.Corrected = q.sql
	}
	slices.SortStableFunc(result.Issues, func(a, b *Issue) int { return a.Line - b.Line })
	result.Gaps = c.gaps(q)
	if slices.ContainsFunc(q.faults, func(f use.Fault) bool { return !seen[f.Message] }) {
		result.Gaps = append(result.Gaps, "there are more issues than are listed")
	}
	return result
}

// trialBytes bounds all that is read again to try corrections. Past it, issues have no suggestions.
const trialBytes = 1 << 20

type checker struct {
	Database
	dialect   *sources.Traits
	afford    func(work int) bool
	allowance int
}

// query is some SQL, with what is wrong with it.
type query struct {
	sql        string
	tokens     lex.Tokens
	spans      []lex.Span
	resolution dbcode.Resolution
	faults     []use.Fault
	// unseen are the tables that may exist, but not where the connection looks.
	unseen []string
}

func (q *query) has(f use.Fault) bool {
	return slices.ContainsFunc(q.faults, func(own use.Fault) bool { return own.Message == f.Message })
}

// asTyped is a catalog for SQL that is not stored, and that runs with the database's own search path.
type asTyped struct{ dbcode.Catalog }

func (asTyped) Knows(string) bool          { return true }
func (asTyped) Named(string) []sources.Ref { return nil }

func (c *checker) read(sql string) *query {
	q, catalog := &query{sql: sql}, asTyped{c.Catalog}
	q.tokens, q.spans = lex.Spans(c.dialect, sql)
	q.resolution = dbcode.Reduce(catalog, sources.Code{SQL: sql}).Resolve(catalog, c.afford)
	q.faults = slices.Clone(q.resolution.Faults)
	c.setApartUnseen(q)
	c.addMisspeltCalls(q)
	// What is wrong with a table is the cause of much else.
	slices.SortStableFunc(q.faults, func(a, b use.Fault) int { return rank(a) - rank(b) })
	return q
}

func rank(f use.Fault) int {
	if f.Kind == use.MissingTable {
		return 0
	}
	return 1
}
