package search

import (
	"hash/maphash"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// notes indexes the annotations on one segment, apart from it, so that an edit leaves it standing.
type notes struct {
	// stamp changes with any annotation that could be on the segment.
	stamp uint64
	// entries are by doc.
	entries []note
	text    prose
}

type note struct {
	*catalog.Annotation
	// doc is the annotated one, and end follows the last that takes its owner from it.
	doc, end int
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

// notesOn returns known, which may be nil, where it is still right for the segment.
func (s *survey) notesOn(segment *segment, connectionID string, known *notes) *notes {
	n := &notes{stamp: s.stamps[connectionID] + s.skeletons}
	if n.stamp == 0 {
		return n
	}
	if known != nil && known.stamp == n.stamp {
		return known
	}
	var text proseBuilder
	add := func(a asset.Asset, doc, end int) {
		if annotation := s.view.Annotation(a, s.graph); annotation != nil {
			n.entries = append(n.entries, note{annotation, doc, end})
			for _, part := range append([]string{annotation.Description, annotation.Owner}, annotation.Tags...) {
				text.add(doc, part)
			}
		}
	}
	for _, item := range segment.items {
		if table := catalog.TableOf(item.asset); table != nil && s.annotated(table) {
			// A trigger or a policy takes its table's owner, and nothing else of its note.
			n.entries = append(n.entries, note{&catalog.Annotation{Owner: s.view.Owner(table, s.graph)}, item.doc, item.end})
		}
		if !s.annotated(item.asset) {
			continue
		}
		add(item.asset, item.doc, item.end)
		if table, ok := item.asset.(*catalog.Table); ok {
			for i, field := range table.FieldAssets() {
				add(field, item.doc+1+i, item.doc+2+i)
			}
		}
	}
	n.text = text.build()
	return n
}

func (s *survey) annotated(a asset.Asset) bool {
	table, isTable := a.(*catalog.Table)
	return s.items[a.URN()] || isTable && s.heirs[table.TableID]
}
