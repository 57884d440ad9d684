package lineage

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
)

func newSkeleton(n *Node) *catalog.Table {
	dataset := skeletonName(n)
	var connection *catalog.Connection
	id := sources.TableID(dataset)
	if n.Database != nil {
		connection, id = n.Database.Members[0].Connection, identity.Parse(dataset).TableID(&n.Database.Rules)
	}
	skeleton := catalog.NewSkeleton(dataset, connection, id, skeletonFields(n))
	skeleton.Kind, skeleton.Dropped, skeleton.AnyCase = cmp.Or(n.declared.Kind, skeleton.Kind), n.dropped(), n.fieldRule != sources.ExactCase
	return skeleton
}

// skeletonName picks the same one of a skeleton's spellings whichever came first, and one without quotes if it can.
func skeletonName(n *Node) (dataset asset.DatasetID) {
	quotes := func(id asset.DatasetID) int { return strings.Count(id.Name, `"`) + strings.Count(id.Name, "`") }
	for _, user := range n.users {
		if user.named && (dataset.Name == "" || cmp.Or(quotes(user.dataset)-quotes(dataset), user.dataset.Compare(dataset)) < 0) {
			dataset = user.dataset
		}
	}
	return dataset
}

// skeletonFields are those that are declared, and then any others that edges name.
func skeletonFields(n *Node) (fields []sources.Field) {
	listed := map[string]bool{"": true}
	for _, field := range n.declared.Fields {
		if key := n.FieldKey(field.Name); !listed[key] {
			listed[key], fields = true, append(fields, field)
		}
	}
	// By key, the first of each field's spellings.
	named := map[string]string{}
	for end, links := range [2][]*Link{fromEnd: n.Out, toEnd: n.In} {
		for _, l := range links {
			for key, name := range l.fieldsAt(end, n) {
				if !listed[key] {
					named[key] = min(cmp.Or(named[key], name), name)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Values(named)) {
		fields = append(fields, sources.Field{Name: name})
	}
	return fields
}

// fieldsAt yields the key and the spelling of each field that a link names at one end, which is n.
func (l *Link) fieldsAt(end int, n *Node) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var spellings map[string]string
		if l.spelled != nil {
			spellings = map[string]string{}
			for _, name := range slices.Backward(l.spelled[end]) {
				spellings[n.FieldKey(name)] = name
			}
		}
		for _, p := range l.Pairs {
			if key := [2]string{p.From, p.To}[end]; !yield(key, cmp.Or(spellings[key], key)) {
				return
			}
		}
	}
}

// uncovered reports whether the connections to a skeleton's database leave it out. Lineage still
// passes through it, and shows no more of it than its edges name.
func (n *Node) uncovered() bool { return n.Database != nil && !n.Database.Covers(n.ID) }

// listed reports whether the node is one of lineage's own assets.
func (n *Node) listed() bool {
	if n.Kind != asset.Table {
		return !n.inCatalog
	}
	return !n.Recorded && !n.dropped() && !n.uncovered() && slices.ContainsFunc(n.users, func(u user) bool { return u.named && u.unit.kind.FromCatalog == nil })
}

// Assets lists what only lineage knows of, in a steady order: skeleton tables, jobs and the other feeds' assets.
func (g *Graph) Assets() []asset.Asset {
	defer g.read()()
	return g.x.assets(slices.DeleteFunc(slices.Collect(g.x.allNodes), func(n *Node) bool { return !n.listed() }))
}

var signatureSeed = maphash.MakeSeed()

// AssetsVersion differs whenever Assets would, in its set or in any name, field or owner. Compare
// it only for equality, within one process. Take it before the Assets that it is to stand for.
func (g *Graph) AssetsVersion() uint64 {
	x := g.x
	x.mu.RLock()
	fingerprint, settled := x.fingerprint, x.unsigned != nil && len(x.unsigned) == 0
	x.mu.RUnlock()
	if settled {
		return fingerprint
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	unsigned := maps.Keys(x.unsigned)
	if x.unsigned == nil {
		unsigned = x.allNodes
	}
	for n := range unsigned {
		x.fingerprint -= n.signature
		n.signature = 0
		if n.listed() {
			n.signature = maphash.String(signatureSeed, x.summary(n))
		}
		x.fingerprint += n.signature
	}
	x.unsigned = map[*Node]bool{}
	return x.fingerprint
}

func (x *Index) summary(n *Node) string {
	if n.Kind != asset.Table {
		return fmt.Sprint(x.AssetOf(n, nil))
	}
	summary := fmt.Sprint(skeletonName(n), n.declared.Kind, skeletonFields(n))
	if n.Database != nil {
		summary += n.Database.Members[0].ID + n.Database.Members[0].Owner
	}
	return summary
}
