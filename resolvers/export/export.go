// Package export writes a list of tables, fields or routines straight to JSON, where all that is selected
// of them is already in memory. gqlgen spends several allocations on each value, which on a large catalog
// costs many times the read of the database. A property test in resolvers holds both ways to the same bytes.
package export

import (
	"context"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/usecase"
)

// Request is a list's field, and the reply that it belongs to.
type Request struct {
	Selections ast.SelectionSet
	Bill       *budget.Bill
	// Factor multiplies the price of text, and PlanBytes is the memory that a plan is charged.
	Factor, PlanBytes int
	Notes             func() (usecase.Notes, error)
	// UseObjects is told of each look at so many of a snapshot's objects.
	UseObjects func(snapshot *catalog.Snapshot, count int)
}

// List writes a resolver's result. It returns nil for one that it leaves to gqlgen.
func List(ctx context.Context, request Request, result any) (Text, error) {
	switch result := result.(type) {
	case []*catalog.Table:
		return exportList(ctx, request, result, (*exporter).table)
	case []*catalog.Field:
		return exportList(ctx, request, result, (*exporter).field)
	case []*catalog.Routine:
		return exportList(ctx, request, result, (*exporter).routine)
	}
	return nil, nil
}

func exportList[T any](ctx context.Context, request Request, items []T, plan func(*exporter, ast.SelectionSet) writer[T]) (_ Text, err error) {
	e := &exporter{Request: request, ctx: ctx, operation: graphql.GetOperationContext(ctx)}
	write := plan(e, e.Selections)
	// Planning is work even for an empty list, or one that is left to gqlgen.
	if !e.Bill.Pay(e.planned, e.PlanBytes) || e.unsupported {
		return nil, nil
	}
	e.Bill.Compute(func() {
		if e.needsNotes {
			e.notes, err = e.Notes()
		}
		if err == nil {
			writeList(e, items, write)
			e.settle()
		}
	})
	return e.chunks, err
}

// writer appends one value to its exporter.
type writer[T any] func(T)

type exporter struct {
	Request
	ctx       context.Context
	operation *graphql.OperationContext
	notes     usecase.Notes

	// Set while planning.
	unsupported, needsNotes bool
	planned                 int

	decoded decoded

	chunks Text
	out    output
}

// settle pays for what has been written, and sets it aside.
func (e *exporter) settle() {
	e.Bill.Pay(e.Factor*(len(e.out)/budget.BytesPerCost+1), cap(e.out))
	e.chunks = append(e.chunks, e.out)
}

func writeList[T any](e *exporter, items []T, write writer[T]) {
	e.list(len(items), func(i int) { write(items[i]) })
}

func (e *exporter) list(length int, write func(i int)) {
	e.out.add("[")
	for i := 0; i < length && !e.Bill.Refused(); i++ {
		if i > 0 {
			e.out.add(",")
		}
		write(i)
		if len(e.out) >= chunkBytes-chunkSlack {
			e.settle()
			e.out = make(output, 0, chunkBytes)
		}
	}
	e.out.add("]")
}

func (e *exporter) text(text string) {
	for _, c := range []byte(text) {
		if c < ' ' || c == '"' || c == '\\' {
			graphql.MarshalString(text).MarshalGQL(&e.out)
			return
		}
	}
	e.out.add(`"`)
	e.out.add(text)
	e.out.add(`"`)
}

func (e *exporter) textOrNull(text string) {
	if text == "" {
		e.null()
	} else {
		e.text(text)
	}
}

func (e *exporter) texts(texts []string) { writeList(e, texts, e.text) }
func (e *exporter) flag(set bool)        { e.out.add(strconv.FormatBool(set)) }
func (e *exporter) null()                { e.out.add("null") }

// planObject plans an object of the first of types, given a planner for each of its fields that
// returns nil for one that it cannot write. A nil object is written as null.
func planObject[T any](e *exporter, selections ast.SelectionSet, types []string, plan func(graphql.CollectedField) writer[*T]) writer[*T] {
	fields := graphql.CollectFields(e.operation, selections, types)
	e.planned += len(fields)
	keys, writers := make([]string, len(fields)), make([]writer[*T], len(fields))
	for i, field := range fields {
		keys[i], writers[i] = `,"`+field.Alias+`":`, plan(field)
		if field.Name == "__typename" {
			writers[i] = func(*T) { e.text(types[0]) }
		}
		if writers[i] == nil || field.IsDeferred() || field.Definition.Directives.ForName("requires") != nil {
			e.unsupported = true
		}
	}
	if len(keys) > 0 {
		keys[0] = keys[0][1:]
	}
	return func(object *T) {
		if object == nil {
			e.null()
			return
		}
		e.out.add("{")
		for i, write := range writers {
			e.out.add(keys[i])
			write(object)
		}
		e.out.add("}")
	}
}

// planAsset plans the fields of the Asset interface.
func planAsset[T asset.Asset](e *exporter, field graphql.CollectedField) writer[T] {
	switch field.Name {
	case "urn":
		return func(a T) { e.text(string(a.URN())) }
	case "name":
		return func(a T) { e.text(a.Title()) }
	case "owner":
		e.needsNotes = true
		return func(a T) { e.textOrNull(e.notes.Owner(a)) }
	case "tags":
		e.needsNotes = true
		return func(a T) { e.texts(e.notes.Tags(a)) }
	case "labels":
		e.needsNotes = true
		write := e.label(field.Selections)
		return func(a T) {
			labels := e.notes.Labels(a)
			e.list(len(labels), func(i int) { write(&labels[i]) })
		}
	case "annotation":
		e.needsNotes = true
		write := e.annotation(field.Selections)
		return func(a T) { write(e.notes.Annotation(a)) }
	}
	return nil
}
