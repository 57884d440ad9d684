package e2e_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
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
    slug name allowedNetworks
    apiKeys { id name role createdAt }
    auditLog { at actor action subject }
    mappings { urn name owner mappedFields validation { status } annotation { description } }
    biSources { name tool url owner declaredBy }
    jobs { nodes { urn name ... on Job { inputs { name } outputs { urn name skeleton } runs { id state startedAt endedAt } } } }
    connections { nodes {
      name engine host port database owner aliases exclude declaredBy lastCheckedAt
      pull { timezone window maxAge priority }
      pullRuns { id status startedAt endedAt }
      accounts { name admin readableTables }
      versions { nodes {
        number capturedAt changes { kind table field before after breaking }
        snapshot { tables { nodes {
          urn name kind comment primaryKey foreignKeys { fields referencedTable referencedFields } partitions { nodes { name } }
          fields { name type nullable comment annotation { description owner tags revision updatedAt } }
        } } }
      } }
    } }
  }
  impact(changes: [{connection: "shop", table: "users", field: "address"}]) { affected { distance certain asset { urn owner } } }
}`

func TestWriteDataFolder(t *testing.T) {
	if *newDataFolder == "" {
		t.Skip("only with -data-folder")
	}
	database := testserver.Postgres(t).NewDatabase(t, testserver.PostgresTraps)
	server := gatewaytest.Serve(t)
	admin := server.NewTenant("acme")
	admin.Connect("shop", database.As("traps_reader", "reader"), vars{
		"owner": "dba", "aliases": []string{"shop-db:5432"}, "exclude": []string{"pgboss.*"},
		"pull": vars{"timezone": "Europe/Lisbon", "maxAge": "7d", "priority": 2},
	})
	admin.Pull("shop")
	urn := admin.Must(`{ connection(name: "shop") { table(name: "users") { field(name: "email") { urn } } } }`).Get("@dig:urn|0").Str
	admin.Must(`mutation ($urn: ID!) {
	  annotate(urn: $urn, input: {description: "Verified at sign-up.", owner: "identity", tags: ["personal data"]}) { urn }
	  saveMapping(name: "mailing", owner: "marketing", input: {mappedFields: {shop: {users: ["id", "address"]}}}) { name }
	  createBiSource(input: {name: "reports", tool: METABASE, url: "http://127.0.0.1:1", secret: "api-key"}) { name }
	}`, vars{"urn": urn})
	database.Exec(t, `alter table users rename email to address; drop table trucks`)
	admin.Pull("shop")
	same(t, run(admin.Command("run", "--job", "export", "--input", "postgres://shop-db/"+database.Config.Database+".public.users", "--output", "s3://exports/users.csv", "--", "true")).Stderr, "")
	eventually(t, "the accounts are pulled", func() bool { return admin.Must(storedQuery).Get("tenant.connections.nodes.0.accounts.#").Int() > 0 })

	saveDataFolder(t, server, admin, storedQuery)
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
			edited := admin.Must(`mutation { updateConnection(name: "shop", input: {owner: "another"}) { pull { queryLog declaredQueryLog statementWindow } } }`)
			same(t, edited.Get("updateConnection.pull").Raw, `{"queryLog":false,"declaredQueryLog":null,"statementWindow":null}`)
		})
	}
}
