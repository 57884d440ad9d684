// Package dburl reads a database's address as psql, an ORM or an application's .env file has it. It is for
// commands that run as the person who typed the address: it reads their files and variables, and may
// name a Unix socket. An address from anyone else belongs to [sources.ParseURL], which does neither.
package dburl

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources"
)

// Target is a database, and how to reach it.
type Target struct {
	// Config has a loopback host where there is a Socket.
	Config sources.Config
	// Socket is the path of a Unix socket, or empty.
	Socket string
	// OtherTLS is the mode to try where the server refuses that of Config. It is only ever set towards loopback.
	OtherTLS sources.TLSMode
	// SearchPath is where the address says that bare names are.
	SearchPath []string
	// ConnectTimeout is 0 where the address sets none.
	ConnectTimeout time.Duration
}

// Options are what is given beside an address. Each wins over what that says.
type Options struct {
	Password string
	CAFile   string
}

// address is what a text says, in whichever form. An empty part was not given.
type address struct {
	dialect                            sources.Dialect
	scheme                             string
	host, port, socket, user, password string
	path, database, caFile, passFile   string
	service                            string
	searchPath                         []string
	timeout                            time.Duration
	tls                                tlsWishes
	// rest are the parameters that [sources.ParseURL] knows.
	rest url.Values
}

// Parse reads an address, and fills in what the engine's own client would. Its errors never repeat a password.
func Parse(text string, options Options) (Target, error) {
	a, err := read(text)
	if err != nil {
		return Target{}, err
	}
	if a.dialect.Traits().File {
		config := sources.Config{Dialect: a.dialect, Database: a.database}
		return Target{Config: config}, config.Check()
	}
	a.caFile = cmp.Or(options.CAFile, a.caFile)
	switch a.dialect {
	case sources.PostgreSQL:
		err = a.completeAsLibpq()
	case sources.MySQL:
		a.user, a.password = cmp.Or(a.user, loginName()), cmp.Or(a.password, os.Getenv("MYSQL_PWD"))
	}
	if err != nil {
		return Target{}, err
	}
	if options.Password != "" && (a.user != "" || slices.Contains(a.dialect.Traits().Settings, "token")) {
		a.password = options.Password
	}
	return a.target()
}

func (a *address) target() (t Target, err error) {
	if strings.HasPrefix(a.host, "/") {
		a.socket = a.host
	}
	if a.socket != "" {
		if a.host != "" && a.host != a.socket && !a.onLoopback() {
			return t, errors.New("the URL names both a socket and another machine: remove one")
		}
		a.host = "127.0.0.1"
	}
	if err := a.check(); err != nil {
		return t, err
	}
	mode, other := a.tlsModes()
	if mode != "" {
		a.rest.Set("tls", string(mode))
	}
	if t.Config, err = sources.ParseURL(a.canonical()); err != nil {
		return t, err
	}
	if a.caFile != "" && a.caFile != systemAuthorities && mode == sources.TLSVerified {
		pem, err := os.ReadFile(a.caFile)
		if err != nil {
			return t, fmt.Errorf("the certificate authority's file cannot be read: %w", err)
		}
		t.Config.CACertificate = string(pem)
	}
	t.Socket, t.OtherTLS, t.ConnectTimeout = a.socket, other, a.timeout
	if a.dialect.Traits().DefaultSchema != "" {
		t.SearchPath = a.searchPath
	}
	return t, t.Config.Check()
}

func (a *address) onLoopback() bool { return sources.Config{Host: a.host}.OnLoopback() }

// check words the usual mistakes as what to change.
func (a *address) check() error {
	traits := a.dialect.Traits()
	port, err := strconv.Atoi(cmp.Or(a.port, "1"))
	switch {
	case strings.Contains(a.host+a.port, ","):
		return errors.New("the URL names several hosts: keep one, and any replica will do")
	case strings.Contains(a.host, `\`):
		return errNamedInstance
	case err != nil || port < 1 || port > 65535:
		return errors.New("the port must be a number from 1 to 65535")
	case a.host == "":
		return fmt.Errorf("the URL names no host: write %s://USER@HOST/DATABASE", a.scheme)
	case a.user == "" && !traits.UserOptional:
		return fmt.Errorf("the URL names no user: write %s://USER@HOST/DATABASE", a.scheme)
	case a.database == "":
		title := strings.ToLower(traits.DatabaseTitle)
		return fmt.Errorf("the URL names no %s: write %s://USER@HOST/%s", title, a.scheme, strings.ToUpper(strings.Fields(title)[0]))
	}
	return sources.Config{Host: a.host}.CheckAddress()
}

var errNamedInstance = errors.New("reach a named SQL Server instance by its port: remove the instance's name, and write HOST:PORT")

// canonical is the address in the one form that [sources.ParseURL] reads.
func (a *address) canonical() string {
	host := strings.TrimSuffix(net.JoinHostPort(a.host, a.port), ":")
	canonical := url.URL{Scheme: a.scheme, User: url.UserPassword(a.user, a.password), Host: host, Path: "/" + a.database}
	// A path cannot hold an @. The database in the path is also where MongoDB looks for the user.
	if a.database != a.path || strings.Contains(a.database, "@") {
		canonical.Path = "/"
		a.rest.Set("database", a.database)
	}
	return canonical.String() + "?" + a.rest.Encode()
}

// loginName is empty where the system does not know it.
func loginName() string {
	current, err := user.Current()
	if err != nil {
		return ""
	}
	return current.Username[strings.LastIndexByte(current.Username, '\\')+1:] // Windows puts the domain first.
}
