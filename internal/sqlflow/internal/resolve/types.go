package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// nature is what is known of a value, beyond where it comes from.
type nature struct {
	// ref is the field or attribute that it is, or was taken from. table is that field's.
	ref   sources.Ref
	table *sources.Table
	// typeName is as the catalog writes it. dataType is found from it or from ref, once settled is set.
	typeName string
	dataType *object.DataType
	settled  bool
	// scalar is set for a built-in type.
	scalar bool
	// invisible is set for a field that only its name brings in.
	invisible bool
	// shape is the columns of its type, if that is a table's or a composite one.
	shape *relation
	// rows are the forms that a row may have, with the origins of its fields.
	rows []*relation
	// labels are the strings that it may be.
	labels []string
}

// maxDomains bounds a chain of domains.
const maxDomains = 8

// describe tells a known table's columns which fields they are.
func (r *resolver) describe(t *table, columns []column) {
	known := t.ref.Table
	natures, invisible := make([]nature, len(columns)), r.Invisible(known)
	fields := known.Fields
	if len(fields) > len(columns) {
		fields = slices.DeleteFunc(slices.Clone(fields), func(f sources.Field) bool { return len(f.Path) > 1 })
	}
	for i, field := range fields {
		natures[i] = nature{ref: sources.Ref{Table: known.TableID, Field: field.Name}, table: known, typeName: field.Type, invisible: slices.Contains(invisible, field.Name)}
		columns[i].nature, columns[i].unnamed = &natures[i], true
	}
	r.Spend(2 * columnWork * len(natures))
}

func isInvisible(c column) bool { return c.hidden || c.unnamed && c.invisible }

// typed resolves a declared type. It returns nil where there is none.
func (r *resolver) typed(t model.Type) *nature {
	if len(t.Name) == 0 || !r.Wanted {
		return nil
	}
	switch v, fields := r.variable(t.Name); {
	case t.Copy == model.TypeOf && v != nil:
		return r.read(&variable{nature: v.nature, contents: contents{rows: v.contents.rows}}, fields).typeAlone()
	case t.Copy == model.TypeOf:
		return r.typeOfColumn(t.Name)
	case t.Copy == model.RowOf && v != nil && v.cursor != nil:
		return nil // It takes the shape of what is fetched.
	case t.Name[0] == model.BuiltIn:
		return &nature{typeName: t.Name.Last() + brackets(t.Array), settled: true, scalar: true}
	}
	n := r.ownType(t.Name)
	switch {
	case n.dataType != nil || n.shape != nil:
		n.typeName += brackets(t.Array)
	case t.Copy == model.RowOf:
		n.shape = &relation{columns: withoutOrigins(r.columnsOf(r.named(t.Name, use.Refers)).columns)}
	default:
		id := sources.ObjectID{Kind: object.DataTypes.Name, Namespace: r.NamespacesOf(t.Name)[0], Name: t.Name.Last()}
		r.Absent(t.Name, use.Fault{Kind: use.MissingType, Message: "there is no type " + t.Name.String(), Ref: sources.Ref{Object: id}})
	}
	return n
}

func brackets(array bool) string {
	if array {
		return "[]"
	}
	return ""
}

// typeAlone is a column's nature without the values that it has now.
func (c column) typeAlone() *nature {
	if c.nature == nil {
		return nil
	}
	n := *c.nature
	n.rows, n.labels = nil, nil
	return &n
}

// ownType finds a user's type, or the table whose row is one.
func (r *resolver) ownType(name model.Name) *nature {
	n := &nature{typeName: name.Last(), settled: true}
	for _, namespace := range r.NamespacesOf(name) {
		if dataType := r.DB.DataType(namespace, name.Last()); dataType != nil {
			r.Found(use.MissingType, name)
			r.Found(use.MissingTable, name)
			r.Use(use.Use{Ref: sources.Ref{Object: lookup.IDOf(object.DataTypes, dataType)}, Reason: use.Refers, Certain: true})
			r.settleAs(n, dataType)
			return n
		}
	}
	if r.Dialect.WholeRows && (r.local[r.Key(name)] != nil || r.lookUp(name).Table != nil) {
		r.Found(use.MissingType, name)
		rows := r.columnsOf(r.named(name, use.Refers))
		n.shape = &relation{columns: withoutOrigins(rows.columns), whole: rows.whole}
	}
	return n
}

func (r *resolver) typeOfColumn(name model.Name) *nature {
	if len(name) < 2 {
		return &nature{settled: true}
	}
	row := r.typed(model.Type{Name: name.Qualifier(), Copy: model.RowOf})
	if row == nil || row.shape == nil {
		return nil
	}
	for _, c := range row.shape.columns {
		if !c.open && r.Same(c.name, name.Last()) {
			r.useColumn(c, use.Refers, false)
			return c.typeAlone()
		}
	}
	if !slices.ContainsFunc(row.shape.columns, isOpen) {
		r.noColumn(row.shape, name.Last())
	}
	return &nature{settled: true}
}

// settle finds the user's type that a field or attribute has.
func (r *resolver) settle(n *nature) {
	if n.settled {
		return
	}
	n.settled = true
	if n.table != nil {
		if extra := r.Extra(n.table, n.ref.Field); extra != nil && extra.DataType.Name != "" {
			r.settleAs(n, r.DB.DataType(extra.DataType.Namespace, extra.DataType.Name))
			return
		}
	}
	if name := r.TypeName(n.typeName); len(name) > 0 {
		defer r.Muted()()
		own := r.ownType(name)
		n.dataType, n.shape = own.dataType, own.shape
	}
}

// settleAs sees through domains.
func (r *resolver) settleAs(n *nature, dataType *object.DataType) {
	for i := 0; dataType != nil && dataType.Kind == object.Domain && len(dataType.MadeOf) > 0 && i < maxDomains; i++ {
		dataType = r.DB.DataType(dataType.MadeOf[0].Namespace, dataType.MadeOf[0].Name)
	}
	n.dataType = dataType
	if dataType == nil || len(dataType.Attributes) == 0 || !r.Spend(3*columnWork*len(dataType.Attributes)) {
		return
	}
	id := lookup.IDOf(object.DataTypes, dataType)
	n.shape = &relation{columns: model.Map(dataType.Attributes, func(a object.Attribute) column {
		return column{name: a.Name, unnamed: true, nature: &nature{ref: sources.Ref{Object: id, Field: a.Name}, typeName: a.Type}}
	})}
}

// compared notes the labels that a value is compared with or given, if it is an enum's.
func (r *resolver) compared(c column, labels []string) column {
	if len(labels) == 0 || c.nature == nil || !r.Active() {
		return c
	}
	r.settle(c.nature)
	r.Labels(c.dataType, labels)
	return c
}

// rowsOf lists the forms that a value may have as a row.
func (r *resolver) rowsOf(c column) []*relation {
	if c.nature == nil {
		return nil
	}
	if c.rows != nil {
		return c.rows
	}
	if r.settle(c.nature); c.shape != nil {
		return []*relation{c.shape}
	}
	return nil
}

// rowValue is a relation's row as one value.
func (r *resolver) rowValue(rel *relation) column {
	value := column{origins: r.wholeRow(rel)}
	if r.Dialect.Structs {
		value.members = rel.columns
	}
	if r.Wanted {
		value.nature = &nature{rows: []*relation{rel}, settled: true}
		r.noteWhole(rel)
	}
	return value
}

func (r *resolver) noteWhole(rel *relation) {
	for _, c := range rel.columns {
		if c.unnamed && c.table != nil {
			r.UsedWhole(c.table)
		}
	}
}

// spread is the fields of a row. Those of a type's shape come from wherever the value does.
func (r *resolver) spread(value column, row *relation) []column {
	columns := slices.Clone(row.columns)
	if value.nature == nil || value.rows == nil {
		for i := range columns {
			columns[i].origins, columns[i].members = value.origins, nil
		}
	}
	return columns
}

// starOf is the relation of "value.*".
func (r *resolver) starOf(value column) *relation {
	rows := r.rowsOf(value)
	if len(rows) == 1 && r.Spend(columnWork*len(rows[0].columns)) {
		return &relation{columns: r.spread(value, rows[0]), whole: rows[0].whole}
	}
	return &relation{columns: []column{{origins: value.origins, open: true}}}
}

// pick is one field of a value, or the value itself where field is empty.
func (r *resolver) pick(value column, field string) column {
	if field == "" {
		return value
	}
	rows := r.rowsOf(value)
	if len(rows) == 0 && value.members != nil {
		return r.member(value, field)
	}
	if len(rows) == 0 {
		r.Picked(field)
		return column{origins: value.origins}
	}
	// Where a record may have several forms, its branches choose one that has the field.
	if having := slices.DeleteFunc(slices.Clone(rows), func(row *relation) bool {
		return !r.has(row.columns, field) && !slices.ContainsFunc(row.columns, isOpen)
	}); len(having) > 0 {
		rows = having
	}
	var picked column
	for _, row := range rows {
		c := r.fieldIn(row, field)
		picked.origins, picked.nature = r.union(picked.origins, c.origins, r.flagged(row.shape, indirect, 0)), c.nature
	}
	if value.rows == nil {
		picked.origins = value.origins
	}
	return picked
}

// fieldIn is within for a record, whose first field of a name hides the others.
func (r *resolver) fieldIn(row *relation, field string) column {
	if i := slices.IndexFunc(row.columns, func(c column) bool { return !c.open && r.Same(c.name, field) }); i >= 0 {
		found, _ := r.listed(row.columns[i:i+1], field)
		return found
	}
	return r.within(row, field)
}
