package dburl

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/jackc/pgpassfile"
	"github.com/jackc/pgservicefile"

	"github.com/schemagate/schemagate/sources"
)

var libpqVariables = []pair{
	{"host", "PGHOST"}, {"port", "PGPORT"}, {"user", "PGUSER"}, {"password", "PGPASSWORD"}, {"dbname", "PGDATABASE"}, {"passfile", "PGPASSFILE"},
	{"sslmode", "PGSSLMODE"}, {"sslrootcert", "PGSSLROOTCERT"}, {"options", "PGOPTIONS"}, {"connect_timeout", "PGCONNECT_TIMEOUT"},
}

// socketFolders are where builds of libpq look when no host is named.
var socketFolders = []string{"/var/run/postgresql", "/run/postgresql", "/tmp"}

// completeAsLibpq fills in what is missing from a service, then from PG variables, then from defaults and .pgpass.
func (a *address) completeAsLibpq() error {
	ownTLS, ownCAFile := a.tls.mode, a.caFile
	if err := a.addService(cmp.Or(a.service, os.Getenv("PGSERVICE"))); err != nil {
		return err
	}
	for _, variable := range libpqVariables {
		if value := os.Getenv(variable.value); value != "" {
			if err := a.addDefault(variable.name, value); err != nil {
				return fmt.Errorf("%s: %w", variable.value, err)
			}
		}
	}
	a.user = cmp.Or(a.user, loginName())
	a.database = cmp.Or(a.database, a.user)
	if i := slices.Index(a.searchPath, "$user"); i >= 0 {
		a.searchPath[i] = a.user
	}
	port := cmp.Or(a.port, fmt.Sprint(a.dialect.DefaultPort()))
	hostInPassFile := a.findSocket(".s.PGSQL." + port)
	if a.password == "" {
		a.password = passwordInFile(cmp.Or(a.passFile, inHome(".pgpass", "pgpass.conf")), hostInPassFile, port, a.database, a.user)
	}
	switch rootFile := inHome(".postgresql/root.crt", "root.crt"); {
	case ownCAFile == "" && a.onLoopback() && (a.tls.mode == "" || a.tls.mode == tlsOptional):
		a.caFile = "" // That of another server would make TLS a must here.
	case a.caFile == "" && a.tls.mode == sources.TLSVerified && exists(rootFile):
		a.caFile = rootFile
	}
	// A variable that was set for a server on this machine must not expose the password of another.
	if ownTLS == "" && a.tls.mode == sources.TLSDisabled && a.socket == "" && !a.onLoopback() {
		a.tls.mode = ""
	}
	return nil
}

// addDefault sets a parameter unless the address has it.
func (a *address) addDefault(name, value string) error {
	other := &address{dialect: a.dialect, rest: url.Values{}}
	if err := other.set(name, value); err != nil {
		return err
	}
	if a.socket == "" {
		a.host = cmp.Or(a.host, other.host)
	}
	a.port, a.database = cmp.Or(a.port, other.port), cmp.Or(a.database, other.database)
	a.user, a.password, a.passFile = cmp.Or(a.user, other.user), cmp.Or(a.password, other.password), cmp.Or(a.passFile, other.passFile)
	a.tls.mode, a.tls.check = cmp.Or(a.tls.mode, other.tls.mode), cmp.Or(a.tls.check, other.tls.check)
	a.caFile, a.timeout = cmp.Or(a.caFile, other.caFile), cmp.Or(a.timeout, other.timeout)
	if a.searchPath == nil {
		a.searchPath = other.searchPath
	}
	return nil
}

func (a *address) addService(name string) error {
	if name == "" {
		return nil
	}
	path := cmp.Or(os.Getenv("PGSERVICEFILE"), inHome(".pg_service.conf", ".pg_service.conf"))
	file, err := pgservicefile.ReadServicefile(path)
	if err != nil {
		return errors.New("the service file " + path + " is missing or malformed: name it in PGSERVICEFILE")
	}
	service, err := file.GetService(name)
	if err != nil {
		return fmt.Errorf("%s has no service %q", path, name)
	}
	for _, setting := range slices.Sorted(maps.Keys(service.Settings)) {
		if err := a.addDefault(setting, service.Settings[setting]); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// findSocket takes a host that is a folder, or no host, for a socket. It returns what .pgpass calls the host.
func (a *address) findSocket(file string) string {
	folder := cmp.Or(a.socket, a.host)
	if folder == "" {
		a.host = "localhost"
		for _, usual := range slices.Backward(socketFolders) {
			if exists(filepath.Join(usual, file)) {
				folder = usual
			}
		}
	}
	if !strings.HasPrefix(folder, "/") || strings.Contains(folder, ",") {
		return a.host
	}
	if a.socket == "" {
		a.host = ""
	}
	if a.socket = folder; !strings.HasPrefix(filepath.Base(folder), ".s.PGSQL.") {
		a.socket = filepath.Join(folder, file)
	}
	if slices.Contains(socketFolders, filepath.Clean(folder)) {
		return "localhost"
	}
	return folder
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func inHome(name, onWindows string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("APPDATA"), "postgresql", onWindows)
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, name)
}

// passwordInFile passes over a file that others can read, as libpq does.
func passwordInFile(path, host, port, database, user string) string {
	info, err := os.Stat(path)
	if err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return ""
	}
	file, err := pgpassfile.ReadPassfile(path)
	if err != nil {
		return ""
	}
	return file.FindPassword(host, port, database, user)
}
