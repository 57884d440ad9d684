package gate

import (
	"fmt"
	"slices"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources/object"
	"github.com/schemagate/schemagate/sources/syntax"
)

func isProcedure(t *model.Thing) bool {
	return t != nil && t.Kind == model.Routine && t.Routine.Kind == object.Procedure
}

func outputs(procedure *model.Thing) []bool {
	if code := procedure.Code; code != nil && code.Script != nil {
		return code.Script.Outputs()
	}
	return nil
}

// otherDirection says so where a parameter of a procedure that is called has started or stopped giving a value back.
// It is unsure, since what the caller passes is not kept.
func (j *judge) otherDirection(u dbcode.Use) (fault string) {
	if u.Reason != dbcode.Calls {
		return ""
	}
	was, now := j.before.Lookup(u.Ref), j.after.Lookup(u.Ref)
	if !isProcedure(was) || !isProcedure(now) {
		return ""
	}
	from, to := outputs(was), outputs(now)
	// On SQL Server it is the caller who asks for a value.
	needsVariable := j.after.Rules().Dialect.Traits().Family != syntax.TransactSQL
	for i := range min(len(from), len(to)) {
		switch {
		case from[i] && !to[i]:
			return fmt.Sprintf("%s no longer gives a value back in argument %d", j.after.Describe(now), i+1)
		case to[i] && !from[i] && needsVariable:
			return fmt.Sprintf("%s now needs a variable for argument %d", j.after.Describe(now), i+1)
		}
	}
	return ""
}

// barredCalls finds MySQL's triggers and functions that have come to run a procedure which does what they may not.
func (j *judge) barredCalls() (broken []breakage) {
	if j.after.Rules().Dialect.Traits().Family != syntax.MySQL {
		return nil
	}
	var queue []*consumer
	for _, t := range j.touched {
		if t.Kind == model.Routine {
			queue = append(queue, j.consumerOf(t))
		}
		queue = append(queue, j.consumersOf(j.after.Children(t, model.Trigger), nil)...)
	}
	for seen := map[*consumer]bool{}; len(queue) > 0 && j.after.Spend(1); queue = queue[1:] {
		c := queue[0]
		if seen[c] || c.thing == nil {
			continue
		}
		switch seen[c] = true; {
		case isProcedure(c.thing):
			for _, caller := range j.runners(c) {
				queue = append(queue, caller.consumer)
			}
		case c.thing.Kind == model.Trigger, c.thing.Kind == model.Routine && c.thing.Routine.Kind == object.Function:
			if fault := barredCall(j.after, c.code); fault != "" && barredCall(j.before, j.formerCode(c)) == "" {
				broken = append(broken, breakage{consumer: c, reason: dbcode.Calls, fault: fault})
			}
		}
	}
	return broken
}

// barredCall looks through the procedures that code calls, and those that they call.
func barredCall(db *model.Database, code *dbcode.Consumer) (fault string) {
	var seen []model.ID
	for queue := []*dbcode.Consumer{code}; len(queue) > 0 && db.Spend(1); queue = queue[1:] {
		if queue[0] == nil || queue[0].Script == nil || !queue[0].Script.MayBeUnfollowed() {
			continue // A call counts as unfollowed until it is resolved.
		}
		for _, u := range resolve(db, queue[0]).Uses {
			if u.Reason != dbcode.Calls {
				continue
			}
			called := db.Lookup(u.Ref)
			if !isProcedure(called) || slices.Contains(seen, called.ID) {
				continue
			}
			body := db.CodeOf(called)
			if body != nil && body.Script != nil {
				if deed := body.Script.BarredInTriggers(); deed != "" {
					return db.Describe(called) + " " + deed + ", which it may not inside a trigger or a function"
				}
			}
			seen, queue = append(seen, called.ID), append(queue, body)
		}
	}
	return ""
}
