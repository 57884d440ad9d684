package project

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/sqlflow"
)

// Input is how a node uses one table. Its JSON form is stored.
type Input struct {
	// ID is empty for a table that is no node's.
	ID string `json:"-"`
	// Table is nil for a parent that the manifest lacks.
	Table Name   `json:"table"`
	Flows []Flow `json:"flows,omitempty"`
	// Uncertain is set where any other column may be used too. Unknown is set where the table's columns were not known.
	Uncertain bool `json:"uncertain,omitempty"`
	Unknown   bool `json:"-"`
	// Passed is set where a star passes the table's columns on, and so would a new one. Held are those that it does not.
	Passed bool     `json:"passed,omitempty"`
	Held   []string `json:"held,omitempty"`
}

// Flow is the use of one column, as in [sqlflow.Flow].
type Flow struct {
	From     string `json:"f"`
	To       string `json:"t,omitempty"`
	Indirect bool   `json:"x,omitempty"`
	Star     bool   `json:"s,omitempty"`
	Guessed  bool   `json:"g,omitempty"`
}

// InputsOf sorts an analysis by table. identify gives a table's node, if any, and its whole name.
func InputsOf(analysis sqlflow.Analysis, identify func(Name) (id string, table Name)) (inputs []*Input) {
	byRef, byName := map[*sqlflow.TableRef]*Input{}, map[string]*Input{}
	for _, read := range analysis.Reads {
		if len(read.Name) == 0 {
			continue
		}
		id, table := identify(read.Name)
		key := id + " " + table.String()
		if byName[key] == nil {
			byName[key] = &Input{ID: id, Table: table}
			inputs = append(inputs, byName[key])
		}
		input := byName[key]
		input.Uncertain, input.Unknown = input.Uncertain || !read.Certain, read.Table == nil
		byRef[read.TableRef] = input
	}
	for _, flow := range analysis.Flows {
		if input := byRef[flow.From]; input != nil {
			input.Flows = append(input.Flows, Flow{flow.FromField, flow.ToField, !flow.Direct, flow.Star, flow.Guessed})
		}
	}
	for ref, input := range byRef {
		if ref.Table != nil && slices.ContainsFunc(input.Flows, Flow.passes) {
			input.Passed, input.Held = true, held(ref, input.Flows)
		}
	}
	return inputs
}

func (f Flow) passes() bool { return f.Star && strings.EqualFold(f.From, f.To) }

func held(ref *sqlflow.TableRef, flows []Flow) (names []string) {
	used := make(map[string]bool, len(flows))
	for _, flow := range flows {
		used[flow.From] = true
	}
	for _, field := range ref.Table.Fields {
		if !used[field.Name] {
			names = append(names, field.Name)
		}
	}
	return names
}
