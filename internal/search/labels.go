package search

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
)

// Labels are the values that a [Filter] can find, in order.
type Labels struct{ Owners, Tags []string }

// spellings holds the first of those that differ only in case, by their lower case.
type spellings map[string]string

func (s spellings) add(label string) {
	if key := strings.ToLower(strings.TrimSpace(label)); key != "" && s[key] == "" {
		s[key] = label
	}
}

func (s spellings) sorted() (labels []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		labels = append(labels, s[key])
	}
	return labels
}

// Labels lists the owners and the tags that the tenant's assets show.
func (s *Service) Labels(ctx context.Context, view *catalog.View) (Labels, error) {
	x, err := s.indexFor(ctx, view, Filter{}, 0, 0)
	if err != nil {
		return Labels{}, err
	}
	owners, tags := spellings{}, spellings{}
	for _, p := range x.parts {
		for _, note := range p.notes.entries {
			owners.add(note.owner)
			for _, tag := range note.tags {
				tags.add(tag)
			}
		}
	}
	return Labels{owners.sorted(), tags.sorted()}, nil
}
