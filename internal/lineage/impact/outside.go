package impact

import (
	"context"
	"slices"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
)

// Project is tables and other assets whose fate a check has judged from their own definitions.
type Project struct {
	Tables []asset.DatasetID
	Assets []asset.Asset
	// Runs reports a job that is the project's own, though it makes none of its tables.
	Runs func(job *lineage.Job) bool
	// Afford is told of the work done, and may end it.
	Afford func(work int) bool
}

// Exit is one of a project's tables, or a field of it, that a change has reached.
type Exit struct {
	// Affected has the way from the change.
	*Affected
	Table asset.DatasetID
	Field string
	// Change is empty where the table is no longer filled.
	Change ChangeKind
}

// Outside finds what each list of exits breaks outside a project, by the rules of [Of]. The Impact has
// only the gaps, and whether some was left out.
func Outside(ctx context.Context, g *lineage.Graph, project Project, causes [][]Exit) ([][]*Affected, *Impact, error) {
	outside, found := make([][]*Affected, len(causes)), &Impact{}
	if len(causes) == 0 {
		return outside, found, nil
	}
	jobs := g.Jobs("")
	g.Read(func(x *lineage.Index) {
		s := newSpread(g, x)
		s.leaveOut(project, jobs)
		room := MaxAffected
		for i, exits := range causes {
			s.forget()
			outside[i] = s.searchWithin(s.exitSteps(exits), &room)
			if found.Truncated = room < 0; found.Truncated || !project.Afford(s.work()) {
				break
			}
		}
		found.Gaps = append(g.DatabaseGaps(s.databases), s.gaps...)
	})
	gaps, err := g.TenantGaps(ctx)
	found.Gaps = append(found.Gaps, gaps...)
	return outside, found, err
}

// leaveOut keeps the search from a project's assets, and from the jobs that make nothing else.
func (s *spread) leaveOut(project Project, jobs []*lineage.Job) {
	for _, table := range project.Tables {
		s.dropped[s.x.NodeOfDataset(table)] = true
	}
	for _, own := range project.Assets {
		s.dropped[s.x.NodeOf(own)] = true
	}
	for _, job := range jobs {
		n := s.x.NodeOf(job)
		if n == nil {
			continue
		}
		outputs := slices.DeleteFunc(slices.Clone(n.Made), func(l *lineage.Link) bool { return l.To.Kind != asset.Table })
		makesOthers := slices.ContainsFunc(outputs, func(l *lineage.Link) bool { return !s.dropped[l.To] })
		s.dropped[n] = !makesOthers && (len(outputs) > 0 || project.Runs(job))
	}
}

func (s *spread) exitSteps(exits []Exit) (steps []*step) {
	for _, exit := range exits {
		from := *exit.step
		from.Node, from.change = s.x.NodeOfDataset(exit.Table), exit.Change
		if from.Node == nil {
			continue
		}
		s.databases[from.Database], from.Field = true, from.FieldKey(exit.Field)
		switch {
		case exit.Change == "":
			from.effect = stalls
		case from.parent != nil:
			from.effect, from.reason = vanishes, exit.Reason
			fallthrough
		default:
			s.noteUnseenUses(&from)
		}
		steps = append(steps, &from)
	}
	return steps
}
