package resolvers_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// editable is one kind of thing, with two parts. Each mutation takes $input and $seen.
type editable struct {
	make, change, read string
	one, other         func(value string) vars
}

func part(name string) func(string) vars { return func(value string) vars { return vars{name: value} } }

func TestEditsConflictOnlyOverAPart(t *testing.T) {
	local := gatewaytest.Start(t)
	for name, thing := range map[string]editable{
		"connection": {
			`createConnection(input: {name: "x", engine: POSTGRESQL, host: "127.0.0.1", database: "d", user: "u", password: "p"})`,
			`($input: ConnectionPatch!, $seen: Int) { it: updateConnection(name: "x", input: $input, expectedRevision: $seen) { revision } }`,
			`connection(name: "x") { owner }`, part("owner"), part("password"),
		},
		"bi": {
			`createBiSource(input: {name: "x", tool: METABASE, url: "http://127.0.0.1:1", secret: "s"})`,
			`($input: BiSourcePatch!, $seen: Int) { it: patchBiSource(name: "x", input: $input, expectedRevision: $seen) { revision } }`,
			`tenant { biSources { owner } }`, part("owner"), part("secret"),
		},
		"tenant": {
			`updateTenant(slug: "tenant", input: {})`,
			`($input: TenantPatch!, $seen: Int) { it: updateTenant(slug: "tenant", input: $input, expectedRevision: $seen) { revision } }`,
			`tenant { name }`, part("name"), func(value string) vars { return vars{"allowedNetworks": []string{fmt.Sprint("127.0.0.", len(value))}} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			local.NewTenant(name)
			admin := local.In(name)
			seen := admin.Must(`mutation { it: ` + thing.make + ` { revision } }`).Get("it.revision").Int()
			change := func(input vars, seen any) gatewaytest.Reply {
				return admin.Try("mutation "+thing.change, vars{"input": input, "seen": seen})
			}
			first := change(thing.one("ana"), seen)
			same(t, first.Code(), "")
			same(t, change(thing.one("ana"), seen).Body, first.Body)
			same(t, change(thing.one("bo"), seen).Code(), "CONFLICT")
			latest := change(thing.other("new"), seen)
			same(t, latest.Code(), "")
			same(t, change(thing.other("new"), seen).Body, latest.Body)
			same(t, change(thing.other("newer"), seen).Code(), "CONFLICT")
			same(t, change(thing.one("bo"), latest.Get("data.it.revision").Int()+1).Code(), "CONFLICT")
			contains(t, admin.Must("{"+thing.read+"}").Raw, "ana")

			var won atomic.Int32
			var editors sync.WaitGroup
			for i := range 4 {
				editors.Go(func() {
					if change(thing.one(fmt.Sprint("editor ", i)), first.Get("data.it.revision").Int()).Code() == "" {
						won.Add(1)
					}
				})
			}
			editors.Wait()
			same(t, won.Load(), 1)
			same(t, change(thing.one("unasked"), nil).Code(), "")
		})
	}
}

func TestAStaleEditSparesANamesake(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	const create = `mutation { createConnection(input: {name: "x", engine: MONGODB, host: "127.0.0.1", port: 1, database: "d", replicaSet: "rs"}) { revision } }`
	const emptying = `mutation ($seen: Int) { updateConnection(name: "x", input: {port: 0, replicaSet: ""}, expectedRevision: $seen) { settings { port replicaSet } } }`
	deleted := admin.Must(create).Get("createConnection.revision").Int()
	admin.Must(`mutation { deleteConnection(name: "x") }`)
	current := admin.Must(create).Get("createConnection.revision").Int()
	same(t, admin.Try(emptying, vars{"seen": deleted}).Code(), "CONFLICT")
	same(t, admin.Must(emptying, vars{"seen": current}).Get("updateConnection.settings").Raw, `{"port":null,"replicaSet":null}`)
}

func TestSavingAMapping(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	save := func(table string, owner, seen any) gatewaytest.Reply {
		return admin.Try(`mutation ($fields: MappedFields!, $owner: String, $seen: Int) {
			it: saveMapping(name: "m", owner: $owner, input: {mappedFields: $fields}, expectedRevision: $seen) { urn revision owner annotation { description } }
		}`, vars{"fields": vars{"shop": vars{table: []string{}}}, "owner": owner, "seen": seen})
	}
	revision := func(reply gatewaytest.Reply) int64 { return reply.Get("data.it.revision").Int() }
	owner := func(reply gatewaytest.Reply) string { return reply.Get("data.it.owner").Str }

	first := save("a", "ana", 0)
	same(t, save("a", "ana", 0).Body, first.Body)
	same(t, save("b", nil, 0).Code(), "CONFLICT")
	second := save("b", nil, revision(first))
	same(t, owner(second), "ana")
	same(t, save("a", nil, revision(first)).Code(), "CONFLICT")

	urn := vars{"urn": first.Get("data.it.urn").Str}
	admin.Must(`mutation ($urn: ID!) { annotate(urn: $urn, input: {owner: "bo", description: "nightly"}) { urn } }`, urn)
	same(t, save("b", "cy", revision(second)).Code(), "CONFLICT")
	nightly := save("c", "ana", nil)
	same(t, owner(nightly), "bo")
	same(t, owner(save("c", "ana", revision(nightly))), "ana")
	last := save("c", "", nil)
	same(t, owner(last), "")

	admin.Must(`mutation { deleteMapping(name: "m") }`)
	same(t, save("c", nil, revision(last)).Code(), "CONFLICT")
	lacks(t, save("d", nil, 0).Body, "nightly", "errors")
	same(t, admin.Must(`query ($urn: ID!) { annotationHistory(urn: $urn) { revision } }`, urn).Raw, `{"annotationHistory":[]}`)
	same(t, save("c", nil, revision(first)).Code(), "CONFLICT")
}

func TestAnAnnotationHasAHistory(t *testing.T) {
	ana := gatewaytest.Start(t).NewTenant("acme")
	bo := ana.NewKey("EDITOR")
	urn := ana.Must(`mutation { saveMapping(name: "m", input: {mappedFields: {shop: {a: []}}}) { urn } }`).Get("saveMapping.urn").Str
	write := func(who gatewaytest.Client, input vars, seen int) string {
		return who.Try(`mutation ($urn: ID!, $input: AnnotationInput!, $seen: Int) { annotate(urn: $urn, input: $input, expectedRevision: $seen) { urn } }`,
			vars{"urn": urn, "input": input, "seen": seen}).Code()
	}
	same(t, write(ana, vars{"description": "one"}, 0), "")
	same(t, write(ana, vars{"description": "one"}, 0), "")
	same(t, write(bo, vars{"tags": []string{"core"}}, 0), "")
	same(t, write(bo, vars{"description": "two"}, 0), "CONFLICT")
	same(t, write(bo, vars{"description": "two"}, 1), "")
	same(t, write(ana, vars{"description": "three", "owner": "ana"}, 2), "CONFLICT")
	same(t, write(ana, vars{"description": "three"}, 9), "CONFLICT")

	history := bo.Must(`query ($urn: ID!) { annotationHistory(urn: $urn) { revision description owner updatedBy } }`, vars{"urn": urn}).Get("annotationHistory")
	name := func(who gatewaytest.Client) string { return who.Must(`{ viewer { name } }`).Get("viewer.name").Str }
	same(t, texts(history.Get("#.revision")), []string{"3", "2", "1"})
	same(t, texts(history.Get("#.description")), []string{"two", "one", "one"})
	same(t, texts(history.Get("#.updatedBy")), []string{name(bo), name(bo), name(ana)})
}

func TestADatabaseIsTestedBeforeItIsSaved(t *testing.T) {
	local := gatewaytest.Start(t)
	admin := local.NewTenant("acme")
	config := testserver.Postgres(t).NewDatabase(t).Config
	elsewhere := testserver.NewProxy(t, config.Address())
	testNew := func(who gatewaytest.Client, name, password string) gatewaytest.Reply {
		return who.Try(`mutation ($input: ConnectionInput!) { it: testNewConnection(input: $input) { ok reason } }`, vars{"input": vars{
			"name": name, "engine": config.Dialect, "host": config.Host, "port": config.Port, "database": config.Database, "user": config.User, "password": password,
		}})
	}
	testPatch := func(name string, input vars) gatewaytest.Reply {
		return admin.Try(`mutation ($name: String!, $input: ConnectionPatch) { it: testConnection(name: $name, input: $input) { ok reason } }`, vars{"name": name, "input": input})
	}
	password := string(config.Password)
	contains(t, testNew(admin, "shop", "wrong").Body, "AUTHENTICATION")
	contains(t, testNew(admin, "shop", password).Body, `"ok":true`)
	kept := admin.Must(`{ tenant { connections { totalCount } auditLog { action } } }`)
	contains(t, kept.Raw, `"totalCount":0`, "connection.test")
	local.Must(`mutation { createTenant(input: {slug: "fenced"}) { slug } }`)
	contains(t, testNew(local.In("fenced").NewKey("ADMIN"), "shop", password).Body, "ADDRESS_NOT_ALLOWED")
	same(t, admin.Try(`mutation { testNewConnection(input: {name: "f", engine: SQLITE, database: "none.db"}) { ok } }`).Code(), "FORBIDDEN")

	admin.Connect("shop", config)
	same(t, testNew(admin, "shop", password).Code(), "CONFLICT")
	contains(t, testPatch("shop", vars{"owner": "ana"}).Body, `"ok":true`)
	contains(t, testPatch("shop", vars{"password": "wrong"}).Body, "AUTHENTICATION")
	for _, moved := range []vars{{"port": elsewhere.Port}, {"host": "localhost"}, {"database": "postgres"}, {"user": "other"}, {"tls": "UNVERIFIED"}} {
		contains(t, testPatch("shop", moved).Body, "needs the password again")
	}
	local.In("acme").Connect("operators", config)
	same(t, testPatch("operators", vars{"port": elsewhere.Port, "password": password}).Code(), "FORBIDDEN")
	same(t, elsewhere.Opened(), 0)
	contains(t, testPatch("shop", vars{"port": elsewhere.Port, "password": password}).Body, `"ok":true`)
	same(t, elsewhere.Opened(), 1)

	saved := admin.Must(`{ tenant { connections { nodes { port owner settings { user } } } } }`).Get("tenant.connections.nodes").Raw
	same(t, saved, fmt.Sprintf(`[{"port":%d,"owner":null,"settings":null},{"port":%[1]d,"owner":null,"settings":{"user":%q}}]`, config.Port, config.User))
}

func TestABIToolIsTestedBeforeItIsSaved(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	var visits sync.Map
	tool := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		prefix, _, _ := strings.Cut(r.URL.Path, "/api/")
		visits.Store(prefix+" "+r.Header.Get("X-Api-Key"), true)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer tool.Close()
	input := vars{"input": vars{"name": "reports", "tool": "METABASE", "url": tool.URL + "/here", "secret": "first"}}
	contains(t, admin.Must(`mutation ($input: BiSourceInput!) { testNewBiSource(input: $input) { reason } }`, input).Raw, "AUTHENTICATION")
	admin.Must(`mutation ($input: BiSourceInput!) { createBiSource(input: $input) { name } }`, input)
	for _, mutation := range []string{"testBiSource", "patchBiSource"} {
		try := func(patch vars) gatewaytest.Reply {
			return admin.Try(`mutation ($input: BiSourcePatch!) { `+mutation+`(name: "reports", input: $input) { __typename } }`, vars{"input": patch})
		}
		same(t, try(vars{"owner": "ana"}).Code(), "")
		for _, moved := range []vars{{"url": tool.URL + "/there"}, {"user": "ana"}, {"tool": "SUPERSET"}} {
			contains(t, try(moved).Body, "needs the secret again")
		}
		same(t, try(vars{"url": tool.URL + "/there", "secret": "second"}).Code(), "")
	}
	for visit, want := range map[string]bool{"/here first": true, "/there second": true, "/there first": false} {
		if _, got := visits.Load(visit); got != want {
			t.Errorf("%s: visited is %v", visit, got)
		}
	}
}
