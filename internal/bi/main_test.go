package bi_test

import (
	"testing"

	"github.com/schemagate/schemagate/internal/bi"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var must = testserver.Must

type fixture struct {
	*storetest.Catalog
	store   *store.Store
	tenant  *catalog.Tenant
	service *bi.Service
}

func onEachStore(t *testing.T, test func(*testing.T, *fixture)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		c := storetest.NewCatalog(t, s)
		test(t, &fixture{c, s, c.AddTenant("acme"), bi.New(bi.Options{Store: s, Catalog: c.Service, Vault: c.Vault})})
	})
}

func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}
