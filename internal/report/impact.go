package report

import "slices"

// ImpactQuery asks a gateway for an [Impact].
const ImpactQuery = `query ($change: ProposedChangeInput!) {
  impact(changes: [$change]) { truncated gaps notes affected { ...Listed } unfollowed { ...Shown } }
}` + Fragments

// Impact is that of one change. Its JSON form is the command's.
type Impact struct {
	Affected   []Affected `json:"affected"`
	Truncated  bool       `json:"truncated"`
	Gaps       []string   `json:"gaps"`
	Notes      []string   `json:"notes,omitempty"`
	Unfollowed []Asset    `json:"unfollowed,omitempty"`
}

// Complete counts a list that was cut short as a gap.
func (i *Impact) Complete() {
	if i.Truncated {
		i.Gaps = append(i.Gaps, "more is affected than is listed")
	}
}

// Text ends with the verdict.
func (i *Impact) Text() []string {
	verdict := NothingBreaks(len(i.Gaps))
	if slices.ContainsFunc(i.Affected, func(a Affected) bool { return a.Certain }) {
		verdict = Plural(len(i.Affected), "asset") + " would break."
	} else if len(i.Affected) > 0 {
		verdict = Plural(len(i.Affected), "asset") + " may break."
	}
	return slices.Concat(Tree(i.Affected), UnfollowedLines(i.Unfollowed), GapLines(i.Gaps, i.Notes), []string{verdict})
}
