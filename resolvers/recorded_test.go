package resolvers_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func update(admin gatewaytest.Client, patch vars) {
	admin.T.Helper()
	admin.Must(`mutation ($patch: ConnectionPatch!) { updateConnection(name: "db", input: $patch) { name } }`, vars{"patch": patch})
}

func repoint(admin gatewaytest.Client, to sources.Config) {
	admin.T.Helper()
	update(admin, vars{"port": to.Port, "database": to.Database, "user": to.User, "password": string(to.Password)})
}

func found(admin gatewaytest.Client, text string) []string {
	admin.T.Helper()
	return texts(admin.Must(`query ($text: String!) { search(text: $text) { nodes { name } } }`, vars{"text": text}).Get("search.nodes.#.name"))
}

// impactOfDropping returns the names of what is affected, and the gaps as one text.
func impactOfDropping(admin gatewaytest.Client, table string) (affected []string, gaps string) {
	admin.T.Helper()
	impact := admin.Must(`query ($table: String!) { impact(changes: [{connection: "db", table: $table}]) { affected { asset { name } } gaps } }`, vars{"table": table})
	return texts(impact.Get("impact.affected.#.asset.name")), strings.Join(texts(impact.Get("impact.gaps")), "\n")
}

func TestARepointedConnectionNeverAnswersFromItsOldDatabase(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	old := testserver.Postgres(t).NewDatabase(t, shop)
	admin.Connect("db", old.Config)
	admin.Pull("db")
	const mapping = `{"db": {"users": ["id"]}}`
	admin.Must(`mutation { fine: saveMapping(name: "fine", input: {mappedFields: {db: {users: ["id"]}}}) { name }
		broken: saveMapping(name: "broken", input: {mappedFields: {db: {invoices: ["id"]}}}) { name } }`)
	broken := func() []string {
		return texts(admin.Must(`{ tenant { alerts { subject } } }`).Get("tenant.alerts.#.subject"))
	}
	urn := admin.Must(`{ connection(name: "db") { table(name: "users", cachePolicy: STORED) { urn } } }`).Get("connection.table.urn").Str
	same(t, found(admin, "users"), []string{"users", "user_id"})
	same(t, broken(), []string{"broken"})

	update(admin, vars{"password": "rotated", "tls": "UNVERIFIED", "user": "another"})
	same(t, admin.Validate("STORED", mapping), []string{})

	moved := testserver.Postgres(t).NewDatabase(t, `create table invoices (id int)`)
	update(admin, vars{"password": "x", "tls": "DISABLED"})
	repoint(admin, moved.Config)
	same(t, admin.Validate("STORED", mapping), []string{"DATA_SOURCE_DOWN db OTHER"})
	data := admin.Must(`{ tenant { mappings { validation { issues { message } } } }
		connection(name: "db") { lastCheckedAt snapshot(cachePolicy: STORED) { digest } versions { nodes { snapshot { tables { totalCount } } } } } }`)
	contains(t, data.Get("tenant.mappings.1.validation.issues.0.message").Str, "pointed at another database")
	same(t, data.Get("connection").Raw, `{"lastCheckedAt":null,"snapshot":null,"versions":{"nodes":[{"snapshot":{"tables":{"totalCount":3}}}]}}`)
	same(t, admin.Try(`{ connection(name: "db") { table(name: "users", cachePolicy: STORED) { name } } }`).Code(), "NOT_FOUND")
	same(t, admin.Try(`query ($urn: ID!) { asset(urn: $urn) { name } }`, vars{"urn": urn}).Code(), "NOT_FOUND")
	same(t, found(admin, "users"), []string{})
	same(t, broken(), []string{})
	affected, gaps := impactOfDropping(admin, "users")
	same(t, affected, []string{"fine"})
	contains(t, gaps, "pointed at another database")

	// That none of the old tables is in the new database is no lost grant.
	same(t, admin.Pull("db"), "CHANGED")
	same(t, admin.Validate("STORED", mapping), []string{"TABLE_NOT_FOUND db users"})
	same(t, found(admin, "invoices"), []string{"invoices"})
	same(t, broken(), []string{"fine"})

	update(admin, vars{"port": 1, "password": "x"})
	same(t, admin.Try(`{ connection(name: "db") { analyzeSql(sql: "select * from invoices") { reads } } }`).Code(), "DATA_SOURCE_DOWN")
	repoint(admin, moved.Config)
	same(t, found(admin, "invoices"), []string{"invoices"})
}

func TestTheSameDatabaseAtANewAddressIsKnownAgainOnceRead(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	database, _ := connectCounted(t, admin, "db")
	admin.Pull("db")
	repoint(admin, database.Config)
	same(t, found(admin, "users"), []string{})
	same(t, admin.Pull("db"), "UNCHANGED")
	same(t, found(admin, "users"), []string{"users", "user_id"})
	affected, gaps := impactOfDropping(admin, "users")
	same(t, affected, []string{"orders"})
	same(t, gaps, "")
}

func TestAnExcludedTableIsHiddenEverywhereAtOnce(t *testing.T) {
	for name, patch := range map[string]vars{"exclude": {"exclude": []string{"salar*"}}, "include": {"include": []string{"users", "other"}}} {
		t.Run(name, func(t *testing.T) {
			admin := gatewaytest.Start(t).NewTenant("acme")
			database := testserver.Postgres(t).NewDatabase(t, `create table users (id int); create table other (x int); create table salaries (id int, bonus int)`)
			admin.Connect("db", database.Config)
			admin.Pull("db")
			database.Exec(t, `alter table salaries add wage int; alter table users add email text`)
			admin.Pull("db")
			table := fmt.Sprintf(`{"namespace": "postgres://%s", "name": "%s.public.salaries"}`, database.Config.Address(), database.Config.Database)
			event := `{"eventType": "COMPLETE", "eventTime": "2026-01-01T00:00:00Z", "run": {"runId": "0195d3c4-0000-7000-8000-000000000001"},
				"job": {"namespace": "etl", "name": "payroll"}, "inputs": [` + table + `]}`
			if reply := admin.Do(http.MethodPost, "/api/v1/lineage", event); reply.Status >= http.StatusMultipleChoices {
				t.Fatalf("the event got %d", reply.Status)
			}
			urn := admin.Must(`{ connection(name: "db") { table(name: "salaries", cachePolicy: CACHED) { urn } } }`).Get("connection.table.urn").Str
			same(t, found(admin, "wage"), []string{"wage"})

			const tables = `tables { totalCount nodes { name fields { name } } }`
			wantHidden := func(policies ...string) {
				t.Helper()
				data := admin.Must(`{ search(text: "salaries") { totalCount } assets { nodes { name } } tenant { changes(first: 1) { table field } }
					connection(name: "db") { versions { nodes { changes { table field } snapshot { ` + tables + ` } } } } }`)
				lacks(t, data.Raw, "salaries", "bonus", "wage")
				same(t, data.Get("search.totalCount").Int(), 0)
				same(t, data.Get("tenant.changes").Raw, `[{"table":"users","field":"email"}]`)
				lacks(t, admin.Must(`{ assets(filter: {kinds: [JOB]}) { nodes { ... on Job { inputs { fields { name } } } } } }`).Raw, "bonus", "wage")
				same(t, admin.Try(`query ($urn: ID!) { asset(urn: $urn) { name } }`, vars{"urn": urn}).Code(), "NOT_FOUND")
				for _, policy := range policies {
					data := admin.Must(`{ connection(name: "db") { snapshot(cachePolicy: ` + policy + `) { ` + tables + ` } } }`)
					same(t, data.Get("connection.snapshot.tables.totalCount").Int(), 2)
					lacks(t, admin.Must(`mutation { validateMapping(cachePolicy: `+policy+`, input: {mappedFields: {db: {salarie: []}}}) { issues { message } } }`).Raw, "salaries")
				}
			}
			update(admin, patch)
			wantHidden("STORED")
			admin.Pull("db")
			wantHidden("STORED", "CACHED", "LIVE")

			// History was hidden and not lost, and it holds no removal.
			update(admin, vars{"include": []string{}, "exclude": []string{}})
			same(t, texts(admin.Must(`{ tenant { changes { field } } }`).Get("tenant.changes.#.field")), []string{"wage", "email"})
		})
	}
}

func TestWhatAnExcludedTableOrViewDependsOnGivesAGap(t *testing.T) {
	for name, dependent := range map[string]string{
		"view": `create view salaries as select id from users`,
		"key":  `create table salaries (user_id int references users)`,
	} {
		t.Run(name, func(t *testing.T) {
			admin := gatewaytest.Start(t).NewTenant("acme")
			database := testserver.Postgres(t).NewDatabase(t, `create table users (id int primary key); create table other (x int); `+dependent)
			admin.Connect("db", database.Config)
			admin.Pull("db")
			affected, _ := impactOfDropping(admin, "users")
			same(t, affected, []string{"salaries"})
			wantGap := func() {
				t.Helper()
				affected, gaps := impactOfDropping(admin, "users")
				same(t, affected, []string{})
				contains(t, gaps, `connection "db"`)
				lacks(t, gaps, "salaries")
			}

			update(admin, vars{"exclude": []string{"salaries"}})
			wantGap()
			admin.Must(`{ connection(name: "db") { snapshot { digest } } }`)
			testserver.Eventually(t, "the live read is recorded", func() bool {
				return admin.Must(`{ connection(name: "db") { versions { totalCount } } }`).Get("connection.versions.totalCount").Int() == 2
			})
			wantGap()
			admin.Pull("db")
			wantGap()
			_, gaps := impactOfDropping(admin, "other")
			same(t, gaps, "")
		})
	}
}

func TestAMappingThatIsValidLiveIsNotSavedAsBroken(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	database := testserver.Postgres(t).NewDatabase(t, shop)
	admin.Connect("db", database.Config)
	admin.Pull("db")
	save := func(name, table, field string) (valid bool, pulls int) {
		saved := admin.Must(`mutation ($name: String!, $fields: MappedFields!) { saveMapping(name: $name, input: {mappedFields: $fields}) { validation { issues { code } } } }`,
			vars{"name": name, "fields": vars{"db": vars{table: []string{field}}}})
		return saved.Get("saveMapping.validation.issues").Raw == "[]", len(admin.Must(`{ connection(name: "db") { pullRuns { id } } }`).Get("connection.pullRuns").Array())
	}
	for _, step := range []struct {
		migration, name, table, field string
		valid                         bool
		pulls                         int
	}{
		{`alter table users add coupon text`, "known", "users", "id", true, 1},
		{`select 1`, "misspelt", "users", "copon", false, 1},
		{`select 1`, "coupons", "users", "coupon", true, 2},
		{`create table later (id int)`, "later", "later", "id", true, 3},
		{`alter table users add copon text`, "misspelt", "users", "copon", false, 3},
	} {
		database.Exec(t, step.migration)
		if valid, pulls := save(step.name, step.table, step.field); valid != step.valid || pulls != step.pulls {
			t.Errorf("%+v: valid is %t after %d pulls", step, valid, pulls)
		}
	}
}
