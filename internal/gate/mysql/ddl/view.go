package ddl

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/gate/plain"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// query is one that has been resolved.
type query struct {
	plain.Result
	text     string
	resolved *dbcode.Resolution
	// readOnly is set where its form plainly lets no write through.
	readOnly bool
}

func (s Server) resolveQuery(tokens lex.Tokens) query {
	if !startsQuery(tokens) {
		plain.Fail()
	}
	if tokens[0].Is("table") {
		tokens = append(lex.All(s.Dialect(), "select * from"), tokens[1:]...)
	}
	folds := tokens.Find("distinct", "group", "having", "union", "limit")
	q := query{text: tokens.Written(), readOnly: folds < len(tokens) && !tokens.At(folds-1).Is(".")}
	_, q.resolved = s.Resolve(sources.Ref{}, q.text)
	refusals := len(s.Refusals)
	s.RefuseFaults(q.resolved, s.IsVariable)
	q.Result = s.ResultOf(q.resolved, tokens, nil)
	q.Open = q.Open || len(s.Refusals) > refusals
	return q
}

// readQuery is for CREATE TABLE. An outer join or a union makes a copy differ from its column.
func (s Server) readQuery(c *plain.Cursor) plain.Result {
	tokens := c.All()
	result := s.resolveQuery(tokens).Result
	if slices.ContainsFunc(tokens, func(t lex.Token) bool { return t.Is("left", "right", "union", "rollup") }) {
		for i := range result.Columns {
			result.Columns[i].From = nil
		}
	}
	return result
}

// distinct refuses a name that comes twice, and leaves it out. The name may be an expression, and is not shown.
func (s Server) distinct(owner *model.Thing, result plain.Result) plain.Result {
	seen := map[string]bool{}
	result.Columns = slices.DeleteFunc(slices.Clone(result.Columns), func(column plain.ResultColumn) bool {
		name := strings.ToLower(column.Name)
		again := seen[name]
		if seen[name] = true; again {
			s.RefuseInvalid("1060", owner, "%s would have two columns of one name")
		}
		return again
	})
	return result
}

func (s Server) readView(c *plain.Cursor) (names []string, q query) {
	if c.Is("(") {
		names = c.Words()
	}
	c.Need("as")
	tokens := c.All()
	if n := len(tokens); tokens.Match(n-2, "check", "option") {
		tokens = tokens[:n-3]
		if tokens.At(n - 4).Is("with") {
			tokens = tokens[:n-4]
		}
	}
	return names, s.resolveQuery(tokens)
}

func (s Server) createView(c *plain.Cursor, replace bool) {
	excused, name := s.extra(c, "if", "not", "exists"), c.Name()
	names, q := s.readView(c)
	home := s.NeedHome(name)
	if old := s.Within(home, model.Table, name.Name); replace && len(old) > 0 && old[0].IsView() {
		s.defineView(old[0], names, q)
	} else if s.Free(home, name.Name, excused, model.Table, model.Sequence) {
		s.defineView(s.NewTable(home, name.Name, sources.KindView), names, q)
	}
}

func (s Server) alterView(c *plain.Cursor) {
	name := c.Name()
	names, q := s.readView(c)
	if view := s.needView(name, false); view != nil {
		s.defineView(view, names, q)
	}
}

func (s Server) needView(name plain.Name, excused bool) *model.Thing {
	switch t := s.Table(name); {
	case t != nil && (t.IsView() || t.Assumed):
		return t
	case excused:
	case t != nil:
		s.RefuseInvalid(wrongKind, t, "%s is no view")
	default:
		s.Refuse(model.Refusal{Ground: model.Missing, Kind: model.Table, State: unknownTable, Message: "view " + name.String() + " does not exist"})
	}
	return nil
}

func (s Server) defineView(view *model.Thing, names []string, q query) {
	if !q.Named(names) {
		s.RefuseInvalid("1353", view, "%s names not as many columns as its query has")
	}
	s.SetColumns(view, s.distinct(view, q.Result))
	s.SetCode(view, s.stored(q))
	s.Update(view.ID, func(t *model.Thing) { t.ReadOnly = q.readOnly })
}

// stored stands for a view as the server keeps it, with each star expanded and each column qualified:
// it names all that the query uses, and nothing that is added later. Where that is not all known, the query follows.
func (s Server) stored(q query) string {
	whole := q.resolved.Problem == "" && q.resolved.Analysis.Problem == "" && len(q.resolved.Faults) == 0
	var refs []sources.Ref
	for _, u := range q.resolved.Uses {
		whole = whole && u.Certain && !u.AnyField
		if u.Certain {
			refs = append(refs, u.Ref)
		}
	}
	for _, flow := range q.resolved.Analysis.Flows {
		if flow.Star && flow.From.Table != nil {
			refs = append(refs, sources.Ref{Table: flow.From.Table.TableID, Field: flow.FromField})
		}
	}
	items := []string{"select 1"}
	for _, ref := range refs {
		switch t := s.Lookup(ref); {
		case t == nil || s.NamespaceOf(t).Name != "" || t.Kind == model.Sequence:
			whole = false
		case t.Kind == model.Routine:
			items = append(items, plain.Quote(t.Name)+"("+strings.TrimSuffix(strings.Repeat("1,", len(t.Arguments)), ",")+")")
		case t.Kind == model.Column:
			items = append(items, "(select "+plain.Quote(t.Name)+" from "+plain.Quote(ref.Table.Name)+")")
		default:
			items = append(items, "(select 1 from "+plain.Quote(t.Name)+")")
		}
	}
	if !whole {
		return strings.Join(items, ", ") + "; " + q.text
	}
	return strings.Join(items, ", ")
}

func (s Server) dropViews(c *plain.Cursor) {
	excused, names := c.Take("if", "exists"), c.Names()
	c.TakeAny("restrict", "cascade")
	c.End()
	for _, name := range names {
		if view := s.needView(name, excused); view != nil {
			s.Discard(view)
		}
	}
}
