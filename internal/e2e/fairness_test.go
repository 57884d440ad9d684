package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

const liveTable = `query ($name: String!) { connection(name: $name) { table(name: "users") { fields { name } } } }`

func runEvent(job string) vars {
	return vars{
		"eventType": "COMPLETE", "eventTime": "2026-01-01T00:00:00Z", "producer": "https://example.com", "schemaURL": "https://example.com",
		"run": vars{"runId": uuid.NewString()}, "job": vars{"namespace": "flood", "name": job},
	}
}

func connectThroughProxy(t *testing.T, admin gatewaytest.Client, name string, database *testserver.PostgresDatabase) *testserver.Proxy {
	proxy := testserver.NewProxy(t, database.Config.Address())
	admin.Connect(name, database.Config, vars{"port": proxy.Port})
	return proxy
}

// sendAll makes its calls at once. The channel has room for all their replies.
func sendAll(count int, call func(i int) gatewaytest.Reply) <-chan gatewaytest.Reply {
	replies := make(chan gatewaytest.Reply, count)
	for i := range count {
		go func() { replies <- call(i) }()
	}
	return replies
}

// neighbours are two tenants of one server. The quiet one has a connection to the database.
func neighbours(t *testing.T, args ...string) (noisy, quiet gatewaytest.Client, database *testserver.PostgresDatabase) {
	server, database := gatewaytest.Serve(t, args...), testserver.Postgres(t).NewDatabase(t, usersTable)
	noisy, quiet = server.NewTenant("noisy"), server.NewTenant("quiet")
	quiet.Connect("db", database.Config)
	return noisy, quiet, database
}

// wantServed has a tenant read live, pull, write and push an event.
func wantServed(t *testing.T, quiet gatewaytest.Client) {
	t.Helper()
	same(t, quiet.Validate("LIVE", `{"db": {"users": ["id", "phone"]}}`), []string{"FIELD_NOT_FOUND db users phone"})
	contains(t, quiet.Pull("db"), "CHANGED")
	quiet.Must(`mutation { saveMapping(name: "mailer", input: {mappedFields: {db: {users: ["email"]}}}) { name } }`)
	same(t, quiet.Do(http.MethodPost, "/api/v1/lineage", runEvent("nightly")).Status, http.StatusOK)
}

func TestLiveReadsOfOneTenantTakeFewSessionsAndStarveNoOther(t *testing.T) {
	const allowed, surplus = 256, 20
	noisy, quiet, database := neighbours(t)
	proxy := connectThroughProxy(t, noisy, "db", database)
	noisy.Connect("twin", database.Config, vars{"port": proxy.Port})
	proxy.Freeze()
	replies := sendAll(allowed+surplus, func(i int) gatewaytest.Reply {
		if i%8 == 0 {
			return noisy.Try(liveTable, vars{"name": "twin"})
		}
		return noisy.Try(tablesQuery, vars{"name": "db"})
	})
	for range surplus {
		refusal := receive(t, replies)
		same(t, refusal.Code(), "UNAVAILABLE")
		same(t, refusal.Header.Get("Retry-After"), "1")
	}
	eventually(t, "the database's sessions are taken", func() bool { return proxy.Open() >= sources.DefaultSessionsPerDatabase })

	wantServed(t, quiet)
	same(t, len(replies), 0)
	same(t, proxy.Peak(), sources.DefaultSessionsPerDatabase)
	proxy.Restore()
	for range allowed {
		contains(t, receive(t, replies).Body, `"email"`)
	}
}

func TestSlowSourcesOfOneTenantHoldUpNoOther(t *testing.T) {
	const slowSources, readsOfEach = 10, 4
	noisy, quiet, database := neighbours(t, "--pulls-per-host", "100") // Here, all sources have one host name.
	var proxies []*testserver.Proxy
	for i := range slowSources {
		proxies = append(proxies, connectThroughProxy(t, noisy, fmt.Sprint("slow", i), database))
		proxies[i].Freeze()
		noisy.Must(`mutation ($name: String!) { runPull(connection: $name) { id } }`, vars{"name": fmt.Sprint("slow", i)})
	}
	sessions := func() (open int) {
		for _, proxy := range proxies {
			open += proxy.Open()
		}
		return open
	}
	eventually(t, "pulls are under way", func() bool { return sessions() > 0 })
	replies := sendAll(slowSources*readsOfEach, func(i int) gatewaytest.Reply {
		return noisy.Try(liveTable, vars{"name": fmt.Sprint("slow", i%slowSources)})
	})
	eventually(t, "the tenant's sessions are taken", func() bool { return sessions() >= sources.DefaultSessionsPerTenant })

	wantServed(t, quiet)
	same(t, len(replies), 0)
	lacks(t, noisy.Must(`{ tenant { connections { nodes { pullRuns { status } } } } }`).Raw, "FAILED")
	same(t, sessions(), sources.DefaultSessionsPerTenant)
	for _, proxy := range proxies {
		proxy.Restore()
	}
	for range slowSources * readsOfEach {
		contains(t, receive(t, replies).Body, `"email"`)
	}
}

func TestAFloodOfEventsStarvesNoOtherTenant(t *testing.T) {
	const senders, batchesOfEach, batchSize = 16, 500, 200
	noisy, quiet, _ := neighbours(t)
	var running sync.WaitGroup
	var accepted, finished atomic.Int64
	var stopped atomic.Bool
	defer running.Wait()
	defer stopped.Store(true)
	for sender := range senders {
		running.Go(func() {
			defer finished.Add(1)
			for i := 0; i < batchesOfEach && !stopped.Load(); i++ {
				batch := make([]vars, batchSize)
				for j := range batch {
					batch[j] = runEvent(fmt.Sprint("job-", sender, "-", j))
				}
				if reply := noisy.Do(http.MethodPost, "/api/v1/lineage/batch", batch); reply.Status == http.StatusNoContent {
					accepted.Add(1)
				} else if reply.Get("code").Str != "UNAVAILABLE" {
					t.Errorf("a batch was answered %d: %s", reply.Status, reply.Body)
					return
				}
			}
		})
	}
	eventually(t, "the flood has begun", func() bool { return accepted.Load() > 0 })
	wantServed(t, quiet)
	same(t, finished.Load(), 0)
}

func TestSlowProducersUseUpOnlyTheirOwnTenantsIntake(t *testing.T) {
	const allowed = 64
	noisy, quiet, _ := neighbours(t)
	body, sender := io.Pipe()
	defer sender.Close()
	replies := sendAll(allowed+1, func(int) gatewaytest.Reply {
		// With Expect, the server refuses without waiting for the body.
		request := noisy.Request(http.MethodPost, "/api/v1/lineage", nil, "Expect", "100-continue")
		request.Body, request.GetBody, request.ContentLength = io.NopCloser(body), nil, -1
		return gatewaytest.Send(request)
	})
	same(t, receive(t, replies).Get("code").Str, "UNAVAILABLE")
	wantServed(t, quiet)
	noisy.Must(`{ viewer { role } }`)
	must(t, sender.Close())
	for range allowed {
		same(t, receive(t, replies).Get("code").Str, "BAD_USER_INPUT")
	}
	same(t, noisy.Do(http.MethodPost, "/api/v1/lineage", runEvent("nightly")).Status, http.StatusOK)
}

func TestWritesThatWaitForOneTenantLeaveTheStoreToOthers(t *testing.T) {
	const allowed = 256
	store := testserver.Postgres(t).NewDatabase(t)
	noisy, quiet, _ := neighbours(t, "--store-url", store.URL())
	// This is what a replica leaves behind that hangs in the middle of a write.
	hung, err := store.Connect(t).Begin(t.Context())
	must(t, err)
	_, err = hung.Exec(t.Context(), `select from tenants where slug = 'noisy' for no key update`)
	must(t, err)
	replies := sendAll(allowed+1, func(i int) gatewaytest.Reply {
		return noisy.Try(`mutation ($name: String!) { saveMapping(name: $name, input: {mappedFields: {db: {users: []}}}) { name } }`, vars{"name": fmt.Sprint("m", i)})
	})
	contains(t, receive(t, replies).Body, "256 requests under way")

	quiet.Must(`mutation { saveMapping(name: "mailer", input: {mappedFields: {db: {users: []}}}) { name } }`)
	same(t, len(replies), 0)
	must(t, hung.Rollback(t.Context()))
	for range allowed {
		if reply := receive(t, replies); reply.Code() != "UNAVAILABLE" {
			contains(t, reply.Body, `{"data":{"saveMapping":{`)
		}
	}
}
