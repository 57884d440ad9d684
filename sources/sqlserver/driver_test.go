package sqlserver

import (
	"crypto/tls"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestNetwork(t *testing.T) { sourcetest.RunNetwork(t, Driver{}) }

func (s *server) with(change func(*sources.Config)) sourcetest.Reader {
	reader := s.Reader
	change(&reader.Config)
	return reader
}

func (s *server) discover(reach dial.Policy) error {
	engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{Driver{}}, Logger: slog.New(slog.DiscardHandler)})
	_, _, err := engine.Discover(s.t.Context(), sources.Source{Config: s.Config, Reach: reach}, sources.Live)
	return err
}

func TestLoginFailures(t *testing.T) {
	s := newServer(t)
	s.with(func(c *sources.Config) { c.Password = "wrong" }).Fails(t, sources.ReasonAuthentication)
	s.with(func(c *sources.Config) { c.Database = "missing" }).Fails(t, sources.ReasonUnknownDatabase)
	// The server lets this login into Shop, its default database.
	s.with(func(c *sources.Config) { c.Database = "another" }).Fails(t, sources.ReasonUnknownDatabase)
	for number, want := range map[uint32]sources.FailureReason{
		4063: sources.ReasonUnknownDatabase, 18487: sources.ReasonAuthentication, 40615: sources.ReasonUnreachable, 50000: sources.ReasonOther,
	} {
		s.locked(func() { s.login = refusal(password, number) })
		s.Fails(t, want)
	}
}

func TestQueryFailures(t *testing.T) {
	s := newServer(t)
	for number, want := range map[uint32]sources.FailureReason{permissionDenied: sources.ReasonPermission, lockTimeout: sources.ReasonTimeout} {
		s.refuse("sys.columns", number)
		sourcetest.WantFailure(t, s.discover(dial.Policy{}), s.Config, want)
	}
	s.locked(func() {
		if !strings.Contains(s.queries[0], "SET LOCK_TIMEOUT") {
			t.Errorf("the first statement sets no lock time-out: %s", s.queries[0])
		}
	})
}

func TestReplyCutShortIsNoSmallerCatalog(t *testing.T) {
	s := newServer(t, script(t, "traps"))
	reply, err := s.run(tablesSQL, nil)
	testserver.Must(t, err)
	cut := packets(packetReply, reply[:len(reply)-len(done(0))])
	cut[1] = 0 // More packets are promised.
	s.locked(func() { s.replies["sys.tables"] = cut })
	sourcetest.WantFailure(t, s.discover(dial.Policy{}), s.Config, sources.ReasonUnreachable)
}

func TestPanicFailsOnlyThatRead(t *testing.T) {
	s := newServer(t)
	// A challenge that nobody asked for makes the library call a nil authenticator.
	s.locked(func() { s.login = token(0xED, []byte("challenge")) })
	equal(t, "failure", s.discover(dial.Policy{}), error(&sources.Failure{Reason: sources.ReasonOther, Detail: "the driver failed"}))
	s.locked(func() { s.login = nil })
	s.Read(t)
}

func TestTLS(t *testing.T) {
	s := newServer(t)
	issued, other := testserver.NewCertificates(t, t.TempDir()), testserver.NewCertificates(t, t.TempDir())
	unverified := s.with(func(c *sources.Config) { c.TLS = sources.TLSUnverified })
	unverified.Fails(t, sources.ReasonTLS)
	s.with(func(c *sources.Config) { c.CACertificate = issued.CA }).Fails(t, sources.ReasonTLS)

	pair, err := tls.LoadX509KeyPair(issued.CertFile, issued.KeyFile)
	testserver.Must(t, err)
	s.locked(func() { s.tls = &tls.Config{Certificates: []tls.Certificate{pair}, MaxVersion: tls.VersionTLS12} })
	s.with(func(c *sources.Config) { c.TLS = sources.TLSVerified }).Fails(t, sources.ReasonTLS)
	_, err = s.Engine().Test(t.Context(), sources.Source{Config: s.with(func(c *sources.Config) { c.CACertificate = other.CA }).Config})
	if err == nil || !strings.Contains(err.Error(), "set caCertificate") {
		t.Errorf("another authority gave %v", err)
	}
	s.locked(func() { equal(t, "passwords sent so far", s.logins, 0) })

	unverified.Read(t)
	s.with(func(c *sources.Config) { c.Host, c.CACertificate = "localhost", issued.CA }).Read(t)
}

func (s *server) redirect(to *server) {
	s.locked(func() { s.login = slices.Concat(loginAck(), routing(to.Config.Host, to.Config.Port), done(0)) })
}

func TestRedirects(t *testing.T) {
	gateway, node := newServer(t), newServerAt(t, "127.0.0.2", script(t, "catalog"), script(t, "traps"))
	gateway.redirect(node)
	err := gateway.discover(dial.Only(netip.MustParsePrefix("127.0.0.1/32")))
	sourcetest.WantFailure(t, err, gateway.Config, sources.ReasonAddressNotAllowed)
	node.locked(func() { equal(t, "logins outside the policy", node.logins, 0) })

	if gateway.Read(t).TableAt(orders) == nil {
		t.Error("an allowed redirect was not followed")
	}

	gateway.redirect(gateway)
	gateway.Fails(t, sources.ReasonUnreachable)
}
