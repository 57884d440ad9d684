package search

import (
	"fmt"
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/catalog/label"
)

func TestEveryOwnerThatAnAssetShowsIsFound(t *testing.T) {
	f := newFixture(t)
	f.connect("shop", "sales", table("orders", "total", "email"), table("ledger", "sum"))
	must(t, f.SaveMapping(f.Ctx, f.tenant, &catalog.Mapping{Name: "export", Owner: "platform"}))
	f.want("sales", Filter{}, "ledger", "orders")
	f.want("platform", Filter{}, "export")

	must(t, f.DeclareLabelRules(f.Ctx, f.tenant, []label.Rule{
		{Kind: asset.Table, Names: []string{"ledger"}, Owner: "finance"},
		{Kind: asset.Field, Names: []string{"email"}, Owner: "privacy", Tags: []string{"pii"}},
	}))
	f.want("finance", Filter{}, "ledger")
	f.want("", Filter{Owner: "finance"}, "ledger", "ledger/sum")
	f.want("", Filter{Owner: "sales"}, "orders", "orders/total")
	f.want("privacy", Filter{Tags: []string{"PII"}}, "orders/email")

	_, err := f.UpdateConnection(f.Ctx, f.tenant, "shop", nil, func(s *catalog.Settings) { s.Owner = "Finance" })
	must(t, err)
	f.want("sales", Filter{})
	labels, err := f.service.Labels(f.Ctx, f.CurrentView(f.tenant))
	if got := fmt.Sprint(labels); err != nil || got != "{[finance platform privacy] [pii]}" {
		t.Errorf("got %s, %v", got, err)
	}
}
