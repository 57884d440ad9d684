package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/querylog"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
)

func TestMistakesInAssign(t *testing.T) {
	wantMistakes(t, `tenants:
  - slug: acme
    assign:
      - owner: a
        tables:
          - orders
          - stg_% #! write * for any run
          - ^stg_ #! no regular expression
          - .*_tmp #! a dot with no name
          - billing. #! a dot with no name
          - orders$ #! ends in $
          - a|b #! each pattern apart
          - '"Orders"' #! without SQL's quotes
          - "!tmp" #! under except
          - "" #! one line of 1 to
      - {tables: [], owner: a} #! lists no pattern
      - {tables: a, connections: [], owner: a} #! lists no pattern
      - {tables: a} #! needs owner or tags
      - {owner: a} #! needs one of tables
      - {table: a, owner: a} #! did you mean "tables"?
      - {tables: a, jobs: b, owner: a} #! both tables and jobs
      - {jobs: a, connections: b, owner: a} #! belong to no connection
      - {tables: a, tags: ["b, c"]} #! hold a comma
      - {dashboards: "[Finance] 100% *", tags: personal data}
      - billing.* #! must be a set of keys
`)
	wantMistakes(t, "tenants:\n- slug: acme\n  assign: #! at most 2000\n  - owner: a\n    tables: [a"+strings.Repeat(", a", 2000)+"]\n")
}

func TestOwnersAndTagsFollowTheFile(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		r, other, dir := newReplica(t, s), newReplica(t, s), t.TempDir()
		text := strings.Replace(example(t), "    assign:\n", "    assign:\n      - {jobs: airflow.load_*, owner: platform}\n", 1)
		r.apply(load(t, dir, text))
		tenant := r.shop().Tenant
		r.RecordTables(r.shop(), storetest.Table("public", "orders", "email", "email_verified"), storetest.Table("billing", "payers", "id", "phone"))
		snapshot, err := r.Latest(r.Ctx, r.shop())
		must(t, err)
		orders, payers := snapshot.Asset(snapshot.Table("orders")), snapshot.Asset(snapshot.Table("billing.payers"))
		phone := payers.FieldAsset(payers.Field("phone"))
		want := func(of asset.Asset, labels string) {
			t.Helper()
			view := other.CurrentView(tenant)
			owner := view.OwnerLabel(of, nil)
			if got := fmt.Sprint(owner.Value, " ", owner.Origin, " ", owner.Inherited, " ", view.Tags(of, nil)); got != labels {
				t.Errorf("%s: got %s, want %s", of.Title(), got, labels)
			}
		}
		want(orders, "orders-team@example.com CONNECTION false []")
		want(orders.FieldAsset(orders.Field("email")), "orders-team@example.com CONNECTION false [personal data]")
		want(orders.FieldAsset(orders.Field("email_verified")), "orders-team@example.com CONNECTION false []")
		want(payers, "finance@example.com PATTERN false [money]")
		want(phone, "finance@example.com PATTERN true [personal data]")
		want(&lineage.Job{Namespace: "airflow", Name: "load_orders", Owner: "ana"}, "platform PATTERN false []")
		want(&lineage.Job{Namespace: "spark", Name: "load_orders", Owner: "ana"}, "ana REPORT false []")
		want(&querylog.Statement{ConnectionID: r.shop().ID, Key: querylog.Key{EngineID: "1", Account: "checkout_eu"}}, "orders-team@example.com PATTERN false []")

		must(t, r.Annotate(r.Ctx, tenant, payers, nil, catalog.AnnotationEdit{Owner: new("bo"), Tags: []string{"core", "Money"}}))
		want(payers, "bo ANNOTATION false [core Money]")
		want(phone, "bo ANNOTATION true [personal data]")

		r.apply(load(t, dir, "tenants: []"))
		want(phone, "bo ANNOTATION true []")
	})
}
