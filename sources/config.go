package sources

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/sources/dial"
)

// TLSMode says how a connection is protected.
type TLSMode string

// The TLS modes. None of them falls back to another.
const (
	TLSVerified   TLSMode = "VERIFIED"
	TLSUnverified TLSMode = "UNVERIFIED"
	TLSDisabled   TLSMode = "DISABLED"
)

// Secret is a credential that prints, logs and marshals as a placeholder.
// Convert it to a string at the point of use.
type Secret string

const redacted = "[redacted]"

// Format hides the secret from every fmt verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte(redacted)) }

// MarshalText hides the secret from JSON and slog.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Config says where a database is and how to sign in. It has typed fields and no options map,
// because driver options can read local files and credentials.
type Config struct {
	Dialect Dialect `json:"engine"`
	Host    string  `json:"host,omitempty"`
	// Port defaults to the dialect's.
	Port int `json:"port,omitempty"`
	// Database is the service name for Oracle, and the file for SQLite.
	Database string `json:"database"`
	User     string `json:"user,omitempty"`
	// Password is a token where there is no User, for a dialect that takes one.
	Password Secret `json:"-"`
	// TLS defaults to TLSVerified, except towards loopback.
	TLS TLSMode `json:"tls,omitempty"`
	// CACertificate is PEM text that replaces the system's roots.
	CACertificate string `json:"caCertificate,omitempty"`

	// AuthDatabase holds a MongoDB user; admin by default.
	AuthDatabase string `json:"authDatabase,omitempty"`
	// ReplicaSet makes MongoDB discover the set's members from Host.
	ReplicaSet string `json:"replicaSet,omitempty"`
	// SRV makes Host a mongodb+srv name.
	SRV bool `json:"srv,omitempty"`
}

// EffectivePort is Port, or the dialect's default.
func (c Config) EffectivePort() int {
	if c.Port != 0 {
		return c.Port
	}
	return c.Dialect.DefaultPort()
}

// Address is host:port.
func (c Config) Address() string { return net.JoinHostPort(c.Host, strconv.Itoa(c.EffectivePort())) }

// EffectiveTLS is TLS with its default applied; empty for a file.
func (c Config) EffectiveTLS() TLSMode {
	switch {
	case c.Dialect.Traits().File:
		return ""
	case c.TLS != "":
		return c.TLS
	case c.CACertificate == "" && c.OnLoopback():
		return TLSDisabled
	}
	return TLSVerified
}

// OnLoopback reports whether the host is this machine, by its name alone.
func (c Config) OnLoopback() bool {
	address, err := netip.ParseAddr(c.Host)
	return strings.EqualFold(c.Host, "localhost") || err == nil && address.IsLoopback()
}

// TLSConfig is what a driver hands to its library. It is nil where TLS is disabled.
func (c Config) TLSConfig() (*tls.Config, error) {
	mode := c.EffectiveTLS()
	if mode != TLSVerified && mode != TLSUnverified {
		return nil, nil
	}
	config := &tls.Config{ServerName: c.Host, MinVersion: tls.VersionTLS12, InsecureSkipVerify: mode == TLSUnverified}
	if c.CACertificate != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.CACertificate)) {
			return nil, errors.New("caCertificate holds no PEM certificate")
		}
	}
	return config, nil
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9_]([A-Za-z0-9_.-]{0,252})$`)

// Check reports the first setting that cannot work. Its errors are fit for users.
func (c Config) Check() error {
	traits := c.Dialect.Traits()
	switch {
	case !c.Dialect.Known(), traits.Driverless:
		return fmt.Errorf("unknown engine %q", c.Dialect)
	case c.Database == "":
		return errors.New("database is required")
	case strings.ContainsRune(c.Database+c.User+string(c.Password)+c.AuthDatabase+c.ReplicaSet, 0):
		return errors.New("settings cannot contain a NUL character")
	case traits.File:
		if c != (Config{Dialect: c.Dialect, Database: c.Database}) {
			return fmt.Errorf("a %s connection takes only database, the path of its file", traits.Title)
		}
		return nil
	}
	if err := c.CheckAddress(); err != nil {
		return err
	}
	return c.checkSettings(traits)
}

// CheckAddress is the part of Check that is about the host, the port and TLS.
func (c Config) CheckAddress() error {
	address, notAddress := netip.ParseAddr(c.Host)
	switch {
	case c.Host == "":
		return errors.New("host is required")
	// An IPv6 zone may hold any character, and some drivers paste the host into a descriptor.
	case notAddress != nil && !hostName.MatchString(c.Host), address.Zone() != "" && !hostName.MatchString(address.Zone()):
		return errors.New("host must be a host name or an IP address, with no scheme, port or path")
	case c.Port < 0 || c.Port > 65535:
		return errors.New("port must be between 1 and 65535")
	case c.TLS != "" && c.TLS != TLSVerified && c.TLS != TLSUnverified && c.TLS != TLSDisabled:
		return errors.New("tls must be VERIFIED, UNVERIFIED or DISABLED")
	case c.CACertificate != "" && c.EffectiveTLS() != TLSVerified:
		return errors.New("caCertificate is used only when tls is VERIFIED")
	}
	_, err := c.TLSConfig()
	return err
}

func (c Config) checkSettings(traits *Traits) error {
	for _, setting := range []struct {
		name  string
		given bool
	}{{"authDatabase", c.AuthDatabase != ""}, {"replicaSet", c.ReplicaSet != ""}, {"srv", c.SRV}} {
		if setting.given && !slices.Contains(traits.Settings, setting.name) {
			return notTaken(setting.name)
		}
	}
	switch {
	case c.User == "" && !traits.UserOptional:
		return errors.New("user is required")
	case c.SRV && c.Port != 0:
		return errors.New("an SRV name takes no port")
	case traits.Check != nil:
		return traits.Check(c)
	}
	return nil
}

func notTaken(setting string) error {
	takes := func(t *Traits) (string, bool) { return t.Title, slices.Contains(t.Settings, setting) }
	return fmt.Errorf("%s is for %s only", setting, ListDialects("and", takes))
}

// SetToken signs in with a token, where the dialect takes one. Its errors are fit for users.
func (c *Config) SetToken(token Secret) error {
	switch {
	case !slices.Contains(c.Dialect.Traits().Settings, "token"):
		return notTaken("token")
	case c.User != "" || c.Password != "":
		return errors.New("a token stands in place of the user and the password: leave those out")
	}
	c.Password = token
	return nil
}

// Key scopes a source in the cache. With random ids and a revision that grows at each edit, no
// source is ever served another's snapshot, or its own from before an edit.
type Key struct {
	Tenant   string
	ID       string
	Revision int64
}

// Source is one database as an Engine reads it. One without a Key.ID is never cached.
type Source struct {
	Key      Key
	Config   Config
	Coverage Coverage
	// Reach limits the addresses that may be dialed. The zero value allows any.
	Reach dial.Policy
}
