package impact

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/lineage"
)

// followLinks goes on to those who read a table or a BI asset.
func (s *spread) followLinks(from *step) {
	for _, l := range from.Out {
		from := crossing(from, l)
		switch {
		case l.OfCode():
			if from.effect == stalls && fills(l) && l.Job.Kind == asset.Routine {
				s.take(from, lineage.Point{Node: l.Job}, dbcode.Reads, false, stalls)
			}
		case l.Retired() || l.Stopped || from.change == Rename && (l.ByID || isRewritten(from, l)):
		case from.Field == "":
			s.takeReader(s.over(from, l), l, true)
		default:
			s.followField(s.over(from, l), l)
		}
	}
}

// crossing leaves a check's verdict behind at a dbt model. The database's view may survive, and the next run still fails.
func crossing(from *step, l *lineage.Link) *step {
	if !from.judged || l.Source().Evidence != lineage.ByDBT {
		return from
	}
	unjudged := *from
	unjudged.judged = false
	return &unjudged
}

// isRewritten reports whether the engine writes a new name into a view, whose columns keep theirs.
func isRewritten(from *step, l *lineage.Link) bool {
	if l.Source().Evidence != lineage.ByView || from.Database == nil || !from.Database.Rules.Dialect.Traits().RewritesViews {
		return false
	}
	namesColumn := func(p lineage.Pair) bool { return strings.EqualFold(p.To, from.Field) }
	return from.Field == "" || !l.Uncertain && !slices.ContainsFunc(l.PairsFrom(from.Field), namesColumn)
}

// readerOf is what breaks first without the link's source.
func readerOf(l *lineage.Link) lineage.Point {
	if l.Job != nil {
		return lineage.Point{Node: l.Job, Field: l.Run}
	}
	return lineage.Point{Node: l.To}
}

func (s *spread) takeReader(from *step, l *lineage.Link, certain bool) {
	reader, reason, effect := readerOf(l), dbcode.Reads, breaks
	switch {
	case reader.Kind == asset.Table && l.Source().Evidence != lineage.ByView:
		reason, effect = dbcode.ComputedFrom, stalls
	case reader.Kind == asset.Table && from.effect == stalls:
		effect = stalls
	}
	sends := reader.Kind == asset.BIQuery && (from.Kind == asset.Chart || from.Kind == asset.Dashboard)
	if l.Shows || sends || from.Kind == asset.Job {
		reason = Follows
	}
	s.take(from, reader, reason, certain, effect)
}

func (s *spread) followField(from *step, l *lineage.Link) {
	for _, p := range l.PairsFrom(from.Field) {
		column, certain := lineage.Point{Node: l.To, Field: p.To}, !p.Is(lineage.Guessed)
		switch {
		case p.Is(lineage.Starred) && p.To == "":
		case p.Is(lineage.Starred) && l.Job != nil:
			s.take(from.by(readerOf(l), dbcode.Reads), column, Follows, certain, vanishes)
		case p.Is(lineage.Starred):
			s.take(from, column, dbcode.Reads, certain, vanishes)
		case p.Is(lineage.OnDemand):
			s.take(from, column, dbcode.Reads, certain, breaks)
		default:
			s.takeReader(from, l, certain)
		}
	}
	if l.Passes {
		s.take(from, lineage.Point{Node: l.To, Field: strings.ToLower(from.Field)}, dbcode.Reads, true, vanishes)
	}
	if l.Uncertain {
		s.takeReader(from, l, false)
	}
}

// followWriters lists the jobs that write what changes. One that makes its output anew on each run
// survives, so this is never certain.
func (s *spread) followWriters(root *step) {
	for _, l := range root.In {
		if l.Job != nil && !l.OfCode() && (root.Field == "" || mayWrite(l, root.Field)) {
			s.take(s.over(root, l), lineage.Point{Node: l.Job}, dbcode.Writes, false, listedOnly)
		}
	}
}

// mayWrite is true, too, where it is not known which fields are written.
func mayWrite(l *lineage.Link, field string) bool {
	known := len(l.Written) > 0 || slices.ContainsFunc(l.Pairs, func(p lineage.Pair) bool { return p.To != "" })
	return !known || slices.ContainsFunc(l.Pairs, func(p lineage.Pair) bool { return p.To == field }) ||
		slices.ContainsFunc(l.Written, func(name string) bool { return strings.EqualFold(name, field) })
}
