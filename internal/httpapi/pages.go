package httpapi

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	"github.com/99designs/gqlgen/graphql/playground"
	"github.com/klauspost/compress/gzhttp"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/web"
)

const (
	strictPolicy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; font-src 'self' data:; " +
		"worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; style-src 'self'"
	// GraphiQL's editor writes style elements.
	graphiQLPolicy = strictPolicy + " 'unsafe-inline'"
)

// The catalog's addresses start with their tenant, and those that lack one get it in the browser.
var graphiQLPath = regexp.MustCompile(`^(t/[^/]+/)?graphiql$`)

// pages serves whatever no other route takes. Each page of the catalog is index.html, which routes
// in the browser.
func (s *server) pages() http.Handler {
	serve := s.builtPage
	if s.Pages == nil {
		serve = fallbackPage
	}
	return gzhttp.GzipHandler(s.plain(func(w http.ResponseWriter, r *http.Request) error {
		isAPI := strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.URL.Path, "/v1/")
		if isAPI || r.Method != http.MethodGet && r.Method != http.MethodHead || !serve(w, r) {
			return fault.New(fault.NotFound, "there is no such route")
		}
		return nil
	}))
}

func (s *server) builtPage(w http.ResponseWriter, r *http.Request) (found bool) {
	file, policy := "index.html", strictPolicy
	switch path := strings.TrimPrefix(r.URL.Path, "/"); {
	case graphiQLPath.MatchString(path):
		file, policy = "graphiql.html", graphiQLPolicy
	case strings.HasPrefix(path, "assets/"):
		if info, err := fs.Stat(s.Pages, path); err != nil || info.IsDir() {
			return false
		}
		file = path
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable") // Their names hold a hash.
	}
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	http.ServeFileFS(w, r, s.Pages, file)
	return true
}

const withoutCatalog = `schemagate is running. This binary was built without the web catalog.

To get the catalog, install Node.js 20 or later and run "make install" in a checkout,
or use an archive from "make dist".

The whole API is at /graphql, and GraphiQL at /graphiql.
`

func fallbackPage(w http.ResponseWriter, r *http.Request) (found bool) {
	switch r.URL.Path {
	case "/":
		_, _ = io.WriteString(w, withoutCatalog)
	case "/graphiql":
		// gqlgen's page has no setting for its first query but the URL, where it would also put the key.
		page := httptest.NewRecorder()
		playground.Handler("schemagate", "/graphql", playground.WithGraphiqlUiHeaders(map[string]string{"Authorization": "Bearer PASTE_YOUR_KEY"}))(page, r)
		examples, _ := json.Marshal(web.Examples)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, strings.Replace(page.Body.String(), "fetcher: fetcher,", "fetcher: fetcher, defaultEditorToolsVisibility: 'headers', defaultQuery: "+string(examples)+",", 1))
	default:
		return false
	}
	return true
}
