// Package gateway joins the services into one running whole.
package gateway

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/bi/metabase"
	"github.com/schemagate/schemagate/internal/bi/superset"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/internal/config"
	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/httpapi"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/feeds"
	"github.com/schemagate/schemagate/internal/metrics"
	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/search"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/cache"
)

// Options are what a gateway is built on. A zero number takes its service's default.
type Options struct {
	// Store is the caller's to close, after the gateway.
	Store       *store.Store
	Vault       *auth.Vault
	Drivers     []sources.Driver
	Logger      *slog.Logger
	OperatorKey string
	// Cache.MaxBytes is an eighth of the memory bound. Recorded versions get as much, search twice
	// that, lineage four times, and the baselines of checks half.
	Cache cache.Options
	// WorkBytes is the memory for requests and reads under way; 4 GiB by default.
	WorkBytes                     int64
	PullConcurrency, PullsPerHost int
	LineageRetention              time.Duration
	StatementWindow               time.Duration
	LineageQuotaBytes             int64
}

// Gateway is every service, and their background work.
type Gateway struct {
	usecase.Services
	options Options
	cache   *cache.Cache
	metrics *metrics.Metrics
	budget  *budget.Pool

	background     sync.WaitGroup
	stopBackground context.CancelFunc
}

// New returns a Gateway that must be closed. Nothing runs in the background before Start.
func New(ctx context.Context, options Options) (_ *Gateway, err error) {
	state, vault, logger := options.Store, options.Vault, options.Logger
	pool := budget.NewPool(cmp.Or(options.WorkBytes, 4<<30))
	g := &Gateway{Services: usecase.Services{Logger: logger}, options: options, metrics: metrics.New(pool), budget: pool, stopBackground: func() {}}
	for _, driver := range options.Drivers {
		g.Engines = append(g.Engines, driver.Dialect().Traits())
	}
	g.Keys, err = auth.NewKeys(state, options.OperatorKey)
	if err != nil {
		return nil, err
	}
	g.cache, err = cache.New(options.Cache)
	if err != nil {
		return nil, err
	}
	engine := sources.NewEngine(sources.Options{Drivers: options.Drivers, Cache: g.cache, Logger: logger, Observer: g.metrics, Meter: pool.MeterRead})
	g.Catalog = catalog.New(catalog.Options{Store: state, Engine: engine, Vault: vault, Logger: logger, MemoryBytes: options.Cache.MaxBytes})
	g.Baselines = database.NewBaselines(engine, options.Cache)
	g.Lineage = feeds.New(state, vault, lineage.Options{
		Catalog: g.Catalog, Logger: logger, MemoryBytes: 4 * options.Cache.MaxBytes,
		Retention: options.LineageRetention, StatementWindow: options.StatementWindow, QuotaBytes: options.LineageQuotaBytes,
	})
	g.BI = bi.New(bi.Options{
		Store: state, Catalog: g.Catalog, Vault: vault, Lineage: g.Lineage.Service, Budget: pool, Logger: logger,
		Tools: map[bi.Tool]bi.Reader{bi.Superset: superset.Reader{}, bi.Metabase: metabase.Reader{}},
	})
	g.DBT = dbt.New(g.Lineage.Service)
	g.Search = search.New(search.Options{Catalog: g.Catalog, Lineage: g.Lineage.Service, MemoryBytes: 2 * options.Cache.MaxBytes})
	g.Pulls, err = pull.New(ctx, pull.Options{
		Store: state, Catalog: g.Catalog, Logger: logger, Concurrency: options.PullConcurrency, PerHost: options.PullsPerHost,
		Tasks: []schedule.Tasks{g.BI.Tasks, g.Lineage.Tasks}, AfterPull: g.Lineage.PullSQL, AfterUnchanged: g.Lineage.PullLog,
		Chores: []func(context.Context) error{g.Lineage.Prune, g.Keys.PruneSessions},
		OnRun:  func(kind schedule.TaskKind, status pull.Status) { g.metrics.Pull(string(kind), string(status)) },
	})
	if err != nil {
		g.closeServices()
		return nil, err
	}
	g.Alerts = alert.New(alert.Options{Store: state, Catalog: g.Catalog, Vault: vault, Logger: logger, Detectors: []alert.Detector{g.Pulls.Alerts, g.Lineage.Alerts}})
	return g, nil
}

// Start begins pulls and alerts, which go on until Close, and a warm-up.
func (g *Gateway) Start(ctx context.Context) error {
	if err := g.Pulls.Start(ctx); err != nil {
		return err
	}
	ctx, g.stopBackground = context.WithCancel(context.WithoutCancel(ctx))
	g.background.Go(func() { g.Alerts.Run(ctx) })
	g.background.Go(func() {
		if err := g.Search.Warm(ctx); err != nil && ctx.Err() == nil {
			g.Logger.Warn("some tenants were not warmed up, and are indexed at their first search", "error", err)
		}
	})
	return nil
}

// Close stops the background work. A pull that it cuts short runs again.
func (g *Gateway) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	g.stopBackground()
	if err := g.Pulls.Stop(ctx); err != nil {
		g.Logger.Warn("pulls did not stop in time", "error", err)
	}
	g.background.Wait()
	g.closeServices()
}

func (g *Gateway) closeServices() {
	g.Lineage.Close()
	g.Catalog.Close()
	_ = g.cache.Close()
}

// ApplyConfig brings the gateway in line with a config file. A bad file changes nothing.
func (g *Gateway) ApplyConfig(ctx context.Context, path string) error {
	file, err := config.Load(path)
	if err != nil {
		return err
	}
	defer g.Pulls.Wake()
	return config.Apply(ctx, file, g.Services)
}

// Ready reports whether the store answers and takes writes.
func (g *Gateway) Ready(ctx context.Context) error { return g.options.Store.Ping(ctx) }

// HTTPOptions are the gateway's part of what the routes need.
func (g *Gateway) HTTPOptions() httpapi.Options {
	return httpapi.Options{Services: g.Services, Vault: g.options.Vault, Metrics: g.metrics, Budget: g.budget, Ready: g.Ready}
}
