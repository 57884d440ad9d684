// Package events is the feed of OpenLineage events. They add up to runs, and runs to the records of
// their jobs, outputs and datasets, in such a way that the order of arrival does not matter.
package events

import (
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/lineage/producers"
)

const (
	jobRecord     journal.Kind = 'j' // jobFacts
	datasetRecord journal.Kind = 'd' // datasetFacts
	slotRecord    journal.Kind = 's' // slot
	refusalRecord journal.Kind = 'r' // refusalFacts
)

// Intake takes events. It is safe for concurrent use, also by several replicas over one store.
type Intake struct {
	graphs  *lineage.Service
	journal *journal.Journal
	store   Store
	health  *producers.Health
	backlog backlog
}

// New registers the feed. The Intake must be closed.
func New(graphs *lineage.Service, store Store, health *producers.Health) *Intake {
	s := &Intake{graphs: graphs, journal: graphs.Journal, store: store, health: health, backlog: backlog{queues: map[string]*queue{}}}
	graphs.Register(lineage.Feed{
		Kinds: []lineage.Kind{
			{Letter: slotRecord, Compile: compileSlot, Evidence: lineage.ByEvent, Blank: onlyRanks},
			{Letter: jobRecord, Compile: lineage.Decoded(compileJob), Room: lineage.Always},
			{Letter: datasetRecord, Compile: lineage.Decoded(compileDataset), Room: lineage.Always, Symlinks: symlinksOf, Describes: true},
			{Letter: refusalRecord, Compile: lineage.Decoded(compileRefusal), Room: lineage.Always},
		},
		DatabaseGaps: subqueryGaps,
		Prune:        s.expireRuns,
	})
	return s
}

// Close refuses further events, and waits for those that are queued.
func (s *Intake) Close() { s.backlog.close() }
