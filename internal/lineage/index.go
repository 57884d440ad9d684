package lineage

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// Index is a tenant's compiled graph. A feed may read one that it is handed, until it returns.
type Index struct {
	// updating admits one update at a time, which holds mu only once it has read all that it needs.
	updating sync.Mutex
	mu       sync.RWMutex

	revision  int64
	View      *catalog.View
	Databases identity.Databases
	// memos has what [Memo] found, by memoKey.
	memos sync.Map

	units map[string]*unit
	// fromCatalog are those of the units that are not stored.
	fromCatalog []*unit
	tables      map[identity.Key][]*Node
	others      map[asset.URN]*Node
	// strays are, by [identity.Table.StrayName], the tables of databases that no connection is known to reach.
	strays   map[string]map[*Node]bool
	symlinks identity.Symlinks
	stale    map[*unit]bool
	losses   map[*unit]loss
	owners   map[string]string
	watchers map[topic]map[*unit]bool
	// redescribed are the tables whose descriptions are still to be summed up.
	redescribed map[*Node]bool
	// documented sums the stamps of documentation by database, and under nil those of all skeletons.
	documented map[*identity.Database]uint64

	// fingerprint sums the signatures of the nodes. Those in unsigned are still to be brought up to date.
	// Until it is first asked for, unsigned is nil and stands for all.
	fingerprint uint64
	unsigned    map[*Node]bool
	// epoch grows whenever a name may have come to resolve differently.
	epoch  int64
	former atomic.Pointer[formerURNs]

	// weight and work sum the units'. leftOut are those that found no room within the quota.
	weight, work int
	quota        int64
	leftOut      map[*unit]bool
	full         atomic.Bool
	footprint    atomic.Int64
}

func newIndex(quota int64) *Index {
	return &Index{
		quota: quota, leftOut: map[*unit]bool{}, redescribed: map[*Node]bool{}, documented: map[*identity.Database]uint64{},
		units: map[string]*unit{}, tables: map[identity.Key][]*Node{}, others: map[asset.URN]*Node{}, symlinks: identity.Symlinks{},
		strays: map[string]map[*Node]bool{}, stale: map[*unit]bool{}, losses: map[*unit]loss{}, watchers: map[topic]map[*unit]bool{},
	}
}

// FactsOf returns what a record's compiling kept, or nil.
func (x *Index) FactsOf(recordID string) any {
	if u := x.units[recordID]; u != nil {
		return u.facts
	}
	return nil
}

// JobsReading names, in order, the jobs that read the tables of a key.
func (x *Index) JobsReading(key identity.Key) (jobs []string) {
	for _, n := range x.tables[key] {
		for _, l := range n.Out {
			if l.Job != nil && !l.OfCode() {
				jobs = append(jobs, l.Job.asset.Title())
			}
		}
	}
	slices.Sort(jobs)
	return slices.Compact(jobs)
}

// NodeAt returns nil where no unit uses the table.
func (x *Index) NodeAt(at identity.Table) *Node {
	for _, n := range x.tables[at.Key] {
		if n.ID == at.ID && n.Recorded == at.Recorded {
			return n
		}
	}
	return nil
}

func NewTableNode(at identity.Table) *Node {
	return &Node{Kind: asset.Table, Table: at.Detached(), order: at.Order(), declared: undeclared, fieldRule: at.FieldRule()}
}

// retract takes out of the graph all that the units added, in one pass over each node concerned.
func (x *Index) retract(units map[*unit]bool) {
	touched := map[*Node]bool{}
	for u := range units {
		u.leaving = true
		for _, n := range u.nodes {
			touched[n] = true
		}
	}
	leaving := func(l *Link) bool { return l.unit.leaving }
	lapsing := func(d *Dependence) bool { return d.unit.leaving }
	for n := range touched {
		n.users = slices.DeleteFunc(n.users, func(u user) bool { return u.unit.leaving })
		had := len(n.described)
		n.described = slices.DeleteFunc(n.described, func(d described) bool { return d.unit.leaving })
		if len(n.described) < had && n.Kind == asset.Table {
			x.redescribed[n] = true
		}
		n.In, n.Out, n.Made = slices.DeleteFunc(n.In, leaving), slices.DeleteFunc(n.Out, leaving), slices.DeleteFunc(n.Made, leaving)
		n.Dependents, n.needs = slices.DeleteFunc(n.Dependents, lapsing), slices.DeleteFunc(n.needs, lapsing)
		x.touch(n)
		if len(n.users) == 0 {
			x.remove(n)
		}
	}
	for u := range units {
		x.unwatch(u)
		delete(x.stale, u)
		delete(x.losses, u)
		delete(x.leftOut, u)
		x.weight, x.work = x.weight-u.weight, x.work-u.work
		u.nodes, u.stale, u.job, u.weight, u.work, u.leaving = nil, nil, nil, 0, 0, false
	}
}

// touch notes that what search knows of a node may have changed.
func (x *Index) touch(n *Node) {
	if !n.Recorded && !n.inCatalog {
		n.skeleton.Store(nil)
		x.unsign(n)
	}
}

func (x *Index) unsign(n *Node) {
	if x.unsigned != nil {
		x.unsigned[n] = true
	}
}

func (x *Index) remove(n *Node) {
	x.fingerprint -= n.signature
	delete(x.unsigned, n)
	x.removeStray(n)
	if n.Kind != asset.Table {
		delete(x.others, asset.URN(n.order))
	} else if rest := slices.DeleteFunc(x.tables[n.Key], func(other *Node) bool { return other == n }); len(rest) > 0 {
		x.tables[n.Key] = rest
	} else {
		delete(x.tables, n.Key)
	}
}

func (x *Index) allNodes(yield func(*Node) bool) {
	for _, n := range x.others {
		if !yield(n) {
			return
		}
	}
	for _, nodes := range x.tables {
		for _, n := range nodes {
			if !yield(n) {
				return
			}
		}
	}
}

func CompareNodes(a, b *Node) int { return strings.Compare(a.order, b.order) }
