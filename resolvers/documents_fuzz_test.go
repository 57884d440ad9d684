package resolvers

import (
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/schemagate/schemagate/internal/fault"
)

func FuzzDocumentCheck(f *testing.F) {
	for _, query := range []string{
		`query ($a: [[Int!]] = [[1]]) { a: viewer @skip(if: {b: [$a]}) { ... on Viewer { role } } }`,
		`{ ...a } fragment a on Query { ...a ...b } fragment b on Query { c { ...a } } fragment a on Query { d }`,
		`mutation { a(b: """ ) """) } # (`,
		strings.Repeat("{a", maxDepth) + strings.Repeat("}", maxDepth),
		strings.Repeat("{a", maxDepth+1) + strings.Repeat("}", maxDepth+1),
	} {
		f.Add(query)
	}
	documents := newDocuments()
	f.Fuzz(func(t *testing.T, query string) {
		if refusal := documents.MutateOperationParameters(t.Context(), &graphql.RawParams{Query: query}); refusal != nil {
			if !fault.Is(refusal.Err, fault.LimitExceeded) {
				t.Errorf("it is refused with %v", refusal)
			}
		} else if document, err := parser.ParseQuery(&ast.Source{Input: query}); err == nil {
			for _, operation := range document.Operations {
				if depth := depthOf(operation.SelectionSet); depth > maxDepth {
					t.Errorf("a depth of %d is let through", depth)
				}
			}
		}
	})
}

func depthOf(set ast.SelectionSet) (depth int) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			depth = max(depth, 1+depthOf(selection.SelectionSet))
		case *ast.InlineFragment:
			depth = max(depth, depthOf(selection.SelectionSet))
		}
	}
	return depth
}
