package trino

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

// partitionReaders give each table its storage, or say that it is hidden. They go by the connector's
// name. Of any other connector's partitions nothing is known.
var partitionReaders = map[string]func(*conn, context.Context, []*sources.Table, relations) error{
	"hive":       (*conn).markedKeys,
	"iceberg":    (*conn).icebergKeys,
	"delta_lake": (*conn).declaredKeys,
}

// keyPart is a column, or a field inside one, and what Iceberg makes of it.
type keyPart struct{ transform, field string }

// setKey reports false, and does nothing, unless each part is of one of the table's columns.
func setKey(table *sources.Table, parts []keyPart) bool {
	var storage object.Storage
	var texts []string
	for _, part := range parts {
		column := columnOf(table, part.field)
		if column == "" {
			return false
		}
		if !slices.Contains(storage.PartitionFields, column) {
			storage.PartitionFields = append(storage.PartitionFields, column)
		}
		text := quoteIfNeeded(column) + strings.TrimPrefix(part.field, column)
		if part.transform != "" {
			text = part.transform + "(" + text + ")"
		}
		texts = append(texts, text)
	}
	if len(parts) > 0 {
		storage.PartitionKey.Text = "(" + strings.Join(texts, ", ") + ")"
	}
	table.Objects = append(table.Objects, object.Storages.Object(storage))
	return true
}

// columnOf finds the column that a name is, or is inside. It is empty if there is none.
func columnOf(table *sources.Table, name string) string {
	if table.FieldAt([]string{name}) != nil {
		return name
	}
	outer, path, _ := strings.Cut(name, ".")
	if field := table.FieldAt([]string{outer}); field != nil && holds(field.Type, path) {
		return outer
	}
	return ""
}

// markedKeys reads Hive's, whose columns say so themselves.
func (*conn) markedKeys(_ context.Context, tables []*sources.Table, found relations) error {
	for _, table := range tables {
		var parts []keyPart
		for _, column := range found[table.TableID].columns {
			if column.partition {
				parts = append(parts, keyPart{field: column.Name})
			}
		}
		setKey(table, parts)
	}
	return nil
}

// companions is the columns of each table's hidden "$partitions". The type of the one called partition
// has a field for each part of the key, and for each that it had before.
var companions = &topic{
	values: []string{"table_schema", "substr(table_name, 1, length(table_name) - length('$partitions'))", "column_name", "data_type"},
	from: func(c *conn, s scope) (branches []string) {
		for group := range slices.Chunk(s.tables, maxListed) {
			group = slices.Clone(group)
			for i := range group {
				group[i].Name += "$partitions"
			}
			branches = append(branches, c.informationSchema("columns")+scope{tables: group}.listed()+" AND column_name IN ('partition', 'record_count')")
		}
		return branches
	},
	add: func(r *relation, values []string) {
		r.columns = append(r.columns, column{Field: sources.Field{Name: values[0], Type: values[1]}})
	},
}

func (c *conn) icebergKeys(ctx context.Context, tables []*sources.Table, _ relations) error {
	// Tables are worth having without their keys.
	limited, stop := context.WithTimeoutCause(ctx, share(timeLeft(ctx), giveUpAfter), errTooSlow)
	defer stop()
	var unknown []*sources.Table
	for group := range slices.Chunk(tables, maxListed*maxBranches) {
		var about scope
		for _, table := range group {
			about.tables = append(about.tables, table.TableID)
		}
		found, err := c.ask(limited, about, companions)
		if err != nil && !mayBeOneTables(err) && !errors.Is(err, errTooSlow) {
			return err
		}
		for _, table := range group {
			if r := found[table.TableID]; err != nil || r == nil || !setKey(table, icebergKey(table, r.columns)) {
				unknown = append(unknown, table)
			}
		}
	}
	return c.declaredKeys(ctx, unknown, nil)
}

// derivedName is what Trino and Spark call a part that has a transform.
var derivedName = regexp.MustCompile(`^(?s)(.+)_(year|month|day|hour|bucket|trunc|null)(?:_\d+)?$`)

func icebergKey(table *sources.Table, companion []column) (parts []keyPart) {
	for _, column := range companion {
		if column.Name != "partition" {
			continue
		}
		row := parseType(column.Type)
		if row == nil || row.kind != "row" {
			return []keyPart{{}} // It is of no column, so the key stays unknown.
		}
		for _, member := range row.members {
			part := keyPart{field: strings.ToLower(member.name)}
			if derived := derivedName.FindStringSubmatch(part.field); derived != nil && columnOf(table, part.field) == "" {
				transform := strings.NewReplacer("trunc", "truncate", "null", "void").Replace(derived[2])
				part = keyPart{transform, derived[1]}
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// declaredKeys takes a query for each table, and the right to see how it was made.
func (c *conn) declaredKeys(ctx context.Context, tables []*sources.Table, _ relations) error {
	err := eachInTime(ctx, tables, func(ctx context.Context, table *sources.Table) {
		var statement string
		err := c.query(ctx, "SHOW CREATE TABLE "+c.qualified(table.TableID), func(r *row) { statement = r[0] })
		if err == nil {
			setKey(table, declaredKey(statement))
		} else if isNamed(err, "PERMISSION_DENIED") {
			table.Objects = append(table.Objects, object.HiddenKinds.Object(object.Hidden{Kind: object.Storages.Name, Grant: "the right to SHOW CREATE TABLE"}))
		}
	})
	for _, table := range tables {
		if len(table.Objects) == 0 {
			table.Objects = append(table.Objects, object.HiddenKinds.Object(object.Hidden{Kind: object.Storages.Name}))
		}
	}
	return err
}

func (c *conn) qualified(id sources.TableID) string {
	return sources.Quote(c.catalog) + "." + sources.Quote(id.Namespace) + "." + sources.Quote(id.Name)
}

func isNamed(err error, name string) bool {
	failed, ok := errors.AsType[*queryError](err)
	return ok && failed.Name == name
}

// declaredKey reads a CREATE TABLE. Delta's property lists names, and Iceberg's expressions.
func declaredKey(statement string) (parts []keyPart) {
	traits := Dialect.Traits()
	tokens := lex.All(traits, statement)
	properties, _ := tokens.From(tokens.Find("with")).Enclosed()
	for _, property := range properties.Split(",") {
		for _, token := range property {
			switch {
			case token.Kind != lex.String:
			case property[0].Is("partitioned_by"):
				parts = append(parts, keyPart{field: strings.ToLower(token.Value(traits))})
			case property[0].Is("partitioning"):
				parts = append(parts, partOf(lex.All(traits, token.Value(traits))))
			}
		}
	}
	return parts
}

// partOf leaves out a transform's width, which "$partitions" does not tell either.
func partOf(expression lex.Tokens) (part keyPart) {
	if expression.At(1).Is("(") {
		part.transform, expression = strings.ToLower(expression[0].Text), expression[2:]
	}
	part.field = strings.ToLower(expression.At(0).Text)
	return part
}
