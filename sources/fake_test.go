package sources_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/cache"
	"github.com/schemagate/schemagate/sources/dial"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may still choose another.
	testserver.Main(m)
}

// fakeDriver serves the tables that it had when a session opened. The database "down" refuses.
type fakeDriver struct {
	dialect sources.Dialect
	tables  atomic.Pointer[[]string]
	// hold, where set, keeps each whole read of the database "shop" waiting until it yields.
	hold chan struct{}
	// adjust, where set, has the last word on a read.
	adjust         func(*sources.Structure) (*sources.Structure, error)
	opened, closed atomic.Int64
}

func serving(tables ...string) *fakeDriver {
	driver := &fakeDriver{}
	driver.migrate(tables...)
	return driver
}

func (d *fakeDriver) migrate(tables ...string)       { d.tables.Store(&tables) }
func (d *fakeDriver) Dialect() sources.Dialect       { return cmp.Or(d.dialect, sources.PostgreSQL) }
func (d *fakeDriver) Explain(error) *sources.Failure { return nil }

func (d *fakeDriver) Open(_ context.Context, config sources.Config, _ *dial.Dialer) (sources.Conn, error) {
	if config.Database == "down" {
		return nil, &sources.Failure{Reason: sources.ReasonUnreachable}
	}
	defer d.opened.Add(1)
	return &fakeConn{driver: d, tables: *d.tables.Load(), held: d.hold != nil && config.Database == "shop"}, nil
}

func (d *fakeDriver) source(database string) sources.Source {
	return sources.Source{
		Key:    sources.Key{Tenant: "acme", ID: database},
		Config: sources.Config{Dialect: d.Dialect(), Host: "db.invalid", Database: database, User: "reader"},
	}
}

// engine fills in the driver, a silent logger and, unless there is one, a cache.
func (d *fakeDriver) engine(t testing.TB, options sources.Options) *sources.Engine {
	options.Drivers, options.Logger = []sources.Driver{d}, cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Cache == nil {
		options.Cache = newCache(t, "")
	}
	return sources.NewEngine(options)
}

func newCache(t testing.TB, url string) *cache.Cache {
	store, err := cache.New(cache.Options{URL: url})
	testserver.Must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

type fakeConn struct {
	sources.Conn
	driver *fakeDriver
	tables []string
	held   bool
}

func (c *fakeConn) Read(ctx context.Context, selection sources.Selection) (*sources.Structure, error) {
	if c.held && selection.All() {
		select {
		case <-c.driver.hold:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	structure := structureOf(c.driver.Dialect(), c.tables...)
	if c.driver.adjust != nil {
		return c.driver.adjust(&structure)
	}
	return &structure, nil
}

func (c *fakeConn) Probe(context.Context, sources.TableID, []string) (map[string]bool, error) {
	return map[string]bool{"rare": true, "absent": false}, nil
}

func (c *fakeConn) Close(context.Context) error {
	c.driver.closed.Add(1)
	return nil
}

type brokenCache struct{}

var errCache = errors.New("the cache is broken")

func (brokenCache) Get(context.Context, sources.Key) (*sources.Snapshot, error) {
	return indexed(sources.PostgreSQL, "garbage"), errCache
}
func (brokenCache) Put(context.Context, sources.Key, *sources.Snapshot) error { return errCache }
func (brokenCache) Drop(context.Context, sources.Key, time.Time) error        { return errCache }
