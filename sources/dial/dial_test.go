package dial

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"
)

func only(networks ...string) Policy {
	var prefixes []netip.Prefix
	for _, network := range networks {
		prefixes = append(prefixes, netip.MustParsePrefix(network))
	}
	return Only(prefixes...)
}

// serve starts a loopback server that redirects every request, and counts its connections.
func serve(t *testing.T) (address string, connections *atomic.Int64) {
	connections = &atomic.Int64{}
	server := httptest.NewUnstartedServer(http.RedirectHandler("/elsewhere", http.StatusFound))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), connections
}

func TestAllows(t *testing.T) {
	for _, c := range []struct {
		policy  Policy
		address string
		want    bool
	}{
		{Policy{}, "127.0.0.1", true}, {only(), "127.0.0.1", false},
		{only("192.0.2.0/25"), "192.0.2.127", true}, {only("192.0.2.0/25"), "192.0.2.128", false},
		{only("192.0.2.0/24"), "::ffff:192.0.2.1", true}, {only("::/0"), "::ffff:127.0.0.1", false},
		{only("2001:db8::/32"), "2001:db8::1%eth0", true}, {only("0.0.0.0/0"), "::1", false},
		{only("0.0.0.0/1"), "0.0.0.0", false}, {only("::/0"), "::", false},
	} {
		if got := c.policy.Allows(netip.MustParseAddr(c.address)); got != c.want {
			t.Errorf("%v allows %s: %v", c.policy, c.address, got)
		}
	}
}

func TestPolicyAppliesToTheResolvedAddress(t *testing.T) {
	address, connections := serve(t)
	_, port, _ := net.SplitHostPort(address)
	dialer := New(only("127.0.0.2/32"))
	defer dialer.Close()
	for _, host := range []string{"127.0.0.1", "localhost", "::ffff:127.0.0.1"} {
		_, err := dialer.DialContext(t.Context(), "tcp", net.JoinHostPort(host, port))
		if !errors.Is(err, ErrNotAllowed) || !errors.Is(dialer.Err(), ErrNotAllowed) {
			t.Errorf("%s: %v", host, err)
		}
	}
	if response, err := only("127.0.0.2/32").HTTPClient(time.Minute).Get("http://" + address); !errors.Is(err, ErrNotAllowed) {
		t.Errorf("HTTP: %v", err)
		_ = response.Body.Close()
	}
	if connections.Load() > 0 {
		t.Error("the server was reached")
	}
}

func TestOnlyTCPIsDialed(t *testing.T) {
	address, _ := serve(t)
	dialer := New(Policy{})
	defer dialer.Close()
	for network, address := range map[string]string{"udp": address, "unix": filepath.Join(t.TempDir(), "s")} {
		if _, err := dialer.DialContext(t.Context(), network, address); !errors.Is(err, ErrNotAllowed) {
			t.Errorf("%s: %v", network, err)
		}
	}
}

func TestHTTPClientFollowsNoRedirect(t *testing.T) {
	address, _ := serve(t)
	response, err := only("127.0.0.1/32").HTTPClient(time.Minute).Get("http://" + address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusFound {
		t.Error(response.Status)
	}
}

func TestCloseEndsEverySocket(t *testing.T) {
	address, _ := serve(t)
	dialer := New(Policy{})
	first, err := dialer.DialContext(t.Context(), "tcp", address)
	second, secondErr := dialer.DialContext(t.Context(), "tcp", address)
	if err != nil || secondErr != nil {
		t.Fatal(err, secondErr)
	}
	time.AfterFunc(10*time.Millisecond, dialer.Close)
	for _, socket := range []net.Conn{first, second} {
		if _, err := socket.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
			t.Error(err)
		}
	}
	dialer.Close()
	if _, err := dialer.DialContext(t.Context(), "tcp", address); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a dial after Close: %v", err)
	}
}

func TestReadLimit(t *testing.T) {
	address, _ := serve(t)
	dialer := New(Policy{})
	defer dialer.Close()
	socket, err := dialer.DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	dialer.received.Store(ReadLimit - 4)
	_, _ = io.WriteString(socket, "GET / HTTP/1.0\r\n\r\n")
	if _, err := io.ReadFull(socket, make([]byte, 4)); err != nil || dialer.Exhausted() {
		t.Fatalf("at the limit: %v", err)
	}
	if _, err := io.ReadAll(socket); !errors.Is(err, errExhausted) || !dialer.Exhausted() {
		t.Errorf("beyond the limit: %v", err)
	}
}

func TestASocketIsReachedOnlyByAnUnrestrictedRedirect(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	try := func(policy Policy, redirect, network, address string) error {
		dialer := New(policy)
		defer dialer.Close()
		dialer.Redirect(redirect)
		_, err := dialer.DialContext(t.Context(), network, address)
		return err
	}
	if err := try(Policy{}, path, "tcp", "127.0.0.1:1"); err != nil {
		t.Error(err)
	}
	for _, err := range []error{try(only("127.0.0.0/8"), path, "tcp", "127.0.0.1:1"), try(Policy{}, "", "unix", path)} {
		if !errors.Is(err, ErrNotAllowed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyAnUnansweredCloseIsAHangUp(t *testing.T) {
	for request, want := range map[string]bool{"GET / HTTP/1.0\r\n\r\n": false, "": true} {
		address, _ := serve(t)
		dialer := New(Policy{})
		defer dialer.Close()
		socket, err := dialer.DialContext(t.Context(), "tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(socket, request)
		_ = socket.(*meteredConn).Conn.(*net.TCPConn).CloseWrite()
		if _, err := io.ReadAll(socket); err != nil || dialer.HungUp() != want {
			t.Errorf("after %q: got %v, %v", request, dialer.HungUp(), err)
		}
	}
}
