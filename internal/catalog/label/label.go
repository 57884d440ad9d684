// Package label gives assets their owners and tags by patterns over their names.
package label

// Kind tells an owner from a tag.
type Kind string

// The kinds of label.
const (
	Owner Kind = "OWNER"
	Tag   Kind = "TAG"
)

// Origin is who gave a label.
type Origin string

// The origins, from the one that wins.
const (
	FromAnnotation Origin = "ANNOTATION"
	FromPattern    Origin = "PATTERN"
	FromReport     Origin = "REPORT"
	FromConnection Origin = "CONNECTION"
)

// Label is an asset's owner or one of its tags, with where it comes from.
type Label struct {
	Kind   Kind
	Value  string
	Origin Origin
	// Pattern is the one that matched, for [FromPattern].
	Pattern string
	// Inherited is set where it was given to the asset's table.
	Inherited bool
}
