package answer

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/report"
)

// In is part of a question about one connection.
type In struct {
	Connection string `json:"connection,omitempty" jsonschema:"Its name. May be left out where there is only one."`
}

// whyNoTables goes with every answer that rests on a connection without tables: servers hide them and say nothing.
const whyNoTables = "its database is empty, or its account lacks a grant"

type counted struct{ TotalCount int }

type connectionNames struct {
	Nodes []struct {
		Name          string
		LastCheckedAt *time.Time
	}
	TotalCount int
}

// name is the connection that was asked about, or else the only one.
func (in In) name(ctx context.Context, ask Ask) (string, error) {
	if in.Connection != "" {
		return in.Connection, nil
	}
	var data struct {
		Tenant struct{ Connections connectionNames }
	}
	if err := ask(ctx, `{ tenant { connections(first: 20) { nodes { name } totalCount } } }`, nil, &data); err != nil {
		return "", err
	}
	var names []string
	for _, connection := range data.Tenant.Connections.Nodes {
		names = append(names, connection.Name)
	}
	switch total := data.Tenant.Connections.TotalCount; total {
	case 0:
		return "", fault.New(fault.NotFound, "there is no connection yet")
	case 1:
		return names[0], nil
	default:
		return "", fault.New(fault.BadUserInput, "name a connection: %s%s", strings.Join(names, ", "), when(total > len(names), ", …"))
	}
}

// Connections asks for the sources, with their schemas and freshness.
type Connections struct{ Paging }

const connectionsQuery = `query ($first: Int!) {
  tenant {
    connections(first: $first) {
      totalCount
      nodes {
        name engine database owner lastCheckedAt stale pullRuns(first: 1) { status }
        snapshot(cachePolicy: STORED) { tables(first: 0) { totalCount } objectsRead namespaces { name tableCount } }
      }
    }
    biSources { name tool }
  }
}`

type listedConnection struct {
	Name, Engine, Database, Owner string
	LastCheckedAt                 *time.Time
	Stale                         bool
	PullRuns                      []struct{ Status string }
	Snapshot                      *struct {
		Tables     counted
		Namespaces []struct {
			Name       string
			TableCount int
		}
	}
}

// Answer has a line for each source.
func (q Connections) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	const atOnce = 25
	var data struct {
		Tenant struct {
			Connections struct {
				TotalCount int
				Nodes      []listedConnection
			}
			BiSources []struct{ Name, Tool string }
		}
	}
	if err := ask(ctx, connectionsQuery, map[string]any{"first": min(q.From(), maxPage-atOnce) + atOnce}, &data); err != nil {
		return nil, err
	}
	page := data.Tenant.Connections
	a := &Answer{Head: []string{report.Plural(page.TotalCount, "connection")}, Unlisted: page.TotalCount - len(page.Nodes)}
	for _, connection := range page.Nodes {
		a.add("%s", connection.line())
	}
	for _, source := range data.Tenant.BiSources {
		if a.Unlisted > 0 {
			a.Unlisted++
		} else {
			a.add("%s: BI source (%s)", source.Name, words(source.Tool))
		}
	}
	return a, nil
}

func (c listedConnection) line() string {
	const mostSchemas = 15
	parts := []string{words(c.Engine) + " database " + c.Database, labelled("owner", quoted(c.Owner))}
	if c.Snapshot == nil || c.LastCheckedAt == nil {
		parts = append(parts, "never read")
	} else {
		var schemas []string
		for i, namespace := range c.Snapshot.Namespaces {
			if i == mostSchemas {
				schemas = append(schemas, fmt.Sprintf("and %d more", len(c.Snapshot.Namespaces)-i))
				break
			}
			schemas = append(schemas, fmt.Sprintf("%s (%d)", namespace.Name, namespace.TableCount))
		}
		parts = append(parts, joined(" in schemas ", report.Plural(c.Snapshot.Tables.TotalCount, "table"), strings.Join(schemas, ", ")), "read "+ago(*c.LastCheckedAt), when(c.Stale, "stale"),
			when(c.Snapshot.Tables.TotalCount == 0, whyNoTables))
	}
	for _, run := range c.PullRuns {
		parts = append(parts, when(run.Status == "FAILED", "the last pull failed"), when(run.Status == "HELD", "the last pull is held"))
	}
	return c.Name + ": " + joined("; ", parts...)
}
