package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomEvents draws from few names and times, so that runs collide, tie and contradict each other.
func randomEvents(r *rand.Rand) (events []object) {
	name := func() object {
		return pick(r, pg("a"), pg("b"), pg("C"), dataset("postgresql://DB.internal", "shop.public.a"), dataset("postgres://replica:5432", "shop.public.b"), file("f"), file("g"))
	}
	described := func() object {
		d := name()
		switch r.IntN(12) {
		case 0, 1:
			return d.schema(pick(r, "x", "y"), "z")
		case 2:
			return d.facet("schema", object{"_deleted": true})
		case 3:
			return d.facet("symlinks", object{"identifiers": []object{name().with("type", "TABLE")}})
		case 4:
			return d.facet("lifecycleStateChange", object{"lifecycleStateChange": pick(r, "DROP", "CREATE", "RENAME"), "previousIdentifier": name()})
		}
		return d
	}
	for run := range 4 + r.IntN(8) {
		jobName, parent, stream := pick(r, "j", "j", "k"), pick(r, "", "p", "p", "q"), r.IntN(6) == 0
		for range 1 + r.IntN(3) {
			e := event(pick(r, "START", "RUNNING", "COMPLETE", "COMPLETE", "COMPLETE", "FAIL", "OTHER"), jobName, fmt.Sprint("run", run), r.IntN(6)).childOf(parent)
			if stream {
				e = e.jobFacet("jobType", object{"processingType": "STREAMING"})
			}
			output := described()
			e = pick(r, e, e.reads(described()), e.reads(described(), name()))
			e = pick(r, e, e.writes(output), e.writes(pg("b")), e.writes(output.from(name(), pick(r, "x>y", "y>y", "z>")), name()))
			e = pick(r, e, e, e, e.sql(pick(r, "select x, y from a where z > 0", "insert into b (x) select y from c", "")))
			events = append(events, pick(r, e, e, e.jobFacet("ownership", object{"owners": []object{{"name": pick(r, "ana", "bo")}}})))
		}
	}
	for range r.IntN(3) {
		events = append(events,
			object{"eventTime": at(r.IntN(6)), "dataset": described()},
			object{"eventTime": at(r.IntN(6)), "job": dataset("etl", "k")}.reads(name()).writes(name()))
	}
	return events
}

func TestOrderAndDuplicatesDoNotMatter(t *testing.T) {
	f := onSQLite(t)
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		events := randomEvents(r)
		atOnce, scattered := f.forTenant(fmt.Sprint("a", seed)), f.forTenant(fmt.Sprint("b", seed))
		atOnce.send(events...)
		for range r.IntN(len(events)) {
			events = append(events, pick(r, events...))
		}
		r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		for group := range slices.Chunk(events, 1+r.IntN(3)) {
			scattered.send(group...)
			scattered.graph()
		}
		if diff := cmp.Diff(atOnce.dump(), scattered.dump()); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

// A replica that has followed every change must show what one that starts afresh does.
func TestUpdatesGiveWhatARebuildDoes(t *testing.T) {
	base := onSQLite(t)
	for seed := range uint64(12) {
		r, f := rand.New(rand.NewPCG(seed, 2)), base.forTenant(fmt.Sprint("t", seed))
		connections := map[string]*catalog.Connection{}
		for group := range slices.Chunk(randomEvents(r), 2) {
			f.send(group...)
			f.graph().AssetsVersion()
			name := pick(r, "shop", "shop", "twin")
			switch known := connections[name]; {
			case known == nil:
				settings := shopSettings()
				settings.Host, settings.Aliases = pick(r, "db.internal", "replica"), pick(r, nil, []string{"db.internal"})
				connections[name] = f.AddConnection(f.tenant, name, settings)
			case r.IntN(5) == 0:
				must(t, f.DeleteConnection(f.Ctx, f.tenant, name))
				delete(connections, name)
			default:
				tables := []sources.Table{table("a", pick(r, "x", "y"), "z"), table(pick(r, "b", "B", "c", "C"), "x", "y"), table("p"), table("q"), table("r")}
				f.RecordTables(known, tables...)
			}
			f.graph().AssetsVersion()
		}
		state := func(f *fixture) []string {
			var tables []*catalog.Table
			for _, connection := range f.CurrentView(f.tenant).Connections {
				if snapshot, err := f.Latest(f.Ctx, connection); err == nil && snapshot != nil {
					tables = append(tables, snapshot.Assets(snapshot.Tables())...)
				}
			}
			lines := f.dump(tables...)
			for _, table := range tables {
				change := drop(`"`+table.Name+`"`, "")
				change.Connection = table.Connection.Name
				lines = append(lines, strings.Join(broken(f.impact(change)), ", "))
			}
			return append(lines, fmt.Sprint(f.graph().AssetsVersion(), f.alerts()))
		}
		if diff := cmp.Diff(state(f.replica()), state(f)); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}
