package impact

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
)

// namesakeGaps says where the impact would be longer, if two skeletons were one table.
func (s *spread) namesakeGaps() (gaps []string) {
	known, missed := map[*lineage.Node][]lineage.Namesake{}, map[lineage.Namesake]map[*lineage.Node]bool{}
	for _, from := range s.followed {
		if from.Kind != asset.Table || from.Recorded || from.effect == listedOnly {
			continue
		}
		namesakes, looked := known[from.Node]
		if !looked {
			namesakes = s.x.NamesakesOf(from.Node)
		}
		if len(namesakes) > 0 {
			known[from.Node] = namesakes
		}
		for _, namesake := range namesakes {
			for _, user := range s.missedAt(namesake.Other, from, false) {
				if missed[namesake] == nil {
					missed[namesake] = map[*lineage.Node]bool{}
				}
				missed[namesake][user] = true
			}
		}
	}
	const most = 10
	for namesake, users := range missed {
		gaps = append(gaps, fmt.Sprintf("this may miss %s, as lineage names both %s and %s: if they are one table, %s",
			titlesOf(s.x, users), s.datasetOf(namesake.Of), s.datasetOf(namesake.Other), namesake.Remedy()))
	}
	slices.Sort(gaps)
	if len(gaps) > most {
		return append(gaps[:most], fmt.Sprintf("%d more pairs of names may each be one table", len(gaps)-most))
	}
	return gaps
}

func (s *spread) datasetOf(skeleton *lineage.Node) string {
	dataset := s.x.TableAsset(skeleton, nil).Dataset
	return dataset.Name + " at " + dataset.Namespace
}

func titlesOf(x *lineage.Index, nodes map[*lineage.Node]bool) string {
	var names []string
	for _, n := range slices.SortedFunc(maps.Keys(nodes), lineage.CompareNodes) {
		names = append(names, x.AssetOf(n, nil).Title())
	}
	return lineage.Some(names)
}
