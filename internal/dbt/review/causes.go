package review

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// column is one of a node's or, without a name, the node itself.
type column struct{ id, name string }

// reader is a node, with its use of one table.
type reader struct {
	*project.Resolved
	*project.Input
}

// cause is a change or, without a Kind, one thing that is wrong. Affected are inside the project.
type cause struct {
	gate.Change
	table    string
	affected []*impact.Affected
	exits    []impact.Exit
	// reached says of each node that is affected whether that is certain.
	reached map[string]bool
}

func (r *Review) newCause(kind gate.ChangeKind, n *project.Node, field, message string) *cause {
	c := &cause{reached: map[string]bool{}, Change: gate.Change{Kind: kind, Place: placeOf(n), Name: n.Name, Message: message, Certain: true}}
	if n.Table != nil {
		c.table, c.Field = r.assets.of(n).Title(), field
	}
	if field != "" {
		c.Name += "." + field
	}
	r.causes = append(r.causes, c)
	return c
}

// findCauses goes from parents to children, so that what a change passes on is explained before it is met.
func (r *Review) findCauses() {
	r.readers, r.explained = map[string][]reader{}, map[column]bool{}
	for _, n := range r.after.Nodes {
		for _, input := range n.Inputs {
			r.readers[input.ID] = append(r.readers[input.ID], reader{n, input})
		}
	}
	renamesAll := r.targetRenamesAll()
	for _, was := range r.before.Nodes {
		switch is := r.after.ByID[was.ID]; {
		case !was.Kind.Built():
		case is == nil || !is.Kind.Built():
			r.tableGoes(was, nil)
		case !sameTable(was.Node, is.Node) && !renamesAll, moved(was.Node, is.Node):
			r.tableGoes(was, is)
		}
	}
	for _, is := range r.after.Nodes {
		was := r.before.ByID[is.ID]
		for _, field := range r.lost[is.ID] {
			if !r.explained[column{is.ID, field.Name}] {
				r.columnGoes(was, is, field.Name)
			}
		}
		if was != nil && is.Kind.Built() && is.FreshCatalog {
			r.findRetyped(was, is)
		}
		if is.Kind.Built() && !r.explained[column{id: is.ID}] {
			r.findFault(was, is)
			r.findMisfit(was, is)
			r.findWiderSeed(was, is)
		}
	}
}

// targetRenamesAll reports a target that gives every model another alias, as some projects have for CI.
func (r *Review) targetRenamesAll() bool {
	shared := 0
	for id, was := range r.Imported.Nodes {
		if is := r.Proposed.Nodes[id]; is != nil && is.Kind == project.Model {
			if sameTable(was, is) {
				return false
			}
			shared++
		}
	}
	return shared > 1
}

// moved reports a config that asks for another schema or database, and not just because of the target.
func moved(was, is *project.Node) bool {
	return was.Placement != is.Placement && (was.Written == "" || was.Written != is.Written)
}

// tableGoes takes nil for a node that is gone. dbt leaves its table behind, and no longer fills that.
func (r *Review) tableGoes(was, is *project.Resolved) {
	var c *cause
	switch {
	case is == nil:
		c = r.newCause(gate.Gone, was.Node, "", was.String()+" is no longer built")
	case sameTable(was.Node, is.Node):
		c = r.newCause(gate.Renamed, is.Node, "", is.String()+" moves to another schema or database")
	default:
		c = r.newCause(gate.Renamed, is.Node, "", fmt.Sprintf("the table of %s is renamed to %s", is, is.Table.Last()))
	}
	start := r.start(was.Node, "")
	r.exit(c, start, impact.Drop)
	for _, by := range r.readers[was.ID] {
		// A ref follows the model, and a name that is spelled out does not.
		switch follows := is != nil && slices.Contains(by.Parents, was.ID); {
		case by.Kind == project.Exposure:
			r.breaks(c, start, by.Resolved, !follows, "")
		case !follows:
			r.breaks(c, start, by.Resolved, true, "")
		}
	}
}

func (r *Review) columnGoes(was, is *project.Resolved, name string) {
	kind, verb := gate.Gone, "is dropped"
	switch successor := r.successorOf(was, is, name); {
	case is.Keeps:
		verb = "is no longer filled"
	case successor != "":
		kind, verb = gate.Renamed, "is renamed to "+successor
	}
	c := r.newCause(kind, is.Node, name, fmt.Sprintf("column %s.%s %s", is.Name, name, verb))
	start := r.start(is.Node, name)
	start.certain = !is.Keeps && (is.Whole || is.Kind == project.Seed)
	if why, certain := whyNeeded(is, name); why != "" {
		r.breaks(c, start, is, certain && !is.Rigid, why)
	}
	r.spreadLoss(c, start)
}

// successorOf is the one new column that is made as a lost one was, or empty.
func (r *Review) successorOf(was, is *project.Resolved, name string) string {
	sourcesOf := func(n *project.Resolved, name string) (from []string) {
		for _, input := range n.Inputs {
			for _, flow := range input.Flows {
				if r.same(flow.To, name) {
					from = append(from, input.ID+"."+flow.From)
				}
			}
		}
		r.afford(len(n.Inputs) + len(n.Selected))
		return slices.Sorted(slices.Values(from))
	}
	made := sourcesOf(was, name)
	alike := slices.DeleteFunc(r.Proposed.Without(is.Selected, was.Columns), func(added sources.Field) bool {
		return r.Bill.Refused() || !slices.Equal(made, sourcesOf(is, added.Name))
	})
	if len(made) == 0 || len(alike) != 1 {
		return ""
	}
	return alike[0].Name
}

// whyNeeded is empty where dbt builds a node that has lost a column.
func whyNeeded(n *project.Resolved, name string) (why string, certain bool) {
	switch {
	case project.Among(n.Needs, name):
		return "its contract or config names " + name, true
	case n.Rigid:
		return "its incremental run fails without " + name + ", until a --full-refresh", true
	case project.Among(n.Hooks, name) && !n.Keeps:
		return "its hook names " + name, false
	}
	return "", false
}

// findRetyped goes by the two catalogs. The project's own models were built with the new type.
func (r *Review) findRetyped(was, is *project.Resolved) {
	types := make(map[string]string, len(was.Catalog))
	for _, field := range was.Catalog {
		types[field.Name] = field.Type
	}
	for _, field := range is.Catalog {
		before := types[field.Name]
		if before == "" || field.Type == "" || before == field.Type || !object.RetypeBreaks(before, field.Type) {
			continue
		}
		c := r.newCause(gate.Retyped, is.Node, field.Name, fmt.Sprintf("column %s.%s changes from %s to %s", is.Name, field.Name, before, field.Type))
		start := r.start(is.Node, field.Name)
		start.certain = false
		r.exit(c, start, impact.Retype)
		for _, by := range r.readers[is.ID] {
			if by.Kind == project.Exposure {
				r.breaks(c, start, by.Resolved, false, "")
			}
		}
	}
}

// newFaults takes nil for a node that is new. A table that is not known is no fault.
func newFaults(was, is *project.Resolved) []use.Fault {
	return slices.DeleteFunc(slices.Clone(is.Faults), func(f use.Fault) bool {
		return f.Kind == use.MissingTable && !f.Certain ||
			was != nil && slices.ContainsFunc(was.Faults, func(old use.Fault) bool { return old.Message == f.Message })
	})
}

// findFault is for SQL that is wrong by itself, or through a column that its parent has gained.
func (r *Review) findFault(was, is *project.Resolved) {
	faults := newFaults(was, is)
	if len(faults) == 0 {
		return
	}
	c := r.newCause("", is.Node, "", is.String()+" would fail: "+faults[0].Message)
	// What is known of a table that the project does not build may be behind.
	c.Certain = faults[0].Certain && (faults[0].Kind != use.MissingField || !slices.ContainsFunc(is.Inputs, func(input *project.Input) bool {
		parent := r.after.ByID[input.ID]
		return parent == nil || !parent.Whole
	}))
	start := r.start(is.Node, "")
	start.certain = c.Certain
	r.stall(c, start)
}
