package mongodb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/address"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestNetwork(t *testing.T) { sourcetest.RunNetwork(t, Driver{}) }

func TestSignIn(t *testing.T) {
	server := testserver.MongoDB(t)
	db := server.NewDatabase(t, `{"orders": []}`)
	db.Exec(t, `{"createUser": "local", "pwd": "p@ss/wörd", "roles": ["read"]}`)
	limited, otherCA := db.Grant(t, find), testserver.NewCertificates(t, t.TempDir()).CA
	for name, c := range map[string]struct {
		change func(*sources.Config)
		want   sources.FailureReason
	}{
		"authDatabase":       {func(c *sources.Config) { c.User, c.Password, c.AuthDatabase = "local", "p@ss/wörd", db.Name() }, ""},
		"wrong authDatabase": {func(c *sources.Config) { c.User, c.Password = "local", "p@ss/wörd" }, sources.ReasonAuthentication},
		"wrong password":     {func(c *sources.Config) { c.Password = "hunter2" }, sources.ReasonAuthentication},
		"no password":        {func(c *sources.Config) { c.Password = "" }, sources.ReasonAuthentication},
		"no user":            {func(c *sources.Config) { c.User, c.Password = "", "" }, sources.ReasonAuthentication},
		"external identity":  {func(c *sources.Config) { c.AuthDatabase = "$external" }, sources.ReasonAuthentication},
		"unknown database":   {func(c *sources.Config) { c.Database = "missing" }, sources.ReasonUnknownDatabase},
		"impossible name":    {func(c *sources.Config) { c.Database = "a b.c" }, sources.ReasonUnknownDatabase},
		"server's database":  {func(c *sources.Config) { c.Database = "local" }, sources.ReasonOther},
		"another's database": {func(c *sources.Config) { *c = limited; c.Database = "admin2" }, sources.ReasonPermission},
		"no replica set":     {func(c *sources.Config) { c.ReplicaSet = "rs" }, sources.ReasonUnreachable},
		"private CA":         {func(c *sources.Config) { c.CACertificate = server.Certificates.CA }, ""},
		"unverified":         {func(c *sources.Config) { c.TLS = sources.TLSUnverified }, ""},
		"system roots":       {func(c *sources.Config) { c.TLS = sources.TLSVerified }, sources.ReasonTLS},
		"another CA":         {func(c *sources.Config) { c.CACertificate = otherCA }, sources.ReasonTLS},
	} {
		t.Run(name, func(t *testing.T) {
			config := db.Config
			c.change(&config)
			if c.want == "" {
				equal(t, sourcetest.Labels(reader(config).Read(t)), []string{"orders"})
			} else {
				reader(config).Fails(t, c.want)
			}
		})
	}
}

func TestServerThatRefusesHello(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, `{"orders": []}`)
	failCommand(t, db, `"failCommands": ["hello", "isMaster"], "errorCode": 8`)
	reader(db.Config).Fails(t, sources.ReasonOther)
}

// A mongod without TLS reads the client's hello and hangs up.
func TestServerWithoutTLS(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testserver.Must(t, err)
	defer listener.Close()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			_ = client.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, client)
			_ = client.Close()
		}
	}()
	port := listener.Addr().(*net.TCPAddr).Port
	reader(sources.Config{Dialect: sources.MongoDB, Host: "127.0.0.1", Port: port, Database: "shop", TLS: sources.TLSVerified}).Fails(t, sources.ReasonTLS)
}

func TestExcessPrivileges(t *testing.T) {
	server := testserver.MongoDB(t)
	db := server.NewDatabase(t, `{"orders": []}`)
	equal(t, reader(db.Grant(t, find)).Describe(t).ExcessPrivileges, nil)
	for role, want := range map[string]string{
		"read": "", "readWrite": "write access, changing collections", "dbOwner": "write access, changing collections, managing users",
		"readAnyDatabase": "reading other databases", "root": "superuser",
	} {
		config, home := db.Config, db.Name()
		if role == "root" || role == "readAnyDatabase" {
			home = "admin"
		}
		config.User, config.AuthDatabase = role, db.Name()
		db.Exec(t, fmt.Sprintf(`{"createUser": %q, "pwd": %q, "roles": [{"role": %[1]q, "db": %[3]q}]}`, role, string(config.Password), home))
		equal(t, strings.Join(reader(config).Describe(t).ExcessPrivileges, ", "), want)
	}
}

func TestReplicaSet(t *testing.T) {
	server := testserver.StartMongoDB(t, "rs")
	defer server.Stop(os.Kill)
	config := server.NewDatabase(t, `{"orders": [{"n": 1}]}`).Config
	equal(t, sourcetest.Labels(reader(config).Read(t)), []string{"orders"})

	// The seed is 127.0.0.1, and the member calls itself localhost.
	config.ReplicaSet, config.CACertificate = "rs", server.Certificates.CA
	equal(t, sourcetest.Labels(reader(config).Read(t)), []string{"orders"})

	t.Run("a member's address is checked too", func(t *testing.T) {
		seed, err := net.Listen("tcp", "127.0.0.2:0")
		if err != nil {
			t.Skip("this system has one loopback address")
		}
		defer seed.Close()
		go func() {
			for client, err := seed.Accept(); err == nil; client, err = seed.Accept() {
				go overhear(client, server.Database("admin").Config.Address())
			}
		}()
		viaSeed := config
		viaSeed.Host, viaSeed.Port, viaSeed.CACertificate = "127.0.0.2", seed.Addr().(*net.TCPAddr).Port, ""
		equal(t, sourcetest.Labels(reader(viaSeed).Read(t)), []string{"orders"})
		_, err = reader(viaSeed).Engine().Test(t.Context(), sources.Source{Config: viaSeed, Reach: dial.Only(netip.MustParsePrefix("127.0.0.2/32"))})
		sourcetest.WantFailure(t, err, viaSeed, sources.ReasonAddressNotAllowed)

		viaSeed.ReplicaSet, viaSeed.CACertificate = "", server.Certificates.CA
		reader(viaSeed).Fails(t, sources.ReasonTLS) // The certificate is not for 127.0.0.2.
	})
	config.ReplicaSet = "another"
	reader(config).Fails(t, sources.ReasonUnreachable)
}

func TestSearchWaitsForEveryMember(t *testing.T) {
	refused := errors.New("refused")
	for _, c := range []struct{ kinds, failed, want string }{
		{"RSSecondary Unknown", "", "searching"}, {"Unknown Unknown", "0", "searching"}, {"RSPrimary Unknown", "", "<nil>"},
		{"RSSecondary Unknown", "1", "<nil>"}, {"RSArbiter Unknown", "1", "refused"},
		{"RSGhost", "", "the server cannot be reached: no member is primary or secondary"},
	} {
		search := newSearch()
		var change event.TopologyDescriptionChangedEvent
		for i, kind := range strings.Fields(c.kinds) {
			change.NewDescription.Servers = append(change.NewDescription.Servers, event.ServerDescription{Addr: address.Address(fmt.Sprint("m:", i)), Kind: kind})
		}
		search.monitor().TopologyDescriptionChanged(&change)
		search.monitor().ServerHeartbeatFailed(&event.ServerHeartbeatFailedEvent{ConnectionID: "m:1[-6]", Failure: context.Canceled})
		search.monitor().ServerHeartbeatFailed(&event.ServerHeartbeatFailedEvent{ConnectionID: "m:" + c.failed + "[-7]", Failure: refused})
		got := "searching"
		if len(search.outcome) > 0 {
			got = fmt.Sprint(<-search.outcome)
		}
		equal(t, got, c.want)
	}
}

type fakeDNS struct {
	targets []*net.SRV
	text    []string
}

func (f fakeDNS) LookupSRV(_ context.Context, service, protocol, name string) (string, []*net.SRV, error) {
	if service != "mongodb" || protocol != "tcp" || f.targets == nil {
		return "", nil, &net.DNSError{Name: name, IsNotFound: true}
	}
	return "", f.targets, nil
}

func (f fakeDNS) LookupTXT(context.Context, string) ([]string, error) { return f.text, nil }

func TestSRV(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, `{"orders": []}`)
	db.Exec(t, `{"createUser": "local", "pwd": "local-password", "roles": ["read"]}`)
	// The target must share the name's domain, and this one needs no real look-up.
	config := sources.Config{
		Dialect: sources.MongoDB, Host: "cluster.0.0.1", SRV: true, Database: db.Name(), User: "local", Password: "local-password",
		CACertificate: db.Server.Certificates.CA,
	}
	targets := []*net.SRV{{Target: "127.0.0.1.", Port: uint16(testserver.FreePort(t))}, {Target: "127.0.0.1.", Port: uint16(db.Server.Port)}}
	through := func(dns fakeDNS) sourcetest.Reader {
		return sourcetest.Reader{Driver: Driver{resolver: dns}, Config: config}
	}
	home := []string{"authSource=" + db.Name()}
	equal(t, sourcetest.Labels(through(fakeDNS{targets[1:], home}).Read(t)), []string{"orders"})
	through(fakeDNS{targets[:1], home}).Fails(t, sources.ReasonUnreachable)
	through(fakeDNS{targets: targets[1:]}).Fails(t, sources.ReasonAuthentication)
	through(fakeDNS{targets[1:], []string{"authMechanism=MONGODB-AWS"}}).Fails(t, sources.ReasonOther)
	through(fakeDNS{}).Fails(t, sources.ReasonUnreachable)
	config.Host = "cluster.example.test"
	through(fakeDNS{targets[1:], home}).Fails(t, sources.ReasonUnreachable)

	settings, err := Driver{resolver: fakeDNS{
		[]*net.SRV{{Target: "a.example.test.", Port: 1}, {Target: "b.example.test.", Port: 2}}, []string{"replicaSet=rs&authSource=users"},
	}}.settings(t.Context(), config)
	testserver.Must(t, err)
	equal(t, append(settings.Hosts, *settings.ReplicaSet, settings.Auth.AuthSource), []string{"a.example.test:1", "b.example.test:2", "rs", "users"})
}

func TestPanicInAWorkerIsAFailure(t *testing.T) {
	err := inParallel(t.Context(), 9, func(context.Context, int) error { panic("hunter2") })
	sourcetest.WantFailure(t, err, sources.Config{Password: "hunter2"}, sources.ReasonOther)
}
