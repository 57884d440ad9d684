// Package declared holds who declares what: tenants, and the lifecycle that every kind of source has.
package declared

import (
	"context"
	"net/netip"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog/edit"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources/dial"
)

// Declarer is who declared something, which decides what it may reach and who may change it.
type Declarer string

// The declarers.
const (
	ByTenant   Declarer = "TENANT"
	ByOperator Declarer = "OPERATOR"
	ByFile     Declarer = "FILE"
)

// DeclarerOf is the declarer of what the context's principal creates through the API.
func DeclarerOf(ctx context.Context) Declarer {
	if auth.From(ctx).Operator {
		return ByOperator
	}
	return ByTenant
}

// Shows reports whether the context's principal may see how a source signs in. The operator's accounts are the operator's own.
func (d Declarer) Shows(ctx context.Context) bool { return d == ByTenant || auth.From(ctx).Operator }

// CheckEditable refuses a change, through the API, to what the config file declares.
func (d Declarer) CheckEditable(what string) error {
	if d == ByFile {
		return fault.New(fault.Forbidden, "%s is declared in the config file: change it there", what)
	}
	return nil
}

// Tenant is one customer or team. Nothing is shared between two.
type Tenant struct {
	ID         string
	Slug       string
	Name       string
	Networks   []netip.Prefix
	DeclaredBy Declarer
	// Revision grows with each write to the tenant, its connections, versions or mappings.
	Revision int64
	// NotesRevision grows with each write to its annotations.
	NotesRevision int64
	Edits         edit.Log
}

// EditRevision is the revision of its name and networks, which an edit may expect.
func (t *Tenant) EditRevision() int { return t.Edits.Revision() }

// Reach is the addresses that something declared in the tenant may dial.
func (t *Tenant) Reach(declaredBy Declarer) dial.Policy {
	if declaredBy == ByOperator || declaredBy == ByFile {
		return dial.Policy{}
	}
	return dial.Only(t.Networks...)
}

// AllowedNetworks is Networks as text.
func (t *Tenant) AllowedNetworks() []string {
	networks := make([]string, len(t.Networks))
	for i, network := range t.Networks {
		networks[i] = network.String()
	}
	return networks
}
