package joinpath_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/joinpath"
	"github.com/schemagate/schemagate/internal/testserver"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/postgres"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	testserver.Main(m)
}

const shop = `
create table tenant (id int primary key);
create table "user" (id int primary key, tenant_id int references tenant, boss int references "user");
create table product (id int primary key, tenant_id int references tenant);
create table "order" (year int, "Number" int, buyer int references "user", seller int references "user", primary key (year, "Number"));
create table line (year int, n int, product_id int references product, foreign key (year, n) references "order");
create table payment (at date, user_id int) partition by range (at);
create table payment_1 partition of payment for values from ('2020-01-01') to ('2021-01-01');
create table payment_2 partition of payment for values from ('2021-01-01') to ('2022-01-01');
alter table payment_1 add foreign key (user_id) references "user";
alter table payment_2 add foreign key (user_id) references "user";
create schema archive;
create table archive.product (id int references product);
create view names as select 1 as id;`

func TestPathsAreSQLThatTheServerTakes(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, shop)
	snapshot, conn := sourcetest.Reader{Driver: postgres.Driver{}, Config: db.Config}.Objects(t), db.Connect(t)
	for tables, want := range map[string]string{
		"order user": `FROM "order" JOIN "user" ON "user".id = "order".buyer | FROM "order" JOIN "user" ON "user".id = "order".seller`,
		"line order": `FROM line JOIN "order" ON "order".year = line.year AND "order"."Number" = line.n`,
		"user product": `FROM "user" JOIN tenant ON tenant.id = "user".tenant_id JOIN product ON product.tenant_id = tenant.id (shares tenant)` +
			` | FROM "user" JOIN "order" ON "order".buyer = "user".id JOIN line ON line.year = "order".year AND line.n = "order"."Number" JOIN product ON product.id = line.product_id`,
		"payment_2 tenant user":   `FROM payment JOIN "user" ON "user".id = payment.user_id JOIN tenant ON tenant.id = "user".tenant_id`,
		"archive.product product": `FROM archive.product JOIN product ON "public".product.id = archive.product.id`,
		"user names":              "no foreign keys lead from user to names: names has none, and none refers to it",
		"user prodcut":            `there is no table "prodcut"; did you mean "product"?`,
		"user public.user":        "name at least two different tables",
	} {
		paths, err := joinpath.Find(snapshot, strings.Fields(tables))
		var told []string
		if err != nil {
			told = append(told, err.Error())
		}
		for _, path := range paths {
			_, err := conn.Exec(t.Context(), "select 1 "+path.SQL())
			testserver.Must(t, err)
			text := strings.ReplaceAll(path.SQL(), "\n", " ")
			for _, join := range path.Joins {
				if join.Shares != "" {
					text += " (shares " + join.Shares + ")"
				}
			}
			told = append(told, text)
		}
		gatewaytest.Same(t, strings.Join(told, " | "), want)
	}

	var reserved []string
	testserver.Must(t, conn.QueryRow(t.Context(), `select array_agg(word) from pg_get_keywords() where catcode in ('R', 'T')`).Scan(&reserved))
	for _, word := range reserved {
		gatewaytest.Same(t, lex.Identifier(sources.PostgreSQL.Traits(), word), `"`+word+`"`)
	}
}

func TestTheFirstPathIsShortest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(2, 12).Draw(t, "tables")
		structure := sources.Structure{Rules: sources.DefaultRules(sources.Config{Dialect: sources.PostgreSQL})}
		id := func(i int) sources.TableID { return sources.TableID{Namespace: "public", Name: fmt.Sprint("t", i)} }
		var keys [][2]int
		for from := range count {
			table := sources.Table{TableID: id(from), Kind: sources.KindTable}
			for i, to := range rapid.SliceOfN(rapid.IntRange(0, count-1), 0, 2).Draw(t, "keys") {
				table.ForeignKeys = append(table.ForeignKeys, sources.ForeignKey{Fields: []string{fmt.Sprint("k", i)}, Target: id(to), TargetFields: []string{"id"}})
				keys = append(keys, [2]int{from, to}, [2]int{to, from})
			}
			structure.Tables = append(structure.Tables, table)
		}
		distance := map[int]int{0: 0}
		for round := range count {
			for _, key := range keys {
				_, known := distance[key[1]]
				if d, reached := distance[key[0]]; reached && d == round && !known {
					distance[key[1]] = round + 1
				}
			}
		}
		paths, err := joinpath.Find(sources.NewSnapshot(structure, time.Time{}), []string{"t0", "t1"})
		if want, connected := distance[1]; connected != (err == nil) || connected && len(paths[0].Joins) != want {
			t.Fatalf("t1 is %d joins away; got %v, %v", want, paths, err)
		}
	})
}
