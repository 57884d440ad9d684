package sources

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The limits on a mapping.
const (
	MaxMappedSources = 10
	MaxMappedTables  = 20
	MaxMappedFields  = 50
	// MaxNameBytes is well beyond what any engine allows.
	MaxNameBytes = 1024
)

// AllFields, in a mapping's list of fields, stands for whatever fields the table has.
const AllFields = "*"

// Mapping is what an extraction job reads: source name → table name → field names.
// A table with no fields is only checked to exist.
type Mapping map[string]map[string][]string

// ParseMapping takes a mapping from decoded JSON or YAML. Where its shape is wrong, the issues say where.
func ParseMapping(decoded any) (Mapping, []Issue) {
	bySource, ok := decoded.(map[string]any)
	if !ok {
		return nil, []Issue{invalid("", "a mapping must be an object: {source: {table: [field]}}")}
	}
	mapping := Mapping{}
	var issues []Issue
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		byTable, ok := bySource[source].(map[string]any)
		if !ok {
			issues = append(issues, invalid(source, fmt.Sprintf("source %.80q must be an object: {table: [field]}", source)))
		}
		mapping[source] = map[string][]string{}
		for _, table := range slices.Sorted(maps.Keys(byTable)) {
			if mapping[source][table], ok = stringList(byTable[table]); !ok {
				issues = append(issues, invalid(source, fmt.Sprintf("table %.80q of source %.80q must be a list of field names, each a string", table, source)))
			}
		}
	}
	return mapping, issues
}

func stringList(decoded any) ([]string, bool) {
	items, ok := decoded.([]any)
	list := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		list[i], ok = items[i].(string)
	}
	return list, ok
}

// Check reports every problem of shape and size. It needs no database.
func (m Mapping) Check() []Issue {
	var issues []Issue
	if len(m) == 0 {
		return []Issue{invalid("", "the mapping names no source")}
	}
	if len(m) > MaxMappedSources {
		issues = append(issues, tooMany("", "the mapping", "sources", MaxMappedSources, len(m)))
	}
	for _, source := range slices.Sorted(maps.Keys(m)) {
		tables, subject := m[source], fmt.Sprintf("source %.80q", source)
		issues = append(issues, checkNames("", "the mapping", "source", source)...)
		if len(tables) == 0 {
			issues = append(issues, invalid(source, subject+" names no table"))
		}
		if len(tables) > MaxMappedTables {
			issues = append(issues, tooMany(source, subject, "tables", MaxMappedTables, len(tables)))
		}
		for _, table := range slices.Sorted(maps.Keys(tables)) {
			issues = append(issues, checkNames(source, subject, "table", table)...)
			issues = append(issues, checkFields(source, table, tables[table])...)
		}
	}
	return issues
}

func checkFields(source, table string, fields []string) []Issue {
	if len(fields) <= MaxMappedFields && !slices.ContainsFunc(fields, unusableName) {
		return nil
	}
	subject := fmt.Sprintf("table %.80q of source %.80q", table, source)
	issues := checkNames(source, subject, "field", fields...)
	if len(fields) > MaxMappedFields {
		issues = append(issues, tooMany(source, subject, "fields", MaxMappedFields, len(fields)))
	}
	for i := range issues {
		issues[i].Table = table
	}
	return issues
}

func unusableName(name string) bool { return strings.TrimSpace(name) == "" || len(name) > MaxNameBytes }

func checkNames(source, subject, noun string, names ...string) []Issue {
	if !slices.ContainsFunc(names, unusableName) {
		return nil
	}
	return []Issue{invalid(source, fmt.Sprintf("%s has a %s name that is blank or longer than %d bytes", subject, noun, MaxNameBytes))}
}

func invalid(source, message string) Issue {
	return Issue{Code: InvalidMapping, Source: source, Message: message, Certain: true}
}

func tooMany(source, subject, noun string, limit, actual int) Issue {
	return Issue{
		Code: LimitExceeded, Source: source, Limit: limit, Actual: actual, Certain: true,
		Message: fmt.Sprintf("%s names %d %s; the limit is %d", subject, actual, noun, limit),
	}
}
