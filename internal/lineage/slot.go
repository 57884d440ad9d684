package lineage

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/schemagate/schemagate/sources"
)

// slot holds a job's current edges into one output. The slot without an output holds what the job
// reads where that leads to no output.
//
// The run of highest rank decides. Runs of its batch, such as the mapped instances of an Airflow
// task, add to it for as long as no other run ranks above them. A run's rank only grows as its
// events arrive, so their order does not matter.
type slot struct {
	Job    sources.TableID `json:"job"`
	Output sources.TableID `json:"output,omitzero"`
	Top    rank            `json:"top"`
	Batch  string          `json:"batch"`
	// Floor is the highest rank outside the batch.
	Floor  rank    `json:"floor,omitzero"`
	Claims []claim `json:"claims,omitempty"`
}

type rank struct {
	Tier int    `json:"tier"`
	At   stamp  `json:"at"`
	Run  string `json:"run"`
}

// A run that names what it reads outranks an empty one, and then one that counts outranks one that
// failed or has not ended. The lower tiers show only for want of anything better.
const (
	countsTier = 1
	readsTier  = 2
)

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.Tier, other.Tier), cmp.Compare(r.At, other.At), cmp.Compare(r.Run, other.Run))
}

// claim is what one run says of one output.
type claim struct {
	Rank    rank        `json:"rank"`
	Columns columnFlows `json:"columns,omitzero"`
	// Tables are the inputs whose columns are not given.
	Tables []sources.TableID `json:"tables,omitempty"`
	SQL    json.RawMessage   `json:"sql,omitempty"`
	// Outputs are all of the run's, where it has SQL.
	Outputs []sources.TableID `json:"outputs,omitempty"`
}

const (
	maxClaims = 256
	// A run with more pairs of an input and an output gets edges to and from its job instead.
	maxTablePairs = 10_000
	maxSQLOutputs = 50
)

// offer reports whether the run is one of those that decide. An empty claim still displaces others.
func (s *slot) offer(c claim, batch string) bool {
	switch {
	case c.Rank.compare(s.Top) > 0 && batch != s.Batch:
		s.Floor, s.Top, s.Batch = s.Top, c.Rank, batch
	case c.Rank.compare(s.Top) > 0:
		s.Top = c.Rank
	case batch != s.Batch && c.Rank.compare(s.Floor) > 0:
		s.Floor = c.Rank
	}
	s.Claims = slices.DeleteFunc(s.Claims, func(known claim) bool { return known.Rank.Run == c.Rank.Run || known.Rank.compare(s.Floor) <= 0 })
	decides := batch == s.Batch && c.Rank.compare(s.Floor) > 0
	if decides && (s.Output.Name != "" || len(c.Tables) > 0) {
		s.Claims = append(s.Claims, c)
		slices.SortFunc(s.Claims, func(a, b claim) int { return b.Rank.compare(a.Rank) })
		s.Claims = s.Claims[:min(len(s.Claims), maxClaims)]
	}
	return decides
}

func (r *runFacts) rank() (_ rank, batch string) {
	ranked := rank{At: r.Last, Run: r.id}
	if r.Counts.At != 0 {
		ranked.Tier, ranked.At = countsTier, r.Counts.At
	}
	if r.Reads {
		ranked.Tier += readsTier
	}
	if ranked.Tier == countsTier+readsTier && r.Counts.Value != "" {
		return ranked, "children of " + r.Counts.Value
	}
	return ranked, r.id
}

// claims gives the run's claim on each output, and on the zero value for the slot without one.
func (r *runFacts) claims(yield func(sources.TableID, claim) bool) {
	ranked, _ := r.rank()
	throughJob := len(r.Outputs) == 0 || len(r.Outputs) > 1 && len(r.Inputs)*len(r.Outputs) > maxTablePairs
	alone := claim{Rank: ranked}
	if throughJob {
		alone.Tables = r.Inputs
	}
	if len(r.Outputs) == 0 {
		alone.SQL = r.SQL.Value
	}
	if r.Reads && !yield(sources.TableID{}, alone) {
		return
	}

	described, outputs := map[sources.TableID]bool{}, make([]sources.TableID, len(r.Outputs))
	for i, output := range r.Outputs {
		outputs[i] = output.TableID
		for _, table := range output.Columns.Value.Tables {
			described[table] = true
		}
	}
	undescribed := slices.DeleteFunc(slices.Clone(r.Inputs), func(input sources.TableID) bool { return described[input] })
	for _, output := range r.Outputs {
		c := claim{Rank: ranked, Columns: output.Columns.Value}
		switch {
		case throughJob:
		case len(c.Columns.Flows) > 0:
			c.Tables = undescribed
		default:
			c.Tables = r.Inputs
		}
		if len(r.SQL.Value) > 0 && len(outputs) <= maxSQLOutputs {
			c.SQL, c.Outputs = r.SQL.Value, outputs
		}
		if !yield(output.TableID, c) {
			return
		}
	}
}
