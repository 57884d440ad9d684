package check

import (
	"context"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/lineage/impact"
)

var impactKinds = map[gate.ChangeKind]impact.ChangeKind{
	gate.Gone: impact.Drop, gate.Renamed: impact.Rename, gate.Retyped: impact.Retype, gate.Required: impact.Require, gate.LostLabel: impact.LoseLabel,
}

// addOutside asks the lineage graph who else minds each change, and each thing that breaks.
func (r *reporter) addOutside(ctx context.Context, result *gate.Result) error {
	known := map[gate.Change]int{}
	for i, f := range result.Findings {
		if f.Kind == gate.Breaks && f.Change != nil {
			known[*f.Change] = i
		}
	}
	changes := make([]*gate.Change, len(r.Findings))
	for _, change := range result.Changes {
		i, found := known[change]
		if !found {
			i = len(r.Findings)
			r.Findings = append(r.Findings, &Finding{Kind: gate.Breaks, Place: change.Place, Name: change.Name})
			r.causes, changes = append(r.causes, &impact.Cause{}), append(changes, nil)
		}
		cause := r.causes[i]
		cause.Kind, cause.Ref, cause.Certain, changes[i] = impactKinds[change.Kind], change.Ref, change.Certain, &change
		cause.Asset = r.assetAt(change.Ref)
	}
	for _, lost := range result.LostWrites {
		r.Findings = append(r.Findings, &Finding{Kind: gate.Breaks, Place: lost.Place, Name: lost.Name})
		cause := &impact.Cause{Kind: impact.LoseWrite, Ref: lost.Ref, Asset: r.assetAt(lost.Ref), Command: lost.Command}
		r.causes, changes = append(r.causes, cause), append(changes, &lost.Change)
	}
	checked := impact.Checked{Connection: r.Connection, Live: r.Origin != catalog.FromStore, Afford: r.afford}
	beyond, err := impact.Beyond(ctx, r.Graph, checked, r.causes)
	if err != nil {
		return err
	}
	for i, f := range r.Findings {
		if outside := r.causes[i].Outside; len(outside) > 0 {
			f.addOutside(changes[i], outside)
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f *Finding) bool { return f.Message == "" })
	r.addGaps(beyond)
	return nil
}

func (r *Report) addGaps(beyond *impact.Impact) {
	r.Truncated = beyond.Truncated
	if r.Truncated {
		beyond.Gaps = append(beyond.Gaps, "more is affected than is listed")
	}
	for _, gap := range beyond.Gaps {
		r.Gaps = append(r.Gaps, &Gap{Message: gap})
	}
}

// addOutside takes a nil change where none is the cause.
func (f *Finding) addOutside(change *gate.Change, outside []*impact.Affected) {
	sure := slices.DeleteFunc(slices.Clone(outside), func(a *impact.Affected) bool { return !a.Certain })
	switch {
	case change != nil && !f.Certain && len(sure) > 0:
		f.Message, f.Certain = change.Message+", which breaks "+listed(sure), true
	case change != nil && f.Message == "":
		f.Message = change.Message + ", which may break " + listed(outside)
	}
	f.Affected = nearestOnce(append(f.Affected, outside...))
}

func listed(affected []*impact.Affected) string {
	return gate.Listed(affected, func(a *impact.Affected) string {
		noun := strings.NewReplacer("bi_", "BI ", "_", " ").Replace(strings.ToLower(string(a.Asset.AssetKind())))
		if table, is := a.Asset.(*catalog.Table); is && strings.HasSuffix(string(table.Kind), "VIEW") {
			noun = "view"
		}
		return noun + " " + a.Asset.Title()
	})
}
