package schemadoc

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
)

type markdown struct {
	*Document
	out    strings.Builder
	listed map[sources.TableID]bool
}

// Markdown is in GitHub's flavour. It has no date, and not the database's name, which differs between copies.
func (d *Document) Markdown() string {
	m := &markdown{Document: d, listed: map[sources.TableID]bool{}}
	for _, table := range d.Tables {
		m.listed[table.TableID] = true
	}
	m.out.WriteString("# Schema\n")
	var contents [][]string
	for _, table := range d.Tables {
		summary, _, _ := strings.Cut(strings.TrimSpace(table.Comment), "\n")
		contents = append(contents, []string{m.link(table.TableID, ""), words(string(table.Kind)), prose(summary)})
	}
	m.grid(contents, "Table", "Kind", "Comment")
	for _, table := range d.Tables {
		m.table(table)
	}
	types, routines := d.standalone()
	m.section("Types", types)
	m.section("Routines", routines)
	return m.out.String()
}

func (m *markdown) paragraph(text string) { m.out.WriteString(when(text != "", "\n"+text+"\n")) }

func (m *markdown) table(table *sources.Table) {
	m.paragraph(`<a id="` + identifier(table.Label()) + `"></a>`)
	m.paragraph("## " + code(table.Label()))
	m.paragraph(when(table.Kind != sources.KindTable, "*"+joined(", ", words(string(table.Kind)), when(table.Sampled, "sampled"))+"*"))
	m.paragraph(listMarker.ReplaceAllString(prose(table.Comment), `$1\$2`))
	var rows [][]string
	for _, field := range table.Fields {
		var targets []string
		for _, to := range referencesOf(table, field.Name) {
			targets = append(targets, m.link(to.table, "."+to.field))
		}
		value := strings.TrimPrefix(filling(table, field.Name), "default ")
		rows = append(rows, []string{code(field.Name), code(field.Type), necessity(table, &field), code(value), strings.Join(targets, ", "), prose(field.Comment)})
	}
	m.grid(rows, "Field", "Type", "Required", "Default", "Refers to", "Comment")
	m.entries(withPartitionsFolded(m.objectsOf(table)))
	var referrers []string
	for _, referrer := range m.Snapshot.ReferencedBy(table.TableID) {
		if m.listed[referrer.TableID] {
			referrers = append(referrers, m.link(referrer.TableID, ""))
		}
	}
	m.paragraph(when(referrers != nil, "Referred to by "+strings.Join(referrers, ", ")+"."))
}

func (m *markdown) section(title string, entries []entry) {
	m.paragraph(when(len(entries) > 0, "## "+title))
	m.entries(entries)
}

func (m *markdown) entries(entries []entry) {
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{e.Kind, joined(" ", code(e.Name), labelled("on", code(e.Partition))), code(e.Definition), prose(e.Comment)})
	}
	m.grid(rows, "Kind", "Name", "Definition", "Comment")
}

// grid leaves out the columns that are empty. It pads no cell, so that a change touches one line.
func (m *markdown) grid(rows [][]string, titles ...string) {
	if len(rows) == 0 {
		return
	}
	var filled []int
	for i := range titles {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
			filled = append(filled, i)
		}
	}
	for _, row := range slices.Concat([][]string{titles, slices.Repeat([]string{"---"}, len(titles))}, rows) {
		m.out.WriteString("\n|")
		for _, i := range filled {
			m.out.WriteString(" " + strings.ReplaceAll(row[i], "|", `\|`) + " |")
		}
	}
	m.out.WriteString("\n")
}

func (m *markdown) link(id sources.TableID, suffix string) string {
	if !m.listed[id] {
		return code(m.label(id) + suffix)
	}
	return "[" + code(m.label(id)+suffix) + "](#" + identifier(m.label(id)) + ")"
}

var (
	plainLabel = regexp.MustCompile(`^[a-z0-9_]+$`)
	notPlain   = regexp.MustCompile(`[^a-z0-9_]+`)
)

// identifier is an anchor, and a diagram's name for a table. It is no keyword, and depends on no other table.
func identifier(label string) string {
	if plainLabel.MatchString(label) {
		return "t_" + label
	}
	sum := sha256.Sum256([]byte(label))
	return fmt.Sprintf("t%x_%s", sum[:4], notPlain.ReplaceAllString(strings.ToLower(label), "_"))
}

// code shows any text as it is, on one line.
func code(text string) string {
	text = report.OneLine(text)
	switch before, after, found := strings.Cut(text, `\|`); {
	case text == "":
		return ""
	case found: // Renderers disagree on whether a cell ends there, so the two signs are kept apart.
		return code(before+`\`) + "<wbr>" + code("|"+after)
	case text[0] == ' ' && text[len(text)-1] == ' ' && !strings.Contains(text, "`") && strings.TrimSpace(text) != "":
		text = " " + text + " " // A renderer takes one from each side.
	}
	return report.Code(text)
}

var (
	// plainWord can be no markup, link, mention or emoji's name, alone or with others.
	plainWord = regexp.MustCompile(`^(?:[("']*(?:(?:[\pL\pM\pN]|[^\x00-\x7f])+(?:[-_/',]+(?:[\pL\pM\pN]|[^\x00-\x7f])+)*|[\d.]*\d|e\.g|i\.e)[)"'.,;:!?%]*|[-/&=+])$`)
	// listMarker is how such words can still start a block.
	listMarker = regexp.MustCompile(`^(\d+\b|)([-+.)])`)
)

// prose keeps a comment's plain words and its lines, and puts every other word in code.
func prose(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		parts := strings.Fields(report.OneLine(line))
		for i, word := range parts {
			if !plainWord.MatchString(word) {
				parts[i] = code(word)
			}
		}
		lines = append(lines, strings.Join(parts, " "))
	}
	return strings.Join(lines, "<br>")
}
