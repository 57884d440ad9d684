package mongodb

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestMain(m *testing.M) { testserver.Main(m) }

// patient keeps a loaded machine from passing for a slow collection.
var patient = Driver{budget: time.Minute}

// find is the least right that works.
var find = []string{"find"}

func reader(config sources.Config) sourcetest.Reader {
	return sourcetest.Reader{Driver: patient, Config: config}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func fill(t testing.TB, db *testserver.MongoDatabase, name string, count int, document func(i int) bson.M) {
	t.Helper()
	for first := 0; first < count; first += 10_000 {
		var batch []bson.M
		for i := first; i < min(first+10_000, count); i++ {
			batch = append(batch, document(i))
		}
		_, err := db.Collection(name).InsertMany(t.Context(), batch)
		testserver.Must(t, err)
	}
}

// failCommand makes the server misbehave towards the driver until the test ends.
func failCommand(t *testing.T, db *testserver.MongoDatabase, data string) {
	admin := db.Server.Database("admin")
	admin.Exec(t, `{"configureFailPoint": "failCommand", "mode": "alwaysOn", "data": {"appName": "schemagate", `+data+`}}`)
	t.Cleanup(func() { admin.Exec(t, `{"configureFailPoint": "failCommand", "mode": "off"}`) })
}

func TestSuite(t *testing.T) {
	values := map[string]any{"int": 1, "string": sourcetest.RowValue}
	sourcetest.Run(t, sourcetest.Subject{
		Driver: patient, TableCase: sources.ExactCase, FieldCase: sources.ExactCase, Integer: "int", Text: "string",
		Documents: true, SystemTables: []string{"system.views"},
		Create: func(t *testing.T, tables []sourcetest.Table) sourcetest.Database {
			db := testserver.MongoDB(t).NewDatabase(t)
			for _, table := range tables {
				document := bson.M{}
				for _, column := range table.Columns {
					document[column.Name] = values[column.Type]
				}
				if table.ViewOf == nil {
					fill(t, db, table.Name, 1, func(int) bson.M { return document })
					continue
				}
				for name := range document {
					document[name] = 1
				}
				testserver.Must(t, db.CreateView(t.Context(), table.Name, table.ViewOf.Name, bson.A{bson.M{"$project": document}}))
			}
			// The superuser sees system.views, which the driver must then drop itself.
			return sourcetest.Database{Config: db.Config, AddColumn: func(t *testing.T, table sources.TableID, column sourcetest.Column) {
				fill(t, db, table.Name, 1, func(int) bson.M { return bson.M{column.Name: values[column.Type]} })
			}}
		},
	})
}

func TestTraps(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, testserver.MongoTraps)
	r := reader(db.Grant(t, find))
	snapshot := r.Read(t)
	for name, want := range map[string]string{
		"holders": "_id objectId not null, addresses.city string, addresses.zip string, age int|string not null, age_note null, " +
			"legal_person.tax_id string, natural_person.born date, natural_person.mother_name string",
		"carts":   "_id objectId not null, items.*.qty int, shared_with.* bool",
		"literal": "_id objectId not null, a.b int not null",
		"empty":   "",
	} {
		equal(t, sourcetest.Columns(snapshot.Table(name)), want)
		equal(t, snapshot.Table(name).Complete(), true)
	}
	issues, err := r.Engine().Validate(t.Context(), sources.Mapping{"m": {
		"holders": {"natural_person", "natural_person.mother_name", "addresses.city", "natural"},
		"carts":   {"items.anything.qty", "items.*.qty", "shared_with.else@example.org"},
		"literal": {"a", "a.b"}, "empty": {}, "Holders": {},
	}}, map[string]sources.Source{"m": {Config: r.Config}}, sources.Live)
	testserver.Must(t, err)
	var got []string
	for _, issue := range issues {
		got = append(got, fmt.Sprint(issue.Table, "/", issue.Field, " ", issue.Certain))
	}
	equal(t, got, []string{"Holders/ true", "holders/natural true", "literal/a true"})
}

// Both ways of reading must agree on every case.
func TestFields(t *testing.T) {
	deep := strings.Repeat(`{"a": [`, maxDepth+3) + "1" + strings.Repeat("]}", maxDepth+3)
	cases := map[string]struct {
		documents, want string
		sampled         bool
	}{
		"leaves":        {documents: `{"e": {}, "l": [], "s": [1, "x"], "n": [[{"x": 1}]]}`, want: "e object not null, l array not null, n array not null, s array not null"},
		"nulls":         {documents: `{"a": 1, "b": 1, "c": {"d": 1}}, {"a": null, "c": null}`, want: "a int, b int, c.d int"},
		"always there":  {documents: `{"a": [{"b": 1, "c": 1}, {"b": 2}]}, {"a": {"b": 3}}`, want: "a.b int not null, a.c int"},
		"empty array":   {documents: `{"a": [{"b": 1}]}, {"a": []}`, want: "a.b int"},
		"also a scalar": {documents: `{"a": {"b": 1}}, {"a": "x"}`, want: "a object|string not null, a.b int"},
		"odd keys":      {documents: `{"": 1, "$p": 1, "@type": "x", "k": {"v": "object", "x.y": {"$q": 1}}}`, want: " int not null, $p int not null, @type string not null, k.v string not null, k.x.y.$q int not null"},
		"deep":          {documents: deep, want: strings.Repeat("a.", maxDepth-1) + "a array not null", sampled: true},
		"five levels":   {documents: `{"a": {"b": {"c": {"d": [{"e": 1}]}}}}`, want: "a.b.c.d.e int not null"},
		"types": {
			documents: `{"v": 1.5}, {"v": {"$numberLong": "1"}}, {"v": {"$numberDecimal": "1"}}, {"v": true}, {"v": {"$minKey": 1}}, {"v": {"$maxKey": 1}},
				{"v": {"$binary": {"base64": "", "subType": "0"}}}, {"v": {"$timestamp": {"t": 1, "i": 1}}}, {"v": {"$code": "x"}},
				{"v": {"$regularExpression": {"pattern": "x", "options": ""}}}`,
			want: "v binData|bool|decimal|double|javascript|long|maxKey|minKey|regex|timestamp not null",
		},
	}
	db := testserver.MongoDB(t).NewDatabase(t)
	for name, c := range cases {
		db.Load(t, fmt.Sprintf(`{%q: [%s]}`, name, c.documents))
	}
	check := func(t *testing.T) {
		snapshot := reader(db.Config).Read(t)
		for name, c := range cases {
			table := *snapshot.Table(name)
			table.Fields = slices.DeleteFunc(slices.Clone(table.Fields), func(f sources.Field) bool { return f.Name == "_id" })
			if got := sourcetest.Columns(&table); got != c.want || table.Sampled != c.sampled || table.Warning != "" {
				t.Errorf("%s: got %q, sampled %v, warning %q; want %q", name, got, table.Sampled, table.Warning, c.want)
			}
		}
		equal(t, snapshot.Table("odd keys").Field("k.x.y.$q").Path, []string{"k", "x.y", "$q"})
	}
	t.Run("by aggregation", func(t *testing.T) {
		failCommand(t, db, `"failCommands": ["find"], "errorCode": 8`)
		check(t)
	})
	t.Run("by a plain sample", func(t *testing.T) {
		failCommand(t, db, `"failCommands": ["aggregate"], "errorCode": 292`)
		check(t)
	})
}

func TestSampling(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t)
	for name, count := range map[string]int{"whole": 999, "small": 10_000, "large": 10_001} {
		fill(t, db, name, count, func(i int) bson.M {
			switch {
			case i == 998:
				return bson.M{"early": 1.5}
			case i >= 1000:
				return bson.M{"late": true}
			}
			return bson.M{}
		})
	}
	db.Load(t, `{"long": [{"a": [`+strings.Repeat("1, ", maxElements)+`{"beyond": 1}]}]}`)
	db.Exec(t, `{"create": "view", "viewOn": "large"}`, `{"profile": 2}`)
	snapshot := reader(db.Grant(t, find)).Read(t)
	for name, sampled := range map[string]bool{"whole": false, "small": true, "large": true, "view": true, "long": true} {
		equal(t, snapshot.Table(name).Sampled, sampled)
	}
	equal(t, sourcetest.Columns(snapshot.Table("small")), "_id objectId not null, early double")
	equal(t, snapshot.Table("large").Field("late").Type, "bool")

	for filter, want := range map[string]int64{
		`{"command.count": {"$exists": true}, "docsExamined": 0}`: 4,
		`{"command.count": "view"}`:                               0,
		`{"command.aggregate": "small", "docsExamined": 1000}`:    1,
	} {
		var query bson.M
		testserver.Must(t, bson.UnmarshalExtJSON([]byte(filter), false, &query))
		got, err := db.Collection("system.profile").CountDocuments(t.Context(), query)
		if err != nil || got != want {
			t.Errorf("%d commands match %s, want %d (%v)", got, filter, want, err)
		}
	}
	for estimate, want := range map[int64]int{0: 1000, 10_000: 1000, 10_001: 2000, 100_000: 2000, 100_001: 5000, 1_000_000: 5000, 1_000_001: 10_000} {
		size, random := sampleSize(estimate)
		equal(t, []any{size, random}, []any{want, want > 1000})
	}
}

func TestValuesNeverLeaveTheServer(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, fmt.Sprintf(`{"people": [{"_id": %q, "nickname": %[1]q, "pets": [{"name": %[1]q}, %[1]q]}]}`, sourcetest.RowValue))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testserver.Must(t, err)
	replies := make(chan string)
	go func() {
		defer close(replies)
		var sockets []chan string
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			heard := make(chan string, 1)
			sockets = append(sockets, heard)
			go func() { heard <- overhear(client, db.Config.Address()) }()
		}
		for _, heard := range sockets {
			replies <- <-heard
		}
	}()
	config := db.Config
	config.Port = listener.Addr().(*net.TCPAddr).Port
	reader(config).Read(t)
	equal(t, probe(t, reader(config), "people", "nickname"), map[string]bool{"nickname": true})
	_ = listener.Close()
	all := ""
	for reply := range replies {
		all += reply
	}
	equal(t, []bool{strings.Contains(all, "nickname"), strings.Contains(all, sourcetest.RowValue)}, []bool{true, false})
}

// overhear forwards one connection, and returns what the server sent.
func overhear(client net.Conn, address string) string {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return ""
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	var heard strings.Builder
	_, _ = io.Copy(io.MultiWriter(&heard, client), server)
	return heard.String()
}

func TestKindsAndUnreadableCollections(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, `{"orders": [{"n": 0}], "inbox": [{"x": 1}], "hidden": [], "systems": [], "enxcol_.orders.esc": []}`)
	db.Exec(t, `{"create": "readings", "timeseries": {"timeField": "at"}}`, `{"create": "recent", "viewOn": "orders"}`,
		`{"create": "broken", "viewOn": "orders", "pipeline": [{"$project": {"r": {"$toInt": "secret-literal"}}}]}`)
	db.Load(t, `{"readings": [{"at": {"$date": "2026-01-01T00:00:00Z"}, "celsius": 1.5}]}`)

	snapshot := reader(db.Config).Read(t)
	equal(t, sourcetest.Labels(snapshot), []string{"broken", "hidden", "inbox", "orders", "readings", "recent", "systems"})
	equal(t, sourcetest.Columns(snapshot.Table("readings")), "_id objectId not null, at date not null, celsius double not null")
	equal(t, []sources.TableKind{snapshot.Table("readings").Kind, snapshot.Table("recent").Kind}, []sources.TableKind{sources.KindCollection, sources.KindView})
	equal(t, snapshot.Warnings(), []sources.Warning{{Table: "broken", Message: "reading it failed with MongoDB error 241, so its fields are unknown"}})

	some := reader(db.Grant(t, find, "orders", "recent", "readings")).Read(t)
	equal(t, sourcetest.Labels(some), []string{"orders", "readings", "recent"})
	equal(t, some.Warnings(), nil)
	equal(t, reader(db.Grant(t, []string{"insert"}, "inbox")).Read(t).Warnings(),
		[]sources.Warning{{Table: "inbox", Message: "the account may not read it, so its fields are unknown"}})
}

// slowView takes minutes before it yields a document.
func slowView(name string) string {
	return fmt.Sprintf(`{"create": %q, "viewOn": "orders", "pipeline": [
		{"$project": {"a": {"$range": [0, 50000]}}}, {"$unwind": "$a"}, {"$project": {"b": {"$range": [0, 50000]}}}, {"$unwind": "$b"},
		{"$group": {"_id": null, "sum": {"$sum": "$b"}}}]}`, name)
}

func TestSlowViews(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, `{"orders": [{"n": 1}]}`)
	db.Exec(t, slowView("a_slow"))
	check := func(t *testing.T, driver Driver, limit time.Duration) {
		engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{driver}, Timeout: limit})
		snapshot, _, err := engine.Discover(t.Context(), sources.Source{Config: db.Config}, sources.Live)
		testserver.Must(t, err)
		equal(t, snapshot.Table("orders").Field("n").Type, "int")
		equal(t, snapshot.Table("a_slow").Warning, "it did not answer within its time budget, so its fields are unknown")
	}
	t.Run("one has its own budget, which the server is told", func(t *testing.T) {
		db.Exec(t, `{"profile": 2}`)
		check(t, Driver{budget: 2 * time.Second}, time.Minute)
		testserver.Eventually(t, "the server has stopped the view", func() bool {
			stopped, _ := db.Collection("system.profile").CountDocuments(t.Context(), bson.M{"command.aggregate": "a_slow", "command.maxTimeMS": bson.M{"$lte": 2000}})
			return stopped == 1
		})
	})
	t.Run("many cannot use up the session", func(t *testing.T) {
		for i := range sideBySide {
			db.Exec(t, slowView(fmt.Sprint("b_slow", i)))
		}
		check(t, patient, 9*time.Second)
	})
	t.Run("a probe stays undecided", func(t *testing.T) {
		equal(t, probe(t, sourcetest.Reader{Driver: Driver{budget: 200 * time.Millisecond}, Config: db.Config}, "a_slow", "sum"), map[string]bool{})
	})
}

func TestLosingTheServerFailsTheRead(t *testing.T) {
	db := testserver.MongoDB(t).NewDatabase(t, testserver.MongoTraps)
	t.Run("it hangs up", func(t *testing.T) {
		failCommand(t, db, `"failCommands": ["aggregate"], "closeConnection": true`)
		_, _, err := reader(db.Config).Engine().Discover(t.Context(), sources.Source{Config: db.Config}, sources.Live)
		sourcetest.WantFailure(t, err, db.Config, sources.ReasonUnreachable)
	})
	t.Run("it falls silent", func(t *testing.T) {
		failCommand(t, db, `"failCommands": ["count", "find"], "blockConnection": true, "blockTimeMS": 2000`)
		engine := sources.NewEngine(sources.Options{Drivers: []sources.Driver{patient}, Timeout: 1500 * time.Millisecond})
		defer db.Server.Thaw()
		err := engine.Session(t.Context(), sources.Source{Config: db.Config}, func(ctx context.Context, conn sources.Conn) error {
			defer time.AfterFunc(200*time.Millisecond, db.Server.Freeze).Stop()
			_, err := conn.Read(ctx, sources.Selection{})
			return err
		})
		sourcetest.WantFailure(t, err, db.Config, sources.ReasonTimeout)
	})
}
