package lineage

import (
	"fmt"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// Compiler adds what records say to the graph, one record at a time. Nothing else may change the index meanwhile.
type Compiler struct {
	*Index
	resolved map[asset.DatasetID]resolution

	unit *unit
	// like is the pattern for new links.
	like Link
	scratch
}

func newCompiler(x *Index) *Compiler {
	return &Compiler{Index: x, resolved: map[asset.DatasetID]resolution{}}
}

func (c *Compiler) compile(u *unit) error {
	x := c.Index
	if !x.hasRoomFor(u.kind.Room) {
		x.leftOut[u], u.weight = true, len(u.body)
		x.weight += u.weight
		return nil
	}
	c.begin(u)
	err := u.kind.Compile(c, u.body)
	if err != nil {
		err = fmt.Errorf("record %s: %w", u.id, err)
		c.Lose("a stored record cannot be read, so what it says is not followed; the log names it")
	}
	c.Flush()
	u.nodes = append([]*Node(nil), c.nodes...)
	const bytesPerUnit, bytesPerUse = 400, 200
	u.weight += bytesPerUnit + bytesPerUse*len(u.nodes) + 2*len(u.body)
	x.weight, x.work = x.weight+u.weight, x.work+u.work
	if len(u.stale) > 0 {
		x.stale[u] = true
	}
	return err
}

// Facts are the record's own. See [Kind.FromCatalog].
func (c *Compiler) Facts() any { return c.unit.facts }

// Keep sets what [Index.FactsOf] gives for the record.
func (c *Compiler) Keep(facts any) { c.unit.facts = facts }

// ReadThrough ties the record to a connection. It returns that one's database, or nil if it was deleted.
func (c *Compiler) ReadThrough(connectionID string) *identity.Database {
	c.unit.connectionID = connectionID
	return c.Databases.ByConnection[connectionID]
}

// use makes the unit the last of the node's users.
func (c *Compiler) use(n *Node, dataset asset.DatasetID) *Node {
	if len(n.users) == 0 || n.users[len(n.users)-1].unit != c.unit {
		n.users, c.nodes = append(n.users, user{unit: c.unit, dataset: dataset}), append(c.nodes, n)
	}
	return n
}

// name makes a node that was looked up part of the graph.
func (c *Compiler) name(n *Node) {
	n.users[len(n.users)-1].named = true
	c.touch(n)
}

// Describe keeps facts about a node: an [asset.Asset] to show it as, a [Description], an [Owner], or the feed's own.
func (c *Compiler) Describe(n *Node, facts any) {
	c.name(c.use(n, asset.DatasetID{}))
	c.unit.facts, n.described = facts, append(n.described, described{c.unit, facts})
	if _, ok := facts.(*Description); ok {
		c.redescribed[n] = true
	}
}

// resolution is what a dataset's name leads to, and the names that it passes on the way.
type resolution struct {
	passed []named
	end    named
}

type named struct {
	node *Node
	as   asset.DatasetID
}

// Table looks a dataset up. The unit is compiled again whenever the answer may have changed.
func (c *Compiler) Table(dataset asset.DatasetID) *Node {
	found, known := c.resolved[dataset]
	if !known {
		c.symlinks.Resolve(c.Databases, dataset, func(at identity.Table, name asset.DatasetID) {
			if found.end.node != nil {
				found.passed = append(found.passed, found.end)
			}
			found.end = named{c.tableNode(at), name}
		})
		c.resolved[dataset] = found
	}
	if len(found.passed) >= identity.MaxSymlinks && len(c.symlinks[found.end.node.Table]) > 0 {
		c.Lose("a dataset's symlinks lead through more than %d names, so its readers and writers may not meet", identity.MaxSymlinks)
	}
	for _, passed := range found.passed {
		c.use(passed.node, passed.as)
	}
	return c.use(found.end.node, found.end.as)
}

// BestName is where the symlinks of a dataset that has been looked up lead.
func (c *Compiler) BestName(dataset asset.DatasetID) asset.DatasetID {
	return c.resolved[dataset].end.as
}

func (c *Compiler) tableNode(at identity.Table) *Node {
	n := c.NodeAt(at)
	if n == nil {
		n = NewTableNode(at)
		c.tables[n.Key] = append(c.tables[n.Key], n)
		c.addStray(n)
	}
	return n
}

// Asset looks up anything but a table. It is shown as given, until a record describes it as another asset.
func (c *Compiler) Asset(of asset.Asset) *Node {
	urn := of.URN()
	n := c.others[urn]
	if n == nil {
		n = &Node{Kind: of.AssetKind(), order: string(urn), asset: of, hasColumns: c.unit.kind.HasColumns, inCatalog: c.unit.kind.FromCatalog != nil}
		c.others[urn] = n
	}
	c.name(c.use(n, asset.DatasetID{}))
	return n
}
