package sqlcheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/internal/engines"
	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/sqlcheck"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
)

func TestMain(m *testing.M) { testserver.Main(m) }

func read(t testing.TB, config sources.Config, coverage sources.Coverage) sqlcheck.Database {
	t.Helper()
	reading, err := database.Read(t.Context(), sources.NewEngine(sources.Options{Drivers: engines.Drivers()}), sources.Source{Config: config})
	testserver.Must(t, err)
	structure, err := reading.Reduce(t.Context(), coverage, nil)
	testserver.Must(t, err)
	return sqlcheck.Database{Snapshot: structure.Snapshot, Catalog: database.NewBaseline(structure, nil).Catalog, Coverage: coverage}
}

func check(db sqlcheck.Database, sql string) *sqlcheck.Result {
	return sqlcheck.Check(db, sql, func(int) bool { return true })
}

func told(result *sqlcheck.Result) string {
	var lines []string
	for _, issue := range result.Issues {
		line := fmt.Sprintf("%d: %s %v", issue.Line, issue.Message, issue.Suggestions)
		if !issue.Certain {
			line += "?"
		}
		lines = append(lines, line)
	}
	for _, gap := range result.Gaps {
		lines = append(lines, "gap: "+gap)
	}
	if result.Corrected != "" {
		lines = append(lines, "=> "+result.Corrected)
	}
	return strings.Join(lines, "\n")
}

const shop = `
create type mood as enum ('open', 'shipped');
create table customers (id int primary key, first_name text, last_name text, email text, "Full Name" text, "user" text);
create table orders (id int primary key, customer_id int not null references customers, total numeric, state mood);
create schema sales;
create table sales.artist (id int, name text);
create table salaries (id int);
create function order_total(int) returns numeric language sql as 'select total from orders where id = $1';`

func TestIssuesAndCorrections(t *testing.T) {
	db := read(t, testserver.Postgres(t).NewDatabase(t, shop).Config, sources.Coverage{Exclude: []string{"salaries"}})
	for sql, want := range map[string]string{
		"select email, order_total(id) from customers where id = $1": "",
		"select emial -- emial\nfrom custmers where custmers.email = 'emial'": "1: customers has no column emial [email]\n2: there is no table custmers [customers]\n" +
			"=> select email -- emial\nfrom customers where customers.email = 'emial'",
		"select name from artist":                                                            "1: there is no table artist [sales.artist]\n=> select name from sales.artist",
		"select fullname, usr from customers":                                                "1: customers has no column fullname [\"Full Name\"]\n1: customers has no column usr [\"user\"]\n=> select \"Full Name\", \"user\" from customers",
		"select name from customers":                                                         "1: customers has no column name [\"Full Name\" first_name last_name]",
		"select c.email,\no.email from customers c, orders o":                                "2: orders has no column email [c.email]",
		"select id from customers c join orders o on o.customer_id = c.id":                   "1: more than one column is called id [c.id o.id]",
		"insert into orders values (1, 1) on conflict (id)\ndo update set total = total + 1": "2: more than one column is called total [orders.total excluded.total]",
		"select x.total from orders o":                                                       "1: no table in FROM is called x [o]",
		"with recent as (select total as sum from orders) select sum from recnt":             "1: there is no table recnt [recent]\n=> with recent as (select total as sum from orders) select sum from recent",
		"select 1 from orders where state = 'shippd'":                                        "1: mood has no label shippd ['shipped' 'open']\n=> select 1 from orders where state = 'shipped'",
		"select order_totl(1)":                                                               "1: the database has no routine order_totl [order_total]?\n=> select order_total(1)",
		"insert into orders (id) values (1)":                                                 "1: an INSERT into orders leaves out the required column customer_id []",
		"select 1 from nothing_like_it":                                                      "1: there is no table nothing_like_it []",
		"create temp table t as select id from orders; select id from t":                     "",

		"select nope from salaries":             "gap: salaries is outside the connection's coverage, so its columns are not checked",
		"select nope from pg_class":             "gap: pg_class is not one of the database's own tables, so its columns are not checked",
		"select from from orders":               "gap: the statement was not read: its syntax is not understood",
		"alter table orders drop column total;": "gap: line 1 changes the structure: check it as a migration",
	} {
		t.Run(sql, func(t *testing.T) { gatewaytest.Same(t, told(check(db, sql)), want) })
	}
}

func TestWorkIsBounded(t *testing.T) {
	db := read(t, testserver.Postgres(t).NewDatabase(t, shop).Config, sources.Coverage{})
	var sql strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&sql, "select emial, nope%d from customers;\n", i)
	}
	work := 0
	result := sqlcheck.Check(db, sql.String(), func(more int) bool { work += more; return true })
	once := 0
	sqlcheck.Check(db, strings.Repeat("select email, id from customers;\n", 2000), func(more int) bool { once += more; return true })
	if len(result.Issues) != 50 || result.Corrected != "" || work > 40*once {
		t.Errorf("%d issues took %d units of work, and one reading takes %d", len(result.Issues), work, once)
	}
	gatewaytest.Same(t, result.Gaps, []string{"there are more issues than are listed"})

	refused := sqlcheck.Check(db, "select email from customers", func(int) bool { return false })
	if len(refused.Gaps) == 0 {
		t.Error("a check that was cut short is an all-clear")
	}
}
