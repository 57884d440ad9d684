package resolve

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/sources/syntax"
)

// scope is what names can mean at one level of a query. Its relation is all of FROM.
type scope struct {
	relation
	parent  *scope
	ctes    map[string]*cte
	ranges  []rangeEntry
	windows []column
	// output is the select list, once it is resolved.
	output []column
}

// rangeEntry is a relation under the name that qualifies its columns.
type rangeEntry struct {
	*relation
	name model.Name
	// table is nil unless the entry is a table itself.
	table   *table
	aliased bool
}

func (r *resolver) isPseudo(name string) bool {
	return slices.ContainsFunc(r.Dialect.PseudoColumns, func(pseudo string) bool { return strings.EqualFold(pseudo, name) })
}

func (r *resolver) findRange(s *scope, qualifier model.Name) *rangeEntry {
	for ; s != nil && r.Spend(1+len(s.ranges)); s = s.parent {
		for i := range s.ranges {
			if r.endsAlike(s.ranges[i].name, qualifier) {
				return &s.ranges[i]
			}
		}
	}
	return nil
}

func (r *resolver) endsAlike(a, b model.Name) bool {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if x, y := a[len(a)-i], b[len(b)-i]; x != "" && y != "" && !r.Same(x, y) {
			return false
		}
	}
	return true
}

// missing gives a name that fits no column to the tables that ought to have had it.
func (r *resolver) missing(rel *relation, name string) []origin {
	r.noColumn(rel, name)
	var origins []origin
	for _, t := range rel.Whole {
		origins = r.Union(origins, []origin{r.OriginOf(t, name)})
	}
	switch len(origins) {
	case 0:
		r.GeneralProblem("no table has the column " + name)
	case 1:
		r.Problem(rel.Whole[0].Ref.String() + " has no column " + name)
	default:
		r.Problem("no table has the column " + name)
		return r.Flagged(origins, trace.Guessed, 0)
	}
	return origins
}

func (r *resolver) within(rel *relation, name string) column {
	if found, matches := r.Listed(rel.Columns, name); matches > 0 || r.isPseudo(name) {
		r.checkUnique(name, matches)
		return found
	}
	if origins, found := r.Unlisted(rel.Columns, name); found {
		return column{Origins: origins}
	}
	if len(rel.Elements) > 0 {
		return column{Origins: rel.Elements}
	}
	if r.takesRow(name) {
		return column{Origins: r.WholeRow(rel)}
	}
	return column{Origins: r.missing(rel, name)}
}

// reference resolves a column's or a variable's name. selected is set in a select list.
func (r *resolver) reference(s *scope, term model.Term, selected bool) column {
	name := term.Column
	if model.HasHole(name.Last()) {
		return column{}
	}
	if model.IsMask(name[0]) {
		if name = (model.Name{r.unmask(s, name[0])}); name[0] == "" {
			return column{}
		}
	}
	if v, fields := r.variable(name); v != nil && r.meansVariable(s, term, v, fields) {
		if term.Field != "" {
			fields = append(slices.Clip(fields), term.Field)
		}
		return r.read(v, fields)
	}
	if len(term.Row) > 0 && !r.Has(s.Columns, name[0]) {
		name = term.Row
	}
	if len(name) > 1 && r.Dialect.Structs {
		return r.pick(r.path(s, name, term.Lookup, selected), term.Field)
	}
	if len(name) > 1 {
		return r.pick(r.dotted(s, name, selected), term.Field)
	}
	if term.Field != "" && r.findRange(s, name) != nil && !r.Has(s.Columns, name[0]) {
		return r.dotted(s, model.Name{name[0], term.Field}, selected)
	}
	return r.pick(r.bare(s, name[0], term.Lookup, selected), term.Field)
}

func (r *resolver) dotted(s *scope, name model.Name, selected bool) column {
	// What follows the column, if anything, is a field or method of its value.
	for i := len(name) - 1; i > 0; i-- {
		if entry := r.findRange(s, name[:i]); entry != nil {
			return r.within(entry.relation, name[i])
		}
	}
	if found, matches := r.Listed(s.Columns, name[0]); matches > 0 || r.isPseudo(name.Last()) {
		return column{Origins: found.Origins}
	}
	r.noRange(name.Qualifier().Last())
	defer r.Silently()()
	return column{Origins: r.Flagged(r.bare(s, name.Last(), model.InputOnly, selected).Origins, trace.Guessed, 0)}
}

// unmask finds the column that a double-quoted word names. Without one, the word was a string.
func (r *resolver) unmask(s *scope, mask string) string {
	var unknown []column
	for ; s != nil && r.Spend(4*columnWork*(len(s.Columns)+len(s.output))); s = s.parent {
		for _, c := range slices.Concat(s.Columns, s.output) {
			if c.Open {
				unknown = append(unknown, c)
			} else if model.Mask(c.Name) == mask {
				return c.Name
			}
		}
	}
	r.Mention(r.WholeRow(&relation{Columns: unknown}))
	return ""
}

func (r *resolver) bare(s *scope, name string, lookup model.Lookup, selected bool) column {
	if lookup == model.AliasFirst {
		if found, matches := r.Listed(s.output, name); matches > 0 {
			return found
		}
	}
	var candidates []origin
	open := false
	for level := s; level != nil && r.Spend(1); level = level.parent {
		if open && r.Has(level.Columns, name) {
			defer r.Unsurely()()
			found, _ := r.Listed(level.Columns, name)
			return column{Origins: r.Flagged(r.Union(candidates, found.Origins), trace.Guessed, 0)}
		}
		if level == s && lookup == model.Reused && r.Has(s.output, name) && !r.Has(s.Columns, name) {
			return r.reused(s, name)
		}
		if found, ok := r.atLevel(level, name, level == s && lookup == model.InputFirst || level != s && !open && r.Dialect.OuterAliases); ok {
			return found
		}
		switch {
		case r.isPseudo(name):
		case !open:
			candidates, open = r.Unlisted(level.Columns, name)
		case !selected:
			r.mayCorrelate(level, name, candidates)
		}
	}
	if entry := r.findRange(s, model.Name{name}); entry != nil && r.Dialect.WholeRows {
		row := r.RowValue(entry.relation)
		if !entry.aliased && entry.table != nil {
			row.Origins = r.Union(row.Origins, r.Flagged(candidates, trace.Guessed, 0))
		}
		return row
	}
	if open || r.isPseudo(name) || r.routine != nil && strings.IndexAny(name, "@$") == 0 {
		return column{Origins: candidates}
	}
	return r.nowhere(s, name)
}

// nowhere is for a name that no column has. It is a field of an unnested array, or else missing.
func (r *resolver) nowhere(s *scope, name string) column {
	for level := s; level != nil; level = level.parent {
		if len(level.Elements) > 0 {
			return column{Origins: level.Elements}
		}
	}
	for len(s.Whole) == 0 && s.parent != nil {
		s = s.parent
	}
	return column{Origins: r.missing(&s.relation, name)}
}

// reused is an alias from the select list, unless a table whose columns are not known has that name too.
func (r *resolver) reused(s *scope, name string) column {
	alias, _ := r.Listed(s.output, name)
	candidates, _ := r.Unlisted(s.Columns, name)
	if r.Spend(len(candidates)*len(alias.Origins)) && slices.ContainsFunc(candidates, func(o origin) bool {
		return slices.ContainsFunc(alias.Origins, func(own origin) bool { return own&^trace.AllFlags == o&^trace.AllFlags })
	}) {
		return column{Origins: candidates} // The alias was made from that very column.
	}
	r.MayBeColumn(name, candidates, nil)
	return alias
}

// atLevel finds a name in one query's FROM or else, with aliases, in its select list.
func (r *resolver) atLevel(level *scope, name string, aliases bool) (column, bool) {
	found, matches := r.Listed(level.Columns, name)
	switch {
	case aliases && matches == 0:
		found, matches = r.Listed(level.output, name)
	case matches > 1 && (!aliases || r.Dialect.Family == syntax.Postgres || !r.Has(level.output, name)):
		r.checkUnique(name, matches)
	}
	return found, matches > 0
}

// mayCorrelate notes that a name given to a subquery's unknown table could be an outer one's.
func (r *resolver) mayCorrelate(outer *scope, name string, chosen []origin) {
	others, _ := r.Unlisted(outer.Columns, name)
	r.MayBeColumn(name, others, chosen)
}
