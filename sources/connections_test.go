package sources_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

// watchedDatabase is a real PostgreSQL database whose connections and queries are counted.
type watchedDatabase struct {
	*testserver.PostgresDatabase
	proxy  *testserver.Proxy
	source sources.Source
}

func watch(t *testing.T, tenant, schema string) watchedDatabase {
	db := testserver.Postgres(t).NewDatabase(t, schema)
	proxy := testserver.NewProxy(t, db.Config.Address())
	source := sources.Source{Key: sources.Key{Tenant: tenant, ID: "shop"}, Config: db.Config}
	source.Config.Port = proxy.Port
	return watchedDatabase{db, proxy, source}
}

func (w watchedDatabase) queries(t *testing.T) (count int) {
	admin := w.Server.Database("postgres")
	admin.Exec(t, "create extension if not exists pg_stat_statements")
	testserver.Must(t, admin.Connect(t).QueryRow(t.Context(),
		"select coalesce(sum(calls), 0) from pg_stat_statements join pg_database d on d.oid = dbid where datname = $1", w.Config.Database).Scan(&count))
	return count
}

func (w watchedDatabase) awaitNoneOpen(t *testing.T) {
	admin := w.Server.Database("postgres").Connect(t)
	testserver.Eventually(t, "no connection is open", func() bool {
		var sessions int
		testserver.Must(t, admin.QueryRow(t.Context(),
			"select count(*) from pg_stat_activity where datname = $1 and backend_type = 'client backend'", w.Config.Database).Scan(&sessions))
		return sessions == 0 && w.proxy.Open() == 0
	})
}

func postgresEngine(options sources.Options) *sources.Engine {
	options.Drivers = []sources.Driver{postgres.Driver{}}
	return sources.NewEngine(options)
}

func TestFiftyMissesOpenOneConnectionAndAHitNone(t *testing.T) {
	db := watch(t, "acme", "create table users (id int)")
	before := db.queries(t)
	same(t, discovery(t.Context(), postgresEngine(sources.Options{}), db.source, sources.Live), "SOURCE [users]")
	oneRead := db.queries(t) - before
	if oneRead == 0 {
		t.Fatal("queries are not being counted")
	}

	engine := postgresEngine(sources.Options{Cache: newCache(t, "")})
	validate := func() {
		issues, err := engine.Validate(t.Context(), sources.Mapping{"shop": {"users": {"id"}, "user": {}}}, map[string]sources.Source{"shop": db.source}, sources.Cached)
		same(t, err, nil)
		same(t, verdicts(issues), "TABLE_NOT_FOUND shop/user [users]")
	}
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(validate)
	}
	callers.Wait()
	same(t, db.proxy.Opened(), 2)
	same(t, db.queries(t)-before, 2*oneRead)

	validate()
	same(t, discovery(t.Context(), engine, db.source, sources.Cached), "CACHE [users]")
	same(t, db.proxy.Opened(), 2)
	same(t, db.queries(t)-before, 2*oneRead)
	db.awaitNoneOpen(t)
}

func TestLimitBreachOpensNoConnection(t *testing.T) {
	db := watch(t, "acme", "create table t0 (f0 int)")
	engine, named := postgresEngine(sources.Options{}), map[string]sources.Source{"s0": db.source}
	for _, mapping := range []sources.Mapping{mappingOfSize(11, 1, 1), mappingOfSize(1, 21, 1), mappingOfSize(1, 1, 51)} {
		same(t, strings.HasPrefix(validated(t, engine, mapping, named, sources.Live), "LIMIT_EXCEEDED"), true)
	}
	same(t, db.proxy.Opened(), 0)
	same(t, validated(t, engine, mappingOfSize(1, 1, 1), named, sources.Live), "")
	same(t, db.proxy.Opened(), 1)
}

func TestNoConnectionIsLeftOpen(t *testing.T) {
	db := watch(t, "acme", "create table users (id int)")
	engine := postgresEngine(sources.Options{Cache: newCache(t, "")})
	t.Run("after a refused password", func(t *testing.T) {
		source := db.source
		source.Config.Password = "hunter2"
		_, _, err := engine.Discover(t.Context(), source, sources.Cached)
		sourcetest.WantFailure(t, err, source.Config, sources.ReasonAuthentication)
		db.awaitNoneOpen(t)
	})
	t.Run("after a time-out", func(t *testing.T) {
		db.proxy.Freeze()
		defer db.proxy.Restore()
		_, _, err := postgresEngine(sources.Options{Timeout: 200 * time.Millisecond}).Discover(t.Context(), db.source, sources.Live)
		sourcetest.WantFailure(t, err, db.source.Config, sources.ReasonTimeout)
		db.awaitNoneOpen(t)
	})
	t.Run("after a call that is cancelled while signing in", func(t *testing.T) {
		db.proxy.Freeze()
		defer db.proxy.Restore()
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan string)
		go func() { result <- discovery(ctx, engine, db.source, sources.Cached) }()
		testserver.Eventually(t, "the call has connected", func() bool { return db.proxy.Open() > 0 })
		cancel()
		same(t, <-result, context.Canceled.Error())
		db.awaitNoneOpen(t)
	})
	t.Run("after a call that is cancelled while reading", func(t *testing.T) {
		defer db.proxy.Restore()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		same(t, engine.Session(ctx, db.source, func(ctx context.Context, conn sources.Conn) error {
			db.proxy.Freeze()
			time.AfterFunc(50*time.Millisecond, cancel)
			_, err := conn.Read(ctx, sources.Selection{})
			return err
		}), context.Canceled)
		db.awaitNoneOpen(t)
	})
}

func TestTenantsNeverShareAnEntry(t *testing.T) {
	acme, globex := watch(t, "acme", "create table anvils ()"), watch(t, "globex", "create table lasers ()")
	engine := postgresEngine(sources.Options{Cache: newCache(t, testserver.StartValkey(t).URL())})
	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			same(t, strings.HasSuffix(discovery(t.Context(), engine, acme.source, sources.Cached), " [anvils]"), true)
		})
		callers.Go(func() {
			same(t, strings.HasSuffix(discovery(t.Context(), engine, globex.source, sources.Cached), " [lasers]"), true)
		})
	}
	callers.Wait()
	same(t, discovery(t.Context(), engine, acme.source, sources.Cached), "CACHE [anvils]")
	same(t, discovery(t.Context(), engine, globex.source, sources.Cached), "CACHE [lasers]")
	same(t, [2]int{acme.proxy.Opened(), globex.proxy.Opened()}, [2]int{1, 1})
}
