// Package alert keeps track of what is wrong now, and tells webhooks when that changes.
package alert

import (
	"context"
	"time"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
)

// Kind names what is wrong.
type Kind string

// The kinds of alert.
const (
	StaleSnapshot  Kind = "STALE_SNAPSHOT"
	PullFailed     Kind = "PULL_FAILED"
	PullHeld       Kind = "PULL_HELD"
	MappingBroken  Kind = "MAPPING_BROKEN"
	StaleLineage   Kind = "STALE_LINEAGE"
	MissingRuns    Kind = "MISSING_RUNS"
	SilentProducer Kind = "SILENT_PRODUCER"
)

// Alert is one thing that is wrong. Its Kind and Subject identify it within a tenant.
type Alert struct {
	Kind    Kind
	Subject string
	Message string
	Owner   string
	// At most one of these is set: the asset, or the name of the source, that it is about.
	URN        asset.URN `json:",omitempty"`
	Connection string    `json:",omitempty"`
	BISource   string    `json:",omitempty"`
	// Since is when it opened. A Detector leaves it unset.
	Since time.Time
}

// Detector lists the alerts that hold for a tenant now. It is asked every few seconds, so it must be
// cheap while nothing has changed.
type Detector func(ctx context.Context, view *catalog.View, now time.Time) ([]Alert, error)
