// Package auth says who is calling and what they may do, and keeps secrets sealed.
package auth

import (
	"context"
	"slices"

	"github.com/schemagate/schemagate/internal/fault"
)

// Role is what a tenant's key may do.
type Role string

// The roles.
const (
	Reader   Role = "READER"
	Editor   Role = "EDITOR"
	Producer Role = "PRODUCER"
	Admin    Role = "ADMIN"
)

// Roles lists every role.
var Roles = []Role{Reader, Editor, Producer, Admin}

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	return slices.Contains(Roles, other) && (r == other || r == Admin || r == Editor && other == Reader)
}

// Principal is an authenticated caller.
type Principal struct {
	// Operator is the person who runs the gateway: an admin of every tenant.
	Operator bool
	Role     Role
	// TenantID is empty for an operator who named no tenant.
	TenantID string
	// Name is what the audit log calls the caller.
	Name string
}

// Require refuses a caller whose role does not include the given one.
func (p Principal) Require(role Role) error {
	if !p.Role.Includes(role) {
		return fault.New(fault.Forbidden, "this needs the role %s, and the caller's is %s", role, p.Role)
	}
	return nil
}

// RequireOperator refuses anyone but the operator.
func (p Principal) RequireOperator() error {
	if !p.Operator {
		return fault.New(fault.Forbidden, "only the operator may do this")
	}
	return nil
}

// System is the gateway acting on the operator's behalf, under the given name.
func System(name string) Principal { return Principal{Operator: true, Role: Admin, Name: name} }

type principalKey struct{}

// With attaches the caller to a context.
func With(ctx context.Context, principal Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, principal)
}

// From returns the caller, or a Principal that may do nothing.
func From(ctx context.Context) Principal {
	principal, _ := ctx.Value(principalKey{}).(Principal)
	return principal
}
