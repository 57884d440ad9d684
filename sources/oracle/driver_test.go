package oracle

import (
	"bytes"
	"crypto/tls"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sijms/go-ora/v2/configurations"
	"github.com/sijms/go-ora/v2/network"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestNetwork(t *testing.T) { sourcetest.RunNetwork(t, Driver{}) }

// listener plays Oracle's listener to the real go-ora: it answers the first packet of each client.
type listener struct {
	config sources.Config
	mu     sync.Mutex
	heard  []byte
}

func listen(t *testing.T, host string, secure *tls.Config, answer func(*listener) []byte) *listener {
	socket, err := net.Listen("tcp", host+":0")
	testserver.Must(t, err)
	l := &listener{config: sources.Config{
		Dialect: sources.Oracle, Host: host, Port: socket.Addr().(*net.TCPAddr).Port, Database: "sales.example$1", User: "reader", Password: "hunter2",
	}}
	if secure != nil {
		socket = tls.NewListener(socket, secure)
	}
	var open atomic.Int64
	t.Cleanup(func() {
		_ = socket.Close()
		testserver.Eventually(t, "the driver has closed its sockets", func() bool { return open.Load() == 0 })
	})
	go func() {
		for {
			client, err := socket.Accept()
			if err != nil {
				return
			}
			open.Add(1)
			go func() {
				defer open.Add(-1)
				defer client.Close()
				l.serve(client, answer(l))
			}()
		}
	}()
	return l
}

// serve hangs up where the reply is nil.
func (l *listener) serve(client net.Conn, reply []byte) {
	request := make([]byte, 4096)
	n, err := client.Read(request)
	l.mu.Lock()
	l.heard = append(l.heard, request[:n]...)
	l.mu.Unlock()
	if err == nil && reply != nil {
		go func() { _, _ = client.Write(reply) }()
		_, _ = io.Copy(io.Discard, client)
	}
}

func (l *listener) told() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.heard)
}

func packet(kind byte, body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return slices.Concat(binary.BigEndian.AppendUint16(nil, uint16(len(joined)+8)), []byte{0, 0, kind, 0, 0, 0}, joined)
}

func sized(text string) []byte {
	return append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), text...)
}

func unknownService(*listener) []byte {
	return packet(4, []byte{34, 0}, sized("(DESCRIPTION=(TMP=)(VSNNUM=0)(ERR=12514)(ERROR_STACK=(ERROR=(CODE=12514)(EMFI=4))))"))
}

func redirectTo(target *listener) []byte {
	return packet(5, sized(fmt.Sprintf("(ADDRESS=(PROTOCOL=TCP)(HOST=%s)(PORT=%d))", target.config.Host, target.config.Port)))
}

func fails(t *testing.T, source sources.Source, want sources.FailureReason, detail string) {
	t.Helper()
	_, err := sources.NewEngine(sources.Options{Drivers: []sources.Driver{Driver{}}, Timeout: 2 * time.Minute}).Test(t.Context(), source)
	sourcetest.WantFailure(t, err, source.Config, want)
	if !strings.Contains(err.Error(), detail) {
		t.Errorf("%q does not say %q", err, detail)
	}
}

func TestUnknownService(t *testing.T) {
	l := listen(t, "127.0.0.1", nil, unknownService)
	fails(t, sources.Source{Config: l.config}, sources.ReasonUnknownDatabase, "service name")
	if told := l.told(); !strings.Contains(told, "(SERVICE_NAME=sales.example$1)(CID=(PROGRAM=schemagate)(HOST=schemagate)(USER=schemagate))") || strings.Contains(told, os.Args[0]) {
		t.Errorf("the listener was told %q", told)
	}
}

func TestRedirects(t *testing.T) {
	node := listen(t, "127.0.0.2", nil, unknownService)
	scan := listen(t, "127.0.0.1", nil, func(*listener) []byte { return redirectTo(node) })
	fails(t, sources.Source{Config: scan.config, Reach: dial.Only(netip.MustParsePrefix("127.0.0.1/32"))}, sources.ReasonAddressNotAllowed, "")
	equal(t, "sent outside the policy", node.told(), "")
	fails(t, sources.Source{Config: scan.config}, sources.ReasonUnknownDatabase, "")

	fails(t, sources.Source{Config: listen(t, "127.0.0.1", nil, redirectTo).config}, sources.ReasonUnreachable, "without end")
}

func TestEndlessResends(t *testing.T) {
	l := listen(t, "127.0.0.1", nil, func(*listener) []byte { return bytes.Repeat(packet(11), maxWrites) })
	fails(t, sources.Source{Config: l.config}, sources.ReasonOther, "without end")
}

func TestImpossibleLength(t *testing.T) {
	http2Settings := []byte{0, 0, 0, 4, 0, 0, 0, 0, 0}
	fails(t, sources.Source{Config: listen(t, "127.0.0.1", nil, func(*listener) []byte { return http2Settings }).config}, sources.ReasonOther, "port")
}

func TestTLS(t *testing.T) {
	issued, other := testserver.NewCertificates(t, t.TempDir()), testserver.NewCertificates(t, t.TempDir())
	pair, err := tls.LoadX509KeyPair(issued.CertFile, issued.KeyFile)
	testserver.Must(t, err)
	secure := &tls.Config{Certificates: []tls.Certificate{pair}}
	source := func(l *listener, mode sources.TLSMode, authority string) sources.Source {
		config := l.config
		config.TLS, config.CACertificate = mode, authority
		return sources.Source{Config: config}
	}

	// Hearing of an unknown service shows that the handshake succeeded.
	l := listen(t, "127.0.0.1", secure, unknownService)
	fails(t, source(l, sources.TLSVerified, issued.CA), sources.ReasonUnknownDatabase, "")
	fails(t, source(l, sources.TLSUnverified, ""), sources.ReasonUnknownDatabase, "")
	fails(t, source(l, sources.TLSVerified, other.CA), sources.ReasonTLS, "caCertificate")
	fails(t, source(l, sources.TLSVerified, ""), sources.ReasonTLS, "caCertificate")

	fails(t, source(listen(t, "127.0.0.1", nil, func(*listener) []byte { return nil }), sources.TLSVerified, ""), sources.ReasonTLS, "TCPS port")

	plain := listen(t, "127.0.0.1", nil, unknownService)
	downgrading := listen(t, "127.0.0.1", secure, func(*listener) []byte { return redirectTo(plain) })
	fails(t, source(downgrading, sources.TLSVerified, issued.CA), sources.ReasonTLS, "without TLS")
	equal(t, "sent in the clear", plain.told(), "")
}

func TestSettingsTakeUsersTextAsText(t *testing.T) {
	config := sources.Config{Dialect: sources.Oracle, Host: "::1", Database: "orcl", User: "sys", Password: "p@ss/?TRACE FILE=trace.log#%"}
	settings, err := configure(t.Context(), config, nil)
	testserver.Must(t, err)
	equal(t, "settings",
		[]any{settings.Password, settings.DBAPrivilege, settings.AuthType, settings.TraceFilePath, settings.EnableOOB, settings.PrefetchRows, settings.Servers[0].NetworkAddr()},
		[]any{string(config.Password), configurations.NONE, configurations.Normal, "", false, 1000, "[::1]:1521"})
}

func TestExplain(t *testing.T) {
	for code, want := range map[int]sources.FailureReason{
		1017: sources.ReasonAuthentication, 28000: sources.ReasonAuthentication, 1045: sources.ReasonPermission, 942: sources.ReasonPermission,
		1109: sources.ReasonUnreachable, 12516: sources.ReasonUnreachable, 600: sources.ReasonOther,
	} {
		failure := Driver{}.Explain(fmt.Errorf("wrapped: %w", &network.OracleError{ErrCode: code, ErrMsg: "hunter2"}))
		sourcetest.WantFailure(t, failure, sources.Config{Password: "hunter2"}, want)
	}
	equal(t, "a lost session", Driver{}.Explain(driver.ErrBadConn).Reason, sources.ReasonUnreachable)
	equal(t, "a network error", Driver{}.Explain(io.EOF), nil)
}
