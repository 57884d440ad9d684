package lineage

import (
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
)

// formerURNs is for one set of notes and one way of resolving names.
type formerURNs struct {
	notes, epoch, revision int64
	// of is by the URN that an asset has now.
	of map[asset.URN][]asset.URN
	// noted are the skeletons' URNs that have a note.
	noted []asset.URN
}

// FormerURNs lists the URNs with a note that the asset had as a skeleton.
func (g *Graph) FormerURNs(of asset.Asset) []asset.URN {
	if kind := of.AssetKind(); len(g.view.Notes) == 0 || kind != asset.Table && kind != asset.Field {
		return nil
	}
	defer g.read()()
	former := g.x.former.Load()
	if former == nil || former.notes != g.view.Tenant.NotesRevision || former.epoch != g.x.epoch || former.revision != g.x.revision {
		former = g.findFormerURNs(former)
		g.x.former.Store(former)
	}
	if len(former.of) == 0 {
		return nil
	}
	return former.of[of.URN()]
}

func (g *Graph) findFormerURNs(earlier *formerURNs) *formerURNs {
	former := &formerURNs{notes: g.view.Tenant.NotesRevision, epoch: g.x.epoch, revision: g.x.revision, of: map[asset.URN][]asset.URN{}}
	if earlier != nil && earlier.notes == former.notes {
		former.noted = earlier.noted
	} else {
		for urn := range g.view.Notes {
			if scheme, _ := urn.Split(); scheme == asset.DatasetScheme || scheme == asset.DatasetFieldScheme {
				former.noted = append(former.noted, urn)
			}
		}
		slices.Sort(former.noted)
	}
	for _, urn := range former.noted {
		if found := g.x.resolveURN(urn); found != nil {
			for _, now := range g.x.urnsOf(found) {
				if now != urn {
					former.of[now] = append(former.of[now], urn)
				}
			}
		}
	}
	return former
}

// urnsOf gives a table's or a field's URN in each connection that reaches it.
func (x *Index) urnsOf(found asset.Asset) []asset.URN {
	table, field := TableAndField(found)
	if table.Skeleton() {
		return []asset.URN{found.URN()}
	}
	var urns []asset.URN
	for _, m := range x.Databases.ByConnection[table.Connection.ID].Members {
		if field != nil {
			urns = append(urns, catalog.FieldURN(m.ID, table.TableID, field.Steps()))
		} else {
			urns = append(urns, catalog.TableURN(m.ID, table.TableID))
		}
	}
	return urns
}
