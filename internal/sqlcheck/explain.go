package sqlcheck

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

const maxSuggestions = 3

// explain finds where a fault is and what would mend it. Each suggestion has been tried on the query.
// corrected is nil where there is none, or where only the query's author can choose.
func (c *checker) explain(q *query, f use.Fault) (issue *Issue, corrected *query) {
	issue = &Issue{Kind: f.Kind, Message: f.Message, Certain: f.Certain}
	if f.Kind == use.MissingTable && f.Ref.Table.Name != "" {
		// The resolver allows for temporary tables, which a query does not bring along.
		issue.Certain = !slices.ContainsFunc(c.Snapshot.Warnings(), func(w sources.Warning) bool { return w.Table == "" })
	}
	places := c.culprits(q, f)
	if len(places) == 0 {
		return issue, nil
	}
	issue.Line = int(q.tokens[places[0]].Line)
	var likely []*query
	for _, candidate := range c.candidates(q, f, places[0]) {
		if len(issue.Suggestions) == maxSuggestions {
			break
		}
		trial := c.try(q, candidate.edits(q, places))
		if trial == nil || !mends(q, trial, f) || slices.Contains(issue.Suggestions, candidate.text) {
			continue
		}
		issue.Suggestions = append(issue.Suggestions, candidate.text)
		if candidate.likely {
			likely = append(likely, trial)
		}
	}
	if len(likely) == 0 {
		return issue, nil
	}
	// Of near names, the rest of the query tells which was meant.
	best := slices.MinFunc(likely, func(a, b *query) int { return len(a.faults) - len(b.faults) })
	i := slices.Index(likely, best)
	issue.Suggestions[0], issue.Suggestions[i] = issue.Suggestions[i], issue.Suggestions[0]
	return issue, best
}

// mends reports whether a trial is rid of a fault, and has not traded it for another.
func mends(before, trial *query, f use.Fault) bool {
	if trial.has(f) || trial.resolution.Unfollowed && !before.resolution.Unfollowed || len(trial.unseen) > len(before.unseen) {
		return false
	}
	return !slices.ContainsFunc(trial.faults, func(other use.Fault) bool {
		// A name that is found lets the checks behind it run.
		uncovered := !isOfName(other) || f.Kind == use.MissingTable && f.Word == "" && other.Kind != use.MissingTable
		return !before.has(other) && !uncovered
	})
}

func isOfName(f use.Fault) bool {
	return f.Kind == use.MissingTable || f.Kind == use.MissingField || f.Kind == use.Ambiguous
}

// wordOf is the name or label that a fault is about.
func wordOf(f use.Fault) string {
	switch {
	case f.Word != "":
		return f.Word
	case f.Ref.Field != "":
		return f.Ref.Field
	case f.Ref.Object.Name != "":
		return f.Ref.Object.Name
	}
	return f.Ref.Table.Name
}

// culprits lists the tokens at which a fault arises. Others that spell the same word may be right.
func (c *checker) culprits(q *query, f use.Fault) (places []int) {
	word := wordOf(f)
	if f.Kind == use.Unfilled {
		word = f.Ref.Table.Name
	}
	for i, token := range q.tokens {
		isLabel := f.Kind == use.MissingLabel && token.Value(c.dialect) == word
		if isLabel || f.Kind != use.MissingLabel && token.IsName() && strings.EqualFold(token.Text, word) {
			places = append(places, i)
		}
	}
	switch {
	case len(places) < 2:
		return places
	case f.Kind == use.MissingTable && f.Word != "":
		return slices.DeleteFunc(places, func(i int) bool { return !q.tokens.At(i + 1).Is(".") })
	case !isOfName(f):
		return places
	}
	all := slices.Clone(places)
	return slices.DeleteFunc(places, func(kept int) bool {
		var others []edit
		for _, i := range all {
			// An ambiguous name needs the places that define it.
			if i != kept && (f.Kind != use.Ambiguous || !q.tokens.At(i-1).Is("as", ".")) {
				others = append(others, edit{q.spans[i], "schemagate_other_" + strconv.Itoa(i)})
			}
		}
		alone := c.try(q, others)
		return alone != nil && !alone.has(f) || f.Kind == use.Ambiguous && q.tokens.At(kept-1).Is("as", ".")
	})
}

// edit replaces a part of a query's text.
type edit struct {
	lex.Span
	text string
}

// try reads a query with some edits, which are in order. It returns nil once the allowance is spent.
func (c *checker) try(q *query, edits []edit) *query {
	const perTrial = 256
	c.allowance -= perTrial + len(q.sql)
	if c.allowance < 0 {
		return nil
	}
	var sql strings.Builder
	done := 0
	for _, e := range edits {
		if e.Start >= done {
			sql.WriteString(q.sql[done:e.Start])
			sql.WriteString(e.text)
			done = e.End
		}
	}
	sql.WriteString(q.sql[done:])
	return c.read(sql.String())
}
