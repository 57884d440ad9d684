package identity

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/sources"
)

// unknownScheme is for a database of which not even the product is known.
const unknownScheme = "unknown"

// Defaults are the server, the database and the schema of a name that leaves them out, as SQL does.
type Defaults struct {
	namespace        string
	Dialect          sources.Dialect
	Database, Schema string
}

// DefaultsOf takes the scheme for a product that has no dialect, and an empty schema for the usual one.
func DefaultsOf(db sources.Config, scheme, schema string) Defaults {
	d := Defaults{Dialect: db.Dialect, Database: db.Database, Schema: schema}
	traits := db.Dialect.Traits()
	if db.Dialect.Known() {
		scheme = traits.Schemes[0]
	}
	scheme = cmp.Or(scheme, unknownScheme)
	switch {
	case traits.File:
		d.namespace = scheme + "://" + db.Database
	case db.Host == "" || traits.Serverless:
		d.namespace = scheme
	case db.Port == 0 && (db.Dialect == "" || traits.Driverless):
		d.namespace = scheme + "://" + db.Host
	default:
		d.namespace = scheme + "://" + net.JoinHostPort(db.Host, strconv.Itoa(cmp.Or(db.Port, db.Dialect.DefaultPort())))
	}
	if traits.SchemaIsDatabase {
		d.Database, d.Schema = cmp.Or(schema, db.Database), ""
	}
	return d
}

// Defaults are those of the name's database.
func (name Name) Defaults() Defaults {
	if name.InWarehouse() && name.Dialect.Traits().SchemaIsDatabase {
		name.database = name.schema.Text
	}
	return Defaults{namespace: name.Dataset.Namespace, Dialect: name.Dialect, Database: name.database}
}

func (d Defaults) Dataset(name ...sources.Identifier) asset.DatasetID {
	traits := d.Dialect.Traits()
	full := []sources.Identifier{{Text: d.Database}, {Text: cmp.Or(d.Schema, traits.DefaultSchema)}}
	switch {
	case traits.Documents:
		return asset.DatasetID{Namespace: d.namespace, Name: d.Database + "." + name[len(name)-1].Text}
	case traits.File:
		full[0].Text = ""
	case isWarehouse(traits) && len(name) == 1 && (full[1].Text == "" || full[0].Text == "") && !traits.SchemaIsDatabase:
		// Without the schema, the database would be taken for one.
		full = []sources.Identifier{{}, {Text: d.Schema}}
	}
	if isWarehouse(traits) && len(name) == 3 && name[1].Text == "" {
		name = []sources.Identifier{name[0], {Text: traits.DefaultSchema}, name[2]}
	}
	var parts []string
	for _, part := range slices.Concat(full[:max(traits.Depth-len(name), 0)], name) {
		if d.Dialect != "" && (part.Quoted || strings.ContainsAny(part.Text, "."+sources.AnyQuotes)) {
			parts = append(parts, sources.Quote(part.Text))
		} else if part.Text != "" {
			parts = append(parts, part.Text)
		}
	}
	return asset.DatasetID{Namespace: d.namespace, Name: strings.Join(parts, ".")}
}

// Table is Dataset for a table as a catalog spells it.
func (d Defaults) Table(id sources.TableID) asset.DatasetID {
	rule := d.Dialect.Traits().Tables
	exactly := func(text string) sources.Identifier {
		return sources.Identifier{Text: text, Quoted: rule != sources.IgnoreCase && rule.Fold(text) != text}
	}
	if id.Namespace == "" {
		return d.Dataset(exactly(id.Name))
	}
	return d.Dataset(exactly(id.Namespace), exactly(id.Name))
}
