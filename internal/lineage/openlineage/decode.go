package openlineage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// Decode reads an event that was sent alone. Its error is a fault that names the field, and never repeats a value.
func Decode(body []byte) (*Event, error) { return NewBatch().Decode(body) }

// Batch reads the events of one request, which share a bound on what they expand to.
type Batch struct{ spare int }

// NewBatch returns a Batch that has read nothing.
func NewBatch() *Batch { return &Batch{spare: spareBytes} }

// Decode reads the next event. One that is refused leaves the later ones their own share.
func (b *Batch) Decode(body []byte) (*Event, error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if !json.Valid(body) {
		return nil, syntaxError(body)
	}
	d := decoder{fieldsLeft: MaxFields, bytesLeft: min(b.spare+maxExpansion*len(body), maxEventBytes)}
	event := d.event(gjson.ParseBytes(body))
	b.spare = min(b.spare, max(d.bytesLeft, 0))
	if d.err != nil {
		return nil, d.err
	}
	return event, nil
}

func syntaxError(body []byte) error {
	err := json.Unmarshal(body, &struct{}{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.BadUserInput, "the event is not valid JSON (at byte %d)", syntax.Offset)
	}
	return err
}

func (d *decoder) event(value gjson.Result) *Event {
	if !value.IsObject() && value.Type != gjson.Null {
		d.fail(fault.BadUserInput, "an event must be an object")
	}
	root := new(d.object("", value, "eventTime", "eventType", "run", "job", "dataset", "inputs", "outputs", "producer"))
	event := &Event{Time: d.time(root.text("eventTime")), Type: Other}
	eventType := Type(root.text("eventType"))
	if root.has("run") {
		event.Type = cmp.Or(eventType, Other)
		d.run(root.object("run", "runId", "facets"), event)
	}
	switch {
	case !slices.Contains([]Type{Start, Running, Complete, Abort, Fail, Other}, event.Type):
		d.fail(fault.BadUserInput, "eventType must be START, RUNNING, COMPLETE, ABORT, FAIL or OTHER")
	case !root.has("run") && eventType != "" && !root.has("dataset"):
		d.fail(fault.BadUserInput, "run is required in an event that has an eventType")
	case !root.has("job") && (root.has("run") || !root.has("dataset")):
		d.fail(fault.BadUserInput, "job is required")
	case root.length("inputs", MaxDatasets)+root.length("outputs", MaxDatasets) > MaxDatasets:
		d.fail(fault.LimitExceeded, "inputs and outputs take at most %d datasets together", MaxDatasets)
	}
	if !root.has("job") {
		event.Outputs = []Dataset{d.dataset(root.object("dataset", entityKeys...))}
		return event
	}
	d.job(root.object("job", entityKeys...), event)
	// Older integrations name themselves only in the address of their source.
	if _, folder, found := strings.Cut(root.get("producer").Str, "/integration/"); found && event.Integration == "" {
		event.Integration = strings.ToUpper(d.prose(folder))
	}
	root.each("inputs", entityKeys, func(input *object) { event.Inputs = append(event.Inputs, d.dataset(input)) })
	root.each("outputs", entityKeys, func(output *object) { event.Outputs = append(event.Outputs, d.dataset(output)) })
	return event
}

// entityKeys are those of a job or a dataset.
var entityKeys = []string{"namespace", "name", "facets"}

func (d *decoder) name(o *object, key string) string { return d.checkName(o.path, key, o.text(key)) }

func (d *decoder) identifier(o *object) asset.DatasetID {
	// A signed URL may be far longer than what is left of it.
	const maxSentBytes = 16 * sources.MaxNameBytes
	id := asset.DatasetID{Namespace: o.text("namespace"), Name: o.text("name")}
	if len(id.Namespace)+len(id.Name) <= maxSentBytes {
		id = d.scrub(id)
	}
	return asset.DatasetID{Namespace: d.checkName(o.path, "namespace", id.Namespace), Name: d.checkName(o.path, "name", id.Name)}
}

func (d *decoder) time(text string) time.Time {
	// Python's isoformat leaves the zone out unless it is given one.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00"} {
		// A failure copies its input.
		if at, err := time.Parse(layout, text[:min(len(text), 100)]); err == nil && at.Unix() > 0 && at.UTC().Year() <= 9999 {
			return at.UTC().Truncate(time.Microsecond)
		}
	}
	d.fail(fault.BadUserInput, "eventTime is required, as a time after 1970 such as 2026-03-01T12:00:00Z")
	return time.Time{}
}

func (d *decoder) run(run *object, event *Event) {
	event.RunID = strings.ToLower(d.name(run, "runId"))
	parent := run.object("facets", "parent").object("parent", "run").object("run", "runId")
	if parent.text("runId") != "" {
		event.ParentRunID = strings.ToLower(d.name(parent, "runId"))
	}
}

func (d *decoder) job(job *object, event *Event) {
	event.Job = asset.JobID(d.identifier(job))
	facets := job.object("facets", "jobType", "ownership", "sql", "lineage")
	jobType := facets.object("jobType", "processingType", "integration")
	processing := jobType.text("processingType")
	event.Integration = strings.ToUpper(d.prose(jobType.get("integration").Str))
	event.Stream = strings.EqualFold(processing, "STREAMING") || strings.EqualFold(processing, "SERVICE")
	event.Owner = readFacet(facets, "ownership", d.owners, "owners")
	event.Lineage = readFacet(facets, "lineage", func(facet *object) JobLineage { return d.jobLineage(facet, event.Job) }, "entries")
	event.SQL = readFacet(facets, "sql", func(facet *object) SQL {
		// Some engines read from a URL, which is then a table's name.
		return SQL{Query: WithoutSecrets(facet.text("query")), Dialect: facet.text("dialect")}
	}, "query", "dialect")
}

// readFacet returns nil for a facet that was not sent, and the zero value for one that is deleted.
func readFacet[T any](facets *object, name string, read func(*object) T, keys ...string) *T {
	if !facets.has(name) {
		return nil
	}
	facet := facets.object(name, append([]string{"_deleted"}, keys...)...)
	if facet.flag("_deleted") {
		return new(T)
	}
	return new(read(facet))
}

func (d *decoder) owners(facet *object) string {
	var names []string
	facet.each("owners", []string{"name"}, func(owner *object) {
		d.spend(entryBytes)
		if name := strings.TrimSpace(owner.text("name")); name != "" && len(names) < maxTextBytes {
			names = append(names, name[:min(len(name), maxTextBytes+1)])
		}
	})
	return d.prose(strings.Join(names, ", "))
}
