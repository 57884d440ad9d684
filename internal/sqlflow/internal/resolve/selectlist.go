package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

func (r *resolver) selectList(items []model.Item, s *scope) *relation {
	result := &relation{Columns: make([]column, 0, len(items))}
	for i := range items {
		if items[i].Star {
			r.star(&items[i], s, result)
		} else {
			result.Columns = append(result.Columns, r.item(&items[i], s)...)
		}
		if r.Dialect.AliasesInSelect {
			s.output = result.Columns
		}
	}
	return result
}

// item is one column, unless it spreads a row out.
func (r *resolver) item(item *model.Item, s *scope) []column {
	c := r.value(item.Expr, s, true)
	if rows := r.rowsOf(c); item.Many && len(rows) == 1 && r.Spend(columnWork*len(rows[0].Columns)) {
		return r.Spread(c, rows[0])
	}
	if item.Spreads {
		return r.modified(r.ShownBut(r.FieldsOf(c), item.Except), item, s)
	}
	c.Name, c.Open = item.Name, item.Many
	if model.HasHole(c.Name) {
		c.Name = ""
	} else if model.IsMask(c.Name) {
		c.Name = r.unmask(s, c.Name)
	}
	return []column{c}
}

// star appends the columns that a star brings.
func (r *resolver) star(item *model.Item, s *scope, result *relation) {
	from := &s.relation
	if len(item.Of) > 0 {
		from = r.qualified(s, item.Of)
	}
	if !r.Spend(columnWork * (len(from.Columns) + len(from.Whole))) {
		return
	}
	except := slices.Clip(item.Except)
	for _, term := range item.Expr {
		if name := r.leftOut(term, from, s); name != "" {
			except = append(except, name)
		}
	}
	columns := r.ShownBut(from.Columns, except)
	for i, c := range columns {
		if item.Many {
			columns[i].Origins = r.Flagged(c.Origins, trace.Guessed, 0)
		}
		r.Mention(c.Origins)
		if r.ByID {
			r.UseColumn(c, use.Reads, false) // The engine spells a star out.
		}
	}
	result.Columns = append(result.Columns, r.modified(columns, item, s)...)
	result.Elements = r.Union(result.Elements, from.Elements)
	if len(item.Expr) == 0 && len(item.Renames) == 0 {
		result.Whole = append(result.Whole, from.Whole...)
	}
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
	case len(name) == 1 && r.isPseudo(name[0]), len(name) == 1 && r.frame != nil && !r.Has(from.Columns, name[0]):
	case len(name) == 1:
		r.Mention(r.within(from, name[0]).Origins)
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
		named := r.Mention(r.within(&relation{Columns: columns, Whole: s.Whole}, name).Origins)
		if i := r.IndexOf(columns, name); i >= 0 {
			return &columns[i]
		}
		// It is somewhere among those that are not known.
		at := max(slices.IndexFunc(columns, trace.IsOpen), 0)
		if r.Spend(columnWork*len(columns)) && len(columns) > 0 && columns[at].Open {
			columns = slices.Insert(columns, at+1, column{Name: name, Origins: named}, columns[at])
			return &columns[at+1]
		}
		return &column{}
	}
	for _, replacement := range item.Replace {
		value, c := r.value(replacement.Expr, s, true), find(replacement.Name)
		value.Name = c.Name
		*c = value
	}
	// All are found before any is renamed, since two may change places.
	for _, renaming := range item.Renames {
		find(renaming.From)
	}
	places := model.Map(item.Renames, func(renaming model.Renaming) int { return r.IndexOf(columns, renaming.From) })
	for i, at := range places {
		if at >= 0 {
			columns[at].Name, columns[at].Origins = item.Renames[i].To, r.Flagged(columns[at].Origins, 0, trace.Starred)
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
		return &relation{Columns: r.FieldsOf(r.path(s, name, model.InputOnly, true))}
	}
	r.noRange(name.Last())
	return &relation{Columns: []column{{Open: true}}}
}

// placed is the column that $2 means.
func (r *resolver) placed(s *scope, term *model.Term) column {
	from := &s.relation
	if len(term.Row) > 0 {
		from = r.qualified(s, term.Row)
	}
	before := from.Columns[:min(term.Place, len(from.Columns))]
	r.CountOn(before)
	if open := slices.IndexFunc(before, trace.IsOpen); open >= 0 {
		return column{Origins: r.Flagged(r.AllOrigins(from.Columns[open:]), trace.Guessed, 0)}
	}
	if len(before) < term.Place {
		return column{}
	}
	return column{Origins: r.Flagged(before[term.Place-1].Origins, 0, trace.Starred)}
}
