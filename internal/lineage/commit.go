package lineage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/lineage/openlineage"
)

// commit adds events to their runs, and the runs to the tenant's records, in one transaction.
func (s *Service) commit(ctx context.Context, tenantID string, events []received) error {
	return s.write(ctx, tenantID, func(ctx context.Context, revision int64) error {
		now := s.now()
		runs, err := s.addToRuns(ctx, tenantID, now, events)
		if err != nil {
			return err
		}
		changes, namespaces := edits{}, map[string]bool{}
		for _, event := range events {
			if changes.describe(event.Event); event.Job.Name != "" {
				namespaces[event.Job.Namespace] = true
			}
		}
		for _, run := range runs {
			changes.claim(run)
		}
		stored, err := s.store.LineageRecords(ctx, tenantID, slices.Collect(maps.Keys(changes)))
		if err != nil {
			return err
		}
		records, err := changes.apply(stored, now)
		if err != nil {
			return err
		}
		if err := s.store.PutLineage(ctx, tenantID, revision, records); err != nil {
			return err
		}
		return s.store.HearProducers(ctx, tenantID, slices.Collect(maps.Keys(namespaces)), now)
	})
}

// addToRuns returns each run that the events concern, as it now is. A job event stands for a
// completed run that is not kept.
func (s *Service) addToRuns(ctx context.Context, tenantID string, now time.Time, events []received) ([]*runFacts, error) {
	var runs []*runFacts
	var rows []StoredRun
	byID, of := map[string]*runFacts{}, make([]*runFacts, len(events))
	for i, event := range events {
		if event.Job.Name == "" {
			continue
		}
		job := jobRecord.id(event.Job.Namespace, event.Job.Name)
		id := event.RunID + job
		if of[i] = byID[id]; of[i] == nil {
			of[i] = &runFacts{job: event.Job, id: event.RunID}
			if runs = append(runs, of[i]); event.RunID != "" {
				byID[id], rows = of[i], append(rows, StoredRun{ID: id, RunID: event.RunID, Job: job, Namespace: event.Job.Namespace})
			}
		}
	}
	stored, err := s.store.RunsByID(ctx, tenantID, slices.Collect(maps.Keys(byID)))
	if err != nil {
		return nil, err
	}
	for _, row := range stored {
		if err := json.Unmarshal(row.Body, byID[row.ID]); err != nil {
			return nil, err
		}
	}
	for i, run := range of {
		if run != nil {
			if run.add(events[i]); run.id == "" {
				run.id = jobRecord.id(string(encode(run)))
			}
		}
	}
	for i := range rows {
		run := byID[rows[i].ID]
		rows[i].BeganAt, rows[i].Body = cmp.Or(run.Start, run.First).time(), encode(run)
	}
	return runs, s.store.PutRuns(ctx, tenantID, now, rows)
}

// edits are the changes that a group of events makes, by record, so that each record is read and
// written once.
type edits map[string]*edit

type edit struct {
	value any
	// Each step changes value, and reports whether that confirms the record.
	steps  []func() bool
	stored Record
}

func change[T any](all edits, id string, step func(*T) bool) {
	e := all[id]
	if e == nil {
		e = &edit{value: new(T)}
		all[id] = e
	}
	e.steps = append(e.steps, func() bool { return step(e.value.(*T)) })
}

func (all edits) describe(event *openlineage.Event) {
	if event.Job.Name != "" {
		change(all, jobRecord.id(event.Job.Namespace, event.Job.Name), func(facts *jobFacts) bool {
			facts.Job = event.Job
			facts.Owner.offerSent(stampOf(event), event.Owner)
			return true
		})
	}
	for _, dataset := range slices.Concat(event.Inputs, event.Outputs) {
		if describes(event, &dataset) {
			change(all, datasetRecord.id(dataset.Namespace, dataset.Name), func(facts *datasetFacts) bool {
				facts.add(event, &dataset)
				return true
			})
		}
	}
}

func (all edits) claim(run *runFacts) {
	_, batch := run.rank()
	for output, c := range run.claims {
		change(all, slotRecord.id(run.job.Namespace, run.job.Name, output.Namespace, output.Name), func(s *slot) bool {
			s.Job, s.Output = run.job, output
			return s.offer(c, batch)
		})
	}
}

// apply returns the records to write.
func (all edits) apply(stored []Record, now time.Time) ([]Record, error) {
	for _, record := range stored {
		if e := all[record.ID]; len(record.Body) > 0 {
			if err := json.Unmarshal(record.Body, e.value); err != nil {
				return nil, err
			}
			e.stored = record
		}
	}
	var records []Record
	for id, e := range all {
		record := Record{ID: id, ReceivedAt: e.stored.ReceivedAt}
		for _, step := range e.steps {
			if step() {
				record.ReceivedAt = now
			}
		}
		if record.Body = encode(e.value); !bytes.Equal(record.Body, e.stored.Body) || record.ReceivedAt.Sub(e.stored.ReceivedAt) > time.Minute {
			records = append(records, record)
		}
	}
	return records, nil
}
