//go:build trino

package trino_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/compare"
	"github.com/schemagate/schemagate/sources/object"
	"github.com/schemagate/schemagate/sources/sourcetest"
	"github.com/schemagate/schemagate/sources/trino"
)

func reader(server *testserver.TrinoServer, user, catalog string) sourcetest.Reader {
	return sourcetest.Reader{Driver: trino.Driver{}, Config: server.Config(user, catalog)}
}

// The driver waits for a share of its timeout before it takes a query to be held up. With this one, a busy machine does not get there.
const patient = 5 * time.Minute

func engineWith(timeout time.Duration) *sources.Engine {
	return sources.NewEngine(sources.Options{Drivers: []sources.Driver{trino.Driver{}}, Timeout: timeout})
}

func TestOnTrinoTheSuitePasses(t *testing.T) {
	sourcetest.Run(t, sourcetest.Subject{
		Driver: trino.Driver{}, Namespace: "default", OtherNamespace: "sales", TableCase: sources.IgnoreCase, FieldCase: sources.IgnoreCase,
		Integer: "integer", Text: "varchar", Comments: true,
		// A metastore in a folder garbles a name that has a quote.
		Respell:      func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "'", "") },
		SystemTables: []string{"information_schema.tables", "lake.information_schema.columns", "system.runtime.nodes", "customers$files"},
		Create: func(t *testing.T, tables []sourcetest.Table) sourcetest.Database {
			server := testserver.Trino(t, "lake.default", "lake.sales")
			for _, table := range tables {
				server.Exec(t, "lake.default", statementOf(table))
			}
			server.Exec(t, "lake.default", "insert into customers (id, token) values (1, "+sourcetest.Literal(sourcetest.RowValue)+")")
			return sourcetest.Database{Config: server.Config("reader", "lake"), AddColumn: func(t *testing.T, id sources.TableID, column sourcetest.Column) {
				server.Exec(t, "lake.default", "alter table "+sourcetest.Qualified(id)+" add column "+column.SQL())
			}}
		},
	})
}

func statementOf(table sourcetest.Table) string {
	if table.ViewOf != nil {
		return table.SQL()
	}
	commented := func(sql, comment string) string {
		if comment == "" {
			return sql
		}
		return sql + " comment " + sourcetest.Literal(comment)
	}
	var columns []string
	for _, column := range table.Columns {
		column.Default = ""
		columns = append(columns, commented(column.SQL(), column.Comment))
	}
	return commented("create table "+sourcetest.Qualified(table.TableID)+" ("+strings.Join(columns, ", ")+")", table.Comment)
}

func TestOnTrinoSigningIn(t *testing.T) {
	server := testserver.Trino(t, "lake.default")
	server.Exec(t, "lake.default", "create table t as select 1 a")
	type config = sources.Config
	token := func(lifetime time.Duration) func(*config) {
		return func(c *config) { c.User, c.Password = "", server.Token("reader", time.Now().Add(lifetime))+"\n" }
	}
	plain := func(c *config) { c.Port, c.CACertificate = server.Port, "" }
	for name, c := range map[string]struct {
		change func(*config)
		fails  sources.FailureReason
	}{
		"a password":                 {change: func(*config) {}},
		"a token":                    {change: token(time.Hour)},
		"a user alone, without TLS":  {change: func(c *config) { plain(c); c.Password = "" }},
		"TLS that is not verified":   {change: func(c *config) { c.TLS, c.CACertificate = sources.TLSUnverified, "" }},
		"a catalog in capitals":      {change: func(c *config) { c.Database = "LAKE" }},
		"a wrong password":           {func(c *config) { c.Password = "wrong-one" }, sources.ReasonAuthentication},
		"no password":                {func(c *config) { c.Password = "" }, sources.ReasonAuthentication},
		"an expired token":           {token(-time.Hour), sources.ReasonAuthentication},
		"a password without TLS":     {plain, sources.ReasonAuthentication},
		"an unknown authority":       {func(c *config) { c.TLS, c.CACertificate = sources.TLSVerified, "" }, sources.ReasonTLS},
		"TLS to the plain port":      {func(c *config) { c.Port = server.Port }, sources.ReasonTLS},
		"plain text to the TLS port": {func(c *config) { c.CACertificate = "" }, sources.ReasonTLS},
		"an unknown catalog":         {func(c *config) { c.Database = `no"such'one` }, sources.ReasonUnknownDatabase},
		"a forbidden catalog":        {func(c *config) { c.User = "stranger" }, sources.ReasonPermission},
		"no right to system":         {func(c *config) { c.User, c.Database = "stranger", "hive" }, sources.ReasonPermission},
	} {
		t.Run(name, func(t *testing.T) {
			r := reader(server, "reader", "lake").With(c.change)
			if c.fails == "" {
				sourcetest.Equal(t, "version", r.Describe(t).Version[:9], "Trino 434")
				sourcetest.Equal(t, "tables", sourcetest.Labels(r.Read(t)), []string{"t"})
				return
			}
			r.Fails(t, c.fails)
			_, err := discover(t.Context(), sources.Source{Config: r.Config}, 0)
			sourcetest.WantFailure(t, err, r.Config, c.fails)
		})
	}
}

func TestOnTrinoNestedTypesAndKindsOfView(t *testing.T) {
	server := testserver.Trino(t, "lake.default")
	server.Exec(t, "lake.default",
		`create table t (id bigint not null, addr row(city varchar, "Zip Code" integer, geo row(at timestamp(6) with time zone)),
			items array(row(qty integer)), tags map(varchar, row(weight double)))`,
		"create view v comment 'A view' as select id from t where addr.city <> '"+sourcetest.RowValue+"'",
		"create materialized view m comment 'Kept' as select id, addr.city from t", "refresh materialized view m")
	r := reader(server, "reader", "lake")
	var got []string
	for _, table := range r.Read(t).Tables() {
		got = append(got, fmt.Sprintf("%s %s %q: %s", table.Kind, table.Name, table.Comment, sourcetest.Columns(table)))
	}
	sourcetest.Equal(t, "tables", got, []string{
		`MATERIALIZED_VIEW m "Kept": id bigint, city varchar`,
		`TABLE t "": id bigint not null, addr row(city varchar, "Zip Code" integer, geo row(at timestamp(6) with time zone)), items array(row(qty integer)), tags map(varchar, row(weight double))`,
		`VIEW v "A view": id bigint`,
	})
	sourcetest.CheckObjects(t, r)

	valid := []string{"addr", "ADDR.City", "addr.Zip Code", `addr."Zip Code"`, "addr.geo", "addr.geo.at", "items.qty", "tags.any.weight"}
	wrong := []string{"addr.", "addr.town", "addr.geo.at.zone", "id.x", "items.price", "tags.any.height"}
	issues, err := r.Engine().Validate(t.Context(), sources.Mapping{"lake": {"t": append(valid, wrong...)}}, map[string]sources.Source{"lake": {Config: r.Config}}, sources.Live)
	must(t, err)
	got = nil
	for _, issue := range issues {
		got = append(got, issue.Field)
	}
	sourcetest.Equal(t, "fields that are not found", got, wrong)
}

func keysOf(snapshot *sources.Snapshot) map[string]string {
	keys := map[string]string{}
	for _, table := range snapshot.Tables() {
		storage := object.StorageOf(table.Objects, sources.TableID{})
		keys[table.Name] = fmt.Sprint(storage.PartitionKey.Text, storage.PartitionFields)
		if object.Hides(table.Objects, object.Storages.Name) {
			keys[table.Name] = "hidden"
		}
	}
	return keys
}

func TestOnTrinoPartitionKeys(t *testing.T) {
	server := testserver.Trino(t, "lake.default", "hive.default", "delta.default")
	for _, catalog := range []string{"lake", "hive", "delta"} {
		server.Exec(t, catalog+".default", "create table plain (a integer)")
	}
	for _, catalog := range []string{"hive", "delta"} {
		server.Exec(t, catalog+".default", `create table t (a integer, region varchar, day date) comment 'with (x)' with (partitioned_by = array['region', 'day'])`)
	}
	server.Exec(t, "lake.default",
		`create table t (id bigint, at timestamp(6), "Full Name" varchar, pay_day date) with (partitioning = array['day(at)', 'bucket(id, 4)', 'truncate("full name", 2)', 'pay_day'])`,
		"create table evolved (a integer, b integer) with (partitioning = array['a'])", "alter table evolved set properties partitioning = array['b']",
		"create table renamed (a date) with (partitioning = array['month(a)'])", "alter table renamed rename column a to b")
	const derived, listed = `(day(at), bucket(id), truncate("full name"), pay_day)[at id full name pay_day]`, "(region, day)[region day]"
	for account, want := range map[[2]string]map[string]string{
		{"reader", "hive"}:  {"plain": "[]", "t": listed},
		{"reader", "lake"}:  {"plain": "[]", "t": derived, "evolved": "(a, b)[a b]", "renamed": "hidden"},
		{"admin", "lake"}:   {"plain": "[]", "t": derived, "evolved": "(a, b)[a b]", "renamed": "(month(b))[b]"},
		{"reader", "delta"}: {"plain": "hidden", "t": "hidden"},
		{"admin", "delta"}:  {"plain": "[]", "t": listed},
	} {
		sourcetest.Equal(t, fmt.Sprint(account), keysOf(reader(server, account[0], account[1]).Objects(t)), want)
	}
	if _, err := server.Query("lake.default", "alter table evolved drop column a"); err == nil || !strings.Contains(err.Error(), "partition") {
		t.Errorf("a column of an earlier key no longer stands in a drop's way: %v", err)
	}
}

// damage edits the files of the catalogs that match a pattern, or with a nil edit removes them.
func damage(t *testing.T, server *testserver.TrinoServer, pattern string, edit func(string) string) {
	t.Helper()
	paths := server.Files(t, pattern)
	if len(paths) == 0 {
		t.Fatal("no file matches", pattern)
	}
	for _, path := range paths {
		if edit == nil {
			must(t, os.RemoveAll(path))
			continue
		}
		content, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, []byte(edit(string(content))), 0o644))
		must(t, os.RemoveAll(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".crc")))
	}
}

func replacing(old, with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}

func TestOnTrinoAnUnreadableTableFailsNoOtherAndIsNotDropped(t *testing.T) {
	for name, c := range map[string]struct {
		catalog, create, files string
		edit                   func(string) string
	}{
		"the server leaves it out": {"lake", "table bad (a integer) comment 'Kept'", "lake/default/bad-*/metadata/*.json", nil},
		"it holds up the query":    {"lake", "table bad (a integer) comment 'Kept'", "lake/default/bad-*/metadata/*.json", replacing("{", "oops")},
		"its log is gone":          {"delta", "table bad (a integer) comment 'Kept'", "delta/default/bad-*/_delta_log", nil},
		"its type fails the query": {"hive", "table bad (a integer) comment 'Kept'", "hive/default/bad/.trinoSchema", replacing(`"int"`, `"uniontype<void>"`)},
		"its text fails the query": {"hive", "view bad comment 'Kept' as select 1 a", "hive/default/bad/.trinoSchema", replacing("View: ", "View: AAAA")},
	} {
		t.Run(name, func(t *testing.T) {
			server := testserver.Trino(t, c.catalog+".default", c.catalog+".other")
			server.Exec(t, c.catalog+".default", "create "+c.create, "create table good (b integer) comment 'Good'",
				"create view v as select b from good", "create table other.far (c integer)")
			r := reader(server, "admin", c.catalog)
			before := r.Objects(t)
			damage(t, server, c.files, c.edit)

			timeout := patient
			if name == "it holds up the query" {
				timeout = time.Minute
			}
			after, _, err := engineWith(timeout).DiscoverObjects(t.Context(), sources.Source{Config: r.Config}, sources.Live)
			must(t, err)
			if warnings := after.Warnings(); len(warnings) != 1 || warnings[0].Table != "bad" {
				t.Errorf("warnings: %v", warnings)
			}
			for _, label := range []string{"good", "v", "other.far"} {
				if !after.Table(label).SameContent(before.Table(label)) {
					t.Errorf("got %+v, want %+v", after.Table(label), before.Table(label))
				}
			}
			sourcetest.Equal(t, "changes", compare.Diff(before, compare.Carry(before, after, nil), compare.Options{}), nil)
			if views := r.Views(t); views["v"].SQL == "" || strings.HasPrefix(c.create, "view") && views["bad"].Problem == "" {
				t.Errorf("views: %+v", views)
			}
		})
	}
}

// queriesOfDriver counts those that the server remembers, and that meet a condition.
func queriesOfDriver(t *testing.T, server *testserver.TrinoServer, condition string) int {
	t.Helper()
	rows, err := server.Query("", "select 1 from system.runtime.queries where source = 'schemagate' and "+condition)
	must(t, err)
	return len(rows)
}

func TestOnTrinoTheNumberOfQueriesIsFixed(t *testing.T) {
	server := testserver.Trino(t, "lake.default")
	var all sources.Selection
	for i := range 110 { // More than one condition can list.
		server.Exec(t, "lake.default", fmt.Sprintf("create table t%d (a integer) with (partitioning = array['a'])", i))
		all.Names = append(all.Names, fmt.Sprint("t", i))
	}
	for _, c := range []struct {
		selection       sources.Selection
		tables, queries int
	}{{sources.Selection{}, 110, 1}, {all, 110, 1}, {sources.Selection{Names: all.Names[:20]}, 20, 1}, {sources.Selection{Objects: true}, 110, 3}} {
		since := "created >= from_iso8601_timestamp('" + time.Now().UTC().Format("2006-01-02T15:04:05.000Z") + "')"
		snapshot, err := engineWith(patient).DiscoverTables(t.Context(), sources.Source{Config: server.Config("reader", "lake")}, c.selection)
		must(t, err)
		sourcetest.Equal(t, "tables and queries", []int{len(snapshot.Tables()), queriesOfDriver(t, server, since)}, []int{c.tables, c.queries})
		for name, key := range keysOf(snapshot) {
			if c.selection.Objects && key != "(a)[a]" {
				t.Fatalf("the key of %s is %s", name, key)
			}
		}
	}
}

func TestOnTrinoTheServerEndsAQueryThatWeGiveUp(t *testing.T) {
	server := testserver.Trino(t, "lake.default")
	server.Exec(t, "lake.default", "create table slow (a integer)")
	damage(t, server, "lake/default/slow-*/metadata/*.json", replacing("{", "oops"))
	ctx, giveUp := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = discover(ctx, sources.Source{Config: server.Config("reader", "lake")}, 0)
	}()
	testserver.Eventually(t, "the query runs", func() bool { return queriesOfDriver(t, server, "state = 'RUNNING'") > 0 })
	giveUp()
	<-ended
	// By itself it would run for a minute and a half.
	for began := time.Now(); queriesOfDriver(t, server, "state not in ('FAILED', 'FINISHED')") > 0; {
		if time.Since(began) > 30*time.Second {
			t.Fatal("the query runs on")
		}
	}
}

func BenchmarkTrinoReadBesideOneQueryOfColumns(b *testing.B) {
	for _, catalog := range []string{"lake", "hive"} {
		b.Run(catalog, func(b *testing.B) {
			server := testserver.Trino(b, catalog+".default")
			var columns []string
			for i := range 20 {
				columns = append(columns, fmt.Sprintf("column_%d varchar", i))
			}
			for i := range 500 {
				server.Exec(b, catalog+".default", fmt.Sprintf("create table t%d (%s) comment 'A table'", i, strings.Join(columns, ", ")))
			}
			// As the plain query is sent: without TLS or a password.
			r := reader(server, "admin", catalog).With(func(c *sources.Config) { c.Port, c.CACertificate, c.Password = server.Port, "", "" })
			reading := func(selection sources.Selection) func() {
				return func() {
					snapshot, err := engineWith(patient).DiscoverTables(b.Context(), sources.Source{Config: r.Config}, selection)
					must(b, err)
					sourcetest.Equal(b, "tables", len(snapshot.Tables()), 500)
				}
			}
			sourcetest.ReportRatios(b, func() { server.Exec(b, catalog+".default", "select * from information_schema.columns") },
				map[string]func(){"tables": reading(sources.Selection{}), "objects": reading(sources.Selection{Objects: true})})
		})
	}
}
