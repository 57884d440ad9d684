package lineage

import (
	"maps"
	"slices"

	"github.com/schemagate/schemagate/internal/lineage/identity"
)

func (x *Index) addStray(n *Node) {
	if name := n.StrayName(); name != "" {
		if x.strays[name] == nil {
			x.strays[name] = map[*Node]bool{}
		}
		x.strays[name][n] = true
	}
}

func (x *Index) removeStray(n *Node) {
	if name := n.StrayName(); name != "" {
		delete(x.strays[name], n)
		if len(x.strays[name]) == 0 {
			delete(x.strays, name)
		}
	}
}

// Suspect is a stray, with the table that it may be.
type Suspect struct {
	identity.Lookalike
	Stray *Node
}

// LookalikesOf gives a database's table the strays that may be it, and a stray the tables that it may be.
func (x *Index) LookalikesOf(n *Node) (found []Suspect) {
	if n.Database != nil {
		for stray := range x.strays[n.Folded.Name] {
			if !stray.MayBeIn(n.Database) {
				continue
			}
			if like, ok := n.Database.Lookalike(skeletonName(stray)); ok && like.Key == n.Key {
				found = append(found, Suspect{like, stray})
			}
		}
	} else if n.StrayName() != "" {
		for _, db := range x.Databases.All {
			if !n.MayBeIn(db) {
				continue
			}
			if like, ok := db.Lookalike(skeletonName(n)); ok {
				found = append(found, Suspect{like, n})
			}
		}
	}
	return found
}

// Namesake is a skeleton that may be the same table as another.
type Namesake struct {
	Of, Other *Node
	identity.Likeness
}

// NamesakesOf leaves out those that lineage itself shows to be other tables.
func (x *Index) NamesakesOf(skeleton *Node) (found []Namesake) {
	others := slices.Values(x.tables[skeleton.Key])
	if name := skeleton.StrayName(); name != "" {
		others = maps.Keys(x.strays[name])
	}
	for other := range others {
		if other == skeleton || other.Recorded {
			continue
		}
		likeness := skeleton.Likeness(&other.Table)
		written := min(len(skeleton.In), 1) + min(len(other.In), 1)
		if likeness.Holds(written) && !feeds(skeleton, other) && !feeds(other, skeleton) {
			found = append(found, Namesake{skeleton, other, likeness})
		}
	}
	return found
}

func feeds(from, to *Node) bool {
	return slices.ContainsFunc(to.In, func(l *Link) bool { return l.From == from })
}

// NodesAt lists the tables of a key.
func (x *Index) NodesAt(key identity.Key) []*Node { return x.tables[key] }

// HasStrays reports whether any table is in a database that no connection is known to reach.
func (x *Index) HasStrays() bool { return len(x.strays) > 0 }
