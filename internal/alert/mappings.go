package alert

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lru"
)

// verdict is what is wrong with each broken mapping of one shape of a tenant, by the mapping's name.
type verdict struct {
	shape    [sha256.Size]byte
	problems map[string]string
}

// brokenMappings validates saved mappings against recorded versions, again whenever either changes.
func brokenMappings(service *catalog.Service) Detector {
	verdicts := lru.New[string](lru.Options[verdict]{Capacity: 10_000})
	return func(ctx context.Context, view *catalog.View, _ time.Time) ([]Alert, error) {
		if len(view.Mappings) == 0 {
			return nil, nil
		}
		known, ok := verdicts.GetIfPresent(view.Tenant.ID)
		if !ok || known.shape != view.Shape {
			known = verdict{view.Shape, map[string]string{}}
			for _, mapping := range view.Mappings {
				issues, err := service.Validate(ctx, view.Tenant, mapping.Fields, catalog.Stored)
				if err != nil {
					return nil, fmt.Errorf("validating mapping %s: %w", mapping.Name, err)
				}
				issues = slices.DeleteFunc(issues, func(issue sources.Issue) bool { return !issue.Certain })
				if len(issues) > 0 {
					known.problems[mapping.Name] = describeIssues(issues)
				}
			}
			verdicts.Set(view.Tenant.ID, known)
		}
		var alerts []Alert
		for name, problem := range known.problems {
			mapping := view.Mapping(name)
			alerts = append(alerts, Alert{Kind: MappingBroken, Subject: name, Message: problem, Owner: view.Owner(mapping, nil), URN: mapping.URN()})
		}
		return alerts, nil
	}
}

func describeIssues(issues []sources.Issue) string {
	if len(issues) == 1 {
		return issues[0].Message
	}
	return fmt.Sprintf("%s (and %d more)", issues[0].Message, len(issues)-1)
}
