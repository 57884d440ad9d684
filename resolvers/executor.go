package resolvers

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/auth"
	"github.com/schemagate/schemagate/internal/fault"
)

// NewExecutor runs operations for callers that [auth.With] and [WithTenant] have put in the context.
func NewExecutor(services Services) *executor.Executor { return newExecutor(&root{Services: services}) }

func newExecutor(r *root) *executor.Executor {
	e := executor.New(graph.NewExecutableSchema(graph.Config{Resolvers: schemaRoot{r}}))
	documents := newDocuments()
	e.SetQueryCache(documents)
	e.Use(documents)
	e.Use(extension.Introspection{})
	e.SetErrorPresenter(presentError)
	e.SetRecoverFunc(func(ctx context.Context, value any) error {
		return fault.Report(ctx, r.Logger, fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
	})
	e.AroundResponses(aroundResponse)
	e.AroundFields(r.aroundField)
	return e
}

// aroundResponse starts each response afresh, and so each event of a subscription.
func aroundResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	state := newResponseState()
	response := next(context.WithValue(ctx, responseStateKey{}, state))
	if response != nil && state.budget.spent() {
		return &graphql.Response{Errors: gqlerror.List{AsGraphQLError(fault.Public(errReplyTooLarge))}}
	}
	return response
}

func (r *root) aroundField(ctx context.Context, next graphql.Resolver) (any, error) {
	field, state := graphql.GetFieldContext(ctx), stateOf(ctx)
	if err := authorize(auth.From(ctx), field); err != nil {
		return nil, err
	}
	if state.budget.spent() {
		return graphql.Null, nil // The whole reply is about to be replaced by one error.
	}
	result, err := next(ctx)
	if field.Object == "Mutation" {
		state.forget()
	}
	if err == nil && field.Object != "Subscription" {
		result, err = r.finish(ctx, field, state, result)
	}
	if err != nil {
		return nil, fault.Report(ctx, r.Logger, err)
	}
	return result, nil
}

// finish shows the domain's zero values as null, and pays for a result before it is descended into.
func (r *root) finish(ctx context.Context, field *graphql.FieldContext, state *responseState, result any) (any, error) {
	value, cost := reflect.ValueOf(result), valueCost+textBytes(result)/bytesPerCost
	switch value.Kind() {
	case reflect.String, reflect.Int, reflect.Int64:
		if value.IsZero() && !field.Field.Definition.Type.NonNull {
			return nil, nil
		}
	case reflect.Slice:
		if exported, err := r.export(ctx, field, result); exported != nil || err != nil {
			return exported, err
		}
		cost += value.Len() * elementCost(ctx, field)
	}
	if !state.budget.pay(cost) {
		return graphql.Null, nil
	}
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
