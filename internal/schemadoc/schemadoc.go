// Package schemadoc writes a database's structure for people and programs: as text, JSON, Markdown or a Mermaid
// diagram. Equal structure gives equal Markdown and Mermaid, so those can be committed.
package schemadoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Document is a part of a snapshot.
type Document struct {
	Snapshot *sources.Snapshot
	Tables   []*sources.Table
	// Whole has every type and routine listed, and not just those that the tables use.
	Whole bool
	// Warnings say what is missing from it.
	Warnings []sources.Warning
}

// New takes nil for all tables. It has objects if the snapshot has.
func New(snapshot *sources.Snapshot, tables []*sources.Table) *Document {
	d := &Document{Snapshot: snapshot, Tables: tables, Whole: tables == nil}
	if d.Whole {
		d.Tables = snapshot.Tables()
	}
	listed := map[string]bool{"": true}
	for _, table := range d.Tables {
		listed[table.Label()], listed[rootOf(table).Label()] = true, true
	}
	d.Warnings = slices.DeleteFunc(snapshot.Warnings(), func(w sources.Warning) bool { return !listed[w.Table] })
	d.Warnings = append(d.Warnings, object.Warnings(snapshot.Objects(), d.Tables...)...)
	return d
}

func rootOf(table *sources.Table) *sources.Table { return cmp.Or(table.Parent(), table) }

func (d *Document) label(id sources.TableID) string { return d.Snapshot.Rules().Label(id) }

// traits is as in "table, 2 partitions".
func traits(table *sources.Table) string {
	return joined(", ", words(string(table.Kind)), when(table.Sampled, "sampled"), when(len(table.Partitions) > 0, report.Plural(len(table.Partitions), "partition")))
}

// reference is where a field of a foreign key points.
type reference struct {
	table sources.TableID
	field string
}

// referencesOf has each once, though every partition may declare it.
func referencesOf(table *sources.Table, field string) (references []reference) {
	for _, key := range table.ForeignKeys {
		if i := slices.Index(key.Fields, field); i >= 0 && i < len(key.TargetFields) && !slices.Contains(references, reference{key.Target, key.TargetFields[i]}) {
			references = append(references, reference{key.Target, key.TargetFields[i]})
		}
	}
	return references
}

// necessity is "primary key", "not null" or nothing.
func necessity(table *sources.Table, field *sources.Field) string {
	if slices.Contains(table.PrimaryKey, field.Name) {
		return "primary key"
	}
	return when(!field.Nullable, "not null")
}

func words(value string) string { return strings.ToLower(strings.ReplaceAll(value, "_", " ")) }

func when(holds bool, text string) string {
	if !holds {
		return ""
	}
	return text
}

func labelled(label, value string) string { return when(value != "", label+" "+value) }

func enclosed(items []string) string { return when(len(items) > 0, "("+strings.Join(items, ", ")+")") }

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
