package resolve

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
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

// has is listed for a name that the SQL does not use.
func (r *resolver) has(columns []column, name string) bool {
	return !r.Spend(len(columns)) || r.indexOf(columns, name) >= 0
}

// indexOf is negative where no known column has the name.
func (r *resolver) indexOf(columns []column, name string) int {
	for i := range columns {
		if !columns[i].open && r.Same(columns[i].name, name) {
			r.Spend(i)
			return i
		}
	}
	r.Spend(len(columns))
	return -1
}

// listed finds a name among the columns that are known, and counts those that have it.
func (r *resolver) listed(columns []column, name string) (found column, matches int) {
	if !r.Spend(len(columns)) {
		return column{}, 1
	}
	for i := range columns {
		if c := &columns[i]; !c.open && r.Same(c.name, name) {
			r.useColumn(*c, use.Reads, false)
			found.origins, found.nature = r.union(found.origins, c.origins), c.nature
			found.members = c.members
			matches++
		}
	}
	if matches > 1 {
		found.members = nil
	}
	found.origins = r.flagged(found.origins, 0, starred)
	return found, matches
}

// unlisted finds a name among the columns that are not known.
func (r *resolver) unlisted(columns []column, name string) (origins []origin, found bool) {
	several := false
	for _, c := range columns {
		if !c.open || !r.Spend(len(c.origins)) {
			continue
		}
		named := model.Map(c.origins, func(o origin) origin {
			if f := r.fieldOf(o); f.name == "" && !o.has(inRow) {
				return r.originOf(f.table, name) | o&allFlags&^starred
			}
			return o
		})
		several = several || found && !slices.Equal(origins, named)
		origins, found = r.union(origins, named), true
	}
	if found {
		r.Picked(name)
	}
	if several {
		origins = r.flagged(origins, guessed, 0)
	}
	return origins, found
}

// missing gives a name that fits no column to the tables that ought to have had it.
func (r *resolver) missing(rel *relation, name string) []origin {
	r.noColumn(rel, name)
	var origins []origin
	for _, t := range rel.whole {
		origins = r.union(origins, []origin{r.originOf(t, name)})
	}
	switch len(origins) {
	case 0:
		r.doubt("no table has the column " + name)
	case 1:
		r.problem(rel.whole[0].ref.String() + " has no column " + name)
	default:
		r.problem("no table has the column " + name)
		return r.flagged(origins, guessed, 0)
	}
	return origins
}

func (r *resolver) within(rel *relation, name string) column {
	if found, matches := r.listed(rel.columns, name); matches > 0 || r.isPseudo(name) {
		r.checkUnique(name, matches)
		return found
	}
	if origins, found := r.unlisted(rel.columns, name); found {
		return column{origins: origins}
	}
	if len(rel.elements) > 0 {
		return column{origins: rel.elements}
	}
	if r.takesRow(name) {
		return column{origins: r.wholeRow(rel)}
	}
	return column{origins: r.missing(rel, name)}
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
	if len(term.Row) > 0 && !r.has(s.columns, name[0]) {
		name = term.Row
	}
	if len(name) > 1 && r.Dialect.Structs {
		return r.pick(r.path(s, name, term.Lookup, selected), term.Field)
	}
	if len(name) > 1 {
		return r.pick(r.dotted(s, name, selected), term.Field)
	}
	if term.Field != "" && r.findRange(s, name) != nil && !r.has(s.columns, name[0]) {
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
	if found, matches := r.listed(s.columns, name[0]); matches > 0 || r.isPseudo(name.Last()) {
		return column{origins: found.origins}
	}
	r.noRange(name.Qualifier().Last())
	defer r.Silently()()
	return column{origins: r.flagged(r.bare(s, name.Last(), model.InputOnly, selected).origins, guessed, 0)}
}

// unmask finds the column that a double-quoted word names. Without one, the word was a string.
func (r *resolver) unmask(s *scope, mask string) string {
	var unknown []column
	for ; s != nil && r.Spend(4*columnWork*(len(s.columns)+len(s.output))); s = s.parent {
		for _, c := range slices.Concat(s.columns, s.output) {
			if c.open {
				unknown = append(unknown, c)
			} else if model.Mask(c.name) == mask {
				return c.name
			}
		}
	}
	r.mention(r.wholeRow(&relation{columns: unknown}))
	return ""
}

func (r *resolver) bare(s *scope, name string, lookup model.Lookup, selected bool) column {
	if lookup == model.AliasFirst {
		if found, matches := r.listed(s.output, name); matches > 0 {
			return found
		}
	}
	var candidates []origin
	open := false
	for level := s; level != nil && r.Spend(1); level = level.parent {
		if open && r.has(level.columns, name) {
			defer r.Unsurely()()
			found, _ := r.listed(level.columns, name)
			return column{origins: r.flagged(r.union(candidates, found.origins), guessed, 0)}
		}
		if level == s && lookup == model.Reused && r.has(s.output, name) && !r.has(s.columns, name) {
			return r.reused(s, name)
		}
		if found, ok := r.atLevel(level, name, level == s && lookup == model.InputFirst || level != s && !open && r.Dialect.OuterAliases); ok {
			return found
		}
		switch {
		case r.isPseudo(name):
		case !open:
			candidates, open = r.unlisted(level.columns, name)
		case !selected:
			r.mayCorrelate(level, name, candidates)
		}
	}
	if entry := r.findRange(s, model.Name{name}); entry != nil && r.Dialect.WholeRows {
		row := r.rowValue(entry.relation)
		if !entry.aliased && entry.table != nil {
			row.origins = r.union(row.origins, r.flagged(candidates, guessed, 0))
		}
		return row
	}
	if open || r.isPseudo(name) || r.routine != nil && strings.IndexAny(name, "@$") == 0 {
		return column{origins: candidates}
	}
	for level := s; level != nil; level = level.parent {
		if len(level.elements) > 0 {
			return column{origins: level.elements}
		}
	}
	for len(s.whole) == 0 && s.parent != nil {
		s = s.parent
	}
	return column{origins: r.missing(&s.relation, name)}
}

// reused is an alias from the select list, unless a table whose columns are not known has that name too.
func (r *resolver) reused(s *scope, name string) column {
	alias, _ := r.listed(s.output, name)
	candidates, _ := r.unlisted(s.columns, name)
	if r.Spend(len(candidates)*len(alias.origins)) && slices.ContainsFunc(candidates, func(o origin) bool {
		return slices.ContainsFunc(alias.origins, func(own origin) bool { return own&^allFlags == o&^allFlags })
	}) {
		return column{origins: candidates} // The alias was made from that very column.
	}
	r.mayBeColumn(name, candidates, nil)
	return alias
}

// atLevel finds a name in one query's FROM or else, with aliases, in its select list.
func (r *resolver) atLevel(level *scope, name string, aliases bool) (column, bool) {
	found, matches := r.listed(level.columns, name)
	switch {
	case aliases && matches == 0:
		found, matches = r.listed(level.output, name)
	case matches > 1 && (!aliases || r.Dialect.Family == syntax.Postgres || !r.has(level.output, name)):
		r.checkUnique(name, matches)
	}
	return found, matches > 0
}

// mayCorrelate notes that a name given to a subquery's unknown table could be an outer one's.
func (r *resolver) mayCorrelate(outer *scope, name string, chosen []origin) {
	others, _ := r.unlisted(outer.columns, name)
	r.mayBeColumn(name, others, chosen)
}

// mayBeColumn makes uncertain the tables that could have had a name, and were not given it.
func (r *resolver) mayBeColumn(name string, others, chosen []origin) {
	for _, o := range others {
		if t := r.fieldOf(o).table; r.Spend(len(chosen)) && !slices.Contains(chosen, o) {
			t.uncertain = true
			r.problem("cannot tell whether " + name + " is a column of " + t.ref.String())
		}
	}
}

func (r *resolver) wholeRow(rel *relation) []origin {
	return r.flagged(r.allOrigins(rel.columns), inRow, 0)
}
