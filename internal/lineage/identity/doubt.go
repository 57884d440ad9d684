package identity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
)

// StrayName is the last part of the name of a database's table that no connection is known to reach, and otherwise empty.
func (t Table) StrayName() string {
	switch {
	case t.Database != nil:
		return ""
	case t.dialect.Traits().PathsInQuotes:
		// events_* may stand for events_20260301.
		return cmp.Or(strings.TrimRight(t.Folded.Name, "0123456789_*"), "*")
	case t.ID.Name != "":
		return t.Folded.Name
	case DialectOf(asset.DatasetID{Namespace: t.elsewhere, Name: t.Folded.Name}) != "":
		return strings.ToLower(sources.SplitName(t.Folded.Name)[0].Text)
	}
	return ""
}

// MayBeIn is false where its engine alone shows that a stray is none of a database's tables.
func (k *Key) MayBeIn(db *Database) bool {
	return k.dialect == "" || k.dialect == db.Defaults.Dialect || k.dialect.Traits().Lake && db.Defaults.Dialect.Traits().Lake
}

// Doubt is why it is not known whether a stray is a database's table.
type Doubt int

const (
	otherHost Doubt = iota
	anyProject
	noPort
	noDatabase
	otherEngine
)

// Lookalike is a stray that may be a database's table.
type Lookalike struct {
	Key    Key
	Doubt  Doubt
	Server string
}

// Lookalike reports false for a stray that is none of the database's tables, whatever their names.
func (db *Database) Lookalike(dataset asset.DatasetID) (Lookalike, bool) {
	space, at := parseNamespace(dataset.Namespace), Parse(dataset)
	if at.Dialect != db.Defaults.Dialect && at.Dialect.Traits().Lake && db.Defaults.Dialect.Traits().Lake {
		return Lookalike{KeyIn(db, at.TableID(&db.Rules)), otherEngine, dataset.Namespace}, true
	}
	if space.dialect != db.Defaults.Dialect || space.dialect.Traits().File {
		return Lookalike{}, false
	}
	if at.Dialect != "" && strings.EqualFold(at.database, db.Defaults.Database) {
		like := Lookalike{KeyIn(db, at.TableID(&db.Rules)), otherHost, at.servers[0]}
		switch host := hostOf(like.Server); {
		case strings.Contains(like.Server, `\`) && db.answersAt(like.Server):
			like.Doubt = noPort
		case db.pooled() && catalog.SharedPooler(host):
			like.Doubt = anyProject
		case db.pooled() && catalog.PooledServer(host):
			return Lookalike{}, false // It is another project.
		}
		return like, true
	}
	parts, servers := sources.SplitName(dataset.Name), at.servers
	if servers == nil {
		servers = space.servers()
	}
	inPath := space.path != "" && !space.hasInstance(parts)
	if len(parts) >= space.dialect.Traits().Depth || inPath || !slices.ContainsFunc(servers, db.answersAt) {
		return Lookalike{}, false
	}
	id := sources.TableID{Namespace: db.Rules.DefaultNamespace, Name: parts[len(parts)-1].Text}
	if len(parts) == 2 {
		id.Namespace = parts[0].Text
	}
	return Lookalike{KeyIn(db, id), noDatabase, servers[0]}, true
}

func (db *Database) answersAt(server string) bool {
	return slices.ContainsFunc(db.Members, func(m Member) bool {
		addresses := slices.Concat(addressesOf(m.Connection, m.EffectivePort()), addressesOf(m.Connection, m.Dialect.DefaultPort()), vagueAddressesOf(m.Connection))
		return slices.ContainsFunc(addresses, func(at catalog.Address) bool { return at.Server == asAddressed(server) })
	})
}

// Explain words a doubt about the tables at some servers, and says how to end it.
func (db *Database) Explain(why Doubt, servers string) string {
	named, remedy := fmt.Sprintf("a database %q at %s", db.Defaults.Database, servers), ""
	in := ""
	switch why {
	case otherHost:
		remedy = "add the address to its aliases, or else give it a connection of its own"
	case anyProject:
		named += ", which many projects share"
		remedy = fmt.Sprintf("have jobs name %s, or add the pooler to the aliases of that connection alone", db.ownHost())
	case noPort:
		remedy = "have jobs give its port in place of the instance"
	case noDatabase:
		named, remedy = "a table at "+servers+" without its database", "have jobs put the database in the name"
	case otherEngine:
		in = "in "
		named, remedy = "a table of the same schema and name at "+servers, "have jobs give that name for it too, in the symlinks facet"
	}
	return fmt.Sprintf("lineage names %s: if that is %sconnection %q, %s", named, in, db.Members[0].Name, remedy)
}
