package trino_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/sourcetest"
	_ "github.com/schemagate/schemagate/sources/sqlserver" // an engine that takes no token
	"github.com/schemagate/schemagate/sources/trino"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var must = testserver.Must

func TestNetwork(t *testing.T) { sourcetest.RunNetwork(t, trino.Driver{}) }

const (
	serversWords = "words-of-the-server"
	// oneTable answers the driver's query of a listing and columns.
	oneTable = `{"id": "q", "stats": {"state": "FINISHED"}, "data": [["0", "default", "t", "BASE TABLE"], ["1", "default", "t", "1", "a", "bigint", "YES", null, null]]}`
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func say(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func status(code int, location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		http.Error(w, serversWords, code)
	}
}

func onTo(address string) http.HandlerFunc {
	return say(fmt.Sprintf(`{"id": "q", "nextUri": %q}`, address))
}

func failing(name, kind string) http.HandlerFunc {
	return say(fmt.Sprintf(`{"id": "q", "error": {"errorCode": 7, "errorName": %q, "errorType": %q, "message": %q}}`, name, kind, serversWords))
}

func sourceAt(server *httptest.Server) sources.Source {
	config := sources.Config{Dialect: trino.Dialect, Host: "127.0.0.1", Port: server.Listener.Addr().(*net.TCPAddr).Port, Database: "lake", User: "reader", Password: "hunter2"}
	if server.TLS != nil {
		config.CACertificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	}
	return sources.Source{Config: config}
}

func discover(ctx context.Context, source sources.Source, limit time.Duration) (*sources.Snapshot, error) {
	engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{trino.Driver{}}, Timeout: limit})
	snapshot, _, err := engine.Discover(ctx, source, sources.Live)
	return snapshot, err
}

func wantOneTable(t *testing.T, source sources.Source) {
	t.Helper()
	snapshot, err := discover(t.Context(), source, 0)
	must(t, err)
	sourcetest.Equal(t, "columns", sourcetest.Columns(snapshot.Table("t")), "a bigint")
}

func wantFailure(t *testing.T, source sources.Source, reason sources.FailureReason, words string) {
	t.Helper()
	_, err := discover(t.Context(), source, 0)
	sourcetest.WantFailure(t, err, source.Config, reason)
	if !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), serversWords) {
		t.Errorf("got %q, want %q and none of the server's words", err, words)
	}
}

func TestRepliesGiveTypedFailuresInOurOwnWords(t *testing.T) {
	const misunderstood = "not understood"
	for name, c := range map[string]struct {
		reply  http.HandlerFunc
		reason sources.FailureReason
		words  string
	}{
		"a page of HTML":        {say("<html>" + serversWords), sources.ReasonOther, misunderstood},
		"another's JSON":        {say(`{"ok": true}`), sources.ReasonOther, misunderstood},
		"an end that is early":  {say(`{"id": "q", "stats": {"state": "RUNNING"}}`), sources.ReasonOther, misunderstood},
		"spooled rows":          {say(`{"id": "q", "stats": {"state": "FINISHED"}, "data": {"segments": []}}`), sources.ReasonOther, misunderstood},
		"rows of another query": {say(`{"id": "q", "stats": {"state": "FINISHED"}, "data": [["9", "s", "t"]]}`), sources.ReasonOther, misunderstood},
		"endless nesting":       {say(`{"id": "q", "data": ` + strings.Repeat("[", 1<<20)), sources.ReasonOther, misunderstood},
		"a huge page":           {say(`{"id": "` + strings.Repeat("q", 65<<20)), sources.ReasonOther, "over 64 MiB"},
		"a file's address":      {onTo("file:///nowhere"), sources.ReasonOther, misunderstood},
		"a sign-in page":        {status(http.StatusFound, "/login"), sources.ReasonOther, "status 302"},
		"a loop of redirects":   {status(http.StatusTemporaryRedirect, "/again"), sources.ReasonOther, "status 307"},
		"no cluster":            {status(http.StatusBadGateway, ""), sources.ReasonUnreachable, "status 502"},
		"a start":               {failing("SERVER_STARTING_UP", "INTERNAL_ERROR"), sources.ReasonUnreachable, "starting"},
		"a full queue":          {failing("QUERY_QUEUE_FULL", "INSUFFICIENT_RESOURCES"), sources.ReasonTimeout, "queue"},
		"a metastore's fault":   {failing(serversWords, "EXTERNAL"), sources.ReasonOther, "Trino error 7"},
	} {
		t.Run(name, func(t *testing.T) { wantFailure(t, sourceAt(serve(t, c.reply)), c.reason, c.words) })
	}
}

func TestABusyServerIsAskedAgain(t *testing.T) {
	var asked atomic.Int32
	replies := []http.HandlerFunc{status(http.StatusServiceUnavailable, ""), onTo("/next"), status(http.StatusTooManyRequests, ""), say(oneTable)}
	wantOneTable(t, sourceAt(serve(t, func(w http.ResponseWriter, r *http.Request) { replies[asked.Add(1)-1](w, r) })))
}

func TestAnotherAddressIsGuardedAndGetsNoPassword(t *testing.T) {
	var requests atomic.Int32
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skip("this system has one loopback address")
	}
	other := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Header.Get("Authorization") != "" {
			t.Error("the password went to another address")
		}
		say(oneTable)(w, r)
	})}}
	other.Start()
	defer other.Close()
	for _, sendsOn := range []http.HandlerFunc{onTo(other.URL), status(http.StatusTemporaryRedirect, other.URL)} {
		source := sourceAt(serve(t, sendsOn))
		wantOneTable(t, source)

		requests.Store(0)
		source.Reach = dial.Only(netip.MustParsePrefix("127.0.0.1/32"))
		wantFailure(t, source, sources.ReasonAddressNotAllowed, "")

		secure := httptest.NewTLSServer(sendsOn)
		wantFailure(t, sourceAt(secure), sources.ReasonTLS, "plain HTTP")
		secure.Close()
		sourcetest.Equal(t, "requests that were not allowed", requests.Load(), 0)
	}
}

func TestAQueryIsCancelledWhenWeGiveUp(t *testing.T) {
	for _, who := range []string{"the caller", "the clock"} {
		t.Run(who, func(t *testing.T) {
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			var polled, cancelled atomic.Int32
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch r.Method {
				case http.MethodPost:
					onTo("/next")(w, r)
				case http.MethodDelete:
					cancelled.Add(1)
				default:
					polled.Add(1)
					if who == "the caller" {
						giveUp()
					}
					<-r.Context().Done()
				}
			})
			_, err := discover(ctx, sourceAt(server), time.Second)
			if who == "the clock" {
				sourcetest.WantFailure(t, err, sourceAt(server).Config, sources.ReasonTimeout)
			} else if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			if polled.Load() == 0 || cancelled.Load() != polled.Load() {
				t.Errorf("%d of %d queries were cancelled", cancelled.Load(), polled.Load())
			}
		})
	}
}

func TestSettings(t *testing.T) {
	for address, want := range map[string]string{
		"trino://reader:pw@trino.example.com:443/lake":          "",
		"trino://reader@trino.example.com/lake?tls=disabled":    "",
		"trino://:a.b.c@trino.example.com/lake?SSL=true":        "",
		"trino://trino.example.com/lake?accessToken=a.b.c":      "",
		"trino://reader@trino.example.com?catalog=lake":         "",
		"trino://reader:pw@localhost/lake":                      "",
		"trino://reader:pw@trino.example.com/lake?tls=disabled": "needs TLS",
		"trino://:a.b.c@10.0.0.1/lake?tls=disabled":             "needs TLS",
		"trino://trino.example.com/lake":                        "user or a token",
		"trino://reader@trino.example.com/lake?accessToken=t":   "in place of",
		"sqlserver://db.example.com/shop?accessToken=t":         "for Trino only",
		"trino://reader@trino.example.com/lake/sales":           "catalog alone",
		"trino://a%3Ab:pw@trino.example.com/lake":               "colon",
		"trino://:a%0Ab@trino.example.com/lake":                 "one line",
	} {
		config, err := sources.ParseURL(address)
		if want == "" && (err != nil || config.Database != "lake") || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}
