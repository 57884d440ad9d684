package resolvers

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/impact"
	"github.com/schemagate/schemagate/internal/lineage/walk"
)

// A reply's complexity is counted as it is built, from the real length of each list. An estimate
// from the query alone would have to refuse real queries, or else let huge ones through.
const (
	// valueCost is what a value costs that goes through gqlgen and not through export.
	valueCost  = 4
	valueBytes = valueCost * budget.BytesPerCost
	// textCopies counts gqlgen's buffer while it doubles.
	textCopies = 3
	errorCost  = 256
	// itemsPerCost prices the items that a result holds, whether or not they are selected.
	itemsPerCost = 4
	// circleFactor is how much more a list costs in a query that goes round in circles.
	circleFactor = 16
	// A reply can hold about 25 earlier versions of a 10,000-table catalog.
	versionCostPerTable = 16
)

// ChargeDocument charges the request for parsing and validating its document.
func ChargeDocument(ctx context.Context, query string) error {
	const bytesPerByte, smallDocument = 64, 4 << 10
	account := budget.Of(ctx)
	if len(query) > smallDocument {
		if err := account.Work(); err != nil {
			return err
		}
	}
	return account.Hold(bytesPerByte * min(len(query), 4*maxTokens))
}

// payForValue pays for a field's result, and for each element of a list in advance.
func payForValue(ctx context.Context, field *graphql.FieldContext, result any, elements int) {
	text := textBytes(result)
	items := itemsIn(result)
	cost, bytes := valueCost+text/budget.BytesPerCost+items/itemsPerCost, (1+items)*valueBytes+textCopies*text
	switch {
	case elements == 0:
	case len(field.Field.Selections) == 0:
		cost, bytes = cost+elements, bytes+elements*valueBytes
	default:
		values := elements * (1 + len(graphql.CollectFields(graphql.GetOperationContext(ctx), field.Field.Selections, nil)))
		cost, bytes = cost+values*valueCost*listFactor(field), bytes+values*valueBytes
	}
	stateOf(ctx).bill.Pay(cost, bytes)
}

// listFactor has a query refused early that multiplies its lists. Real ones stop short of a list
// inside four others, or inside two of its own kind.
func listFactor(list *graphql.FieldContext) int {
	enclosing, alike := 0, 0
	for field := list.Parent; field != nil; field = field.Parent {
		if field.Index != nil {
			enclosing++
		} else if field.Field.Field != nil && field.Field.Definition == list.Field.Definition {
			alike++
		}
	}
	if (enclosing >= 4 || alike >= 2) && !strings.HasPrefix(list.Object, "__") {
		return circleFactor
	}
	return 1
}

func itemsIn(result any) int {
	switch result := result.(type) {
	case *graph.TablePage:
		return len(result.Nodes)
	case *graph.RoutinePage:
		return len(result.Nodes)
	case *graph.AssetPage:
		return len(result.Nodes)
	case *graph.SchemaVersionPage:
		return len(result.Nodes)
	case *walk.Lineage:
		return len(result.Nodes) + len(result.Edges)
	case *impact.Impact:
		return len(result.Affected)
	case *check.Report:
		return len(result.Findings) + len(result.Changes)
	case *lineage.SQLAnalysis:
		return len(result.Flows)
	}
	return 0
}

// textBytes is the length of a result that is text, which has no bound of its own.
func textBytes(result any) (length int) {
	switch text := result.(type) {
	case string:
		return len(text)
	case asset.URN:
		return len(text)
	case *string:
		return len(valueOr(text, ""))
	case []string:
		for _, item := range text {
			length += len(item)
		}
	case *graph.MappedFields:
		encoded, _ := text.Value.(json.RawMessage)
		return len(encoded)
	}
	return length
}
