package cli

import "os"

// The console sends Ctrl-C to the command itself. Catching it here only keeps this process waiting.
var relayedSignals = []os.Signal{os.Interrupt}

func sentByTerminal(os.Signal) bool { return true }

func dieOf(os.Signal) {}
