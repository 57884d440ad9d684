// Package declared sums up what feeds say of a dataset itself: its fields and its documentation. The
// order in which they said it does not matter.
package declared

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// Description is what one record knows of a dataset. A part whose stamp is zero says nothing.
type Description struct {
	// Schema lists a nested field after its parent, under a dotted name.
	Schema journal.Latest[[]sources.Field]
	// Whole is set where Schema has every column, in order. Such a one outranks any other.
	Whole bool
	// Kind goes with the later of Schema and Documentation.
	Kind          sources.TableKind
	Documentation journal.Latest[asset.Documentation]
	Dropped       journal.Latest[bool]
}

// Table is the sum of a dataset's descriptions. The zero value says nothing.
type Table struct {
	Fields []sources.Field
	// Whole is set where a column that Fields lacks is known to be absent.
	Whole bool
	Kind  sources.TableKind
	// twins are, in lower case, the names that Fields has in several spellings.
	twins map[string]bool
	// Documentation is nil where there is none.
	Documentation *Documentation

	// columns and spelled are made for the first SQL that asks.
	columns *sources.Table
	spelled map[string]string
}

// Sum adds descriptions up.
func Sum(descriptions []*Description) *Table {
	var whole, partial journal.Latest[[]sources.Field]
	var kind journal.Latest[sources.TableKind]
	for _, d := range descriptions {
		if d.Schema.At != 0 && d.Whole {
			whole.Offer(d.Schema.At, d.Schema.Value)
		} else if d.Schema.At != 0 {
			partial.Offer(d.Schema.At, d.Schema.Value)
		}
		if d.Kind != "" {
			kind.Offer(max(d.Schema.At, d.Documentation.At), d.Kind)
		}
	}
	t := &Table{Fields: whole.Value, Whole: len(whole.Value) > 0, Kind: kind.Value, Documentation: sumDocumentation(descriptions)}
	if !t.Whole {
		t.Fields = withDocumented(partial.Value, t.Documentation)
	}
	t.twins = twinsOf(t.Fields)
	return t
}

// withDocumented adds the fields that only the documentation names.
func withDocumented(fields []sources.Field, documentation *Documentation) []sources.Field {
	if documentation == nil {
		return fields
	}
	listed := map[string]bool{}
	for _, field := range fields {
		listed[strings.ToLower(field.Name)] = true
	}
	fields = slices.Clip(fields)
	for _, field := range documentation.Fields {
		if lower := strings.ToLower(field.Name); !listed[lower] {
			listed[lower], fields = true, append(fields, sources.Field{Name: field.Name})
		}
	}
	return fields
}

func twinsOf(fields []sources.Field) (twins map[string]bool) {
	differs := func(fold func(string) string) bool {
		return slices.ContainsFunc(fields, func(f sources.Field) bool { return fold(f.Name) != f.Name })
	}
	if !differs(strings.ToLower) || !differs(strings.ToUpper) {
		return nil
	}
	first := make(map[string]string, len(fields))
	for _, field := range fields {
		lower := strings.ToLower(field.Name)
		first[lower] = cmp.Or(first[lower], field.Name)
		if first[lower] != field.Name {
			if twins == nil {
				twins = map[string]bool{}
			}
			twins[lower] = true
		}
	}
	return twins
}

// Key is what all spellings of one field share, under an engine's rule. Producers change the case of
// names at will, so two spellings are two fields only where the schema has both.
func (t *Table) Key(rule sources.CaseRule, name string) string {
	switch {
	case rule == sources.ExactCase, t.twins != nil && t.twins[strings.ToLower(name)] && t.lists(name):
		return name
	case rule == sources.FoldUpper:
		return strings.ToUpper(name)
	}
	return strings.ToLower(name)
}

func (t *Table) lists(name string) bool {
	return slices.ContainsFunc(t.Fields, func(f sources.Field) bool { return f.Name == name })
}

// HasTwins reports whether Key depends on the fields.
func (t *Table) HasTwins() bool { return t.twins != nil }

// SameColumns reports whether any SQL resolves alike against both.
func (t *Table) SameColumns(other *Table) bool {
	return t.Whole == other.Whole && slices.EqualFunc(t.Fields, other.Fields, func(a, b sources.Field) bool { return a.Name == b.Name })
}

// Columns is the table as SQL sees it, without nested fields, or nil where no field is known. It is
// not safe for concurrent use.
func (t *Table) Columns(name string) *sources.Table {
	if t.columns != nil || len(t.Fields) == 0 {
		return t.columns
	}
	table := sources.Table{TableID: sources.TableID{Name: name}, Sampled: !t.Whole}
	t.spelled = make(map[string]string, len(t.Fields))
	parent := ""
	for _, field := range t.Fields {
		if parent != "" && Within(field.Name, parent) {
			continue
		}
		parent, table.Fields = field.Name, append(table.Fields, field)
		lower := strings.ToLower(field.Name)
		t.spelled[lower] = cmp.Or(t.spelled[lower], field.Name)
		t.spelled[field.Name] = field.Name
	}
	t.columns = sources.NewSnapshot(sources.Structure{Tables: []sources.Table{table}}, time.Time{}).Tables()[0]
	return t.columns
}

// Column spells one of Columns as it is listed. It reports false for one that is known to be absent.
func (t *Table) Column(name string) (spelled string, possible bool) {
	if t.Columns("") == nil || name == "" {
		return name, true
	}
	spelled = t.spelled[name]
	if spelled == "" {
		spelled = t.spelled[strings.ToLower(name)]
	}
	return cmp.Or(spelled, name), spelled != "" || !t.Whole
}

// Within reports whether a field is nested in another, at any depth and in any letter case.
func Within(field, parent string) bool {
	return len(field) > len(parent) && field[len(parent)] == '.' && strings.EqualFold(field[:len(parent)], parent)
}

func compareLatest[T any](a, b journal.Latest[T]) int {
	if a.At != b.At {
		return cmp.Compare(a.At, b.At)
	}
	return bytes.Compare(journal.Encode(a.Value), journal.Encode(b.Value))
}
