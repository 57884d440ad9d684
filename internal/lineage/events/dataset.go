package events

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/openlineage"
	"github.com/schemagate/schemagate/sources"
)

// datasetFacts is what events have said of a dataset itself.
type datasetFacts struct {
	Dataset asset.DatasetID                 `json:"dataset"`
	Schema  journal.Latest[[]sources.Field] `json:"schema,omitzero"`
	// UntypedAt is the stamp of the last Schema without types that is known to be whole. Records from
	// before Partial was kept apart have none.
	UntypedAt journal.Latest[bool] `json:"untypedAt,omitzero"`
	// Partial is the latest schema that may leave columns out.
	Partial  journal.Latest[[]sources.Field]       `json:"partial,omitzero"`
	Symlinks journal.Latest[[]openlineage.Symlink] `json:"symlinks,omitzero"`
	Dropped  journal.Latest[bool]                  `json:"dropped,omitzero"`

	Text  journal.Latest[string]            `json:"text,omitzero"`
	Owner journal.Latest[string]            `json:"owner,omitzero"`
	Tags  journal.Latest[[]openlineage.Tag] `json:"tags,omitzero"`
	// Descriptions are those of the latest schema that had any, since most readers send none.
	Descriptions journal.Latest[[]asset.FieldDocumentation] `json:"descriptions,omitzero"`

	// OnlyFrom is the id of a job, for as long as no other event has described the dataset.
	OnlyFrom string `json:"onlyFrom,omitempty"`
}

func (f *datasetFacts) ownedBy() string { return f.OnlyFrom }

func describes(event *openlineage.Event, dataset *openlineage.Dataset) bool {
	return event.Job.Name == "" || dataset.Schema != nil || dataset.Symlinks != nil || dataset.Lifecycle != nil && happened(event) ||
		dataset.Documentation != nil || dataset.Owner != nil || dataset.Tags != nil
}

func (f *datasetFacts) describedBy(job string, dataset asset.DatasetID) {
	if f.Dataset.Name == "" {
		f.Dataset, f.OnlyFrom = dataset, job
	} else if f.OnlyFrom != job {
		f.OnlyFrom = ""
	}
}

func (f *datasetFacts) add(a journal.Arrival, event *openlineage.Event, dataset *openlineage.Dataset) {
	f.describedBy(jobID(event.Job), dataset.DatasetID)
	if dataset.Schema != nil {
		f.addSchema(a, event, *dataset.Schema)
	}
	f.Symlinks.ReceiveSent(a, dataset.Symlinks)
	f.Text.ReceiveSent(a, dataset.Documentation)
	f.Owner.ReceiveSent(a, dataset.Owner)
	f.Tags.ReceiveSent(a, dataset.Tags)
	if dataset.Lifecycle != nil && happened(event) {
		f.Dropped.Receive(a, dataset.Lifecycle.Dropped)
	}
}

func (f *datasetFacts) addSchema(a journal.Arrival, event *openlineage.Event, fields []sources.Field) {
	switch {
	case typed(fields):
		f.Schema.Receive(a, fields)
	case event.Integration == "DBT":
		// Without its catalog, dbt knows only the columns that someone has documented.
		f.Partial.Receive(a, fields)
	default:
		f.Schema.Receive(a, fields)
		f.UntypedAt.Receive(a, true)
	}
	if descriptions := descriptionsOf(fields); descriptions != nil || fields == nil && event.Integration != "DBT" {
		f.Descriptions.Receive(a, descriptions)
	}
}

// typed reports whether there are columns, and all have a type. Nested fields need none.
func typed(fields []sources.Field) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f sources.Field) bool { return f.Type == "" && !strings.Contains(f.Name, ".") })
}

func descriptionsOf(fields []sources.Field) (descriptions []asset.FieldDocumentation) {
	for _, field := range fields {
		if field.Comment != "" {
			descriptions = append(descriptions, asset.FieldDocumentation{Name: field.Name, Text: field.Comment})
		}
	}
	return descriptions
}

func (f *datasetFacts) documentation() journal.Latest[asset.Documentation] {
	descriptions := f.Descriptions
	if descriptions.At == 0 { // The record may be from before they were kept apart.
		descriptions.At, descriptions.Value = f.Schema.At, descriptionsOf(f.Schema.Value)
	}
	said := asset.Documentation{Text: f.Text.Value, Owner: f.Owner.Value, Fields: descriptions.Value}
	for _, tag := range f.Tags.Value {
		if tag.Field == "" {
			said.Tags = append(said.Tags, tag.Text)
		} else {
			said.Fields = append(said.Fields, asset.FieldDocumentation{Name: tag.Field, Tags: []string{tag.Text}})
		}
	}
	return journal.Latest[asset.Documentation]{At: max(f.Text.At, f.Owner.At, f.Tags.At, descriptions.At), Value: said}
}

func compileDataset(c *lineage.Compiler, facts *datasetFacts) {
	if openlineage.IsSubquery(facts.Dataset) {
		return
	}
	description := &lineage.Description{
		Schema: facts.Schema, Whole: typed(facts.Schema.Value) || facts.UntypedAt.At == facts.Schema.At, Documentation: facts.documentation(),
	}
	if facts.Dropped.At != 0 && !identity.IsPartition(facts.Dataset) {
		description.Dropped = facts.Dropped
	}
	table := c.Table(facts.Dataset)
	c.Describe(table, description)
	if facts.Partial.At != 0 {
		c.Describe(table, &lineage.Description{Schema: facts.Partial})
	}
}
