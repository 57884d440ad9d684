package declared

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/catalog/edit"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// Declaration is what every source has, be it a database or a BI tool.
type Declaration struct {
	ID           string
	Name         string
	DeclaredBy   Declarer
	CreatedAt    time.Time
	SealedSecret []byte
	Edits        edit.Log
}

// EditRevision is the revision that an edit may expect.
func (d *Declaration) EditRevision() int { return d.Edits.Revision() }

// SecretRevision is the one at which the secret was set, and 0 where there is none.
func (d *Declaration) SecretRevision() int {
	if len(d.SealedSecret) == 0 {
		return 0
	}
	return max(d.Edits.RevisionOf(Password), d.Edits.RevisionOf(Secret))
}

// What the kinds of source call their secret.
const (
	Password = "password"
	Secret   = "secret"
)

func (d *Declaration) declaration() *Declaration { return d }

// kind is a pointer to something that embeds a Declaration.
type kind interface {
	comparable
	declaration() *Declaration
}

// Lifecycle is how the sources of one kind are made, edited, deleted, and owned by the config file.
// T is a source, and S its settings, whose JSON form lacks the secret. Each change holds the tenant's
// lock and is audited.
type Lifecycle[T kind, S any] struct {
	Keeper
	// Noun names the kind in messages, and Audit in the audit log's actions.
	Noun, Audit string
	// Awaitable is set for the kind whose names a plan's `after` lists.
	Awaitable bool
	// SecretName is Password or Secret.
	SecretName string
	// Moves tells whether settings would send the secret somewhere else, and Account names those that do.
	Moves   func(T, S) bool
	Account string
	// Widens tells whether they change what the operator alone may in a source of theirs, which Reserved names.
	Widens   func(T, S) bool
	Reserved string

	// These keep the sources. Find returns nil for an unknown name.
	Find        func(context.Context, *Tenant, string) (T, error)
	All         func(context.Context, *Tenant) ([]T, error)
	Put, Remove func(context.Context, T) error

	New      func(*Tenant, Declaration) T
	Settings func(T) S
	Secret   func(*S) *sources.Secret
	Plan     func(S) *schedule.Plan
	Check    func(*S) error
	// Adopt makes settings the source's. They are checked, and lack their secret.
	Adopt      func(context.Context, T, S) error
	Unschedule func(T)
}

// Get finds one of the tenant's sources. Another tenant's is as unknown as any.
func (l *Lifecycle[T, S]) Get(ctx context.Context, tenant *Tenant, name string) (source T, err error) {
	var none T
	if namePattern.MatchString(name) {
		source, err = l.Find(ctx, tenant, name)
	}
	if source == none && err == nil {
		err = fault.New(fault.NotFound, "there is no %s %.120q", l.Noun, name)
	}
	return source, err
}

// List is the tenant's sources by name.
func (l *Lifecycle[T, S]) List(ctx context.Context, tenant *Tenant) ([]T, error) {
	all, err := l.All(ctx, tenant)
	slices.SortFunc(all, func(a, b T) int { return strings.Compare(a.declaration().Name, b.declaration().Name) })
	return all, err
}

// Create declares a source in the name of the context's principal. It contacts nothing.
func (l *Lifecycle[T, S]) Create(ctx context.Context, tenant *Tenant, name string, settings S) (T, error) {
	source := l.New(tenant, newDeclaration(name, DeclarerOf(ctx)))
	return source, l.Locked(ctx, tenant.ID, func(ctx context.Context) error {
		if err := l.checkNew(ctx, tenant, source, settings); err != nil {
			return err
		}
		return l.create(ctx, tenant, source, settings)
	})
}

func (l *Lifecycle[T, S]) checkNew(ctx context.Context, tenant *Tenant, source T, settings S) error {
	name := source.declaration().Name
	if err := CheckName(name); err != nil {
		return err
	}
	var none T
	existing, err := l.Find(ctx, tenant, name)
	if err != nil {
		return err
	}
	if existing != none {
		return fault.New(fault.Conflict, "there is already a %s %q", l.Noun, name)
	}
	return l.checkAfter(ctx, tenant, source, settings)
}

func newDeclaration(name string, by Declarer) Declaration {
	return Declaration{ID: auth.NewID(), Name: name, DeclaredBy: by, CreatedAt: time.Now().UTC().Truncate(time.Microsecond)}
}

// Update applies a patch.
func (l *Lifecycle[T, S]) Update(ctx context.Context, tenant *Tenant, name string, patch Patch[S]) (T, error) {
	return l.change(ctx, tenant, name, func(ctx context.Context, source T) error {
		settings, err := l.patched(ctx, tenant, source, patch)
		if err != nil {
			return err
		}
		return l.update(ctx, tenant, source, settings)
	})
}

// Delete also deletes all that was recorded of the source.
func (l *Lifecycle[T, S]) Delete(ctx context.Context, tenant *Tenant, name string) error {
	_, err := l.change(ctx, tenant, name, func(ctx context.Context, source T) error {
		return l.audited(ctx, tenant, "delete", source, l.Remove)
	})
	return err
}

func (l *Lifecycle[T, S]) change(ctx context.Context, tenant *Tenant, name string, change func(context.Context, T) error) (source T, err error) {
	err = l.Locked(ctx, tenant.ID, func(ctx context.Context) error {
		source, err = l.editable(ctx, tenant, name)
		if err != nil {
			return err
		}
		return change(ctx, source)
	})
	return source, err
}

func (l *Lifecycle[T, S]) editable(ctx context.Context, tenant *Tenant, name string) (T, error) {
	source, err := l.Get(ctx, tenant, name)
	if err != nil {
		return source, err
	}
	return source, source.declaration().DeclaredBy.CheckEditable(l.Noun + " " + name)
}

// Declare brings the tenant's sources in line with the config file's, all or none, and writes nothing
// where nothing differs. One that has left the file is handed over to the API: it keeps what was
// recorded, and loses its plan and its secret. `after` is left unchecked.
func (l *Lifecycle[T, S]) Declare(ctx context.Context, tenant *Tenant, wanted map[string]S) error {
	return l.Locked(ctx, tenant.ID, func(ctx context.Context) error {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if err := l.declare(ctx, tenant, name, wanted[name]); err != nil {
				return fmt.Errorf("%s %s: %w", l.Noun, name, err)
			}
		}
		all, err := l.List(ctx, tenant)
		for _, source := range all {
			d := source.declaration()
			if _, kept := wanted[d.Name]; err == nil && !kept && d.DeclaredBy == ByFile {
				err = l.release(ctx, tenant, source)
			}
		}
		return err
	})
}

func (l *Lifecycle[T, S]) release(ctx context.Context, tenant *Tenant, source T) error {
	d := source.declaration()
	d.DeclaredBy, d.SealedSecret = ByOperator, nil
	l.Unschedule(source)
	if err := l.LogEdit(ctx, tenant.ID, &d.Edits, "pull", l.SecretName); err != nil {
		return err
	}
	return l.audited(ctx, tenant, "release", source, l.Put)
}

func (l *Lifecycle[T, S]) declare(ctx context.Context, tenant *Tenant, name string, settings S) error {
	if err := CheckName(name); err != nil {
		return err
	}
	source, err := l.Get(ctx, tenant, name)
	if fault.Is(err, fault.NotFound) {
		return l.create(ctx, tenant, l.New(tenant, newDeclaration(name, ByFile)), settings)
	} else if err != nil {
		return err
	}
	d := source.declaration()
	if _, err := l.Vault.Unseal(d.ID, d.SealedSecret); err != nil {
		return err
	}
	if d.DeclaredBy == ByFile && len(l.changedParts(source, settings)) == 0 {
		return nil
	}
	d.DeclaredBy = ByFile
	return l.update(ctx, tenant, source, settings)
}

func (l *Lifecycle[T, S]) create(ctx context.Context, tenant *Tenant, source T, settings S) (err error) {
	source.declaration().Edits.Made, err = l.Store.NextEdit(ctx, tenant.ID)
	if err != nil {
		return err
	}
	return l.save(ctx, tenant, "create", source, settings)
}

func (l *Lifecycle[T, S]) update(ctx context.Context, tenant *Tenant, source T, settings S) error {
	if err := l.LogEdit(ctx, tenant.ID, &source.declaration().Edits, l.changedParts(source, settings)...); err != nil {
		return err
	}
	return l.save(ctx, tenant, "update", source, settings)
}

func (l *Lifecycle[T, S]) save(ctx context.Context, tenant *Tenant, action string, source T, settings S) (err error) {
	if err := l.Check(&settings); err != nil {
		return err
	}
	d, secret := source.declaration(), l.Secret(&settings)
	d.SealedSecret, err = l.Vault.Seal(ctx, d.ID, *secret)
	if err != nil {
		return err
	}
	*secret = ""
	if err := l.Adopt(ctx, source, settings); err != nil {
		return err
	}
	return l.audited(ctx, tenant, action, source, l.Put)
}

func (l *Lifecycle[T, S]) audited(ctx context.Context, tenant *Tenant, action string, source T, write func(context.Context, T) error) error {
	return l.Store.Audited(ctx, tenant.ID, l.Audit+"."+action, source.declaration().Name, func(ctx context.Context) error {
		return write(ctx, source)
	})
}
