package bi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
)

// Reader knows one tool's API.
type Reader interface {
	// Test signs in and reports on the server and the account.
	Test(ctx context.Context, client *Client) (Access, error)
	// Read adds everything to the harvest, which is dropped on an error.
	Read(ctx context.Context, client *Client, harvest *Harvest) error
}

// Access is what signing in showed.
type Access struct {
	sources.ServerInfo
	// Notes say what pulls will leave out.
	Notes []string
}

// Harvest is what one pull found.
type Harvest struct {
	// Connections are the tenant's, for Locate.
	Connections []*catalog.Connection
	Assets      []Asset
	// Gaps say what is missing from Assets altogether.
	Gaps []string
	// Notes say what is missing because the account needs no right to it, or can have none. They fail no check.
	Notes []string

	ctx       context.Context
	allowance *allowance
	count     map[asset.Kind]int
	databases []Database
	noted     map[Database]bool
}

const (
	maxGaps       = 20
	maxTitleRunes = 300
	assetBytes    = 512
)

// NewHarvest begins a pull through the client, which lasts no longer than the context.
func NewHarvest(ctx context.Context, client *Client, connections []*catalog.Connection) *Harvest {
	return &Harvest{Connections: connections, ctx: ctx, allowance: &client.allowance, count: map[asset.Kind]int{}, noted: map[Database]bool{}}
}

// Spend charges work that is about to be done, and reports whether it may be. See [Harvest.Err].
func (h *Harvest) Spend(steps int) bool { return h.allowance.spend(h.ctx, int64(steps)) }

// Keep is Spend for memory that stays in use until the pull ends.
func (h *Harvest) Keep(bytes int) bool { return h.allowance.keep(h.ctx, bytes) }

// Err is why the pull must end: it has run out of time, work or memory.
func (h *Harvest) Err() error {
	h.Spend(0)
	return h.allowance.err
}

// Add adds an asset with the uses gathered for it.
func (h *Harvest) Add(item Asset, uses *Uses) {
	item.Name, item.Owner = cmp.Or(Line(item.Name), "Untitled "+item.ID), Line(item.Owner)
	item.Problem = strings.Join(slices.Sorted(maps.Keys(uses.problems)), "; ")
	h.count[item.Kind]++
	if h.count[item.Kind] > MaxItems && h.Err() == nil {
		h.allowance.err = Failure(sources.ReasonOther, "it has more than %d assets of one kind", MaxItems)
	}
	if !h.Keep(assetBytes + storedFootprint(item)) {
		return
	}
	item.Reads = uses.reads
	for _, read := range item.Reads {
		slices.SortFunc(read.Columns, func(a, b Column) int {
			return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.As, b.As))
		})
		h.noteDatabase(read.Database)
	}
	if report := h.ReportOn(item.Purpose); uses.cutShort != "" {
		report("%q is read only in part: %s", item.Name, uses.cutShort)
	} else if h.readsUnknownTables(item.Reads) {
		report("the tables that %q reads are not known", item.Name)
	}
	h.Assets = append(h.Assets, item)
	schedule.Report(h.ctx, "dashboards, charts and datasets read: %d", len(h.Assets))
}

// readsUnknownTables reports SQL on a connection's database that no impact would lead to.
func (h *Harvest) readsUnknownTables(reads []Read) bool {
	if slices.ContainsFunc(reads, func(read Read) bool { return read.Asset.ID != "" && read.Uncertain }) {
		return false // The SQL reads that asset.
	}
	return slices.ContainsFunc(reads, func(read Read) bool {
		if read.SQL == nil || !slices.ContainsFunc(h.Connections, read.Database.ReachedBy) {
			return false
		}
		analysis := h.Resolve(read.SQL, nil)
		return analysis.Problem != "" && len(analysis.Reads) == 0
	})
}

// Report is [Harvest.Gap] or [Harvest.Note].
type Report func(format string, args ...any)

// Gap records that something could not be seen.
func (h *Harvest) Gap(format string, args ...any) {
	h.Gaps = appendNew(h.Gaps, fmt.Sprintf(format, args...))
}

// Note is Gap for what no check should wait for.
func (h *Harvest) Note(format string, args ...any) {
	h.Notes = appendNew(h.Notes, fmt.Sprintf(format, args...))
}

// ReportOn is Gap, except for a saved query: that is often someone's scrap, which nothing runs.
func (h *Harvest) ReportOn(purpose Purpose) Report {
	if purpose == SavedQuery {
		return h.Note
	}
	return h.Gap
}

func appendNew(lines []string, line string) []string {
	if len(lines) == maxGaps || slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

// Slug is a name in lower case, with one dash between its words.
func Slug(name string) string {
	return strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(Line(name)), "-"), "-")
}

// Line makes a tool's text one short line.
func Line(text string) string {
	words := strings.FieldsFunc(fmt.Sprintf("%.*s", maxTitleRunes, text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Join(words, " ")
}
