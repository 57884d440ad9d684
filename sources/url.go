package sources

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

var schemes = map[string]Dialect{
	"postgres": PostgreSQL, "postgresql": PostgreSQL,
	"mysql": MySQL, "mariadb": MySQL,
	"sqlserver": SQLServer, "mssql": SQLServer,
	"oracle":  Oracle,
	"mongodb": MongoDB, "mongodb+srv": MongoDB,
	"sqlite": SQLite,
}

// tlsSpellings covers the values of sslmode, ssl-mode, tls and encrypt in the products' own URLs.
var tlsSpellings = map[string]TLSMode{
	"verified": TLSVerified, "verify-full": TLSVerified, "verify_identity": TLSVerified, "true": TLSVerified, "strict": TLSVerified,
	"verify-ca": TLSVerified, "verify_ca": TLSVerified,
	"unverified": TLSUnverified, "require": TLSUnverified, "required": TLSUnverified, "skip-verify": TLSUnverified,
	"disabled": TLSDisabled, "disable": TLSDisabled, "false": TLSDisabled,
}

// DialectOf is the dialect that a URL scheme or an engine's name stands for, in any letter case.
func DialectOf(scheme string) (Dialect, bool) {
	dialect, ok := schemes[strings.ToLower(scheme)]
	return dialect, ok
}

// ParseURL reads a URL such as postgres://user:password@host/db or sqlite:shop.db.
// Its errors never repeat the URL.
func ParseURL(raw string) (Config, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(raw), ":")
	dialect, ok := DialectOf(scheme)
	if !ok {
		return Config{}, errors.New("the URL must start with postgres://, mysql://, sqlserver://, oracle://, mongodb://, mongodb+srv:// or sqlite: and a path")
	}
	if dialect == SQLite {
		config := Config{Dialect: SQLite, Database: strings.TrimPrefix(rest, "//")}
		return config, config.Check()
	}
	parsed, err := url.Parse(scheme + ":" + rest)
	if err != nil || parsed.Fragment != "" || strings.Contains(parsed.Path+parsed.RawQuery, "@") {
		return Config{}, errors.New("the URL is malformed: name one host, and percent-encode @ : / ? # % in the password")
	}
	password, _ := parsed.User.Password()
	port, _ := strconv.Atoi(parsed.Port())
	config := Config{
		Dialect: dialect, Host: parsed.Hostname(), Port: port, Database: strings.TrimPrefix(parsed.Path, "/"),
		User: parsed.User.Username(), Password: Secret(password), SRV: parsed.Scheme == "mongodb+srv",
	}
	parameters, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return Config{}, errors.New("the URL's parameters are malformed: write name=value, joined by &")
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		for _, value := range parameters[name] {
			if err := config.setParameter(name, value); err != nil {
				return Config{}, err
			}
		}
	}
	// MongoDB's own tools look for the user in the URL's database. An SRV name's TXT record says where.
	if dialect == MongoDB && !config.SRV && config.User != "" {
		config.AuthDatabase = cmp.Or(config.AuthDatabase, strings.TrimPrefix(parsed.Path, "/"))
	}
	return config, config.Check()
}

func (c *Config) setParameter(name, value string) error {
	switch strings.ToLower(name) {
	case "tls", "ssl", "sslmode", "ssl-mode", "encrypt":
		mode, ok := tlsSpellings[strings.ToLower(value)]
		if !ok {
			return fmt.Errorf("%s must be verified, unverified or disabled", name)
		}
		if c.TLS != "" && c.TLS != mode {
			return errors.New("the URL's TLS parameters contradict each other")
		}
		c.TLS = mode
	case "database":
		if c.Database != "" && c.Database != value {
			return errors.New("the URL names a database in both its path and its parameters; reach a SQL Server instance by its port")
		}
		c.Database = value
	case "authsource":
		c.AuthDatabase = value
	case "replicaset":
		c.ReplicaSet = value
	case "retrywrites", "w", "appname", "application_name", "directconnection", "readpreference", "connect_timeout", "charset", "parsetime":
		// Hosted databases put these in the URLs that they hand out. None bears on reading a catalog.
	default:
		return fmt.Errorf("the URL parameter %q is not supported: use tls, database, authSource or replicaSet", name)
	}
	return nil
}
