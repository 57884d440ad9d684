package resolvers_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

const shop = `create table users (id int primary key); create table orders (id int, user_id int references users); create table other (x int)`

func repeated(count int, format string) string {
	var fields []string
	for i := range count {
		fields = append(fields, fmt.Sprintf("a%d: %s", i, format))
	}
	return strings.Join(fields, " ")
}

func TestARequestReadsEachCatalogOnce(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	_, proxy := connectCounted(t, admin, "db")
	tables := `u: table(name: "USERS") { name } o: table(name: "orders") { name } n: table(name: "nope") { name }`

	data := admin.Must(`{ connection(name: "db") { ` + tables + ` } again: connection(name: "db") { table(name: "public.users") { name } } }`)
	same(t, data.Raw, `{"connection":{"u":{"name":"users"},"o":{"name":"orders"},"n":null},"again":{"table":{"name":"users"}}}`)
	same(t, proxy.Opened(), 1)
	// Had that been a whole read, it would be in the cache.
	same(t, admin.Must(`{ connection(name: "db") { snapshot(cachePolicy: CACHED) { origin } } }`).Get("connection.snapshot.origin").Str, "SOURCE")

	for _, query := range []string{
		`{ connection(name: "db") { ` + repeated(10, `snapshot { digest }`) + ` } }`,
		`{ ` + repeated(10, `connection(name: "db") { snapshot { digest } }`) + ` }`,
		`{ tenant { connections { nodes { snapshot { digest } ` + tables + ` } } } }`,
	} {
		before := proxy.Opened()
		admin.Must(query)
		same(t, proxy.Opened()-before, 1)
	}
}

func TestANamedReadStillFindsNeighbours(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	connectCounted(t, admin, "db")
	same(t, admin.Must(`{ connection(name: "db") { table(name: "orders") { foreignKeys { target { name referencedBy { name } } } } } }`).Get("connection.table.foreignKeys.0.target").Raw,
		`{"name":"users","referencedBy":[{"name":"orders"}]}`)
}

func TestConnectionsAreReadSideBySide(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	_, first := connectCounted(t, admin, "a")
	_, second := connectCounted(t, admin, "b")
	first.Freeze()
	second.Freeze()
	ctx, leave := context.WithCancel(t.Context())
	request := admin.Request("POST", "/graphql", vars{"query": `{ tenant { connections { nodes { snapshot { digest } } } } }`}).WithContext(ctx)
	go gatewaytest.Send(request)
	testserver.Eventually(t, "both are being read", func() bool { return first.Open() == 1 && second.Open() == 1 })
	leave()
	testserver.Eventually(t, "the cancelled request has closed both", func() bool { return first.Open()+second.Open() == 0 })
}

func TestAURNThatWaitsForItsSourceHoldsUpNoOtherField(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	_, first := connectCounted(t, admin, "a")
	_, second := connectCounted(t, admin, "b")
	// A named read records no version, so only the sources know these.
	urns := admin.Must(`{ tenant { connections { nodes { table(name: "users") { urn } } } } }`).Get("tenant.connections.nodes.#.table.urn").Array()
	testserver.Eventually(t, "both reads have ended", func() bool { return first.Open()+second.Open() == 0 })
	first.Freeze()
	second.Freeze()
	query := fmt.Sprintf(`{ a: asset(urn: %s) { name } b: asset(urn: %s) { name } }`, urns[0].Raw, urns[1].Raw)
	go gatewaytest.Send(admin.Request("POST", "/graphql", vars{"query": query}).WithContext(t.Context()))
	testserver.Eventually(t, "both are being read", func() bool { return first.Open() == 1 && second.Open() == 1 })
}

func TestCachedValidationSparesTheDatabase(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	_, proxy := connectCounted(t, admin, "db")
	same(t, admin.Validate("LIVE", `{"db": {"users": [`+strings.Repeat(`"id",`, 50)+`"id"]}}`), []string{"LIMIT_EXCEEDED db"})
	same(t, admin.Validate("LIVE", `{"db": {"users": "id"}}`), []string{"INVALID_MAPPING db"})
	same(t, proxy.Opened(), 0)

	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			reply := admin.Try(`mutation { validateMapping(input: {sources: [{source: "db", tables: [{table: "users", fields: ["id"]}]}]}) { status } }`)
			same(t, reply.Body, `{"data":{"validateMapping":{"status":"SUCCESS"}}}`+"\n")
		})
	}
	callers.Wait()
	same(t, proxy.Opened(), 1)
}

func TestIssuesSuggestNames(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	connectCounted(t, admin, "shop")
	for _, policy := range []string{"LIVE", "CACHED"} {
		issues := admin.Must(`mutation ($policy: CachePolicy!) { validateMapping(cachePolicy: $policy, input: {mappedFields: {shpo: {a: []}, shop: {order: [], orders: ["userId"]}}}) {
			issues { ... on DataSourceNotFound { suggestions } ... on TableNotFound { suggestions } ... on FieldNotFound { suggestions } } } }`, vars{"policy": policy})
		same(t, texts(issues.Get("validateMapping.issues.#.suggestions.0")), []string{"orders", "user_id", "shop"})
	}
}

func TestAnEditedOrRecreatedConnectionIsNeverServedItsOldSnapshot(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	database, _ := connectCounted(t, admin, "db")
	const mapping = `{"db": {"users": ["id"]}}`
	same(t, admin.Validate("CACHED", mapping), []string{})
	admin.Must(`mutation { updateConnection(name: "db", input: {exclude: ["us*"]}) { name } }`)
	same(t, admin.Validate("CACHED", mapping), []string{"TABLE_NOT_FOUND db users"})
	admin.Must(`mutation { deleteConnection(name: "db") }`)
	admin.Connect("db", database.Config, vars{"password": "wrong"})
	same(t, admin.Validate("CACHED", mapping), []string{"DATA_SOURCE_DOWN db AUTHENTICATION"})
	failed := admin.Try(`{ connection(name: "db") { name snapshot { digest } } }`)
	same(t, failed.Texts("[data.connection.name,errors.0.extensions.code,errors.0.extensions.reason]"), []string{"db", "DATA_SOURCE_DOWN", "AUTHENTICATION"})
}

func TestATenantReachesOnlyItsAllowedNetworks(t *testing.T) {
	local := gatewaytest.Start(t)
	admin := local.NewTenant("acme")
	_, proxy := connectCounted(t, admin, "db")
	admin.Must(`{ connection(name: "db") { snapshot { digest } } }`)
	testserver.Eventually(t, "the read is recorded", func() bool { return admin.Must(`{ assets { totalCount } }`).Get("assets.totalCount").Int() > 0 })
	const throughSearch = `{ search(text: "users", first: 1) { nodes { ... on Table { connection { snapshot { digest } } } } } }`
	admin.Must(throughSearch)
	before := proxy.Opened()

	local.Must(`mutation { updateTenant(slug: "acme", input: {allowedNetworks: []}) { slug } }`)
	contains(t, admin.Try(throughSearch).Body, "ADDRESS_NOT_ALLOWED")
	same(t, admin.Must(`mutation { testConnection(name: "db") { ok reason } }`).Get("testConnection").Raw, `{"ok":false,"reason":"ADDRESS_NOT_ALLOWED"}`)
	same(t, proxy.Opened(), before)
}

func TestPagesCoverEachItemOnce(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	database, _ := connectCounted(t, admin, "db")
	for i := range 3 {
		database.Exec(t, fmt.Sprintf("create table t%d ()", i))
		admin.Pull("db")
	}
	const page = `(first: 2, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes { item: %s } }`
	for list, want := range map[string][]string{
		`connection(name: "db") { snapshot { list: tables` + fmt.Sprintf(page, "name") + ` } }`: {"orders", "other", "t0", "t1", "t2", "users"},
		`connection(name: "db") { list: versions` + fmt.Sprintf(page, "number") + ` }`:          {"3", "2", "1"},
		`list: search(text: "id", ` + fmt.Sprintf(page, "name")[1:]:                             {"id", "id", "user_id"},
	} {
		var items []string
		for after, more := any(nil), true; more; {
			page := admin.Must(`query ($after: String) { `+list+` }`, vars{"after": after}).Get("@dig:list|0")
			same(t, int(page.Get("totalCount").Int()), len(want))
			items, after, more = append(items, texts(page.Get("nodes.#.item"))...), page.Get("pageInfo.endCursor").Value(), page.Get("pageInfo.hasNextPage").Bool()
		}
		same(t, items, want)
	}
}

func TestEachMutationSeesTheOneBefore(t *testing.T) {
	_, admin := gatewaytest.StartDemo(t)
	urn := admin.Must(`{ connection(name: "shop") { table(name: "products") { field(name: "id") { urn } } } }`).Get("connection.table.field.urn").Str
	reply := admin.Try(`mutation ($urn: ID!) {
		a: annotate(urn: $urn, input: {description: "one"}, expectedRevision: 0) { annotation { description revision } }
		b: annotate(urn: $urn, input: {tags: ["key"]}, expectedRevision: 1) { annotation { description tags } }
	}`, vars{"urn": urn})
	same(t, reply.Get("data").Raw, `{"a":{"annotation":{"description":"one","revision":1}},"b":{"annotation":{"description":"one","tags":["key"]}}}`)
	same(t, admin.Try(`mutation ($urn: ID!) { annotate(urn: $urn, input: {tags: ["other"]}, expectedRevision: 1) { urn } }`, vars{"urn": urn}).Code(), "CONFLICT")
}
