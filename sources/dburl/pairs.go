package dburl

import (
	"errors"
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

type pair struct{ name, value string }

var (
	spacedPair    = regexp.MustCompile(`(?s)^\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)`)
	semicolonPair = regexp.MustCompile(`^[\s;]*(\w[\w ]*?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|"((?:[^"]|"")*)"|'((?:[^']|'')*)'|([^;]*?))\s*(?:;[\s;]*|$)`)
	// firstEndsInSemicolon tells ADO.NET's form from libpq's, in which only a later value, the password, may hold one.
	firstEndsInSemicolon = regexp.MustCompile(`^[\w ]+=[^=]*;\s*([\w ]+)=`)
	backslashed          = regexp.MustCompile(`(?s)\\(.)`)
)

// readPairs reads "host=db dbname=shop" or "Server=db;Database=shop". The address is nil where no scheme came first.
func readPairs(a *address, text string) (*address, error) {
	second := firstEndsInSemicolon.FindStringSubmatch(text)
	semicolons := second != nil && isParameter(second[1])
	split, scheme := splitAtSpaces, "postgres"
	if semicolons {
		split = splitAtSemicolons
	}
	pairs, err := split(text)
	if semicolons {
		scheme = schemeOf(pairs)
	}
	if a == nil {
		if a = newAddress(scheme); a == nil {
			return nil, errNoScheme()
		}
	}
	if err := a.setPairs(pairs, err); err != nil {
		return nil, err
	}
	if a.dialect == sources.SQLServer { // As in tcp:db,1433.
		host, port, hasPort := strings.Cut(strings.TrimPrefix(a.host, "tcp:"), ",")
		if a.host = host; host == "." || strings.EqualFold(host, "(local)") {
			a.host = "localhost"
		}
		if hasPort {
			a.port = strings.TrimSpace(port)
		}
	} else if strings.Count(a.host, ":") == 1 && a.port == "" {
		a.host, a.port = cutPort(a.host)
	}
	return a, nil
}

// schemeOf tells the engine of an ADO.NET string by its port, or else by the words that only one provider uses.
func schemeOf(pairs []pair) string {
	has := map[string]string{}
	for _, p := range pairs {
		has[plainName(p.name)] = p.value
	}
	switch port := has["port"]; {
	case port == "3306":
		return "mysql"
	case port == "5432", has["host"] != "", has["username"] != "":
		return "postgres"
	case port != "", has["uid"] != "" && has["driver"] == "":
		return "mysql"
	}
	return "sqlserver"
}

func splitAtSpaces(text string) (pairs []pair, err error) {
	for strings.TrimSpace(text) != "" {
		found := spacedPair.FindStringSubmatch(text)
		if found == nil {
			return nil, errors.New("the settings are malformed: write name=value, and put a value that has a space in 'single quotes'")
		}
		pairs, text = append(pairs, pair{found[1], backslashed.ReplaceAllString(found[2]+found[3], "$1")}), text[len(found[0]):]
	}
	return pairs, nil
}

func splitAtSemicolons(text string) (pairs []pair, err error) {
	for text != "" {
		found := semicolonPair.FindStringSubmatch(text)
		if found == nil {
			return nil, errors.New("the settings are malformed: write name=value, joined by ;, and put a value that has a ; in {braces}")
		}
		value := strings.ReplaceAll(found[2], "}}", "}") + strings.ReplaceAll(found[3], `""`, `"`) + strings.ReplaceAll(found[4], "''", "'") + found[5]
		pairs, text = append(pairs, pair{found[1], value}), text[len(found[0]):]
	}
	return pairs, nil
}
