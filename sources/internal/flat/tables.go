package flat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

// Tables gathers tables under the key by which a catalog's rows refer to them. Rows of a table that
// was never added are ignored: it is hidden, or was created between two queries. The zero value is empty.
type Tables[K comparable] struct {
	list        []sources.Table
	places      map[K]int
	foreignKeys map[constraint[K]]int
}

// maxGathered bounds the memory that a server can make us spend: a table costs far more than its
// row. It is above sources.MaxTables, which applies after include and exclude.
const maxGathered = 2 * sources.MaxTables

type constraint[K comparable] struct {
	table K
	name  string
}

// Grow makes room for n more tables.
func (t *Tables[K]) Grow(n int) {
	n = min(n, maxGathered)
	if t.places == nil {
		t.places, t.foreignKeys = make(map[K]int, n), map[constraint[K]]int{}
	}
	t.list = slices.Grow(t.list, n)
}

// Add starts a table.
func (t *Tables[K]) Add(key K, table sources.Table) {
	if len(t.list) > maxGathered {
		return
	}
	t.Grow(1)
	t.places[key] = len(t.list)
	t.list = append(t.list, table)
}

// Err reports that there were too many tables to keep, so that List is incomplete.
func (t *Tables[K]) Err() error {
	if len(t.list) > maxGathered {
		return &sources.Failure{Reason: sources.ReasonOther, Detail: fmt.Sprintf("it has more than %d tables", maxGathered)}
	}
	return nil
}

// At is the table under a key, or nil. The pointer holds until the next Add.
func (t *Tables[K]) At(key K) *sources.Table {
	if place, ok := t.places[key]; ok {
		return &t.list[place]
	}
	return nil
}

// AddField appends a field.
func (t *Tables[K]) AddField(key K, field sources.Field) {
	if table := t.At(key); table != nil {
		table.Fields = append(table.Fields, field)
	}
}

// AddPrimaryKey appends a field to the primary key.
func (t *Tables[K]) AddPrimaryKey(key K, field string) {
	if table := t.At(key); table != nil {
		table.PrimaryKey = append(table.PrimaryKey, field)
	}
}

// AddForeignKey appends a pair of fields to the table's foreign key of the given name.
func (t *Tables[K]) AddForeignKey(key K, name, field string, target sources.TableID, targetField string) {
	table := t.At(key)
	if table == nil {
		return
	}
	place, known := t.foreignKeys[constraint[K]{key, name}]
	if !known {
		place = len(table.ForeignKeys)
		t.foreignKeys[constraint[K]{key, name}] = place
		table.ForeignKeys = append(table.ForeignKeys, sources.ForeignKey{Target: target})
	}
	foreignKey := &table.ForeignKeys[place]
	foreignKey.Fields, foreignKey.TargetFields = append(foreignKey.Fields, field), append(foreignKey.TargetFields, targetField)
}

// List is the tables in the order in which they were added.
func (t *Tables[K]) List() []sources.Table { return t.list }

// IDs names the tables.
func IDs(tables []sources.Table) []sources.TableID {
	ids := make([]sources.TableID, len(tables))
	for i := range tables {
		ids[i] = tables[i].TableID
	}
	return ids
}

// Interner keeps one copy of each text that repeats, such as a type's name.
type Interner map[string]string

// Of is text as valid UTF-8. It allocates only the first time.
func (i Interner) Of(text []byte) string {
	kept, ok := i[string(text)]
	if !ok {
		key := string(text)
		kept = strings.ToValidUTF8(key, "\uFFFD")
		i[key] = kept
	}
	return kept
}
