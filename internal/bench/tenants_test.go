package bench

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
)

// liveHeap is what the last garbage collection kept: under Go's default GOGC, half of its next target.
func (g gateway) liveHeap() figure {
	return megabytes(numberAfter(g.T, g.Do(http.MethodGet, "/metrics", nil).Body, "go_memstats_next_gc_bytes ") / 2)
}

// BenchmarkTenants has 1,000 tenants each discover 200 tables, which is about 450 MB of snapshots, and
// then search them. A run with the least bound shows what the process holds apart from snapshots.
func BenchmarkTenants(b *testing.B) {
	const tenants, tables, boundMB = 1000, 200, 64
	db := catalogOf(b, tables)
	// fill returns the live heap and the peak after the discoveries, and the same after the searches.
	fill := func(boundMB int) (memory []figure) {
		g := serve(b, "--cache-memory-mb", fmt.Sprint(boundMB))
		defer g.Stop(os.Kill)
		admins := make([]gatewaytest.Client, tenants)
		for i := range admins {
			admins[i] = g.NewTenant(fmt.Sprint("tenant", i))
			admins[i].Connect("db", db.Config)
		}
		for _, ask := range []func(gatewaytest.Client) operation{
			func(c gatewaytest.Client) operation { return export(c, "CACHED", tables, nil) },
			func(c gatewaytest.Client) operation {
				return prepare(c, `{ search(text: "t00123", first: 1) { nodes { name } } }`, nil, `"t00123"`, 1)
			},
		} {
			for _, admin := range admins {
				ask(admin).time()
			}
			g.settle()
			memory = append(memory, g.liveHeap(), g.memory("VmHWM"))
		}
		return memory
	}
	least, bounded := fill(1), fill(boundMB)
	bound := megabytes(boundMB << 20)
	for i, stage := range []string{"1,000 tenants of 200 tables", "the same, once each has searched"} {
		heap, peak := 2*i, 2*i+1
		compare(stage+": live heap", bounded[heap], "the bound", bound, goal{max: 1})
		report("  with a bound of 1 MiB", least[heap], goal{})
		compare("  peak memory", bounded[peak], "with a bound of 1 MiB", least[peak], goal{})
	}
}
