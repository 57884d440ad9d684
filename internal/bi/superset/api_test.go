package superset_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/bi/bitest"
	"github.com/schemagate/schemagate/internal/bi/superset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

func TestAnEditWhilePagingLosesNothing(t *testing.T) {
	f := newFake(t)
	for i := range 5 {
		f.addChart(fmt.Sprint("chart ", i), "pie", 1, `{"metric": "count"}`)
	}
	var list http.HandlerFunc
	edited := false
	list = f.Handle("/api/v1/chart/", func(w http.ResponseWriter, r *http.Request) {
		list(w, r)
		if charts := f.lists["chart"]; !edited && r.Header.Get("Authorization") != "" {
			f.lists["chart"], edited = slices.Concat(charts[4:], charts[:4]), true
		}
	})
	bitest.Want(t, f.read(t), "chart 4", "orders")
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		reason sources.FailureReason
		says   string
		spoil  func(*fake)
	}{
		{sources.ReasonAuthentication, "401", func(f *fake) { f.Refuse("/api/v1/security/login", 401) }},
		{sources.ReasonOther, "no token", func(f *fake) { f.Reply("/api/v1/security/login", `{}`) }},
		{sources.ReasonPermission, "can_read on Chart", func(f *fake) { f.Refuse("/api/v1/chart/", 403) }},
		{sources.ReasonPermission, "Public", func(f *fake) { f.Reply("/api/v1/chart/", `{"count": 0, "result": []}`) }},
		{sources.ReasonOther, "500", func(f *fake) { f.Refuse("/api/v1/dataset/1", 500) }},
		{sources.ReasonOther, "not understood", func(f *fake) { f.Reply("/api/v1/dataset/1", `{}`) }},
		{sources.ReasonUnreachable, "503", func(f *fake) { f.Refuse("/api/v1/dataset/export/", 503) }},
		{sources.ReasonOther, "no count", func(f *fake) { f.withSession(`{}`).Reply("/api/v1/chart/", `{}`) }},
		{sources.ReasonOther, "kept changing", func(f *fake) { f.withSession(`{}`).Reply("/api/v1/chart/", `{"count": 2, "result": [{"id": 1}]}`) }},
		{sources.ReasonOther, "more than 100000", func(f *fake) { f.withSession(`{}`).Reply("/api/v1/chart/", `{"count": 100001}`) }},
	} {
		f := newFake(t)
		c.spoil(f)
		_, err := bitest.Read(t, superset.Reader{}, f.settings())
		if got := fault.Public(err); got.Reason != c.reason || !strings.Contains(got.Message, c.says) || strings.Contains(got.Message, "s3cret") {
			t.Errorf("got %s (%v), want %s with %q", got.Reason, err, c.reason, c.says)
		}
	}
}

func (f *fake) withSession(roles string) *fake {
	f.Reply("/login/", "")
	f.Reply("/api/v1/me/roles/", `{"result": {"roles": `+roles+`}}`)
	return f
}

func TestAnAccountThatSeesOnlySomeIsAGap(t *testing.T) {
	for right, gaps := range map[string]int{"all_datasource_access": 0, "schema_access": 1} {
		if got := newFake(t).withSession(`{"Reader": [["` + right + `", "x"]]}`).read(t).Gaps; len(got) != gaps {
			t.Errorf("with %s: %q", right, got)
		}
	}
}

func TestDatabaseAddresses(t *testing.T) {
	for _, c := range []struct {
		backend, uri, more string
		want               bi.Database
	}{
		{"postgresql", "postgresql://a@b:XXXXXXXXXX@[::1]:5433/my%20db", `"catalog": null`, bi.Database{Dialect: sources.PostgreSQL, Host: "::1", Port: 5433, Database: "my db", Schema: "public"}},
		{"postgresql", "postgresql://db/shop", `"catalog": "hr"`, bi.Database{Dialect: sources.PostgreSQL, Host: "db", Database: "hr", Schema: "public"}},
		{"postgresql", "postgresql://postgres.prodref:XXXXXXXXXX@aws-0-eu-west-1.pooler.supabase.com:6543/postgres", `"catalog": null`, bi.Database{Dialect: sources.PostgreSQL, Host: "db.prodref.supabase.co", Database: "postgres", Schema: "public"}},
		{"mysql", "mysql+pymysql://u:XXXXXXXXXX@db/shop?password=s3cret", `"schema": "hr"`, bi.Database{Dialect: sources.MySQL, Host: "db", Database: "hr"}},
		{"oracle", "oracle+cx_oracle://u@db:1521/?service_name=PDB1", `"schema": "hr"`, bi.Database{Dialect: sources.Oracle, Host: "db", Port: 1521, Database: "PDB1", Schema: "HR"}},
		{"sqlite", "sqlite:////data/shop.db", `"schema": "main"`, bi.Database{Dialect: sources.SQLite, Database: "/data/shop.db", Schema: "main"}},
		{"trino", "trino://u@db:443/lake/sales", `"schema": ""`, bi.Database{Dialect: "TRINO", Host: "db", Port: 443, Database: "lake", Schema: "sales"}},
		{"snowflake", "snowflake://u:XXXXXXXXXX@acme/dw", `"schema": "hr"`, bi.Database{Scheme: "snowflake", Host: "acme", Database: "dw", Schema: "HR"}},
		{"snowflake", "snowflake://u:XXXXXXXXXX@acme/dw/hr?warehouse=w", `"schema": ""`, bi.Database{Scheme: "snowflake", Host: "acme", Database: "dw", Schema: "HR"}},
		{"bigquery", "bigquery://my-proj/hr", `"schema": ""`, bi.Database{Scheme: "bigquery", Host: "my-proj", Database: "my-proj", Schema: "hr"}},
		{"databricks", "databricks://token:XXXXXXXXXX@ws:443?catalog=main&schema=dw", `"schema": "hr"`, bi.Database{Scheme: "databricks", Host: "ws", Port: 443, Database: "main", Schema: "hr"}},
		{"awsathena", "awsathena+rest://athena.example/hr?s3_staging_dir=x", `"schema": ""`, bi.Database{Scheme: "awsathena", Host: "athena.example", Schema: "hr"}},
	} {
		f := newFake(t)
		f.lists["dataset"] = nil
		f.exportURI(c.uri)
		f.addDataset(fmt.Sprintf(`"table_name": "t", "database": {"id": 1, "backend": %q}, %s`, c.backend, c.more))
		if got := bitest.Find(t, f.read(t), "t").Reads[0].Database; got != c.want {
			t.Errorf("%s: got %+v", c.uri, got)
		}
	}
}

func TestAHiddenAddressComesFromTheConnectionOfThatName(t *testing.T) {
	f := newFake(t)
	f.Refuse("/api/v1/dataset/export/", 403)
	for name, want := range map[string]struct {
		host string
		gaps int
	}{"shop": {"db.internal", 0}, "other": {"shop.invalid", 1}} {
		connection := &catalog.Connection{Declaration: catalog.Declaration{Name: name}}
		connection.Config = sources.Config{Dialect: sources.PostgreSQL, Host: "db.internal", Database: "shop"}
		harvest, err := bitest.Read(t, superset.Reader{}, f.settings(), connection)
		must(t, err)
		if got := bitest.Find(t, harvest, "orders").Reads[0].Database; got.Host != want.host || len(harvest.Gaps) != want.gaps {
			t.Errorf("with the connection %s: %+v, gaps %q", name, got, harvest.Gaps)
		}
	}
}
