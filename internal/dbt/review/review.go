// Package review tells what a changed dbt project would break, against the one that was imported.
//
// Nodes are matched by their unique ids, so the two may be compiled for different targets. Inside the
// project the SQL has the last word, and outside it lineage.
package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/check/script"
	"github.com/schemagate/schemagate/internal/dbt"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/sources"
)

// Review is one check. It changes both projects.
type Review struct {
	Import *dbt.Import
	// Imported is the project as it is, and Proposed as it would be.
	Imported, Proposed *project.Project
	Graph              *lineage.Graph
	Bill               *budget.Bill
	// Waivers are as in a comment, after "schemagate:allow".
	Waivers []string

	report        check.Report
	before, after *project.Resolution
	// lost has, by node, the columns that it no longer gives.
	lost map[string][]sources.Field
	// readers has, by node, those who read it afterwards.
	readers map[string][]reader
	// explained are the lost columns and the broken nodes that some cause accounts for.
	explained map[column]bool
	causes    []*cause
	assets    *assets
	// listed counts what the causes affect.
	listed int
}

// Run tells what would break.
func (r *Review) Run(ctx context.Context) (*check.Report, error) {
	r.matchSuccessors()
	carried := r.Proposed.Carry(r.Imported, func(*project.Node) bool { return true })
	if err := r.resolve(ctx); err != nil {
		return nil, err
	}
	r.assets = newAssets(r)
	r.findCauses()
	r.findGaps()
	beyond, err := r.addFindings(ctx)
	if err != nil {
		return nil, err
	}
	if r.Bill.Refused() {
		return nil, r.Bill.Err()
	}
	r.report.Examined = r.examined(carried)
	return &r.report, r.report.Conclude(r.Graph, beyond, r.waiversInFiles(), r.Waivers)
}

// matchSuccessors gives a node that is gone the id of a new one that makes its table, as when a model gets versions.
func (r *Review) matchSuccessors() {
	type table struct{ name, placement string }
	tableOf := func(n *project.Node) table { return table{strings.ToLower(n.Table.Last()), string(n.Placement)} }
	added, successors := map[table]string{}, map[string]string{}
	for _, n := range r.Proposed.Sorted() {
		if n.Kind.Built() && r.Imported.Nodes[n.ID] == nil {
			added[tableOf(n)] = n.ID
		}
	}
	for _, n := range r.Imported.Sorted() {
		if id := added[tableOf(n)]; id != "" && n.Kind.Built() && r.Proposed.Nodes[n.ID] == nil {
			delete(added, tableOf(n))
			delete(r.Imported.Nodes, n.ID)
			successors[n.ID], n.ID, r.Imported.Nodes[id] = id, id, n
		}
	}
	for _, n := range r.Imported.Nodes {
		for i, parent := range n.Parents {
			if id := successors[parent]; id != "" {
				n.Parents[i] = id
			}
		}
		slices.Sort(n.Parents)
	}
}

// addFindings asks lineage who else minds each cause.
func (r *Review) addFindings(ctx context.Context) (*impact.Impact, error) {
	exits := make([][]impact.Exit, len(r.causes))
	for i, c := range r.causes {
		exits[i] = c.exits
	}
	outside, beyond, err := impact.Outside(ctx, r.Graph, r.assets.inside(), exits)
	if err != nil {
		return nil, err
	}
	beyond.Truncated = beyond.Truncated || r.listed > impact.MaxAffected
	for i, c := range r.causes {
		affected := append(c.affected, outside[i]...)
		if c.Kind != "" {
			r.report.Changes = append(r.report.Changes, &check.Change{Kind: c.Kind, Place: c.Place, Name: c.Name, Table: c.table, Field: c.Field, Message: c.Message})
		}
		switch {
		case c.Kind == "":
			found := check.FindingOf(&c.Change, affected)
			found.Message, found.Certain = c.Message, c.Certain
			r.report.Findings = append(r.report.Findings, found)
		case len(affected) > 0:
			r.report.Findings = append(r.report.Findings, check.FindingOf(&c.Change, affected))
		}
	}
	return beyond, nil
}

// placeOf is zero for a file that cannot hold a waiver, or is not the project's own.
func placeOf(n *project.Node) gate.Place {
	if !strings.HasSuffix(n.File, ".sql") {
		return gate.Place{}
	}
	return gate.Place{File: n.File, Line: 1}
}

// waiversInFiles looks only where something was found, so a waiver that has done its work can stay.
func (r *Review) waiversInFiles() (waivers []*script.Waiver) {
	concerned := map[string]bool{}
	for _, f := range r.report.Findings {
		concerned[f.File] = true
	}
	for _, gap := range r.report.Gaps {
		concerned[gap.File] = true
	}
	for _, n := range r.after.Nodes {
		if at := placeOf(n.Node); at.File != "" && concerned[at.File] {
			waivers = append(waivers, script.WaiversOf(at, n.SQL)...)
		}
	}
	return waivers
}

func (r *Review) examined(carried int) []string {
	counts := map[project.Kind]int{}
	for _, n := range r.Proposed.Nodes {
		counts[n.Kind]++
	}
	phrases := []string{fmt.Sprintf("%s and %s, against %s as imported on %s",
		check.Counted(counts[project.Model]+counts[project.Snapshot], "model"), check.Counted(counts[project.Exposure], "exposure"),
		r.Import, r.Import.ImportedAt.Format("2006-01-02 15:04 UTC"))}
	if carried > 0 {
		phrases = append(phrases, "the imported SQL of "+check.Counted(carried, "unchanged model"))
	}
	if slices.ContainsFunc(r.after.Nodes, func(n *project.Resolved) bool { return n.Kind == project.Test && n.Script == nil }) {
		phrases = append(phrases, "not the SQL of tests that were not compiled")
	}
	if !slices.ContainsFunc(r.after.Nodes, func(n *project.Resolved) bool { return n.FreshCatalog }) {
		phrases = append(phrases, "not the types of columns (no new catalog.json)")
	}
	return phrases
}
