package cli

import (
	"strings"

	"github.com/schemagate/schemagate/internal/cli/report"
	"github.com/schemagate/schemagate/internal/fault"
)

type impactCommand struct {
	Connection string `arg:"" help:"The connection's name."`
	Target     string `arg:"" name:"table[.field]" help:"What would change, such as orders or accounting.invoices.state."`
	Change     string `enum:"drop,rename,retype" default:"drop" help:"What would be done to it: drop, rename or retype."`
	remote
	JSON bool `help:"Print JSON."`
}

func (c *impactCommand) ask(table, field string) (report.Impact, error) {
	var data struct{ Impact report.Impact }
	change := map[string]string{"kind": strings.ToUpper(c.Change), "connection": c.Connection, "table": table}
	if field != "" {
		change["field"] = field
	}
	err := c.query(report.ImpactQuery, map[string]any{"change": change}, &data)
	data.Impact.Complete()
	return data.Impact, err
}

func (c *impactCommand) Run(program *Program) error {
	impact, err := c.firstKnownReading()
	if err != nil {
		return err
	}
	lines := append([]string{c.Connection + " " + oneLine(c.Target)}, impact.Text()...)
	return program.report(c.JSON, impact, lines, len(impact.Affected) > 0, len(impact.Gaps) > 0)
}

// firstKnownReading tries the target as a table, then as a table and a field, cut at each dot from
// the right: both kinds of name may hold dots.
func (c *impactCommand) firstKnownReading() (report.Impact, error) {
	var unknown error
	for cut := len(c.Target); cut > 0; cut = strings.LastIndexByte(c.Target[:cut], '.') {
		impact, err := c.ask(c.Target[:cut], strings.TrimPrefix(c.Target[cut:], "."))
		if !fault.Is(err, fault.NotFound) {
			return impact, err
		}
		// A reading that found the table, or a name near it, says the most.
		if unknown == nil || strings.Contains(err.Error(), "field") || strings.Contains(err.Error(), "did you mean") && !strings.Contains(unknown.Error(), "field") {
			unknown = err
		}
	}
	if unknown == nil {
		unknown = fault.New(fault.BadUserInput, "name a table")
	}
	return report.Impact{}, unknown
}
