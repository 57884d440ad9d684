package dbsql

import (
	"cmp"
	"slices"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// databaseOf returns nil where the connection has since been deleted, or pointed at another database.
func databaseOf(c *lineage.Compiler, from origin) *identity.Database {
	db := c.ReadThrough(from.Connection)
	if db != nil && identity.Target(db.Member(from.Connection).Connection) == from.Target {
		return db
	}
	return nil
}

// viewState describes a view whose definition has been read.
type viewState struct {
	// problem is set where not even the tables that it reads are known.
	problem string
}

func compileView(c *lineage.Compiler, facts *viewFacts) {
	db := databaseOf(c, facts.origin)
	if db == nil {
		return
	}
	// What a snapshot of the database lacks is a system table, or outside the connection's coverage.
	pulled := db.Member(facts.Connection).Snapshot != nil
	visible := func(n *lineage.Node) *lineage.Node {
		if n.Database == db && !n.Recorded && (pulled || !db.Covers(n.ID)) {
			return nil
		}
		return n
	}
	view := visible(c.Table(db.Defaults.Table(facts.View)))
	if view == nil {
		return
	}
	beside := db.Defaults
	beside.Schema = facts.View.Namespace
	scope := lineage.SQLScope(func(name []sources.Identifier) *lineage.Node {
		if n := c.Table(beside.Dataset(name...)); n.Recorded {
			return n
		}
		return visible(c.Table(db.Defaults.Dataset(name...)))
	})
	analysis := c.Analyze(facts.SQL, scope)
	addViewFlows(c, analysis, scope, view)
	addFloor(c, facts, view, func(id sources.TableID) *lineage.Node { return visible(c.Table(db.Defaults.Table(id))) })

	for l := range c.Links() {
		l.ByID = db.Rules.Dialect.Traits().ViewsBindByID
	}

	addViewCalls(c, db, facts, analysis, view)

	state := viewState{}
	if len(facts.Reads) == 0 && (len(analysis.Reads) == 0 || analysis.Cut()) && !facts.FieldsRecorded {
		state.problem = cmp.Or(facts.Problem, analysis.Problem)
	}
	c.Describe(view, &state)
}

func addViewFlows(c *lineage.Compiler, analysis sqlflow.Analysis, scope lineage.SQLScope, view *lineage.Node) {
	// A view may name its columns otherwise than its SELECT does.
	names := map[string]string{}
	if table := view.Structure(); table != nil && len(table.Fields) == len(analysis.Columns) && !slices.Contains(analysis.Columns, sqlflow.UnknownColumns) {
		for i, column := range analysis.Columns {
			names[column] = table.Fields[i].Name
		}
	}
	for _, read := range analysis.Reads {
		if from := scope.Node(read.TableRef); from != nil && from != view {
			c.Link(from, view).Uncertain = !read.Certain
		}
	}
	for _, flow := range analysis.Flows {
		if from := scope.Node(flow.From); from != nil && from != view {
			flags := lineage.FlagsOf(flow)
			if flow.ToField != "" && view.Database.Rules.Dialect.Traits().ViewsGoStale {
				flags &^= lineage.Starred
			}
			c.Pair(c.Link(from, view), flow.FromField, cmp.Or(names[flow.ToField], flow.ToField), flags)
		}
	}
}

// addViewCalls goes by the engine's record where that is whole, since it knows which overload is meant.
func addViewCalls(c *lineage.Compiler, db *identity.Database, facts *viewFacts, analysis sqlflow.Analysis, view *lineage.Node) {
	if !db.Rules.Dialect.Traits().ViewsBindByID {
		calls := c.LinkCalls(analysis.Calls, []*identity.Database{db}, view)
		hidden := func(l *lineage.Link) bool { return c.AssetOf(l.From, nil).(*catalog.Routine).Body == "" }
		synonym := func(read sqlflow.Read) bool { return read.Table == nil }
		if len(calls) > 0 && analysis.Problem == "" && !slices.ContainsFunc(calls, hidden) && !slices.ContainsFunc(analysis.Reads, synonym) {
			unlinkUnnamed(c, analysis)
		}
	}
	for _, id := range facts.Objects {
		if id.Kind != object.Routines.Name {
			continue
		}
		if routine := c.Object(db, sources.Ref{Object: id}); routine != nil {
			c.Link(routine, view).Uncertain = false
		}
	}
}

// unlinkUnnamed takes back the tables that only the engine's record has. Such a record may include those of a view's routines.
func unlinkUnnamed(c *lineage.Compiler, analysis sqlflow.Analysis) {
	for l := range c.Links() {
		if l.From.Recorded && !slices.ContainsFunc(analysis.Reads, func(read sqlflow.Read) bool { return read.Table == l.From.Structure() }) {
			c.Unlink(l)
		}
	}
}

// addFloor adds what the engine records and the SQL did not show. Where the engine records every
// field, it has the last word on which are read, and the SQL only says where they go.
func addFloor(c *lineage.Compiler, facts *viewFacts, view *lineage.Node, find func(sources.TableID) *lineage.Node) {
	recorded := map[*lineage.Link][]string{}
	for _, dependency := range facts.Reads {
		if from := find(dependency.Table); from != nil && from != view {
			parsed := c.Linked(from, view) != nil
			l := c.Link(from, view)
			l.Uncertain, recorded[l] = l.Uncertain || !parsed, append(recorded[l], dependency.Field)
		}
	}
	for l := range c.Links() {
		fields := recorded[l]
		if facts.FieldsRecorded {
			l.Uncertain = false
			if fields == nil {
				c.Unlink(l)
				continue
			}
			l.Pairs = slices.DeleteFunc(l.Pairs, func(p lineage.Pair) bool { return !slices.Contains(fields, p.From) })
		}
		for i := range l.Pairs {
			if p := &l.Pairs[i]; slices.Contains(fields, p.From) {
				p.Flags &^= lineage.Guessed
			} else if fields != nil && l.From.Recorded && l.From.Database.Rules.Dialect.Traits().ViewsBindByID {
				p.Flags |= lineage.Guessed // It is part of a whole row, which only changes its shape without it.
			}
		}
		for _, field := range fields {
			if field != "" && !slices.ContainsFunc(l.Pairs, func(p lineage.Pair) bool { return p.From == field }) {
				c.Pair(l, field, "", 0)
			}
		}
	}
}
