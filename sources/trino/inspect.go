package trino

import (
	"context"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// The warnings of a table that is listed without its columns. The server does not say why it leaves one out.
const (
	leftOut  = "its columns cannot be read: its files are damaged or out of reach, or it has a format or a type that the catalog's connector lacks"
	failedOn = "its columns cannot be read: asked about it, the server failed or did not answer in time"
)

func (c *conn) List(ctx context.Context) (sources.NameRules, []sources.TableID, error) {
	found, err := c.ask(ctx, scope{whole: true}, listing)
	return c.rules, found.names(), err
}

func (c *conn) Read(ctx context.Context, selection sources.Selection) (*sources.Structure, error) {
	about, topics := c.scopeOf(selection), []*topic{listing, columns, comments, materializedViews}
	if selection.Objects {
		topics = append(topics, views)
	}
	found, err := c.gather(ctx, about, topics...)
	if err != nil {
		return nil, err
	}
	structure := &sources.Structure{Rules: c.rules}
	types := canonicalTypes{}
	for _, id := range about.among(found) {
		structure.Tables = append(structure.Tables, found[id].table(id, types))
	}
	if selection.All() && len(structure.Tables) == 0 {
		structure.Notices = []string{"the catalog shows no table; Trino hides those on which the account has no privilege"}
	}
	if selection.Objects {
		err = c.addObjects(ctx, structure, found)
	}
	return structure, err
}

func (c *conn) scopeOf(selection sources.Selection) scope {
	var ids []sources.TableID
	for _, id := range selection.Candidates(c.rules) {
		id = sources.TableID{Namespace: strings.ToLower(id.Namespace), Name: strings.ToLower(id.Name)}
		if id.Namespace != "" && !isSystem(id.Namespace) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, sources.TableID.Compare)
	return scope{whole: selection.All(), tables: slices.Compact(ids)}
}

func (r *relation) table(id sources.TableID, types canonicalTypes) sources.Table {
	table := sources.Table{TableID: id, Kind: r.kind, Comment: r.comment, Fields: make([]sources.Field, len(r.columns))}
	slices.SortFunc(r.columns, func(a, b column) int { return a.position - b.position })
	for i, column := range r.columns {
		table.Fields[i] = column.Field
		table.Fields[i].Type = types.of(column.Type)
	}
	if r.failed {
		table.Warning = failedOn
	} else if len(r.columns) == 0 {
		table.Warning = leftOut
	}
	if r.failed && r.kind == sources.KindTable {
		table.Kind = sources.KindUnknown // It may be a materialized view.
	}
	return table
}

func (c *conn) addObjects(ctx context.Context, structure *sources.Structure, found relations) error {
	structure.Kinds = []string{object.Views.Name, object.HiddenKinds.Name}
	var stored []*sources.Table
	for i := range structure.Tables {
		table := &structure.Tables[i]
		switch text := found[table.TableID].text; {
		case text != "":
			table.Objects = append(table.Objects, object.Views.Object(c.digestOf(text)))
		case table.Warning != "":
		case table.Kind == sources.KindTable:
			stored = append(stored, table)
		default:
			table.Objects = append(table.Objects, object.HiddenKinds.Object(object.Hidden{Kind: object.Views.Name}))
		}
	}
	connector, err := c.connector(ctx)
	if read := partitionReaders[connector]; read != nil {
		structure.Kinds = append(structure.Kinds, object.Storages.Name)
		err = read(c, ctx, stored, found)
	}
	return err
}
