package resolvers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestAHoldThatHasLostItsCauseCannotBeConfirmed(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	var create, drop strings.Builder
	for i := range 30 {
		fmt.Fprintf(&create, "create table t%d (id int);", i)
		fmt.Fprintf(&drop, "drop table t%d;", i)
	}
	database := testserver.Postgres(t).NewDatabase(t, create.String())
	admin.Connect("db", database.Config)
	admin.Pull("db")
	trouble := func() string {
		return admin.Must(`{ connection(name: "db") { trouble { status } } }`).Get("connection.trouble.status").Str
	}
	database.Exec(t, drop.String())
	admin.Must(`mutation { runPull(connection: "db", wait: true) { id } }`)
	update(admin, vars{"owner": "dba"})
	same(t, trouble(), "HELD")

	repoint(admin, testserver.Postgres(t).NewDatabase(t).Config)
	same(t, trouble(), "")
	same(t, admin.Try(`mutation { confirmPull(connection: "db") { id } }`).Code(), "CONFLICT")
}

func TestEachChangeLeadsToItsAsset(t *testing.T) {
	admin := gatewaytest.Start(t).NewTenant("acme")
	database := testserver.Postgres(t).NewDatabase(t, `create table kept (a int, b int); create table gone (id int); create table other (id int)`)
	admin.Connect("db", database.Config)
	admin.Pull("db")
	database.Exec(t, `drop table gone; alter table kept rename a to c; create index on other (id); create sequence numbers;
		create function stamp() returns trigger language plpgsql as 'begin return new; end';
		create trigger stamped before insert on kept for each row execute function stamp(); create policy mine on kept using (true)`)
	admin.Pull("db")
	got := map[string]string{}
	for _, change := range admin.Must(`{ tenant { changes { kind objectKind urn } } }`).Get("tenant.changes").Array() {
		what := strings.TrimSpace(change.Get("kind").Str + " " + change.Get("objectKind").Str)
		got[what] = ""
		if urn := change.Get("urn").Str; urn != "" {
			got[what] = admin.Must(`query ($urn: ID!) { asset(urn: $urn) { name } }`, vars{"urn": urn}).Get("asset.name").Str
		}
	}
	same(t, got, map[string]string{
		"TABLE_REMOVED": "gone", "FIELD_RENAMED": "c", "OBJECT_ADDED INDEX": "other", "OBJECT_ADDED SEQUENCE": "",
		"OBJECT_ADDED ROUTINE": "stamp", "OBJECT_ADDED TRIGGER": "stamped", "OBJECT_ADDED POLICY": "mine",
	})
}
