package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
)

// Start is part of a question about one asset.
type Start struct {
	In
	Table string `json:"table,omitempty"`
	Field string `json:"field,omitempty" jsonschema:"One of the table's, if not all of it is meant."`
	URN   string `json:"urn,omitempty" jsonschema:"Any asset, as search gives it, in place of connection, table and field."`
}

// settle finds the connection, where the asset is named by one.
func (s *Start) settle(ctx context.Context, ask Ask) (err error) {
	if (s.URN == "") == (s.Table == "") {
		return fault.New(fault.BadUserInput, "give either a table or a urn")
	}
	if s.URN == "" {
		s.Connection, err = s.name(ctx, ask)
	}
	return err
}

// Direction is the API's.
type Direction string

// Lineage asks where data comes from, or where it goes.
type Lineage struct {
	Start
	Direction Direction `json:"direction,omitempty" jsonschema:"DOWNSTREAM by default."`
	Depth     int       `json:"depth,omitempty" jsonschema:"How many steps to follow; 3 by default."`
	Paging
}

const (
	startQuery = `query ($connection: String!, $table: String!) {
  connection(name: $connection) { snapshot(cachePolicy: STORED) { table(name: $table) { urn } } }
}`
	fieldQuery = `query ($urn: ID!, $field: String!) { asset(urn: $urn) { ... on Table { field(name: $field) { urn } fields { name } } } }`

	lineageQuery = `query ($urn: ID!, $direction: Direction!, $depth: Int!) {
  asset(urn: $urn) {
    ...Placed
    lineage(direction: $direction, depth: $depth) { truncated edges { ...Step } }
  }
}
fragment Step on LineageEdge { from { ...Placed } to { ...Placed } kind stale job { name } code { ...Placed } }` + placedFragment
)

type edge struct {
	From, To placed
	Kind     string
	Stale    bool
	Job      report.Named
	Code     *placed
}

// Answer has a line for each edge.
func (q Lineage) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	urn, err := q.urn(ctx, ask)
	if err != nil {
		return nil, err
	}
	var data struct {
		Asset struct {
			placed
			Lineage struct {
				Truncated bool
				Edges     []edge
			}
		}
	}
	direction, depth := cmp.Or(q.Direction, "DOWNSTREAM"), cmp.Or(q.Depth, 3)
	if err := ask(ctx, lineageQuery, map[string]any{"urn": urn, "direction": direction, "depth": depth}, &data); err != nil {
		return nil, err
	}
	found, home := data.Asset.Lineage, cmp.Or(data.Asset.where().Connection, &report.Named{}).Name
	a := &Answer{Head: []string{fmt.Sprintf("%s known %s of %s, within %s.", report.Plural(len(found.Edges), "edge"), words(string(direction)), data.Asset.title(""), report.Plural(depth, "step"))}}
	if found.Truncated {
		a.Head = append(a.Head, "gap: there is more than is listed")
	}
	if direction == "DOWNSTREAM" {
		a.Head = append(a.Head, "This is where data flows. For what would break, ask impact.")
	}
	for _, e := range found.Edges {
		a.add("%s", e.line(home))
	}
	return a, nil
}

func (e edge) line(home string) string {
	through := labelled("by job", e.Job.Name)
	if e.Code != nil {
		through = "by " + e.Code.title(home)
	}
	return joined("; ", e.From.title(home)+" -> "+e.To.title(home), through, when(e.Kind == "INDIRECT", "indirect"), when(e.Stale, "stale"))
}

func (s Start) urn(ctx context.Context, ask Ask) (string, error) {
	if err := s.settle(ctx, ask); err != nil || s.URN != "" {
		return s.URN, err
	}
	type identified struct{ URN string }
	var data struct {
		Connection struct {
			Snapshot *struct{ Table *identified }
		}
		Asset struct {
			Field  *identified
			Fields []report.Named
		}
	}
	variables := map[string]any{"connection": s.Connection, "table": s.Table}
	switch err := ask(ctx, startQuery, variables, &data); {
	case err != nil:
		return "", err
	case data.Connection.Snapshot == nil:
		return "", neverRead(s.Connection)
	case data.Connection.Snapshot.Table == nil:
		return "", noTable(ctx, ask, s.Connection, s.Table, "STORED")
	case s.Field == "":
		return data.Connection.Snapshot.Table.URN, nil
	}
	if err := ask(ctx, fieldQuery, map[string]any{"urn": data.Connection.Snapshot.Table.URN, "field": s.Field}, &data); err != nil {
		return "", err
	}
	if data.Asset.Field == nil {
		var names []string
		for _, field := range data.Asset.Fields {
			names = append(names, field.Name)
		}
		similar := sources.Suggest(s.Field, slices.Values(names))
		return "", fault.New(fault.NotFound, "%.200q has no field %.200q%s", s.Table, s.Field, sources.DidYouMean(similar))
	}
	return data.Asset.Field.URN, nil
}

// ChangeKind is the API's ProposedChangeKind.
type ChangeKind string

// Impact asks what a change would break.
type Impact struct {
	Start
	Kind ChangeKind `json:"kind,omitempty" jsonschema:"DROP by default."`
	Paging
}

// Answer is as the command impact prints it, with the verdict first.
func (q Impact) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	if err := q.settle(ctx, ask); err != nil {
		return nil, err
	}
	change := map[string]any{"kind": cmp.Or(q.Kind, "DROP")}
	for name, value := range map[string]string{"connection": when(q.URN == "", q.Connection), "table": q.Table, "field": q.Field, "urn": q.URN} {
		if value != "" {
			change[name] = value
		}
	}
	var data struct{ Impact report.Impact }
	if err := ask(ctx, report.ImpactQuery, map[string]any{"change": change}, &data); err != nil {
		return nil, err
	}
	data.Impact.Complete()
	a := verdictFirst(data.Impact.Text())
	if gaps := len(data.Impact.Gaps); gaps > 0 && len(data.Impact.Affected) > 0 {
		a.Head[0] += " There may be more: see the gaps at the end."
	}
	return a, nil
}
