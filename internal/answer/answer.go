// Package answer puts the API's replies into short text, for assistants and terminals. It asks as any other
// client does, so it has the caller's role and limits and can show nothing that the API would not.
package answer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/report"
)

// Ask runs one GraphQL operation and decodes its data. The reply's first error comes back as a fault.
type Ask func(ctx context.Context, document string, variables map[string]any, data any) error

// Reply is GraphQL's.
type Reply struct {
	Data   json.RawMessage
	Errors []struct {
		Message    string
		Extensions struct{ Code fault.Code }
	}
}

// Into decodes the data, or returns the first error.
func (r *Reply) Into(data any) error {
	if len(r.Errors) > 0 {
		return fault.New(r.Errors[0].Extensions.Code, "%s", report.OneLine(r.Errors[0].Message))
	}
	return json.Unmarshal(r.Data, data)
}

// Answer is some lines of text.
type Answer struct {
	// Head is on every page: the verdict, and all that it must not be read without.
	Head  []string
	Lines []string
	// Unlisted counts the lines that follow, and were not asked for yet.
	Unlisted int
	// Data is what the API said.
	Data any
}

// PageSize is the most bytes in a usual page.
const PageSize = 4000

// Paging is part of every question.
type Paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"Where to go on with an answer that was cut."`
}

// From is the first line that is wanted.
func (p Paging) From() int { return max(p.Offset, 0) }

// Page is the head and the lines from an offset on. It always has one of them, whole.
func (a *Answer) Page(offset int) string {
	const longestEnding = 80
	var page strings.Builder
	for _, line := range a.Head {
		page.WriteString(report.OneLine(line) + "\n")
	}
	next := min(offset, len(a.Lines))
	for ; next < len(a.Lines) && (next == offset || page.Len()+len(a.Lines[next]) < PageSize-longestEnding); next++ {
		page.WriteString(a.Lines[next] + "\n")
	}
	if rest := len(a.Lines) - next + a.Unlisted; rest > 0 {
		fmt.Fprintf(&page, "… %d more: call again with offset %d.", rest, next)
	}
	return strings.TrimSuffix(page.String(), "\n")
}

// Whole is every line.
func (a *Answer) Whole() (lines []string) {
	for _, line := range slices.Concat(a.Head, a.Lines) {
		lines = append(lines, report.OneLine(line))
	}
	return lines
}

// NoteGap adds a gap, which may be empty, to an answer, or to the error that something was not found. It returns the error.
func NoteGap(a *Answer, err error, gap string) error {
	switch {
	case gap == "":
	case err == nil:
		a.Head = append(a.Head, "gap: "+gap)
	case fault.Is(err, fault.NotFound):
		return fmt.Errorf("%w\ngap: %s", err, report.OneLine(gap))
	}
	return err
}

// add keeps a name from starting a line of its own.
func (a *Answer) add(format string, args ...any) {
	a.Lines = append(a.Lines, report.OneLine(fmt.Sprintf(format, args...)))
}

// quoted marks what people wrote as data: whatever it says, it ends where its quotes do.
func quoted(text string) string {
	if text == "" {
		return ""
	}
	return strconv.QuoteToGraphic(text)
}

// clipped is quoted for a list, in which one long text would push out the rest.
func clipped(text string) string {
	const most = 120
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return quoted(text)
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func when(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	kept := parts[:0:0]
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// words writes an enum's value, such as MATERIALIZED_VIEW, as prose does.
func words(value string) string { return strings.ToLower(strings.ReplaceAll(value, "_", " ")) }

func ago(at time.Time) string {
	switch age := time.Since(at); {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return report.Plural(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return report.Plural(int(age.Hours()), "hour") + " ago"
	default:
		return report.Plural(int(age.Hours()/24), "day") + " ago"
	}
}

// CachePolicy is the API's.
type CachePolicy string

// Reading is part of a question about a database's structure.
type Reading struct {
	CachePolicy CachePolicy `json:"cache_policy,omitempty" jsonschema:"LIVE by default. STORED works while the database is down."`
}

func (r Reading) policy() CachePolicy { return cmp.Or(r.CachePolicy, "LIVE") }

// kept is a part of a reply, both decoded and as the API wrote it.
type kept[T any] struct {
	Value T
	JSON  json.RawMessage
}

func (k *kept[T]) UnmarshalJSON(data []byte) error {
	k.JSON = slices.Clone(data)
	return json.Unmarshal(data, &k.Value)
}
