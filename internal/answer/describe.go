package answer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/internal/schemadoc"
	"github.com/schemagate/schemagate/sources"
)

// Describe asks for all that is needed to write SQL for a table.
type Describe struct {
	In
	Table string `json:"table" jsonschema:"A table or view, such as orders or sales.orders."`
	Reading
	Paging
	// Path has the schemas in which a bare name is looked for first.
	Path []string `json:"-"`
}

const describeQuery = `query ($connection: String!, $table: String!, $policy: CachePolicy!) {
  connection(name: $connection) {
    snapshot(cachePolicy: $policy) {
      origin capturedAt
      table(name: $table) {
        name kind sampled objectsRead estimatedRows partitionKey rowSecurity primaryKey warnings { message }
        owner tags comment documentation annotation { description }
        fields {
          name type nullable default identity generated dataType { labels baseType attributes }
          tags comment documentation annotation { description }
        }
        foreignKeys { ...Key onDelete }
        referencedBy { name foreignKeys { ...Key } }
        indexes { name partition keys unique method predicate valid }
        constraints { name partition kind expression }
        triggers { name partition timing events enabled routine { name } }
        policies { name command }
      }
    }
  }
}
fragment Key on ForeignKey { fields referencedTable referencedFields }`

const similarTablesQuery = `query ($connection: String!, $table: String!, $policy: CachePolicy!) {
  connection(name: $connection) { snapshot(cachePolicy: $policy) { similarTables(name: $table) tables(first: 0) { totalCount } } }
}`

type describedTable struct {
	Name, Kind, Owner, PartitionKey   string
	Sampled, ObjectsRead, RowSecurity bool
	EstimatedRows                     float64
	PrimaryKey                        []string
	notes
	Warnings     []struct{ Message string }
	Fields       []describedField
	ForeignKeys  []foreignKey
	ReferencedBy []struct {
		Name        string
		ForeignKeys []foreignKey
	}
	Indexes []struct {
		Name, Partition, Method, Predicate string
		Keys                               []string
		Unique, Valid                      bool
	}
	Constraints []struct{ Name, Partition, Kind, Expression string }
	Triggers    []struct {
		Name, Partition, Timing string
		Events                  []string
		Enabled                 bool
		Routine                 report.Named
	}
	Policies []struct{ Name, Command string }
}

type describedField struct {
	Name, Type, Default, Generated string
	Nullable                       *bool
	Identity                       bool
	DataType                       struct {
		Labels, Attributes []string
		BaseType           string
	}
	notes
}

type foreignKey struct {
	Fields, ReferencedFields  []string
	ReferencedTable, OnDelete string
}

// Answer has the fields first, then the joins, then the rest.
func (q Describe) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	connection, err := q.name(ctx, ask)
	if err != nil {
		return nil, err
	}
	var data struct {
		Connection struct {
			Snapshot *struct {
				Origin     string
				CapturedAt time.Time
				Table      kept[*describedTable]
			}
		}
	}
	for _, name := range schemadoc.Spellings(q.Table, q.Path) {
		variables := map[string]any{"connection": connection, "table": name, "policy": q.policy()}
		if err := ask(ctx, describeQuery, variables, &data); err != nil {
			return nil, err
		}
		if data.Connection.Snapshot == nil || data.Connection.Snapshot.Table.Value != nil {
			break
		}
	}
	snapshot := data.Connection.Snapshot
	if snapshot == nil {
		return nil, neverRead(connection)
	}
	table := snapshot.Table.Value
	if table == nil {
		return nil, noTable(ctx, ask, connection, q.Table, q.policy())
	}
	a := &Answer{Data: snapshot.Table.JSON}
	a.Head = []string{joined("; ", words(table.Kind)+" "+table.Name+" in "+connection, labelled("owner", quoted(table.Owner)), tagged(table.Tags),
		when(table.EstimatedRows > 0, fmt.Sprintf("about %.0f rows", table.EstimatedRows)), when(snapshot.Origin != "SOURCE", "as read "+ago(snapshot.CapturedAt)))}
	table.addGaps(a)
	a.Lines = table.texts()
	a.add("fields:")
	for _, field := range table.Fields {
		a.add("  %s", field.line())
	}
	table.addKeys(a)
	table.addObjects(a)
	return a, nil
}

func noTable(ctx context.Context, ask Ask, connection, table string, policy CachePolicy) error {
	var data struct {
		Connection struct {
			Snapshot struct {
				SimilarTables []string
				Tables        counted
			}
		}
	}
	if err := ask(ctx, similarTablesQuery, map[string]any{"connection": connection, "table": table, "policy": policy}, &data); err != nil {
		return err
	}
	if data.Connection.Snapshot.Tables.TotalCount == 0 {
		return fault.New(fault.NotFound, "%s shows no table at all: %s", connection, whyNoTables)
	}
	return fault.New(fault.NotFound, "%s has no table %.200q%s", connection, table, sources.DidYouMean(data.Connection.Snapshot.SimilarTables))
}

func neverRead(connection string) error {
	return fault.New(fault.NotFound, "nothing is recorded of %s yet", connection)
}

func (t *describedTable) addGaps(a *Answer) {
	for _, warning := range t.Warnings {
		a.Head = append(a.Head, "gap: "+warning.Message)
	}
	if t.Sampled {
		a.Head = append(a.Head, "gap: the fields are those of a sample")
	}
	if !t.ObjectsRead {
		a.Head = append(a.Head, "gap: indexes, defaults and triggers were not read")
	}
}

// texts has each that is there, under where it comes from.
func (n notes) texts() []string {
	texts := []string{labelled("description", quoted(n.description())), labelled("documentation", quoted(n.Documentation)), labelled("comment", quoted(n.Comment))}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func (f describedField) line() string {
	labels := make([]string, len(f.DataType.Labels))
	for i, label := range f.DataType.Labels {
		labels[i] = "'" + strings.ReplaceAll(label, "'", "''") + "'"
	}
	definition := joined(" ", f.Name, f.Type, enclosed(labels), enclosed(f.DataType.Attributes), when(f.DataType.BaseType != "", "("+f.DataType.BaseType+")"),
		when(f.Nullable != nil && !*f.Nullable, "not null"), when(f.Identity, "identity"), labelled("default", f.Default), labelled("generated as", f.Generated))
	return joined("; ", slices.Concat([]string{definition, tagged(f.Tags)}, f.texts())...)
}

func enclosed(names []string) string {
	return when(len(names) > 0, "("+strings.Join(names, ", ")+")")
}

// section adds a title and its lines, each once, if there are any.
func (a *Answer) section(title string, lines []string) {
	seen := map[string]bool{}
	for _, line := range lines {
		if len(seen) == 0 {
			a.add("%s:", title)
		}
		if !seen[line] {
			a.add("  %s", line)
		}
		seen[line] = true
	}
}

func (t *describedTable) addKeys(a *Answer) {
	if len(t.PrimaryKey) > 0 {
		a.add("primary key %s", enclosed(t.PrimaryKey))
	}
	var outward, inward []string
	for _, key := range t.ForeignKeys {
		action := when(key.OnDelete != "" && words(key.OnDelete) != "no action", "on delete "+words(key.OnDelete))
		outward = append(outward, joined(" ", enclosed(key.Fields), "->", key.ReferencedTable, enclosed(key.ReferencedFields), action))
	}
	for _, other := range t.ReferencedBy {
		for _, key := range other.ForeignKeys {
			if key.ReferencedTable == t.Name {
				inward = append(inward, joined(" ", other.Name, enclosed(key.Fields), "->", enclosed(key.ReferencedFields)))
			}
		}
	}
	a.section("refers to", outward)
	a.section("referred to by", inward)
}

// addObjects shows those of partitions once, without their names.
func (t *describedTable) addObjects(a *Answer) {
	name := func(own, partition string) string {
		if partition != "" {
			return "on partitions:"
		}
		return own
	}
	var indexes, constraints, triggers, policies []string
	for _, x := range t.Indexes {
		method := when(x.Method != "" && !strings.EqualFold(x.Method, "btree"), words(x.Method))
		indexes = append(indexes, joined(" ", name(x.Name, x.Partition), when(x.Unique, "unique"), method, enclosed(x.Keys), labelled("where", x.Predicate), when(!x.Valid, "invalid")))
	}
	for _, c := range t.Constraints {
		if c.Kind != "UNIQUE" { // Its index shows it.
			constraints = append(constraints, joined(" ", name(c.Name, c.Partition), words(c.Kind), c.Expression))
		}
	}
	for _, g := range t.Triggers {
		triggers = append(triggers, joined(" ", name(g.Name, g.Partition), words(g.Timing), words(strings.Join(g.Events, " or ")), labelled("runs", g.Routine.Name), when(!g.Enabled, "(disabled)")))
	}
	for _, p := range t.Policies {
		policies = append(policies, p.Name+" for "+words(p.Command))
	}
	if t.PartitionKey != "" {
		a.add("partitioned by %s", t.PartitionKey)
	}
	a.section("indexes", indexes)
	a.section("constraints", constraints)
	a.section("triggers", triggers)
	if t.RowSecurity {
		a.add("row security is on")
	}
	a.section("policies", policies)
}
