package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// psql says which of these addresses work.
func TestWhatWorksInPsqlWorksHere(t *testing.T) {
	sockets, home := testserver.Dir(t), t.TempDir()
	rules := filepath.Join(sockets, "pg_hba.conf")
	must(t, os.WriteFile(rules, []byte("local all all scram-sha-256\nhostnossl all secure all reject\nhostssl all plain all reject\nhost all all all scram-sha-256\n"), 0o644))
	server := testserver.StartPostgres(t, "unix_socket_directories="+sockets, "hba_file="+rules)
	server.Database("postgres").Exec(t, "create database app", `create role app login password 'pw4711'; create role odd login password 'a#b?c:[4711] +&';
		create role secure login password 'pw4711'; create role plain login password 'pw4711'`)
	server.Database("app").Exec(t, musicSchema, "grant usage on schema sales to public; create table genres (id int)")
	must(t, os.WriteFile(filepath.Join(home, "pgpass"), []byte("*:*:app:app:pw4711\n"), 0o600))
	spell := strings.NewReplacer("{port}", strconv.Itoa(server.Port), "{dir}", sockets, "{%dir}", strings.ReplaceAll(sockets, "/", "%2F"),
		"{tcp}", server.Database("app").Config.Address(), "{ca}", server.Certificates.CAFile, "{home}", home).Replace
	must(t, os.WriteFile(filepath.Join(home, "services"), []byte(spell("[music]\nhost=127.0.0.1\nport={port}\nuser=app\npassword=pw4711\n")), 0o600))

	must(t, os.MkdirAll(filepath.Join(home, "trusting", ".postgresql"), 0o700))
	must(t, os.Symlink(server.Certificates.CAFile, filepath.Join(home, "trusting", ".postgresql", "root.crt")))

	psql, worked := testserver.Program(t, "psql", "postgresql"), 0
	for _, c := range [][]string{
		{"postgres://app:pw4711@{tcp}"}, {"postgres://app:wrong4711@{tcp}/app"}, {"postgres://app@{tcp}/app"}, {"postgres://app:pw4711@{tcp}/missing"},
		{"postgresql://odd:a#b?c:[4711]%20+&@{tcp}/app"}, {"postgres://{tcp}/app?user=odd&password=a#b?c:[4711]%20+%26"},
		{"postgres://app:pw4711@{tcp}/app?connect_timeout=9&application_name=a@b&target_session_attrs=any&keepalives=1&gssencmode=disable"},
		{"postgres://secure:pw4711@{tcp}/app"}, {"postgres://secure:pw4711@{tcp}/app?sslmode=allow"}, {"postgres://secure:pw4711@{tcp}/app?sslmode=disable"},
		{"postgres://plain:pw4711@{tcp}/app?sslmode=prefer"}, {"postgres://plain:pw4711@{tcp}/app?sslmode=require"},
		{"postgres://app:pw4711@localhost:{port}/app?sslmode=verify-full&sslrootcert={ca}"}, {"postgres://app:pw4711@{tcp}/app?sslmode=verify-full"},
		{"postgres://app:pw4711@{tcp}/app?sslmode=require&sslrootcert={ca}&channel_binding=require"},
		{"postgres://app:pw4711@/app?host={dir}&port={port}"}, {"postgres://app:pw4711@{%dir}:{port}/app?sslmode=require"}, {"postgres://app:pw4711@/app?host={home}"},
		{"host=127.0.0.1 port = {port} user=odd password='a#b?c:[4711] +&' dbname=app"}, {`host={dir} port={port} user=odd password=a#b?c:[4711]\ +& dbname=app`},
		{"postgresql://", "PGHOST={dir}", "PGPORT={port}", "PGUSER=app", "PGPASSWORD=pw4711"}, {"postgres://app@{tcp}/app", "PGPASSFILE={home}/pgpass"},
		{"postgres://plain:pw4711@{tcp}/app", "PGSSLROOTCERT={ca}"}, {"postgres://app:pw4711@{tcp}/app?sslmode=verify-ca", "HOME={home}/trusting"},
		{"postgres://plain:pw4711@{tcp}/app", "PGSSLMODE=require"}, {"service=music", "PGSERVICEFILE={home}/services"},
	} {
		address, env := spell(c[0]), strings.Fields(spell("HOME={home} PGPASSFILE={home}/none "+strings.Join(c[1:], " ")))
		oracle := exec.Command(psql, "-Xwc", "select", address)
		oracle.Env = env
		ours := gatewaytest.Command(t, nil, "inspect", address, "genres")
		ours.Env = env
		theirs, outcome := run(oracle), run(ours)
		if (theirs.Code == 0) != (outcome.Code == 0) {
			t.Errorf("%s: psql gives %+v, and we give %+v", c, theirs, outcome)
		}
		if theirs.Code == 0 {
			worked++
		}
		lacks(t, outcome.Stderr, "4711")
	}
	same(t, worked, 18)

	socket := spell(`DATABASE_URL="postgresql://app:pw4711@localhost:{port}/app?host={dir}&schema=sales"`)
	server.Database("app").Exec(t, "create view priced as select price from sales.album")
	drop := gatewaytest.WriteFile(t, "1.sql", "alter table album drop note")
	both := gatewaytest.WriteFile(t, "2.sql", "alter table album add a int; alter table genres add a int")
	wantOutcome(t, "check", schemagate(t, "check", "--database", socket, drop), 1, "trigger touched")
	wantOutcome(t, "a path", schemagate(t, "check", "--database", spell("postgres://app:pw4711@{tcp}/app?options=-csearch_path%3Dsales,public"), both), 0)
	wantOutcome(t, "diff", schemagate(t, "diff", socket, spell("host=127.0.0.1 port={port} user=app password=pw4711")), 0, "No differences.")
	wantOutcome(t, "a misplaced URL", schemagate(t, "search", socket, "album"), 2, "put --database before it")
	wantOutcome(t, "search", schemagate(t, "search", "--database", socket, "album"), 0, "table sales.album in app")
	wantOutcome(t, "describe", schemagate(t, "describe", socket, "album"), 0, "table sales.album in app", "referred to by")
	wantOutcome(t, "describe", schemagate(t, "describe", socket, "albums"), 2, `has no table "albums"; did you mean "sales.album"?`)
	mcp := func() *exec.Cmd { return gatewaytest.Command(t, nil, "mcp", "--database", socket) }
	contains(t, callTool(t, mcp(), "search", vars{"text": "album"}), "table sales.album in app")
	contains(t, callTool(t, mcp(), "check_sql", vars{"sql": "select price from album"}), "Every table and column is found")
	contains(t, callTool(t, mcp(), "check_migration", vars{"sql": "alter table album drop note"}), "trigger touched")

	for _, args := range [][]string{
		{"inspect", spell("host={dir} port={port} user=app"), "password=pw4711", "--password", "pw4711"}, {"version", "host=db password=pw4711"},
		{"version", "app:pw4711@tcp(db)/app"}, {"version", "postgres://db/app?password=pw4711"}, {"version", "jdbc:oracle:thin:u/pw4711@db/x"}, {"check", "--database", socket, socket},
	} {
		outcome := schemagate(t, args...)
		same(t, outcome.Code, 2)
		lacks(t, outcome.Stderr, "4711")
	}

	gateway := gatewaytest.Serve(t)
	gateway.NewTenant("acme")
	for _, host := range []string{sockets, spell("{dir}/.s.PGSQL.{port}"), spell("{%dir}")} {
		input := vars{"name": "db", "engine": "POSTGRESQL", "host": host, "port": server.Port, "database": "app", "user": "app", "password": "pw4711"}
		contains(t, gateway.In("acme").Try(`mutation ($input: ConnectionInput!) { createConnection(input: $input) { name } }`, vars{"input": input}).Body, "host must be a host name")
		file := gatewaytest.WriteFile(t, "c.yaml", "tenants:\n- slug: acme\n  connections:\n  - {name: db, engine: postgresql, host: '"+host+"', database: app, user: app}\n")
		outcome := schemagate(t, "config", "check", file)
		contains(t, outcome.Stdout+outcome.Stderr, "must be a host name")
	}
}

func TestAServerWithoutTLS(t *testing.T) {
	url, _, _ := strings.Cut(testserver.StartPostgres(t, "ssl=off").Database("postgres").URL(), "?")
	same(t, schemagate(t, "inspect", url+"?sslmode=prefer").Code, 0)
	contains(t, schemagate(t, "inspect", url+"?sslmode=require").Stderr, "does not offer TLS", "set sslmode=disable")
}

func TestMySQLsForms(t *testing.T) {
	db := testserver.MySQL(t).NewDatabase(t, "create table artist (id int primary key, name varchar(9), key by_name (name))")
	var socket string
	must(t, db.Connect(t).QueryRow("select @@socket").Scan(&socket))
	c := db.Config
	spell := strings.NewReplacer("{u}", c.User, "{p}", string(c.Password), "{tcp}", c.Address(), "{db}", c.Database, "{socket}", socket, "{ca}", db.Server.Certificates.CAFile).Replace
	for _, address := range []string{
		"mysql://{u}:{p}@localhost/{db}?socket={socket}", "{u}:{p}@unix({socket})/{db}", "{u}:{p}@tcp({tcp})/{db}?parseTime=true&tls=preferred",
		"jdbc:mysql://{tcp}/{db}?user={u}&password={p}&useSSL=false&serverTimezone=UTC", "mysql+pymysql://{u}:{p}@{tcp}/{db}?ssl_ca={ca}&connect_timeout=20",
	} {
		wantOutcome(t, address, schemagate(t, "inspect", spell(address), "art*"), 0, "index by_name: (name)")
	}
}

func TestAnAssistantOpensEveryKindOfURL(t *testing.T) {
	// Nothing listens there. These settings are whole only with their password.
	address := "127.0.0.1:" + strconv.Itoa(testserver.FreePort(t))
	for _, url := range []string{"oracle://u:pw4711@" + address + "/pdb", "trino://" + address + "/lake?accessToken=pw4711"} {
		contains(t, callTool(t, gatewaytest.Command(t, nil, "mcp", "--database", url), "search", vars{}), "cannot be reached")
	}
}
