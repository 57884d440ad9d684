package schemadoc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Mermaid is an entity-relationship diagram of the tables, and of the foreign keys among them.
func (d *Document) Mermaid() string {
	var out strings.Builder
	out.WriteString("erDiagram\n")
	drawn := map[sources.TableID]*sources.Table{}
	for _, table := range d.Tables {
		if drawn[table.TableID] == nil {
			writeEntity(&out, table)
		}
		drawn[table.TableID] = table
	}
	written := map[string]bool{}
	for _, table := range d.Tables {
		for _, key := range table.ForeignKeys {
			target := drawn[key.Target]
			if partition := d.Snapshot.TableAt(key.Target); target == nil && partition != nil {
				target = drawn[rootOf(partition).TableID]
			}
			if target == nil {
				continue
			}
			line := fmt.Sprintf("  %s %s %s : %s\n", identifier(target.Label()), connector(table, key), identifier(table.Label()), quoted(strings.Join(key.Fields, ", ")))
			out.WriteString(when(!written[line], line))
			written[line] = true
		}
	}
	return out.String()
}

// FitsMermaid reports whether Mermaid draws a diagram under its default limits.
func FitsMermaid(diagram string) bool {
	const maxTextSize, maxEdges = 50_000, 500
	return len(diagram) <= maxTextSize && strings.Count(diagram, ` : "`) <= maxEdges
}

func writeEntity(out *strings.Builder, table *sources.Table) {
	fmt.Fprintf(out, "  %s[%s] {\n", identifier(table.Label()), quoted(table.Label()))
	for _, field := range table.Fields {
		name, typ := attributeWord(field.Name), attributeWord(field.Type)
		if turns.MatchString(typ + " " + name) {
			typ += "_"
		}
		keys := joined(", ", when(slices.Contains(table.PrimaryKey, field.Name), "PK"), when(referencesOf(table, field.Name) != nil, "FK"), when(isUnique(table, field.Name), "UK"))
		// Only a comment can hold any text, so it has what a word could not.
		exact := joined(": ", when(name != field.Name, field.Name), when(typ != strings.ReplaceAll(field.Type, " ", "_"), field.Type))
		comment := joined(" — ", exact, field.Comment)
		fmt.Fprintf(out, "    %s\n", joined(" ", typ, name, keys, when(comment != "", quoted(comment))))
	}
	out.WriteString("  }\n")
}

// isUnique reports whether no two rows have the same values in these fields, other than by the primary key.
func isUnique(table *sources.Table, fields ...string) bool {
	return !sameSet(table.PrimaryKey, fields) && slices.ContainsFunc(object.Indexes.Among(table.Objects), func(x *object.Index) bool {
		return x.Unique && !x.Invalid && x.Predicate.Text == "" && x.Partition.Name == "" && len(x.Fields) > 0 && sameSet(x.KeyTexts(), fields)
	})
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// connector has the target on its left.
func connector(table *sources.Table, key sources.ForeignKey) string {
	left, right := "||", "o{"
	if slices.ContainsFunc(table.Fields, func(f sources.Field) bool { return f.Nullable && slices.Contains(key.Fields, f.Name) }) {
		left = "|o"
	}
	if sameSet(table.PrimaryKey, key.Fields) || isUnique(table, key.Fields...) {
		right = "o|"
	}
	return left + "--" + right
}

var (
	// wholeWord is what Mermaid, from 10.9 on, takes for a name or a type, and shows as it is.
	wholeWord = regexp.MustCompile(`^[A-Za-z][[:alnum:]]*(?:[_-]+[[:alnum:]]+)*(?:\(\d+\))?(?:\[\])*$`)
	notWord   = regexp.MustCompile(`[^[:alnum:]]+`)
	keyMark   = regexp.MustCompile(`(?i)^[pfu]k(?:$|[^a-z0-9_])`)
)

func attributeWord(text string) string {
	word := strings.ReplaceAll(text, " ", "_")
	if !wholeWord.MatchString(word) {
		word = strings.Trim(notWord.ReplaceAllString(word, "_"), "_")
	}
	switch {
	case word == "":
		return "_"
	case word[0] <= '9', text[0] == '_', keyMark.MatchString(word):
		return "_" + word
	}
	return word
}

var (
	// harmless is a run of text that Mermaid shows as it is: it reads labels as Markdown, with HTML, formulas and icons.
	harmless = regexp.MustCompile(`[\pL\d]+(?:[_.,'-][\pL\d]+)*[,.]?|[ ()]|—`)
	// turns finds where a line would be taken for the statement "direction TB", even within quotes.
	turns = regexp.MustCompile(`(?i)(direction) ( *(?:TB|BT|LR|RL))`)
	// blockStart would make a list, or indented code.
	blockStart = regexp.MustCompile(`^(?: |\d+[.)])`)
	// autolink is the one link that needs no sign.
	autolink = regexp.MustCompile(`(?i)(www)\.`)
)

func quoted(text string) string {
	text = report.OneLine(text)
	var out strings.Builder
	done := 0
	for _, run := range harmless.FindAllStringIndex(text, -1) {
		out.WriteString(escaped(text[done:run[0]]) + text[run[0]:run[1]])
		done = run[1]
	}
	safe := out.String() + escaped(text[done:])
	safe = autolink.ReplaceAllString(turns.ReplaceAllString(safe, "$1#32;$2"), "$1#46;")
	safe = blockStart.ReplaceAllStringFunc(safe, func(start string) string {
		return fmt.Sprintf("#%d;%s", start[0], start[1:])
	})
	return `"` + safe + `"`
}

// escaped writes all but letters, digits and spaces by their numbers.
func escaped(text string) string {
	var out strings.Builder
	for _, c := range text {
		if c == ' ' || unicode.IsLetter(c) || unicode.IsDigit(c) {
			out.WriteRune(c)
		} else {
			fmt.Fprintf(&out, "#%d;", c)
		}
	}
	return out.String()
}
