package sqlcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

func idOf(name []sources.Identifier) (id sources.TableID) {
	if last := len(name) - 1; last > 0 {
		return sources.TableID{Namespace: name[last-1].Text, Name: name[last].Text}
	} else if last == 0 {
		id.Name = name[0].Text
	}
	return id
}

// setApartUnseen takes out the faults about tables that the connection would not show if they were there.
func (c *checker) setApartUnseen(q *query) {
	rules := c.Snapshot.Rules()
	for _, table := range q.resolution.Analysis.Tables() {
		if table.Table != nil {
			continue
		}
		id := idOf(table.Name)
		missing := func(f use.Fault) bool { return f.Kind == use.MissingTable && f.Ref.Table == id }
		elsewhere := len(table.Name) >= c.dialect.Depth && !strings.EqualFold(table.Name[0].Text, rules.Database)
		own := id
		if c.dialect.Depth == 2 {
			own.Namespace = ""
		}
		switch {
		case elsewhere && c.dialect.NamesOtherDatabases:
			q.unseen = append(q.unseen, table.String()+" is in another database")
		case !c.Coverage.Matcher(rules)(own):
			q.unseen = append(q.unseen, rules.Label(own)+" is outside the connection's coverage")
		case !slices.ContainsFunc(q.faults, missing):
			q.unseen = append(q.unseen, rules.Label(id)+" is not one of the database's own tables")
		default:
			continue
		}
		q.faults = slices.DeleteFunc(q.faults, missing)
	}
}

// gaps lists what was not checked. What merely follows from an issue is left out.
func (c *checker) gaps(q *query) (gaps []string) {
	for _, why := range q.unseen {
		gaps = append(gaps, why+", so its columns are not checked")
	}
	for _, table := range q.resolution.Analysis.Tables() {
		if table.Table != nil && !table.Table.Complete() {
			gaps = append(gaps, "not all columns of "+table.String()+" are known")
		}
	}
	for statement := range lex.Statements(c.dialect, q.sql) {
		if changesStructure(statement) {
			gaps = append(gaps, fmt.Sprintf("line %d changes the structure: check it as a migration", statement[0].Line))
			break
		}
	}
	problem := q.resolution.Analysis.Problem
	switch {
	case q.resolution.Unfollowed && problem == "":
		gaps = append(gaps, "it runs SQL that is built from values")
	case q.resolution.Unfollowed, q.resolution.Problem != "", problem != "" && len(gaps)+len(q.faults) == 0:
		gaps = append(gaps, problem)
	}
	return gaps
}

func changesStructure(statement lex.Tokens) bool {
	if statement[0].Is("create") {
		return !statement.At(1).Is("temp", "temporary") && !strings.HasPrefix(statement.At(2).Text, "#")
	}
	return statement[0].Is("alter", "drop", "rename", "grant", "revoke", "comment")
}
