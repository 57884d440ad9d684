package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

func (r *resolver) selectList(items []model.Item, s *scope) *relation {
	result := &relation{columns: make([]column, 0, len(items))}
	for i := range items {
		if items[i].Star {
			r.star(&items[i], s, result)
		} else {
			result.columns = append(result.columns, r.item(&items[i], s)...)
		}
		if r.Dialect.AliasesInSelect {
			s.output = result.columns
		}
	}
	return result
}

// item is one column, unless it spreads a row out.
func (r *resolver) item(item *model.Item, s *scope) []column {
	c := r.value(item.Expr, s, true)
	if rows := r.rowsOf(c); item.Many && len(rows) == 1 && r.Spend(columnWork*len(rows[0].columns)) {
		return r.spread(c, rows[0])
	}
	if item.Spreads {
		return r.modified(r.shownBut(r.fieldsOf(c), item.Except), item, s)
	}
	c.name, c.open = item.Name, item.Many
	if model.HasHole(c.name) {
		c.name = ""
	} else if model.IsMask(c.name) {
		c.name = r.unmask(s, c.name)
	}
	return []column{c}
}

// star appends the columns that a star brings.
func (r *resolver) star(item *model.Item, s *scope, result *relation) {
	from := &s.relation
	if len(item.Of) > 0 {
		from = r.qualified(s, item.Of)
	}
	if !r.Spend(columnWork * (len(from.columns) + len(from.whole))) {
		return
	}
	except := slices.Clip(item.Except)
	for _, term := range item.Expr {
		if name := r.leftOut(term, from, s); name != "" {
			except = append(except, name)
		}
	}
	columns := r.shownBut(from.columns, except)
	for i, c := range columns {
		if item.Many {
			columns[i].origins = r.flagged(c.origins, guessed, 0)
		}
		r.mention(c.origins)
		if r.ByID {
			r.useColumn(c, use.Reads, false) // The engine spells a star out.
		}
	}
	result.columns = append(result.columns, r.modified(columns, item, s)...)
	result.elements = r.union(result.elements, from.elements)
	if len(item.Expr) == 0 && len(item.Renames) == 0 {
		result.whole = append(result.whole, from.whole...)
	}
}

// shownBut is a copy of the columns that a star brings, but for some.
func (r *resolver) shownBut(columns []column, except []string) []column {
	if !r.Spend(len(columns) * len(except)) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		return isInvisible(c) || slices.ContainsFunc(except, func(name string) bool { return r.Same(c.name, name) })
	})
}

// leftOut names the column that a star is to do without, which must exist all the same. It is empty
// where only a field within a column is meant.
func (r *resolver) leftOut(term model.Term, from *relation, s *scope) string {
	name := term.Column
	switch {
	case len(name) == 0 || model.HasHole(name.Last()):
		return ""
	case model.IsMask(name[0]):
		return r.unmask(s, name[0])
	case len(name) == 1 && r.isPseudo(name[0]), len(name) == 1 && r.frame != nil && !r.has(from.columns, name[0]):
	case len(name) == 1:
		r.mention(r.within(from, name[0]).origins)
	case r.findRange(s, name.Qualifier()) == nil:
		r.value(model.Expr{term}, s, true)
		return ""
	default:
		r.value(model.Expr{term}, s, true)
	}
	return name.Last()
}

// modified applies a star's REPLACE and RENAME, in place. Both need the columns that they name.
func (r *resolver) modified(columns []column, item *model.Item, s *scope) []column {
	find := func(name string) *column {
		named := r.mention(r.within(&relation{columns: columns, whole: s.whole}, name).origins)
		if i := r.indexOf(columns, name); i >= 0 {
			return &columns[i]
		}
		// It is somewhere among those that are not known.
		at := max(slices.IndexFunc(columns, isOpen), 0)
		if r.Spend(columnWork*len(columns)) && len(columns) > 0 && columns[at].open {
			columns = slices.Insert(columns, at+1, column{name: name, origins: named}, columns[at])
			return &columns[at+1]
		}
		return &column{}
	}
	for _, replacement := range item.Replace {
		value, c := r.value(replacement.Expr, s, true), find(replacement.Name)
		value.name = c.name
		*c = value
	}
	// All are found before any is renamed, since two may change places.
	for _, renaming := range item.Renames {
		find(renaming.From)
	}
	places := model.Map(item.Renames, func(renaming model.Renaming) int { return r.indexOf(columns, renaming.From) })
	for i, at := range places {
		if at >= 0 {
			columns[at].name, columns[at].origins = item.Renames[i].To, r.flagged(columns[at].origins, 0, starred)
		}
	}
	return columns
}

func (r *resolver) qualified(s *scope, name model.Name) *relation {
	if entry := r.findRange(s, name); entry != nil {
		return entry.relation
	}
	if v, fields := r.variable(name); v != nil {
		return r.starOf(r.read(v, fields))
	}
	if r.Dialect.Structs {
		return &relation{columns: r.fieldsOf(r.path(s, name, model.InputOnly, true))}
	}
	r.noRange(name.Last())
	return &relation{columns: []column{{open: true}}}
}

// placed is the column that $2 means.
func (r *resolver) placed(s *scope, term *model.Term) column {
	from := &s.relation
	if len(term.Row) > 0 {
		from = r.qualified(s, term.Row)
	}
	before := from.columns[:min(term.Place, len(from.columns))]
	r.countOn(before)
	if open := slices.IndexFunc(before, isOpen); open >= 0 {
		return column{origins: r.flagged(r.allOrigins(from.columns[open:]), guessed, 0)}
	}
	if len(before) < term.Place {
		return column{}
	}
	return column{origins: r.flagged(before[term.Place-1].origins, 0, starred)}
}
