package dburl

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

var (
	assignment = regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][\w.]*)\s*=\s*`)
	inQuotes   = regexp.MustCompile(`(?s)^(?:"(.*)"|'(.*)')(?:\s+#[^"']*)?$`)
	variable   = regexp.MustCompile(`\$\{[^}]+\}`)
	withScheme = regexp.MustCompile(`(?s)^(?i:jdbc:|r2dbc:)?([A-Za-z][\w+.-]*):(.*)$`)
	withKey    = regexp.MustCompile(`^([A-Za-z][\w ]*?)\s*=`)
	// goMySQL is the form of Go's MySQL driver: user:password@tcp(host:3306)/shop.
	goMySQL = regexp.MustCompile(`(?s)^(?:mysql://)?(?:([^:]*?)(?::(.*))?@)?(tcp|unix)\(([^()]*)\)/([^?]*)(?:\?(.*))?$`)
	// oracleThin follows jdbc:oracle:, as in thin:user/password@//host:1521/service.
	oracleThin = regexp.MustCompile(`(?s)^(?:thin|oci):(?:([^/@]+)(?:/(.*))?)?@(?://)?([^@]*)$`)
)

// otherSchemes are what frameworks call the engines.
var otherSchemes = map[string]string{
	"pg": "postgres", "pgsql": "postgres", "psql": "postgres", "postgis": "postgres", "pgx": "postgres", "pgx5": "postgres", "ecto": "postgres",
	"mysql2": "mysql", "trilogy": "mysql", "sqlsrv": "sqlserver", "sqlite3": "sqlite", "file": "sqlite",
}

// Is tells an address from the name of a connection or a file.
func Is(text string) bool {
	text = unwrap(text)
	if scheme := withScheme.FindStringSubmatch(text); scheme != nil && newAddress(scheme[1]) != nil {
		return true
	}
	return strings.Contains(text, "://") || startsWithKey(text) || goMySQL.MatchString(text)
}

func startsWithKey(text string) bool {
	key := withKey.FindStringSubmatch(text)
	return key != nil && isParameter(key[1])
}

// unwrap takes off what comes along when a line of a .env file, or a psql command, is pasted.
func unwrap(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "psql "))
	if name := assignment.FindStringSubmatch(text); name != nil {
		value := text[len(name[0]):]
		// A variable may have a parameter's name, as DATABASE has.
		isURL, _ := regexp.MatchString(`^["']?[\w+:]+://`, value)
		if isURL && !strings.Contains(strings.ToLower(name[1]), "pass") || !isParameter(name[1]) && strings.ContainsAny(value, ":=") && !startsWithPairs(value) {
			text = value
		}
	}
	if quoted := inQuotes.FindStringSubmatch(text); quoted != nil {
		return strings.TrimSpace(quoted[1] + quoted[2])
	}
	return text
}

// startsWithPairs reports whether a value is followed by other pairs, and so is no whole address.
func startsWithPairs(value string) bool {
	end := strings.IndexAny(value, ` ;:="'`)
	return end > 0 && (value[end] == ';' || value[end] == ' ' && !startsWithKey(value))
}

// newAddress is nil for a scheme that no engine has.
func newAddress(scheme string) *address {
	scheme = strings.ToLower(scheme)
	if _, known := sources.DialectOf(scheme); !known {
		scheme, _, _ = strings.Cut(scheme, "+") // SQLAlchemy names the driver after it.
		scheme = cmp.Or(otherSchemes[scheme], scheme)
	}
	dialect, known := sources.DialectOf(scheme)
	if !known {
		return nil
	}
	if schemes := dialect.Traits().Schemes; !slices.Contains(schemes, scheme) {
		scheme = schemes[0]
	}
	return &address{dialect: dialect, scheme: scheme, rest: url.Values{}}
}

func read(text string) (*address, error) {
	text = unwrap(text)
	if variable.MatchString(text) {
		return nil, errors.New("the URL has a ${…} that was not expanded: put its value there, or write $ as %24")
	}
	if parts := goMySQL.FindStringSubmatch(text); parts != nil {
		return readGoMySQL(parts)
	}
	if startsWithKey(text) {
		return readPairs(nil, text)
	}
	parts := withScheme.FindStringSubmatch(text)
	if parts == nil {
		return nil, errNoScheme()
	}
	a, rest := newAddress(parts[1]), parts[2]
	switch {
	case strings.HasPrefix(parts[1], "prisma"):
		return nil, errors.New("that is the address of Prisma's proxy: use the database's own, which is often in DIRECT_URL")
	case a == nil:
		return nil, errNoScheme()
	case a.dialect.Traits().File:
		a.database = fileIn(rest)
		return a, nil
	case strings.HasPrefix(rest, "//"):
		return a, a.readURL(rest[2:])
	case startsWithKey(rest): // PHP's form, as in pgsql:host=db;dbname=shop.
		return readPairs(a, rest)
	case a.dialect == sources.Oracle:
		return a, a.readOracleThin(rest)
	case a.dialect == sources.PostgreSQL && !strings.ContainsAny(strings.Split(rest, "?")[0], "@/:"): // jdbc:postgresql:shop
		return a, a.readURL("localhost/" + rest)
	}
	return nil, fmt.Errorf("the URL is malformed: write %s://USER@HOST/DATABASE", a.scheme)
}

func errNoScheme() error {
	start := func(t *sources.Traits) (string, bool) {
		if t.File {
			return t.Schemes[0] + ":", true
		}
		return t.Schemes[0] + "://", true
	}
	return fmt.Errorf("the URL must start with %s", sources.ListDialects("or", start))
}

// fileIn takes the reading that names a file: tools differ on parameters, and on whether three slashes start at the root.
func fileIn(rest string) string {
	written := strings.TrimPrefix(rest, "//")
	bare, _, _ := strings.Cut(written, "?")
	for _, path := range []string{written, bare, strings.TrimPrefix(bare, "/")} {
		if exists(path) {
			return path
		}
	}
	return written
}

func readGoMySQL(parts []string) (*address, error) {
	a := newAddress("mysql")
	if a == nil {
		return nil, errNoScheme()
	}
	a.user, a.password, a.database = parts[1], parts[2], unescape(parts[5])
	if parts[3] == "unix" {
		a.socket = parts[4]
	} else {
		a.host, a.port = cutPort(cmp.Or(parts[4], "localhost"))
	}
	return a, a.readQuery(parts[6])
}

func (a *address) readOracleThin(rest string) error {
	parts := oracleThin.FindStringSubmatch(rest)
	if parts == nil || !strings.Contains(parts[3], "/") || strings.Contains(parts[3], "(") {
		return errors.New("an Oracle SID, alias or descriptor is not supported: write oracle://USER@HOST:PORT/SERVICE")
	}
	a.user, a.password = parts[1], strings.Trim(parts[2], `"`)
	return a.readURL(parts[3])
}
