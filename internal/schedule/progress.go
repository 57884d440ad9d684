package schedule

import (
	"context"
	"fmt"
	"sync/atomic"
)

type progressKey struct{}

// Progress is what a task last said that it is doing. It is safe for concurrent use.
type Progress struct{ latest atomic.Pointer[string] }

// Follow returns the context for the task.
func (p *Progress) Follow(ctx context.Context) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// Latest is empty until the task has said something.
func (p *Progress) Latest() string {
	if latest := p.latest.Load(); latest != nil {
		return *latest
	}
	return ""
}

// Report tells users what the context's task is doing. It never waits.
func Report(ctx context.Context, format string, args ...any) {
	if p, followed := ctx.Value(progressKey{}).(*Progress); followed {
		p.latest.Store(new(fmt.Sprintf(format, args...)))
	}
}
