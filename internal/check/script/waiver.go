package script

import (
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/sources/lex"
)

// Waiver accepts one finding or gap: "-- schemagate:allow breaks orders.coupon: the job is retired".
type Waiver struct {
	// Place is zero for one that was given apart from the files.
	gate.Place
	// Kind is in lower case. Any of these may be empty, or wrong.
	Kind, Name, Reason string
	// From and To are the lines of the statement that it stands at or before.
	From, To int
}

var (
	waiverComment = regexp.MustCompile(`(?i)(?:--|#|/\*)\s*schemagate:\s?allow\b(.*?)(?:\*/.*)?$`)
	waiverParts   = regexp.MustCompile(`^\s*(\w*)\s*((?:"[^"]*"|.)*?)\s*(?::(?:\s+(.*?))?\s*)?$`)
)

// ParseWaiver reads "KIND NAME: REASON".
func ParseWaiver(text string) *Waiver {
	found := waiverParts.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if found == nil {
		return &Waiver{}
	}
	return &Waiver{Kind: strings.ToLower(found[1]), Name: found[2], Reason: found[3]}
}

// WaiversOf finds those in a text whose lines are not its file's, and puts them all at one place.
func WaiversOf(at gate.Place, text string) (waivers []*Waiver) {
	for line := range strings.Lines(text) {
		if waiver := waiverIn(strings.TrimRight(line, "\r\n")); waiver != nil {
			waiver.Place, waiver.From, waiver.To = at, at.Line, at.Line
			waivers = append(waivers, waiver)
		}
	}
	return waivers
}

// waiverIn returns nil for a line that has none.
func waiverIn(line string) *Waiver {
	if !strings.Contains(strings.ToLower(line), "schemagate:") {
		return nil
	}
	found := waiverComment.FindStringSubmatch(plainSpaces.Replace(line))
	if found == nil {
		return nil
	}
	return ParseWaiver(found[1])
}

func (f *file) findWaivers() (waivers []*Waiver) {
	for i, line := range f.lines {
		if waiver := waiverIn(line); waiver != nil {
			waiver.Place, waivers = f.place(i), append(waivers, waiver)
		}
	}
	f.Waivers = append(f.Waivers, waivers...)
	return waivers
}

// attach gives a statement the waivers up to its end, and returns the others.
func attach(waivers []*Waiver, statement lex.Tokens) []*Waiver {
	last := statement[len(statement)-1]
	end := int(last.Line) + strings.Count(last.Text, "\n")
	for len(waivers) > 0 && waivers[0].Line <= end {
		waivers[0].From, waivers[0].To = int(statement[0].Line), end
		waivers = waivers[1:]
	}
	return waivers
}
