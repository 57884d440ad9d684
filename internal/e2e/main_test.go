// Package e2e_test drives the real binary against real servers, as a user would.
package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestMain(m *testing.M) { testserver.Main(m) }

type vars = gatewaytest.Vars

var (
	must       = testserver.Must
	eventually = testserver.Eventually
	contains   = gatewaytest.Contains
	lacks      = gatewaytest.Lacks
	texts      = gatewaytest.Texts
	run        = gatewaytest.Exec
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	gatewaytest.Same(t, got, want)
}

func sameSet(t *testing.T, got []string, want ...string) {
	t.Helper()
	same(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// everythingIn is the bytes of all files in a folder.
func everythingIn(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.WriteString(readFile(t, path))
		}
		return err
	}))
	return all.String()
}

const tablesQuery = `query ($name: String!, $policy: CachePolicy! = LIVE) {
	connection(name: $name) { snapshot(cachePolicy: $policy) {
		origin warnings { table }
		tables { nodes {
			name kind comment fields { name type comment } partitions { nodes { name } }
			foreignKeys { fields referencedTable referencedFields }
		} }
	} }
}`
