package label

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
)

// MaxPatterns bounds those of one tenant, as each may be tried on every asset.
const MaxPatterns = 2000

// Rule gives an owner, tags or both to the assets of one kind. Its JSON form is stored.
type Rule struct {
	Kind asset.Kind `json:"kind"`
	// Names picks the assets, and Except leaves some of those out.
	Names  []string `json:"names"`
	Except []string `json:"except,omitempty"`
	// Connections and Tables narrow it, where they are set, to what is in those.
	Connections []string `json:"connections,omitempty"`
	Tables      []string `json:"tables,omitempty"`

	Owner string   `json:"owner,omitempty"`
	Tags  []string `json:"tags,omitempty"`
}

// Subject is an asset as patterns see it.
type Subject struct {
	Kind       asset.Kind
	Connection string
	// Table is the path of a field's table. Name is the asset's own path, from there or from its schema.
	Table, Name []string
}

// Rules are a tenant's, ready to match. The zero value has none.
type Rules struct {
	// Digest is 0 for no rules, and tells others apart within one process.
	Digest uint64
	byKind map[asset.Kind][]compiled
}

type compiled struct {
	Rule
	names, except, connections, tables patterns
}

var digestSeed = maphash.MakeSeed()

// Compile takes the rules in the order in which they were written.
func Compile(rules []Rule) Rules {
	if len(rules) == 0 {
		return Rules{}
	}
	all := Rules{Digest: maphash.String(digestSeed, fmt.Sprintf("%q", rules)) | 1, byKind: map[asset.Kind][]compiled{}}
	for _, r := range rules {
		all.byKind[r.Kind] = append(all.byKind[r.Kind], compiled{r, compile(r.Names), compile(r.Except), compile(r.Connections), compile(r.Tables)})
	}
	return all
}

// Cover reports whether any rule is about that kind of asset.
func (r Rules) Cover(kind asset.Kind) bool { return len(r.byKind[kind]) > 0 }

// Match gives the owner of the last rule that matches and has one, and the tags of all that match.
func (r Rules) Match(s Subject) (owner Label, tags []Label) {
	own, table, connection := newName(slices.Concat(s.Table, s.Name)...), newName(s.Table...), newName(s.Connection)
	rules := r.byKind[s.Kind]
	for i := range rules {
		rule := &rules[i]
		if rule.connections != nil && !rule.connections.match(connection) || rule.tables != nil && !rule.tables.match(table) {
			continue
		}
		matched, found := rule.names.find(own)
		if !found || rule.except.match(own) {
			continue
		}
		if rule.Owner != "" {
			owner = Label{Kind: Owner, Value: rule.Owner, Origin: FromPattern, Pattern: matched}
		}
		for _, tag := range rule.Tags {
			tags = append(tags, Label{Kind: Tag, Value: tag, Origin: FromPattern, Pattern: matched})
		}
	}
	return owner, tags
}
