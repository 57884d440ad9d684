package report

import (
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/querylog"
)

// Of is what a gateway would answer for a check that ran here.
func Of(r *check.Report) *Check {
	c := &Check{Gaps: r.OpenGaps(), Examined: r.Examined, Notes: r.Notes}
	for _, f := range r.Findings {
		shown := Finding{Kind: string(f.Kind), Place: Place(f.Place), Name: f.Name, Message: f.Message, Certain: f.Certain, Waiver: f.Waiver}
		for _, a := range f.Affected {
			shown.Affected = append(shown.Affected, affectedOf(a))
		}
		c.Findings = append(c.Findings, shown)
	}
	for _, gap := range r.Gaps {
		c.GapDetails = append(c.GapDetails, Gap{Place(gap.Place), gap.Message, gap.Waiver})
	}
	for _, change := range r.Changes {
		c.Changes = append(c.Changes, Change{Kind: string(change.Kind), Place: Place(change.Place), Name: change.Name, Table: change.Table, Field: change.Field, Message: change.Message})
	}
	for _, code := range r.Unfollowed {
		c.Unfollowed = append(c.Unfollowed, assetOf(code))
	}
	return c
}

func affectedOf(a *impact.Affected) Affected {
	shown := Affected{Asset: assetOf(a.Asset), Distance: a.Distance, Reason: string(a.Reason), Certain: a.Certain, Fault: a.Fault}
	for _, step := range a.Path() {
		shown.Path = append(shown.Path, Step{string(step.URN())})
	}
	return shown
}

func assetOf(a asset.Asset) Asset {
	kind := string(a.AssetKind())
	shown := Asset{Type: kind[:1] + strings.ToLower(kind[1:]), URN: string(a.URN()), Name: a.Title()}
	switch a := a.(type) {
	case *catalog.Table:
		shown.Kind = string(a.Kind)
	case *querylog.Statement:
		shown.EngineID, shown.Account, shown.Calls = a.EngineID, a.Account, float64(a.Activity.Calls)
	case *catalog.Routine:
		shown.Signature = a.Signature()
	}
	if table := catalog.TableOf(a); table != nil {
		shown.Table = &Named{table.Title()}
	}
	return shown
}
