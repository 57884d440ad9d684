package events

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/sqlflow"
)

// qualify tells a run's links what else its SQL says: the fields that it writes, and that a part which
// could not be read may use any field.
func qualify(c *lineage.Compiler, analysis sqlflow.Analysis, scope lineage.SQLScope, output *lineage.Node) {
	written, commands := lineage.WritesInto(output, analysis, scope.Node)
	for l := range c.Links() {
		if l.To == output {
			l.Written, l.Commands, l.Uncertain = written, commands, l.Uncertain || analysis.Problem != ""
		}
	}
}

// linkCalls looks for the routines that a job calls in the databases of its run. A run that names no
// dataset, as is usual for a bare CALL, may be in any.
func linkCalls(c *lineage.Compiler, claim *claim, calls []sqlflow.Call, job *lineage.Node) {
	if len(calls) == 0 || job == nil {
		return
	}
	datasets := slices.Concat(claim.Tables, claim.Columns.Tables, claim.Outputs, claim.Among)
	if len(datasets) == 0 {
		for _, l := range c.LinkCalls(calls, c.Databases.All, job) {
			l.Uncertain = true
		}
		return
	}
	var within []*identity.Database
	for _, dataset := range datasets {
		if db := c.Table(dataset).Database; db != nil && !slices.Contains(within, db) {
			within = append(within, db)
		}
	}
	c.LinkCalls(calls, within, job)
}

// claimSQL adds what a run's SQL says of one output, which is the job itself where it has none.
// It returns the inputs that are known to feed only other outputs.
func claimSQL(c *lineage.Compiler, claim *claim, analysis sqlflow.Analysis, scope lineage.SQLScope, output *lineage.Node) (elsewhere map[*lineage.Node]bool) {
	if len(claim.Columns.Flows) > 0 {
		addUnmentioned(c, analysis, scope, output)
		return nil
	}
	others := map[*lineage.Node]bool{}
	for _, dataset := range claim.Outputs {
		others[c.Table(dataset)] = c.Table(dataset) != output
	}
	// A script that writes nothing is a model's SELECT, whose result is the one output.
	selects := len(analysis.Writes) == 0 && len(claim.Outputs) == 1
	fed, elsewhere := map[*lineage.Node][]*lineage.Link{}, map[*lineage.Node]bool{}
	for _, flow := range analysis.Flows {
		from, to, toField := scope.Node(flow.From), scope.Node(flow.To), flow.ToField
		if to == nil {
			// A job may rename what it selects, so a name that the output lacks is no sign of stale lineage.
			to = output
			if !selects || !c.MayHave(to, toField) {
				toField = ""
			}
		}
		if from != nil && others[to] {
			elsewhere[from] = true
		} else if from != nil {
			l := c.Link(from, to)
			c.Pair(l, flow.FromField, toField, lineage.FlagsOf(flow)|lineage.FlagIf(selects && flow.Star, lineage.Starred))
			fed[from] = append(fed[from], l)
		}
	}
	for _, read := range analysis.Reads {
		from := scope.Node(read.TableRef)
		if from == nil || read.Certain && elsewhere[from] {
			continue
		}
		if len(fed[from]) == 0 {
			fed[from] = []*lineage.Link{c.Link(from, output)}
		}
		for _, l := range fed[from] {
			l.Uncertain = !read.Certain
		}
	}
	// A table that is not known may be a view of any input.
	if slices.ContainsFunc(analysis.Reads, func(read sqlflow.Read) bool { return scope.Node(read.TableRef) == nil }) {
		for l := range c.Links() {
			l.Uncertain = true
		}
		return nil
	}
	return elsewhere
}

// addUnmentioned adds the fields that SQL names and column lineage leaves out. Most producers list
// only those whose values flow, and a job breaks just the same without one that it filters by.
func addUnmentioned(c *lineage.Compiler, analysis sqlflow.Analysis, scope lineage.SQLScope, output *lineage.Node) {
	type field struct {
		table *lineage.Node
		name  string
	}
	mentioned := map[field]bool{}
	for l := range c.Links() {
		mentioned[field{table: l.From}] = true
		for _, p := range l.Pairs {
			mentioned[field{l.From, strings.ToLower(p.From)}] = true
		}
	}
	for _, flow := range analysis.Flows {
		from := scope.Node(flow.From)
		if from != nil && !mentioned[field{from, strings.ToLower(flow.FromField)}] && (flow.To == nil || scope.Node(flow.To) == output) {
			c.Pair(c.Link(from, output), flow.FromField, "", lineage.FlagIf(flow.Guessed, lineage.Guessed))
		}
	}
	for _, read := range analysis.Reads {
		from := scope.Node(read.TableRef)
		if l := c.Linked(from, output); l != nil && !read.Certain && !mentioned[field{table: from}] {
			l.Uncertain = true
		}
	}
}
