package answer

import (
	"context"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/report"
)

// JoinPath asks how tables are joined.
type JoinPath struct {
	In
	Tables []string `json:"tables" jsonschema:"Two to ten tables."`
	Reading
	Paging
}

const joinPathQuery = `query ($connection: String!, $tables: [String!]!, $policy: CachePolicy!) {
  connection(name: $connection) {
    snapshot(cachePolicy: $policy) { joinPaths(tables: $tables) { from joins { table condition toMany shares } } }
  }
}`

// Answer has a FROM clause for each way.
func (q JoinPath) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	connection, err := q.name(ctx, ask)
	if err != nil {
		return nil, err
	}
	var data struct {
		Connection struct {
			Snapshot *struct {
				JoinPaths []struct {
					From  string
					Joins []struct {
						Table, Condition, Shares string
						ToMany                   bool
					}
				}
			}
		}
	}
	if err := ask(ctx, joinPathQuery, map[string]any{"connection": connection, "tables": append([]string{}, q.Tables...), "policy": q.policy()}, &data); err != nil {
		return nil, err
	}
	if data.Connection.Snapshot == nil {
		return nil, neverRead(connection)
	}
	a := &Answer{}
	for i, path := range data.Connection.Snapshot.JoinPaths {
		a.add("-- %s%s", when(i > 0, "or "), report.Plural(len(path.Joins), "join"))
		a.add("FROM %s", path.From)
		for _, join := range path.Joins {
			remark := joined("; ", when(join.ToMany, "may give several rows"), labelled("the two sides only share their", join.Shares))
			a.add("JOIN %s ON %s", join.Table, joined(" ", join.Condition, labelled("--", remark)))
		}
	}
	return a, nil
}

// CheckSQL asks whether a query's names are right.
type CheckSQL struct {
	In
	SQL string `json:"sql" jsonschema:"One or more statements. They are not run."`
	Reading
	Paging
}

const checkSQLQuery = `query ($connection: String!, $sql: String!, $policy: CachePolicy!) {
  connection(name: $connection) {
    checkSql(sql: $sql, cachePolicy: $policy) { issues { line message suggestions certain } gaps corrected }
  }
}`

// Answer has the issues, and then the corrected query.
func (q CheckSQL) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	connection, err := q.name(ctx, ask)
	if err != nil {
		return nil, err
	}
	var data struct {
		Connection struct {
			CheckSQL struct {
				Issues []struct {
					Line        int
					Message     string
					Suggestions []string
					Certain     bool
				}
				Gaps      []string
				Corrected string
			}
		}
	}
	if err := ask(ctx, checkSQLQuery, map[string]any{"connection": connection, "sql": q.SQL, "policy": q.policy()}, &data); err != nil {
		return nil, err
	}
	check := data.Connection.CheckSQL
	verdict := "Every table and column is found. Types, built-in functions and rights are not checked."
	if len(check.Issues) > 0 {
		verdict = report.Plural(len(check.Issues), "issue") + "."
	} else if len(check.Gaps) > 0 {
		verdict = "No issue was found, but not all could be checked."
	}
	a := &Answer{Head: []string{verdict}, Lines: report.GapLines(check.Gaps, nil)}
	for _, issue := range check.Issues {
		place, advice := when(issue.Line > 0, fmt.Sprintf("line %d: ", issue.Line)), labelled("; try", strings.Join(issue.Suggestions, " or "))
		a.add("%s%s%s%s", place, when(!issue.Certain, "(uncertain) "), issue.Message, advice)
	}
	if check.Corrected != "" {
		a.add("Corrected:")
		a.Lines = append(a.Lines, strings.Split(check.Corrected, "\n")...)
	}
	return a, nil
}

// CheckMigration asks what a migration would break.
type CheckMigration struct {
	In
	SQL string `json:"sql" jsonschema:"The migration. It is not run."`
	Reading
	Paging
}

const checkMigrationQuery = `query ($connection: String!, $sql: String!, $policy: CachePolicy!) {
  connection(name: $connection) {
    checkMigration(files: [{name: "migration.sql", sql: $sql}], cachePolicy: $policy) ` + report.CheckFields + `
  }
}` + report.Fragments

// Answer is as the command check prints it, with the verdict first.
func (q CheckMigration) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	connection, err := q.name(ctx, ask)
	if err != nil {
		return nil, err
	}
	var data struct {
		Connection struct{ CheckMigration report.Check }
	}
	if err := ask(ctx, checkMigrationQuery, map[string]any{"connection": connection, "sql": q.SQL, "policy": q.policy()}, &data); err != nil {
		return nil, err
	}
	check := &data.Connection.CheckMigration
	check.Complete(connection, false)
	return verdictFirst(check.Text()), nil
}

func verdictFirst(lines []string) *Answer {
	last := len(lines) - 1
	return &Answer{Head: lines[last:], Lines: lines[:last]}
}
