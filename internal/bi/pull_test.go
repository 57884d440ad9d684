package bi_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/bi/bitest"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/sources"
)

// withTool adds the connection shop, and starts a Metabase whose dashboard shows orders.total through a model.
func (f *fixture) withTool(t *testing.T) (*bitest.Server, bi.Settings) {
	shop := f.AddConnection(f.Acme, "shop", catalog.Settings{Config: sources.Config{Dialect: sources.PostgreSQL, Host: "db.internal", Database: "shop", User: "reader"}})
	f.RecordTables(shop, storetest.Table("public", "orders", "total", "note"))
	tool := bitest.NewServer(t)
	tool.Reply("/api/user/current", `{"id": 1}`)
	tool.Reply("/api/session/properties", `{"version": {"tag": "v0.57.2"}}`)
	tool.Reply("/api/database/1", `{"engine": "postgres", "details": {"host": "db.internal", "dbname": "shop"}}`)
	tool.Reply("/api/dashboard", `[{"id": 1}]`)
	tool.Reply("/api/dashboard/1", `{"id": 1, "name": "Sales", "dashcards": [{"card_id": 2}]}`)
	tool.Reply("/api/card", `[
		{"id": 1, "name": "Model", "type": "model", "database_id": 1, "dataset_query": {"stages": [{"native": "select * from orders"}]}},
		{"id": 2, "name": "Revenue", "database_id": 1, "dataset_query": {"stages": [{"source-card": 1, "aggregation": [["sum", {}, ["field", {}, "total"]]]}]}}]`)
	return tool, bi.Settings{Tool: bi.Metabase, URL: tool.URL, Secret: "s3cret", Pull: &schedule.Plan{Schedule: "@hourly"}}
}

const everything = "Model, Revenue, Sales"

func (f *fixture) wantState(t *testing.T, broken, gap string) {
	t.Helper()
	if gaps := f.WantBroken(t, "orders.total", broken); !strings.Contains(gaps, gap) || (gaps == "") != (gap == "") || strings.Contains(gaps, "s3cret") {
		t.Errorf("the gaps are %q, want %q", gaps, gap)
	}
}

func (f *fixture) wantPull(t *testing.T, changed bool) {
	t.Helper()
	if result, err := f.Pull(t); err != nil || result.Changed != changed {
		t.Fatalf("got %+v, %v", result, err)
	}
}

func TestAFailedPullKeepsTheLastGoodState(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		tool, settings := f.withTool(t)
		_, err := f.BI.Create(f.Ctx, f.Acme, "charts", settings)
		must(t, err)
		f.wantState(t, "", "never been pulled")
		f.wantPull(t, true)
		f.wantState(t, everything, "")
		f.WantBroken(t, "orders.note", "")
		if found := bi.AssetAtURL(f.Graph(t), tool.URL+"/dashboard/1-sales?tab=2"); found == nil || found.Title() != "Sales" {
			t.Errorf("at the dashboard's address is %v", found)
		}

		working := tool.Handle("/api/dashboard/1", nil)
		tool.Refuse("/api/dashboard/1", http.StatusBadGateway)
		_, err = f.Pull(t)
		wantFailure(t, err, sources.ReasonUnreachable, "502")
		f.wantState(t, everything, "last pull failed")

		tool.Handle("/api/dashboard/1", working)
		f.wantPull(t, false)
		f.wantState(t, everything, "")
		if gaps, err := f.BI.Gaps(f.Ctx, f.CurrentView(f.Acme), time.Now().Add(3*time.Hour)); err != nil || len(gaps) != 1 || !strings.Contains(gaps[0], "stale") {
			t.Errorf("three hours on: %q, %v", gaps, err)
		}

		tool.Reply("/api/dashboard", "[]")
		f.wantPull(t, true)
		f.wantState(t, "Model, Revenue", "")
		must(t, f.BI.Delete(f.Ctx, f.Acme, "charts"))
		f.wantState(t, "", "")
	})
}

func TestAPullThatIsOvertakenPublishesNothing(t *testing.T) {
	for name, code := range map[string]fault.Code{"deleted": fault.NotFound, "repointed": fault.Conflict} {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, f *fixture) {
				tool, settings := f.withTool(t)
				_, err := f.BI.Create(f.Ctx, f.Acme, "charts", settings)
				must(t, err)
				var answer http.HandlerFunc
				answer = tool.Handle("/api/card", func(w http.ResponseWriter, r *http.Request) {
					if settings.URL += "/other"; name == "deleted" {
						_ = f.BI.Delete(f.Ctx, f.Acme, "charts")
					} else {
						_, _ = f.BI.Update(f.Ctx, f.Acme, "charts", bi.Replacement(settings))
					}
					answer(w, r)
				})
				_, err = f.Pull(t)
				wantCode(t, err, code)
				f.WantBroken(t, "orders.total", "")
			})
		})
	}
}

func TestWhatCannotBePlacedIsAGap(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		tool, settings := f.withTool(t)
		tool.Reply("/api/database/1", `{"engine": "postgres", "details": {"host": "replica", "dbname": "shop"}}`)
		_, err := f.BI.Create(f.Ctx, f.Acme, "charts", settings)
		must(t, err)
		f.wantPull(t, true)
		f.wantState(t, "", "replica:5432")
		_, err = f.UpdateConnection(f.Ctx, f.Acme, "shop", nil, func(s *catalog.Settings) { s.Aliases = []string{"replica"} })
		must(t, err)
		f.wantState(t, everything, "")

		tool.Reply("/api/card", `[{"id": 2, "name": "Report", "database_id": 1, "dataset_query": {"stages": [{"native": "select * from monthly_report()"}]}}]`)
		f.wantPull(t, true)
		f.wantState(t, "", `the tables that "Report" reads are not known`)
	})
}

func TestATenantsSourceReachesOnlyItsNetworks(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		_, settings := f.withTool(t)
		_, err := f.BI.Create(f.asAdmin(), f.Acme, "charts", settings)
		must(t, err)
		if test, err := f.BI.Test(f.Ctx, f.Acme, "charts"); err != nil || test.OK || *test.Reason != sources.ReasonAddressNotAllowed {
			t.Errorf("got %+v, %v", test, err)
		}
		_, err = f.Pull(t)
		wantFailure(t, err, sources.ReasonAddressNotAllowed, "allowedNetworks")

		f.Acme, err = f.UpdateTenant(f.Ctx, "acme", catalog.TenantSettings{AllowedNetworks: []string{"127.0.0.1"}})
		must(t, err)
		if test, err := f.BI.Test(f.Ctx, f.Acme, "charts"); err != nil || !test.OK || *test.ServerVersion != "v0.57.2" {
			t.Errorf("got %+v, %v", test, err)
		}
		f.wantPull(t, true)
	})
}
