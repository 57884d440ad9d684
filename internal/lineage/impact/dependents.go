package impact

import (
	"maps"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
)

// Dependents lists what uses a connection from outside its database: the mappings that name it, and
// the jobs, BI assets and other databases' views that use its recorded tables.
func Dependents(g *lineage.Graph, view *catalog.View, connection *catalog.Connection) (found []asset.Asset) {
	for _, mapping := range view.Mappings {
		if _, named := mapping.Fields[connection.Name]; named {
			found = append(found, mapping)
		}
	}
	g.Read(func(x *lineage.Index) {
		db := x.Databases.ByConnection[connection.ID]
		if db == nil || db.Member(connection.ID).Snapshot == nil {
			return
		}
		var tables []*lineage.Node
		for _, table := range db.Member(connection.ID).Snapshot.Tables() {
			tables = append(tables, x.NodesAt(identity.KeyIn(db, table.TableID))...)
		}
		for _, n := range slices.SortedFunc(maps.Keys(usersOutside(db, tables)), lineage.CompareNodes) {
			found = append(found, x.AssetOf(n, nil))
		}
	})
	return found
}

func usersOutside(db *identity.Database, tables []*lineage.Node) map[*lineage.Node]bool {
	users := map[*lineage.Node]bool{}
	add := func(n *lineage.Node) (added bool) {
		if n == nil || users[n] || n.Database == db || n.Kind == "" || n.Kind == asset.Statement || n.Kind == asset.Mapping {
			return false
		}
		users[n] = true
		return true
	}
	for _, table := range tables {
		for _, l := range table.In {
			add(l.Job)
		}
	}
	for pending := tables; len(pending) > 0; pending = pending[1:] {
		for _, l := range pending[0].Out {
			reader := readerOf(l).Node
			// A job or a table has data of its own, while a chart only shows what it reads.
			if !l.Retired() && add(reader) && reader.Kind != asset.Job && reader.Kind != asset.Table {
				pending = append(pending, reader)
			}
		}
	}
	return users
}
