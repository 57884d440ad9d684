package report

import (
	"net/url"
	"path/filepath"
	"strings"
)

// The parts of SARIF 2.1.0 that are used.
type (
	// SARIF is a log of one run.
	SARIF struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version,omitempty"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations,omitempty"`
		Suppressions []sarifSuppression `json:"suppressions"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

var sarifRules = []sarifRule{
	{"breaks", sarifText{"Something that was right before the migration is wrong after it."}},
	{"refused", sarifText{"The server will refuse the statement."}},
	{"cascades", sarifText{"CASCADE takes something that the migration neither names nor makes again."}},
	{"gap", sarifText{"Something could not be checked."}},
}

// In a message, braces are placeholders and [text](target) is a link.
var sarifPlain = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

// SARIF takes the program's version.
func (c *Check) SARIF(version string) SARIF {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{Successful: true}}}
	run.Tool.Driver.Name, run.Tool.Driver.Version, run.Tool.Driver.Rules = "schemagate", version, sarifRules
	for _, f := range c.Findings {
		run.Results = append(run.Results, newResult(strings.ToLower(f.Kind), "error", f.Place, f.whole(), f.Waiver))
	}
	for _, gap := range c.GapDetails {
		run.Results = append(run.Results, newResult("gap", "warning", gap.Place, OneLine(gap.Message), gap.Waiver))
	}
	for _, remark := range c.remarks() {
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{"note", sarifText{sarifPlain.Replace(remark)}})
	}
	return SARIF{"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func newResult(rule, level string, at Place, message, waiver string) sarifResult {
	result := sarifResult{RuleID: rule, Level: level, Message: sarifText{sarifPlain.Replace(message)}, Suppressions: []sarifSuppression{}}
	if at.inFile() {
		uri := url.URL{Path: filepath.ToSlash(at.File)}
		if filepath.IsAbs(at.File) {
			uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
		}
		var location sarifLocation
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = uri.String(), max(at.Line, 1)
		result.Locations = []sarifLocation{location}
	}
	switch {
	case waiver == "":
	case at.File == "":
		result.Suppressions = []sarifSuppression{{"external", waiver}}
	default:
		result.Suppressions = []sarifSuppression{{"inSource", waiver}}
	}
	return result
}
