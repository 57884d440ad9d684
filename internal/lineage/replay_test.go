package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/internal/lineage/walk"
	"github.com/schemagate/schemagate/internal/testserver"
)

func recordedEvents(t testing.TB, producer string) (events []*openlineage.Event) {
	paths, err := filepath.Glob(filepath.Join(testserver.PublicData(t, "openlineage"), producer, "*.json"))
	must(t, err)
	for _, path := range paths {
		body, err := os.ReadFile(path)
		must(t, err)
		event, err := openlineage.Decode(body)
		must(t, err)
		events = append(events, event)
	}
	return events
}

type counts struct{ Events, Jobs, Runs, Datasets, FieldPairs int }

func (f *fixture) count() (found counts) {
	g := f.graph()
	for _, a := range g.Assets() {
		switch a := a.(type) {
		case *lineage.Job:
			runs, err := f.service.Runs(f.Ctx, f.tenant.ID, a, "", 100)
			must(f.t, err)
			found.Jobs, found.Runs = found.Jobs+1, found.Runs+len(runs)
		case *catalog.Table:
			found.Datasets++
			for _, field := range a.FieldAssets() {
				for _, reached := range walk.From(g, field, lineage.Downstream, 1).Nodes {
					if _, isField := reached.(*catalog.Field); isField {
						found.FieldPairs++
					}
				}
			}
		}
	}
	return found
}

func TestRealProducersReplayInAnyOrder(t *testing.T) {
	// dbt's events have no column lineage: its two pairs come from its SQL.
	wanted := map[string]counts{"airflow": {32, 16, 16, 13, 16}, "spark": {12, 3, 3, 2, 4}, "dbt": {8, 4, 4, 4, 2}}
	onEachStore(t, func(t *testing.T, f *fixture) {
		for producer, want := range wanted {
			events := recordedEvents(t, producer)
			var first []string
			for seed := range 4 {
				tenant := f.forTenant(fmt.Sprint(producer, seed))
				for _, event := range events {
					must(t, f.service.Ingest(f.Ctx, tenant.tenant.ID, []*openlineage.Event{event}))
				}
				got := tenant.count()
				if got.Events = len(events); got != want {
					t.Errorf("%s, order %d: got %+v, want %+v", producer, seed, got, want)
				}
				if seed == 0 {
					first = tenant.dump()
				} else if diff := cmp.Diff(first, tenant.dump()); diff != "" {
					t.Errorf("%s, order %d:\n%s", producer, seed, diff)
				}
				rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			}
		}
	})
}

func TestDbtSkeletonsFillIn(t *testing.T) {
	const namespace = "postgres://127.0.0.1:19432"
	f := onSQLite(t)
	must(t, f.service.Ingest(f.Ctx, f.tenant.ID, recordedEvents(t, "dbt")))
	skeleton := f.graph().Dataset(namespace, "shop.analytics.revenue")
	total := fieldOf(skeleton, "total")
	if !skeleton.Skeleton() || skeleton.Connection != nil {
		t.Fatalf("got %+v, want a skeleton", skeleton)
	}
	same(t, edges(walk.From(f.graph(), total, lineage.Upstream, 1))[:1], []string{"shop.analytics.stg_orders.amount → shop.analytics.revenue.total"})
	must(t, f.Annotate(f.Ctx, f.tenant, total, nil, catalog.AnnotationEdit{Description: new("Gross, in euros")}))

	server := testserver.Postgres(t)
	server.Database("postgres").Exec(t, `drop database if exists shop with (force)`, `create database shop`)
	database := server.Database("shop")
	database.Exec(t, `create table orders (id int, customer_id int, amount numeric); create table customers (id int, name text, phone text);
		create schema analytics; create view analytics.stg_orders as select * from orders; create table analytics.revenue (name text, total numeric)`)
	shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: database.Config, Aliases: []string{"127.0.0.1:19432"}})
	f.pull(shop)

	g := f.graph()
	if filled, _ := g.Resolve(skeleton.URN()).(*catalog.Table); filled == nil || filled.URN() != f.stored(shop, "analytics.revenue").URN() {
		t.Errorf("the skeleton's URN gives %+v", filled)
	}
	filled := g.Resolve(total.URN()).(*catalog.Field)
	if note := f.CurrentView(f.tenant).Annotation(filled, g); filled.Type != "numeric" || note == nil || note.Description != "Gross, in euros" {
		t.Errorf("the field is %+v, with the note %+v", filled.Field, note)
	}
	if got := f.count(); got.Datasets != 0 {
		t.Errorf("%d skeletons are left", got.Datasets)
	}
	if upstream := edges(walk.From(g, filled, lineage.Upstream, 2)); !slices.Contains(upstream, "orders.amount → analytics.stg_orders.amount") {
		t.Errorf("upstream of total: %q", upstream)
	}
	const model = "shop.analytics.shop."
	impact := f.impact(drop("orders", ""))
	wantGaps(t, impact)
	same(t, broken(impact), []string{
		"1 analytics.stg_orders", "1 " + model + "stg_orders.build.run", "2 " + model + "revenue.build.run", "3 analytics.revenue", "4 " + model + "revenue.build.test",
	})
	if got, want := titles(impact.Affected[3].Path()), []string{"orders", "analytics.stg_orders", model + "revenue.build.run", "analytics.revenue"}; !slices.Equal(got, want) {
		t.Errorf("the path is %q", got)
	}
	f.wantBroken(drop("customers", "id"), "1 "+model+"revenue.build.run", "2 analytics.revenue", "3 "+model+"revenue.build.test")
	f.wantBroken(drop("customers", "phone"))
}
