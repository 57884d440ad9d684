package review

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

// step is a node, or a column of it, that a cause has reached.
type step struct {
	node    *project.Node
	field   string
	path    []asset.Asset
	certain bool
}

func (r *Review) start(n *project.Node, field string) step {
	return step{n, field, []asset.Asset{r.assets.at(n, field)}, true}
}

func (r *Review) onTo(from step, n *project.Node, certain bool) step {
	r.afford(len(from.path))
	return step{node: n, path: append(slices.Clip(from.path), r.assets.of(n)), certain: from.certain && certain}
}

// afford takes work in units of about a microsecond, as the gate does.
func (r *Review) afford(work int) bool {
	const workPerCost, bytesPerWork = 16, 16
	return r.Bill.Pay(work/workPerCost, work*bytesPerWork)
}

// exit has lineage go on from a step. A node that is new has no readers there.
func (r *Review) exit(c *cause, at step, change impact.ChangeKind) {
	if was := r.Imported.Nodes[at.node.ID]; was != nil && was.Table != nil && r.afford(8*len(at.path)) {
		c.exits = append(c.exits, impact.Exit{Affected: impact.Along(at.path, dbcode.Reads, at.certain), Table: r.assets.dataset(was), Field: at.field, Change: change})
	}
}

// spreadLoss follows a lost column through the models that only pass it on, to those that cannot do without.
func (r *Review) spreadLoss(c *cause, start step) {
	for pending := []step{start}; len(pending) > 0 && !r.Bill.Refused(); pending = pending[1:] {
		from := pending[0]
		r.exit(c, from, impact.Drop)
		for _, by := range r.readers[from.node.ID] {
			r.afford(1 + len(by.Flows)/16)
			if by.Kind.Probes() {
				r.probe(from, by)
				continue
			}
			if broken, certain, fault := r.judge(from, by); broken {
				r.breaks(c, from, by.Resolved, certain, fault)
			}
			for _, name := range r.lostWith(from, by) {
				r.explained[column{by.Node.ID, name}] = true
				if why, certain := whyNeeded(by.Resolved, name); why != "" {
					r.breaks(c, from, by.Resolved, certain, why)
				}
				next := r.onTo(from, by.Node, !by.Keeps)
				next.field = name
				pending = append(pending, next)
			}
		}
	}
}

// flowsBefore are the uses that a reader made of a column.
func (r *Review) flowsBefore(from step, by reader) (flows []project.Flow, uncertain bool) {
	was := r.before.ByID[by.Node.ID]
	if was == nil {
		return nil, false
	}
	for _, input := range was.Inputs {
		if input.ID == from.node.ID {
			return r.flowsFrom(input, from.field), input.Uncertain
		}
	}
	return nil, false
}

func (r *Review) flowsFrom(input *project.Input, name string) (flows []project.Flow) {
	for _, flow := range input.Flows {
		if r.same(flow.From, name) {
			flows = append(flows, flow)
		}
	}
	return flows
}

// judge tells whether a reader fails without a column.
func (r *Review) judge(from step, by reader) (broken, certain bool, fault string) {
	before, wasUncertain := r.flowsBefore(from, by)
	named := func(flow project.Flow) bool { return !flow.Star }
	stillNamed := slices.DeleteFunc(r.flowsFrom(by.Input, from.field), func(flow project.Flow) bool { return flow.Star })
	faults := newFaults(r.before.ByID[by.Node.ID], by.Resolved)
	for _, f := range faults {
		switch used := slices.ContainsFunc(before, named); {
		case f.Kind == use.MissingField && r.same(f.Ref.Field, from.field) && (used || len(stillNamed) > 0):
			return true, true, ""
		case f.Kind == use.Misplaced && used:
			return true, f.Certain, f.Message
		}
	}
	if len(stillNamed) > 0 {
		return true, slices.ContainsFunc(stillNamed, func(flow project.Flow) bool { return !flow.Guessed }), ""
	}
	// SQL that was compiled for another target, or without its incremental branch, is not all that production runs.
	unchanged := !edited(r.before.ByID[by.Node.ID], by.Resolved)
	filtered := unchanged && slices.ContainsFunc(before, func(flow project.Flow) bool { return named(flow) && flow.Indirect })
	inBranch := project.Among(by.Branches, from.field)
	if filtered && (inBranch || by.Incremental) || inBranch && !by.Names(from.field) {
		return true, filtered && inBranch, "it names " + from.field + " in a branch that was not compiled"
	}
	// A name that fits no column makes all of a query's tables uncertain, and has a cause of its own.
	return by.Uncertain && (wasUncertain || len(faults) == 0), false, ""
}

// lostWith lists the columns that a reader loses because its parent does.
func (r *Review) lostWith(from step, by reader) (names []string) {
	before, _ := r.flowsBefore(from, by)
	for _, flow := range before {
		passed := flow.Star || !edited(r.before.ByID[by.Node.ID], by.Resolved)
		if passed && r.has(r.lost[by.Node.ID], flow.To) && !r.explained[column{by.Node.ID, flow.To}] && !slices.Contains(names, flow.To) {
			names = append(names, flow.To)
		}
	}
	return names
}

// probe gives a test or a semantic model, which is no asset, a finding of its own.
func (r *Review) probe(from step, by reader) {
	named := slices.ContainsFunc(by.Flows, func(flow project.Flow) bool { return !flow.Star && r.same(flow.From, from.field) }) ||
		project.Among(by.Needs, from.field)
	unread := by.Script != nil && !by.Readable
	if !named && !unread || r.explained[column{id: by.Node.ID}] || r.after.ByID[from.node.ID].Keeps {
		return
	}
	r.explained[column{id: by.Node.ID}] = true
	verb := map[bool]string{true: "names", false: "could not be read, and may name"}[named]
	c := r.newCause("", by.Node, "", fmt.Sprintf("%s %s column %s.%s, which is gone", by.Node, verb, from.node.Name, from.field))
	c.Certain = named && from.certain
}

// breaks lists a node, and all that would then not be built.
func (r *Review) breaks(c *cause, from step, n *project.Resolved, certain bool, fault string) {
	if n.Kind.Probes() {
		return
	}
	if certain {
		r.explained[column{id: n.ID}] = true
	}
	if at, isNew := r.list(c, from, n, dbcode.Reads, certain); isNew {
		c.affected[len(c.affected)-1].Fault = fault
		r.stall(c, at)
	}
}

// list reports false where the node was reached before, and is no more certain now.
func (r *Review) list(c *cause, from step, n *project.Resolved, reason dbcode.Reason, certain bool) (at step, isNew bool) {
	if wasCertain, reached := c.reached[n.ID]; reached && (wasCertain || !certain || !from.certain) {
		return step{}, false
	}
	r.listed++
	// Each cause keeps its first, so that none is taken for harmless.
	if r.listed > impact.MaxAffected && len(c.affected) > 0 {
		return step{}, false
	}
	at = r.onTo(from, n.Node, certain)
	r.afford(8 * len(at.path))
	c.reached[n.ID], c.affected = at.certain, append(c.affected, impact.Along(at.path, reason, at.certain))
	return at, true
}

// stall goes on from a node that fails. dbt skips all that comes after it.
func (r *Review) stall(c *cause, failed step) {
	for pending := []step{failed}; len(pending) > 0 && !r.Bill.Refused(); pending = pending[1:] {
		r.exit(c, pending[0], "")
		for _, by := range r.readers[pending[0].node.ID] {
			reason := dbcode.ComputedFrom
			if by.Kind == project.Exposure {
				reason = dbcode.Reads
			}
			if by.Kind.Probes() {
				continue
			}
			if at, isNew := r.list(c, pending[0], by.Resolved, reason, true); isNew {
				pending = append(pending, at)
			}
		}
	}
}
