package check

import (
	"github.com/schemagate/schemagate/internal/check/script"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
)

// This file is for a check that judges the inside by other means than the gate, as that of a dbt project does.

// FindingOf words what a change breaks.
func FindingOf(change *gate.Change, affected []*impact.Affected) *Finding {
	f := &Finding{Kind: gate.Breaks, Place: change.Place, Name: change.Name}
	f.addOutside(change, nearestOnce(affected))
	return f
}

// Conclude adds what the graph knows and lacks, and applies the waivers in the files and those given beside them.
func (r *Report) Conclude(graph *lineage.Graph, beyond *impact.Impact, inFiles []*script.Waiver, given []string) error {
	if len(given) > maxWaivers {
		return fault.New(fault.LimitExceeded, "a check takes at most %d waivers", maxWaivers)
	}
	r.addGaps(beyond)
	r.Examined = append(r.Examined, examinedOutside(graph)...)
	r.waive(inFiles, given)
	return nil
}
