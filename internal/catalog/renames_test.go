package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/postgres"
)

// Each note says its asset's first name. A migration's steps are each followed by a read.
func TestANoteFollowsItsAsset(t *testing.T) {
	cases := []struct {
		name, noted string
		steps       []string
		// want is each asset's descriptions, the current one first; - is none.
		want map[string]string
	}{
		{"a column takes a dropped one's name", "a.x a.y", []string{`alter table a drop x; alter table a rename y to x`},
			map[string]string{"a.x": "a.y a.x"}},
		{"and does so a read later", "a.x a.y", []string{`alter table a drop x`, `alter table a rename y to x`},
			map[string]string{"a.x": "a.y a.x"}},
		{"one without a note has none", "a.x", []string{`alter table a drop x; alter table a rename y to x`},
			map[string]string{"a.x": "- a.x"}},
		{"nor a read later", "a.x", []string{`alter table a drop x`, `alter table a rename y to x`},
			map[string]string{"a.x": "- a.x"}},
		{"nor in a renamed table", "a.x", []string{`alter table a drop x; alter table a rename y to x; alter table a rename to c`},
			map[string]string{"c.x": "- a.x"}},
		{"columns swap names", "a.x a.y", []string{`alter table a rename x to z; alter table a rename y to x; alter table a rename z to y`},
			map[string]string{"a.x": "a.y a.x", "a.y": "a.x a.y"}},
		{"a new column takes a renamed one's name", "a.x", []string{`alter table a rename x to old; alter table a add x int`},
			map[string]string{"a.old": "a.x", "a.x": "- a.x"}},
		{"a renamed table's column takes another's name", "a a.x a.y", []string{`alter table a drop x; alter table a rename y to x; alter table a rename to c`},
			map[string]string{"c": "a", "c.x": "a.y a.x"}},
		{"a table takes a dropped one's name", "a a.x a.y b b.x", []string{`drop table a; alter table b rename to a`},
			map[string]string{"a": "b a", "a.x": "b.x a.x", "a.y": "a.y"}},
		{"tables swap names", "a a.x b b.x", []string{`alter table a rename to c; alter table b rename to a; alter table c rename to b`},
			map[string]string{"a": "b a", "b": "a b", "a.x": "b.x a.x", "b.x": "a.x b.x"}},
		{"a table is rebuilt", "a a.x", []string{`alter table a rename to old; create table a (like old)`},
			map[string]string{"a": "a", "a.x": "a.x", "old": "a", "old.x": "a.x"}},
	}
	onPostgres(t, func(t *testing.T, f fixture, database *testserver.PostgresDatabase) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				must(t, f.DeleteConnection(f.Ctx, f.tenant, "shop"))
				f.shop = f.AddConnection(f.tenant, "shop", catalog.Settings{Config: database.Config})
				f.migrate(t, database, `drop table if exists a, b, c, old; create table a (x int, y int); create table b (x int, y int)`)
				for name := range strings.FieldsSeq(c.noted) {
					f.describeAs(t, f.urnOf(name), name)
				}
				for _, step := range c.steps {
					f.migrate(t, database, step)
				}
				for name, want := range c.want {
					if got := f.descriptions(t, name); got != want {
						t.Errorf("%s has %q, want %q", name, got, want)
					}
				}
			})
		}
	})
}

func TestANoteWrittenAheadOfTheRenameIsMerged(t *testing.T) {
	onPostgres(t, func(t *testing.T, f fixture, database *testserver.PostgresDatabase) {
		f.migrate(t, database, `create table a (x int, bare int)`)
		f.describeAs(t, f.urnOf("a.x"), "before")
		database.Exec(t, `alter table a rename x to y; alter table a rename bare to z`)
		for _, name := range []string{"a.y", "a.z"} {
			live, err := f.ResolveLive(f.Ctx, f.CurrentView(f.tenant), f.urnOf(name))
			must(t, err)
			must(t, f.Annotate(f.Ctx, f.tenant, live, nil, catalog.AnnotationEdit{Description: new("after")}))
		}
		f.migrate(t, database, `select 1`)
		f.wantDescription(t, f.urnOf("a.y"), "before\n\nafter")
		f.wantDescription(t, f.urnOf("a.z"), "after")
	})
}

// onPostgres points the fixture's connection at a real database.
func onPostgres(t *testing.T, test func(*testing.T, fixture, *testserver.PostgresDatabase)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		c, database := storetest.NewCatalog(t, s, postgres.Driver{}), testserver.Postgres(t).NewDatabase(t)
		tenant := c.AddTenant("acme")
		test(t, fixture{c, s, tenant, c.AddConnection(tenant, "shop", catalog.Settings{Config: database.Config})}, database)
	})
}

func (f fixture) migrate(t *testing.T, database *testserver.PostgresDatabase, sql string) {
	t.Helper()
	database.Exec(t, sql)
	source, err := f.Source(f.shop)
	must(t, err)
	snapshot, _, err := f.Engine().Discover(f.Ctx, source, sources.Live)
	must(t, err)
	_, err = f.Record(f.Ctx, f.shop, snapshot, catalog.RecordOptions{Confirmed: true})
	must(t, err)
}

func (f fixture) urnOf(name string) asset.URN {
	parts := strings.Split(name, ".")
	return f.urn(parts[0], parts[1:]...)
}

func (f fixture) descriptions(t *testing.T, name string) string {
	t.Helper()
	of := f.resolve(t, f.urnOf(name))
	versions, err := f.AnnotationHistory(f.Ctx, f.tenant, of, nil, 10)
	must(t, err)
	var texts []string
	for _, version := range versions {
		texts = append(texts, version.Description)
	}
	if f.CurrentView(f.tenant).Annotation(of, nil) == nil {
		texts = slices.Insert(texts, 0, "-")
	}
	return strings.Join(texts, " ")
}
