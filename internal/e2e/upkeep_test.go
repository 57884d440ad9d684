package e2e_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestABackupTakenWhileServingRestores(t *testing.T) {
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("db", testserver.Postgres(t).NewDatabase(t, `create table users (id int)`).Config)
	admin.Pull("db")
	backup := filepath.Join(t.TempDir(), "backup.db")
	same(t, run(gatewaytest.Command(t, nil, "backup", "--data", server.Data, backup)).Stderr, "")
	contains(t, run(gatewaytest.Command(t, nil, "backup", "--data", server.Data, backup)).Stderr, "exists")
	contains(t, run(gatewaytest.Command(t, nil, "restore", "--data", server.Data, backup)).Stderr, "exists")
	admin.Must(`mutation { deleteConnection(name: "db") }`)

	restored := gatewaytest.NewServer(t)
	contains(t, run(gatewaytest.Command(t, nil, "restore", "--data", restored.Data, gatewaytest.WriteFile(t, "x", "not a store"))).Stderr, "no schemagate store")
	same(t, run(gatewaytest.Command(t, nil, "restore", "--data", restored.Data, backup)).Stderr, "")
	restored.Env = append(restored.Env, "SCHEMAGATE_ENCRYPTION_KEY="+readFile(t, filepath.Join(server.Data, "encryption.key")))
	admin = admin.At(restored.Start().URL)
	for _, policy := range []string{"STORED", "LIVE"} {
		same(t, admin.Validate(policy, `{"db": {"users": ["id"]}}`), []string{})
	}
}

func TestRotatingTheEncryptionKey(t *testing.T) {
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("db", testserver.Postgres(t).NewDatabase(t, `create table users (id int)`).Config)
	keyFile := filepath.Join(server.Data, "encryption.key")
	before := readFile(t, keyFile)
	rotate := func() { same(t, run(gatewaytest.Command(t, nil, "rotate-key", "--data", server.Data)).Stderr, "") }

	rotate()
	retired, err := filepath.Glob(keyFile + ".until-*")
	must(t, err)
	same(t, readFile(t, retired[0]), before)
	same(t, admin.Try(tablesQuery, vars{"name": "db"}).Code(), "UNAVAILABLE")
	server.Stop(syscall.SIGTERM)

	// As if it had been killed after the store changed and before the files did.
	must(t, os.Rename(keyFile, keyFile+".new"))
	must(t, os.Rename(retired[0], keyFile))
	rotate()
	rotate()
	contains(t, everythingIn(t, server.Data), before)
	server.Start()
	same(t, admin.Validate("LIVE", `{"db": {"users": ["id"]}}`), []string{})
}
