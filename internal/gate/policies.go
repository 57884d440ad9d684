package gate

import (
	"slices"

	"github.com/schemagate/schemagate/internal/dbcode"
	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
)

// endlessPolicies finds the policies that now apply to their own query. The server takes them, and then refuses each read.
func (j *judge) endlessPolicies() (broken []breakage) {
	for _, table := range j.guardedTables() {
		for _, policy := range readPolicies(j.after, table) {
			// A routine runs only if the rows and the other conditions come to it.
			next := leadsBack(j.after, policy, false)
			certain := next != nil
			if !certain {
				next = leadsBack(j.after, policy, true)
			}
			if next == nil {
				continue
			}
			if was := j.before.Lookup(knownAs(j.after, policy)); was != nil && leadsBack(j.before, was, !certain) != nil {
				continue
			}
			fault := "it reads " + j.after.Label(next) + ", and so applies to itself without end"
			if next.Kind == model.Routine || next.IsView() {
				fault = "it uses " + j.after.Describe(next) + ", which leads back to " + j.after.Label(table) + " without end"
			} else if next.ID != table.ID {
				fault = "it reads " + j.after.Label(next) + ", whose policies lead back to " + j.after.Label(table) + " without end"
			}
			broken = append(broken, breakage{consumer: j.consumerOf(policy), reason: dbcode.Reads, fault: fault, certain: certain})
		}
	}
	return broken
}

// guardedTables are those that are touched, and those whose policies use a view or a routine that is.
func (j *judge) guardedTables() []*model.Thing {
	tables, seen := j.touchedTables(), map[model.ID]bool{}
	for _, t := range tables {
		seen[t.ID] = true
	}
	for _, t := range j.touched {
		if !runsAsCaller(t) {
			continue
		}
		for _, user := range j.after.Dependents(t) {
			if user.Kind == model.Policy && !seen[user.Parent] {
				seen[user.Parent], tables = true, append(tables, j.after.Owner(user))
			}
		}
	}
	return tables
}

// runsAsCaller is for a view or a routine that the caller's policies apply within. A view from before is taken to be its owner's.
func runsAsCaller(t *model.Thing) bool {
	if t.Code == nil || t.Code.Script == nil || t.Kind != model.Routine && t.TableKind != sources.KindView {
		return false
	}
	return t.Rights == model.OfCaller || t.Rights == 0 && t.Kind == model.Routine && !t.Code.Script.RunsAsOwner()
}

// readAsCaller lists the tables, views and routines that such a one reads or calls.
func readAsCaller(db *model.Database, t *model.Thing) (used []*model.Thing) {
	if !runsAsCaller(t) {
		return nil
	}
	for _, u := range resolve(db, db.CodeOf(t)).Uses {
		if u.Field != "" || u.Reason != dbcode.Reads && u.Reason != dbcode.Calls {
			continue
		}
		if other := db.Lookup(u.Ref); other != nil {
			used = append(used, other)
		}
	}
	return used
}

// readPolicies are those that a read of a table has to pass. Restrictive ones count only beside a permissive one.
func readPolicies(db *model.Database, table *model.Thing) []*model.Thing {
	if table.Storage == nil || !table.Storage.RowSecurity {
		return nil
	}
	policies := slices.DeleteFunc(db.Children(table, model.Policy), func(t *model.Thing) bool {
		return t.Policy.Command != "SELECT" && t.Policy.Command != "ALL"
	})
	if !slices.ContainsFunc(policies, func(t *model.Thing) bool { return !t.Policy.Restrictive }) {
		return nil
	}
	return policies
}

// leadsBack is the table, view or routine that a policy uses, and through which it comes to apply to itself. It is nil if there is none.
func leadsBack(db *model.Database, policy *model.Thing, throughRoutines bool) *model.Thing {
	seen := map[model.ID]bool{}
	for _, first := range namedInUsing(db, policy) {
		for queue := []*model.Thing{first}; len(queue) > 0 && db.Spend(1); queue = queue[1:] {
			if t := queue[0]; !seen[t.ID] && (throughRoutines || t.Kind != model.Routine) {
				seen[t.ID], queue = true, append(queue, readAsCaller(db, t)...)
			}
			for _, next := range readPolicies(db, queue[0]) {
				if next.ID == policy.ID {
					return first
				}
				if !seen[next.ID] && shareRole(policy, next) {
					seen[next.ID], queue = true, append(queue, namedInUsing(db, next)...)
				}
			}
		}
	}
	return nil
}

func shareRole(a, b *model.Thing) bool {
	inBoth := func(role string) bool { return slices.Contains(b.Policy.Roles, role) }
	return len(a.Policy.Roles) == 0 || len(b.Policy.Roles) == 0 || slices.ContainsFunc(a.Policy.Roles, inBoth)
}

// namedInUsing goes by words, since what a policy needs is recorded for USING and WITH CHECK at once.
func namedInUsing(db *model.Database, policy *model.Thing) (tables []*model.Thing) {
	if policy.ReadsOwnTable {
		tables = append(tables, db.Owner(policy))
	}
	traits := db.Rules().Dialect.Traits()
	words := lex.All(traits, policy.Policy.Using.Text)
	for _, need := range policy.Needs {
		t := db.Get(need.On)
		if t == nil || t.Kind != model.Table && t.Kind != model.Routine || t.ID == policy.Parent {
			continue
		}
		names := db.FormerNames(t.ID)
		if slices.ContainsFunc(words, func(word lex.Token) bool { return slices.Contains(names, word.Spelling(traits)) }) {
			tables = append(tables, t)
		}
	}
	return tables
}
