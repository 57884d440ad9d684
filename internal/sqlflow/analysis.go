package sqlflow

import (
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/resolve"
	"github.com/schemagate/schemagate/sources"
)

// The answers, which are described where they are made.
type (
	Catalog  = lookup.Catalog
	Analysis = finding.Analysis
	TableRef = finding.TableRef
	Read     = finding.Read
	Write    = finding.Write
	Flow     = finding.Flow
	Call     = finding.Call
)

// UnknownColumns is the entry of an Analysis's Columns for a star that could not be expanded.
const UnknownColumns = finding.UnknownColumns

// MaxWork bounds the resolving of one script, in units of about 5 ns.
const MaxWork = lookup.MaxWork

// The most memory that is in use for each unit of work, and for each byte that is parsed.
const (
	BytesPerWork = 8
	BytesPerText = 128
)

// InSnapshot is the catalog of one snapshot. A nil snapshot knows no table.
func InSnapshot(snapshot *sources.Snapshot) Catalog { return snapshotCatalog{snapshot} }

type snapshotCatalog struct{ snapshot *sources.Snapshot }

func (c snapshotCatalog) Table(name []sources.Identifier) *sources.Table {
	if c.snapshot == nil {
		return nil
	}
	return c.snapshot.Resolve(name...)
}

// Resolve reads the script against the tables that exist now. Its work is bounded.
func (s *Script) Resolve(catalog Catalog) Analysis {
	return s.ResolveWithin(catalog, func(int) bool { return true })
}

// ResolveWithin is Resolve that asks before each stretch of work. Once that is refused it follows
// only tables, and every read is uncertain.
func (s *Script) ResolveWithin(catalog Catalog, afford func(work int) bool) Analysis {
	if catalog == nil {
		catalog = InSnapshot(nil)
	}
	return resolve.Analyze(&s.stored, catalog, afford)
}

// Words lists, in lower case and with repeats, every name and known word that the script holds.
func (s *Script) Words() (words []string) {
	s.stored.EachName(func(name string) { words = append(words, strings.ToLower(name)) })
	return words
}

// MayBeUnfollowed is false only for a routine whose statements were all read, and that builds no SQL. It resolves nothing.
func (s *Script) MayBeUnfollowed() (may bool) {
	if s.stored.Routine != nil {
		model.Each(s.stored.Routine.Body, func(s *model.Statement) { may = may || s.Built || s.Kind == model.Unread })
	}
	return may
}

// RunsAsOwner reports whether it is a PostgreSQL routine with SECURITY DEFINER.
func (s *Script) RunsAsOwner() bool { return s.stored.Routine != nil && s.stored.Routine.AsOwner }

// Database is all of a database but its code.
type Database = lookup.Structure

// Resolution is code, read against a database.
type Resolution = finding.Resolution

// ResolveCode reads the script as the code of something, which the engine says has bound some
// things. body gives a routine's script, or nil.
func (s *Script) ResolveCode(of sources.Ref, bound []sources.Ref, db Database, body func(sources.ObjectID) *Script, afford func(work int) bool) Resolution {
	return resolve.Code(&s.stored, of, bound, withBodies{db, body}, afford)
}

type withBodies struct {
	Database
	body func(sources.ObjectID) *Script
}

func (db withBodies) Body(routine sources.ObjectID) *model.Routine {
	if script := db.body(routine); script != nil {
		return script.stored.Routine
	}
	return nil
}
