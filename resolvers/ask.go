package resolvers

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"github.com/schemagate/schemagate/graph"
)

// Execute runs a query or a mutation that comes from within the process, and writes its reply.
func (e Executor) Execute(ctx context.Context, document string, variables map[string]any, w io.Writer) error {
	// gqlgen takes only the values that decoding JSON gives.
	encoded, err := json.Marshal(variables)
	if err != nil {
		return err
	}
	params, decoder := &graphql.RawParams{Query: document}, json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&params.Variables); err != nil {
		return err
	}
	ctx = graphql.StartOperationTrace(ctx)
	operation, invalid := e.CreateOperationContext(ctx, params)
	if invalid != nil {
		(&Reply{Errors: PresentRequestErrors(params, invalid)}).Send(w)
	} else if reply := e.Run(ctx, operation)(); reply != nil {
		reply.Send(w)
	}
	return ctx.Err()
}

// EnumValues lists those of one of the schema's enums.
func EnumValues(name string) (values []string) {
	for _, value := range graph.NewExecutableSchema(graph.Config{}).Schema().Types[name].EnumValues {
		values = append(values, value.Name)
	}
	return values
}
