package e2e_test

import (
	"encoding/hex"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestSigningOutEndsTheSessionOnEveryReplica(t *testing.T) {
	a, b, store := startReplicas(t)
	admin := a.NewTenant("acme")
	source := testserver.Postgres(t).NewDatabase(t, usersTable)
	admin.Connect("db", source.Config)
	here, there := gatewaytest.Client{T: t, URL: a.URL, Tenant: "acme"}, gatewaytest.Client{T: t, URL: b.URL, Tenant: "acme"}
	signIn := func(key string, headers ...string) string {
		cookie, _, _ := strings.Cut(here.Do(http.MethodPost, "/session", vars{"key": key}, headers...).Header.Get("Set-Cookie"), ";")
		return cookie
	}
	makeKey := func(cookie string) string {
		return there.Do(http.MethodPost, "/graphql", vars{"query": `mutation { createApiKey(name: "mine", role: ADMIN) { token } }`}, "Cookie", cookie).Code()
	}

	for table, key := range map[string]string{"of_admin": admin.Key, "of_operator": gatewaytest.OperatorKey} {
		copied, otherBrowser := signIn(key), signIn(key)
		same(t, makeKey(copied), "")
		_, value, _ := strings.Cut(copied, "=")
		dump := run(exec.Command(testserver.Program(t, "pg_dump", "postgresql"), store.URL())).Stdout
		contains(t, dump, "acme")
		lacks(t, dump, value, key, hex.EncodeToString([]byte(value)), hex.EncodeToString([]byte(key)))
		events := there.Subscribe(`subscription { schemaChanged { number } }`, "Cookie", copied)

		same(t, here.Do(http.MethodDelete, "/session", nil, "Cookie", copied).Status, http.StatusNoContent)
		same(t, makeKey(copied), "UNAUTHENTICATED")
		source.Exec(t, "create table "+table+" (id int)")
		admin.Pull("db")
		same(t, receive(t, events).Get("errors.0.extensions.code").Str, "UNAUTHENTICATED")
		same(t, here.Do(http.MethodDelete, "/session", nil, "Cookie", copied).Status, http.StatusNoContent)

		// Another sign-in of the same key stands, until its browser signs in anew.
		same(t, makeKey(otherBrowser), "")
		same(t, makeKey(signIn(key, "Cookie", otherBrowser)), "")
		same(t, makeKey(otherBrowser), "UNAUTHENTICATED")
	}
}

func TestTheDemoStartsAgainWhateverWasTakenFromIt(t *testing.T) {
	t.Parallel()
	server := gatewaytest.Serve(t, "--demo")
	keyFile := filepath.Join(server.Data, "demo.key")
	demo := func() gatewaytest.Client {
		printed := regexp.MustCompile(`Demo key\s+(\S+)`)
		eventually(t, "the key is printed", func() bool { return printed.MatchString(server.Log()) })
		key := printed.FindStringSubmatch(server.Log())[1]
		same(t, strings.TrimSpace(readFile(t, keyFile)), key)
		return gatewaytest.Client{T: t, URL: server.URL, Key: key}
	}
	restart := func() {
		server.Stop(syscall.SIGTERM)
		server.Start()
	}
	wantConnections := func(names ...string) {
		t.Helper()
		same(t, texts(demo().Must(`{ tenant { connections { nodes { name } } } }`).Get("tenant.connections.nodes.#.name")), names)
	}

	revoked := demo()
	revoked.Must(`mutation ($id: ID!) { deleteConnection(name: "warehouse") revokeApiKey(id: $id) }`,
		vars{"id": revoked.Must(`{ tenant { apiKeys { id } } }`).Get("tenant.apiKeys.0.id").Str})
	restart()
	wantConnections("shop", "warehouse-staging")
	same(t, revoked.Try(`{ viewer { role } }`).Code(), "UNAUTHENTICATED")

	for _, take := range []func() error{
		func() error { return os.Remove(keyFile) },
		func() error { return os.Truncate(keyFile, 0) },
		func() error { return os.RemoveAll(filepath.Join(server.Data, "demo")) },
	} {
		must(t, take())
		restart()
		wantConnections("shop", "warehouse-staging")
	}

	deleted := demo()
	server.Must(`mutation { deleteTenant(slug: "demo") }`)
	restart()
	wantConnections("shop", "warehouse", "warehouse-staging")
	same(t, deleted.Try(`{ viewer { role } }`).Code(), "UNAUTHENTICATED")

	// Somebody's own tenant of that name gets no key.
	server.Must(`mutation { deleteTenant(slug: "demo") createTenant(input: {slug: "demo", name: "Demo shop"}) { slug } }`)
	restart()
	contains(t, server.Log(), "serving without the demo")
	same(t, server.In("demo").Must(`{ tenant { apiKeys { id } } }`).Get("tenant.apiKeys.#").Int(), 0)
}
