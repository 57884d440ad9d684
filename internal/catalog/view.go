package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/label"
)

// View is what a tenant has declared and written, at one moment. It is shared: do not modify it.
// Indexes built on the catalog take a fresh View for each question, and so are current on every replica.
type View struct {
	Tenant *Tenant
	// Connections and Mappings are by name.
	Connections []*Connection
	Mappings    []*Mapping
	// Notes and Rules change only with Tenant.NotesRevision.
	Notes map[asset.URN]*Annotation
	Rules label.Rules
	// Shape changes when a connection, its recorded structure or a mapping does, and not when a read
	// merely confirms a structure.
	Shape [sha256.Size]byte

	byID       map[string]*Connection
	notesBytes int
}

// View costs one small read of the store while nothing has changed.
func (s *Service) View(ctx context.Context, tenantID string) (*View, error) {
	tenant, err := s.TenantByID(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	known, ok := s.views.GetIfPresent(tenantID)
	if ok && known.Tenant.Revision == tenant.Revision && known.Tenant.NotesRevision == tenant.NotesRevision {
		return known, nil
	}
	// Callers who find it outdated together would each load a copy of their own.
	leave, err := s.loading.Enter(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	defer leave()
	return s.loadView(ctx, tenantID)
}

func (s *Service) loadView(ctx context.Context, tenantID string) (*View, error) {
	tenant, err := s.TenantByID(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	view := &View{Tenant: tenant}
	known, ok := s.views.GetIfPresent(tenantID)
	sameShape, sameNotes := ok && known.Tenant.Revision == tenant.Revision, ok && known.Tenant.NotesRevision == tenant.NotesRevision
	switch {
	case sameShape && sameNotes:
		return known, nil
	case sameShape:
		view.Connections, view.Mappings, view.Shape, view.byID = known.Connections, known.Mappings, known.Shape, known.byID
	default:
		if err := s.loadShape(ctx, view); err != nil {
			return nil, err
		}
	}
	if sameNotes {
		view.Notes, view.Rules, view.notesBytes = known.Notes, known.Rules, known.notesBytes
	} else if err := s.loadNotes(ctx, view); err != nil {
		return nil, err
	}
	s.views.Set(tenantID, view)
	return view, nil
}

func (s *Service) loadNotes(ctx context.Context, view *View) error {
	rules, err := s.store.LabelRules(ctx, view.Tenant.ID)
	if err != nil {
		return err
	}
	view.Rules = label.Compile(rules)
	view.Notes, err = s.store.Annotations(ctx, view.Tenant.ID)
	for urn, note := range view.Notes {
		view.notesBytes += len(urn) + note.Bytes()
	}
	return err
}

func (s *Service) loadShape(ctx context.Context, view *View) (err error) {
	if view.Connections, err = s.Connections(ctx, view.Tenant); err != nil {
		return err
	}
	if view.Mappings, err = s.store.Mappings(ctx, view.Tenant.ID); err != nil {
		return err
	}
	slices.SortFunc(view.Mappings, func(a, b *Mapping) int { return strings.Compare(a.Name, b.Name) })
	shape := sha256.New()
	view.byID = make(map[string]*Connection, len(view.Connections))
	for _, connection := range view.Connections {
		view.byID[connection.ID] = connection
		fmt.Fprintln(shape, connection.ID, connection.Revision, connection.Head.Layer, connection.Recorded())
	}
	err = json.NewEncoder(shape).Encode(view.Mappings)
	shape.Sum(view.Shape[:0])
	return err
}

// ViewAfter is the view to bring an index to that was built on held, which may be nil. That is the
// caller's own, unless held is ahead of it: then the caller is late or the store was restored, and
// only the store can tell which.
func (s *Service) ViewAfter(ctx context.Context, held, own *View) (*View, error) {
	if held == nil || held.Tenant.Revision <= own.Tenant.Revision && held.Tenant.NotesRevision <= own.Tenant.NotesRevision {
		return own, nil
	}
	return s.View(ctx, own.Tenant.ID)
}

// ConnectionByID returns nil for an unknown id.
func (v *View) ConnectionByID(id string) *Connection { return v.byID[id] }

// Connection returns nil for an unknown name.
func (v *View) Connection(name string) *Connection {
	if i, found := slices.BinarySearchFunc(v.Connections, name, func(c *Connection, name string) int { return strings.Compare(c.Name, name) }); found {
		return v.Connections[i]
	}
	return nil
}

// Mapping returns nil for an unknown name.
func (v *View) Mapping(name string) *Mapping {
	if i, found := slices.BinarySearchFunc(v.Mappings, name, func(m *Mapping, name string) int { return strings.Compare(m.Name, name) }); found {
		return v.Mappings[i]
	}
	return nil
}
