package bench

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

var (
	binary    = flag.String("binary", "../../schemagate", "the binary to measure")
	peerLimit = flag.Duration("peer-limit", 30*time.Second, "when to give up on a peer")
)

func TestMain(m *testing.M) {
	testserver.AtExit(printReport)
	testserver.Main(m)
}

type vars = gatewaytest.Vars

var must = testserver.Must

// rows are printed together at the end, since Go's own format has no room for a goal.
var rows [][]string

func printReport() {
	if len(rows) == 0 {
		return
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\nThrough HTTP\tMeasured\tBeside\tRatio\tGoal\t")
	for _, row := range rows {
		fmt.Fprintln(out, strings.Join(row, "\t"))
	}
	_ = out.Flush()
}

// goal is a bound on a figure. The zero value is none.
type goal struct {
	min, max float64
}

func (g goal) judge(figure float64, unit string) []string {
	text, met := fmt.Sprintf("≤ %g%s", g.max, unit), figure <= g.max
	switch {
	case g == goal{}:
		return []string{"", ""}
	case g.min > 0:
		text, met = fmt.Sprintf("≥ %g%s", g.min, unit), figure >= g.min
	}
	if met {
		return []string{text, "met"}
	}
	return []string{text, "MISSED"}
}

// figure is a measurement with its unit.
type figure struct {
	value float64
	unit  string
}

func (f figure) String() string {
	if f.value < 10 {
		return fmt.Sprintf("%.2f%s", f.value, f.unit)
	}
	return fmt.Sprintf("%.0f%s", f.value, f.unit)
}

func milliseconds(d time.Duration) figure { return figure{d.Seconds() * 1000, " ms"} }

// report adds a row whose goal bounds the figure itself.
func report(what string, measured figure, g goal) {
	rows = append(rows, append([]string{what, measured.String(), "", ""}, g.judge(measured.value, measured.unit)...))
}

// compare adds a row whose goal bounds the ratio of the figure to another.
func compare(what string, measured figure, otherName string, other figure, g goal) {
	ratio := figure{measured.value / other.value, "×"}
	rows = append(rows, append([]string{what, measured.String(), otherName + ": " + other.String(), ratio.String()}, g.judge(ratio.value, "×")...))
}

// compareTimes adds a row for the medians, and one for the fastest runs: a noisy host can slow most
// runs of a floor, and flatter the first.
func compareTimes(what string, measured, floor sample, g goal) {
	compare(what, measured.median(), "floor", floor.median(), g)
	compare("  the fastest runs", measured.sorted()[0], "floor", floor.sorted()[0], g)
}

// sample is the rounds of one measurement.
type sample []figure

func (s sample) sorted() sample {
	return slices.SortedFunc(slices.Values(s), func(a, b figure) int { return cmp.Compare(a.value, b.value) })
}

func (s sample) median() figure { return s.sorted()[len(s)/2] }

func timed(run func()) figure {
	began := time.Now()
	run()
	return milliseconds(time.Since(began))
}

// interleave takes each measurement in turn, so that a busy machine slows them alike.
func interleave(rounds int, measurements ...func() figure) []sample {
	samples := make([]sample, len(measurements))
	for range rounds {
		for i, measure := range measurements {
			samples[i] = append(samples[i], measure())
		}
	}
	return samples
}
