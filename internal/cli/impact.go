package cli

import (
	"errors"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/report"
)

type impactCommand struct {
	Place  string `arg:"" name:"connection|namespace|urn" help:"A connection's name, an OpenLineage namespace such as snowflake://org-account, or any asset's URN."`
	Target string `arg:"" optional:"" name:"table[.field]" help:"What would change there, such as orders or accounting.invoices.state."`
	Change string `enum:"drop,rename,retype" default:"drop" help:"What would be done to it: drop, rename or retype."`
	remote
	JSON bool `help:"Print JSON."`
}

// change is a ProposedChangeInput without its kind.
type change map[string]string

func (c *impactCommand) ask(change change) (report.Impact, error) {
	var data struct{ Impact report.Impact }
	change["kind"] = strings.ToUpper(c.Change)
	err := c.query(report.ImpactQuery, map[string]any{"change": change}, &data)
	data.Impact.Complete()
	return data.Impact, err
}

func (c *impactCommand) Run(program *Program) error {
	impact, err := c.answer()
	if err != nil {
		return err
	}
	lines := append([]string{strings.TrimSpace(oneLine(c.Place + " " + c.Target))}, impact.Text()...)
	return program.report(c.JSON, impact, lines, len(impact.Affected) > 0, len(impact.Gaps) > 0)
}

func (c *impactCommand) answer() (report.Impact, error) {
	if scheme, _ := asset.URN(c.Place).Split(); scheme != "" {
		if c.Target != "" {
			return report.Impact{}, fault.New(fault.BadUserInput, "a URN names the asset by itself: give nothing after it")
		}
		return c.ask(change{"urn": c.Place})
	}
	if strings.Contains(c.Place, ":") {
		return c.firstKnownReading(c.inNamespace)
	}
	impact, err := c.firstKnownReading(c.inConnection)
	if fault.Is(err, fault.NotFound) && strings.Contains(err.Error(), "there is no connection") {
		// A namespace may be one word too, as BigQuery's is.
		if found, other := c.firstKnownReading(c.inNamespace); !errors.Is(other, errNoDataset) {
			return found, other
		}
	}
	return impact, err
}

func (c *impactCommand) inConnection(table, field string) (report.Impact, error) {
	asked := change{"connection": c.Place, "table": table}
	if field != "" {
		asked["field"] = field
	}
	return c.ask(asked)
}

var errNoDataset = fault.New(fault.NotFound, "no recorded version and no producer knows this dataset")

func (c *impactCommand) inNamespace(name, field string) (report.Impact, error) {
	urn := asset.NewURN(asset.DatasetScheme, c.Place, name)
	if field != "" {
		urn = asset.NewURN(asset.DatasetFieldScheme, c.Place, name, field)
	}
	impact, err := c.ask(change{"urn": string(urn)})
	if fault.Is(err, fault.NotFound) && !strings.Contains(err.Error(), "field") {
		err = errNoDataset
	}
	return impact, err
}

// firstKnownReading tries the target as a table, then as a table and a field, cut at each dot from
// the right: both kinds of name may hold dots.
func (c *impactCommand) firstKnownReading(ask func(table, field string) (report.Impact, error)) (report.Impact, error) {
	var unknown error
	for cut := len(c.Target); cut > 0; cut = strings.LastIndexByte(c.Target[:cut], '.') {
		impact, err := ask(c.Target[:cut], strings.TrimPrefix(c.Target[cut:], "."))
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
