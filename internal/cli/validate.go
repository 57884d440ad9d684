package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

type validateCommand struct {
	File string `arg:"" help:"A mapping, or a job payload that holds mappedFields, in JSON or YAML; - for standard input."`
	remote
	CachePolicy string `default:"live" enum:"live,cached,stored" help:"Where the structure comes from: live, cached or stored."`
	JSON        bool   `help:"Print JSON."`
}

const validateMutation = `mutation ($fields: MappedFields!, $policy: CachePolicy!) {
  validateMapping(input: {mappedFields: $fields}, cachePolicy: $policy) {
    status
    issues {
      code message source
      ... on LimitExceeded { limit actual }
      ... on DataSourceNotFound { suggestions }
      ... on DataSourceDown { reason }
      ... on TableNotFound { table suggestions }
      ... on FieldNotFound { table field suggestions certain }
    }
  }
}`

func (c *validateCommand) Run(program *Program) error {
	content, err := program.readInput(c.File, maxMappingBytes)
	if err != nil {
		return err
	}
	fields, err := parseMappingFile(content)
	if err != nil {
		return errors.New(oneLine(c.File + ": " + err.Error()))
	}
	var data struct {
		ValidateMapping struct {
			Status string          `json:"status"`
			Issues []sources.Issue `json:"issues"`
		}
	}
	if err := c.query(validateMutation, map[string]any{"fields": fields, "policy": strings.ToUpper(c.CachePolicy)}, &data); err != nil {
		return err
	}

	var lines []string
	var findings, gaps bool
	for i := range data.ValidateMapping.Issues {
		issue, severity := &data.ValidateMapping.Issues[i], "error"
		switch {
		case issue.Code == sources.DataSourceDown:
			gaps = true
		case issue.Code == sources.FieldNotFound && !issue.Certain:
			if c.sampled(issue) {
				severity = "warning"
			} else {
				gaps = true // The table could not be read.
			}
		default:
			findings, issue.Certain = true, true
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s", severity, issue.Code, oneLine(issue.Message)))
	}
	if len(lines) == 0 {
		lines = []string{"The mapping is valid."}
	}
	return program.report(c.JSON, data.ValidateMapping, lines, findings, gaps)
}

// sampled asks whether an issue's table is a collection of which a part was read.
func (c *validateCommand) sampled(issue *sources.Issue) bool {
	var data struct {
		Connection struct{ Table struct{ Sampled bool } }
	}
	err := c.query(`query ($source: String!, $table: String!, $policy: CachePolicy!) {
	  connection(name: $source) { table(name: $table, cachePolicy: $policy) { sampled } }
	}`, map[string]any{"source": strings.TrimSpace(issue.Source), "table": issue.Table, "policy": strings.ToUpper(c.CachePolicy)}, &data)
	return err == nil && data.Connection.Table.Sampled
}

// report prints a check's outcome and gives its exit code. A finding outranks a gap: it is certain.
func (p *Program) report(asJSON bool, value any, lines []string, findings, gaps bool) (err error) {
	if asJSON {
		err = p.printJSON(value)
	} else {
		_, err = fmt.Fprintln(p.Stdout, strings.Join(lines, "\n"))
	}
	switch {
	case err != nil:
		return err
	case findings:
		return exitFindings
	case gaps:
		return exitTrouble
	}
	return nil
}
