package lineage

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/sources"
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
}

// Runs lists a job's newest runs first.
func (s *Service) Runs(ctx context.Context, tenantID string, job *Job, limit int) ([]*Run, error) {
	stored, err := s.store.RunsOfJob(ctx, tenantID, jobRecord.id(job.Namespace, job.Name), max(limit, 0))
	if err != nil {
		return nil, err
	}
	runs := make([]*Run, len(stored))
	for i, row := range stored {
		var facts runFacts
		if err := json.Unmarshal(row.Body, &facts); err != nil {
			return nil, err
		}
		runs[i] = &Run{ID: row.RunID, State: cmp.Or(facts.End.Value, Running), StartedAt: facts.Start.time(), EndedAt: facts.End.At.time()}
	}
	return runs, nil
}

func (s stamp) time() time.Time {
	if s == 0 {
		return time.Time{}
	}
	return time.UnixMicro(s.micros()).UTC()
}

// runFacts is the sum of a run's events. Adding them in any order, any number of times, gives the same.
type runFacts struct {
	First stamp            `json:"first"`
	Last  stamp            `json:"last"`
	Start stamp            `json:"start,omitempty"`
	End   latest[RunState] `json:"end,omitzero"`
	// Counts is set by a completion, or by any sign of life from a stream. Its value is the parent run.
	Counts latest[string] `json:"counts,omitzero"`
	// Reads stays set once an event has named a dataset that the run reads, and SQLReads once its SQL has.
	Reads    bool                    `json:"reads,omitempty"`
	SQLReads bool                    `json:"sqlReads,omitempty"`
	Inputs   []sources.TableID       `json:"inputs,omitempty"`
	Outputs  []runOutput             `json:"outputs,omitempty"`
	SQL      latest[json.RawMessage] `json:"sql,omitzero"`

	job sources.TableID
	id  string
}

type runOutput struct {
	sources.TableID
	Columns latest[columnFlows] `json:"columns,omitzero"`
}

// columnFlows is a columnLineage facet that names each dataset once.
type columnFlows struct {
	Tables []sources.TableID `json:"tables,omitempty"`
	Flows  []columnFlow      `json:"flows,omitempty"`
}

type columnFlow struct {
	Table    int    `json:"i,omitempty"`
	From     string `json:"f"`
	To       string `json:"t,omitempty"`
	Indirect bool   `json:"x,omitempty"`
}

func compact(flows []openlineage.Flow) (columns columnFlows) {
	places := map[sources.TableID]int{}
	for _, flow := range flows {
		place, known := places[flow.From]
		if !known {
			place = len(columns.Tables)
			places[flow.From], columns.Tables = place, append(columns.Tables, flow.From)
		}
		columns.Flows = append(columns.Flows, columnFlow{place, flow.FromField, flow.ToField, !flow.Direct})
	}
	return columns
}

func earliest(known, at stamp) stamp { return min(cmp.Or(known, at), at) }

func (r *runFacts) add(event received) {
	at, ending := stampOf(event.Event), endings[event.Type]
	r.First, r.Last = earliest(r.First, at), max(r.Last, at)
	if event.Type == openlineage.Start {
		r.Start = earliest(r.Start, at)
	}
	if ending != "" {
		r.End.offer(at, ending)
	}
	switch {
	case event.Stream && ending != Failed && ending != Aborted, event.RunID == "":
		r.Counts.offer(at, "")
	case ending == Completed:
		r.Counts.offer(at, event.ParentRunID)
	}
	if event.SQL != nil {
		r.SQL.offer(at, event.script)
	}
	for _, input := range event.Inputs {
		r.Inputs = append(r.Inputs, input.TableID)
	}
	for i := range event.Outputs {
		r.addOutput(at, &event.Outputs[i])
	}
	slices.SortFunc(r.Inputs, sources.TableID.Compare)
	r.Inputs = slices.Compact(r.Inputs)
	r.Inputs, r.Outputs = r.Inputs[:min(len(r.Inputs), openlineage.MaxDatasets)], r.Outputs[:min(len(r.Outputs), openlineage.MaxDatasets)]
	// SQL's names mean something only once an output says which database they are in.
	r.SQLReads = r.SQLReads || event.readsTable
	r.Reads = r.Reads || len(r.Inputs) > 0 || r.SQLReads && slices.ContainsFunc(r.Outputs, func(o runOutput) bool { return locate(o.TableID).dialect != "" })
}

func (r *runFacts) addOutput(at stamp, dataset *openlineage.Dataset) {
	i, known := slices.BinarySearchFunc(r.Outputs, dataset.TableID, runOutput.Compare)
	if !known {
		r.Outputs = slices.Insert(r.Outputs, i, runOutput{TableID: dataset.TableID})
	}
	if dataset.Flows != nil {
		r.Outputs[i].Columns.offer(at, compact(*dataset.Flows))
		r.Reads = r.Reads || len(*dataset.Flows) > 0
	}
	if dataset.Lifecycle != nil && dataset.Lifecycle.RenamedFrom.Name != "" {
		r.Inputs = append(r.Inputs, dataset.Lifecycle.RenamedFrom)
	}
}
