// Package sourcetest is the one suite that every driver passes. It describes a small database,
// has the driver's own test build it, and reads it back through a [sources.Engine].
package sourcetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/sources"
)

// RowValue is data. It is a column's default and the value in every text field of every row, and
// must never come out of a driver.
const RowValue = "value-that-must-stay-inside"

// Subject is a driver under test, and what its engine can do.
type Subject struct {
	Driver sources.Driver
	// Create builds the tables, in order, in a database that holds no others.
	Create func(t *testing.T, tables []Table) Database

	// Namespace is the default one, and OtherNamespace a second. Both are empty without schemas.
	Namespace, OtherNamespace string
	// TableCase and FieldCase are the rules that the driver must report. Under FoldUpper the
	// fixture's ordinary names are in upper case.
	TableCase, FieldCase sources.CaseRule
	// Respell, if set, is what the catalog makes of a name in quotes.
	Respell func(name string) string
	// Integer and Text are two types, as the driver shows them.
	Integer, Text string
	// SystemTables are names, as a user would type them, that must not resolve.
	SystemTables []string

	// Keys and Comments say what the fixture may hold.
	Keys, Comments bool
	// Documents is set where fields are inferred. Create then stores at least one document in each
	// collection, with a value in every field; order, nullability and _id are not compared.
	Documents bool
}

// Database is a fixture that has been built.
type Database struct {
	// Config signs in with the least rights that work.
	Config sources.Config
	// AddColumn appends a column to a table.
	AddColumn func(t *testing.T, table sources.TableID, column Column)
}

// Table describes a table or a view to build.
type Table struct {
	sources.TableID
	Comment     string
	Columns     []Column
	PrimaryKey  []string
	ForeignKeys []sources.ForeignKey
	// ViewOf, where set, makes this a view that selects Columns from that table.
	ViewOf *sources.TableID
}

// Column describes a column to build.
type Column struct {
	Name string
	// Type is Subject.Integer or Subject.Text.
	Type     string
	Required bool
	Comment  string
	// Default is empty or RowValue.
	Default string
}

// stored is how the catalog spells a name that was created without quotes.
func (s Subject) stored(name string) string {
	if s.TableCase == sources.FoldUpper {
		return strings.ToUpper(name)
	}
	return name
}

func (s Subject) quoted(name string) string {
	if s.Respell != nil {
		return s.Respell(name)
	}
	return name
}

func (s Subject) id(name string) sources.TableID {
	return sources.TableID{Namespace: s.Namespace, Name: s.stored(name)}
}

func (s Subject) fixture() []Table {
	names := func(list string) []string { return strings.Fields(s.stored(list)) }
	key := func(name string) Column { return Column{Name: s.stored(name), Type: s.Integer, Required: true} }
	number := func(name string) Column { return Column{Name: s.stored(name), Type: s.Integer} }
	text := func(name string) Column { return Column{Name: s.stored(name), Type: s.Text} }
	customers, orders := s.id("customers"), s.id("orders")

	tables := []Table{
		{TableID: customers, Comment: "People who buy; it's all here", PrimaryKey: names("id"), Columns: []Column{
			key("id"),
			{Name: s.stored("email"), Type: s.Text, Comment: "Endereço de e-mail"},
			{Name: s.quoted("Full Name"), Type: s.Text},
			{Name: s.stored("token"), Type: s.Text, Default: RowValue},
		}},
		// Neither key has the order of the columns or of their names.
		{
			TableID: orders, Columns: []Column{key("serial"), key("year"), number("customer_id")}, PrimaryKey: names("year serial"),
			ForeignKeys: []sources.ForeignKey{{Fields: names("customer_id"), Target: customers, TargetFields: names("id")}},
		},
		{
			TableID: s.id("order_lines"), Columns: []Column{number("n"), number("y"), number("buyer")},
			ForeignKeys: []sources.ForeignKey{
				{Fields: names("buyer"), Target: customers, TargetFields: names("id")},
				{Fields: names("y n"), Target: orders, TargetFields: names("year serial")},
			},
		},
		{TableID: sources.TableID{Namespace: s.Namespace, Name: s.quoted("Odd's Name")}, Columns: []Column{{Name: s.quoted("MixedCase"), Type: s.Integer}}},
		{TableID: s.id("a.b"), Columns: []Column{number("z")}},
		{TableID: s.id("订单"), Columns: []Column{number("金额")}},
		{TableID: s.id("pg_payments"), Columns: []Column{number("id")}},
		{TableID: s.id("sys_settings"), Columns: []Column{number("id")}},
		{TableID: s.id("contacts"), Columns: []Column{text("email")}, ViewOf: &customers},
	}
	if s.OtherNamespace != "" {
		tables = append(tables, Table{
			TableID: sources.TableID{Namespace: s.OtherNamespace, Name: customers.Name}, Columns: []Column{number("shop_id"), text("region")},
			ForeignKeys: []sources.ForeignKey{{Fields: names("shop_id"), Target: customers, TargetFields: names("id")}},
		})
	}
	for i := range tables {
		s.dropUnsupported(&tables[i])
	}
	return tables
}

func (s Subject) dropUnsupported(table *Table) {
	if !s.Keys {
		table.PrimaryKey, table.ForeignKeys = nil, nil
	}
	if !s.Comments {
		table.Comment = ""
		for i := range table.Columns {
			table.Columns[i].Comment = ""
		}
	}
}

// Quote is an identifier in standard SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Literal is a string in standard SQL.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Qualified is a table's name in standard SQL.
func Qualified(id sources.TableID) string {
	if id.Namespace == "" {
		return Quote(id.Name)
	}
	return Quote(id.Namespace) + "." + Quote(id.Name)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// SQL is the column's definition in standard SQL, without its comment.
func (c Column) SQL() string {
	definition := Quote(c.Name) + " " + c.Type
	if c.Default != "" {
		definition += " default " + Literal(c.Default)
	}
	if c.Required {
		definition += " not null"
	}
	return definition
}

// SQL is the statement that creates the table or view in standard SQL, without comments.
func (t Table) SQL() string {
	var names, parts []string
	for _, column := range t.Columns {
		names, parts = append(names, column.Name), append(parts, column.SQL())
	}
	if t.ViewOf != nil {
		return fmt.Sprintf("create view %s as select %s from %s", Qualified(t.TableID), quoteAll(names), Qualified(*t.ViewOf))
	}
	if len(t.PrimaryKey) > 0 {
		parts = append(parts, "primary key ("+quoteAll(t.PrimaryKey)+")")
	}
	for _, key := range t.ForeignKeys {
		parts = append(parts, fmt.Sprintf("foreign key (%s) references %s (%s)", quoteAll(key.Fields), Qualified(key.Target), quoteAll(key.TargetFields)))
	}
	return fmt.Sprintf("create table %s (%s)", Qualified(t.TableID), strings.Join(parts, ", "))
}
