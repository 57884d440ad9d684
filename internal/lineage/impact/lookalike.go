package impact

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// doubted is what one doubt about one database keeps out of an impact.
type doubted struct {
	servers map[string]bool
	missed  map[*lineage.Node]bool
}

type doubtAbout struct {
	database *identity.Database
	doubt    identity.Doubt
}

// lookalikeGaps says where the impact would be longer, if a stray were the table that it looks like.
func (s *spread) lookalikeGaps() (gaps []string) {
	if !s.x.HasStrays() {
		return s.namesakeGaps()
	}
	known, doubts := map[*lineage.Node][]lineage.Suspect{}, map[doubtAbout]doubted{}
	for _, from := range s.followed {
		if from.Kind != asset.Table || from.effect == listedOnly || from.effect == refusesWrites {
			continue
		}
		if _, looked := known[from.Node]; !looked {
			known[from.Node] = s.x.LookalikesOf(from.Node)
		}
		for _, like := range known[from.Node] {
			about := doubtAbout{like.Key.Database, like.Doubt}
			for _, missed := range s.missedThrough(like, from) {
				if doubts[about].servers == nil {
					doubts[about] = doubted{map[string]bool{}, map[*lineage.Node]bool{}}
				}
				doubts[about].servers[like.Server], doubts[about].missed[missed] = true, true
			}
		}
	}
	for about, found := range doubts {
		gaps = append(gaps, explain(s.x, about, found))
	}
	slices.Sort(gaps)
	return append(gaps, s.namesakeGaps()...)
}

// missedThrough lists who uses, under the other name, what a step breaks.
func (s *spread) missedThrough(like lineage.Suspect, from *step) (missed []*lineage.Node) {
	others := []*lineage.Node{like.Stray}
	if from.Node == like.Stray {
		others = s.x.NodesAt(like.Key)
	}
	for _, other := range others {
		missed = append(missed, s.missedAt(other, from, other == like.Stray)...)
	}
	return missed
}

// missedAt is missedThrough for one table. Some feeds say for themselves that a stray may be a connection's.
func (s *spread) missedAt(other *lineage.Node, from *step, stray bool) (missed []*lineage.Node) {
	for _, l := range other.Out {
		followed := s.broke(readerOf(l)) || l.OfCode() && s.listed[lineage.Point{Node: l.Job}] != nil
		hasOwnGap := l.Source().OwnDoubts && stray
		if !followed && !hasOwnGap && !l.Retired() && mayRead(l, from.Field) {
			missed = append(missed, readerOf(l).Node)
		}
	}
	for _, l := range other.In {
		if from.parent == nil && l.Job != nil && !l.OfCode() && s.listed[lineage.Point{Node: l.Job}] == nil && (from.Field == "" || mayWrite(l, other.FieldKey(from.Field))) {
			missed = append(missed, l.Job)
		}
	}
	return missed
}

// mayRead is for a link whose fields no snapshot has spelled. The empty field is the whole table.
func mayRead(l *lineage.Link, field string) bool {
	if field == "" || l.Uncertain || l.Passes {
		return true
	}
	column, _, _ := strings.Cut(field, ".")
	return slices.ContainsFunc(l.Pairs, func(p lineage.Pair) bool {
		read, _, _ := strings.Cut(p.From, ".")
		return strings.EqualFold(read, column)
	})
}

func explain(x *lineage.Index, about doubtAbout, found doubted) string {
	return fmt.Sprintf("this may miss %s, as %s", titlesOf(x, found.missed), about.database.Explain(about.doubt, lineage.Some(slices.Sorted(maps.Keys(found.servers)))))
}
