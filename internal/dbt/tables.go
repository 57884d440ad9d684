package dbt

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// importOf returns nil while the import's own record has not been read, and once its connection is deleted.
func importOf(c *lineage.Compiler, id string) *Import {
	found := &Import{}
	if body := c.Record(id); body == nil || journal.Decode(body, found) != nil || !found.reaches(c) {
		return nil
	}
	c.During(nil, "", journal.StampAt(found.ImportedAt))
	return found
}

func (i *Import) reaches(c *lineage.Compiler) bool {
	return i.ConnectionID == "" || c.ReadThrough(i.ConnectionID) != nil
}

func (i *Import) table(c *lineage.Compiler, name project.Name) *lineage.Node {
	return c.Table(i.Dataset(c.Index, name))
}

func compileImport(c *lineage.Compiler, i *Import) {
	if i.reaches(c) && i.Gap != "" {
		c.Lose("dbt project %q: %s", i.Name, i.Gap)
	}
}

// tableFacts is what a project says of a table itself.
type tableFacts struct {
	Import string            `json:"import"`
	Table  project.Name      `json:"table"`
	Kind   sources.TableKind `json:"kind,omitempty"`
	Fields []sources.Field   `json:"fields,omitempty"`
	Whole  bool              `json:"whole,omitempty"`
	Built  bool              `json:"built,omitempty"`

	Documentation asset.Documentation `json:"documentation,omitzero"`
}

func (i *Import) tableFacts(p *project.Project, n *project.Resolved) *tableFacts {
	return &tableFacts{
		Import: i.ID, Table: n.Table, Kind: n.TableKind, Built: n.Kind.Built(), Documentation: n.Documentation,
		Fields: p.Union(n.Catalog, n.Selected), Whole: n.Whole || len(n.Catalog) > 0,
	}
}

func compileTable(c *lineage.Compiler, facts *tableFacts) {
	i := importOf(c, facts.Import)
	if i == nil {
		return
	}
	listedAt, saidAt := journal.StampAt(i.ImportedAt), journal.StampAt(i.ImportedAt)
	if !facts.Built {
		// Whoever makes a table has the last word on it, also where one who reads it spoke later.
		listedAt, saidAt = listedAt-1, 1
	}
	description := &lineage.Description{Kind: facts.Kind, Whole: facts.Whole}
	description.Documentation.Offer(saidAt, facts.Documentation)
	if len(facts.Fields) > 0 {
		description.Schema.Offer(listedAt, facts.Fields)
	}
	c.Describe(i.table(c, facts.Table), description)
}

// inputFacts is what a table is made from.
type inputFacts struct {
	Import string           `json:"import"`
	Table  project.Name     `json:"table"`
	Inputs []*project.Input `json:"inputs"`
	Rigid  bool             `json:"rigid,omitempty"`
	Needs  []string         `json:"needs,omitempty"`
	// Script is kept where a parent's columns were not known, which a pull or another project may yet tell.
	Script json.RawMessage `json:"script,omitempty"`
}

func (i *Import) inputFacts(n *project.Resolved) *inputFacts {
	facts := &inputFacts{Import: i.ID, Table: n.Table, Inputs: withTables(n.Inputs), Rigid: n.Rigid}
	for _, column := range n.Columns {
		if project.Among(n.Needs, column.Name) || project.Among(n.Hooks, column.Name) {
			facts.Needs = append(facts.Needs, column.Name)
		}
	}
	if !n.Whole {
		facts.Needs = append(facts.Needs, n.Needs...)
	}
	if n.Readable && slices.ContainsFunc(n.Inputs, func(input *project.Input) bool { return input.Unknown && input.Uncertain }) {
		facts.Script = n.Script
	}
	return facts
}

func withTables(inputs []*project.Input) []*project.Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(input *project.Input) bool { return input.Table == nil })
}

func compileInputs(c *lineage.Compiler, facts *inputFacts) {
	i := importOf(c, facts.Import)
	if i == nil {
		return
	}
	if facts.Script != nil {
		facts.resolveAgain(c, i)
	}
	to := i.table(c, facts.Table)
	for _, input := range facts.Inputs {
		l := c.Link(i.table(c, input.Table), to)
		l.Uncertain = l.Uncertain || input.Uncertain
		for _, flow := range slices.Concat(input.Flows, passedSince(input, l.From.Structure())) {
			// Without a column that a star brought in, a model has one less, unless it cannot do without.
			needed := facts.Rigid || project.Among(facts.Needs, flow.To)
			flags := lineage.FlagIf(!flow.Indirect, lineage.FlowsDirectly) | lineage.FlagIf(flow.Guessed, lineage.Guessed) | lineage.FlagIf(flow.Star && !needed, lineage.Starred)
			c.Pair(l, flow.From, flow.To, flags)
		}
	}
}

// passedSince are the flows that a star makes of the columns which a pulled table has gained since the import.
func passedSince(input *project.Input, pulled *sources.Table) (flows []project.Flow) {
	if !input.Passed || pulled == nil {
		return nil
	}
	known := map[string]bool{}
	for _, flow := range input.Flows {
		known[strings.ToLower(flow.From)] = true
	}
	for _, name := range input.Held {
		known[strings.ToLower(name)] = true
	}
	for _, field := range pulled.Fields {
		if !known[strings.ToLower(field.Name)] {
			flows = append(flows, project.Flow{From: field.Name, To: field.Name, Star: true})
		}
	}
	return flows
}

// resolveAgain reads the SQL against the tables as the graph has them now.
func (f *inputFacts) resolveAgain(c *lineage.Compiler, i *Import) {
	inputOf := func(name project.Name) int {
		return slices.IndexFunc(f.Inputs, func(input *project.Input) bool { return name.MayMean(input.Table) })
	}
	analysis := c.Analyze(f.Script, func(name []sources.Identifier) *lineage.Node {
		if at := inputOf(name); at >= 0 {
			return i.table(c, f.Inputs[at].Table)
		}
		return nil
	})
	again := project.InputsOf(analysis, func(name project.Name) (string, project.Name) {
		if at := inputOf(name); at >= 0 {
			return "", f.Inputs[at].Table
		}
		return "", nil
	})
	for _, input := range withTables(again) {
		f.Inputs[inputOf(input.Table)] = input
	}
}
