package lineage_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
)

func documented(o object) object {
	return o.facet("documentation", object{"description": "One row for each order"}).
		facet("ownership", object{"owners": []object{{"name": "checkout"}}}).
		facet("tags", object{"tags": []object{{"key": "tier", "value": "gold"}, {"key": "pii", "value": "true", "field": "EMAIL"}}}).
		facet("schema", object{"fields": []object{{"name": "ID", "type": "int"}, {"name": "EMAIL", "type": "text", "description": "Where receipts go"}}})
}

func (f *fixture) wantDocumentation(of asset.Asset, want asset.Documentation) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.graph().Documentation(of), cmpopts.IgnoreFields(want, "Fields")); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", title(of), diff)
	}
}

func TestDocumentationOutlastsAPullAndOtherProducers(t *testing.T) {
	f := onSQLite(t)
	check := func() {
		t.Helper()
		orders := f.graph().Dataset(shopNamespace, "shop.public.orders")
		f.wantDocumentation(orders, asset.Documentation{Text: "One row for each order", Owner: "checkout", Tags: []string{"tier:gold"}})
		f.wantDocumentation(fieldOf(orders, "email"), asset.Documentation{Text: "Where receipts go", Tags: []string{"pii"}})
		f.wantDocumentation(fieldOf(orders, "id"), asset.Documentation{})
	}
	f.send(completed("load", 1).writes(documented(pg("orders"))))
	check()
	shop := f.shop(table("orders", "id", "email"))
	check()
	f.send(completed("read", 2).reads(pg("orders").schema("id", "email")))
	check()
	f = f.replica()
	check()

	orders := f.stored(shop, "orders")
	owner := func() []string { return []string{f.CurrentView(f.tenant).Owner(fieldOf(orders, "id"), f.graph())} }
	same(t, owner(), []string{"checkout"})
	must(t, f.Annotate(f.Ctx, f.tenant, orders, nil, catalog.AnnotationEdit{Owner: new("ana"), Tags: []string{"core"}}))
	same(t, owner(), []string{"ana"})
	same(t, f.CurrentView(f.tenant).Tags(orders, f.graph()), []string{"core", "tier:gold"})

	deleted := object{"_deleted": true}
	f.send(completed("load", 3).writes(pg("orders").facet("documentation", deleted).facet("ownership", deleted).facet("tags", deleted).facet("schema", deleted)))
	f.wantDocumentation(orders, asset.Documentation{})
	if stamp := f.graph().DocumentationStamp(shop.ID); stamp != 0 {
		t.Errorf("nothing is documented, and the stamp is %d", stamp)
	}
}

func TestAFacetOfAnotherShapeCostsNoLineage(t *testing.T) {
	f := onSQLite(t)
	odd := file("out").facet("tags", object{"tags": []string{"gold"}}).facet("ownership", object{"owners": "ana"}).
		facet("documentation", object{"description": "See https://ana:hunter2@wiki/out"})
	f.send(completed("load", 1).reads(file("in")).writes(odd))
	f.wantBroken(f.dropOf(file("in"), ""), "1 load", "2 out")
	f.wantDocumentation(f.graph().Dataset("s3://lake", "out"), asset.Documentation{Text: "See https://wiki/out"})
	f.wantNotStored("hunter2")
}
