package dbsql

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// codeCompiler adds one object's code to the graph.
type codeCompiler struct {
	*lineage.Compiler
	catalog *graphCatalog
	node    *lineage.Node
}

func compileCode(c *lineage.Compiler, facts *codeFacts) {
	db := databaseOf(c, facts.origin)
	if db == nil || facts.Code == nil {
		return
	}
	node := c.Object(db, facts.Code.Of)
	if node == nil || db.Member(facts.Connection).Snapshot == nil {
		return
	}
	cc := codeCompiler{c, newGraphCatalog(c, db, facts.Connection), node}
	resolution := facts.Code.Resolve(cc.catalog, c.AffordSQL)
	c.During(node, "", 0)
	for _, use := range resolution.Uses {
		cc.addDependence(use)
	}
	if node.Kind != "" {
		cc.addLineage(resolution)
	}
	c.Describe(node, &lineage.Code{Unfollowed: resolution.Unfollowed, Problem: resolution.Problem, Faults: facts.Faults})
}

func (c codeCompiler) addDependence(use dbcode.Use) {
	d := lineage.Dependence{By: c.node, Field: use.Field, Reason: use.Reason, Commands: use.Commands, ByID: use.ByID, AnyField: use.AnyField, ByPosition: use.ByPosition}
	if use.Through.Name != "" {
		d.Through = c.Object(c.catalog.db, sources.Ref{Object: use.Through})
	}
	nodes := c.catalog.nodesOf(use.Ref)
	for _, on := range nodes {
		if on != c.node && !c.isPartOf(on) {
			d.On, d.Certain = on, use.Certain && len(nodes) == 1
			c.Depend(d)
		}
	}
}

// isPartOf reports whether the code is no asset, and belongs to a table or to its parent. What an index or
// a constraint needs of its own table goes with that, and a generated column lists its inputs itself.
func (c codeCompiler) isPartOf(n *lineage.Node) bool {
	table := n.Structure()
	return c.node.Kind == "" && table != nil && cmp.Or(table.Parent(), table).TableID == c.node.Object.Table
}

// addLineage links as a job does: from table to table where values flow, and otherwise to or from the code itself.
func (c codeCompiler) addLineage(resolution dbcode.Resolution) {
	flowing, filled := map[lineage.Point]bool{}, map[*lineage.Node]bool{}
	for _, flow := range resolution.Analysis.Flows {
		if from, to := c.catalog.nodeOf(flow.From), c.catalog.nodeOf(flow.To); from != nil && to != nil && from != to {
			l := c.Link(from, to)
			if len(l.Pairs) == 0 {
				l.Written, l.Commands = lineage.WritesInto(to, resolution.Analysis, c.catalog.nodeOf)
			}
			c.Pair(l, flow.FromField, flow.ToField, lineage.FlagsOf(flow))
			flowing[lineage.Point{Node: from}], flowing[lineage.Point{Node: from, Field: flow.FromField}], filled[to] = true, true, true
		}
	}
	for _, use := range resolution.Uses {
		for _, on := range c.catalog.nodesOf(use.Ref) {
			switch {
			case !use.Certain || on == c.node:
			case use.Reason == dbcode.Writes:
				if !filled[on] {
					c.Link(c.node, on)
				}
			case flowing[lineage.Point{Node: on, Field: use.Field}]:
			case use.Field == "":
				c.Link(on, c.node)
			default:
				c.Pair(c.Link(on, c.node), use.Field, "", 0)
			}
		}
	}
}
