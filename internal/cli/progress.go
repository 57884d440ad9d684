package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
)

// waiter is a command that may be silent for long, and says what it is doing then.
type waiter interface{ activity() string }

func (*inspectCommand) activity() string   { return "Reading the database" }
func (*checkCommand) activity() string     { return "Checking" }
func (*diffCommand) activity() string      { return "Comparing" }
func (*searchCommand) activity() string    { return "Searching" }
func (*describeCommand) activity() string  { return "Reading the table" }
func (*validateCommand) activity() string  { return "Validating" }
func (*impactCommand) activity() string    { return "Following the lineage" }
func (*importDBTCommand) activity() string { return "Importing" }

// progress is a line on the terminal that shows from the first second on, and is gone before anything is printed.
type progress struct {
	terminal io.Writer
	activity string

	mu sync.Mutex
	// width is that of the line now shown.
	width int
	// typing is set while the command waits for its input.
	typing, ended bool
}

// withProgress returns the program as it is unless its standard error is a terminal.
func (p *Program) withProgress(activity string) (_ *Program, end func()) {
	file, isFile := p.Stderr.(*os.File)
	if !isFile || !isatty.IsTerminal(file.Fd()) || os.Getenv("TERM") == "dumb" {
		return p, func() {}
	}
	line, watched := &progress{terminal: file, activity: activity}, *p
	watched.Stdin, watched.Stdout, watched.Stderr = pausing{p.Stdin, line}, ending{p.Stdout, line}, ending{p.Stderr, line}
	go func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for seconds := 1; ; seconds++ {
			if <-ticker.C; !line.show(seconds) {
				return
			}
		}
	}()
	return &watched, line.end
}

func (p *progress) show(seconds int) (goesOn bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended && !p.typing {
		p.width, _ = fmt.Fprintf(p.terminal, "\r%s... %d s", p.activity, seconds)
	}
	return !p.ended
}

// clear erases the line, and sets a flag. It uses spaces, which even an old console knows.
func (p *progress) clear(flag *bool, value bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		fmt.Fprint(p.terminal, "\r"+strings.Repeat(" ", p.width)+"\r")
	}
	p.width, *flag = 0, value
}

func (p *progress) end() { p.clear(&p.ended, true) }

type ending struct {
	out  io.Writer
	line *progress
}

func (w ending) Write(data []byte) (int, error) {
	w.line.end()
	return w.out.Write(data)
}

type pausing struct {
	in   io.Reader
	line *progress
}

func (r pausing) Read(data []byte) (int, error) {
	r.line.clear(&r.line.typing, true)
	defer r.line.clear(&r.line.typing, false)
	return r.in.Read(data)
}
