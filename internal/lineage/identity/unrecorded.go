package identity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
)

// HiddenHostSuffix ends the host that is made up for a database whose address a BI tool does not show.
const HiddenHostSuffix = ".invalid"

// WhyUnrecorded says why no version holds a skeleton, and what would change that, if anything would.
// engines are the products that can be connected to.
func (all Databases) WhyUnrecorded(skeleton *catalog.Table, engines []*sources.Traits) string {
	if skeleton.Connection != nil {
		return all.whyNotPulled(skeleton)
	}
	namespace := skeleton.Dataset.Namespace
	space, name := parseNamespace(namespace), Parse(skeleton.Dataset)
	connectable := slices.ContainsFunc(engines, func(t *sources.Traits) bool { return t.Dialect == space.dialect })
	scheme, address, _ := strings.Cut(namespace, "://")
	hidden, isHidden := strings.CutSuffix(hostOf(address), HiddenHostSuffix)
	switch {
	case isHidden && (connectable || scheme == unknownScheme):
		return fmt.Sprintf("its database's address is not shown, only the name %q. It fills in once a connection of that name is pulled, and then the BI tool", hidden)
	case !connectable:
		return "schemagate cannot connect to where it is kept, so lineage is all that will be known of it"
	case name.Dialect == "":
		return "its name does not say which database it is in. It fills in once its producer names the server and the database"
	case name.Dialect.Traits().File:
		return fmt.Sprintf("no connection reaches the file %q. It fills in once the operator adds one, and that is pulled", name.database)
	}
	return fmt.Sprintf("no connection is known to reach the database %q at %s. It fills in once one is pulled that has this address, as its own or as an alias",
		name.database, space.hosts)
}

func (all Databases) whyNotPulled(skeleton *catalog.Table) string {
	name, db := skeleton.Connection.Name, all.ByConnection[skeleton.Connection.ID]
	switch {
	case db != nil && !db.Covers(skeleton.TableID):
		return fmt.Sprintf("connection %q leaves it out, by the tables that it includes and excludes", name)
	case db == nil || !slices.ContainsFunc(db.Members, func(m Member) bool { return m.Snapshot != nil }):
		return fmt.Sprintf("connection %q has not been pulled. It fills in once a pull finds it", name)
	}
	return fmt.Sprintf("the last pull of connection %q did not find it. It may be newer than that, temporary, dropped, or hidden from the connection's account", name)
}
