package walk

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// Dependencies lists what a database's code uses, or the tables and fields that a BI asset reads
// through its charts and datasets: each table, then its fields.
func Dependencies(g *lineage.Graph, of asset.Asset) (found []asset.Asset) {
	g.Read(func(x *lineage.Index) { found = dependenciesOf(x, of) })
	return found
}

func dependenciesOf(x *lineage.Index, of asset.Asset) []asset.Asset {
	start := x.NodeOf(of)
	if start == nil {
		return nil
	}
	needed := map[lineage.Point]bool{}
	for pending := []lineage.Point{{Node: start}}; len(pending) > 0; {
		p := pending[0]
		pending = pending[1:]
		if !needed[p] && p.HasColumns() {
			pending = append(pending, inputsOf(p)...)
		}
		needed[p] = true
	}
	for _, d := range start.Needs() {
		needed[lineage.Point{Node: d.On, Field: d.Field}] = true
	}
	var preferred *catalog.Connection
	if snapshot := catalog.SnapshotOf(of); snapshot != nil {
		preferred = snapshot.Connection
	}
	var assets []asset.Asset
	shown := map[lineage.Point]bool{}
	for _, p := range slices.SortedFunc(maps.Keys(needed), lineage.ComparePoints) {
		if p.Kind == asset.Routine && p.Node != start {
			assets = append(assets, x.AssetOf(p.Node, preferred))
		}
		if p.Kind != asset.Table {
			continue
		}
		table := x.TableAsset(p.Node, preferred)
		if p.Field == "" {
			assets = append(assets, table)
		} else if field := looseField(table.Table, p.Field); field != nil && !shown[lineage.Point{Node: p.Node, Field: field.Name}] {
			shown[lineage.Point{Node: p.Node, Field: field.Name}], assets = true, append(assets, table.FieldAsset(field))
		}
	}
	return assets
}

// inputsOf lists what a BI asset must have in order to run at all or, with a field, to give that column.
func inputsOf(p lineage.Point) (needs []lineage.Point) {
	for _, l := range p.In {
		needs = append(needs, lineage.Point{Node: l.From})
		if l.Passes && p.Field != "" {
			needs = append(needs, lineage.Point{Node: l.From, Field: p.Field})
		}
		for _, use := range l.Pairs {
			if p.Field == "" && !use.Is(lineage.OnDemand|lineage.Starred) || p.Field != "" && use.To == p.Field {
				needs = append(needs, lineage.Point{Node: l.From, Field: use.From})
			}
		}
	}
	return needs
}

// looseField prefers the field that the engine would find, and settles for one in another case.
func looseField(table *sources.Table, name string) *sources.Field {
	if field := table.Field(name); field != nil {
		return field
	}
	if i := slices.IndexFunc(table.Fields, func(f sources.Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return &table.Fields[i]
	}
	return nil
}
