package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/sources"
)

// findMisfit is for SQL that runs, and gives other columns than the node's config or its table can take.
// A lost column has a cause of its own.
func (r *Review) findMisfit(was, is *project.Resolved) {
	if !is.Whole || len(r.lost[is.ID]) > 0 || !r.afford(len(is.Selected)*len(is.Needs)/16) {
		return
	}
	var gained []sources.Field
	if is.Rigid && was != nil && was.Complete && sameTable(was.Node, is.Node) {
		gained = r.Proposed.Without(is.Selected, was.Columns)
	}
	if why := whyRefused(was, is, gained); why != "" {
		r.stall(r.newCause("", is.Node, "", is.String()+" would fail: "+why), r.start(is.Node, ""))
		return
	}
	for _, field := range gained {
		r.columnStaysOut(is, field.Name)
	}
}

// whyRefused is empty where dbt builds the node.
func whyRefused(was, is *project.Resolved, gained []sources.Field) string {
	selected := make([]string, len(is.Selected))
	for i, field := range is.Selected {
		selected[i] = field.Name
		if len(is.Contract) > 0 && !project.Among(is.Contract, field.Name) {
			return "its contract lacks the column " + field.Name
		}
	}
	for _, name := range is.Contract {
		// BigQuery's may list the members of a struct.
		if !strings.Contains(name, ".") && !project.Among(selected, strings.Trim(name, "\"`")) {
			return "it lacks the column " + name + " of its contract"
		}
	}
	// A key that is an expression has words that are no column. One that was there before has done no harm.
	if len(is.Key) > 0 && edited(was, is) && !slices.ContainsFunc(is.Key, func(name string) bool { return project.Among(selected, name) }) {
		return "it lacks the column " + is.Key[0] + " of its unique_key"
	}
	if is.Frozen && len(gained) > 0 {
		return "its incremental run refuses the new column " + gained[0].Name + ", until a --full-refresh"
	}
	return ""
}

// columnStaysOut follows a column that an incremental run does not add to its table, to those who name it.
func (r *Review) columnStaysOut(n *project.Resolved, name string) {
	var c *cause
	passed := map[string]bool{n.ID: true}
	for pending := []step{r.start(n.Node, "")}; len(pending) > 0 && !r.Bill.Refused(); pending = pending[1:] {
		for _, by := range r.readers[pending[0].node.ID] {
			r.afford(1 + len(by.Flows)/16)
			switch flows := r.flowsFrom(by.Input, name); {
			case by.Kind.Probes():
			case slices.ContainsFunc(flows, func(flow project.Flow) bool { return !flow.Star }):
				if c == nil {
					c = r.newCause("", n.Node, name, fmt.Sprintf("column %s.%s is not added to its incremental table, until a --full-refresh", n.Name, name))
				}
				r.breaks(c, pending[0], by.Resolved, true, "")
			case len(flows) > 0 && !passed[by.Node.ID]:
				passed[by.Node.ID], pending = true, append(pending, r.onTo(pending[0], by.Node, true))
			}
		}
	}
}

// findWiderSeed is never certain: many load their seeds with --full-refresh every time.
func (r *Review) findWiderSeed(was, is *project.Resolved) {
	if is.Kind != project.Seed || !is.Frozen || !is.FreshCatalog || was == nil || !was.Complete || len(r.lost[is.ID]) > 0 || !sameTable(was.Node, is.Node) {
		return
	}
	if gained := r.Proposed.Without(is.Catalog, was.Columns); len(gained) > 0 {
		c := r.newCause("", is.Node, "", fmt.Sprintf("%s gains the column %s, and cannot be loaded until a --full-refresh", is, gained[0].Name))
		start := r.start(is.Node, "")
		c.Certain, start.certain = false, false
		r.stall(c, start)
	}
}
