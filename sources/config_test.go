package sources_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/sources"
)

func TestParseURL(t *testing.T) {
	type config = sources.Config
	for url, want := range map[string]config{
		" PostgreSQL://u:p%40%2F@db:6432/my%20shop?sslmode=require\r\n": {Dialect: sources.PostgreSQL, Host: "db", Port: 6432, Database: "my shop", User: "u", Password: "p@/", TLS: sources.TLSUnverified},
		"postgres://u:p@ss@[::1]/shop?connect_timeout=5":                {Dialect: sources.PostgreSQL, Host: "::1", Database: "shop", User: "u", Password: "p@ss"},
		"mariadb://u@db/shop?ssl-mode=DISABLED&charset=utf8mb4":         {Dialect: sources.MySQL, Host: "db", Database: "shop", User: "u", TLS: sources.TLSDisabled},
		"sqlserver://u@db?database=shop&encrypt=true":                   {Dialect: sources.SQLServer, Host: "db", Database: "shop", User: "u", TLS: sources.TLSVerified},
		"oracle://u:p@db/FREEPDB1":                                      {Dialect: sources.Oracle, Host: "db", Database: "FREEPDB1", User: "u", Password: "p"},
		"mongodb://u:p@db/shop":                                         {Dialect: sources.MongoDB, Host: "db", Database: "shop", User: "u", Password: "p", AuthDatabase: "shop"},
		"mongodb://u@db/shop?authSource=admin&replicaSet=rs":            {Dialect: sources.MongoDB, Host: "db", Database: "shop", User: "u", AuthDatabase: "admin", ReplicaSet: "rs"},
		"mongodb+srv://u@c.example.test/shop?retryWrites=true&w=1":      {Dialect: sources.MongoDB, Host: "c.example.test", Database: "shop", User: "u", SRV: true},
		"sqlite:my shop#1.db":                                           {Dialect: sources.SQLite, Database: "my shop#1.db"},
		"sqlite:///data/shop.db":                                        {Dialect: sources.SQLite, Database: "/data/shop.db"},
	} {
		if got, err := sources.ParseURL(url); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", url, got, err)
		}
	}
}

func TestBadURLsNameTheCauseAndNotThePassword(t *testing.T) {
	for url, cause := range map[string]string{
		"": "must start with", "u:4711@db/shop": "must start with", "sqlite:": "database is required", "postgres://u:4711@db": "database is required",
		"postgres://u:4711/x@db/shop": "percent-encode", "postgres://u:4711#x@db/shop": "percent-encode", "postgres://u:x?4711@db/shop": "percent-encode",
		"postgres://u:4711%@db/shop": "percent-encode", "postgres://u:4711@db:99999/shop": "port", "mongodb://u:4711@a:1,b:2/shop": "host",
		"postgres://u@db/shop?password=4711": "not supported", "mysql://u@db/shop?allowAllFiles=true": "not supported",
		"postgres://u@db/shop?sslmode=prefer": "must be verified", "postgres://u@db/shop?ssl=true&sslmode=disable": "contradict",
		"sqlserver://u@db?database=shop;password=4711": "joined by &", "sqlserver://u@db/EXPRESS?database=shop": "by its port",
	} {
		if _, err := sources.ParseURL(url); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "4711") {
			t.Errorf("%q: got %v, want %q", url, err, cause)
		}
	}
}

func TestConfigCheck(t *testing.T) {
	type config = sources.Config
	for _, c := range []struct {
		cause  string
		change func(*config)
	}{
		{"unknown engine", func(c *config) { c.Dialect = "DB2" }},
		{"NUL", func(c *config) { c.User = "u\x00options" }},
		{"host is required", func(c *config) { c.Host = "" }},
		{"host must be", func(c *config) { c.Host = "/var/run/postgresql" }},
		{"host must be", func(c *config) { c.Host = "db:5432" }},
		{"host must be", func(c *config) { c.Host = "db\n" }},
		{"host must be", func(c *config) { c.Host = "fe80::1%x)(HOST=other" }},
		{"port must be", func(c *config) { c.Port = -1 }},
		{"tls must be", func(c *config) { c.TLS = "PREFER" }},
		{"no PEM", func(c *config) { c.CACertificate = "ca.pem" }},
		{"only when tls is VERIFIED", func(c *config) { c.CACertificate, c.TLS = "x", sources.TLSUnverified }},
		{"user is required", func(c *config) { c.User = "" }},
		{"MongoDB only", func(c *config) { c.ReplicaSet = "rs" }},
		{"no port", func(c *config) { c.Dialect, c.SRV, c.Port = sources.MongoDB, true, 1 }},
		{"service name", func(c *config) { c.Dialect, c.Database = sources.Oracle, "x)(SERVER=y" }},
		{"password is required", func(c *config) { c.Dialect = sources.Oracle }},
		{"takes only database", func(c *config) { c.Dialect = sources.SQLite }},
	} {
		settings := config{Dialect: sources.PostgreSQL, Host: "db", Database: "shop", User: "u"}
		c.change(&settings)
		if err := settings.Check(); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v: got %v, want %q", settings, err, c.cause)
		}
	}
}

func TestTLSIsVerifiedExceptTowardsLoopback(t *testing.T) {
	for host, verified := range map[string]bool{"db": true, "10.0.0.1": true, "localhost.example.test": true, "LocalHost": false, "127.0.0.2": false, "::1": false} {
		got, err := sources.Config{Dialect: sources.MySQL, Host: host}.TLSConfig()
		if err != nil || (got != nil) != verified || verified && (got.InsecureSkipVerify || got.ServerName != host) {
			t.Errorf("%s: %+v, %v", host, got, err)
		}
	}
}

func TestPasswordNeverPrints(t *testing.T) {
	source := sources.Source{Config: sources.Config{Password: "hunter2"}}
	var out strings.Builder
	for _, value := range []any{source, &source, source.Config.Password} {
		fmt.Fprintf(&out, "%v %+v %#v %s %q", value, value, value, value, value)
		_ = json.NewEncoder(&out).Encode(value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Error(out.String())
	}
}
