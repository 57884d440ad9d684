//go:build trino

package trino_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/impacttest"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestOnTrinoImpactNamesTheViewsThatTheServerRejects(t *testing.T) {
	server := testserver.Trino(t, "lake.shop")
	server.Exec(t, "lake.shop",
		`create table customers (id bigint, name varchar, "Full Name" varchar, tier bigint, addr row(city varchar, geo row(lat double)), tags map(varchar, varchar))`,
		"create table orders (id bigint, customer_id bigint, total double, status varchar, note varchar, at timestamp(6) with time zone, items array(row(sku varchar, qty integer)))")
	content, err := os.ReadFile("testdata/views.sql")
	must(t, err)
	queries := map[string]string{}
	for i, query := range strings.Split(strings.TrimSpace(string(content)), "\n")[1:] {
		name := fmt.Sprint("v", i+2)
		queries[name] = query
		server.Exec(t, "lake.shop", "create view "+name+" as "+query)
	}
	r := reader(server, "reader", "lake")
	var targets []string
	for _, table := range []string{"shop.customers", "shop.orders"} {
		for _, field := range r.Read(t).Table(table).Fields {
			targets = append(targets, table+" "+field.Name)
		}
	}
	impacts := impacttest.Drops(t, r, targets...)

	rejections, inexact := 0, map[string]bool{}
	for _, target := range targets {
		table, field, _ := strings.Cut(target, " ")
		server.Exec(t, "lake.shop", "alter table "+table+" rename column "+sourcetest.Quote(field)+" to gone")
		for name, query := range queries {
			_, rejected := server.Query("lake.shop", "explain (type validate) select * from "+name)
			line := target + ": shop." + name + " "
			found := slices.IndexFunc(impacts, func(impact string) bool { return strings.HasPrefix(impact, line) })
			if rejected != nil {
				rejections++
			}
			unsure := found >= 0 && !strings.HasSuffix(impacts[found], "certain: true")
			if unsure {
				inexact[name] = true
			}
			// What a table function makes of its input is not known.
			if (rejected != nil) != (found >= 0) || unsure && !strings.Contains(query, "from table(") {
				t.Errorf("without %s: %s\nthe server says: %.90v\nimpact says: %q", target, query, rejected, impacts[max(found, 0):found+1])
			}
		}
		server.Exec(t, "lake.shop", "alter table "+table+" rename column gone to "+sourcetest.Quote(field))
	}
	for _, impact := range impacts {
		if strings.Contains(impact, ": gap: ") {
			t.Error(impact)
		}
	}
	t.Logf("%d views, %d of them uncertain, %d columns, %d rejections", len(queries), len(inexact), len(targets), rejections)
}

func TestOnTrinoAViewReadsTheTablesOfTheSessionThatMadeIt(t *testing.T) {
	server := testserver.Trino(t, "lake.raw", "lake.marts", "hive.old")
	server.Exec(t, "lake.raw", "create table orders (id bigint, note varchar)", "create table marts.orders (id bigint)", "create table only_raw (id bigint)",
		"create view marts.unique_name as select id from only_raw", "create view marts.shared_name as select id from orders",
		"create materialized view marts.kept as select id from only_raw")
	server.Exec(t, "hive.old", "create table archive (id bigint)", "create view lake.marts.elsewhere as select id from archive")
	r := reader(server, "reader", "lake")
	sourcetest.Equal(t, "impacts", impacttest.Drops(t, r, "raw.only_raw id", "raw.orders id", "raw.orders note", "marts.orders id"), []string{
		"raw.only_raw id: marts.kept READS, certain: true",
		"raw.only_raw id: marts.unique_name READS, certain: true",
		"raw.orders id: marts.shared_name READS, certain: true",
	})
	sourcetest.Equal(t, "a view from another catalog's session", r.Views(t)["elsewhere"].SQL, `SELECT id FROM "hive"."old"."archive"`)

	// These views have no table in their plans.
	server.Exec(t, "lake.raw", "create or replace view marts.shared_name as select id from orders where false")
	server.Exec(t, "hive.old", "create or replace view lake.marts.elsewhere as select id from archive where false")
	sourcetest.Equal(t, "impacts without plans", impacttest.Drops(t, r, "raw.orders id"), []string{
		"raw.orders id: marts.shared_name READS, certain: false",
		`raw.orders id: gap: connection "shop" has views whose sources are not known: marts.elsewhere (it names tables without their catalog, and the server did not tell which is meant)`,
	})
}
