package schemadoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// IsPattern reports whether a name has a wildcard.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?") }

// Matches lists the tables that a pattern picks, as a connection's include would.
func Matches(rules *sources.NameRules, tables []sources.TableID, pattern string) []sources.TableID {
	matches := sources.Coverage{Include: []string{pattern}}.Matcher(rules)
	return slices.DeleteFunc(slices.Clone(tables), func(id sources.TableID) bool { return !matches(id) })
}

// Spellings lists a name as it is in each schema of a search path, and then as it was typed.
func Spellings(name string, path []string) (spellings []string) {
	if len(sources.SplitName(name)) == 1 {
		for _, namespace := range path {
			spellings = append(spellings, sources.Quote(namespace)+"."+strings.TrimSpace(name))
		}
	}
	return append(spellings, name)
}

// NoTable is the error of a name or a pattern that picks nothing.
type NoTable string

func (name NoTable) Error() string {
	if IsPattern(string(name)) {
		return fmt.Sprintf("no table matches %q", string(name))
	}
	return fmt.Sprintf("there is no table %q", string(name))
}

// Suggestions are the nearest among some tables.
func (name NoTable) Suggestions(rules *sources.NameRules, tables []sources.TableID) []string {
	if IsPattern(string(name)) {
		if elsewhere := "*." + string(name); len(Matches(rules, tables, elsewhere)) > 0 {
			return []string{elsewhere}
		}
		return nil
	}
	labels := make([]string, len(tables))
	for i, id := range tables {
		labels[i] = rules.Label(id)
	}
	return sources.Suggest(string(name), slices.Values(labels))
}

// Pick finds tables in the order of their names and patterns. A table whose very name has a wildcard wins over the pattern.
func Pick(snapshot *sources.Snapshot, names, path []string) (tables []*sources.Table, err error) {
	all := make([]sources.TableID, len(snapshot.Tables()))
	for i, table := range snapshot.Tables() {
		all[i] = table.TableID
	}
	picked := map[*sources.Table]bool{}
	for _, name := range names {
		if table := named(snapshot, name, path); table != nil {
			// A program that gives only names has an answer at each one's place.
			if !picked[table] || !slices.ContainsFunc(names, IsPattern) {
				tables, picked[table] = append(tables, table), true
			}
			continue
		}
		matches := Matches(snapshot.Rules(), all, name)
		if !IsPattern(name) || len(matches) == 0 {
			return nil, NoTable(name)
		}
		for _, id := range matches {
			if table := snapshot.TableAt(id); !picked[table] {
				tables, picked[table] = append(tables, table), true
			}
		}
	}
	return tables, nil
}

func named(snapshot *sources.Snapshot, name string, path []string) *sources.Table {
	for _, spelling := range Spellings(name, path) {
		if table := snapshot.Table(spelling); table != nil {
			return table
		}
	}
	return nil
}

// WithRelated adds, by name, the tables that are one foreign key away, in either direction.
func WithRelated(snapshot *sources.Snapshot, tables []*sources.Table) []*sources.Table {
	related := map[*sources.Table]bool{}
	for _, table := range tables {
		for _, key := range rootOf(table).ForeignKeys {
			if target := snapshot.TableAt(key.Target); target != nil {
				related[rootOf(target)] = true
			}
		}
		for _, id := range append([]sources.TableID{table.TableID, rootOf(table).TableID}, table.Partitions...) {
			for _, referrer := range snapshot.ReferencedBy(id) {
				related[referrer] = true
			}
		}
	}
	for _, table := range tables {
		delete(related, table)
	}
	for _, table := range snapshot.Tables() {
		if related[table] {
			tables = append(tables, table)
		}
	}
	return tables
}
