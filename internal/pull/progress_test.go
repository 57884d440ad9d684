package pull_test

import (
	"context"
	"testing"

	"github.com/schemagate/schemagate/internal/pull"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestARunTellsItsProgressAndRunsArePaged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f, hold := newFixture(t, s, pull.Options{}), make(gate)
		f.declare("report", nil, func(ctx context.Context) error {
			schedule.Report(ctx, "half way")
			return hold.wait(ctx)
		})
		first, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "report", false)
		must(t, err)
		testserver.Eventually(t, "the progress", func() bool { return f.runs(schedule.BITask, first.TaskID)[0].Message == "half way" })
		close(hold)
		second, err := f.pulls.RunNow(f.Ctx, f.tenant, schedule.BITask, "report", true)
		must(t, err)

		older, err := f.pulls.Runs(f.Ctx, f.tenant.ID, schedule.BITask, first.TaskID, second.ID, 10)
		if err != nil || len(older) != 1 || older[0].ID != first.ID || older[0].Message == "half way" {
			t.Fatalf("got %+v, %v", older, err)
		}
	})
}
