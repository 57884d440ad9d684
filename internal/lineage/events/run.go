package events

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
)

// RunState is how far a run has come.
type RunState string

// The states of a run.
const (
	Running   RunState = "RUNNING"
	Completed RunState = "COMPLETED"
	Failed    RunState = "FAILED"
	Aborted   RunState = "ABORTED"
)

var endings = map[openlineage.Type]RunState{openlineage.Complete: Completed, openlineage.Fail: Failed, openlineage.Abort: Aborted}

// Run is one run of a job. A time is zero where its event was not received.
type Run struct {
	ID        string
	State     RunState
	StartedAt time.Time
	EndedAt   time.Time
	// LastEventAt is never zero.
	LastEventAt time.Time
}

// Runs lists a job's newest runs first: all, or those that follow the one whose id is after.
func (s *Intake) Runs(ctx context.Context, tenantID string, job *lineage.Job, after string, limit int) ([]*Run, error) {
	stored, err := s.store.RunsOfJob(ctx, tenantID, jobRecord.ID(job.Namespace, job.Name), after, max(limit, 0))
	if err != nil {
		return nil, err
	}
	runs := make([]*Run, len(stored))
	for i, row := range stored {
		facts := gjson.ParseBytes(row.Body)
		runs[i] = &Run{
			ID: row.RunID, State: cmp.Or(RunState(facts.Get("end.value").Str), Running),
			StartedAt: journal.Stamp(facts.Get("start").Int()).Time(), EndedAt: journal.Stamp(facts.Get("end.at").Int()).Time(),
			LastEventAt: journal.Stamp(facts.Get("last").Int()).Time(),
		}
	}
	return runs, nil
}

// runFacts is the sum of a run's events. Adding them in any order, any number of times, gives the same.
type runFacts struct {
	// These four come first: a list of runs reads only the start of each body.
	First journal.Stamp            `json:"first"`
	Last  journal.Stamp            `json:"last"`
	Start journal.Stamp            `json:"start,omitempty"`
	End   journal.Latest[RunState] `json:"end,omitzero"`
	// Counts is set by a completion, or by any sign of life from a stream. Its value is the parent run.
	Counts journal.Latest[string] `json:"counts,omitzero"`
	// Reads stays set once an event has said what the run reads, and SQLReads once its SQL has.
	Reads    bool                            `json:"reads,omitempty"`
	SQLReads bool                            `json:"sqlReads,omitempty"`
	Inputs   []asset.DatasetID               `json:"inputs,omitempty"`
	Outputs  []runOutput                     `json:"outputs,omitempty"`
	SQL      journal.Latest[json.RawMessage] `json:"sql,omitzero"`
	Lineage  journal.Latest[jobLineage]      `json:"lineage,omitzero"`
	// Cut is set once it has had more inputs or outputs than are kept.
	Cut bool `json:"cut,omitempty"`

	job asset.JobID
	id  string
}

type runOutput struct {
	asset.DatasetID
	Columns journal.Latest[columnFlows] `json:"columns,omitzero"`
	Feeds   journal.Latest[feeds]       `json:"feeds,omitzero"`
}

func earliest(known, at journal.Stamp) journal.Stamp { return min(cmp.Or(known, at), at) }

func (r *runFacts) add(a journal.Arrival, event received) {
	r.addTimes(a, event.Event)
	if event.SQL != nil {
		r.SQL.Receive(a, event.JSON)
	}
	for _, input := range event.Inputs {
		r.Inputs = append(r.Inputs, input.DatasetID)
	}
	outputs := slices.Clone(event.Outputs)
	if event.Lineage != nil {
		lineage := jobLineageOf(event.Job, event.Lineage)
		r.Lineage.Receive(a, lineage)
		r.Reads = r.Reads || len(event.Lineage.Targets) > 0
		for _, output := range lineage.Outputs {
			outputs = append(outputs, openlineage.Dataset{DatasetID: output.DatasetID})
		}
	}
	// In this order, each is added at the end of those before it.
	slices.SortStableFunc(outputs, func(x, y openlineage.Dataset) int { return x.Compare(y.DatasetID) })
	for i := range outputs {
		r.addOutput(a, &outputs[i])
	}
	r.Inputs = distinct(r.Inputs)
	r.Cut = r.Cut || max(len(r.Inputs), len(r.Outputs)) > openlineage.MaxDatasets
	r.Inputs, r.Outputs = r.Inputs[:min(len(r.Inputs), openlineage.MaxDatasets)], r.Outputs[:min(len(r.Outputs), openlineage.MaxDatasets)]
	// SQL's names mean something only once an output says which database they are in.
	r.SQLReads = r.SQLReads || event.ReadsTable
	r.Reads = r.Reads || event.OnlyCalls || len(r.Inputs) > 0 || r.SQLReads && slices.ContainsFunc(r.Outputs, func(o runOutput) bool { return identity.Parse(o.DatasetID).Dialect != "" })
}

func (r *runFacts) addTimes(a journal.Arrival, event *openlineage.Event) {
	r.First = earliest(r.First, a.At)
	if a.At > r.Last || a.Overrules(r.Last) {
		r.Last = a.At
	}
	if event.Type == openlineage.Start {
		r.Start = earliest(r.Start, a.At)
	}
	ending := endings[event.Type]
	if ending != "" {
		r.End.Receive(a, ending)
	}
	switch {
	case event.Stream && ending != Failed && ending != Aborted, event.RunID == "":
		r.Counts.Receive(a, "")
	case ending == Completed:
		r.Counts.Receive(a, event.ParentRunID)
	}
}

// output adds the dataset to the run's outputs, unless it is one.
func (r *runFacts) output(dataset asset.DatasetID) *runOutput {
	dataset = identity.Undated(dataset)
	i, known := slices.BinarySearchFunc(r.Outputs, dataset, runOutput.Compare)
	if !known {
		r.Outputs = slices.Insert(r.Outputs, i, runOutput{DatasetID: dataset})
	}
	return &r.Outputs[i]
}

func (r *runFacts) addOutput(a journal.Arrival, dataset *openlineage.Dataset) {
	output := r.output(dataset.DatasetID)
	if dataset.Flows != nil {
		output.Columns.Receive(a, compact(*dataset.Flows))
		r.Reads = r.Reads || len(*dataset.Flows) > 0
	}
	if dataset.Lineage != nil {
		output.Feeds.Receive(a, feedsOf(*dataset.Lineage))
		r.Reads = r.Reads || dataset.Lineage.Stated
	}
	if dataset.Lifecycle != nil && dataset.Lifecycle.RenamedFrom.Name != "" {
		r.Inputs = append(r.Inputs, dataset.Lifecycle.RenamedFrom)
	}
}

// statedLineage stands for what an event says feeds a dataset that is not its job's output, such as a
// view. That is a run of no job.
func statedLineage(a journal.Arrival, dataset *openlineage.Dataset) *runFacts {
	r := &runFacts{Counts: journal.Latest[string]{At: a.At}, Reads: true}
	r.addOutput(a, &openlineage.Dataset{DatasetID: dataset.DatasetID, Lineage: dataset.Lineage})
	r.nameByContent()
	return r
}

// nameByContent is for a run that has no id, so that the same event again is the same run.
func (r *runFacts) nameByContent() { r.id = jobRecord.ID(string(journal.Encode(r))) }

func runRowID(runID string, job asset.JobID) string { return runID + jobID(job) }
