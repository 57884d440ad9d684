package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/notes"
	"github.com/schemagate/schemagate/internal/fault"
)

// The catalog's names for the types of package notes.
type (
	// Annotation is what people wrote about an asset.
	Annotation = notes.Annotation
	// AnnotationEdit is a change of some of its parts.
	AnnotationEdit = notes.Edit
)

// PostgreSQL cannot index a longer key.
const maxURNBytes = 2500

func (s *Service) book(tenantID, connectionID string) notes.Book {
	return notes.Book{Store: s.store, TenantID: tenantID, ConnectionID: connectionID}
}

// Annotate writes an asset's annotation. It takes over those under formerURNs, which it had as a skeleton.
func (s *Service) Annotate(ctx context.Context, tenant *Tenant, target asset.Asset, formerURNs []asset.URN, edit AnnotationEdit) error {
	urn, subject, connectionID := target.URN(), target.Title(), ""
	if len(urn) > maxURNBytes {
		return fault.New(fault.LimitExceeded, "this asset's name is too long to annotate")
	}
	if table := TableOf(target); table != nil {
		subject = table.Title() + "." + subject
	}
	if snapshot := SnapshotOf(target); snapshot != nil {
		connectionID, subject = snapshot.Connection.ID, snapshot.Connection.Name+" "+subject
	}
	if scheme, parts := urn.Split(); scheme == asset.StatementScheme {
		connectionID = parts[0]
	}
	for _, tag := range edit.Tags {
		if err := CheckLine("a tag", tag); err != nil {
			return err
		}
	}
	if err := CheckLine("owner", strings.TrimSpace(*cmp.Or(edit.Owner, new("")))); err != nil {
		return err
	}
	// Summing them in the transaction would be exact, and would hold the store's write lock meanwhile.
	view, err := s.View(ctx, tenant.ID)
	if err != nil {
		return err
	}
	return s.store.Audited(ctx, tenant.ID, "annotation.write", subject, func(ctx context.Context) error {
		if err := s.store.LockTenant(ctx, tenant.ID); err != nil {
			return err
		}
		changed, err := s.book(tenant.ID, connectionID).Write(ctx, append([]asset.URN{urn}, formerURNs...), edit, notes.Quota-view.notesBytes)
		if mapping, ok := target.(*Mapping); ok && err == nil && slices.Contains(changed, "owner") {
			return s.logNewOwner(ctx, tenant, mapping.Name)
		}
		return err
	})
}

// AnnotationHistory is the asset's annotation, if it has one, and then up to limit earlier versions, newest first.
func (s *Service) AnnotationHistory(ctx context.Context, tenant *Tenant, of asset.Asset, formerURNs []asset.URN, limit int) ([]*Annotation, error) {
	return s.book(tenant.ID, "").History(ctx, append([]asset.URN{of.URN()}, formerURNs...), limit)
}

// Annotation is the asset's own, or else those that it had as a skeleton, or else nil.
func (v *View) Annotation(of asset.Asset, lineage Lineage) *Annotation {
	if len(v.Notes) == 0 {
		return nil
	}
	if lineage != nil {
		if former := lineage.FormerURNs(of); len(former) > 0 {
			return notes.Together(append([]asset.URN{of.URN()}, former...), v.Notes)
		}
	}
	return v.Notes[of.URN()]
}
