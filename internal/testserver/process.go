package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// nobody runs the servers when the tests run as root, which PostgreSQL refuses.
const nobody = 65534

// Dir makes a folder that a server may write to, and has Main remove it.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "schemagate-test-")
	Must(t, err)
	AtExit(func() { _ = os.RemoveAll(dir) })
	Own(t, dir)
	return dir
}

// Own hands a file to the user that runs the servers.
func Own(t testing.TB, path string) {
	t.Helper()
	if os.Geteuid() == 0 {
		Must(t, os.Chown(path, nobody, nobody))
	}
}

// Command prepares a server's program to run in dir, unprivileged.
func Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// Run runs a set-up command to its end.
func Run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// Process is a running server.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Start runs a server until Main sends it stop, and waits until it is ready.
func Start(t testing.TB, cmd *exec.Cmd, stop os.Signal, ready func() bool) *Process {
	t.Helper()
	log, err := os.Create(filepath.Join(Dir(t), "log"))
	Must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd)
	Must(t, cmd.Start())
	process := &Process{cmd: cmd, logPath: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(process.exited)
	}()
	AtExit(func() { process.Stop(stop) })
	// On a busy machine, Trino takes minutes.
	within(t, 8*time.Minute, cmd.Path+" is ready", func() bool {
		select {
		case <-process.exited:
			t.Fatalf("%s exited:\n%s", cmd.Path, process.Log())
		default:
		}
		return ready()
	})
	return process
}

// Log is all that the server has printed.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Freeze stops the process, leaving its sockets open.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

// Stop sends a signal, waits for the process to end, and returns its exit code.
func (p *Process) Stop(signal os.Signal) int {
	p.Signal(signal)
	p.Thaw()
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}
