package sources_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

// discovery is "ORIGIN [tables]", or the error.
func discovery(ctx context.Context, engine *sources.Engine, source sources.Source, policy sources.CachePolicy) string {
	snapshot, origin, err := engine.Discover(ctx, source, policy)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(origin, " ", sourcetest.Labels(snapshot))
}

// begin starts a discovery in a synctest bubble, and returns once it has ended or is stuck.
func begin(ctx context.Context, engine *sources.Engine, source sources.Source, policy sources.CachePolicy) <-chan string {
	result := make(chan string, 1)
	go func() { result <- discovery(ctx, engine, source, policy) }()
	time.Sleep(time.Millisecond)
	synctest.Wait()
	return result
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// withHeldReads runs a test on a fake clock, against a driver whose whole reads wait.
func withHeldReads(t *testing.T, options sources.Options, test func(*testing.T, *fakeDriver, *sources.Engine, sources.Source)) {
	synctest.Test(t, func(t *testing.T) {
		driver := serving("old")
		driver.hold = make(chan struct{})
		test(t, driver, driver.engine(t, options), driver.source("shop"))
		synctest.Wait()
		same(t, driver.closed.Load(), driver.opened.Load())
	})
}

func TestCachePolicies(t *testing.T) {
	driver := serving("old")
	engine, shop, ctx := driver.engine(t, sources.Options{}), driver.source("shop"), t.Context()
	same(t, discovery(ctx, engine, shop, sources.Cached), "SOURCE [old]")
	driver.migrate("new")
	same(t, discovery(ctx, engine, shop, sources.Cached), "CACHE [old]")
	same(t, discovery(ctx, engine, shop, sources.Live), "SOURCE [new]")
	same(t, discovery(ctx, engine, shop, sources.Cached), "CACHE [new]")
	shop.Key.Revision++
	same(t, discovery(ctx, engine, shop, sources.Cached), "SOURCE [new]")

	keyless, uncached := sources.Source{Config: shop.Config}, sources.NewEngine(sources.Options{Drivers: []sources.Driver{driver}})
	for range 2 {
		same(t, discovery(ctx, engine, keyless, sources.Cached), "SOURCE [new]")
		same(t, discovery(ctx, uncached, shop, sources.Cached), "SOURCE [new]")
	}
}

func TestCacheFailuresNeverReachTheCaller(t *testing.T) {
	driver := serving("users")
	engine, shop := driver.engine(t, sources.Options{Cache: brokenCache{}}), driver.source("shop")
	same(t, discovery(t.Context(), engine, shop, sources.Cached), "SOURCE [users]")
	_, err := engine.DiscoverTables(t.Context(), shop, sources.Selection{Names: []string{"users"}})
	testserver.Must(t, err)
}

func TestPartialReadDropsOnlyWhatItContradicts(t *testing.T) {
	for _, c := range []struct {
		selection sources.Selection
		want      string
	}{
		{sources.Selection{Names: []string{"kept", "never"}}, "CACHE [altered dropped kept]"},
		{sources.Selection{Names: []string{"ALTERED"}}, "SOURCE [added altered kept]"},
		{sources.Selection{Names: []string{"added"}}, "SOURCE [added altered kept]"},
		{sources.Selection{IDs: []sources.TableID{{Namespace: "public", Name: "dropped"}}}, "SOURCE [added altered kept]"},
		{sources.Selection{}, "CACHE [added altered kept]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			driver := serving("kept: a", "altered: a", "dropped")
			engine, shop := driver.engine(t, sources.Options{}), driver.source("shop")
			<-begin(t.Context(), engine, shop, sources.Live)
			driver.migrate("kept: a", "altered: a, b", "added")
			_, err := engine.DiscoverTables(t.Context(), shop, c.selection)
			testserver.Must(t, err)
			same(t, discovery(t.Context(), engine, shop, sources.Cached), c.want)
		})
	}
}

func TestLiveCallNeverJoinsAnEarlierRead(t *testing.T) {
	withHeldReads(t, sources.Options{}, func(t *testing.T, driver *fakeDriver, engine *sources.Engine, shop sources.Source) {
		first := begin(t.Context(), engine, shop, sources.Live)
		driver.migrate("new")
		joined, second := begin(t.Context(), engine, shop, sources.Cached), begin(t.Context(), engine, shop, sources.Live)
		close(driver.hold)
		same(t, <-first+<-joined+<-second, "SOURCE [old]SOURCE [old]SOURCE [new]")
		same(t, discovery(t.Context(), engine, shop, sources.Cached), "CACHE [new]")
		same(t, driver.opened.Load(), 2)
	})
}

func TestLiveCallsThatWaitShareTheNextRead(t *testing.T) {
	withHeldReads(t, sources.Options{SessionsPerDatabase: 1}, func(t *testing.T, driver *fakeDriver, engine *sources.Engine, shop sources.Source) {
		begin(t.Context(), engine, shop, sources.Live)
		var results []<-chan string
		for range 20 {
			results = append(results, begin(t.Context(), engine, shop, sources.Live))
		}
		driver.migrate("new")
		close(driver.hold)
		for _, result := range results {
			same(t, <-result, "SOURCE [new]")
		}
		same(t, driver.opened.Load(), 2)
	})
}

func TestReadThatAPartialOneOvertookIsRepeatedOnlyIfContradicted(t *testing.T) {
	for migrated, wantReads := range map[string]int{"old": 2, "new": 3} {
		withHeldReads(t, sources.Options{}, func(t *testing.T, driver *fakeDriver, engine *sources.Engine, shop sources.Source) {
			slow := begin(t.Context(), engine, shop, sources.Cached)
			driver.migrate(migrated)
			_, err := engine.DiscoverTables(t.Context(), shop, sources.Selection{Names: []string{migrated}})
			testserver.Must(t, err)
			later := begin(t.Context(), engine, shop, sources.Cached)
			close(driver.hold)
			<-slow
			same(t, <-later, "SOURCE ["+migrated+"]")
			same(t, discovery(t.Context(), engine, shop, sources.Cached), "CACHE ["+migrated+"]")
			same(t, int(driver.opened.Load()), wantReads)
		})
	}
}

func TestSharedReadEndsWithItsLastCaller(t *testing.T) {
	withHeldReads(t, sources.Options{}, func(t *testing.T, driver *fakeDriver, engine *sources.Engine, shop sources.Source) {
		alone, leave := context.WithCancel(t.Context())
		abandoned := begin(alone, engine, shop, sources.Cached)
		leave()
		same(t, <-abandoned, context.Canceled.Error())
		synctest.Wait()
		same(t, driver.closed.Load(), 1)

		starter, leave := context.WithCancel(t.Context())
		abandoned, stays := begin(starter, engine, shop, sources.Cached), begin(t.Context(), engine, shop, sources.Cached)
		leave()
		<-abandoned
		close(driver.hold)
		same(t, <-stays, "SOURCE [old]")
		same(t, driver.opened.Load(), 2)
	})
}

func TestCancelledCallerOpensNothing(t *testing.T) {
	driver := serving()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 30 {
		_, err := driver.engine(t, sources.Options{}).Test(ctx, driver.source("shop"))
		same(t, err, context.Canceled)
	}
	same(t, driver.opened.Load(), 0)
}

func TestGates(t *testing.T) {
	options := sources.Options{SessionsPerDatabase: 2, SessionsPerTenant: 3}
	withHeldReads(t, options, func(t *testing.T, driver *fakeDriver, engine *sources.Engine, shop sources.Source) {
		var results []<-chan string
		flood := func(tenant, host string) {
			source := sources.Source{Key: sources.Key{Tenant: tenant}, Config: shop.Config}
			source.Config.Host = host
			for range 5 {
				results = append(results, begin(t.Context(), engine, source, sources.Live))
			}
		}
		flood("acme", "a.invalid")
		flood("acme", "A.invalid")
		same(t, driver.opened.Load(), 2)
		same(t, discovery(t.Context(), engine, driver.source("quick"), sources.Live), "SOURCE [old]")
		flood("acme", "b.invalid")
		same(t, driver.opened.Load()-driver.closed.Load(), 3)
		flood("globex", "a.invalid")
		same(t, driver.opened.Load()-driver.closed.Load(), 5)

		began := time.Now()
		for _, result := range results {
			if got := <-result; !strings.Contains(got, "did not answer in time") {
				t.Error(got)
			}
		}
		if took := time.Since(began); took > sources.DefaultTimeout {
			t.Errorf("the queue took %v", took)
		}
		close(driver.hold)
		same(t, discovery(t.Context(), engine, shop, sources.Live), "SOURCE [old]")
	})
}

func TestMisbehavingDriverFailsOnlyItsRead(t *testing.T) {
	for name, adjust := range map[string]func(*sources.Structure) (*sources.Structure, error){
		"panics":          func(*sources.Structure) (*sources.Structure, error) { panic("hunter2") },
		"tells too much":  func(*sources.Structure) (*sources.Structure, error) { return nil, errors.New("hunter2") },
		"returns nothing": func(*sources.Structure) (*sources.Structure, error) { return nil, nil },
		"returns too much": func(s *sources.Structure) (*sources.Structure, error) {
			s.Tables = slices.Repeat([]sources.Table{{Fields: make([]sources.Field, 1000)}}, sources.MaxFields/1000+1)
			return s, nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			driver := serving("users")
			driver.adjust = adjust
			engine := driver.engine(t, sources.Options{SessionsPerTenant: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))})
			_, _, err := engine.Discover(t.Context(), driver.source("shop"), sources.Cached)
			sourcetest.WantFailure(t, err, sources.Config{Password: "hunter2"}, sources.ReasonOther)
			same(t, strings.Contains(log.String(), "hunter2"), false)
			same(t, driver.closed.Load(), 1)
			driver.adjust = nil
			same(t, discovery(t.Context(), engine, driver.source("shop"), sources.Cached), "SOURCE [users]")
		})
	}
}

func TestRestrictedSourceOpensNoFile(t *testing.T) {
	driver := serving()
	driver.dialect = sources.SQLite
	source := sources.Source{Config: sources.Config{Dialect: sources.SQLite, Database: "shop.db"}, Reach: dial.Only()}
	_, err := driver.engine(t, sources.Options{}).Test(t.Context(), source)
	sourcetest.WantFailure(t, err, source.Config, sources.ReasonAddressNotAllowed)
	same(t, driver.opened.Load(), 0)
}

func TestCoverage(t *testing.T) {
	driver := serving("users", "Users", "tmp_1", "tmp_22", "a+b", "audit/log", "audit/tmp_1")
	driver.adjust = func(s *sources.Structure) (*sources.Structure, error) {
		s.Tables[0].Partitions = []sources.TableID{{Namespace: "public", Name: "p1"}}
		return s, nil
	}
	for _, c := range []struct{ include, exclude, want string }{
		{"", "", "[Users a+b audit.log audit.tmp_1 tmp_1 tmp_22 users] true"},
		{"audit.*", "*.TMP_*", "[audit.log] false"},
		{"tmp_? a+b", "", "[a+b tmp_1] false"},
		{"public.*", "tmp* ( [", "[Users a+b users] true"},
		{"users", "", "[users] true"},
		{"USERS", "p?", "[users] false"},
		{"user", "", "[] false"},
	} {
		source := driver.source("shop")
		source.Coverage = sources.Coverage{Include: strings.Fields(c.include), Exclude: strings.Fields(c.exclude)}
		snapshot, err := driver.engine(t, sources.Options{}).DiscoverTables(t.Context(), source, sources.Selection{Names: []string{"users"}})
		testserver.Must(t, err)
		same(t, fmt.Sprint(sourcetest.Labels(snapshot), snapshot.Table("p1") != nil), c.want)
	}
	rules := stockRules(sources.SQLServer)
	same(t, sources.Coverage{Exclude: []string{" dbo.secret* "}}.Matcher(&rules)(sources.TableID{Namespace: "dbo", Name: "Secrets"}), false)
}
