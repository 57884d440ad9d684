package e2e_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

// terminal is a pseudo-terminal, with all that has been shown on it.
type terminal struct {
	keyboard, device *os.File
	mu               sync.Mutex
	shown            strings.Builder
}

func openTerminal(t *testing.T) *terminal {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	must(t, unix.IoctlSetWinsize(int(device.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 200}))
	t.Cleanup(func() { _, _ = device.Close(), keyboard.Close() })
	term := &terminal{keyboard: keyboard, device: device}
	go func() { _, _ = io.Copy(term, keyboard) }()
	return term
}

func (term *terminal) Write(data []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.shown.Write(data)
}

func (term *terminal) text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.shown.String()
}

func (term *terminal) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, "the terminal shows "+text, func() bool { return strings.Contains(term.text(), text) })
}

func TestProgressIsOnlyOnATerminal(t *testing.T) {
	db := testserver.Postgres(t).NewDatabase(t, "create table t (id int)")
	proxy := testserver.NewProxy(t, db.Config.Address())
	url := strings.Replace(db.URL(), db.Config.Address(), fmt.Sprint("127.0.0.1:", proxy.Port), 1)
	proxy.Freeze()
	contains(t, schemagate(t, "inspect", url+"&connect_timeout=1").Stderr, "the URL allows 1s to connect")

	var piped strings.Builder
	term := openTerminal(t)
	silent, watched := gatewaytest.Command(t, []string{"TERM=xterm"}, "inspect", url), gatewaytest.Command(t, []string{"TERM=xterm"}, "inspect", url)
	silent.Stderr, watched.Stdout, watched.Stderr = &piped, term.device, term.device
	must(t, silent.Start())
	must(t, watched.Start())
	term.await(t, "\rReading the database... 2 s")
	proxy.Restore()
	must(t, silent.Wait())
	must(t, watched.Wait())
	term.await(t, "1 table")
	contains(t, term.text(), "     \rt (table)")
	same(t, piped.String(), "")
}

func TestCompletionInRealShells(t *testing.T) {
	folder := t.TempDir()
	must(t, os.Symlink(gatewaytest.Binary(t), filepath.Join(folder, "schemagate")))
	must(t, os.WriteFile(filepath.Join(folder, "0042_drop.sql"), nil, 0o600))
	env := []string{"PATH=" + folder + ":" + os.Getenv("PATH"), "HOME=" + folder, "TERM=dumb"}
	lines := [][2]string{
		{"insp", "inspect"}, {"import d", "import dbt"}, {"inspect --rel", "inspect --related"}, {"inspect --no-o", "inspect --no-objects"},
		{"inspect postgres://u@db:1/x --format mer", "inspect postgres://u@db:1/x --format mermaid"}, {"check --format=sa", "check --format=sarif"},
		{"completion z", "completion zsh"}, {"check --strict 004", "check --strict 0042_drop.sql"},
	}
	for shell, start := range map[string][]string{
		"bash": {"--norc", `eval "$(schemagate completion bash)"`}, "zsh": {"-f", "bindkey -e; autoload compinit; compinit -u; source <(schemagate completion zsh)"}, "fish": nil,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(shell + " is not installed")
			}
			if shell == "fish" { // It can be asked without a terminal.
				for _, line := range lines {
					command := exec.Command(shell, "-c", "schemagate completion fish | source; complete -C 'schemagate "+line[0]+"'")
					command.Env, command.Dir = env, folder
					contains(t, run(command).Stdout, line[1][strings.LastIndexByte(line[1], ' ')+1:])
				}
				return
			}
			term, command := openTerminal(t), exec.Command(shell, start[0], "-i")
			command.Env, command.Dir, command.Stdin, command.Stdout, command.Stderr = env, folder, term.device, term.device, term.device
			command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			must(t, command.Start())
			t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
			fmt.Fprintln(term.keyboard, start[1]+"; echo ready$((1+1))")
			term.await(t, "ready2")
			for i, line := range lines {
				// After the tab, Ctrl-A goes to the line's start, to have it echoed and not run.
				fmt.Fprintf(term.keyboard, "schemagate %s\t\x01echo \x05 end$((%d))\n", line[0], i)
				term.await(t, fmt.Sprint("end", i))
				contains(t, term.text(), fmt.Sprintf("schemagate %s end%d", line[1], i))
			}
		})
	}
}

func TestTheDemoOpensWithItsLink(t *testing.T) {
	server := gatewaytest.NewServer(t, "--demo")
	server.Start()
	eventually(t, "it has greeted", func() bool { return strings.Contains(server.Log(), "Demo key") })
	lacks(t, server.Log(), "level=INFO")
	contains(t, server.In("demo").Must(`{ tenant { auditLog { action } } }`).Raw, "connection.create")
	server.NewTenant("acme")
	eventually(t, "later changes are logged", func() bool { return strings.Contains(server.Log(), "msg=audit") })
}
