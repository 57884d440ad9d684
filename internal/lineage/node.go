package lineage

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/declared"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// unit is one record, with all that it adds to the graph.
type unit struct {
	id   string
	kind *Kind
	body []byte
	// receivedAt is zero for a record that never expires.
	receivedAt time.Time
	// facts is what its feed keeps of it.
	facts any
	nodes []*Node
	// connectionID is set where the record came from a connection.
	connectionID string
	// stale names the fields that the record's job uses and the latest snapshot lacks.
	stale   []string
	job     *Node
	watched []topic
	// weight estimates its bytes in memory, and work is what resolving its SQL took.
	weight, work int
	// leaving is set while the unit is being taken out of the graph.
	leaving bool
}

// Node is a table, a job, or an asset of any feed. It exists for as long as a unit uses it.
type Node struct {
	Kind asset.Kind
	// order orders nodes the same way on every replica. For all but tables, it is the key in [Index.others].
	order string
	// Table is set for a table, Object and Database for a part of a database, and asset for anything else.
	identity.Table
	Object *sources.Ref
	asset  asset.Asset
	// hasColumns and inCatalog are as its [Kind] says.
	hasColumns, inCatalog bool

	users []user
	// described is what units say of this node, and declared the sum of a table's [Description]s.
	described []described
	declared  *declared.Table
	// fieldRule is that of a table's engine.
	fieldRule sources.CaseRule
	In, Out   []*Link
	// Made are the links that a job is the job of.
	Made []*Link
	// Dependents are on this node, and needs by it.
	Dependents, needs []*Dependence

	skeleton atomic.Pointer[catalog.Table]
	// signature is the node's share of the index's fingerprint.
	signature uint64
}

type user struct {
	unit    *unit
	dataset asset.DatasetID
	// named is unset where the unit only looked the name up, and has to look again if it changes.
	named bool
	// readsColumns is set where the unit went by a skeleton's declared columns.
	readsColumns bool
}

type described struct {
	unit  *unit
	facts any
}

// Structure is nil for all but recorded tables.
func (n *Node) Structure() (table *sources.Table) {
	if n.Recorded {
		table, _ = n.Database.Find(n.ID, nil)
	}
	return table
}

// HasColumns reports an asset that is no table, and has columns of its own.
func (n *Node) HasColumns() bool { return n.hasColumns }

// Named is false for a name that was only looked up.
func (n *Node) Named() bool {
	return slices.ContainsFunc(n.users, func(u user) bool { return u.named })
}

// FactsOf returns the zero value where nothing of the type describes the node.
func FactsOf[T any](n *Node) (facts T) {
	for _, d := range n.described {
		if found, ok := d.facts.(T); ok {
			return found
		}
	}
	return facts
}

// droppedAt is zero unless the last word on the dataset's life is that it was dropped.
func (n *Node) droppedAt() journal.Stamp {
	var last journal.Latest[bool]
	for _, d := range n.described {
		facts, ok := d.facts.(*Description)
		// A drop that is dated in the future would hide every run until then.
		if ok && facts.Dropped.At != 0 && !facts.Dropped.At.AheadOf(journal.StampAt(d.unit.receivedAt)) {
			last.Offer(facts.Dropped.At, facts.Dropped.Value)
		}
	}
	if !last.Value {
		return 0
	}
	return last.At
}

func (n *Node) dropped() bool {
	at := n.droppedAt()
	return at != 0 && !slices.ContainsFunc(n.In, func(l *Link) bool { return l.at > at })
}
