package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources/dburl"
)

type importDBTCommand struct {
	Folder     string `arg:"" name:"target-dir" help:"dbt's target folder, after dbt docs generate or dbt compile."`
	Connection string `group:"Where its tables are:" help:"A connection of the gateway." placeholder:"NAME"`
	Namespace  string `group:"Where its tables are:" env:"-" help:"An OpenLineage namespace, such as snowflake://acme-prod or bigquery." placeholder:"NAMESPACE"`
	Name       string `env:"-" help:"Keeps one project's imports to one place apart. The project's name by default." placeholder:"NAME"`
	remote
	JSON bool `help:"Print JSON."`
}

func readDBT(folder string, withTests bool) ([]byte, error) {
	// The command ends soon, and keeps nearly all that it reads.
	debug.SetGCPercent(400)
	target, err := artifact.ReadFolder(folder)
	if err != nil {
		return nil, errors.New(oneLine(err.Error()))
	}
	if !withTests {
		target.DropTests()
	}
	return target.Encode()
}

func (c *importDBTCommand) Run(program *Program) error {
	switch {
	case (c.Connection == "") == (c.Namespace == ""):
		return errors.New("say where the project's tables are, with either --connection NAME or --namespace NAMESPACE")
	case dburl.Is(c.Connection):
		return errors.New("--connection takes a connection's name: give an address with --namespace")
	}
	encoded, err := readDBT(c.Folder, false)
	if err != nil {
		return err
	}
	outcome, err := c.send(encoded)
	if err != nil {
		return err
	}
	counts := []string{plural(outcome.Models, "model"), plural(outcome.Seeds, "seed"), plural(outcome.Snapshots, "snapshot"), plural(outcome.Sources, "source")}
	const spelled = 20
	var lines []string
	for _, inexact := range outcome.Inexact[:min(len(outcome.Inexact), spelled)] {
		lines = append(lines, oneLine("inexact: "+inexact.Node+": "+inexact.Problem))
	}
	if more := len(outcome.Inexact) - spelled; more > 0 {
		lines = append(lines, fmt.Sprintf("inexact: %d more (--json lists them)", more))
	}
	lines = append(lines, report.GapLines(nil, outcome.Notes)...)
	lines = append(lines, oneLine(fmt.Sprintf("Imported %s: %s and %s.", outcome.Name, strings.Join(counts, ", "), plural(outcome.Exposures, "exposure"))))
	return program.report(c.JSON, outcome, report.Inert(lines), false, false)
}

func (c *importDBTCommand) send(encoded []byte) (*dbt.Outcome, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	place := url.Values{"connection": {c.Connection}, "namespace": {openlineage.WithoutCredentials(c.Namespace)}, "name": {c.Name}}
	response, err := c.postJSON(ctx, "/api/v1/dbt?"+place.Encode(), encoded, true)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		dbt.Outcome
		Message string
	}
	switch err := json.NewDecoder(response.Body).Decode(&reply); {
	case err == nil && response.StatusCode == http.StatusOK && reply.ID != "":
		return &reply.Outcome, nil
	case reply.Message != "":
		return nil, errors.New(oneLine(reply.Message))
	}
	return nil, notAGateway(response)
}

const checkDBTQuery = `query ($target: DbtTargetInput!, $connection: String, $namespace: String, $name: String, $waivers: [String!]) {
  check: checkDbt(target: $target, connection: $connection, namespace: $namespace, name: $name, waivers: $waivers) ` + report.CheckFields + `
}` + report.Fragments

func (c *checkCommand) checkDBT() (*report.Check, error) {
	if len(c.Files) > 0 || c.After != "" || c.Database != "" {
		return nil, errors.New("--dbt compares with what a gateway has imported, and takes no files, --after or --database")
	}
	encoded, err := readDBT(c.DBT, true)
	if err != nil {
		return nil, err
	}
	var data struct{ Check report.Check }
	err = c.query(checkDBTQuery, map[string]any{
		"target": map[string]string{"json": string(encoded)}, "waivers": c.Allow,
		"connection": c.Connection, "namespace": openlineage.WithoutCredentials(c.Namespace), "name": c.Name,
	}, &data)
	data.Check.MoveFiles(func(file string) string { return besideFolder(c.DBT, file) })
	return &data.Check, err
}

// besideFolder names a project's file from where the command runs, which in CI is the repository's root.
func besideFolder(target, file string) string {
	moved := filepath.Join(filepath.Dir(filepath.Clean(target)), file)
	if _, err := os.Stat(moved); err != nil {
		return file
	}
	return filepath.ToSlash(moved)
}
