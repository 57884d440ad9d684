package notes

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
)

// Move is what became of an asset's name between two reads.
type Move struct {
	// To is empty where the asset is gone, and a renamed one has taken its name.
	To asset.URN
	// Replaces is set where another asset had the name that was taken.
	Replaces bool
	// Succeeded is set where another asset has the old name now, and Rebuilt where that is
	// likely to be this one made anew.
	Succeeded, Rebuilt bool
}

// Follow moves annotations with their assets, all at once, so that two may swap names. moveOf
// returns nil for an asset that keeps its name, and readAt is when the old names were last seen.
func (b Book) Follow(ctx context.Context, readAt time.Time, moveOf func(asset.URN) *Move) error {
	all, err := b.Store.Annotations(ctx, b.TenantID)
	if err != nil {
		return err
	}
	moves, arrivals := map[asset.URN]*Move{}, map[asset.URN]bool{}
	displaced := map[asset.URN]*Annotation{}
	for urn, annotation := range all {
		switch move := moveOf(urn); {
		case move == nil:
		case move.To != "":
			moves[urn], arrivals[move.To] = move, true
		case !move.describesNewcomer(annotation, readAt):
			displaced[urn] = annotation
		}
	}
	for urn, annotation := range displaced {
		if arrivals[urn] {
			continue
		}
		if err := b.retire(ctx, urn, annotation); err != nil {
			return err
		}
	}
	order := slices.Sorted(maps.Keys(moves))
	for _, from := range order {
		if err := b.leave(ctx, from, all[from], moves[from], arrivals[from]); err != nil {
			return err
		}
	}
	for _, from := range order {
		to := moves[from].To
		moving := *all[from]
		if err := b.Store.MoveEarlierAnnotations(ctx, b.TenantID, underWay(to), to); err != nil {
			return err
		}
		if there := all[to]; there != nil {
			moving.Revision = max(moving.Revision, there.Revision) + 1
		}
		if there := all[to]; there != nil && moves[to] == nil {
			if err := b.remember(ctx, to, there); err != nil {
				return err
			}
			if moves[from].describesNewcomer(there, readAt) {
				moving.Merge(there)
			}
		}
		if err := b.Store.PutAnnotation(ctx, b.TenantID, b.ConnectionID, to, &moving); err != nil {
			return err
		}
	}
	return nil
}

// describesNewcomer reports whether someone who read the source live has described the asset under its new name.
func (m *Move) describesNewcomer(underNewName *Annotation, readAt time.Time) bool {
	return !m.Replaces && underNewName.UpdatedAt.After(readAt)
}

// retire leaves an annotation in its name's history alone.
func (b Book) retire(ctx context.Context, urn asset.URN, annotation *Annotation) error {
	if err := b.Store.DeleteAnnotation(ctx, b.TenantID, urn); err != nil {
		return err
	}
	return b.remember(ctx, urn, annotation)
}

// leave clears an old name, unless a rebuilt asset has nothing better. refilled is set where another annotation is coming.
func (b Book) leave(ctx context.Context, from asset.URN, annotation *Annotation, move *Move, refilled bool) error {
	if move.Rebuilt && !refilled {
		return nil
	}
	if err := b.Store.DeleteAnnotation(ctx, b.TenantID, from); err != nil {
		return err
	}
	if err := b.Store.MoveEarlierAnnotations(ctx, b.TenantID, from, underWay(move.To)); err != nil || !move.Succeeded {
		return err
	}
	// Whoever meant the name can take the text back from its history.
	return b.remember(ctx, from, annotation)
}

// underWay keeps a history apart until the one under its new name has left.
func underWay(to asset.URN) asset.URN { return "moving " + to }
