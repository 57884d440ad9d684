package pull_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/compare"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/postgres"
)

// meddler is the PostgreSQL driver, with a hook before each of a session's calls.
type meddler struct {
	postgres.Driver
	// noFingerprints makes it stand for the engines that have none.
	noFingerprints bool

	mu     sync.Mutex
	before func(call string, selection sources.Selection) error
}

func (m *meddler) meddle(before func(call string, selection sources.Selection) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.before = before
}

func (m *meddler) hook(call string, selection sources.Selection) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.before == nil {
		return nil
	}
	return m.before(call, selection)
}

func (m *meddler) Open(ctx context.Context, config sources.Config, dialer *dial.Dialer) (sources.Conn, error) {
	conn, err := m.Driver.Open(ctx, config, dialer)
	if m.noFingerprints {
		return meddledConn{conn, m}, err
	}
	return fingerprintingConn{meddledConn{conn, m}}, err
}

type meddledConn struct {
	sources.Conn
	*meddler
}

func (c meddledConn) Read(ctx context.Context, selection sources.Selection) (*sources.Structure, error) {
	if err := c.hook("read", selection); err != nil {
		return nil, err
	}
	return c.Conn.Read(ctx, selection)
}

func (c meddledConn) List(ctx context.Context) (sources.NameRules, []sources.TableID, error) {
	if err := c.hook("list", sources.Selection{}); err != nil {
		return sources.NameRules{}, nil, err
	}
	return c.Conn.List(ctx)
}

type fingerprintingConn struct{ meddledConn }

func (c fingerprintingConn) Fingerprints(ctx context.Context) (map[string]string, error) {
	if err := c.hook("fingerprints", sources.Selection{}); err != nil {
		return nil, err
	}
	return c.Conn.(sources.Fingerprinter).Fingerprints(ctx)
}

// wantRecordedAsLive compares the last version with a whole read, ids and all.
func (f *fixture) wantRecordedAsLive(connection *catalog.Connection, after string) {
	f.t.Helper()
	source, err := f.Source(connection)
	must(f.t, err)
	live, _, err := f.Engine().DiscoverObjects(f.Ctx, source, sources.Live)
	must(f.t, err)
	if latest := f.latest(connection); latest.ContentDigest() != compare.KeepEstimates(latest, live).ContentDigest() {
		f.t.Fatalf("%s differs from a whole read after:\n%s\n%s", connection.Name, after,
			cmp.Diff(live.Structure(), latest.Structure(), cmpopts.IgnoreUnexported(sources.Table{}), cmpopts.EquateEmpty()))
	}
}

// In a change, {s} is a schema, {t} a table, {v} a view, {p} a partitioned table and {c} a column,
// each drawn anew, and {n} is a bare name for a table.
var changes = []string{
	"create table {t} (c0 int primary key, c1 text, c2 s0.mood)", "create table {t} (c0 int primary key, c3 varchar(10))", "drop table {t} cascade",
	"alter table {t} rename to {n}", "alter table {t} set schema {s}", "truncate {t} cascade",
	"alter table {t} add {c} int", "alter table {t} drop {c} cascade", "alter table {t} rename {c} to {c}",
	"alter table {t} alter {c} type varchar(20)", "alter table {t} alter {c} set not null", "alter table {t} alter {c} drop not null",
	"alter table {t} add foreign key (c0) references {t}", "alter table {t} add primary key ({c})",
	"comment on table {t} is '{c}'", "comment on table {t} is null", "comment on column {t}.{c} is '{n}'", "comment on column {t}.{c} is null",
	"create or replace view {v} as select * from {t}", "create materialized view {v} as select c0 from {t}", "drop view {v}", "comment on view {v} is '{n}'",
	"create table {p} (c0 int, c1 text) partition by list (c0)", "create table {t} partition of {p} for values in ({#})",
	"alter table {p} add {c} int", "alter table {p} detach partition {t}", "alter table {p} attach partition {t} for values in ({#})", "drop table {p}",
	"revoke usage on schema {s} from {reader}", "grant usage on schema {s} to {reader}", "grant usage on schema {s} to {reader}",
	"grant select on {t} to {reader}", "revoke select on {t} from {reader}",
	"alter schema {s} rename to swap; alter schema {s} rename to s3; alter schema swap rename to {s}", "create schema {s}",
	"alter type s0.mood rename to temper", "alter type s0.temper rename to mood",
}

func randomChange(random *rand.Rand, reader string) string {
	change := strings.ReplaceAll(changes[random.IntN(len(changes))], "{reader}", reader)
	change = strings.NewReplacer("{t}", "{s}.{n}", "{v}", "{s}.v{#}", "{p}", "{s}.p").Replace(change)
	change = strings.NewReplacer("{s}", "s{#}", "{n}", "t{#}", "{c}", "c{#}").Replace(change)
	for strings.Contains(change, "{#}") {
		change = strings.Replace(change, "{#}", fmt.Sprint(random.IntN(4)), 1)
	}
	return change
}

func TestAnIncrementalPullEqualsAWholeRead(t *testing.T) {
	for seed, settings := range []catalog.Settings{
		{Pull: atNight(0)},
		{Pull: atNight(4), Coverage: sources.Coverage{Include: []string{"s0.*", "s1.*", "*.p"}, Exclude: []string{"*.t3"}}},
	} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, reader, driver := rand.New(rand.NewPCG(uint64(seed), 4)), fmt.Sprint("random", seed), &meddler{}
			f := newFixture(t, storetest.SQLite(t), pull.Options{}, driver)
			f.clock.Store(new(time.Now().Add(24 * time.Hour))) // A hold is over after a later read, and reads go by the real clock.
			db := testserver.Postgres(t).NewDatabase(t, fmt.Sprintf(`create role %s login password 'random';
				create schema s0; create schema s1; create schema s2; grant usage on schema s0, s1, s2 to %[1]s; create type s0.mood as enum ('fine')`, reader))
			settings.Config = db.As(reader, "random")
			shop, admin := f.AddConnection(f.tenant, "shop", settings), db.Connect(t)
			var made []string
			// Most draws make no sense for the catalog as it is, and the server refuses them.
			change := func() {
				for {
					statement := randomChange(random, reader)
					if _, err := admin.PgConn().Exec(f.Ctx, statement).ReadAll(); err == nil || admin.IsClosed() {
						made = append(made, statement)
						return
					}
				}
			}
			pullAndConfirm := func() *pull.Run {
				run, err := f.pull("shop", ""), error(nil)
				if run.Status == pull.Held {
					run, err = f.pulls.Confirm(f.Ctx, f.tenant, "shop")
				}
				if err != nil || run.Status == pull.Failed {
					t.Fatalf("got %+v, %v", run, err)
				}
				return run
			}
			for range 60 {
				change()
			}
			var skipping int
			for round := range 50 {
				for range 1 + random.IntN(3) {
					change()
				}
				if round%5 == 4 {
					// Whatever a pull makes of changes in its midst, it must not mislead the next.
					driver.meddle(func(string, sources.Selection) error {
						if random.IntN(2) == 0 {
							change()
						}
						return nil
					})
					pullAndConfirm()
					driver.meddle(nil)
				}
				if strings.Contains(pullAndConfirm().Message, "of them read") {
					skipping++
				}
				f.wantRecordedAsLive(shop, strings.Join(made, ";\n"))
			}
			if versions := f.Reload(shop).Head.Version; skipping < 15 || versions < 15 {
				t.Fatalf("only %d pulls skipped tables, and there are %d versions", skipping, versions)
			}
		})
	}
}

func TestATableRenamedBetweenBatchesIsNotDropped(t *testing.T) {
	for _, noFingerprints := range []bool{false, true} {
		driver := &meddler{noFingerprints: noFingerprints}
		f := newFixture(t, storetest.SQLite(t), pull.Options{}, driver)
		db := testserver.Postgres(t).NewDatabase(t, "create table b (id int); create table c (id int); create table d (id int)")
		shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: db.Config, Pull: atNight(1)})
		f.pull("shop", pull.Changed)
		db.Exec(t, "truncate b")
		driver.meddle(func(call string, _ sources.Selection) error {
			if call == "read" {
				db.Exec(t, "alter table if exists d rename to a")
			}
			return nil
		})
		f.pull("shop", pull.Changed)
		recorded, err := f.Changes(f.Ctx, f.tenant.ID, catalog.ChangeFilter{ConnectionID: shop.ID})
		if err != nil || len(recorded) != 1 || recorded[0].Kind != sources.TableRenamed {
			t.Fatalf("got %+v, %v", recorded, err)
		}
	}
}

func TestATableThatLivedOnlyDuringTheReadIsNotKept(t *testing.T) {
	driver := &meddler{}
	f := newFixture(t, storetest.SQLite(t), pull.Options{}, driver)
	db := testserver.Postgres(t).NewDatabase(t, twoSchemas)
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: db.Config, Pull: atNight(0)})
	driver.meddle(func(call string, selection sources.Selection) error {
		if call == "read" && selection.All() {
			db.Exec(t, "create table scratch (id int)")
		} else {
			db.Exec(t, "drop table if exists scratch")
		}
		return nil
	})
	f.pull("shop", pull.Changed)
	driver.meddle(nil)
	f.wantRecordedAsLive(shop, "a table that came and went")
}

func TestBatches(t *testing.T) {
	driver := &meddler{noFingerprints: true}
	f := newFixture(t, storetest.SQLite(t), pull.Options{}, driver)
	db := testserver.Postgres(t).NewDatabase(t)
	db.CreateWideCatalog(t, 20)
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: db.Config, Pull: atNight(16)})

	// The last batch fails, and nothing is recorded.
	driver.meddle(func(_ string, selection sources.Selection) error {
		if len(selection.IDs) == 4 {
			return &sources.Failure{Reason: sources.ReasonUnreachable}
		}
		return nil
	})
	if f.pull("shop", pull.Failed); f.Reload(shop).Head.Version != 0 {
		t.Fatal("a part of the source was recorded")
	}

	sizes := map[int]int{}
	driver.meddle(func(call string, selection sources.Selection) error {
		if call == "read" {
			sizes[len(selection.IDs)]++
		}
		if len(selection.IDs) > 4 {
			return &sources.Failure{Reason: sources.ReasonTimeout}
		}
		return nil
	})
	f.pull("shop", pull.Changed)
	driver.meddle(nil)
	if diff := cmp.Diff(map[int]int{16: 1, 2: 8, 4: 1, 0: 1}, sizes); diff != "" { // The last is of the objects that stand alone.
		t.Fatalf("the batch that ran out of time was not split: %s", diff)
	}
	f.wantRecordedAsLive(shop, "a split batch")
}

func TestAPullThatAnEditOvertakesStartsOver(t *testing.T) {
	driver := &meddler{}
	f := newFixture(t, storetest.SQLite(t), pull.Options{}, driver)
	f.AddConnection(f.tenant, "shop", catalog.Settings{Config: testserver.Postgres(t).NewDatabase(t, twoSchemas).Config, Pull: atNight(0)})
	driver.meddle(func(string, sources.Selection) error {
		f.editShop(func(settings *catalog.Settings) { settings.Include = []string{"sales.*"} })
		driver.before = nil
		return nil
	})
	wantMessage(t, f.pull("shop", pull.Changed), "version 1: 1 table")
}
