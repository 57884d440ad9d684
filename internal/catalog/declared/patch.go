package declared

import (
	"cmp"
	"context"
	"slices"

	"github.com/schemagate/schemagate/internal/catalog/edit"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// Patch is an edit of a source's settings.
type Patch[S any] struct {
	// Change gets them without the secret.
	Change func(*S)
	// Secret is nil to keep the stored one, which is refused where it would then be sent somewhere else.
	Secret *sources.Secret
	// ExpectedRevision is the one that the editor saw, or nil.
	ExpectedRevision *int
}

// patched is the source's settings after a patch, secret included.
func (l *Lifecycle[T, S]) patched(ctx context.Context, tenant *Tenant, source T, patch Patch[S]) (settings S, err error) {
	d := source.declaration()
	stored, err := l.Vault.Unseal(d.ID, d.SealedSecret)
	if err != nil && patch.Secret == nil {
		return settings, err
	}
	settings = l.Settings(source)
	patch.Change(&settings)
	*l.Secret(&settings) = *cmp.Or(patch.Secret, &stored)
	if err := d.Edits.Check(l.Noun+" "+d.Name, patch.ExpectedRevision, l.changedParts(source, settings)); err != nil {
		return settings, err
	}
	if d.DeclaredBy == ByOperator && DeclarerOf(ctx) != ByOperator && l.Widens(source, settings) {
		return settings, fault.New(fault.Forbidden, "the operator made this %s, and only the operator may change %s", l.Noun, l.Reserved)
	}
	if patch.Secret == nil && stored != "" && l.Moves(source, settings) {
		return settings, fault.New(fault.BadUserInput, "a change of %s needs the %s again", l.Account, l.SecretName)
	}
	return settings, l.checkAfter(ctx, tenant, source, settings)
}

func (l *Lifecycle[T, S]) changedParts(source T, settings S) []string {
	d, parts := source.declaration(), edit.Differing(l.Settings(source), settings)
	if stored, err := l.Vault.Unseal(d.ID, d.SealedSecret); err != nil || stored != *l.Secret(&settings) {
		parts = append(parts, l.SecretName)
	}
	return parts
}

// checkAfter lets an `after` stand that an edit has left alone, even if what it waits for is gone.
func (l *Lifecycle[T, S]) checkAfter(ctx context.Context, tenant *Tenant, source T, settings S) error {
	before, plan := cmp.Or(l.Plan(l.Settings(source)), &schedule.Plan{}), l.Plan(settings)
	if plan == nil || len(plan.After) == 0 || slices.Equal(plan.After, before.After) {
		return nil
	}
	after, err := l.Awaited(ctx, tenant)
	if err != nil {
		return err
	}
	var cycle []string
	if name := source.declaration().Name; l.Awaitable {
		after[name] = plan.After
		cycle = schedule.FindCycle(name, after)
	}
	for _, name := range plan.After {
		if _, known := after[name]; !known {
			return fault.New(fault.BadUserInput, "pull: after names %.120q, which is no connection", name)
		}
	}
	if cycle != nil {
		return fault.New(fault.BadUserInput, "pull: %s", schedule.DescribeCycle(cycle))
	}
	return nil
}
