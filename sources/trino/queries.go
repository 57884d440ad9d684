package trino

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

const informationSchema = "information_schema"

// isSystem knows pg_catalog too, which the PostgreSQL connector shows.
func isSystem(schema string) bool { return schema == informationSchema || schema == "pg_catalog" }

// The server loads every table of a catalog unless a query's condition has a form that it can pass on.
const (
	// information_schema passes on this many schemas or tables in one condition.
	maxListed = 100
	// system.metadata passes on one, so each takes a branch of its own. A query has at most 150 stages.
	maxBranches = 20
)

// scope is the tables that a query is about. It may answer for others too.
type scope struct {
	whole bool
	// tables are sorted, and in lower case.
	tables []sources.TableID
}

func (s scope) bySchema() (groups [][]sources.TableID) {
	for rest := s.tables; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(id sources.TableID) bool { return id.Namespace != rest[0].Namespace })
		if end < 0 {
			end = len(rest)
		}
		groups, rest = append(groups, rest[:end]), rest[end:]
	}
	return groups
}

// schemas is a condition for information_schema that keeps all tables of the scope's schemas.
func (s scope) schemas() string {
	groups := s.bySchema()
	if s.whole || len(groups) > maxListed {
		return ""
	}
	names := make([]string, len(groups))
	for i, group := range groups {
		names[i] = literal(group[0].Namespace)
	}
	return " WHERE table_schema IN (" + strings.Join(names, ", ") + ")"
}

// listed is a condition for information_schema that is as narrow as the server can use.
func (s scope) listed() string {
	if s.whole || len(s.tables) > maxListed {
		return s.schemas()
	}
	var conditions []string
	for _, group := range s.bySchema() {
		names := make([]string, len(group))
		for i, id := range group {
			names[i] = literal(id.Name)
		}
		conditions = append(conditions, "table_schema = "+literal(group[0].Namespace)+" AND table_name IN ("+strings.Join(names, ", ")+")")
	}
	return " WHERE (" + strings.Join(conditions, " OR ") + ")"
}

// branches repeats a query of system.metadata for each table, or else for each schema, or else just once.
func (s scope) branches(query, nameColumn string) (queries []string) {
	groups := s.bySchema()
	switch {
	case s.whole || len(groups) > maxBranches:
		return []string{query}
	case len(s.tables) > maxBranches:
		for _, group := range groups {
			queries = append(queries, query+" AND schema_name = "+literal(group[0].Namespace))
		}
	default:
		for _, id := range s.tables {
			queries = append(queries, query+" AND schema_name = "+literal(id.Namespace)+" AND "+nameColumn+" = "+literal(id.Name))
		}
	}
	return queries
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (c *conn) informationSchema(table string) string {
	return sources.Quote(c.catalog) + "." + informationSchema + "." + table
}

func (c *conn) systemMetadata(table string) string {
	return "system.metadata." + table + " WHERE catalog_name = " + literal(c.catalog)
}

// relation is what the server said of a table or a view.
type relation struct {
	// listed is unset for one that only other topics name, such as a table's hidden companions.
	listed  bool
	kind    sources.TableKind
	comment string
	columns []column
	// text is a view's query. Its literals are data: never store or log it.
	text string
	// failed is set where asking about it gave an error, or no answer in time.
	failed bool
}

type column struct {
	sources.Field
	position  int
	partition bool
}

type relations map[sources.TableID]*relation

// names lists those that were listed, sorted.
func (rs relations) names() (ids []sources.TableID) {
	for id, r := range rs {
		if r.listed {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, sources.TableID.Compare)
	return ids
}

// topic is one thing that can be asked of tables.
type topic struct {
	// values are a schema, a table's name, and whatever add takes.
	values []string
	from   func(*conn, scope) []string
	add    func(r *relation, values []string)
}

var (
	// A listing is by schema, since one by name loads the table, and leaves it out if that fails.
	listing = &topic{
		values: []string{"table_schema", "table_name", "table_type"},
		from:   func(c *conn, s scope) []string { return []string{c.informationSchema("tables") + s.schemas()} },
		add: func(r *relation, values []string) {
			r.listed = true
			if values[0] == "VIEW" && r.kind == sources.KindTable {
				r.kind = sources.KindView
			}
		},
	}
	columns = &topic{
		values: []string{"table_schema", "table_name", "cast(ordinal_position AS varchar)", "column_name", "data_type", "is_nullable", "comment", "extra_info"},
		from:   func(c *conn, s scope) []string { return []string{c.informationSchema("columns") + s.listed()} },
		add: func(r *relation, values []string) {
			position, _ := strconv.Atoi(values[0])
			field := sources.Field{Name: values[1], Type: values[2], Nullable: values[3] != "NO", Comment: values[4]}
			r.columns = append(r.columns, column{field, position, values[5] == "partition key"})
		},
	}
	comments = &topic{
		values: []string{"schema_name", "table_name", "comment"},
		from:   func(c *conn, s scope) []string { return s.branches(c.systemMetadata("table_comments"), "table_name") },
		add:    func(r *relation, values []string) { r.comment = values[0] },
	}
	views = &topic{
		values: []string{"table_schema", "table_name", "view_definition"},
		from:   func(c *conn, s scope) []string { return []string{c.informationSchema("views") + s.listed()} },
		add:    func(r *relation, values []string) { r.text = values[0] },
	}
	// information_schema takes a materialized view for a table.
	materializedViews = &topic{
		values: []string{"schema_name", "name", "definition"},
		from:   func(c *conn, s scope) []string { return s.branches(c.systemMetadata("materialized_views"), "name") },
		add:    func(r *relation, values []string) { r.kind, r.text = sources.KindMaterializedView, values[0] },
	}
)

// ask has all topics in one query, for the length of which the server keeps each table that it has loaded.
func (c *conn) ask(ctx context.Context, about scope, topics ...*topic) (relations, error) {
	found := relations{}
	if !about.whole && len(about.tables) == 0 {
		return found, nil
	}
	var branches []string
	for number, t := range topics {
		padding := strings.Repeat(", NULL", len(row{})-1-len(t.values))
		for _, from := range t.from(c, about) {
			branches = append(branches, fmt.Sprintf("SELECT '%d', %s%s FROM %s", number, strings.Join(t.values, ", "), padding, from))
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	rows := 0
	err := c.query(ctx, strings.Join(branches, "\nUNION ALL "), func(r *row) {
		number, err := strconv.Atoi(r[0])
		id := sources.TableID{Namespace: r[1], Name: r[2]}
		rows++
		switch {
		case err != nil || number < 0 || number >= len(topics):
			stop(errNotTrino)
		case len(found) > maxRelations || rows > maxRows:
			stop(errTooLarge)
		case !isSystem(id.Namespace):
			if found[id] == nil {
				found[id] = &relation{kind: sources.KindTable}
			}
			topics[number].add(found[id], r[3:])
		}
	})
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	return found, err
}

// These are above the limits of a snapshot, which apply after include and exclude.
const (
	maxRelations = 2 * sources.MaxTables
	maxRows      = 2 * sources.MaxFields
)

var errTooLarge = &sources.Failure{Reason: sources.ReasonOther, Detail: fmt.Sprintf("it has more than %d tables or %d fields", maxRelations, maxRows)}
