package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func snapshotOf(client gatewaytest.Client, connection, policy string) gjson.Result {
	client.T.Helper()
	return client.Must(tablesQuery, vars{"name": connection, "policy": policy}).Get("connection.snapshot")
}

func TestThePostgresTraps(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, testserver.PostgresTraps)
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("traps", database.As("traps_reader", "reader"))
	admin.Connect("as-superuser", database.Config)

	snapshot := snapshotOf(admin, "traps", "LIVE")
	sameSet(t, texts(snapshot.Get("tables.nodes.#.name")), "users", "Users", "pg_payments", `"a.b"`, "a.b", "no_columns", "订单", "pgboss.job",
		"accounting.invoices", "accounting.lines", "events", "vehicles", "trucks", "open_invoices", "invoice_counts")
	table := func(name, path string) gjson.Result {
		return snapshot.Get(`tables.nodes.#(name=="` + name + `").` + path)
	}
	same(t, texts(table("users", "fields.#.name")), []string{"id", "email", "Full Name", "api_token"})
	same(t, texts(table("events", "partitions.nodes.#.name")), []string{"events_2026"})
	same(t, table("accounting.lines", "foreignKeys").Raw, `[{"fields":["y","n"],"referencedTable":"accounting.invoices","referencedFields":["year","number"]}]`)

	for _, policy := range []string{"LIVE", "CACHED"} {
		same(t, admin.Validate(policy, `{"traps": {"public.users": ["id"], "USERS": ["EMAIL"], "Users": ["ID"], "events_2026": ["at"], "\"a.b\"": ["x.y", "x"], "private.salaries": ["amount"]}}`),
			[]string{`FIELD_NOT_FOUND traps "a.b" x`, "TABLE_NOT_FOUND traps private.salaries"})
	}

	admin.Pull("traps")
	admin.Pull("as-superuser")
	impact := func(field string) []string {
		return texts(admin.Must(`query ($field: String) { impact(changes: [{connection: "traps", table: "accounting.invoices", field: $field}]) { affected { asset { name } } } }`,
			vars{"field": field}).Get("impact.affected.#.asset.name"))
	}
	contains(t, strings.Join(impact("state"), " "), "open_invoices", "invoice_counts")
	same(t, impact("tags"), []string{})

	server.Stop(syscall.SIGTERM)
	lacks(t, snapshot.Raw+server.Log()+everythingIn(t, server.Data), "secret-default-value", string(database.Config.Password), admin.Key)
}

func TestPagila(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, readFile(t, testserver.PublicData(t, "samples/pagila-schema.sql")))
	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("pagila", database.Config)
	tables := snapshotOf(admin, "pagila", "LIVE").Get("tables.nodes")
	for kind, count := range map[string]int{"TABLE": 15, "VIEW": 7, "MATERIALIZED_VIEW": 1} {
		same(t, len(tables.Get(`#(kind=="`+kind+`")#`).Array()), count)
	}
	same(t, tables.Get(`#(name=="payment").partitions.nodes.#`).Int(), 7)
}

func TestAnswersStayRightWhateverValkeyDoes(t *testing.T) {
	database, valkey := testserver.Postgres(t).NewDatabase(t, `create table users (id int)`), testserver.StartValkey(t)
	admin := gatewaytest.Serve(t, "--cache-url", valkey.URL()).NewTenant("acme")
	admin.Connect("db", database.Config)
	snapshotOf(admin, "db", "LIVE")

	for i, mishap := range []func(){func() {}, valkey.Freeze, valkey.Thaw, valkey.Kill, func() { valkey.Restart(t) }} {
		mishap()
		column := fmt.Sprint("added", i)
		mapping := `{"db": {"users": ["` + column + `"]}}`
		database.Exec(t, "alter table users add "+column+" int")
		same(t, admin.Validate("CACHED", mapping), []string{"FIELD_NOT_FOUND db users " + column})
		contains(t, snapshotOf(admin, "db", "LIVE").Raw, column)
		same(t, admin.Validate("CACHED", mapping), []string{})
		same(t, snapshotOf(admin, "db", "CACHED").Get("origin").String(), "CACHE")
	}
}

func TestTheCachesLifetimeComesFromTheEnvironment(t *testing.T) {
	server := gatewaytest.NewServer(t)
	server.Env = append(server.Env, "SCHEMA_CACHE_TTL_SECONDS=1")
	admin := server.Start().NewTenant("acme")
	admin.Connect("db", testserver.Postgres(t).NewDatabase(t).Config)
	snapshotOf(admin, "db", "LIVE")
	eventually(t, "the entry has expired", func() bool { return snapshotOf(admin, "db", "CACHED").Get("origin").String() == "SOURCE" })
}

func TestOneMappingAcrossEngines(t *testing.T) {
	mysql, mongo := testserver.MySQL(t).NewDatabase(t, testserver.MySQLTraps), testserver.MongoDB(t).NewDatabase(t, testserver.MongoTraps)
	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("pg", testserver.Postgres(t).NewDatabase(t, `create table users (id int)`).Config)
	admin.Connect("my", mysql.NewAccount(t, "references, show view"))
	admin.Connect("mongo", mongo.Config)
	for name, dialect := range map[string]sources.Dialect{"down-mssql": sources.SQLServer, "down-oracle": sources.Oracle} {
		admin.Connect(name, sources.Config{Dialect: dialect, Host: "127.0.0.1", Port: testserver.FreePort(t), Database: "shop", User: "u", Password: "p"})
	}

	for _, policy := range []string{"LIVE", "CACHED"} {
		same(t, admin.Validate(policy, `{
			"pg": {"USERS": ["ID", "name"]},
			"my": {"contract": ["ID", "title"], "CONTRACT": ["title"], "Contract": [], "order items": ["unit price"]},
			"mongo": {"holders": ["natural_person", "natural_person.mother_name", "addresses.city", "natural"], "carts": ["items.anything.qty"], "literal": ["a"], "empty": []},
			"down-mssql": {"t": ["c"]}, "down-oracle": {"t": ["c"]}, "unknown": {"t": ["c"]}
		}`), []string{
			"DATA_SOURCE_DOWN down-mssql UNREACHABLE", "DATA_SOURCE_DOWN down-oracle UNREACHABLE",
			"FIELD_NOT_FOUND mongo holders natural", "FIELD_NOT_FOUND mongo literal a",
			"FIELD_NOT_FOUND my CONTRACT title", "TABLE_NOT_FOUND my Contract",
			"FIELD_NOT_FOUND pg USERS name", "DATA_SOURCE_NOT_FOUND unknown",
		})
	}

	snapshot := snapshotOf(admin, "my", "LIVE")
	sameSet(t, texts(snapshot.Get("tables.nodes.#.name")), "contract", "CONTRACT", "order items", "broken", "titles", "sys", "logs")
	same(t, texts(snapshot.Get("warnings.#.table")), []string{"broken"})
	same(t, texts(snapshot.Get(`tables.nodes.#(name=="logs").partitions.nodes.#.name`)), []string{"p2026"})

	snapshot = snapshotOf(admin, "mongo", "LIVE")
	contains(t, snapshot.Raw, `"items.*.qty"`, `"empty"`, `{"name":"age","type":"int|string"`)
	lacks(t, snapshot.Raw, "64b0000", "example.com")

	inspected := run(gatewaytest.Command(t, nil, "inspect", mongo.URL()))
	contains(t, inspected.Stdout+inspected.Stderr, "natural_person.mother_name", "4 tables")
	contains(t, schemagate(t, "inspect", mongo.URL(), "emp*").Stdout, "empty (collection", "\n1 table\n")
}

func TestInspect(t *testing.T) {
	database := testserver.Postgres(t).NewDatabase(t, testserver.PostgresTraps)
	url := fmt.Sprintf("postgres://traps_reader@%s/%s", database.Config.Address(), database.Config.Database)
	inspect := func(password string, args ...string) gatewaytest.Outcome {
		return run(gatewaytest.Command(t, []string{"SCHEMAGATE_PASSWORD=" + password}, append([]string{"inspect", url}, args...)...))
	}
	contains(t, inspect("reader").Stdout, "users (table)  -- People who can sign in", "character varying(80)", "→ users.id", "events (table, 1 partition)", "15 tables")
	same(t, texts(gjson.Get(inspect("reader", "--json", "USERS").Stdout, "tables.#.name")), []string{"users"})

	refused := inspect("wrong-password")
	same(t, refused.Code, 2)
	contains(t, refused.Stderr, "refused the user or the password")
	lacks(t, refused.Stderr, "wrong-password")
}

func TestTheDemoNeedsNothingAndSurvivesARestart(t *testing.T) {
	server := gatewaytest.NewServer(t, "--demo")
	server.Env = nil
	for range 2 {
		server.Start()
		eventually(t, "it has greeted", func() bool { return strings.Contains(server.Log(), "Operator key") })
		contains(t, server.Log(), server.URL+"/graphiql")
		demo := gatewaytest.Client{T: t, URL: server.URL, Key: regexp.MustCompile(`Demo key\s+(\S+)`).FindStringSubmatch(server.Log())[1]}
		contains(t, snapshotOf(demo, "shop", "LIVE").Raw, `"orders"`)
		same(t, server.Do(http.MethodGet, "/graphiql", nil).Status, http.StatusOK)

		path := filepath.Join(server.Data, "operator.key")
		operator := gatewaytest.Client{T: t, URL: server.URL, Key: strings.TrimSpace(readFile(t, path))}
		same(t, texts(operator.Must(`{ tenants { nodes { slug } } }`).Get("tenants.nodes.#.slug")), []string{"demo"})
		lacks(t, server.Log(), operator.Key)
		info, err := os.Stat(path)
		must(t, err)
		same(t, info.Mode().Perm(), 0o600)
		same(t, server.Stop(syscall.SIGTERM), 0)
	}
}

func TestAWrongOrMissingEncryptionKeyStopsStartUp(t *testing.T) {
	server := gatewaytest.Serve(t)
	server.Stop(syscall.SIGTERM)
	must(t, os.Remove(filepath.Join(server.Data, "encryption.key")))
	missing := run(server.ServeCommand())
	server.Env = append(server.Env, "SCHEMAGATE_ENCRYPTION_KEY="+auth.NewEncryptionKey())
	wrong := run(server.ServeCommand())
	same(t, []int{missing.Code, wrong.Code}, []int{2, 2})
	contains(t, missing.Stderr, "encryption key", "is missing")
	contains(t, wrong.Stderr, "SCHEMAGATE_ENCRYPTION_KEY: the encryption key is not the one")
}
