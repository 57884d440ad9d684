package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources"
)

// findings has one for each change that breaks something, and one for each consumer that is wrong of itself.
func (j *judge) findings(broken []breakage) (findings []Finding) {
	type cause struct {
		change   *Change
		consumer *consumer
	}
	var causes []cause
	groups := map[cause][]breakage{}
	for _, b := range broken {
		key := cause{change: b.change}
		if b.change == nil {
			key.consumer = b.consumer
			// A label that never was one is a literal like any other.
			if enum, _, isLabel := strings.Cut(b.fault, " has no label "); isLabel {
				b.fault = enum + " has no such label"
			}
		}
		if groups[key] == nil {
			causes = append(causes, key)
		}
		groups[key] = append(groups[key], b)
	}
	for _, key := range causes {
		if key.change != nil {
			findings = append(findings, j.findingOfChange(key.change, groups[key]))
		} else {
			findings = append(findings, j.findingOfConsumer(key.consumer, groups[key]))
		}
	}
	return findings
}

func (j *judge) findingOfChange(change *Change, broken []breakage) Finding {
	f := Finding{Kind: Breaks, Place: change.Place, Subject: change.Ref, Name: change.Name, Change: change, Affected: j.spread([]sources.Ref{change.Ref}, broken)}
	f.Certain = f.Affected[0].Certain
	var parts []string
	for _, verb := range []string{"breaks", "may break"} {
		if some := slices.DeleteFunc(slices.Clone(f.Affected), func(a Affected) bool { return a.Certain != (verb == "breaks") }); len(some) > 0 {
			parts = append(parts, verb+" "+listed(some))
		}
	}
	f.Message = change.Message + ", which " + strings.Join(parts, ", and ")
	return f
}

func (j *judge) findingOfConsumer(c *consumer, broken []breakage) Finding {
	f := Finding{Kind: Breaks, Place: j.blame(c), Subject: c.ref, Name: c.ref.Object.Name, Affected: j.spread(nil, broken)}
	if c.thing != nil {
		f.Name = j.after.Label(c.thing)
	}
	f.Certain = f.Affected[0].Certain
	verb := " may fail: "
	if f.Certain {
		verb = " will fail: "
	}
	f.Message = c.description + verb + f.Affected[0].Fault
	return f
}

// blame finds the line at which a consumer was written, or else the last at which something that it uses was altered.
func (j *judge) blame(c *consumer) (at Place) {
	if c.thing != nil && c.thing.Made.Line > 0 {
		return c.thing.Made
	}
	if c.thing != nil && c.thing.Kind == model.Policy {
		return cmp.Or(c.thing.Altered, j.after.Owner(c.thing).Altered, j.after.At)
	}
	if c.code == nil { // A foreign key goes by its own column.
		for _, column := range j.after.All(c.thing.Fields) {
			at = cmp.Or(at, column.Required, column.Altered)
		}
		return cmp.Or(at, j.after.At)
	}
	words := c.code.Words()
	for _, t := range j.changed {
		if !j.after.Spend(1) {
			break
		}
		owner := j.after.Owner(t)
		named := slices.Contains(words, strings.ToLower(owner.Name)) || c.thing != nil && c.thing.Target == owner.ID
		if named && (at.File != t.Altered.File || at.Line < t.Altered.Line) {
			at = t.Altered
		}
	}
	return cmp.Or(at, j.after.At)
}

// spread lists the broken consumers and all that runs them: the certain first, and each by its shortest path.
func (j *judge) spread(path []sources.Ref, broken []breakage) (affected []Affected) {
	type step struct {
		Affected
		consumer *consumer
	}
	seen, spent := map[*consumer]bool{}, map[*consumer]bool{}
	list := func(c *consumer, a Affected) {
		if !seen[c] {
			a.Ref, a.Description = c.ref, c.description
			seen[c], affected = true, append(affected, a)
		}
	}
	for _, certain := range []bool{true, false} {
		var queue []step
		for _, b := range broken {
			if b.certain != certain {
				continue
			}
			a := Affected{Path: path, Reason: b.reason, Fault: b.fault, Certain: certain}
			list(b.consumer, a)
			queue = append(queue, step{a, b.consumer})
			// The routine is wrong for this trigger's table, and may still be right for others.
			if routine := j.after.Lookup(sources.Ref{Object: b.through}); routine != nil {
				list(j.consumerOf(routine), a)
			}
		}
		for ; len(queue) > 0 && j.after.Spend(1); queue = queue[1:] {
			from := queue[0]
			if spent[from.consumer] {
				continue
			}
			spent[from.consumer] = true
			for _, r := range j.runners(from.consumer) {
				a := Affected{Path: append(slices.Clip(from.Path), from.consumer.ref), Reason: r.reason, Certain: from.Certain && r.certain}
				list(r.consumer, a)
				queue = append(queue, step{a, r.consumer})
			}
		}
	}
	return affected
}

// runners lists what fails when a consumer does.
func (j *judge) runners(c *consumer) (runners []breakage) {
	t := c.thing
	if t == nil {
		return nil
	}
	target := j.after.Owner(t)
	if target == t {
		for _, user := range j.after.Dependents(t) {
			if runs := user.Parent != t.ID && user.Type.Of != t.ID && !idle(user); runs {
				tie, _ := user.TieTo(t.ID)
				runners = append(runners, breakage{consumer: j.consumerOf(user), reason: reasonToRun(t), certain: tie != model.Loose})
			}
		}
	}
	word, ref := strings.ToLower(target.Name), j.after.Ref(target)
	for _, user := range j.consumersOf(j.after.Mentioning(word), []string{word}) {
		if user == c || !j.findsByName(user) || user.thing != nil && idle(user.thing) {
			continue
		}
		for _, use := range j.resolution(user).Uses {
			if use.Ref == ref && !j.isBound(use.ByID) && runs(t, target, use) {
				runners = append(runners, breakage{consumer: user, reason: use.Reason, certain: use.Certain})
			}
		}
	}
	return runners
}

func idle(t *model.Thing) bool { return t.Trigger != nil && t.Trigger.Disabled }

func reasonToRun(t *model.Thing) dbcode.Reason {
	if t.Kind == model.Routine {
		return dbcode.Calls
	}
	return dbcode.Reads
}

// runs reports whether a use of a thing's owner has the thing run.
func runs(t, owner *model.Thing, use dbcode.Use) bool {
	if t == owner || t.Kind == model.Policy {
		return use.Reason != dbcode.Refers
	}
	fires := t.Trigger == nil || len(use.Commands) == 0 || slices.ContainsFunc(use.Commands, func(c string) bool { return slices.Contains(t.Trigger.Events, c) })
	return use.Reason == dbcode.Writes && fires
}
