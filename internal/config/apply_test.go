package config

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/feeds"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/usecase"
)

// replica runs no background work, so nothing that a file names is contacted.
type replica struct {
	*storetest.Catalog
	t        *testing.T
	store    *store.Store
	services usecase.Services
}

func newReplica(t *testing.T, s *store.Store) replica {
	c := storetest.NewCatalog(t, s)
	graphs := feeds.New(s, c.Vault, lineage.Options{Catalog: c.Service, Logger: storetest.Quiet})
	t.Cleanup(graphs.Close)
	return replica{c, t, s, usecase.Services{
		Catalog: c.Service, Lineage: graphs,
		Alerts: alert.New(alert.Options{Store: s, Catalog: c.Service, Vault: c.Vault}),
		BI:     bi.New(bi.Options{Store: s, Catalog: c.Service, Vault: c.Vault, Lineage: graphs.Service}),
	}}
}

func (r replica) apply(file *File) {
	r.t.Helper()
	must(r.t, Apply(context.Background(), file, r.services))
}

func (r replica) shop() *catalog.Connection {
	r.t.Helper()
	tenant, err := r.Tenant(r.Ctx, "acme")
	must(r.t, err)
	connection, err := r.Connection(r.Ctx, tenant, "shop")
	must(r.t, err)
	return connection
}

// active counts the scheduled BI sources, the producers and the webhooks.
func (r replica) active(tenant *catalog.Tenant) [3]int {
	r.t.Helper()
	biSources, biErr := r.services.BI.List(r.Ctx, tenant)
	producers, producersErr := r.store.Producers(r.Ctx, tenant.ID)
	webhooks, webhooksErr := r.store.Endpoints(r.Ctx, tenant.ID)
	must(r.t, errors.Join(biErr, producersErr, webhooksErr))
	counts := [3]int{0, len(producers), len(webhooks)}
	for _, source := range biSources {
		if source.Pull.Scheduled() {
			counts[0]++
		}
	}
	return counts
}

func TestASourceLeavesTheFileAndComesBack(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r, dir := newReplica(t, s), t.TempDir()
		file := load(t, dir, example(t))
		r.apply(file)
		shop := r.shop()
		if err := r.DeleteConnection(r.Ctx, shop.Tenant, "shop"); !fault.Is(err, fault.Forbidden) {
			t.Fatalf("deleting a declared connection: %v", err)
		}
		r.RecordTables(shop, storetest.Table("public", "orders", "id"))
		snapshot, err := r.Latest(r.Ctx, r.shop())
		must(t, err)
		orders := snapshot.Asset(snapshot.Table("orders"))
		must(t, r.Annotate(r.Ctx, shop.Tenant, orders, nil, catalog.AnnotationEdit{Description: new("kept")}))
		fromAPI := r.AddConnection(shop.Tenant, "adhoc", shop.Settings)

		for text, tenantBy := range map[string]catalog.Declarer{"tenants: [{slug: acme}]": catalog.ByFile, "tenants: []": catalog.ByOperator} {
			r.apply(load(t, dir, text))
			if got := r.shop(); got.DeclaredBy != catalog.ByOperator || got.Pull != nil || got.SealedSecret != nil || got.Tenant.DeclaredBy != tenantBy || r.active(got.Tenant) != [3]int{} {
				t.Fatalf("after %s: %+v, %v", text, got, r.active(got.Tenant))
			}
			r.apply(file)
			source, err := r.Source(r.shop())
			if got := r.shop(); err != nil || got.ID != shop.ID || got.Head.Version != 1 || source.Config.Password != "hunter2" || r.active(got.Tenant) != [3]int{1, 1, 1} {
				t.Fatalf("back after %s: %+v, %v", text, got, err)
			}
		}
		if r.CurrentView(shop.Tenant).Annotation(orders, nil) == nil || r.Reload(fromAPI).Revision != fromAPI.Revision {
			t.Fatal("what the file does not declare was touched")
		}
	})
}

func TestReplicasThatApplyAtOnceWriteEachThingOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		text := example(t)
		files := []*File{
			load(t, t.TempDir(), strings.Replace(text, "data/prototype.db", "/prototype.db", 1)+"  - slug: zenith\n"),
			load(t, t.TempDir(), strings.NewReplacer("data/prototype.db", "/prototype.db", "tenants:\n", "tenants:\n  - slug: zenith\n").Replace(text)),
		}
		var applying sync.WaitGroup
		for i, r := range []replica{newReplica(t, s), newReplica(t, s), newReplica(t, s), newReplica(t, s)} {
			applying.Go(func() {
				if err := Apply(context.Background(), files[i%2], r.services); err != nil {
					t.Error(err)
				}
			})
		}
		applying.Wait()
		r := newReplica(t, s)
		before := r.shop()
		r.apply(files[0])
		entries, err := s.AuditLog(r.Ctx, before.Tenant.ID, time.Now().Add(time.Hour), 100)
		must(t, err)
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Action, ".create") && entry.Action != "tenant.assign" || entry.Actor != "config file" {
				t.Errorf("the audit log has %+v", entry)
			}
		}
		if len(entries) != 8 || r.shop().Tenant.Revision != before.Tenant.Revision {
			t.Errorf("want the tenant, 4 connections, a BI source, a webhook and the rules written once; got %d entries", len(entries))
		}
	})
}

func TestAFailureChangesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r, dir := newReplica(t, s), t.TempDir()
		r.apply(load(t, dir, example(t)))
		failing := load(t, dir, "tenants: [{slug: beta}, {slug: zenith}]")
		failing.tenants[1].webhooks = []alert.Webhook{{Name: "without-url"}}
		if err := Apply(context.Background(), failing, r.services); !fault.Is(err, fault.BadUserInput) {
			t.Fatalf("got %v", err)
		}
		tenants, err := r.Tenants(r.Ctx)
		if shop := r.shop(); err != nil || len(tenants) != 1 || shop.DeclaredBy != catalog.ByFile || r.active(shop.Tenant) != [3]int{1, 1, 1} {
			t.Fatalf("%d tenants, %+v, %v", len(tenants), shop, err)
		}
	})
}
