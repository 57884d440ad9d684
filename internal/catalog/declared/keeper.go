package declared

import (
	"context"
	"regexp"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog/edit"
	"github.com/schemagate/schemagate/internal/fault"
)

// Store is what a change of any kind needs of the store.
type Store interface {
	auth.Auditor
	// Atomically runs change in a transaction, which calls made with its context join.
	Atomically(ctx context.Context, change func(context.Context) error) error
	// LockTenant makes others wait to write to the tenant until the transaction ends.
	LockTenant(ctx context.Context, id string) error
	// NextEdit is a revision above all that the tenant's things have had. It needs a transaction.
	NextEdit(ctx context.Context, tenantID string) (int, error)
}

// Keeper is what the lifecycles of all kinds share.
type Keeper struct {
	Store Store
	Vault *auth.Vault
	// Awaited gives the `after` of each of the tenant's connections.
	Awaited func(context.Context, *Tenant) (map[string][]string, error)
}

// Locked runs change in a transaction that holds the tenant's lock.
func (k Keeper) Locked(ctx context.Context, tenantID string, change func(context.Context) error) error {
	return k.Store.Atomically(ctx, func(ctx context.Context) error {
		if err := k.Store.LockTenant(ctx, tenantID); err != nil {
			return err
		}
		return change(ctx)
	})
}

// LogEdit notes a change of some parts, if there are any.
func (k Keeper) LogEdit(ctx context.Context, tenantID string, log *edit.Log, parts ...string) error {
	if len(parts) == 0 {
		return nil
	}
	revision, err := k.Store.NextEdit(ctx, tenantID)
	*log = log.With(revision, parts)
	return err
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$`)

// CheckName checks the name of a connection, a mapping or the like.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fault.New(fault.BadUserInput, "the name %.120q must be 1 to 100 letters, digits, _ . or -, and start with a letter or a digit", name)
	}
	return nil
}
