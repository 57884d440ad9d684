package impact

import (
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
)

// followDependents goes on to the database's code that uses a table, a field or a routine.
func (s *spread) followDependents(from *step) {
	for _, d := range from.Dependents {
		concerned, certain := concerns(from, d)
		if !concerned || s.goesAnyway(d.By) {
			continue
		}
		// A rename drops no view, so the type of a broken one's rows is still there.
		if from.Kind == asset.Table && from.change == "" && d.Reason == dbcode.Refers && from.root().change == Rename {
			certain = false
		}
		s.takeDependent(from, d, certain)
	}
}

func (s *spread) takeDependent(from *step, d *lineage.Dependence, certain bool) {
	by := lineage.Point{Node: d.By}
	switch {
	case d.By.Kind == "":
		s.followPart(from, d, certain)
	case d.By.Kind == asset.Statement:
		s.take(from, by, d.Reason, certain, listedOnly)
	case d.Through != nil:
		// The routine fails for this trigger alone, so its other callers are not followed.
		s.take(from.by(lineage.Point{Node: d.Through}, d.Reason), by, dbcode.Calls, certain, fails)
	case d.ByID && from.Kind == asset.Table && (d.By.Kind == asset.Trigger || d.By.Kind == asset.Policy && (from.change != "" || from.Field != "")):
		// The server refuses, or drops the trigger or policy. Either way its table can be used.
		s.take(from, by, d.Reason, certain, listedOnly)
	case d.Reason == dbcode.Writes || from.effect == fails:
		s.take(from, by, d.Reason, certain, fails)
	default:
		s.take(from, by, d.Reason, certain, breaks)
	}
}

// concerns reports whether a step takes away what a dependence is on.
func concerns(from *step, d *lineage.Dependence) (concerned, certain bool) {
	switch {
	case from.change == Rename && (d.ByID || d.ByPosition):
		return false, false
	case d.Field == from.Field:
		// A server refuses to retype what it holds by id. Code that goes by name may suit the new type.
		return true, d.Certain && (from.change != Retype || d.ByID)
	}
	return from.Field != "" && d.AnyField, false
}

// goesAnyway reports whether an object belongs to a table or a partition that is dropped.
func (s *spread) goesAnyway(n *lineage.Node) bool {
	if n.Object == nil || n.Object.Table.Name == "" {
		return false
	}
	table := s.recordedNode(n.Database, n.Object.Table)
	if partition := n.Object.Object.Namespace; partition != "" {
		return slices.ContainsFunc(s.withPartitions(table), func(part *lineage.Node) bool { return s.dropped[part] && part.ID.Quoted() == partition })
	}
	return s.dropped[table]
}

// followCode goes on from a routine, a trigger or a policy.
func (s *spread) followCode(from *step) {
	switch {
	case from.Kind == asset.Trigger && from.change != "":
		s.followLostTrigger(from)
		return
	case from.Kind == asset.Trigger:
		s.followTrigger(from)
		return
	case from.Kind == asset.Policy:
		s.followPolicy(from)
		return
	}
	if from.effect != stalls {
		s.followDependents(from)
		s.followCallers(from)
	}
	s.followFilled(from)
}

// followFilled goes on to the tables that a routine fills.
func (s *spread) followFilled(from *step) {
	firesOnWrites := slices.ContainsFunc(from.Dependents, func(d *lineage.Dependence) bool { return d.By.Kind == asset.Trigger })
	if from.effect == fails || firesOnWrites {
		return
	}
	for _, l := range from.Made {
		// It is not known that anything runs the routine.
		if fills(l) && l.To != from.root().Node {
			s.take(from, lineage.Point{Node: l.To}, Follows, false, stalls)
		}
	}
}

func fills(l *lineage.Link) bool { return l.From.Kind == asset.Table && l.To.Kind == asset.Table }

// followCallers goes on to the views and jobs that call a routine.
func (s *spread) followCallers(from *step) {
	for _, l := range from.Out {
		rebound := from.change == Rename && l.Source().Evidence == lineage.ByView && from.Database.Rules.Dialect.Traits().ViewsBindByID
		if l.OfCode() || l.Retired() || rebound {
			continue
		}
		effect := breaks
		if from.effect == fails && l.Job != nil {
			effect = listedOnly
		}
		s.take(s.over(from, l), readerOf(l), dbcode.Calls, !l.Uncertain, effect)
	}
}

func (s *spread) followTrigger(from *step) {
	trigger, known := from.asset.(*catalog.Trigger)
	if !known {
		trigger = s.x.AssetOf(from.Node, s.preferred).(*catalog.Trigger)
	}
	if trigger.Disabled {
		return
	}
	// A condition or a list of columns lets some writes pass.
	always := trigger.When.Text == "" && len(trigger.Fields) == 0
	table := s.recordedNode(from.Database, trigger.Table.TableID)
	tables := []*lineage.Node{table}
	switch {
	case trigger.Partition.Name != "" && trigger.ForEachRow:
		above, within := s.aroundPartition(table, trigger.Partition)
		s.followRefusedWrites(from, above, trigger.Events, trigger.Fields, false)
		tables = within
	case trigger.Partition.Name != "":
		tables = s.recordedNodes(from.Database, []sources.TableID{trigger.Partition})
	case trigger.ForEachRow: // One for each statement fires only for the table that the statement names.
		tables = s.withPartitions(table)
	}
	s.followRefusedWrites(from, tables, trigger.Events, trigger.Fields, always)
}

// unfollowed lists the code of the touched databases that may use more than is known, and is not listed.
func (s *spread) unfollowed() (assets []asset.Asset) {
	for _, db := range s.x.Databases.All {
		if !s.databases[db] {
			continue
		}
		for _, n := range s.x.NotableCode(db) {
			if n.Kind != "" && n.Code().Unfollowed && s.listed[lineage.Point{Node: n}] == nil && !s.goesAnyway(n) && len(assets) < MaxAffected {
				assets = append(assets, s.x.AssetOf(n, s.preferred))
			}
		}
	}
	return assets
}
