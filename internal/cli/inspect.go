package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/schemagate/schemagate/sources"
)

type inspectCommand struct {
	URL    string   `arg:"" help:"postgres://, mysql://, sqlserver://, oracle://, mongodb:// or trino://USER:PASSWORD@HOST/DATABASE, or sqlite:FILE."`
	Tables []string `arg:"" optional:"" help:"Read only these tables."`

	JSON          bool   `help:"Print JSON."`
	Password      string `help:"The password or token, to keep it out of the URL." placeholder:"TEXT"`
	CACertificate string `name:"ca-certificate" help:"Trust this PEM file's authority." placeholder:"FILE"`
}

func (c *inspectCommand) Run(program *Program) error {
	config, err := configOf(c.URL, c.Password, c.CACertificate)
	if err != nil {
		return err
	}
	snapshot, err := program.engine().DiscoverTables(context.Background(), sources.Source{Config: config}, sources.Selection{Names: c.Tables})
	if err != nil {
		return err
	}
	tables := snapshot.Tables()
	if len(c.Tables) > 0 {
		tables = nil
	}
	for _, name := range c.Tables {
		tables = append(tables, snapshot.Table(name))
		if snapshot.Table(name) == nil {
			return fmt.Errorf("there is no table %q", name)
		}
	}
	if c.JSON {
		return program.printJSON(inspection(snapshot, tables))
	}
	out := bufio.NewWriter(program.Stdout)
	for _, table := range tables {
		printTable(out, snapshot, table)
	}
	fmt.Fprintln(out, plural(len(tables), "table"))
	for _, warning := range snapshot.Warnings() {
		fmt.Fprintln(out, "warning:", oneLine(strings.TrimPrefix(warning.Table+": "+warning.Message, ": ")))
	}
	return out.Flush()
}

func printTable(out io.Writer, snapshot *sources.Snapshot, table *sources.Table) {
	traits := []string{strings.ToLower(strings.ReplaceAll(string(table.Kind), "_", " "))}
	if table.Sampled {
		traits = append(traits, "sampled")
	}
	if len(table.Partitions) > 0 {
		traits = append(traits, plural(len(table.Partitions), "partition"))
	}
	fmt.Fprintln(out, oneLine(strings.TrimSpace(fmt.Sprintf("%s (%s)  %s", table.Label(), strings.Join(traits, ", "), asComment(table.Comment)))))
	var rows strings.Builder
	columns := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, field := range table.Fields {
		var notes []string
		if slices.Contains(table.PrimaryKey, field.Name) {
			notes = append(notes, "primary key")
		} else if !field.Nullable {
			notes = append(notes, "not null")
		}
		for _, key := range table.ForeignKeys {
			if i := slices.Index(key.Fields, field.Name); i >= 0 && i < len(key.TargetFields) {
				notes = append(notes, "→ "+snapshot.Rules().Label(key.Target)+"."+key.TargetFields[i])
			}
		}
		fmt.Fprintf(columns, "%s\v%s\v%s\v%s\n", oneLine(field.Name), oneLine(field.Type), oneLine(strings.Join(notes, ", ")), oneLine(asComment(field.Comment)))
	}
	_ = columns.Flush()
	for row := range strings.Lines(rows.String()) {
		fmt.Fprintln(out, " ", strings.TrimRight(row, " \n"))
	}
	fmt.Fprintln(out)
}

func asComment(comment string) string {
	if comment == "" {
		return ""
	}
	return "-- " + comment
}

// The JSON form uses the API's names.
type (
	inspectedTable struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace,omitempty"`
		Kind        sources.TableKind `json:"kind"`
		Sampled     bool              `json:"sampled,omitempty"`
		Comment     string            `json:"comment,omitempty"`
		Fields      []inspectedField  `json:"fields"`
		PrimaryKey  []string          `json:"primaryKey,omitempty"`
		ForeignKeys []inspectedKey    `json:"foreignKeys,omitempty"`
		Partitions  []string          `json:"partitions,omitempty"`
	}
	inspectedField struct {
		Name     string `json:"name"`
		Type     string `json:"type"`
		Nullable bool   `json:"nullable"`
		Comment  string `json:"comment,omitempty"`
	}
	inspectedKey struct {
		Fields           []string `json:"fields"`
		ReferencedTable  string   `json:"referencedTable"`
		ReferencedFields []string `json:"referencedFields"`
	}
)

func inspection(snapshot *sources.Snapshot, tables []*sources.Table) map[string]any {
	shown := make([]inspectedTable, len(tables))
	for i, t := range tables {
		table := &shown[i]
		*table = inspectedTable{Name: t.Label(), Namespace: t.Namespace, Kind: t.Kind, Sampled: t.Sampled, Comment: t.Comment, PrimaryKey: t.PrimaryKey, Fields: []inspectedField{}}
		for _, f := range t.Fields {
			table.Fields = append(table.Fields, inspectedField{f.Name, f.Type, f.Nullable, f.Comment})
		}
		for _, key := range t.ForeignKeys {
			table.ForeignKeys = append(table.ForeignKeys, inspectedKey{key.Fields, snapshot.Rules().Label(key.Target), key.TargetFields})
		}
		for _, partition := range snapshot.Partitions(t) {
			table.Partitions = append(table.Partitions, partition.Label())
		}
	}
	return map[string]any{
		"engine": snapshot.Rules().Dialect, "capturedAt": snapshot.CapturedAt, "digest": snapshot.Digest(),
		"tables": shown, "warnings": append([]sources.Warning{}, snapshot.Warnings()...),
	}
}
