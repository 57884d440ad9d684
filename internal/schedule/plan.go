// Package schedule says when a source is pulled.
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // A slim container has no zone files.

	"github.com/robfig/cron/v3"
)

// Plan is how a source is pulled. Its JSON form is stored.
type Plan struct {
	// Schedule is a cron expression. Without one, the source is pulled only on request.
	Schedule string `json:"schedule,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	// Window is the off-peak hours, such as 01:00-05:00.
	Window string `json:"window,omitempty"`
	// After names the connections whose pull must end first.
	After            []string      `json:"after,omitempty"`
	MaxAge           time.Duration `json:"maxAge,omitempty"`
	Priority         int           `json:"priority,omitempty"`
	BatchSize        int           `json:"batchSize,omitempty"`
	Concurrency      int           `json:"concurrency,omitempty"`
	AccountsSchedule string        `json:"accountsSchedule,omitempty"`
	QueryLog         bool          `json:"queryLog,omitempty"`
}

// Check reports the first setting that cannot work. Its errors are fit for users.
func (p *Plan) Check() error {
	if _, err := time.LoadLocation(p.Timezone); err != nil {
		return fmt.Errorf("timezone %q is not a name such as Europe/Lisbon", p.Timezone)
	}
	if _, err := cron.ParseStandard(cmp.Or(p.Schedule, "@daily")); err != nil {
		return fmt.Errorf("schedule %q is not a cron expression: %w", p.Schedule, err)
	}
	if p.MaxAge < 0 || p.BatchSize < 0 || p.Concurrency < 0 {
		return errors.New("maxAge, batchSize and concurrency cannot be negative")
	}
	return nil
}

// EffectiveMaxAge is MaxAge, or else twice the schedule's interval, or else 0 for no limit.
// The plan may be nil.
func (p *Plan) EffectiveMaxAge() time.Duration {
	if p == nil {
		return 0
	}
	schedule, err := cron.ParseStandard(p.Schedule)
	if p.MaxAge != 0 || err != nil {
		return p.MaxAge
	}
	next := schedule.Next(time.Unix(0, 0).UTC())
	return 2 * schedule.Next(next).Sub(next)
}

// FindCycle returns a chain of names that leads from start back to it through after, or nil.
func FindCycle(start string, after map[string][]string) []string {
	visited := map[string]bool{}
	var walk func(chain []string) []string
	walk = func(chain []string) []string {
		for _, next := range after[chain[len(chain)-1]] {
			if next == start {
				return append(chain, next)
			}
			if !visited[next] {
				visited[next] = true
				if cycle := walk(append(chain, next)); cycle != nil {
					return cycle
				}
			}
		}
		return nil
	}
	return walk([]string{start})
}

// DescribeCycle words the result of FindCycle for users.
func DescribeCycle(cycle []string) string {
	return "after forms a cycle: " + strings.Join(cycle, " → ")
}
