// Package identity decides which table a dataset's name means.
//
// A [Name] is a dataset's name taken apart, and a [catalog.Address] the server and database that it gives. A
// [Database] is what one or more connections reach. Among those, a name resolves to a [Table].
package identity

import (
	"cmp"
	"net"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
)

// Name is a dataset's name, taken apart. Without a dialect, it is no table of a known engine.
type Name struct {
	Dataset asset.DatasetID
	Dialect sources.Dialect
	// servers are those that the namespace lists; one empty name for a file.
	servers []string
	// database is empty only in a warehouse, where the name leaves it out.
	database string
	// schema is empty where the name leaves it out, or the engine has none.
	schema, table sources.Identifier
}

func Parse(dataset asset.DatasetID) Name {
	likely, _ := readings(dataset)
	return likely
}

var tableAlias = regexp.MustCompile(`(?i)\s+as\s+\w+$`)

// readings takes a name as the producers that work over JDBC mean it. Where it could also be taken
// word for word, that is the second reading, which holds only if there is such a table.
func readings(dataset asset.DatasetID) (likely, literal Name) {
	space := namespaceOf(dataset)
	if space.dialect == "" {
		return Name{Dataset: withoutPartitions(dataset)}, Name{}
	}
	if isWarehouse(space.dialect.Traits()) {
		return space.warehouseName(dataset), Name{}
	}
	parts := sources.SplitName(dataset.Name)
	asSent := space.name(dataset, parts)
	aliased := strings.Contains(dataset.Name, " ") && tableAlias.MatchString(dataset.Name)
	if aliased {
		parts = sources.SplitName(tableAlias.ReplaceAllString(dataset.Name, ""))
	}
	prefixed := hasURLsDatabase(space.dialect, parts)
	if prefixed {
		parts = parts[1:]
	}
	switch {
	case space.hasInstance(parts) && len(parts) > 2:
		return space.atInstance().name(dataset, parts), Name{}
	case space.hasInstance(parts):
		return space.atInstance().name(dataset, parts), asSent
	case aliased || prefixed:
		return space.name(dataset, parts), asSent
	}
	return asSent, Name{}
}

// hasURLsDatabase reports a name that was whole before a JDBC URL's database was put in front of it.
func hasURLsDatabase(dialect sources.Dialect, parts []sources.Identifier) bool {
	traits := dialect.Traits()
	return len(parts) == traits.Depth+1 && (traits.NamesOtherDatabases || traits.NamesOwnDatabase && parts[0].Text == parts[1].Text)
}

// namespace is a dataset's namespace, taken apart. It is the zero value unless it names an engine.
type namespace struct {
	dialect             sources.Dialect
	scheme, hosts, path string
}

// namespaceOf is the zero value, too, for a file in a warehouse's namespace.
func namespaceOf(dataset asset.DatasetID) namespace {
	if space := parseNamespace(dataset.Namespace); !space.isPath(dataset.Name) {
		return space
	}
	return namespace{}
}

// DialectOf is that of a dataset's namespace, however its name is written.
func DialectOf(dataset asset.DatasetID) sources.Dialect { return namespaceOf(dataset).dialect }

func parseNamespace(text string) namespace {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(text, "jdbc:"), ":")
	scheme, rest = strings.ToLower(scheme), strings.TrimPrefix(rest, "//")
	switch dialect, known := sources.AnyDialectOf(scheme); {
	case scheme == "arn":
		return amazonNamespace(rest)
	case !known:
		return namespace{}
	case dialect.Traits().File:
		return namespace{dialect: dialect, scheme: scheme, path: path.Clean(rest)}
	default:
		hosts, path, _ := strings.Cut(rest, "/")
		return namespace{dialect, scheme, hosts, strings.TrimSuffix(path, "/")}
	}
}

// hasInstance reports whether the path is one of a host's named instances, and no database.
func (n namespace) hasInstance(name []sources.Identifier) bool {
	return n.path != "" && n.scheme == n.dialect.Traits().InstanceScheme && len(name) > 1 && !strings.EqualFold(n.path, name[0].Text)
}

func (n namespace) atInstance() namespace {
	n.hosts, n.path = n.hosts+`\`+n.path, ""
	return n
}

// servers lists host:port, or host\instance where the port is not known. It is nil for a bad port.
func (n namespace) servers() (servers []string) {
	for address := range strings.SplitSeq(n.hosts, ",") {
		address, instance, _ := strings.Cut(address, `\`)
		if name, port, found := strings.Cut(instance, ":"); found {
			address, instance = address+":"+port, name
		}
		host, port, err := splitServer(address)
		switch {
		case err != nil:
			return nil
		case port == 0 && instance != "" && !strings.EqualFold(instance, n.dialect.Traits().DefaultInstance):
			servers = append(servers, anyInstance(host)+strings.ToLower(instance))
		default:
			servers = append(servers, catalog.Server(n.plainHost(host), cmp.Or(port, n.dialect.DefaultPort())))
		}
	}
	slices.Sort(servers)
	return servers
}

// name gives no dialect where neither the namespace nor the name says which database is meant.
func (n namespace) name(dataset asset.DatasetID, parts []sources.Identifier) Name {
	name := Name{Dataset: dataset, Dialect: n.dialect, servers: n.servers(), database: n.path}
	traits := n.dialect.Traits()
	switch {
	case traits.Documents && name.database != "":
		parts = []sources.Identifier{{Text: dataset.Name}}
	case traits.File:
		if len(parts) > 1 && strings.EqualFold(parts[0].Text, traits.OwnName) {
			parts = parts[1:]
		}
	case len(parts) >= traits.Depth, len(parts) > 1 && (name.database == "" || name.database == parts[0].Text):
		name.database, parts = parts[0].Text, parts[1:]
	}
	if traits.Depth == 3 && len(parts) > 1 {
		name.schema, parts = parts[0], parts[1:]
	}
	// Producers do not quote a name that has dots in it.
	name.table = joined(parts)
	if name.servers == nil || name.database == "" || name.table.Text == "" {
		return Name{Dataset: dataset}
	}
	return name
}

func splitServer(address string) (host string, port int, err error) {
	host, portText, noPort := net.SplitHostPort(address)
	if noPort != nil || portText == "" {
		return strings.Trim(strings.TrimSuffix(address, ":"), "[]"), 0, nil
	}
	port, err = strconv.Atoi(portText)
	return host, port, err
}

// anyInstance stands for all of a host's named instances, whose ports only the host knows.
func anyInstance(host string) string { return catalog.PlainHost(host) + `\` }

// Address is that of the first of the name's servers.
func (name Name) Address() catalog.Address {
	return catalog.NewAddress(name.Dialect, name.servers[0], name.database)
}

// Schema is empty where the name leaves it out.
func (name Name) Schema() string { return name.schema.Text }

// TableID is the name within its database.
func (name Name) TableID(rules *sources.NameRules) sources.TableID {
	if name.database == "" {
		return sources.TableID{Namespace: name.schema.Text, Name: name.table.Text}
	}
	return sources.TableID{Namespace: cmp.Or(name.schema.Text, rules.DefaultNamespace), Name: name.table.Text}
}
