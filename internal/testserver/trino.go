package testserver

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/schemagate/schemagate/sources"
)

// TrinoPassword is that of each account. The server reads it as Latin-1.
const TrinoPassword = "pässword:of-the-tests"

const trinoTokenKey = "a key that signs the tests' tokens"

// trinoRules let admin do anything. reader has the least rights, as docs/engines/trino.md gives them,
// and sees no row. stranger may use the catalog hive, and nothing of system.
const trinoRules = `{
	"catalogs": [
		{"user": "admin", "allow": "all"},
		{"user": "reader", "allow": "read-only"},
		{"user": "stranger", "catalog": "hive", "allow": "read-only"}
	],
	"tables": [
		{"user": "admin", "privileges": ["SELECT", "INSERT", "UPDATE", "DELETE", "OWNERSHIP", "GRANT_SELECT"]},
		{"user": "reader", "catalog": "system", "schema": "metadata", "privileges": ["SELECT"]},
		{"user": "reader", "privileges": ["SELECT"], "filter": "random() < 0"}
	]
}`

// trinoCatalogs has a connector's properties under each catalog's name. Each keeps its metastore in a folder.
var trinoCatalogs = map[string]string{
	"lake":  "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE",
	"hive":  "connector.name=hive\nhive.metastore=file\nhive.security=allow-all",
	"delta": "connector.name=delta_lake\nhive.metastore=file\ndelta.enable-non-concurrent-writes=true\ndelta.metadata.cache-ttl=0s",
}

// TrinoServer is one node with the catalogs lake (Iceberg), hive and delta. On Port it takes any
// user's word for who they are. On TLSPort it takes a password or a token.
type TrinoServer struct {
	*Process
	Port, TLSPort int
	Certificates  Certificates
	dir           string
}

var sharedTrino struct {
	sync.Mutex
	server *TrinoServer
}

// Trino is the server that a package's tests share, one at a time: it empties each catalog,
// and makes the given schemas, such as "lake.sales". `make test-trino` installs it.
func Trino(t testing.TB, schemas ...string) *TrinoServer {
	t.Helper()
	sharedTrino.Lock()
	defer sharedTrino.Unlock()
	if sharedTrino.server == nil {
		sharedTrino.server = startTrino(t)
	}
	s := sharedTrino.server
	for _, path := range s.Files(t, "*/*") {
		Must(t, os.RemoveAll(path))
	}
	for _, schema := range schemas {
		s.Exec(t, "", "create schema if not exists "+schema)
	}
	return s
}

func startTrino(t testing.TB) *TrinoServer {
	t.Helper()
	prefix := CacheDir("trino-server")
	home := filepath.Join(prefix, "opt", "trino-server")
	if _, err := os.Stat(home); err != nil {
		Missing(t, "Trino is not installed: install micromamba and run `make test-trino`")
	}
	s := &TrinoServer{Port: FreePort(t), TLSPort: FreePort(t), dir: Dir(t)}
	s.Certificates = NewCertificates(t, s.dir)
	s.configure(t)
	// Of its 47 plugins, each would add to the time that it takes to start.
	for _, plugin := range []string{"iceberg", "hive", "delta-lake", "password-authenticators"} {
		Must(t, os.Symlink(filepath.Join(home, "plugin", plugin), filepath.Join(s.dir, "plugin", plugin)))
	}
	cmd := Command(s.dir, filepath.Join(prefix, "bin", "java"), "-Xmx1g", "-Xms512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties", "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	cmd.Env = []string{"HOME=" + s.dir, "LC_ALL=C.UTF-8"}
	s.Process = Start(t, cmd, syscall.SIGKILL, func() bool {
		time.Sleep(200 * time.Millisecond)
		rows, err := s.Query("", "select node_id from system.runtime.nodes where state = 'active'")
		return err == nil && len(rows) == 1
	})
	return s
}

func (s *TrinoServer) configure(t testing.TB) {
	const salt, rounds = "the tests' salt", 1000
	hash, err := pbkdf2.Key(sha1.New, TrinoPassword, []byte(salt), rounds, 64)
	Must(t, err)
	files := map[string]string{
		"etc/config.properties": fmt.Sprintf(`node.environment=test
			node.bind-ip=127.0.0.1
			node.internal-address=127.0.0.1
			discovery.uri=http://127.0.0.1:%d
			http-server.http.port=%[1]d
			http-server.https.enabled=true
			http-server.https.port=%d
			http-server.https.keystore.path=%s
			http-server.log.enabled=false
			http-server.authentication.type=PASSWORD,JWT
			http-server.authentication.jwt.key-file=token.key
			http-server.authentication.allow-insecure-over-http=true
			internal-communication.shared-secret=a-secret-for-tests-only
			task.max-worker-threads=16
			web-ui.enabled=false`, s.Port, s.TLSPort, s.Certificates.BundleFile),
		"etc/password-authenticator.properties": "password-authenticator.name=file\nfile.password-file=passwords",
		"etc/access-control.properties":         "access-control.name=file\nsecurity.config-file=rules.json",
		"rules.json":                            trinoRules,
		"token.key":                             base64.StdEncoding.EncodeToString([]byte(trinoTokenKey)),
	}
	for _, user := range []string{"admin", "reader", "stranger"} {
		files["passwords"] += fmt.Sprintf("%s:%d:%x:%x\n", user, rounds, salt, hash)
	}
	for name, properties := range trinoCatalogs {
		files["etc/catalog/"+name+".properties"] = properties + "\nhive.metastore.catalog.dir=file://" + filepath.Join(s.dir, "data", name)
	}
	for _, folder := range []string{"etc/catalog", "plugin"} {
		Must(t, os.MkdirAll(filepath.Join(s.dir, folder), 0o755))
	}
	for name, content := range files {
		Must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
	}
}

// Config signs in over TLS, with the account's password.
func (s *TrinoServer) Config(user, catalog string) sources.Config {
	return sources.Config{
		Dialect: "TRINO", Host: "127.0.0.1", Port: s.TLSPort, Database: catalog,
		User: user, Password: TrinoPassword, CACertificate: s.Certificates.CA,
	}
}

// Token is a JSON Web Token that the server takes until it expires.
func (s *TrinoServer) Token(user string, expires time.Time) sources.Secret {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":%q,"exp":%d}`, user, expires.Unix()))
	signature := hmac.New(sha256.New, []byte(trinoTokenKey))
	signature.Write([]byte(signed))
	return sources.Secret(signed + "." + encode(signature.Sum(nil)))
}

// Files finds those of the catalogs, by a pattern such as "lake/sales/orders-*/metadata/*.json".
func (s *TrinoServer) Files(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.dir, "data", pattern))
	Must(t, err)
	return paths
}

// Exec runs each statement as Query does, and ends the test on an error.
func (s *TrinoServer) Exec(t testing.TB, session string, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := s.Query(session, statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Query runs as admin, in a session such as "lake.sales", which may be empty. It shares no code with the driver.
func (s *TrinoServer) Query(session, sql string) (rows [][]any, err error) {
	method, address := http.MethodPost, fmt.Sprintf("http://127.0.0.1:%d/v1/statement", s.Port)
	for ; address != ""; method, sql = http.MethodGet, "" {
		request, err := http.NewRequest(method, address, strings.NewReader(sql))
		if err != nil {
			return nil, err
		}
		request.Header.Set("X-Trino-User", "admin")
		if catalog, schema, given := strings.Cut(session, "."); given {
			request.Header.Set("X-Trino-Catalog", catalog)
			request.Header.Set("X-Trino-Schema", schema)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		var reply struct {
			NextURI string
			Data    [][]any
			Error   *struct{ ErrorName, Message string }
		}
		if err := errors.Join(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close()); err != nil {
			return nil, err
		}
		if reply.Error != nil {
			return nil, errors.New(reply.Error.ErrorName + ": " + reply.Error.Message)
		}
		rows, address = append(rows, reply.Data...), reply.NextURI
	}
	return rows, nil
}
