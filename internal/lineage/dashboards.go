package lineage

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
)

// biInfo makes do with the URN for an asset whose record could not be read.
func biInfo(n *node) *BIInfo {
	if info := factsOf[*BIInfo](n); info != nil {
		return info
	}
	_, parts := asset.URN(n.key).Split()
	return &BIInfo{BIRef: BIRef{n.kind, parts[1]}, SourceID: parts[0], Name: parts[1]}
}

// byName returns the assets of those nodes that are a T.
func byName[T asset.Asset](x *index, nodes []*node) []T {
	var assets []T
	slices.SortFunc(nodes, compareNodes)
	for _, n := range slices.Compact(nodes) {
		if n.isBI() {
			if found, ok := x.asset(n, nil).(T); ok {
				assets = append(assets, found)
			}
		}
	}
	slices.SortStableFunc(assets, func(a, b T) int { return strings.Compare(a.Title(), b.Title()) })
	return assets
}

func (x *index) neighbours(of asset.Asset, direction Direction) (nodes []*node) {
	if n := x.others[of.URN()]; n != nil {
		for _, l := range direction.links(n) {
			nodes = append(nodes, direction.farEnd(l))
		}
	}
	return nodes
}

// Charts lists a dashboard's charts by name.
func (g *Graph) Charts(dashboard *Dashboard) []*Chart {
	defer g.read()()
	return byName[*Chart](g.x, g.x.neighbours(dashboard, Upstream))
}

// Dashboards lists, by name, those that show a chart.
func (g *Graph) Dashboards(chart *Chart) []*Dashboard {
	defer g.read()()
	return byName[*Dashboard](g.x, g.x.neighbours(chart, Downstream))
}

// SourceDashboards lists a BI source's dashboards by name.
func (g *Graph) SourceDashboards(sourceID string) []*Dashboard {
	defer g.read()()
	return byName[*Dashboard](g.x, slices.DeleteFunc(g.x.nodesOf(asset.Dashboard), func(n *node) bool { return biInfo(n).SourceID != sourceID }))
}

// AssetAtURL finds the BI asset at an address copied from a browser, or nil. The address may go on
// past the asset's own URL: with more of a path, with -slug after a number, or with other parameters.
func (g *Graph) AssetAtURL(address string) asset.Asset {
	given, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil
	}
	defer g.read()()
	var best *node
	longest := 0
	for _, n := range g.x.others {
		if !n.isBI() {
			continue
		}
		info := biInfo(n)
		for _, own := range append([]string{info.URL}, info.otherURLs...) {
			if own != "" && (len(own) > longest || len(own) == longest && n.key < best.key) && leadsTo(given, own) {
				best, longest = n, len(own)
			}
		}
	}
	if best == nil {
		return nil
	}
	return g.x.asset(best, nil)
}

func leadsTo(given *url.URL, address string) bool {
	own, err := url.Parse(address)
	if err != nil || !strings.EqualFold(own.Host, given.Host) {
		return false
	}
	path := strings.TrimSuffix(own.Path, "/")
	rest, within := strings.CutPrefix(given.Path, path)
	numbered := strings.Trim(path[strings.LastIndexByte(path, '/')+1:], "0123456789") == ""
	if !within || rest != "" && rest[0] != '/' && (rest[0] != '-' || !numbered) {
		return false
	}
	for name, values := range own.Query() {
		if given.Query().Get(name) != values[0] {
			return false
		}
	}
	return true
}

// Dependencies lists the tables and fields that a BI asset reads through its charts and datasets:
// each table, then its fields.
func (g *Graph) Dependencies(of asset.Asset) []asset.Asset {
	defer g.read()()
	start := g.x.others[of.URN()]
	if start == nil {
		return nil
	}
	needed := map[point]bool{}
	for pending := []point{{node: start}}; len(pending) > 0; {
		p := pending[0]
		if pending = pending[1:]; !needed[p] {
			if needed[p] = true; p.isBI() {
				pending = append(pending, p.needs()...)
			}
		}
	}
	var assets []asset.Asset
	shown := map[point]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(needed), comparePoints) {
		if p.kind != asset.Table {
			continue
		}
		table := g.x.tableAsset(p.node, nil)
		if p.field == "" {
			assets = append(assets, table)
		} else if field := looseField(table.Table, p.field); field != nil && !shown[point{p.node, field.Name}] {
			shown[point{p.node, field.Name}], assets = true, append(assets, table.FieldAsset(field))
		}
	}
	return assets
}

// needs lists what a BI asset must have in order to run at all or, with a field, to give that column.
func (p point) needs() (needs []point) {
	for _, l := range p.in {
		if needs = append(needs, point{node: l.from}); l.passes && p.field != "" {
			needs = append(needs, point{l.from, p.field})
		}
		for _, use := range l.pairs {
			if p.field == "" && !use.is(onDemand|starred) || p.field != "" && use.to == p.field {
				needs = append(needs, point{l.from, use.from})
			}
		}
	}
	return needs
}

func comparePoints(a, b point) int {
	return cmp.Or(compareNodes(a.node, b.node), strings.Compare(a.field, b.field))
}
