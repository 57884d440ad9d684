//go:build unix

package cli

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var relayedSignals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM}

// sentByTerminal reports a Ctrl-C or Ctrl-\, which has reached the command as well already.
func sentByTerminal(received os.Signal) bool {
	if received != syscall.SIGINT && received != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

// dieOf ends this process as the command ended, so that its parent sees the same. It returns for
// the signals that Go's runtime would answer with a stack dump.
func dieOf(fatal os.Signal) {
	switch fatal {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		signal.Reset(fatal)
		_ = syscall.Kill(os.Getpid(), fatal.(syscall.Signal))
		time.Sleep(100 * time.Millisecond)
	}
}
