package lineage

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// SQLAnalysis is what a statement reads and writes.
type SQLAnalysis struct {
	Reads, Writes []string
	Flows         []*SQLFlow
	// Problem says why the answer is incomplete.
	Problem string
}

// SQLFlow is one use of a column.
type SQLFlow struct {
	FromTable, FromField string
	// ToTable is empty for a bare SELECT, and ToField where the column shapes the whole result.
	ToTable, ToField string
	Kind             FlowKind
}

// AnalyzeSQL reads a statement or a script against a snapshot. Nothing is run or stored. For afford,
// see [sqlflow.Script.ResolveWithin].
func AnalyzeSQL(snapshot *catalog.Snapshot, sql string, afford func(work int) bool) *SQLAnalysis {
	dialect := snapshot.Rules().Dialect
	if traits := dialect.Traits(); traits.Documents {
		return &SQLAnalysis{Problem: traits.Title + " has no SQL"}
	}
	analysis := sqlflow.Parse(dialect, sql).ResolveWithin(sqlflow.InSnapshot(snapshot.Snapshot), afford)
	result := &SQLAnalysis{Problem: strings.Join(append(unknownTables(snapshot, analysis), analysis.Problem), "; ")}
	result.Problem = strings.TrimSuffix(result.Problem, "; ")
	for _, read := range analysis.Reads {
		result.Reads = append(result.Reads, read.String())
	}
	for _, write := range analysis.Writes {
		result.Writes = append(result.Writes, write.String())
	}
	for _, flow := range analysis.Flows {
		shown := &SQLFlow{FromTable: flow.From.String(), FromField: flow.FromField, ToField: flow.ToField, Kind: KindOf(flow.Direct)}
		if flow.To != nil {
			shown.ToTable = flow.To.String()
		}
		result.Flows = append(result.Flows, shown)
	}
	return result
}

// unknownTables has a problem for the first few tables that neither the snapshot has nor the script makes.
func unknownTables(snapshot *catalog.Snapshot, analysis sqlflow.Analysis) (problems []string) {
	const few = 5
	for _, table := range analysis.Tables() {
		mayMake := func(write sqlflow.Write) bool { return write.TableRef == table && len(write.Commands) == 0 }
		if table.Table == nil && len(problems) < few && !slices.ContainsFunc(analysis.Writes, mayMake) {
			problems = append(problems, "the connection has no table "+table.String()+sources.DidYouMean(snapshot.SuggestTables(table.String())))
		}
	}
	return problems
}
