package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources"
)

// add takes the verdicts on all ways through a migration. Only what they all say is certain.
func (r *Result) add(verdicts []*Result) {
	type findingKey struct {
		kind    FindingKind
		place   Place
		message string
	}
	findings, changes, unfollowed := map[findingKey]int{}, map[Change]int{}, map[sources.Ref]bool{}
	firstFinding, firstChange := len(r.Findings), len(r.Changes)
	for _, verdict := range verdicts {
		for _, f := range verdict.Findings {
			key := findingKey{f.Kind, f.Place, f.Message}
			findings[key]++
			if findings[key] == 1 {
				r.Findings = append(r.Findings, f)
			}
		}
		for _, change := range verdict.Changes {
			changes[change]++
			if changes[change] == 1 {
				r.Changes = append(r.Changes, change)
			}
		}
		for _, lost := range verdict.LostWrites {
			if !slices.Contains(r.LostWrites, lost) {
				r.LostWrites = append(r.LostWrites, lost)
			}
		}
		for _, ref := range verdict.Unfollowed {
			if !unfollowed[ref] {
				unfollowed[ref], r.Unfollowed = true, append(r.Unfollowed, ref)
			}
		}
	}
	for i := firstChange; i < len(r.Changes); i++ {
		r.Changes[i].Certain = changes[r.Changes[i]] >= len(verdicts)
	}
	for i := firstFinding; i < len(r.Findings); i++ {
		f := &r.Findings[i]
		f.Certain = f.Certain && findings[findingKey{f.Kind, f.Place, f.Message}] >= len(verdicts)
		if f.Change != nil {
			change := *f.Change
			change.Certain, f.Change = changes[change] >= len(verdicts), &change
		}
	}
}

func (r *Result) finish(run *model.Run, last Place, files []File) {
	if !run.Spend(0) {
		run.Gaps = append(run.Gaps, Gap{Place: last, Message: "the check ran out of the work that it may do, and stopped here"})
	}
	r.Gaps = run.Gaps
	// Code that the server will not make needs no second finding.
	refused := map[Place]bool{}
	for _, f := range r.Findings {
		refused[f.Place] = refused[f.Place] || f.Kind == Refused && f.Certain
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Kind == Breaks && f.Change == nil && refused[f.Place] })
	slices.SortFunc(r.Unfollowed, func(a, b sources.Ref) int {
		return cmp.Or(a.Table.Compare(b.Table), strings.Compare(a.Object.Namespace, b.Object.Namespace), strings.Compare(a.Object.Name, b.Object.Name))
	})
	order := map[string]int{}
	for i, file := range slices.Backward(files) {
		order[file.Name] = i
	}
	byPlace := func(a, b Place) int { return cmp.Or(order[a.File]-order[b.File], a.Line-b.Line) }
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return byPlace(a.Place, b.Place) })
	slices.SortStableFunc(r.Gaps, func(a, b Gap) int { return byPlace(a.Place, b.Place) })
	slices.SortStableFunc(r.Changes, func(a, b Change) int { return byPlace(a.Place, b.Place) })
}

func listed(affected []Affected) string {
	return Listed(affected, func(a Affected) string { return a.Description })
}

// Listed writes "a, b, c and 2 more".
func Listed[T any](all []T, name func(T) string) string {
	const spelled = 3
	var names []string
	for _, one := range all[:min(len(all), spelled)] {
		names = append(names, name(one))
	}
	if len(all) > spelled {
		names = append(names, fmt.Sprintf("%d more", len(all)-spelled))
	}
	return Joined(names)
}

// Joined writes "a, b and c".
func Joined(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
