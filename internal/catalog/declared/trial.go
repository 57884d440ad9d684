package declared

import "context"

// Trial is settings to be tested and not kept, secret included.
type Trial[S any] struct {
	Settings S
	// DeclaredBy decides what they may reach, as it would once they were saved.
	DeclaredBy Declarer
}

// TryNew refuses what Create would, and keeps nothing but an entry in the audit log.
func (l *Lifecycle[T, S]) TryNew(ctx context.Context, tenant *Tenant, name string, settings S) (none Trial[S], err error) {
	source := l.New(tenant, newDeclaration(name, DeclarerOf(ctx)))
	if err := l.checkNew(ctx, tenant, source, settings); err != nil {
		return none, err
	}
	return l.try(ctx, tenant, source, settings)
}

// TryPatch is the same for Update.
func (l *Lifecycle[T, S]) TryPatch(ctx context.Context, tenant *Tenant, name string, patch Patch[S]) (none Trial[S], err error) {
	source, err := l.editable(ctx, tenant, name)
	if err != nil {
		return none, err
	}
	settings, err := l.patched(ctx, tenant, source, patch)
	if err != nil {
		return none, err
	}
	return l.try(ctx, tenant, source, settings)
}

func (l *Lifecycle[T, S]) try(ctx context.Context, tenant *Tenant, source T, settings S) (none Trial[S], err error) {
	if err := l.Check(&settings); err != nil {
		return none, err
	}
	err = l.audited(ctx, tenant, "test", source, func(context.Context, T) error { return nil })
	return Trial[S]{settings, source.declaration().DeclaredBy}, err
}
