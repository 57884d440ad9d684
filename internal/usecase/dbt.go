package usecase

import (
	"context"

	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/dbt/review"
)

// ImportDBT takes in a dbt project, from the JSON form of its target folder.
func (p Producer) ImportDBT(ctx context.Context, place dbt.Place, encoded []byte) (*dbt.Outcome, error) {
	target, err := dbt.Decode(ctx, encoded)
	if err != nil {
		return nil, err
	}
	view, err := p.services.Catalog.View(ctx, p.tenant.ID)
	if err != nil {
		return nil, err
	}
	return p.services.DBT.Import(ctx, view, place, target)
}

// DBTProjects lists those that were imported.
func (r Reader) DBTProjects(ctx context.Context) ([]*dbt.Import, error) {
	view, err := r.View(ctx)
	if err != nil {
		return nil, err
	}
	return Once(&r.loaded, "dbt projects", "", func() ([]*dbt.Import, error) { return r.services.DBT.Imports(ctx, view) })
}

// DeleteDBTProject removes all that an import has contributed.
func (a Admin) DeleteDBTProject(ctx context.Context, id string) error {
	view, err := a.View(ctx)
	if err != nil {
		return err
	}
	return a.services.DBT.Delete(ctx, view, id)
}

// CheckDBT tells what would break if an imported project became the one given, which is never stored or logged.
func (r Reader) CheckDBT(ctx context.Context, place dbt.Place, encoded string, waivers []string) (report *check.Report, err error) {
	imports, err := r.DBTProjects(ctx)
	if err != nil {
		return nil, err
	}
	graph, err := r.Graph(ctx)
	if err != nil {
		return nil, err
	}
	const bytesPerCost = 64
	one := &review.Review{Graph: graph, Bill: r.bill, Waivers: waivers}
	if !r.bill.Pay(len(encoded)/bytesPerCost, len(encoded)) || !r.bill.Compute(func() { report, err = r.reviewDBT(ctx, one, imports, place, encoded) }) {
		return nil, r.bill.Err()
	}
	return report, err
}

func (r Reader) reviewDBT(ctx context.Context, one *review.Review, imports []*dbt.Import, place dbt.Place, encoded string) (*check.Report, error) {
	view, err := r.View(ctx)
	if err != nil {
		return nil, err
	}
	target, err := dbt.Decode(ctx, []byte(encoded))
	if err != nil {
		return nil, err
	}
	if one.Import, err = place.Find(view, imports, project.NameOf(target.Manifest)); err != nil {
		return nil, err
	}
	if one.Imported, err = r.services.DBT.Load(ctx, r.tenant.ID, one.Import); err != nil {
		return nil, err
	}
	if one.Proposed, err = project.Read(ctx, target, one.Import.Dialect); err != nil {
		return nil, err
	}
	return one.Run(ctx)
}
