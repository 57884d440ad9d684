package bi

import (
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/lineage"
)

var nouns = map[asset.Kind]string{asset.Dashboard: "dashboard", asset.Chart: "chart", asset.BIDataset: "dataset", asset.BIQuery: "query"}

// ProblemOf says why a BI asset's lineage is incomplete, and is empty where it is whole. What is not
// known of a chart or a dataset is not known of those who read it either.
func ProblemOf(g *lineage.Graph, of asset.Asset) string {
	const mostNamed = 5
	var problems []string
	seen := map[asset.URN]bool{of.URN(): true}
	for pending := []asset.Asset{of}; len(pending) > 0; pending = pending[1:] {
		switch info := infoOf(pending[0]); {
		case info.Problem == "":
		case pending[0] == of:
			problems = append(problems, info.Problem)
		default:
			problems = append(problems, fmt.Sprintf("%s %q: %s", nouns[info.Kind], info.Name, info.Problem))
		}
		for _, read := range g.Neighbours(pending[0], lineage.Upstream) {
			if schemes[read.AssetKind()] != "" && !seen[read.URN()] {
				seen[read.URN()], pending = true, append(pending, read)
			}
		}
	}
	if more := len(problems) - mostNamed; more > 0 {
		problems = append(problems[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(problems, "; ")
}

// SourceIDOf is the id of a BI asset's source.
func SourceIDOf(of asset.Asset) string { return infoOf(of).SourceID }
