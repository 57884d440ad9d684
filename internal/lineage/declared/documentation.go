package declared

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// Documentation has, of each text and owner, the latest that is not empty, and all tags.
type Documentation struct {
	asset.Documentation
	// places finds one of Fields by its name, or else by that in lower case.
	places map[string]int
}

func sumDocumentation(descriptions []*Description) *Documentation {
	var said []journal.Latest[asset.Documentation]
	for _, d := range descriptions {
		if !d.Documentation.Value.Empty() {
			said = append(said, d.Documentation)
		}
	}
	if said == nil {
		return nil
	}
	slices.SortFunc(said, compareLatest)
	sum := &Documentation{places: map[string]int{}}
	for _, later := range said {
		sum.add(later.Value)
	}
	return sum
}

func (d *Documentation) add(later asset.Documentation) {
	d.Text, d.Owner, d.Tags = cmp.Or(later.Text, d.Text), cmp.Or(later.Owner, d.Owner), union(d.Tags, later.Tags)
	earlier := len(d.Fields)
	for _, field := range later.Fields {
		// Two spellings are two fields only where one producer gives both.
		i, known := d.place(field.Name)
		if !known || i >= earlier && d.Fields[i].Name != field.Name {
			i, d.Fields = len(d.Fields), append(d.Fields, asset.FieldDocumentation{Name: field.Name})
			if !known {
				d.places[strings.ToLower(field.Name)] = i
			}
			d.places[field.Name] = i
		}
		d.Fields[i].Text, d.Fields[i].Tags = cmp.Or(field.Text, d.Fields[i].Text), union(d.Fields[i].Tags, field.Tags)
	}
}

func (d *Documentation) place(name string) (i int, known bool) {
	if i, known = d.places[name]; !known {
		i, known = d.places[strings.ToLower(name)]
	}
	return i, known
}

func union(tags, more []string) []string {
	if len(more) == 0 {
		return tags
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(tags, more))))
}

// Of is what is said of one of a table's fields, in any letter case that names no other.
func (d *Documentation) Of(table *sources.Table, name string) asset.Documentation {
	i, known := d.place(name)
	if !known {
		return asset.Documentation{}
	}
	field := d.Fields[i]
	if field.Name != name && table.FieldAt([]string{field.Name}) != nil {
		return asset.Documentation{}
	}
	return asset.Documentation{Text: field.Text, Tags: field.Tags}
}

var stampSeed = maphash.MakeSeed()

// Stamp differs with the table's name and with all that is said of it. It is 0 for nil.
func (d *Documentation) Stamp(table string) uint64 {
	if d == nil {
		return 0
	}
	return maphash.Bytes(stampSeed, append(journal.Encode(d.Documentation), table...))
}
