package sourcetest

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

// RunNetwork drives a driver against loopback listeners that refuse, hang, close or talk garbage.
// Each must give the right failure, and leave no socket or goroutine behind. It cannot run in
// parallel with other tests. Ignored names goroutines that the driver's library keeps for good.
func RunNetwork(t *testing.T, driver sources.Driver, ignored ...goleak.Option) {
	// A driver that retries until its deadline runs into this limit; a prompt one never nears it.
	const patience, shortLimit = 10 * time.Second, 300 * time.Millisecond
	hang := func(net.Conn) {}
	notUnderstood := []sources.FailureReason{sources.ReasonOther, sources.ReasonUnreachable}
	cases := []struct {
		name    string
		serve   func(net.Conn)
		reach   dial.Policy
		limit   time.Duration
		reasons []sources.FailureReason
	}{
		{name: "refuses", limit: patience, reasons: []sources.FailureReason{sources.ReasonUnreachable}},
		{name: "hangs", serve: hang, limit: shortLimit, reasons: []sources.FailureReason{sources.ReasonTimeout}},
		{name: "closes", serve: hangUp, limit: patience, reasons: []sources.FailureReason{sources.ReasonUnreachable}},
		{name: "talks HTTP", serve: say("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n"), limit: patience, reasons: notUnderstood},
		{name: "talks garbage", serve: say(strings.Repeat("\x05\x00\x00\x00\xfe\x01", 100)), limit: patience, reasons: notUnderstood},
		{
			name: "is not allowed", serve: hang, reach: dial.Only(netip.MustParsePrefix("127.0.0.2/32")), limit: patience,
			reasons: []sources.FailureReason{sources.ReasonAddressNotAllowed},
		},
	}
	for _, c := range cases {
		t.Run("a server that "+c.name, func(t *testing.T) {
			server := listen(t, c.serve, ignored)
			source := sources.Source{Config: server.config(driver), Reach: c.reach}
			engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{driver}, Timeout: c.limit})
			_, _, err := engine.Discover(t.Context(), source, sources.Live)
			WantFailure(t, err, source.Config, c.reasons...)
			if c.reach.Restricted() && server.accepted.Load() > 0 {
				t.Error("the address was dialed")
			}
		})
	}
	t.Run("a caller that gives up", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		config := listen(t, func(net.Conn) { cancel() }, ignored).config(driver)
		_, _, err := Reader{Driver: driver}.Engine().Discover(ctx, sources.Source{Config: config}, sources.Live)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the caller's own error", err)
		}
	})
}

func hangUp(socket net.Conn) { _ = socket.(*net.TCPConn).CloseWrite() }

func say(text string) func(net.Conn) {
	return func(socket net.Conn) {
		_, _ = io.WriteString(socket, text)
		hangUp(socket)
	}
}

// Answering is a loopback server that sends the given bytes and hangs up. Like RunNetwork, it checks
// for leaks when the test ends.
func Answering(t *testing.T, driver sources.Driver, answer string) sources.Config {
	return listen(t, say(answer), nil).config(driver)
}

type listener struct {
	port           int
	accepted, open atomic.Int64
}

// listen serves until the test ends, then checks for leaks. With a nil serve, the port refuses.
func listen(t *testing.T, serve func(net.Conn), ignored []goleak.Option) *listener {
	ignored = append([]goleak.Option{goleak.IgnoreCurrent()}, ignored...)
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	testserver.Must(t, err)
	server := &listener{port: socket.Addr().(*net.TCPAddr).Port}
	if serve == nil {
		_ = socket.Close()
	}
	t.Cleanup(func() {
		_ = socket.Close()
		testserver.Eventually(t, "the driver has closed its sockets", func() bool { return server.open.Load() == 0 })
		// One look lasts half a second, which a loaded machine can outlast.
		for range 20 {
			if goleak.Find(ignored...) == nil {
				return
			}
		}
		goleak.VerifyNone(t, ignored...)
	})
	go func() {
		for {
			client, err := socket.Accept()
			if err != nil {
				return
			}
			server.accepted.Add(1)
			server.open.Add(1)
			go func() {
				defer server.open.Add(-1)
				defer client.Close()
				serve(client)
				_, _ = io.Copy(io.Discard, client)
			}()
		}
	}()
	return server
}

func (l *listener) config(driver sources.Driver) sources.Config {
	return sources.Config{Dialect: driver.Dialect(), Host: "127.0.0.1", Port: l.port, Database: "shop", User: "reader", Password: "hunter2-secret"}
}
