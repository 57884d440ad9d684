package resolvers_test

import (
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

type vars = gatewaytest.Vars

var (
	contains = gatewaytest.Contains
	lacks    = gatewaytest.Lacks
	texts    = gatewaytest.Texts
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	gatewaytest.Same(t, got, want)
}

// connectCounted adds a new shop in PostgreSQL, behind a proxy that counts its connections.
func connectCounted(t *testing.T, admin gatewaytest.Client, name string) (*testserver.PostgresDatabase, *testserver.Proxy) {
	t.Helper()
	database := testserver.Postgres(t).NewDatabase(t, shop)
	proxy := testserver.NewProxy(t, database.Config.Address())
	admin.Connect(name, database.Config, vars{"port": proxy.Port})
	return database, proxy
}
