// Package trace has what a query is resolved to: columns with the fields that they come from, and the
// ledger in which those become flows.
package trace

import (
	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
)

const (
	// maxProblems is how many problems are spelled out.
	maxProblems = 5
	// maxFlows is above what the widest table gives. A short script can name the square of its columns.
	maxFlows = 20_000
)

// Ledger holds the tables and fields that a script has named, and the flows found so far.
type Ledger struct {
	*finding.Log

	tables     []*Table
	identities map[any]*Table
	fields     []Field
	origins    map[Field]Origin

	// The current statement's last target, the fields that it names, and those that its flows show.
	Target   *Table
	mentions []Origin
	shown    map[Origin]bool
	// mentioned has, for each field, a bit for each set of flags with which it is in mentions.
	mentioned []uint16
	// held are the mentions of statements that filled temporary tables.
	held []Origin
	// unused are the fields that a statement over such tables named and did not use, each with that statement's target.
	unused []flowKey

	analysis finding.Analysis
	columns  []string
	flows    map[flowKey]int
	written  map[Field]bool
	problems []string
	doubtful bool
}

// NewLedger starts on a script.
func NewLedger(log *finding.Log) *Ledger {
	return &Ledger{
		Log:        log,
		identities: map[any]*Table{}, origins: make(map[Field]Origin, 16), flows: map[flowKey]int{}, written: map[Field]bool{}, shown: map[Origin]bool{},
	}
}

// Restart is for another way through a template.
func (l *Ledger) Restart() { l.held, l.columns = nil, nil }

// DoubtAll makes every read uncertain.
func (l *Ledger) DoubtAll() { l.doubtful = true }
