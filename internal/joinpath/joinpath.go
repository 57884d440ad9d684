// Package joinpath finds how tables are joined by their foreign keys.
package joinpath

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// MaxTables is how many one question may name.
const MaxTables = 10

// Path joins all the tables that were asked for, and those between them.
type Path struct {
	// From is the first table that was asked for.
	From  string
	Joins []*Join
}

// SQL is the path as a FROM clause.
func (p *Path) SQL() string {
	lines := []string{"FROM " + p.From}
	for _, join := range p.Joins {
		lines = append(lines, "JOIN "+join.Table+" ON "+join.Condition)
	}
	return strings.Join(lines, "\n")
}

// Join adds one table. Its names are written as the engine's SQL needs them.
type Join struct {
	Table, Condition string
	// ToMany is set where the key is the new table's, so that several of its rows may match.
	ToMany bool
	// Shares is the table to which both sides only refer, as two orders do to one store.
	Shares string
}

// Find lists up to three of the shortest ways, best first. Where each of them passes through a table that
// its neighbours only share, one more follows: a longer way that does so less.
func Find(snapshot *sources.Snapshot, names []string) ([]*Path, error) {
	wanted, err := tablesNamed(snapshot, names)
	if err != nil {
		return nil, err
	}
	g := newGraph(snapshot)
	trees := g.connect(wanted, tieBreak, 3)
	if len(trees) == 0 {
		return nil, unconnected(snapshot, g, wanted)
	}
	shortest := len(trees[0].steps)
	trees = slices.DeleteFunc(trees, func(t tree) bool { return len(t.steps) > shortest })
	if fewest := trees[0].shares(); fewest > 0 {
		if longer := g.connect(wanted, detour, 1); len(longer) > 0 && longer[0].shares() < fewest {
			trees = append(trees, longer[0])
		}
	}
	paths := make([]*Path, len(trees))
	for i, t := range trees {
		paths[i] = pathOf(snapshot.Rules(), t)
	}
	return paths, nil
}

func tablesNamed(snapshot *sources.Snapshot, names []string) (tables []*sources.Table, err error) {
	if len(names) > MaxTables {
		return nil, fault.New(fault.LimitExceeded, "at most %d tables can be joined at once", MaxTables)
	}
	for _, name := range names {
		table := snapshot.Table(name)
		if table == nil {
			return nil, fault.New(fault.NotFound, "there is no table %.200q%s", name, sources.DidYouMean(snapshot.SuggestTables(name)))
		}
		if table = whole(table); !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	if len(tables) < 2 {
		return nil, fault.New(fault.BadUserInput, "name at least two different tables")
	}
	return tables, nil
}

// whole is the table that a partition is of.
func whole(table *sources.Table) *sources.Table { return cmp.Or(table.Parent(), table) }

func unconnected(snapshot *sources.Snapshot, g graph, wanted []*sources.Table) error {
	apart := wanted[1+slices.IndexFunc(wanted[1:], func(other *sources.Table) bool {
		return len(g.connect([]*sources.Table{wanted[0], other}, tieBreak, 1)) == 0
	})]
	why := fmt.Sprintf(" within %d joins", maxJoins)
	for _, table := range []*sources.Table{wanted[0], apart} {
		if len(g[table]) == 0 {
			why = ": " + table.Label() + " has none, and none refers to it"
		}
	}
	if snapshot.HidesKeys() {
		why += "; some tables with keys are outside the connection's coverage"
	}
	return fault.New(fault.NotFound, "no foreign keys lead from %s to %s%s", wanted[0].Label(), apart.Label(), why)
}

func pathOf(rules *sources.NameRules, t tree) *Path {
	dialect := rules.Dialect.Traits()
	name := func(table *sources.Table) string { return lex.TableName(rules, table.TableID) }
	// A bare name would be ambiguous beside a table of the same name in another schema.
	qualified := func(table *sources.Table) string {
		namesake := func(other *sources.Table) bool { return other != table && strings.EqualFold(other.Name, table.Name) }
		if table.Namespace != "" && slices.ContainsFunc(t.tables(), namesake) {
			return lex.Identifier(dialect, table.Namespace) + "." + lex.Identifier(dialect, table.Name)
		}
		return lex.Identifier(dialect, table.Name)
	}
	path := &Path{From: name(t.root)}
	for i, s := range t.steps {
		own, others := s.key.TargetFields, s.key.Fields
		if s.toMany {
			own, others = others, own
		}
		equalities := make([]string, len(own))
		for j := range own {
			equalities[j] = qualified(s.to) + "." + lex.Identifier(dialect, own[j]) + " = " + qualified(s.from) + "." + lex.Identifier(dialect, others[j])
		}
		join := &Join{Table: name(s.to), Condition: strings.Join(equalities, " AND "), ToMany: s.toMany}
		if t.sharesAt(i) {
			join.Shares = s.from.Label()
		}
		path.Joins = append(path.Joins, join)
	}
	return path
}
