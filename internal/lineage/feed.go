package lineage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// Feed is one source of lineage. It writes its own records to the journal, and says here what they mean.
// Any of its functions may be nil.
type Feed struct {
	Kinds []Kind
	// Gaps concern every impact: a reader that we have not heard of could be reading anything.
	Gaps func(ctx context.Context, view *catalog.View, now time.Time) ([]string, error)
	// DatabaseGaps concern an impact that touches the database.
	DatabaseGaps func(x *Index, db *identity.Database) []string
	// Inside is set where those are of what the database itself holds.
	Inside bool
	// ChangeGaps concern a change to a recorded table or field, and the breaking of an object.
	ChangeGaps func(x *Index, db *identity.Database, changed sources.Ref) []string
	// Prune deletes what the feed has no more use for. A record that has a ReceivedAt expires without it.
	Prune func(ctx context.Context, tenantID string) error
}

// Kind is one kind of a feed's records.
type Kind struct {
	Letter journal.Kind
	// Compile adds what a record says to the graph. It runs again whenever a name that it looked up may resolve differently.
	Compile  func(c *Compiler, body []byte) error
	Evidence Evidence
	Room     Room

	// Blank, if set, reports a record that is not worth compiling.
	Blank func(body []byte) bool
	// Symlinks, if set, leads the datasets that a record names, and that are no database's, to their better names.
	Symlinks func(body []byte) map[identity.Table]asset.DatasetID
	// SeenAt, if set, is when the links into a reader were last confirmed.
	SeenAt func(x *Index, reader asset.Asset) time.Time
	// FromCatalog is set for a kind that is never stored, since the catalog has its assets. Each is [Compiler.Facts] in turn.
	FromCatalog func(view *catalog.View) []asset.Asset

	// Describes is set where its records give tables a [Description]. They are compiled before the others.
	Describes bool
	// HasColumns is set where its assets have columns of their own, which match in any letter case.
	HasColumns bool
	// OwnDoubts is set where the feed says for itself which of its databases may be a connection's.
	OwnDoubts bool
}

// Room is how far a kind of record may fill a graph.
type Room int

const (
	WithinQuota Room = iota
	// Reserved may take an eighth more. It is for what a tenant's databases and people say, whatever its producers send.
	Reserved
	// Always is for records that make no links.
	Always
)

// Register adds a feed. It must come before the first use of the Service.
func (s *Service) Register(feed Feed) {
	for i, kind := range feed.Kinds {
		if s.kinds[kind.Letter] != nil {
			panic(fmt.Sprintf("two kinds of lineage record have the letter %c", kind.Letter))
		}
		s.kinds[kind.Letter] = &feed.Kinds[i]
	}
	s.feeds = append(s.feeds, feed)
}

// unknownKind stands for those of a later release. They stay stored, and are a gap.
var unknownKind = &Kind{Room: Always, Compile: func(*Compiler, []byte) error { return errors.New("no feed knows its kind") }}

// Decoded makes a [Kind.Compile] for records that are a T in JSON. See [journal.Decode] for its strings.
func Decoded[T any](compile func(*Compiler, *T)) func(*Compiler, []byte) error {
	return func(c *Compiler, body []byte) error {
		value := new(T)
		if err := journal.Decode(body, value); err != nil {
			return err
		}
		compile(c, value)
		return nil
	}
}
