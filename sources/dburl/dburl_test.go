package dburl

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	_ "github.com/schemagate/schemagate/sources/mongodb"
	_ "github.com/schemagate/schemagate/sources/mysql"
	_ "github.com/schemagate/schemagate/sources/oracle"
	_ "github.com/schemagate/schemagate/sources/postgres"
	_ "github.com/schemagate/schemagate/sources/sqlite"
	_ "github.com/schemagate/schemagate/sources/sqlserver"
	_ "github.com/schemagate/schemagate/sources/trino"
)

// isolate hides the developer's own variables, files and sockets, and returns the home folder.
func isolate(t testing.TB) string {
	home := t.TempDir()
	for _, variable := range append(libpqVariables, pair{value: "PGSERVICE"}, pair{value: "PGSERVICEFILE"}, pair{value: "MYSQL_PWD"}) {
		t.Setenv(variable.value, "")
	}
	t.Setenv("HOME", home)
	usual := socketFolders
	socketFolders = []string{home}
	t.Cleanup(func() { socketFolders = usual })
	return home
}

// summary is as in "POSTGRESQL u:p db:5432/shop VERIFIED".
func summary(text string, options Options) string {
	target, err := Parse(text, options)
	if err != nil {
		return "error: " + err.Error()
	}
	c, server := target.Config, target.Socket
	if server == "" {
		server = c.Address()
	}
	line := fmt.Sprintf("%s %s:%s %s/%s %s", c.Dialect, c.User, string(c.Password), server, c.Database, c.EffectiveTLS())
	for _, more := range [][2]string{{"or", string(target.OtherTLS)}, {"path", strings.Join(target.SearchPath, ",")}, {"auth", c.AuthDatabase}, {"set", c.ReplicaSet}} {
		if more[1] != "" {
			line += " " + more[0] + " " + more[1]
		}
	}
	return line
}

func expect(t *testing.T, text string, options Options, want string) {
	t.Helper()
	if got := summary(text, options); got != want {
		t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

func TestForms(t *testing.T) {
	isolate(t)
	const postgres, mysql, sqlServer = "POSTGRESQL u:p db:5432/shop ", "MYSQL u:p db:3306/shop ", "SQLSERVER u:p db:1433/shop "
	for want, texts := range map[string][]string{
		postgres + "VERIFIED": {
			"postgres://u:p@db/shop", `DATABASE_URL="postgresql://u:p@db:5432/shop"`, "export DATABASE_URL='postgres://u:p@db/shop' # main\r\n",
			"DATABASE=postgres://u:p@db/shop # main", "psql 'postgresql://u:p@db/shop?sslmode=require&channel_binding=require'",
			"postgresql+psycopg2://u:p@db/shop", "postgis://u:p@db/shop?", "ecto://u:p@db/shop?pool_size=5", "r2dbc:postgresql://u:p@db/shop",
			"spring.datasource.url=jdbc:postgresql://db/shop?user=u&password=p&ssl=true&ApplicationName=a@b",
			"host=db user = u password='p' dbname=shop", `DSN="host=db user=u password=p dbname=shop"`, "DSN=host=db user=u password=p dbname=shop",
			"postgres://x@other/y?host=db&user=u&password=p&dbname=shop", "Host=db;Username=u;Password=p;Database=shop;", "pgsql:host=db;dbname=shop;user=u;password=p",
			"postgres://u:p@db/shop?sslmode=require&sslrootcert=system", "postgres://u:p@db/shop?connection_limit=5&pgbouncer=true&gssencmode=disable",
			"postgres://u:p@db/shop?sslmode=prefer&sslaccept=strict",
		},
		postgres + "UNVERIFIED": {
			"postgres://u:p@db/shop?sslmode=prefer", "postgres://u:p@db/shop?sslmode=allow", "postgres://u:p@db/shop?ssl=true&sslmode=require",
			"postgres://u:p@db/shop?sslmode=no-verify", "Server=db;Port=5432;User Id=u;Password=p;Database=shop;SSL Mode=Prefer",
		},
		postgres + "DISABLED":                                      {"postgres://u:p@db/shop?sslmode=disable&sslrootcert=missing.pem"},
		postgres + "VERIFIED path My App":                          {"postgres://u:p@db/shop?schema=My%20App", `postgres://u:p@db/shop?currentSchema="My App"`},
		postgres + "VERIFIED path app,u":                           {"postgres://u:p@db/shop?options=-csearch_path%3DApp,$user", `host=db user=u password=p dbname=shop options='-c jit=off --search_path=app,\\ u'`},
		"POSTGRESQL u: db:5432/u VERIFIED":                         {"postgres://u@db"},
		"POSTGRESQL u: db:5432/a@b VERIFIED":                       {"postgres://u@db/a%40b"},
		"POSTGRESQL u@corp:a+b db:5432/shop VERIFIED":              {"postgres://db/shop?user=u@corp&password=a+b", "postgres://u@corp:a+b@db/shop"},
		"POSTGRESQL u: [::1]:6432/shop UNVERIFIED or DISABLED":     {"postgres://u@[::1]:6432/shop?sslmode=prefer"},
		"POSTGRESQL u: localhost:5432/shop DISABLED or UNVERIFIED": {"postgres://u@/shop", "jdbc:postgresql:shop?user=u"},
		"POSTGRESQL u: /srv/pg/.s.PGSQL.5433/shop DISABLED": {
			"postgres://u@%2Fsrv%2Fpg:5433/shop", "postgres://u@localhost:5433/shop?host=/srv/pg/", "host=/srv/pg port=5433 user=u dbname=shop sslmode=require",
			"postgresql+pg8000://u@/shop?host=/srv/pg/.s.PGSQL.5433",
		},
		mysql + "VERIFIED": {
			"mysql2://u:p@db/shop?encoding=utf8&reconnect=true", "mysql+pymysql://u:p@db/shop", "mysql://u:p@db/shop?schema=public&sslaccept=strict",
			`mysql://u:p@db/shop?ssl={"rejectUnauthorized":true}`, "u:p@tcp(db:3306)/shop?parseTime=true&tls=true", "mysql://u:p@tcp(db)/shop",
			"Server=db;Uid=u;Pwd=p;Database=shop", "mysql:host=db;dbname=shop;user=u;password=p",
		},
		mysql + "UNVERIFIED":                             {"mysql://u:p@db/shop?ssl-mode=PREFERRED", "jdbc:mysql://db/shop?user=u&password=p&useSSL=true&verifyServerCertificate=false"},
		"MYSQL u:p /srv/my.sock/shop DISABLED":           {"mysql://u:p@localhost/shop?socket=(/srv/my.sock)", "mysql+pymysql://u:p@/shop?unix_socket=/srv/my.sock", "u:p@unix(/srv/my.sock)/shop"},
		sqlServer + "VERIFIED":                           {"sqlserver://u:p@db?database=shop", "Server=tcp:db,1433;Initial Catalog=shop;User ID=u;Password=p;Encrypt=True;TrustServerCertificate=False;Connection Timeout=30;"},
		sqlServer + "UNVERIFIED":                         {"jdbc:sqlserver://db:1433;databaseName=shop;user=u;password={p};encrypt=true;trustServerCertificate=true", "mssql+pyodbc://u:p@db/shop?driver=ODBC+Driver+18&TrustServerCertificate=yes"},
		"SQLSERVER u:a;b}@/ db:1433/shop VERIFIED":       {"sqlserver://db;database=shop;user=u;password={a;b}}@/}"},
		"ORACLE u:p db:1521/pdb VERIFIED":                {"jdbc:oracle:thin:u/p@//db:1521/pdb", "oracle+oracledb://u:p@db?service_name=pdb"},
		"MONGODB u:p a:1/shop VERIFIED auth shop set rs": {"mongodb://u:p@a:1,b:2/shop?replicaSet=rs&authMechanism=SCRAM-SHA-256&maxPoolSize=5"},
		"MONGODB u:p db:27017/shop UNVERIFIED":           {"mongodb://u:p@db/?database=shop&tls=true&tlsAllowInvalidCertificates=true"},
		"MONGODB : db:27017/shop VERIFIED":               {"mongodb://db/shop"},
		"TRINO :a.b db:443/lake VERIFIED":                {"jdbc:trino://db:443/lake?SSL=true&accessToken=a.b"},
	} {
		for _, text := range texts {
			expect(t, text, Options{}, want)
			if !Is(text) {
				t.Errorf("%s is not taken for an address", text)
			}
		}
	}
	for _, name := range []string{"shop", "postgres", "0042_drop.sql", "migrations/v=2/up.sql", `C:\migrations`, "-"} {
		if Is(name) {
			t.Errorf("%s is taken for an address", name)
		}
	}
}

func TestUnescapedPasswords(t *testing.T) {
	isolate(t)
	for _, password := range []string{"p@ss", "a#b", "a?b", "a/b", "100%", "a:b", "a b", "[x]", "a&b=c", "a;b=c", `a"b'c\`, "a$b", "a #b", "ü€", "x/y@z#?"} {
		for _, scheme := range []string{"postgres", "mysql", "sqlserver"} {
			target, err := Parse(scheme+"://u:"+password+"@db/shop?sslmode=require", Options{})
			if c := target.Config; err != nil || string(c.Password) != password || c.Host != "db" || c.Database != "shop" {
				t.Errorf("%s, %s: got %q at %s, %v", scheme, password, string(c.Password), c.Host, err)
			}
		}
	}
}

func TestErrorsSayWhatToChangeAndNotThePassword(t *testing.T) {
	isolate(t)
	for text, advice := range map[string]string{
		"": "must start with postgres://", "u:4711@db/shop": "must start with", "redis://:4711@db": "must start with",
		"postgres://u:4711/x@db/shop": "two ways", "postgres://u:a@4711/x@db/shop": "two ways", "postgres://u:1?x4711=y@db/shop": "two ways",
		"sqlserver://u:1;x4711=y@db/shop": "two ways", "postgres://u:4711x?user=y@db/shop": "two ways", "postgres://u:4711x/shop": "port must be a number",
		"postgres://u@db/shop?password=a&x4711=b": "after the password", "postgres://u@db/shop?password=a&4711": "%26",
		"host=db password=a x4711=b": "after the password", "host=db password=a 4711": "single quotes", "host=db password='4711": "single quotes",
		"Server=db;Password=a;4711;Database=x": "braces", "postgres://u:4711@${DB_HOST}/shop": "not expanded",
		"postgres://u:4711@a:1,b:2/shop": "keep one", "postgres://u:4711@db/shop?colour=red": `"colour" is not supported: remove it`,
		"postgres://u:4711@db/shop?sslcert=c.pem&sslkey=k.pem": "client certificates", "postgres://u:4711@db/shop?sslmode=maybe": "must be verify-full",
		"postgres://u:4711@db/shop?ssl=true&sslmode=disable": "contradict", "postgres://u:4711@db/shop?sslmode=disable&channel_binding=require": "contradict",
		"postgres://u:4711@db/shop?sslrootcert=missing.pem": "missing.pem",
		"postgres://u:4711@db/shop?gssencmode=require":      "way to sign in", "postgres://u:4711@db/shop?require_auth=scram-sha-256": "would not be made",
		"prisma+postgres://accelerate.example.test/?api_key=4711": "DIRECT_URL", "service=shop password=4711": "PGSERVICEFILE",
		"mysql://u:4711@db": "names no database: write mysql://USER@HOST/DATABASE", "mysql://u:4711@/shop": "names no host",
		"mysql://u:4711@db/shop?socket=/srv/my.sock": "both a socket and another machine", "mysql://u:4711@db/shop?allowAllFiles=true": "not supported",
		"mongodb+srv://u:4711@c.example.test/?appName=x": "names no database", "mongodb://u:4711@db/shop?authMechanism=MONGODB-AWS": "way to sign in",
		`Server=db\EXPRESS;Database=shop;User Id=u;Password=4711`: "by its port", "sqlserver://u:4711@db/EXPRESS?database=shop": "by its port",
		"sqlserver://u@db?database=shop;password=4711": "joined by &", "Server=db;Database=shop;Integrated Security=SSPI": "give a user and a password",
		"jdbc:oracle:thin:u/4711@db:1521:ORCL": "oracle://USER@HOST:PORT/SERVICE",
	} {
		if got := summary(text, Options{}); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, advice) || strings.Contains(got, "4711") {
			t.Errorf("%s: got %q, want %q", text, got, advice)
		}
	}
}

func TestLibpqsVariablesAndFiles(t *testing.T) {
	home := isolate(t)
	write := func(name, text string, mode os.FileMode) {
		testserver.Must(t, os.WriteFile(filepath.Join(home, name), []byte(text), mode))
	}
	write(".pgpass", "db:5432:shop:u:from\\:file\nlocalhost:*:*:u:local\n", 0o600)
	write("open", "*:*:*:*:readable\n", 0o644)
	write(".pg_service.conf", "[shop]\nhost=db\nuser=u\ndbname=shop\nsslmode=require\n", 0o600)
	write(".s.PGSQL.5432", "", 0o600)

	expect(t, "service=shop", Options{}, "POSTGRESQL u:from:file db:5432/shop UNVERIFIED")
	expect(t, "postgres://u@other/shop", Options{}, "POSTGRESQL u: other:5432/shop VERIFIED")
	expect(t, "postgres://u@db/shop?passfile="+home+"/open", Options{}, "POSTGRESQL u: db:5432/shop VERIFIED")
	expect(t, "postgres://u@/shop", Options{}, "POSTGRESQL u:local "+home+"/.s.PGSQL.5432/shop DISABLED")
	expect(t, "postgres://db/shop", Options{Password: "flag"}, "POSTGRESQL "+loginName()+":flag db:5432/shop VERIFIED")

	for name, value := range map[string]string{"PGHOST": "db", "PGPORT": "6432", "PGUSER": "v", "PGPASSWORD": "variable", "PGDATABASE": "other", "PGSSLMODE": "disable"} {
		t.Setenv(name, value)
	}
	expect(t, "postgres://", Options{}, "POSTGRESQL v:variable db:6432/other VERIFIED")
	expect(t, "postgres://localhost", Options{}, "POSTGRESQL v:variable localhost:6432/other DISABLED")
	expect(t, "postgres://u:p@h:1/shop?sslmode=require", Options{Password: "flag"}, "POSTGRESQL u:flag h:1/shop UNVERIFIED")
	expect(t, "mysql://u@db/shop", Options{}, "MYSQL u: db:3306/shop VERIFIED")
}

func TestFiles(t *testing.T) {
	t.Chdir(isolate(t))
	testserver.Must(t, os.WriteFile("dev.db", nil, 0o600))
	for text, want := range map[string]string{
		"sqlite:my shop#1.db": "my shop#1.db", "sqlite:///data/shop.db": "/data/shop.db", "sqlite:///dev.db": "dev.db",
		`DATABASE_URL="file:./dev.db?connection_limit=1"`: "./dev.db", "jdbc:sqlite:dev.db": "dev.db", "sqlite+aiosqlite:///./dev.db": "./dev.db",
	} {
		if target, err := Parse(text, Options{Password: "unused"}); err != nil || target.Config != (sources.Config{Dialect: sources.SQLite, Database: want}) {
			t.Errorf("%s: got %+v, %v", text, target, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	isolate(f)
	for _, rest := range []string{"db/shop", "db/shop?sslmode=prefer", "db/shop?ssl=allow&tls=1", "a,b/shop#", "localhost/shop?sslmode=allow&host=db", "/shop?host=/x"} {
		f.Add("postgres", "p@ss/word", rest)
		f.Add("mysql", "", rest)
	}
	f.Fuzz(func(t *testing.T, scheme, password, rest string) {
		if strings.Contains(rest, "/dev/") {
			return
		}
		_, _ = Parse(scheme+rest, Options{})
		const mark = "Zq7marked"
		target, err := Parse(scheme+"://"+url.UserPassword("app", mark+password).String()+"@"+rest, Options{})
		switch {
		case err != nil && newAddress(scheme) != nil && !strings.Contains(rest, mark) && strings.Contains(err.Error(), mark):
			t.Errorf("the error shows the password: %v", err)
		case err == nil && target.OtherTLS != "" && !target.Config.OnLoopback():
			t.Errorf("TLS may fall back towards %s", target.Config.Host)
		}
	})
}
