package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/compare"
)

// RecordOptions say how far a read is trusted.
type RecordOptions struct {
	// Confirmed records a read even if most tables have vanished.
	Confirmed bool
	// Probe asks the source about fields that a sample no longer holds, so that real removals show.
	Probe bool
	// Repair stores the read even if nothing has changed, for a connection that is [Service.Damaged].
	Repair bool
	// Repack stores an unchanged read again where its layers are JSON, which is slow to load. Ask
	// [Service.Damaged] first, as the new layer would hide the damage and not repair the version.
	Repack bool
	// Reused is set where some tables were not read, but taken from the last version.
	Reused bool
	// tablesOnly is set for a read that did not ask for objects.
	tablesOnly bool
}

// Outcome is what recording a read came to. With neither part set, the structure was unchanged.
type Outcome struct {
	// Version is the new version, and Changes how many changes it has.
	Version *Version
	Changes int
	// Held says why nothing was recorded, and the last version was not confirmed either.
	Held string
	// ReadDigest is the head's ContentDigest if the head is just what was read, its estimates of rows
	// apart: nothing was carried into it, and no other read was recorded in its place.
	ReadDigest string
}

var (
	errHeadMoved = errors.New("another read was recorded meanwhile")
	errReadAgain = errors.New("tables and objects must be recorded from one read")
)

const (
	maxRereads = 3
	// estimateLife is a little under the week after which a pull reads everything.
	estimateLife = 6 * 24 * time.Hour
)

// Record compares a whole read with the last version, and stores a new one where it differs. It is
// all or nothing, and may read the source again. A read that began before the last recorded one changes nothing, and one made
// before the connection was repointed or its coverage changed is a Conflict.
func (s *Service) Record(ctx context.Context, readWith *Connection, snapshot *sources.Snapshot, options RecordOptions) (Outcome, error) {
	for rereads := 0; ; {
		connection, err := s.Connection(ctx, readWith.Tenant, readWith.Name)
		if err != nil {
			return Outcome{}, err
		}
		if connection.ID != readWith.ID || connection.Config != readWith.Config || !connection.Equal(readWith.Coverage) {
			return Outcome{}, fault.New(fault.Conflict, "the connection was edited during the read")
		}
		outcome, err := s.record(ctx, connection, snapshot, options)
		if rereads > 0 {
			outcome.ReadDigest = ""
		}
		switch {
		case errors.Is(err, errHeadMoved):
		case !errors.Is(err, errReadAgain):
			return outcome, err
		case rereads == maxRereads:
			return Outcome{}, fault.New(fault.Conflict, "the structure kept changing during the read")
		default:
			rereads++
			options.tablesOnly, options.Reused = false, false
			if snapshot, err = s.readWithObjects(ctx, connection); err != nil {
				return Outcome{}, err
			}
		}
	}
}

func (s *Service) readWithObjects(ctx context.Context, connection *Connection) (*sources.Snapshot, error) {
	source, err := s.Source(connection)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.recorder.rereads, cancel)()
	snapshot, _, err := s.engine.DiscoverObjects(ctx, source, sources.Live)
	return snapshot, err
}

func (s *Service) record(ctx context.Context, connection *Connection, snapshot *sources.Snapshot, options RecordOptions) (Outcome, error) {
	before := connection.Head
	// A later read of tables alone does not stand in for the first one of objects.
	late, bringsObjects := snapshot.CapturedAt.Before(before.CheckedAt), snapshot.HasObjects() && !before.Objects
	if late && !bringsObjects {
		return Outcome{ReadDigest: snapshot.ContentDigest()}, nil
	}
	head, repointed := connection.readHere(before), connection.Repointed()
	head.CheckedAt = snapshot.CapturedAt
	if bringsObjects {
		head.EstimatedAt = snapshot.CapturedAt
	}

	var earlier *sources.Snapshot
	if before.Layer > 0 && snapshot.ContentDigest() != before.ContentDigest {
		switch last, err := s.lastLayer(ctx, connection); {
		case err == nil:
			earlier = last.Snapshot
		case !options.Repair || !errors.Is(err, errUnreadable):
			return Outcome{}, err
		}
	}
	read := snapshot
	if earlier != nil && !repointed {
		covered := earlier.Within(connection.Coverage)
		if options.tablesOnly && before.Objects {
			return Outcome{}, s.checkTables(ctx, connection, earlier, covered, snapshot)
		}
		if kept := compare.KeepEstimates(covered, snapshot); options.Reused || head.CheckedAt.Sub(head.EstimatedAt) < estimateLife {
			read = kept
		} else if kept != snapshot {
			head.EstimatedAt = head.CheckedAt
		}
		snapshot = compare.Carry(covered, read, s.absence(ctx, connection, options))
		if late && !snapshot.SameTables(covered) {
			return Outcome{}, errReadAgain
		}
	}
	outcome, err := s.moveHead(ctx, connection, head, earlier, snapshot, options)
	outcome.ReadDigest = read.ContentDigest()
	return outcome, err
}

// checkTables deals with a read of tables alone, where the last version has objects too. It does not
// confirm that, as they may have changed. Both are read again where it shows a change, or where the
// version is halfway to being stale, so that a source which is only ever read live stays fresh.
func (s *Service) checkTables(ctx context.Context, connection *Connection, earlier, covered, fresh *sources.Snapshot) error {
	fresh = compare.CarryTables(covered, fresh, nil)
	age := fresh.CapturedAt.Sub(connection.FreshAt())
	if fresh.SameTables(earlier) && !connection.Stale(fresh.CapturedAt.Add(age)) {
		head := connection.Head
		head.TablesSeenAt = fresh.CapturedAt
		return s.commit(ctx, connection, head, nothingMore)
	}
	if massRemoval(covered, compare.Diff(covered, fresh, compare.Options{})) != "" {
		return nil
	}
	return errReadAgain
}

// moveHead stores what is new in the snapshot, if anything. earlier may be nil.
func (s *Service) moveHead(ctx context.Context, connection *Connection, head Head, earlier, snapshot *sources.Snapshot, options RecordOptions) (Outcome, error) {
	switch before := connection.Head; {
	case snapshot.ContentDigest() != before.ContentDigest:
		return s.recordChange(ctx, connection, head, earlier, snapshot, options)
	case options.Repair:
		return Outcome{}, s.repair(ctx, connection, head, snapshot)
	case options.Repack && !before.Packed:
		return Outcome{}, s.appendLayer(ctx, connection, head, nil, snapshot, nothingMore)
	}
	return Outcome{}, s.commit(ctx, connection, head, nothingMore)
}

// recordChange makes no version where only ids, warnings or the kinds that were read changed.
// earlier may be nil.
func (s *Service) recordChange(ctx context.Context, connection *Connection, head Head, earlier, snapshot *sources.Snapshot, options RecordOptions) (Outcome, error) {
	var changes []sources.Change
	if earlier != nil {
		// A table that the coverage now leaves out has not been removed.
		stillCovered, repointed := earlier.Within(connection.Coverage), connection.Repointed()
		head.HidKeys = head.HidKeys || stillCovered.HidesKeys()
		changes = compare.Diff(stillCovered, snapshot, compare.Options{IgnoreIDs: repointed})
		// Another database's tables are not expected, and its version could not stand in for this one's.
		if held := massRemoval(stillCovered, changes); held != "" && !options.Confirmed && !repointed {
			return Outcome{Held: held}, nil
		}
		if len(changes) == 0 && earlier.SameTables(snapshot) {
			return Outcome{}, s.appendLayer(ctx, connection, head, earlier, snapshot, s.followRenames(connection, earlier, snapshot, nil))
		}
	}
	follow := s.followRenames(connection, earlier, snapshot, changes)
	head.Version++
	version := &Version{TenantID: connection.Tenant.ID, ConnectionID: connection.ID, Number: head.Version, CapturedAt: snapshot.CapturedAt}
	err := s.appendLayer(ctx, connection, head, earlier, snapshot, func(ctx context.Context) error {
		version.Layer = connection.Head.Layer
		if err := s.store.AppendVersion(ctx, version, changes); err != nil {
			return err
		}
		return follow(ctx)
	})
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Version: version, Changes: len(changes)}, nil
}

func (s *Service) absence(ctx context.Context, connection *Connection, options RecordOptions) func(sources.TableID, []string) []string {
	if !options.Probe {
		return nil
	}
	return func(table sources.TableID, fields []string) (gone []string) {
		// A probe that fails confirms nothing, and the fields stay.
		exists, _ := connectionCatalog{s, connection, sources.Live}.Probe(ctx, table, fields)
		for field, found := range exists {
			if !found {
				gone = append(gone, field)
			}
		}
		return gone
	}
}

// massRemoval says why the changes are held, or nothing.
func massRemoval(earlier *sources.Snapshot, changes []sources.Change) string {
	expected, vanished := len(earlier.Tables()), 0
	for _, change := range changes {
		if change.Kind == sources.TableRemoved && earlier.TableAt(change.TableID).Parent() == nil {
			vanished++
		}
	}
	if 2*vanished <= expected {
		return ""
	}
	return fmt.Sprintf("%d of %d tables vanished at once, as when a grant is lost; the last version stands until an admin confirms", vanished, expected)
}

// commit moves the head, unless another read has moved it since the connection was loaded.
func (s *Service) commit(ctx context.Context, connection *Connection, head Head, write func(context.Context) error) error {
	return s.Locked(ctx, connection.Tenant.ID, func(ctx context.Context) error {
		current, err := s.store.Connection(ctx, connection.Tenant, connection.Name)
		if err != nil {
			return err
		}
		if current == nil || current.ID != connection.ID || current.Revision != connection.Revision ||
			current.Head.Layer != connection.Head.Layer || current.Head.CheckedAt.After(head.CheckedAt) && current.Head.Objects == head.Objects {
			return errHeadMoved
		}
		connection.Head = head
		if err := s.store.SetHead(ctx, connection); err != nil {
			return err
		}
		return write(ctx)
	})
}
