// Package catalog holds what tenants declare and what has been recorded of it: connections,
// versions, annotations and saved mappings. Its callers have already checked the caller's role.
package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"
	"unicode"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog/declared"
	"github.com/schemagate/schemagate/internal/catalog/label"
	"github.com/schemagate/schemagate/internal/catalog/notes"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/limit"
	"github.com/schemagate/schemagate/sources/lru"
)

// Store keeps the catalog. Every call below a tenant takes that tenant, and a lookup returns nil
// for what is not there. Each write raises the tenant's Revision, or NotesRevision for annotations and label rules.
type Store interface {
	declared.Store
	notes.Store

	CreateTenant(ctx context.Context, tenant *Tenant) error
	UpdateTenant(ctx context.Context, tenant *Tenant) error
	DeleteTenant(ctx context.Context, id string) error
	TenantByID(ctx context.Context, id string) (*Tenant, error)
	TenantBySlug(ctx context.Context, slug string) (*Tenant, error)
	Tenants(ctx context.Context) ([]*Tenant, error)

	// PutConnection creates or updates all but the Head.
	PutConnection(ctx context.Context, connection *Connection) error
	DeleteConnection(ctx context.Context, connection *Connection) error
	Connection(ctx context.Context, tenant *Tenant, name string) (*Connection, error)
	Connections(ctx context.Context, tenant *Tenant) ([]*Connection, error)

	// SetHead stores the connection's Head.
	SetHead(ctx context.Context, connection *Connection) error
	// AppendLayer stores a layer under the connection's Head.Layer.
	AppendLayer(ctx context.Context, connection *Connection, layer Layer) error
	// Layers returns those from the last whole one up to the given one, in order, or none if that one is gone.
	Layers(ctx context.Context, connection *Connection, upTo int64) ([]Layer, error)
	AppendVersion(ctx context.Context, version *Version, changes []sources.Change) error
	ReplaceVersion(ctx context.Context, version *Version, changes []sources.Change) error
	Versions(ctx context.Context, tenantID string, filter VersionFilter) ([]*Version, error)
	Changes(ctx context.Context, tenantID string, filter ChangeFilter) ([]*Change, error)

	LabelRules(ctx context.Context, tenantID string) ([]label.Rule, error)
	PutLabelRules(ctx context.Context, tenantID string, rules []label.Rule) error

	PutMapping(ctx context.Context, tenantID string, mapping *Mapping) error
	DeleteMapping(ctx context.Context, tenantID, name string) (found bool, err error)
	Mapping(ctx context.Context, tenantID, name string) (*Mapping, error)
	Mappings(ctx context.Context, tenantID string) ([]*Mapping, error)
	// MappingBytes is the stored size of the tenant's other mappings, and of the named one's fields.
	MappingBytes(ctx context.Context, tenantID, name string) (others, named int, err error)
}

// Options are a Service's parts.
type Options struct {
	Store  Store
	Engine *sources.Engine
	Vault  *auth.Vault
	Logger *slog.Logger
	// MemoryBytes bounds the stored versions that are kept decoded; 128 MiB by default.
	MemoryBytes int64
}

// Service is the catalog. It is safe for concurrent use, also by several replicas over one store.
type Service struct {
	store       Store
	engine      *sources.Engine
	vault       *auth.Vault
	logger      *slog.Logger
	connections *declared.Lifecycle[*Connection, Settings]

	snapshots *lru.Cache[layerKey, *sources.Snapshot]
	views     *lru.Cache[string, *View]
	loading   limit.PerKey[string]
	recorder  recorder
}

// New returns a Service that must be closed.
func New(options Options) *Service {
	memory := cmp.Or(options.MemoryBytes, 128<<20)
	s := &Service{
		store: options.Store, engine: options.Engine, vault: options.Vault, logger: cmp.Or(options.Logger, slog.Default()),
		snapshots: lru.New[layerKey](lru.Options[*sources.Snapshot]{
			Capacity: memory, Weigh: func(s *sources.Snapshot) int64 { return int64(s.Footprint()) },
		}),
		views:   lru.New[string](lru.Options[*View]{Capacity: 2000}),
		loading: limit.PerKey[string]{Places: 1},
	}
	s.connections = s.connectionLifecycle()
	s.recorder.rereads, s.recorder.endRereads = context.WithCancel(context.Background())
	return s
}

// Close waits for the versions that live reads left to record.
func (s *Service) Close() { s.recorder.close() }

// Engine is the engine that reads the connections.
func (s *Service) Engine() *sources.Engine { return s.engine }

// Atomically makes the changes that change makes with its context all or none. Inside it, use
// neither View nor stored snapshots, which others would see before the commit.
func (s *Service) Atomically(ctx context.Context, change func(context.Context) error) error {
	return s.store.Atomically(ctx, change)
}

// Locked runs change in a transaction that holds the tenant's lock.
func (s *Service) Locked(ctx context.Context, tenantID string, change func(context.Context) error) error {
	return s.Keeper().Locked(ctx, tenantID, change)
}

// Keeper is for the lifecycle of any kind of source.
func (s *Service) Keeper() declared.Keeper {
	return declared.Keeper{Store: s.store, Vault: s.vault, Awaited: s.awaited}
}

// CheckName checks the name of a connection, a mapping or the like.
func CheckName(name string) error { return declared.CheckName(name) }

// SameJSON compares as the store would, to which a nil list and an empty one are the same.
func SameJSON[T any](a, b T) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// CheckLine checks a short text, such as an owner, which may be empty.
func CheckLine(what, text string) error {
	const maxBytes = 500
	if len(text) > maxBytes || strings.ContainsFunc(text, unicode.IsControl) {
		return fault.New(fault.BadUserInput, "%s must be one line of at most %d bytes", what, maxBytes)
	}
	return nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
