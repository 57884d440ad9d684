package project

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// names finds a project's nodes by their tables' own names, in lower case.
type names map[string][]*Node

func (p *Project) names() names {
	index := names{}
	for _, n := range p.Sorted() {
		if n.Table != nil {
			key := strings.ToLower(n.Table.Last())
			index[key] = append(index[key], n)
		}
	}
	return index
}

// find returns nil for a table that is no node's. Of several it takes the one that is spelled the same,
// then the one that makes the table, since a source may be a model's or a seed's.
func (index names) find(name Name, reader *Node) (found *Node) {
	best := -1
	for _, n := range index[strings.ToLower(name.Last())] {
		_, isParent := slices.BinarySearch(reader.Parents, n.ID)
		// The parts that a name leaves out are its reader's, unless the table is one of that one's parents.
		if !name.MayMean(n.Table) || !isParent && !name.within(reader.Table).MayMean(n.Table) {
			continue
		}
		score := 0
		for _, holds := range []bool{n.Table.Last() == name.Last(), n.Kind.Built(), isParent} {
			score *= 2
			if holds {
				score++
			}
		}
		if score > best {
			found, best = n, score
		}
	}
	return found
}

// Qualify completes the name of a table that a node's SQL spells out, as dbt's session would.
func Qualify(dialect sources.Dialect, name, reader Name) Name {
	if schema := dialect.Traits().DefaultSchema; len(name) == 1 && schema != "" {
		name = Name{{Text: schema}, name[0]}
	}
	return name.within(reader)
}

func (n Name) within(other Name) Name {
	if len(n) >= len(other) {
		return n
	}
	return slices.Concat(other[:len(other)-len(n)], n)
}

// MayMean reports whether the parts that both have are alike, in any letter case.
func (n Name) MayMean(table Name) bool {
	for i := range min(len(n), len(table)) {
		if !strings.EqualFold(n.part(i), table.part(i)) {
			return false
		}
	}
	return true
}
