package lineage_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemagate/schemagate/internal/store"
	"github.com/schemagate/schemagate/internal/store/storetest"
)

const crashStoreVariable = "LINEAGE_TEST_CRASH_STORE"

func openAt(t *testing.T, path string) *store.Store {
	s, err := store.OpenSQLite(t.Context(), path, storetest.Quiet)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

// The test runs itself as a child that ingests and prints each acknowledgement, and kills it midway.
func TestNoAcknowledgedEventIsLostWhenTheProcessIsKilled(t *testing.T) {
	if path := os.Getenv(crashStoreVariable); path != "" {
		f := newFixture(t, openAt(t, path))
		var senders sync.WaitGroup
		for sender := range 8 {
			senders.Go(func() {
				for i := range 10_000 {
					name := fmt.Sprint("job", sender, "-", i)
					f.send(completed(name, 1).reads(file("in")))
					fmt.Println("acknowledged", name)
				}
			})
		}
		senders.Wait()
		return
	}

	path := filepath.Join(t.TempDir(), "store.db")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), crashStoreVariable+"="+path)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	var acknowledged []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if name, ok := strings.CutPrefix(lines.Text(), "acknowledged "); ok {
			if acknowledged = append(acknowledged, name); len(acknowledged) == 200 {
				must(t, child.Process.Kill())
			}
		}
	}
	if err := child.Wait(); err == nil || len(acknowledged) < 200 {
		t.Fatalf("the child ended with %v after %d events", err, len(acknowledged))
	}

	f := withoutTenant(t, openAt(t, path))
	tenants, err := f.Tenants(f.Ctx)
	must(t, err)
	f.tenant = tenants[0]
	kept := titles(f.graph().Jobs("etl"))
	same(t, slices.DeleteFunc(acknowledged, func(name string) bool { return slices.Contains(kept, name) }), nil)
}
