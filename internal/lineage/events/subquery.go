package events

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/sources"
)

// takeSubqueries takes out of a claim the inputs whose names are SQL.
func (c *claim) takeSubqueries() []asset.DatasetID {
	if !slices.ContainsFunc(c.Tables, openlineage.IsSubquery) && !slices.ContainsFunc(c.Columns.Tables, openlineage.IsSubquery) {
		return nil
	}
	subqueries := slices.DeleteFunc(slices.Concat(c.Tables, c.Columns.Tables), func(input asset.DatasetID) bool { return !openlineage.IsSubquery(input) })
	c.Tables = slices.DeleteFunc(c.Tables, openlineage.IsSubquery)
	taken := make([]bool, len(c.Columns.Tables))
	for i, input := range c.Columns.Tables {
		taken[i] = openlineage.IsSubquery(input)
	}
	c.Columns.Flows = slices.DeleteFunc(c.Columns.Flows, func(flow columnFlow) bool { return taken[flow.Table] })
	return subqueries
}

// addSubquery comes after the claim's other inputs. It says nothing of how they use the same tables.
func addSubquery(c *lineage.Compiler, dataset asset.DatasetID, output *lineage.Node) {
	subquery := openlineage.ReadSubquery(dataset)
	beside := identity.Parse(asset.DatasetID{Namespace: dataset.Namespace, Name: subquery.Prefix + "table"}).Defaults()
	if beside.Database == "" {
		beside.Database, beside.Schema, _ = strings.Cut(subquery.Prefix, ".")
		beside.Schema = strings.TrimSuffix(beside.Schema, ".")
	}
	for _, read := range subquery.Reads {
		l := c.Link(c.Table(beside.Dataset(read.Table...)), output)
		l.Uncertain = l.Uncertain || read.Uncertain
		for _, field := range read.Fields {
			c.Pair(l, field, "", 0)
		}
	}
}

// subqueryGaps names the jobs that read a database with SQL whose tables are not known.
func subqueryGaps(x *lineage.Index, db *identity.Database) []string {
	jobs := x.JobsReading(identity.KeyIn(db, sources.TableID{Namespace: db.Rules.DefaultNamespace, Name: openlineage.UnreadSubquery}))
	if len(jobs) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("connection %q is read through a subquery whose tables are not known, by %s", db.Members[0].Name, lineage.Some(jobs))}
}
