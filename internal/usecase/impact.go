package usecase

import (
	"context"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
)

// Impact lists at most limit of the assets that the changes, taken together, would break. Each change
// has a URN, or else a connection and a table. It contacts no source, so its caller accounts for the time.
func (r Reader) Impact(ctx context.Context, changes []impact.Change, limit int) (*impact.Impact, error) {
	if len(changes) == 0 {
		return nil, fault.New(fault.BadUserInput, "name at least one change")
	}
	if len(changes) > impact.MaxChanges {
		return nil, impact.ErrTooManyChanges
	}
	graph, err := r.Graph(ctx)
	if err != nil {
		return nil, err
	}
	changes = slices.Clone(changes)
	for i := range changes {
		if err := r.findChanged(ctx, graph, &changes[i]); err != nil {
			return nil, err
		}
	}
	return impact.Of(ctx, graph, changes, limit)
}

func (r Reader) findChanged(ctx context.Context, graph *lineage.Graph, change *impact.Change) error {
	switch {
	case change.URN != "" && change.Connection+change.Table+change.Field != "":
		return fault.New(fault.BadUserInput, "a change takes a urn in place of its connection, table and field, and not beside them")
	case change.URN == "" && (change.Connection == "" || change.Table == ""):
		return fault.New(fault.BadUserInput, "a change takes a urn, or else a connection and a table")
	case change.URN == "":
		return nil
	}
	// A skeleton may have fields that nothing has listed, and impact says what is known of those.
	if scheme, parts := change.URN.Split(); scheme == asset.DatasetFieldScheme && len(parts) == 3 && parts[2] != "" {
		if table := graph.Dataset(parts[0], parts[1]); table != nil {
			change.Asset, change.Field = table, parts[2]
			return nil
		}
	}
	view, err := r.View(ctx)
	if err != nil {
		return err
	}
	change.Asset, err = r.resolveRecorded(ctx, view, change.URN)
	return err
}
