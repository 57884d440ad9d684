package metabase_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/bi/bitest"
	"github.com/schemagate/schemagate/internal/bi/metabase"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dial"
)

func (f *fake) require(path, header, value string) {
	var answer http.HandlerFunc
	answer = f.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) == value {
			answer(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func TestAnAPIKey(t *testing.T) {
	f := newFake(t)
	f.require("/api/user/current", "X-Api-Key", "mb_s3cret")
	client := bi.NewClient(f.settings(), dial.Policy{})
	defer client.Close()
	info, err := metabase.Reader{}.Test(t.Context(), client)
	if err != nil || info.Version != "v0.57.2" || len(info.ExcessPrivileges) != 1 {
		t.Errorf("got %+v, %v", info, err)
	}
	client.Secret = "wrong"
	if _, err := (metabase.Reader{}).Test(t.Context(), client); fault.Public(err).Reason != sources.ReasonAuthentication {
		t.Errorf("got %v", err)
	}
}

func TestASessionIsRenewedAndEnded(t *testing.T) {
	f := newFake(t)
	var calls []string
	f.Handle("/api/session", func(w http.ResponseWriter, r *http.Request) {
		calls = append(calls, r.Method+r.Header.Get("X-Metabase-Session"))
		fmt.Fprintf(w, `{"id": "%d"}`, len(calls))
	})
	f.require("/api/card", "X-Metabase-Session", "2")
	settings := f.settings()
	settings.User = "reader@example.com"
	_, err := bitest.Read(t, metabase.Reader{}, settings)
	if err != nil || !slices.Equal(calls, []string{"POST", "POST", "DELETE2"}) {
		t.Errorf("got %q, %v", calls, err)
	}
}

func TestAFailedLookUpFailsThePull(t *testing.T) {
	f := withBases(t)
	f.Refuse("/api/field/12", 500)
	if _, err := bitest.Read(t, metabase.Reader{}, f.settings()); !fault.Is(err, fault.DataSourceDown) {
		t.Errorf("got %v", err)
	}
}

func TestDatabaseAddresses(t *testing.T) {
	connection := &catalog.Connection{Declaration: catalog.Declaration{Name: "shop_db"}}
	connection.Config = sources.Config{Dialect: sources.PostgreSQL, Host: "replica", Database: "shop"}
	for members, want := range map[string]bi.Database{
		`"engine": "postgres", "details": {"host": "db", "port": 6432, "dbname": "shop"}`:  {Dialect: sources.PostgreSQL, Host: "db", Port: 6432, Database: "shop"},
		`"engine": "sqlserver", "details": {"host": "db", "port": "1434", "db": "shop"}`:   {Dialect: sources.SQLServer, Host: "db", Port: 1434, Database: "shop"},
		`"engine": "starburst", "details": {"host": "db", "port": 443, "catalog": "lake"}`: {Dialect: "TRINO", Host: "db", Port: 443, Database: "lake"},
		`"engine": "snowflake", "details": {"account": "org-acct", "db": "DW"}`:            {Scheme: "snowflake", Host: "org-acct", Database: "DW"},
		`"engine": "snowflake"`: {Scheme: "snowflake", Host: "shop-db.invalid"},
		`"engine": "bigquery-cloud-sdk", "details": {"project-id-from-credentials": "my-proj"}`: {Scheme: "bigquery-cloud-sdk", Host: "shop-db.invalid", Database: "my-proj"},
		`"engine": "h2", "details": {"db": "file:shop;PASSWORD=s3cret"}`:                        {Scheme: "h2", Host: "shop-db.invalid", Database: "shop-db"},
		`"engine": "postgres", "details": {"host": "u:s3cret@db"}`:                              {Dialect: sources.PostgreSQL, Host: "replica", Database: "shop"},

		`"engine": "postgres", "details": {"host": "aws-0-eu-west-1.pooler.supabase.com", "user": "bi.prodref", "dbname": "postgres"}`: {
			Dialect: sources.PostgreSQL, Host: "db.prodref.supabase.co", Database: "postgres",
		},
		`"engine": "postgres"`: {Dialect: sources.PostgreSQL, Host: "replica", Database: "shop"},
	} {
		f := newFake(t)
		f.Reply("/api/database/1", `{"name": "Shop DB", `+members+`}`)
		f.addCard("all", legacy(`"source-table": 1`))
		harvest, err := bitest.Read(t, metabase.Reader{}, f.settings(), connection)
		must(t, err)
		if got := bitest.Find(t, harvest, "all").Reads[0].Database; got != want || len(harvest.Gaps) > 0 {
			t.Errorf("%s: got %+v, gaps %q", members, got, harvest.Gaps)
		}
	}
}

func TestMetabasesOwnDatabasesAreNoGap(t *testing.T) {
	f := newFake(t)
	f.Refuse("/api/database/13371337", 403)
	f.Refuse("/api/table/7", 403)
	f.Refuse("/api/field/70", 403)
	f.Reply("/api/database/2", `{"name": "Internal Metabase Database", "engine": "postgres", "is_audit": true}`)
	f.Reply("/api/database/3", `{"name": "Sample Database", "engine": "postgres", "is_sample": true}`)
	f.addCard("views", legacy(`"source-table": 7`), `"database_id": 13371337`)
	f.addCard("people", native("select email from v_users", ""), `"database_id": 2`)
	f.addCard("sample", native("select id from orders", ""), `"database_id": 3`)
	f.Reply("/api/dashboard", `[{"id": 1}]`)
	f.Reply("/api/dashboard/1", `{"id": 1, "name": "Usage", "dashcards": [{"card_id": 1, "parameter_mappings": [{"target": ["dimension", ["field", 70, null]]}]}],
		"parameters": [{"values_source_type": "card", "values_source_config": {"card_id": 1, "value_field": ["field", 70, null]}}]}`)
	connection := &catalog.Connection{Declaration: catalog.Declaration{Name: "shop"}}
	connection.Dialect = sources.PostgreSQL
	harvest, err := bitest.Read(t, metabase.Reader{}, f.settings(), connection)
	must(t, err)
	bitest.Want(t, harvest, "Usage", "views")
	bitest.Want(t, harvest, "people", "")
	if len(harvest.Gaps) > 0 {
		t.Errorf("gaps: %q", harvest.Gaps)
	}
}

func TestTheRightToSnippetsIsNamed(t *testing.T) {
	f := newFake(t)
	f.Refuse("/api/native-query-snippet/1", 403)
	f.addCard("paid", native("select id from orders where {{snippet: paid}}", `"snippet: paid": {"snippet-name": "paid", "snippet-id": 1}`))
	if gaps := f.read(t).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0], "native queries") {
		t.Errorf("gaps: %q", gaps)
	}
	f.Reply("/api/user/current", `{"id": 5}`)
	client := bi.NewClient(f.settings(), dial.Policy{})
	defer client.Close()
	for native, notes := range map[string]int{"none": 1, "write": 0} {
		f.Reply("/api/database", `{"data": [{"native_permissions": "none"}, {"native_permissions": "`+native+`"}]}`)
		if access, err := (metabase.Reader{}).Test(t.Context(), client); err != nil || len(access.Notes) != notes {
			t.Errorf("with %s: %+v, %v", native, access, err)
		}
	}
}
