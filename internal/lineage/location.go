package lineage

import (
	"cmp"
	"net"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// dialects has every name that producers use for an engine.
var dialects = map[string]sources.Dialect{
	"postgres": sources.PostgreSQL, "postgresql": sources.PostgreSQL, "mysql": sources.MySQL, "mariadb": sources.MySQL,
	"mssql": sources.SQLServer, "sqlserver": sources.SQLServer, "tsql": sources.SQLServer, "oracle": sources.Oracle,
	"mongodb": sources.MongoDB, "mongodb+srv": sources.MongoDB, "sqlite": sources.SQLite,
}

var schemes = map[sources.Dialect]string{
	sources.PostgreSQL: "postgres", sources.MySQL: "mysql", sources.SQLServer: "mssql",
	sources.Oracle: "oracle", sources.MongoDB: "mongodb", sources.SQLite: "sqlite",
}

// location is a dataset's name, taken apart. Without a dialect, it is no table that could be pulled.
type location struct {
	dataset sources.TableID
	dialect sources.Dialect
	// servers are the host:port names that the namespace lists; one empty name for SQLite.
	servers  []string
	database string
	// schema is empty where the name leaves it out, or the engine has none.
	schema, name sources.Identifier
}

func locate(dataset sources.TableID) location {
	elsewhere := location{dataset: dataset}
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(dataset.Namespace, "jdbc:"), ":")
	at := location{dataset: dataset, dialect: dialects[strings.ToLower(scheme)]}
	if at.dialect == "" {
		return elsewhere
	}
	hosts, database, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	if at.dialect == sources.SQLite {
		hosts, database = "", path.Clean(strings.TrimPrefix(rest, "//"))
	}
	for host := range strings.SplitSeq(hosts, ",") {
		host, port, err := splitServer(host)
		if err != nil {
			return elsewhere
		}
		at.servers = append(at.servers, server(host, cmp.Or(port, at.dialect.DefaultPort())))
	}
	slices.Sort(at.servers)
	if at.database = strings.TrimSuffix(database, "/"); !at.takeName() {
		return elsewhere
	}
	return at
}

func splitServer(address string) (host string, port int, err error) {
	host, portText, noPort := net.SplitHostPort(address)
	if noPort != nil || portText == "" {
		return strings.Trim(strings.TrimSuffix(address, ":"), "[]"), 0, nil
	}
	port, err = strconv.Atoi(portText)
	return host, port, err
}

// server is the one spelling of a host and port.
func server(host string, port int) string {
	if host = strings.TrimSuffix(strings.ToLower(host), "."); host == "" {
		return ""
	}
	if strings.Contains(host, ":") {
		if address, err := netip.ParseAddr(host); err == nil {
			host = address.Unmap().String()
		}
	}
	if host == "127.0.0.1" || host == "::1" {
		host = "localhost"
	}
	return net.JoinHostPort(host, strconv.Itoa(port))
}

// depth is how many parts a table's full name has.
func depth(dialect sources.Dialect) int {
	if dialect == sources.MySQL || dialect == sources.MongoDB || dialect == sources.SQLite {
		return 2
	}
	return 3
}

// takeName reports false where neither the namespace nor the name says which database is meant.
func (l *location) takeName() bool {
	if l.dialect == sources.MongoDB && l.database != "" {
		l.name.Text = l.dataset.Name
		return true
	}
	parts := splitName(l.dataset.Name)
	switch {
	case l.dialect == sources.SQLite:
		if len(parts) > 1 && strings.EqualFold(parts[0].Text, "main") {
			parts = parts[1:]
		}
	case len(parts) >= depth(l.dialect), len(parts) > 1 && (l.database == "" || l.database == parts[0].Text):
		l.database, parts = parts[0].Text, parts[1:]
	}
	if depth(l.dialect) == 3 && len(parts) > 1 {
		l.schema, parts = parts[0], parts[1:]
	}
	// Producers do not quote a name that has dots in it.
	l.name = parts[0]
	for _, part := range parts[1:] {
		l.name.Text += "." + part.Text
	}
	return l.database != "" && l.name.Text != ""
}

var namePart = regexp.MustCompile("^(?:\"((?:[^\"]|\"\")+)\"|`([^`]+)`|\\[([^\\]]+)\\])(?:\\.|$)")

// splitName cuts a dotted name, whose parts may be quoted in the manner of any engine.
func splitName(name string) []sources.Identifier {
	parts := make([]sources.Identifier, 0, 3)
	for more := true; more; {
		var part sources.Identifier
		var quoted []string
		if name != "" && strings.ContainsRune("\"`[", rune(name[0])) {
			quoted = namePart.FindStringSubmatch(name)
		}
		if quoted == nil {
			part.Text, name, more = strings.Cut(name, ".")
		} else {
			part = sources.Identifier{Text: strings.ReplaceAll(quoted[1], `""`, `"`) + quoted[2] + quoted[3], Quoted: true}
			name = name[len(quoted[0]):]
			more = name != ""
		}
		parts = append(parts, part)
	}
	return parts
}

// home is where SQL runs: it completes the names that the SQL gives into those of datasets.
type home struct {
	namespace        string
	dialect          sources.Dialect
	database, schema string
}

func homeOf(db BIDatabase) home {
	h := home{dialect: db.Dialect, database: db.Database, schema: db.Schema}
	switch scheme := cmp.Or(schemes[db.Dialect], db.Scheme, "unknown"); {
	case db.Dialect == sources.SQLite:
		h.namespace = scheme + "://" + db.Database
	case db.Host == "":
		h.namespace = scheme
	case db.Port == 0 && db.Dialect == "":
		h.namespace = scheme + "://" + db.Host
	default:
		h.namespace = scheme + "://" + net.JoinHostPort(db.Host, strconv.Itoa(cmp.Or(db.Port, db.Dialect.DefaultPort())))
	}
	if db.Dialect == sources.MySQL {
		h.database, h.schema = cmp.Or(db.Schema, db.Database), ""
	}
	return h
}

func (l location) home() home {
	return home{namespace: l.dataset.Namespace, dialect: l.dialect, database: l.database}
}

func (h home) dataset(name ...sources.Identifier) sources.TableID {
	full := []sources.Identifier{{Text: h.database}, {Text: cmp.Or(h.schema, defaultRules(h.dialect).DefaultNamespace)}}
	switch h.dialect {
	case sources.MongoDB:
		return sources.TableID{Namespace: h.namespace, Name: h.database + "." + name[len(name)-1].Text}
	case sources.SQLite:
		full[0].Text = ""
	}
	var parts []string
	for _, part := range slices.Concat(full[:max(depth(h.dialect)-len(name), 0)], name) {
		if h.dialect != "" && (part.Quoted || strings.ContainsAny(part.Text, ".\"`[")) {
			parts = append(parts, `"`+strings.ReplaceAll(part.Text, `"`, `""`)+`"`)
		} else if part.Text != "" {
			parts = append(parts, part.Text)
		}
	}
	return sources.TableID{Namespace: h.namespace, Name: strings.Join(parts, ".")}
}

// table is dataset for a table as a catalog spells it.
func (h home) table(id sources.TableID) sources.TableID {
	rule := defaultRules(h.dialect).Tables
	exactly := func(text string) sources.Identifier {
		return sources.Identifier{Text: text, Quoted: rule != sources.IgnoreCase && rule.Fold(text) != text}
	}
	if id.Namespace == "" {
		return h.dataset(exactly(id.Name))
	}
	return h.dataset(exactly(id.Namespace), exactly(id.Name))
}

func defaultRules(dialect sources.Dialect) sources.NameRules {
	return sources.DefaultRules(sources.Config{Dialect: dialect})
}
