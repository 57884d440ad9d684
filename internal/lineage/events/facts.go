package events

import (
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
)

type jobFacts struct {
	Job   asset.JobID            `json:"job"`
	Owner journal.Latest[string] `json:"owner,omitzero"`
}

// jobID is the id of a job's record, and empty for the zero value.
func jobID(job asset.JobID) string {
	if job.Name == "" {
		return ""
	}
	return jobRecord.ID(job.Namespace, job.Name)
}

func (f *jobFacts) ownedBy() string { return jobID(f.Job) }

// happened reports whether an event tells what was done, and not what was planned or attempted.
func happened(event *openlineage.Event) bool {
	return event.RunID == "" || event.Type == openlineage.Complete
}

func arrivalOf(event *openlineage.Event, now time.Time) journal.Arrival {
	a := journal.Arrival{At: journal.StampAt(event.Time), Now: journal.StampAt(now)}
	if endings[event.Type] != "" {
		a.At++
	}
	return a
}

func compileJob(c *lineage.Compiler, facts *jobFacts) {
	c.Describe(c.Job(facts.Job), lineage.Owner(facts.Owner.Value))
}
