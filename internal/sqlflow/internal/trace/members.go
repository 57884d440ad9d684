package trace

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources"
)

// maxNesting is how deep the fields within a table's column are told apart.
const maxNesting = 16

// nest makes columns of the fields at a depth, with those below them as their members.
func (l *Ledger) nest(fields []sources.Field, depth int) (columns []Column) {
	below := map[string][]sources.Field{}
	for _, f := range fields {
		if len(f.Path) > depth+1 && depth < maxNesting && l.Spend(lookup.ColumnWork) {
			below[f.Path[depth]] = append(below[f.Path[depth]], f)
		}
	}
	for i := range fields {
		steps := fields[i].Steps()
		if len(steps) != depth+1 {
			continue
		}
		c := Column{Name: steps[depth]}
		if within := below[c.Name]; within != nil {
			c.Members = l.nest(within, depth+1)
		} else if hasFields(fields[i].Type) {
			c.Members = []Column{{Open: true}}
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
func (l *Ledger) rootedIn(c Column, origins []Origin) Column {
	c.Origins = origins
	if c.Members != nil && !l.Spend(lookup.ColumnWork*len(c.Members)) {
		c.Members = nil
	}
	c.Members = model.Map(c.Members, func(member Column) Column { return l.rootedIn(member, origins) })
	return c
}

// Member is one field of a struct. One that is not known may come from any part of the value.
func (l *Ledger) Member(value Column, field string) Column {
	if found, matches := l.Listed(value.Members, field); matches > 0 {
		return found
	}
	if found, matches := l.Listed(value.Members, model.Mask(field)); matches > 0 {
		return found
	}
	if origins, found := l.Unlisted(value.Members, field); found {
		return Column{Origins: l.Flagged(origins, 0, Starred)}
	}
	return Column{Origins: value.Origins}
}

// FieldsOf is the columns of "value.*".
func (l *Ledger) FieldsOf(value Column) []Column {
	if value.Members == nil || !l.Spend(lookup.ColumnWork*len(value.Members)) {
		return []Column{{Origins: value.Origins, Open: true}}
	}
	// The fields of a column that was named are needed as it is.
	named := !slices.ContainsFunc(value.Origins, func(o Origin) bool { return o.Has(Starred | InRow) })
	return model.Map(value.Members, func(c Column) Column {
		if model.IsMask(c.Name) {
			c.Name, c.Open = "", true
		}
		if named {
			c.Origins = l.Flagged(c.Origins, 0, Starred)
		}
		return c
	})
}

// Structure gathers the fields that all the values in an expression have.
type Structure struct {
	Members  []Column
	started  bool
	Steering [][]Origin
}

// Gather takes in one of an expression's values.
func (l *Ledger) Gather(fields *Structure, c Column, steers bool) {
	switch {
	case !l.Dialect.Structs || fields.started && fields.Members == nil:
	case steers:
		fields.Steering = append(fields.Steering, c.Origins)
	case fields.started:
		fields.Members = l.EitherMembers(fields.Members, c.Members)
	default:
		fields.Members, fields.started = c.Members, true
	}
}

// EitherMembers pairs the fields of two structs by position. It is nil where they do not fit.
func (l *Ledger) EitherMembers(a, b []Column) []Column {
	fit := func(x, y Column) bool { return !x.Open && !y.Open }
	if a == nil || !l.Spend(lookup.ColumnWork*len(a)) || !slices.EqualFunc(a, b, fit) {
		return nil
	}
	both := make([]Column, len(a))
	for i := range a {
		both[i] = Column{Name: a[i].Name, Origins: l.Union(a[i].Origins, b[i].Origins), Members: l.EitherMembers(a[i].Members, b[i].Members)}
	}
	return both
}

// Steered adds to each field the origins that choose among the structs.
func (l *Ledger) Steered(members []Column, by []Origin) []Column {
	if members == nil || len(by) == 0 {
		return members
	}
	if !l.Spend(lookup.ColumnWork * len(members)) {
		return nil
	}
	by = l.Flagged(by, Indirect, 0)
	return model.Map(members, func(c Column) Column {
		c.Origins, c.Members = l.Union(c.Origins, by), l.Steered(c.Members, by)
		return c
	})
}

// ElementsOf is an unnested array, whose element has a name.
func (l *Ledger) ElementsOf(name string, array Column) *Relation {
	element := Column{Name: name, Origins: array.Origins, Members: array.Members, Element: true}
	switch {
	case !l.Dialect.ValueTables:
		return &Relation{Columns: []Column{element}}
	case array.Members == nil:
		return &Relation{Columns: []Column{element}, Elements: array.Origins}
	}
	element.Hidden = true
	fields := l.FieldsOf(array)
	return &Relation{Columns: append([]Column{element}, fields...), Elements: array.Origins}
}
