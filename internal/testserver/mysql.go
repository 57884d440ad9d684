package testserver

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/schemagate/schemagate/sources"
)

// MySQLServer is a MySQL or a MariaDB that asks for passwords, offers TLS and keeps statement digests.
type MySQLServer struct {
	*Process
	Port         int
	Certificates Certificates
	MariaDB      bool
	names        atomic.Int64
}

type sharedMySQLServer struct {
	sync.Mutex
	server *MySQLServer
}

var sharedMySQL, sharedMariaDB sharedMySQLServer

func (s *sharedMySQLServer) get(t testing.TB, start func(testing.TB, ...string) *MySQLServer) *MySQLServer {
	t.Helper()
	s.Lock()
	defer s.Unlock()
	if s.server == nil {
		s.server = start(t)
	}
	return s.server
}

// MySQL is the MySQL that a package's tests share.
func MySQL(t testing.TB) *MySQLServer { return sharedMySQL.get(t, StartMySQL) }

// MariaDB is the MariaDB that a package's tests share.
func MariaDB(t testing.TB) *MySQLServer { return sharedMariaDB.get(t, StartMariaDB) }

// StartMySQL starts a server of the caller's own, with options such as "--lower-case-table-names=1".
func StartMySQL(t testing.TB, options ...string) *MySQLServer {
	t.Helper()
	program := Program(t, "mysqld", "mysql-server")
	if version, _ := exec.Command(program, "--version").Output(); strings.Contains(string(version), "MariaDB") {
		Missing(t, "the mysqld on PATH is MariaDB's: install micromamba and run `make test`")
	}
	dir := Dir(t)
	options = append(mysqlOptions(dir), options...)
	Run(t, Command(dir, program, append(options, "--initialize-insecure")...))
	return serveMySQL(t, &MySQLServer{}, dir, program, append(options, "--mysqlx=off", "--skip-log-bin"))
}

// StartMariaDB is StartMySQL for MariaDB.
func StartMariaDB(t testing.TB, options ...string) *MySQLServer {
	t.Helper()
	program, install := debianProgram(t, "mariadbd", "mariadb-server"), debianProgram(t, "mariadb-install-db", "mariadb-server")
	dir := Dir(t)
	options = append(mysqlOptions(dir), options...)
	Run(t, Command(dir, install, append(options, "--skip-test-db")...))
	return serveMySQL(t, &MySQLServer{MariaDB: true}, dir, program, append(options, "--performance-schema=on", "--character-set-server=utf8mb4", "--debug-no-sync"))
}

func mysqlOptions(dir string) []string {
	return []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0", "--innodb-flush-method=nosync"}
}

const mysqlUser, mysqlPassword = "admin", "superuser-password"

func serveMySQL(t testing.TB, server *MySQLServer, dir, program string, options []string) *MySQLServer {
	t.Helper()
	server.Port, server.Certificates = FreePort(t), NewCertificates(t, dir)
	setup := filepath.Join(dir, "setup.sql")
	Must(t, os.WriteFile(setup, fmt.Appendf(nil, "create user %s identified by '%s';\ngrant all on *.* to %[1]s with grant option;\n", mysqlUser, mysqlPassword), 0o644))
	// The caller's options come last, and so win.
	options = slices.Insert(options, 1, "--bind-address=127.0.0.1", fmt.Sprint("--port=", server.Port), "--socket="+filepath.Join(dir, "socket"), "--skip-name-resolve",
		"--init-file="+setup, "--ssl-cert="+server.Certificates.CertFile, "--ssl-key="+server.Certificates.KeyFile)
	probe := server.Database("mysql").Connect(t)
	defer probe.Close()
	server.Process = Start(t, Command(dir, program, options...), os.Kill, func() bool { return probe.Ping() == nil })
	return server
}

// MySQLDatabase is one database, as an account with every right sees it.
type MySQLDatabase struct {
	Server *MySQLServer
	Config sources.Config
}

// Database names a database without creating it.
func (s *MySQLServer) Database(name string) *MySQLDatabase {
	return &MySQLDatabase{s, sources.Config{
		Dialect: sources.MySQL, Host: "127.0.0.1", Port: s.Port, Database: name, User: mysqlUser, Password: mysqlPassword,
	}}
}

// NewDatabase creates an empty database and runs the scripts in it.
func (s *MySQLServer) NewDatabase(t testing.TB, scripts ...string) *MySQLDatabase {
	t.Helper()
	database := s.Database(fmt.Sprintf("db%d", s.names.Add(1)))
	s.Database("mysql").Exec(t, "create database "+database.Config.Database)
	database.Exec(t, scripts...)
	return database
}

// As is the database's Config for another account.
func (d *MySQLDatabase) As(user, password string) sources.Config {
	config := d.Config
	config.User, config.Password = user, sources.Secret(password)
	return config
}

// NewAccount creates an account with privileges such as "references, show view" on the database.
func (d *MySQLDatabase) NewAccount(t testing.TB, privileges string) sources.Config {
	t.Helper()
	const password = "least-rights"
	user := fmt.Sprintf("user%d", d.Server.names.Add(1))
	d.Exec(t, fmt.Sprintf("create user %s identified by '%s'; grant %s on `%s`.* to %[1]s", user, password, privileges, d.Config.Database))
	return d.As(user, password)
}

// Connect opens a pool that takes scripts of many statements, and ends with the test.
func (d *MySQLDatabase) Connect(t testing.TB) *sql.DB {
	t.Helper()
	settings := mysql.NewConfig()
	settings.Net, settings.Addr, settings.DBName = "tcp", d.Config.Address(), d.Config.Database
	settings.User, settings.Passwd, settings.MultiStatements, settings.Logger = mysqlUser, mysqlPassword, true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(settings)
	Must(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Exec runs scripts, each of which may hold many statements.
func (d *MySQLDatabase) Exec(t testing.TB, scripts ...string) {
	t.Helper()
	db := d.Connect(t)
	defer db.Close()
	for _, script := range scripts {
		_, err := db.ExecContext(context.Background(), script)
		Must(t, err)
	}
}

// CreateWideCatalog adds tables t00000, t00001, … of 20 columns c01 to c20, with a primary key and
// a comment each.
func (d *MySQLDatabase) CreateWideCatalog(t testing.TB, tables int) {
	t.Helper()
	columns := "c01 bigint primary key"
	for i, types := 2, []string{"int not null", "varchar(80)", "datetime", "decimal(12,2)", "boolean"}; i <= 20; i++ {
		columns += fmt.Sprintf(", c%02d %s", i, types[i%len(types)])
	}
	scripts := make([]string, tables)
	for i := range scripts {
		scripts[i] = fmt.Sprintf("create table t%05d (%s) comment 'Table %[1]d'", i, columns)
	}
	d.Exec(t, scripts...)
}
