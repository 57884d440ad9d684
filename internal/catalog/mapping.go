package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/edit"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/catalog/notes"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// Mapping is a mapping that was saved as a consumer of its tables.
type Mapping struct {
	Name   string
	Owner  string
	Fields sources.Mapping
	Edits  edit.Log
}

// EditRevision is the revision that an edit may expect.
func (m *Mapping) EditRevision() int { return m.Edits.Revision() }

// MappingPatch makes a mapping, or changes the one of that name.
type MappingPatch struct {
	Fields sources.Mapping
	// Owner is nil to keep it.
	Owner *string
	// ExpectedRevision is the one that the editor saw: 0 for no mapping, and nil for any.
	ExpectedRevision *int
}

const (
	maxMappingBytes = 1 << 20
	// mappingsQuota bounds all of a tenant's, which every replica keeps in memory.
	mappingsQuota = 32 << 20
)

// URN implements [asset.Asset].
func (m *Mapping) URN() asset.URN { return asset.NewURN(asset.MappingScheme, m.Name) }

// AssetKind implements [asset.Asset].
func (*Mapping) AssetKind() asset.Kind { return asset.Mapping }

// Title implements [asset.Asset].
func (m *Mapping) Title() string { return m.Name }

// ReportedOwner implements [asset.Asset].
func (m *Mapping) ReportedOwner() string { return m.Owner }

// SaveMapping is PatchMapping for a caller that expects no revision.
func (s *Service) SaveMapping(ctx context.Context, tenant *Tenant, mapping *Mapping) error {
	_, err := s.PatchMapping(ctx, tenant, mapping.Name, MappingPatch{Fields: mapping.Fields, Owner: &mapping.Owner})
	return err
}

// HasMapping reports whether just these fields are saved under the name.
func (s *Service) HasMapping(ctx context.Context, tenant *Tenant, name string, fields sources.Mapping) (bool, error) {
	saved, err := s.store.Mapping(ctx, tenant.ID, name)
	return saved != nil && SameJSON(saved.Fields, fields), err
}

// PatchMapping keeps a mapping, valid or not.
func (s *Service) PatchMapping(ctx context.Context, tenant *Tenant, name string, patch MappingPatch) (*Mapping, error) {
	mapping := &Mapping{Name: name, Fields: patch.Fields, Owner: strings.TrimSpace(*cmp.Or(patch.Owner, new("")))}
	encoded, err := json.Marshal(mapping.Fields)
	if err := cmp.Or(err, CheckName(name), CheckLine("owner", mapping.Owner)); err != nil {
		return nil, err
	}
	if len(encoded) > maxMappingBytes {
		return nil, fault.New(fault.LimitExceeded, "a saved mapping takes at most %d MiB", maxMappingBytes>>20)
	}
	return mapping, s.store.Audited(ctx, tenant.ID, "mapping.save", name, func(ctx context.Context) error {
		if err := s.store.LockTenant(ctx, tenant.ID); err != nil {
			return err
		}
		others, replaced, err := s.store.MappingBytes(ctx, tenant.ID, name)
		if err != nil {
			return err
		}
		if len(encoded) > replaced && others+len(encoded) > mappingsQuota {
			return fault.New(fault.LimitExceeded, "a tenant's saved mappings take at most %d MiB together; delete some", mappingsQuota>>20)
		}
		switch saved, err := s.store.Mapping(ctx, tenant.ID, name); {
		case err != nil:
			return err
		case saved == nil:
			return s.addMapping(ctx, tenant, mapping, patch)
		default:
			return s.replaceMapping(ctx, tenant, saved, mapping, patch)
		}
	})
}

func (s *Service) addMapping(ctx context.Context, tenant *Tenant, mapping *Mapping, patch MappingPatch) (err error) {
	if patch.ExpectedRevision != nil && *patch.ExpectedRevision != 0 {
		return fault.New(fault.Conflict, "someone else has deleted mapping %s since it was read", mapping.Name)
	}
	// The first release left a deleted mapping's annotation behind.
	if err := s.book(tenant.ID, "").Forget(ctx, mapping.URN()); err != nil {
		return err
	}
	mapping.Edits.Made, err = s.store.NextEdit(ctx, tenant.ID)
	if err != nil {
		return err
	}
	if mapping.Owner != "" && patch.ExpectedRevision != nil {
		if _, err := s.showOwner(ctx, tenant, mapping, ""); err != nil {
			return err
		}
	}
	return s.store.PutMapping(ctx, tenant.ID, mapping)
}

func (s *Service) replaceMapping(ctx context.Context, tenant *Tenant, saved, mapping *Mapping, patch MappingPatch) error {
	var parts []string
	if !SameJSON(saved.Fields, mapping.Fields) {
		parts = append(parts, "mappedFields")
	}
	switch {
	case patch.Owner == nil:
		mapping.Owner = saved.Owner
	case mapping.Owner == saved.Owner && patch.ExpectedRevision == nil:
		// A job that saves itself at each run must not undo what a person has chosen since.
	default:
		changed, err := s.showOwner(ctx, tenant, mapping, saved.Owner)
		if err != nil {
			return err
		}
		if changed {
			parts = append(parts, "owner")
		}
	}
	if err := saved.Edits.Check("mapping "+mapping.Name, patch.ExpectedRevision, parts); err != nil {
		return err
	}
	mapping.Edits = saved.Edits
	return s.putMapping(ctx, tenant, mapping, parts...)
}

// showOwner puts the mapping's owner in its annotation, where that or a pattern would hide it. It
// reports whether the owner that people see changes.
func (s *Service) showOwner(ctx context.Context, tenant *Tenant, mapping *Mapping, formerOwner string) (changed bool, err error) {
	book := s.book(tenant.ID, "")
	note, err := book.Current(ctx, mapping.URN())
	if err != nil {
		return false, err
	}
	rules, err := s.store.LabelRules(ctx, tenant.ID)
	if err != nil {
		return false, err
	}
	assigned, _ := (&View{Rules: label.Compile(rules)}).assigned(mapping)
	hiding := cmp.Or(note.Owner, assigned.Value)
	if hiding == "" || hiding == mapping.Owner {
		return mapping.Owner != cmp.Or(hiding, formerOwner), nil
	}
	// There is at most one such line for each mapping, and those have a quota of their own.
	_, err = book.Write(ctx, []asset.URN{mapping.URN()}, AnnotationEdit{Owner: &mapping.Owner}, notes.Quota)
	return true, err
}

func (s *Service) putMapping(ctx context.Context, tenant *Tenant, mapping *Mapping, changedParts ...string) error {
	if err := s.Keeper().LogEdit(ctx, tenant.ID, &mapping.Edits, changedParts...); err != nil {
		return err
	}
	return s.store.PutMapping(ctx, tenant.ID, mapping)
}

// logNewOwner makes a change of the annotation's owner one of the mapping too, as either sets whom to call.
func (s *Service) logNewOwner(ctx context.Context, tenant *Tenant, name string) error {
	mapping, err := s.store.Mapping(ctx, tenant.ID, name)
	if mapping == nil {
		return err
	}
	return s.putMapping(ctx, tenant, mapping, "owner")
}

// DeleteMapping forgets a saved mapping, and its annotation.
func (s *Service) DeleteMapping(ctx context.Context, tenant *Tenant, name string) error {
	unknown := fault.New(fault.NotFound, "there is no saved mapping %.120q", name)
	if CheckName(name) != nil {
		return unknown
	}
	return s.store.Audited(ctx, tenant.ID, "mapping.delete", name, func(ctx context.Context) error {
		found, err := s.store.DeleteMapping(ctx, tenant.ID, name)
		if err != nil || !found {
			return cmp.Or(err, unknown)
		}
		return s.book(tenant.ID, "").Forget(ctx, asset.NewURN(asset.MappingScheme, name))
	})
}
