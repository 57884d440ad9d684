package lineage

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/catalog"
)

// ReachedBy reports whether a connection is to the database, by its address or one of its aliases.
func (d BIDatabase) ReachedBy(c *catalog.Connection) bool {
	at := newAddress(d.Dialect, server(d.Host, cmp.Or(d.Port, d.Dialect.DefaultPort())), d.Database)
	return slices.Contains(addressesOf(c, c.EffectivePort()), at) || slices.Contains(addressesOf(c, c.Dialect.DefaultPort()), at)
}
