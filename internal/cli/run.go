package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
)

type runCommand struct {
	Job       string   `required:"" help:"The job's name." placeholder:"NAME"`
	Namespace string   `default:"cron" help:"The job's OpenLineage namespace."`
	Input     []string `sep:"none" help:"A dataset that it reads, such as postgres://db:5432/shop.public.orders or s3://bucket/key. Repeatable." placeholder:"URL"`
	Output    []string `sep:"none" help:"A dataset that it writes. Repeatable." placeholder:"URL"`
	remote
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments, after --."`
}

// reportBudget is all the time that the gateway may cost a job. The start is reported while the
// command runs, so only the end can add to it.
const reportBudget = 700 * time.Millisecond

func (c *runCommand) Run(program *Program) error {
	if len(c.Command) > 0 && c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return errors.New("name a command after --")
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	runID, began, reports := uuid.Must(uuid.NewV7()).String(), time.Now(), make(chan error, 2)
	go func() { reports <- c.send(ctx, runID, "START", began) }()

	code, killedBy := c.execute(program)
	outcome := "COMPLETE"
	if killedBy != nil {
		outcome = "ABORT"
	} else if code != 0 {
		outcome = "FAIL"
	}
	go func() { reports <- c.send(ctx, runID, outcome, time.Now()) }()
	time.AfterFunc(reportBudget, cancel)
	if err := cmp.Or(<-reports, <-reports); errors.Is(err, context.Canceled) {
		fmt.Fprintln(program.Stderr, "schemagate: the run was not reported: the gateway did not answer in time")
	} else if err != nil {
		fmt.Fprintln(program.Stderr, "schemagate: the run was not reported:", oneLine(err.Error()))
	}
	if killedBy != nil {
		dieOf(killedBy)
	}
	return exitCode(code)
}

// execute returns the exit code that a shell would, and the signal that ended the command, if one did.
func (c *runCommand) execute(program *Program) (code int, killedBy os.Signal) {
	command := exec.Command(c.Command[0], c.Command[1:]...)
	command.Stdin, command.Stdout, command.Stderr = program.Stdin, program.Stdout, program.Stderr
	received := make(chan os.Signal, 8)
	for _, relayed := range relayedSignals {
		if !signal.Ignored(relayed) { // Under nohup, the command must inherit that too.
			signal.Notify(received, relayed)
		}
	}
	if err := command.Start(); err != nil {
		fmt.Fprintln(program.Stderr, "schemagate:", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return 127, nil
		}
		return 126, nil
	}
	go func() {
		for next := range received {
			if !sentByTerminal(next) {
				_ = command.Process.Signal(next)
			}
		}
	}()
	_ = command.Wait()
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), status.Signal()
	}
	return command.ProcessState.ExitCode(), nil
}

type dataset struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// datasetURL passes over user:password@, where the password may hold any character, and ends at the
// parameters, which may hold a password or a signature.
var datasetURL = regexp.MustCompile(`^([\w+.-]+://)(?:[^/]*:.*@)?([^/?]*)/?([^?]*)`)

// datasets splits each URL into OpenLineage's namespace and name. Anything else is a local file.
func datasets(urls []string) []dataset {
	split := make([]dataset, len(urls))
	for i, url := range urls {
		split[i] = dataset{"file", strings.TrimPrefix(url, "file://")}
		if parts := datasetURL.FindStringSubmatch(url); parts != nil && parts[1] != "file://" {
			split[i] = dataset{parts[1] + parts[2], cmp.Or(parts[3], "/")}
		}
	}
	return split
}

func (c *runCommand) send(ctx context.Context, runID, eventType string, at time.Time) error {
	response, err := c.post(ctx, "/api/v1/lineage", map[string]any{
		"eventType": eventType, "eventTime": at.UTC(),
		"producer":  "https://github.com/schemagate/schemagate",
		"schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
		"run":       map[string]string{"runId": runID},
		"job":       dataset{c.Namespace, c.Job},
		"inputs":    datasets(c.Input), "outputs": datasets(c.Output),
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	problem := struct{ Message string }{response.Status}
	_ = json.NewDecoder(response.Body).Decode(&problem)
	return errors.New(problem.Message)
}
