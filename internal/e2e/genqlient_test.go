package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestAGenqlientClientWorks(t *testing.T) {
	root := t.TempDir()
	module := filepath.Join(root, "internal", "e2e", "genqlient")
	must(t, os.CopyFS(module, os.DirFS("genqlient")))
	must(t, os.WriteFile(filepath.Join(root, "schema.graphqls"), []byte(readFile(t, "../../schema.graphqls")), 0o600))
	for _, args := range [][]string{{"tool", "genqlient"}, {"build", "-o", "client", "."}} {
		command := exec.Command("go", args...)
		command.Dir, command.Env = module, append(os.Environ(), "CGO_ENABLED=0")
		testserver.Run(t, command)
	}

	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("db", testserver.Postgres(t).NewDatabase(t, usersTable).Config, vars{"aliases": []string{"db.internal:5432"}, "owner": "dba"})
	admin.Pull("db")
	client := exec.Command(filepath.Join(module, "client"))
	client.Env = []string{"SCHEMAGATE_URL=" + admin.URL, "SCHEMAGATE_KEY=" + admin.Key}
	same(t, run(client), gatewaytest.Outcome{Stdout: `table users: TABLE
field users.id: integer
field users.email: text
sources: FAILURE, no field emial, try [email]
mappedFields: SUCCESS
patched: owner platform, aliases [db.internal:5432], maxAge 2h
refused: NOT_FOUND
`})
}
