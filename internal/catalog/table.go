package catalog

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/sources"
)

// Table is a table as an asset: one of a snapshot, or a skeleton that only lineage has named.
type Table struct {
	*sources.Table
	// Snapshot is nil for a skeleton.
	Snapshot *Snapshot
	// Connection is nil for a skeleton that belongs to no known connection.
	Connection *Connection
	// Dataset is a skeleton's identity: its producer's namespace and name.
	Dataset asset.DatasetID
	// Dropped is set where the table was found only in an earlier version.
	Dropped bool
	// AnyCase is set for a skeleton whose fields match in any letter case.
	AnyCase bool
}

// Field is a field as an asset.
type Field struct {
	*sources.Field
	Table *Table
	// Dropped is set where the field is known to be gone from the latest version.
	Dropped bool
}

// Asset returns nil for a nil table.
func (s *Snapshot) Asset(table *sources.Table) *Table {
	if table == nil {
		return nil
	}
	return &Table{Table: table, Snapshot: s, Connection: s.Connection}
}

// Assets is Asset for a list.
func (s *Snapshot) Assets(tables []*sources.Table) []*Table {
	values, assets := make([]Table, len(tables)), make([]*Table, len(tables))
	for i, table := range tables {
		values[i] = Table{Table: table, Snapshot: s, Connection: s.Connection}
		assets[i] = &values[i]
	}
	return assets
}

// NewSkeleton makes the table for a dataset that no snapshot holds. It is shown under id, by the
// connection's rules where there is one, and otherwise as id.Name with id.Namespace beside it.
func NewSkeleton(dataset asset.DatasetID, connection *Connection, id sources.TableID, fields []sources.Field) *Table {
	rules := sources.DefaultRules(sources.Config{})
	shown := sources.TableID{Name: id.Name}
	if connection != nil {
		rules, shown = sources.DefaultRules(connection.Config), id
	}
	structure := sources.Structure{Rules: rules, Tables: []sources.Table{{TableID: shown, Kind: sources.KindUnknown, Fields: fields}}}
	table := sources.NewSnapshot(structure, now()).Tables()[0]
	table.Namespace = id.Namespace
	return &Table{Table: table, Connection: connection, Dataset: dataset}
}

// Skeleton reports whether only lineage has named the table.
func (t *Table) Skeleton() bool { return t.Snapshot == nil }

// Field is [sources.Table.Field], under a skeleton's rule too.
func (t *Table) Field(typed string) *sources.Field {
	field := t.Table.Field(typed)
	if field == nil && t.AnyCase {
		if i := slices.IndexFunc(t.Fields, func(f sources.Field) bool { return strings.EqualFold(f.Name, typed) }); i >= 0 {
			return &t.Fields[i]
		}
	}
	return field
}

// FieldAsset returns nil for a nil field.
func (t *Table) FieldAsset(field *sources.Field) *Field {
	if field == nil {
		return nil
	}
	return &Field{Field: field, Table: t}
}

// FieldAssets lists the table's fields.
func (t *Table) FieldAssets() []*Field {
	values, assets := make([]Field, len(t.Fields)), make([]*Field, len(t.Fields))
	for i := range t.Fields {
		values[i] = Field{Field: &t.Fields[i], Table: t}
		assets[i] = &values[i]
	}
	return assets
}

// TableURN is the URN of a connection's table.
func TableURN(connectionID string, id sources.TableID) asset.URN {
	return asset.NewURN(asset.TableScheme, connectionID, id.Namespace, id.Name)
}

// FieldURN is the URN of a field of a connection's table.
func FieldURN(connectionID string, id sources.TableID, steps []string) asset.URN {
	return asset.NewURN(asset.FieldScheme, append([]string{connectionID, id.Namespace, id.Name}, steps...)...)
}

// standing is the table that queries name: the table itself, or the parent of a partition that is none.
func (t *Table) standing() *sources.Table {
	if parent := t.Parent(); parent != nil && t.Snapshot.TableAt(t.TableID) != t.Table {
		return parent
	}
	return t.Table
}

// URN implements [asset.Asset].
func (t *Table) URN() asset.URN {
	if t.Skeleton() {
		return asset.NewURN(asset.DatasetScheme, t.Dataset.Namespace, t.Dataset.Name)
	}
	if parent := t.standing(); parent != t.Table {
		return asset.NewURN(asset.PartitionScheme, t.Connection.ID, parent.Namespace, parent.Name, t.Name)
	}
	return TableURN(t.Connection.ID, t.TableID)
}

// AssetKind implements [asset.Asset].
func (*Table) AssetKind() asset.Kind { return asset.Table }

// Title implements [asset.Asset].
func (t *Table) Title() string { return t.Label() }

// ReportedOwner implements [asset.Asset].
func (t *Table) ReportedOwner() string {
	if t.Connection == nil {
		return ""
	}
	return t.Connection.Owner
}

// URN implements [asset.Asset].
func (f *Field) URN() asset.URN {
	if f.Table.Skeleton() {
		return asset.NewURN(asset.DatasetFieldScheme, f.Table.Dataset.Namespace, f.Table.Dataset.Name, f.Name)
	}
	return FieldURN(f.Table.Connection.ID, f.Table.standing().TableID, f.Steps())
}

// AssetKind implements [asset.Asset].
func (*Field) AssetKind() asset.Kind { return asset.Field }

// Title implements [asset.Asset].
func (f *Field) Title() string { return f.Name }

// ReportedOwner implements [asset.Asset].
func (f *Field) ReportedOwner() string { return f.Table.ReportedOwner() }

// KnownNullable is nil in a skeleton, of which it is not known.
func (f *Field) KnownNullable() *bool {
	if f.Table.Skeleton() {
		return nil
	}
	return &f.Nullable
}

// ForeignKey is a foreign key within its table.
type ForeignKey struct {
	*sources.ForeignKey
	Table *Table
}

// References lists the table's foreign keys.
func (t *Table) References() []*ForeignKey {
	keys := make([]*ForeignKey, len(t.ForeignKeys))
	for i := range keys {
		keys[i] = &ForeignKey{&t.ForeignKeys[i], t}
	}
	return keys
}

// TargetLabel names the table that is referred to.
func (k *ForeignKey) TargetLabel() string { return k.Table.Snapshot.Rules().Label(k.Target) }

// PartitionLabel names the partition that it was declared on, if any.
func (k *ForeignKey) PartitionLabel() string { return k.Table.Snapshot.PartitionLabel(k.Partition) }
