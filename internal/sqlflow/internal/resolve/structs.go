package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
)

// path resolves a dotted name that may go on into the fields of a column.
func (r *resolver) path(s *scope, name model.Name, lookup model.Lookup, selected bool) column {
	value, fields := r.root(s, name, lookup, selected)
	for _, field := range fields {
		value = r.pick(value, field)
	}
	return value
}

// root is the column that a path starts with.
func (r *resolver) root(s *scope, name model.Name, lookup model.Lookup, selected bool) (root column, fields []string) {
	isColumn := false
	for level := s; level != nil && !isColumn; level = level.parent {
		isColumn = r.Has(level.Columns, name[0])
	}
	// A qualifier may be longer than the name in FROM, unless it starts with a column or with a table.
	for _, longer := range []bool{false, true} {
		for i := min(len(name)-1, r.Dialect.Depth); i > 0; i-- {
			entry := r.findRange(s, name[:i])
			switch {
			case entry == nil, len(entry.name) < i && (!longer || isColumn || entry.aliased):
			case !isColumn || r.Has(entry.Columns, name[i]) || slices.ContainsFunc(entry.Columns, trace.IsOpen):
				return r.within(entry.relation, name[i]), name[i+1:]
			}
		}
	}
	if !isColumn && r.isPseudo(name.Last()) { // a sequence's
		return column{}, nil
	}
	return r.bare(s, name[0], lookup, selected), name[1:]
}

// built is the value of STRUCT(…).
func (r *resolver) built(items []model.Item, s *scope) column {
	fields := &relation{}
	for i := range items {
		if items[i].Star {
			r.star(&items[i], s, fields)
			continue
		}
		c := r.value(items[i].Expr, s, true)
		c.Name, c.Open = items[i].Name, items[i].Many
		fields.Columns = append(fields.Columns, c)
	}
	origins := model.Map(r.AllOrigins(fields.Columns), func(o origin) origin {
		if o.Has(trace.Starred) {
			return o | trace.InRow
		}
		return o
	})
	return column{Origins: origins, Members: fields.Columns}
}

// isArray reports whether a dotted name in FROM is a column of what stands to its left.
func (r *resolver) isArray(source *model.Source, left *scope) bool {
	name := source.Table
	if !r.Dialect.ArraysInFrom || len(name) < 2 || source.Target {
		return false
	}
	found := r.findRange(left, name[:1]) != nil
	for level := left; level != nil && !found; level = level.parent {
		i := r.IndexOf(level.Columns, name[0])
		found = i >= 0 && level.Columns[i].Element
	}
	return found && r.lookUp(name).Table == nil
}
