package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/gateway"
	"github.com/schemagate/schemagate/internal/httpapi"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/sources/cache"
)

type serveCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"The address to serve on."`
	storage
	Config      string   `help:"The file that declares tenants, sources and webhooks. SIGHUP reloads it." placeholder:"FILE"`
	Demo        bool     `help:"Make the tenant demo, with a small shop to look at."`
	OperatorKey string   `help:"The operator's key. By default operator.key in the data folder, made at first start." placeholder:"KEY"`
	CORSOrigin  []string `name:"cors-origin" help:"A front end that may call from a browser. Repeatable; none by default." placeholder:"ORIGIN"`
	TLSCert     string   `name:"tls-cert" and:"tls" help:"Serve HTTPS with this PEM certificate." placeholder:"FILE"`
	TLSKey      string   `name:"tls-key" and:"tls" help:"Its private key." placeholder:"FILE"`

	CacheURL        string `group:"Cache:" help:"Share the cache through Redis or Valkey." placeholder:"redis://…"`
	CacheTTLSeconds int    `group:"Cache:" name:"cache-ttl-seconds" env:"SCHEMA_CACHE_TTL_SECONDS,SCHEMAGATE_CACHE_TTL_SECONDS" default:"300" help:"A cached snapshot's lifetime."`
	CacheMemoryMB   *int64 `group:"Cache:" name:"cache-memory-mb" placeholder:"MB" help:"The bound on snapshots, search indexes and lineage graphs in memory. By default 1024, or less where memory is short."`

	PullConcurrency  int    `group:"Background work:" default:"8" help:"Pulls at once; up to twice as many beside slow ones."`
	PullsPerHost     int    `group:"Background work:" default:"2" help:"One tenant's pulls at once from one host."`
	LineageRetention *span  `group:"Background work:" help:"How long runs, and lineage that nothing confirms, are kept. By default 100d for runs, and 450d for lineage." placeholder:"SPAN"`
	StatementWindow  span   `group:"Background work:" default:"7d" help:"How long a logged statement counts after it was last seen to run." placeholder:"SPAN"`
	LineageQuotaMB   *int64 `group:"Background work:" name:"lineage-quota-mb" placeholder:"MB" help:"The bound on each tenant's stored lineage. By default 1024, or less where memory is short."`

	OIDCIssuer      string               `group:"OIDC:" name:"oidc-issuer" help:"Also accept this issuer's bearer tokens." placeholder:"URL"`
	OIDCAudience    string               `group:"OIDC:" name:"oidc-audience" help:"The audience that they must have." placeholder:"NAME"`
	OIDCTenantClaim string               `group:"OIDC:" name:"oidc-tenant-claim" default:"tenant" help:"The claim with the tenant's slug."`
	OIDCRoleClaim   string               `group:"OIDC:" name:"oidc-role-claim" default:"role" help:"The claim with the role, or with groups."`
	OIDCRole        map[string]auth.Role `group:"OIDC:" name:"oidc-role" help:"Maps a value of that claim to a role. Repeatable." placeholder:"VALUE=ROLE"`

	LogFormat string     `group:"Logs:" default:"text" enum:"text,json" help:"text or json."`
	LogLevel  slog.Level `group:"Logs:" default:"info" help:"debug, info, warn or error."`
}

// drainTimeout is longer than any one read of a source.
const drainTimeout = 35 * time.Second

func (c *serveCommand) Validate() error {
	if min(c.CacheTTLSeconds, c.PullConcurrency, c.PullsPerHost) <= 0 || c.CacheMemoryMB != nil && *c.CacheMemoryMB <= 0 {
		return errors.New("the cache's lifetime and memory, and the caps on pulls, must be above 0")
	}
	if c.LineageRetention != nil && *c.LineageRetention <= 0 {
		return errors.New("the retention must be above 0")
	}
	if c.StatementWindow <= 0 {
		return errors.New("the statement window must be above 0")
	}
	// The upper bound keeps a count of bytes far from overflow.
	if quota := c.LineageQuotaMB; quota != nil && (*quota <= 0 || *quota > 1<<30) {
		return errors.New("the lineage quota must be above 0, and at most 1073741824 MB")
	}
	return nil
}

func (c *serveCommand) Run(program *Program) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	logger := c.logger(program.Stderr)

	listener, address, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	g, closeGateway, err := c.open(ctx, program, logger)
	if err != nil {
		return err
	}
	defer closeGateway()
	handler, err := c.handler(ctx, program, g)
	if err != nil {
		return err
	}
	// A read-only store is served as it is, and prepared once it takes writes.
	var demoKey string
	var unprepared <-chan time.Time
	if errors.Is(g.Ready(ctx), store.ErrReadOnly) {
		unprepared = time.Tick(time.Second)
	} else {
		demoKey, err = c.prepare(ctx, g)
	}
	if err != nil {
		return err
	}

	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	c.greet(program, address, demoKey)
	for {
		select {
		case err := <-failed:
			return err
		case <-unprepared:
			if g.Ready(ctx) != nil {
				continue
			}
			unprepared = nil
			if _, err := c.prepare(ctx, g); err != nil {
				return err
			}
		case <-reloads:
			c.reload(ctx, g)
		case <-ctx.Done():
			logger.Info("shutting down: finishing the requests under way")
			draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
			defer cancel()
			return server.Shutdown(draining)
		}
	}
}

func (c *serveCommand) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(out, options)
	if c.LogFormat == "json" {
		handler = slog.NewJSONHandler(out, options)
	}
	return slog.New(httpapi.WithRequestIDs(quietable{handler, c.LogLevel}))
}

func (c *serveCommand) listen() (net.Listener, string, error) {
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return nil, "", fmt.Errorf("%w (choose another address with --listen)", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	host := address.String()
	if address.IP.IsUnspecified() {
		host = fmt.Sprint("localhost:", address.Port)
	}
	if c.TLSCert == "" {
		return listener, "http://" + host, nil
	}
	certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, "", errors.Join(err, listener.Close())
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}), "https://" + host, nil
}

func (c *serveCommand) open(ctx context.Context, program *Program, logger *slog.Logger) (_ *gateway.Gateway, _ func(), err error) {
	memory := c.divideMemory(logger)
	options := gateway.Options{
		Drivers: program.Drivers, Logger: logger, OperatorKey: strings.TrimSpace(c.OperatorKey), WorkBytes: memory.work,
		Cache:           cache.Options{URL: c.CacheURL, TTL: time.Duration(c.CacheTTLSeconds) * time.Second, MaxBytes: memory.caches / 8, Logger: logger},
		PullConcurrency: c.PullConcurrency, PullsPerHost: c.PullsPerHost,
		LineageRetention: c.LineageRetention.orZero(), StatementWindow: time.Duration(c.StatementWindow), LineageQuotaBytes: memory.lineageQuota,
	}
	if options.OperatorKey == "" {
		options.OperatorKey, err = c.keyFile(operatorKeyFile, auth.NewToken)
		if err != nil {
			return nil, nil, err
		}
	}
	options.Store, err = c.openStore(ctx, logger)
	if err != nil {
		return nil, nil, err
	}
	var g *gateway.Gateway
	options.Vault, err = c.openVault(ctx, options.Store)
	if err == nil {
		g, err = gateway.New(ctx, options)
	}
	if err != nil {
		options.Store.Close()
		return nil, nil, err
	}
	return g, func() { g.Close(); options.Store.Close() }, nil
}

func (c *serveCommand) handler(ctx context.Context, program *Program, g *gateway.Gateway) (_ http.Handler, err error) {
	options := g.HTTPOptions()
	options.Draining, options.CORSOrigins, options.Pages, options.Version = ctx.Done(), c.CORSOrigin, program.Pages, program.version()
	if c.OIDCIssuer != "" {
		options.OIDC, err = auth.NewOIDC(auth.OIDCSettings{
			Issuer: c.OIDCIssuer, Audience: c.OIDCAudience, TenantClaim: c.OIDCTenantClaim, RoleClaim: c.OIDCRoleClaim, Roles: c.OIDCRole,
		}, g.Logger)
	}
	return httpapi.New(options), err
}

func (c *serveCommand) reload(ctx context.Context, g *gateway.Gateway) {
	if c.Config == "" {
		return
	}
	if err := g.ApplyConfig(ctx, c.Config); err != nil {
		g.Logger.Error("the config file was not reloaded, and nothing changed", "error", err)
		return
	}
	g.Logger.Info("the config file was reloaded")
}

// greet prints the demo's key, which opens only the demo, and never the operator's.
func (c *serveCommand) greet(program *Program, address, demoKey string) {
	line := func(label, text string) { fmt.Fprintf(program.Stdout, "  %-14s%s\n", label, text) }
	fmt.Fprintf(program.Stdout, "schemagate is serving on %s\n", address)
	if program.Pages != nil && demoKey != "" {
		line("Catalog", address+"/#key="+demoKey)
	}
	line("GraphiQL", address+"/graphiql")
	if demoKey != "" {
		line("Demo key", demoKey)
	}
	if c.OperatorKey == "" {
		line("Operator key", "in "+c.path(operatorKeyFile))
	}
}

// span is a flag such as 90d.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	parsed, err := schedule.ParseDuration(string(text))
	*s = span(parsed)
	return err
}

// orZero takes nil for a flag that was left out.
func (s *span) orZero() time.Duration {
	if s == nil {
		return 0
	}
	return time.Duration(*s)
}
