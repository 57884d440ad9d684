package notes

import (
	"cmp"
	"context"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog/edit"
	"github.com/schemagate/schemagate/internal/fault"
)

const (
	// Quota bounds all of a tenant's annotations, which every replica keeps in memory.
	Quota = 128 << 20
	// HistoryQuota bounds their earlier versions. Past it, the oldest go.
	HistoryQuota = 256 << 20
)

// Store keeps annotations, and apart from them their earlier versions. A connectionID is empty for
// an asset that belongs to none.
type Store interface {
	Annotations(ctx context.Context, tenantID string) (map[asset.URN]*Annotation, error)
	// Annotation is nil where there is none.
	Annotation(ctx context.Context, tenantID string, urn asset.URN) (*Annotation, error)
	PutAnnotation(ctx context.Context, tenantID, connectionID string, urn asset.URN, annotation *Annotation) error
	DeleteAnnotation(ctx context.Context, tenantID string, urn asset.URN) error

	// AddEarlierAnnotation keeps the tenant's newest ones, up to room bytes.
	AddEarlierAnnotation(ctx context.Context, tenantID, connectionID string, urn asset.URN, annotation *Annotation, room int) error
	// EarlierAnnotations returns those under any of the URNs, the last added first. Revision 0 is any.
	EarlierAnnotations(ctx context.Context, tenantID string, urns []asset.URN, revision, limit int) ([]*Annotation, error)
	MoveEarlierAnnotations(ctx context.Context, tenantID string, from, to asset.URN) error
	DeleteEarlierAnnotations(ctx context.Context, tenantID string, urn asset.URN) error
}

// Book is the annotations of one connection's assets, or of a tenant's that belong to none. Its
// writes need a transaction that holds the tenant's lock.
//
// An asset is given by its URN, and then those that it had as a skeleton.
type Book struct {
	Store                  Store
	TenantID, ConnectionID string
}

// Current has revision 0 where there is none.
func (b Book) Current(ctx context.Context, urns ...asset.URN) (*Annotation, error) {
	stored := map[asset.URN]*Annotation{}
	for _, urn := range urns {
		annotation, err := b.Store.Annotation(ctx, b.TenantID, urn)
		if err != nil {
			return nil, err
		}
		stored[urn] = annotation
	}
	return cmp.Or(Together(urns, stored), &Annotation{}), nil
}

// Write makes an edit in the name of the context's principal, and returns the parts that it changed.
// room is how much of the Quota is left.
func (b Book) Write(ctx context.Context, urns []asset.URN, change Edit, room int) (changed []string, err error) {
	before, err := b.Current(ctx, urns...)
	if err != nil {
		return nil, err
	}
	after, err := before.with(change)
	if err != nil {
		return nil, err
	}
	changed = before.differences(after)
	if len(changed) == 0 {
		return nil, nil
	}
	if change.ExpectedRevision != nil {
		if err := b.checkSeen(ctx, urns, before, *change.ExpectedRevision, changed); err != nil {
			return nil, err
		}
	}
	after.Revision, after.UpdatedAt, after.UpdatedBy = before.Revision+1, now(), auth.From(ctx).Name
	if ofSkeleton(urns[0]) {
		after.Replaces = urns[1:]
	}
	if growth := after.Bytes() - before.Bytes(); growth > max(room, 0) {
		return nil, fault.New(fault.LimitExceeded, "a tenant's annotations take at most %d MiB together; shorten some", Quota>>20)
	}
	if err := b.remember(ctx, urns[0], before); err != nil {
		return nil, err
	}
	return changed, b.Store.PutAnnotation(ctx, b.TenantID, b.ConnectionID, urns[0], after)
}

// checkSeen refuses a change of parts that were otherwise at the revision that the editor saw.
func (b Book) checkSeen(ctx context.Context, urns []asset.URN, current *Annotation, revision int, parts []string) (err error) {
	// Where one asset took another's name, several versions have the number.
	const mostNamesakes = 100
	var seen []*Annotation
	switch revision {
	case current.Revision:
		return nil
	case 0:
		seen = []*Annotation{{}}
	default:
		seen, err = b.Store.EarlierAnnotations(ctx, b.TenantID, urns, revision, mostNamesakes)
	}
	if err != nil {
		return err
	}
	asSeen := func(part string) bool {
		differs := func(version *Annotation) bool { return slices.Contains(current.differences(version), part) }
		return len(seen) > 0 && !slices.ContainsFunc(seen, differs)
	}
	return edit.Conflict("the annotation", slices.DeleteFunc(slices.Clone(parts), asSeen))
}

func (b Book) remember(ctx context.Context, urn asset.URN, version *Annotation) error {
	if version.Revision == 0 {
		return nil
	}
	return b.Store.AddEarlierAnnotation(ctx, b.TenantID, b.ConnectionID, urn, version, HistoryQuota)
}

// History is the current version, if there is one, and then up to limit earlier ones, newest first.
func (b Book) History(ctx context.Context, urns []asset.URN, limit int) ([]*Annotation, error) {
	current, err := b.Current(ctx, urns...)
	if err != nil {
		return nil, err
	}
	earlier, err := b.Store.EarlierAnnotations(ctx, b.TenantID, urns, 0, limit)
	if current.Revision == 0 {
		return earlier, err
	}
	return append([]*Annotation{current}, earlier...), err
}

// Forget deletes an annotation with its history.
func (b Book) Forget(ctx context.Context, urn asset.URN) error {
	if err := b.Store.DeleteEarlierAnnotations(ctx, b.TenantID, urn); err != nil {
		return err
	}
	if current, err := b.Current(ctx, urn); err != nil || current.Revision == 0 {
		return err
	}
	return b.Store.DeleteAnnotation(ctx, b.TenantID, urn)
}
