package walk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage"
)

// hop is one step from a point.
type hop struct {
	link  *lineage.Link
	to    lineage.Point
	flags lineage.PairFlags
}

// wholeFlags sums up a link's pairs for an edge between whole assets.
func wholeFlags(l *lineage.Link) lineage.PairFlags {
	flags := lineage.FlagIf(l.Uncertain || l.Passes || len(l.Pairs) == 0, lineage.FlowsDirectly)
	for _, p := range l.Pairs {
		flags |= p.Flags
	}
	return flags
}

// linksFrom begins a walk at a job or at code with all that it does, wherever the values go.
func linksFrom(d lineage.Direction, from lineage.Point, first bool) []*lineage.Link {
	links := d.Links(from.Node)
	switch {
	case first && from.Kind == asset.Job:
		return from.Made
	case first && from.Kind == asset.Statement:
		return linksOfStatement(d, from.Node)
	case first && from.Object != nil:
		return append(slices.DeleteFunc(slices.Clone(links), func(l *lineage.Link) bool { return l.Job == from.Node }), from.Made...)
	case from.Field != "":
		if computed := from.Computed(); computed != nil {
			return append(slices.Clip(links), computed)
		}
	}
	return links
}

func hopsFrom(d lineage.Direction, from lineage.Point, first bool) (hops []hop) {
	for _, l := range linksFrom(d, from, first) {
		switch far := d.FarEnd(l); {
		case l.Retired() || far == from.Node && from.Kind != asset.Table:
		case from.Field == "":
			hops = append(hops, hop{l, lineage.Point{Node: far}, wholeFlags(l)})
		case d == lineage.Downstream:
			hops = appendUses(hops, l, from.Field)
		default:
			for _, p := range l.Pairs {
				if p.To == from.Field || p.To == "" && !leavesAlone(l, from.Field) {
					hops = append(hops, hop{l, lineage.Point{Node: far, Field: p.From}, p.Flags})
				}
			}
		}
	}
	slices.SortFunc(hops, func(a, b hop) int {
		return cmp.Or(lineage.ComparePoints(a.to, b.to), cmp.Compare(a.link.Source().Evidence, b.link.Source().Evidence), cmp.Compare(a.link.RecordID(), b.link.RecordID()))
	})
	return withoutRepeated(hops)
}

// leavesAlone reports whether a link only updates other fields. Its filters then say nothing of this one.
func leavesAlone(l *lineage.Link, field string) bool {
	onlyUpdates := len(l.Commands) > 0 && !slices.ContainsFunc(l.Commands, func(command string) bool { return command != "UPDATE" })
	return onlyUpdates && !l.Uncertain && len(l.Written) > 0 &&
		!slices.ContainsFunc(l.Written, func(name string) bool { return strings.EqualFold(name, field) })
}

// withoutRepeated takes hops in order, in which a project's come before others to the same point.
func withoutRepeated(hops []hop) []hop {
	kept := hops[:0]
	for i, h := range hops {
		repeated := false
		for next := i + 1; h.link.Source().Evidence == lineage.ByDBT && next < len(hops) && hops[next].to == h.to && !repeated; next++ {
			evidence := hops[next].link.Source().Evidence
			repeated = evidence == lineage.ByEvent || evidence == lineage.ByView
			if repeated {
				hops[next].flags |= h.flags & lineage.FlowsDirectly
			}
		}
		if !repeated {
			kept = append(kept, h)
		}
	}
	return kept
}

func appendUses(hops []hop, l *lineage.Link, field string) []hop {
	for _, p := range l.PairsFrom(field) {
		hops = append(hops, hop{l, lineage.Point{Node: l.To, Field: p.To}, p.Flags})
	}
	if l.Passes {
		hops = append(hops, hop{l, lineage.Point{Node: l.To, Field: strings.ToLower(field)}, lineage.FlowsDirectly})
	}
	if l.From.HasColumns() && (l.Uncertain || l.Shows) {
		hops = append(hops, hop{l, lineage.Point{Node: l.To}, lineage.FlowsDirectly})
	}
	return hops
}

// linksOfStatement are made for a walk that begins there. No other walk comes to a statement.
func linksOfStatement(d lineage.Direction, n *lineage.Node) (links []*lineage.Link) {
	for _, need := range n.Needs() {
		switch writes := need.Reason == dbcode.Writes; {
		case need.Field != "":
		case writes && d == lineage.Downstream:
			links = append(links, need.AsLink(n, need.On))
		case !writes && d == lineage.Upstream:
			links = append(links, need.AsLink(need.On, n))
		}
	}
	return links
}
