// Package testserver starts real database servers for tests, on loopback and free ports.
package testserver

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

var (
	cleanupsMu sync.Mutex
	cleanups   []func()
)

// Main runs a package's tests, then stops the servers that they shared. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	cleanupsMu.Lock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
	os.Exit(code)
}

// AtExit has Main call cleanup after the last test.
func AtExit(cleanup func()) {
	cleanupsMu.Lock()
	defer cleanupsMu.Unlock()
	cleanups = append(cleanups, cleanup)
}

// CacheDir is where install.sh puts a conda-forge package.
func CacheDir(condaPackage string) string {
	root := "/var/cache/schemagate"
	if os.Geteuid() != 0 {
		root = filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "schemagate")
	}
	return filepath.Join(cmp.Or(os.Getenv("SCHEMAGATE_TEST_SERVERS"), root), condaPackage)
}

// Program finds a program among those that install.sh installed, or else on PATH.
func Program(t testing.TB, name, condaPackage string) string {
	t.Helper()
	for _, candidate := range []string{filepath.Join(CacheDir(condaPackage), "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name+" is not installed: put it on PATH, or install micromamba and run `make test`")
	return ""
}

// Missing skips a test whose server is not installed, or fails it under CI=true.
func Missing(t testing.TB, advice string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(advice)
	}
	t.Skip(advice)
}

// FreePort is a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition. Its limit only keeps a broken test from hanging.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	within(t, 2*time.Minute, what, holds)
}

func within(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Root is the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	Must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "sources", "doc.go")); err == nil {
			return dir
		}
	}
	t.Fatal("not inside the repository")
	return ""
}

// PublicData is the path of other people's test data, which is not committed: under
// SCHEMAGATE_TEST_DATA, or else ../shared/testdata. Without it the test skips.
func PublicData(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("SCHEMAGATE_TEST_DATA"), filepath.Join(Root(t), "..", "shared", "testdata")), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is not in SCHEMAGATE_TEST_DATA", name)
	}
	return path
}
