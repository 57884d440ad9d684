package lineage

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
)

// current returns the tenant's index, no older than the view nor than what is stored now.
func (s *Service) current(ctx context.Context, view *catalog.View) (*Index, error) {
	tenantID := view.Tenant.ID
	head, err := s.Journal.LineageHead(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	x, known := s.indexes.GetIfPresent(tenantID)
	if !known {
		x, _ = s.indexes.SetIfAbsent(tenantID, newIndex(s.graphQuota))
	}
	x.mu.RLock()
	fresh := x.revision == head.Revision && !x.behind(view)
	x.mu.RUnlock()
	if fresh {
		return x, nil
	}

	// Others wait for the same update, so it outlives a caller who gives up.
	ctx = context.WithoutCancel(ctx)
	x.updating.Lock()
	defer x.updating.Unlock()
	u := &update{Index: x, kinds: s.kinds, dirty: map[*unit]bool{}, changedDatabases: map[*identity.Database]bool{}}
	if view, err = s.Options.Catalog.ViewAfter(ctx, x.View, view); err != nil {
		return nil, err
	}
	leave, err := s.admitUpdate(ctx, tenantID, x.View == nil)
	if err != nil {
		return nil, err
	}
	defer leave()
	if x.View == nil && head.Revision > 0 {
		err = s.load(ctx, u, view, head)
	} else {
		err = s.catchUp(ctx, u, view, head)
	}
	if err != nil {
		return nil, err
	}
	if u.unreadable != nil {
		// The rest of the graph is worth more than the record, which its next write replaces.
		s.Options.Logger.Error("a lineage record cannot be read", "tenant", view.Tenant.Slug, "error", u.unreadable)
	}
	s.indexes.Set(tenantID, x) // to weigh it again
	return x, nil
}

func (x *Index) behind(view *catalog.View) bool {
	return x.View == nil || x.View.Tenant.Revision != view.Tenant.Revision
}

// update gathers the units that have to be compiled again.
type update struct {
	*Index
	kinds map[journal.Kind]*Kind
	// dirty are in the graph or have been replaced, and added are new.
	dirty            map[*unit]bool
	added            []*unit
	changedDatabases map[*identity.Database]bool
	// unreadable is the error of any record that could not be decoded.
	unreadable error
}

func (u *update) dirtyAt(at identity.Key) {
	for _, n := range u.tables[at] {
		for _, user := range n.users {
			u.dirty[user.unit] = true
		}
	}
}

func (u *update) setView(view *catalog.View, members []identity.Member) {
	before, earlier := u.Databases, map[string]*identity.Database{}
	for _, db := range before.All {
		earlier[db.Signature] = db
	}
	var all []*identity.Database
	moved := false
	for _, group := range identity.Group(members) {
		db := identity.NewDatabase(group)
		if kept := earlier[db.Signature]; kept != nil {
			u.setMembers(kept, db.Members)
			db = kept
		} else {
			moved, u.changedDatabases[db] = true, true
		}
		all = append(all, db)
	}
	u.Databases = identity.NewDatabases(all)
	if moved || len(all) != len(before.All) {
		u.dirtyMoved(before)
		u.memos.Clear()
	}
	if u.View == nil || u.View.Shape != view.Shape {
		u.epoch++
		u.setFromCatalog(view)
		for n := range u.skeletonsOfDatabases {
			u.unsign(n) // Its owner is its connection's.
		}
	}
	u.View = view
	u.forgetMemos()
}

func (x *Index) skeletonsOfDatabases(yield func(*Node) bool) {
	for at, nodes := range x.tables {
		for _, n := range nodes {
			if at.Database != nil && !n.Recorded && !yield(n) {
				return
			}
		}
	}
}

func (u *update) setMembers(db *identity.Database, members []identity.Member) {
	for i, m := range members {
		if was := db.Members[i]; !was.SameLatest(m.Connection) {
			u.changedDatabases[db] = true
			for _, id := range identity.ChangedTables(was.Snapshot, m.Snapshot) {
				u.dirtyAt(identity.KeyIn(db, id))
				u.dirtyWords(was.Snapshot, id)
				u.dirtyWords(m.Snapshot, id)
			}
			for _, id := range identity.ChangedObjects(was.Snapshot, m.Snapshot) {
				u.dirtyObject(id)
			}
		}
	}
	db.Members = members
}

// dirtyMoved finds the units whose names belong to another database than they did, or to one at last.
func (u *update) dirtyMoved(before identity.Databases) {
	shrunk := before.ShrunkIn(u.Databases)
	for at, nodes := range u.tables {
		moved := at.Database != nil && shrunk[at.Database]
		for _, n := range nodes {
			// Where no database is gone, only a name that was a database's can have found one.
			for i := 0; !moved && n.ID.Name != "" && at.Database == nil && i < len(n.users); i++ {
				moved = u.Databases.Claims(n.users[i].dataset)
			}
		}
		if moved {
			u.dirtyAt(at)
		}
	}
	for _, unit := range u.units {
		// A call that is tied to no connection may be of any database's routine.
		if id := unit.connectionID; id == "" && len(unit.watched) > 0 || before.ByConnection[id] != u.Databases.ByConnection[id] {
			u.dirty[unit] = true
		}
	}
}

func (u *update) setFromCatalog(view *catalog.View) {
	for _, was := range u.fromCatalog {
		u.dirty[was] = true
		delete(u.units, was.id)
	}
	u.fromCatalog = nil
	for _, kind := range u.kinds {
		if kind.FromCatalog == nil {
			continue
		}
		for _, found := range kind.FromCatalog(view) {
			added := &unit{id: kind.Letter.ID(string(found.URN())), kind: kind, facts: found}
			u.units[added.id] = added
			u.added, u.fromCatalog = append(u.added, added), append(u.fromCatalog, added)
		}
	}
}

// setRecords takes every record that there is if whole is set, and otherwise those that changed.
func (u *update) setRecords(records []journal.Record, whole bool) {
	if whole {
		gone := maps.Clone(u.units)
		for _, record := range records {
			delete(gone, record.ID)
		}
		for id, unit := range gone {
			if unit.kind.FromCatalog == nil {
				records = append(records, journal.Record{ID: id})
			}
		}
	}
	for _, record := range records {
		was := u.units[record.ID]
		if was != nil && bytes.Equal(was.body, record.Body) {
			was.receivedAt = record.ReceivedAt
			continue
		}
		u.dirtyWatchers(topic{record: record.ID})
		var added *unit
		kind := cmp.Or(u.kinds[journal.Kind(record.ID[0])], unknownKind)
		if len(record.Body) > 0 && (kind.Blank == nil || !kind.Blank(record.Body)) {
			added = &unit{id: record.ID, kind: kind, body: record.Body, receivedAt: record.ReceivedAt}
			u.units[record.ID], u.added = added, append(u.added, added)
		} else if was != nil {
			delete(u.units, record.ID)
		}
		if was != nil {
			u.dirty[was] = true
			u.changedDatabases[u.Databases.ByConnection[was.connectionID]] = true
		}
		if kind.Symlinks != nil {
			u.setSymlinks(was, added)
		}
	}
}

// setSymlinks takes nil for a record that was not there, or no longer is. It has to run before any
// unit is compiled, since symlinks change what names resolve to.
func (u *update) setSymlinks(was, added *unit) {
	var before, after map[identity.Table]asset.DatasetID
	if was != nil {
		before = was.kind.Symlinks(was.body)
	}
	if added != nil {
		after = added.kind.Symlinks(added.body)
	}
	for _, key := range u.symlinks.Replace(before, after) {
		u.epoch++
		u.dirtyAt(key)
	}
}

// compileDirty goes on until no unit has seen other columns than are declared now. Records whose
// descriptions keep changing one another are cut short.
func (u *update) compileDirty() {
	const maxRounds = 1000
	for round := 0; round < maxRounds && len(u.dirty)+len(u.added) > 0; round++ {
		u.compileRound()
	}
	clear(u.dirty)
}

func (u *update) compileRound() {
	u.retract(u.dirty)
	// A record may have been replaced while the others were read.
	units := slices.DeleteFunc(u.added, func(added *unit) bool { return u.dirty[added] })
	for unit := range u.dirty {
		if u.units[unit.id] == unit {
			units = append(units, unit)
		}
	}
	clear(u.dirty)
	c := newCompiler(u.Index)
	for _, describing := range []bool{true, false} {
		for _, unit := range units {
			if unit.kind.Describes == describing {
				u.compileUnit(c, unit)
			}
		}
		u.settle()
	}
	u.added = units[:0]
}

func (u *update) compileUnit(c *Compiler, unit *unit) {
	if err := c.compile(unit); err != nil {
		u.unreadable = err
	}
	if unit.connectionID != "" {
		u.changedDatabases[u.Databases.ByConnection[unit.connectionID]] = true
	}
}

func (u *update) forgetMemos() {
	for key := range u.memos.Range {
		if u.changedDatabases[key.(memoKey).db] {
			u.memos.Delete(key)
		}
	}
}

func (u *update) finish() {
	u.compileDirty()
	u.compileLeftOut()
	u.forgetMemos()
	footprint := u.weight
	for _, db := range u.Databases.All {
		for _, m := range db.Members {
			footprint += m.Head.Tables * catalog.BytesPerTable
		}
	}
	u.footprint.Store(int64(footprint))
}
