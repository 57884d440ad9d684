package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
)

// namer draws words as catalogs do: a few are everywhere, and thousands are rare.
type namer struct {
	*rand.Rand
	zipf  *rand.Zipf
	words []string
}

func newNamer() *namer {
	n := &namer{Rand: rand.New(rand.NewPCG(1, 2)), words: strings.Fields(`id name date created updated at type code status customer
		order orders total amount user account product price number description address payment invoice item count time start end
		source country currency email phone region tax discount quantity balance shipment vendor employee session event category`)}
	syllables := strings.Fields("re con ter al in de pro ma ti lo ver ca men su dis por ex tra ni gu bel sha fi ward que zo ly")
	for len(n.words) < 20_000 {
		word := ""
		for range 2 + n.IntN(3) {
			word += syllables[n.IntN(len(syllables))]
		}
		n.words = append(n.words, word)
	}
	n.zipf = rand.NewZipf(n.Rand, 1.1, 4, uint64(len(n.words)-1))
	return n
}

func (n *namer) join(count int, separator string) string {
	words := make([]string, count)
	for i := range words {
		words[i] = n.words[n.zipf.Uint64()]
	}
	return strings.Join(words, separator)
}

// tables have 20 fields each, about half of whose names are distinct, and a quarter with a comment.
func (n *namer) tables(count int) []sources.Table {
	tables := make([]sources.Table, count)
	for i := range tables {
		tables[i] = table(fmt.Sprint(n.join(1+n.IntN(2), "_"), "_", i), "id", "created_at")
		for range 18 {
			field := sources.Field{Name: n.join(1+n.IntN(3), "_"), Type: "text"}
			if n.IntN(4) == 0 {
				field.Comment = n.join(4+n.IntN(10), " ")
			}
			tables[i].Fields = append(tables[i].Fields, field)
		}
	}
	return tables
}

// BenchmarkSearch reports each query beside a scan that only asks whether each name or comment contains it.
func BenchmarkSearch(b *testing.B) {
	for _, connections := range []int{1, 10} {
		b.Run(fmt.Sprint(connections*200_000, "_fields"), func(b *testing.B) {
			f, n := newFixture(b), newNamer()
			var all []sources.Table
			for i := range connections {
				tables := n.tables(10_000)
				f.connect(fmt.Sprint("source", i), "", tables...)
				all = append(all, tables...)
			}
			view := f.CurrentView(f.tenant)
			search := func(b *testing.B, text string) Page {
				page, err := f.service.Search(f.Ctx, view, text, Filter{}, 20, 0)
				must(b, err)
				return page
			}
			b.Run("first", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					f.restart()
					search(b, "id")
				}
				b.ReportMetric(float64(f.index(f.tenant.ID).weight()>>20), "MiB-held")
			})
			for _, text := range []string{"e", "id", "ord", "date", "customer", "custmer", "created_at", "orders total", "customer order total amount", "zzzz",
				"categories", "customer email address zzzz"} {
				b.Run(text, func(b *testing.B) {
					hits := search(b, text).TotalCount
					for b.Loop() {
						search(b, text)
					}
					start := time.Now()
					b.ReportMetric(float64(scan(all, text)), "scan-hits")
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(time.Since(start)), "x-scan")
					b.ReportMetric(float64(hits), "hits")
				})
			}
			b.Run("after_annotating", func(b *testing.B) {
				target := search(b, "customer").Nodes[0]
				for b.Loop() {
					f.annotate(target, catalog.AnnotationEdit{Description: new(n.join(5, " "))})
					view = f.CurrentView(f.tenant)
					search(b, "customer")
				}
			})
		})
	}
}

func scan(tables []sources.Table, text string) (hits int) {
	for _, table := range tables {
		for _, field := range table.Fields {
			if strings.Contains(strings.ToLower(field.Name), text) || strings.Contains(strings.ToLower(field.Comment), text) {
				hits++
			}
		}
	}
	return hits
}
