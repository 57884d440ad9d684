// Package openlineage reads OpenLineage events (spec 2-0-2), keeping only what lineage needs.
package openlineage

import (
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/sources"
)

// Type says what happened to a run.
type Type string

// The types of run event.
const (
	Start    Type = "START"
	Running  Type = "RUNNING"
	Complete Type = "COMPLETE"
	Abort    Type = "ABORT"
	Fail     Type = "FAIL"
	Other    Type = "OTHER"
)

// Event is a run event, a job event (no RunID) or a dataset event (no Job, and one output).
// A nil facet was not sent; one that was sent as deleted is there, and empty.
type Event struct {
	Time time.Time
	Type Type

	RunID       string
	ParentRunID string

	Job asset.JobID
	// Stream is set for a job that is not expected to end.
	Stream bool
	// Integration is the kind of program that ran the job, such as SPARK, in capitals.
	Integration string
	Owner       *string
	SQL         *SQL
	Lineage     *JobLineage

	Inputs, Outputs []Dataset
}

// SQL is the sql facet. Its literals are data: never store or log it.
type SQL struct{ Query, Dialect string }

// Dataset is an input or an output, under its producer's namespace and name.
type Dataset struct {
	asset.DatasetID
	Schema    *[]sources.Field
	Flows     *[]Flow
	Lineage   *Feeds
	Symlinks  *[]Symlink
	Lifecycle *Lifecycle
	// Documentation, Owner and Tags are the documentation, ownership and tags facets.
	Documentation, Owner *string
	Tags                 *[]Tag
}

// Tag is one of the tags facet. Its JSON form is stored.
type Tag struct {
	Text string `json:"text"`
	// Field is empty for a tag of the whole dataset.
	Field string `json:"field,omitempty"`
}

// Flow is one pair of the columnLineage or the lineage facet.
type Flow struct {
	From      asset.DatasetID
	FromField string
	// ToField is empty where the field shapes the whole dataset.
	ToField string
	Direct  bool
}

// Symlink is another name of a dataset. Its JSON form is stored.
type Symlink struct {
	asset.DatasetID
	// Table is set where the name is a table's, and not a storage location.
	Table bool `json:"table,omitempty"`
}

// Lifecycle is the lifecycleStateChange facet.
type Lifecycle struct {
	Dropped bool
	// RenamedFrom is the zero value unless the dataset was renamed.
	RenamedFrom asset.DatasetID
}
