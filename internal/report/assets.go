// Package report prints what the gates find. Names and messages come from users and their databases,
// and stay text in every format.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
)

// Fragments ask a gateway for an [Affected] and an [Asset]. An exposure's url may be null, and so needs another key than the others'.
const Fragments = `
fragment Listed on Affected { distance reason certain silentSince fault path { urn } asset { ...Shown } }
fragment Shown on Asset {
  type: __typename urn name owner
  ... on Table { kind }
  ... on Field { table { name } }
  ... on Routine { signature }
  ... on Trigger { table { name } }
  ... on Policy { table { name } }
  ... on Statement { engineId account calls }
  ... on Chart { url }
  ... on Dashboard { url }
  ... on BiQuery { purpose url }
  ... on Exposure { URL: url }
}`

// Asset is what a report says of one.
type Asset struct {
	Type      string `json:"type"`
	URN       string `json:"urn"`
	Name      string `json:"name"`
	Owner     string `json:"owner,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Purpose   string `json:"purpose,omitempty"`
	URL       string `json:"url,omitempty"`
	Signature string `json:"signature,omitempty"`
	// EngineID, Account and Calls are a statement's.
	EngineID string  `json:"engineId,omitempty"`
	Account  string  `json:"account,omitempty"`
	Calls    float64 `json:"calls,omitempty"`
	// Table is that of a field, a trigger or a policy.
	Table *Named `json:"table,omitempty"`
}

// Named is an asset of which only the name was asked for.
type Named struct {
	Name string `json:"name"`
}

// Step is one asset on a path.
type Step struct {
	URN string `json:"urn"`
}

// Affected is an asset that would break.
type Affected struct {
	Asset       Asset      `json:"asset"`
	Distance    int        `json:"distance"`
	Reason      string     `json:"reason"`
	Certain     bool       `json:"certain"`
	SilentSince *time.Time `json:"silentSince,omitempty"`
	Fault       string     `json:"fault,omitempty"`
	Path        []Step     `json:"path"`
}

// Tree draws each asset under the nearest one on its path that is listed too.
func Tree(all []Affected) (lines []string) {
	listed, children := map[string]bool{}, map[string][]Affected{}
	for _, a := range all {
		parent := ""
		for _, step := range a.Path {
			if listed[step.URN] {
				parent = step.URN
			}
		}
		listed[a.Asset.URN], children[parent] = true, append(children[parent], a)
	}
	var draw func(parent, indent string)
	draw = func(parent, indent string) {
		siblings, rest := withFewStatements(children[parent])
		delete(children, parent)
		for i, a := range siblings {
			branch, below := "├─ ", "│  "
			if i == len(siblings)-1 && rest == "" {
				branch, below = "└─ ", "   "
			}
			lines = append(lines, indent+branch+OneLine(describeAffected(a)+": "+cmp.Or(a.Fault, describeReason(a))))
			draw(a.Asset.URN, indent+below)
		}
		if rest != "" {
			lines = append(lines, indent+"└─ "+OneLine(rest))
		}
	}
	draw("", "")
	return lines
}

// withFewStatements puts statements last, and sums up all but the surest and most frequent.
func withFewStatements(all []Affected) (shown []Affected, rest string) {
	const few = 5
	var statements []Affected
	for _, a := range all {
		if a.Asset.Type == "Statement" {
			statements = append(statements, a)
		} else {
			shown = append(shown, a)
		}
	}
	doubt := map[bool]int{false: 1}
	slices.SortStableFunc(statements, func(a, b Affected) int {
		return cmp.Or(doubt[a.Certain]-doubt[b.Certain], cmp.Compare(b.Asset.Calls, a.Asset.Calls))
	})
	if len(statements) <= few+1 {
		return append(shown, statements...), ""
	}
	var accounts []string
	for _, a := range statements[few:] {
		if a.Asset.Account != "" && !slices.Contains(accounts, a.Asset.Account) {
			accounts = append(accounts, a.Asset.Account)
		}
	}
	rest = fmt.Sprintf("%d more statements", len(statements)-few)
	if len(accounts) > 0 {
		rest += ", run by " + lineage.Some(accounts)
	}
	return append(shown, statements[:few]...), rest + " (--json lists them)"
}

var nouns = map[string]string{
	"VIEW": "view", "MATERIALIZED_VIEW": "materialized view", "BiDataset": "BI dataset",
	"ROW_SECURITY_RULE": "row-level security rule", "ALERT": "alert", "REPORT": "report", "SAVED_QUERY": "saved query",
}

// String is as in "trigger audit on orders".
func (a Asset) String() string { return describeAsset(a) }

func describeAsset(a Asset) string {
	noun := cmp.Or(nouns[a.Kind], nouns[a.Purpose], nouns[a.Type], strings.ToLower(a.Type))
	switch {
	case a.Table == nil:
		return noun + " " + a.Name + a.Signature
	case a.Type == "Field":
		return noun + " " + a.Table.Name + "." + a.Name
	}
	return noun + " " + a.Name + " on " + a.Table.Name
}

// describeReason speaks of the line above as "it".
func describeReason(a Affected) string {
	stored := a.Asset.Type == "Field" || a.Asset.Type == "Table" && !strings.HasSuffix(a.Asset.Kind, "VIEW")
	switch a.Reason {
	case "WRITES":
		if before := len(a.Path) - 2; before >= 0 && strings.HasPrefix(a.Path[before].URN, string(asset.NewURN(asset.TriggerScheme, ""))) {
			return "fires it"
		}
	case "REFERS":
		return "refers to it"
	case "CALLS":
		if stored {
			return "calls it when written"
		}
	case "COMPUTED_FROM":
		return "is computed from it"
	case "FOLLOWS":
		return cmp.Or(ways[a.Asset.Type], "follows it")
	}
	return strings.ToLower(a.Reason) + " it"
}

var ways = map[string]string{"Table": "is filled by it", "Job": "runs after it", "Dashboard": "shows it", "BiQuery": "sends it"}

func describeAffected(a Affected) string {
	notes := []string{a.Asset.URL}
	if a.Asset.EngineID != "" {
		notes = []string{strings.TrimSuffix(Plural(int(a.Asset.Calls), "call")+" by "+a.Asset.Account, " by "), "id " + a.Asset.EngineID}
	}
	if a.Asset.Owner != "" {
		notes = slices.Insert(notes, 0, "owner: "+a.Asset.Owner)
	}
	if a.SilentSince != nil {
		notes = slices.Insert(notes, 0, "last heard of "+Plural(int(time.Since(*a.SilentSince).Hours()/24), "day")+" ago")
	}
	if !a.Certain {
		notes = slices.Insert(notes, 0, "uncertain")
	}
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	if len(notes) == 0 {
		return describeAsset(a.Asset)
	}
	return fmt.Sprintf("%s (%s)", describeAsset(a.Asset), strings.Join(notes, "; "))
}

// UnfollowedLines is one line or none.
func UnfollowedLines(all []Asset) []string {
	if len(all) == 0 {
		return nil
	}
	names := make([]string, len(all))
	for i, a := range all {
		names[i] = describeAsset(a)
	}
	return []string{"unfollowed, as their SQL is built when they run: " + OneLine(lineage.Some(names))}
}

// GapLines has a line for each gap and note.
func GapLines(gaps, notes []string) (lines []string) {
	for _, gap := range gaps {
		lines = append(lines, "gap: "+OneLine(gap))
	}
	for _, note := range notes {
		lines = append(lines, "note: "+OneLine(note))
	}
	return lines
}

// NothingBreaks is the last line of an answer without findings.
func NothingBreaks(gaps int) string {
	if gaps > 0 {
		return "Nothing known would break, but not all is known."
	}
	return "Nothing would break."
}

// OneLine keeps a name or a comment from a source from moving the cursor or driving the terminal.
func OneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || unicode.In(c, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return c
	}, text)
}

// Plural writes "1 table" and "2 tables".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}
