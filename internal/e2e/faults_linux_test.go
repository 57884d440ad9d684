package e2e_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// underLoad returns the proxy in front of the load's source too.
func underLoad(t *testing.T, server *gatewaytest.Server) (*load, *testserver.Proxy) {
	admin := server.NewTenant("acme")
	source := connectThroughProxy(t, admin, "db", testserver.Postgres(t).NewDatabase(t, usersTable))
	return startLoad(t, server, admin), source
}

func TestValkeyFailsUnderLoad(t *testing.T) {
	t.Parallel()
	valkey := testserver.StartValkey(t)
	proxy := testserver.NewProxy(t, valkey.Address())
	server := gatewaytest.Serve(t, "--cache-url", fmt.Sprint("redis://127.0.0.1:", proxy.Port))
	calls, _ := underLoad(t, server)
	cache := redis.NewClient(&redis.Options{Addr: valkey.Address()})
	defer cache.Close()
	for _, mishap := range []struct{ begin, end func() }{
		{valkey.Kill, func() { valkey.Restart(t) }},
		{func() { valkey.Freeze() }, func() { valkey.Thaw() }},
		{proxy.Kill, proxy.Restore},
	} {
		mishap.begin()
		for range 5 {
			calls.want(nil)
		}
		mishap.end()
		eventually(t, "Valkey is emptied", func() bool { return cache.FlushAll(t.Context()).Err() == nil })
		eventually(t, "snapshots reach Valkey again", func() bool {
			return slices.ContainsFunc(cache.Keys(t.Context(), "*").Val(), func(key string) bool { return key != "schemagate:probe" })
		})
	}
	calls.finish()
}

func TestASourceFailsUnderLoad(t *testing.T) {
	t.Parallel()
	calls, source := underLoad(t, gatewaytest.Serve(t))
	for _, mishap := range append(slices.Repeat([]func(){source.Kill}, 10), source.Freeze) {
		mishap()
		calls.want(outcomes{"live": "DATA_SOURCE_DOWN"})
		source.Restore()
		calls.want(nil)
	}
	calls.finish()
	eventually(t, "every session is closed", func() bool { return source.Open() == 0 })
}

func TestTheStoreFailsUnderLoad(t *testing.T) {
	t.Parallel()
	store := testserver.Postgres(t).NewDatabase(t)
	proxy := testserver.NewProxy(t, store.Config.Address())
	server := gatewaytest.Serve(t, "--store-url", strings.Replace(store.URL(), store.Config.Address(), fmt.Sprint("127.0.0.1:", proxy.Port), 1))
	calls, _ := underLoad(t, server)
	down := outcomes{}
	for kind := range calls.calls() {
		down[kind] = "UNAVAILABLE"
	}
	for _, mishap := range append(slices.Repeat([]func(){proxy.Kill}, 10), proxy.Freeze) {
		mishap()
		calls.want(down)
		same(t, server.Do(http.MethodGet, "/readyz", nil).Status, http.StatusServiceUnavailable)
		same(t, server.Do(http.MethodGet, "/healthz", nil).Status, http.StatusOK)
		proxy.Restore()
		calls.want(nil)
	}
	// A restart or a failover says goodbye before it hangs up.
	for range 10 {
		store.Exec(t, `select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()`)
		calls.want(nil)
	}
	// Until a dead connection has been idle for a second, the pool hands it out unchecked.
	time.Sleep(2 * time.Second)
	calls.want(nil)
	calls.finish()
}

func TestTheDataFolderFillsUpUnderLoad(t *testing.T) {
	t.Parallel()
	server := gatewaytest.NewServer(t)
	fill, free := quota(t, server)
	calls, _ := underLoad(t, server.Start())
	for range 3 {
		fill()
		calls.want(outcomes{"event": "UNAVAILABLE", "write": "UNAVAILABLE"})
		free()
		calls.want(nil)
	}
	calls.finish()
	server.Stop(syscall.SIGKILL)
	server.Start()
	wantJobs(t, calls.admin, calls.jobs)
}

// quota puts the data folder on a small disk where mounting is allowed, and else limits the size of
// the server's files.
func quota(t *testing.T, server *gatewaytest.Server) (fill, free func()) {
	const diskBytes = 32 << 20
	must(t, os.Mkdir(server.Data, 0o700))
	if err := syscall.Mount("tmpfs", server.Data, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		t.Log("limiting the size of files, since a disk cannot be mounted:", err)
		limit := func(bytes string) {
			testserver.Run(t, exec.Command("prlimit", "--pid", fmt.Sprint(server.PID()), "--fsize="+bytes+":"))
		}
		return func() { limit("4096") }, func() { limit("unlimited") }
	}
	t.Cleanup(func() { must(t, syscall.Unmount(server.Data, syscall.MNT_DETACH)) })
	ballast := filepath.Join(server.Data, "ballast")
	return func() {
		if err := os.WriteFile(ballast, make([]byte, diskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk did not fill up: %v", err)
		}
	}, func() { must(t, os.Remove(ballast)) }
}
