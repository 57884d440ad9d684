//go:build !linux

package testserver

import "os/exec"

// Only Linux can tie a process's life to its parent's.
func dieWithParent(*exec.Cmd) {}
