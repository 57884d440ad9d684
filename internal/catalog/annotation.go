package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// Annotation is what people wrote about an asset. No snapshot touches it. Its JSON form is stored.
type Annotation struct {
	Description string    `json:"description,omitempty"`
	Owner       string    `json:"owner,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	UpdatedAt   time.Time `json:"updatedAt"`
	// Revision counts the writes, from 1.
	Revision int `json:"revision"`
}

// AnnotationEdit changes only what it sets, so that two people who edit different parts keep both.
type AnnotationEdit struct {
	Description *string
	Owner       *string
	Tags        []string
	// ExpectedRevision is the revision that the editor saw: 0 for no annotation.
	ExpectedRevision *int
}

const (
	maxDescriptionBytes = 64 << 10
	maxTags             = 50
	// PostgreSQL cannot index a longer key.
	maxURNBytes = 2500
	// notesQuota bounds all of a tenant's annotations, which every replica keeps in memory.
	notesQuota = 128 << 20
)

// Annotate writes an asset's annotation. Where it has none, it takes over the first one found under
// formerURNs, which it had as a skeleton.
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
	// Summing them in the transaction would be exact, and would hold the store's write lock meanwhile.
	view, err := s.View(ctx, tenant.ID)
	if err != nil {
		return err
	}
	return s.store.Audited(ctx, tenant.ID, "annotation.write", subject, func(ctx context.Context) error {
		if err := s.store.LockTenant(ctx, tenant.ID); err != nil {
			return err
		}
		annotation, err := s.firstAnnotation(ctx, tenant, append([]asset.URN{urn}, formerURNs...))
		if err != nil {
			return err
		}
		before := annotation.bytes()
		if err := annotation.apply(edit); err != nil {
			return err
		}
		if growth := annotation.bytes() - before; growth > 0 && view.notesBytes+growth > notesQuota {
			return fault.New(fault.LimitExceeded, "a tenant's annotations take at most %d MiB together; shorten some", notesQuota>>20)
		}
		return s.store.PutAnnotation(ctx, tenant.ID, connectionID, urn, annotation)
	})
}

func (s *Service) firstAnnotation(ctx context.Context, tenant *Tenant, urns []asset.URN) (*Annotation, error) {
	for _, urn := range urns {
		if annotation, err := s.store.Annotation(ctx, tenant.ID, urn); annotation != nil || err != nil {
			return annotation, err
		}
	}
	return &Annotation{}, nil
}

// bytes is about its memory.
func (a *Annotation) bytes() int {
	if a.Revision == 0 {
		return 0
	}
	size := 200 + len(a.Description) + len(a.Owner)
	for _, tag := range a.Tags {
		size += 16 + len(tag)
	}
	return size
}

func (a *Annotation) apply(edit AnnotationEdit) error {
	if edit.ExpectedRevision != nil && *edit.ExpectedRevision != a.Revision {
		return fault.New(fault.Conflict, "someone has written since: the annotation is at revision %d, not %d", a.Revision, *edit.ExpectedRevision)
	}
	a.Description = *cmp.Or(edit.Description, &a.Description)
	a.Owner = strings.TrimSpace(*cmp.Or(edit.Owner, &a.Owner))
	if len(a.Description) > maxDescriptionBytes || len(edit.Tags) > maxTags {
		return fault.New(fault.LimitExceeded, "an annotation takes at most %d KiB of description and %d tags", maxDescriptionBytes>>10, maxTags)
	}
	if edit.Tags != nil {
		a.Tags = nil
	}
	for _, tag := range edit.Tags {
		if err := CheckLine("a tag", tag); err != nil {
			return err
		}
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(a.Tags, tag) {
			a.Tags = append(a.Tags, tag)
		}
	}
	a.UpdatedAt = now()
	a.Revision++
	return CheckLine("owner", a.Owner)
}

// Annotation is the asset's own, or else the first that it had as a skeleton, or else nil.
func (v *View) Annotation(of asset.Asset, lineage Lineage) *Annotation {
	if len(v.Notes) == 0 {
		return nil
	}
	annotation := v.Notes[of.URN()]
	if annotation != nil || lineage == nil {
		return annotation
	}
	for _, urn := range lineage.FormerURNs(of) {
		annotation = cmp.Or(annotation, v.Notes[urn])
	}
	return annotation
}

// followRenames moves annotations to the new names: those of a renamed table and of its parts,
// dropped ones included, and then those of renamed fields and objects.
func (s *Service) followRenames(ctx context.Context, connection *Connection, changes []sources.Change) error {
	renamedTables := map[sources.TableID]sources.TableID{}
	var moves, partMoves [][2]asset.URN
	for _, change := range changes {
		switch change.Kind {
		case sources.TableRenamed:
			renamedTables[change.RenamedFrom] = change.TableID
		case sources.FieldRenamed:
			partMoves = append(partMoves, [2]asset.URN{
				FieldURN(connection.ID, change.TableID, []string{change.Before}), FieldURN(connection.ID, change.TableID, change.Path),
			})
		}
		if former := ObjectURN(connection.ID, sources.Ref{Table: change.TableID, Object: change.FormerObject}); former != "" {
			partMoves = append(partMoves, [2]asset.URN{former, ObjectURN(connection.ID, sources.Ref{Table: change.TableID, Object: change.Object})})
		}
	}
	if len(renamedTables) > 0 {
		notes, err := s.store.Annotations(ctx, connection.Tenant.ID)
		if err != nil {
			return err
		}
		for urn := range notes {
			if at, ok := parseLocation(urn); ok && at.connectionID == connection.ID {
				if at.table, ok = renamedTables[at.table]; ok {
					moves = append(moves, [2]asset.URN{urn, at.urn()})
				}
			}
		}
	}
	for _, move := range append(moves, partMoves...) {
		if err := s.store.MoveAnnotation(ctx, connection.Tenant.ID, move[0], move[1]); err != nil {
			return err
		}
	}
	return nil
}

// Merge adds what another annotation of the same asset says, losing no description or tag.
func (a *Annotation) Merge(other *Annotation) {
	if !strings.Contains(a.Description, other.Description) {
		a.Description = strings.TrimSpace(a.Description + "\n\n" + other.Description)
	}
	for _, tag := range other.Tags {
		if !slices.Contains(a.Tags, tag) {
			a.Tags = append(a.Tags, tag)
		}
	}
	a.Owner, a.Revision, a.UpdatedAt = cmp.Or(a.Owner, other.Owner), max(a.Revision, other.Revision)+1, now()
}
