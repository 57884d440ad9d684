package sources

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxSuggestions = 3

// Suggest lists the few known names that a mistyped one is nearest to, best first. A name that
// differs only in case, separators or its qualifier counts as nearest of all.
func Suggest(typed string, known iter.Seq[string]) []string {
	type scored struct {
		name     string
		distance int
	}
	want := plain(typed)
	wantLast := lastPart(want)
	tolerance := min(3, max(1, (len(wantLast)+2)/3))
	var near []scored
	for name := range known {
		have := plain(name)
		distance := boundedDistance(want, have, tolerance)
		if haveLast := lastPart(have); distance > 0 && len(haveLast)+len(wantLast) < len(have)+len(want) {
			distance = min(distance, boundedDistance(wantLast, haveLast, tolerance)+1)
		}
		if distance <= tolerance {
			near = append(near, scored{name, distance})
		}
	}
	slices.SortFunc(near, func(a, b scored) int { return cmp.Or(a.distance-b.distance, strings.Compare(a.name, b.name)) })
	var suggestions []string
	for _, candidate := range near[:min(len(near), maxSuggestions)] {
		suggestions = append(suggestions, candidate.name)
	}
	return suggestions
}

func plain(name string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune("_- \t\"`[]", c) {
			return -1
		}
		return c
	}, strings.ToLower(name))
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// boundedDistance is exact up to limit, and counts two swapped neighbours as one slip.
func boundedDistance(a, b string, limit int) int {
	if len(a) > len(b)+limit || len(b) > len(a)+limit {
		return limit + 1
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if len(a) == len(b) && same+1 < len(a) && a[same] == b[same+1] && a[same+1] == b[same] && a[same+2:] == b[same+2:] {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// SuggestTables is Suggest among the snapshot's tables.
func (s *Snapshot) SuggestTables(typed string) []string {
	return Suggest(typed, func(yield func(string) bool) {
		for _, table := range s.tables {
			if !yield(table.label) {
				return
			}
		}
	})
}

// SuggestFields is Suggest among the table's fields and the documents that they are nested in.
func (t *Table) SuggestFields(typed string) []string {
	names := map[string]bool{}
	for i := range t.Fields {
		steps := t.Fields[i].Steps()
		for depth := range steps {
			names[strings.Join(steps[:depth+1], ".")] = true
		}
	}
	return Suggest(typed, maps.Keys(names))
}

// DidYouMean is the ending of a message that offers the best suggestion, or nothing.
func DidYouMean(suggestions []string) string {
	if len(suggestions) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", suggestions[0])
}
