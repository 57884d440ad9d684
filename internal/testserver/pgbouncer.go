package testserver

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/schemagate/schemagate/sources"
)

// PgBouncer pools one PostgreSQL account's sessions in transaction mode until the test ends, and
// returns the Config that goes through it. It resets a server's session after every transaction,
// so that a client which relies on one fails every time.
func PgBouncer(t testing.TB, config sources.Config) sources.Config {
	t.Helper()
	program := debianProgram(t, "pgbouncer", "pgbouncer")
	dir, pooled := Dir(t), config
	pooled.Port = FreePort(t)
	Must(t, os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", config.User, string(config.Password)), 0o644))
	Must(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), fmt.Appendf(nil, `[databases]
%s = host=%s port=%d
[pgbouncer]
listen_addr = %[2]s
listen_port = %[4]d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_reset_query_always = 1
`, config.Database, config.Host, config.Port, pooled.Port), 0o644))
	process := Start(t, Command(dir, program, "pgbouncer.ini"), os.Kill, func() bool {
		conn, err := net.Dial("tcp", pooled.Address())
		return err == nil && conn.Close() == nil
	})
	t.Cleanup(func() { process.Stop(os.Kill) })
	return pooled
}

// debianProgram finds a program on PATH, or in /usr/sbin, which only root has on it.
func debianProgram(t testing.TB, name, debianPackage string) string {
	t.Helper()
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name+" is not installed: run `apt-get install "+debianPackage+"`")
	return ""
}
