package identity

import (
	"cmp"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/sources"
)

// Table is what a dataset resolves to.
type Table struct {
	Key
	ID sources.TableID
	// Recorded is set where a snapshot holds the table.
	Recorded bool
}

// Key is shared by the tables whose names differ only in case, since a new one of them may change what
// the name of another resolves to.
type Key struct {
	Database *Database
	// elsewhere is the server of a table that no connection reaches or, without a dialect, the namespace.
	elsewhere string
	dialect   sources.Dialect
	database  string
	Folded    sources.TableID
}

func KeyIn(db *Database, id sources.TableID) Key {
	return Key{Database: db, Folded: sources.TableID{Namespace: strings.ToLower(id.Namespace), Name: strings.ToLower(id.Name)}}
}

// FieldRule is that of the table's engine, and exact for a file or a topic.
func (k Key) FieldRule() sources.CaseRule {
	if k.Database != nil {
		return k.Database.Rules.Fields
	}
	return k.dialect.Traits().Fields
}

// Table finds the table of one reading of a name.
func (all Databases) Table(name Name) Table {
	if name.Dialect == "" {
		return Table{Key: Key{elsewhere: name.Dataset.Namespace, Folded: sources.TableID{Name: name.Dataset.Name}}}
	}
	db, rules := all.at(name), sources.DefaultRules(sources.Config{Dialect: name.Dialect})
	if db != nil {
		rules = db.Rules
	}
	id := name.TableID(&rules)
	found := Table{Key: KeyIn(db, id), ID: id}
	if db == nil {
		at := name.Address()
		found.dialect, found.elsewhere, found.database = at.Dialect, at.Server, at.Database
	} else if table := db.resolve(id, [2]bool{name.schema.Quoted || name.schema.Text == "", name.table.Quoted}); table != nil {
		return db.RecordedTable(table.TableID)
	}
	// PostgreSQL's producers give a name as the catalog has it, so it is not folded.
	switch rules.Tables {
	case sources.IgnoreCase:
		found.ID = found.Folded
	case sources.FoldUpper:
		found.ID = sources.TableID{Namespace: upperUnless(name.schema.Quoted, id.Namespace), Name: upperUnless(name.table.Quoted, id.Name)}
	}
	return found
}

func upperUnless(quoted bool, name string) string {
	if quoted {
		return name
	}
	return strings.ToUpper(name)
}

// resolve tells visit of each reading that it tries, the last included.
func (all Databases) resolve(dataset asset.DatasetID, visit func(Table, asset.DatasetID)) Table {
	likely, literal := readings(dataset)
	if literal.Dialect != "" {
		found := all.Table(literal)
		visit(found, dataset)
		if found.Recorded {
			return found
		}
	}
	found := all.Table(likely)
	visit(found, likely.Dataset)
	return found
}

// RecordedTable is for a table that one of the database's snapshots holds.
func (db *Database) RecordedTable(id sources.TableID) Table { return Table{KeyIn(db, id), id, true} }

// Detached shares no memory with the name that it was resolved from.
func (t Table) Detached() Table {
	if !t.Recorded {
		for _, text := range []*string{&t.elsewhere, &t.database, &t.ID.Namespace, &t.ID.Name, &t.Folded.Namespace, &t.Folded.Name} {
			*text = strings.Clone(*text)
		}
	}
	return t
}

// Order sorts tables the same way on every replica.
func (t Table) Order() string {
	within := t.elsewhere
	if t.Database != nil {
		within = t.Database.Members[0].Name
	} else if t.dialect != "" {
		within = string(t.dialect) + " " + t.elsewhere + " " + t.database
	}
	return within + "\x00" + t.ID.Namespace + "\x00" + cmp.Or(t.ID.Name, t.Folded.Name)
}
