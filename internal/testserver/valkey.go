package testserver

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"
)

// ValkeyServer is a Valkey, or a Redis, that keeps nothing on disk.
type ValkeyServer struct {
	*Process
	Port int
}

// StartValkey starts a server that ends with the test.
func StartValkey(t testing.TB) *ValkeyServer {
	t.Helper()
	server := &ValkeyServer{Port: FreePort(t)}
	server.Restart(t)
	t.Cleanup(server.Kill)
	return server
}

// Restart starts the server again, empty, on the same port.
func (s *ValkeyServer) Restart(t testing.TB) {
	t.Helper()
	program, err := exec.LookPath("redis-server")
	if err != nil {
		program = Program(t, "valkey-server", "valkey-server")
	}
	cmd := Command(Dir(t), program, "--bind", "127.0.0.1", "--port", strconv.Itoa(s.Port), "--save", "")
	s.Process = Start(t, cmd, os.Kill, func() bool {
		conn, err := net.Dial("tcp", s.Address())
		return err == nil && conn.Close() == nil
	})
}

// Kill ends the server at once.
func (s *ValkeyServer) Kill() { s.Stop(os.Kill) }

// Address is host:port.
func (s *ValkeyServer) Address() string { return fmt.Sprintf("127.0.0.1:%d", s.Port) }

// URL is what --cache-url takes.
func (s *ValkeyServer) URL() string { return "redis://" + s.Address() }
