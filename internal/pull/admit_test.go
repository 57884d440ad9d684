package pull

import (
	"strings"
	"testing"
	"time"

	"github.com/schemagate/schemagate/internal/schedule"
)

func TestAdmit(t *testing.T) {
	now := time.Date(2021, 1, 1, 3, 0, 20, 0, time.UTC)
	slot := now.Add(-20 * time.Second)
	// due takes tenant/name.
	due := func(path string, adjust ...func(*entry)) *entry {
		tenant, name, _ := strings.Cut(path, "/")
		e := &entry{TaskState: &TaskState{
			TaskKey:    TaskKey{TenantID: tenant, Kind: schedule.ConnectionTask},
			Definition: Definition{Name: name, Plan: &schedule.Plan{}}, Slot: slot, Due: slot, LastStart: slot.Add(-time.Hour),
		}}
		for _, change := range adjust {
			change(e)
		}
		return e
	}
	after := func(name string) func(*entry) { return func(e *entry) { e.Plan.After = []string{name} } }
	running := func(e *entry) { e.running = true }
	slow := func(e *entry) { e.running, e.slow = true, true }
	requested := func(e *entry) { e.queued = &Run{QueuedAt: now} }
	urgent := func(e *entry) { e.Plan.Priority = 9 }
	overdue := func(e *entry) { e.Due = slot.Add(-time.Minute) }
	offset := func(e *entry) { e.Due = now.Add(time.Second) }
	ranSince := func(e *entry) { e.LastStart = slot }
	shared := func(e *entry) { e.Host = "shared" }

	for name, c := range map[string]struct {
		places  int
		entries []*entry
		want    string
	}{
		"a chain runs from its start":           {9, []*entry{due("x/c", after("b")), due("x/b", after("a")), due("x/a")}, "a"},
		"a dependency's offset is waited for":   {9, []*entry{due("x/b", after("a")), due("x/a", offset)}, ""},
		"one run of a dependency is enough":     {9, []*entry{due("x/b", after("a")), due("x/a", running, ranSince)}, "b"},
		"another tenant's name is no matter":    {9, []*entry{due("x/b", after("a")), due("y/a", running)}, "b"},
		"a request waits for no dependency":     {9, []*entry{due("x/b", after("a"), requested), due("x/a", running)}, "b"},
		"a request waits for its own task":      {9, []*entry{due("x/a", running, requested)}, ""},
		"requests, then priority, then waiting": {3, []*entry{due("x/a"), due("x/b", overdue), due("x/c", urgent), due("x/d", requested)}, "d c b"},
		"priority stays within its tenant":      {1, []*entry{due("x/a", urgent), due("y/b", overdue)}, "b"},
		"the idler tenant goes first":           {2, []*entry{due("x/a", running), due("x/b", overdue), due("y/c")}, "c"},
		"a full host holds up no other":         {9, []*entry{due("x/a", running, shared), due("x/b", shared, urgent), due("x/c")}, "c"},
		"another tenant does not fill a host":   {9, []*entry{due("y/a", running, shared), due("x/b", shared)}, "b"},
		"a quick run is waited for":             {1, []*entry{due("y/a", running), due("x/b")}, ""},
		"another tenant's slow run is not":      {1, []*entry{due("y/a", slow), due("x/b"), due("x/c", overdue)}, "c"},
		"a tenant's own slow run is":            {1, []*entry{due("x/a", slow), due("x/b")}, ""},
		"beside slow runs, a share and no more": {4, []*entry{due("y/a", slow), due("y/b", slow), due("y/c", slow), due("x/d"), due("x/e"), due("x/f"), due("y/g")}, "d e"},
		"twice the places is the end":           {1, []*entry{due("y/a", slow), due("z/b", slow), due("x/c")}, ""},
	} {
		var got []string
		for _, e := range admit(c.entries, caps{overall: c.places, perHost: 1}, now) {
			got = append(got, e.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
	}
}
