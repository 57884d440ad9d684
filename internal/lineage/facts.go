package lineage

import (
	"bytes"

	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/sources"
)

// stamp orders events by their time, and at equal times puts a run's end last.
type stamp int64

func stampOf(event *openlineage.Event) stamp {
	at := stamp(event.Time.UnixMicro()) * 2
	if endings[event.Type] != "" {
		at++
	}
	return at
}

func (s stamp) micros() int64 { return int64(s / 2) }

// latest is the value that the latest event gave, whichever arrived first.
type latest[T any] struct {
	At    stamp `json:"at"`
	Value T     `json:"value,omitzero"`
}

func (l *latest[T]) offer(at stamp, value T) {
	if at > l.At || at == l.At && bytes.Compare(encode(value), encode(l.Value)) > 0 {
		l.At, l.Value = at, value
	}
}

// offerSent takes nil for a facet that was not sent.
func (l *latest[T]) offerSent(at stamp, value *T) {
	if value != nil {
		l.offer(at, *value)
	}
}

type jobFacts struct {
	Job   sources.TableID `json:"job"`
	Owner latest[string]  `json:"owner,omitzero"`
}

// datasetFacts is what events have said of a dataset itself.
type datasetFacts struct {
	Dataset  sources.TableID               `json:"dataset"`
	Schema   latest[[]sources.Field]       `json:"schema,omitzero"`
	Symlinks latest[[]openlineage.Symlink] `json:"symlinks,omitzero"`
	Dropped  latest[bool]                  `json:"dropped,omitzero"`
}

// happened reports whether an event tells what was done, and not what was planned or attempted.
func happened(event *openlineage.Event) bool {
	return event.RunID == "" || event.Type == openlineage.Complete
}

func describes(event *openlineage.Event, dataset *openlineage.Dataset) bool {
	return event.Job.Name == "" || dataset.Schema != nil || dataset.Symlinks != nil || dataset.Lifecycle != nil && happened(event)
}

func (f *datasetFacts) add(event *openlineage.Event, dataset *openlineage.Dataset) {
	at := stampOf(event)
	f.Dataset = dataset.TableID
	f.Schema.offerSent(at, dataset.Schema)
	f.Symlinks.offerSent(at, dataset.Symlinks)
	if dataset.Lifecycle != nil && happened(event) {
		f.Dropped.offer(at, dataset.Lifecycle.Dropped)
	}
}
