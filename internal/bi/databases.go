package bi

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// The most databases that a source's state lists, and the longest address among them.
const (
	maxDatabases    = 1000
	maxAddressBytes = 1024
)

// noteDatabase keeps a database for the gaps to compare with the connections of their day. One that
// cannot be kept is compared now.
func (h *Harvest) noteDatabase(database Database) {
	database.Schema = ""
	if database.Dialect == "" || h.noted[database] {
		return
	}
	h.noted[database] = true
	if len(h.databases) < maxDatabases && len(database.Host)+len(database.Database) <= maxAddressBytes {
		h.databases = append(h.databases, database)
	} else if gap := lookalikeGap(database, h.Connections); gap != "" {
		h.Gap("%s", gap)
	}
}

// Locate completes a database whose address the tool does not show, from the connection that has the
// name which the tool gives it. Without one, it tells report, unless no connection could be it.
// A database with neither Dialect nor Scheme may be of any engine.
func (h *Harvest) Locate(name string, database Database, report Report) Database {
	if database.Host != "" || database.Dialect.Traits().File && database.Database != "" {
		return database
	}
	anyEngine, slug := database.Dialect == "" && database.Scheme == "", Slug(name)
	candidates := slices.DeleteFunc(slices.Clone(h.Connections), func(c *catalog.Connection) bool { return !anyEngine && c.Dialect != database.Dialect })
	named := slices.DeleteFunc(slices.Clone(candidates), func(c *catalog.Connection) bool { return Slug(c.Name) != slug })
	if len(named) == 1 {
		database.Dialect, database.Host, database.Port, database.Database = named[0].Dialect, named[0].Host, named[0].Port, named[0].Database
		return database.AsUser(named[0].User)
	}
	if len(candidates) > 0 {
		report("the address of its database %q is not shown, and no one connection has that name", Line(name))
	}
	database.Host = cmp.Or(slug, "unknown") + identity.HiddenHostSuffix
	return database
}
