package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

// webhook collects the text of each message posted to it.
type webhook struct {
	*httptest.Server
	mu    sync.Mutex
	heard []string
}

func newWebhook(t *testing.T) *webhook {
	hook := &webhook{}
	hook.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		hook.mu.Lock()
		defer hook.mu.Unlock()
		hook.heard = append(hook.heard, gjson.GetBytes(body, "text").String())
	}))
	t.Cleanup(hook.Close)
	return hook
}

// about lists the messages that have the text in them.
func (w *webhook) about(text string) (messages []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, message := range w.heard {
		if strings.Contains(message, text) {
			messages = append(messages, message)
		}
	}
	return messages
}

// declare is one entry of a config file's connections, whose password is in a file.
func declare(t *testing.T, name string, c sources.Config, pull string) string {
	return fmt.Sprintf("      - {name: %s, engine: %s, host: %s, port: %d, database: %s, user: %s, password: {file: %s}, owner: dba, pull: %s}\n",
		name, c.Dialect, c.Host, c.Port, c.Database, c.User, gatewaytest.WriteFile(t, "password", string(c.Password)+"\n"), pull)
}

const (
	configHead  = "tenants:\n  - slug: acme\n    webhooks: [{name: chat, url: {env: HOOK}}]\n    connections:\n"
	everySecond = `{schedule: "@every 1s", maxAge: 1h}`
)

func versionCount(client gatewaytest.Client, connection string) int64 {
	return client.Must(`query ($name: String!) { connection(name: $name) { versions { totalCount } } }`, vars{"name": connection}).Get("connection.versions.totalCount").Int()
}

func TestAMigrationShowsUpOnScheduleAndBreaksAMapping(t *testing.T) {
	pg := testserver.Postgres(t).NewDatabase(t, `create table users (id int, email text)`)
	my := testserver.MySQL(t).NewDatabase(t, `create table users (id int, email text)`)
	mongo := testserver.MongoDB(t).NewDatabase(t, `{"users": [{"id": 1, "email": "a"}]}`)
	hook := newWebhook(t)
	file := gatewaytest.WriteFile(t, "schemagate.yaml",
		configHead+declare(t, "pg", pg.Config, everySecond)+declare(t, "my", my.Config, everySecond)+declare(t, "mongo", mongo.Config, everySecond))
	server := gatewaytest.NewServer(t, "--config", file)
	server.Env = append(server.Env, "HOOK="+hook.URL)
	admin := server.Start().In("acme")

	names := []string{"pg", "my", "mongo"}
	const stored = `query ($name: String!) { connection(name: $name) { table(name: "users", cachePolicy: STORED) { urn annotation { description } fields { name urn annotation { description } } } } }`
	for _, name := range names {
		eventually(t, name+" has had its first pull", func() bool { return versionCount(admin, name) == 1 })
		for _, urn := range texts(admin.Must(stored, vars{"name": name}).Get("@dig:urn")) {
			admin.Must(`mutation ($urn: ID!) { annotate(urn: $urn, input: {description: "kept"}) { urn } }`, vars{"urn": urn})
		}
		admin.Must(`mutation ($name: String!, $fields: MappedFields!) { saveMapping(name: $name, owner: "mailers", input: {mappedFields: $fields}) { name } }`,
			vars{"name": "mail-from-" + name, "fields": vars{name: vars{"users": []string{"email"}}}})
	}
	same(t, admin.Must(`{ tenant { alerts { kind } } }`).Get("tenant.alerts").Raw, "[]")

	rename := func(from, to string) {
		pg.Exec(t, "alter table users rename "+from+" to "+to)
		my.Exec(t, "alter table users rename column "+from+" to "+to)
		mongo.Exec(t, `{"update": "users", "updates": [{"q": {}, "u": {"$rename": {"`+from+`": "`+to+`"}}}]}`)
	}
	rename("email", "address")
	for _, name := range names {
		eventually(t, "the webhook has heard of "+name, func() bool { return len(hook.about("mail-from-"+name)) == 1 })
		contains(t, hook.about("mail-from-" + name)[0], "mailers", "email")
		same(t, versionCount(admin, name), 2)
	}
	same(t, texts(admin.Must(`{ tenant { alerts { kind } } }`).Get("tenant.alerts.#.kind")), []string{"MAPPING_BROKEN", "MAPPING_BROKEN", "MAPPING_BROKEN"})
	sameSet(t, texts(admin.Must(`{ tenant { changes { kind } } }`).Get("tenant.changes.#.kind")), "FIELD_RENAMED", "FIELD_REMOVED", "FIELD_ADDED", "FIELD_REMOVED", "FIELD_ADDED")
	same(t, admin.Must(stored, vars{"name": "pg"}).Get(`connection.table.fields.#(name=="address").annotation.description`).Str, "kept")

	rename("address", "email")
	for _, name := range names {
		eventually(t, "the alert of "+name+" has cleared", func() bool { return len(hook.about("mail-from-"+name)) == 2 })
		table := admin.Must(stored, vars{"name": name})
		same(t, len(texts(table.Get("@dig:description"))), len(texts(table.Get("@dig:urn"))))
	}
}

func TestTheConfigFileIsReloadedWholeOrNotAtAll(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, `create table users (id int)`)
	first, second := declare(t, "first", database.Config, "daily"), declare(t, "second", database.Config, "never")
	file := gatewaytest.WriteFile(t, "schemagate.yaml", configHead+first)
	server := gatewaytest.NewServer(t, "--config", file)
	server.Env = append(server.Env, "HOOK="+newWebhook(t).URL)
	admin := server.Start().In("acme")
	eventually(t, "the first pull has run", func() bool { return versionCount(admin, "first") == 1 })
	same(t, admin.Try(`mutation { deleteConnection(name: "first") }`).Code(), "FORBIDDEN")
	contains(t, run(gatewaytest.Command(t, server.Env, "config", "check", file)).Stdout, "first", "dba")

	reload := func(content, logged string) []string {
		must(t, os.WriteFile(file, []byte(content), 0o600))
		server.Signal(syscall.SIGHUP)
		eventually(t, "it has logged "+logged, func() bool { return strings.Contains(server.Log(), logged) })
		return texts(admin.Must(`{ tenant { connections { nodes { name declaredBy } } } }`).Get("tenant.connections.nodes.#.[name,declaredBy].@flatten|@flatten"))
	}
	same(t, reload(configHead+second+declare(t, "third", database.Config, `{schedule: "61 * * * *"}`), "nothing changed"), []string{"first", "FILE"})
	checked := run(gatewaytest.Command(t, server.Env, "config", "check", file))
	same(t, checked.Code, 1)
	contains(t, checked.Stderr, "schemagate.yaml:6")

	same(t, reload(configHead+second, "was reloaded"), []string{"first", "OPERATOR", "second", "FILE"})
	same(t, []int64{versionCount(admin, "first"), versionCount(admin, "second")}, []int64{1, 0})
}

func TestALostGrantIsHeldUntilAnAdminConfirms(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, `create schema app; create table app.a (); create table app.b (); create table c ();
		create role held_reader login password 'reader'; grant usage on schema app to held_reader`)
	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("db", database.As("held_reader", "reader"))
	same(t, []string{admin.Pull("db"), admin.Pull("db")}, []string{"CHANGED", "UNCHANGED"})

	database.Exec(t, `revoke usage on schema app from held_reader`)
	count := func(policy string) int64 { return snapshotOf(admin, "db", policy).Get("tables.nodes.#").Int() }
	alerts := func() []string {
		return texts(admin.Must(`{ tenant { alerts { kind } } }`).Get("tenant.alerts.#.kind"))
	}
	same(t, []any{count("LIVE"), admin.Pull("db"), count("STORED"), alerts()}, []any{int64(1), "HELD", int64(3), []string{"PULL_HELD"}})
	same(t, admin.Must(`mutation { confirmPull(connection: "db") { status } }`).Get("confirmPull.status").Str, "CHANGED")
	same(t, []any{count("STORED"), alerts()}, []any{int64(1), []string{}})
}

func TestAPullThatWasKilledRunsAgain(t *testing.T) {
	t.Parallel() // It mostly waits for the dead run's lease to end.
	database := testserver.Postgres(t).NewDatabase(t, `create table users (id int)`)
	proxy, server := testserver.NewProxy(t, database.Config.Address()), gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("db", database.Config, vars{"port": proxy.Port})
	admin.Pull("db")
	before := snapshotOf(admin, "db", "STORED").Raw

	database.Exec(t, `alter table users add email text`)
	eventually(t, "the first pull has hung up", func() bool { return proxy.Open() == 0 })
	proxy.Freeze()
	admin.Must(`mutation { runPull(connection: "db") { id } }`)
	eventually(t, "the pull is under way", func() bool { return proxy.Open() > 0 })
	server.Stop(syscall.SIGKILL)

	server.Start()
	same(t, snapshotOf(admin, "db", "STORED").Raw, before)
	proxy.Restore()
	eventually(t, "the pull has run again", func() bool { return versionCount(admin, "db") == 2 })
}
