package bi_test

import (
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/bi"
)

func TestASourceAgesFromItsLastPull(t *testing.T) {
	onEachStore(t, func(t *testing.T, f *fixture) {
		wantFreshAt := func(want time.Time) {
			t.Helper()
			tasks, err := f.BI.Tasks(f.Ctx, f.Acme.ID)
			must(t, err)
			if !tasks[0].FreshAt.Equal(want) {
				t.Fatalf("it ages from %v, want %v", tasks[0].FreshAt, want)
			}
		}
		source, err := f.BI.Create(f.Ctx, f.Acme, "charts", settings())
		must(t, err)
		wantFreshAt(source.CreatedAt)

		source.State.PulledAt = source.CreatedAt.Add(time.Hour)
		must(t, f.store.SetBIState(f.Ctx, source))
		wantFreshAt(source.State.PulledAt)

		// Another account is a gap until it is pulled, and no cause for an alert.
		for _, user := range []string{"second", "third"} {
			edited := settings()
			edited.User = user
			_, err = f.BI.Update(f.Ctx, f.Acme, "charts", bi.Replacement(edited))
			must(t, err)
			wantFreshAt(source.State.PulledAt)
		}
	})
}
