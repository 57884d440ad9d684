package e2e_test

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

const musicSchema = `
	create schema sales;
	create type sales.genre as enum ('jazz', 'rock');
	create type unused as enum ('a');
	create table sales.artist (id int generated always as identity primary key, name text not null unique, genre sales.genre default 'jazz');
	create table sales.album (id int primary key, artist_id int not null references sales.artist on delete cascade,
		price numeric(6,2) check (price > 0), note text default 'row-secret');
	create table sales.track (id int primary key, album_id int references sales.album);
	create index cheap on sales.album (artist_id) where price < 5;
	create function sales.touch() returns trigger language plpgsql as 'begin new.note = null; return new; end';
	create trigger touched before update on sales.album for each row execute function sales.touch();
	alter table sales.album enable row level security;
	create policy priced on sales.album for select using (price > 1);
	comment on table sales.album is 'One | record <b>';`

func schemagate(t *testing.T, args ...string) gatewaytest.Outcome {
	t.Helper()
	return run(gatewaytest.Command(t, nil, args...))
}

// callTool has an mcp command answer one call.
func callTool(t *testing.T, command *exec.Cmd, tool string, arguments vars) string {
	t.Helper()
	in, err := command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	var stderr strings.Builder
	command.Stderr = &stderr
	must(t, command.Start())
	for _, message := range []vars{
		{"id": 1, "method": "initialize", "params": vars{"protocolVersion": "2025-06-18", "capabilities": vars{}, "clientInfo": vars{"name": "test", "version": "1"}}},
		{"method": "notifications/initialized"},
		{"id": 2, "method": "tools/call", "params": vars{"name": tool, "arguments": arguments}},
	} {
		message["jsonrpc"] = "2.0"
		_ = json.NewEncoder(in).Encode(message) // If it has ended, it has said why.
	}
	var reply string
	for lines := bufio.NewScanner(out); gjson.Get(reply, "id").Int() != 2 && lines.Scan(); {
		reply = lines.Text()
	}
	_ = in.Close()
	_ = command.Wait()
	return gjson.Get(reply, "result.content.0.text").String() + stderr.String()
}

func TestInspectPicksTablesAndShowsObjects(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, musicSchema, `create table "a*" (); create table ab ()`)
	inspect := func(args ...string) gatewaytest.Outcome {
		return schemagate(t, append([]string{"inspect", db.URL()}, args...)...)
	}
	picks := func(args ...string) string {
		return strings.Join(texts(gjson.Get(inspect(append(args, "--json")...).Stdout, "tables.#.name")), " ")
	}
	same(t, picks("SALES.a*"), "sales.album sales.artist")
	same(t, picks("sales.track", "sales.*"), "sales.track sales.album sales.artist")
	same(t, picks("a*"), "a*")
	same(t, picks("a?"), "a* ab")
	same(t, picks("--related", "sales.album"), "sales.album sales.artist sales.track")
	same(t, picks("--related", "sales.artist"), "sales.artist sales.album")
	same(t, inspect("artist"), gatewaytest.Outcome{Code: 2, Stderr: "schemagate: there is no table \"artist\"; did you mean \"sales.artist\"?\n"})
	contains(t, inspect("tr*").Stderr, `no table matches "tr*"; did you mean "*.tr*"?`)
	contains(t, schemagate(t, "inspect", db.URL()+"&schema=sales", "artist").Stdout, "sales.artist (table)", "\n1 table\n")

	some := inspect("sales.a*").Stdout
	contains(t, some, "primary key, identity", "default 'jazz'", "index cheap: (artist_id) where", "album_price_check: check", "→ sales.artist (id) on delete cascade",
		"trigger touched: before update for each row runs sales.touch()", "row security: on", "policy priced: for select using",
		"enum sales.genre: ('jazz', 'rock')", "function sales.touch: () returns trigger")
	lacks(t, some, "unused", "row-secret", "index album_pkey")
	contains(t, inspect().Stdout, "enum unused")
	same(t, inspect("--no-objects", "sales.track").Stdout, "sales.track (table)\n  id        integer  primary key\n  album_id  integer  → sales.album.id\n\n1 table\n")

	plain, rich := inspect("--json").Stdout, inspect("--json", "--objects").Stdout
	lacks(t, plain, `"objects"`, `"types"`, `"default"`)
	same(t, gjson.Get(rich, "digest").String(), gjson.Get(plain, "digest").String())
	same(t, texts(gjson.Get(rich, "types.#.name")), []string{"unused", "sales.genre"})

	contains(t, inspect("--format", "markdown").Stdout, "## `sales.album`", "One `|` record `<b>`", "| trigger | `touched` |", "## Routines")
	contains(t, inspect("--format", "mermaid").Stdout, `["sales.album"] {`, "integer artist_id FK", "text name UK", "||--o{", "|o--o{")
}

func TestDocumentsOfEqualSchemasAreEqual(t *testing.T) {
	server, pagila := testserver.Postgres(t), testserver.Pagila(t)
	one, other := server.NewDatabase(t, pagila), server.NewDatabase(t, pagila, "insert into public.language (name) values ('Welsh'); analyze")
	contains(t, schemagate(t, "inspect", one.URL(), "payment").Stdout, "index on 6 partitions: (customer_id)")
	same(t, gjson.Get(schemagate(t, "inspect", "--json", one.URL(), "payment").Stdout, "tables.0.foreignKeys.#").Int(), 3)
	for _, format := range []string{"markdown", "mermaid"} {
		first := schemagate(t, "inspect", "--format", format, one.URL())
		contains(t, first.Stdout, "film_actor")
		same(t, schemagate(t, "inspect", "--format", format, other.URL()), gatewaytest.Outcome{Stdout: first.Stdout})
	}
}

func TestAnAccountThatSeesNothingIsToldItsGrant(t *testing.T) {
	postgres := testserver.Postgres(t).NewDatabase(t, musicSchema, `create role "Outsider" login password 'outside'`)
	mysql := testserver.MySQL(t).NewDatabase(t, "create table artist (id int); create table album (id int)")
	migration := gatewaytest.WriteFile(t, "1.sql", "create table other (id int)")
	for url, obey := range map[string]func(testing.TB, ...string){
		urlOf(postgres.As("Outsider", "outside")): postgres.Exec, urlOf(mysql.NewAccount(t, "execute")): mysql.Exec,
	} {
		var grant string
		for _, args := range [][]string{
			{"check", "--database", url, migration}, {"diff", url, url},
			{"search", "--database", url}, {"describe", url, "artist"}, {"inspect", "--json", url}, {"inspect", url, "artist"}, {"inspect", url},
		} {
			outcome := schemagate(t, args...)
			same(t, outcome.Code, 2)
			contains(t, outcome.Stderr, "it sees no table", "to show them: GRANT ")
			_, grant, _ = strings.Cut(outcome.Stderr, "to show them: ")
		}
		for _, tool := range []string{"list_connections", "search"} {
			contains(t, callTool(t, gatewaytest.Command(t, nil, "mcp", "--database", url), tool, vars{}), strings.TrimSpace(grant))
		}
		obey(t, grant)
		granted := schemagate(t, "inspect", url)
		contains(t, granted.Stdout, "artist (table)")
		lacks(t, granted.Stdout, "hides", "warning: tables may be hidden")
	}

	postgres.Exec(t, "create schema hr; create table hr.salary (id int)")
	url, advice := urlOf(postgres.As("Outsider", "outside")), `the server hides 1 table from this account; to show them: GRANT USAGE ON SCHEMA hr TO "Outsider"`
	wantOutcome(t, "a part", schemagate(t, "inspect", url), 0, "3 tables\nwarning: "+advice)
	wantOutcome(t, "a part", schemagate(t, "diff", url, url), 2, "gap: at the first URL, "+advice)
	contains(t, schemagate(t, "inspect", url, "hr.salary").Stderr, advice)
	contains(t, schemagate(t, "describe", url, "hr.salary").Stderr, advice)
	wantOutcome(t, "a part", schemagate(t, "search", "--database", url, "salary"), 1, "0 found.\ngap: "+advice)
	contains(t, schemagate(t, "inspect", "--format", "markdown", url).Stderr, advice)
	contains(t, callTool(t, gatewaytest.Command(t, nil, "mcp", "--database", url), "describe", vars{"table": "hr.salary"}), "has no table", "gap: "+advice)

	for _, empty := range []string{testserver.Postgres(t).NewDatabase(t).URL(), urlOf(testserver.MySQL(t).NewDatabase(t).Config)} {
		same(t, schemagate(t, "inspect", empty), gatewaytest.Outcome{Stdout: "0 tables\n"})
	}
	mongo := schemagate(t, "inspect", testserver.MongoDB(t).NewDatabase(t).URL())
	same(t, mongo.Code, 2)
	contains(t, mongo.Stderr, "the account sees no collection")

	postgres.Exec(t, `revoke usage on schema sales from "Outsider"`)
	admin := gatewaytest.Serve(t).NewTenant("acme")
	admin.Connect("music", postgres.As("Outsider", "outside"))
	admin.Pull("music")
	for _, args := range [][]string{{"search", "artist"}, {"search", "--connection", "music", "artist"}, {"describe", "music", "artist"}, {"diff", "music", "music"}} {
		outcome := run(admin.Command(args...))
		contains(t, outcome.Stdout+outcome.Stderr, " a grant")
		same(t, outcome.Code == 0, false)
	}
}
