package search

import (
	"cmp"
	"hash/maphash"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// notes indexes the owners, tags and descriptions of one segment, apart from it, so that an edit leaves it standing.
type notes struct {
	// stamp changes with any of those that could be on the segment.
	stamp uint64
	// entries are by doc.
	entries []note
	text    prose
}

type note struct {
	// end follows the last doc that takes its owner from this one.
	doc, end int
	owner    string
	tags     []string
}

// survey tells where a tenant's annotations are.
type survey struct {
	view  *catalog.View
	graph *lineage.Graph
	// items holds the URN of each item that has an annotation on itself or on a field.
	items map[asset.URN]bool
	// heirs holds the tables that annotated skeletons stand for now, in whichever connection.
	heirs map[sources.TableID]bool
	// stamps sums up the annotations by their connection's id, and under "" those that have none.
	stamps map[string]uint64
	// skeletons sums up those that were written on skeletons, which may now be any connection's tables.
	skeletons uint64
}

var stampSeed = maphash.MakeSeed()

func newSurvey(view *catalog.View, graph *lineage.Graph) *survey {
	s := &survey{view: view, graph: graph, items: map[asset.URN]bool{}, heirs: map[sources.TableID]bool{}, stamps: map[string]uint64{}}
	for urn, annotation := range view.Notes {
		stamp := maphash.Comparable(stampSeed, struct {
			urn          asset.URN
			revision, at int64
		}{urn, int64(annotation.Revision), annotation.UpdatedAt.UnixMicro()})
		switch scheme, parts := urn.Split(); scheme {
		case asset.TableScheme, asset.FieldScheme:
			s.items[asset.NewURN(asset.TableScheme, parts[:3]...)] = true
			s.stamps[parts[0]] += stamp
		case asset.RoutineScheme, asset.TriggerScheme, asset.PolicyScheme:
			s.items[urn] = true
			s.stamps[parts[0]] += stamp
		case asset.DatasetScheme, asset.DatasetFieldScheme:
			if heir := graph.Dataset(parts[0], parts[1]); heir != nil {
				s.heirs[heir.TableID] = true
				s.skeletons += stamp + maphash.Comparable(stampSeed, heir.URN())
			}
		default:
			s.items[urn] = true
			s.stamps[""] += stamp
		}
	}
	if s.skeletons != 0 {
		s.skeletons += maphash.Comparable(stampSeed, view.Shape)
	}
	return s
}

// notesOn returns the part's own notes, which may be nil, where they are still right.
func (s *survey) notesOn(p part) *notes {
	var connectionID, connectionOwner string
	if p.snapshot != nil {
		connectionID, connectionOwner = p.snapshot.Connection.ID, p.snapshot.Connection.Owner
	}
	documented := s.graph.DocumentationStamp(connectionID)
	stamp := documented + s.stamps[connectionID] + s.skeletons + s.view.Rules.Digest + maphash.String(stampSeed, connectionOwner)
	if p.notes != nil && p.notes.stamp == stamp {
		return p.notes
	}
	n := &notes{stamp: stamp}
	var text proseBuilder
	add := func(entry note, description string) {
		for _, part := range append([]string{description, entry.owner}, entry.tags...) {
			text.add(entry.doc, part)
		}
		if entry.owner != "" || len(entry.tags) > 0 {
			n.entries = append(n.entries, entry)
		}
	}
	for _, item := range p.items {
		entry, description := note{doc: item.doc, end: item.end}, ""
		// What only lineage knows of may document itself.
		documentation := s.documentationOf(item.asset, documented != 0 || p.snapshot == nil)
		if s.labelled(item.asset) || !documentation.Empty() {
			entry.owner, entry.tags, description = s.labelsOf(item.asset)
		}
		// An item keeps its connection as that was when it was indexed.
		if p.snapshot != nil {
			entry.owner = cmp.Or(entry.owner, connectionOwner)
		} else {
			entry.owner = cmp.Or(entry.owner, item.asset.ReportedOwner())
		}
		add(entry, description)
		if table, ok := item.asset.(*catalog.Table); ok && (s.annotated(table) || len(documentation.Fields) > 0 || s.view.Rules.Cover(asset.Field)) {
			for i, field := range table.FieldAssets() {
				entry = note{doc: item.doc + 1 + i, end: item.doc + 2 + i}
				entry.owner, entry.tags, description = s.labelsOf(field)
				add(entry, description)
			}
		}
	}
	n.text = text.build()
	return n
}

// labelsOf leaves out a connection's owner, and the one that a field takes from its table: a search for
// that owner is to find the table, and not each of its fields.
func (s *survey) labelsOf(a asset.Asset) (owner string, tags []string, description string) {
	found := s.view.OwnerLabel(a, s.graph)
	if found.Origin != label.FromConnection && (!found.Inherited || a.AssetKind() != asset.Field) {
		owner = found.Value
	}
	description = s.graph.Documentation(a).Text
	if annotation := s.view.Annotation(a, s.graph); annotation != nil {
		description += "\n" + annotation.Description
	}
	return owner, s.view.Tags(a, s.graph), description
}

// documentationOf is an item's own or, for a part of a table, that table's.
func (s *survey) documentationOf(a asset.Asset, possible bool) asset.Documentation {
	if !possible {
		return asset.Documentation{}
	}
	if table := catalog.TableOf(a); table != nil {
		a = table
	}
	return s.graph.Documentation(a)
}

// labelled is false where it is plain that nothing gives an item an owner, a tag or a description.
func (s *survey) labelled(a asset.Asset) bool {
	if s.annotated(a) || s.view.Rules.Cover(a.AssetKind()) {
		return true
	}
	table := catalog.TableOf(a)
	return table != nil && s.labelled(table)
}

func (s *survey) annotated(a asset.Asset) bool {
	table, isTable := a.(*catalog.Table)
	return len(s.items) > 0 && s.items[a.URN()] || isTable && s.heirs[table.TableID]
}
