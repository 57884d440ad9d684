package config

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func TestMain(m *testing.M) { testserver.Main(m) }

var must = testserver.Must

const examplePath = "../../docs/schemagate.example.yaml"

// example sets the variables that the example file refers to, and returns its text.
func example(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"SHOP_PASSWORD", "PROFILES_PASSWORD", "SUPERSET_PASSWORD", "AIRFLOW_PASSWORD"} {
		t.Setenv(name, "hunter2")
	}
	t.Setenv("SLACK_WEBHOOK_URL", "http://localhost/hunter2")
	text, err := os.ReadFile(examplePath)
	must(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func load(t *testing.T, dir, text string) *File {
	t.Helper()
	file, err := Load(write(t, dir, "schemagate.yaml", text))
	must(t, err)
	return file
}

func TestThePlanOfTheExample(t *testing.T) {
	example(t)
	file, err := Load(examplePath)
	must(t, err)
	var plan strings.Builder
	must(t, file.WritePlan(&plan, time.Date(2026, 7, 1, 12, 20, 0, 0, time.UTC)))
	want := `Tenant acme
|SOURCE|KIND|CADENCE|NEXT RUN|COVERAGE|OWNER
|profiles|mongodb|daily|2026-07-02 00:00 UTC|all tables|identity@example.com
|prototype|sqlite|never|-|all tables|-
|shop|postgresql|hourly|2026-07-01 13:00 UTC|all tables except *_tmp, audit.*|orders-team@example.com
|warehouse|postgresql|30 2 * * *, within 01:00-05:00, after shop|2026-07-02 02:30 WEST|analytics.*|analytics@example.com
|superset|superset|daily|2026-07-02 00:00 UTC|all dashboards|analytics@example.com
|airflow-production|producer|hourly|2026-07-01 13:00 UTC|may miss 5% of runs, be silent 6h|platform@example.com
|Assigns to tables billing.*, invoice* in shop: owner finance@example.com; tags money
|Assigns to fields *email*, *phone* except *_verified: owner -; tags personal data
|Assigns to accounts checkout_*: owner orders-team@example.com; tags -
|Alerts go to: slack
`
	if diff := cmp.Diff(want, regexp.MustCompile(`  +`).ReplaceAllString(plan.String(), "|")); diff != "" {
		t.Fatal(diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, dir := example(t), t.TempDir()
	want := load(t, dir, clean)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	must(t, err)
	write(t, dir, "password", "\ufeffhunter2\r\n")
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "UTF-16": utf16,
		"document marks": "%YAML 1.2\n---\n" + clean + "---\n# the end\n", "trailing blanks": strings.ReplaceAll(clean, "\n", " \t\n"),
		"other spellings": strings.NewReplacer(
			"engine: postgresql", "engine: Postgres", "5%", "0.05", "airflow: true", "airflow: Yes", "[shop]", "shop", "pull: hourly", `pull: {schedule: "@hourly"}`,
			"{env: SHOP_PASSWORD}", "{file: password}", "database: shop", "database: !!str shop", "pull: never", "pull: false", "maxAge: 36h", "maxAge:\t1d12h",
		).Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, load(t, dir, text), cmp.AllowUnexported(File{}, tenant{}), compareSettings); diff != "" {
				t.Fatal(diff)
			}
		})
	}
}

func TestValuesAreReadAsWritten(t *testing.T) {
	t.Setenv("PORT", "3307")
	t.Setenv("PASSWORD", " 012 ")
	dir := t.TempDir()
	file := load(t, dir, `
x-a: &a {engine: mysql, user: no, owner: first}
x-b: &b {host: 10.0.0.1, owner: second, database: merged}
tenants:
- slug: 2024
  connections:
  - database: 007
    <<: [*a, *b]
    name: 1.10
    port: {env: PORT}
    password: {env: PASSWORD}
    pull: {schedule: never, maxAge: 7d}
  - {name: local, engine: sqlite, database: data/local.db}
`)
	want := map[string]catalog.Settings{
		"1.10": {
			Config: sources.Config{Dialect: sources.MySQL, Host: "10.0.0.1", Port: 3307, Database: "007", User: "no", Password: " 012 "},
			Owner:  "first", Pull: &schedule.Plan{MaxAge: 7 * 24 * time.Hour},
		},
		"local": {Config: sources.Config{Dialect: sources.SQLite, Database: filepath.Join(dir, "data", "local.db")}, Pull: &schedule.Plan{Schedule: "@daily"}},
	}
	if got := file.tenants[0].connections; !cmp.Equal(got, want, compareSettings) {
		t.Fatal(cmp.Diff(want, got, compareSettings))
	}
}

// compareSettings looks past the Equal that Settings has from its Coverage.
var compareSettings = cmp.Transformer("fields", func(s catalog.Settings) []any { return []any{s.Config, s.Coverage, s.Aliases, s.Owner, s.Pull} })

// wantMistakes expects one on each line that ends in "#! words of its message", and no other.
func wantMistakes(t *testing.T, text string) {
	t.Helper()
	path := write(t, t.TempDir(), "bad.yaml", text)
	file, err := Load(path)
	if file != nil || err == nil {
		t.Fatalf("this was accepted:\n%s", text)
	}
	var want []string
	for i, line := range strings.Split(text, "\n") {
		if _, words, marked := strings.Cut(line, "#! "); marked {
			want = append(want, regexp.QuoteMeta(fmt.Sprintf("%s:%d: ", path, i+1))+".*"+regexp.QuoteMeta(strings.TrimSpace(words))+".*")
		}
	}
	if !regexp.MustCompile("^"+strings.Join(want, "\n")+"$").MatchString(err.Error()) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("for\n%s\ngot\n%v", text, err)
	}
}

func TestEveryMistakeIsListedWithItsLine(t *testing.T) {
	t.Setenv("SET", "hunter2")
	t.Setenv("EMPTY", "")
	text := `# A comment.
x-base: &base
  engine: postgres
  host: db
  database: shop
  user: reader
x-shared: &shared
  port: 99999 #! between 1 and 65535
tenants:
  - slug: Acme #! lower-case
    allowedNetworks:
      - 10.0.0.0/8
      - everywhere #! CIDR
    conections: [] #! did you mean "connections"?
  - slug: acme
    connections:
      - name: a
        <<: [*base, *shared]
        password: hunter2 #! must not be written in this file
        tls: require #! VERIFIED
        exclude: a, b #! must be a list
        aliases: ["postgres://u:hunter2@db"] #! an alias must be
        pull:
          schedule: 61 * * * * #! in place of a minute
          timezone: Mars/Olympus #! timezone
          window: nights #! window
          maxAge: 3 #! a span
          queryLog: maybe #! true or false
          after: [b] #! a → b → a
      - name: b
        <<: [*base, *shared]
        password: {env: SCHEMAGATE_UNSET} #! SCHEMAGATE_UNSET is not set
        pull: {after: [a, warehous]} #! did you mean "warehouse"?
      - name: warehouse
        engine: postgres://u:hunter2@db/shop #! engine must be
        host: u:hunter2@db #! host must be
        port: hunter2 #! whole number
        databse: shop #! did you mean "database"?
        username: reader #! did you mean "user"?
        password: {file: missing} #! cannot be read
        owner: “data” #! typographic quotes
      - name: warehouse #! on line 34
        <<: *base
        host: ${HOST} #! not expanded
        host: again #! already set on line 44
        password: {env: hunter2} #! is not set
      - {name: c, engine: mysql, host: db, database: d} #! needs user
      - {name: d, <<: *base, owner: x, hunter2} #! is unknown in a connection
      - {name: e, <<: *base, password: {hunter2}} #! takes either
      - {name: f, <<: *base, password: *hunter2 } #! anchor
      - {name: g, <<: *base, password: !hunter2 x} #! tag
      - {name: h, <<: *base, password: {env: EMPTY}} #! is empty
      - {name: i, <<: *base, replicaSet: rs0} #! MongoDB only
      - shop #! must be a set of keys
    biSources:
      - name: bi
        tool: tableau #! tool must be
        url: https://u:hunter2@bi #! cannot hold a user
        secret: {env: SET}
        owner: #data #! has no value
        pull: {batchSize: 5} #! unknown in pull
    producers:
      - namespace: jobs
        threshold: 5 #! 5% or 0.05
      - namespace: dags
        count: {<<: *base} #! either a query or airflow
    webhooks:
      - name: slack
        url: https://hooks.example.com/hunter2 #! is a secret
      - name: pager
        url: {env: SET} #! must start with https://
  - slug: acme #! already a tenant
    webhooks: {name: x} #! must be a list
`
	wantMistakes(t, text)
	wantMistakes(t, strings.ReplaceAll(text, "\n", "\r\n"))
}

func TestFilesThatCannotBeRead(t *testing.T) {
	laughs := "x-0: &a0 [a, a, a, a, a, a, a, a, a, a] #! more than 1000000 values\n" +
		"x-1: &a1 {name: n, include: *a0}\nx-2: &a2 {slug: s, connections: [" + strings.Repeat("*a1,", 400) + "]}\ntenants: [" + strings.Repeat("*a2,", 400) + "]"
	for _, text := range []string{
		"#! the file is empty",
		"tenants: #! lists no tenants",
		"x-a: b #! lists no tenants",
		"tenant: [] #! did you mean",
		"hunter2 #! must be a set of keys",
		"tenants: []\n---\ntenants: [] #! second document",
		"tenants:\n\t- slug: a #! tab",
		"tenants:\n  - slug: a\n  \tname: b #! tab",
		"tenants:\n\u00a0\u00a0- slug: a #! no-break space",
		"tenants:\u00a0[] #! no-break space",
		"```yaml #! Markdown fence\ntenants: []\n```",
		"tenants:\n  - name: Caf\xe9 #! UTF-8",
		"password: hunter2\npull: @daily #! in quotes",
		"x-a:\n  schedule: */15 * * * * #! in quotes\ntenants: []",
		"x-a:\n  exclude: [*_tmp] #! in quotes\ntenants: []",
		"password: \"hunter2 #! not valid YAML\nother: hunter2",
		"a: b\npassword: hunter2: hunter2 #! not valid YAML",
		"tenants: " + strings.Repeat("[", 100_000) + " #! too deeply",
		strings.Repeat("- ", 100_000) + "#! too deeply",
		laughs,
	} {
		wantMistakes(t, text)
	}
	if _, err := Load(write(t, t.TempDir(), "big.yaml", strings.Repeat("#", maxFileBytes+1))); err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	text, err := os.ReadFile(examplePath)
	must(f, err)
	f.Add(string(text))
	f.Add("x-a: &a {slug: a, ? name : !!str b}\ntenants: [{<<: [*a], webhooks: [{name: w, url: {file: f}}]}]")
	f.Add("tenants:\n- slug: >-\n    a\n  producers: [{namespace: 'n', threshold: .5}]\n...\n")
	located := regexp.MustCompile(`^(file:\d+: .+\n)+$`)
	f.Fuzz(func(t *testing.T, text string) {
		const secret = "https://localhost/resolved-secret"
		l := &loader{
			path: "file", dir: "/",
			lookupEnv: func(string) (string, bool) { return secret, true },
			readText:  func(string) (string, error) { return "", fs.ErrNotExist },
		}
		file, err := l.load(lineEnds.Replace(text))
		if err == nil {
			must(t, file.WritePlan(io.Discard, time.Unix(0, 0)))
		} else if !located.MatchString(err.Error()+"\n") || strings.Contains(err.Error(), secret) && !strings.Contains(text, secret) {
			t.Fatalf("got %v", err)
		}
	})
}
