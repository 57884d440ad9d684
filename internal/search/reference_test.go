package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/sources"
)

// The reference looks at every asset in turn, and knows only lower-case names in snake_case.

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(c rune) bool { return c == '_' || c == '.' || c == ' ' })
}

func squash(name string) string { return strings.Join(wordsOf(name), "") }

func oneSlip(a, b string) bool {
	for i, swapped := 1, []rune(a); i < len(swapped); i, swapped = i+1, []rune(a) {
		if swapped[i-1], swapped[i] = swapped[i], swapped[i-1]; string(swapped) == b {
			return true
		}
	}
	return levenshtein.ComputeDistance(a, b) == 1
}

func referenceRank(name, term string) rank {
	key, tail, words := squash(name), squash(name[strings.LastIndex(name, ".")+1:]), wordsOf(name)
	var runs []string
	for i := range words {
		for j := range words[i:] {
			runs = append(runs, strings.Join(words[i:i+j+1], ""))
		}
	}
	switch {
	case key == term || tail == term:
		return exact
	case strings.HasPrefix(key, term) || strings.HasPrefix(tail, term):
		return prefix
	case slices.Contains(runs, term):
		return wholeWord
	case slices.ContainsFunc(runs, func(run string) bool { return strings.HasPrefix(run, term) }):
		return wordPrefix
	case slices.ContainsFunc(otherNumbers(term), func(form string) bool { return slices.Contains(runs, form) }):
		return otherNumber
	case strings.Contains(key, term):
		return substring
	case len([]rune(term)) >= 4 && slices.ContainsFunc(runs, func(run string) bool { return oneSlip(run, term) }):
		return typo
	}
	return noMatch
}

type candidate struct {
	asset.Asset
	table   *catalog.Table
	comment string
	// order is the count of words where some will do, the rank, the standing, the sum of ranks and the name's negated length.
	order [5]int
}

func (c *candidate) rank(view *catalog.View, text string, some bool) {
	note := cmp.Or(view.Annotation(c.Asset, nil), &catalog.Annotation{})
	terms := strings.Fields(text)
	if some {
		terms = slices.DeleteFunc(terms, func(word string) bool { return slices.Contains(fillers, squash(word)) })
	}
	owner := note.Owner
	if c.AssetKind() == asset.Table {
		owner = view.Owner(c.Asset, nil)
	}
	worst, best, sum, count := exact, noMatch, 0, 0
	for _, term := range terms {
		term = squash(term)
		own := referenceRank(c.Title(), term)
		for _, word := range slices.Concat(strings.Fields(c.comment+" "+note.Description+" "+owner), note.Tags) {
			switch found := referenceRank(word, term); {
			case found >= wordPrefix:
				own = max(own, proseWord)
			case found == otherNumber:
				own = max(own, proseOtherNumber)
			case found == substring && len([]rune(term)) >= 3:
				own = max(own, proseSubstring)
			case found == typo && len([]rune(term)) >= 5:
				own = max(own, proseTypo)
			}
		}
		found := max(own, referenceRank(c.table.Title(), term))
		if scope := max(referenceRank(c.table.Connection.Name, term), referenceRank(c.table.Namespace, term)); scope >= prefix {
			found = max(found, scope)
		}
		worst, best, sum = min(worst, found), max(best, own), sum+int(found)
		count += int(min(found, 1))
	}
	standing, shortness := map[asset.Kind]int{asset.Table: 1}[c.AssetKind()], -len(squash(c.Title()))
	if some {
		c.order = [5]int{count, int(best), standing, sum, shortness}
		return
	}
	worst = min(worst, best)
	if phrase := referenceRank(c.Title(), squash(text)); len(terms) == 1 {
		sum = 0
	} else if worst != noMatch && phrase > max(worst, typo) {
		worst, sum = phrase, int(phrase)*len(terms)
	}
	c.order = [5]int{0, int(worst), standing, sum, shortness}
}

func (c *candidate) passes(view *catalog.View, f Filter) bool {
	note := cmp.Or(view.Annotation(c.Asset, nil), &catalog.Annotation{})
	return (f.Kinds == nil || f.Kinds[0] == c.AssetKind()) && (f.Connection == "" || f.Connection == c.table.Connection.Name) &&
		(f.Owner == "" || f.Owner == view.Owner(c.Asset, nil)) && (f.Tags == nil || slices.Contains(note.Tags, f.Tags[0]))
}

func (f *fixture) candidates(view *catalog.View) (all []candidate) {
	for _, connection := range view.Connections {
		snapshot, err := f.Latest(f.Ctx, connection)
		must(f.t, err)
		for _, table := range snapshot.Assets(snapshot.Tables()) {
			all = append(all, candidate{Asset: table, table: table, comment: table.Comment})
			for _, field := range table.FieldAssets() {
				all = append(all, candidate{Asset: field, table: table, comment: field.Comment})
			}
		}
	}
	return all
}

func TestSearchEqualsANaiveReference(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	// Few letters make near misses common.
	word := func() (w string) {
		for range 1 + random.IntN(4) {
			w += pick("a", "b", "s", "д", "ж")
		}
		return w
	}
	phrase := func(separators ...string) string {
		text := word()
		for range random.IntN(3) {
			text += pick(separators...) + word()
		}
		return text
	}
	tables := func() (tables []sources.Table) {
		for i := range 12 {
			table := storetest.Table(pick("public", "abs"), phrase("_")+"_"+string(rune('e'+i)))
			table.Comment = pick("", phrase(" ", "_"))
			for range random.IntN(12) {
				if name := phrase("_", "_", "."); table.FieldAt([]string{name}) == nil {
					table.Fields = append(table.Fields, sources.Field{Name: name, Comment: pick("", "", phrase(" ", "_"))})
				}
			}
			tables = append(tables, table)
		}
		return tables
	}

	f := newFixture(t)
	first, found := tables(), 0
	connection := f.connect("ab", "ann", first...)
	f.connect("cab", "bob", tables()...)
	for round := range 25 {
		first[round%len(first)] = tables()[round%len(first)]
		if round%3 == 0 {
			f.RecordTables(connection, first...)
		}
		all := f.candidates(f.CurrentView(f.tenant))
		for range 4 {
			edit := catalog.AnnotationEdit{Description: new(phrase(" ")), Owner: new(pick("", "ann", "bob")), Tags: []string{pick("pii", "gold")}}
			f.annotate(all[random.IntN(len(all))].Asset, edit)
		}
		view := f.CurrentView(f.tenant)
		for range 12 {
			text, size, offset := pick("", phrase(" ", "_"), phrase(" "), word()+word(), word()), random.IntN(30), random.IntN(3)*5
			filter := []Filter{{}, {}, {}, {Owner: "ann"}, {Tags: []string{"pii"}, Owner: "bob"}, {Connection: "cab"}, {Kinds: []asset.Kind{asset.Field}}, {Kinds: []asset.Kind{asset.Table}}}[random.IntN(8)]
			var hits []candidate
			collect := func(some bool) {
				for _, c := range all {
					if text != "" {
						c.rank(view, text, some)
					}
					if c.passes(view, filter) && (text == "" || c.order[1] > 0) {
						hits = append(hits, c)
					}
				}
			}
			collect(false)
			if len(hits) == 0 && strings.Contains(text, " ") {
				collect(true)
			}
			slices.SortStableFunc(hits, func(a, b candidate) int { return slices.Compare(b.order[:], a.order[:]) })
			want := Page{TotalCount: len(hits)}
			for _, hit := range hits[min(offset, len(hits)):min(offset+size, len(hits))] {
				want.Nodes = append(want.Nodes, hit.Asset)
			}
			got, err := f.service.Search(f.Ctx, view, text, filter, size, offset)
			must(t, err)
			if a, b := fmt.Sprint(got.TotalCount, titles(got)), fmt.Sprint(want.TotalCount, titles(want)); a != b {
				t.Fatalf("%q %+v:\n got %s\nwant %s", text, filter, a, b)
			}
			found += len(got.Nodes)
		}
	}
	if found < 1000 {
		t.Fatalf("only %d hits were compared", found)
	}
}
