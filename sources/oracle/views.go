package oracle

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/internal/flat"
)

var (
	//go:embed sql/definitions.sql
	definitionsSQL string
	//go:embed sql/dependencies.sql
	dependenciesSQL string
)

// TEXT_VC is cut at 4,000 bytes, or up to three sooner so as to end on a whole character.
const longestWholeText = 3996

// Views gives the text of each view that fits in TEXT_VC, and the tables that ALL_DEPENDENCIES records.
func (c *conn) Views(ctx context.Context) ([]sources.ViewDefinition, error) {
	synonyms, err := c.readSynonyms(ctx, flat.Filter{})
	if err != nil {
		return nil, err
	}
	tables, err := c.readTables(ctx, flat.Filter{})
	if err != nil {
		return nil, err
	}
	statements, err := c.readDefinitions(ctx, tables)
	if err != nil {
		return nil, err
	}
	dependencies, err := c.readDependencies(ctx, synonyms)
	if err != nil {
		return nil, err
	}
	_, views := flat.AsViews(synonyms.shown(c.rules), c.rules, tables.List())
	for _, table := range tables.List() {
		view := sources.ViewDefinition{View: table.TableID, SQL: statements[table.TableID], Dependencies: dependencies[table.TableID]}
		switch {
		case table.Kind == sources.KindMaterializedView:
			view.Problem = "a materialized view's text is kept only in a LONG column, which is not read"
		case table.Kind != sources.KindView:
			continue
		case view.SQL == "":
			view.Problem = "its text is hidden, or too long for ALL_VIEWS.TEXT_VC"
		}
		views = append(views, view)
	}
	return views, nil
}

// readDefinitions puts each query in a CREATE VIEW, since the dictionary keeps the view's own
// column names apart from it.
func (c *conn) readDefinitions(ctx context.Context, tables *catalog) (map[sources.TableID]string, error) {
	texts := map[sources.TableID]string{}
	var id sources.TableID
	var length sql.NullInt64
	var text sql.NullString
	err := c.Each(ctx, definitionsSQL, nil, []any{&id.Namespace, &id.Name, &length, &text}, func() {
		if text.Valid && tables.At(id) != nil && max(int(length.Int64), len(text.String)) <= longestWholeText {
			texts[id] = text.String
		}
	})
	if err != nil {
		return nil, err
	}
	err = c.readColumns(ctx, flat.Among(slices.Collect(maps.Keys(texts))), tables)
	for id, text := range texts {
		var names []string
		for _, field := range tables.At(id).Fields {
			names = append(names, flat.Quote(field.Name))
		}
		if names != nil {
			texts[id] = fmt.Sprintf("CREATE VIEW %s (%s) AS %s", flat.Quoted(id), strings.Join(names, ", "), text)
		}
	}
	return texts, err
}

func (c *conn) readDependencies(ctx context.Context, synonyms synonyms) (map[sources.TableID][]sources.Dependency, error) {
	dependencies := map[sources.TableID][]sources.Dependency{}
	var view, table sources.TableID
	return dependencies, c.Each(ctx, dependenciesSQL, nil, []any{&view.Namespace, &view.Name, &table.Namespace, &table.Name}, func() {
		if table.Namespace == public {
			table = synonyms.follow(table)
		}
		// What is still public belongs to Oracle, as DUAL does. A materialized view depends on its own table.
		dependency := sources.Dependency{Table: table}
		if table.Namespace != public && table.Name != "" && table != view && !slices.Contains(dependencies[view], dependency) {
			dependencies[view] = append(dependencies[view], dependency)
		}
	})
}
