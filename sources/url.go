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

// tlsSpellings covers the values of sslmode, ssl-mode, tls and encrypt in the products' own URLs.
var tlsSpellings = map[string]TLSMode{
	"verified": TLSVerified, "verify-full": TLSVerified, "verify_identity": TLSVerified, "true": TLSVerified, "strict": TLSVerified,
	"verify-ca": TLSVerified, "verify_ca": TLSVerified,
	"unverified": TLSUnverified, "require": TLSUnverified, "required": TLSUnverified, "skip-verify": TLSUnverified,
	"disabled": TLSDisabled, "disable": TLSDisabled, "false": TLSDisabled,
}

// ParseURL reads a URL such as postgres://user:password@host/db or sqlite:shop.db, for a product
// whose package is imported. Its errors never repeat the URL.
func ParseURL(raw string) (Config, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(raw), ":")
	dialect, _ := DialectOf(scheme)
	traits := dialect.Traits()
	if !slices.Contains(traits.Schemes, strings.ToLower(scheme)) {
		starts := func(t *Traits) (string, bool) { return strings.Join(t.Schemes, ":, ") + ":", true }
		return Config{}, fmt.Errorf("the URL must start with %s", ListDialects("or", starts))
	}
	if traits.File {
		config := Config{Dialect: dialect, Database: strings.TrimPrefix(rest, "//")}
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
		User: parsed.User.Username(), Password: Secret(password), SRV: strings.HasSuffix(parsed.Scheme, "+srv"),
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
	// The product's own tools look for the user in the URL's database. An SRV name's TXT record says where.
	if slices.Contains(traits.Settings, "authDatabase") && !config.SRV && config.User != "" {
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
	case "database", "catalog":
		if c.Database != "" && c.Database != value {
			return errors.New("the URL names a database in both its path and its parameters; reach a SQL Server instance by its port")
		}
		c.Database = value
	case "accesstoken":
		return c.SetToken(Secret(value))
	case "authsource":
		c.AuthDatabase = value
	case "replicaset":
		c.ReplicaSet = value
	case "retrywrites", "w", "appname", "application_name", "directconnection", "readpreference", "connect_timeout", "charset", "parsetime":
		// Hosted databases put these in the URLs that they hand out. None bears on reading a catalog.
	default:
		return fmt.Errorf("the URL parameter %q is not supported: use tls, database, accessToken, authSource or replicaSet", name)
	}
	return nil
}
