package answer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/report"
)

// maxPage is the API's.
const maxPage = 1000

// AssetKind is the API's.
type AssetKind string

// Search asks for the best matches.
type Search struct {
	Text       string      `json:"text,omitempty" jsonschema:"Words of a name or a description. Without any, all that passes the filters is listed."`
	Connection string      `json:"connection,omitempty" jsonschema:"Only this connection's assets."`
	Kinds      []AssetKind `json:"kinds,omitempty" jsonschema:"Only these kinds. TABLE takes views too."`
	Owner      string      `json:"owner,omitempty" jsonschema:"Only this owner's."`
	Tags       []string    `json:"tags,omitempty" jsonschema:"Only those with all of these tags."`
	Paging
	// Count is how many are wanted after the offset.
	Count int `json:"-"`
}

const searchQuery = `query ($text: String!, $filter: AssetFilter, $first: Int!) {
  search(text: $text, filter: $filter, first: $first) {
    totalCount partial
    nodes {
      ...Placed owner tags annotation { description }
      ... on Table { comment documentation }
      ... on Field { comment documentation fieldType: type }
      ... on Routine { comment }
    }
  }
  tenant { connections(first: 1000) { nodes { name lastCheckedAt } } }
}` + placedFragment

const placedFragment = `
fragment Placed on Asset {
  type: __typename urn name
  ... on Table { kind skeleton connection { name } }
  ... on Field { table { name skeleton connection { name } } }
  ... on Routine { signature connection { name } }
  ... on Trigger { table { name connection { name } } }
  ... on Policy { table { name connection { name } } }
  ... on BiQuery { purpose }
}`

// placed is an asset, with where it is.
type placed struct {
	report.Asset
	place
	Table *struct {
		Name string `json:"name"`
		place
	} `json:"table,omitempty"`
}

type place struct {
	Skeleton   bool          `json:"skeleton,omitempty"`
	Connection *report.Named `json:"connection,omitempty"`
}

func (p placed) where() place {
	if p.Table != nil {
		return p.Table.place
	}
	return p.place
}

// title is as in "field customers.email in shop". The connection that goes without saying is left out.
func (p placed) title(home string) string {
	if p.Table != nil {
		p.Asset.Table = &report.Named{Name: p.Table.Name}
	}
	if in := p.where().Connection; in != nil && in.Name != home {
		return p.String() + " in " + in.Name
	}
	return p.String()
}

// handle is the URN of what cannot be asked about by connection, table and field.
func (p placed) handle() string {
	where := p.where()
	return when(p.Type != "Table" && p.Type != "Field" || where.Skeleton || where.Connection == nil, p.URN)
}

// notes are what people and producers say of an asset.
type notes struct {
	Comment       string `json:"comment,omitempty"`
	Documentation string `json:"documentation,omitempty"`
	Annotation    *struct {
		Description string `json:"description,omitempty"`
	} `json:"annotation,omitempty"`
	Tags []string `json:"tags,omitempty"`
}

func (n notes) description() string {
	if n.Annotation == nil {
		return ""
	}
	return n.Annotation.Description
}

type match struct {
	placed
	notes
	FieldType string `json:"fieldType,omitempty"`
}

// Answer has a line for each match.
func (q Search) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	var data struct {
		Search struct {
			TotalCount int     `json:"totalCount"`
			Partial    bool    `json:"partial"`
			Nodes      []match `json:"nodes"`
		}
		Tenant struct{ Connections connectionNames }
	}
	filter := map[string]any{"connection": q.Connection, "kinds": q.Kinds, "owner": q.Owner, "tags": q.Tags}
	count := cmp.Or(q.Count, 15)
	if err := ask(ctx, searchQuery, map[string]any{"text": q.Text, "filter": filter, "first": min(q.From(), maxPage-count) + count}, &data); err != nil {
		return nil, err
	}
	found := data.Search
	a := &Answer{Head: []string{fmt.Sprintf("%d found.", found.TotalCount)}, Unlisted: min(found.TotalCount, maxPage) - len(found.Nodes), Data: found}
	if found.Partial {
		a.Head[0] = fmt.Sprintf("Nothing has all of the words; %d found with some.", found.TotalCount)
	}
	if found.TotalCount > maxPage {
		a.Head[0] += fmt.Sprintf(" Only the best %d can be listed.", maxPage)
	}
	var unread []string
	for _, connection := range data.Tenant.Connections.Nodes {
		if connection.LastCheckedAt == nil && cmp.Or(q.Connection, connection.Name) == connection.Name {
			unread = append(unread, connection.Name)
		}
	}
	if len(unread) > 0 {
		a.Head = append(a.Head, "gap: never read, and so not searched: "+lineage.Some(unread))
	}
	if found.TotalCount == 0 {
		if blank := withoutTables(ctx, ask, q.Connection); len(blank) > 0 {
			a.Head = append(a.Head, "gap: no table is seen in "+lineage.Some(blank)+": "+whyNoTables)
		}
	}
	for _, m := range found.Nodes {
		text := clipped(cmp.Or(m.description(), m.Documentation, m.Comment))
		a.add("%s", joined("; ", m.title(""), m.FieldType, labelled("owner", quoted(m.Owner)), tagged(m.Tags), text, m.handle()))
	}
	return a, nil
}

// withoutTables lists the connections that were read and showed no table: the one that is named, or else among the first few.
// It only explains an answer, so an error leaves it empty.
func withoutTables(ctx context.Context, ask Ask, connection string) (names []string) {
	const fields = `{ name snapshot(cachePolicy: STORED) { tables(first: 0) { totalCount } } }`
	var data struct {
		Connection listedConnection
		Tenant     struct {
			Connections struct{ Nodes []listedConnection }
		}
	}
	query, variables := `{ tenant { connections(first: 10) { nodes `+fields+` } } }`, map[string]any{}
	if connection != "" {
		query, variables["name"] = `query ($name: String!) { connection(name: $name) `+fields+` }`, connection
	}
	if ask(ctx, query, variables, &data) != nil {
		return nil
	}
	for _, c := range append(data.Tenant.Connections.Nodes, data.Connection) {
		if c.Snapshot != nil && c.Snapshot.Tables.TotalCount == 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

func tagged(tags []string) string { return labelled("tags", quoted(strings.Join(tags, ", "))) }
