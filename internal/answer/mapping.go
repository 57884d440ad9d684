package answer

import (
	"context"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
)

// ValidateMapping asks whether a job's tables and fields exist.
type ValidateMapping struct {
	Mapping map[string]any `json:"mapping" jsonschema:"Fields by table by connection, as in {\"shop\": {\"orders\": [\"id\", \"total\"]}}."`
	Reading
	Paging
}

const validateMutation = `mutation ($mapping: MappedFields!, $policy: CachePolicy!) {
  validateMapping(input: {mappedFields: $mapping}, cachePolicy: $policy) { issues { code message ... on FieldNotFound { certain } } }
}`

// Answer has a line for each issue, which starts with its code.
func (q ValidateMapping) Answer(ctx context.Context, ask Ask) (*Answer, error) {
	var data struct {
		ValidateMapping struct{ Issues []sources.Issue }
	}
	if err := ask(ctx, validateMutation, map[string]any{"mapping": q.Mapping, "policy": q.policy()}, &data); err != nil {
		return nil, err
	}
	a := &Answer{Head: []string{"The mapping is valid."}}
	for _, issue := range data.ValidateMapping.Issues {
		a.add("%s%s: %s", issue.Code, when(issue.Code == sources.FieldNotFound && !issue.Certain, " (uncertain)"), issue.Message)
		a.Head[0] = report.Plural(len(a.Lines), "issue") + "."
	}
	return a, nil
}
