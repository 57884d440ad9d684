package alert_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/sources"
)

// BenchmarkIdleSweep looks at 1,000 tenants with an open alert each. The floor is listing them.
func BenchmarkIdleSweep(b *testing.B) {
	s := storetest.SQLite(b)
	c := storetest.NewCatalog(b, s)
	must(b, c.Atomically(c.Ctx, func(ctx context.Context) error {
		for i := range 1000 {
			tenant, err := c.CreateTenant(ctx, fmt.Sprint("tenant", i), catalog.TenantSettings{})
			must(b, err)
			must(b, c.SaveMapping(ctx, tenant, &catalog.Mapping{Name: "export", Fields: sources.Mapping{"gone": {"orders": nil}}}))
		}
		return nil
	}))
	sweep := alert.New(alert.Options{Store: s, Catalog: c.Service, Vault: c.Vault}).Sweeper()
	must(b, sweep(c.Ctx))
	must(b, sweep(c.Ctx))
	for b.Loop() {
		must(b, sweep(c.Ctx))
	}
	start := time.Now()
	for range b.N {
		_, err := c.Tenants(c.Ctx)
		must(b, err)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(time.Since(start)), "x-floor")
}
