package joinpath

import (
	"slices"

	"github.com/schemagate/schemagate/sources"
)

// step follows a foreign key, in either direction.
type step struct {
	from, to *sources.Table
	key      *sources.ForeignKey
	toMany   bool
}

// graph has the steps from each table.
type graph map[*sources.Table][]*step

func newGraph(snapshot *sources.Snapshot) graph {
	g := graph{}
	for _, table := range snapshot.Tables() {
		for i := range table.ForeignKeys {
			key := &table.ForeignKeys[i]
			target := snapshot.TableAt(key.Target)
			// Each partition may declare the same key.
			repeats := slices.ContainsFunc(table.ForeignKeys[:i], func(other sources.ForeignKey) bool {
				return other.Target == key.Target && slices.Equal(other.Fields, key.Fields) && slices.Equal(other.TargetFields, key.TargetFields)
			})
			if target == nil || repeats || len(key.Fields) != len(key.TargetFields) {
				continue
			}
			target = whole(target)
			g[table] = append(g[table], &step{table, target, key, false})
			g[target] = append(g[target], &step{target, table, key, true})
		}
	}
	return g
}

// tree is some joined tables. Each step starts at one that is already among them.
type tree struct {
	root  *sources.Table
	steps []*step
	// wanted are the tables that were asked for.
	wanted []*sources.Table
}

func (t tree) tables() []*sources.Table {
	tables := []*sources.Table{t.root}
	for _, s := range t.steps {
		tables = append(tables, s.to)
	}
	return tables
}

// arrival is the step that brought a table in, or nil for the root.
func (t tree) arrival(table *sources.Table) *step {
	if i := slices.IndexFunc(t.steps, func(s *step) bool { return s.to == table }); i >= 0 {
		return t.steps[i]
	}
	return nil
}

// turns reports whether two steps go up to a table that nobody asked for, and down again to other rows.
func (t tree) turns(before, after *step) bool {
	return before != nil && !before.toMany && after.toMany && !slices.Contains(t.wanted, after.from)
}

func (t tree) sharesAt(i int) bool { return t.turns(t.arrival(t.steps[i].from), t.steps[i]) }

func (t tree) shares() (count int) {
	for i := range t.steps {
		if t.sharesAt(i) {
			count++
		}
	}
	return count
}

func (t tree) sameKeys(other tree) bool {
	return len(t.steps) == len(other.steps) && !slices.ContainsFunc(t.steps, func(s *step) bool {
		return !slices.ContainsFunc(other.steps, func(o *step) bool { return o.key == s.key })
	})
}
