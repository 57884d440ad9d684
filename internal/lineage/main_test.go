package lineage_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/feeds"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sqlite"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var must = testserver.Must

// fixture is one replica, looking at one tenant.
type fixture struct {
	*storetest.Catalog
	t       testing.TB
	store   *store.Store
	service *feeds.Lineage
	tenant  *catalog.Tenant
	// ahead is how far the replicas' clock has been put forward.
	ahead *atomic.Int64
}

func withoutTenant(t testing.TB, s *store.Store) *fixture {
	return (&fixture{t: t, store: s, ahead: new(atomic.Int64)}).replica()
}

func newFixture(t testing.TB, s *store.Store) *fixture { return withoutTenant(t, s).forTenant("acme") }

func onSQLite(t testing.TB) *fixture { return newFixture(t, storetest.SQLite(t)) }

func onEachStore(t *testing.T, test func(*testing.T, *fixture)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) { test(t, newFixture(t, s)) })
}

// replica shares nothing with f but the store.
func (f *fixture) replica() *fixture { return f.replicaOn(f.store) }

func (f *fixture) replicaOn(s feeds.Store) *fixture {
	r := *f
	r.Catalog = storetest.NewCatalog(f.t, f.store, postgres.Driver{}, mysql.Driver{}, sqlite.Driver{})
	r.service = feeds.New(s, r.Vault, lineage.Options{Catalog: r.Service, Logger: storetest.Quiet, Now: r.now})
	f.t.Cleanup(r.service.Close)
	return &r
}

func (f *fixture) forTenant(slug string) *fixture {
	other := *f
	other.tenant = f.AddTenant(slug)
	return &other
}

func (f *fixture) now() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }

func (f *fixture) wait(span time.Duration) { f.ahead.Add(int64(span)) }

func (f *fixture) graph() *lineage.Graph {
	f.t.Helper()
	g, err := f.service.Graph(f.Ctx, f.CurrentView(f.tenant))
	must(f.t, err)
	return g
}

func (f *fixture) send(events ...object) {
	f.t.Helper()
	must(f.t, f.service.Ingest(f.Ctx, f.tenant.ID, decodeAll(f.t, events...)))
}

func decodeAll(t testing.TB, events ...object) []*openlineage.Event {
	t.Helper()
	decoded := make([]*openlineage.Event, len(events))
	for i, event := range events {
		body, err := json.Marshal(event)
		must(t, err)
		decoded[i], err = openlineage.Decode(body)
		must(t, err)
	}
	return decoded
}

// shop declares the database that pg names, without a password, and records the tables if there are any.
func (f *fixture) shop(tables ...sources.Table) *catalog.Connection {
	f.t.Helper()
	connection := f.AddConnection(f.tenant, "shop", shopSettings())
	if len(tables) > 0 {
		f.RecordTables(connection, tables...)
	}
	return f.Reload(connection)
}

func shopSettings() catalog.Settings {
	return catalog.Settings{Config: sources.Config{Dialect: sources.PostgreSQL, Host: "db.internal", Database: "shop", User: "reader"}, Owner: "dba"}
}

func table(name string, columns ...string) sources.Table {
	return storetest.Table("public", name, columns...)
}

// pull does what a scheduled pull does.
func (f *fixture) pull(connection *catalog.Connection) (note string) {
	f.t.Helper()
	f.record(connection)
	note, err := f.service.PullSQL(f.Ctx, f.Reload(connection))
	must(f.t, err)
	return note
}

func (f *fixture) record(connection *catalog.Connection) {
	f.t.Helper()
	source, err := f.Source(connection)
	must(f.t, err)
	snapshot, _, err := f.Engine().DiscoverObjects(f.Ctx, source, sources.Live)
	must(f.t, err)
	_, err = f.Record(f.Ctx, connection, snapshot, catalog.RecordOptions{})
	must(f.t, err)
}

func (f *fixture) stored(connection *catalog.Connection, name string) *catalog.Table {
	f.t.Helper()
	snapshot, err := f.Latest(f.Ctx, f.Reload(connection))
	must(f.t, err)
	return snapshot.Asset(snapshot.Table(name))
}

func fieldOf(table *catalog.Table, name string) *catalog.Field {
	return table.FieldAsset(table.Field(name))
}

func (f *fixture) impact(changes ...impact.Change) *impact.Impact {
	f.t.Helper()
	found, err := impact.Of(f.Ctx, f.graph(), changes, impact.MaxAffected)
	must(f.t, err)
	return found
}

func drop(table, field string) impact.Change {
	return impact.Change{Kind: impact.Drop, Connection: "shop", Table: table, Field: field}
}

// wantBroken takes "distance name", with a ? after what is not certain.
func (f *fixture) wantBroken(change impact.Change, want ...string) {
	f.t.Helper()
	same(f.t, broken(f.impact(change)), want)
}

func broken(found *impact.Impact) (lines []string) {
	for _, affected := range found.Affected {
		lines = append(lines, fmt.Sprint(affected.Distance, " ", title(affected.Asset), map[bool]string{false: "?"}[affected.Certain]))
	}
	return lines
}

func title(of asset.Asset) string {
	if field, ok := of.(*catalog.Field); ok {
		return field.Table.Title() + "." + field.Name
	}
	return of.Title()
}

func titles[T asset.Asset](assets []T) (names []string) {
	for _, a := range assets {
		names = append(names, title(a))
	}
	return names
}

// edges writes → for DIRECT and ⇢ for INDIRECT.
func edges(found *walk.Lineage) (lines []string) {
	for _, edge := range found.Edges {
		arrow := map[lineage.FlowKind]string{lineage.Direct: " → ", lineage.Indirect: " ⇢ "}[edge.Kind]
		lines = append(lines, title(edge.From)+arrow+title(edge.To)+map[bool]string{true: " (stale)"}[edge.Stale])
	}
	return lines
}

// same takes no account of order.
func same(t testing.TB, got, want []string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantCode(t testing.TB, err error, code fault.Code, part string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %s with %q", err, code, part)
	}
}

func wantGaps(t testing.TB, found *impact.Impact, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(found.Gaps, parts, strings.Contains) {
		t.Errorf("gaps are %q, want %q", found.Gaps, parts)
	}
}

// object is JSON under construction.
type object map[string]any

func (o object) facet(name string, value object) object {
	facets := object{name: value}
	if known, ok := o["facets"].(object); ok {
		maps.Copy(facets, known)
	}
	changed := maps.Clone(o)
	changed["facets"] = facets
	return changed
}

func (o object) with(key string, value any) object {
	changed := maps.Clone(o)
	changed[key] = value
	return changed
}

func (o object) jobFacet(name string, value object) object {
	return o.with("job", o["job"].(object).facet(name, value))
}

func (o object) childOf(parent string) object {
	return o.with("run", o["run"].(object).facet("parent", object{"run": object{"runId": parent}}))
}

func (o object) reads(datasets ...object) object  { return o.with("inputs", datasets) }
func (o object) writes(datasets ...object) object { return o.with("outputs", datasets) }
func (o object) sql(query string) object          { return o.jobFacet("sql", object{"query": query}) }

func (o object) schema(names ...string) object {
	fields := []object{}
	for _, name := range names {
		fields = append(fields, object{"name": name, "type": "text"})
	}
	return o.facet("schema", object{"fields": fields})
}

// from gives an output column lineage: each pair is "input's field>output's field", with nothing
// after the > for one that shapes the whole output.
func (o object) from(input object, pairs ...string) object {
	fields, whole := object{}, []object{}
	for _, pair := range pairs {
		from, to, _ := strings.Cut(pair, ">")
		source := object{"namespace": input["namespace"], "name": input["name"], "field": from}
		if to == "" {
			whole = append(whole, source)
		} else {
			fields[to] = object{"inputFields": []object{source}}
		}
	}
	return o.facet("columnLineage", object{"fields": fields, "dataset": whole})
}

func dataset(namespace, name string) object { return object{"namespace": namespace, "name": name} }

const shopNamespace = "postgres://db.internal:5432"

func pg(table string) object  { return dataset(shopNamespace, "shop.public."+table) }
func file(name string) object { return dataset("s3://lake", name) }

var epoch = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func at(minute int) time.Time { return epoch.Add(time.Duration(minute) * time.Minute) }

func event(kind, job, run string, minute int) object {
	return object{"eventType": kind, "eventTime": at(minute), "run": object{"runId": run}, "job": dataset("etl", job)}
}

func completed(job string, minute int) object {
	return event("COMPLETE", job, fmt.Sprint(job, "-", minute), minute)
}

func job(name string) *lineage.Job { return &lineage.Job{Namespace: "etl", Name: name} }

// dump is all that the graph shows of the tenant's own assets and of the given tables.
func (f *fixture) dump(tables ...*catalog.Table) (lines []string) {
	f.t.Helper()
	g := f.graph()
	assets := g.Assets()
	for _, table := range tables {
		assets = append(assets, table)
	}
	for i := 0; i < len(assets); i++ {
		line := fmt.Sprint(assets[i].URN(), " ", assets[i].ReportedOwner())
		switch a := assets[i].(type) {
		case *catalog.Table:
			line += fmt.Sprint(a.Fields, a.Dropped)
			for _, field := range a.FieldAssets() {
				assets = append(assets, field)
			}
		case *lineage.Job:
			runs, err := f.service.Runs(f.Ctx, f.tenant.ID, a, "", 100)
			must(f.t, err)
			for _, run := range runs {
				line += fmt.Sprint(*run)
			}
		}
		lines = append(lines, line)
		for _, direction := range []lineage.Direction{lineage.Upstream, lineage.Downstream} {
			for _, e := range walk.From(g, assets[i], direction, 1).Edges {
				lines = append(lines, fmt.Sprint("  ", e.From.URN(), " ", e.To.URN(), " ", e.Kind, e.Job, e.LastSeenAt, e.Stale))
			}
		}
	}
	return lines
}
