package trace

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Column is one column of a relation, or, if open, any number whose names are not known.
type Column struct {
	Name    string
	Origins []Origin
	Open    bool
	// Unnamed is set on a field or attribute that is still under its own name, and that nothing has named yet.
	Unnamed bool
	// Element is set on that of an unnested array, and Hidden where a star brings its fields in its place.
	Element, Hidden bool
	// Members are the fields of a struct, or of an array's structs, where they are known.
	Members []Column
	// Nature is nil where nothing is known of the value, and outside a database's code.
	*Nature
}

// Relation is a table, or the result of a query or join.
type Relation struct {
	Columns []Column
	// Shape decides which rows there are.
	Shape []Origin
	// Whole are the known tables all of whose columns are here. A name that fits no column is theirs.
	Whole []*Table
	// Elements are the origins of unnested arrays whose fields are not known. A name that nothing else can have is theirs.
	Elements []Origin
}

// Nature is what is known of a value, beyond where it comes from.
type Nature struct {
	// Ref is the field or attribute that it is, or was taken from. Table is that field's.
	Ref   sources.Ref
	Table *sources.Table
	// TypeName is as the catalog writes it. DataType is found from it or from Ref, once Settled is set.
	TypeName string
	DataType *object.DataType
	Settled  bool
	// Scalar is set for a built-in type.
	Scalar bool
	// invisible is set for a field that only its name brings in.
	invisible bool
	// Shape is the columns of its type, if that is a table's or a composite one.
	Shape *Relation
	// Rows are the forms that a row may have, with the origins of its fields.
	Rows []*Relation
	// Labels are the strings that it may be.
	Labels []string
}

// IsOpen reports a column that stands for any number.
func IsOpen(c Column) bool { return c.Open }

// IsInvisible reports a column that a star leaves out.
func IsInvisible(c Column) bool { return c.Hidden || c.Unnamed && c.invisible }

// WithoutOrigins is a copy of the columns that holds no values.
func WithoutOrigins(columns []Column) []Column {
	return model.Map(columns, func(c Column) Column {
		c.Origins, c.Members = nil, nil
		return c
	})
}

// TypeAlone is a column's nature without the values that it has now.
func (c Column) TypeAlone() *Nature {
	if c.Nature == nil {
		return nil
	}
	n := *c.Nature
	n.Rows, n.Labels = nil, nil
	return &n
}

// Has is listed for a name that the SQL does not use.
func (l *Ledger) Has(columns []Column, name string) bool {
	return !l.Spend(len(columns)) || l.IndexOf(columns, name) >= 0
}

// IndexOf is negative where no known column has the name.
func (l *Ledger) IndexOf(columns []Column, name string) int {
	for i := range columns {
		if !columns[i].Open && l.Same(columns[i].Name, name) {
			l.Spend(i)
			return i
		}
	}
	l.Spend(len(columns))
	return -1
}

// Listed finds a name among the columns that are known, and counts those that have it.
func (l *Ledger) Listed(columns []Column, name string) (found Column, matches int) {
	if !l.Spend(len(columns)) {
		return Column{}, 1
	}
	for i := range columns {
		if c := &columns[i]; !c.Open && l.Same(c.Name, name) {
			l.UseColumn(*c, use.Reads, false)
			found.Origins, found.Nature = l.Union(found.Origins, c.Origins), c.Nature
			found.Members = c.Members
			matches++
		}
	}
	if matches > 1 {
		found.Members = nil
	}
	found.Origins = l.Flagged(found.Origins, 0, Starred)
	return found, matches
}

// Unlisted finds a name among the columns that are not known.
func (l *Ledger) Unlisted(columns []Column, name string) (origins []Origin, found bool) {
	several := false
	for _, c := range columns {
		if !c.Open || !l.Spend(len(c.Origins)) {
			continue
		}
		named := model.Map(c.Origins, func(o Origin) Origin {
			if f := l.FieldOf(o); f.Name == "" && !o.Has(InRow) {
				return l.OriginOf(f.Table, name) | o&AllFlags&^Starred
			}
			return o
		})
		several = several || found && !slices.Equal(origins, named)
		origins, found = l.Union(origins, named), true
	}
	if found {
		l.Picked(name)
	}
	if several {
		origins = l.Flagged(origins, Guessed, 0)
	}
	return origins, found
}

// ShownBut is a copy of the columns that a star brings, but for some.
func (l *Ledger) ShownBut(columns []Column, except []string) []Column {
	if !l.Spend(len(columns) * len(except)) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool {
		return IsInvisible(c) || slices.ContainsFunc(except, func(name string) bool { return l.Same(c.Name, name) })
	})
}

// Fit spreads columns over a number of positions. Those that open columns leave undecided get every
// origin that could be theirs.
func (l *Ledger) Fit(columns []Column, width int) [][]Origin {
	if !l.Spend(width + len(columns)) {
		return make([][]Origin, width)
	}
	fitted := make([][]Origin, width)
	first, last := 0, width
	for ; first < width && len(columns) > 0 && !columns[0].Open; first++ {
		fitted[first], columns = columns[0].Origins, columns[1:]
	}
	for ; last > first && len(columns) > 0 && !columns[len(columns)-1].Open; last-- {
		fitted[last-1], columns = columns[len(columns)-1].Origins, columns[:len(columns)-1]
	}
	undecided := l.AllOrigins(columns)
	if len(columns) > 1 {
		undecided = l.Flagged(undecided, Guessed, 0)
	}
	for i := first; i < last; i++ {
		fitted[i] = undecided
	}
	return fitted
}

// CountOn notes that the statement needs the columns in their places, even those that only a star has brought.
func (l *Ledger) CountOn(columns []Column) {
	for _, c := range columns {
		for _, o := range c.Origins {
			if l.Spend(1) && o.Has(Starred) && l.mentioned[o>>flagBits] != 0 && l.FieldOf(o).Name != "" {
				l.Mention([]Origin{o | InRow})
			}
		}
	}
}

// Distinctly names each column, and no two alike.
func (l *Ledger) Distinctly(columns []Column) []Column {
	named, taken := slices.Clone(columns), make(map[string]bool, len(columns))
	for i := range named {
		c := &named[i]
		if c.Open {
			continue
		}
		if c.Name == "" {
			c.Name = fmt.Sprintf("_col%d", i+1)
		}
		for taken[l.Fold(c.Name)] {
			c.Name = fmt.Sprintf("%s_%d", c.Name, i+1)
		}
		taken[l.Fold(c.Name)] = true
	}
	return named
}

// Natural finds the names on both sides. Where a side is not known, any column may be a key.
func (l *Ledger) Natural(left, right *Relation) (shared []string, possible [][]Origin) {
	for _, c := range left.Columns {
		if l.Has(right.Columns, c.Name) && c.Name != "" {
			shared = append(shared, c.Name)
		}
	}
	if slices.ContainsFunc(left.Columns, IsOpen) || slices.ContainsFunc(right.Columns, IsOpen) {
		possible = append(possible, l.Flagged(l.Union(l.AllOrigins(left.Columns), l.AllOrigins(right.Columns)), Guessed, 0))
	}
	return shared, possible
}

// UseColumn notes the field or attribute that a column still is, if any.
func (l *Ledger) UseColumn(c Column, reason use.Reason, byPosition bool) {
	if c.Unnamed {
		l.Use(use.Use{Ref: c.Ref, Reason: reason, Certain: true, ByPosition: byPosition})
	}
}

// RowValue is a relation's row as one value.
func (l *Ledger) RowValue(rel *Relation) Column {
	value := Column{Origins: l.WholeRow(rel)}
	if l.Dialect.Structs {
		value.Members = rel.Columns
	}
	if l.Wanted {
		value.Nature = &Nature{Rows: []*Relation{rel}, Settled: true}
		l.noteWhole(rel)
	}
	return value
}

func (l *Ledger) noteWhole(rel *Relation) {
	for _, c := range rel.Columns {
		if c.Unnamed && c.Table != nil {
			l.UsedWhole(c.Table)
		}
	}
}

// Spread is the fields of a row. Those of a type's shape come from wherever the value does.
func (l *Ledger) Spread(value Column, row *Relation) []Column {
	columns := slices.Clone(row.Columns)
	if value.Nature == nil || value.Rows == nil {
		for i := range columns {
			columns[i].Origins, columns[i].Members = value.Origins, nil
		}
	}
	return columns
}

// Forget gives up on a form of a record, any of whose fields may then be used.
func (l *Ledger) Forget(row *Relation) {
	defer l.Unsurely()()
	for _, c := range row.Columns {
		l.UseColumn(c, use.Reads, false)
	}
}

// ForgetPlaces notes that the places of a row's fields may matter.
func (l *Ledger) ForgetPlaces(row *Relation) {
	defer l.Unsurely()()
	for _, c := range row.Columns {
		l.UseColumn(c, use.Refers, true)
	}
}
