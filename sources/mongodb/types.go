package mongodb

import (
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/schemagate/schemagate/sources"
)

// typeSet has a bit for each BSON type.
type typeSet uint32

// aliases are the names that $type gives.
var aliases = map[bson.Type]string{
	bson.TypeDouble: "double", bson.TypeString: "string", bson.TypeEmbeddedDocument: "object", bson.TypeArray: "array",
	bson.TypeBinary: "binData", bson.TypeUndefined: "undefined", bson.TypeObjectID: "objectId", bson.TypeBoolean: "bool",
	bson.TypeDateTime: "date", bson.TypeNull: "null", bson.TypeRegex: "regex", bson.TypeDBPointer: "dbPointer",
	bson.TypeJavaScript: "javascript", bson.TypeSymbol: "symbol", bson.TypeCodeWithScope: "javascriptWithScope", bson.TypeInt32: "int",
	bson.TypeTimestamp: "timestamp", bson.TypeInt64: "long", bson.TypeDecimal128: "decimal", bson.TypeMinKey: "minKey", bson.TypeMaxKey: "maxKey",
}

var typesByAlias = func() map[string]typeSet {
	types := map[string]typeSet{}
	for kind, alias := range aliases {
		types[alias] = setOf(kind)
	}
	return types
}()

const (
	null       typeSet = 1<<bson.TypeNull | 1<<bson.TypeUndefined
	containers typeSet = 1<<bson.TypeEmbeddedDocument | 1<<bson.TypeArray
	numbers    typeSet = 1<<bson.TypeDouble | 1<<bson.TypeInt32 | 1<<bson.TypeInt64 | 1<<bson.TypeDecimal128
)

func setOf(kind bson.Type) typeSet {
	switch kind {
	case bson.TypeMinKey:
		return 1 << 30
	case bson.TypeMaxKey:
		return 1 << 31
	}
	return 1 << kind
}

// actualType is the type of a value in a document.
func actualType(value bson.RawValue) typeSet { return setOf(value.Type) }

// namedType is the type that a value in a shape stands for. It is empty for moreElements.
func namedType(value bson.RawValue) typeSet {
	if alias, ok := value.StringValueOK(); ok {
		return typesByAlias[alias]
	}
	return actualType(value)
}

// String leaves null to a field's Nullable, unless nothing else was seen.
func (s typeSet) String() string {
	if s&^null == 0 {
		return aliases[bson.TypeNull]
	}
	var names []string
	for alias, kind := range typesByAlias {
		if s&^null&kind != 0 {
			names = append(names, alias)
		}
	}
	slices.Sort(names)
	return strings.Join(names, sources.TypeSeparator)
}

// uniform reports whether the set has one type, taking all numbers for one and ignoring null.
func (s typeSet) uniform() bool {
	s &^= null
	return s&(s-1) == 0 || s&^numbers == 0
}
