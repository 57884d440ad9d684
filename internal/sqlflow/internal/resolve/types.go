package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// maxDomains bounds a chain of domains.
const maxDomains = 8

// typed resolves a declared type. It returns nil where there is none.
func (r *resolver) typed(t model.Type) *nature {
	if len(t.Name) == 0 || !r.Wanted {
		return nil
	}
	switch v, fields := r.variable(t.Name); {
	case t.Copy == model.TypeOf && v != nil:
		return r.read(&variable{nature: v.nature, contents: contents{rows: v.contents.rows}}, fields).TypeAlone()
	case t.Copy == model.TypeOf:
		return r.typeOfColumn(t.Name)
	case t.Copy == model.RowOf && v != nil && v.cursor != nil:
		return nil // It takes the shape of what is fetched.
	case t.Name[0] == model.BuiltIn:
		return &nature{TypeName: t.Name.Last() + brackets(t.Array), Settled: true, Scalar: true}
	}
	n := r.ownType(t.Name)
	switch {
	case n.DataType != nil || n.Shape != nil:
		n.TypeName += brackets(t.Array)
	case t.Copy == model.RowOf:
		n.Shape = &relation{Columns: trace.WithoutOrigins(r.ColumnsOf(r.named(t.Name, use.Refers)).Columns)}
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

// ownType finds a user's type, or the table whose row is one.
func (r *resolver) ownType(name model.Name) *nature {
	n := &nature{TypeName: name.Last(), Settled: true}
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
		rows := r.ColumnsOf(r.named(name, use.Refers))
		n.Shape = &relation{Columns: trace.WithoutOrigins(rows.Columns), Whole: rows.Whole}
	}
	return n
}

func (r *resolver) typeOfColumn(name model.Name) *nature {
	if len(name) < 2 {
		return &nature{Settled: true}
	}
	row := r.typed(model.Type{Name: name.Qualifier(), Copy: model.RowOf})
	if row == nil || row.Shape == nil {
		return nil
	}
	for _, c := range row.Shape.Columns {
		if !c.Open && r.Same(c.Name, name.Last()) {
			r.UseColumn(c, use.Refers, false)
			return c.TypeAlone()
		}
	}
	if !slices.ContainsFunc(row.Shape.Columns, trace.IsOpen) {
		r.noColumn(row.Shape, name.Last())
	}
	return &nature{Settled: true}
}

// settle finds the user's type that a field or attribute has.
func (r *resolver) settle(n *nature) {
	if n.Settled {
		return
	}
	n.Settled = true
	if n.Table != nil {
		if extra := r.Extra(n.Table, n.Ref.Field); extra != nil && extra.DataType.Name != "" {
			r.settleAs(n, r.DB.DataType(extra.DataType.Namespace, extra.DataType.Name))
			return
		}
	}
	if name := r.TypeName(n.TypeName); len(name) > 0 {
		defer r.Muted()()
		own := r.ownType(name)
		n.DataType, n.Shape = own.DataType, own.Shape
	}
}

// settleAs sees through domains.
func (r *resolver) settleAs(n *nature, dataType *object.DataType) {
	for i := 0; dataType != nil && dataType.Kind == object.Domain && len(dataType.MadeOf) > 0 && i < maxDomains; i++ {
		dataType = r.DB.DataType(dataType.MadeOf[0].Namespace, dataType.MadeOf[0].Name)
	}
	n.DataType = dataType
	if dataType == nil || len(dataType.Attributes) == 0 || !r.Spend(3*columnWork*len(dataType.Attributes)) {
		return
	}
	id := lookup.IDOf(object.DataTypes, dataType)
	n.Shape = &relation{Columns: model.Map(dataType.Attributes, func(a object.Attribute) column {
		return column{Name: a.Name, Unnamed: true, Nature: &nature{Ref: sources.Ref{Object: id, Field: a.Name}, TypeName: a.Type}}
	})}
}

// compared notes the labels that a value is compared with or given, if it is an enum's.
func (r *resolver) compared(c column, labels []string) column {
	if len(labels) == 0 || c.Nature == nil || !r.Active() {
		return c
	}
	r.settle(c.Nature)
	r.Labels(c.DataType, labels)
	return c
}

// rowsOf lists the forms that a value may have as a row.
func (r *resolver) rowsOf(c column) []*relation {
	if c.Nature == nil {
		return nil
	}
	if c.Rows != nil {
		return c.Rows
	}
	if r.settle(c.Nature); c.Shape != nil {
		return []*relation{c.Shape}
	}
	return nil
}

// starOf is the relation of "value.*".
func (r *resolver) starOf(value column) *relation {
	rows := r.rowsOf(value)
	if len(rows) == 1 && r.Spend(columnWork*len(rows[0].Columns)) {
		return &relation{Columns: r.Spread(value, rows[0]), Whole: rows[0].Whole}
	}
	return &relation{Columns: []column{{Origins: value.Origins, Open: true}}}
}

// pick is one field of a value, or the value itself where field is empty.
func (r *resolver) pick(value column, field string) column {
	if field == "" {
		return value
	}
	rows := r.rowsOf(value)
	if len(rows) == 0 && value.Members != nil {
		return r.Member(value, field)
	}
	if len(rows) == 0 {
		r.Picked(field)
		return column{Origins: value.Origins}
	}
	// Where a record may have several forms, its branches choose one that has the field.
	if having := slices.DeleteFunc(slices.Clone(rows), func(row *relation) bool {
		return !r.Has(row.Columns, field) && !slices.ContainsFunc(row.Columns, trace.IsOpen)
	}); len(having) > 0 {
		rows = having
	}
	var picked column
	for _, row := range rows {
		c := r.fieldIn(row, field)
		picked.Origins, picked.Nature = r.Union(picked.Origins, c.Origins, r.Flagged(row.Shape, trace.Indirect, 0)), c.Nature
	}
	if value.Rows == nil {
		picked.Origins = value.Origins
	}
	return picked
}

// fieldIn is within for a record, whose first field of a name hides the others.
func (r *resolver) fieldIn(row *relation, field string) column {
	if i := slices.IndexFunc(row.Columns, func(c column) bool { return !c.Open && r.Same(c.Name, field) }); i >= 0 {
		found, _ := r.Listed(row.Columns[i:i+1], field)
		return found
	}
	return r.within(row, field)
}
