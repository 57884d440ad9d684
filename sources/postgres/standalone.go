package postgres

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

var (
	routinesSQL   = load("visible", "standalone", "routines")
	dataTypesSQL  = load("visible", "standalone", "data_types")
	sequencesSQL  = load("visible", "standalone", "sequences")
	namespacesSQL = load("visible", "standalone", "namespaces")
	searchPathSQL = load("search_path")
	extensionsSQL = load("extensions")
)

func (o *objectReader) standaloneStatements() []statement {
	var path []string
	return []statement{
		{sql: routinesSQL, each: o.addRoutine},
		{sql: sequencesSQL, each: o.addSequence},
		{sql: searchPathSQL, each: func(r row) { path = slices.Concat(o.conn.clientPath, splitPath(r.text(0))) }},
		{sql: namespacesSQL, each: func(r row) {
			o.add(object.Namespaces.Object(object.Namespace{Name: r.text(0), Comment: r.text(1), Searched: slices.Index(path, r.text(0)) + 1}))
		}},
		{sql: extensionsSQL, each: func(r row) {
			o.add(object.Extensions.Object(object.Extension{
				Name: r.text(0), Namespace: r.text(1), Tables: r.list(2).texts(), Types: r.list(3).texts(), Routines: r.list(4).texts(),
			}))
		}},
	}
}

func (o *objectReader) add(standalone sources.Object) {
	o.standalone = append(o.standalone, standalone)
}

var pathItem = regexp.MustCompile(`"(?:[^"]|"")*"|[^,\s]+`)

// splitPath leaves out "$user", as there is no telling who will run a statement.
func splitPath(setting string) (path []string) {
	for _, item := range pathItem.FindAllString(setting, -1) {
		if len(item) > 1 && item[0] == '"' {
			item = strings.ReplaceAll(item[1:len(item)-1], `""`, `"`)
		} else {
			item = sources.FoldLower.Fold(item)
		}
		if item != "$user" {
			path = append(path, item)
		}
	}
	return path
}

var routineKinds = map[byte]object.RoutineKind{'f': object.Function, 'w': object.Function, 'p': object.Procedure, 'a': object.Aggregate}

func (o *objectReader) addRoutine(r row) {
	routine := object.Routine{
		Namespace: r.text(1), Name: r.text(2), Kind: routineKinds[r[3][0]], Overload: "(" + r.text(4) + ")", Arguments: splitList(r.text(4)),
		Optional: int(r.int16(6)), Variadic: r.flag(7), Returns: r.text(8), Language: r.text(9), Comment: r.text(10), Body: r.digest(11),
	}
	if !r.null(5) {
		routine.Arguments = r.list(5).texts()
	}
	// Defaults and a standard body are stored as trees, and only their SQL is the same in every database.
	var trees *expression
	switch at := (address{class: pgProc, oid: r.oid(0)}); {
	case r.flag(13):
		trees = o.expressions.addAlone(at, wholeRow, heldLocks)
	case routine.Optional > 0:
		trees = o.expressions.addAlone(at, firstPart, noLock)
	default:
		o.add(object.Routines.Object(routine))
		return
	}
	routine.Stored = object.Digest(routine.Body + r.digest(12))
	o.later(func() {
		routine.Body = object.Digest(routine.Body + trees.text)
		if unprinted(trees) {
			routine.Body, o.standalone = "", locked(o.standalone, object.Routines.Name)
		}
		o.add(object.Routines.Object(routine))
	})
}

var typeKinds = map[byte]object.TypeKind{
	'e': object.Enum, 'd': object.Domain, 'c': object.Composite, 'r': object.OtherType, 'b': object.OtherType,
}

func (o *objectReader) addDataType(r row) {
	dataType := object.DataType{
		Namespace: r.text(1), Name: r.text(2), Kind: typeKinds[r[3][0]], Comment: r.text(6), Labels: r.list(7).texts(),
		BaseType: r.text(8), NotNull: r.flag(9),
	}
	for _, form := range r.list(4).oids() {
		o.typeIDs[form] = sources.ObjectID{Kind: object.DataTypes.Name, Namespace: dataType.Namespace, Name: dataType.Name}
	}
	o.expressions.enums[r.text(5)] = dataType.Kind == object.Enum
	if !o.wantsStandalone() {
		return
	}
	attributeTypes := r.list(12)
	for i, name := range r.list(11).texts() {
		dataType.Attributes = append(dataType.Attributes, object.Attribute{Name: name, Type: attributeTypes.text(i)})
	}
	var value *expression
	if r.flag(10) {
		value = o.expressions.addAlone(address{class: pgType, oid: r.oid(0)}, wholeRow, noLock)
	}
	var checks []*expression
	for _, oid := range r.list(15).oids() {
		checks = append(checks, o.expressions.addAlone(address{class: pgConstraint, oid: oid}, wholeRow, noLock))
	}
	parts, checkNames := r.list(13).oids(), r.list(14).texts()
	o.later(func() {
		if unprinted(value) || unprinted(checks...) {
			o.standalone = locked(o.standalone, object.DataTypes.Name)
			return
		}
		dataType.Default = o.expressions.mask(value.sql())
		for i, check := range checks {
			own := object.Own{Name: checkNames[i]}
			dataType.Checks = append(dataType.Checks, object.Constraint{Own: own, Kind: object.Check, Expression: o.expressions.mask(check.text)})
		}
		for _, part := range parts {
			if id, listed := o.typeIDs[part]; listed && !slices.Contains(dataType.MadeOf, id) {
				dataType.MadeOf = append(dataType.MadeOf, id)
			}
		}
		o.add(object.DataTypes.Object(dataType))
	})
}

func (o *objectReader) addSequence(r row) {
	sequence := object.Sequence{Namespace: r.text(0), Name: r.text(1)}
	if r.null(2) {
		o.add(object.Sequences.Object(sequence))
		return
	}
	table, column := r.oid(2), r.int32(3)
	o.names.want(table, column)
	o.later(func() {
		if id := o.names.table(table); id.Name != "" {
			sequence.OwnedBy = sources.Ref{Table: id, Field: o.names.field(table, column)}
		}
		o.add(object.Sequences.Object(sequence))
	})
}
