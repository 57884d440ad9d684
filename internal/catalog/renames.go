package catalog

import (
	"cmp"
	"context"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/notes"
	"github.com/schemagate/schemagate/sources"
)

// followRenames returns the write that moves annotations to the new names: those of a renamed table
// and of its parts, dropped ones included, and then those of renamed fields and objects.
func (s *Service) followRenames(connection *Connection, earlier, fresh *sources.Snapshot, changes []sources.Change) func(context.Context) error {
	if earlier == nil || connection.Repointed() {
		return nothingMore
	}
	renames := notes.FindRenames(earlier, fresh, changes)
	f := follower{
		book:   s.book(connection.Tenant.ID, connection.ID),
		before: &Snapshot{Snapshot: earlier, Connection: connection}, after: &Snapshot{Snapshot: fresh, Connection: connection},
		readAt: connection.Head.CheckedAt,
	}
	return func(ctx context.Context) error {
		if len(renames.Tables) > 0 {
			if err := f.follow(ctx, func(at *location) (renamed bool) {
				at.table, renamed = renames.Tables[at.table]
				return renamed
			}); err != nil {
				return err
			}
		}
		if len(renames.Fields)+len(renames.Objects) == 0 {
			return nil
		}
		f.formerTables = map[sources.TableID]sources.TableID{}
		for was, is := range renames.Tables {
			f.formerTables[is] = was
		}
		f.takenFields = map[notes.Field]bool{}
		for was, name := range renames.Fields {
			f.takenFields[notes.Field{Table: was.Table, Name: name}] = true
		}
		return f.follow(ctx, func(at *location) (renamed bool) {
			if len(at.steps) == 1 {
				at.steps[0], renamed = renames.Fields[notes.Field{Table: at.table, Name: at.steps[0]}]
			} else {
				at.object, renamed = renames.Objects[at.ref()]
			}
			return renamed
		})
	}
}

type follower struct {
	book          notes.Book
	before, after *Snapshot
	readAt        time.Time
	// These are set once the annotations are under their tables' new names.
	formerTables map[sources.TableID]sources.TableID
	takenFields  map[notes.Field]bool
}

func (f follower) follow(ctx context.Context, rename func(*location) bool) error {
	return f.book.Follow(ctx, f.readAt, func(urn asset.URN) *notes.Move {
		from, ok := parseLocation(urn)
		if !ok || from.connectionID != f.book.ConnectionID {
			return nil
		}
		if to, _ := parseLocation(urn); rename(&to) && to.urn() != urn {
			succeeded := from.in(f.after) != nil
			// Tools rebuild a table beside the old one, which they rename and keep for a while.
			return &notes.Move{To: to.urn(), Replaces: f.existed(to), Succeeded: succeeded, Rebuilt: succeeded && from.table != to.table}
		}
		if len(from.steps) == 1 && f.takenFields[notes.Field{Table: from.table, Name: from.steps[0]}] {
			return &notes.Move{Replaces: f.existed(from)}
		}
		return nil
	})
}

// existed reports whether something had this name before the renames.
func (f follower) existed(at location) bool {
	at.table = cmp.Or(f.formerTables[at.table], at.table)
	return at.in(f.before) != nil
}
