package mysql_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func named(names ...string) sources.Selection { return sources.Selection{Names: names} }

// columns hides the display widths that MariaDB still shows.
func columns(table *sources.Table) string {
	return regexp.MustCompile(`int\(\d+\)`).ReplaceAllString(sourcetest.Columns(table), "int")
}

func TestTraps(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		db := newDatabase(t, server, testserver.MySQLTraps)
		whole := db.Read(t)
		sourcetest.Equal(t, "tables", sourcetest.Labels(whole), []string{"CONTRACT", "broken", "contract", "logs", "order items", "sys", "titles"})
		for _, snapshot := range []*sources.Snapshot{whole, db.Select(t, named("CONTRACT", "contract"))} {
			sourcetest.Equal(t, "contract", columns(snapshot.Table("contract")), "id int unsigned not null, title varchar(40)")
			sourcetest.Equal(t, "CONTRACT", columns(snapshot.Table("CONTRACT")), "code char(3)")
			sourcetest.Equal(t, "key of CONTRACT", snapshot.Table("CONTRACT").PrimaryKey, nil)
		}
		for _, table := range whole.Tables() {
			if got := db.Select(t, named("`"+table.Name+"`")).TableAt(table.TableID); got == nil || !got.SameContent(table) {
				t.Errorf("naming %s gave %+v", table.Name, got)
			}
		}
		if warnings := whole.Warnings(); len(warnings) != 1 || warnings[0].Table != "broken" || whole.Table("broken").Comment != "" {
			t.Errorf("warnings: %v", warnings)
		}
		sourcetest.Equal(t, "comment", whole.Table("contract").Field("TITLE").Comment, "Título")
		sourcetest.Equal(t, "enum", whole.Table("order items").Field("size").Type, "enum('s','m')")
		sourcetest.Equal(t, "partitions", whole.Table("logs").Partitions, []sources.TableID{{Name: "p2026"}})
	})
}

func TestSakila(t *testing.T) {
	sakila := testserver.Sakila(t, ":db")
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		snapshot := newDatabase(t, server, sakila).Read(t)
		counts := map[sources.TableKind]int{}
		for _, table := range snapshot.Tables() {
			counts[table.Kind]++
		}
		sourcetest.Equal(t, "kinds", counts, map[sources.TableKind]int{sources.KindTable: 16, sources.KindView: 7})
		sourcetest.Equal(t, "keys of rental", len(snapshot.Table("rental").ForeignKeys), 3)
		sourcetest.Equal(t, "warnings", snapshot.Warnings(), nil)
	})
}

func TestExpressionIndex(t *testing.T) {
	table := newDatabase(t, testserver.MySQL(t), "create table t (id int primary key, a int, unique ((a + 1)))").Read(t).Table("t")
	sourcetest.Equal(t, "columns", columns(table), "id int not null, a int")
	sourcetest.Equal(t, "key", table.PrimaryKey, []string{"id"})
}

func TestVersionedTablesAreKeptAndSequencesDropped(t *testing.T) {
	db := newDatabase(t, testserver.MariaDB(t), "create table prices (id int primary key) with system versioning; create sequence numbers")
	for _, snapshot := range []*sources.Snapshot{db.Read(t), db.Select(t, named("prices", "numbers"))} {
		sourcetest.Equal(t, "tables", sourcetest.Labels(snapshot), []string{"prices"})
		sourcetest.Equal(t, "key", snapshot.Table("prices").PrimaryKey, []string{"id"})
	}
}

func TestUnusualTables(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		other := server.NewDatabase(t, "create table people (id int primary key)").Config.Database
		snapshot := newDatabase(t, server, `create table no_key (a int not null unique, b int invisible);
			create table badges (person int, foreign key (person) references `+other+`.people (id));
			create table keyed (id int primary key) partition by key () partitions 2;
			create table nested (id int) partition by range (id) subpartition by hash (id) (partition p values less than (9) (subpartition s0, subpartition s1))`).Read(t)
		sourcetest.Equal(t, "invisible column", columns(snapshot.Table("no_key")), "a int not null, b int")
		sourcetest.Equal(t, "a unique key is not primary", snapshot.Table("no_key").PrimaryKey, nil)
		sourcetest.Equal(t, "target", snapshot.Table("badges").ForeignKeys[0].Target, sources.TableID{Namespace: other, Name: "people"})
		sourcetest.Equal(t, "by the primary key", snapshot.Table("keyed").Partitions, []sources.TableID{{Name: "p0"}, {Name: "p1"}})
		sourcetest.Equal(t, "partitions", snapshot.Table("nested").Partitions, []sources.TableID{{Name: "p"}, {Name: "s0"}, {Name: "s1"}})
	})
}

func TestRightsOnSomeTablesOnly(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		snapshot := newDatabase(t, server, `create table seen (id int primary key, parent int, foreign key (parent) references seen (id));
			create table listed (id int); create table unseen (id int);
			revoke all on :db.* from :reader; grant references on seen to :reader; grant show view on listed to :reader`).Read(t)
		sourcetest.Equal(t, "tables", sourcetest.Labels(snapshot), []string{"listed", "seen"})
		if seen := snapshot.Table("seen"); snapshot.Table("listed").Complete() || !seen.Complete() || len(seen.PrimaryKey) != 1 || len(seen.ForeignKeys) != 1 {
			t.Errorf("tables: %+v", snapshot.Structure().Tables)
		}
	})
}

func TestALockedTableIsRead(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testserver.MySQLServer) {
		db := newDatabase(t, server, "create table t (id int primary key); create view v as select id from t; grant select on v to :reader",
			codeGrants(server), "create trigger fill before insert on t for each row set new.id = '1' + '2'")
		before := db.Read(t)
		_, err := db.admin.Connect(t).Exec("lock tables t write, v write")
		testserver.Must(t, err)
		sourcetest.Equal(t, "digest", db.Read(t).ContentDigest(), before.ContentDigest())
		sourcetest.Equal(t, "objects", len(shown(db.Objects(t).Table("t").Objects)), 3)
		sourcetest.Equal(t, "a trigger's problem", db.code(t)["fill"].Problem, "")
		if view := db.Views(t)["v"]; view.SQL == "" {
			t.Errorf("view: %+v", view)
		}
	})
}

// One server of its own has all the unusual settings, since starting one takes seconds.
func TestAServerWithOtherSettings(t *testing.T) {
	server := testserver.StartMySQL(t, "--lower-case-table-names=1", "--performance-schema=off", "--sql-mode=NO_BACKSLASH_ESCAPES,ANSI")
	t.Cleanup(func() { server.Stop(os.Kill) })
	db := newDatabase(t, server, "create table Orders (id int, total int); create table `it's\\` (id int); set global sql_select_limit = 1")
	db.Config.Database = strings.ToUpper(db.Config.Database)
	for _, snapshot := range []*sources.Snapshot{db.Read(t), db.Select(t, named("ORDERS", `it's\`))} {
		sourcetest.Equal(t, "tables", sourcetest.Labels(snapshot), []string{`it's\`, "orders"})
		sourcetest.Equal(t, "columns", columns(snapshot.Table("ORDERS")), "id int, total int")
	}
	sourcetest.Equal(t, "privileges", db.Describe(t).ExcessPrivileges, nil)
	_, _, err := db.Statements(t, 1)
	sourcetest.WantFailure(t, err, db.Config, sources.ReasonOther)

	// A pattern is then a plain name, and a global grant can have holes.
	db.exec(t, "set global partial_revokes = on; grant trigger on `db%`.* to :reader; grant event, show_routine on *.* to :reader; revoke event on :db.* from :reader")
	snapshot := db.Objects(t)
	sourcetest.Equal(t, "hidden", hiddenKinds(slices.Concat(snapshot.Objects(), snapshot.Table("orders").Objects)), []string{"routine", "trigger"})

	db.exec(t, "set global require_secure_transport = on")
	db.With(func(c *sources.Config) { c.TLS = sources.TLSDisabled }).Fails(t, sources.ReasonTLS)
}
