package pull_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

// BenchmarkTenThousandTables times pulls from the request to the stored run, on the embedded store.
func BenchmarkTenThousandTables(b *testing.B) {
	db := testserver.Postgres(b).NewDatabase(b)
	db.CreateWideCatalog(b, 10_000)
	settings := catalog.Settings{Config: db.Config, Pull: atNight(0)}

	b.Run("time", func(b *testing.B) {
		f := newFixture(b, storetest.SQLite(b), pull.Options{}, postgres.Driver{})
		source, err := f.Source(f.AddConnection(f.tenant, "known", settings))
		must(b, err)
		f.pull("known", pull.Changed)
		sourcetest.ReportRatios(b, func() { plainQuery(b, db) }, map[string]func(){
			"first": func() {
				f.AddConnection(f.tenant, "new", settings)
				f.pull("new", pull.Changed)
				must(b, f.DeleteConnection(f.Ctx, f.tenant, "new"))
			},
			"unchanged": func() { f.pull("known", pull.Unchanged) },
			// The part of an unchanged pull that is the source's.
			"fingerprints": func() {
				must(b, f.Engine().Session(f.Ctx, source, func(ctx context.Context, conn sources.Conn) error {
					_, err := conn.(sources.Fingerprinter).Fingerprints(ctx)
					return err
				}))
			},
		})
	})

	b.Run("storage", func(b *testing.B) {
		path := filepath.Join(b.TempDir(), "store.db")
		// session returns the store's size once it is closed, and its log is folded into it.
		session := func(use func(*fixture)) int64 {
			s := openSQLite(b, path)
			f := newFixture(b, s, pull.Options{}, postgres.Driver{})
			use(f)
			must(b, f.pulls.Stop(f.Ctx))
			s.Close()
			file, err := os.Stat(path)
			must(b, err)
			return file.Size()
		}
		first := session(func(f *fixture) {
			f.AddConnection(f.tenant, "shop", settings)
			f.pull("shop", pull.Changed)
		})
		var versions int
		last := session(func(f *fixture) {
			for ; b.Loop(); versions++ {
				db.Exec(b, fmt.Sprintf("alter table t%05d add extra int", versions))
				f.pull("shop", pull.Changed)
			}
		})
		b.ReportMetric(float64(first)/1e6, "first-MB")
		b.ReportMetric(float64(last-first)/1e6*100/float64(versions), "MB/100-versions")
	})
}

// plainQuery is the least that any tool does: every column's name, type and nullability, on a new connection.
func plainQuery(b *testing.B, db *testserver.PostgresDatabase) {
	conn := db.Connect(b)
	defer conn.Close(b.Context())
	rows, err := conn.Query(b.Context(), `select n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull
		from pg_attribute a join pg_class c on c.oid = a.attrelid join pg_namespace n on n.oid = c.relnamespace
		where n.nspname = 'public' and c.relkind in ('r', 'p') and a.attnum > 0 and not a.attisdropped`)
	must(b, err)
	rows.Close()
	must(b, rows.Err())
}

// BenchmarkIdleWithAThousandTenants reports the share of one core that waiting takes.
func BenchmarkIdleWithAThousandTenants(b *testing.B) {
	f := newFixture(b, storetest.SQLite(b), pull.Options{})
	must(b, f.pulls.Stop(f.Ctx))
	settings := catalog.Settings{Config: sources.Config{Dialect: sources.PostgreSQL, Host: "localhost", Database: "shop", User: "reader"}, Pull: atNight(0)}
	must(b, f.Atomically(f.Ctx, func(ctx context.Context) error {
		for i := range 1000 {
			tenant, err := f.CreateTenant(ctx, fmt.Sprint("tenant", i), catalog.TenantSettings{})
			must(b, err)
			_, err = f.CreateConnection(ctx, tenant, "shop", settings)
			must(b, err)
		}
		return nil
	}))
	fiveSeconds := f.pulls.IdleTicks(f.Ctx)
	must(b, fiveSeconds())
	for b.Loop() {
		must(b, fiveSeconds())
	}
	b.ReportMetric(100*float64(b.Elapsed())/float64(b.N)/float64(5*time.Second), "%core")
}
