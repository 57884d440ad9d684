package e2e_test

import (
	"fmt"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

const usersTable = `create table users (id int, email text)`

// startReplicas starts two servers at the same moment, on one new store and one Valkey.
func startReplicas(t *testing.T, env ...string) (a, b *gatewaytest.Server, store *testserver.PostgresDatabase) {
	store = testserver.Postgres(t).NewDatabase(t)
	env = append(env, "SCHEMAGATE_STORE_URL="+store.URL(), "SCHEMAGATE_CACHE_URL="+testserver.StartValkey(t).URL(), "SCHEMAGATE_ENCRYPTION_KEY="+auth.NewEncryptionKey())
	a, b = gatewaytest.NewServer(t), gatewaytest.NewServer(t)
	var starting sync.WaitGroup
	for _, replica := range []*gatewaytest.Server{a, b} {
		replica.Env = append(replica.Env, env...)
		starting.Go(func() { replica.Start() })
	}
	if starting.Wait(); t.Failed() {
		t.FailNow()
	}
	return a, b, store
}

// receive returns the zero value where the channel is closed.
func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	eventually(t, "something has arrived", func() bool {
		select {
		case value = <-from:
			return true
		default:
			return false
		}
	})
	return value
}

func TestAChangeOnOneReplicaHoldsOnTheOther(t *testing.T) {
	a, b, _ := startReplicas(t)
	first, second := testserver.Postgres(t).NewDatabase(t, usersTable), testserver.Postgres(t).NewDatabase(t, `create table invoices (id int)`)
	here := a.NewTenant("acme")
	there := here.At(b.URL)
	here.Connect("db", first.Config)
	found := func(client gatewaytest.Client, text string) []string {
		return texts(client.Must(`query ($text: String!) { search(text: $text, filter: {kinds: [TABLE]}) { nodes { name } } }`, vars{"text": text}).Get("search.nodes.#.name"))
	}

	// The cache is shared.
	same(t, here.Pull("db"), "CHANGED")
	snapshotOf(here, "db", "LIVE")
	same(t, snapshotOf(there, "db", "CACHED").Get("origin").Str, "CACHE")

	// Each replica has built its index and holds the old version before the other records a new one.
	const changed = `subscription { schemaChanged { number } }`
	subscriptions := []<-chan gjson.Result{here.Subscribe(changed), there.Subscribe(changed)}
	for i, step := range []struct {
		writer, reader gatewaytest.Client
		table          string
	}{{here, there, "parcels"}, {there, here, "refunds"}} {
		same(t, found(step.reader, step.table), []string{})
		lacks(t, snapshotOf(step.reader, "db", "STORED").Raw, step.table)
		first.Exec(t, "create table "+step.table+" (id int)")
		same(t, step.writer.Pull("db"), "CHANGED")
		same(t, found(step.reader, step.table), []string{step.table})
		contains(t, snapshotOf(step.reader, "db", "STORED").Raw, step.table)
		contains(t, snapshotOf(step.reader, "db", "CACHED").Raw, step.table)
		for _, events := range subscriptions {
			same(t, receive(t, events).Get("data.schemaChanged.number").Int(), int64(i+2))
		}
	}

	urn := here.Must(`{ connection(name: "db") { table(name: "users", cachePolicy: STORED) { urn } } }`).Get("connection.table.urn").Str
	here.Must(`mutation ($urn: ID!) { annotate(urn: $urn, input: {description: "zebra keepers"}) { urn } }`, vars{"urn": urn})
	same(t, found(there, "zebra"), []string{"users"})

	// A revoked key loses its requests and its subscription.
	created := here.Must(`mutation { createApiKey(name: "reader", role: READER) { token key { id } } }`).Get("createApiKey")
	reader := gatewaytest.Client{T: t, URL: b.URL, Key: created.Get("token").Str}
	reader.Must(`{ viewer { role } }`)
	events := reader.Subscribe(changed)
	here.Must(`mutation ($id: ID!) { revokeApiKey(id: $id) }`, vars{"id": created.Get("key.id").Str})
	same(t, reader.Try(`{ viewer { role } }`).Code(), "UNAUTHENTICATED")
	first.Exec(t, "create table secrets (id int)")
	here.Pull("db")
	same(t, receive(t, events).Get("errors.0.extensions.code").Str, "UNAUTHENTICATED")

	// An edited connection is never served its old snapshot.
	here.Must(`mutation ($input: ConnectionPatch!) { updateConnection(name: "db", input: $input) { name } }`,
		vars{"input": vars{"database": second.Config.Database, "password": string(second.Config.Password)}})
	same(t, texts(snapshotOf(there, "db", "CACHED").Get("tables.nodes.#.name")), []string{"invoices"})
	there.Must(`mutation { deleteConnection(name: "db") }`)
	same(t, here.Validate("CACHED", `{"db": {"invoices": []}}`), []string{"DATA_SOURCE_NOT_FOUND db"})
}

func TestReplicasThatStartTogetherDoEachThingOnce(t *testing.T) {
	t.Parallel() // It mostly waits for schedules.
	often, yearly := testserver.Postgres(t).NewDatabase(t, usersTable), testserver.Postgres(t).NewDatabase(t, usersTable)
	hook := newWebhook(t)
	file := gatewaytest.WriteFile(t, "schemagate.yaml",
		configHead+declare(t, "often", often.Config, everySecond)+declare(t, "yearly", yearly.Config, `{schedule: "@yearly"}`))
	began := time.Now()
	a, b, store := startReplicas(t, "SCHEMAGATE_CONFIG="+file, "HOOK="+hook.URL)
	admin := a.In("acme")

	var applied, distinct int
	must(t, store.Connect(t).QueryRow(t.Context(), `select count(*), count(distinct version_id) from goose_db_version`).Scan(&applied, &distinct))
	same(t, applied, distinct)
	sameSet(t, texts(admin.Must(`{ tenant { auditLog { action subject } } }`).Get(`tenant.auditLog.#(action%"connection.*")#.subject`)), "often", "yearly")

	eventually(t, "the first pull is recorded", func() bool { return versionCount(admin, "often") == 1 })
	admin.Must(`mutation { saveMapping(name: "mailer", input: {mappedFields: {often: {users: ["email"]}}}) { name } }`)
	// A webhook's messages keep their order, so a repeat of the first would come before the second.
	often.Exec(t, `alter table users rename email to address`)
	eventually(t, "the alert has opened", func() bool { return len(hook.about("mailer")) >= 1 })
	often.Exec(t, `alter table users rename address to email`)
	eventually(t, "the alert has cleared", func() bool { return len(hook.about("mailer")) >= 2 })

	runs := func(name string) int {
		return int(b.In("acme").Must(`query ($name: String!) { connection(name: $name) { pullRuns(first: 1000) { id } } }`, vars{"name": name}).Get("connection.pullRuns.#").Int())
	}
	eventually(t, "there have been many pulls", func() bool { return runs("often") >= 12 })
	if count, seconds := runs("often"), int(time.Since(began).Seconds()); count > seconds+2 {
		t.Errorf("a pull that is due each second ran %d times in %d s", count, seconds)
	}
	same(t, runs("yearly"), 1)
	same(t, versionCount(admin, "often"), 3)
	if heard := hook.about("mailer"); len(heard) != 2 || heard[0] == heard[1] {
		t.Errorf("want one message as the alert opens and one as it clears, got %q", heard)
	}
	lacks(t, a.Log()+b.Log(), "level=ERROR")
}

func TestKillingEitherReplicaLosesNothingAcknowledged(t *testing.T) {
	a, b, _ := startReplicas(t)
	for i, pair := range [][2]*gatewaytest.Server{{a, b}, {b, a}} {
		victim, survivor := pair[0], pair[1]
		doomed := victim.NewTenant(fmt.Sprint("round-", i))
		admin := doomed.At(survivor.URL)
		acknowledged := flood(t, []gatewaytest.Client{doomed, admin}, 200, func() {
			doomed.Must(`mutation { saveMapping(name: "last", input: {mappedFields: {db: {users: []}}}) { name } }`)
			victim.Stop(syscall.SIGKILL)
			same(t, admin.Do(http.MethodPost, "/api/v1/lineage", runEvent("afterwards")).Status, http.StatusOK)
		})
		acknowledged = append(acknowledged, "afterwards")
		wantJobs(t, admin, acknowledged)
		same(t, texts(admin.Must(`{ tenant { mappings { name } } }`).Get("tenant.mappings.#.name")), []string{"last"})
		victim.Start()
		wantJobs(t, doomed, acknowledged)
	}
}

func TestShutdownFinishesARequestUnderWay(t *testing.T) {
	a, b, _ := startReplicas(t)
	admin := a.NewTenant("acme")
	proxy := connectThroughProxy(t, admin, "db", testserver.Postgres(t).NewDatabase(t, usersTable))
	events := admin.Subscribe(`subscription { schemaChanged { number } }`)
	proxy.Freeze()
	reply := sendAll(1, func(int) gatewaytest.Reply { return admin.Try(tablesQuery, vars{"name": "db"}) })
	eventually(t, "the read is under way", func() bool { return proxy.Open() > 0 })

	a.Signal(syscall.SIGTERM)
	eventually(t, "the replica accepts no more", func() bool { return a.Do(http.MethodGet, "/healthz", nil).Status == 0 })
	same(t, receive(t, events).Exists(), false)
	proxy.Restore()
	same(t, receive(t, reply).Texts("data.connection.snapshot.tables.nodes.#.name"), []string{"users"})
	same(t, a.Stop(syscall.Signal(0)), 0) // A second SIGTERM would end it at once.
	same(t, versionCount(admin.At(b.URL), "db"), 1)
}
