package alert_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/sources"
)

func TestSinceIsWhenTheAlertOpened(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		opened := f.now()
		f.hold(nil, "shop\xff", "shop\xff")
		f.list(f.replica())
		f.advance(time.Hour)
		f.hold(nil, "shop\xff", "till")
		got := f.list(f.replica())
		if len(got) != 2 || got[0].Subject != "till" || !got[0].Since.Equal(f.now()) || !got[1].Since.Equal(opened) {
			t.Fatalf("got %+v", got)
		}
		if others, err := f.replica().List(f.Ctx, f.CurrentView(f.AddTenant("other"))); err != nil || len(others) > 0 {
			t.Fatalf("another tenant has %+v, %v", others, err)
		}
	})
}

func TestAFailingDetectorKeepsOnlyItsOwnAlerts(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		stale := []alert.Alert{{Kind: alert.StaleSnapshot, Subject: "till"}}
		service := f.replica(func(context.Context, *catalog.View, time.Time) ([]alert.Alert, error) { return stale, nil })
		f.hold(nil, "shop")
		f.list(service)
		stale = nil
		f.hold(errors.New("no runs today"))
		if got := f.list(service); len(got) != 1 || got[0].Subject != "shop" {
			t.Fatalf("got %+v", got)
		}
		f.run(service)
		eventually(t, func() bool { return strings.Contains(f.logged(), "no runs today") })
	})
}

func TestASlowClockClearsNothingThatOpenedAheadOfIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		f.hold(nil, "shop")
		f.list(f.replica())
		f.hold(nil)
		f.advance(-time.Second)
		if got := f.list(f.replica()); len(got) != 1 {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestAnOlderLookNeverUndoesANewerOne(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		// The slow replica has seen "shop" fail. Before it can write, "till" fails in its place.
		looks := 0
		slow := f.replica(func(context.Context, *catalog.View, time.Time) ([]alert.Alert, error) {
			if looks++; looks == 2 {
				f.hold(nil, "till")
				f.list(f.replica())
			}
			return nil, nil
		})
		f.hold(nil, "shop")
		if got := f.list(slow); len(got) != 1 || got[0].Subject != "till" {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestBrokenMappings(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		service, hook := f.replica(), newReceiver(t, nil)
		must(t, service.DeclareWebhooks(f.Ctx, f.tenant, []alert.Webhook{{Name: "chat", URL: hook.url}}))
		shop := f.AddConnection(f.tenant, "shop", catalog.Settings{Config: sources.Config{Dialect: sources.PostgreSQL, Host: "localhost", Database: "shop", User: "u"}})
		mapping := &catalog.Mapping{Name: "export", Owner: "finance", Fields: sources.Mapping{"shop": {"orders": {"id", "total"}}}}
		must(t, f.SaveMapping(f.Ctx, f.tenant, mapping))
		wantNone := func(when string) {
			t.Helper()
			if got := f.list(service); len(got) > 0 {
				t.Fatalf("%s: got %+v", when, got)
			}
		}
		wantNone("before any version")
		sampled := storetest.Table("public", "orders", "id")
		sampled.Sampled = true
		f.RecordTables(shop, sampled)
		wantNone("with a field outside the sample")

		f.run(service)
		f.RecordTables(shop, storetest.Table("public", "orders", "id", "amount"))
		if got := hook.await(t, "alert.opened export")[0].fields; got["owner"] != "finance" || !strings.Contains(got["message"].(string), `"total"`) {
			t.Fatalf("got %v", got)
		}
		must(t, f.Annotate(f.Ctx, f.tenant, mapping, nil, catalog.AnnotationEdit{Owner: new("billing")}))
		if got := f.list(service); len(got) != 1 || got[0].Kind != alert.MappingBroken || got[0].Owner != "billing" {
			t.Fatalf("got %+v", got)
		}
		f.RecordTables(shop, storetest.Table("public", "orders", "id", "total"))
		if got := hook.await(t, "alert.opened export", "alert.cleared export")[1].fields; got["owner"] != "billing" {
			t.Fatalf("got %v", got)
		}
		wantNone("once the field is back")
	})
}
