package pull

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// Bookmark lets a connection's next pull skip what has not changed. Its JSON form is stored.
type Bookmark struct {
	// Fingerprints vouch for their namespaces in the structure that has this ContentDigest, as read
	// under this Revision of the connection.
	Fingerprints  map[string]string `json:"fingerprints"`
	ContentDigest string            `json:"contentDigest"`
	Revision      int64             `json:"revision"`
	// Objects is unset in the bookmark of a release that read none.
	Objects bool `json:"objects"`
	// WholeAt is when a pull last skipped nothing.
	WholeAt time.Time `json:"wholeAt"`
	// FollowedUp is set once Options.AfterPull has succeeded.
	FollowedUp bool `json:"followedUp"`
}

// wholeReadInterval bounds the life of what fingerprints cannot show: a change that a read saw, and
// that was made and undone between the fingerprints before and after it.
const wholeReadInterval = 7 * 24 * time.Hour

func (s *Service) pullConnection(ctx context.Context, connection *catalog.Connection, confirmed bool) (none schedule.Result, err error) {
	damaged, err := s.catalog.Damaged(ctx, connection)
	if err != nil {
		return none, err
	}
	reading, bookmark, err := s.prepareReading(ctx, connection, damaged)
	if err != nil {
		return none, err
	}
	snapshot, err := reading.snapshot(ctx)
	if err != nil {
		return none, err
	}
	schedule.Report(ctx, "recording the structure")
	s.catalog.Engine().Remember(ctx, reading.source, snapshot)
	outcome, err := s.catalog.Record(ctx, connection, snapshot, catalog.RecordOptions{Confirmed: confirmed, Probe: true, Repair: damaged, Repack: true, Reused: reading.earlier != nil})
	if err != nil || outcome.Held != "" {
		return schedule.Result{Held: true, Message: outcome.Held}, err
	}
	connection, err = s.catalog.Connection(ctx, connection.Tenant, connection.Name)
	if err != nil {
		return none, err
	}

	notes := []string{describe(outcome, snapshot, reading.tablesRead)}
	if damaged {
		notes = append(notes, "the stored structure differed from its digest, and was repaired")
	}
	schedule.Report(ctx, "reading what uses the tables")
	next := bookmark
	next.Fingerprints, next.ContentDigest = reading.fingerprints, outcome.ReadDigest
	switch {
	case s.options.AfterPull != nil && (!reading.provedUnchanged || !bookmark.FollowedUp):
		note, err := s.options.AfterPull(ctx, connection)
		next.FollowedUp = err == nil
		notes = append(notes, note, s.noteOf(connection, "lineage was not updated", err))
	case s.options.AfterUnchanged != nil:
		note, err := s.options.AfterUnchanged(ctx, connection)
		notes = append(notes, note, s.noteOf(connection, "lineage was not updated", err))
	}
	// No task of its own will ever read the accounts of a source that is pulled only on request.
	if !connection.Pull.Scheduled() && hasAccounts(connection) {
		_, err := s.pullAccounts(ctx, connection)
		notes = append(notes, s.noteOf(connection, "the accounts were not read", err))
	}
	if next.Fingerprints != nil && (!reading.provedUnchanged || next.FollowedUp != bookmark.FollowedUp) {
		notes = append(notes, s.noteOf(connection, "the fingerprints were not stored", s.store.PutBookmark(ctx, connection, next)))
	}
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	return schedule.Result{Changed: outcome.Version != nil, Message: strings.Join(notes, "; ")}, nil
}

// prepareReading returns a fresh bookmark where the stored one no longer holds, as after an edit or
// a live read that found something else.
func (s *Service) prepareReading(ctx context.Context, connection *catalog.Connection, damaged bool) (*reading, Bookmark, error) {
	source, err := s.catalog.Source(connection)
	if err != nil {
		return nil, Bookmark{}, err
	}
	bookmark, err := s.store.Bookmark(ctx, connection)
	if err != nil {
		return nil, Bookmark{}, err
	}
	r := newReading(s.catalog.Engine(), source, connection.Pull)
	outdated := !bookmark.Objects || bookmark.Revision != connection.Revision || bookmark.ContentDigest != connection.Head.ContentDigest
	if damaged || outdated || !connection.Recorded() || s.now().Sub(bookmark.WholeAt) > wholeReadInterval {
		return r, Bookmark{Revision: connection.Revision, Objects: true, WholeAt: s.now()}, nil
	}
	latest, err := s.catalog.Latest(ctx, connection)
	if err != nil {
		return nil, Bookmark{}, err
	}
	r.earlier, r.fingerprints = latest.Snapshot, maps.Clone(bookmark.Fingerprints)
	return r, bookmark, nil
}

// noteOf words the failure of a step that the pull can do without.
func (s *Service) noteOf(connection *catalog.Connection, consequence string, err error) string {
	if err == nil {
		return ""
	}
	s.logger.Warn(consequence, "tenant", connection.Tenant.Slug, "connection", connection.Name, "error", err)
	return consequence + ": " + fault.Public(err).Message
}

func describe(outcome catalog.Outcome, snapshot *sources.Snapshot, tablesRead int) string {
	tables := countOf(len(snapshot.Tables()), "table")
	if tablesRead < len(snapshot.Tables()) {
		tables += fmt.Sprintf(", %d of them read", tablesRead)
	}
	switch {
	case outcome.Version == nil:
		return "no change in " + tables
	case outcome.Version.Number == 1:
		return "version 1: " + tables
	}
	return fmt.Sprintf("version %d: %s in %s", outcome.Version.Number, countOf(outcome.Changes, "change"), tables)
}

func countOf(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
