package bi

import (
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
)

// AsUser is the database that a user reaches at its address, where that is a pooler that many share.
func (d Database) AsUser(user string) Database {
	own := catalog.OwnServer(sources.Config{Host: d.Host, Port: d.Port, User: user})
	d.Host, d.Port = own.Host, own.Port
	return d
}

// ReachedBy reports whether a connection is to the database, by its address or one of its aliases.
func (d Database) ReachedBy(c *catalog.Connection) bool {
	return identity.Reaches(c, d.config())
}

// Grammar is its dialect, even where it is a warehouse that cannot be pulled.
func (d Database) Grammar() sources.Dialect {
	if dialect, _ := sources.AnyDialectOf(d.Scheme); d.Dialect == "" && dialect.Traits().Driverless {
		return dialect
	}
	return d.Dialect
}

func (d Database) config() sources.Config {
	return sources.Config{Dialect: d.Dialect, Host: d.Host, Port: d.Port, Database: d.Database}
}

func (d Database) defaults() identity.Defaults {
	config := d.config()
	config.Dialect = d.Grammar()
	return identity.DefaultsOf(config, d.Scheme, d.Schema)
}

// LooksLike reports whether a connection may be to the database, under another name for its server.
func (d Database) LooksLike(c *catalog.Connection) bool {
	otherProject := catalog.PooledServer(d.Host) && catalog.PooledServer(catalog.OwnServer(c.Config).Host)
	return c.Dialect == d.Dialect && strings.EqualFold(c.Database, d.Database) && !otherProject
}
