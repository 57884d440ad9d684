package notes

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
)

// Together is the one annotation of an asset that has had several URNs, or nil. The first URN is the
// one that it has now. Spellings that were once two skeletons may each have been annotated, and all
// of those are shown until an edit takes them over.
func Together(urns []asset.URN, stored map[asset.URN]*Annotation) *Annotation {
	own := stored[urns[0]]
	if len(urns) == 1 || own != nil && !ofSkeleton(urns[0]) {
		return own
	}
	noted := slices.DeleteFunc(slices.Clone(urns), func(urn asset.URN) bool { return stored[urn] == nil })
	slices.SortStableFunc(noted, func(a, b asset.URN) int { return stored[b].UpdatedAt.Compare(stored[a].UpdatedAt) })
	var sum *Annotation
	var replaced []asset.URN
	for _, urn := range noted {
		switch next := stored[urn]; {
		case slices.Contains(replaced, urn):
		case sum == nil:
			sum = next
		default:
			sum = sum.plus(next)
		}
		replaced = append(replaced, stored[urn].Replaces...)
	}
	return sum
}

func ofSkeleton(urn asset.URN) bool {
	scheme, _ := urn.Split()
	return scheme == asset.DatasetScheme || scheme == asset.DatasetFieldScheme
}

// plus keeps both owners, and the time and writer of the later annotation, which is a.
func (a *Annotation) plus(earlier *Annotation) *Annotation {
	sum := *a
	sum.Tags = slices.Clone(a.Tags)
	sum.Merge(earlier)
	sum.UpdatedAt = a.UpdatedAt
	if owner := cmp.Or(earlier.Owner, sum.Owner); owner != sum.Owner {
		sum.Owner += ", " + owner
	}
	return &sum
}
