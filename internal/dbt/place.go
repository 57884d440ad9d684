package dbt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/sources"
)

// Place is where a project's tables are, as a caller says it.
type Place struct {
	// Connection is a connection's name, and Namespace an OpenLineage namespace.
	Connection, Namespace string
	// Name tells imports of one project to one place apart. It is the project's by default.
	Name string
}

// locate gives an Import that has only its place. That may be empty.
func (p Place) locate(view *catalog.View) (*Import, error) {
	at := &Import{Name: strings.TrimSpace(p.Name), Namespace: strings.TrimRight(openlineage.WithoutCredentials(strings.TrimSpace(p.Namespace)), "/")}
	switch {
	case len(p.Connection)+len(p.Namespace)+len(p.Name) > sources.MaxNameBytes:
		return nil, fault.New(fault.LimitExceeded, "a name takes at most %d bytes", sources.MaxNameBytes)
	case p.Connection != "" && p.Namespace != "":
		return nil, fault.New(fault.BadUserInput, "give a connection or a namespace, and not both")
	case p.Connection == "":
		return at, nil
	}
	at.Connection = view.Connection(p.Connection)
	if at.Connection == nil {
		return nil, fault.New(fault.NotFound, "there is no connection %.120q: for a warehouse that has none, give its namespace", openlineage.WithoutCredentials(p.Connection))
	}
	if traits := at.Connection.Dialect.Traits(); traits.Documents {
		return nil, fault.New(fault.BadUserInput, "connection %q is %s, which has no SQL", p.Connection, traits.Title)
	}
	at.ConnectionID = at.Connection.ID
	return at, nil
}

// Find gives the one import of a project that fits what the place says.
func (p Place) Find(view *catalog.View, all []*Import, projectName string) (*Import, error) {
	at, err := p.locate(view)
	if err != nil {
		return nil, err
	}
	ofProject := slices.DeleteFunc(slices.Clone(all), func(i *Import) bool { return i.Project != projectName })
	fitting := slices.DeleteFunc(slices.Clone(ofProject), func(i *Import) bool {
		return at.Name != "" && at.Name != i.Name || at.where() != "" && at.where() != i.where()
	})
	// The import that was given no name is the one that is meant by none.
	if unnamed := slices.DeleteFunc(slices.Clone(fitting), func(i *Import) bool { return i.Name != projectName }); len(unnamed) == 1 {
		fitting = unnamed
	}
	switch {
	case len(ofProject) == 0:
		return nil, fault.New(fault.NotFound, "the dbt project %.120q has not been imported, so there is nothing to compare with: run `schemagate import dbt` on production's target folder", projectName)
	case len(fitting) == 0:
		return nil, fault.New(fault.NotFound, "the dbt project %.120q has not been imported there, but as %s", projectName, listed(ofProject))
	case len(fitting) > 1:
		return nil, fault.New(fault.BadUserInput, "the dbt project %.120q has been imported as %s: choose one by its connection, namespace or name", projectName, listed(fitting))
	}
	return fitting[0], nil
}

func listed(imports []*Import) string {
	names := make([]string, len(imports))
	for i, one := range imports {
		names[i] = one.String()
	}
	return lineage.Some(names)
}

func (i *Import) where() string { return i.ConnectionID + i.Namespace }

// String is such as `"shop" in connection "warehouse"`.
func (i *Import) String() string {
	if i.Connection != nil {
		return fmt.Sprintf("%q in connection %q", i.Name, i.Connection.Name)
	}
	return fmt.Sprintf("%q at %s", i.Name, i.Namespace)
}

// serverDialect is empty for a namespace that names no product.
func (i *Import) serverDialect() sources.Dialect {
	if i.Connection != nil {
		return i.Connection.Dialect
	}
	scheme, _, _ := strings.Cut(i.Namespace, ":")
	dialect, _ := sources.AnyDialectOf(scheme)
	return dialect
}

// findStandIn is for a project that was compiled where its database has another name than the connection's.
func (i *Import) findStandIn(p *project.Project) error {
	if i.Connection == nil || i.Connection.Dialect.Traits().Depth < 3 {
		return nil
	}
	databases := map[string]bool{}
	for _, n := range p.Nodes {
		if strings.EqualFold(n.Table.Database(), i.Connection.Database) {
			return nil
		}
		if n.Kind.Built() && n.Table.Database() != "" {
			databases[n.Table.Database()] = true
		}
	}
	names := slices.Sorted(maps.Keys(databases))
	if len(names) > 1 {
		return fault.New(fault.BadUserInput, "connection %q is to the database %q, and the project's tables are in %s: name a connection to one of those",
			i.Connection.Name, i.Connection.Database, lineage.Some(names))
	}
	i.StandIn = strings.Join(names, "")
	return nil
}

// Dataset names one of the project's tables as OpenLineage's dbt integration does, so that the two meet.
func (i *Import) Dataset(x *lineage.Index, name project.Name) asset.DatasetID {
	db := x.Databases.ByConnection[i.ConnectionID]
	if db == nil {
		return asset.DatasetID{Namespace: cmp.Or(i.Namespace, i.ConnectionID), Name: name.String()}
	}
	parts := db.Defaults.Dialect.Traits().Depth
	switch {
	case db.Defaults.Dialect.Traits().File:
		parts = 1
	case i.StandIn != "" && strings.EqualFold(name.Database(), i.StandIn):
		parts = 2
	}
	return db.Defaults.Dataset(name[max(len(name)-parts, 0):]...)
}

// Pulled gives the columns that a table has in a connection's latest version, or nil.
func (i *Import) Pulled(g *lineage.Graph, name project.Name) (columns []sources.Field) {
	g.Read(func(x *lineage.Index) {
		if len(x.Databases.All) == 0 {
			return
		}
		at := &lineage.Node{Table: x.Databases.Table(identity.Parse(i.Dataset(x, name)))}
		if table := at.Structure(); table != nil && table.Complete() {
			for _, field := range table.Fields {
				columns = append(columns, sources.Field{Name: field.Name, Type: field.Type})
			}
		}
	})
	return columns
}
