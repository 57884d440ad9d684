package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
)

// combine resolves a set operation. Its columns take their names from the first branch.
func (r *resolver) combine(branches []*model.Query, outer *scope) *relation {
	result, rest := r.query(branches[0], outer), branches[1:]
	for len(rest) > 0 {
		if rest[0].ByName {
			result, rest = r.combineByName(result, rest[0], outer), rest[1:]
			continue
		}
		count := 1
		for count < len(rest) && !rest[count].ByName {
			count++
		}
		result, rest = r.combineByPosition(result, rest[:count], outer), rest[count:]
	}
	return result
}

func (r *resolver) combineByPosition(first *relation, branches []*model.Query, outer *scope) *relation {
	result := &relation{columns: slices.Clone(first.columns), whole: first.whole, elements: first.elements}
	shapes, merged := [][]origin{first.shape}, make([][][]origin, len(first.columns))
	for _, branch := range branches {
		other := r.query(branch, outer)
		shapes, result.elements = append(shapes, other.shape), r.union(result.elements, other.elements)
		if !r.Spend(columnWork * len(first.columns)) {
			continue
		}
		r.pairAll(other.columns, first.columns, use.Reads, "the sides of a UNION, INTERSECT or EXCEPT")
		var fitted [][]origin
		switch {
		case branch.Subtracted:
			shapes = append(shapes, r.flagged(r.allOrigins(other.columns), indirect, 0))
		case !slices.ContainsFunc(first.columns, isOpen):
			fitted = r.fit(other.columns, len(first.columns))
		case slices.EqualFunc(first.columns, other.columns, func(a, b column) bool { return a.open == b.open }):
			fitted = model.Map(other.columns, func(c column) []origin {
				if c.open { // paired by position, so their names may differ
					return r.flagged(c.origins, guessed, 0)
				}
				return c.origins
			})
		default:
			shapes = append(shapes, r.flagged(r.allOrigins(other.columns), indirect|guessed, 0))
		}
		for i, origins := range fitted {
			merged[i] = append(merged[i], origins)
		}
		for i := 0; i < len(result.columns) && !branch.Subtracted; i++ {
			if c := &result.columns[i]; len(other.columns) == len(result.columns) {
				c.members = r.eitherMembers(c.members, other.columns[i].members)
			} else {
				c.members = nil
			}
		}
	}
	for i := range result.columns {
		// Branches pair by position, so even a column that only * brought in cannot go unnoticed.
		result.columns[i].origins = r.mention(r.flagged(r.union(append(merged[i], first.columns[i].origins)...), 0, starred))
	}
	result.shape = r.union(shapes...)
	return result
}

// combineByName has the columns of both sides.
func (r *resolver) combineByName(left *relation, branch *model.Query, outer *scope) *relation {
	right := r.query(branch, outer)
	result := &relation{shape: r.union(left.shape, right.shape), elements: r.union(left.elements, right.elements)}
	if !r.Spend(columnWork * (len(left.columns) + len(right.columns))) {
		return result
	}
	result.columns = slices.Clone(left.columns)
	if branch.Subtracted {
		result.shape = r.union(result.shape, r.flagged(r.allOrigins(right.columns), indirect, 0))
		return result
	}
	// A side whose columns are not known may have any of the other's, or not.
	perhaps := func(side *relation, c column) column {
		if origins, found := r.unlisted(side.columns, c.name); found && !c.open {
			c.origins, c.members = r.union(c.origins, r.flagged(origins, guessed, 0)), nil
		}
		return c
	}
	for i, c := range left.columns {
		if !r.has(right.columns, c.name) {
			result.columns[i] = perhaps(right, c)
		}
	}
	for _, c := range right.columns {
		if i := r.indexOf(left.columns, c.name); i >= 0 && !c.open {
			own := &result.columns[i]
			own.origins, own.members = r.union(own.origins, c.origins), nil
		} else {
			result.columns = append(result.columns, perhaps(left, c))
		}
	}
	return result
}
