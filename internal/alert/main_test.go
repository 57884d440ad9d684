package alert_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/alert"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var must = testserver.Must

// fixture is one tenant, a clock that moves only when told, and a detector that tests control.
type fixture struct {
	*storetest.Catalog
	t       *testing.T
	store   *store.Store
	tenant  *catalog.Tenant
	elapsed atomic.Int64

	mu      sync.Mutex
	holding []alert.Alert
	failure error
	log     bytes.Buffer
}

func onEachStore(t *testing.T, test func(*testing.T, *fixture)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		c := storetest.NewCatalog(t, s)
		test(t, &fixture{Catalog: c, t: t, store: s, tenant: c.AddTenant("acme")})
	})
}

func (f *fixture) now() time.Time {
	return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC).Add(time.Duration(f.elapsed.Load()))
}

func (f *fixture) advance(span time.Duration) { f.elapsed.Add(int64(span)) }

// hold makes the detector report a failed pull of each subject.
func (f *fixture) hold(failure error, subjects ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.holding, f.failure = nil, failure
	for _, subject := range subjects {
		f.holding = append(f.holding, alert.Alert{Kind: alert.PullFailed, Subject: subject, Message: "it is down", Owner: "data"})
	}
}

func (f *fixture) detect(_ context.Context, view *catalog.View, _ time.Time) ([]alert.Alert, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if view.Tenant.ID != f.tenant.ID {
		return nil, nil
	}
	return f.holding, f.failure
}

func (f *fixture) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

func (f *fixture) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.String()
}

// replica shares nothing with another but the store.
func (f *fixture) replica(others ...alert.Detector) *alert.Service {
	c := storetest.NewCatalog(f.t, f.store)
	return alert.New(alert.Options{
		Store: f.store, Catalog: c.Service, Vault: c.Vault, Detectors: append([]alert.Detector{f.detect}, others...),
		Logger: slog.New(slog.NewTextHandler(f, nil)), Now: f.now, Interval: 10 * time.Millisecond,
	})
}

func (f *fixture) run(service *alert.Service) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { service.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	f.t.Cleanup(stop)
	return stop
}

func (f *fixture) list(service *alert.Service) []alert.Alert {
	f.t.Helper()
	alerts, err := service.List(f.Ctx, f.CurrentView(f.tenant))
	must(f.t, err)
	return alerts
}

type request struct {
	header http.Header
	body   string
	fields map[string]any
}

// receiver is a webhook on loopback.
type receiver struct {
	url      sources.Secret
	mu       sync.Mutex
	requests []request
}

// newReceiver takes a nil answer for 200.
func newReceiver(t *testing.T, answer http.HandlerFunc) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, incoming *http.Request) {
		body, _ := io.ReadAll(incoming.Body)
		got := request{header: incoming.Header, body: string(body)}
		if err := json.Unmarshal(body, &got.fields); err != nil {
			t.Error(err)
		}
		r.mu.Lock()
		r.requests = append(r.requests, got)
		r.mu.Unlock()
		if answer != nil {
			answer(w, incoming)
		}
	}))
	t.Cleanup(server.Close)
	r.url = sources.Secret(server.URL + "/services/hush-hush")
	return r
}

func (r *receiver) received() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// await waits for as many requests as there are events, and compares them.
func (r *receiver) await(t *testing.T, events ...string) []request {
	t.Helper()
	eventually(t, func() bool { return len(r.received()) >= len(events) })
	requests := r.received()
	var got []string
	for _, request := range requests {
		got = append(got, request.fields["event"].(string)+" "+request.fields["subject"].(string))
	}
	if !slices.Equal(got, events) {
		t.Fatalf("received %q, want %q", got, events)
	}
	return requests
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}
