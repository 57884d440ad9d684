package resolvers

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/resolvers/needs"
)

// Executor runs operations for callers that [auth.With] and [WithTenant] have put in the context.
type Executor struct{ *executor.Executor }

// NewExecutor returns an Executor, which is safe for concurrent use.
func NewExecutor(services usecase.Services) Executor { return newExecutor(&root{Services: services}) }

func newExecutor(r *root) Executor {
	e := executor.New(graph.NewExecutableSchema(graph.Config{Schema: schemaWith(r.Engines), Resolvers: schemaRoot{r}}))
	documents := newDocuments()
	e.SetQueryCache(documents)
	e.Use(documents)
	e.Use(&optionalNulls{})
	e.Use(extension.Introspection{})
	e.SetErrorPresenter(func(ctx context.Context, err error) *gqlerror.Error {
		presented := presentError(ctx, err)
		stateOf(ctx).bill.Pay(errorCost, errorCost*budget.BytesPerCost+textCopies*len(presented.Message))
		return presented
	})
	e.SetRecoverFunc(func(ctx context.Context, value any) error {
		return fault.Report(ctx, r.Logger, fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
	})
	e.AroundFields(r.aroundField)
	return Executor{e}
}

// Run starts an operation. Each call of next gives one reply, or nil after the last. Each reply
// starts afresh, with nothing loaded and nothing spent.
func (e Executor) Run(ctx context.Context, operation *graphql.OperationContext) (next func() *Reply) {
	streams := operation.Operation.Operation == ast.Subscription
	// A subscription's resolver runs here, before any reply.
	ctx, _ = withResponseState(ctx, operation.Operation)
	respond, ctx := e.DispatchOperation(ctx, operation)
	return func() *Reply {
		ctx, state := withResponseState(ctx, operation.Operation)
		response := respond(ctx)
		budget.Of(ctx).Rest()
		switch {
		case response == nil:
			return nil
		case state.bill.Refused():
			state.bill.Close()
			return &Reply{Errors: gqlerror.List{AsGraphQLError(fault.Public(state.bill.Err()))}}
		case len(response.Data) == 0:
			return &Reply{Errors: response.Errors, bill: state.bill}
		case streams:
			response.Data = slices.Clone(response.Data) // gqlgen reuses its buffer.
		}
		return &Reply{Errors: response.Errors, data: withInsertions(response.Data, state.insertions), bill: state.bill}
	}
}

func (r *root) aroundField(ctx context.Context, next graphql.Resolver) (result any, err error) {
	field, state := graphql.GetFieldContext(ctx), stateOf(ctx)
	if err := authorize(auth.From(ctx), field); err != nil {
		return nil, err
	}
	if field.IsResolver && !mayWait(ctx, field) {
		state.bill.Compute(func() { result, err = next(ctx) })
	} else if state.bill.Hold(0) {
		result, err = next(ctx)
	}
	if field.Object == "Mutation" {
		state.loaded.Forget() // The mutation has outdated it.
	}
	if err == nil && field.Object != "Subscription" && !state.bill.Refused() {
		result, err = r.finish(ctx, field, result)
	}
	switch {
	case state.bill.Refused() && field.Object == "Subscription":
		return nil, state.bill.Err()
	case state.bill.Refused():
		return graphql.Null, nil // The whole reply is about to be replaced by one error.
	case err != nil:
		return nil, fault.Report(ctx, r.Logger, err)
	}
	return result, nil
}

// mayWait reports whether a field can wait for a source, or for a pull. Those run side by side.
func mayWait(ctx context.Context, field *graphql.FieldContext) bool {
	switch field.Field.Name {
	case "target", "referencedBy", "accounts", "analyzeSql", "asset", "annotationHistory", "checkDbt":
		return true
	}
	if field.Object == "Snapshot" && (field.Field.Name == "tables" || field.Field.Name == "table") {
		return needs.Current(ctx).Objects()
	}
	return field.Object == "Mutation" || field.Object == "Comparison" || field.Field.Definition.Arguments.ForName("cachePolicy") != nil
}

// finish shows the domain's zero values as null, and pays for a result before it is descended into.
func (r *root) finish(ctx context.Context, field *graphql.FieldContext, result any) (any, error) {
	elements := 0
	switch value := reflect.ValueOf(result); value.Kind() {
	case reflect.String, reflect.Int, reflect.Int64:
		if value.IsZero() && !field.Field.Definition.Type.NonNull {
			result = nil
		}
	case reflect.Slice:
		if exported, err := r.export(ctx, field, result); exported != nil || err != nil {
			return exported, err
		}
		elements = value.Len()
	}
	payForValue(ctx, field, result, elements)
	return result, nil
}

// authorize applies the field's @requires. A root field without one is refused, so that none can be
// left open by oversight; any other needs only what its root needed.
func authorize(caller auth.Principal, field *graphql.FieldContext) error {
	requires := field.Field.Definition.Directives.ForName("requires")
	if requires == nil {
		isRoot := field.Object == "Query" || field.Object == "Mutation" || field.Object == "Subscription"
		if isRoot && !strings.HasPrefix(field.Field.Name, "__") {
			return fault.New(fault.Forbidden, "%s does not say who may call it", field.Field.Name)
		}
		return nil
	}
	if argument(requires, "operator") == "true" {
		return caller.RequireOperator()
	}
	if role := argument(requires, "role"); role != "" {
		return caller.Require(auth.Role(role))
	}
	return nil
}

func argument(directive *ast.Directive, name string) string {
	if found := directive.Arguments.ForName(name); found != nil {
		return found.Value.Raw
	}
	return ""
}
