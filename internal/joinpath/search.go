package joinpath

import (
	"container/heap"
	"slices"

	"github.com/schemagate/schemagate/sources"
)

// What a join costs, and what a turn at a shared table adds: next to nothing, or more than three joins.
const (
	joinCost = 1000
	tieBreak = 1
	detour   = 3*joinCost + 1
)

// maxJoins is the longest way between two tables. MySQL joins no more than 61 in all.
const maxJoins = 30

// connect grows the best few trees from the first table, each time to the nearest one that is missing. That
// is shortest for two tables, and nearly always for more.
func (g graph) connect(wanted []*sources.Table, turnCost, keep int) []tree {
	trees := []tree{{root: wanted[0], wanted: wanted}}
	for range wanted[1:] {
		var grown []tree
		for _, t := range trees {
			for _, next := range g.grow(t, turnCost, keep) {
				if !slices.ContainsFunc(grown, next.sameKeys) {
					grown = append(grown, next)
				}
			}
		}
		cost := func(t tree) int { return len(t.steps)*joinCost + t.shares()*turnCost }
		slices.SortStableFunc(grown, func(a, b tree) int { return cost(a) - cost(b) })
		trees = grown[:min(len(grown), keep)]
	}
	return trees
}

// trail is a way out of a tree, last step first.
type trail struct {
	last        *step
	before      *trail
	cost, order int
	joins       int
}

// visits is bounded by maxJoins.
func (t *trail) visits(table *sources.Table) bool {
	for ; t != nil; t = t.before {
		if t.last.to == table {
			return true
		}
	}
	return false
}

// grow is Dijkstra's search, in which a table may be reached several times from each side.
func (g graph) grow(t tree, turnCost, keep int) (grown []tree) {
	type side struct {
		table  *sources.Table
		toMany bool
	}
	inside, reached, pushed := t.tables(), map[side]int{}, 0
	var open trails
	leave := func(table *sources.Table, arrival *step, before *trail, cost, joins int) {
		for _, s := range g[table] {
			if reached[side{s.to, s.toMany}] == keep || slices.Contains(inside, s.to) || before.visits(s.to) {
				continue
			}
			pushed++
			next := &trail{s, before, cost + joinCost, pushed, joins + 1}
			if t.turns(arrival, s) {
				next.cost += turnCost
			}
			heap.Push(&open, next)
		}
	}
	for _, table := range inside {
		leave(table, t.arrival(table), nil, 0, 0)
	}
	for len(open) > 0 && len(grown) < keep {
		way := heap.Pop(&open).(*trail)
		at := side{way.last.to, way.last.toMany}
		switch {
		case slices.Contains(t.wanted, at.table):
			grown = append(grown, t.with(way))
		case reached[at] < keep && way.joins < maxJoins:
			reached[at]++
			leave(at.table, way.last, way, way.cost, way.joins)
		}
	}
	return grown
}

func (t tree) with(way *trail) tree {
	var steps []*step
	for ; way != nil; way = way.before {
		steps = append(steps, way.last)
	}
	slices.Reverse(steps)
	t.steps = slices.Concat(t.steps, steps)
	return t
}

// trails is a heap, with the cheapest and then the earliest on top.
type trails []*trail

func (h trails) Len() int      { return len(h) }
func (h trails) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h trails) Less(i, j int) bool {
	return h[i].cost < h[j].cost || h[i].cost == h[j].cost && h[i].order < h[j].order
}
func (h *trails) Push(value any) { *h = append(*h, value.(*trail)) }
func (h *trails) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
