package catalog_test

import (
	"testing"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

func (f fixture) urn(table string, field ...string) asset.URN {
	id := sources.TableID{Namespace: "public", Name: table}
	if len(field) > 0 {
		return catalog.FieldURN(f.shop.ID, id, field)
	}
	return catalog.TableURN(f.shop.ID, id)
}

func (f fixture) resolve(t *testing.T, urn asset.URN) asset.Asset {
	t.Helper()
	found, err := f.Resolve(f.Ctx, f.CurrentView(f.tenant), urn)
	must(t, err)
	return found
}

func (f fixture) describeAs(t *testing.T, urn asset.URN, description string) {
	t.Helper()
	must(t, f.Annotate(f.Ctx, f.tenant, f.resolve(t, urn), nil, catalog.AnnotationEdit{Description: &description}))
}

func (f fixture) wantDescription(t *testing.T, urn asset.URN, want string) {
	t.Helper()
	if got := f.CurrentView(f.tenant).Annotation(f.resolve(t, urn), nil); got == nil || got.Description != want {
		t.Errorf("%s has %+v, want %q", urn, got, want)
	}
}

func TestAnnotationsSurviveRenamesAndDrops(t *testing.T) {
	onEachStore(t, func(t *testing.T, f fixture) {
		other := table(9, "other")
		f.RecordTables(f.shop, other, table(1, "people", "id", "mail"))
		f.describeAs(t, f.urn("people"), "who signs in")
		f.describeAs(t, f.urn("people", "mail"), "verified")

		f.RecordTables(f.shop, other, table(1, "users", "id", "email"))
		f.wantDescription(t, f.urn("users"), "who signs in")
		f.wantDescription(t, f.urn("users", "email"), "verified")
		if got := f.resolve(t, f.urn("people", "mail")).URN(); got != f.urn("users", "email") {
			t.Errorf("the old URN leads to %s", got)
		}

		f.RecordTables(f.shop, other)
		if field := f.resolve(t, f.urn("people", "mail")).(*catalog.Field); !field.Dropped || !field.Table.Dropped || field.Name != "email" {
			t.Errorf("got %+v", field)
		}
		f.RecordTables(f.shop, other, table(5, "users", "email"))
		f.wantDescription(t, f.urn("users", "email"), "verified")
	})
}

func TestADroppedFieldStaysReachable(t *testing.T) {
	onEachStore(t, func(t *testing.T, f fixture) {
		other := table(9, "other")
		f.RecordTables(f.shop, other, table(1, "people", "id", "fax", "phone"))
		f.RecordTables(f.shop, other, table(1, "people", "id", "fax"))
		f.RecordTables(f.shop, other, table(1, "users", "id"))
		f.RecordTables(f.shop, other)
		for _, name := range []string{"id", "fax", "phone"} {
			if field := f.resolve(t, f.urn("people", name)).(*catalog.Field); !field.Dropped || field.Name != name {
				t.Errorf("%s resolves to %+v", name, field)
			}
		}
	})
}

func TestTwoEditorsDoNotOverwriteEachOther(t *testing.T) {
	onEachStore(t, func(t *testing.T, f fixture) {
		f.RecordTables(f.shop, table(1, "users", "id"))
		users := f.resolve(t, f.urn("users"))
		must(t, f.Annotate(f.Ctx, f.tenant, users, nil, catalog.AnnotationEdit{Description: new("first"), ExpectedRevision: new(0)}))
		wantCode(t, f.Annotate(f.Ctx, f.tenant, users, nil, catalog.AnnotationEdit{Description: new("second"), ExpectedRevision: new(0)}), fault.Conflict)
		must(t, f.Annotate(f.Ctx, f.tenant, users, nil, catalog.AnnotationEdit{Owner: new("identity")}))
		f.wantDescription(t, f.urn("users"), "first")
		if owner := f.CurrentView(f.tenant).Owner(f.resolve(t, f.urn("users", "id")), nil); owner != "identity" {
			t.Errorf("the field's owner is %q", owner)
		}
	})
}

func TestAnotherTenantsURNIsUnknown(t *testing.T) {
	onEachStore(t, func(t *testing.T, f fixture) {
		f.RecordTables(f.shop, table(1, "users", "id"))
		other := f.AddTenant("other")
		f.AddConnection(other, "shop", shopSettings())
		_, err := f.Resolve(f.Ctx, f.CurrentView(other), f.urn("users"))
		wantCode(t, err, fault.NotFound)
	})
}
