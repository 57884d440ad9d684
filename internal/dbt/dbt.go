// Package dbt is the feed of dbt projects: their tables with what is said of them, the lineage of their
// SQL, and their exposures.
package dbt

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

const (
	importRecord   journal.Kind = 'I' // Import
	tableRecord    journal.Kind = 'T' // tableFacts
	inputsRecord   journal.Kind = 'M' // inputFacts
	exposureRecord journal.Kind = 'E' // exposureFacts
	nodeRecord     journal.Kind = 'N' // project.Node, for checks and later imports

	// importsScope has every Import. The other two are followed by the id of one.
	importsScope, graphScope, nodesScope = "dbt", "dbt:", "dbt-nodes:"
)

// Service is safe for concurrent use, also by several replicas over one store.
type Service struct {
	graphs  *lineage.Service
	journal *journal.Journal
}

// New registers the feed.
func New(graphs *lineage.Service) *Service {
	s := &Service{graphs, graphs.Journal}
	graphs.Register(lineage.Feed{
		Kinds: []lineage.Kind{
			{Letter: importRecord, Compile: lineage.Decoded(compileImport), Room: lineage.Always},
			{Letter: tableRecord, Compile: lineage.Decoded(compileTable), Room: lineage.Always, Describes: true},
			{Letter: inputsRecord, Compile: lineage.Decoded(compileInputs), Evidence: lineage.ByDBT},
			{Letter: exposureRecord, Compile: lineage.Decoded(compileExposure), Evidence: lineage.ByDBT, HasColumns: true},
			{Letter: nodeRecord, Blank: func([]byte) bool { return true }},
		},
		Prune: s.prune,
	})
	return s
}

// Import is a project as it was last imported to one place. Its JSON form is stored.
type Import struct {
	// ID derives from the place and the name.
	ID      string `json:"id"`
	Name    string `json:"name"`
	Project string `json:"project"`
	// One of ConnectionID and Namespace is set.
	ConnectionID string `json:"connection,omitempty"`
	Namespace    string `json:"namespace,omitempty"`
	// StandIn is the database of the manifest that is taken for the connection's.
	StandIn    string          `json:"standIn,omitempty"`
	Dialect    sources.Dialect `json:"dialect,omitempty"`
	ImportedAt time.Time       `json:"importedAt"`
	Counts
	// Gap says why whole tables may be missing from what its models read.
	Gap string `json:"gap,omitempty"`

	// Connection is set by [Service.Imports].
	Connection *catalog.Connection `json:"-"`
}

// Counts are of a project's nodes. Ephemeral models are not among them.
type Counts struct {
	Models    int `json:"models"`
	Seeds     int `json:"seeds"`
	Snapshots int `json:"snapshots"`
	Sources   int `json:"sources"`
	Exposures int `json:"exposures"`
}

// Imports lists the tenant's by name, without those whose connection is gone.
func (s *Service) Imports(ctx context.Context, view *catalog.View) ([]*Import, error) {
	all, err := s.stored(ctx, view)
	return slices.DeleteFunc(all, (*Import).orphaned), err
}

func (s *Service) stored(ctx context.Context, view *catalog.View) (all []*Import, err error) {
	records, err := s.journal.LineageInScope(ctx, view.Tenant.ID, importsScope)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		found := &Import{}
		if err := journal.Decode(record.Body, found); err != nil {
			return nil, err
		}
		found.Connection, all = view.ConnectionByID(found.ConnectionID), append(all, found)
	}
	slices.SortFunc(all, func(a, b *Import) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID)) })
	return all, nil
}

func (i *Import) orphaned() bool { return i.ConnectionID != "" && i.Connection == nil }

// Load gives the project as it was imported. It has no tests, semantic models or documentation.
func (s *Service) Load(ctx context.Context, tenantID string, of *Import) (*project.Project, error) {
	records, err := s.journal.LineageInScope(ctx, tenantID, nodesScope+of.ID)
	if err != nil {
		return nil, err
	}
	p := &project.Project{Name: of.Project, Dialect: of.Dialect, Nodes: make(map[string]*project.Node, len(records))}
	for _, record := range records {
		n := &project.Node{}
		if err := decodeCharged(ctx, record.Body, n); err != nil {
			return nil, err
		}
		p.Nodes[n.ID] = n
	}
	return p, nil
}

// Delete removes all that an import has contributed.
func (s *Service) Delete(ctx context.Context, view *catalog.View, id string) error {
	all, err := s.stored(ctx, view)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(all, func(known *Import) bool { return known.ID == id }) {
		return fault.New(fault.NotFound, "no imported dbt project has the id %.120q", id)
	}
	return s.replace(ctx, view.Tenant.ID, id, &contents{})
}

// contents are the bodies of an import's records, by id. The zero value is none.
type contents struct {
	own          []byte
	graph, nodes map[string][]byte
}

// replace writes only the records that differ, in one transaction.
func (s *Service) replace(ctx context.Context, tenantID, id string, with *contents) error {
	return s.journal.Write(ctx, tenantID, func(ctx context.Context, revision int64) error {
		records := s.journal.Deletions([]string{id})
		if with.own != nil {
			records[0] = journal.Record{ID: id, Scope: importsScope, Body: with.own}
		}
		for scope, bodies := range map[string]map[string][]byte{graphScope + id: with.graph, nodesScope + id: with.nodes} {
			stored, err := s.journal.LineageInScope(ctx, tenantID, scope)
			if err != nil {
				return err
			}
			records = append(records, s.journal.Differences(scope, stored, bodies)...)
		}
		return s.journal.PutWithinQuota(ctx, tenantID, revision, records)
	})
}

func (s *Service) prune(ctx context.Context, tenantID string) error {
	// A connection that is made meanwhile must not look deleted, so the view is taken after the records.
	records, err := s.journal.LineageInScope(ctx, tenantID, importsScope)
	if err != nil || len(records) == 0 {
		return err
	}
	view, err := s.graphs.Options.Catalog.View(ctx, tenantID)
	if err != nil {
		return err
	}
	for _, record := range records {
		var found Import
		if journal.Decode(record.Body, &found) == nil && found.ConnectionID != "" && view.ConnectionByID(found.ConnectionID) == nil {
			err = errors.Join(err, s.replace(ctx, tenantID, found.ID, &contents{}))
		}
	}
	return err
}
