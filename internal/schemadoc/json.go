package schemadoc

import (
	"reflect"
	"slices"

	"github.com/schemagate/schemagate/sources"
)

// The JSON form uses the API's names.
type (
	jsonTable struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace,omitempty"`
		Kind        sources.TableKind `json:"kind"`
		Sampled     bool              `json:"sampled,omitempty"`
		Comment     string            `json:"comment,omitempty"`
		Fields      []jsonField       `json:"fields"`
		PrimaryKey  []string          `json:"primaryKey,omitempty"`
		ForeignKeys []jsonKey         `json:"foreignKeys,omitempty"`
		Partitions  []string          `json:"partitions,omitempty"`
		Objects     []entry           `json:"objects,omitempty"`
	}
	jsonField struct {
		Name      string `json:"name"`
		Type      string `json:"type"`
		Nullable  bool   `json:"nullable"`
		Comment   string `json:"comment,omitempty"`
		Default   string `json:"default,omitempty"`
		Identity  bool   `json:"identity,omitempty"`
		Generated string `json:"generated,omitempty"`
	}
	jsonKey struct {
		Fields           []string `json:"fields"`
		ReferencedTable  string   `json:"referencedTable"`
		ReferencedFields []string `json:"referencedFields"`
	}
)

// JSON is a value to encode.
func (d *Document) JSON() any {
	tables := make([]jsonTable, len(d.Tables))
	for i, t := range d.Tables {
		table := &tables[i]
		*table = jsonTable{
			Name: t.Label(), Namespace: t.Namespace, Kind: t.Kind, Sampled: t.Sampled, Comment: t.Comment, PrimaryKey: t.PrimaryKey,
			Fields: []jsonField{}, Objects: d.objectsOf(t),
		}
		for _, f := range t.Fields {
			column := columnOf(t, f.Name)
			table.Fields = append(table.Fields, jsonField{f.Name, f.Type, f.Nullable, f.Comment, column.Default.Text, column.Identity, column.Generated.Text})
		}
		for _, key := range t.ForeignKeys {
			shown := jsonKey{key.Fields, d.label(key.Target), key.TargetFields}
			// Every partition may declare the same key.
			if key.Partition.Name == "" || !slices.ContainsFunc(table.ForeignKeys, func(k jsonKey) bool { return reflect.DeepEqual(k, shown) }) {
				table.ForeignKeys = append(table.ForeignKeys, shown)
			}
		}
		for _, partition := range d.Snapshot.Partitions(t) {
			table.Partitions = append(table.Partitions, partition.Label())
		}
	}
	whole := map[string]any{
		"engine": d.Snapshot.Rules().Dialect, "capturedAt": d.Snapshot.CapturedAt, "digest": d.Snapshot.TablesDigest(),
		"tables": tables, "warnings": append([]sources.Warning{}, d.Warnings...),
	}
	if d.Snapshot.HasObjects() {
		types, routines := d.standalone()
		whole["types"], whole["routines"] = append([]entry{}, types...), append([]entry{}, routines...)
	}
	return whole
}
