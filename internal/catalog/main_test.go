package catalog_test

import (
	"testing"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var must = testserver.Must

// fixture is a catalog with one tenant and one connection, which no test dials.
type fixture struct {
	*storetest.Catalog
	store  *store.Store
	tenant *catalog.Tenant
	shop   *catalog.Connection
}

func shopSettings() catalog.Settings {
	return catalog.Settings{Config: sources.Config{Dialect: sources.PostgreSQL, Host: "localhost", Database: "shop", User: "reader", Password: "s3cret"}}
}

func onEachStore(t *testing.T, test func(*testing.T, fixture)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		c := storetest.NewCatalog(t, s)
		tenant := c.AddTenant("acme")
		test(t, fixture{c, s, tenant, c.AddConnection(tenant, "shop", shopSettings())})
	})
}

// table gives the table the id, and numbers its columns from 1.
func table(id int64, name string, columns ...string) sources.Table {
	table := storetest.Table("public", name, columns...)
	table.NativeID = id
	for i := range table.Fields {
		table.Fields[i].NativeID = int32(i + 1)
	}
	return table
}

func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}
