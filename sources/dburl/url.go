package dburl

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

var (
	queryStart = regexp.MustCompile(`\?[\w.-]+=`)
	// pairsStart finds SQL Server's parameters, as in host:1433;database=shop.
	pairsStart      = regexp.MustCompile(`^(?:\[[^\]]*\]|[^@/?;:]*)(?::\d+)?;[\w ]+=`)
	trailingComment = regexp.MustCompile(`\s+#[^@]*$`)
	// wholeServer is [user@]host[:port], with nothing left over that could be the start of a password.
	wholeServer = regexp.MustCompile(`^(?:.*@)?(?:\[[^\]]*\]|[^:]*)(?::\d*)?$`)

	errAmbiguous = errors.New("the URL can be read in two ways: in its password, write @ as %40, / as %2F, ? as %3F and ; as %3B, or give the password apart, in SCHEMAGATE_PASSWORD")
)

// readURL takes what follows "scheme://". A password may hold any character unescaped, as long as only one reading
// makes sense: a guess could send a part of it to a name server, or all of it to the wrong host.
func (a *address) readURL(text string) error {
	if a.dialect == sources.SQLServer && pairsStart.MatchString(text) {
		server, pairs, _ := strings.Cut(text, ";")
		a.host, a.port = cutPort(server)
		err := a.setPairs(splitAtSemicolons(pairs))
		if first, _, _ := strings.Cut(pairs, "="); strings.Contains(pairs, "@") && !isParameter(first) {
			return errAmbiguous
		}
		return err
	}
	text = strings.TrimSuffix(trailingComment.ReplaceAllString(text, ""), "?")
	var query string
	if start := queryStart.FindStringIndex(text); start != nil {
		text, query = text[:start[0]], text[start[0]+1:]
	}
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		if server, _, slashed := strings.Cut(text[:at], "/"); slashed && wholeServer.MatchString(server) {
			return errAmbiguous
		}
		user, password, _ := strings.Cut(text[:at], ":")
		a.user, a.password, text = unescape(user), unescape(password), text[at+1:]
	}
	if strings.Contains(text, "?") {
		return errMalformedParameters
	}
	server, path, _ := strings.Cut(text, "/")
	if a.dialect == sources.MongoDB {
		server, _, _ = strings.Cut(server, ",") // One member names the others.
	}
	a.host, a.port = cutPort(server)
	a.host, a.path, a.database = unescape(a.host), unescape(path), unescape(path)
	if strings.Contains(server, ",") {
		a.host = server
	}
	err := a.readQuery(query)
	if strings.Contains(query, "@") && (errors.As(err, new(unknownParameter)) || !wholeServer.MatchString(server) && !strings.Contains(server, ",")) {
		return errAmbiguous // What looked like parameters may be the end of a password.
	}
	if err == nil && a.dialect == sources.SQLServer && a.path != "" && a.database != a.path {
		return errNamedInstance
	}
	return err
}

var errMalformedParameters = errors.New("the URL's parameters are malformed: write name=value, joined by &, and in a value write & as %26")

func (a *address) readQuery(query string) error {
	var pairs []pair
	for part := range strings.SplitSeq(query, "&") {
		name, value, found := strings.Cut(part, "=")
		if part == "" {
			continue
		}
		// What follows a semicolon would go unheeded, or into a name.
		if !found || strings.Contains(value, ";") && strings.Contains(value, "=") && !isSecret(name) {
			return errMalformedParameters
		}
		// To libpq a plus is a plus, but whatever wrote one between options meant a space.
		if name == "options" || a.dialect != sources.PostgreSQL && !isSecret(name) {
			value = strings.ReplaceAll(value, "+", " ")
		}
		pairs = append(pairs, pair{unescape(name), unescape(value)})
	}
	return a.setPairs(pairs, nil)
}

// unescape takes a text as it is if any of its percent signs starts no escape.
func unescape(text string) string {
	plain, _ := url.PathUnescape(text)
	return cmp.Or(plain, text)
}

func cutPort(server string) (host, port string) {
	host = server
	if colon := strings.LastIndexByte(server, ':'); colon > strings.LastIndexByte(server, ']') {
		host, port = server[:colon], server[colon+1:]
	}
	return strings.Trim(host, "[]"), port
}
