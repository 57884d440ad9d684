package flat

import (
	"database/sql"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/schemagate/schemagate/sources"
)

const (
	// SQL Server takes 2,100 parameters in a request, two of which carry the statement.
	maxParameters = 2098
	// Oracle takes 1,000 items in a list.
	maxListItems = 1000
	// Neither has longer names, and Oracle fails on a very long parameter.
	maxNameLength = 128
)

var filterMark = regexp.MustCompile(`/\* selected: ([\w.]+), ([\w.]+) \*/`)

// Filter narrows queries to some names, in engines that cannot bind an array. The zero value
// narrows nothing.
type Filter struct {
	narrow            bool
	namespaces, names []string
}

// Among keeps each name of ids in each namespace of ids. Past the engines' limits it keeps everything.
func Among(ids []sources.TableID) Filter {
	var namespaces, names []string
	for _, id := range ids {
		if max(utf8.RuneCountInString(id.Namespace), utf8.RuneCountInString(id.Name)) <= maxNameLength {
			namespaces, names = append(namespaces, id.Namespace), append(names, id.Name)
		}
	}
	slices.Sort(namespaces)
	slices.Sort(names)
	namespaces, names = slices.Compact(namespaces), slices.Compact(names)
	return Filter{len(namespaces)+len(names) <= maxParameters, namespaces, names}
}

// Apply turns the query's one comment of the form /* selected: NAMESPACE, NAME */ into a condition
// on those two columns. Each parameter starts with sigil, and occurs once.
func (f Filter) Apply(query, sigil string) (string, []any) {
	mark := filterMark.FindStringSubmatch(query)
	if !f.narrow || mark == nil {
		return query, nil
	}
	var args []any
	in := func(column string, values []string) string {
		var lists []string
		for chunk := range slices.Chunk(values, maxListItems) {
			items := make([]string, len(chunk))
			for i, value := range chunk {
				name := "p" + strconv.Itoa(len(args)+1)
				items[i], args = sigil+name, append(args, sql.Named(name, value))
			}
			lists = append(lists, column+" IN ("+strings.Join(items, ", ")+")")
		}
		if lists == nil {
			return "AND 1 = 0 "
		}
		return "AND (" + strings.Join(lists, " OR ") + ") "
	}
	condition := in(mark[1], f.namespaces) + in(mark[2], f.names)
	return strings.Replace(query, mark[0], condition, 1), args
}

// Narrows reports whether the filter leaves anything out.
func (f Filter) Narrows() bool { return f.narrow }
