package mysql_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/mysql"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestFailureReasons(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		db := newDatabase(t, server)
		db.With(func(c *sources.Config) { c.Password = "wrong" }).Fails(t, sources.ReasonAuthentication)
		db.With(func(c *sources.Config) { c.User = "nobody" }).Fails(t, sources.ReasonAuthentication)
		db.With(func(c *sources.Config) { c.Database = "missing" }).Fails(t, sources.ReasonUnknownDatabase)
		reader(server.Database("missing").Config).Fails(t, sources.ReasonUnknownDatabase)
		for _, system := range []string{"mysql", "INFORMATION_SCHEMA"} {
			reader(server.Database(system).Config).Fails(t, sources.ReasonOther)
		}
		db.exec(t, "alter user :reader account lock")
		db.Fails(t, sources.ReasonAuthentication)
	})
}

func TestTLS(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		db := newDatabase(t, server, "alter user :reader require ssl")
		otherCA := testserver.NewCertificates(t, t.TempDir()).CA
		db.With(func(c *sources.Config) { c.CACertificate = server.Certificates.CA }).Describe(t)
		db.With(func(c *sources.Config) { c.TLS = sources.TLSUnverified }).Describe(t)
		db.With(func(c *sources.Config) { c.TLS = sources.TLSVerified }).Fails(t, sources.ReasonTLS)
		db.With(func(c *sources.Config) { c.CACertificate = otherCA }).Fails(t, sources.ReasonTLS)
		db.With(func(c *sources.Config) { c.TLS = sources.TLSDisabled }).Fails(t, sources.ReasonAuthentication)
	})
}

func TestNoFallBackFromTLS(t *testing.T) {
	db := newDatabase(t, testserver.StartMariaDB(t, "--skip-ssl"))
	t.Cleanup(func() { db.admin.Server.Stop(os.Kill) })
	db.With(func(c *sources.Config) { c.TLS = sources.TLSUnverified }).Fails(t, sources.ReasonTLS)
}

func TestDescribe(t *testing.T) {
	for name, server := range flavors {
		t.Run(name, func(t *testing.T) {
			db := newDatabase(t, server(t), "create table t (`x), SUPER ON *.* TO (` int)")
			if info := db.Describe(t); !strings.HasPrefix(info.Version, name+" ") || info.ExcessPrivileges != nil {
				t.Errorf("with the least rights: %+v", info)
			}
			db.exec(t, "grant select (`x), SUPER ON *.* TO (`) on t to :reader")
			sourcetest.Equal(t, "a reader", db.Describe(t).ExcessPrivileges, []string{"read access to rows"})
			db.exec(t, "create role :reader_role; grant insert, lock tables on :db.* to :reader_role; grant :reader_role to :reader",
				map[string]string{"MySQL": "set default role all to :reader", "MariaDB": "set default role :reader_role for :reader"}[name])
			sourcetest.Equal(t, "through a role", db.Describe(t).ExcessPrivileges,
				[]string{"write access", "read access to rows", "other rights beyond REFERENCES and SHOW VIEW"})
			sourcetest.Equal(t, "a superuser", reader(db.admin.Config).Describe(t).ExcessPrivileges[:2], []string{"superuser", "grant rights to others"})
		})
	}
}

func TestNoQueryOutlivesItsSession(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		// Unlike SLEEP, this never looks whether its client is still there.
		const endless = "select count(*) from information_schema.collations a, information_schema.collations b, information_schema.collations c, " +
			"information_schema.collations d, information_schema.collations e where a.id + b.id + c.id + d.id + e.id > (? < ?)"
		db := newDatabase(t, server)
		engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{mysql.Driver{}}, Timeout: 500 * time.Millisecond})
		err := engine.Session(t.Context(), sources.Source{Config: db.Config}, func(ctx context.Context, conn sources.Conn) error {
			_, err := conn.(sources.Counter).Count(ctx, endless, time.Now(), time.Now())
			return err
		})
		sourcetest.WantFailure(t, err, db.Config, sources.ReasonTimeout)
		watcher := db.admin.Connect(t)
		testserver.Eventually(t, "the server has no session left", func() bool {
			var open int
			testserver.Must(t, watcher.QueryRow("select count(*) from information_schema.processlist where user = ?", db.Config.User).Scan(&open))
			return open == 0
		})
	})
}

func TestATruncatedGreetingFailsThatSourceOnly(t *testing.T) {
	config := sourcetest.Answering(t, mysql.Driver{}, "\x03\x00\x00\x00\x0a9\x00")
	_, err := reader(config).Engine().Test(t.Context(), sources.Source{Config: config})
	sourcetest.WantFailure(t, err, config, sources.ReasonOther)
}
