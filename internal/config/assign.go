package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
)

// selector is a key that says which assets a rule of assign is about.
type selector struct {
	key          string
	kind         asset.Kind
	check        func(pattern string) error
	inConnection bool
}

var selectors = []selector{
	{"tables", asset.Table, label.CheckName, true},
	{"fields", asset.Field, label.CheckName, true},
	{"routines", asset.Routine, label.CheckName, true},
	{"accounts", asset.Statement, label.CheckTitle, true},
	{"jobs", asset.Job, label.CheckTitle, false},
	{"dashboards", asset.Dashboard, label.CheckTitle, false},
	{"charts", asset.Chart, label.CheckTitle, false},
	{"exposures", asset.Exposure, label.CheckTitle, false},
}

func selectorKeys(among []selector) (keys []string) {
	for _, s := range among {
		keys = append(keys, s.key)
	}
	return keys
}

func (o *object) assignments() (rules []label.Rule) {
	patterns := 0
	for _, item := range o.items("assign") {
		if item := o.object(item, "a rule of assign", append(selectorKeys(selectors), "except", "connections", "owner", "tags")...); item != nil {
			rule := item.rule()
			patterns += len(rule.Names) + len(rule.Except) + len(rule.Connections) + len(rule.Tables)
			rules = append(rules, rule)
		}
	}
	if patterns > label.MaxPatterns {
		o.fail(o.lineOf("assign"), "assign has %d patterns, and takes at most %d; join some with *", patterns, label.MaxPatterns)
	}
	return rules
}

func (o *object) rule() label.Rule {
	rule := label.Rule{Owner: o.label("owner"), Tags: o.phrases("tags", checkTag), Connections: o.patterns("connections", label.CheckName)}
	given := slices.DeleteFunc(slices.Clone(selectors), func(s selector) bool { return o.keys[s.key].node == nil })
	if slices.Equal(selectorKeys(given), []string{"tables", "fields"}) {
		rule.Tables, given = o.patterns("tables", label.CheckName), given[1:]
	}
	switch {
	case len(given) == 1:
		rule.Kind, rule.Names, rule.Except = given[0].kind, o.patterns(given[0].key, given[0].check), o.patterns("except", given[0].check)
		if rule.Connections != nil && !given[0].inConnection {
			o.fail(o.lineOf("connections"), "%s belong to no connection; remove connections", given[0].key)
		}
	case len(given) > 1:
		o.fail(o.lineOf(given[1].key), "a rule of assign cannot have both %s and %s; to begin another rule, start it with -", given[0].key, given[1].key)
	case o.sound():
		o.fail(o.line, `a rule of assign needs one of %s, as in tables: "billing.*"`, strings.Join(selectorKeys(selectors), ", "))
	}
	if o.sound() && rule.Owner == "" && len(rule.Tags) == 0 {
		o.fail(o.line, "a rule of assign needs owner or tags")
	}
	return rule
}

// patterns refuses a key that lists none, which could be meant as all or as nothing.
func (o *object) patterns(key string, check func(string) error) []string {
	if value := o.keys[key].node; value != nil && (value.shape == nothing || value.shape == list && len(value.items) == 0) {
		o.fail(o.lineOf(key), `%s lists no pattern; "*" matches all`, key)
	}
	return o.phrases(key, check)
}

// phrases is texts for items that may hold spaces, so that one alone needs no brackets.
func (o *object) phrases(key string, check func(string) error) []string {
	value := o.get(key)
	if value == nil || value.shape != scalar || strings.Contains(value.text, ",") {
		return o.texts(key, check)
	}
	before := len(o.mistakes)
	text := o.text(key)
	if len(o.mistakes) == before {
		o.check(value.line, check(text))
	}
	return []string{text}
}

func checkTag(tag string) error {
	if tag == "" || strings.Contains(tag, ",") {
		return errors.New("a tag cannot be blank or hold a comma; list each apart, as in [a, b]")
	}
	return catalog.CheckLine("a tag", tag)
}

// writeRule is one line of the plan.
func writeRule(w io.Writer, rule label.Rule) {
	clause := func(word string, items []string) string {
		if len(items) == 0 {
			return ""
		}
		return " " + word + " " + strings.Join(items, ", ")
	}
	key := selectors[slices.IndexFunc(selectors, func(s selector) bool { return s.kind == rule.Kind })].key
	fmt.Fprintf(w, "  Assigns to%s%s%s%s: owner %s; tags %s\n", clause(key, rule.Names), clause("except", rule.Except), clause("of", rule.Tables),
		clause("in", rule.Connections), cmp.Or(rule.Owner, "-"), cmp.Or(strings.Join(rule.Tags, ", "), "-"))
}
