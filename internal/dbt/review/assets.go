package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/sources"
)

// assets shows nodes as the catalog has them, under the names of the target that was imported.
type assets struct {
	review *Review
	shown  map[string]asset.Asset
}

func newAssets(r *Review) *assets { return &assets{r, map[string]asset.Asset{}} }

func (a *assets) dataset(n *project.Node) (id asset.DatasetID) {
	a.review.Graph.Read(func(x *lineage.Index) { id = a.review.Import.Dataset(x, n.Table) })
	return id
}

func (a *assets) of(n *project.Node) asset.Asset {
	if a.shown[n.ID] == nil {
		a.shown[n.ID] = a.find(n)
	}
	return a.shown[n.ID]
}

func (a *assets) find(n *project.Node) asset.Asset {
	r := a.review
	if n.Kind == project.Exposure {
		return r.Import.Exposure(n)
	}
	id := a.dataset(cmp.Or(r.Imported.Nodes[n.ID], n))
	if table := r.Graph.Dataset(id.Namespace, id.Name); table != nil {
		return table
	}
	return catalog.NewSkeleton(id, nil, sources.TableID(id), nil)
}

// at takes the empty field for the node itself.
func (a *assets) at(n *project.Node, field string) asset.Asset {
	if table, isTable := a.of(n).(*catalog.Table); isTable && field != "" {
		return lineage.FieldAsset(table, field)
	}
	return a.of(n)
}

// inside is all that lineage has of the project, from its import and from its runs' events.
func (a *assets) inside() impact.Project {
	r := a.review
	inside, jobs := impact.Project{Afford: r.afford}, map[string]bool{}
	if len(r.causes) == 0 {
		return inside
	}
	for _, n := range r.Imported.Nodes {
		switch {
		case n.Kind == project.Exposure:
			inside.Assets = append(inside.Assets, r.Import.Exposure(n))
		case n.Kind.Built():
			inside.Tables = append(inside.Tables, a.dataset(n))
			_, inPackage, _ := strings.Cut(n.ID, ".")
			jobs[strings.ToLower(n.Table[:len(n.Table)-1].String()+"."+inPackage)] = true
		}
	}
	// dbt-ol calls a model's tests DATABASE.SCHEMA.PACKAGE.MODEL.test, or each by its unique id.
	inside.Runs = func(job *lineage.Job) bool {
		name := strings.ToLower(job.Name)
		return slices.ContainsFunc([]string{".build.test", ".test"}, func(suffix string) bool {
			model, isTest := strings.CutSuffix(name, suffix)
			return isTest && jobs[model]
		}) || r.Proposed.Nodes[job.Name] != nil || strings.HasPrefix(job.Name, "test."+r.Imported.Name+".")
	}
	return inside
}
