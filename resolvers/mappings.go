package resolvers

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/schemagate/schemagate/graph"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/usecase"
	"github.com/schemagate/schemagate/sources"
)

// mappingOf merges a source or a table that the list form names twice.
func mappingOf(input graph.MappingInput) (sources.Mapping, []sources.Issue) {
	if (input.MappedFields == nil) == (input.Sources == nil) {
		return nil, []sources.Issue{{Code: sources.InvalidMapping, Message: "give either sources or mappedFields"}}
	}
	if input.MappedFields != nil {
		return sources.ParseMapping(input.MappedFields.Value)
	}
	mapping := sources.Mapping{}
	for _, source := range input.Sources {
		if mapping[source.Source] == nil {
			mapping[source.Source] = map[string][]string{}
		}
		for _, table := range source.Tables {
			mapping[source.Source][table.Table] = nonNull(append(mapping[source.Source][table.Table], table.Fields...))
		}
	}
	return mapping, nil
}

func (r *root) validate(ctx context.Context, mapping sources.Mapping, policy sources.CachePolicy) (*graph.MappingValidation, error) {
	return as(ctx, r, asReader, func(reader usecase.Reader) (*graph.MappingValidation, error) {
		issues, err := reader.Validate(ctx, mapping, policy)
		return graph.NewMappingValidation(issues), err
	})
}

func (r mutationResolver) ValidateMapping(ctx context.Context, input graph.MappingInput, policy sources.CachePolicy) (*graph.MappingValidation, error) {
	mapping, issues := mappingOf(input)
	if len(issues) > 0 {
		return graph.NewMappingValidation(issues), nil
	}
	return r.validate(ctx, mapping, policy)
}

func (r mutationResolver) SaveMapping(ctx context.Context, name string, owner *string, input graph.MappingInput, expectedRevision *int) (*catalog.Mapping, error) {
	fields, issues := mappingOf(input)
	if len(issues) > 0 {
		return nil, fault.New(fault.BadUserInput, "%s", issues[0].Message)
	}
	return as(ctx, r.root, asEditor, func(editor usecase.Editor) (*catalog.Mapping, error) {
		return editor.SaveMapping(ctx, name, catalog.MappingPatch{Fields: fields, Owner: owner, ExpectedRevision: expectedRevision})
	})
}

func (r mutationResolver) DeleteMapping(ctx context.Context, name string) (bool, error) {
	return inTenant(ctx, func(tenant *catalog.Tenant) (bool, error) { return done(r.Catalog.DeleteMapping(ctx, tenant, name)) })
}

func (r tenantResolver) Mappings(ctx context.Context, _ *catalog.Tenant) ([]*catalog.Mapping, error) {
	view, err := r.view(ctx)
	if err != nil {
		return nil, err
	}
	return view.Mappings, nil
}

func (mappingResolver) MappedFields(_ context.Context, mapping *catalog.Mapping) (*graph.MappedFields, error) {
	encoded, err := json.Marshal(mapping.Fields)
	return &graph.MappedFields{Value: json.RawMessage(encoded)}, err
}

func (r mappingResolver) Validation(ctx context.Context, mapping *catalog.Mapping, policy sources.CachePolicy) (*graph.MappingValidation, error) {
	return once(ctx, "validation "+string(policy), fmt.Sprintf("%p", mapping), func() (*graph.MappingValidation, error) {
		return r.validate(ctx, mapping.Fields, policy)
	})
}
