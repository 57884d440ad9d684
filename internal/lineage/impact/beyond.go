package impact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// The kinds of change that only the check of a migration finds.
const (
	// Require makes a field one that an INSERT must give.
	Require ChangeKind = "REQUIRE"
	// LoseLabel takes a label from an enum.
	LoseLabel ChangeKind = "LOSE_LABEL"
	// LoseWrite leaves a view with nothing to take a command.
	LoseWrite ChangeKind = "LOSE_WRITE"
)

// Checked is a database whose inside a check has judged.
type Checked struct {
	Connection *catalog.Connection
	// Live is set where the check did not go by what the pulls have read.
	Live bool
	// Afford is told of the work done, and may end it.
	Afford func(work int) bool
}

// Cause is a change, or else one thing that is wrong, with what that breaks inside the database.
type Cause struct {
	// Kind is empty where there is no change.
	Kind ChangeKind
	sources.Ref
	// Asset is nil for what is none, such as a type.
	Asset   asset.Asset
	Certain bool
	Broken  []Broken
	// Command is that of LoseWrite.
	Command string

	// Outside is what [Beyond] finds.
	Outside []*Affected
}

// Broken is a part of the database that breaks, and the asset that it is listed as.
type Broken struct {
	*Affected
	sources.Ref
}

// Along makes the entry for the last asset of a path that was found elsewhere.
func Along(path []asset.Asset, reason dbcode.Reason, certain bool) *Affected {
	var last *step
	for distance, on := range path {
		last = &step{parent: last, distance: distance, asset: on, certain: certain}
	}
	return &Affected{Asset: last.asset, Distance: last.distance, Reason: reason, Certain: certain, step: last}
}

// Beyond finds what each cause breaks outside the database, by the rules of [Of]. Its own answer has only
// the gaps, and whether some was left out.
func Beyond(ctx context.Context, g *lineage.Graph, checked Checked, causes []*Cause) (*Impact, error) {
	causes = slices.DeleteFunc(slices.Clone(causes), func(c *Cause) bool { return c.Kind == "" && len(c.Broken) == 0 })
	found := &Impact{}
	if len(causes) == 0 {
		return found, nil
	}
	counts := g.Counts()
	g.Read(func(x *lineage.Index) {
		db := x.Databases.ByConnection[checked.Connection.ID]
		if db == nil {
			found.Gaps = []string{"the connection has just been deleted"}
			return
		}
		s := newSpread(g, x)
		s.preferred, s.checked, s.checkedLive = checked.Connection, db, checked.Live
		s.runBeyond(causes, checked.Afford, found)
		// Only the recorded tables tell which of them the names in a job's or a chart's SQL mean.
		if checked.Live && db.Member(checked.Connection.ID).Snapshot == nil && counts[asset.Job]+counts[asset.Chart]+counts[asset.BIDataset] > 0 {
			found.Gaps = append(found.Gaps, fmt.Sprintf("connection %q has not been pulled, so not all the jobs and BI assets that use it are known", checked.Connection.Name))
		}
	})
	gaps, err := g.TenantGaps(ctx)
	found.Gaps = append(found.Gaps, gaps...)
	return found, err
}

func (s *spread) runBeyond(causes []*Cause, afford func(work int) bool, found *Impact) {
	for _, cause := range causes {
		if cause.Kind == Drop && cause.Table.Name != "" && cause.Field == "" {
			for _, n := range s.nodesOf(cause.Table) {
				s.dropped[n] = true
			}
		}
	}
	room := MaxAffected
	for _, cause := range causes {
		s.forget()
		level := s.changeSteps(cause)
		for _, broken := range cause.Broken {
			level = append(level, s.brokenSteps(broken)...)
		}
		cause.Outside = s.searchWithin(level, &room)
		if found.Truncated = room < 0; found.Truncated || !afford(s.work()) {
			break
		}
	}
	s.databases[s.checked] = !s.checkedLive
	found.Gaps = append(s.graph.DatabaseGaps(s.databases), s.gaps...)
	if s.checkedLive {
		found.Gaps = append(found.Gaps, s.graph.OutsideGaps(s.checked)...)
	}
}

// forget makes ready for another cause.
func (s *spread) forget() {
	s.seen, s.listed, s.followed, s.deadEnds = map[stepKey]bool{}, map[lineage.Point]*Affected{}, nil, 0
	clear(s.refused)
}

// searchWithin takes what it lists from the room, which is negative where that was too little.
func (s *spread) searchWithin(level []*step, room *int) []*Affected {
	s.search(level, *room)
	for _, gap := range s.lookalikeGaps() {
		s.say(gap)
	}
	affected := s.best(*room)
	*room -= len(s.listed)
	return affected
}

// work is what the last search took, in the gate's units.
func (s *spread) work() int { return 10 * (len(s.followed) + len(s.seen)) }

// nodesOf gives a table's own node or, where no version has it, its skeletons.
func (s *spread) nodesOf(id sources.TableID) []*lineage.Node {
	if table, _ := s.checked.Find(id, nil); table != nil {
		return []*lineage.Node{s.recordedNode(s.checked, table.TableID)}
	}
	return s.skeletons(s.checked, s.checked.Rules.Label(id))
}

// changeSteps also queues those who write what changes.
func (s *spread) changeSteps(cause *Cause) (roots []*step) {
	root := step{certain: cause.Certain, asset: cause.Asset, change: cause.Kind, judged: true}
	switch {
	case cause.Kind == LoseLabel:
		return s.labelSteps(cause.Object)
	case cause.Asset == nil:
		return nil
	case cause.Kind == LoseWrite:
		for _, root.Node = range s.nodesOf(cause.Table) {
			s.followCommand(new(root), cause.Command)
		}
		return nil
	case cause.Table.Name == "":
		if root.Node = s.x.NodeOf(cause.Asset); root.Node == nil {
			return nil
		}
		return []*step{&root}
	}
	for _, n := range s.nodesOf(cause.Table) {
		tables := []*lineage.Node{n}
		if n.Recorded && cause.Field != "" {
			tables = s.withPartitions(n)
		}
		for _, root.Node = range tables {
			root.Field = root.FieldKey(cause.Field)
			roots = append(roots, s.startAt(root)...)
		}
	}
	return roots
}

func (s *spread) startAt(root step) []*step {
	if root.change == Require {
		s.followInserters(&root)
		return nil
	}
	s.followWriters(&root)
	return []*step{&root}
}

// labelSteps start at the columns of an enum. Which labels a job or a chart names is not known.
func (s *spread) labelSteps(enum sources.ObjectID) (roots []*step) {
	for _, column := range s.columnsOfType(s.checked, enum) {
		roots = append(roots, s.startAt(step{Point: column, asset: s.assetAt(column), change: Retype, judged: true})...)
	}
	return roots
}

// followInserters lists the jobs that add rows without a field. It is certain only of one whose SQL is known.
func (s *spread) followInserters(root *step) {
	for _, l := range root.In {
		gives := slices.ContainsFunc(l.Written, func(name string) bool { return strings.EqualFold(name, root.Field) }) ||
			slices.ContainsFunc(l.Pairs, func(p lineage.Pair) bool { return strings.EqualFold(p.To, root.Field) })
		inserts := slices.Contains(l.Commands, "INSERT")
		if l.Job != nil && !l.OfCode() && !gives && (inserts || len(l.Commands) == 0) {
			s.take(s.over(root, l), lineage.Point{Node: l.Job}, dbcode.Writes, inserts && len(l.Written) > 0, listedOnly)
		}
	}
}

// followCommand lists the jobs that write with a command, or may.
func (s *spread) followCommand(root *step, command string) {
	for _, l := range root.In {
		if l.Job != nil && !l.OfCode() && (len(l.Commands) == 0 || slices.Contains(l.Commands, command)) {
			s.take(s.over(root, l), lineage.Point{Node: l.Job}, dbcode.Writes, false, listedOnly)
		}
	}
}

// brokenSteps go on from where the check's own path ends.
func (s *spread) brokenSteps(broken Broken) (steps []*step) {
	from := *broken.step
	from.judged = true
	if broken.Reason == dbcode.Writes {
		from.effect = fails
	}
	table, _ := s.checked.Find(broken.Table, nil)
	var nodes []*lineage.Node
	switch kind := broken.Object.Kind; {
	case kind == "":
		from.Field, nodes = broken.Field, s.nodesOf(broken.Table)
	case kind == object.Routines.Name:
		nodes = append(nodes, s.x.NodeOf(broken.Asset))
	case table == nil:
	case kind == object.Triggers.Name:
		// It may be newer than the last pull.
		nodes = append(nodes, cmp.Or(s.x.NodeOf(broken.Asset), &lineage.Node{Kind: asset.Trigger, Object: &broken.Ref, Table: identity.Table{Key: identity.Key{Database: s.checked}}}))
	case kind == object.Policies.Name:
		nodes = append(nodes, cmp.Or(s.x.NodeOf(broken.Asset), &lineage.Node{Kind: asset.Policy, Object: &broken.Ref, Table: identity.Table{Key: identity.Key{Database: s.checked}}}))
	default:
		from.effect, nodes = refusesWrites, s.nodesOf(broken.Table)
	}
	for _, from.Node = range nodes {
		if from.Node != nil {
			steps = append(steps, new(from))
		}
	}
	return steps
}

// followJudged goes on from something inside the checked database to those outside it.
func (s *spread) followJudged(from *step) {
	if !s.checkedLive && (from.Kind == asset.Routine || from.change != "") {
		s.noteUnseenUses(from)
	}
	switch from.Kind {
	case asset.Table:
		s.followLinks(from)
	case asset.Trigger:
		s.followTrigger(from)
	case asset.Policy:
		s.followPolicy(from)
	default:
		s.followCallers(from)
		if from.change == "" {
			s.followFilled(from)
		}
	}
}

// isJudged reports whether the check has had the last word on a node.
func (s *spread) isJudged(n *lineage.Node) bool {
	if n.Database != s.checked {
		return n.Kind == asset.Statement
	}
	table := n.Structure()
	return n.Object != nil || table != nil && (table.Kind == sources.KindView || table.Kind == sources.KindMaterializedView)
}
