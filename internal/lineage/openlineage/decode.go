package openlineage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

// The limits on one event.
const (
	MaxDatasets = 10_000
	// MaxFields counts the fields of its schemas and the pairs of its column lineage.
	MaxFields = 200_000
	// A type or a description is cut to this length.
	maxTextBytes = 2048
)

// Decode reads one event. Its error is a fault that names the field, and never repeats a value.
func Decode(body []byte) (*Event, error) {
	var wire wireEvent
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &wire); err != nil {
		return nil, explain(err)
	}
	d := decoder{room: MaxFields}
	event := d.event(&wire)
	if d.err != nil {
		return nil, d.err
	}
	return event, nil
}

func explain(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "an array", reflect.Bool: "true or false"}[mismatch.Type.Kind()]
		return fault.New(fault.BadUserInput, "%s must be %s", cmp.Or(mismatch.Field, "an event"), cmp.Or(wanted, "an object"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.BadUserInput, "the event is not valid JSON (at byte %d)", syntax.Offset)
	}
	return err
}

// decoder keeps the first problem. Paths are built only on failure, from the inside out.
type decoder struct {
	err  *fault.Error
	room int
}

func (d *decoder) fail(code fault.Code, format string, args ...any) {
	if d.err == nil {
		d.err = &fault.Error{Code: code, Message: fmt.Sprintf(format, args...)}
	}
}

// failedIn reports whether there is a problem, and puts path before its message.
func (d *decoder) failedIn(path string, index int) bool {
	if d.err != nil {
		d.err.Message = fmt.Sprintf("%s[%d].%s", path, index, d.err.Message)
	}
	return d.err != nil
}

func (d *decoder) name(path, text string) string {
	switch {
	case strings.TrimSpace(text) == "":
		d.fail(fault.BadUserInput, "%s is required", path)
	case len(text) > sources.MaxNameBytes:
		d.fail(fault.LimitExceeded, "%s is longer than %d bytes", path, sources.MaxNameBytes)
	case strings.ContainsRune(text, 0):
		d.fail(fault.BadUserInput, "%s contains a NUL character", path)
	}
	return text
}

func (d *decoder) identifier(namespace, name string) sources.TableID {
	if strings.Contains(name, "://") {
		name = WithoutCredentials(name)
	}
	return sources.TableID{Namespace: d.name("namespace", WithoutCredentials(namespace)), Name: d.name("name", name)}
}

func (d *decoder) spend() {
	if d.room--; d.room < 0 {
		d.fail(fault.LimitExceeded, "name is past the limit of %d fields in one event", MaxFields)
	}
}

func (d *decoder) event(wire *wireEvent) *Event {
	event := &Event{Time: d.time(wire.EventTime), Type: Other}
	if wire.Run != nil {
		event.Type, event.RunID = cmp.Or(wire.EventType, Other), strings.ToLower(d.name("run.runId", wire.Run.RunID))
		if parent := wire.Run.Facets.Parent.Run.RunID; parent != "" {
			event.ParentRunID = strings.ToLower(d.name("run.facets.parent.run.runId", parent))
		}
	}
	switch {
	case !slices.Contains([]Type{Start, Running, Complete, Abort, Fail, Other}, event.Type):
		d.fail(fault.BadUserInput, "eventType must be START, RUNNING, COMPLETE, ABORT, FAIL or OTHER")
	case wire.Run == nil && wire.EventType != "" && wire.Dataset == nil:
		d.fail(fault.BadUserInput, "run is required in an event that has an eventType")
	case wire.Job == nil && (wire.Run != nil || wire.Dataset == nil):
		d.fail(fault.BadUserInput, "job is required")
	case len(wire.Inputs)+len(wire.Outputs) > MaxDatasets:
		d.fail(fault.LimitExceeded, "inputs and outputs take at most %d datasets together", MaxDatasets)
	}
	if d.err != nil {
		return nil
	}
	if wire.Job == nil {
		if event.Outputs = []Dataset{d.dataset(wire.Dataset)}; d.err != nil {
			d.err.Message = "dataset." + d.err.Message
		}
		return event
	}
	if d.job(wire.Job, event); d.err != nil {
		d.err.Message = "job." + d.err.Message
	}
	event.Inputs, event.Outputs = each(d, "inputs", wire.Inputs, d.dataset), each(d, "outputs", wire.Outputs, d.dataset)
	return event
}

// each converts a list, and stops at the first problem.
func each[W, T any](d *decoder, path string, wire []W, convert func(*W) T) []T {
	if d.err != nil || len(wire) == 0 {
		return nil
	}
	list := make([]T, len(wire))
	for i := range wire {
		if list[i] = convert(&wire[i]); d.failedIn(path, i) {
			return nil
		}
	}
	return list
}

func (d *decoder) time(text string) time.Time {
	// Python's isoformat leaves the zone out unless it is given one.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, text); err == nil && at.Unix() > 0 && at.UTC().Year() <= 9999 {
			return at.UTC().Truncate(time.Microsecond)
		}
	}
	d.fail(fault.BadUserInput, "eventTime is required, as a time after 1970 such as 2026-03-01T12:00:00Z")
	return time.Time{}
}

func (d *decoder) job(wire *wireJob, event *Event) {
	event.Job = d.identifier(wire.Namespace, wire.Name)
	processing := wire.Facets.JobType.ProcessingType
	event.Stream = strings.EqualFold(processing, "STREAMING") || strings.EqualFold(processing, "SERVICE")
	if facet := wire.Facets.Ownership; facet != nil {
		var names []string
		for _, owner := range facet.Owners {
			if name := strings.TrimSpace(owner.Name); name != "" && !facet.Deleted {
				names = append(names, name)
			}
		}
		event.Owner = new(clip(strings.Join(names, ", ")))
	}
	if facet := wire.Facets.SQL; facet != nil {
		if event.SQL = (&SQL{}); !facet.Deleted {
			event.SQL = &SQL{Query: facet.Query, Dialect: facet.Dialect}
		}
	}
}

func (d *decoder) dataset(wire *wireDataset) Dataset {
	dataset := Dataset{TableID: d.identifier(wire.Namespace, wire.Name)}
	if facet := wire.Facets.Schema; facet != nil {
		if dataset.Schema = new([]sources.Field); !facet.Deleted {
			*dataset.Schema = d.fields("facets.schema.fields", "", facet.Fields)
		}
	}
	if facet := wire.Facets.ColumnLineage; facet != nil {
		if dataset.Flows = new([]Flow); !facet.Deleted {
			*dataset.Flows = d.flows(facet)
		}
	}
	if facet := wire.Facets.Symlinks; facet != nil {
		if dataset.Symlinks = new([]Symlink); !facet.Deleted {
			*dataset.Symlinks = each(d, "facets.symlinks.identifiers", facet.Identifiers, func(link *wireIdentifier) Symlink {
				d.spend()
				return Symlink{d.identifier(link.Namespace, link.Name), !strings.EqualFold(link.Type, "LOCATION")}
			})
		}
	}
	if facet := wire.Facets.Lifecycle; facet != nil {
		dataset.Lifecycle = &Lifecycle{Dropped: facet.Change == "DROP" && !facet.Deleted}
		if facet.Change == "RENAME" && facet.Previous != nil && !facet.Deleted && d.err == nil {
			if dataset.Lifecycle.RenamedFrom = d.identifier(facet.Previous.Namespace, facet.Previous.Name); d.err != nil {
				d.err.Message = "facets.lifecycleStateChange.previousIdentifier." + d.err.Message
			}
		}
	}
	return dataset
}

// fields lists nested fields after their parent, under dotted names.
func (d *decoder) fields(path, prefix string, wire []wireField) []sources.Field {
	var fields []sources.Field
	each(d, path, wire, func(field *wireField) (none struct{}) {
		// A CSV file's index column has no name.
		if d.spend(); strings.TrimSpace(field.Name) != "" {
			name := d.name("name", prefix+field.Name)
			fields = append(fields, sources.Field{Name: name, Type: clip(field.Type), Comment: clip(field.Description)})
			if len(field.Fields) > 0 {
				fields = append(fields, d.fields("fields", name+".", field.Fields)...)
			}
		}
		return none
	})
	return fields
}

func (d *decoder) flows(facet *wireColumnLineage) []Flow {
	var target string
	convert := func(input *wireInputField) Flow {
		d.spend()
		direct := len(input.Transformations) == 0 || slices.ContainsFunc(input.Transformations, func(t wireTransformation) bool { return t.Type != "INDIRECT" })
		return Flow{From: d.identifier(input.Namespace, input.Name), FromField: d.name("field", input.Field), ToField: target, Direct: direct && target != ""}
	}
	flows := each(d, "facets.columnLineage.dataset", facet.Dataset, convert)
	for _, target = range slices.Sorted(maps.Keys(facet.Fields)) {
		if target != "" {
			d.name("facets.columnLineage.fields has a key that", target)
		}
		if d.err != nil {
			break
		}
		if flows = append(flows, each(d, "inputFields", facet.Fields[target].InputFields, convert)...); d.err != nil {
			d.err.Message = fmt.Sprintf("facets.columnLineage.fields.%.100s.%s", target, d.err.Message)
		}
	}
	return flows
}

func clip(text string) string {
	if len(text) > maxTextBytes {
		return strings.ToValidUTF8(text[:maxTextBytes], "")
	}
	return text
}
