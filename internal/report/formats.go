package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Text is for a terminal, or a CI log.
func (c *Check) Text() []string {
	const treeLines = 100
	var lines []string
	for _, f := range c.Findings {
		if f.Waiver != "" {
			lines = append(lines, OneLine(f.before("waived: "+f.Message+" (reason: "+f.Waiver+")")))
		} else {
			lines = append(append(lines, OneLine(f.before(f.label()+": "+f.cause()))), f.tree(treeLines)...)
		}
	}
	for _, gap := range c.GapDetails {
		if gap.Waiver != "" {
			lines = append(lines, OneLine(gap.before("waived: "+gap.Message+" (reason: "+gap.Waiver+")")))
		} else {
			lines = append(lines, OneLine("gap: "+gap.before(gap.Message)))
		}
	}
	verdict := c.verdict()
	if hint := c.waiverHint(); hint != "" {
		verdict += " If it is meant, add: " + hint
	}
	return Inert(append(append(lines, c.remarks()...), verdict))
}

// A CI runner obeys a line that starts with "::", or holds "##[", "##vso[" or "##teamcity[".
var runnerCommand = regexp.MustCompile(`^(\s*:)(:)|(#)(#\w*\[)`)

// Inert keeps plain lines from being taken for a CI runner's commands.
func Inert(lines []string) []string {
	for i, line := range lines {
		lines[i] = runnerCommand.ReplaceAllString(line, "$1$3 $2$4")
	}
	return lines
}

// Markdown is for a pull request's comment. Users' text is only ever in code, where nothing is a link, a mention or HTML.
func (c *Check) Markdown() []string {
	// GitHub takes 65,536 characters.
	const treeLines, room = 20, 60_000
	var items []string
	for _, f := range c.Findings {
		if f.Waiver != "" {
			items = append(items, item("waived", f.Place, f.Message)+". Reason: "+Code(f.Waiver))
			continue
		}
		text := item(f.label(), f.Place, f.cause())
		if tree := strings.Join(f.tree(treeLines), "\n  "); tree != "" {
			fence := fenceFor(tree, 3)
			text += "\n  " + fence + "text\n  " + tree + "\n  " + fence
		}
		items = append(items, text)
	}
	for _, gap := range c.GapDetails {
		if gap.Waiver != "" {
			items = append(items, item("waived", gap.Place, gap.Message)+". Reason: "+Code(gap.Waiver))
		} else {
			items = append(items, item("gap", gap.Place, gap.Message))
		}
	}
	lines, size := []string{"### schemagate: " + c.verdict(), ""}, 0
	for i, text := range items {
		if size += len(text); size > room {
			lines = append(lines, fmt.Sprintf("- … and %d more", len(items)-i))
			break
		}
		lines = append(lines, text)
	}
	if hint := c.waiverHint(); hint != "" {
		lines = append(lines, "", "If it is meant, add "+Code(hint))
	}
	for _, remark := range c.remarks() {
		lines = append(lines, "", Code(remark))
	}
	return Inert(slices.Compact(lines))
}

func item(label string, at Place, message string) string {
	text := "- **" + strings.ToUpper(label[:1]) + label[1:] + "**"
	if at.File != "" {
		text += " at " + Code(at.String())
	}
	return text + ": " + Code(message)
}

var backticks = regexp.MustCompile("`+")

func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Code is a Markdown code span, in which any text stays text.
func Code(text string) string {
	fence := fenceFor(text, 1)
	if text = OneLine(text); len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub is the workflow commands that put each finding at its line. Users' text is only ever inside one.
func (c *Check) GitHub() (lines []string) {
	add := func(level string, at Place, title, message string) {
		properties := "title=" + commandProperty.Replace("schemagate: "+title)
		if at.inFile() {
			properties = fmt.Sprintf("file=%s,line=%d,%s", commandProperty.Replace(OneLine(at.File)), at.Line, properties)
		}
		lines = append(lines, "::"+level+" "+properties+"::"+commandData.Replace(message))
	}
	for _, f := range c.Findings {
		if f.Waiver != "" {
			add("notice", f.Place, "waived", OneLine(f.Message+" (reason: "+f.Waiver+")"))
		} else {
			add("error", f.Place, f.label(), f.whole())
		}
	}
	for _, gap := range c.GapDetails {
		if gap.Waiver != "" {
			add("notice", gap.Place, "waived", OneLine(gap.Message+" (reason: "+gap.Waiver+")"))
		} else {
			add("warning", gap.Place, "gap", OneLine(gap.Message))
		}
	}
	add("notice", Place{}, "examined", strings.Join(c.remarks(), "\n"))
	return append(lines, c.verdict())
}

// StandardInput is the name of the file that is read from there.
const StandardInput = "-"

func (p Place) inFile() bool { return p.File != "" && p.File != StandardInput }

// whole is the message with its tree.
func (f *Finding) whole() string {
	const treeLines = 20
	return strings.Join(append([]string{OneLine(f.Message)}, f.tree(treeLines)...), "\n")
}
