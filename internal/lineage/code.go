package lineage

import (
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Dependence is one thing that a database's code cannot do without. Links say where its values go,
// which is not the same: a routine depends on a table that it only writes.
type Dependence struct {
	unit   *unit
	On, By *Node
	// Through is the routine in whose body a trigger makes the use.
	Through *Node
	// Field and the rest are as in [dbcode.Use].
	Field                               string
	Reason                              dbcode.Reason
	Commands                            []string
	ByID, Certain, AnyField, ByPosition bool
}

// Code describes an object whose text a pull has asked for.
type Code struct {
	// Unfollowed and Problem are as in [dbcode.Resolution].
	Unfollowed bool
	Problem    string
	// Faults say why it fails as it stands.
	Faults []string
}

// Code is nil unless the node is described by one. Of several connections', it is that which saw the most.
func (n *Node) Code() (code *Code) {
	for _, d := range n.described {
		if found, ok := d.facts.(*Code); ok && (code == nil || found.Problem < code.Problem) {
			code = found
		}
	}
	return code
}

// CodeLabel names an object as a message does.
func (n *Node) CodeLabel() string {
	ref, rules := n.Object, &n.Database.Rules
	if ref.Table.Name != "" {
		return ref.Object.Kind + " " + ref.Object.Name + " on " + rules.Label(ref.Table)
	}
	return ref.Object.Kind + " " + object.Label(rules, ref.Object, true)
}

// OfCode reports whether a routine, a trigger or a policy made the link.
func (l *Link) OfCode() bool { return l.Job != nil && l.Job.Object != nil }

var objectKinds = map[string]asset.Kind{object.Routines.Name: asset.Routine, object.Triggers.Name: asset.Trigger, object.Policies.Name: asset.Policy}

// objectKey is the same through every connection to the database.
func objectKey(db *identity.Database, ref sources.Ref) asset.URN {
	id := ref.Object
	return asset.NewURN("object", db.Members[0].ID, id.Kind, ref.Table.Namespace, ref.Table.Name, id.Namespace, id.Name)
}

// Object looks up a part of a database, and returns nil for one that no version holds. The node of one
// that is no asset, such as an index, has no Kind.
func (c *Compiler) Object(db *identity.Database, ref sources.Ref) *Node {
	if ref.Table.Name != "" {
		c.Table(db.Defaults.Table(ref.Table))
	} else {
		c.watch(objectTopic(ref.Object))
	}
	if db.Holder(ref, nil) == nil {
		return nil
	}
	key := objectKey(db, ref)
	n := c.others[key]
	if n == nil {
		n = &Node{Kind: objectKinds[ref.Object.Kind], order: string(key), Object: identity.DetachedRef(ref), inCatalog: true}
		n.Database, c.others[key] = db, n
	}
	c.name(c.use(n, asset.DatasetID{}))
	return n
}

// Depend adds a dependence between nodes that the unit has looked up.
func (c *Compiler) Depend(d Dependence) {
	const bytesPerDependence = 130
	d.unit = c.unit
	d.On.Dependents, d.By.needs = append(d.On.Dependents, &d), append(d.By.needs, &d)
	c.unit.weight += bytesPerDependence
}

// AsLink shows a dependence as a link between two nodes.
func (d *Dependence) AsLink(from, to *Node) *Link { return &Link{unit: d.unit, From: from, To: to} }

// Needs are the dependences of the node's code.
func (n *Node) Needs() []*Dependence { return n.needs }

// nodeOf finds anything but a table or a field. It returns nil where no unit uses it.
func (x *Index) nodeOf(of asset.Asset) *Node {
	part, inDatabase := of.(interface{ Ref() sources.Ref })
	if snapshot := catalog.SnapshotOf(of); inDatabase && snapshot != nil {
		if db := x.Databases.ByConnection[snapshot.Connection.ID]; db != nil {
			return x.others[objectKey(db, part.Ref())]
		}
	}
	return x.others[of.URN()]
}

// NodeOf finds anything but a table or a field. It returns nil where no unit uses it.
func (x *Index) NodeOf(of asset.Asset) *Node { return x.nodeOf(of) }

// NotableCode lists, in a steady order, the database's code of which there is something to say.
func (x *Index) NotableCode(db *identity.Database) []*Node {
	return Memo(x, db, "notable code", func() (nodes []*Node) {
		for _, n := range x.others {
			if code := n.Code(); n.Database == db && code != nil && (code.Unfollowed || code.Problem != "" || len(code.Faults) > 0) {
				nodes = append(nodes, n)
			}
		}
		slices.SortFunc(nodes, CompareNodes)
		return nodes
	})
}

// ProblemOf says why a routine, trigger or policy fails, or why its dependencies may be short. It is empty where neither holds.
func (g *Graph) ProblemOf(of asset.Asset) string {
	defer g.read()()
	n := g.x.nodeOf(of)
	if n == nil || n.Code() == nil {
		return "no pull has read its code"
	}
	switch code := n.Code(); {
	case len(code.Faults) > 0:
		return "it fails as it stands: " + Some(code.Faults)
	case code.Problem == "" && code.Unfollowed:
		return "some of its SQL is built when it runs, or could not be read"
	default:
		return code.Problem
	}
}

// FaultyCode calls visit, in a steady order, with each routine, trigger and policy that fails as it stands.
func (g *Graph) FaultyCode(visit func(code asset.Asset, label string, faults []string)) {
	defer g.read()()
	for _, db := range g.x.Databases.All {
		for _, n := range g.x.NotableCode(db) {
			if faults := n.Code().Faults; n.Kind != "" && len(faults) > 0 {
				visit(g.x.AssetOf(n, nil), n.CodeLabel(), faults)
			}
		}
	}
}

// Computed links a table's fields to its generated columns. It is nil where there are none.
func (n *Node) Computed() *Link {
	table := n.Structure()
	if table == nil {
		return nil
	}
	if table.Parent() != nil {
		table = table.Parent()
	}
	var pairs []Pair
	for _, column := range object.Columns.Among(table.Objects) {
		for _, input := range column.Inputs {
			pairs = append(pairs, Pair{input, column.Name, FlowsDirectly})
		}
	}
	if pairs == nil {
		return nil
	}
	l := &Link{unit: &unit{kind: structureKind, connectionID: n.Database.Members[0].ID}, From: n, To: n, Pairs: pairs}
	l.tidy()
	return l
}

// structureKind is that of the links that a version itself shows.
var structureKind = &Kind{Evidence: ByCode}
