package report_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources/sourcetest"
)

const hostile = "::x,y%0A\n::stop-commands::z\x1b[2J\u202e ##[error] ```` @all <b>[a](b) {0}"

func sample(text string) *report.Check {
	at := report.Place{File: text + ".sql", Line: 3}
	view := report.Affected{Asset: report.Asset{Type: "Table", Kind: "VIEW", URN: "v", Name: text, Owner: text}, Reason: "READS", Certain: true}
	c := &report.Check{
		Findings: []report.Finding{
			{Kind: "BREAKS", Place: at, Name: text, Message: "column " + text + " is dropped, which breaks view " + text, Certain: true, Affected: []report.Affected{view}},
			{Kind: "CASCADES", Place: at, Message: text, Certain: true, Waiver: text},
		},
		Gaps: []string{text}, GapDetails: []report.Gap{{Message: text}}, Examined: []string{text, "not " + text}, Notes: []string{text},
	}
	c.Complete("db", false)
	return c
}

func TestFormats(t *testing.T) {
	c := sample("a")
	sourcetest.Equal(t, "text", c.Text(), []string{
		"a.sql:3: breaks: column a is dropped", "└─ view a (owner: a): reads it", "a.sql:3: waived: a (reason: a)", "gap: a", "note: a", "examined: a; not a",
		"1 finding and 1 gap. If it is meant, add: -- schemagate:allow breaks a: REASON",
	})
	sourcetest.Equal(t, "github", c.GitHub(), []string{
		"::error file=a.sql,line=3,title=schemagate%3A breaks::column a is dropped, which breaks view a%0A└─ view a (owner: a): reads it",
		"::notice file=a.sql,line=3,title=schemagate%3A waived::a (reason: a)", "::warning title=schemagate%3A gap::a",
		"::notice title=schemagate%3A examined::note: a%0Aexamined: a; not a", "1 finding and 1 gap.",
	})
	sourcetest.Equal(t, "markdown", c.Markdown()[:4], []string{
		"### schemagate: 1 finding and 1 gap.", "", "- **Breaks** at `a.sql:3`: `column a is dropped`\n  ```text\n  └─ view a (owner: a): reads it\n  ```",
		"- **Waived** at `a.sql:3`: `a`. Reason: `a`",
	})
}

func TestUsersTextStaysText(t *testing.T) {
	c, plain := sample(hostile), sample("a")
	for format, lines := range map[string][2][]string{"text": {c.Text(), plain.Text()}, "github": {c.GitHub(), plain.GitHub()}, "markdown": {c.Markdown(), plain.Markdown()}} {
		all := strings.Join(lines[0], "\n")
		sourcetest.Equal(t, format+" lines", strings.Count(all, "\n"), strings.Count(strings.Join(lines[1], "\n"), "\n"))
		if strings.ContainsAny(all, "\x1b\u202e") || format != "github" && regexp.MustCompile(`(?m)^\s*::|##\[`).MatchString(all) {
			t.Errorf("%s can drive a terminal or a runner:\n%s", format, all)
		}
	}
	command := regexp.MustCompile(`^::\w+ (file=[^:,]*,line=3,)?title=[^:,]*::`)
	for _, line := range c.GitHub()[:4] {
		if !command.MatchString(line) || !strings.Contains(line, "%250A") {
			t.Errorf("not one whole command: %s", line)
		}
	}
	// The hostile text has four backticks in a row.
	outsideCode := regexp.MustCompile("(?s)`````.*?`````").ReplaceAllString(strings.Join(c.Markdown(), "\n"), "")
	if strings.ContainsAny(outsideCode, "@<[`") {
		t.Errorf("outside code: %s", outsideCode)
	}
}

func TestSARIF(t *testing.T) {
	encoded, err := json.Marshal(sample("d/a b#{0}[a](b)").SARIF("1.0"))
	if err != nil {
		t.Fatal(err)
	}
	run := gjson.GetBytes(encoded, "runs.0")
	sourcetest.Equal(t, "results", run.Get("results.#.[ruleId,level,suppressions.#,locations.0.physicalLocation.region.startLine]").Raw,
		`[["breaks","error",0,3],["cascades","error",1,3],["gap","warning",0]]`)
	sourcetest.Equal(t, "uri", run.Get("results.0.locations.0.physicalLocation.artifactLocation.uri").Str, "d/a%20b%23%7B0%7D%5Ba%5D%28b%29.sql")
	sourcetest.Equal(t, "message", run.Get("results.2.message.text").Str, "d/a b#{{0}}[a] (b)")
}
