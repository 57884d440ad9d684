package sources

import (
	"regexp"
	"slices"
	"strings"
)

// Coverage picks tables by glob patterns, in which * is any run of characters and ? is one.
// A pattern is tried on a table's label and on its qualified name, under the engine's case rule.
// With no Include, every table is included. Exclude wins.
type Coverage struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// Equal reports whether both have the same patterns.
func (c Coverage) Equal(other Coverage) bool {
	return slices.Equal(c.Include, other.Include) && slices.Equal(c.Exclude, other.Exclude)
}

// Matcher compiles the patterns into a test of whether a table is covered.
func (c Coverage) Matcher(rules *NameRules) func(TableID) bool {
	included, excluded := anyPattern(c.Include, rules), anyPattern(c.Exclude, rules)
	return func(id TableID) bool { return (len(c.Include) == 0 || included(id)) && !excluded(id) }
}

func anyPattern(patterns []string, rules *NameRules) func(TableID) bool {
	if len(patterns) == 0 {
		return func(TableID) bool { return false }
	}
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`)
	var alternatives []string
	for _, pattern := range patterns {
		pattern = strings.ToValidUTF8(strings.TrimSpace(pattern), "?")
		for _, spelling := range rules.Tables.spellings(Identifier{Text: pattern}) {
			alternatives = append(alternatives, wildcards.Replace(regexp.QuoteMeta(spelling)))
		}
	}
	flags := "(?s)"
	if rules.Tables == IgnoreCase {
		flags = "(?si)"
	}
	compiled := regexp.MustCompile(flags + "^(?:" + strings.Join(alternatives, "|") + ")$")
	return func(id TableID) bool {
		return compiled.MatchString(rules.Label(id)) || id.Namespace != "" && compiled.MatchString(id.Namespace+"."+id.Name)
	}
}

// apply drops the tables that are not covered. A partition follows its parent unless it is excluded.
func (c Coverage) apply(structure *Structure) {
	if len(c.Include)+len(c.Exclude) == 0 {
		return
	}
	covered, excluded := c.Matcher(&structure.Rules), anyPattern(c.Exclude, &structure.Rules)
	structure.Tables = slices.DeleteFunc(structure.Tables, func(t Table) bool { return !covered(t.TableID) })
	for i := range structure.Tables {
		structure.Tables[i].Partitions = slices.DeleteFunc(structure.Tables[i].Partitions, excluded)
	}
}
