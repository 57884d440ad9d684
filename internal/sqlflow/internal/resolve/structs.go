package resolve

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
)

// maxNesting is how deep the fields within a table's column are told apart.
const maxNesting = 16

// nest makes columns of the fields at a depth, with those below them as their members.
func (r *resolver) nest(fields []sources.Field, depth int) (columns []column) {
	below := map[string][]sources.Field{}
	for _, f := range fields {
		if len(f.Path) > depth+1 && depth < maxNesting && r.Spend(columnWork) {
			below[f.Path[depth]] = append(below[f.Path[depth]], f)
		}
	}
	for i := range fields {
		steps := fields[i].Steps()
		if len(steps) != depth+1 {
			continue
		}
		c := column{name: steps[depth]}
		if within := below[c.name]; within != nil {
			c.members = r.nest(within, depth+1)
		} else if hasFields(fields[i].Type) {
			c.members = []column{{open: true}}
		}
		columns = append(columns, c)
	}
	return columns
}

func hasFields(typeName string) bool {
	typeName = strings.ToLower(typeName)
	return strings.Contains(typeName, "struct") || strings.Contains(typeName, "record") || strings.Contains(typeName, "row(")
}

// rootedIn gives a column, and every field within it, the same origins.
func (r *resolver) rootedIn(c column, origins []origin) column {
	c.origins = origins
	if c.members != nil && !r.Spend(columnWork*len(c.members)) {
		c.members = nil
	}
	c.members = model.Map(c.members, func(member column) column { return r.rootedIn(member, origins) })
	return c
}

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
		isColumn = r.has(level.columns, name[0])
	}
	// A qualifier may be longer than the name in FROM, unless it starts with a column or with a table.
	for _, longer := range []bool{false, true} {
		for i := min(len(name)-1, r.Dialect.Depth); i > 0; i-- {
			entry := r.findRange(s, name[:i])
			switch {
			case entry == nil, len(entry.name) < i && (!longer || isColumn || entry.aliased):
			case !isColumn || r.has(entry.columns, name[i]) || slices.ContainsFunc(entry.columns, isOpen):
				return r.within(entry.relation, name[i]), name[i+1:]
			}
		}
	}
	if !isColumn && r.isPseudo(name.Last()) { // a sequence's
		return column{}, nil
	}
	return r.bare(s, name[0], lookup, selected), name[1:]
}

// member is one field of a struct. One that is not known may come from any part of the value.
func (r *resolver) member(value column, field string) column {
	if found, matches := r.listed(value.members, field); matches > 0 {
		return found
	}
	if found, matches := r.listed(value.members, model.Mask(field)); matches > 0 {
		return found
	}
	if origins, found := r.unlisted(value.members, field); found {
		return column{origins: origins}
	}
	return column{origins: value.origins}
}

// fieldsOf is the columns of "value.*".
func (r *resolver) fieldsOf(value column) []column {
	if value.members == nil || !r.Spend(columnWork*len(value.members)) {
		return []column{{origins: value.origins, open: true}}
	}
	return model.Map(value.members, func(c column) column {
		if model.IsMask(c.name) {
			c.name, c.open = "", true
		}
		return c
	})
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
		c.name, c.open = items[i].Name, items[i].Many
		fields.columns = append(fields.columns, c)
	}
	origins := model.Map(r.allOrigins(fields.columns), func(o origin) origin {
		if o.has(starred) {
			return o | inRow
		}
		return o
	})
	return column{origins: origins, members: fields.columns}
}

// structure gathers the fields that all the values in an expression have.
type structure struct {
	members  []column
	started  bool
	steering [][]origin
}

func (r *resolver) gather(fields *structure, c column, steers bool) {
	switch {
	case !r.Dialect.Structs || fields.started && fields.members == nil:
	case steers:
		fields.steering = append(fields.steering, c.origins)
	case fields.started:
		fields.members = r.eitherMembers(fields.members, c.members)
	default:
		fields.members, fields.started = c.members, true
	}
}

// eitherMembers pairs the fields of two structs by position. It is nil where they do not fit.
func (r *resolver) eitherMembers(a, b []column) []column {
	fit := func(x, y column) bool { return !x.open && !y.open }
	if a == nil || !r.Spend(columnWork*len(a)) || !slices.EqualFunc(a, b, fit) {
		return nil
	}
	both := make([]column, len(a))
	for i := range a {
		both[i] = column{name: a[i].name, origins: r.union(a[i].origins, b[i].origins), members: r.eitherMembers(a[i].members, b[i].members)}
	}
	return both
}

// steered adds to each field the origins that choose among the structs.
func (r *resolver) steered(members []column, by []origin) []column {
	if members == nil || len(by) == 0 {
		return members
	}
	if !r.Spend(columnWork * len(members)) {
		return nil
	}
	by = r.flagged(by, indirect, 0)
	return model.Map(members, func(c column) column {
		c.origins, c.members = r.union(c.origins, by), r.steered(c.members, by)
		return c
	})
}

// isArray reports whether a dotted name in FROM is a column of what stands to its left.
func (r *resolver) isArray(source *model.Source, left *scope) bool {
	name := source.Table
	if !r.Dialect.ArraysInFrom || len(name) < 2 || source.Target {
		return false
	}
	found := r.findRange(left, name[:1]) != nil
	for level := left; level != nil && !found; level = level.parent {
		i := r.indexOf(level.columns, name[0])
		found = i >= 0 && level.columns[i].element
	}
	return found && r.lookUp(name).Table == nil
}

// elementsOf is an unnested array, whose element has a name.
func (r *resolver) elementsOf(name string, array column) *relation {
	element := column{name: name, origins: array.origins, members: array.members, element: true}
	switch {
	case !r.Dialect.ValueTables:
		return &relation{columns: []column{element}}
	case array.members == nil:
		return &relation{columns: []column{element}, elements: array.origins}
	}
	element.hidden = true
	fields := r.fieldsOf(array)
	return &relation{columns: append([]column{element}, fields...), elements: array.origins}
}
