package e2e_test

import (
	"bufio"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/schemagate/schemagate/internal/gateway/gatewaytest"
	"github.com/schemagate/schemagate/internal/testserver"
)

func TestRunReportsAJobAndLeavesItsCommandAlone(t *testing.T) {
	admin := gatewaytest.Serve(t).NewTenant("acme")
	producer := admin.NewKey("PRODUCER")
	wrap := func(script string) []string {
		return []string{"run", "--job", "export", "--input", "postgres://user:hunter2/hunter2@db:5432/shop.public.orders", "--output", "s3://exports/orders.csv?signature=hunter2", "--", "sh", "-c", script}
	}
	// On a busy machine a report can miss the wrapper's time budget, which it then says.
	for _, script := range []string{"cat; echo problem >&2; exit 3", "cat; echo problem >&2"} {
		eventually(t, "the run is reported", func() bool {
			command := producer.Command(wrap(script)...)
			command.Stdin = strings.NewReader("rows")
			outcome := run(command)
			same(t, outcome.Stdout, "rows")
			same(t, outcome.Code, strings.Count(script, "exit")*3)
			return outcome.Stderr == "problem\n"
		})
	}
	job := admin.Must(`{ tenant { jobs { nodes { ... on Job { name namespace inputs { name namespace } outputs { name namespace } runs { state } } } } } }`).Get("tenant.jobs.nodes.0")
	contains(t, job.Raw, `"name":"export","namespace":"cron"`, "shop.public.orders", `"name":"orders.csv","namespace":"s3://exports"`, "FAILED", "COMPLETED")
	lacks(t, job.Raw, "hunter2")
	same(t, run(producer.Command("run", "--job", "x", "--", "no-such-program")).Code, 127)
}

func TestRunPassesSignalsOn(t *testing.T) {
	nowhere := gatewaytest.Client{T: t, URL: fmt.Sprint("http://127.0.0.1:", testserver.FreePort(t)), Key: "key"}
	for script, want := range map[string]string{
		`trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done`: "exit status 7",
		`echo ready; exec sleep 60`:                                    "signal: terminated",
	} {
		command := nowhere.Command("run", "--job", "x", "--", "sh", "-c", script)
		stdout, err := command.StdoutPipe()
		must(t, err)
		must(t, command.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		must(t, err)
		must(t, command.Process.Signal(syscall.SIGTERM))
		same(t, fmt.Sprint(command.Wait()), want)
	}
}

func TestRunOutlivesAGatewayThatIsDownOrHung(t *testing.T) {
	server := gatewaytest.Serve(t)
	producer := server.NewTenant("acme").NewKey("PRODUCER")
	for _, mishap := range []func(){server.Freeze, func() { server.Stop(syscall.SIGKILL) }} {
		mishap()
		outcome := run(producer.Command("run", "--job", "x", "--", "echo", "done"))
		same(t, []any{outcome.Code, outcome.Stdout, strings.Count(outcome.Stderr, "\n")}, []any{0, "done\n", 1})
	}
}
