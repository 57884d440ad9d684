package ddl

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/gate/postgres/lookup"
	"github.com/schemagate/schemagate/internal/gate/postgres/tree"
	"github.com/schemagate/schemagate/sources"
)

func (s *server) createView(v *ast.ViewStmt) {
	namespace := s.HomeOf(v.View)
	if slices.ContainsFunc(s.RelationsIn(v.Query), s.IsTemporary) {
		namespace = s.Temporary()
	}
	columns := s.ResultOf(v.Query).Renamed(tree.Words(v.Aliases))
	old := lookup.RelationIn(s.Database, namespace, v.View.Relname)
	switch {
	case v.Replace && old != nil && old.TableKind == sources.KindView:
		s.defineView(old, v.Query, columns)
	case v.Replace && old != nil && !old.Assumed:
		s.RefuseInvalid(wrongKind, old, "%s is no view")
	case s.Free(namespace, model.Table, v.View.Relname, false):
		s.makeFromQuery(namespace, v.View.Relname, sources.KindView, v.Query, columns)
	default:
		return
	}
	if view := lookup.RelationIn(s.Database, namespace, v.View.Relname); view != nil {
		s.Update(view.ID, func(t *model.Thing) { t.Rights = model.OfOwner })
		s.setViewOptions(view, v.Options)
	}
}

// setViewOptions notes security_invoker, which is on where it has no value.
func (s *server) setViewOptions(view *model.Thing, options []*ast.Node) {
	for _, option := range tree.All[ast.DefElem](options) {
		if option.Defname != "security_invoker" {
			continue
		}
		rights, value := model.OfCaller, option.Arg.GetString_().GetSval()
		if words := tree.Words(option.Arg.GetTypeName().GetNames()); len(words) > 0 {
			value = words[0]
		}
		if number := option.Arg.GetInteger(); Off(value) || number != nil && number.Ival == 0 {
			rights = model.OfOwner
		}
		s.Update(view.ID, func(t *model.Thing) { t.Rights = rights })
	}
}

func (s *server) createTableAs(c *ast.CreateTableAsStmt) {
	kind := sources.KindTable
	if c.Objtype == ast.ObjectType_OBJECT_MATVIEW {
		kind = sources.KindMaterializedView
	}
	if namespace := s.HomeOf(c.Into.Rel); s.Free(namespace, model.Table, c.Into.Rel.Relname, c.IfNotExists) {
		s.makeFromQuery(namespace, c.Into.Rel.Relname, kind, c.Query, s.ResultOf(c.Query).Renamed(tree.Words(c.Into.ColNames)))
		s.lastUntil(c.Into.OnCommit, lookup.RelationIn(s.Database, namespace, c.Into.Rel.Relname))
	}
}

// makeFromQuery reads the query first, so that the new table cannot hide one that it reads.
func (s *server) makeFromQuery(namespace *model.Thing, name string, kind sources.TableKind, query *ast.Node, columns lookup.Result) {
	code := dbcode.Reduce(s.Catalog(s.Path), sources.Code{Of: sources.Ref{Table: sources.TableID{Namespace: namespace.Name, Name: name}}, SQL: queryText(query)})
	refusals := len(s.Refusals)
	needs := s.Bind(code, query)
	table := s.newTable(namespace, name, kind)
	s.addResult(table, columns.Columns)
	s.Update(table.ID, func(t *model.Thing) {
		t.Opaque = columns.Open || len(s.Refusals) > refusals
		if t.IsView() {
			t.Code, t.Needs, t.ReadOnly = code, needs, kind == sources.KindView && readOnly(query)
		}
	})
}

// readOnly reports whether a view's query has a form that the server cannot write through.
func readOnly(query *ast.Node) bool {
	q := query.GetSelectStmt()
	return q != nil && (len(q.FromClause) != 1 || q.FromClause[0].GetRangeVar() == nil || q.WithClause != nil || q.HavingClause != nil ||
		len(q.DistinctClause)+len(q.GroupClause) > 0 || q.LimitCount != nil || q.LimitOffset != nil)
}

// queryText leaves out INTO.
func queryText(query *ast.Node) string {
	first := firstSelect(query)
	if into := first.GetIntoClause(); into != nil {
		first.IntoClause = nil
		defer func() { first.IntoClause = into }()
	}
	return tree.Deparse(query)
}

func firstSelect(query *ast.Node) *ast.SelectStmt {
	first := query.GetSelectStmt()
	for first.GetLarg() != nil {
		first = first.Larg
	}
	return first
}

func (s *server) addResult(table *model.Thing, columns []lookup.ResultColumn) {
	for _, column := range columns {
		if s.Child(table, model.Column, column.Name) != nil {
			s.Refuse(model.Refusal{State: "duplicate_column", Subject: table.ID, Message: s.Describe(table) + " would have two columns named " + column.Name})
			continue
		}
		s.Create(model.Thing{Kind: model.Column, Parent: table.ID, Name: column.Name, Type: column.Type})
	}
}

// defineView replaces a view's query. It may only add columns, at the end.
func (s *server) defineView(view *model.Thing, query *ast.Node, now lookup.Result) {
	old := s.Columns(view)
	for i, column := range old {
		switch {
		case now.Open || view.Opaque:
		case i >= len(now.Columns):
			s.RefuseInvalid(badTable, view, "%s cannot lose its column %s: drop it first", column.Name)
		case now.Columns[i].Name != column.Name:
			s.RefuseInvalid(badTable, view, "%s has the column %s, and cannot have %s in its place: drop it first", column.Name, now.Columns[i].Name)
		case now.Columns[i].Type.Text != "" && column.Type.Text != "" && !s.SameType(now.Columns[i].Type, column.Type):
			s.RefuseInvalid(badTable, column, "%s cannot change type from %s to %s: drop its view first", s.Spell(column.Type), s.Spell(now.Columns[i].Type))
		}
	}
	code := s.Reduce(view, queryText(query))
	needs := s.Bind(code, query)
	s.addResult(view, slices.DeleteFunc(slices.Clone(now.Columns), func(c lookup.ResultColumn) bool {
		return slices.ContainsFunc(old, func(t *model.Thing) bool { return t.Name == c.Name })
	}))
	s.Update(view.ID, func(t *model.Thing) {
		t.Code, t.Needs, t.Opaque, t.TableKind = code, needs, t.Opaque || now.Open, sources.KindView
		t.ReadOnly = readOnly(query)
	})
}
