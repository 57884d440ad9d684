package sqlflow

import (
	"slices"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// Respeller is for tables whose columns someone other than the engine has listed, in a letter case
// of their own. The function spells each column as the script would find it: folded, unless the
// script has it only in quotes, or the table has the folded name as well.
func (s *Script) Respeller() func(*sources.Table) *sources.Table {
	rule := lex.Folding(s.stored.Dialect.Traits())
	var named map[string]bool
	return func(table *sources.Table) *sources.Table {
		if !slices.ContainsFunc(table.Fields, func(f sources.Field) bool { return rule.Fold(f.Name) != f.Name }) {
			return table
		}
		if named == nil {
			named = map[string]bool{}
			s.stored.EachName(func(name string) { named[name] = true })
		}
		taken := make(map[string]bool, len(table.Fields))
		for _, field := range table.Fields {
			taken[field.Name] = true
		}
		respelled := *table
		respelled.Fields = slices.Clone(table.Fields)
		for i, field := range table.Fields {
			if folded := rule.Fold(field.Name); !taken[folded] && (named[folded] || !named[field.Name]) {
				respelled.Fields[i].Name, taken[folded] = folded, true
			}
		}
		return &respelled
	}
}
