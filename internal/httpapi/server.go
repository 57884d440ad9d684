// Package httpapi is the gateway's HTTP surface: routes, authentication and transport limits.
package httpapi

import (
	"context"
	"io/fs"
	"net/http"
	"time"

	"github.com/rs/cors"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/metrics"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/resolvers"
)

// Options are the parts behind the routes.
type Options struct {
	usecase.Services
	Vault   *auth.Vault
	Metrics *metrics.Metrics
	Budget  *budget.Pool
	// OIDC is nil where only keys are accepted.
	OIDC *auth.OIDC
	// Ready reports whether the store answers.
	Ready func(context.Context) error
	// Draining is closed when the server begins to shut down, which ends streams.
	Draining <-chan struct{}
	// CORSOrigins are the front ends that may call from a browser.
	CORSOrigins []string
	// Pages is nil in a binary without the web catalog.
	Pages fs.FS
	// Version is what MCP clients are told.
	Version string
}

type server struct {
	Options
	executor  resolvers.Executor
	crossSite *http.CrossOriginProtection
	// Each kind of work has its own allowance, so that a flood of one leaves room for the others.
	// A tenant's are not taken while a body arrives or a reply leaves, at the client's own pace.
	requests, streams, pushes *allowance
}

// New returns the handler of every route.
func New(options Options) http.Handler {
	s := &server{
		Options: options, executor: resolvers.NewExecutor(options.Services), crossSite: http.NewCrossOriginProtection(),
		requests: newAllowance("tenant", 256, "requests"), streams: newAllowance("tenant", 100, "subscriptions"),
		pushes: newAllowance("caller", 64, "lineage requests"),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/graphql", s.graphQL)
	mux.Handle("/mcp", route(s, usecase.Caller.Reader, s.mcp()))
	mux.Handle("POST /v1/management/connections/validate-schema", route(s, usecase.Caller.Reader, s.validateSchema))
	mux.Handle("GET /v1/management/connections/{name}/schema", route(s, usecase.Caller.Reader, s.connectionSchema))
	mux.Handle("POST /api/v1/lineage", route(s, usecase.Caller.Producer, s.pushing(s.lineageEvent)))
	mux.Handle("POST /api/v1/lineage/batch", route(s, usecase.Caller.Producer, s.pushing(s.lineageBatch)))
	mux.Handle("POST /api/v1/dbt", route(s, usecase.Caller.Producer, s.pushing(s.importDBT)))
	mux.Handle("POST /session", s.anonymous(s.signIn))
	mux.Handle("DELETE /session", s.plain(s.signOut))
	mux.Handle("GET /metrics", s.operatorOnly(options.Metrics.Handler(options.Catalog)))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	mux.Handle("GET /readyz", s.plain(s.ready))
	mux.Handle("/", s.pages())

	var handler http.Handler = mux
	if len(options.CORSOrigins) > 0 { // To the library, no origins means all of them.
		handler = cors.New(cors.Options{
			AllowedOrigins: options.CORSOrigins, AllowedHeaders: append([]string{"Authorization", "Content-Type", tenantHeader, requestIDHeader}, mcpHeaders...),
			ExposedHeaders: []string{requestIDHeader}, MaxAge: 600,
		}).Handler(mux)
	}
	return s.observe(handler)
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := s.Ready(ctx); err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ready"})
	return nil
}
