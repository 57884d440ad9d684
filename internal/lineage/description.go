package lineage

import (
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/declared"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// Description is what a feed knows of a dataset itself. Only a [Kind] that Describes may give one.
type Description = declared.Description

// undeclared is shared, and has nothing that is made on demand.
var undeclared = &declared.Table{}

// FieldKey is the name under which links know a field, however it is spelled.
func (n *Node) FieldKey(name string) string {
	if n.Kind != asset.Table || n.Recorded {
		return name
	}
	return n.declared.Key(n.fieldRule, name)
}

// FieldsKnown reports whether a feed has listed all of a skeleton's columns.
func (n *Node) FieldsKnown() bool { return n.declared.Whole }

// settle sums up the descriptions that have changed, and finds the units that went by the former sums.
// Nothing else changes a sum, so all of those saw the same one.
func (u *update) settle() {
	var descriptions []*Description
	for n := range u.redescribed {
		descriptions = descriptions[:0]
		for _, d := range n.described {
			if facts, ok := d.facts.(*Description); ok {
				descriptions = append(descriptions, facts)
			}
		}
		was := n.declared
		n.declared = undeclared
		if len(descriptions) > 0 && (n.Recorded || !n.uncovered()) {
			n.declared = declared.Sum(descriptions)
		}
		u.restamp(n, was.Documentation)
		if n.Recorded || was.SameColumns(n.declared) {
			continue
		}
		for _, user := range n.users {
			if user.readsColumns || was.HasTwins() || n.declared.HasTwins() {
				u.dirty[user.unit] = true
			}
		}
	}
	u.redescribed = map[*Node]bool{}
}

func (x *Index) restamp(n *Node, was *declared.Documentation) {
	var within *identity.Database
	if n.Recorded {
		within = n.Database
	}
	x.documented[within] += n.declared.Documentation.Stamp(n.order) - was.Stamp(n.order)
	if x.documented[within] == 0 {
		delete(x.documented, within)
	}
}

// Documentation is what producers say of a table, of a field, or of an asset that has a method of this name.
func (g *Graph) Documentation(of asset.Asset) asset.Documentation {
	if documented, ok := of.(interface{ Documentation() asset.Documentation }); ok {
		return documented.Documentation()
	}
	defer g.read()()
	table, field := TableAndField(of)
	if table == nil || len(g.x.documented) == 0 {
		return asset.Documentation{}
	}
	for _, n := range g.x.NodesOf(table) {
		switch found := n.declared.Documentation; {
		case found == nil:
		case field != nil:
			return found.Of(table.Table, field.Name)
		default:
			return found.Documentation
		}
	}
	return asset.Documentation{}
}

// DocumentationVersion differs whenever any DocumentationStamp does.
func (g *Graph) DocumentationVersion() (sum uint64) {
	defer g.read()()
	for _, stamp := range g.x.documented {
		sum += stamp
	}
	return sum
}

// DocumentationStamp differs whenever the documentation of a connection's recorded tables would, or for
// the empty id that of the skeletons. It is 0 where they have none. Compare it only within one process.
func (g *Graph) DocumentationStamp(connectionID string) uint64 {
	defer g.read()()
	return g.x.documented[g.x.Databases.ByConnection[connectionID]]
}
