package e2e_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// At a release that changes the store's format, add a folder, and never touch the earlier ones:
//
//	go test ./internal/e2e -run TestWriteDataFolder -data-folder testdata/format-N
var newDataFolder = flag.String("data-folder", "", "where TestWriteDataFolder writes")

// storedQuery asks for everything that is stored, and for nothing that depends on today's date.
const storedQuery = `{
  tenant {
    slug name allowedNetworks revision owners tags
    apiKeys { id name role createdAt }
    auditLog { at actor action subject }
    mappings { urn name owner revision mappedFields validation { status } annotation { description } }
    biSources { name tool url owner declaredBy }
    jobs { nodes { urn name ... on Job { inputs { name } outputs { urn name skeleton documentation fields { name type } } runs { id state startedAt endedAt } } } }
    connections { nodes {
      name engine host port database owner aliases exclude declaredBy revision passwordRevision lastCheckedAt
      pull { timezone window maxAge priority statementWindow }
      pullRuns { id status startedAt endedAt }
      accounts { name admin readableTables }
      snapshot(cachePolicy: STORED) {
        objectsRead types { name labels } routines { nodes { urn signature returns language dependencies { urn } } }
        tables { nodes {
          name documentation partitionKey rowSecurity labels { kind value origin pattern }
          indexes { name keys unique predicate } constraints { name kind } triggers { urn timing events } policies { urn expression }
          fields { name default generated documentation tags }
        } }
      }
      versions { nodes {
        number capturedAt changes { kind table field object before after breaking }
        snapshot { tables { nodes {
          urn name kind comment primaryKey foreignKeys { fields referencedTable referencedFields } partitions { nodes { name } }
          fields { name type nullable comment annotation { description owner tags revision updatedAt } }
        } } }
      } }
    } }
  }
  dbtProjects { name }
  assets(filter: {kinds: [EXPOSURE, STATEMENT]}) { nodes {
    urn name owner ... on Exposure { project dependencies { urn } } ... on Statement { account calls lastSeenAt dependencies { urn } }
  } }
  annotationHistory(urn: %q) { description owner revision updatedAt updatedBy }
  impact(changes: [{connection: "shop", table: "users", field: "address"}]) { affected { distance certain asset { urn owner } } }
}`

const storedProject = `{"manifest": {
  "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "marts", "adapter_type": "postgres"},
  "sources": {"source.marts.shop.users": {"resource_type": "source", "name": "users", "database": "DB", "schema": "public", "identifier": "users",
    "description": "Everyone who signed up."}},
  "nodes": {"model.marts.contacts": {"resource_type": "model", "name": "contacts", "database": "DB", "schema": "marts", "alias": "contacts", "language": "sql",
    "config": {"materialized": "table"}, "compiled_code": "select id, address from public.users", "depends_on": {"nodes": ["source.marts.shop.users"]}}},
  "exposures": {"exposure.marts.newsletter": {"resource_type": "exposure", "name": "newsletter", "owner": {"name": "marketing"},
    "depends_on": {"nodes": ["model.marts.contacts"]}}}
}}`

func TestWriteDataFolder(t *testing.T) {
	if *newDataFolder == "" {
		t.Skip("only with -data-folder")
	}
	database := testserver.Postgres(t).NewDatabase(t, testserver.PostgresTraps+`;
	  grant pg_read_all_stats to traps_reader;
	  create table visits (id int primary key check (id > 0), at timestamptz default now());
	  create function stamp() returns trigger language plpgsql as 'begin new.at := now(); return new; end';
	  create trigger stamped before update on visits for each row execute function stamp();
	  create policy recent on visits using (id > 10)`)
	server := gatewaytest.Serve(t, "--config", gatewaytest.WriteFile(t, "schemagate.yaml",
		`tenants: [{slug: acme, allowedNetworks: 127.0.0.0/8, assign: [{tables: "visit*", owner: growth, tags: [traffic]}]}]`))
	admin := server.In("acme").NewKey("ADMIN")
	admin.Connect("shop", database.As("traps_reader", "reader"), vars{
		"owner": "dba", "aliases": []string{"shop-db:5432"}, "exclude": []string{"pgboss.*"},
		"pull": vars{"timezone": "Europe/Lisbon", "maxAge": "7d", "priority": 2, "statementWindow": "30d"},
	})
	admin.Pull("shop")
	urn := admin.Must(`{ connection(name: "shop") { table(name: "users") { field(name: "email") { urn } } } }`).Get("@dig:urn|0").Str
	admin.Must(`mutation ($urn: ID!) {
	  annotate(urn: $urn, input: {description: "Verified at sign-up.", owner: "identity", tags: ["personal data"]}) { urn }
	  saveMapping(name: "mailing", owner: "marketing", input: {mappedFields: {shop: {users: ["id", "address"]}}}) { name }
	  createBiSource(input: {name: "reports", tool: METABASE, url: "http://127.0.0.1:1", secret: "api-key"}) { name }
	}`, vars{"urn": urn})
	admin.Must(`mutation ($urn: ID!) { annotate(urn: $urn, input: {description: "Verified twice."}) { urn } }`, vars{"urn": urn})
	database.Exec(t, `alter table users rename email to address; drop table trucks; create index by_time on visits (at)`, "select at from visits where id = 1")
	admin.Pull("shop")
	same(t, admin.Do(http.MethodPost, "/api/v1/dbt?connection=shop", strings.ReplaceAll(storedProject, "DB", database.Config.Database)).Status, http.StatusOK)
	same(t, run(admin.Command("run", "--job", "export", "--input", "postgres://shop-db/"+database.Config.Database+".public.users", "--output", "s3://exports/users.csv", "--", "true")).Stderr, "")
	query := fmt.Sprintf(storedQuery, strings.Replace(urn, "email", "address", 1))
	eventually(t, "the accounts are pulled", func() bool { return admin.Must(query).Get("tenant.connections.nodes.0.accounts.#").Int() > 0 })

	saveDataFolder(t, server, admin, query)
}

// saveDataFolder stops the server, and keeps its data with a request and the reply to that.
func saveDataFolder(t *testing.T, server *gatewaytest.Server, admin gatewaytest.Client, query string) {
	must(t, os.MkdirAll(*newDataFolder, 0o755))
	request, err := json.Marshal(vars{"key": admin.Key, "query": query})
	must(t, err)
	for name, content := range map[string]string{
		"request.json": string(request), "reply.json": admin.Must(query).Get("@pretty").Raw, "encryption.key": readFile(t, filepath.Join(server.Data, "encryption.key")),
	} {
		must(t, os.WriteFile(filepath.Join(*newDataFolder, name), []byte(content), 0o644))
	}
	server.Stop(syscall.SIGTERM)
	same(t, run(gatewaytest.Command(t, nil, "backup", "--data", server.Data, filepath.Join(*newDataFolder, "store.db"))).Stderr, "")
}

// openDataFolder serves a copy of one, and returns its request's key and query.
func openDataFolder(t *testing.T, folder string) (admin gatewaytest.Client, query string) {
	server := gatewaytest.NewServer(t, "--lineage-retention", "36500d")
	must(t, os.CopyFS(server.Data, os.DirFS(folder)))
	request := gjson.Parse(readFile(t, filepath.Join(folder, "request.json")))
	return gatewaytest.Client{T: t, URL: server.Start().URL, Key: request.Get("key").Str}, request.Get("query").Str
}

func TestEveryReleasedDataFolderOpensWhole(t *testing.T) {
	folders, err := filepath.Glob("testdata/format-*")
	if err != nil || len(folders) == 0 {
		t.Fatal("there is no data folder to open", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			admin, query := openDataFolder(t, folder)
			same(t, admin.Must(query).Get("@pretty").Raw, readFile(t, filepath.Join(folder, "reply.json")))
			// An edit has to open the sealed password, to seal it again.
			same(t, admin.Must(`mutation { updateConnection(name: "shop", input: {owner: "another"}) { owner } }`).Get("@dig:owner|0").Str, "another")
		})
	}
}

func TestAConnectionOfTheFirstReleaseLeavesItsLogUnread(t *testing.T) {
	admin, _ := openDataFolder(t, "testdata/format-1")
	edited := admin.Must(`mutation { updateConnection(name: "shop", input: {owner: "another"}) { pull { queryLog declaredQueryLog statementWindow } } }`)
	same(t, edited.Get("updateConnection.pull").Raw, `{"queryLog":false,"declaredQueryLog":null,"statementWindow":null}`)
}
