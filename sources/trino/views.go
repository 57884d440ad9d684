package trino

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

// Views gives the query of each view and materialized view.
//
// A name in it that lacks a schema or a catalog means those of the session that made the view, which
// need not be the view's own, and which the server does not show. They are worked out from which
// tables exist, or else from the view's plan, and written into the query.
func (c *conn) Views(ctx context.Context) ([]sources.ViewDefinition, error) {
	found, err := c.gather(ctx, scope{whole: true}, listing, views, materializedViews)
	if err != nil {
		return nil, err
	}
	catalog := &listedCatalog{name: c.catalog, relations: found, schemasWith: map[string][]string{}}
	names := found.names()
	for _, id := range names {
		catalog.schemasWith[id.Name] = append(catalog.schemasWith[id.Name], id.Namespace)
	}
	var all, unsure []*view
	for _, id := range names {
		if r := found[id]; r.kind != sources.KindTable || r.failed {
			v := catalog.newView(id, r.text)
			all = append(all, v)
			if len(v.homes) != 1 {
				unsure = append(unsure, v)
			}
		}
	}
	if err := eachInTime(ctx, unsure, c.askPlan); err != nil {
		return nil, err
	}
	definitions := make([]sources.ViewDefinition, len(all))
	for i, v := range all {
		definitions[i] = v.definition()
	}
	return definitions, nil
}

type listedCatalog struct {
	name string
	relations
	schemasWith map[string][]string
}

// home is a session's catalog and schema.
type home struct{ catalog, schema string }

type fullName struct {
	catalog string
	sources.TableID
}

func (h home) complete(r reference) fullName {
	parts := slices.Concat([]string{h.catalog, h.schema}[:max(3-len(r.parts), 0)], r.parts)
	return fullName{parts[0], sources.TableID{Namespace: parts[1], Name: parts[2]}}
}

type view struct {
	in         *listedCatalog
	id         sources.TableID
	text       string
	references []reference
	// homes are where it may have been made. They have no schema unless that matters.
	homes []home
	// broken is set where the server cannot run it.
	broken bool
}

func (c *listedCatalog) newView(id sources.TableID, text string) *view {
	v := &view{in: c, id: id, text: text, references: referencesIn(lex.All(Dialect.Traits(), text))}
	here := home{catalog: c.name}
	exists := func(h home, r reference) bool {
		name := h.complete(r)
		return name.TableID != id && (c.relations[name.TableID] != nil || isSystem(name.Namespace))
	}
	switch bare, inSchemas := v.withParts(1), v.withParts(2); {
	case len(bare) > 0:
		for _, schema := range c.schemasWith[bare[0].parts[0]] {
			if h := (home{c.name, schema}); !slices.ContainsFunc(bare, func(r reference) bool { return !exists(h, r) }) {
				v.homes = append(v.homes, h)
			}
		}
	case len(inSchemas) == 0, slices.ContainsFunc(inSchemas, func(r reference) bool { return exists(here, r) }):
		v.homes = []home{here}
	}
	return v
}

func (v *view) withParts(count int) []reference {
	return slices.DeleteFunc(slices.Clone(v.references), func(r reference) bool { return len(r.parts) != count })
}

// askPlan keeps the homes that agree with the tables in the view's plan. No row is read.
func (c *conn) askPlan(ctx context.Context, v *view) {
	var text string
	err := c.query(ctx, "EXPLAIN (TYPE IO, FORMAT JSON) SELECT * FROM "+c.qualified(v.id), func(r *row) { text = r[0] })
	var plan struct {
		Inputs []struct {
			Table struct {
				Catalog     string
				SchemaTable struct{ Schema, Table string }
			}
		} `json:"inputTableColumnInfos"`
	}
	if err != nil || json.Unmarshal([]byte(text), &plan) != nil {
		v.broken = isNamed(err, "INVALID_VIEW") || isNamed(err, "VIEW_IS_STALE")
		return
	}
	read, homes := map[fullName]bool{}, slices.Clone(v.homes)
	for _, input := range plan.Inputs {
		table := input.Table.SchemaTable
		read[fullName{input.Table.Catalog, sources.TableID{Namespace: table.Schema, Name: table.Table}}] = true
		h := home{catalog: input.Table.Catalog}
		if len(v.withParts(1)) > 0 {
			h.schema = table.Schema
		}
		if !slices.Contains(homes, h) {
			homes = append(homes, h)
		}
	}
	short := slices.Concat(v.withParts(1), v.withParts(2))
	homes = slices.DeleteFunc(homes, func(h home) bool {
		return slices.ContainsFunc(short, func(r reference) bool {
			name := h.complete(r)
			return !read[name] && (name.TableID == v.id || !v.in.isView(name)) // A plan shows only what is behind a view.
		})
	})
	// A plan with none of them may have been cut short, as by a filter that no row passes.
	if len(homes) > 0 && len(read) > 0 {
		v.homes = homes
	}
}

func (c *listedCatalog) isView(name fullName) bool {
	r := c.relations[name.TableID]
	return name.catalog == c.name && r != nil && r.kind != sources.KindTable
}

func (v *view) definition() sources.ViewDefinition {
	definition := sources.ViewDefinition{View: v.id, SQL: v.text}
	own := home{v.in.name, v.id.Namespace}
	switch {
	case v.text == "":
		definition.Problem = "the server does not give its text"
	case len(v.homes) == 1:
		definition.SQL = v.writtenIn(v.homes[0])
	case len(v.homes) == 0 && v.broken:
		definition.SQL = v.writtenIn(own)
	case len(v.homes) == 0 || slices.ContainsFunc(v.homes, func(h home) bool { return h.catalog != own.catalog }):
		definition.SQL, definition.Problem = "", "it names tables without their catalog, and the server did not tell which is meant"
	default:
		// Its own schema is the likeliest. What only Dependencies has counts as uncertain.
		definition.SQL, definition.Dependencies = v.writtenIn(own), v.candidates()
	}
	return definition
}

func (v *view) candidates() (refs []sources.Ref) {
	seen := map[sources.TableID]bool{}
	for _, h := range v.homes {
		for _, r := range v.references {
			if name := h.complete(r); name.catalog == v.in.name && !seen[name.TableID] {
				seen[name.TableID], refs = true, append(refs, sources.Ref{Table: name.TableID})
			}
		}
	}
	return refs
}

// writtenIn is the query with its tables' names in full, but for the connection's own catalog. It then
// reads the same in a copy of the catalog under another name.
func (v *view) writtenIn(h home) string {
	return respelled(lex.All(Dialect.Traits(), v.text), v.references, func(r reference) []string {
		name := h.complete(r)
		return withoutCatalog(v.in.name, []string{name.catalog, name.Namespace, name.Name})
	})
}

func withoutCatalog(catalog string, name []string) []string {
	if len(name) == 3 && name[0] == catalog {
		return name[1:]
	}
	return name
}

// digestOf is the same for a view in a copy of the catalog.
func (c *conn) digestOf(text string) object.View {
	tokens := lex.All(Dialect.Traits(), text)
	return object.ViewOf(Dialect, respelled(tokens, referencesIn(tokens), func(r reference) []string { return withoutCatalog(c.catalog, r.parts) }))
}
