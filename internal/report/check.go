package report

import (
	"fmt"
	"slices"
	"strings"
)

// CheckFields ask a gateway for a [Check]. They need [Fragments].
const CheckFields = `{
  findings { kind file line name message certain waiver affected { ...Listed } }
  gaps gapDetails { file line message waiver } changes { kind file line name table field message }
  unfollowed { ...Shown } examined notes
}`

// Check is the outcome of one. Its JSON form is the command's.
type Check struct {
	Findings   []Finding `json:"findings"`
	Gaps       []string  `json:"gaps"`
	GapDetails []Gap     `json:"gapDetails"`
	Changes    []Change  `json:"changes"`
	Unfollowed []Asset   `json:"unfollowed"`
	Examined   []string  `json:"examined"`
	Notes      []string  `json:"notes,omitempty"`

	strict bool
}

// Place is zero for what is in no file.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Finding is as in the API.
type Finding struct {
	Kind string `json:"kind"`
	Place
	Name     string     `json:"name,omitempty"`
	Message  string     `json:"message"`
	Certain  bool       `json:"certain"`
	Waiver   string     `json:"waiver,omitempty"`
	Affected []Affected `json:"affected"`
}

// Gap is as in the API.
type Gap struct {
	Place
	Message string `json:"message"`
	Waiver  string `json:"waiver,omitempty"`
}

// Change is as in the API until [Check.Complete].
type Change struct {
	Kind string `json:"kind"`
	Place
	Name       string     `json:"name"`
	Connection string     `json:"connection,omitempty"`
	Table      string     `json:"table,omitempty"`
	Field      string     `json:"field,omitempty"`
	Message    string     `json:"message"`
	Affected   []Affected `json:"affected"`
}

// proposedKinds are the names that impact has for the same changes.
var proposedKinds = map[string]string{"GONE": "DROP", "RENAMED": "RENAME", "RETYPED": "RETYPE", "REQUIRED": "REQUIRE", "LOST_LABEL": "LOSE_LABEL"}

// Complete gives each change what it affects, and makes every list a list. Under strict, what is unfollowed is a gap.
func (c *Check) Complete(connection string, strict bool) {
	affected := map[string][]Affected{}
	for i := range c.Findings {
		f := &c.Findings[i]
		f.Affected = orEmpty(f.Affected)
		if f.Waiver == "" {
			affected[f.Name] = append(affected[f.Name], f.Affected...)
		}
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		change.Kind, change.Connection, change.Affected = proposedKinds[change.Kind], connection, orEmpty(affected[change.Name])
	}
	for _, code := range c.Unfollowed {
		if message := describeAsset(code) + " builds SQL when it runs, and may use what changes"; strict {
			c.Gaps, c.GapDetails = append(c.Gaps, message), append(c.GapDetails, Gap{Message: message})
		}
	}
	c.Findings, c.Gaps, c.GapDetails, c.Changes, c.Unfollowed = orEmpty(c.Findings), orEmpty(c.Gaps), orEmpty(c.GapDetails), orEmpty(c.Changes), orEmpty(c.Unfollowed)
	c.strict = strict
}

// MoveFiles gives each file another name.
func (c *Check) MoveFiles(moved func(file string) string) {
	move := func(p *Place) {
		if p.File != "" {
			p.File = moved(p.File)
		}
	}
	for i := range c.Findings {
		move(&c.Findings[i].Place)
	}
	for i := range c.Changes {
		move(&c.Changes[i].Place)
	}
	c.Gaps = nil
	for i := range c.GapDetails {
		gap := &c.GapDetails[i]
		move(&gap.Place)
		if gap.Waiver == "" {
			c.Gaps = append(c.Gaps, gap.before(gap.Message))
		}
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Open lists the findings that are not waived.
func (c *Check) Open() []Finding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool { return f.Waiver != "" })
}

func (p Place) String() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// before puts the place, if there is one, before a text.
func (p Place) before(text string) string {
	if p.File == "" {
		return text
	}
	return p.String() + ": " + text
}

// label is "breaks", "may break" and so on.
func (f *Finding) label() string {
	if doubtful := map[string]string{"BREAKS": "may break", "REFUSED": "may be refused", "CASCADES": "may cascade"}; !f.Certain {
		return doubtful[f.Kind]
	}
	return strings.ToLower(f.Kind)
}

// cause leaves out of the message the names that the tree under it has.
func (f *Finding) cause() string {
	for _, tail := range []string{", which breaks ", ", which may break "} {
		if cause, _, found := strings.Cut(f.Message, tail); found && len(f.Affected) > 0 {
			return cause
		}
	}
	return f.Message
}

// tree has at most the given number of lines, and one for the rest.
func (f *Finding) tree(most int) []string {
	lines := Tree(f.Affected)
	if len(lines) > most {
		return append(lines[:most], fmt.Sprintf("… and %d more", len(lines)-most))
	}
	return lines
}

// remarks are the lines that fail no check.
func (c *Check) remarks() (lines []string) {
	if !c.strict {
		lines = UnfollowedLines(c.Unfollowed)
	}
	return append(append(lines, GapLines(nil, c.Notes)...), OneLine("examined: "+strings.Join(c.Examined, "; ")))
}

// verdict holds none of the users' text.
func (c *Check) verdict() string {
	open := len(c.Open())
	waived := len(c.Findings) - open + len(c.GapDetails) - len(c.Gaps)
	switch {
	case open > 0 && len(c.Gaps) > 0:
		return Plural(open, "finding") + " and " + Plural(len(c.Gaps), "gap") + "."
	case open > 0:
		return Plural(open, "finding") + "."
	case waived > 0 && len(c.Gaps) == 0:
		return fmt.Sprintf("Nothing would break but what is waived (%d).", waived)
	}
	return NothingBreaks(len(c.Gaps))
}

// waiverHint shows how to accept the first finding that someone may mean. It is empty where there is none.
func (c *Check) waiverHint() string {
	for _, f := range c.Open() {
		switch waiver := OneLine(strings.ToLower(f.Kind) + " " + f.Name + ": REASON"); {
		case f.Name == "" || f.Kind == "REFUSED" && f.Certain:
		case f.File == "":
			return "--allow '" + strings.ReplaceAll(waiver, "'", `'\''`) + "'"
		default:
			return "-- schemagate:allow " + waiver
		}
	}
	return ""
}
