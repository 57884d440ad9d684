package identity

import (
	"net/netip"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// Likeness is why two skeletons may be one table.
type Likeness int

// The zero Likeness is none.
const (
	// inCase differ only in letter case, where the engine's rule or its settings may keep them apart.
	inCase Likeness = iota + 1
	inPart
	inServer
	// inSibling are at two hosts of one form, such as a server and its replica, and inCluster at two of a lake's.
	inSibling
	inCluster
	inEngine
	inShard
)

// Remedy says how to end the doubt.
func (l Likeness) Remedy() string {
	switch l {
	case inCase:
		return "have their producers spell it alike"
	case inPart:
		return "have their producers give its whole name"
	case inServer, inSibling, inCluster:
		return "have their producers use one namespace"
	case inEngine:
		return "have a producer join them with the symlinks facet"
	}
	return "have its readers and writers name the same shards"
}

// Holds reports whether the doubt remains, given how many of the two are written under their own name.
func (l Likeness) Holds(written int) bool {
	switch l {
	case inCase, inCluster:
		return written < 2
	case inSibling: // The one that nothing fills may be the other's replica.
		return written == 1
	}
	return l != 0
}

// place is where a skeleton is, in lower case. An empty database or schema was left out.
type place struct {
	traits                          *sources.Traits
	server, database, schema, table string
}

func (t *Table) place() place {
	if t.dialect != "" {
		return place{t.dialect.Traits(), t.elsewhere, strings.ToLower(t.database), t.Folded.Namespace, t.Folded.Name}
	}
	space := parseNamespace(t.elsewhere)
	at := place{traits: space.dialect.Traits(), table: t.StrayName()}
	if servers := space.servers(); len(servers) > 0 {
		at.server = servers[0]
	}
	return at
}

// Likeness compares two different skeletons that have the same StrayName, or the same Key.
func (t *Table) Likeness(other *Table) Likeness {
	if t.Key == other.Key {
		return inCase
	}
	if t.Database != nil || other.Database != nil || t.plainlyDiffers(other) {
		return 0
	}
	a, b := t.place(), other.place()
	switch {
	case a.traits != b.traits:
		if a.traits.Lake && b.traits.Lake && a.schema == b.schema && a.table == b.table {
			return inEngine
		}
	case a.traits.File:
	case areSiblings(a.server, b.server) && !a.traits.Lake:
		if a.table == b.table && a.sameSchema(b) {
			return inSibling
		}
	case a.table != b.table:
		if (a.hasShard(b) || b.hasShard(a)) && (a.sameSchema(b) || a.within(b) || b.within(a)) {
			return inShard
		}
	case a.within(b) || b.within(a):
		return inPart
	case a.sameSchema(b) && areSiblings(a.server, b.server):
		return inCluster
	case a.sameSchema(b) && a.server != b.server:
		return inServer
	case a.sameSchema(b):
		return inCase
	}
	return 0
}

// plainlyDiffers is quick, as thousands of schemas may each have a table of one name.
func (t *Table) plainlyDiffers(other *Table) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }
	switch {
	case t.dialect == "" || other.dialect == "" || t.database == other.Folded.Namespace || other.database == t.Folded.Namespace:
		return false
	case t.Folded.Name != other.Folded.Name && !strings.HasSuffix(t.Folded.Name, "*") && !strings.HasSuffix(other.Folded.Name, "*"):
		return true
	}
	return differ(t.Folded.Namespace, other.Folded.Namespace) || t.dialect == other.dialect && differ(t.database, other.database)
}

func (p place) sameSchema(other place) bool {
	return p.database == other.database && p.schema == other.schema
}

// within reports whether p is what is left of another name without its start.
func (p place) within(whole place) bool {
	switch {
	case p.sameSchema(whole):
		return false
	case p.database == "":
		return p.schema == "" || p.schema == whole.schema
	}
	// Outside warehouses, schema.table is read as a database's table in the default schema.
	return !isWarehouse(p.traits) && p.server == whole.server && p.database == whole.schema && strings.EqualFold(p.schema, p.traits.DefaultSchema)
}

func (p place) hasShard(other place) bool {
	prefix, wild := strings.CutSuffix(p.table, "*")
	return wild && strings.HasPrefix(other.table, prefix)
}

// areSiblings reports two hosts of one form, which are most often two servers. Of two forms, one may be
// the other's short name, IP address or older account name. A lake's servers share their tables all the same.
func areSiblings(a, b string) bool {
	a, b = hostOf(a), hostOf(b)
	return a != b && formOf(a) == formOf(b) && !strings.HasSuffix(a, HiddenHostSuffix) && !strings.HasSuffix(b, HiddenHostSuffix)
}

func formOf(host string) int {
	const number, own = -1, -2
	if _, err := netip.ParseAddr(host); err == nil {
		return number
	}
	if host == "" || host == "localhost" {
		return own
	}
	return strings.Count(host, ".")
}
