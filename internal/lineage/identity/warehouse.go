package identity

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/sources"
)

// isWarehouse reports an engine whose short names lack their start: a.b is a schema and a table. The
// producers of the others give the database, and may leave out the schema.
func isWarehouse(traits *sources.Traits) bool { return traits.Driverless || traits.Lake }

// InWarehouse reports whether the name is a warehouse's table.
func (name Name) InWarehouse() bool { return isWarehouse(name.Dialect.Traits()) }

// amazonTable starts a table's name in a catalog whose namespace is an ARN: table/schema/name.
const amazonTable = "table/"

// amazonNamespace reads what follows arn: in arn:aws:service:region:account.
func amazonNamespace(rest string) namespace {
	parts := strings.Split(rest, ":")
	if len(parts) != 4 {
		return namespace{}
	}
	dialect, _ := sources.AnyDialectOf(parts[1])
	if !dialect.Traits().Lake {
		return namespace{}
	}
	return namespace{dialect: dialect, scheme: "arn", hosts: parts[3] + "." + parts[2]}
}

// isPath reports a name in a warehouse's namespace that is no table's, such as a file in a stage.
func (n namespace) isPath(name string) bool {
	if n.scheme == "arn" {
		name = strings.Replace(strings.TrimPrefix(name, amazonTable), "/", ".", 1)
	}
	return n.dialect.Traits().Driverless && strings.Contains(name, "/")
}

// warehouseName leaves empty the parts that the name does not give.
func (n namespace) warehouseName(dataset asset.DatasetID) Name {
	traits := n.dialect.Traits()
	if traits.PathsInQuotes {
		dataset.Name = withoutDecorator(dataset.Name)
	}
	name := Name{Dataset: dataset, Dialect: n.dialect, servers: n.servers()}
	name.database, _, _ = strings.Cut(n.path, "/")
	if traits.Serverless {
		name.servers, name.database = []string{""}, n.hosts
	}
	parts := n.warehouseParts(dataset.Name)
	last := len(parts) - 1
	name.table = parts[last]
	if last > 0 {
		name.schema = parts[last-1]
	} else if traits.SchemaIsDatabase {
		name.schema.Text = name.database
	}
	if last > 1 {
		name.database = parts[0].Text
	} else if traits.SchemaIsDatabase {
		name.database = ""
	}
	if slices.Contains(traits.DefaultCatalogs, strings.ToLower(name.database)) {
		name.database = ""
	}
	if name.servers == nil || name.table.Text == "" {
		return Name{Dataset: dataset}
	}
	return name
}

// warehouseParts gives one, two or three.
func (n namespace) warehouseParts(name string) []sources.Identifier {
	traits := n.dialect.Traits()
	switch {
	case n.scheme == "arn":
		name = strings.Replace(strings.TrimPrefix(name, amazonTable), "/", ".", 1)
	case strings.Contains(name, " "):
		name = tableAlias.ReplaceAllString(name, "")
	}
	if traits.PathsInQuotes {
		return splitPath(name)
	}
	parts := sources.SplitName(name)
	switch last := len(parts) - 1; {
	case last < 3:
		return parts
	case traits.Driverless && traits.Lake: // Iceberg's namespaces nest.
		return []sources.Identifier{parts[0], joined(parts[1:last]), parts[last]}
	}
	// A JDBC URL's database was put in front. Producers do not quote a name that has dots in it.
	return []sources.Identifier{parts[1], parts[2], joined(parts[3:])}
}

func joined(parts []sources.Identifier) sources.Identifier {
	whole := parts[0]
	for _, part := range parts[1:] {
		whole.Text += "." + part.Text
	}
	return whole
}

var withoutQuotes = strings.NewReplacer("`", "", `"`, "", "[", "", "]", "")

// splitPath is for names whose quotes group nothing. A project may have a domain in front, as in
// example.com:shop, and older tools put a colon after it.
func splitPath(name string) []sources.Identifier {
	if strings.ContainsAny(name, sources.AnyQuotes) {
		name = withoutQuotes.Replace(name)
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return []sources.Identifier{{Text: name}}
	}
	start := strings.LastIndexAny(name[:dot], ".:")
	parts := []sources.Identifier{{Text: name[:max(start, 0)]}, {Text: name[start+1 : dot]}, {Text: name[dot+1:]}}
	if start < 0 {
		return parts[1:]
	}
	return parts
}

// withoutDecorator takes off what picks a partition, as in orders$20260301, or a time, as in orders@-3600000.
func withoutDecorator(name string) string {
	table := strings.LastIndexByte(name, '.') + 1
	if mark := strings.IndexAny(name[table:], "$@"); mark > 0 {
		return strings.ReplaceAll(name[:table+mark], "`", "")
	}
	return name
}

func (n namespace) plainHost(host string) string {
	if plain := n.dialect.Traits().PlainHost; plain != nil {
		return plain(host)
	}
	return host
}

// Parts are those that SQL may use to name the dataset, outermost first.
func (name Name) Parts() []sources.Identifier {
	if !name.InWarehouse() {
		return sources.SplitName(name.Dataset.Name)
	}
	parts := []sources.Identifier{{Text: name.database}, name.schema, name.table}
	for parts[0].Text == "" {
		parts = parts[1:]
	}
	return parts
}
