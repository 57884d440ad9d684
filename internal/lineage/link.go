package lineage

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/journal"
)

// Link is all that one unit says of how one node reads another.
type Link struct {
	unit     *unit
	From, To *Node
	// Job, or a routine, trigger or policy, made the step between two tables, or is one of its ends.
	Job *Node
	Run string
	at  journal.Stamp
	// Pairs are ordered by from, then to.
	Pairs []Pair
	// spelled has, for From and for To, the skeleton's fields that were not given as their [Node.FieldKey].
	spelled *[2][]string
	// Uncertain is set where fields may be used that pairs lacks.
	Uncertain bool
	// Written are the fields of to that a job's SQL or a database's code writes, constants included.
	Written []string
	// Commands are those that write To, as a trigger's events name them. None means unknown.
	Commands []string
	// Passes is set where every column of from is also a column of to.
	Passes bool
	// Shows is set where to shows whatever from does, as a dashboard does a chart.
	Shows bool
	// ByID is set where to goes on working when a name in from changes.
	ByID bool
	// Stopped is set where it says where data came from, and what moved it no longer runs.
	Stopped bool
}

// Pair is the use of one field. Where To is empty, it shapes the whole of the reader.
type Pair struct {
	From, To string
	Flags    PairFlags
}

// PairFlags say how a field is used.
type PairFlags uint8

const (
	FlowsDirectly PairFlags = 1 << iota
	Guessed
	// StaleField marks a pair with a field that the latest snapshot lacks.
	StaleField
	// Without from, a pair that is onDemand breaks only the column to, and not the whole reader. One
	// that is starred takes that column away and breaks nothing by itself.
	OnDemand
	Starred
)

func (p Pair) Is(flags PairFlags) bool { return p.Flags&flags != 0 }

func (f PairFlags) merge(other PairFlags) PairFlags {
	const soft = OnDemand | Starred
	merged := (f|other)&(FlowsDirectly|StaleField) | f&other
	return merged | FlagIf(f&soft != 0 && other&soft != 0 && merged&soft == 0, OnDemand)
}

func FlagIf(set bool, flag PairFlags) PairFlags {
	if set {
		return flag
	}
	return 0
}

// tidy orders the pairs, and keeps the strongest use of each, in a slice of its own.
func (l *Link) tidy() {
	slices.SortFunc(l.Pairs, func(a, b Pair) int { return cmp.Or(strings.Compare(a.From, b.From), strings.Compare(a.To, b.To)) })
	kept := l.Pairs[:0]
	for _, p := range l.Pairs {
		if last := len(kept) - 1; last >= 0 && kept[last].From == p.From && kept[last].To == p.To {
			kept[last].Flags = kept[last].Flags.merge(p.Flags)
		} else {
			kept = append(kept, p)
		}
	}
	l.Pairs = append([]Pair(nil), kept...)
	if l.spelled != nil {
		for end, names := range l.spelled {
			slices.Sort(names)
			l.spelled[end] = slices.Clone(slices.Compact(names))
		}
	}
}

// The ends of a link.
const fromEnd, toEnd = 0, 1

// keyed gives the key of a field at one end, and keeps its spelling for showing.
func (l *Link) keyed(end int, name string) string {
	key := [2]*Node{l.From, l.To}[end].FieldKey(name)
	if key != name {
		if l.spelled == nil {
			l.spelled = new([2][]string)
		}
		l.spelled[end] = append(l.spelled[end], name)
	}
	return key
}

func (l *Link) PairsFrom(field string) []Pair {
	start := sort.Search(len(l.Pairs), func(i int) bool { return l.Pairs[i].From >= field })
	end := start
	for end < len(l.Pairs) && l.Pairs[end].From == field {
		end++
	}
	return l.Pairs[start:end]
}

// Retired reports whether the link leads into a dataset that has since been dropped. One that others
// read is a job's scratch table, and lineage still passes through it.
func (l *Link) Retired() bool {
	return l.at != 0 && len(l.To.described) > 0 && len(l.To.Out) == 0 && l.To.droppedAt() >= l.at
}

// SeenAt is when a link was last confirmed.
func (g *Graph) SeenAt(l *Link) time.Time {
	switch u := l.unit; {
	case u.kind.SeenAt != nil:
		return u.kind.SeenAt(g.x, g.x.AssetOf(l.To, nil))
	case l.at != 0:
		return l.at.Believed(u.receivedAt)
	case u.connectionID != "" && u.receivedAt.IsZero():
		return cmp.Or(g.x.Databases.ByConnection[u.connectionID].Member(u.connectionID).Head.CheckedAt, g.now)
	}
	return cmp.Or(l.unit.receivedAt, g.now)
}

// Silent reports whether nothing has confirmed a link for longer than runs are kept. Its job may run
// once a year, or be gone.
func (g *Graph) Silent(l *Link) bool {
	return !l.unit.receivedAt.IsZero() && g.now.Sub(l.unit.receivedAt) > g.service.Options.Retention
}

// ReceivedAt is zero for a link that never expires.
func (l *Link) ReceivedAt() time.Time { return l.unit.receivedAt }

// RecordID is that of the record that says so.
func (l *Link) RecordID() string { return l.unit.id }

// Source is the kind of record that says so.
func (l *Link) Source() *Kind { return l.unit.kind }
