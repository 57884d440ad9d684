package check

import (
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/internal/check/script"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// Counted writes "1 policy" and "2 policies".
func Counted(count int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case count == 1:
	case endsInY:
		noun = stem + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func examinedFiles(prepared *script.Script, statements int) []string {
	phrases := []string{Counted(statements, "statement") + " in " + Counted(len(prepared.Files), "file")}
	if len(prepared.LeftOut) > 0 {
		phrases = append(phrases, "not the way back ("+lineage.Some(prepared.LeftOut)+")")
	}
	return phrases
}

func examinedAfter(after *sources.Snapshot, namespace, home string) string {
	phrase := "a migrated database of " + Counted(len(after.Tables()), "table")
	if namespace != home {
		phrase += fmt.Sprintf(", with its schema %q as %q", namespace, home)
	}
	return phrase
}

var origins = map[sources.Origin]string{sources.FromSource: "live", sources.FromCache: "from the cache", catalog.FromStore: "as last pulled"}

func (t *Target) examined() []string {
	counts := map[string]int{}
	for ref := range database.Consumers(t.Baseline.Snapshot) {
		counts[ref.Object.Kind]++
	}
	counts["view"] = counts[""]
	inside := []string{Counted(len(t.Baseline.Snapshot.Tables())-counts["view"], "table")}
	for _, kind := range []string{"view", object.Routines.Name, object.Triggers.Name, object.Policies.Name} {
		if counts[kind] > 0 {
			inside = append(inside, Counted(counts[kind], kind))
		}
	}
	phrases := []string{gate.Joined(inside) + ", " + origins[t.Origin]}
	if !t.Baseline.Coverage.Whole() {
		phrases = append(phrases, "not what the connection excludes")
	}
	return append(append(phrases, examinedOutside(t.Graph)...), t.Statements.Examined...)
}

func examinedOutside(graph *lineage.Graph) (phrases []string) {
	if graph == nil {
		return []string{"not jobs, BI assets or mappings (no gateway)"}
	}
	counts := graph.Counts()
	var known, unknown []string
	for _, group := range []struct {
		noun  string
		count int
	}{
		{"job", counts[asset.Job]},
		{"BI asset", counts[asset.Dashboard] + counts[asset.Chart] + counts[asset.BIDataset] + counts[asset.BIQuery]},
		{"mapping", counts[asset.Mapping]},
	} {
		if group.count > 0 {
			known = append(known, Counted(group.count, group.noun))
		} else {
			unknown = append(unknown, group.noun+"s")
		}
	}
	if exposures := counts[asset.Exposure]; exposures > 0 {
		known = append(known, Counted(exposures, "dbt exposure"))
	}
	if len(known) > 0 {
		phrases = append(phrases, gate.Joined(known))
	}
	if len(unknown) > 0 {
		phrases = append(phrases, "not "+strings.Replace(gate.Joined(unknown), " and ", " or ", 1)+" (none are known)")
	}
	return phrases
}
