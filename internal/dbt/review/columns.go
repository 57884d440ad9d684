package review

import (
	"context"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/sources"
)

// resolve reads both projects against the same tables, so that only their own differences show.
func (r *Review) resolve(ctx context.Context) (err error) {
	pulled := func(name project.Name) []sources.Field { return r.Import.Pulled(r.Graph, name) }
	r.before, err = r.Imported.Resolve(ctx, project.Options{Faults: true, Outside: pulled, Known: func(n *project.Resolved) []sources.Field {
		switch now := r.Proposed.Nodes[n.ID]; {
		case n.Whole:
			return n.Catalog
		case !n.Kind.Built() && now != nil && sameTable(n.Node, now):
			return r.Imported.Union(n.Catalog, now.Catalog, pulled(n.Table))
		}
		return r.Imported.Union(n.Catalog, pulled(n.Table))
	}})
	if err != nil {
		return err
	}
	r.lost = map[string][]sources.Field{}
	r.after, err = r.Proposed.Resolve(ctx, project.Options{
		Faults: true, Outside: pulled, Earlier: r.Imported,
		Known: func(n *project.Resolved) []sources.Field {
			was := r.before.ByID[n.ID]
			if was == nil || !n.Kind.Built() && !sameTable(was.Node, n.Node) {
				return r.columnsOfNew(n, pulled)
			}
			return r.columnsAfter(was, n)
		},
		Probe: func(n *project.Node) bool {
			return slices.ContainsFunc(n.Parents, func(id string) bool { return len(r.lost[id]) > 0 })
		},
	})
	return err
}

func sameTable(was, is *project.Node) bool {
	return strings.EqualFold(was.Table.Last(), is.Table.Last())
}

func (r *Review) columnsOfNew(n *project.Resolved, pulled func(project.Name) []sources.Field) []sources.Field {
	if n.Whole {
		return nil
	}
	return r.Proposed.Union(n.Catalog, pulled(n.Table))
}

// columnsAfter also notes what the node loses. Its SQL outranks a catalog, which may have been read before that ran.
func (r *Review) columnsAfter(was, is *project.Resolved) []sources.Field {
	p, had := r.Proposed, project.TopLevel(was.Columns)
	var lost, gained []sources.Field
	switch {
	case !is.Kind.Built():
	case is.Whole && !was.Whole:
		lost = p.Without(had, is.Selected)
	case is.FreshCatalog && !is.Whole:
		lost, gained = p.Union(p.Without(had, is.Catalog), r.unselected(was, is)), is.Catalog
	default:
		lost = r.unselected(was, is)
	}
	r.lost[is.ID] = lost
	switch {
	case is.Keeps:
		return had
	case !is.Whole && !was.Complete && len(gained) == 0:
		return nil
	}
	return p.Without(p.Union(had, gained), lost)
}

func (r *Review) unselected(was, is *project.Resolved) []sources.Field {
	if !is.Readable {
		return nil
	}
	return r.Proposed.Without(was.Selected, is.Selected)
}

func (r *Review) has(columns []sources.Field, name string) bool {
	return slices.ContainsFunc(columns, func(field sources.Field) bool { return r.same(field.Name, name) })
}

func (r *Review) same(one, other string) bool {
	return one == other || strings.EqualFold(one, other) && r.Proposed.Fold(one) == r.Proposed.Fold(other)
}

// edited reports a change that shows without the node's columns.
func edited(was, is *project.Resolved) bool {
	return was == nil || was.Digest != is.Digest || !slices.Equal(was.Parents, is.Parents) ||
		was.Script != nil && is.Script != nil && (was.Outline != is.Outline || was.Whole != is.Whole)
}

// findGaps notes each changed node whose columns, before or after, are not all known.
func (r *Review) findGaps() {
	for _, is := range r.after.Nodes {
		why := ""
		switch was := r.before.ByID[is.ID]; {
		case is.Kind.Built() && edited(was, is):
			why = whyUnknown(was, is)
		case is.Kind == project.Source && was != nil && !sameTable(was.Node, is.Node) && !is.Complete && len(r.readers[is.ID]) > 0:
			why = "is now the table " + is.Table.Last() + ", whose columns are not known: run `dbt docs generate`"
		}
		if why != "" {
			r.report.Gaps = append(r.report.Gaps, &check.Gap{Place: placeOf(is.Node), Message: is.String() + " " + why})
		}
	}
}

func whyUnknown(was, is *project.Resolved) string {
	changed := "has changed"
	if was == nil {
		changed = "is new"
	}
	switch {
	case is.Uncompiled():
		return changed + ", and was not compiled: run `dbt compile` on it"
	case is.Script != nil && !is.Readable:
		return changed + ", and its SQL could not be read: " + is.Problem
	case was == nil:
		return ""
	case is.Python:
		return "has changed, and its columns cannot be read from Python"
	case is.Kind == project.Seed && !is.FreshCatalog:
		return "has changed, and only a new catalog.json tells its columns: run `dbt seed`, then `dbt docs generate`"
	case is.Script != nil && !is.Whole:
		return strings.TrimSuffix("has changed, and not all of its columns are known: "+is.Problem, ": ")
	case !was.Complete:
		return "has changed, and the columns that it had are not known: import the project with its catalog.json"
	}
	return ""
}
