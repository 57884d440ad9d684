package sources_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/schemagate/schemagate/sources"
)

var everyDialect = []sources.Dialect{sources.PostgreSQL, sources.MySQL, sources.SQLServer, sources.Oracle, sources.MongoDB, sources.SQLite}

func stockRules(dialect sources.Dialect) sources.NameRules {
	return sources.DefaultRules(sources.Config{Dialect: dialect, Database: "shop", User: "app"})
}

// structureOf builds tables from "namespace/name: field, nested>field".
func structureOf(dialect sources.Dialect, tables ...string) sources.Structure {
	structure := sources.Structure{Rules: stockRules(dialect)}
	for _, text := range tables {
		name, fields, _ := strings.Cut(text, ": ")
		table := sources.Table{TableID: sources.TableID{Namespace: structure.Rules.DefaultNamespace, Name: name}, Kind: sources.KindTable}
		if namespace, name, qualified := strings.Cut(name, "/"); qualified {
			table.TableID = sources.TableID{Namespace: namespace, Name: name}
		}
		for name := range strings.SplitSeq(fields, ", ") {
			field := sources.Field{Name: strings.ReplaceAll(name, ">", ".")}
			if field.Name != name {
				field.Path = strings.Split(name, ">")
			}
			table.Fields = append(table.Fields, field)
		}
		structure.Tables = append(structure.Tables, table)
	}
	return structure
}

func indexed(dialect sources.Dialect, tables ...string) *sources.Snapshot {
	return sources.NewSnapshot(structureOf(dialect, tables...), time.Now())
}

func TestTableNames(t *testing.T) {
	for dialect, c := range map[sources.Dialect]struct {
		tables []string
		// labels maps what is typed to the table found, or to nothing.
		labels map[string]string
	}{
		sources.PostgreSQL: {[]string{"users", "Users", "a.b", "a/b", "accounting/invoices", " padded ", `q"t`, "Émile", "émile", "Only"}, map[string]string{
			"users": "users", "Users": "Users", "USERS": "users", `"USERS"`: "", `"users"`: "users", "public.users": "users", "PUBLIC.Users": "Users",
			` "public" . "users" `: "users", "\tusers\r\n": "users", "\u00a0users": "users", "shop.public.users": "users", "other.public.users": "", "shop.users": "",
			`"a.b"`: `"a.b"`, "a.b": "a.b", "invoices": "", "Accounting.Invoices": "accounting.invoices", " padded ": " padded ", "padded": "",
			`"q""t"`: `"q""t"`, "ÉMILE": "Émile", "only": "", "[users]": "", "`users`": "", `"users`: "", `"users"x`: "", "users.": "", ".users": "", "": "",
		}},
		sources.SQLServer: {[]string{"Orders", "sales/Order Lines", "a]b"}, map[string]string{
			"orders": "Orders", "[dbo].[Orders]": "Orders", `"DBO"."ORDERS"`: "Orders", "shop..Orders": "Orders", "[SHOP].dbo.orders": "Orders", "other..Orders": "",
			"sales.order lines": "sales.Order Lines", "[sales].[Order Lines]": "sales.Order Lines", "[a]]b]": "a]b", "[Orders": "", "Order Lines": "",
		}},
		sources.Oracle: {[]string{"ORDERS", "Mixed", "HR/STAFF"}, map[string]string{
			"orders": "ORDERS", `"orders"`: "", "app.orders": "ORDERS", "Mixed": "Mixed", "mixed": "", "hr.staff": "HR.STAFF", "staff": "",
		}},
		sources.MySQL: {[]string{"contract", "CONTRACT", "order items", "a.b"}, map[string]string{
			"contract": "contract", "CONTRACT": "CONTRACT", "Contract": "", "`order items`": "order items", "`shop`.`contract`": "contract",
			"other.contract": "", "`a.b`": `"a.b"`, "a.b": "",
		}},
		sources.SQLite: {[]string{"Orders"}, map[string]string{"ORDERS": "Orders", "main.orders": "Orders", "[orders]": "Orders", "`orders`": "Orders", "temp.orders": ""}},
		sources.MongoDB: {[]string{"Orders", "fs.files"}, map[string]string{
			" Orders ": "Orders", "orders": "", `"Orders"`: "", "shop.Orders": "", "fs.files": "fs.files",
		}},
	} {
		snapshot := indexed(dialect, c.tables...)
		for typed, want := range c.labels {
			got := ""
			if table := snapshot.Table(typed); table != nil {
				got = table.Label()
			}
			if got != want {
				t.Errorf("%s: %q found %q, want %q", dialect, typed, got, want)
			}
		}
	}
}

func TestEveryLabelFindsItsOwnTable(t *testing.T) {
	part := rapid.StringOfN(rapid.RuneFrom([]rune("aA.\" []`é")), 1, 4, -1)
	rapid.Check(t, func(t *rapid.T) {
		structure := sources.Structure{Rules: stockRules(rapid.SampledFrom(everyDialect).Draw(t, "dialect"))}
		ids := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) sources.TableID {
			id := sources.TableID{Namespace: structure.Rules.DefaultNamespace, Name: part.Draw(t, "name")}
			if id.Namespace != "" && rapid.Bool().Draw(t, "qualified") {
				id.Namespace = part.Draw(t, "namespace")
			}
			return id
		}), rapid.ID).Draw(t, "tables")
		for _, id := range ids {
			structure.Tables = append(structure.Tables, sources.Table{TableID: id})
		}
		snapshot := sources.NewSnapshot(structure, time.Now())
		for _, table := range snapshot.Tables() {
			candidates := sources.Selection{Names: []string{table.Label()}}.Candidates(structure.Rules)
			if snapshot.Table(table.Label()) != table || !slices.Contains(candidates, table.TableID) {
				t.Fatalf("%q does not lead to %q", table.Label(), table.TableID)
			}
		}
		snapshot.Table(part.Draw(t, "anything") + part.Draw(t, "more"))
	})
}

func TestFieldNames(t *testing.T) {
	for dialect, c := range map[sources.Dialect]struct {
		fields  string
		matches map[string]string
	}{
		sources.PostgreSQL: {"id, ID, email, Full Name, a.b", map[string]string{
			"id": "id", "ID": "ID", "Id": "id", `"Id"`: "", " EMAIL ": "email", `"Full Name"`: "Full Name", "full name": "", "a.b": "a.b", `"a.b"`: "a.b", "a": "",
		}},
		sources.Oracle:    {"ID, Mixed", map[string]string{"id": "ID", `"id"`: "", "Mixed": "Mixed", "MIXED": ""}},
		sources.MySQL:     {"Email", map[string]string{"EMAIL": "Email", "`email`": "Email", "[email]": ""}},
		sources.SQLServer: {"Order Date", map[string]string{"[order date]": "Order Date", "Order": ""}},
		sources.MongoDB: {"person>name, person>born, a.b, k>x.y>z, items>*>qty, shared>*, users>*>role, users>*>at>day", map[string]string{
			"person": "person.name person.born", " person.name ": "person.name", "pers": "", "Person": "", "person.": "", "person.name.first": "",
			"a": "", "a.b": "a.b", "k.x": "", "k.x.y": "k.x.y.z",
			"items.anything.qty": "items.*.qty", "items.*.qty": "items.*.qty", "items.anything": "items.*.qty", "items.a.b.qty": "", "items..qty": "", "items.a.price": "",
			"shared.ana.b@example.com": "shared.*", "shared.https://example.com/a": "shared.*", "shared.a.b": "",
			"users.ana.b@example.com.role": "users.*.role", "users.ana@example.com.at": "users.*.at.day", "users.ana@example.com.rolle": "",
		}},
	} {
		table := indexed(dialect, "t: "+c.fields).Tables()[0]
		for typed, want := range c.matches {
			var got []string
			for _, field := range table.Match(typed) {
				got = append(got, field.Name)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: %q matched %q, want %q", dialect, typed, got, want)
			}
		}
	}
}

func TestPartitionsAreTablesOnlyInPostgreSQL(t *testing.T) {
	for dialect, named := range map[sources.Dialect]bool{sources.PostgreSQL: true, sources.MySQL: false} {
		structure := structureOf(dialect, "events: at")
		structure.Tables[0].Partitions = []sources.TableID{{Namespace: structure.Rules.DefaultNamespace, Name: "p2026"}}
		snapshot := sources.NewSnapshot(structure, time.Now())
		parent := snapshot.Table("events")
		partition := snapshot.Partitions(parent)[0]
		if len(snapshot.Tables()) != 1 || partition.Parent() != parent || partition.Field("AT") == nil || (snapshot.Table("p2026") == partition) != named {
			t.Errorf("%s: %+v", dialect, partition)
		}
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"customers", "customer_notes", "orders", "order_items", "accounting.invoices", "id", "created_at", "t1", "t2", "t3", "t4"}
	for typed, want := range map[string]string{
		"custmers": "[customers]", "Customer": "[customers]", "odrers": "[orders]", "createdAt": "[created_at]", "OrderItems": "[order_items]",
		"invoices": "[accounting.invoices]", "billing.invoices": "[accounting.invoices]", "public.order": "[orders]", "di": "[id]",
		"t": "[t1 t2 t3]", "salaries": "[]", "订单": "[]", strings.Repeat("x", 1000): "[]",
	} {
		if got := fmt.Sprint(sources.Suggest(typed, slices.Values(known))); got != want {
			t.Errorf("%.20q: got %s, want %s", typed, got, want)
		}
	}
}
