package resolve

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/trace"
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
	result := &relation{Columns: slices.Clone(first.Columns), Whole: first.Whole, Elements: first.Elements}
	shapes, merged := [][]origin{first.Shape}, make([][][]origin, len(first.Columns))
	for _, branch := range branches {
		other := r.query(branch, outer)
		shapes, result.Elements = append(shapes, other.Shape), r.Union(result.Elements, other.Elements)
		if !r.Spend(columnWork * len(first.Columns)) {
			continue
		}
		r.pairAll(other.Columns, first.Columns, use.Reads, "the sides of a UNION, INTERSECT or EXCEPT")
		var fitted [][]origin
		switch {
		case branch.Subtracted:
			shapes = append(shapes, r.Flagged(r.AllOrigins(other.Columns), trace.Indirect, 0))
		case !slices.ContainsFunc(first.Columns, trace.IsOpen):
			fitted = r.Fit(other.Columns, len(first.Columns))
		case slices.EqualFunc(first.Columns, other.Columns, func(a, b column) bool { return a.Open == b.Open }):
			fitted = model.Map(other.Columns, func(c column) []origin {
				if c.Open { // paired by position, so their names may differ
					return r.Flagged(c.Origins, trace.Guessed, 0)
				}
				return c.Origins
			})
		default:
			shapes = append(shapes, r.Flagged(r.AllOrigins(other.Columns), trace.Indirect|trace.Guessed, 0))
		}
		for i, origins := range fitted {
			merged[i] = append(merged[i], origins)
		}
		for i := 0; i < len(result.Columns) && !branch.Subtracted; i++ {
			if c := &result.Columns[i]; len(other.Columns) == len(result.Columns) {
				c.Members = r.EitherMembers(c.Members, other.Columns[i].Members)
			} else {
				c.Members = nil
			}
		}
	}
	for i := range result.Columns {
		// Branches pair by position, so even a column that only * brought in cannot go unnoticed.
		result.Columns[i].Origins = r.Mention(r.Flagged(r.Union(append(merged[i], first.Columns[i].Origins)...), 0, trace.Starred))
	}
	result.Shape = r.Union(shapes...)
	return result
}

// combineByName has the columns of both sides.
func (r *resolver) combineByName(left *relation, branch *model.Query, outer *scope) *relation {
	right := r.query(branch, outer)
	result := &relation{Shape: r.Union(left.Shape, right.Shape), Elements: r.Union(left.Elements, right.Elements)}
	if !r.Spend(columnWork * (len(left.Columns) + len(right.Columns))) {
		return result
	}
	result.Columns = slices.Clone(left.Columns)
	if branch.Subtracted {
		result.Shape = r.Union(result.Shape, r.Flagged(r.AllOrigins(right.Columns), trace.Indirect, 0))
		return result
	}
	// A side whose columns are not known may have any of the other's, or not.
	perhaps := func(side *relation, c column) column {
		if origins, found := r.Unlisted(side.Columns, c.Name); found && !c.Open {
			c.Origins, c.Members = r.Union(c.Origins, r.Flagged(origins, trace.Guessed, 0)), nil
		}
		return c
	}
	for i, c := range left.Columns {
		if !r.Has(right.Columns, c.Name) {
			result.Columns[i] = perhaps(right, c)
		}
	}
	for _, c := range right.Columns {
		if i := r.IndexOf(left.Columns, c.Name); i >= 0 && !c.Open {
			own := &result.Columns[i]
			own.Origins, own.Members = r.Union(own.Origins, c.Origins), nil
		} else {
			result.Columns = append(result.Columns, perhaps(left, c))
		}
	}
	return result
}
