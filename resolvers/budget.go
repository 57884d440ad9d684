package resolvers

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/fault"
)

// A reply's complexity is counted as it is built, from the real length of each list. An estimate
// from the query alone would have to refuse real queries, or else let huge ones through.
const (
	// bytesPerCost makes the budget 128 MiB of text.
	bytesPerCost = 32
	replyBudget  = 128 << 20 / bytesPerCost
	// valueCost is what a value costs that goes through gqlgen and not through export.
	valueCost = 4
	// A list inside more than plainListDepth others costs deepListFactor times as much.
	plainListDepth, deepListFactor = 3, 16
	// versionCostPerTable lets a reply hold about 25 earlier versions of a 10,000-table catalog.
	versionCostPerTable = 16
)

var errReplyTooLarge = fault.New(fault.LimitExceeded,
	"the query is too complex: its reply would pass 128 MiB or about 500,000 computed values; ask for smaller pages or fewer nested lists")

type budget struct{ used atomic.Int64 }

func (b *budget) pay(cost int) (affordable bool) { return b.used.Add(int64(cost)) <= replyBudget }
func (b *budget) spent() bool                    { return b.used.Load() > replyBudget }

// elementCost is paid for each element of a list in advance, before gqlgen starts a goroutine for it.
func elementCost(ctx context.Context, list *graphql.FieldContext) int {
	if len(list.Field.Selections) == 0 {
		return 1
	}
	cost, enclosing := valueCost*(1+len(graphql.CollectFields(graphql.GetOperationContext(ctx), list.Field.Selections, nil))), 0
	for field := list.Parent; field != nil; field = field.Parent {
		if field.Index != nil {
			enclosing++
		}
	}
	// Real queries stop short of this. One that multiplies by going round in circles is refused early.
	if enclosing > plainListDepth && !strings.HasPrefix(list.Object, "__") {
		cost *= deepListFactor
	}
	return cost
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
