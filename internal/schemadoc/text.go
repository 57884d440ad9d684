package schemadoc

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
)

// Text is for a terminal. It ends with a count, and the warnings.
func (d *Document) Text() string {
	var out strings.Builder
	for _, table := range d.Tables {
		fmt.Fprintln(&out, report.OneLine(strings.TrimSpace(fmt.Sprintf("%s (%s)  %s", table.Label(), traits(table), labelled("--", table.Comment)))))
		d.writeFields(&out, table)
		for _, e := range withPartitionsFolded(d.objectsOf(table)) {
			fmt.Fprintln(&out, "   ", e.line())
		}
		out.WriteString("\n")
	}
	types, routines := d.standalone()
	for _, entries := range [][]entry{types, routines} {
		for _, e := range entries {
			fmt.Fprintln(&out, e.line())
		}
		out.WriteString(when(len(entries) > 0, "\n"))
	}
	fmt.Fprintln(&out, report.Plural(len(d.Tables), "table"))
	return out.String() + d.WarningLines()
}

// WarningLines has a line for each warning.
func (d *Document) WarningLines() string {
	var out strings.Builder
	for _, warning := range d.Warnings {
		fmt.Fprintln(&out, "warning:", report.OneLine(joined(": ", warning.Table, warning.Message)))
	}
	return out.String()
}

func (e entry) line() string {
	return report.OneLine(joined("  ", joined(": ", joined(" ", e.Kind, e.Name, labelled("on", e.Partition)), e.Definition), labelled("--", e.Comment)))
}

func (d *Document) writeFields(out *strings.Builder, table *sources.Table) {
	var rows strings.Builder
	columns := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, field := range table.Fields {
		notes := []string{necessity(table, &field)}
		for _, to := range referencesOf(table, field.Name) {
			notes = append(notes, "→ "+d.label(to.table)+"."+to.field)
		}
		cells := []string{field.Name, field.Type, joined(", ", append(notes, filling(table, field.Name))...), labelled("--", field.Comment)}
		for i := range cells {
			cells[i] = report.OneLine(cells[i])
		}
		fmt.Fprintln(columns, strings.Join(cells, "\v"))
	}
	_ = columns.Flush()
	for row := range strings.Lines(rows.String()) {
		fmt.Fprintln(out, " ", strings.TrimRight(row, " \n"))
	}
}
